//! Counts what the planner lays, and what becomes of empty cells.

use std::collections::BTreeMap;

use tilejudge::bots::pentocity::planner::Planner;
use tilejudge::bots::pentocity::planner::board::{Bitboard, LAND, Position, SIDES, Site, Terrain};
use tilejudge::games::Catalogue;
use tilejudge::games::pentocity::{Cell, Move, Pentocity};

use crate::games::{play, start};
use crate::measure::Args;

const TERRAINS: [Terrain; 6] = [
    Terrain::Residence,
    Terrain::Factory,
    Terrain::Road,
    Terrain::Water,
    Terrain::Park,
    Terrain::Outside,
];

fn terrain_at(position: &Position, site: Site) -> Option<Terrain> {
    TERRAINS
        .into_iter()
        .find(|&it| position.terrain(it).has(site))
}

fn sites(set: &Bitboard) -> impl Iterator<Item = Site> {
    let all = LAND.flat_map(|row| LAND.map(move |column| Site::new(row, column)));
    all.filter(|&site| set.has(site))
}

/// Means of named quantities.
#[derive(Default)]
struct Tally(BTreeMap<String, (f64, u64)>);

impl Tally {
    fn add(&mut self, name: impl Into<String>, value: impl Into<f64>) {
        let (sum, count) = self.0.entry(name.into()).or_default();
        *sum += value.into();
        *count += 1;
    }
}

/// The turn at which the survey looks at the empty cells.
const MID_GAME: u32 = 120;

/// Plays the default generator.
pub fn run(args: &Args) {
    let mut tally = Tally::default();
    for seed in 1..=args.seeds {
        let mut planner = Planner::new(&start("standard"), args.effort);
        let (mut turn, mut watched) = (0, Vec::new());
        let requests = Pentocity::GENERATORS[0].items(seed);
        let score = play(&mut planner, "standard", requests, |planner, chosen| {
            tally_move(&mut tally, planner, chosen);
            turn += 1;
            if turn == MID_GAME {
                let position = &planner.position;
                let taken = |site| sides(site, |beside| !position.usable.has(beside));
                watched.extend(sites(&position.usable).map(|site| (site, taken(site))));
            }
        });
        let position = &planner.position;
        for (site, taken) in watched {
            let name = |what| format!("mid-game cell with {taken} sides taken: {what}");
            let terrain = terrain_at(position, site);
            let built = matches!(terrain, Some(Terrain::Residence | Terrain::Factory));
            tally.add(name("is built on"), built);
            tally.add(name("stays empty"), terrain.is_none());
        }
        tally.add("final score", score);
        for terrain in &TERRAINS[..5] {
            tally.add(
                format!("final cells: {terrain:?}"),
                position.terrain(*terrain).count(),
            );
        }
        tally_roads(&mut tally, position.terrain(Terrain::Road));
    }
    for (name, (sum, count)) in tally.0 {
        println!("{name}: {:.2} (of {count})", sum / count as f64);
    }
}

fn sides(site: Site, test: impl Fn(Site) -> bool) -> usize {
    SIDES.iter().filter(|&&it| test(site.offset(it))).count()
}

fn tally_roads(tally: &mut Tally, roads: &Bitboard) {
    sites(roads).for_each(|site| {
        let joined = SIDES.map(|side| roads.has(site.offset(side)));
        let count = sides(site, |beside| roads.has(beside));
        let straight = count == 2 && joined[0] == joined[3];
        tally.add("road cell: is straight", straight);
        tally.add("road cell: is a bend", count == 2 && !straight);
        tally.add("road cell: is a junction", count > 2);
    });
}

fn tally_move(tally: &mut Tally, planner: &Planner, chosen: &Move) {
    let (Move::Place(placement), position) = (chosen, &planner.position) else {
        return;
    };
    let site = |cell: &Cell| Site::on_land(cell.row as usize, cell.col as usize);
    let cells: Vec<Site> = placement.cells.iter().map(site).collect();
    let rim = cells
        .iter()
        .flat_map(|cell| SIDES.map(|side| cell.offset(side)));
    let rim = rim.filter(|site| !cells.contains(site));
    let touched: Vec<_> = rim.map(|site| terrain_at(position, site)).collect();
    let touching = |terrain| touched.iter().filter(|&&it| it == terrain).count() as f64;
    let kind = planner.forecast.latest().terrain;
    let open = touching(None) / touched.len() as f64;
    tally.add(format!("{kind:?}: share of sides left open"), open);
    tally.add(
        format!("{kind:?}: road cells laid"),
        placement.road.len() as u32,
    );
    if kind == Terrain::Factory {
        return;
    }
    if touching(Some(Terrain::Outside)) == 0.0 {
        let once = touching(Some(Terrain::Road)) == 1.0;
        tally.add("Residence: inland, with just one side on a road", once);
    }
    for (terrain, laid) in [
        (Terrain::Water, &placement.water),
        (Terrain::Park, &placement.park),
    ] {
        tally.add("bonus: is earned", touching(Some(terrain)) > 0.0);
        if touching(Some(terrain)) > 0.0 {
            for cells in 0..=4 {
                tally.add(
                    format!("bonus: took {cells} new cells"),
                    laid.len() == cells,
                );
            }
        }
        if let [first, ..] = laid[..]
            && laid.len() == 4
        {
            let all = |test: &dyn Fn(&Cell) -> bool| laid.iter().all(test);
            let straight = all(&|it| it.row == first.row) || all(&|it| it.col == first.col);
            let square = all(&|a| all(&|b| (a.row - b.row).max(a.col - b.col) <= 1));
            tally.add("new pond or field: is straight", straight);
            tally.add("new pond or field: is square", square);
        }
    }
}
