//! `report --fill`, and teams in the gradebook.

use crate::downloads::{GREEDY, RANDOM};
use crate::grading::{add_staff_columns, gradebook, graded_class, remove_game, rubric};
use crate::support::{Workdir, utf16};

/// The upload for an export.
fn fill(dir: &Workdir, export: impl AsRef<[u8]>, flags: &str) -> Vec<u8> {
    dir.write("export.csv", export);
    dir.run(&format!("report run --fill export.csv {flags}"))
        .exits(0);
    std::fs::read(dir.path("run/upload.csv")).unwrap()
}

#[test]
fn only_the_grades_differ_from_the_export() {
    let dir = graded_class();
    add_staff_columns(&dir, &[("Ada", "7.25,"), ("88002", "3,")]);
    let canvas = "Student,ID,Section,\"Quiz, one (1)\",Bots (2),Total\n\
        \x20   Points Possible,,,10.00,12.00,(read only)\n\
        \"Byron, Ada\",007,\"A\", 88002 ,<ADA>,\"two\n\"\"lines\"\"\"\n\
        \n\
        \"Núñez, José\",88002,A,=1,\"<JOSE>\",\n\
        \"Student, Test\",99,A,,4,\n\
        \"Absent, Cy\",88004,A<CY>";
    let with = |[ada, jose, cy]: [&str; 3]| {
        (canvas.replace("<ADA>", ada).replace("<JOSE>", jose)).replace("<CY>", cy)
    };
    let forms: [fn(String) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("Grades\n\n{}", text.replace(',', ";")).into(),
        |text| utf16(&text.replace(',', "\t")),
        |text| {
            utf16(&text)
                .chunks(2)
                .flat_map(|unit| [unit[1], unit[0]])
                .collect()
        },
    ];
    for form in forms {
        let upload = fill(&dir, form(with(["", "1.00", ""])), "--column bots");
        assert_eq!(upload, form(with(["7.25", "3", ",,0"])));
    }

    let upload = fill(
        &dir,
        "Student,ID,Bots\nAda Byron,7,1\nCy Absent,88004,EX\n",
        "--column bots",
    );
    assert_eq!(
        upload,
        b"Student,ID,Bots\nAda Byron,7,7.25\nCy Absent,88004,EX\n"
    );

    dir.write("export.csv", with(["", "1.00", ""]));
    remove_game(&dir, "cy-absent-88004");
    dir.run("report run --fill export.csv --column Bots")
        .exits(0)
        .says("no row of the export is for: =Bo <b> (88003)")
        .says("no grade yet: Cy Absent (88004)")
        .says("Test (99)")
        .says("had another grade for: José Núñez (88002) (1.00)")
        .says("Wrote 2 grades");
    dir.write("run/upload.csv", "mine");
    dir.run("report run --fill export.csv --column Bots")
        .exits(2)
        .says("did not write it");
}

#[test]
fn an_export_that_could_be_misread_is_refused() {
    let dir = graded_class();
    for (export, cause) in [
        ("id,Bits\n007,\n", "did you mean `bits`"),
        ("id,Bots (1),Bots (2)\n007,,\n", "give its whole name"),
        ("id,Bots\n7,\n", "no column holds the students' ids"),
        (
            "id,name,Bots\n007,Cy Absent,\n",
            "no column holds the students' ids",
        ),
        (
            "id,sis id,Bots\n007,88002,\n88002,007,\n",
            "choose with --id-column",
        ),
        ("id,Bots\n007,\"1\"0\n", "line 2: a cell goes on"),
    ] {
        dir.write("export.csv", export);
        dir.run("report run --fill export.csv --column Bots")
            .exits(2)
            .says(cause);
        assert!(!dir.path("run/upload.csv").exists());
    }
    let upload = fill(
        &dir,
        "id,sis id,Bots\n88004,007,\n007,88004,",
        "--column Bots --id-column 'SIS ID'",
    );
    assert!(upload.ends_with(b"\n007,88004,0"));
}

