//! Several rounds of one class.

use crate::downloads::{GREEDY, RANDOM, zip};
use crate::grading::{gradebook, graded_class};
use crate::support::Workdir;

#[test]
fn a_later_import_changes_nothing_in_an_earlier_run() {
    let dir = graded_class();
    let before = dir.read("run/standings.csv");
    let week2 = [
        ("byronada_LATE_007_8_bot.toml", GREEDY),
        ("nunezjose_88002_9_bot.toml", GREEDY),
    ];
    dir.write("week2.zip", zip(&week2));
    dir.write(
        "roster.csv",
        dir.read("roster.csv").replace("Byron", "Lovelace"),
    );
    dir.run("import week2.zip --out class --roster roster.csv")
        .exits(0);
    for command in ["report run", "tournament --resume --out run"] {
        dir.run(command).exits(0);
        assert_eq!(dir.read("run/standings.csv"), before);
    }
    dir.run("tournament pipedream --sandbox=false --bots-from class --seeds 777001 --logs none --out week2")
        .exits(0);
    let ran = dir.run("report week2 --since run --public board.html");
    let warning = ran.stderr.lines().find(|line| line.contains("no new work"));
    assert!(warning.is_some_and(|line| line.contains("88003") && !line.contains("88002")));
}

#[test]
fn since_compares_only_the_entrants_and_deals_of_both_rounds() {
    let dir = Workdir::new();
    let play = |flags: &str| {
        dir.run(&format!(
            "tournament pipedream --sandbox=false --bots-from class --logs none {flags}"
        ))
        .exits(0);
    };
    dir.write("class/ada/bot.toml", GREEDY);
    dir.write("class/bo/bot.toml", RANDOM);
    dir.write("class/di/bot.toml", RANDOM);
    play("--seeds 1-2 --out week1");
    dir.run("report week1 --public week1.html").exits(0);
    dir.write("class/ada/bot.toml", RANDOM);
    dir.write("class/bo/bot.toml", GREEDY);
    dir.write("class/cy/bot.toml", GREEDY);
    play("--seeds 1-3 --generator uniform --generator streaks --out run");
    let report = "report run --since week1 --public board.html --per-bot feedback";
    dir.run(&format!("{report} --title 'Week <2>'")).exits(0);
    dir.run(report).exits(0);

    let total = |run: &str| -> f64 {
        let rows = dir.rows(&format!("{run}/results.csv")).into_iter();
        let shared = rows.filter(|row| {
            row["bot"] == "bo" && row["generator"] == "uniform" && row["seed"] != "3"
        });
        shared.map(|row| row["score"].parse::<f64>().unwrap()).sum()
    };
    let gain = format!("{:+.2}", (total("run") - total("week1")) / 2.0);
    let page = |bot: &str| dir.read(&format!("feedback/{bot}/index.html"));
    assert!(page("di").contains("+0.00") && page("ada").contains("down 1 place"));
    assert!(page("bo").contains(&gain) && page("bo").contains("up 1 place"));
    assert!(page("cy").contains("nothing to compare"));
    let board = dir.read("board.html");
    for text in [
        &*gain,
        "Week &#60;2&#62;: scoreboard",
        "<time>20",
        "<bdi>streaks</bdi>",
    ] {
        assert!(board.contains(text), "{text}");
    }
    for row in dir.rows("week1/standings.csv") {
        assert_eq!(gradebook(&dir, "bot")[&row["bot"]]["alias"], row["alias"]);
    }

    play("--seeds 8-9 --out fresh");
    dir.run("report fresh --since week1 --public board.html")
        .exits(0)
        .says("share no deal");
    assert!(!dir.read("board.html").contains("Change in mean"));
    play("--seeds 1 --generator hard=streaks --out streaks");
    play("--seeds 1 --generator hard=uniform --out same-label");
    dir.run("report streaks --since same-label --public board.html")
        .exits(2)
        .says("nothing can be compared");
    dir.run("tournament pentocity --bot ada=random --rules standard:side=10 --seeds 1 --out other")
        .exits(0);
    dir.run("report run --since other --public board.html")
        .exits(2)
        .says("cannot be compared");
}

#[test]
fn moodle_numbers_that_recur_give_nobody_anothers_history() {
    use crate::downloads::{GREEDY, RANDOM, zip};
    let dir = Workdir::new();
    dir.write("rubric.toml", crate::grading::rubric("0", "100"));
    for (round, [ada, bo]) in [(1, [11, 12]), (2, [12, 11])] {
        let worksheet = format!(
            "Identifier,Full name,Email address,Grade\n\
             Participant {ada},Ada Byron,a@example.org,\nParticipant {bo},Bo Chen,b@example.org,\n"
        );
        dir.write("worksheet.csv", worksheet);
        let folders = [format!("Ada Byron_{ada}"), format!("Bo Chen_{bo}")];
        let [ada, bo] = folders.map(|folder| folder + "_assignsubmission_file/bot.toml");
        dir.write("download.zip", zip(&[(&*ada, GREEDY), (&*bo, RANDOM)]));
        dir.run("import download.zip --out class --roster worksheet.csv")
            .exits(0);
        let flags = "--sandbox=false --seeds 1 --logs none --rubric rubric.toml";
        dir.run(&format!(
            "tournament pipedream --bots-from class {flags} --out run{round}"
        ))
        .exits(0);
    }
    dir.run("report run2 --since run1 --public board.html")
        .exits(0);
    let aliases = |run: &str| {
        let rows = dir.rows(&format!("{run}/standings.csv"));
        Vec::from_iter(
            rows.iter()
                .map(|row| [row["name"].clone(), row["alias"].clone()]),
        )
    };
    assert_eq!(aliases("run2"), aliases("run1"));
}
