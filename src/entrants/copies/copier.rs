//! Stores a program's source, and checks it out again.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use walkdir::WalkDir;

use super::build_cache::Slot;
use super::large_files::{LARGE_BYTES, LargeFiles, is_same};
use super::listing::{Listing, stamp, under};
use super::mirror::{Mirror, remove_link};
use super::workspace::Workspace;
use crate::entrants::files::{LeftOut, is_build_product};
use crate::process::{self, User};
use crate::records::Settings;

/// Seconds from 1970 to a time in 1985, which every file system can record.
const BEFORE_ANY_SOURCE: u64 = 500_000_000;

/// A stored copy of a program's files.
pub struct Snapshot {
    pub stored: PathBuf,
    /// The absolute path of the folder that `stored` stands for. It may no longer exist.
    pub base: PathBuf,
    /// The files and folders that were copied, from `base`. An empty name means all of it.
    pub names: Vec<PathBuf>,
    pub age: Age,
    /// The path that names it in the build cache. A submission has none, and leaves nothing there.
    pub cache_name: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Age {
    /// Just taken. It is built even if the same source was before, as something outside its folder may have changed.
    New,
    /// The original is still the same, so a program in the original's build cache is this one.
    Current,
    Outdated,
}

impl Snapshot {
    /// A copy of the whole of `original`.
    pub fn of_folder(stored: &Path, original: &Path, age: Age) -> Result<Self> {
        let base = process::canonicalize(original).or_else(|_| std::path::absolute(original))?;
        Ok(Self {
            stored: stored.into(),
            names: vec![PathBuf::new()],
            age,
            cache_name: Some(base.clone()),
            base,
        })
    }
}

pub struct Copier {
    settings: Settings,
    user: Option<User>,
    /// The real paths that an isolated program must not get: secrets, and other programs.
    hidden: HashSet<PathBuf>,
    /// The run that the copies are for, or an empty path.
    run: PathBuf,
    /// Looked for when the first large file is stored.
    large_files: Mutex<Option<LargeFiles>>,
    /// Submissions that lie side by side share one mirror, which would otherwise cost a link for each pair.
    mirrors: Mutex<HashMap<PathBuf, Arc<Mirror>>>,
}

impl Copier {
    pub fn new(settings: &Settings, hidden: &[PathBuf], run: Option<&Path>) -> Result<Self> {
        let hidden = hidden.iter().filter(|_| settings.is_isolated());
        Ok(Self {
            settings: settings.clone(),
            user: settings.run_as.as_deref().map(User::find).transpose()?,
            hidden: hidden.flat_map(process::canonicalize).collect(),
            run: run.map(Into::into).unwrap_or_default(),
            large_files: Mutex::default(),
            mirrors: Mutex::default(),
        })
    }

    /// What a copy of `original` holds. A link of a submission or of an isolated bot could lead to
    /// anyone's files, so it is not followed.
    pub fn list(&self, original: &Path, is_submission: bool) -> Listing {
        let follows_links = !is_submission && !self.settings.is_isolated();
        Listing::with(original, follows_links, |path| !self.hidden.contains(path))
    }

    /// Copies a listing to a place where it will never be written again.
    pub fn store(&self, listing: &Listing, to: &Path) -> Result<()> {
        for (name, entry) in &listing.entries {
            match entry.file_type().is_file() {
                true => self.store_file(entry.path(), &under(to, name))?,
                false => process::copy_entry(entry, &under(to, name))?,
            }
        }
        Ok(())
    }

    pub fn store_file(&self, from: &Path, to: &Path) -> Result<()> {
        process::check_interrupt()?;
        match File::open(from).and_then(|file| file.metadata()) {
            // A file that its owner cannot read is of no use to the bot either.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(()),
            Ok(file) if file.len() >= LARGE_BYTES => {
                let mut known = self.large_files.lock().unwrap();
                known
                    .get_or_insert_with(|| LargeFiles::find(&self.run))
                    .store(from, to)
            }
            _ => process::copy_file(from, to),
        }
    }

