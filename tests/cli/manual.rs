//! Runs the manual's examples and follows its links, so that they cannot go out of date.

use std::fs;

use serde_json::Value;

use crate::support::{Workdir, repo};

/// The page's code blocks in this language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = fs::read_to_string(repo(page)).unwrap();
    let blocks = page.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

/// A transcript's line, less the one field that varies.
fn timeless(line: &str) -> (&str, Value) {
    let mut message: Value = serde_json::from_str(&line[2..]).unwrap();
    message.as_object_mut().unwrap().remove("time_left_ms");
    (&line[..1], message)
}

#[test_with::executable(python3)]
#[test]
fn the_protocol_pages_bot_plays_its_transcripts() {
    let transcripts = blocks("protocol.md", "console");
    assert_eq!(transcripts.len(), 2);
    for transcript in transcripts {
        let dir = Workdir::new();
        dir.write("bot.py", &blocks("protocol.md", "python")[0]);
        let (command, shown) = transcript
            .strip_prefix("$ ")
            .unwrap()
            .split_once("\n$ cat talk.txt\n")
            .unwrap();
        dir.paste(command).exits(0);
        let talk = dir.read("talk.txt");
        let (head, tail) = shown.split_once("...\n").unwrap();
        let (real, mut checked) = (talk.lines().map(timeless).collect::<Vec<_>>(), 0);
        for (part, start) in [(head, 0), (tail, real.len() - tail.lines().count())] {
            for (line, real) in part.lines().zip(&real[start..]) {
                assert_eq!(&timeless(line), real);
                checked += 1;
            }
        }
        assert!(checked >= 7);
    }
}

#[test]
fn the_schemas_are_those_of_the_wire_types() {
    let dir = Workdir::new();
    for name in [
        "ready",
        "pentocity-message",
        "pentocity-answer",
        "pipedream-message",
        "pipedream-answer",
    ] {
        let kept = fs::read_to_string(repo(&format!("docs/schemas/{name}.json"))).unwrap();
        let advice = format!("run `tilejudge schema {name} > docs/schemas/{name}.json`");
        assert_eq!(
            dir.run(&format!("schema {name}")).exits(0).stdout,
            kept,
            "{advice}"
        );
    }
}

#[test_with::executable(python3)]
#[test]
fn the_example_generators_deal() {
    let dir = Workdir::new();
    for (language, file, generator) in [
        ("text", "a.txt", "a.txt"),
        ("toml", "a.toml", "a.toml"),
        ("python", "a.py", "exec:a.py"),
    ] {
        let examples = blocks("docs/generators.md", language);
        assert_eq!(examples.len(), 2, "{language}");
        for (example, game) in examples.iter().zip(["pentocity", "pipedream"]) {
            dir.write(file, example);
            let dealt = dir
                .run(&format!(
                    "generate {game} --generator {generator} --seed 1 --count 300"
                ))
                .exits(0);
            assert_eq!(dealt.stdout.lines().count(), 300);
        }
    }
}

#[cfg(unix)]
#[test_with::executable(python3)]
#[test]
fn a_guides_commands_run_in_order() {
    for page in ["docs/writing-a-bot.md", "docs/improving.md"] {
        let dir = Workdir::new();
        let step = "examples/tutorial/pipedream/step1.py";
        dir.write(step, fs::read(repo(step)).unwrap());
        let commands = blocks(page, "sh").concat().replace("1-20", "1-2");
        assert!(commands.lines().count() > 5, "{page}");
        for command in commands.lines() {
            // Two deals show that a comparison runs.
            let is_comparison = command.starts_with("tilejudge compare");
            let limit = if is_comparison { "--max-games 2" } else { "" };
            dir.shell(&format!("{command} {limit}")).exits(0);
        }
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let mut words = heading.trim_start_matches('#').trim().to_lowercase();
    words.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
    words.replace(' ', "-")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_and_every_page_is_in_the_readme() {
    let readme = fs::read_to_string(repo("README.md")).unwrap();
    let mut pages = ["README.md", "CHANGELOG.md", "protocol.md"]
        .map(String::from)
        .to_vec();
    for entry in fs::read_dir(repo("docs")).unwrap() {
        let page = format!("docs/{}", entry.unwrap().file_name().display());
        if page.ends_with(".md") {
            assert!(readme.contains(&page), "README.md does not list {page}");
            pages.push(page);
        }
    }
    let mut broken = Vec::new();
    for page in &pages {
        let path = repo(page);
        let text = fs::read_to_string(&path).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        let rests = prose.split("](").skip(1);
        let links = rests.filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => path.clone(),
                _ => path.with_file_name(file),
            };
            let has_heading = |text: String| {
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                headings.any(|line| anchor(line) == heading)
            };
            let is_found = match heading {
                "" => target.exists(),
                _ => fs::read_to_string(target).is_ok_and(has_heading),
            };
            if !is_found {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
