//! What a bot and its build can and cannot reach under `--sandbox`.

use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::{Ran, Row, Workdir};

const NOBODY: u32 = 65534;

/// Prints a line for each thing that it reaches, then plays if it is no build.
const PROBE: &str = r#"
reach() { name=$1; shift; "$@" >/dev/null 2>&1 && echo "$name"; }
{
reach network bash -c "exec 3<>/dev/tcp/127.0.0.1/$PORT"
reach run cat "$ROOT/run/run.json"
reach submission cat "$ROOT/class/other/bot.toml" ../other/bot.toml
reach host-tmp cat "$ROOT/secret"
reach home cat "$ROOT/home/diary"
reach command-line grep -qsa -e '--seed[s]' /proc/[0-9]*/cmdline
reach environment grep -qsa 'EXAM_KE[Y]' /proc/[0-9]*/environ
reach toolchain-write touch "$ROOT/home/tools/lib/mark"
reach old-files ls -d kept /dev/null
reach old-tmp ls "$TMP_MARK"
reach toolchain mytool
reach own-build cat built
} > "$TMP_MARK.seen"
if [ "$1" = build ]; then cp "$TMP_MARK.seen" built; exit; fi
cat built >&2; echo then >&2; cat "$TMP_MARK.seen" >&2
touch kept "$TMP_MARK" || exit
echo '{"action":"ready"}'; yes '{"action":"wait"}' | head -9
"#;

/// A class of two, a toolchain under a home folder, and things to keep from them.
fn classroom(port: u16) -> Workdir {
    let dir = Workdir::new();
    let root = dir.path("").display().to_string();
    // In a sandbox this is a private /tmp; outside one it stays in the test's folder.
    let mark = format!("$(test -e '{root}/secret' && echo '{root}' || echo /tmp)/mark");
    dir.write(
        "class/probe/probe.sh",
        format!("PORT={port} ROOT='{root}' TMP_MARK={mark}\n{PROBE}"),
    );
    dir.write(
        "class/probe/bot.toml",
        "build = 'sh probe.sh build'\nrun = 'sh probe.sh'",
    );
    dir.write("class/other/bot.toml", "run = 'false'");
    dir.script(
        "home/tools/bin/ruby",
        "cat \"$(dirname \"$0\")/../lib/library\"",
    );
    dir.script("home/tools/bin/mytool", "ruby");
    for file in ["home/tools/lib/library", "home/diary", "secret"] {
        dir.write(file, "text");
    }
    // The build folder may be closed to another user.
    dir.copy_referee("tilejudge");
    dir
}

/// What the build, and then the second game, reached.
fn reached(flags: &str, user: Option<u32>) -> [String; 2] {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let dir = classroom(listener.local_addr().unwrap().port());
    let mut command = Command::new(dir.path("tilejudge"));
    command.args(
        format!("tournament pipedream --bots-from class --seeds 1-2 --jobs 1 --out run{flags}")
            .split(' '),
    );
    command
        .current_dir(dir.path(""))
        .env("HOME", dir.path("home"))
        .env("EXAM_KEY", "42");
    let bubblewrap = which::which("bwrap").unwrap();
    let path = [
        &dir.path("home/tools/bin"),
        bubblewrap.parent().unwrap(),
        "/usr/bin".as_ref(),
        "/bin".as_ref(),
    ];
    command.env("PATH", std::env::join_paths(path).unwrap());
    if let Some(user) = user {
        dir.shell(&format!("chown -R {user}:{user} .")).exits(0);
        command.uid(user).gid(user);
    }
    Ran::from(&mut command).exits(0);
    assert_eq!(dir.rows("run/results.csv")[3]["status"], "ok");
    assert_eq!(
        dir.path("run/written/probe/kept").exists(),
        !flags.is_empty()
    );
    let said = dir.read("run/games/probe/uniform-2.stderr");
    let (build, game) = said.split_once("then\n").unwrap();
    [build, game].map(|names| names.trim_end().replace('\n', " "))
}

#[test_with::executable(bwrap, bash)]
#[test]
fn the_probe_reaches_everything_without_a_sandbox() {
    let all = "network run submission host-tmp home command-line environment toolchain-write old-files old-tmp";
    assert_eq!(
        reached(" --sandbox=false", None)[1],
        format!("{all} toolchain own-build")
    );
}

#[test_with::executable(bwrap, bash)]
#[test]
fn a_build_and_a_game_reach_only_the_toolchains_and_their_own_folder() {
    let ordinary_user = rustix::process::geteuid().is_root().then_some(Some(NOBODY));
    for user in [None].into_iter().chain(ordinary_user) {
        assert_eq!(
            reached("", user),
            ["toolchain", "toolchain own-build"],
            "{user:?}"
        );
    }
}

