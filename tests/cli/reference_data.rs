//! The recorded games and sequences of Columbia's 2016 course, which are not in this repository.
//! They are read from `TILEJUDGE_REFERENCE`, or from `../shared/columbia-2016`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tilejudge::games::pentocity::{Land, Placement, Rules, Shape};

use crate::support::{Workdir, repo};

fn reference(name: &str) -> PathBuf {
    let given = std::env::var_os("TILEJUDGE_REFERENCE").map(PathBuf::from);
    given
        .unwrap_or_else(|| repo("../shared/columbia-2016"))
        .join(name)
}

/// Each game's first line, and its turns.
pub fn games() -> Vec<(Value, Vec<Value>)> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        let mut lines: Vec<Value> = text
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        (lines.remove(0), lines)
    };
    fs::read_dir(reference("games"))
        .expect("the reference data")
        .map(read)
        .collect()
}

/// The move of a turn or a probe. `None` for a rejection.
pub fn placement(case: &Value) -> Option<Placement> {
    if case["move"]["action"] == "reject" {
        return None;
    }
    let [cells, road, water, park] = ["cells", "road", "water", "park"].map(|list| {
        serde_json::from_value::<Option<_>>(case["move"][list].clone())
            .unwrap()
            .unwrap_or_default()
    });
    Some(Placement {
        cells,
        road,
        water,
        park,
    })
}

/// Holds a move to its recorded verdicts. `None` for a rejection.
fn judge(land: &Land, request: Shape, case: &Value) -> Option<Placement> {
    let placement = placement(case)?;
    for name in ["standard", "columbia-2016"] {
        let verdict = match land.check(Rules::from_name(name).unwrap(), request, &placement) {
            Ok(earnings) => json!(earnings.points()),
            Err(violation) => json!(violation.rule.name()),
        };
        assert_eq!(verdict, case[name], "{name}: {request} {}", case["move"]);
    }
    Some(placement)
}

#[test]
#[ignore = "needs the reference data"]
fn every_verdict_agrees_under_both_rule_sets() {
    let (mut placements, mut probes) = (0, 0);
    for (game, turns) in games() {
        let (mut land, mut score) = (Land::default(), 0);
        for turn in &turns {
            let request = turn["request"].as_str().unwrap().parse().unwrap();
            for probe in turn["probes"].as_array().into_iter().flatten() {
                probes += judge(&land, request, probe).iter().count();
            }
            if let Some(placement) = judge(&land, request, turn) {
                placements += 1;
                score += land
                    .place(Rules::Columbia2016, request, &placement)
                    .map_or(0, |earned| earned.points());
            }
        }
        assert_eq!(score, game["score"], "{game}");
    }
    assert!(
        placements >= 4096 && probes >= 1198,
        "{placements} placements, {probes} probes"
    );
}

#[test]
#[ignore = "needs the reference data"]
fn the_binary_gives_every_recorded_game_its_score() {
    let dir = Workdir::new();
    dir.python(
        "bot.py",
        "for answer in [READY, *open('moves').read().splitlines()]: input(); say(answer)",
    );
    for (game, turns) in games() {
        let column = |name: &str| {
            turns
                .iter()
                .map(|turn| format!("{}\n", turn[name]))
                .collect::<String>()
        };
        dir.write("moves", column("move"));
        dir.write("requests.txt", column("request"));
        let played = dir
            .run(
                "play pentocity --bot bot.py --generator requests.txt --rules columbia-2016 --json",
            )
            .json();
        assert_eq!(
            (&played["score"], &played["turns"]),
            (&game["score"], &json!(turns.len())),
            "{game}"
        );
    }
}

#[test]
#[ignore = "needs the reference data"]
fn every_sequence_is_dealt() {
    let (dir, sequences) = (
        Workdir::new(),
        fs::read_to_string(reference("sequences.tsv")).unwrap(),
    );
    assert!(sequences.lines().count() > 45);
    for line in sequences.lines().skip(1) {
        let [generator, seed, requests] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let dealt = dir
            .run(&format!(
                "generate pentocity --generator {generator} --seed {seed} --count 600"
            ))
            .exits(0);
        assert_eq!(
            dealt.stdout.trim_end().replace('\n', " "),
            requests,
            "{generator} {seed}"
        );
    }
}
