//! Games of Pentocity for the kits. On a turn with `list`, a kit also reports every cell of a pond
//! or field, and every placement: its cells, its road found in two ways, and its points.

use std::collections::{HashMap, VecDeque};

use serde_json::{Value, json};
use tilejudge::games::pentocity::{Cell, Land, Move, Pentocity, Placement, Shape, Terrain};
use tilejudge::games::{Catalogue, State};

use super::{Dice, Script, merged};
use crate::reference_data;

const RULES: [&str; 8] = [
    "standard",
    "columbia-2016",
    "standard:side=10",
    "standard:side=14,rejections=9,pond_bonus=3,field_bonus=0",
    "standard:side=12,rejections=5,ring_road=false",
    "standard:side=19,ring_road=false",
    "columbia-2016:side=13,rejections=1,pond_bonus=0,field_bonus=50",
    "columbia-2016:side=11,rejections=6,ring_road=false",
];

/// Placements are listed only when this few cells are empty, to keep the test quick.
const LISTED_BELOW: usize = 400;

pub fn random_play() -> Script {
    let mut script = Script::default();
    for (seed, rules) in (0..).zip(RULES) {
        let deal = Pentocity::generator("uniform").unwrap().items(seed);
        let mut state = State::<Pentocity>::from_deal(rules, deal).unwrap();
        let mut dice = Dice::new(seed);
        script.start::<Pentocity>(rules);
        while !state.is_over() {
            let mut moves: Vec<Move> = (0..12).map(|_| probe(&state, &mut dice)).collect();
            let legal = moves.iter().find(|chosen| state.check(chosen).is_ok());
            moves.push(legal.cloned().unwrap_or(Move::Reject));
            let mut after = state.clone();
            after.play(moves.last().unwrap()).unwrap();

            let empty = Cell::all().filter(|&cell| state.game().land().is_empty(cell));
            let list = empty.count() < LISTED_BELOW;
            let next = after.dealt().first().map_or("I", |shape| shape.name());
            let mut report = json!({"foreseen": true, "over": after.is_over()});
            if list {
                report = merged(report, lists(&state));
            }
            script.turn(&state, &moves, json!({"next": next, "list": list}), report);
            state = after;
        }
        script.end();
    }
    script.covering(&[
        "wrong_shape",
        "out_of_bounds",
        "occupied",
        "road_disconnected",
        "factory_beside_residence",
        "no_road",
        r#"["",7]"#,
        r#"["",8]"#,
        r#"["",9]"#,
        r#"["",55]"#,
        r#""ponds":[["#,
        r#""fields":[["#,
    ])
}

fn lists(state: &State<Pentocity>) -> Value {
    let (variant, land) = (state.game().variant(), state.game().land());
    let mut found = Vec::new();
    for &shape in state.dealt()[0].rotations() {
        let sites = Cell::all().filter_map(|corner| variant.site(land, shape, corner));
        found.extend(sites.map(|site| (shape, site)));
    }
    found.sort_by_key(|(_, site)| (site.cells[0].row, site.cells[0].col));
    let roads = find_roads(land, &[]);
    let placements = found.iter().map(|(shape, site)| {
        let points = variant.check(land, *shape, site).unwrap().points();
        let mut road = Vec::new();
        if !site.road.is_empty() {
            road = shortest_to(&site.cells, &roads);
            if road.iter().any(|cell| site.cells.contains(cell)) {
                road = shortest_to(&site.cells, &find_roads(land, &site.cells));
            }
        }
        assert_eq!(road.len(), site.road.len());
        json!([site.cells, road, road, points])
    });
    json!({
        "placements": Vec::from_iter(placements),
        "ponds": Cell::all().filter(|&cell| land.is_pond(cell)).collect::<Vec<_>>(),
        "fields": Cell::all().filter(|&cell| land.is_field(cell)).collect::<Vec<_>>(),
    })
}

fn neighbours(cell: Cell) -> [Cell; 4] {
    [[-1, 0], [0, -1], [0, 1], [1, 0]].map(|[r, c]| Cell::new(cell.row + r, cell.col + c))
}

