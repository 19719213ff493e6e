//! The catalogue, and whole games of the bots that follow any rules.

use tilejudge::games::{Catalogue, State};

use super::*;

/// The score of one game on `uniform`. A move that the rules refuse fails the test.
fn score<G: Catalogue>(name: &str, rules: &str, seed: u64) -> i32 {
    let mut bot = create::<G>(name, &Start::new(G::NAME, rules, 1), None).unwrap();
    let mut game = State::<G>::from_deal(rules, G::GENERATORS[0].items(seed)).unwrap();
    while let Some(turn) = game.turn() {
        let played = game.play(&bot.play(&turn));
        assert!(played.is_ok(), "{name} under {rules}: {played:?}");
    }
    game.score()
}

fn totals<G: Catalogue>(rules: &str, seeds: u64) -> [i32; 3] {
    let total = |name| (1..=seeds).map(|seed| score::<G>(name, rules, seed)).sum();
    ["random", "greedy", "heuristic"].map(total)
}

#[test]
fn the_simple_bots_keep_their_scores_and_heuristic_meets_its_targets() {
    let [random, greedy, heuristic] = totals::<Pentocity>("standard", 1);
    assert_eq!([random, greedy], [911, 1812]);
    assert!(heuristic >= 2050, "{heuristic}");
    let [random, greedy, heuristic] = totals::<PipeDream>("standard", 4);
    assert_eq!([random, greedy], [0, 130]);
    assert!(heuristic >= 4 * 70, "{heuristic}");
}

#[test]
fn under_variants_every_move_is_legal_and_heuristic_leads() {
    let pentocity = [
        "standard:side=20,ring_road=false",
        "standard:side=10,rejections=20,pond_bonus=9,field_bonus=0",
        "columbia-2016:side=20",
    ];
    let pipedream = [
        "standard:flow_period=2,destroy_cost=100",
        "standard:first_flow=20,entry_points=0,crossing_bonus=9,destroy_cost=0",
    ];
    let pentocity = pentocity.map(|rules| totals::<Pentocity>(rules, 2));
    let pipedream = pipedream.map(|rules| totals::<PipeDream>(rules, 2));
    for [random, greedy, heuristic] in pentocity.into_iter().chain(pipedream) {
        assert!(
            heuristic > random.max(greedy),
            "{pentocity:?} {pipedream:?}"
        );
    }
}

#[test]
fn a_refusal_names_the_cause_and_the_choices() {
    let refusal = |name, rules, effort| {
        let made = create::<Pentocity>(name, &Start::new(Pentocity::NAME, rules, 1), effort);
        made.err().map(|error| error.to_string())
    };
    for (name, rules, effort, expected) in [
        ("gredy", "standard", None, "choose one of random, greedy"),
        ("greedy", "standard", Some(2), "`greedy` takes no effort"),
        ("greedy", "standard:size=30", None, "side"),
        ("planner", "standard:side=30", None, "bots random, greedy"),
    ] {
        let message = refusal(name, rules, effort).unwrap();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(refusal("planner", "standard:side=50", Some(1)), None);
}
