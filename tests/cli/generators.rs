//! Users' own generators: lists, mixes and programs.

use crate::support::{Ran, Workdir, utf16};

fn generate(dir: &Workdir, game: &str, generator: &str, count: usize) -> Ran {
    dir.run(&format!(
        "generate {game} --generator '{generator}' --seed 5 --count {count}"
    ))
}

fn tokens(ran: Ran) -> String {
    ran.exits(0).stdout.trim_end().replace('\n', " ")
}

#[test]
fn a_list_repeats_and_reads_the_same_however_it_was_saved() {
    let dir = Workdir::new();
    for saved in [
        "Lm@3\n3x4\nX".into(),
        "\u{feff}lm@3, 3×4; x # a comment\r\n\r\n".into(),
        "Shapes for the exam\nshape,\n\"LM@3\"\n,,\n  '3X4'\t“X”\n".into(),
        utf16("request\r\nLm@3\r\n3×4\r\nX\r\n"),
    ] {
        dir.write("list.csv", saved);
        assert_eq!(
            tokens(generate(&dir, "pentocity", "list.csv", 4)),
            "Lm@3 3x4 X Lm@3"
        );
    }
    dir.write("list.txt", "tile\n'+\n\"-\" | Q");
    assert_eq!(
        tokens(generate(&dir, "pipedream", "list.txt", 4)),
        "+ - | q"
    );
}

#[test]
fn what_generate_writes_is_a_list_of_the_same_deal() {
    let dir = Workdir::new();
    dir.write("deal.txt", generate(&dir, "pipedream", "drift", 400).stdout);
    let score = |generator| {
        dir.run(&format!(
            "play pipedream --bot greedy --seed 5 --generator {generator} --json"
        ))
        .json()["score"]
            .clone()
    };
    assert_eq!(score("deal.txt"), score("drift"));
}

#[test]
fn a_bad_list_names_the_file_the_line_and_the_cause() {
    let dir = Workdir::new();
    for (game, list, cause) in [
        ("pentocity", "X\n\n6x2", "line 3: `6x2` is not a factory"),
        ("pentocity", "6x2\nX", "line 1: `6x2` is not a factory"),
        ("pentocity", "Q\nX", "line 1: `Q` is not a shape"),
        ("pentocity", "X\nbanana", "line 2: `banana` is not a shape"),
        ("pentocity", "# nothing", "line 1: the list has no tokens"),
        ("pipedream", "qecz\n+", "line 1: `qecz` is not a tile"),
    ] {
        dir.write("list.txt", list);
        generate(&dir, game, "list.txt", 1)
            .exits(2)
            .says(&format!("list.txt, {cause}"));
    }
}

#[test]
fn a_mix_follows_its_weights_and_phases() {
    let dir = Workdir::new();
    dir.write(
        "mix.toml",
        "[groups]\nbig = ['5x5', '4x5']\n[weights]\nbig = 1\nx = 3\nI = 0\n",
    );
    let counts = &dir
        .run("generate pentocity --generator mix.toml --seed 1 --count 8000 --summary --json")
        .json()["summary"];
    assert_eq!(counts.as_object().unwrap().len(), 3);
    for (token, expected) in [("X", 6000), ("5x5", 1000), ("4x5", 1000)] {
        assert!(
            counts[token].as_u64().unwrap().abs_diff(expected) < 200,
            "{counts}"
        );
    }
    let dealt = tokens(generate(&dir, "pentocity", "mix.toml", 50));
    dir.write(
        "mix.toml",
        utf16("[weights]\r\n\"X\" = 3\r\nBIG = 1\r\n[groups]\r\nbig = [\"4×5\", \" 5X5 \"]"),
    );
    assert_eq!(tokens(generate(&dir, "pentocity", "mix.toml", 50)), dealt);

    dir.write("mix.toml", "[groups]\nbig = [“4×5”]");
    generate(&dir, "pentocity", "mix.toml", 1)
        .exits(2)
        .says("mix.toml, line 2")
        .says("curly quotes");

    let phases = "[[phase]]\nlength = 2\nweights = { '+' = 1 }\n[[phase]]\nweights = { q = 1 }\n";
    dir.write("mix.toml", phases);
    assert_eq!(
        tokens(generate(&dir, "pipedream", "mix.toml", 6)),
        "+ + q q q q"
    );
    dir.write("mix.toml", format!("{phases}length = 1"));
    assert_eq!(
        tokens(generate(&dir, "pipedream", "mix.toml", 6)),
        "+ + q + + q"
    );
    dir.run("generate pipedream --generator mix.toml --count 6 --summary")
        .says("+             4   66.7%");
}