/// Which of the shortest roads a kit gives. Bots' scores depend on it, so it must not change.
fn shortest_to(building: &[Cell], roads: &HashMap<Cell, Vec<Cell>>) -> Vec<Cell> {
    let beside = building.iter().flat_map(|&cell| neighbours(cell));
    let border = beside.filter(|cell| !building.contains(cell));
    let found = border.filter_map(|cell| roads.get(&cell));
    found.min_by_key(|road| road.len()).unwrap().clone()
}

/// The first road that a plain breadth-first search finds to each cell.
fn find_roads(land: &Land, avoid: &[Cell]) -> HashMap<Cell, Vec<Cell>> {
    let is_free = |cell: &Cell| land.is_empty(*cell) && !avoid.contains(cell);
    let is_road = |cell| !land.contains(cell) || land.get(cell) == Some(Terrain::Road);
    let starts =
        Cell::all().filter(|cell| is_free(cell) && neighbours(*cell).into_iter().any(is_road));
    let mut queue: VecDeque<Cell> = starts.collect();
    let mut roads: HashMap<_, _> = queue.iter().map(|&cell| (cell, vec![cell])).collect();
    while let Some(from) = queue.pop_front() {
        for cell in neighbours(from) {
            if is_free(&cell) && !roads.contains_key(&cell) {
                roads.insert(cell, [&roads[&from][..], &[cell]].concat());
                queue.push_back(cell);
            }
        }
    }
    roads
}

/// A placement that is legal or nearly so.
fn probe(state: &State<Pentocity>, dice: &mut Dice) -> Move {
    let (variant, land) = (state.game().variant(), state.game().land());
    let shape = match dice.below(20) {
        0 => dice.pick(&Shape::all().collect::<Vec<_>>()),
        _ => dice.pick(state.dealt()[0].rotations()),
    };
    let tries = dice.pick(&[1, 50]);
    let mut corner = || {
        let [row, col] = [(); 2].map(|()| dice.below(land.side() + 1) as i64 - 1);
        Cell::new(row, col)
    };
    let legal = (0..tries).find_map(|_| variant.site(land, shape, corner()));
    let mut placement = legal.unwrap_or_else(|| Placement::of(shape, corner()));

    // Each list may gain a random walk that starts from the building, over empty cells.
    for list in 0..3 {
        let mut cell = dice.pick(&placement.cells);
        for _ in 0..dice.pick(&[0, 0, 4, 10]) {
            let [rows, cols] = dice.pick(&[[-1, 0], [0, -1], [0, 1], [1, 0]]);
            let step = Cell::new(cell.row + rows, cell.col + cols);
            let Placement {
                cells,
                road,
                water,
                park,
            } = &mut placement;
            let is_named = [&*cells, road, water, park]
                .iter()
                .any(|cells| cells.contains(&step));
            if land.is_empty(step) && !is_named || dice.below(100) == 0 {
                [road, water, park][list].push(step);
                cell = step;
            }
        }
    }
    match dice.below(20) {
        0 => placement.cells.truncate(dice.below(3)),
        1 => placement.cells.push(placement.cells[0]),
        2 => placement.cells.reverse(),
        3..6 => placement.road.truncate(dice.below(3)),
        _ => {}
    }
    Move::Place(placement)
}

/// Each turn of the recorded games that has probes, under both rule sets.
pub fn reference_probes() -> Script {
    let read = |case: &Value| reference_data::placement(case).map_or(Move::Reject, Move::Place);
    let (mut script, mut count) = (Script::default(), 0);
    for (_, turns) in reference_data::games() {
        for rules in ["standard", "columbia-2016"] {
            script.start::<Pentocity>(rules);
            let mut game = State::<Pentocity>::new("columbia-2016").unwrap();
            for turn in &turns {
                game.deal(turn["request"].as_str().unwrap().parse().unwrap());
                if let Some(probes) = turn["probes"].as_array() {
                    count += probes.len();
                    let moves = probes.iter().chain([turn]).map(read).chain([Move::Reject]);
                    let state = State::<Pentocity>::from_turn(rules, &game.turn().unwrap());
                    let extra = json!({"next": "I", "list": false});
                    script.turn(&state.unwrap(), &Vec::from_iter(moves), extra, json!({}));
                }
                if game.play(&read(turn)).is_err() {
                    break;
                }
            }
            script.end();
        }
    }
    assert!(count >= 2 * 1198, "{count} probes");
    script
}
