//! Holds the rules in all ten kits to the referee's.
//!
//! A kit's bot is replaced by one from `tests/fixtures/kits`, and sent many games in one process.
//! Each turn also has `moves`, which it judges before it plays the last, and `next`, the item that
//! is then dealt. It answers with a report:
//!
//! - `foreseen`: this turn's state equals the one that it had worked out from the last turn
//! - `verdicts`: for each move, the broken rule and the points
//! - `over`, `placements`, and more that each game's module adds

mod pentocity;
mod pipedream;

use std::fs::{self, File};
use std::process::Command;
use std::sync::LazyLock;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};
use tilejudge::bot::Start;
use tilejudge::games::{Game, PlayError, RuleSet, State};

use crate::support::{Ran, Workdir, repo};

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u64() as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// The referee's lines, each with the answer that it should get.
#[derive(Default)]
struct Script(Vec<(Value, Option<Value>)>);

impl Script {
    fn start<G: Game>(&mut self, rules: &str) {
        let mut start = Start::new(G::NAME, rules, 0);
        start.parameters = RuleSet::parse::<G>(rules).unwrap().parameters();
        let start = merged(json!(start), json!({"type": "start", "reuse": true}));
        let ready = json!({"action": "ready", "reuse": true});
        self.0.push((start, Some(ready)));
    }

    /// Asks for verdicts on `moves`. `extra` and `report` have the game's own fields.
    fn turn<G: Game>(&mut self, state: &State<G>, moves: &[G::Move], extra: Value, report: Value) {
        let verdict = |chosen| match state.check(chosen) {
            Ok(points) => json!(["", points]),
            Err(PlayError::Refused(refusal)) if refusal.illegal => json!([refusal.rule, 0]),
            Err(PlayError::Refused(refusal)) => {
                json!([refusal.rule, state.check(&G::Move::default()).unwrap()])
            }
            Err(other) => panic!("{other}"),
        };
        let verdicts: Vec<Value> = moves.iter().map(verdict).collect();
        let extra = merged(extra, json!({"type": "turn", "moves": moves}));
        let turn = merged(json!(state.turn().unwrap()), extra);
        let report = merged(report, json!({"verdicts": verdicts}));
        self.0.push((turn, Some(report)));
    }

    fn end(&mut self) {
        self.0.push((json!({"type": "end"}), None));
    }

    /// Guards against random play that has stopped reaching some case.
    fn covering(self, cases: &[&str]) -> Self {
        let reports = self.0.iter().flat_map(|(_, report)| report);
        let text: String = reports.map(Value::to_string).collect();
        for case in cases {
            assert!(text.contains(case), "no turn has {case}");
        }
        self
    }

    fn hold(&self, game: &str, language: &str) {
        let dir = Workdir::new();
        dir.new_kit(".", game, language);
        let files: &[&str] = match language {
            "python" => &["bot.py"],
            "java" => &["Bot.java", "../Main.java"],
            "cpp" => &["bot.cpp"],
            "javascript" => &["bot.js"],
            _ => &["main.rs"],
        };
        for file in files {
            let text = fs::read(repo(&format!("tests/fixtures/kits/{game}/{file}"))).unwrap();
            let name = file.replace("../", "").replace("main.rs", "src/main.rs");
            dir.write(&name, text);
        }
        let lines = self.0.iter().map(|(line, _)| format!("{line}\n"));
        dir.write("input", lines.collect::<String>());
        run_from_manifest(&dir, "build");
        let output = run_from_manifest(&dir, "run").unwrap().stdout;

        let mut answers = output.lines();
        for (line, expected) in &self.0 {
            let Some(expected) = expected else { continue };
            let answer: Value = serde_json::from_str(answers.next().unwrap()).unwrap();
            for (key, expected) in expected.as_object().unwrap() {
                assert_eq!(&answer[key], expected, "{language}: `{key}` of {line}");
            }
        }
    }
}

fn run_from_manifest(dir: &Workdir, key: &str) -> Option<Ran> {
    let manifest: toml::Table = dir.read("bot.toml").parse().unwrap();
    let words: Vec<&str> = manifest.get(key)?.as_str()?.split(' ').collect();
    let find = |name| which::which_in(name, std::env::var_os("PATH"), dir.path(""));
    // Windows has `python`, and no `python3`.
    let program = find(words[0]).or_else(|_| find(words[0].trim_end_matches('3')));
    let mut command = Command::new(program.unwrap());
    command.args(&words[1..]).current_dir(dir.path(""));
    command.stdin(File::open(dir.path("input")).unwrap());
    Some(Ran::from(&mut command).exits(0))
}

fn merged(mut object: Value, more: Value) -> Value {
    for (key, value) in more.as_object().unwrap() {
        object[key] = value.clone();
    }
    object
}

fn follows_random_play(language: &str) {
    static PENTOCITY: LazyLock<Script> = LazyLock::new(pentocity::random_play);
    static PIPE_DREAM: LazyLock<Script> = LazyLock::new(pipedream::random_play);
    PENTOCITY.hold("pentocity", language);
    PIPE_DREAM.hold("pipedream", language);
}

#[test_with::executable(python3)]
#[test]
fn python_follows_random_play() {
    follows_random_play("python");
}

#[test_with::executable(javac, java)]
#[test]
fn java_follows_random_play() {
    follows_random_play("java");
}

#[test_with::executable("c++")]
#[test]
fn cpp_follows_random_play() {
    follows_random_play("cpp");
}

#[test_with::executable(node)]
#[test]
fn javascript_follows_random_play() {
    follows_random_play("javascript");
}

#[test_with::executable(cargo)]
#[test]
fn rust_follows_random_play() {
    follows_random_play("rust");
}

#[test]
#[ignore = "needs the reference data, and every kit's toolchain"]
fn every_language_judges_the_probes_in_the_reference_data() {
    let script = pentocity::reference_probes();
    for language in ["python", "java", "cpp", "javascript", "rust"] {
        script.hold("pentocity", language);
    }
}