#[test_with::executable(bwrap)]
#[test]
fn a_run_inside_the_bots_own_folder_is_hidden_from_it() {
    let dir = Workdir::new();
    dir.write(
        "bot.toml",
        "run = \"sh -c 'ls -A out >&2; ls bot.toml >&2'\"",
    );
    dir.run("play pipedream --bot . --sandbox --out out")
        .exits(1)
        .says("ends:\n  | bot.toml\n\n");
}

#[test_with::executable(bwrap)]
#[test]
fn a_bot_sees_its_own_files_in_results_and_no_run() {
    let dir = Workdir::new();
    dir.write("results/best.json", "{}");
    dir.run("play pipedream --bot random").exits(0);
    dir.run("play pipedream --bot random --out results/exams/old")
        .exits(0);
    dir.run("play pipedream --bot random --out earlier")
        .exits(0);
    dir.script("bot.sh", &format!("set -e; test ! -e earlier/run.json; echo >>results/best.json; touch results/new\nfind results/ -type f | sort | xargs >&2; {WAITER}"));
    dir.write("bot.toml", "run = 'sh bot.sh'");
    let ran = dir.run("play pipedream --bot . --sandbox --show-stderr");
    ran.exits(0).says("results/best.json results/new\n");
    dir.shell("mkdir elsewhere; cd elsewhere; tilejudge play pipedream --bot .. --sandbox --show-stderr --out run")
        .exits(0)
        .says("results/best.json results/new\n");
    dir.run("tournament pipedream --bot me=. --sandbox --seeds 1 --out results/t")
        .exits(0);
    let said = dir.read("results/t/games/me/uniform-1.stderr");
    assert_eq!(said, "results/best.json results/new\n");
    assert_eq!(dir.read("results/best.json"), "{}");
}

/// A shell script that waits out a game of Pipe Dream.
const WAITER: &str = r#"echo '{"action":"ready"}'; yes '{"action":"wait"}' | head -9"#;

#[test_with::executable(bwrap)]
#[test]
fn a_loose_script_plays_even_if_another_bots_folder_holds_it() {
    let dir = Workdir::new();
    dir.write("alice/bot.toml", "run = 'sh bot.sh'");
    dir.write("alice/bot.sh", WAITER);
    // `sh` is a link on most systems.
    let bots = "--bot alice --bot 'loose=sh alice/bot.sh'";
    let ran = dir.run(&format!(
        "tournament pipedream {bots} --seeds 1 --sandbox --out run"
    ));
    let rows = dir.rows("run/results.csv");
    assert_eq!(
        [&rows[0]["status"], &rows[1]["status"]],
        ["ok"; 2],
        "{}",
        ran.stderr
    );
}

#[test_with::executable(bwrap)]
#[test]
fn a_submission_cannot_be_a_link_to_another() {
    let dir = Workdir::new();
    dir.write("class/alice/bot.toml", "run = 'sh bot.sh'");
    dir.write("class/alice/bot.sh", WAITER);
    std::os::unix::fs::symlink("alice", dir.path("class/bob")).unwrap();
    dir.run("tournament pipedream --bots-from class --seeds 1 --sandbox --out run")
        .exits(0)
        .says("is a link to other submissions");
    let rows = dir.rows("run/results.csv");
    assert_eq!(
        [&rows[0]["status"], &rows[1]["status"]],
        ["ok", "launch_failed"]
    );
}

#[test_with::executable(bwrap)]
#[test]
fn a_manifest_reaches_neither_a_private_program_nor_the_seed_file() {
    let dir = Workdir::new();
    dir.script("private/solution", WAITER);
    let solution = dir.path("private/solution");
    dir.write("class/borrower/bot.toml", format!("run = {solution:?}"));
    dir.write(
        "class/reader/bot.toml",
        "run = \"sh -c 'cat seeds.txt >&2'\"",
    );
    dir.write("class/reader/seeds.txt", "987654321");
    let seeds = "--seeds file:class/reader/seeds.txt";
    dir.run(&format!(
        "tournament pipedream --bots-from class {seeds} --sandbox --out run"
    ))
    .exits(0);
    assert_eq!(dir.rows("run/results.csv")[0]["status"], "launch_failed");
    assert!(
        dir.read("run/games/reader/uniform-987654321.stderr")
            .contains("No such file")
    );
}

