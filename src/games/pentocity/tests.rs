//! Each rule and ruling, and the bit rows against a plain checker.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::games::Token;
use crate::games::{Catalogue, Wire};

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

/// The points, or the broken rule.
fn verdict(land: &mut Land, rules: Rules, token: &str, placement: &Placement) -> Result<i32, Rule> {
    let placed = land.place(rules, shape(token), placement);
    placed
        .map(Earnings::points)
        .map_err(|violation| violation.rule)
}

fn place(land: &mut Land, token: &str, placement: Placement) -> Result<i32, Rule> {
    verdict(land, Rules::Standard, token, &placement)
}

fn on_empty(token: &str, placement: Placement) -> Result<i32, Rule> {
    place(&mut Land::default(), token, placement)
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
        let placement = Placement {
            cells: cells(list),
            ..Placement::default()
        };
        assert_eq!(
            on_empty("1x2", placement),
            Err(Rule::WrongShape),
            "{list:?}"
        );
    }
}

#[test]
fn out_of_bounds_covers_all_four_lists() {
    assert_eq!(on_empty("1x2", at("1x2", 0, 49)), Err(Rule::OutOfBounds));
    assert_eq!(
        on_empty("1x1", at("1x1", i64::MAX, -1)),
        Err(Rule::OutOfBounds)
    );
    let (off, base) = (|| cells(&[(-1, 3)]), || at("1x1", 0, 0));
    for placement in [
        Placement {
            road: off(),
            ..base()
        },
        Placement {
            water: off(),
            ..base()
        },
        Placement {
            park: off(),
            ..base()
        },
    ] {
        assert_eq!(on_empty("1x1", placement), Err(Rule::OutOfBounds));
    }
}

#[test]
fn occupied_covers_old_cells_and_cells_named_twice() {
    let mut land = Land::default();
    place(&mut land, "1x1", at("1x1", 0, 0)).unwrap();
    assert_eq!(
        place(&mut land, "1x2", at("1x2", 0, 0)),
        Err(Rule::Occupied)
    );
    let twice = Placement {
        water: line(5, 5..6),
        park: line(5, 5..6),
        ..at("1x1", 0, 9)
    };
    let violation = land
        .check(Rules::Standard, shape("1x1"), &twice)
        .unwrap_err();
    assert_eq!(
        (violation.rule, violation.cells),
        (Rule::Occupied, cells(&[(5, 5)]))
    );
}

#[test]
fn a_road_must_reach_the_ring_through_roads() {
    let mut land = Land::default();
    let with_road = |row, cols| Placement {
        road: line(row, cols),
        ..at("1x1", row + 1, 3)
    };
    assert_eq!(
        place(&mut land, "1x1", with_road(9, 1..4)),
        Err(Rule::RoadDisconnected)
    );
    assert_eq!(place(&mut land, "1x1", with_road(9, 0..4)), Ok(1));
    let diagonal = Placement {
        road: line(8, 4..5),
        ..at("1x1", 0, 0)
    };
    assert_eq!(
        place(&mut land, "1x1", diagonal),
        Err(Rule::RoadDisconnected)
    );
    let backwards = Placement {
        road: cells(&[(7, 4), (8, 4), (9, 4)]),
        ..at("1x1", 6, 4)
    };
    assert_eq!(place(&mut land, "1x1", backwards), Ok(1));
}

#[test]
fn a_factory_and_a_residence_may_share_only_a_corner() {
    let mut land = Land::default();
    place(&mut land, "I@1", at("I@1", 0, 0)).unwrap();
    assert_eq!(
        place(&mut land, "1x1", at("1x1", 0, 5)),
        Err(Rule::FactoryBesideResidence)
    );
    let corner = Placement {
        road: line(0, 5..6),
        ..at("1x1", 1, 5)
    };
    assert_eq!(place(&mut land, "1x1", corner), Ok(1));
    assert_eq!(
        place(&mut land, "I", at("I@1", 1, 0)),
        Err(Rule::FactoryBesideResidence)
    );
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
    let mut placement = Placement {
        road: line(20, 20..21),
        water: line(0, 9..10),
        park: line(50, 0..1),
        ..at("1x2", 4, 10)
    };
    let mut broken = vec![place(&mut land, "1x1", placement.clone())];
    let mends: [fn(&mut Placement); 5] = [
        |it| it.cells.truncate(1),
        |it| it.park.clear(),
        |it| it.water.clear(),
        |it| it.road.clear(),
        |it| it.cells[0].col += 1,
    ];
    for mend in mends {
        mend(&mut placement);
        broken.push(place(&mut land, "1x1", placement.clone()));
    }
    let order =
        "wrong_shape out_of_bounds occupied road_disconnected factory_beside_residence no_road";
    assert!(
        broken
            .into_iter()
            .map(|verdict| verdict.unwrap_err().name())
            .eq(order.split(' '))
    );
}

