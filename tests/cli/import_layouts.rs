//! What `import` calls `ok` plays, however the student's editor or language laid it out.

use std::collections::BTreeMap;

use crate::downloads::{tar_gz, zip};
use crate::support::Workdir;

pub type Tree<'a> = &'a [(&'a str, &'a str)];

/// Waits on every turn. `{}` is a line that must work first.
const PYTHON: &str = r#"import json, sys
{}
for line in sys.stdin:
    kind = json.loads(line)["type"]
    if kind != "end":
        print(json.dumps({"action":"ready"} if kind == "start" else {"action": "wait"}), flush=True)
"#;
pub const CPP: &str = r#"#include <stdio.h>
{}
int main() {
    static char line[100000];
    for (int turn = 0; fgets(line, sizeof line, stdin); turn++) {
        puts(turn ? WAIT : "{\"action\":\"ready\"}");
        fflush(stdout);
    }
}
"#;
const HEADER: &str = r#"#define WAIT "{\"action\":\"wait\"}""#;
pub const JAVA: &str = r#"package edu.hw;
public class App {
    public static void main(String[] args) throws Exception {
        App.class.getResourceAsStream("/w.txt").close();
        java.util.Scanner in = new java.util.Scanner(System.in);
        for (int turn = 0; in.hasNextLine(); turn++) {
            in.nextLine();
            System.out.println(turn > 0 ? "{\"action\":\"wait\"}" : "{\"action\":\"ready\"}");
        }
    }
}
"#;
pub const NODE: &str = r#"let turn = 0;
require("readline").createInterface({ input: process.stdin }).on("line", () =>
  console.log(JSON.stringify(turn++ ? { action: "wait" } : { action: "ready" })));
