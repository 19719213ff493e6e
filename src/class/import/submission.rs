//! From one student's uploads to the files of their folder.

use anyhow::{Result, bail};

use super::archive;
use super::download::Download;
use super::files::{self, File, Files, Intake, is_code};
use super::starter::Starter;
use super::systems::{Submission, System};
use crate::entrants::files::refuse_notebook;
use crate::entrants::{self, MANIFEST};
use crate::text;

/// A line names this many files, and gives this many notes.
const MOST_NAMED: usize = 4;

/// A student's files, and a line that says what they are.
pub fn assemble(
    download: &mut Download,
    system: System,
    submission: &Submission,
    starter: Option<&Starter>,
) -> Result<(Files, String)> {
    let mut intake = Intake::default();
    let mut uploads = Vec::new();
    for upload in &submission.uploads {
        let read = download.read(upload.index, &upload.path, &mut intake)?;
        let order = upload.order;
        uploads.extend(read.map(|(path, file)| (path, File { order, ..file })));
    }
    let mut files = Files::new();
    for (path, file) in &uploads {
        let restored = match system {
            System::Canvas => without_copy_number(path, &uploads),
            _ => path.clone(),
        };
        // Data may be numbered on purpose, so it keeps both names.
        let is_work = is_code(path) || archive::is_archive(path) || path.ends_with(".ipynb");
        if restored != *path && !is_work {
            files.insert(path.clone(), file.clone());
        }
        files::add_if_later(&mut files, restored, file.clone());
    }
    drop(uploads);
    let mut files = archive::unpack(files, &mut intake)?;

    if let Some(name) = files
        .keys()
        .find(|name| entrants::is_manifest(name))
        .cloned()
    {
        files::rename(&mut files, &name, MANIFEST.into());
    }
    starter.inspect(|starter| starter.set_aside(&mut files));
    let mut names: Vec<String> = files.keys().cloned().collect();
    names.sort_by_key(|path| !is_code(path));
    let advice = names
        .iter()
        .find_map(|path| refuse_notebook(path.as_ref()).err());
    let has_notebook = advice.is_some();
    let has_code = names.iter().any(|path| is_code(path));
    let mut line = vec![text::some_of(&names, MOST_NAMED, ", ")];
    if !intake.notes.is_empty() {
        line.push(text::some_of(&intake.notes, MOST_NAMED, "; "));
    }
    if names.is_empty() {
        line[0] = "the submission is empty".into();
    } else if !has_code && !has_notebook {
        line[0] = format!("no program was sent, only {}", line[0]);
    }
    line.extend(advice.map(|advice| advice.to_string()));
    if !has_code {
        bail!("{}", line[usize::from(has_notebook)..].join("; "));
    }
    line.extend(
        starter
            .into_iter()
            .flat_map(|starter| starter.complete(&mut files)),
    );
    Ok((files, line.join("; ")))
}

/// Canvas turns a second `bot.py` into `bot-1.py`. A name that the code uses is the real one.
fn without_copy_number(path: &str, uploads: &[(String, File)]) -> String {
    let is_used = || (uploads.iter()).any(|(other, file)| is_code(other) && file.contains(path));
    let restored = path.rsplit_once('-').and_then(|(head, tail)| {
        let (number, extension) = tail.split_at(tail.find('.').unwrap_or(tail.len()));
        let is_number = number
            .parse::<u8>()
            .is_ok_and(|n| n > 0 && n.to_string() == number);
        (is_number && !head.is_empty() && !is_used()).then(|| format!("{head}{extension}"))
    });
    restored.unwrap_or_else(|| path.into())
}