#[test]
fn ponds_and_fields_laid_with_a_residence_count_once_each() {
    let two_ponds = [line(1, 1..5), line(0, 6..10)].concat();
    assert_eq!(
        on_empty(
            "I",
            Placement {
                water: two_ponds,
                ..at("I@1", 0, 1)
            }
        ),
        Ok(7)
    );
    let both = Placement {
        water: line(1, 0..4),
        park: line(1, 4..8),
        ..at("I@1", 0, 1)
    };
    assert_eq!(on_empty("I", both), Ok(9));
}

#[test]
fn a_small_group_is_legal_may_grow_and_pays_nobody_afterwards() {
    let mut land = Land::default();
    assert_eq!(
        place(
            &mut land,
            "I",
            Placement {
                park: line(1, 0..3),
                ..at("I@1", 0, 0)
            }
        ),
        Ok(5)
    );
    assert!(!land.is_field(Cell::new(1, 0)));
    assert_eq!(
        place(
            &mut land,
            "1x1",
            Placement {
                park: line(1, 3..4),
                ..at("1x1", 49, 0)
            }
        ),
        Ok(1)
    );
    assert_eq!(place(&mut land, "I", at("I", 2, 0)), Ok(7));
}

#[test]
fn only_in_2016_do_factories_get_bonuses() {
    let placement = Placement {
        water: line(1, 2..6),
        park: line(0, 6..10),
        ..at("1x1", 0, 5)
    };
    assert_eq!(on_empty("1x1", placement.clone()), Ok(1));
    assert_eq!(
        verdict(&mut Land::default(), Rules::Columbia2016, "1x1", &placement),
        Ok(5)
    );
}

#[test]
fn only_in_2016_does_the_second_ring_have_a_road() {
    let in_2016 = |row| {
        verdict(
            &mut Land::default(),
            Rules::Columbia2016,
            "1x1",
            &at("1x1", row, 9),
        )
    };
    assert_eq!(
        [1, 2, 47, 48].map(in_2016),
        [Ok(1), Err(Rule::NoRoad), Err(Rule::NoRoad), Ok(1)]
    );
}

#[test]
fn the_third_rejection_ends_the_game_even_with_placements_between() {
    let mut game = Pentocity::new("standard").unwrap();
    for chosen in [
        Move::Reject,
        Move::Reject,
        Move::Place(at("X", 0, 0)),
        Move::Reject,
    ] {
        assert_eq!(game.end_reason(), None);
        game.deal(shape("X"));
        game.play(&chosen).unwrap();
    }
    assert_eq!(
        (game.end_reason(), game.score()),
        (Some("three_rejections"), 5)
    );
}

#[test]
fn uniform_deals_its_check_values() {
    for (seed, expected) in [
        (
            1,
            "4x1 1x3 3x1 Z Fm Fm U Zm Lm 1x3 U Zm X V V 2x1 5x4 Pm Y U",
        ),
        (
            869,
            "2x2 4x1 Pm Y X P V 4x2 2x2 L I Ym 1x4 Z 4x1 2x4 P 5x1 I F",
        ),
    ] {
        let dealt = Pentocity::GENERATORS[0]
            .take(seed, 20)
            .into_iter()
            .map(Token::token);
        assert!(dealt.eq(expected.split(' ')));
    }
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
        let depth = |cell: Cell| cell.row.min(cell.col).min(49 - cell.row).min(49 - cell.col);
        let mut building = placement.cells.clone();
        building.sort();
        let is_it = |shape: &Shape| {
            let (first, origin) = (building[0], shape.cells()[0]);
            shape
                .cells_at(Cell::new(first.row - origin.row, first.col - origin.col))
                .eq(building.iter().copied())
        };
        require(request.rotations().iter().any(is_it), Rule::WrongShape)?;
        require(
            placement
                .lists()
                .concat()
                .into_iter()
                .all(|cell| depth(cell) >= 0),
            Rule::OutOfBounds,
        )?;
        let mut next = self.clone();
        let laid = [
            Terrain::of(request.kind()),
            Terrain::Road,
            Terrain::Water,
            Terrain::Park,
        ];
        for (terrain, list) in laid.into_iter().zip(placement.lists()) {
            require(
                list.iter()
                    .all(|&cell| next.0.insert(cell, terrain).is_none()),
                Rule::Occupied,
            )?;
        }
        let is_joined = |&cell: &Cell| {
            next.group(cell, Terrain::Road)
                .into_iter()
                .any(|cell| depth(cell) == 0)
        };
        require(placement.road.iter().all(is_joined), Rule::RoadDisconnected)?;
        let around = || building.iter().flat_map(|cell| cell.neighbours());
        let borders = |terrain, size| around().any(|cell| next.group(cell, terrain).len() >= size);
        let (is_residence, is_2016) = (laid[0] == Terrain::Residence, rules == Rules::Columbia2016);
        let other = if is_residence {
            Terrain::Factory
        } else {
            Terrain::Residence
        };
        require(!borders(other, 1), Rule::FactoryBesideResidence)?;
        let is_on_ring = building
            .iter()
            .any(|&cell| depth(cell) <= i64::from(is_2016));
        require(is_on_ring || borders(Terrain::Road, 1), Rule::NoRoad)?;
        let bonuses = [Terrain::Water, Terrain::Park]
            .into_iter()
            .filter(|&terrain| borders(terrain, 4));
        let points = building.len()
            + if is_residence || is_2016 {
                2 * bonuses.count()
            } else {
                0
            };
        *self = next;
        Ok(points as i32)
    }
}