#[test]
fn a_bad_mix_names_the_file_the_line_and_the_cause() {
    let dir = Workdir::new();
    for (mix, cause) in [
        ("\n[weights]\nX = 0", "line 2: the weights sum to 0"),
        (
            "[weights]\nX = 1\n6x2 = 1",
            "line 3: `6x2` is not a factory",
        ),
        (
            "[weights]\nX = 0.5",
            "line 2: a weight must be a whole number",
        ),
        (
            "[weights]\nX = -1",
            "line 2: a weight must be a whole number",
        ),
        (
            "[weights]\nX = 1\nx = 2",
            "line 3: `x` has a weight already",
        ),
        (
            "[[phase]]\nlenght = 1\nweights = { X = 1 }",
            "line 2: unknown field `lenght`",
        ),
        (
            "[[phase]]\nweights = { X = 1 }\n[[phase]]\nweights = { I = 1 }",
            "line 2: this phase needs a `length`",
        ),
        ("", "line 1: a mix needs"),
    ] {
        dir.write("mix.toml", mix);
        generate(&dir, "pentocity", "mix.toml", 1)
            .exits(2)
            .says(&format!("mix.toml, {cause}"));
    }
}

#[test_with::executable(python3)]
#[test]
fn a_program_gets_the_seed_last_and_every_bot_gets_the_same_deal() {
    let dir = Workdir::new();
    dir.python(
        "deal.py",
        r"touch('calls', ' '.join(sys.argv[1:]) + '\n'); repeat('x'.join(sys.argv[1:]))",
    );
    assert_eq!(
        tokens(generate(&dir, "pentocity", "exec:deal.py 2", 2)),
        "2x5 2x5"
    );
    assert_eq!(dir.read("calls"), "2 5\n");
    std::fs::remove_file(dir.path("calls")).unwrap();
    let line =
        "tournament pentocity --bot a=greedy --bot b=greedy --generator 'exec:deal.py 5' --seeds 4";
    dir.run(line).exits(0);
    assert_eq!(dir.read("calls"), "5 4\n");
    dir.run(line).exits(0).says("since the run began: calls");
}

#[test_with::executable(python3)]
#[test]
fn a_programs_failure_is_never_charged_to_the_bot() {
    let dir = Workdir::new();
    for (number, (body, cause)) in [
        (
            "say('| c z q e'); complain('broke'); sys.exit(3)",
            "| broke",
        ),
        (
            "say('| c z q e')",
            "after 5 tokens, it exited with status 0",
        ),
        ("say('6x2')", "`6x2` is not a tile"),
        ("sleep(300)", "timed out"),
        ("while True: say('# thinking'); sleep(0.1)", "timed out"),
    ]
    .into_iter()
    .enumerate()
    {
        dir.python("deal.py", body);
        let line = format!(
            "play pipedream --bot greedy --generator exec:deal.py --start-time 2s --out run{number}"
        );
        dir.run(&line)
            .exits(2)
            .says("the generator `exec:deal.py` failed on seed")
            .says(cause);
        assert_eq!(dir.rows(&format!("run{number}/results.csv")).len(), 0);
    }
    dir.run("play pipedream --bot greedy --generator exec:./gone")
        .exits(2)
        .says("does not exist");
}
