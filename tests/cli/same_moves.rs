//! Finding the submissions that make the same moves.

use crate::downloads::GREEDY;
use crate::grading::gradebook;
use crate::support::Workdir;

#[test_with::executable(python3)]
#[test]
fn copies_are_flagged_and_keep_their_scores() {
    let dir = Workdir::new();
    dir.run("new starter --game pipedream --lang python")
        .exits(0);
    let kit = dir.read("starter/bot.py");
    let changed = |from: &str, to: &str| {
        assert!(kit.contains(from));
        kit.replace(from, to)
    };
    let shared = changed("return max(", "return min(");
    for (name, text) in [
        ("lazy/bot.py", format!("# mine\n{kit}")),
        ("twin1/bot.py", shared.clone()),
        ("twin2/bot.py", shared.replace("distance", "gap")),
        (
            "honest/bot.py",
            changed("abs(move.y - end.y)", "3 * abs(move.y - end.y) % 5"),
        ),
        ("crash1/bot.py", "1 / 0".into()),
        ("crash2/bot.py", "1 / 0".into()),
        ("greedy/bot.toml", GREEDY.into()),
        (
            "planner/bot.toml",
            "run = 'tilejudge bot planner --effort 1'".into(),
        ),
    ] {
        dir.write(&format!("download/{name}"), text);
    }
    dir.run("import download --out class --starter starter")
        .exits(0);
    // With no bend to the left or down, the game is short, and so is the planner's search.
    dir.write("tiles.txt", "| + c - | - + c");
    let play = "tournament pipedream --sandbox=false --bots-from class --generator tiles.txt --seeds 1 \
                --move-time off --game-time off";
    dir.run(&format!("{play} --bot base=builtin:greedy --out run"))
        .exits(0)
        .says("twin1 makes the same moves as twin2");
    let book = gradebook(&dir, "bot");
    let flags = book
        .iter()
        .map(|(label, row)| (&**label, &*row["same_moves_as"]));
    assert_eq!(
        Vec::from_iter(flags.filter(|(_, flag)| !flag.is_empty())),
        [
            ("greedy", "builtin:greedy"),
            ("lazy", "starter"),
            ("planner", "builtin:planner --effort 1"),
            ("twin1", "twin2"),
            ("twin2", "twin1"),
        ]
    );
    assert_eq!(book["planner"]["rank"], "1");
    assert!(
        dir.read("run/report.html")
            .contains("builtin:planner --effort 1")
    );
    dir.run(&format!("{play} --logs none --drop planner"))
        .exits(0)
        .says("could not be checked for copies");
}
