//! Each rule, ruling and end reason.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::games::Catalogue;

fn top_up(game: &mut PipeDream) {
    (0..game.items_wanted()).for_each(|_| game.deal(Tile::Horizontal));
}

/// A game in which these tiles have been placed, one an action.
fn laid(tiles: &[(char, i32, i32)]) -> PipeDream {
    let mut game = PipeDream::new("standard").unwrap();
    for &(symbol, x, y) in tiles {
        top_up(&mut game);
        game.view.queue[0] = Tile::from_symbol(symbol).unwrap();
        game.play(&Move::Place { x, y }).unwrap();
    }
    top_up(&mut game);
    game
}

fn wait(game: &mut PipeDream, actions: usize) {
    (0..actions).for_each(|_| game.play(&Move::Wait).unwrap());
}

/// Waits to the end, and gives the time, the score and the reason.
fn ending(mut game: PipeDream) -> (u32, i32, &'static str) {
    while game.end_reason().is_none() {
        wait(&mut game, 1);
    }
    (game.view.time, game.score(), game.end_reason().unwrap())
}

#[test]
fn no_pipe_ends_a_game_of_waiting_and_the_source_scores_nothing() {
    assert_eq!(ending(laid(&[])), (9, 0, "no_pipe"));
}

#[test]
fn off_grid_ends_a_pipe_that_leaves_the_grid() {
    let game = laid(&[('|', 3, 2), ('|', 3, 1), ('|', 3, 0)]);
    assert_eq!(ending(game), (18, 6, "off_grid"));
}

#[test]
fn wrong_pipe_ends_at_a_closed_side_and_at_the_source() {
    assert_eq!(ending(laid(&[('-', 3, 2)])), (9, 0, "wrong_pipe"));
    let into_source = laid(&[('c', 3, 2), ('z', 4, 2), ('q', 4, 3)]);
    assert_eq!(ending(into_source), (18, 6, "wrong_pipe"));
}

#[test]
fn a_cross_passed_twice_is_worth_nine_and_dry_tiles_nothing() {
    let game = laid(&[
        ('+', 3, 2),
        ('c', 3, 1),
        ('z', 4, 1),
        ('q', 4, 2),
        ('+', 6, 6),
    ]);
    assert_eq!(ending(game), (24, 15, "no_pipe"));
}

#[test]
fn a_full_grid_does_not_stop_the_ooze_and_grid_full_comes_first() {
    // A spiral out from the source, which leaves the grid after its 48th cell.
    let (mut x, mut y, mut tiles) = (3, 2, Vec::new());
    let sides = [Side::Up, Side::Right, Side::Down, Side::Left];
    let legs = (0..13).flat_map(|leg| vec![sides[leg % 4]; leg / 2 + 1]);
    for pair in Vec::from_iter(legs).windows(2) {
        let fits = |tile: &&Tile| tile.exit(pair[0].opposite()) == Some(pair[1]);
        tiles.push((Tile::ALL[1..].iter().find(fits).unwrap().symbol(), x, y));
        (x, y) = pair[1].of(x, y);
    }
    let game = laid(&tiles);
    assert_eq!(game.end_reason(), None);
    assert_eq!(ending(game), (9 + 3 * 48, 96, "grid_full"));
}

#[test]
fn the_action_comes_before_the_ooze() {
    let mut game = laid(&[]);
    wait(&mut game, 8);
    game.view.queue[0] = Tile::Vertical;
    game.play(&Move::Place { x: 3, y: 2 }).unwrap();
    assert_eq!((game.score(), game.view.flooded[2][3]), (2, 1));
    let ooze = game.view.ooze;
    assert_eq!((ooze.x, ooze.y, ooze.from), (3, 1, Side::Down));
    assert_eq!(ooze.actions_left, 3);
}

#[test]
fn placing_moves_the_queue_up_and_waiting_does_not() {
    let mut game = PipeDream::new("standard").unwrap();
    Tile::ALL[..5].iter().for_each(|&tile| game.deal(tile));
    wait(&mut game, 1);
    game.play(&Move::Place { x: 6, y: 0 }).unwrap();
    assert_eq!(game.view.board[0][6], Some(Tile::Cross));
    assert_eq!(game.dealt(), &Tile::ALL[1..5]);
}

#[test]
fn destroying_costs_three_and_a_score_can_be_negative() {
    let mut game = laid(&[('|', 3, 2)]);
    game.play(&Move::Destroy { x: 3, y: 2 }).unwrap();
    assert_eq!(ending(game), (9, -3, "no_pipe"));
}

#[test]
fn an_action_that_cannot_be_done_says_why_and_is_no_fault() {
    let mut game = laid(&[('|', 3, 2)]);
    wait(&mut game, 8);
    for (chosen, rule) in [
        (Move::Place { x: 7, y: 0 }, "out_of_bounds"),
        (Move::Destroy { x: 0, y: -1 }, "out_of_bounds"),
        (Move::Place { x: 3, y: 2 }, "occupied"),
        (Move::Place { x: 3, y: 3 }, "occupied"),
        (Move::Destroy { x: 0, y: 0 }, "empty"),
        (Move::Destroy { x: 3, y: 3 }, "source"),
        (Move::Destroy { x: 3, y: 2 }, "flooded"),
    ] {
        let refusal = game.clone().play(&chosen).unwrap_err();
        assert_eq!((refusal.rule, refusal.illegal), (rule, false));
    }
}

#[test]
fn uniform_deals_its_check_values() {
    for (seed, expected) in [(1, "cc+c|ezq++z-+-+|qqze"), (869, "z-|zc+|q+c-c+--eec-z")] {
        let dealt = PipeDream::GENERATORS[0].items(seed).take(20);
        assert_eq!(String::from_iter(dealt.map(Tile::symbol)), expected);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2004), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_refused_action_changes_nothing(actions in proptest::collection::vec((any::<bool>(), -1..8, -1..8), 30)) {
        let mut game = laid(&[('+', 3, 2), ('c', 3, 1), ('z', 4, 1), ('q', 4, 2)]);
        for (is_place, x, y) in actions {
            let before = game.clone();
            if game.play(&if is_place { Move::Place { x, y } } else { Move::Destroy { x, y } }).is_err() {
                prop_assert_eq!((&game.view, game.score, game.queued), (&before.view, before.score, before.queued));
            }
            if game.end_reason().is_some() {
                break;
            }
            top_up(&mut game);
        }
    }
}
