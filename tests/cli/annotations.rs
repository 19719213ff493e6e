//! A move's `metrics` and `marks`: what is logged, what is dropped, and where the means appear.

use serde_json::{Value, json};

use crate::support::{Row, Workdir};

/// Plays Pipe Dream's nine waits, with these extra fields on the first few. Gives the log.
fn play(dir: &Workdir, fields: &[&str]) -> Vec<Row> {
    let lines = fields
        .iter()
        .map(|fields| format!("{{{fields},\"action\":\"wait\"}}\n"));
    dir.write("answers", String::from_iter(lines));
    dir.python(
        "bot.py",
        r#"answers = iter([READY, *open('answers').read().splitlines()])
for line in sys.stdin:
    if '"start"' in line or '"turn"' in line:
        say(next(answers, WAIT))"#,
    );
    dir.run("play pipedream --bot bot.py --seed 1 --out run")
        .exits(0);
    dir.run("replay run").exits(0);
    dir.rows("run/games/bot/uniform-1.csv")
}

fn dropped(dir: &Workdir) -> Value {
    let report = dir
        .run("check pipedream --bot bot.py --json")
        .exits(0)
        .json();
    let mut steps = report["steps"].as_array().unwrap().iter();
    let step = steps.find(|step| step["step"] == "metrics, marks").unwrap();
    assert_eq!(step["verdict"], "warning");
    step["detail"].clone()
}

#[test_with::executable(python3)]
#[test]
fn they_are_logged_and_a_metrics_mean_is_over_the_turns_that_have_it() {
    let dir = Workdir::new();
    let mark = r##"{"cells":[[3,4],[3,5]],"color":"#d33","label":"cut, \"off\"]"}"##;
    let log = play(
        &dir,
        &[
            &format!(r#""metrics": {{"nodes": 10, "a:b,\"": 0.71}}, "marks": [{mark}]"#),
            r#""note":"\"metrics\":{\"nodes\":9}","own":{"marks":[{"cells":[]}]},"marks":null"#,
            r#""metrics":{"nodes":21},"marks":[{"cells":[[1.0,-2]],"later":1}]"#,
        ],
    );
    let column = |name| Vec::from_iter(log[..4].iter().map(|row| &*row[name]));
    assert_eq!(
        column("metrics"),
        [r#"{"a:b,\"":0.71,"nodes":10}"#, "", r#"{"nodes":21}"#, ""]
    );
    assert_eq!(
        column("marks"),
        [&format!("[{mark}]"), "", r#"[{"cells":[[1,-2]]}]"#, ""]
    );
    assert_eq!(dir.rows("run/facts.csv")[0]["metric nodes"], "15.5");
    dir.run("report run --worst 1").says("metric nodes 15.5");
}

#[test_with::executable(python3)]
#[test]
fn a_malformed_entry_is_dropped_alone_and_the_move_counts() {
    let dir = Workdir::new();
    let (deep, long) = ("[".repeat(200) + &"]".repeat(200), "n".repeat(41));
    let (metric, mark) = (r#""ok":1"#, r#"{"cells":[[0,0]]}"#);
    let large = format!(r#"{{"cells":{}}}"#, json!(vec![[10, 10]; 4000]));
    let log = play(
        &dir,
        &[
            &format!(r#""metrics":{{"value":NaN,{metric},"low":-Infinity}},"marks":[3,{mark}]"#),
            &format!(
                r#""metrics":{{"a":"1","b":true,"c":null,"d":1e999,"e":{deep},{metric}}},"marks":[{deep},{mark}]"#
            ),
            &format!(
                r#""metrics":{{"":1,"{long}":1,"\u001b":1,{metric}}},"marks":[{large},{mark}]"#
            ),
            &format!(
                r#""metrics":{{{metric}}},"metrics":5,"marks":[{{"cells":[[1,2,3]]}},{{"cells":[[0.5,1]]}},{{}},{mark}]"#
            ),
            &format!(
                r#""marks":[{{"cells":[],"color":"url(x)"}},{{"cells":[],"label":7}},{mark}],"metrics":{{{metric}}}"#
            ),
            r#""metrics":[1],"marks":{"cells":[]}"#,
        ],
    );
    for row in &log[..5] {
        assert_eq!(
            [&*row["metrics"], &row["marks"]],
            [format!("{{{metric}}}"), format!("[{mark}]")]
        );
    }
    assert_eq!(
        [&*log[5]["metrics"], &log[5]["marks"], &log[9]["status"]],
        ["", "", "ok"]
    );
    assert!(
        dropped(&dir)
            .as_str()
            .unwrap()
            .starts_with("turn 1: dropped `")
    );
}

#[test_with::executable(python3)]
#[test]
fn a_game_has_at_most_32_different_metrics() {
    let dir = Workdir::new();
    let names = Vec::from_iter((0..32).map(|index| format!(r#""m{index}":1"#)));
    let first = format!(r#""metrics":{{{}}}"#, names.join(","));
    let log = play(&dir, &[&first, r#""metrics":{"extra":1,"m7":2}"#]);
    assert_eq!(log[1]["metrics"], r#"{"m7":2}"#);
    assert_eq!(
        dropped(&dir),
        "turn 2: dropped `extra`: a game has at most 32 different metrics"
    );
}

#[test]
fn heuristics_metrics_reach_the_facts_and_the_history() {
    let dir = Workdir::new();
    let deals = "pentocity --rules standard:side=10 --seeds 1-2";
    dir.run(&format!(
        "tournament {deals} --bot greedy --bot heuristic --out both"
    ))
    .exits(0);
    let facts = dir.rows("both/facts.csv");
    let means = |bot| {
        Vec::from_iter(
            facts
                .iter()
                .filter(|row| row["bot"] == bot)
                .map(|row| &*row["metric choices"]),
        )
    };
    assert_eq!(means("greedy"), ["", ""]);
    let mean = means("heuristic")
        .iter()
        .map(|cell| cell.parse::<f64>().unwrap())
        .sum::<f64>()
        / 2.0;
    assert!(
        dir.read("both/games/heuristic/uniform-1.csv")
            .contains("runner-up")
    );

    dir.run(&format!("tournament {deals} --bot heuristic --tag v1"))
        .exits(0);
    let history = dir.run("history pentocity --json").exits(0).json();
    assert!(
        (history["versions"][0]["metrics"]["choices"]
            .as_f64()
            .unwrap()
            - mean)
            .abs()
            < 1e-9
    );
    dir.run("history pentocity").says("metric choices");
    assert!(
        dir.read("results/versions/pentocity.html")
            .contains("<bdi>choices</bdi>")
    );
}

#[test_with::executable(python3)]
#[test]
fn the_facts_count_the_empty_cells_that_no_road_can_reach() {
    let dir = Workdir::new();
    dir.write("deal.txt", "1x1");
    // The park walls in [5,5] and [5,6]. The next move puts water on one of them.
    dir.python(
        "bot.py",
        r#"say(READY, '{"action":"place","cells":[[0,0]],"park":[[4,5],[4,6],[6,5],[6,6],[5,4],[5,7]]}',
    '{"action":"place","cells":[[0,1]],"water":[[5,5]]}', *['{"action":"reject"}'] * 3)"#,
    );
    let played = dir.run("play pentocity --bot bot.py --generator deal.txt --json");
    assert_eq!(played.exits(0).json()["facts"]["unreachable_cells"], 1);
}
