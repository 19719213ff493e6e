//! `import` over a term: attempts, deadlines, teams and rosters.

use std::io::{Cursor, Write};
use std::time::{Duration, SystemTime};

use crate::downloads::{GREEDY, zip};
use crate::support::{Ran, Workdir, repo};

/// A bot that `import` takes for one, and that a test can tell from others.
fn bot(mark: &str) -> String {
    format!("{{'action': 'ready'}} # {mark}")
}

/// For each student: the status, the label, the id, and the mark of the bot in their folder.
fn describe(dir: &Workdir, ran: Ran) -> Vec<String> {
    let json = ran.exits(0).json();
    let describe = |row: &serde_json::Value| {
        let [status, label, id] = ["status", "label", "id"].map(|key| row[key].as_str().unwrap());
        let code = std::fs::read_to_string(dir.path(&format!("class/{label}/bot.py")));
        let mark = code.unwrap_or_default().replace(&bot(""), " ");
        let late = if row["late"] == true { " late" } else { "" };
        format!("{status} {label} {id}{mark}{late}")
    };
    json["students"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

fn import(dir: &Workdir, args: &str) -> Vec<String> {
    describe(dir, dir.run(&format!("import --out class --json {args}")))
}

#[test]
fn every_attempt_is_kept_and_staff_choose_which_counts() {
    let dir = Workdir::new();
    dir.write("first/ada_1_10_bot.py", bot("first"));
    dir.write("first/bo_2_20_hw1_v1.zip", zip(&[("bot.py", bot("v1"))]));
    dir.write("first/bo_2_21_hw1_v2.zip", zip(&[("hw/bot.py", bot("v2"))]));
    assert_eq!(
        import(&dir, "first"),
        ["ok ada-1 1 first", "problem bo-2 2 v2"]
    );
    dir.write("late/ada_LATE_1_30_report.pdf", "words");
    dir.run("import late --out class")
        .says("only report.pdf")
        .says("attempt 2 (hw1_v1.zip)");
    assert_eq!(dir.read("class/.attempts/4/report.pdf"), "words");
    assert_eq!(
        import(&dir, "--attempt bo-2=2"),
        ["problem ada-1 1 first", "ok bo-2 2 v1"]
    );
    dir.run("import --out class --attempt ada-1=2")
        .exits(2)
        .says("[1, 4]");
    import(&dir, "--attempt ada-1=1");
    assert_eq!(import(&dir, "first"), ["ok ada-1 1 first", "ok bo-2 2 v1"]);
    dir.write("next/bo_LATE_2_40_bot.py", bot("next"));
    assert_eq!(import(&dir, "next")[1], "ok bo-2 2 next late");
}

#[test]
fn an_older_moodle_download_does_not_replace_a_newer() {
    let dir = Workdir::new();
    for (name, day) in [("old", 1), ("new", 2), ("twin", 2)] {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let date = zip::DateTime::from_date_and_time(2027, 3, day, 0, 0, 0).unwrap();
        let options = zip::write::SimpleFileOptions::default().last_modified_time(date);
        writer
            .start_file("Ada B_7_assignsubmission_file/bot.py", options)
            .unwrap();
        writer.write_all(bot(name).as_bytes()).unwrap();
        dir.write(
            &format!("{name}.zip"),
            writer.finish().unwrap().into_inner(),
        );
    }
    import(&dir, "new.zip");
    assert_eq!(import(&dir, "old.zip"), ["ok ada-b-7 7 new"]);
    assert_eq!(import(&dir, "twin.zip"), ["problem ada-b-7 7 twin"]);
    assert_eq!(
        dir.rows("class/imported.csv")[0]["download_folder"],
        "Ada B_7_assignsubmission_file"
    );
}

#[test]
fn gradescope_counts_the_active_attempt_against_a_local_deadline() {
    let dir = Workdir::new();
    let times = ["2027-03-02 05:26:00.5 Z", "2027-03-02 09:00:00 Z"];
    for (export, active) in [("before", 1), ("after", 0)] {
        dir.write(&format!("{export}/submission_{active}/bot.py"), bot(export));
        let (time, other) = (times[active], times[1 - active]);
        let metadata = format!(
            "submission_{active}:\n  :submitters:\n  - {{':name': Li, ':sid': 2}}\n  - {{':name': Ada, ':sid': 1}}\n  \
             :created_at: {time}\n  :history:\n  - :created_at: {other}\n"
        );
        dir.write(&format!("{export}/submission_metadata.yml"), metadata);
    }
    let mut local = dir.command("import before --out class --json --due '2027-03-01 23:59'");
    let first = describe(&dir, Ran::from(local.env("TZ", "PST8")));
    assert_eq!(
        first,
        ["ok ada-li 1 before late", "ok ada-li 2 before late"]
    );
    for export in ["after", "before"] {
        assert_eq!(
            import(&dir, export),
            ["ok ada-li 1 after", "ok ada-li 2 after"]
        );
    }
    assert_eq!(
        import(&dir, "--due '2027-03-01 21:25 -08:00'")[0],
        "ok ada-li 1 after late"
    );
}

#[test]
fn a_team_is_one_entrant_whoever_uploads() {
    let dir = Workdir::new();
    dir.write(
        "roster.csv",
        "id,name,group\n11,Ada Byron,Red\n12,Bo Chen,Blue_2\n13,Cy Diaz,ｒed.\n14,Di Eze,Blue_2\n",
    );
    dir.write("moodle/Red_12_assignsubmission_file/bot.py", bot("red"));
    assert_eq!(
        import(&dir, "moodle --roster roster.csv"),
        [
            "missing blue-2 12",
            "missing blue-2 14",
            "ok red 11 red",
            "ok red 13 red"
        ]
    );
    dir.write("first/blue_2_12_50_bot.py", bot("one"));
    dir.write("second/blue_2_14_51_bot.py", bot("two"));
    import(&dir, "first");
    assert_eq!(
        import(&dir, "second")[..2],
        ["ok blue-2 12 two", "ok blue-2 14 two"]
    );
    let rows = dir.rows("class/imported.csv");
    assert!(rows[0]["alias"] == rows[1]["alias"] && rows[1]["alias"] != rows[2]["alias"]);
}

#[test]
fn a_team_is_a_problem_until_the_roster_names_it() {
    let dir = Workdir::new();
    dir.write(
        "roster.csv",
        "id,name,squad\n1,Ada Byron,Red\n2,Bo Chen,Red\n",
    );
    dir.write("canvas/red_1_50_bot.py", bot("red"));
    assert_eq!(
        import(&dir, "canvas --roster roster.csv"),
        ["problem ada-byron-1 1 red", "missing bo-chen-2 2"]
    );
    assert_eq!(
        import(&dir, "--team-column Squad"),
        ["ok red 1 red", "ok red 2 red"]
    );
    assert!(!dir.path("class/ada-byron-1").exists());
}

#[test]
fn canvas_s_export_of_groups_is_a_roster() {
    let dir = Workdir::new();
    let header = "name,canvas_user_id,user_id,login_id,group_name";
    dir.write(
        "groups.csv",
        format!("{header}\n\"Byron, Ada\",1,,ab,Red\n\"Chen, Bo\",2,,bc,Red\n"),
    );
    dir.write("canvas/red_1_50_bot.py", bot("red"));
    dir.run("import canvas --out class --roster groups.csv")
        .exits(0)
        .says("(Byron, Ada & Chen, Bo)");
    assert_eq!(import(&dir, ""), ["ok red 1 red", "ok red 2 red"]);
}

#[test]
fn a_worksheet_in_any_language_is_a_roster() {
    for (header, flags) in [
        ("ID", ""),
        (
            "Kennung",
            "--id-column kennung --name-column 'Vollständiger Name'",
        ),
    ] {
        let dir = Workdir::new();
        dir.write("roster.csv", format!("{header};Vollständiger Name\nTeilnehmer/in4711;Jürgen Weiß\nTeilnehmer/in12;Eva Roth\n"));
        dir.write(
            "download/Jürgen Weiß_4711_assignsubmission_file/bot.py",
            bot("j"),
        );
        dir.write("download/Rot_12_assignsubmission_file/bot.py", bot("team"));
        import(&dir, &format!("download --roster roster.csv {flags}"));
        let students = import(&dir, "download");
        let has = |line: &str| students.iter().any(|it| it.ends_with(line));
        assert!(
            has("ok jurgen-weiss-teilnehmer-in4711 Teilnehmer/in4711 j"),
            "{students:?}"
        );
        assert!(
            has(" Teilnehmer/in12") && has("problem rot-12 12 team"),
            "{students:?}"
        );
    }
}

#[test]
fn nobody_is_merged_or_doubled() {
    let dir = Workdir::new();
    dir.write("hw1-submissions/hw1-ada/bot.py", bot("first"));
    import(&dir, "hw1-submissions");
    dir.write("late/hw1-ada/bot.py", bot("second"));
    assert_eq!(import(&dir, "late"), ["ok ada ada second"]);
    dir.write("odd/redo-ada/bot.py", bot("third"));
    assert_eq!(import(&dir, "odd"), ["problem ada ada second"]);
    dir.write("odder/ada_late/bot.py", bot("fourth"));
    assert_eq!(import(&dir, "odder"), ["problem ada ada second"]);

    for name in ["hw_1_2_ada.py", "hw_1_2_li.py"] {
        dir.write(&format!("plain/{name}"), bot(name));
    }
    dir.write("plain/hw_1_2_li (1).py", bot("again"));
    dir.run("import plain --out other")
        .says("3 students")
        .says("1 with a problem");
    for name in ["a_1_10_bot.py", "a_1_11_more.py", "solution/bot.py"] {
        dir.write(&format!("mixed/{name}"), bot(name));
    }
    dir.run("import mixed --out third")
        .exits(2)
        .says("except for solution/");
}

#[test]
fn an_import_excludes_others_and_one_that_was_cut_short_is_finished_first() {
    let dir = Workdir::new();
    dir.write("download/ada_1_10_bot.py", bot("a"));
    import(&dir, "download");
    let lock = std::fs::File::open(dir.path("class/.lock")).unwrap();
    lock.lock().unwrap();
    dir.run("import download --out class")
        .exits(2)
        .says("another tilejudge process");
    lock.unlock().unwrap();

    // As a kill leaves it, between taking away the old folder and putting the new one there.
    dir.write("class/.unfinished", "");
    std::fs::remove_dir_all(dir.path("class/ada-1")).unwrap();
    dir.run("check pipedream --bots-from class --sandbox=false")
        .exits(2)
        .says("cut short");
    assert_eq!(import(&dir, ""), ["ok ada-1 1 a"]);
    assert!(!dir.path("class/.unfinished").exists());
}

#[test]
fn a_released_class_takes_a_new_import() {
    let dir = Workdir::new();
    dir.copy_in(&repo("tests/formats/v1/folders"));
    let before = dir.rows("class/imported.csv");
    dir.write("late/adabyron_LATE_1001_9_bot.py", bot("new"));
    assert_eq!(
        import(&dir, "late"),
        ["ok adabyron-1001 1001 new late", "ok bochen-1002 1002 late"]
    );
    let after = dir.rows("class/imported.csv");
    assert_eq!(
        (&after[0]["alias"], &after[1]["digest"]),
        (&before[0]["alias"], &before[1]["digest"])
    );
    import(&dir, "--attempt adabyron-1001=1");
    assert_eq!(
        dir.rows("class/imported.csv")[0]["digest"],
        before[0]["digest"]
    );
    dir.run("tournament --resume --out exam")
        .exits(0)
        .says("0 games to play");
}

#[test]
fn a_name_that_returns_under_another_id_is_a_problem() {
    let dir = Workdir::new();
    dir.write("first/byronada_01_10_bot.py", bot("first"));
    dir.write("late/Ada Byron/bot.py", bot("late"));
    import(&dir, "first");
    assert_eq!(import(&dir, "late")[0], "problem ada-byron Ada Byron late");
    dir.write("roster.csv", "id,name\n1,Ada Byron\n");
    let students = import(&dir, "--roster roster.csv");
    assert!(
        students.len() == 1 && students[0].ends_with("byronada-01 1 late"),
        "{students:?}"
    );
}

#[test]
fn an_attempt_does_not_become_the_later_by_being_seen_again() {
    let dir = Workdir::new();
    let first = [
        ("ada_1_10_bot.py", bot("first")),
        ("ada_1_11_bot-1.py", bot("again")),
    ];
    dir.write("canvas.zip", zip(&first));
    dir.write("roster.csv", "id,name\n1,Ada\n");
    assert_eq!(
        import(&dir, "canvas.zip --roster roster.csv"),
        ["ok ada-1 1 again"]
    );
    // One student's folders are not a class.
    dir.write("mail/Ada/bot.py", bot("mail"));
    assert_eq!(import(&dir, "mail"), ["ok ada-1 1 mail"]);
    assert_eq!(import(&dir, "canvas.zip"), ["ok ada-1 1 mail"]);
    dir.write("more/Ada/code/agent.py", bot("more"));
    dir.write("more/Ada/data/w.json", "");
    assert_eq!(import(&dir, "more"), ["ok ada-1 1"]);
}

#[test]
fn numbers_of_another_moodle_assignment_do_not_tell_namesakes_apart() {
    let dir = Workdir::new();
    let rows = "Participant 1,Ada B,n/a\nParticipant 2,Li Wei,n/a\nParticipant 3,Li Wei,-";
    dir.write("roster.csv", format!("Identifier,Full name,Group\n{rows}"));
    for (round, ada) in [("first", 1), ("second", 4)] {
        dir.write(
            &format!("{round}/Ada B_{ada}_assignsubmission_file/bot.py"),
            bot(round),
        );
        dir.write(
            &format!("{round}/Li Wei_3_assignsubmission_file/bot.py"),
            bot(round),
        );
    }
    let first = import(&dir, "first --roster roster.csv");
    assert_eq!(first[2], "ok li-wei-participant-3 Participant 3 first");
    let second = import(&dir, "second");
    assert!(second.contains(&first[2]), "{second:?}");
    assert!(
        second.contains(&"problem li-wei-3 3 second".into()),
        "{second:?}"
    );
}

#[test]
fn a_later_round_s_copy_of_the_same_work_leaves_a_run_s_late_mark() {
    let dir = Workdir::new();
    dir.write("first/ada_LATE_1_10_bot.toml", crate::downloads::RANDOM);
    dir.write("second/ada_1_20_bot.toml", crate::downloads::RANDOM);
    import(&dir, "first");
    dir.run(
        "tournament pipedream --sandbox=false --bots-from class --seeds 1 --logs none --out run",
    )
    .exits(0);
    assert_eq!(import(&dir, "second"), ["ok ada-1 1"]);
    dir.run("report run --update-students").exits(0);
    assert_eq!(dir.rows("run/standings.csv")[0]["late"], "true");
}

#[test]
fn numbered_files_and_a_lone_late_folder_keep_their_senders() {
    let dir = Workdir::new();
    for team in ["1", "2"] {
        dir.write(
            &format!("teams/Team ({team}).zip"),
            zip(&[("bot.py", bot(team))]),
        );
    }
    dir.run("import teams --out other").says("2 ok");
    dir.write("hw1-submissions/hw1-ada/bot.py", bot("first"));
    import(&dir, "hw1-submissions");
    dir.write("mail/late/hw1-ada/bot.py", bot("second"));
    assert_eq!(import(&dir, "mail"), ["ok ada ada second"]);
}

#[test]
fn namesakes_keep_their_work_and_labels_when_moodle_numbers_them_anew() {
    for roster in [
        "id,name,download id\n1,Li Wei,A\n2,Li Wei,B",
        "Identifier,Full name,Email address\nParticipant A,Li Wei,a@x\nParticipant B,Li Wei,b@x",
    ] {
        let dir = Workdir::new();
        let mut labels = Vec::new();
        for (round, [a, b]) in [("first", ["5", "6"]), ("second", ["6", "2"])] {
            dir.write("roster.csv", roster.replace('A', a).replace('B', b));
            for (number, mark) in [(a, "a"), (b, "b")] {
                let path = format!("{round}/Li Wei_{number}_assignsubmission_file/bot.py");
                dir.write(&path, bot(&format!("{round}-{mark}")));
            }
            let students = import(&dir, &format!("{round} --roster roster.csv"));
            assert_eq!(students.len(), 2, "{students:?}");
            for (line, mark) in students.iter().zip(["a", "b"]) {
                assert!(
                    line.starts_with("ok ") && line.ends_with(&format!("{round}-{mark}")),
                    "{line}"
                );
            }
            let rows = dir.rows("class/imported.csv");
            labels.push([0, 1].map(|at| rows[at]["label"].clone()));
        }
        assert_eq!(labels[0], labels[1]);
    }
}

#[test]
fn a_canvas_group_is_not_taken_for_the_member_whose_name_it_holds() {
    let dir = Workdir::new();
    dir.write("roster.csv", "id,name\n1,Li Wei\n2,Ada King Byron\n");
    dir.write("canvas/delightful_1_9_bot.py", bot("group"));
    dir.write("canvas/byronada_2_10_bot.py", bot("own"));
    assert_eq!(
        import(&dir, "canvas --roster roster.csv"),
        ["ok ada-king-byron-2 2 own", "problem li-wei-1 1 group"]
    );
}

#[test]
fn canvas_s_first_numbers_are_the_ids_unless_that_joins_two_senders() {
    let dir = Workdir::new();
    for name in [
        "ada_1001_501_2027_01",
        "blue_2027_1002_502",
        "red_2027_1003_503",
        "team_1_1004_504",
    ] {
        dir.write(&format!("canvas/{name}_bot.py"), bot(""));
    }
    import(&dir, "canvas");
    let rows = dir.rows("class/imported.csv");
    assert_eq!(
        [0, 1, 2, 3].map(|at| &*rows[at]["id"]),
        ["1001", "1002", "1003", "1004"]
    );
}

#[test]
fn the_last_upload_plays_and_not_a_zip_left_inside_it() {
    let dir = Workdir::new();
    dir.write("canvas/ada_1_10_bot.py", bot("first"));
    dir.write(
        "canvas/ada_1_11_final.zip",
        zip(&[("bot.py", bot("final"))]),
    );
    let old = zip(&[("bot.py", bot("old"))]);
    dir.write(
        "canvas/bo_2_12_hw.zip",
        zip(&[("bot.py", bot("new").into_bytes()), ("hw.zip", old)]),
    );
    assert_eq!(
        import(&dir, "canvas"),
        ["problem ada-1 1 final", "ok bo-2 2 new"]
    );
}

#[test]
fn an_unpacked_moodle_download_does_not_silently_replace_newer_work() {
    let path = "Ada B_7_assignsubmission_file/bot.py";
    let unpack = |dir: &Workdir, name: &str, seconds: u64| {
        let path = format!("{name}/{path}");
        dir.write(&path, bot(name));
        let file = std::fs::File::options().write(true).open(dir.path(&path));
        let time = SystemTime::now() + Duration::from_secs(seconds);
        file.unwrap().set_modified(time).unwrap();
        import(dir, name)
    };
    let dir = Workdir::new();
    unpack(&dir, "old", 10);
    assert_eq!(unpack(&dir, "new", 20), ["ok ada-b-7 7 new"]);
    assert_eq!(unpack(&dir, "old", 30), ["problem ada-b-7 7 new"]);
    assert_eq!(import(&dir, "--attempt ada-b-7=2"), ["ok ada-b-7 7 new"]);

    let dir = Workdir::new();
    dir.write("new.zip", zip(&[(path, bot("new"))]));
    import(&dir, "new.zip");
    assert_eq!(unpack(&dir, "new", 10), ["ok ada-b-7 7 new"]);
    assert_eq!(unpack(&dir, "old", 20), ["problem ada-b-7 7 old"]);
}

#[test]
fn an_earlier_round_s_deadline_does_not_silently_make_work_late() {
    for (assignment, senders) in [("hw2", &["ada"][..]), ("hw1", &["ada", "bo"])] {
        let dir = Workdir::new();
        let send = |download: &str, assignment: &str, who: &str, day: &str| {
            let name = format!("{assignment}_{who}_attempt_2027-03-{day}-10-00-00");
            dir.write(&format!("{download}/{name}_bot.py"), bot(download));
            dir.write(
                &format!("{download}/{name}.txt"),
                format!("Name: {who} ({who})"),
            );
        };
        send("first", "hw1", "ada", "01");
        send("first", "hw1", "bo", "01");
        import(&dir, "first --due 2027-03-01");
        send("late", "hw1", "ada", "02");
        send("late", "hw1", "cy", "02");
        assert_eq!(import(&dir, "late")[0], "ok ada ada late late");
        for who in senders {
            send("second", assignment, who, "08");
        }
        assert_eq!(import(&dir, "second")[0], "problem ada ada second late");
        dir.run("import --out class").says("this round's --due");
        assert_eq!(import(&dir, "--due 2027-03-08")[0], "ok ada ada second");
    }
}

#[test]
fn two_archives_are_two_attempts_though_the_bots_file_was_renamed() {
    let dir = Workdir::new();
    dir.write("canvas/bo_2_20_v1.zip", zip(&[("agent.py", bot("v1"))]));
    dir.write("canvas/bo_2_21_v2.zip", zip(&[("bot.py", bot("v2"))]));
    assert_eq!(import(&dir, "canvas"), ["problem bo-2 2 v2"]);
    assert_eq!(import(&dir, "--attempt bo-2=2"), ["ok bo-2 2 v2"]);
    assert!(!dir.path("class/bo-2/agent.py").exists());
    dir.write("next/bo_2_30_bot.zip", zip(&[("bot.py", bot("v3"))]));
    dir.write("next/bo_2_31_lib.zip", zip(&[("helpers.py", "")]));
    assert_eq!(import(&dir, "next"), ["ok bo-2 2 v3"]);
    assert!(dir.path("class/bo-2/helpers.py").exists());
}

#[test]
fn a_teams_name_with_another_teams_id_is_a_problem_until_the_grades_are_out() {
    let dir = Workdir::new();
    let roster = "id;Prénom;Nom;team;download id\n1;Ada;Byron;Red;\n2;Bo;Chen;Blue;";
    dir.write("roster.csv", roster);
    dir.write("canvas/red_2_50_bot.toml", GREEDY);
    let statuses = import(&dir, "canvas --roster roster.csv --name-column Prénom+Nom");
    assert_eq!(statuses, ["missing blue 2", "problem red 1"]);
    assert_eq!(dir.rows("class/imported.csv")[0]["name"], "Bo Chen");
    dir.write("rubric.toml", crate::grading::rubric("0", "100"));
    dir.run("tournament pipedream --bots-from class --sandbox=false --seeds 1 --logs none --rubric rubric.toml")
        .exits(0)
        .says("--update-students`): red");
    dir.write("roster.csv", format!("{roster}2"));
    assert_eq!(
        import(&dir, "--roster roster.csv"),
        ["ok blue 2", "missing red 1"]
    );
}

#[test]
fn a_column_that_staff_add_to_the_class_stays() {
    let dir = Workdir::new();
    dir.write("canvas/bo_2_20_bot.py", bot("bo"));
    import(&dir, "canvas");
    let table = dir.read("class/imported.csv").replacen('\n', ",Notes\n", 1);
    dir.write(
        "class/imported.csv",
        format!("{},was ill", table.trim_end()),
    );
    dir.write("canvas/ada_1_10_bot.py", bot("ada"));
    import(&dir, "canvas");
    let rows = dir.rows("class/imported.csv");
    assert_eq!([&rows[0]["Notes"], &rows[1]["Notes"]], ["", "was ill"]);
}

#[test]
fn an_on_time_attempt_with_the_same_files_lifts_the_late_mark() {
    let dir = Workdir::new();
    dir.write("first/ada_1_10_bot.toml", GREEDY);
    dir.write("late/ada_LATE_1_20_bot.toml", GREEDY);
    import(&dir, "first");
    import(&dir, "late");
    dir.run(
        "tournament pipedream --bots-from class --sandbox=false --seeds 1 --logs none --out run",
    )
    .exits(0);
    import(&dir, "--attempt ada-1=1");
    dir.run("report run").exits(0).says("another late mark");
    assert_eq!(dir.rows("run/standings.csv")[0]["late"], "true");
    dir.run("report run --update-students").exits(0);
    assert_eq!(dir.rows("run/standings.csv")[0]["late"], "false");
    dir.write("older/ada_1_15_bot.py", bot("older"));
    assert_eq!(import(&dir, "older"), ["ok ada-1 1"]);
}

#[test]
fn no_grade_goes_out_while_a_corrected_roster_has_a_student_in_the_run_twice() {
    let dir = Workdir::new();
    let roster = "id,name,grade,download id\ns2,Robert Ray,,";
    dir.write("roster.csv", roster);
    dir.write("canvas/bobby_12_10_bot.toml", GREEDY);
    dir.write("rubric.toml", crate::grading::rubric("0", "100"));
    import(&dir, "canvas --roster roster.csv");
    dir.run("tournament pipedream --bots-from class --sandbox=false --seeds 1 --logs none --rubric rubric.toml --out run").exits(0);
    dir.write("roster.csv", format!("{roster}12"));
    import(&dir, "--roster roster.csv");
    let fill = "report run --update-students --fill roster.csv --column grade";
    dir.run(fill).exits(2).says("Robert Ray (s2) is both");
    dir.run("tournament --out run --drop robert-ray-s2")
        .exits(0);
    dir.run(fill).exits(0);
    assert_ne!(dir.rows("run/upload.csv")[0]["grade"], "0");
}
