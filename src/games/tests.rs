//! What every game must hold to.

use super::*;
use crate::bot::Turn;

fn start<G: FullGame>(seed: u64) -> State<G> {
    State::from_deal("standard", G::GENERATORS[0].items(seed)).unwrap()
}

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

fn turns_round_trip<G: FullGame>() {
    let mut state = start::<G>(7);
    while let Some(turn) = state.turn() {
        let mut fast = b"{".to_vec();
        state.game().write_view(&mut fast);
        fast.push(b'}');
        assert_eq!(fast, serde_json::to_vec(&turn.view).unwrap());

        let line = serde_json::to_string(&turn).unwrap();
        let sent: Turn<G::View> = serde_json::from_str(&line).unwrap();
        let mut copy = State::<G>::from_turn("standard", &sent).unwrap();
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
    each_game!(G => turns_round_trip::<G>());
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
