//! Runs what protocol.md and docs/generators.md show, so that they cannot drift.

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
