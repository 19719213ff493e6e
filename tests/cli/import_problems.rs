//! Work that may not run as its student meant is a `problem`, and sound work is not.

use crate::downloads::zip;
use crate::import_layouts::{CPP, JAVA, NODE, RUST, Tree, import, python};
use crate::support::Workdir;

#[test]
fn a_path_that_misses_a_file_that_was_sent_is_a_problem() {
    let dir = Workdir::new();
    let cases = [
        ("absolute", "'/Users/ada/hw/w.json'", "problem "),
        ("case", "'W.json'", "problem "),
        ("flattened", "'data/w.json'", "problem "),
        ("joined", "HERE + '/w.json'", "ok "),
        ("plain", "'./w.json'", "ok "),
    ];
    for (name, path, _) in cases {
        let bot = python(&format!("open({path})"));
        dir.write(&format!("download/{name}/bot.py"), bot);
        dir.write(&format!("download/{name}/w.json"), "{}");
    }
    let lines = import(&dir, &[], "");
    for (name, _, status) in cases {
        assert!(lines[name].starts_with(status), "{lines:#?}");
    }
    std::fs::create_dir(dir.path("class/flattened/data")).unwrap();
    let moved = dir.path("class/flattened/data/w.json");
    std::fs::rename(dir.path("class/flattened/w.json"), moved).unwrap();
    assert!(import(&dir, &[], "")["flattened"].starts_with("ok "));
}

#[test]
fn work_that_may_not_run_as_meant_is_a_problem_until_it_is_settled() {
    let dir = Workdir::new();
    for language in ["python", "cpp"] {
        dir.run(&format!(
            "new {language} --game pipedream --lang {language}"
        ))
        .exits(0);
    }
    let (bot, cpp) = (python(""), dir.read("cpp/bot.cpp") + "// mine");
    let mut named_in_gbk = zip(&[("bot.py", &*bot), ("XXXX.py", "")]);
    while let Some(at) = named_in_gbk.windows(4).position(|it| it == b"XXXX") {
        named_in_gbk[at..at + 4].copy_from_slice(b"\xb2\xdf\xc2\xd4");
    }
    dir.write("download/gbk.zip", named_in_gbk);
    dir.write(
        "download/latin/bot.py",
        [b"# caf\xe9\n", bot.as_bytes()].concat(),
    );
    let package = r#"{"dependencies": {"lodash": "4"}}"#;
    let kit = dir.read("python/bot.py") + "# mine";
    let students: [(&str, Tree); 6] = [
        ("cpp", &[("bot.cpp", &cpp)]),
        ("dealer", &[("deal.py", "print('+')")]),
        (
            "gson",
            &[(
                "App.java",
                &JAVA.replace("package edu.hw;", "import com.google.gson.Gson;"),
            )],
        ),
        (
            "npm",
            &[
                ("bot.js", &format!("require('lodash');{NODE}")),
                ("package.json", package),
            ],
        ),
        (
            "twice",
            &[("v1/bot.py", &bot), ("v2/bot.py", &python("# two"))],
        ),
        ("versions", &[("v1/bot.py", &kit), ("v2/bot.py", &kit)]),
    ];
    let lines = import(&dir, &students, "--starter python");
    let causes = [
        "give a --starter",
        "plainly the bot",
        "is not UTF-8, so",
        "`com.google.gson.Gson`",
        "line 1: this is not UTF-8",
        "`lodash`",
        "any of v1/bot.py, v2/bot.py",
    ];
    for (line, cause) in lines.values().zip(causes) {
        assert!(
            line.starts_with("problem ") && line.contains(cause),
            "{line}"
        );
    }

    dir.write("class/twice/bot.toml", "main = 'v2/bot.py'");
    import(&dir, &[], "--starter python --starter cpp");
    let lines = import(&dir, &[], "");
    assert!(
        lines["cpp"].starts_with("ok ") && lines["twice"].starts_with("ok "),
        "{lines:#?}"
    );
    assert!(dir.path("class/cpp/game.hpp").exists());
    assert!(dir.path("class/versions/v2/game.py").exists());
}

