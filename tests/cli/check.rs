//! `tilejudge check`, against bots that each get one thing wrong.

use serde_json::Value;

use crate::support::Workdir;

const READY: &str = "say(READY)";
const WAIT: &str = "say(WAIT)";

/// A bot that runs these lines of Python on `start`, `turn`, `end` and any other message.
fn bot([start, turn, end, other]: [&str; 4]) -> String {
    format!(
        r#"for line in sys.stdin:
            if '"type":"start"' in line: {start}
            elif '"type":"turn"' in line: {turn}
            elif '"type":"end"' in line: {end}
            else: {other}"#
    )
}

/// Checks a bot, and gives the steps that did not pass or get skipped.
fn problems(arguments: &str, script: &str) -> Vec<Value> {
    let dir = Workdir::new();
    dir.python("bot.py", script);
    dir.write("deal.txt", "1x1");
    let ran = dir.run(&format!("check {arguments} --bot bot.py --json"));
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

#[test_with::executable(python3)]
#[test]
fn sound_bots_pass_every_named_step() {
    assert!(problems("pipedream", &bot([READY, WAIT, "break", "pass"])).is_empty());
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

#[test_with::executable(python3)]
#[test]
fn a_bad_start_is_explained() {
    finds(
        "pipedream",
        "complain('no such module'); sys.exit(3)",
        ["start", "failed", "no such module"],
    );
    finds(
        "pipedream",
        &bot(["say('hello')", WAIT, "break", "pass"]),
        ["start", "failed", "on stderr"],
    );
    finds(
        "pipedream",
        &bot([WAIT, WAIT, "break", "pass"]),
        ["start", "failed", "ready"],
    );
    finds(
        "pipedream --start-time 4s",
        "sleep(30)",
        ["start", "failed", "still starting"],
    );
}

#[test_with::executable(python3)]
#[test]
fn an_answer_that_is_held_back_fails_the_flush() {
    let held = format!("sys.stdin.read(); {READY}");
    finds(
        "pipedream --start-time 4s",
        &held,
        ["flush", "failed", "only when its input was closed"],
    );
    let unended = bot([READY, "say(WAIT, end='')", "break", "pass"]);
    finds(
        "pipedream --move-time 1s",
        &unended,
        ["flush", "failed", "no new line"],
    );
}

#[test_with::executable(python3)]
#[test]
fn bad_moves_are_explained() {
    let at = |answer: &str| bot([READY, &format!("say('{answer}')"), "break", "pass"]);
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
    let twice = bot([READY, &format!("{WAIT}; {WAIT}"), "break", "pass"]);
    finds(
        "pipedream",
        &twice,
        ["legal move", "failed", "exactly one line"],
    );
    let place = r#"say('{"action":"place","cells":[[0,0],[0,1],[0,2],[0,3]]}')"#;
    let twice = bot([READY, &format!("{place}; {place}"), "break", "pass"]);
    finds(
        "pentocity",
        &twice,
        ["legal move", "failed", "exactly one line"],
    );
}

#[test_with::executable(python3)]
#[test]
fn a_misspelt_field_is_pointed_out_whether_or_not_it_does_harm() {
    let with = |answer: &str| bot([READY, &format!("say('{answer}')"), "break", "pass"]);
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

#[test_with::executable(python3)]
#[test]
fn an_unknown_field_must_be_ignored() {
    let strict = "sys.exit(1) if 'added_later' in line else say(WAIT)";
    finds(
        "pipedream",
        &bot([READY, strict, "break", "pass"]),
        ["unknown field", "failed", "turn 1"],
    );
}

#[test_with::executable(python3)]
#[test]
fn an_unknown_message_should_be_ignored() {
    for reaction in [WAIT, "break"] {
        let script = bot([READY, WAIT, "break", reaction]);
        finds(
            "pipedream",
            &script,
            ["unknown message", "warning", "new type"],
        );
    }
}

#[test_with::executable(python3)]
#[test]
fn a_bot_must_exit_cleanly_at_the_end() {
    finds(
        "pipedream",
        &bot([READY, WAIT, "sleep(30)", "pass"]),
        ["end", "failed", "still running"],
    );
    finds(
        "pipedream",
        &bot([READY, WAIT, "sys.exit(4)", "pass"]),
        ["end", "failed", "status 4"],
    );
}

#[test_with::executable(python3)]
#[test]
fn other_moves_on_a_second_run_are_only_a_warning() {
    let turn = r#"say('{"action":"place","x":0,"y":0}' if os.path.exists('played') else WAIT)"#;
    let script = bot([READY, turn, "touch('played'); break", "pass"]);
    finds(
        "pipedream",
        &script,
        ["second run", "warning", "first on turn 1"],
    );
}