#[test]
fn moodle_takes_back_its_worksheet_and_its_folders() {
    let dir = Workdir::new();
    dir.write(
        "download/Ada Byron_12_assignsubmission_file/bot.toml",
        GREEDY,
    );
    dir.write("download/Bo Chen_13_assignsubmission_file/bot.toml", RANDOM);
    dir.write("rubric.toml", rubric("-1000", "-999"));
    dir.write("download/Red_14_assignsubmission_file/bot.toml", RANDOM);
    dir.run("import download --out class").exits(0);
    dir.run("tournament pipedream --sandbox=false --bots-from class --seeds 1 --rubric rubric.toml --out run")
        .exits(0);
    add_staff_columns(&dir, &[("Bo Chen", "2.5,\"=Good, \"\"but\"\"\"")]);
    let english = "Identifier,\"Full name\",Grade,\"Maximum Grade\",\"Feedback comments\"\n\
        \"Participant 12\",\"Ada Byron\",<A>,10.00,old\n\"Participant 13\",\"Bo Chen\",<B>,10.00,<C>\n";
    let german = "ID;Name;Grade;Bestwertung;Kommentar\n\
        Teilnehmer/in12;Ada Byron;<A>;10,00;old\nTeilnehmer/in13;Bo Chen;<B>;10,00;<C>\n\
        Teilnehmer/in14;Not in team Red;;10,00;\n";
    for (sheet, flags, grade) in [
        (english, "", "2.5"),
        (german, " --comment-column Kommentar", "2,5"),
    ] {
        let with =
            |[a, b, c]: [&str; 3]| sheet.replace("<A>", a).replace("<B>", b).replace("<C>", c);
        let upload = fill(&dir, with([""; 3]), &format!("--column Grade{flags}"));
        assert_eq!(
            String::from_utf8(upload).unwrap(),
            with(["10", grade, "\"'=Good, \"\"but\"\"\""])
        );
    }
    dir.run("report run --per-bot feedback --download-names")
        .exits(0);
    assert!(
        dir.read("feedback/Bo Chen_13_assignsubmission_file/index.html")
            .contains("=Good")
    );
}

#[test]
fn each_member_of_a_team_has_a_row_and_the_grade() {
    let dir = Workdir::new();
    dir.write("canvas/byronada_007_1_bot.toml", GREEDY);
    dir.write("canvas/absentcy_9_2_bot.toml", RANDOM);
    dir.write(
        "roster.csv",
        "id,name,team,Bots\n007,Ada Byron,Red,\n008,Bo Chen,Red,\n9,Cy Absent,,\n",
    );
    dir.write("rubric.toml", rubric("-1000", "-999"));
    dir.run("import canvas --out class --roster roster.csv")
        .exits(0);
    dir.run("tournament pipedream --sandbox=false --bots-from class --seeds 1 --rubric rubric.toml --out run")
        .exits(0);
    let book = gradebook(&dir, "id");
    for column in ["bot", "team", "grade", "alias", "rank"] {
        assert_eq!(book["007"][column], book["008"][column]);
    }
    assert_eq!((&*book["008"]["team"], &*book["9"]["rank"]), ("Red", "2"));

    add_staff_columns(&dir, &[("Bo Chen", "4,Did little")]);
    // A spreadsheet drops the zeros.
    dir.write(
        "run/standings.csv",
        dir.read("run/standings.csv").replace(",00", ","),
    );
    for _ in 0..2 {
        dir.run("report run --fill roster.csv --column Bots --per-bot feedback")
            .exits(0)
            .says("only the feedback has those for: Bo Chen");
        let rows = dir.rows("run/upload.csv");
        assert_eq!(
            Vec::from_iter(rows.iter().map(|row| &*row["Bots"])),
            ["10", "4", "10"]
        );
    }
    let page = dir.read(&format!("feedback/{}/index.html", book["007"]["bot"]));
    assert!(
        page.contains("Ada Byron") && page.contains("4.00</strong>, set by the staff. Did little")
    );
}
