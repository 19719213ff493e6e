//! Games of Pentocity for the kits. On a turn with `list`, a kit also reports every cell of a pond
//! or field, and every placement: its cells, its road's length found in two ways, and its points.

use serde_json::{Value, json};
use tilejudge::games::pentocity::{Cell, Move, Pentocity, Placement, Shape};
use tilejudge::games::{Catalogue, State};

use super::{Dice, Script, merged, sorted};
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
    let mut placements = Vec::new();
    for &shape in state.dealt()[0].rotations() {
        for found in Cell::all().filter_map(|corner| variant.site(land, shape, corner)) {
            let points = variant.check(land, shape, &found).unwrap().points();
            let length = found.road.len();
            placements.push(json!([found.cells, length, length, points]));
        }
    }
    json!({
        "placements": sorted(placements),
        "ponds": Cell::all().filter(|&cell| land.is_pond(cell)).collect::<Vec<_>>(),
        "fields": Cell::all().filter(|&cell| land.is_field(cell)).collect::<Vec<_>>(),
    })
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
