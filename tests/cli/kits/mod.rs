//! The starter bots, as `tilejudge new` writes them.

mod answers;

use crate::support::{Ran, Workdir};

/// A language, its bot's file, and a line there before which a stray print can go.
struct Kit {
    language: &'static str,
    file: &'static str,
    function: &'static str,
    print: &'static str,
}

/// Every language makes the same moves, so these are the scores of all five on seed 1.
/// The flags are for a second deal.
const GAMES: [(&str, i64, &str); 2] = [
    ("pentocity", 1773, "--generator tanks --rules columbia-2016"),
    ("pipedream", 31, "--seed 2"),
];

fn builds_and_plays(kit: &Kit) {
    for (game, score, other_deal) in GAMES {
        let dir = Workdir::new();
        // Neither of these may capture a bot that is made below it.
        dir.write("Cargo.toml", "[workspace]\n");
        dir.write("package.json", r#"{"type":"commonjs"}"#);
        dir.run(&format!(
            "new 'my bot' --game {game} --lang {}",
            kit.language
        ))
        .exits(0)
        .says(kit.file);

        let file = format!("my bot/{}", kit.file);
        let mut lines: Vec<String> = dir.read(&file).lines().map(str::to_owned).collect();
        let head = lines.iter().position(|line| line.contains(kit.function));
        lines.insert(head.unwrap() + 1, kit.print.into());
        dir.write(&file, lines.join("\n"));

        let flags = "--seed 1 --memory 256M --show-stderr --json";
        let sandbox = if cfg!(target_os = "linux") {
            "--sandbox"
        } else {
            ""
        };
        let ran = dir.run(&format!("play {game} --bot 'my bot' {flags} {sandbox}"));
        let result = ran.exits(0).says("stray words").json();
        assert_eq!(result["bot"], "my bot");
        assert_eq!(result["score"], score, "{game}");
        dir.run(&format!(
            "check {game} --bot 'my bot' --no-build {other_deal}"
        ))
        .exits(0)
        .says("the same moves after another game\n")
        .says("my bot speaks the protocol\n");
    }
}

#[cfg_attr(target_os = "linux", test_with::executable(python3, bwrap))]
#[cfg_attr(not(target_os = "linux"), test_with::executable(python3))]
#[test]
fn python_kits_play() {
    builds_and_plays(&Kit {
        language: "python",
        file: "bot.py",
        function: "def choose_move(",
        print: "    print('stray words')",
    });
}

#[cfg_attr(target_os = "linux", test_with::executable(javac, java, bwrap))]
#[cfg_attr(not(target_os = "linux"), test_with::executable(javac, java))]
#[test]
fn java_kits_play() {
    builds_and_plays(&Kit {
        language: "java",
        file: "Bot.java",
        function: "Move chooseMove(",
        print: r#"System.out.println("stray words");"#,
    });
}

#[cfg_attr(target_os = "linux", test_with::executable("c++", bwrap))]
#[cfg_attr(not(target_os = "linux"), test_with::executable("c++"))]
#[test]
fn cpp_kits_play() {
    builds_and_plays(&Kit {
        language: "cpp",
        file: "bot.cpp",
        function: "Move choose_move(",
        print: r#"std::cout << "stray "; std::puts("words");"#,
    });
}

#[cfg_attr(target_os = "linux", test_with::executable(node, bwrap))]
#[cfg_attr(not(target_os = "linux"), test_with::executable(node))]
#[test]
fn javascript_kits_play() {
    builds_and_plays(&Kit {
        language: "javascript",
        file: "bot.js",
        function: "function chooseMove(",
        print: "console.log('stray words');",
    });
}

#[cfg_attr(target_os = "linux", test_with::executable(cargo, bwrap))]
#[cfg_attr(not(target_os = "linux"), test_with::executable(cargo))]
#[test]
fn rust_kits_play() {
    builds_and_plays(&Kit {
        language: "rust",
        file: "src/main.rs",
        function: "fn choose_move(",
        print: r#"println!("stray words");"#,
    });
}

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
