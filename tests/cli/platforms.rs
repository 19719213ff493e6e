//! Bots and runs move between Linux, macOS and Windows, and each system's habits work.

use std::env::consts::EXE_SUFFIX;
use std::path::MAIN_SEPARATOR_STR;

use crate::support::{TILEJUDGE, Workdir};

#[test_with::executable(python3)]
#[test]
fn a_manifest_from_any_system_plays_on_this_one() {
    let dir = Workdir::new();
    dir.python("Zoë's bot/src/main.py", "play('greedy')");
    std::fs::copy(
        TILEJUDGE,
        dir.path(&format!("Zoë's bot/src/player{EXE_SUFFIX}")),
    )
    .unwrap();
    std::fs::copy(TILEJUDGE, dir.path("Zoë's bot/built.exe")).unwrap();
    for run in [
        r"'python3 src/main.py'",
        r"'python src\main.py'",
        r#""py -3 .\\src\\main.py""#,
        r"['python.exe', 'src\main.py']",
        r"'./src/player bot greedy'",
        r"'.\src\player.exe bot greedy'",
        "'./built bot greedy'",
        "'built.exe bot greedy'",
    ] {
        dir.write("Zoë's bot/bot.toml", format!("run = {run}\r\n"));
        dir.run(r#"play pipedream --bot "Zoë's bot""#).exits(0);
    }
}

#[test_with::executable(python3)]
#[test]
fn native_paths_are_recorded_with_slashes_and_the_fault_can_be_pasted() {
    let dir = Workdir::new();
    dir.python("mes bots/été.py", "say(READY)");
    dir.python("deals/deal.py", "repeat('c z | q')");
    dir.write("deals/tiles.txt", "| c z q");
    let native = |path: &str| path.replace('/', MAIN_SEPARATOR_STR);
    let whole = native(dir.path("mes bots/été.py").to_str().unwrap());
    let mut stderr = String::new();
    // A command explains only one crash of each bot, so each generator gets a command of its own.
    for generator in ["exec:deals/deal.py", "./deals/tiles.txt"] {
        let mut command =
            dir.command("tournament pipedream --seeds 1 --sandbox=false --out run --resume");
        for (flag, value) in [
            ("--bot", format!("a={whole}")),
            ("--bot", format!("b=python3 \"{whole}\" $1,2")),
            ("--bots-from", native("./mes bots")),
            ("--generator", native(generator)),
        ] {
            command.args([flag, &value]);
        }
        stderr += &crate::support::Ran::from(&mut command).exits(0).stderr;
    }
    assert!(
        !dir.read("run/run.json").contains(r"\\"),
        "{}",
        dir.read("run/run.json")
    );
    assert!(!dir.read("run/results.csv").contains('\\'));
    let commands: Vec<_> = stderr
        .lines()
        .filter_map(|line| line.strip_prefix("  again:  "))
        .collect();
    assert_eq!(commands.len(), 6);
    for command in commands {
        // Windows PowerShell 5 loses a double quote that is inside an argument.
        assert!(!(cfg!(windows) && command.contains('"')), "{command}");
        dir.paste(command).exits(1).says("crashed on turn 1");
    }
    dir.run("tournament --resume --out run --seeds 1-2")
        .exits(0)
        .says("6 games to play");
    dir.run("replay run").exits(0);
}

#[test_with::executable(python3)]
#[test]
fn a_command_line_with_backslashes_plays_on_any_system() {
    let dir = Workdir::new();
    dir.python("bots/alice/main.py", "play('greedy')");
    dir.write("deals/tiles.txt", "| c z q");
    for (bot, label) in [
        (r".\bots\alice\", "alice"),
        (r"py -3 bots\alice\main.py", "main"),
    ] {
        let run = format!(r"tournament pipedream --bot '{bot}' --generator 'deals\tiles.txt'");
        dir.run(&format!("{run} --seeds 1 --out {label}")).exits(0);
        assert_eq!(dir.rows(&format!("{label}/results.csv"))[0]["bot"], label);
    }
}

#[test_with::executable(python3)]
#[test]
fn the_python_kit_scores_the_same_on_every_system() {
    for (game, score) in [("pentocity", 1773), ("pipedream", 31)] {
        let dir = Workdir::new();
        let made = dir
            .run(&format!("new 'Zoë bot' --game {game} --lang python"))
            .exits(0);
        assert_eq!(made.stderr, "");
        let play = made
            .stdout
            .lines()
            .find(|line| line.contains("tilejudge play"));
        let played = dir.paste(&format!("{} --seed 1 --json", play.unwrap().trim()));
        assert_eq!(played.exits(0).json()["score"], score);
    }
}

#[test_with::executable(java, javac)]
#[test]
fn a_class_path_may_have_either_systems_separators() {
    let dir = Workdir::new();
    let waits =
        r#"System.out.print("{\"action\":\"ready\"}\n" + "{\"action\":\"wait\"}\n".repeat(9));"#;
    let main = format!("class Main {{ public static void main(String[] args) {{ {waits} }} }}");
    dir.write("bot/Main.java", main);
    for (build, run) in [
        (r".;lib\*", r"lib\*;.\classes"),
        (".:lib/*", "lib/*:classes"),
    ] {
        let manifest = format!(
            "build = 'javac -cp {build} -d classes Main.java'\nrun = 'java -cp {run} Main'"
        );
        dir.write("bot/bot.toml", manifest);
        dir.run("play pipedream --bot bot --start-time 60s")
            .exits(0);
    }
}

#[cfg(windows)]
#[test]
fn batch_files_are_programs_and_other_files_are_not() {
    let dir = Workdir::new();
    for name in ["a.cmd", "b.BAT"] {
        dir.write(&format!("my bots/{name}"), "@tilejudge bot greedy\r\n");
    }
    dir.write("folder/go.cmd", "@tilejudge bot %1\r\n");
    dir.write("folder/bot.toml", "run = './go greedy'");
    for bot in [r"my bots\a.cmd", r".\my bots\b.BAT", r"folder\"] {
        dir.run(&format!("play pipedream --bot '{bot}'")).exits(0);
    }
    dir.write("built-on-linux", "\x7fELF");
    dir.run("play pipedream --bot built-on-linux")
        .exits(2)
        .says("is not a Windows program");
}

#[cfg(not(target_os = "linux"))]
#[test]
fn what_this_system_lacks_is_refused_in_one_line() {
    let dir = Workdir::new();
    for flag in [
        "--sandbox",
        "--run-as nobody",
        #[cfg(target_os = "macos")]
        "--pin",
    ] {
        for command in ["play", "tournament"] {
            let ran = dir.run(&format!(
                "{command} pipedream --bot greedy --out run {flag}"
            ));
            let ran = ran.exits(2).says("needs Linux");
            assert_eq!(
                ran.stderr
                    .lines()
                    .filter(|line| !line.starts_with("seed"))
                    .count(),
                1
            );
            assert!(!dir.path("run").exists());
        }
    }
}
