//! How each course system names what students send: whose an entry is, and what they called it.

mod blackboard;
mod canvas;
mod folders;
mod gradescope;
mod moodle;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Result, bail, ensure};

pub use canvas::without_copy_number;

use super::archive::{Archive, is_archive};
use super::attempts::{Attempt, Attempts};
use super::files::is_source;
use super::matching::Roster;
use crate::entrants::{MANIFEST, files};
use crate::{process, text};

/// How many folders may wrap a system's download.
const MAX_WRAPPERS: usize = 8;

/// The files and folders at the top of a download. A folder's name ends with `/`.
type Names = BTreeSet<String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
    /// GitHub Classroom's layout, and any other with a folder or a file for each student.
    Folders,
}

impl System {
    /// A Blackboard name can pass for a Canvas one, so Canvas comes last.
    const NAMED: [Self; 4] = [
        Self::Gradescope,
        Self::Moodle,
        Self::Blackboard,
        Self::Canvas,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Canvas => "a Canvas download",
            Self::Moodle => "a Moodle download",
            Self::Blackboard => "a Blackboard download",
            Self::Gradescope => "a Gradescope export",
            Self::Folders => "a folder or a file for each student",
        }
    }

    fn fits(self, name: &str) -> bool {
        match self {
            Self::Canvas => canvas::fits(name),
            Self::Moodle => moodle::NAME.is_match(name),
            Self::Blackboard => blackboard::NAME.is_match(name),
            Self::Gradescope => gradescope::NAME.is_match(name),
            Self::Folders => true,
        }
    }

    /// The system whose layout all the work fits.
    pub fn of(names: &Names) -> Self {
        let fits_all = |system: &Self| {
            names.iter().any(|name| system.fits(name))
                && work_in(names).iter().all(|name| system.fits(name))
        };
        match Self::NAMED.into_iter().find(fits_all) {
            Some(Self::Canvas) if canvas::share_their_numbers(&work_in(names)) => Self::Folders,
            found => found.unwrap_or(Self::Folders),
        }
    }
}

/// What a download has of one attempt.
pub struct Submission {
    pub attempt: Attempt,
    pub uploads: Vec<Upload>,
}

/// A file or a folder at the top of a download.
pub struct Upload {
    pub name: String,
    /// What the student called it. It is empty for their own folder, and for a file that they did not send.
    pub own_name: String,
}

impl Submission {
    fn new(attempt: Attempt, name: &str, own_name: &str) -> Self {
        let (name, own_name) = (name.into(), own_name.into());
        let uploads = vec![Upload { name, own_name }];
        Self { attempt, uploads }
    }
}

/// A download, sorted into attempts.
pub struct Download {
    pub archive: Archive,
    pub system: System,
    /// In order of account.
    pub submissions: Vec<Submission>,
    /// The files and folders that are nobody's.
    pub strays: Names,
    /// Why a folder was not imported, by the number of an attempt of the student whose it may be.
    pub held_back: HashMap<usize, String>,
}

impl Download {
    pub fn open(path: &Path, roster: &Roster, earlier: &Attempts) -> Result<Self> {
        let mut archive = Archive::open(path)?;
        let known = folders::Known::new(roster, earlier);
        let real = process::canonicalize(path)?;
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        let mut title = name.trim_end_matches(".zip").to_owned();
        while let Some(wrapper) = only_folder(&archive.names_in(""))
            && wraps_class(&archive, &wrapper, &title, &known)
        {
            archive.enter(&wrapper);
            title = wrapper.trim_end_matches('/').into();
        }
        let names = archive.names_in("");
        let system = System::of(&names);
        let mut entries = match system {
            System::Canvas => canvas::entries(&names, roster),
            System::Moodle => moodle::entries(&names),
            System::Blackboard => blackboard::entries(&mut archive, &names, &known.prefixes),
            System::Gradescope => gradescope::entries(&mut archive, &names)?,
            System::Folders if is_one_bot(&names) => {
                bail!("{title} holds one bot, not a class: give the download that has everyone's")
            }
            System::Folders => {
                refuse_mixture(&work_in(&names))?;
                known.entries(&work_in(&names), &title)
            }
        };
        ensure!(
            !entries.is_empty(),
            "{} holds no submissions: give the bulk download of Canvas, Moodle, Blackboard, \
             Gradescope or GitHub Classroom, or a folder that holds a folder for each student",
            path.display()
        );
        let mut strays = names;
        strays.remove(gradescope::METADATA);
        for entry in &mut entries {
            strays.remove(&entry.uploads[0].name);
            entry.attempt.system = Some(system);
            entry.attempt.is_unpacked = system == System::Moodle && real.is_dir();
        }
        Ok(Self {
            held_back: match system {
                System::Folders => known.hold_back_lookalikes(&mut entries),
                _ => HashMap::new(),
            },
            submissions: join_attempts(entries),
            archive,
            system,
            strays,
        })
    }

