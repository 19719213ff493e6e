//! Each language's starters build and play. They can put metrics and marks in an answer, and any JSON
//! for a game that is a program. The code that is tried is the manual's and the generic starters' own.

use serde_json::{Value, json};

use crate::support::{Workdir, repo};

/// Every language makes the same moves, so these are the scores of all five on seed 1.
/// The flags are for a second deal.
const GAMES: [(&str, i64, &str); 2] = [
    (
        "pentocity",
        1773,
        "--generator tanks --rules columbia-2016:side=15",
    ),
    ("pipedream", 31, "--seed 2"),
];

/// How to edit a language's bot. In each template, `EXAMPLE` stands for the documented code.
struct Edits {
    language: &'static str,
    file: &'static str,
    not_a_number: &'static str,
    /// A line that prints `stray words` to stdout.
    print: &'static str,
    /// Text in a built-in game's starter, and a template that wraps its `choose_move`.
    annotate: (&'static str, &'static str),
    /// Text in the generic starter, and a template that follows it and answers the second turn.
    second_turn: (&'static str, &'static str),
}

impl Edits {
    /// The template, with the code of the first block in `markdown` that `tag` begins.
    fn filled(template: &str, markdown: &str, tag: &str) -> String {
        let (_, rest) = markdown.split_once(&format!("```{tag}\n")).unwrap();
        let lines = rest.lines().take_while(|&line| line != "```");
        // Python's templates put the example two levels in.
        template.replace("EXAMPLE", &Vec::from_iter(lines).join("\n        "))
    }

    fn replace(&self, dir: &Workdir, old: &str, new: &str) {
        let file = format!("my bot/{}", self.file);
        let text = dir.read(&file);
        assert!(text.contains(old), "{old}");
        dir.write(&file, text.replacen(old, new, 1));
    }

