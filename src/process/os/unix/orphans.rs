//! Finds a bot's orphans on a system that gives them to its first process, as macOS does.
//! Every process inherits a variable that names its supervisor. Linux runs this in tests.

use std::process::Command;

use rustix::process::Pid;

const VARIABLE: &str = "TILEJUDGE_SUPERVISOR";

pub fn mark(command: &mut Command, supervisor: Pid) {
    command.env(VARIABLE, supervisor.as_raw_pid().to_string());
}

/// Those of the candidates that bear the mark. An environment is its entries, each ended by a NUL.
pub fn marked(
    mut candidates: Vec<Pid>,
    supervisor: Pid,
    environment: impl Fn(Pid) -> Option<Vec<u8>>,
) -> Vec<Pid> {
    let mark = format!("{VARIABLE}={}", supervisor.as_raw_pid());
    let has_mark = |bytes: Vec<u8>| {
        bytes
            .split(|&byte| byte == 0)
            .any(|entry| entry == mark.as_bytes())
    };
    candidates.retain(|&pid| environment(pid).is_some_and(has_mark));
    candidates
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use super::super::supervisor::kill_until_gone;
    use super::*;

    /// Leaves a shell with no parent, in a session of its own, that waits for its stdin to close.
    fn orphan_of(supervisor: Pid) -> (Pid, impl Sized) {
        let mut command = Command::new("setsid");
        command.args(["--fork", "sh", "-c", "echo $$; read line"]);
        mark(&mut command, supervisor);
        let mut parent = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (stdin, stdout) = (parent.stdin.take(), parent.stdout.take().unwrap());
        parent.wait().unwrap();
        let id = BufReader::new(stdout).lines().next().unwrap().unwrap();
        (Pid::from_raw(id.parse().unwrap()).unwrap(), stdin)
    }

    #[test]
    fn an_orphan_is_killed_by_its_own_supervisor_alone() {
        let [ours, theirs] = [12, 123].map(|id| Pid::from_raw(id).unwrap());
        let orphans = [ours, theirs].map(orphan_of);
        let environment =
            |pid: Pid| std::fs::read(format!("/proc/{}/environ", pid.as_raw_pid())).ok();
        let find = |supervisor| marked(vec![orphans[0].0, orphans[1].0], supervisor, environment);
        assert_eq!(find(ours), [orphans[0].0]);
        kill_until_gone(|| find(ours));
        assert_eq!((find(ours), find(theirs)), (vec![], vec![orphans[1].0]));
    }
}
