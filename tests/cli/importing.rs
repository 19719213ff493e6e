//! `tilejudge import`, on mock downloads of each course system.

use tar::EntryType::{Link, Regular, Symlink};
use walkdir::WalkDir;

use crate::downloads::{tar_gz, zip};
use crate::support::{Workdir, utf16};

/// For each student: the id, the name, `late` if they are, and their files.
fn students(dir: &Workdir) -> Vec<String> {
    let describe = |row: crate::support::Row| {
        let folder = dir.path(&format!("class/{}", row["label"]));
        let walk = WalkDir::new(&folder).sort_by_file_name().into_iter();
        let files = walk
            .map(Result::unwrap)
            .filter(|entry| !entry.file_type().is_dir());
        let name = |entry: walkdir::DirEntry| {
            entry
                .path()
                .strip_prefix(&folder)
                .unwrap()
                .to_str()
                .unwrap()
                .replace('\\', "/")
        };
        let late = if row["late"] == "true" { " late" } else { "" };
        let files = Vec::from_iter(files.map(name)).join(" ");
        format!("{} {}{late}: {files}", row["id"], row["name"])
    };
    let mut all: Vec<_> = dir
        .rows("class/imported.csv")
        .into_iter()
        .map(describe)
        .collect();
    all.sort();
    all
}

#[test]
fn canvas_names_are_undone_and_archives_opened() {
    let dir = Workdir::new();
    let wrapped = zip(&[
        ("hw 1/my bot/bot.py", ""),
        ("hw 1/my bot/lib/util.py", ""),
        ("hw 1/report.pdf", ""),
        ("__MACOSX/hw 1/._bot.py", ""),
    ]);
    let download = zip(&[
        ("byronada_1_11_bot-1.py", b"open('table-2.txt')".to_vec()),
        ("byronada_1_12_my_helper.py", vec![]),
        ("byronada_1_13_table-2.txt", vec![]),
        ("de_la_cruzjose\u{301}_2_21_hw_1.zip", wrapped),
        ("weili_3_31_old.py", vec![]),
        ("weili_LATE_3_32_bot-2.py", vec![]),
        (
            "weili_4_41_bot.tar-1.gz",
            tar_gz(&[("./bot/main.c", Regular, "")]),
        ),
        ("LATE_anon_x7Yz2_51_bot.py", vec![]),
        ("typist_6_text.html", vec![]),
        ("coder_7_71_bot.ipynb", vec![]),
        ("__MACOSX/._weili_3_31_old.py", vec![]),
        ("notes.txt", vec![]),
    ]);
    dir.write("canvas.zip", download);
    dir.run("import canvas.zip --out class")
        .exits(0)
        .says("passed over notes.txt")
        .says("no program was sent, only text.html")
        .says("bot.ipynb is a notebook, which cannot play: export it as a script");
    assert_eq!(
        students(&dir),
        [
            "1 byronada: bot.py my_helper.py table-2.txt",
            "2 de_la_cruzjosé: bot.py lib/util.py report.pdf",
            "3 weili late: bot.py",
            "4 weili: main.c",
            "6 typist: ",
            "7 coder: ",
            "x7Yz2 anon late: bot.py",
        ]
    );
}

