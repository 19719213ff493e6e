//! The starter bots, as `tilejudge new` writes them.

use crate::support::Workdir;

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

        let flags = "--seed 1 --memory 256M --show-stderr --json --sandbox";
        let ran = dir.run(&format!("play {game} --bot 'my bot' {flags}"));
        let result = ran.exits(0).says("stray words").json();
        assert_eq!(result["bot"], "my-bot");
        assert_eq!(result["score"], score, "{game}");
        dir.run(&format!(
            "check {game} --bot 'my bot' --no-build {other_deal}"
        ))
        .exits(0)
        .says("my-bot speaks the protocol\n");
    }
}

#[test_with::executable(python3, bwrap)]
#[test]
fn python_kits_play() {
    builds_and_plays(&Kit {
        language: "python",
        file: "bot.py",
        function: "def choose_move(",
        print: "    print('stray words')",
    });
}

#[test_with::executable(javac, java, bwrap)]
#[test]
fn java_kits_play() {
    builds_and_plays(&Kit {
        language: "java",
        file: "Bot.java",
        function: "Move chooseMove(",
        print: r#"System.out.println("stray words");"#,
    });
}

#[test_with::executable("c++", bwrap)]
#[test]
fn cpp_kits_play() {
    builds_and_plays(&Kit {
        language: "cpp",
        file: "bot.cpp",
        function: "Move choose_move(",
        print: r#"std::cout << "stray "; std::puts("words");"#,
    });
}

#[test_with::executable(node, bwrap)]
#[test]
fn javascript_kits_play() {
    builds_and_plays(&Kit {
        language: "javascript",
        file: "bot.js",
        function: "function chooseMove(",
        print: "console.log('stray words');",
    });
}

#[test_with::executable(cargo, bwrap)]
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
    assert!(dir.read("repo/bot.toml").contains(r#"name = "repo""#));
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