/// Moves that crowd one corner of the land, so that every rule is often at stake.
fn moves_near(origin: Cell) -> impl Strategy<Value = (Shape, Placement)> {
    let shapes = || (0..Shape::COUNT).prop_map(|index| Shape::all().nth(index).unwrap());
    let steps = || proptest::collection::vec(0..4_usize, 0..6);
    let trail = || proptest::option::weighted(0.4, ((-2..6_i64, -2..6_i64), steps()));
    let spot =
        (0..14_i64, 0..14_i64).prop_map(move |(row, col)| origin.shifted(Cell::new(row, col)));
    let decoy = proptest::option::weighted(0.05, shapes());
    (
        shapes(),
        decoy,
        0..4_usize,
        spot,
        [trail(), trail(), trail()],
    )
        .prop_map(|(request, decoy, turns, corner, trails)| {
            let [road, water, park] = trails.map(|trail| {
                let Some(((row, col), steps)) = trail else {
                    return Vec::new();
                };
                let mut cells = vec![corner.shifted(Cell::new(row, col))];
                for step in steps {
                    let (down, right) = [(0, 1), (1, 0), (0, -1), (-1, 0)][step];
                    let next = cells[cells.len() - 1].shifted(Cell::new(down, right));
                    cells.extend((!cells.contains(&next)).then_some(next));
                }
                cells
            });
            let rotations = decoy.unwrap_or(request).rotations();
            (
                request,
                Placement {
                    road,
                    water,
                    park,
                    ..Placement::of(rotations[turns % rotations.len()], corner)
                },
            )
        })
}

fn games() -> impl Strategy<Value = Vec<(Shape, Placement)>> {
    let origin = || prop_oneof![Just(-1_i64), Just(36)];
    (origin(), origin())
        .prop_flat_map(|(row, col)| proptest::collection::vec(moves_near(Cell::new(row, col)), 150))
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(2016), failure_persistence: None, ..Config::default() })]

    #[test]
    fn bit_rows_agree_with_a_plain_checker(moves in games(), is_2016: bool) {
        let rules = if is_2016 { Rules::Columbia2016 } else { Rules::Standard };
        let (mut land, mut plain) = (Land::default(), PlainLand::default());
        for (request, placement) in moves {
            let fast = verdict(&mut land, rules, request.token(), &placement);
            prop_assert_eq!(fast, plain.place(rules, request, &placement));
        }
        for cell in Cell::all() {
            prop_assert_eq!(land.get(cell), plain.0.get(&cell).copied());
            prop_assert_eq!(land.is_pond(cell), plain.group(cell, Terrain::Water).len() >= 4);
        }
    }

    #[test]
    fn a_refused_move_changes_nothing(moves in games()) {
        let mut game = Pentocity::new("standard").unwrap();
        let state = |game: &Pentocity| {
            let mut line = Vec::new();
            game.write_view(&mut line);
            (line, game.land.clone(), game.score())
        };
        for (request, placement) in moves {
            game.deal(request);
            let before = state(&game);
            if game.play(&Move::Place(placement)).is_err() {
                prop_assert!(state(&game) == before);
            }
        }
    }
}
