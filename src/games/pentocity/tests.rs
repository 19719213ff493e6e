//! Each rule and ruling, and the bit rows against a plain checker.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::games::generator::Draws;
use crate::games::{Catalogue, Token, Wire};

fn shape(token: &str) -> Shape {
    token.parse().unwrap()
}

fn cells(list: &[(i64, i64)]) -> Vec<Cell> {
    list.iter().map(|&(row, col)| Cell::new(row, col)).collect()
}

fn line(row: i64, cols: std::ops::Range<i64>) -> Vec<Cell> {
    cols.map(|col| Cell::new(row, col)).collect()
}

fn at(token: &str, row: i64, col: i64) -> Placement {
    Placement::of(shape(token), Cell::new(row, col))
}

/// A building with other cells laid beside it.
impl Placement {
    fn road(self, road: Vec<Cell>) -> Self {
        Self { road, ..self }
    }

    fn water(self, water: Vec<Cell>) -> Self {
        Self { water, ..self }
    }

    fn park(self, park: Vec<Cell>) -> Self {
        Self { park, ..self }
    }
}

/// The points, or the broken rule.
fn verdict(land: &mut Land, rules: Rules, token: &str, placement: &Placement) -> Result<i32, Rule> {
    match land.place(rules, shape(token), placement) {
        Ok(earnings) => Ok(earnings.points()),
        Err(violation) => Err(violation.rule),
    }
}

fn place(land: &mut Land, token: &str, placement: Placement) -> Result<i32, Rule> {
    verdict(land, Rules::Standard, token, &placement)
}

fn on_empty(token: &str, placement: Placement) -> Result<i32, Rule> {
    place(&mut Land::default(), token, placement)
}

fn in_2016(token: &str, placement: Placement) -> Result<i32, Rule> {
    verdict(&mut Land::default(), Rules::Columbia2016, token, &placement)
}

#[test]
fn a_building_scores_a_point_a_cell_in_any_rotation() {
    assert_eq!(on_empty("3x4", at("4x3", 0, 0)), Ok(12));
    assert_eq!(on_empty("L", at("L@3", 0, 0)), Ok(5));
}

#[test]
fn wrong_shape_covers_mirrors_gaps_and_repeats() {
    assert_eq!(on_empty("L", at("Lm", 0, 0)), Err(Rule::WrongShape));
    for list in [
        &[][..],
        &[(0, 0), (0, 2)],
        &[(0, 0), (0, 0)],
        &[(0, 0), (0, 1), (0, 1)],
        &[(i64::MIN, 0), (i64::MAX, 0)],
    ] {
        let mut placement = at("1x2", 0, 0);
        placement.cells = cells(list);
        let verdict = on_empty("1x2", placement);
        assert_eq!(verdict, Err(Rule::WrongShape), "{list:?}");
    }
}

#[test]
fn out_of_bounds_covers_all_four_lists() {
    assert_eq!(on_empty("1x2", at("1x2", 0, 49)), Err(Rule::OutOfBounds));
    for placement in [
        at("1x1", i64::MAX, -1),
        at("1x1", 0, 0).road(line(-1, 3..4)),
        at("1x1", 0, 0).water(line(-1, 3..4)),
        at("1x1", 0, 0).park(line(-1, 3..4)),
    ] {
        assert_eq!(on_empty("1x1", placement), Err(Rule::OutOfBounds));
    }
}

#[test]
fn occupied_covers_old_cells_and_cells_named_twice() {
    let land = &mut Land::default();
    place(land, "1x1", at("1x1", 0, 0)).unwrap();
    assert_eq!(place(land, "1x2", at("1x2", 0, 0)), Err(Rule::Occupied));
    let twice = at("1x1", 0, 9).water(line(5, 5..6)).park(line(5, 5..6));
    let verdict = land.check(Rules::Standard, shape("1x1"), &twice);
    let violation = verdict.unwrap_err();
    assert_eq!(violation.rule, Rule::Occupied);
    assert_eq!(violation.cells, line(5, 5..6));
}

#[test]
fn a_road_must_reach_the_ring_through_roads() {
    let land = &mut Land::default();
    let short = at("1x1", 10, 3).road(line(9, 1..4));
    assert_eq!(place(land, "1x1", short), Err(Rule::RoadDisconnected));
    let joined = at("1x1", 10, 3).road(line(9, 0..4));
    assert_eq!(place(land, "1x1", joined), Ok(1));
    let diagonal = at("1x1", 0, 0).road(line(8, 4..5));
    assert_eq!(place(land, "1x1", diagonal), Err(Rule::RoadDisconnected));
    let backwards = at("1x1", 6, 4).road(cells(&[(7, 4), (8, 4), (9, 4)]));
    assert_eq!(place(land, "1x1", backwards), Ok(1));
}

