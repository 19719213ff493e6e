//! The steps of `docs/class.md`, from checking a class to its second round.

use crate::grading::graded_class;

#[test]
fn check_gives_each_student_a_line() {
    let dir = graded_class();
    let ran = dir
        .run("check pipedream --sandbox=false --bots-from class")
        .exits(1);
    let lines: Vec<&str> = ran.stdout.lines().collect();
    for (line, words) in lines[..4].iter().zip([
        ["ok", "ada-byron-007", "scored"],
        ["FAILED", "bo-b-88003", "no-semicolon"],
        ["FAILED", "cy-absent-88004", "nothing was submitted"],
        ["ok", "jose-nunez-88002", "scored"],
    ]) {
        assert!(words.iter().all(|word| line.contains(word)), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test_with::executable(python3, bwrap)]
#[test]
fn the_guide_runs_from_the_starter_to_the_second_round() {
    use crate::downloads::zip;
    use crate::grading::number;
    use crate::manual::blocks;
    use crate::support::Workdir;
    let dir = Workdir::new();
    dir.run("new kit --game pipedream --lang python").exits(0);
    let bot = dir.read("kit/bot.py");
    let download = [
        ("byronada_1001_1_bot.py", &*bot),
        ("nunezjose_LATE_1002_2_bot.py", &bot),
        ("weili_1003_3_bot.ipynb", "{}"),
    ];
    dir.write("submissions.zip", zip(&download));
    dir.write(
        "late.zip",
        zip(&[("byronada_LATE_1001_4_bot-1.py", format!("{bot}\n# again"))]),
    );
    dir.write("round2.zip", zip(&[("weili_1003_5_bot.py", &bot)]));
    dir.write(
        "gradebook.csv",
        "Student,ID,Section,Project 1 (77)\nAda Byron,1001,A,\nJosé Núñez,1002,A,\nLi Wei,1003,A,\n",
    );
    dir.write("rubric.toml", &blocks("docs/class.md", "toml")[0]);
    let commands = blocks("docs/class.md", "sh").concat().replace("\\\n", "");
    // Fixed seeds, as a few random ones might not part the two baselines.
    for line in commands.replace("random:20", "1-2").lines() {
        // The check finds the notebook.
        dir.shell(line).exits(line.contains(" check ").into());
    }
    let rows = dir.rows("results/round1/upload.csv");
    let has_points = Vec::from_iter(rows.iter().map(|row| number(row, "Project 1 (77)") > 0.0));
    assert_eq!(has_points, [true, true, false]);
    assert!(
        dir.read("feedback/li-wei-1003/index.html")
            .contains("export it as a script")
    );
    assert!(
        dir.read("feedback2/li-wei-1003/index.html")
            .contains("up 2 places")
    );
    let alias = &dir.rows("results/round1/standings.csv")[0]["alias"];
    assert!(dir.read("round1.html").contains(alias) && dir.read("round2.html").contains(alias));
}