    fn the_starters_play_with_metrics_marks_and_a_stray_print(&self) {
        let manual = std::fs::read_to_string(repo("docs/kits.md")).unwrap();
        let (_, section) = manual.split_once("## Metrics and marks").unwrap();
        let code = Self::filled(self.annotate.1, section, self.language);
        let code = code
            .replace("0.71", self.not_a_number)
            .replace("PRINT", self.print);
        let sandbox = cfg!(target_os = "linux");
        for (game, score, other_deal) in GAMES {
            let dir = Workdir::new();
            // Neither of these may capture a bot that is made below it.
            dir.write("Cargo.toml", "[workspace]\n");
            dir.write("package.json", r#"{"type":"commonjs"}"#);
            dir.new_kit("my bot", game, self.language);
            self.replace(&dir, self.annotate.0, &code);
            let flags = format!("--seed 1 --memory 256M --sandbox={sandbox} --show-stderr --json");
            let ran = dir.run(&format!("play {game} --bot 'my bot' --out run {flags}"));
            let result = ran.exits(0).says("stray words").json();
            assert_eq!(result["bot"], "my bot");
            assert_eq!(result["score"], score);
            let log = dir.rows(&format!("run/{}", result["log"].as_str().unwrap()));
            let turn = log.iter().find(|row| !row["marks"].is_empty()).unwrap();
            let read = |column: &str| serde_json::from_str::<Value>(&turn[column]).unwrap();
            let metrics = read("metrics");
            assert_eq!(metrics["nodes"].as_f64(), Some(18234.0));
            assert_eq!(metrics.get("value"), None);
            let mark = json!({"cells": [[3, 4], [3, 5]], "color": "#d33", "label": "cut off"});
            assert_eq!(read("marks"), json!([mark]));
            dir.run(&format!(
                "check {game} --bot 'my bot' --no-build {other_deal}"
            ))
            .exits(0)
            .says("the same moves after another game\n")
            .says("my bot speaks the protocol");
        }
    }

    fn the_generic_starter_reads_and_writes_any_json(&self) {
        let awkward = json!({
            "list": [1, -0.0025, true, false, null, [], {}, "", "3", "true"],
            "größe 😀": "\"日本\" \\ \n\t\u{1} € 😀",
            "large": 4_503_599_627_370_497_u64,
        });
        let dir = Workdir::new();
        dir.write("echo/moves.json", json!([awkward]).to_string());
        dir.write("echo/game.py", ECHO);
        let manifest = "name = 'an_echo-2'\nrun = 'python3 game.py'\n[parameters]\nwidth = 10\n";
        dir.write("echo/game.toml", manifest);
        dir.new_kit("my bot", "echo", self.language);
        let (readme, (head, template)) = (dir.read("my bot/README.md"), self.second_turn);
        let (_, section) = readme.split_once("## Reading a turn").unwrap();
        self.replace(
            &dir,
            head,
            &format!("{head}\n{}", Self::filled(template, section, self.language)),
        );
        dir.run("play echo --bot 'my bot' --transcript talk.txt --show-stderr")
            .exits(0)
            .says("has no move for this turn");
        let talk = dir.read("talk.txt");
        let answers = talk.lines().filter_map(|line| line.strip_prefix("< "));
        let answers = answers.map(|line| serde_json::from_str::<Value>(line).unwrap());
        let example = json!({
            "cell": [2, 3],
            "rotate": true,
            "metrics": {"value": 0.71},
            "marks": [{"cells": [[2, 3]], "color": "red", "label": "best"}],
        });
        assert_eq!(
            Vec::from_iter(answers.skip(1)),
            [awkward, example, json!({})]
        );
    }

    fn hold(&self) {
        self.the_starters_play_with_metrics_marks_and_a_stray_print();
        self.the_generic_starter_reads_and_writes_any_json();
    }
}

/// A game of three turns that takes any move.
const ECHO: &str = r#"
import json, sys
moves = json.load(open("moves.json", encoding="utf-8"))
views = [{"moves": moves}, {"boxes": [{"size": 1.5}]}, {"moves": "none"}]
for line in sys.stdin.buffer:
    turn = 0 if json.loads(line)["type"] == "start" else turn + 1
    answer = {"view": views[turn]} if turn < 3 else {"view": {}, "over": "done"}
    print(json.dumps({"score": turn, **answer}), flush=True)
"#;

#[cfg_attr(target_os = "linux", test_with::executable(python3, bwrap))]
#[cfg_attr(not(target_os = "linux"), test_with::executable(python3))]
#[test]
fn python() {
    let edits = Edits {
        language: "python",
        file: "bot.py",
        not_a_number: "float('nan')",
        print: "print('stray words')",
        annotate: (
            "    play(choose_move)",
            "    import dataclasses
    def annotate(turn):
        PRINT
        best = choose_move(turn)
        EXAMPLE
    play(annotate)",
        ),
        second_turn: ("-> Move:", "    if turn.status.turn == 2:\n        EXAMPLE"),
    };
    edits.hold();
}

#[cfg_attr(target_os = "linux", test_with::executable(python3, node, bwrap))]
#[cfg_attr(not(target_os = "linux"), test_with::executable(python3, node))]
#[test]
fn javascript() {
    let edits = Edits {
        language: "javascript",
        file: "bot.js",
        not_a_number: "NaN",
        print: "console.log('stray words');",
        annotate: (
            "play(chooseMove)",
            "play((turn) => { PRINT const best = chooseMove(turn); EXAMPLE })",
        ),
        second_turn: (
            "chooseMove(turn) {",
            "if (turn.status.turn === 2) { EXAMPLE }",
        ),
    };
    edits.hold();
}

#[cfg_attr(
    target_os = "linux",
    test_with::executable(python3, javac, java, bwrap)
)]
#[cfg_attr(not(target_os = "linux"), test_with::executable(python3, javac, java))]
#[test]
fn java() {
    let edits = Edits {
        language: "java",
        file: "Bot.java",
        not_a_number: "1 / 0.0",
        print: r#"System.out.println("stray words");"#,
        annotate: (
            "Move chooseMove(",
            "Move chooseMove(Turn turn) { PRINT Move best = choose(turn); EXAMPLE } Move choose(",
        ),
        second_turn: ("(Turn turn) {", "if (turn.status.turn == 2) { EXAMPLE }"),
    };
    edits.hold();
}

#[cfg_attr(target_os = "linux", test_with::executable(python3, "c++", bwrap))]
#[cfg_attr(not(target_os = "linux"), test_with::executable(python3, "c++"))]
#[test]
fn cpp() {
    let edits = Edits {
        language: "cpp",
        file: "bot.cpp",
        not_a_number: "-NAN",
        print: r#"std::cout << "stray "; std::puts("words");"#,
        annotate: (
            "play(choose_move)",
            "play([](const Turn& turn) -> AnnotatedMove { PRINT Move best = choose_move(turn); EXAMPLE })",
        ),
        second_turn: (
            "(const Turn& turn) {",
            "if (turn.status.turn == 2) { EXAMPLE }",
        ),
    };
    edits.hold();
}

#[cfg_attr(target_os = "linux", test_with::executable(python3, cargo, bwrap))]
#[cfg_attr(not(target_os = "linux"), test_with::executable(python3, cargo))]
#[test]
fn rust() {
    let edits = Edits {
        language: "rust",
        file: "src/main.rs",
        not_a_number: "f64::NEG_INFINITY",
        print: r#"println!("stray words");"#,
        annotate: (
            "play(referee, choose_move)",
            "play(referee, |turn| { PRINT let best = choose_move(turn); EXAMPLE })",
        ),
        second_turn: (
            "-> Json {",
            "if turn.status.turn == 2 { return { EXAMPLE }; }",
        ),
    };
    edits.hold();
}