#[test]
fn a_factory_and_a_residence_may_share_only_a_corner() {
    let (land, too_close) = (&mut Land::default(), Err(Rule::FactoryBesideResidence));
    place(land, "I@1", at("I@1", 0, 0)).unwrap();
    assert_eq!(place(land, "1x1", at("1x1", 0, 5)), too_close);
    let corner = at("1x1", 1, 5).road(line(0, 5..6));
    assert_eq!(place(land, "1x1", corner), Ok(1));
    assert_eq!(place(land, "I", at("I@1", 1, 0)), too_close);
}

#[test]
fn a_building_needs_a_road_and_the_outermost_ring_has_one() {
    assert_eq!(on_empty("1x1", at("1x1", 1, 1)), Err(Rule::NoRoad));
    for (row, col) in [(0, 20), (49, 20), (20, 0), (20, 49)] {
        assert_eq!(on_empty("1x1", at("1x1", row, col)), Ok(1));
    }
}

#[test]
fn the_first_broken_rule_is_reported() {
    let mut land = Land::default();
    place(&mut land, "I", at("I", 0, 9)).unwrap();
    let mut broken = |placement| place(&mut land, "1x1", placement).unwrap_err().name();
    let beside_residence = at("1x1", 4, 10);
    let stranded = beside_residence.clone().road(line(20, 20..21));
    let overlapping = stranded.clone().water(line(0, 9..10));
    let off_land = overlapping.clone().park(line(50, 0..1));
    let mut too_large = off_land.clone();
    too_large.cells.push(Cell::new(4, 11));
    assert_eq!(broken(too_large), "wrong_shape");
    assert_eq!(broken(off_land), "out_of_bounds");
    assert_eq!(broken(overlapping), "occupied");
    assert_eq!(broken(stranded), "road_disconnected");
    assert_eq!(broken(beside_residence), "factory_beside_residence");
    assert_eq!(broken(at("1x1", 4, 11)), "no_road");
}

#[test]
fn ponds_and_fields_laid_with_a_residence_count_once_each() {
    let two_ponds = [line(1, 1..5), line(0, 6..10)].concat();
    assert_eq!(on_empty("I", at("I@1", 0, 1).water(two_ponds)), Ok(7));
    let both = at("I@1", 0, 1).water(line(1, 0..4)).park(line(1, 4..8));
    assert_eq!(on_empty("I", both), Ok(9));
}

#[test]
fn a_small_group_is_legal_may_grow_and_pays_nobody_afterwards() {
    let land = &mut Land::default();
    assert_eq!(place(land, "I", at("I@1", 0, 0).park(line(1, 0..3))), Ok(5));
    assert!(!land.is_field(Cell::new(1, 0)));
    let fourth_cell = at("1x1", 49, 0).park(line(1, 3..4));
    assert_eq!(place(land, "1x1", fourth_cell), Ok(1));
    assert_eq!(place(land, "I", at("I", 2, 0)), Ok(7));
}

#[test]
fn only_in_2016_do_factories_get_bonuses() {
    let placement = at("1x1", 0, 5).water(line(1, 2..6)).park(line(0, 6..10));
    assert_eq!(on_empty("1x1", placement.clone()), Ok(1));
    assert_eq!(in_2016("1x1", placement), Ok(5));
}

#[test]
fn only_in_2016_does_the_second_ring_have_a_road() {
    assert_eq!(
        [1, 2, 47, 48].map(|row| in_2016("1x1", at("1x1", row, 9))),
        [Ok(1), Err(Rule::NoRoad), Err(Rule::NoRoad), Ok(1)]
    );
}

#[test]
fn the_third_rejection_ends_the_game_even_with_placements_between() {
    let mut game = Pentocity::new("standard").unwrap();
    let placed = Move::Place(at("X", 0, 0));
    for chosen in [Move::Reject, Move::Reject, placed, Move::Reject] {
        assert_eq!(game.end_reason(), None);
        game.deal(shape("X"));
        game.play(&chosen).unwrap();
    }
    assert_eq!(game.end_reason(), Some("three_rejections"));
    assert_eq!(game.score(), 5);
}

#[test]
fn uniform_deals_its_check_values() {
    let dealt = |seed| {
        let items = Pentocity::GENERATORS[0].items(seed).take(20);
        Vec::from_iter(items.map(Token::token)).join(" ")
    };
    let expected = "4x1 1x3 3x1 Z Fm Fm U Zm Lm 1x3 U Zm X V V 2x1 5x4 Pm Y U";
    assert_eq!(dealt(1), expected);
    let expected = "2x2 4x1 Pm Y X P V 4x2 2x2 L I Ym 1x4 Z 4x1 2x4 P 5x1 I F";
    assert_eq!(dealt(869), expected);
}

/// The rules again, a cell at a time and with no bit tricks.
#[derive(Clone, Default)]
struct PlainLand(BTreeMap<Cell, Terrain>);