"#;
pub const RUST: &str = r##"fn main() {
    for (turn, _) in std::io::stdin().lines().enumerate() {
        println!("{}", if turn > 0 { r#"{"action":"wait"}"# } else { r#"{"action":"ready"}"# });
    }
}
"##;

pub fn python(first: &str) -> String {
    PYTHON.replace("{}", first)
}

/// Imports a zip from each student, and gives each one's status and line.
pub fn import(dir: &Workdir, students: &[(&str, Tree)], flags: &str) -> BTreeMap<String, String> {
    for (name, tree) in students {
        dir.write(&format!("download/{name}.zip"), zip(tree));
    }
    let ran = dir.run(&format!("import download --out class --json {flags}"));
    let json = ran.exits(0).json();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let rows = json["students"].as_array().unwrap().iter();
    rows.map(|row| {
        (
            text(&row["label"]),
            text(&row["status"]) + " " + &text(&row["found"]),
        )
    })
    .collect()
}

fn all_play(dir: &Workdir, students: &[(&str, Tree)], flags: &str) {
    let lines = import(dir, students, flags);
    assert!(
        lines.values().all(|line| line.starts_with("ok ")),
        "{lines:#?}"
    );
    let ran = dir.run(
        "tournament pipedream --bots-from class --seeds 1 --logs none --sandbox=false --out run",
    );
    let (ran, rows) = (ran.exits(0), dir.rows("run/results.csv"));
    assert_eq!(rows.len(), lines.len());
    assert!(
        rows.iter().all(|row| row["status"] == "ok"),
        "{}",
        ran.stderr
    );
}

#[test_with::executable(python3)]
#[test]
fn python_projects_play_beside_a_starter() {
    let dir = Workdir::new();
    dir.run("new starter --game pipedream --lang python")
        .exits(0);
    let kit = dir.read("starter/bot.py") + "# mine\n";
    let with_helper = format!("import helper\n{kit}");
    let given = ["bot.py", "bot.toml", "launch.py", "protocol.py"]
        .map(|it| dir.read(&format!("starter/{it}")));
    let uuid = "0b0e6f5c-3c1d-4b7a-9a55-1f2e3d4c5b6a";
    let (bot, helper) = (format!("bot-{uuid}.py"), format!("helper-{uuid}.py"));
    dir.write(&format!("canvas/ada_1_11_{bot}"), &with_helper);
    dir.write(&format!("canvas/ada_1_12_{helper}"), "");
    dir.run("import canvas --out class --starter starter")
        .exits(0);
    dir.write("more/bo_2_13_bot.py", format!("open('data/w.json')\n{kit}"));
    dir.write("more/bo_2_14_data.zip", zip(&[("data/w.json", "")]));
    dir.run("import more --out class").exits(0);
    let environment = Vec::from_iter((0..10_500).map(|it| format!("hw/env/lib/{it}.py")));
    let mut large = Vec::from_iter(environment.iter().map(|it| (&**it, "")));
    large.extend([("hw/env/pyvenv.cfg", ""), ("hw/bot.py", &kit)]);
    all_play(
        &dir,
        &[
            ("raw", &[("bot.py", &python(""))]),
            (
                "raw-in-kit",
                &[
                    ("bot.py", &python("")),
                    ("bot.toml", &given[1]),
                    ("launch.py", &given[2]),
                    ("protocol.py", &given[3]),
                ],
            ),
            (
                "up",
                &[
                    ("hw/src/bot.py", &python("open('../data/w.json')")),
                    ("hw/data/w.json", ""),
                ],
            ),
            (
                "kit-up",
                &[
                    ("src/bot.py", &format!("open('../data/w.json')\n{kit}")),
                    ("data/w.json", ""),
                ],
            ),
            (
                "kit-root",
                &[
                    ("src/bot.py", &format!("open('data/w.json')\n{kit}")),
                    ("data/w.json", ""),
                ],
            ),
            (
                "root",
                &[
                    (
                        "src/main.py",
                        &python("from lib import a; open('data/w.json')"),
                    ),
                    ("lib/a.py", ""),
                    ("data/w.json", ""),
                ],
            ),
            (
                "package",
                &[
                    ("mine/__init__.py", ""),
                    ("mine/__main__.py", &python("from . import a")),
                    ("mine/a.py", ""),
                    ("__MACOSX/mine/._a.py", ""),
                ],
            ),
            (
                "split",
                &[
                    ("main.py", "import bot\nbot.run()"),
                    (
                        "bot.py",
                        &format!("def run():\n  {}", python("").replace('\n', "\n  ")),
                    ),
                ],
            ),
            (
                "renamed",
                &[
                    ("bot.py", &given[0]),
                    ("agent.py", &kit),
                    ("test_agent.py", "import agent"),
                ],
            ),
            (
                "manifest",
                &[
                    ("code/bot.toml", "run = 'python3 x.py'"),
                    ("code/x.py", &python("")),
                    ("plots/main.py", ""),
                ],
            ),
            (
                "chosen",
                &[
                    ("bot.toml", "main = 'v2/bot.py'"),
                    ("v1/bot.py", ""),
                    ("v2/bot.py", &kit),
                ],
            ),
            ("large", &large),
        ],
        "",
    );
}

#[test]
fn a_students_own_runs_and_versions_are_not_taken_for_bots() {
    let dir = Workdir::new();
    let (old, new) = (python("# old"), python("# new"));
    let tree: Tree = &[
        ("hw/bot.py", &new),
        ("hw/results/a/run.json", "{}"),
        ("hw/results/a/results.csv", ""),
        ("hw/results/a/bots/hw/bot.py", &old),
        ("hw/results/a/bots/hw/bot.toml", "main = 'bot.py'"),
        ("hw/results/versions/pipedream/v1/files/bot.py", &old),
    ];
    let lines = import(&dir, &[("ada", tree)], "");
    assert!(lines["ada"].starts_with("ok "), "{lines:?}");
    assert_eq!(dir.read("class/ada/bot.py"), new);
    assert!(!dir.path("class/ada/bot.toml").exists());
}

#[test]
fn any_extension_of_cpp_joins_the_starter() {
    let dir = Workdir::new();
    dir.run("new cpp --game pipedream --lang cpp").exits(0);
    let bot = dir.read("cpp/bot.cpp") + "// mine";
    let lines = import(&dir, &[("ada", &[("bot.cc", &bot)])], "--starter cpp");
    assert!(lines["ada"].starts_with("ok "), "{lines:?}");
    assert_eq!(dir.read("class/ada/bot.cpp"), bot);
}

#[test_with::executable("c++")]
#[test]
fn cpp_projects_play() {
    let dir = Workdir::new();
    let including = |path: &str| CPP.replace("{}", &format!("#include \"{path}\""));
    all_play(
        &dir,
        &[
            (
                "up",
                &[
                    ("src/main.cpp", &including("../include/a.h")),
                    ("include/a.h", HEADER),
                ],
            ),
            (
                "cmake",
                &[
                    ("hw/CMakeLists.txt", ""),
                    ("hw/src/solver.cpp", &including("hw/a.h")),
                    ("hw/include/hw/a.h", HEADER),
                    ("hw/tests/unit.cpp", "#include <gtest.h>"),
                    ("hw/build/CMakeFiles/id.cpp", "int main() {}"),
                ],
            ),
        ],
        "",
    );
}

#[test_with::executable(javac, java)]
#[test]
fn java_projects_play() {
    all_play(
        &Workdir::new(),
        &[
            (
                "maven",
                &[
                    ("hw/pom.xml", ""),
                    ("hw/src/main/java/edu/hw/App.java", JAVA),
                    ("hw/src/main/resources/w.txt", ""),
                    (
                        "hw/src/test/java/edu/hw/AppTest.java",
                        "import org.junit.Test;",
                    ),
                    ("hw/gradle/wrapper/gradle-wrapper.jar", ""),
                ],
            ),
            (
                "eclipse",
                &[
                    ("hw/.classpath", ""),
                    ("hw/src/module-info.java", "module hw {}"),
                    ("hw/src/edu/hw/App.java", JAVA),
                    ("hw/src/w.txt", ""),
                    ("hw/bin/edu/hw/App.class", ""),
                ],
            ),
        ],
        "",
    );
}

#[test_with::executable(node, cargo)]
#[test]
fn npm_and_cargo_projects_play() {
    let dir = Workdir::new();
    let file = tar::EntryType::Regular;
    let cargo = "[package]\nname = 'my-bot'\nversion = '0.1.0'\nedition = '2021'\n[workspace]";
    let tree = [
        ("x/Cargo.toml", file, cargo),
        ("x/src/main.rs", file, RUST),
        ("x/target/a/main.rs", file, RUST),
        ("x/target/CACHEDIR.TAG", file, ""),
    ];
    dir.write("download/cargo.zip", zip(&[("a/b/x.tgz", tar_gz(&tree))]));
    let package = r#"{"scripts": {"start": "node lib/go.js"}}"#;
    all_play(
        &dir,
        &[(
            "npm",
            &[
                ("package.json", package),
                ("lib/go.js", NODE),
                ("bot.js", ""),
                ("node_modules/a/main.js", ""),
            ],
        )],
        "",
    );
}

#[test_with::executable(python3)]
#[test]
fn the_file_that_starts_a_bot_plays_and_not_a_sample_or_the_starter() {
    let dir = Workdir::new();
    dir.write("starter/bot.toml", "run = 'python3 run.py'");
    dir.write("starter/run.py", python("import bot, rules; bot.choose()"));
    let given = "def choose():\n    raise SystemExit";
    dir.write("starter/bot.py", given);
    dir.write("starter/rules.py", "");
    let own_rules = python("from rules.score import X");
    all_play(
        &dir,
        &[
            (
                "sample",
                &[("player.py", &python("")), ("main.py", "print('Hi')")],
            ),
            (
                "package",
                &[("bot.py", &own_rules), ("rules/score.py", "X = 1")],
            ),
            ("renamed", &[("agent.py", "def choose():\n    pass")]),
            ("marked", &[("bot.py", &format!("\u{feff}{}", python("")))]),
            (
                "trained",
                &[
                    ("bot.py", &python("")),
                    ("train.py", "import not_installed"),
                ],
            ),
        ],
        "--starter starter",
    );
}

#[test_with::executable(python3)]
#[test]
fn a_thin_script_over_a_package_plays() {
    let looped = format!("def run():\n    {}", python("").replace('\n', "\n    "));
    let spaced = python("open('my data/w 1.json')");
    let students: [(&str, Tree); 3] = [
        (
            "a",
            &[
                ("bot.py", "from mine import talk\ntalk.run()"),
                ("mine/talk.py", &looped),
            ],
        ),
        (
            "b",
            &[
                ("bot.py", "import mine\nmine.run()"),
                ("mine/__init__.py", &looped),
                ("train.py", "print('ready')"),
            ],
        ),
        ("c", &[("src/bot.py", &spaced), ("my data/w 1.json", "")]),
    ];
    all_play(&Workdir::new(), &students, "");
}
