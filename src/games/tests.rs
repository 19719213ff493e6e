//! What every game must hold to.

use super::turn::Turn;
use super::*;

fn generators_repeat<G: FullGame>() {
    for generator in G::GENERATORS {
        let deal = |seed| generator.take(seed, 3000);
        assert_eq!(deal(1), deal(1));
        assert_eq!(deal(1) != deal(2), generator.seeded, "{}", generator.name);
        for item in deal(u64::MAX) {
            assert_eq!(G::Item::parse(&item.token().to_uppercase()), Ok(item));
        }
    }
    for name in G::SUITES.iter().flat_map(|suite| suite.generators) {
        assert!(G::generator(name).is_some());
    }
}

#[test]
fn every_generator_deals_the_same_for_a_seed() {
    each_game!(G => generators_repeat::<G>());
}

fn turns_round_trip<G: FullGame>(rules: &str) {
    let mut state = State::<G>::from_deal(rules, G::GENERATORS[0].items(7)).unwrap();
    while let Some(turn) = state.turn() {
        let mut fast = b"{".to_vec();
        state.game().write_view(&mut fast);
        fast.push(b'}');
        assert_eq!(fast, serde_json::to_vec(&turn.view).unwrap());

        let line = serde_json::to_string(&turn).unwrap();
        let sent: Turn<G::View> = serde_json::from_str(&line).unwrap();
        let mut copy = State::<G>::from_turn(rules, &sent).unwrap();
        assert_eq!(serde_json::to_string(&copy.turn()).unwrap(), line);

        let pass = G::Move::default();
        assert_eq!(state.check(&pass), Ok(0));
        assert_eq!(copy.play(&pass), state.play(&pass));
        assert_eq!(copy.end_reason(), state.end_reason());
    }
    assert!(state.is_over());
}

#[test]
fn a_state_made_from_a_turn_plays_on_as_the_original() {
    each_game!(G => turns_round_trip::<G>("standard"));
    turns_round_trip::<pentocity::Pentocity>("standard:side=17");
}

fn refuses_calls_out_of_order<G: FullGame>() {
    let pass = G::Move::default();
    let mut state = State::<G>::new("standard").unwrap();
    assert!(state.turn().is_none());
    assert_eq!(state.play(&pass), Err(PlayError::NeedsItem));

    state.imagine(G::GENERATORS[0].items(1));
    let item = state.dealt()[0];
    assert!(!state.deal(item));
    while state.play(&pass).is_ok() {}
    assert_eq!(state.play(&pass), Err(PlayError::Over));
    assert!(!state.deal(item) && state.turn().is_none());
    assert!(State::<G>::new("no-such-rules").is_err());
}

#[test]
fn a_call_out_of_order_is_an_error() {
    each_game!(G => refuses_calls_out_of_order::<G>());
}

#[test]
fn a_pentocity_variant_changes_the_land_the_bonuses_and_the_end() {
    use pentocity::{Cell, Move, Pentocity, Placement, Shape};
    let rules = "standard:side=10,rejections=5,pond_bonus=7,field_bonus=0,ring_road=false";
    let upright: Shape = "I".parse().unwrap();
    let mut state = State::<Pentocity>::from_deal(rules, std::iter::repeat(upright)).unwrap();
    let column = |col| (0..4).map(|row| Cell::new(row, col)).collect();
    let broken = |state: &State<_>, placement| match state.check(&Move::Place(placement)) {
        Err(PlayError::Refused(refusal)) => refusal.rule,
        other => panic!("{other:?}"),
    };
    let at = |row, col| Placement::of(upright, Cell::new(row, col));
    assert_eq!(broken(&state, at(0, 10)), "out_of_bounds");
    assert_eq!(broken(&state, at(0, 9)), "no_road");

    let road = (5..10).map(|row| Cell::new(row, 4)).collect();
    let placement = Placement {
        road,
        water: column(3),
        park: column(5),
        ..at(0, 4)
    };
    assert_eq!(state.play(&Move::Place(placement)), Ok(5 + 7));
    let board = serde_json::to_value(state.view().board).unwrap();
    assert_eq!(
        (board.as_array().unwrap().len(), &board[0]),
        (10, &"...WRP....".into())
    );
    while state.play(&Move::Reject).is_ok() {}
    assert_eq!(
        (state.turns(), state.end_reason()),
        (6, Some("three_rejections"))
    );
}

#[test]
fn a_pipe_dream_variant_changes_the_times_and_the_points() {
    use pipedream::{Move, PipeDream, Tile};
    let rules =
        "standard:first_flow=7,flow_period=2,entry_points=10,crossing_bonus=100,destroy_cost=1";
    let deal = "+czq+".chars().filter_map(Tile::from_symbol).cycle();
    let mut state = State::<PipeDream>::from_deal(rules, deal).unwrap();
    for (x, y) in [(3, 2), (3, 1), (4, 1), (4, 2), (0, 0)] {
        state.play(&Move::Place { x, y }).unwrap();
    }
    assert_eq!(state.play(&Move::Destroy { x: 0, y: 0 }), Ok(-1));
    while state.play(&Move::Wait).is_ok() {}
    assert_eq!(
        (state.turns(), state.score()),
        (7 + 5 * 2, 5 * 10 + 100 - 1)
    );
}

#[test]
fn destroying_all_the_time_stays_within_the_range_of_scores() {
    use facts::Facts;
    use pipedream::{Move, PipeDream, Tile};
    for rules in ["standard", "standard:flow_period=9,destroy_cost=7"] {
        let mut state =
            State::<PipeDream>::from_deal(rules, std::iter::repeat(Tile::Cross)).unwrap();
        let [lowest, highest] = state.game().score_range().unwrap();
        let pipe = (0..3).map(|y| Move::Place { x: 3, y });
        let waste = [Move::Place { x: 0, y: 0 }, Move::Destroy { x: 0, y: 0 }];
        for chosen in pipe.chain(waste.into_iter().cycle()) {
            if state.play(&chosen).is_err() {
                break;
            }
            assert!((lowest..=highest).contains(&state.game().score()));
        }
        assert!(state.is_over() && state.game().score() < -10);
    }
    let city = |rules| pentocity::Pentocity::new(rules).unwrap().score_range();
    assert_eq!(
        ["standard", "columbia-2016"].map(city),
        [Some([0, 4500]), Some([0, 12500])]
    );
}
