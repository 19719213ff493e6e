//! `--run-as`, and the limits of an ordinary user. Only root can set these up.

use std::os::unix::process::CommandExt;

use crate::sandbox_limits::{play, waiter};
use crate::support::{Ran, Workdir};

#[test]
#[ignore = "needs root and Python"]
fn another_user_builds_and_plays_and_reaches_neither_seeds_nor_results() {
    let dir = Workdir::new();
    dir.write("seeds.txt", "987654321");
    dir.write("deal.txt", "+ | -");
    let root = dir.path("");
    waiter(
        &dir,
        &format!(
            "import glob
assert os.getuid() == os.getgid() == 65534 and not os.getgroups() and 'EXAM_KEY' not in os.environ
touch('own'); touch(os.path.expanduser('~/own')); touch('/dev/stderr')
assert open('built').read() == '65534\\n'
for name in ['seeds.txt', 'deal.txt', 'run', 'run/run.json', 'run/results.csv']:
    assert not any(os.access({root:?} + name, mode) for mode in [os.R_OK, os.W_OK]), name
assert not os.access({root:?} + 'bot/bot.py', os.W_OK)
if os.getppid() != 1:
    referee = open(f'/proc/{{os.getppid()}}/stat').read().split()[3]
    assert 'seeds' not in open(f'/proc/{{referee}}/cmdline').read()"
        ),
    );
    dir.write(
        "bot/bot.toml",
        "build = \"sh -c 'id -u >built'\"\nrun = 'python3 bot.py'",
    );
    let flags = "--bot bot --bot greedy --seeds file:seeds.txt --generator deal.txt --run-as nobody --out run";
    let ran = dir
        .shell(&format!(
            "chmod 755 .; chmod 700 bot; EXAM_KEY=1 tilejudge tournament pipedream {flags}"
        ))
        .exits(0);
    let rows = dir.rows("run/results.csv");
    assert!(
        rows.len() == 2 && rows.iter().all(|row| row["status"] == "ok"),
        "{}",
        ran.stderr
    );
    assert!(!dir.path("bot/built").exists());
    dir.run("replay run").exits(0);
    dir.run("tournament pipedream --bot greedy --generator 'exec:sh -c \"yes +\"' --seeds 1 -j2 --run-as nobody")
        .exits(0)
        .says("one game at a time");
}

#[test]
#[ignore = "needs root and Python"]
fn a_kept_version_cannot_read_earlier_runs() {
    let dir = Workdir::new();
    dir.run("tournament pipedream --bot random --seeds 1 --out results/first")
        .exits(0);
    let secret = dir.path("results/first/run.json");
    waiter(&dir, &format!("assert not os.access({secret:?}, os.R_OK)"));
    let line = "tournament pipedream --bot bot --tag v1 --seeds 1 --run-as nobody --out run";
    dir.shell(&format!("chmod 755 .; tilejudge {line}"))
        .exits(0);
    assert_eq!(dir.rows("run/results.csv")[0]["status"], "ok");
}

#[test]
#[ignore = "needs root and Python"]
fn a_user_or_a_place_that_would_protect_nothing_is_refused() {
    let dir = Workdir::new();
    waiter(&dir, "");
    play(&dir, "--run-as root").exits(2).says("is root");
    play(&dir, "--run-as no-such-user")
        .exits(2)
        .says("there is no user");
    dir.shell("chmod 755 .; mkdir -m 777 open").exits(0);
    play(&dir, "--run-as nobody --out open/run")
        .exits(2)
        .says("could read or replace");
}

#[test]
#[ignore = "needs root and bubblewrap"]
fn a_bot_that_takes_all_of_a_users_processes_costs_its_rivals_nothing() {
    const UNUSED_ID: u32 = 61_803;
    let dir = Workdir::new();
    let sleepers = "n=0; while [ $n -lt 200 ]; do sleep 30 & n=$((n + 1)); done; wait";
    dir.write(
        "class/forker/bot.toml",
        format!("run = ['sh', '-c', '{sleepers}']"),
    );
    dir.write("class/sound/bot.toml", "run = 'sh bot.sh'");
    dir.write(
        "class/sound/bot.sh",
        r#"echo '{"action":"ready"}'; yes '{"action":"wait"}' | head -9"#,
    );
    dir.copy_referee("tilejudge");
    dir.shell(&format!("chown -R {UNUSED_ID} .")).exits(0);
    let mut command = std::process::Command::new("prlimit");
    let args = "--nproc=100 ./tilejudge tournament pipedream --bots-from class --seeds 1-4 --sandbox -j2 --out run";
    command
        .args(args.split(' '))
        .current_dir(dir.path(""))
        .uid(UNUSED_ID)
        .gid(UNUSED_ID);
    Ran::from(command.env("PATH", "/usr/bin:/bin:/usr/local/bin"))
        .exits(0)
        .says("ulimit -u");
    let rows = dir.rows("run/results.csv");
    assert!(
        rows.len() == 8
            && rows
                .iter()
                .all(|row| (row["bot"] == "sound") == (row["status"] == "ok"))
    );
}

#[test]
#[ignore = "needs root and Python"]
fn another_user_cannot_read_a_game_whose_folder_holds_the_bot() {
    let dir = Workdir::new();
    dir.run("new-game game").exits(0);
    let rules = dir.path("game/game.py");
    let answer = format!("{{}} if os.access({rules:?}, os.R_OK) else turn['moves'][0]");
    crate::own_games::bot(&dir, "game/mine/bot.py", &answer);
    dir.shell("chmod 755 .; cd game; tilejudge play . --bot mine --run-as nobody")
        .exits(0);
}
