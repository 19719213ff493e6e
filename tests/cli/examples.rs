//! The parts of examples/ that need neither Slurm nor Optuna.

use crate::support::{Workdir, repo};

fn quoted(path: &str) -> String {
    shell_words::quote(repo(path).to_str().unwrap()).into()
}

#[cfg(unix)]
#[test_with::executable(bash)]
#[test]
fn the_tasks_of_the_job_array_make_up_the_tournament_and_may_run_twice() {
    let dir = Workdir::new();
    let script = quoted("examples/slurm/tournament.sbatch");
    let tournament = "pipedream --bot random --bot greedy --seeds 1-5";
    for task in [1, 2, 2] {
        let line = format!("SLURM_ARRAY_TASK_ID={task} bash {script} 2 shards {tournament}");
        dir.shell(&line).exits(0);
    }
    let merged = dir.shell("tilejudge report shards/shard-* --out merged --json");
    assert_eq!(merged.exits(0).json()["games"], 10);
}

#[test_with::executable(python3)]
#[test]
fn the_parameter_of_the_bot_to_tune_matters() {
    let mean = |least_room: u32| {
        let bot = format!("python3 {} {least_room}", quoted("examples/optuna/bot.py"));
        let bot = shell_words::quote(&bot);
        let line = format!("tournament pipedream --bot {bot} --seeds 1-3 --json");
        let printed = Workdir::new().run(&line).exits(0).json();
        assert_eq!(printed["standings"][0]["faults"], 0);
        printed["standings"][0]["mean"].as_f64().unwrap()
    };
    assert!(mean(2) > mean(12));
}