    /// `has_build` says whether the program is to be built in the workspace.
    pub fn check_out(&self, snapshot: &Snapshot, has_build: bool) -> Result<Workspace> {
        // A build may read a variable that `--env NAME` passes on.
        let variables = self
            .settings
            .env
            .iter()
            .map(|name| (name, std::env::var_os(name)));
        let variant = format!("{} {:?}", self.settings.sandbox, Vec::from_iter(variables));
        let cache_name = snapshot
            .cache_name
            .as_ref()
            .filter(|_| has_build && self.user.is_none());
        let slot = cache_name.and_then(|name| Slot::take(name, &variant, &snapshot.stored));
        let is_submission = snapshot.cache_name.is_none();
        let mut workspace = Workspace {
            stored: snapshot.stored.clone(),
            base: snapshot.base.clone(),
            shown_as: snapshot.base.clone(),
            originals: snapshot
                .names
                .iter()
                .map(|name| under(&snapshot.base, name))
                .collect(),
            environments: Vec::new(),
            is_built: false,
            is_trusted: !is_submission && !self.settings.is_isolated(),
            as_built: Default::default(),
            mirror: self.mirror(snapshot, slot.as_ref())?,
            slot,
        };
        let slot = workspace.slot.as_ref();
        let is_unchanged = slot.is_some_and(|slot| slot.take_record(&workspace.stamps()));
        workspace.is_built = is_unchanged && snapshot.age != Age::New;
        // A build dates the source after the cache, so it never takes another version's work.
        let may_use_cache = has_build && !is_unchanged || snapshot.age != Age::Outdated;
        let is_shown = |path: &Path| !self.hidden.contains(path);
        for (name, original) in snapshot.names.iter().zip(&workspace.originals) {
            let place = workspace.mirror.place(original);
            remove_link(&place);
            if !is_unchanged {
                let source = Listing::with(&under(&snapshot.stored, name), false, is_shown);
                update(&place, &source, has_build)?;
            }
            for (name, reason) in self.list(original, is_submission).left_out {
                let (from, to) = (original.join(&name), place.join(&name));
                let mut above = name.ancestors().skip(1);
                match reason {
                    // Beyond a link lie the user's own files, which must not be written.
                    _ if above.any(|folder| under(&place, folder).is_symlink()) => {}
                    LeftOut::Environment if self.user.is_none() => {
                        let _ = fs::remove_dir_all(&to);
                        // Some file systems have no links.
                        if leads_to_source(&from, original) || process::link(&from, &to).is_err() {
                            process::copy_tree(&from, &to, |path| !self.hidden.contains(path))?;
                        }
                        workspace.environments.push(to);
                    }
                    LeftOut::Results => fs::create_dir_all(to)?,
                    LeftOut::Clutter => {}
                    LeftOut::BuildCache if !may_use_cache => {}
                    _ if to.symlink_metadata().is_ok() => {}
                    _ => process::copy_tree(&from, &to, is_shown)?,
                }
            }
        }
        Ok(workspace)
    }

    fn mirror(&self, snapshot: &Snapshot, slot: Option<&Slot>) -> Result<Arc<Mirror>> {
        let is_shared = snapshot.cache_name.is_none() && self.user.is_none();
        let class = snapshot.base.parent().filter(|_| is_shared);
        let mut mirrors = self.mirrors.lock().unwrap();
        let shared = class.and_then(|class| mirrors.get(class));
        if let Some(mirror) = shared.filter(|mirror| !mirror.has_copy(&snapshot.base)) {
            return Ok(mirror.clone());
        }
        let mirror = Arc::new(match slot {
            Some(slot) => Mirror::at(&slot.folder.join("files"))?,
            None => Mirror::temporary(self.user)?,
        });
        let originals = snapshot
            .names
            .iter()
            .map(|name| under(&snapshot.base, name));
        let parents = originals.filter_map(|path| Some(path.parent()?.to_owned()));
        for parent in HashSet::<PathBuf>::from_iter(parents) {
            mirror.link_folders(&parent)?;
        }
        mirrors.extend(class.map(|class| (class.into(), mirror.clone())));
        Ok(mirror)
    }
}

/// Whether installed packages include a link to the bot's own source, as npm's workspaces do.
fn leads_to_source(packages: &Path, bot: &Path) -> bool {
    let entries = WalkDir::new(packages).max_depth(2).into_iter().flatten();
    let links = entries.filter(|entry| entry.path_is_symlink());
    let mut targets = links.flat_map(|link| process::canonicalize(link.path()));
    targets.any(|target| target.starts_with(bot) && !target.starts_with(packages))
}

/// Makes `place` hold exactly `source`, beside any build caches and environments that it has.
///
/// With `is_for_build`, the oldest file that differs and every newer one are dated now, in their
/// order. Cargo then sees what has changed since its last build, and `make` what is out of date.
/// A compiled file is dated long ago, as it may have been built from other source.
fn update(place: &Path, source: &Listing, is_for_build: bool) -> Result<()> {
    let old = Listing::of(place);
    let remove = |name| {
        fs::remove_file(under(place, name)).or_else(|_| fs::remove_dir_all(under(place, name)))
    };
    for (name, reason) in &old.left_out {
        if *reason == LeftOut::Clutter {
            remove(name)?;
        }
    }
    for (name, entry) in old.entries.iter().rev() {
        if source.entries.get(name).map(|new| new.file_type()) != Some(entry.file_type()) {
            remove(name)?;
        }
    }
    for (name, entry) in &source.entries {
        if !entry.file_type().is_file() {
            process::copy_entry(entry, &under(place, name))?;
        }
    }
    let mut files = Vec::from_iter(
        source
            .files()
            .map(|(name, from)| (from, under(place, name))),
    );
    files.sort_by_cached_key(|(from, _)| stamp(from).map(|(_, time)| time));
    for (from, to) in files.iter().skip_while(|(from, to)| is_same(from, to)) {
        process::check_interrupt()?;
        process::copy_file(from, to)?;
        if is_for_build {
            let copy = File::options().write(true).open(to)?;
            copy.set_modified(match is_build_product(to) {
                true => SystemTime::UNIX_EPOCH + Duration::from_secs(BEFORE_ANY_SOURCE),
                false => SystemTime::now(),
            })?;
        }
    }
    Ok(())
}