    pub fn has_times(&self) -> bool {
        (self.submissions.iter()).any(|sent| !sent.attempt.time.is_empty())
    }
}

/// Joins the entries that were sent together.
fn join_attempts(entries: Vec<Submission>) -> Vec<Submission> {
    let mut joined = BTreeMap::<_, Submission>::new();
    for entry in entries {
        let (attempt, sender) = (&entry.attempt, &entry.attempt.senders[0]);
        // Canvas numbers files, not attempts: only the mark of lateness tells two attempts apart.
        let which = match attempt.system {
            Some(System::Gradescope) => attempt.source.clone(),
            _ => attempt.time.clone(),
        };
        let who = (sender.account.clone(), sender.name.clone());
        let key = (who, attempt.is_late, which);
        if let Some(whole) = joined.get_mut(&key) {
            whole.attempt.sequence = whole.attempt.sequence.max(attempt.sequence);
            whole.uploads.extend(entry.uploads);
        } else {
            joined.insert(key, entry);
        }
    }
    joined.into_values().collect()
}

/// The names that could be a student's folder or file.
fn work_in(names: &Names) -> Vec<&str> {
    let is_work = |name: &&str| {
        name.ends_with('/') && !["/", "../"].contains(name)
            || is_source(name)
            || is_archive(name)
            || files::is_notebook(name.as_ref())
    };
    names.iter().map(String::as_str).filter(is_work).collect()
}

fn is_one_bot(names: &Names) -> bool {
    let is_entry_point = |name: &str| is_source(name) && files::is_entry_point(name.as_ref());
    (names.iter()).any(|name| name == MANIFEST || name == "src/" || is_entry_point(name))
}

/// The folder that holds all the work, unless a system names it as a student's.
fn only_folder(names: &Names) -> Option<String> {
    match work_in(names)[..] {
        [name] if name.ends_with('/') && System::of(names) == System::Folders => Some(name.into()),
        _ => None,
    }
}

/// Whether a download's only folder holds the class, and not one student's work.
fn wraps_class(download: &Archive, wrapper: &str, title: &str, known: &folders::Known) -> bool {
    let is_students = title.ends_with("-submissions") || known.is_student(wrapper);
    let mut folder = wrapper.to_owned();
    for _ in 0..MAX_WRAPPERS {
        let names = download.names_in(&folder);
        if System::of(&names) != System::Folders || folder.ends_with("-submissions/") {
            return true;
        }
        if let [only] = work_in(&names)[..]
            && known.is_student(folders::owner(only))
            && !is_students
            && !is_one_bot(&names)
        {
            return true;
        }
        match only_folder(&names) {
            Some(inner) => folder += &inner,
            None => break,
        }
    }
    let names = download.names_in(wrapper);
    !is_students && !is_one_bot(&names) && work_in(&names).len() > 1
}

/// Refuses a download that is mostly in a system's layout, as either reading would misplace someone.
fn refuse_mixture(work: &[&str]) -> Result<()> {
    for system in System::NAMED {
        let misfits = work.iter().filter(|name| !system.fits(name));
        let misfits = Vec::from_iter(misfits.map(|name| name.to_string()));
        if !misfits.is_empty() && 2 * misfits.len() < work.len() {
            let (title, misfits) = (system.title(), text::some_of(&misfits, 5, ", "));
            bail!(
                "this looks like {title}, except for {misfits}: take that out, and import any student's work in it separately"
            );
        }
    }
    Ok(())
}
