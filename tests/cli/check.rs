//! `tilejudge check`, against shell bots that each get one thing wrong.

use serde_json::Value;

use crate::support::Workdir;

const READY: &str = r#"echo '{"action":"ready"}'"#;
const WAIT: &str = r#"echo '{"action":"wait"}'"#;

/// A bot that runs these commands on `start`, `turn`, `end` and any other message.
fn bot([start, turn, end, other]: [&str; 4]) -> String {
    format!(
        r#"while read -r line; do case $line in
             *'"type":"start"'*) {start};;
             *'"type":"turn"'*) {turn};;
             *'"type":"end"'*) {end};;
             *) {other};;
           esac; done"#
    )
}

/// Checks a bot, and gives the steps that did not pass or get skipped.
fn problems(arguments: &str, script: &str) -> Vec<Value> {
    let dir = Workdir::new();
    dir.script("bot.sh", script);
    dir.write("deal.txt", "1x1");
    let ran = dir.run(&format!("check {arguments} --bot ./bot.sh --json"));
    let report = ran.json();
    let mut steps = report["steps"].as_array().unwrap().clone();
    steps.retain(|step| step["verdict"] == "failed" || step["verdict"] == "warning");
    assert!(steps.iter().all(|step| step["fix"].is_string()));
    let is_ok = steps.iter().all(|step| step["verdict"] == "warning");
    assert_eq!(report["ok"], is_ok);
    ran.exits(if is_ok { 0 } else { 1 });
    assert!(!dir.path("results").exists());
    steps
}

#[track_caller]
fn finds(arguments: &str, script: &str, [step, verdict, words]: [&str; 3]) {
    let found = problems(arguments, script);
    let is_it = |problem: &Value| {
        problem["step"] == step
            && problem["verdict"] == verdict
            && problem.to_string().contains(words)
    };
    assert!(found.len() == 1 && is_it(&found[0]), "{found:#?}");
}

#[test]
fn sound_bots_pass_every_named_step() {
    assert!(problems("pipedream", &bot([READY, WAIT, "exit", ":"])).is_empty());
    let ran = Workdir::new().run("check pipedream --bot greedy").exits(0);
    for step in [
        "start",
        "flush",
        "legal move",
        "unknown field",
        "end",
        "second run",
    ] {
        assert!(ran.stdout.contains(&format!("ok       {step} ")), "{ran:?}");
    }
}

#[test]
fn a_bad_start_is_explained() {
    finds(
        "pipedream",
        "echo 'no such module' >&2; exit 3",
        ["start", "failed", "no such module"],
    );
    finds(
        "pipedream",
        &bot(["echo hello", WAIT, "exit", ":"]),
        ["start", "failed", "on stderr"],
    );
    finds(
        "pipedream",
        &bot([WAIT, WAIT, "exit", ":"]),
        ["start", "failed", "ready"],
    );
    finds(
        "pipedream --start-time 1s",
        "sleep 30",
        ["start", "failed", "had not read"],
    );
}

#[test]
fn an_answer_that_is_held_back_fails_the_flush() {
    let held = format!("cat >/dev/null; {READY}");
    finds(
        "pipedream --start-time 1s",
        &held,
        ["flush", "failed", "only when its input was closed"],
    );
    let unended = bot([READY, r#"printf '{"action":"wait"}'"#, "exit", ":"]);
    finds(
        "pipedream --move-time 1s",
        &unended,
        ["flush", "failed", "no new line"],
    );
}

#[test]
fn bad_moves_are_explained() {
    let at = |answer: &str| bot([READY, &format!("echo '{answer}'"), "exit", ":"]);
    let inland = at(r#"{"action":"place","cells":[[9,9]]}"#);
    finds(
        "pentocity --generator deal.txt",
        &inland,
        ["legal move", "failed", "no_road"],
    );
    finds(
        "pipedream",
        &at(r#"{"action":"jump"}"#),
        ["legal move", "failed", "jump"],
    );
    let on_source = at(r#"{"action":"place","x":3,"y":3}"#);
    finds(
        "pipedream",
        &on_source,
        ["legal move", "warning", "not empty"],
    );
    let twice = bot([READY, &format!("{WAIT}; {WAIT}"), "exit", ":"]);
    finds(
        "pipedream",
        &twice,
        ["legal move", "failed", "exactly one line"],
    );
    let place = r#"echo '{"action":"place","cells":[[0,0],[0,1],[0,2],[0,3]]}'"#;
    let twice = bot([READY, &format!("{place}; {place}"), "exit", ":"]);
    finds(
        "pentocity",
        &twice,
        ["legal move", "failed", "exactly one line"],
    );
}

#[test]
fn a_misspelt_field_is_pointed_out_whether_or_not_it_does_harm() {
    let with = |answer: &str| bot([READY, &format!("echo '{answer}'"), "exit", ":"]);
    let harmless = with(r#"{"action":"reject","parks":[]}"#);
    finds(
        "pentocity",
        &harmless,
        ["field names", "warning", "did you mean `park`"],
    );
    let harmful = with(r#"{"action":"place","cells":[[1,1]],"roads":[[0,1]]}"#);
    let illegal = &problems("pentocity --generator deal.txt", &harmful)[0];
    assert_eq!(illegal["verdict"], "failed");
    assert!(
        illegal["detail"]
            .as_str()
            .unwrap()
            .contains("did you mean `road`")
    );
}

#[test]
fn an_unknown_field_must_be_ignored() {
    let strict = format!("case $line in *added_later*) exit 1;; esac; {WAIT}");
    finds(
        "pipedream",
        &bot([READY, &strict, "exit", ":"]),
        ["unknown field", "failed", "turn 1"],
    );
}

#[test]
fn an_unknown_message_should_be_ignored() {
    for reaction in [WAIT, "exit"] {
        let script = bot([READY, WAIT, "exit", reaction]);
        finds(
            "pipedream",
            &script,
            ["unknown message", "warning", "new type"],
        );
    }
}

#[test]
fn a_bot_must_exit_cleanly_at_the_end() {
    finds(
        "pipedream",
        &bot([READY, WAIT, "sleep 30", ":"]),
        ["end", "failed", "still running"],
    );
    finds(
        "pipedream",
        &bot([READY, WAIT, "exit 4", ":"]),
        ["end", "failed", "status 4"],
    );
}

#[test]
fn other_moves_on_a_second_run_are_only_a_warning() {
    let turn = format!(
        r#"if [ -e played ]; then echo '{{"action":"place","x":0,"y":0}}'; else {WAIT}; fi"#
    );
    let script = bot([READY, &turn, ": >played; exit", ":"]);
    finds(
        "pipedream",
        &script,
        ["second run", "warning", "first on turn 1"],
    );
}