#[test_with::executable(bwrap, javac)]
#[test]
fn a_loose_java_class_sees_nothing_beside_it() {
    let dir = Workdir::new();
    dir.write("secret.txt", "");
    dir.write(
        "MyPlayer.java",
        r#"package mine;
            public class MyPlayer extends Player {
                public Action play(Driver d) {
                    boolean sees = new java.io.File("secret.txt").exists()
                        || getClass().getResource("secret.txt") != null;
                    return sees ? null : new Action();
                }
            }"#,
    );
    dir.run("play pipedream --bot MyPlayer.java").exits(1);
    dir.run("play pipedream --bot MyPlayer.java --sandbox")
        .exits(0);
}

#[test_with::executable(python3, bwrap)]
#[test]
fn limits_hold_inside_a_sandbox() {
    let dir = crate::misbehaving::stage();
    dir.write("my bots/bot.toml", "run = 'python3 misbehave.py'");
    for (mode, flags, status) in [
        ("fine", "", "ok"),
        ("hog 60", "--memory 150M", "memory_limit"),
        ("burn-orphan 5", "--clock cpu --move-time 400ms", "timeout"),
        ("signal", "", "crash"),
    ] {
        let line = format!(
            "play pentocity --bot \"'my bots' {mode}\" --generator ones.txt --sandbox --json {flags}"
        );
        let result = dir.run(&line).json();
        assert_eq!(result["status"], status);
        assert!(
            result["cpu_ms"].as_u64().unwrap() >= if status == "timeout" { 300 } else { 1 },
            "{result}"
        );
    }
}

#[test]
fn without_bubblewrap_the_sandbox_is_refused() {
    let dir = Workdir::new();
    let mut command = dir.command("play pipedream --bot greedy --sandbox --out run");
    Ran::from(command.env("PATH", dir.path("bin")))
        .exits(2)
        .says("needs bubblewrap");
    dir.script("bin/bwrap", "echo 'no namespaces here' >&2; exit 1");
    Ran::from(&mut command).exits(2).says("no namespaces here");
    assert!(!dir.path("run").exists());
}

#[test]
fn a_class_is_refused_in_one_line_where_it_cannot_be_isolated() {
    let dir = Workdir::new();
    dir.script("class/ann", WAITER);
    for bubblewrap in ["bin/absent", "bin/bwrap"] {
        dir.script(bubblewrap, "echo 'no\nnamespaces' >&2; exit 1");
        for command in ["tournament", "check"] {
            let mut command = dir.command(&format!("{command} pipedream --bots-from class"));
            let ran = Ran::from(command.env("PATH", dir.path("bin"))).exits(2);
            assert_eq!(ran.says("--sandbox=false").stderr.lines().count(), 1);
        }
    }
}

#[test_with::executable(bwrap)]
#[test]
fn a_class_is_safe_with_no_flag_and_a_run_keeps_its_settings() {
    let dir = Workdir::new();
    dir.script(
        "class/ann",
        &format!("touch {:?}; {WAITER}", dir.path("reached")),
    );
    let recorded = |flags: &str, out: &str| {
        let line = format!("tournament pipedream --bots-from class --out {out} {flags}");
        dir.run(&line).exits(0);
        let run: serde_json::Value =
            serde_json::from_str(&dir.read(&format!("{out}/run.json"))).unwrap();

        let is_secret = |row: &Row| row["seed"].parse::<u64>().unwrap() > 1 << 24;
        [
            run["sandbox"] == true,
            run["limits"]["clock"] == "cpu",
            run["memory_bytes"].is_u64(),
            dir.rows(&format!("{out}/results.csv"))
                .iter()
                .all(is_secret),
        ]
    };
    dir.run("check pipedream --bots-from class").says("ann");
    assert_eq!(recorded("", "safe"), [true; 4]);
    let games = dir.scores("safe");
    assert_eq!(recorded("--resume", "safe"), [true; 4]);
    assert!(dir.scores("safe") == games && !dir.path("reached").exists());
    let relaxed = "--sandbox=false --clock wall --memory off --seeds 1";
    assert_eq!(recorded(relaxed, "open"), [false; 4]);
    assert_eq!(recorded("--resume", "open"), [false; 4]);
    assert!(dir.path("reached").exists());
    dir.run("tournament pipedream --bots-from class --shard 1/2")
        .exits(2)
        .says("share one draw");
}

#[test_with::executable(python3, bwrap)]
#[test]
fn a_file_of_seeds_stays_hidden_from_a_bot_that_is_redone() {
    let dir = Workdir::new();
    crate::sandbox_limits::waiter(&dir, "assert not os.access('seeds.txt', os.R_OK)");
    dir.write("bot/seeds.txt", "987654321");
    let first = "pipedream --bot bot --sandbox --seeds file:bot/seeds.txt";
    for flags in [first, "--redo bot"] {
        dir.run(&format!("tournament --out run {flags}")).exits(0);
        assert_eq!(dir.rows("run/results.csv")[0]["status"], "ok");
    }
}
