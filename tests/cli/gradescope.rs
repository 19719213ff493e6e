//! `--gradescope`, and the example autograder in a mock of Gradescope's folders.

use serde_json::Value;

use crate::downloads::GREEDY;
use crate::support::{Workdir, repo};

fn result(dir: &Workdir, path: &str) -> Value {
    serde_json::from_str(&dir.read(path)).unwrap()
}

#[test]
fn the_result_has_the_parts_and_the_faults_and_no_seed() {
    let dir = Workdir::new();
    let rubric = std::fs::read(repo("examples/gradescope/rubric.toml")).unwrap();
    dir.write("rubric.toml", rubric);
    let grade = |manifest: &str| {
        dir.write("bot/bot.toml", manifest);
        dir.run("tournament pipedream --bot ./bot --seeds 777001-777003 --rubric rubric.toml --gradescope out/r.json")
            .exits(0);
        assert!(!dir.read("out/r.json").contains("77700"));
        result(&dir, "out/r.json")
    };
    let sound = grade(GREEDY);
    let tests = sound["tests"].as_array().unwrap();
    let sum: f64 = tests
        .iter()
        .map(|test| test["score"].as_f64().unwrap())
        .sum();
    assert!(
        sum > 0.0 && (sum - sound["score"].as_f64().unwrap()).abs() < 1e-9,
        "{sound}"
    );
    assert_eq!(
        (&tests[0]["name"], &tests[0]["max_score"]),
        (&"Builds a pipe".into(), &4.0.into())
    );
    // Gradescope hides the total if any test is hidden.
    assert!(tests.iter().all(|test| test["visibility"].is_null()));
    assert_eq!(sound["extra_data"]["same_moves_as"][0], "builtin:greedy");
    assert!(!format!("{}{}", sound["tests"], sound["output"]).contains("builtin:greedy"));
    assert!(sound["leaderboard"][0]["value"].is_number());

    for (manifest, cause) in [
        (
            "run = './bot'\nbuild = 'tilejudge no-semicolon'",
            "could not be launched",
        ),
        ("run = 'tilejudge no-semicolon'", "crashed"),
    ] {
        let failed = grade(manifest);
        let output = failed["output"].as_str().unwrap();
        assert!(
            output.contains(cause) && output.contains("no-semicolon"),
            "{output}"
        );
        assert_eq!(failed["score"], 0.0);
    }
    dir.run("tournament pipedream --gradescope r.json")
        .exits(2)
        .says("grades one submission");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root, python3 and cc"]
fn as_root_the_autograder_grades_any_submission() {
    use crate::downloads::zip;
    use crate::support::TILEJUDGE;

    let dir = Workdir::new();
    let example = repo("examples/gradescope");
    // As setup.sh does, but for the packages and the user, which would change this machine.
    dir.shell(&format!(
        "chmod 755 . && mkdir bin && cp '{TILEJUDGE}' bin && cp -r '{}' source && \
         tilejudge seeds random:2 > source/seeds.txt && \
         tilejudge new source/starter --game pipedream --lang python",
        example.display()
    ))
    .exits(0);
    let grade = |name: &str, contents: &[u8]| {
        dir.shell("rm -rf submission results && mkdir submission results")
            .exits(0);
        if !name.is_empty() {
            dir.write(&format!("submission/{name}"), contents);
        }
        dir.shell("AUTOGRADER=$PWD AUTOGRADER_USER=nobody PATH=$PWD/bin:/usr/bin:/bin source/run_autograder")
            .exits(0);
        let result = result(&dir, "results/results.json");
        (
            result["score"].as_f64().unwrap(),
            result["output"].as_str().unwrap().to_owned(),
        )
    };

    let (score, output) = grade(
        "hw.zip",
        &zip(&[("hw/bot.py", dir.read("source/starter/bot.py"))]),
    );
    assert!(score > 0.0 && output.contains("0 faults"), "{output}");
    let prying = format!(
        "import os, sys\n\
         sys.exit(str([os.getuid() == 0, os.access({:?}, os.R_OK), os.access({:?}, os.W_OK)]))",
        dir.path("source/seeds.txt"),
        dir.path("results/results.json"),
    );
    for (name, contents, cause) in [
        ("bot.py", &*prying, "[False, False, False]"),
        ("bot.c", "int main() { return missing; }", "missing"),
        ("bot.ipynb", "{}", "export it as a script"),
        ("", "", "the submission is empty"),
    ] {
        let (score, output) = grade(name, contents.as_bytes());
        assert!(score == 0.0 && output.contains(cause), "{output}");
    }
}

#[test]
fn a_run_that_graded_a_bot_resumes_with_that_bot() {
    let dir = Workdir::new();
    dir.write("bot/bot.toml", "run = 'tilejudge bot random'");
    dir.run("tournament pipedream --bot bot --seeds 1 --logs none --gradescope r.json --out run")
        .exits(0);
    dir.run("tournament --resume --out run --seeds 2").exits(0);
    assert_eq!(dir.scores("run").len(), 2);
}