impl PlainLand {
    fn group(&self, start: Cell, terrain: Terrain) -> BTreeSet<Cell> {
        let (mut group, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(cell) = open.pop() {
            if self.0.get(&cell) == Some(&terrain) && group.insert(cell) {
                open.extend(cell.neighbours());
            }
        }
        group
    }

    fn place(&mut self, rules: Rules, request: Shape, placement: &Placement) -> Result<i32, Rule> {
        let require = |holds: bool, rule| if holds { Ok(()) } else { Err(rule) };
        let depth = |cell: &Cell| cell.row.min(cell.col).min(49 - cell.row).min(49 - cell.col);
        let mut building = placement.cells.clone();
        building.sort();
        let is_built = |shape: &Shape| {
            let (first, origin) = (building[0], shape.cells()[0]);
            let corner = Cell::new(first.row - origin.row, first.col - origin.col);
            Vec::from_iter(shape.cells_at(corner)) == building
        };
        require(request.rotations().iter().any(is_built), Rule::WrongShape)?;
        let is_on_land = placement.laid(request).all(|(cell, _)| depth(&cell) >= 0);
        require(is_on_land, Rule::OutOfBounds)?;
        let mut next = self.clone();
        for (cell, terrain) in placement.laid(request) {
            require(next.0.insert(cell, terrain).is_none(), Rule::Occupied)?;
        }
        for &cell in &placement.road {
            let network = next.group(cell, Terrain::Road);
            require(
                network.iter().map(depth).min() == Some(0),
                Rule::RoadDisconnected,
            )?;
        }
        let around = || building.iter().flat_map(|cell| cell.neighbours());
        let borders = |terrain, size| around().any(|cell| next.group(cell, terrain).len() >= size);
        let is_2016 = rules == Rules::Columbia2016;
        let (other_kind, bonus) = match request.kind() {
            Kind::Residence => (Terrain::Factory, 2),
            Kind::Factory => (Terrain::Residence, if is_2016 { 2 } else { 0 }),
        };
        require(!borders(other_kind, 1), Rule::FactoryBesideResidence)?;
        let is_on_ring = building.iter().map(depth).min() <= Some(is_2016.into());
        require(is_on_ring || borders(Terrain::Road, 1), Rule::NoRoad)?;
        let bonuses = i32::from(borders(Terrain::Water, 4)) + i32::from(borders(Terrain::Park, 4));
        *self = next;
        Ok(building.len() as i32 + bonus * bonuses)
    }
}

/// Often no cells, and else a short walk from near `corner`.
fn trail(draws: &mut Draws, corner: Cell) -> Vec<Cell> {
    let mut cells = Vec::new();
    let mut next = corner.shifted(Cell::new(
        draws.below(8) as i64 - 2,
        draws.below(8) as i64 - 2,
    ));
    for _ in 0..draws.below(15).saturating_sub(8) {
        if !cells.contains(&next) {
            cells.push(next);
        }
        let (down, right) = draws.pick(&[(0, 1), (1, 0), (0, -1), (-1, 0)]);
        next = cells[cells.len() - 1].shifted(Cell::new(down, right));
    }
    cells
}

/// Requests with moves that crowd one corner of the land, so that every rule is often at stake.
fn crowded_game(seed: u64) -> impl Iterator<Item = (Shape, Placement)> {
    let (mut draws, shapes) = (Draws::new(seed), Vec::from_iter(Shape::all()));
    let origin = Cell::new(draws.pick(&[-1, 36]), draws.pick(&[-1, 36]));
    (0..150).map(move |_| {
        let (request, decoy) = (draws.pick(&shapes), draws.pick(&shapes));
        let built = if draws.below(20) == 0 { decoy } else { request };
        let corner = origin.shifted(Cell::new(draws.below(14) as i64, draws.below(14) as i64));
        let [road, water, park] = std::array::from_fn(|_| trail(&mut draws, corner));
        let building = Placement::of(draws.pick(built.rotations()), corner);
        (request, building.road(road).water(water).park(park))
    })
}

#[test]
fn bit_rows_agree_with_a_plain_checker() {
    let mut verdicts = BTreeSet::new();
    for seed in 0..150 {
        let rules = [Rules::Standard, Rules::Columbia2016][seed as usize % 2];
        let (mut land, mut plain) = (Land::default(), PlainLand::default());
        for (request, placement) in crowded_game(seed) {
            let fast = verdict(&mut land, rules, request.token(), &placement);
            assert_eq!(fast, plain.place(rules, request, &placement), "seed {seed}");
            verdicts.insert(fast.map_or_else(Rule::name, |_| "legal"));
        }
        assert_eq!(BTreeMap::from_iter(land.filled()), plain.0);
        for &cell in plain.0.keys() {
            let is_pond = plain.group(cell, Terrain::Water).len() >= 4;
            assert_eq!(land.is_pond(cell), is_pond);
        }
    }
    assert_eq!(verdicts.len(), 7, "each rule is broken, and all are kept");
}

#[test]
fn a_refused_move_changes_nothing() {
    let state = |game: &Pentocity| {
        let mut line = Vec::new();
        game.write_view(&mut line);
        (line, game.land.clone(), game.score())
    };
    for seed in 0..30 {
        let mut game = Pentocity::new("standard").unwrap();
        for (request, placement) in crowded_game(seed) {
            game.deal(request);
            let before = state(&game);
            assert!(game.play(&Move::Place(placement)).is_ok() || state(&game) == before);
        }
    }
}