#[test]
fn every_other_system_is_read_from_a_zip_or_a_folder() {
    let metadata = "---\nsubmission_5:\n  :submitters:\n  - :name: Ada Byron\n    :sid: '007'\n  \
        - :name: Li Wei\n    :sid:\n    :email: li@example.edu\n  :created_at: 2027-03-02 00:10:00.5 Z\n";
    let details = "Name: Ada Byron (a_byron)\r\nFiles:\r\n\tOriginal filename: my bot.py\r\n\
        \tFilename: HW_1_a_byron_attempt_2027-03-02-09-00-00_my20bot.py\r\n";
    type Case<'a> = (&'a [(&'a str, &'a str)], &'a str, &'a [&'a str]);
    let cases: [Case; 5] = [
        (
            &[
                ("José Núñez_12_assignsubmission_file_/src/bot.py", ""),
                (
                    "José Núñez_12_assignsubmission_onlinetext/onlinetext.html",
                    "",
                ),
                ("Participant_13_assignsubmission_file/__init__.py", ""),
                ("Li Wei_14_assignsubmission_file_my_bot.py", ""),
            ],
            "",
            &[
                "12 José Núñez: bot.toml onlinetext.html src/bot.py",
                "13 Participant: __init__.py",
                "14 Li Wei: my_bot.py",
            ],
        ),
        (
            &[
                ("HW_1_a_byron_attempt_2027-03-01-09-00-00_old.py", ""),
                ("HW_1_a_byron_attempt_2027-03-02-09-00-00_my20bot.py", ""),
                ("HW_1_a_byron_attempt_2027-03-02-09-00-00.txt", details),
                ("HW_1_li_w_attempt_2027-03-01-23-59-30_bot.py", ""),
            ],
            "--due 2027-03-01",
            &["a_byron Ada Byron late: my bot.py", "li_w li_w: bot.py"],
        ),
        (
            &[
                ("assignment_9_export/submission_metadata.yml", metadata),
                ("assignment_9_export/submission_5/bot.py", ""),
            ],
            "--due '2027-03-01 23:59'",
            &[
                "007 Ada Byron late: bot.py",
                "li@example.edu Li Wei late: bot.py",
            ],
        ),
        (
            &[
                ("hw-1-submissions/hw-1-ada-b/bot.py", ""),
                ("hw-1-submissions/hw-1-ada-b/.git/HEAD", ""),
                ("hw-1-submissions/hw-1-li/.git/HEAD", ""),
            ],
            "",
            &["ada-b ada-b: bot.py", "li li: "],
        ),
        (
            &[("ada/bot.py", ""), ("li.c", "")],
            "",
            &["ada ada: bot.py", "li li: li.c"],
        ),
    ];
    for (entries, flags, expected) in cases {
        for download in ["download.zip", "download"] {
            let dir = Workdir::new();
            dir.write("download.zip", zip(entries));
            for (name, text) in entries {
                dir.write(&format!("download/{name}"), text);
            }
            let ran = dir
                .run(&format!("import {download} --out class {flags}"))
                .exits(0);
            assert_eq!(students(&dir), expected, "{download}");
            assert_eq!(ran.stderr, "");
        }
    }
}

#[test]
fn a_bad_archive_costs_only_its_owner_and_nothing_leaves_the_folder() {
    let dir = Workdir::new();
    let nested = (0..4).fold(zip(&[("bot.py", "")]), |inner, _| {
        zip(&[("again.zip", inner)])
    });
    let names: Vec<String> = (0..10_001).map(|number| format!("{number}.py")).collect();
    let mut huge = tar::Header::new_gnu();
    huge.set_path("bot.py").unwrap();
    huge.set_size(1 << 40);
    huge.set_cksum();
    let outside = dir.path("escaped.py");
    let escapes = [
        "../../escaped.py",
        "..\\..\\escaped.py",
        outside.to_str().unwrap(),
        "bot.py",
    ];
    let links = [
        ("up", Symlink, "../.."),
        ("hard.py", Link, "../../secret"),
        ("../../escaped.py", Regular, ""),
        ("bot.py", Regular, ""),
    ];
    for (name, bytes) in [
        ("a_1_1_bot.zip", zip(&escapes.map(|name| (name, "")))),
        ("b_2_2_bot.tgz", tar_gz(&links)),
        ("c_3_3_bot.zip", zip(&[("bot.py", "")])[..40].to_vec()),
        ("d_4_4_bot.zip", nested),
        (
            "e_5_5_bot.zip",
            zip(&Vec::from_iter(names.iter().map(|name| (&**name, "")))),
        ),
        ("f_6_6_bot.tar", huge.as_bytes().to_vec()),
        (
            "g_7_7_bot.zip",
            zip(&[(&*format!("{}bot.py", "a/".repeat(40)), "")]),
        ),
        ("h_8_8_bot.zip", zip(&[("bot.py", ""), ("bot.py/x.py", "")])),
        ("i_9_9_bot.rar", b"Rar!".to_vec()),
    ] {
        dir.write(&format!("download/{name}"), bytes);
    }
    let ran = dir.run("import download --out class").exits(0);
    let causes = [
        "leads outside the folder",
        "a link or special file",
        "cannot open bot.zip",
        "limit of 3 deep",
        "limit of 10000 files",
        "limit of 256 MiB",
        "limit of 32 folders",
        "both a file and a folder",
        "not a .zip, .tar or .tar.gz",
    ];
    assert!(ran.stdout.lines().count() > causes.len());
    for (line, cause) in ran.stdout.lines().zip(causes) {
        assert!(line.contains(cause), "{line}");
    }
    let all = students(&dir);
    assert_eq!(all[..2], ["1 a: bot.py", "2 b: bot.py"]);
    assert!(
        all[2..].iter().all(|student| student.ends_with(": ")),
        "{all:?}"
    );
    assert!(!outside.exists());
}

#[test]
fn names_that_the_disk_cannot_hold_cost_only_their_owner() {
    let dir = Workdir::new();
    dir.write("starter/bot.py", "");
    dir.write("starter/README.md", "");
    let entries = [
        "a/bot.py",
        "a/x.txt",
        "a/X.txt",
        "b/bot.py",
        "b/readme.md",
        "c/bot.py",
        "c/aux.h",
    ];
    dir.write("download.zip", zip(&entries.map(|name| (name, ""))));
    // With this, any disk seems to ignore case.
    let header = "label,id,name,late,alias,found,team,download_id,attempt,digest";
    dir.write("class/IMPORTED.CSV", header);
    dir.run("import download.zip --out class --starter starter")
        .exits(0)
        .says("`x.txt` differs from `X.txt` only in case");
    let last = if cfg!(windows) {
        "c c: "
    } else {
        "c c: README.md aux.h bot.py"
    };
    assert_eq!(students(&dir), ["a a: ", "b b: bot.py readme.md", last]);
}

#[test]
fn the_starter_completes_a_submission_and_never_plays_in_its_place() {
    let dir = Workdir::new();
    dir.write("starter/bot.toml", "run = 'python3 src/bot.py'");
    dir.write("starter/src/bot.py", "import game, plan");
    dir.write("starter/src/game.py", "");
    dir.write("starter/results/old/run.json", "");
    for name in [
        "a/bot.py",
        "b/mine.py",
        "c/plan.py",
        "d/bot.cpp",
        "e/bot.ipynb",
        "f/x.py",
        "f/y.py",
    ] {
        dir.write(&format!("download/{name}"), "own");
    }
    dir.run("import download --out class --starter starter")
        .exits(0);
    assert_eq!(
        students(&dir),
        [
            "a a: bot.toml src/bot.py src/game.py",
            "b b: src/game.py src/mine.py",
            "c c: bot.toml src/bot.py src/game.py src/plan.py",
            "d d: bot.cpp",
            "e e: ",
            "f f: src/game.py src/x.py src/y.py",
        ]
    );
    assert_eq!(dir.read("class/a/src/bot.py"), "own");
}

#[test]
fn source_keeps_its_bytes_and_a_roster_in_another_encoding_is_refused() {
    let dir = Workdir::new();
    let source = b"// by Ren\xe9e M\xfcller\n";
    dir.write("download/a/bot.c", source);
    dir.write("roster.csv", b"id,name\n1,Ada\n2,H\xe9l\xe8ne\n");
    dir.run("import download --out class --roster roster.csv")
        .exits(2)
        .says("roster.csv, line 3: this is not UTF-8 text: save the file as UTF-8");
    dir.run("import download --out class").exits(0);
    assert_eq!(std::fs::read(dir.path("class/a/bot.c")).unwrap(), source);
}

#[test]
fn the_students_own_bot_plays_whatever_lies_beside_it() {
    let dir = Workdir::new();
    let (given, own) = ("import game\nplay(choose_move)", "# own\nplay(choose_move)");
    dir.write("starter/bot.toml", "run = 'python3 bot.py'");
    dir.write("starter/bot.py", given);
    dir.write("starter/game.py", "");
    for (name, text) in [
        ("a/agent.py", own),
        ("a/test_agent.py", "import agent"),
        ("b/bot.py", given),
        ("b/mine.py", own),
        ("c/bot.py", given),
        ("c/submission/bot.py", own),
        ("d/code/bot.py", own),
        ("d/plots/plot.py", ""),
        ("x/bot.ipynb", ""),
        ("x/utils.py", ""),
        ("y/bot.py", given),
        ("y/work.ipynb", ""),
        ("z/bot.py", given),
    ] {
        dir.write(&format!("download/{name}"), text);
    }
    let ran = dir.run("import download --out class --starter starter --json");
    let students = &ran.exits(0).json()["students"];
    for (index, label) in ["a", "b", "c", "d"].iter().enumerate() {
        let manifest: toml::Table = dir
            .read(&format!("class/{label}/bot.toml"))
            .parse()
            .unwrap();
        let folder = manifest
            .get("directory")
            .map_or("", |it| it.as_str().unwrap());
        assert_eq!(
            dir.read(&format!("class/{label}/{folder}bot.py")),
            own,
            "{label}"
        );
        assert_eq!(students[index]["status"], "ok");
    }
    for (index, status, said) in [
        (4, "problem", "notebook"),
        (5, "problem", "notebook"),
        (6, "ok", "is the starter's"),
    ] {
        assert_eq!(students[index]["status"], status);
        assert!(students[index]["found"].to_string().contains(said));
    }
}

#[test]
fn late_work_is_known_by_the_whole_roster_and_by_the_deadline() {
    let dir = Workdir::new();
    dir.write(
        "roster.csv",
        "id,name,username\n1,Ada Byron,ab\n2,Zed Zo,zz\n",
    );
    dir.write("first/HW_ab_attempt_2027-03-02-09-00-00_bot.py", "");
    dir.write("second/HW_zz_attempt_2027-03-09-09-00-00_bot.py", "");
    dir.run("import first --out class --roster roster.csv --due 2027-03-01")
        .exits(0);
    let excused = dir.read("class/imported.csv").replace("true", "false");
    dir.write("class/imported.csv", excused);
    for download in ["second", "first"] {
        dir.run(&format!("import {download} --out class")).exits(0);
    }
    assert_eq!(
        students(&dir),
        ["1 Ada Byron: bot.py", "2 Zed Zo late: bot.py"]
    );
}

#[test]
fn a_second_moodle_assignment_adds_no_second_row() {
    let dir = Workdir::new();
    dir.write("roster.csv", "id,name\n1,Ada Byron\n");
    dir.write("first/Ada Byron_501_assignsubmission_file/old.py", "");
    dir.write("second/Ada Byron_601_assignsubmission_file/new.py", "");
    dir.run("import first --out class --roster roster.csv")
        .exits(0);
    dir.run("import second --out class").exits(0);
    assert_eq!(students(&dir), ["1 Ada Byron: new.py"]);
    dir.run("import first --out other").exits(0);
    dir.run("import second --out other")
        .says("under another id");
}

#[test]
fn an_id_that_two_people_have_tells_nobody() {
    let dir = Workdir::new();
    let entry = |number, name| {
        dir.write(&format!("download/submission_{number}/bot.py"), "");
        format!(
            "submission_{number}:\n  :submitters:\n  - {{':name': {name}, ':sid': N/A, ':email': {name}@example.edu}}\n"
        )
    };
    dir.write(
        "download/submission_metadata.yml",
        entry(1, "gus") + &entry(2, "hal"),
    );
    dir.run("import download --out class").exits(0);
    assert_eq!(
        students(&dir),
        ["gus@example.edu gus: bot.py", "hal@example.edu hal: bot.py"]
    );
}

#[test]
fn rosters_are_read_as_each_system_exports_them() {
    for roster in [
        "id,name\n01,José Núñez\n2,Li Wei\n".into(),
        "Section 2\n\nName;ID\r\nJosé Núñez;01\r\n;\r\nLi Wei;2\r\n".into(),
        "Student,ID,SIS User ID\n    Points Possible,,\nJosé Núñez,01,\nLi Wei,2,x\n\"Student, Test\",9,\n".into(),
        utf16("\"Last Name\"\t\"First Name\"\t\"Username\"\t\"Student ID\"\nNúñez\tJosé\tjn\t01\nWei\tLi\tlw\t2\n"),
        "identifier,github_username,github_id,name\n01,jn,7,José Núñez\n2,,,Li Wei\n".into(),
    ] {
        let dir = Workdir::new();
        // Moodle's id for one student happens to be the roster's for the other.
        dir.write("download/Jose Nunez_2_assignsubmission_file/bot.py", "");
        dir.write("roster.csv", roster);
        dir.run("import download --out class --roster roster.csv")
            .exits(0)
            .says("nothing was submitted");
        assert_eq!(students(&dir), ["01 José Núñez: bot.py", "2 Li Wei: "]);
    }
}

#[test]
fn two_students_of_one_name_are_never_guessed() {
    let dir = Workdir::new();
    dir.write("download/Li Wei_71_assignsubmission_file/bot.py", "");
    dir.write("roster.csv", "id,name\n1,Li Wei\n2,Li Wei\n");
    let import = "import download --out class --roster roster.csv";
    dir.run(import).exits(0).says("in a column `download id`");
    dir.write(
        "roster.csv",
        "id,name,download id\n1,Li Wei,\n2,Li Wei,71\n",
    );
    dir.run(import).exits(0);
    assert_eq!(students(&dir), ["1 Li Wei: ", "2 Li Wei: bot.py"]);
    assert!(!dir.path("class/li-wei-2").exists());
}

#[test]
fn importing_again_keeps_labels_and_touches_only_new_work() {
    let dir = Workdir::new();
    dir.write("roster.csv", "id,name\n1,Ada\n2,Bo\n3,Cy\n4,Di\n");
    let first = [
        ("ada_1_10_bot.py", "1"),
        ("bo_2_20_bot.py", "1"),
        ("di_4_40_bot.py", "1"),
    ];
    dir.write("first.zip", zip(&first));
    let second = [
        ("ada_1_10_bot.py", "1"),
        ("bob_LATE_2_21_bot-1.py", "2"),
        ("cy_LATE_3_30_bot.py", "2"),
    ];
    dir.write("second.zip", zip(&second));
    let names = || {
        let rows = dir.rows("class/imported.csv").into_iter();
        Vec::from_iter(rows.map(|row| [row["label"].clone(), row["alias"].clone()]))
    };
    dir.run("import first.zip --out class --roster roster.csv")
        .exits(0);
    let before = names();
    dir.write("class/ada-1/bot.py", "mended");
    for download in ["second.zip", "first.zip"] {
        dir.run(&format!("import {download} --out class"))
            .exits(0)
            .says("kept from an earlier");
        assert_eq!(names(), before);
        assert_eq!(
            students(&dir),
            [
                "1 Ada: bot.py",
                "2 Bo late: bot.py",
                "3 Cy late: bot.py",
                "4 Di: bot.py"
            ]
        );
        assert_eq!(
            dir.read("class/ada-1/bot.py") + &dir.read("class/bo-2/bot.py"),
            "mended2"
        );
    }
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let dir = Workdir::new();
    dir.write("download/ada_1_1_bot.py", "");
    dir.write("one/bot.py", "");
    dir.write("cut.zip", "PK");
    dir.write("papers/a.pdf", "");
    dir.write("twice.csv", "id,name\n1,A\n1,B\n");
    dir.write("gap.csv", "id,name\n1,A\n,B\n");
    dir.write("comma.csv", "name,id\nByron, Ada,1\n");
    dir.write("rounded.csv", "id,name\n1.23457E+11,A\n");
    dir.write("quote.csv", "id,name\n1,\"A\n2,B\n");
    dir.write("names.csv", "name\nA\n");
    for (args, cause) in [
        ("cut.zip --out class", "not a whole zip file"),
        ("one --out class", "one bot, not a class"),
        ("papers --out class", "holds no submissions"),
        ("download --out one", "holds other files"),
        ("download --out download/class", "is inside download"),
        ("download --out class --due 2027-03-01", "has none"),
        ("download --out class --starter papers", "holds no code"),
        (
            "download --out class --roster twice.csv",
            "line 3: the id `1` is there twice",
        ),
        (
            "download --out class --roster gap.csv",
            "line 3: `id` is empty",
        ),
        (
            "download --out class --roster comma.csv",
            "line 2: the row is longer",
        ),
        (
            "download --out class --roster rounded.csv",
            "has rounded the id",
        ),
        (
            "download --out class --roster quote.csv",
            "line 2: a quote is not closed",
        ),
        ("download --out class --roster names.csv", "a column `id`"),
    ] {
        dir.run(&format!("import {args}")).exits(2).says(cause);
        assert!(!dir.path("class").exists());
    }
}
