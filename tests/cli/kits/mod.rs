//! The starter bots, as `tilejudge new` writes them.

mod languages;

use crate::support::{Ran, Workdir};

#[test]
fn new_overwrites_nothing() {
    let dir = Workdir::new();
    dir.write("mine/bot.py", "my work");
    dir.run("new mine --game pipedream --lang python")
        .exits(2)
        .says("already has bot.py");
    assert_eq!(dir.read("mine/bot.py"), "my work");
    assert!(!dir.path("mine/bot.toml").exists());
    dir.run("new mine/bot.py --game pipedream --lang python")
        .exits(2)
        .says("is a file");
}

#[test]
fn new_fills_a_fresh_repository_and_keeps_its_files() {
    let dir = Workdir::new();
    dir.write("repo/README.md", "mine");
    dir.write("repo/.gitignore", "mine");
    dir.run("new repo --game pipedream --lang python").exits(0);
    assert_eq!(
        dir.read("repo/README.md") + &dir.read("repo/.gitignore"),
        "minemine"
    );
    assert!(dir.path("repo/bot.toml").exists());
}

#[test_with::executable(python3)]
#[test]
fn a_kit_refuses_the_other_game() {
    let dir = Workdir::new();
    dir.run("new bot --game pipedream --lang python").exits(0);
    dir.run("play pentocity --bot bot/bot.py")
        .exits(1)
        .says("this bot plays pipedream, but the game is pentocity");
}

/// A new Pipe Dream kit in `bot`, with `first` put at the top of one of its files.
fn kit_with(language: &str, file: &str, first: &str) -> Workdir {
    let dir = Workdir::new();
    dir.run(&format!("new bot --game pipedream --lang {language}"))
        .exits(0);
    let file = format!("bot/{file}");
    dir.write(&file, format!("{first}\n{}", dir.read(&file)));
    dir
}

#[test_with::executable(python3)]
#[test]
fn a_copy_of_a_kit_has_its_own_label() {
    let dir = kit_with("python", "bot.py", "");
    for file in std::fs::read_dir(dir.path("bot")).unwrap().flatten() {
        let name = file.file_name().into_string().unwrap();
        dir.write(&format!("copy/{name}"), dir.read(&format!("bot/{name}")));
    }
    dir.run("tournament pipedream --bot bot --bot copy --seeds 1 --out run")
        .exits(0);
    let rows = dir.rows("run/results.csv");
    assert_eq!([&rows[0]["bot"], &rows[1]["bot"]], ["bot", "copy"]);
}

#[test_with::executable(python3, node)]
#[test]
fn a_library_may_print_as_it_is_imported() {
    let python = "import os\nprint('hello', flush=True)\nos.write(1, b'from C\\n')";
    for (language, bot, import, library, text) in [
        ("python", "bot.py", "import loud", "loud.py", python),
        (
            "js",
            "bot.js",
            "import './loud.js';",
            "loud.js",
            "console.log('hello');",
        ),
    ] {
        let dir = kit_with(language, bot, import);
        dir.write(&format!("bot/{library}"), text);
        dir.run("play pipedream --bot bot --show-stderr")
            .exits(0)
            .says("hello");
    }
}

#[test_with::executable(python3, node)]
#[test]
fn a_training_script_keeps_its_stdout() {
    let python = "import bot, game, rules; print(rules.State.start(rules.Rules(), '+').ooze_in)";
    let javascript = "import './game.js'; import { STANDARD, State } from './rules.js';
        console.log(String(State.start(STANDARD, '+').oozeIn));";
    for (language, program, script, text) in [
        ("python", "python3", "train.py", python),
        ("js", "node", "train.js", javascript),
    ] {
        let dir = kit_with(language, "README.md", "");
        dir.write(&format!("bot/{script}"), text);
        let mut command = std::process::Command::new(program);
        let ran = Ran::from(command.arg(dir.path(&format!("bot/{script}"))));
        assert_eq!(ran.exits(0).stdout.trim(), "9");
    }
}

#[test_with::executable(python3, node)]
#[test]
fn a_move_may_hold_other_kinds_of_number_and_list() {
    // All of NumPy's and PyTorch's numbers and arrays have `tolist`.
    let python = "
from game import play
from rules import Move
class Int64:
    def __init__(self, value): self.tolist = lambda: value
def choose_move(turn):
    return Move('place', {(0, Int64(0))}) if turn.status.turn == 1 else Move('reject')
play(choose_move)";
    let javascript = "import { play } from './game.js';
        const cells = new Set([new BigInt64Array(2)]);
        await play(({ status }) => status.turn === 1 ? { action: 'place', cells } : { action: 'reject' });";
    for (language, bot, text) in [("python", "bot.py", python), ("js", "bot.js", javascript)] {
        let dir = Workdir::new();
        dir.run(&format!("new bot --game pentocity --lang {language}"));
        dir.write(&format!("bot/{bot}"), text);
        dir.write("requests.txt", "1x1 1x1 1x1 1x1");
        let ran = dir.run("play pentocity --bot bot --generator requests.txt --json");
        assert_eq!(ran.exits(0).json()["score"], 1);
    }
}

#[test_with::executable(node)]
#[test]
fn node_keeps_the_end_of_a_long_stderr() {
    let crash = "console.log('x'.repeat(3e6)); console.log('last words'); process.exit(1);";
    let dir = kit_with("js", "bot.js", crash);
    dir.run("play pipedream --bot bot")
        .exits(1)
        .says("last words");
}

#[test_with::executable(javac, java)]
#[test]
fn java_plays_whatever_options_its_environment_adds() {
    let dir = kit_with("java", "Bot.java", "");
    let mut command = dir.command("play pipedream --bot bot --seed 1 --json");
    let options = "-XX:+UseLargePages -verbose:gc -XX:+UseG1GC";
    let ran = Ran::from(command.env("JAVA_TOOL_OPTIONS", options));
    assert_eq!(ran.exits(0).json()["score"], 31);
}

#[test_with::executable(javac, java)]
#[test]
fn the_courses_java_interface_has_a_variants_side() {
    let dir = Workdir::new();
    dir.write(
        "pentos/corner/Player.java",
        "package pentos.corner;
        import pentos.sim.*;
        public class Player implements pentos.sim.Player {
            public void init() {}
            public Move play(Building request, Land land) {
                Cell corner = new Cell(land.side - 1, land.side - 1);
                if (corner.neighbors().length != 2 || !land.buildable(request, corner)) return new Move(false);
                return new Move(true, request, corner, 0, null, null, null);
            }
        }",
    );
    dir.write("requests.txt", "1x1 1x1");
    let flags = "--rules standard:side=12,rejections=1 --generator requests.txt --json";
    let ran = dir.run(&format!("play pentocity --bot pentos/corner {flags}"));
    assert_eq!(ran.exits(0).json()["score"], 1);
}