#[test_with::executable(python3)]
#[test]
fn work_that_lacks_something_is_a_problem() {
    let dir = Workdir::new();
    dir.run("new starter --game pipedream --lang python")
        .exits(0);
    let (bot, game) = (python(""), dir.read("starter/game.py"));
    let cargo = "[package]\nname = 'a'\n[dependencies]\nrand = '0.8'";
    let (helped, windows) = (python("import helper"), python(r"open('data\\w.json')"));
    let (kit, relative) = (dir.read("starter/bot.py"), python("from . import helper"));
    let absolute = python("open('C:/Users/Ada Byron/w.json')");
    let pointer = "version https://git-lfs.github.com/spec/v1";
    let students: [(&str, Tree); 20] = [
        ("a", &[("bot.py", &helped)]),
        ("b", &[("bot.py", &helped), ("Helper.py", "")]),
        ("c", &[("Cargo.toml", cargo), ("main.rs", RUST)]),
        ("d", &[("bot.py", &bot), ("bot_final.py", &bot)]),
        (
            "e",
            &[("agent.py", &bot), ("bot.toml", "run = 'python3 bot.py'")],
        ),
        ("f", &[("game.py", &game)]),
        ("g", &[("bot.py", "def main():\n    print('ready')")]),
        ("h", &[("bot.py", &windows), ("data/w.json", "")]),
        ("i", &[("bot.py", &python("!pip install numpy"))]),
        (
            "j",
            &[("main.c", CPP), ("Makefile", "bot:\n\tcc -DWAIT=0 main.c")],
        ),
        (
            "k",
            &[("main.c", CPP), ("old.c", ""), ("Makefile", "bot: main.c")],
        ),
        ("l", &[("bot.py", "")]),
        (
            "m",
            &[
                ("bot.py", &bot),
                ("bot.toml", "run = 'python3 /Users/ada/bot.py'"),
            ],
        ),
        ("n", &[("bot.py", &bot), ("smart_bot.py", &bot)]),
        ("o", &[("bot.py", &kit), ("solution", &bot)]),
        ("p", &[("bot.py", &bot), ("bot.py.txt", &bot)]),
        ("q", &[("bot.py", &relative), ("helper.py", "")]),
        ("r", &[("bot.py", &absolute), ("w.json", "")]),
        ("s", &[("bot.py", &bot), ("model.pt", pointer)]),
        ("t", &[("main.c", CPP), ("plan.c", ""), ("old/plan.c", "")]),
    ];
    let causes = [
        "needs `helper`",
        "needs `helper`",
        "needs `rand`",
        "any of bot.py, bot_final.py",
        "runs the starter's bot, not agent.py",
        "plainly the bot",
        "nothing calls",
        "that file is data/w.json",
        "a notebook's commands",
        "Makefile builds it otherwise",
        "Makefile builds it otherwise",
        "bot.py is empty",
        "the student's own computer",
        "any of bot.py, smart_bot.py",
        "does not use solution",
        "may be a later bot.py",
        "relative import",
        "that file is w.json",
        "Git LFS",
        "would be compiled",
    ];
    let lines = import(&dir, &students, "--starter starter");
    for (line, cause) in lines.values().zip(causes) {
        assert!(
            line.starts_with("problem ") && line.contains(cause),
            "{line}"
        );
    }
    assert!(dir.path("class/c/src/main.rs").exists());
    dir.write("class/a/helper.py", "");
    assert!(import(&dir, &[], "")["a"].starts_with("ok "));
}

#[test]
fn sound_work_is_no_problem() {
    let dir = Workdir::new();
    let includes = "#include \"math.h\"\n#include \"bits/stdc++.h\"\n#ifdef _WIN32\n\
        #include \"win/x.h\"\n#endif\n/*\n#include \"old.h\"\n*/\n#define _GNU_SOURCE\n\
        #ifdef DEBUG\n#endif";
    let make =
        "MODS = u\nbot: main.c $(MODS:=.c)\nCFLAGS = -D_GNU_SOURCE\ndebug: CFLAGS += -DDEBUG";
    dir.write("download/latin/bot.py", python(""));
    dir.write("download/latin/plot.py", b"# caf\xe9");
    let comment = python("open('./w.json') # was 'data/w.json'");
    let names = python("'docs/README.md', 'Bot.py', open('w.json'), open('out/w.json', 'w')");
    let students: [(&str, Tree); 5] = [
        (
            "java",
            &[(
                "App.java",
                &JAVA.replace("package edu.hw;", "import org.w3c.dom.Node;"),
            )],
        ),
        (
            "c",
            &[
                ("main.c", &CPP.replace("{}", includes)),
                ("u.c", ""),
                ("Makefile", make),
            ],
        ),
        ("comment", &[("bot.py", &comment), ("w.json", "")]),
        ("helper", &[("bot.py", &(python("") + "def spare(): pass"))]),
        (
            "names",
            &[("bot.py", &names), ("w.json", ""), ("README.md", "")],
        ),
    ];
    let lines = import(&dir, &students, "");
    assert!(
        lines.values().all(|line| line.starts_with("ok ")),
        "{lines:#?}"
    );
}

#[test]
fn a_java_bot_that_left_the_starter_s_package_is_a_problem() {
    let dir = Workdir::new();
    dir.run("new java --game pipedream --lang java").exits(0);
    let bot = format!("package hw1;\n{}", dir.read("java/Bot.java"));
    let lines = import(&dir, &[("ada", &[("Bot.java", &bot)])], "--starter java");
    assert!(lines["ada"].contains("is in a package"), "{lines:?}");
}

#[test]
fn source_that_the_default_command_would_not_link_is_a_problem() {
    let (dir, main) = (Workdir::new(), CPP.replace("{}", ""));
    let tested = "int u() { return 1; }\n#ifdef TEST\nint main() {}\n#endif";
    let students: [(&str, Tree); 2] = [
        ("mixed", &[("main.cpp", &main), ("u.c", "int u(void);")]),
        ("tested", &[("main.cpp", &main), ("u.cpp", tested)]),
    ];
    for line in import(&dir, &students, "").values() {
        assert!(line.starts_with("problem "), "{line}");
        assert!(line.contains("leaves out u.c"), "{line}");
    }
}
