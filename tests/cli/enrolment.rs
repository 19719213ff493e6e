//! Who is in a class's run, as work comes in late or is dropped.

use crate::downloads::{GREEDY, RANDOM, zip};
use crate::grading::{gradebook, graded_class};
use crate::support::Workdir;

#[test]
fn a_resume_offers_one_command_for_those_who_changed_and_drop_lasts() {
    let dir = graded_class();
    let late = [
        ("brokenbo_LATE_88003_4_bot-1.toml", GREEDY),
        ("absentcy_LATE_88004_5_bot.toml", RANDOM),
    ];
    dir.write("late.zip", zip(&late));
    dir.run("import late.zip --out class").exits(0);
    let excused = dir
        .read("class/imported.csv")
        .replace("ez,true", "ez,false");
    dir.write("class/imported.csv", excused);
    dir.run("report run")
        .exits(0)
        .says("has since been imported for");
    assert_eq!(gradebook(&dir, "id")["88002"]["late"], "true");
    dir.run("report run --update-students").exits(0);
    assert_eq!(gradebook(&dir, "id")["88002"]["late"], "false");
    dir.run("report run --public run/report.html")
        .exits(2)
        .says("did not write it");
    let notice = dir.run("tournament --resume --out run").exits(0).stderr;
    let mut lines = notice.lines();
    let command = lines
        .find_map(|line| line.strip_prefix("  tilejudge "))
        .unwrap();
    assert!(!command.contains("ada-byron"), "{notice}");
    dir.run(command).exits(0).says("8 games to play");
    let book = gradebook(&dir, "id");
    assert_eq!(
        (book.len(), &book["88003"]["mean"]),
        (4, &book["007"]["mean"])
    );
    assert_eq!(book["88003"]["late"], "true");

    dir.run("tournament --out run --drop bo-b-8803")
        .exits(2)
        .says("did you mean");
    dir.run("tournament --out run --drop bo-b-88003")
        .exits(0)
        .says("0 games to play");
    dir.run("tournament --out run --resume")
        .exits(0)
        .says("0 games to play");
    assert!(!gradebook(&dir, "id").contains_key("88003"));
    dir.run("replay run").exits(0).says("12 logs");
    dir.run("tournament --out run --redo bo-b-88003")
        .exits(0)
        .says("4 games to play");
}

#[test]
fn new_work_that_cannot_play_either_is_still_a_change() {
    let dir = Workdir::new();
    dir.write("first/ada_1_1_essay.pdf", "");
    dir.write("second/ada_1_2_bot.ipynb", "");
    dir.run("import first --out class").exits(0);
    dir.run(
        "tournament pipedream --sandbox=false --bots-from class --seeds 1 --logs none --out run",
    )
    .exits(0);
    dir.run("import second --out class")
        .exits(0)
        .says("changed");
    dir.run("tournament --resume --out run")
        .exits(0)
        .says("--redo ada-1");
}

#[test]
fn nobody_is_ranked_twice() {
    let dir = Workdir::new();
    dir.write("class/ada/bot.toml", GREEDY);
    dir.run("tournament pipedream --sandbox=false --bots-from class --seeds 1 --out run")
        .exits(0);
    std::fs::rename(dir.path("class/ada"), dir.path("class/ada-late")).unwrap();
    dir.run("tournament --resume --out run")
        .exits(2)
        .says("--drop ada");
    dir.run("tournament --out run --drop ada").exits(0);
    assert_eq!(
        Vec::from_iter(gradebook(&dir, "bot").into_keys()),
        ["ada-late"]
    );

    dir.write("first/ada_1_1_bot.toml", GREEDY);
    dir.write("second/adab_LATE_1_2_bot.toml", GREEDY);
    dir.run("tournament pipedream --sandbox=false --bots-from first")
        .exits(2)
        .says("tilejudge import");
    dir.run("import first --out one").exits(0);
    dir.run("import second --out two").exits(0);
    dir.run("tournament pipedream --sandbox=false --bots-from one --bots-from two")
        .exits(2)
        .says("the id 1");
}
