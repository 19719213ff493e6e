//! Games of Pipe Dream for the kits. A kit also reports `ooze`: its cell, and when it flows.

use serde_json::json;
use tilejudge::games::State;
use tilejudge::games::pipedream::{Move, PipeDream, SOURCE, Side, Tile};

use super::{Dice, Script};

const RULES: [&str; 3] = [
    "standard",
    "standard:first_flow=1,flow_period=1,crossing_bonus=0",
    "standard:first_flow=20,flow_period=2,entry_points=7,crossing_bonus=11,destroy_cost=1",
];

/// Pipes to lay first, as the sides by which the ooze leaves each tile, and whether to wait after
/// that. Random play alone would never fill the grid, and seldom cross a pipe.
const ROUTES: [(&str, bool); 7] = [
    ("RDDLLUUURRRDDDDLLLLUUUUURRRRRDDDDDDLLLLLLUUUUUUU", true),
    ("URDLL", true),
    ("UUU", true),
    ("RDL", true),
    ("", false),
    ("URDLL", false),
    ("LLURRRDD", false),
];

pub fn random_play() -> Script {
    let (mut script, mut dice) = (Script::default(), Dice::new(1));
    let games = RULES.map(|rules| ROUTES.map(|route| (rules, route)));
    for (rules, (route, then_waits)) in games.concat() {
        let (mut tiles, plan) = lay(route);
        tiles.extend((0..200).map(|_| dice.pick(&Tile::ALL)));
        let mut state = State::<PipeDream>::from_deal(rules, tiles).unwrap();
        let mut plan = plan.into_iter();
        script.start::<PipeDream>(rules);
        while !state.is_over() {
            let mut moves: Vec<Move> = (0..8).map(|_| probe(&mut dice)).collect();
            moves.extend(plan.next().or(then_waits.then_some(Move::Wait)));
            let (chosen, mut after) = (*moves.last().unwrap(), state.clone());
            let played = after.play(&chosen).is_ok();
            if !played {
                after.play(&Move::Wait).unwrap();
            }

            let uses_tile = played && matches!(chosen, Move::Place { .. });
            let next = after.dealt().last().filter(|_| uses_tile);
            let extra = json!({"next": next.map_or(String::new(), Tile::to_string)});
            let cells = (0..7).flat_map(|y| (0..7).map(move |x| (x, y)));
            let free = cells.filter(|&(x, y)| state.check(&Move::Place { x, y }).is_ok());
            let ooze = after.view().ooze;
            let report = json!({
                "foreseen": true,
                "over": after.end_reason().unwrap_or_default(),
                "ooze": [ooze.x, ooze.y, ooze.actions_left],
                "placements": Vec::from_iter(free),
            });
            script.turn(&state, &moves, extra, report);
            state = after;
        }
        script.end();
    }
    script.covering(&[
        "out_of_bounds",
        "occupied",
        "source",
        "empty",
        "flooded",
        "grid_full",
        "off_grid",
        "no_pipe",
        "wrong_pipe",
        r#"["",-3]"#,
        r#"["",7]"#,
        r#"["",18]"#,
    ])
}

/// The tiles of a route, and the moves that place them. Every straight is a cross.
fn lay(route: &str) -> (Vec<Tile>, Vec<Move>) {
    let (mut tiles, mut moves) = (Vec::new(), Vec::new());
    let (mut cell, mut exit) = (SOURCE, Side::Up);
    for letter in route.chars() {
        cell = exit.of(cell.0, cell.1);
        let from = exit.opposite();
        exit = [Side::Up, Side::Right, Side::Down, Side::Left]["URDL".find(letter).unwrap()];
        let (x, y) = cell;
        if !moves.contains(&Move::Place { x, y }) {
            tiles.extend(Tile::ALL.iter().find(|tile| tile.exit(from) == Some(exit)));
            moves.push(Move::Place { x, y });
        }
    }
    (tiles, moves)
}

fn probe(dice: &mut Dice) -> Move {
    let [x, y] = [(); 2].map(|()| dice.pick(&[-1, 0, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7]));
    dice.pick(&[Move::Place { x, y }, Move::Destroy { x, y }, Move::Wait])
}
