//! The Slurm example, without Slurm.

#![cfg(unix)]

use crate::support::{Workdir, repo};

fn quoted(path: &str) -> String {
    shell_words::quote(repo(path).to_str().unwrap()).into()
}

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
