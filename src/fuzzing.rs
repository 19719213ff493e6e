//! Fuzzes the readers of other people's text, with sound inputs in which some words are replaced.
//! `PROPTEST_CASES` makes the search longer.

use std::fs;

use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::deals::{SeedSpec, Seeds, Source};
use crate::games::pentocity::Pentocity;
use crate::games::{FullGame, each_game};
use crate::protocol;
use crate::records::{self, LogReader};
use crate::referee::{self, InputLines};
use crate::text;

#[rustfmt::skip]
const SPLICES: &[&str] = &[
    "", " ", ",", ";", "\t", "\n", "\r", "\"", "'", "-", "[", "]", "{", "}", "\\", "@", "#", "=", ".", "é",
    "\u{feff}", "\0", "\x1b", "0", "-1", "49", "50", "1e999", "1.2E+17", "2147483647", "-2147483648",
    "4294967295", "9223372036854775807", "-9223372036854775808", "18446744073709551615", "null", "end",
    "off", "refused", "place", "reject", "wait", "timeout", "r9223372036854775807c-1", "\\ud800",
];

fn in_tests(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(path)
}

/// Gives `read` damaged copies of `samples`. A failure is shown with the least damage that causes it.
fn fuzz(samples: Vec<Vec<u8>>, read: impl Fn(&[u8])) {
    // A log repeats its settings on each row, so every copy of a word is replaced too.
    let edits = prop::collection::vec(
        (any::<Index>(), select(SPLICES), select(&[1, usize::MAX])),
        1..4,
    );
    let inputs = (
        select(samples),
        edits,
        prop::option::weighted(0.1, any::<Index>()),
    );
    let inputs = inputs.prop_map(|(sample, edits, cut)| {
        let mut text = String::from_utf8(sample).unwrap();
        for (word, splice, copies) in edits {
            let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).collect();
            text = text.replacen(word.get(&words), splice, copies);
        }
        let mut bytes = text.into_bytes();
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len() + 1)));
        bytes
    });
    let config = Config {
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    };
    let attempt = |input: Vec<u8>| {
        read(&input);
        Ok(())
    };
    TestRunner::new(config).run(&inputs, attempt).unwrap();
}

fn texts(samples: &[&str]) -> Vec<Vec<u8>> {
    samples
        .iter()
        .map(|sample| sample.as_bytes().to_vec())
        .collect()
}

/// A move that is read can be judged, drawn and logged, and comes back from the log the same.
fn judge_answer<G: FullGame>(line: &[u8]) {
    let chosen = match protocol::read_answer::<G>(line) {
        Ok((chosen, _)) => chosen,
        Err(bad) => {
            return assert!(!bad.problem.contains(text::is_unsafe) && bad.problem.len() < 2000);
        }
    };
    let mut game = G::new("standard").unwrap();
    G::GENERATORS[0]
        .take(1, game.items_wanted())
        .into_iter()
        .for_each(|item| game.deal(item));
    if let Err(refusal) = game.play(&chosen) {
        game.draw_illegal(&chosen, &refusal);
    }
    let mut cells = vec![Vec::new(); G::MOVE_FIELDS.len()];
    cells
        .iter_mut()
        .enumerate()
        .for_each(|(field, cell)| G::write_move_field(&chosen, field, cell));
    let mut logged = G::Move::default();
    G::read_move_fields(|field| &cells[field], &mut logged).unwrap();
    assert_eq!(logged, chosen);
}

#[test]
fn answers() {
    let samples = texts(&[
        r#"{"action":"place","cells":[[2,7],[3,7],[4,7],[5,7]],"road":[[0,7],[1,7]],"water":[[9,9]],"park":null}"#,
        r#"{"action":"place","x":3,"y":2.0,"note":"a \"note\"","more":{"a":[1]}}"#,
        r#"{"action":"ready"}"#,
    ]);
    fuzz(samples, |line| {
        each_game!(G => judge_answer::<G>(line));
        let _ = protocol::read_ready(line);
    });
}

fn sample_logs() -> Vec<Vec<u8>> {
    let logs = ["pentocity", "pipedream"].into_iter().flat_map(|game| {
        let folder = in_tests("formats/v1").join(game);
        let (_, results) = records::read_run(&folder).unwrap();
        results
            .into_iter()
            .map(move |result| fs::read(folder.join(result.log)).unwrap())
    });
    logs.filter(|log| log.len() < 8000).collect()
}

#[test]
fn logs() {
    fuzz(sample_logs(), |log| {
        let Ok(mut log) =
            LogReader::from_text(Path::new("log"), String::from_utf8_lossy(log).into())
        else {
            return;
        };
        let mut lines = InputLines::default();
        if referee::replay(&mut log, &mut [&mut lines]).is_ok() {
            let mut lines = lines.0.trim_ascii_end().split(|&byte| byte == b'\n');
            assert!(lines.all(|line| serde_json::from_slice::<serde_json::Value>(line).is_ok()));
        }
    });
}

#[test]
fn results() {
    let (run, sample) = (
        tempfile::tempdir().unwrap(),
        in_tests("formats/v1/pipedream"),
    );
    fs::copy(sample.join("run.json"), run.path().join("run.json")).unwrap();
    fuzz(
        vec![fs::read(sample.join("results.csv")).unwrap()],
        |results| {
            fs::write(run.path().join("results.csv"), results).unwrap();
            if let Ok((run, results)) = records::read_run(run.path()) {
                let standings = crate::reports::standings(&run, &results);
                assert!(!crate::reports::text::standings(&standings).contains("NaN"));
            }
        },
    );
}

#[test]
fn seed_lists() {
    fuzz(
        texts(&[
            "1-100",
            "869,84,400",
            "1-5, 9;18446744073709551614",
            "random:50",
        ]),
        |list| {
            if let Ok(SeedSpec::Given(seeds)) = String::from_utf8_lossy(list).parse() {
                assert_eq!(seeds.to_string().parse::<Seeds>(), Ok(seeds));
            }
        },
    );
}

#[test]
fn lists_and_mixes() {
    let folder = tempfile::tempdir().unwrap();
    let mix = fs::read(in_tests("formats/mix.toml")).unwrap();
    for (file, samples) in [
        ("list.txt", texts(&["shape\nLm@3, 3 × 4; \"x\" # two\n5x5"])),
        ("mix.toml", vec![mix]),
    ] {
        let path = folder.path().join(file);
        fuzz(samples, |contents| {
            fs::write(&path, contents).unwrap();
            if let Ok(source) = Source::<Pentocity>::open(path.to_str().unwrap(), drop) {
                let mut dealer = source.deal(1, 300).unwrap();
                (0..300).for_each(|_| assert!(!dealer().unwrap().cells().is_empty()));
            }
        });
    }
}
