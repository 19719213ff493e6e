//! Stores a program's source, and checks it out again.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use walkdir::WalkDir;

use super::build_cache::Slot;
use super::listing::{Listing, stamp, under};
use super::mirror::{Mirror, remove_link};
use super::workspace::{BuildRecord, Workspace};
use crate::entrants::files::LeftOut;
use crate::process::{self, User};
use crate::records::Settings;
use crate::text::MIB;

/// A stored file of this size is shared with an earlier copy that has the same bytes.
const LARGE_BYTES: u64 = MIB;

/// A stored copy of a program's files.
#[derive(Default)]
pub struct Snapshot {
    pub stored: PathBuf,
    /// The absolute path of the folder that `stored` stands for. It may no longer exist.
    pub base: PathBuf,
    /// The files and folders that were copied, from `base`. An empty name means all of it.
    pub names: Vec<PathBuf>,
    /// Whether a build will run in the workspace.
    pub has_build: bool,
    /// Whether the original is still the same, so that a program in its build cache is this one.
    pub is_current: bool,
    /// Whether an earlier build of the same source may stand. Otherwise the build runs again, as
    /// something outside the folder may have changed.
    pub keeps_build: bool,
    /// The path that names it in the build cache. A submission has none, and leaves nothing there.
    pub cache_name: Option<PathBuf>,
}

pub struct Copier {
    settings: Settings,
    user: Option<User>,
    /// The real paths that an isolated program must not get: secrets, and other programs.
    hidden: HashSet<PathBuf>,
    /// Patterns for the folders of earlier copies.
    earlier: Vec<String>,
    /// The large files in those folders, by size.
    large_files: OnceCell<RefCell<HashMap<u64, Vec<PathBuf>>>>,
    /// Submissions that lie side by side share one mirror, which would otherwise cost a link for each pair.
    mirrors: RefCell<HashMap<PathBuf, Arc<Mirror>>>,
}

impl Copier {
    /// Large files are shared with the runs and versions under `results/`, and the runs beside `run`.
    pub fn new(settings: &Settings, hidden: &[PathBuf], run: Option<&Path>) -> Result<Self> {
        let beside = run.and_then(|run| {
            Some(
                std::path::absolute(run)
                    .ok()?
                    .parent()?
                    .to_str()?
                    .to_owned(),
            )
        });
        let beside = beside.map(|folder| glob::Pattern::escape(&folder) + "/*/bots");
        let usual = ["*/bots", "results/*/bots", "results/versions/*/*/files"].map(String::from);
        let hidden = hidden.iter().filter(|_| settings.is_isolated());
        Ok(Self {
            settings: settings.clone(),
            user: settings.run_as.as_deref().map(User::find).transpose()?,
            hidden: hidden.flat_map(process::canonicalize).collect(),
            earlier: beside.into_iter().chain(usual).collect(),
            large_files: OnceCell::new(),
            mirrors: RefCell::default(),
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
            let (from, to) = (entry.path(), under(to, name));
            if !entry.file_type().is_file() {
                process::copy_entry(entry, &to)?;
            // A file that its owner cannot read is of no use to the bot either.
            } else if !File::open(from).is_err_and(|it| it.kind() == ErrorKind::PermissionDenied) {
                self.store_file(from, &to)?;
            }
        }
        Ok(())
    }

    pub fn store_file(&self, from: &Path, to: &Path) -> Result<()> {
        process::check_interrupt()?;
        let size = from.metadata().map_or(0, |file| file.len());
        if size < LARGE_BYTES {
            return process::copy_file(from, to);
        }
        let mut known = self
            .large_files
            .get_or_init(|| self.find_large_files().into())
            .borrow_mut();
        let same_size = known.entry(size).or_default();
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        let is_linked = |other: &PathBuf| is_same(from, other) && fs::hard_link(other, to).is_ok();
        if !same_size.iter().rev().any(is_linked) {
            process::copy_file(from, to)?;
            same_size.push(to.into());
        }
        Ok(())
    }

    fn find_large_files(&self) -> HashMap<u64, Vec<PathBuf>> {
        let folders = self
            .earlier
            .iter()
            .flat_map(|it| glob::glob(it))
            .flatten()
            .flatten();
        // A folder named `bots` that is not a run's holds files that may be edited.
        let folders = folders.filter(|it| {
            ["run.json", "version.json"]
                .iter()
                .any(|name| it.with_file_name(name).exists())
        });
        let mut files = HashMap::<_, Vec<_>>::new();
        for entry in folders.flat_map(WalkDir::new).flatten() {
            if let Ok(file) = entry.metadata()
                && file.is_file()
                && file.len() >= LARGE_BYTES
            {
                files.entry(file.len()).or_default().push(entry.into_path());
            }
        }
        files
    }

    pub fn check_out(&self, snapshot: Snapshot) -> Result<Workspace> {
        let originals = Vec::from_iter(snapshot.names.iter().map(|it| under(&snapshot.base, it)));
        let variant = format!("{} {:?}", self.settings.sandbox, self.settings.env);
        let cache_name = snapshot
            .cache_name
            .as_ref()
            .filter(|_| snapshot.has_build && self.user.is_none());
        let slot = cache_name.and_then(|name| Slot::take(name, &variant));
        let mut workspace = Workspace {
            mirror: self.mirror(&snapshot, &originals, slot.as_ref())?,
            stored: snapshot.stored.clone(),
            base: snapshot.base.clone(),
            shown_as: snapshot.base.clone(),
            originals: originals.clone(),
            environments: Vec::new(),
            is_built: false,
            is_trusted: snapshot.cache_name.is_some() && !self.settings.is_isolated(),
            record: BuildRecord::default(),
            slot,
        };
        let mut is_unchanged = false;
        if let Some(path) = workspace.record_path() {
            let source = (
                env!("CARGO_PKG_VERSION"),
                Listing::of(&snapshot.stored).hashes(|_, _| true),
            );
            workspace.record = BuildRecord {
                source: format!("{source:?}"),
                files: workspace.stamps(),
            };
            let old = fs::read(&path)
                .ok()
                .and_then(|text| serde_json::from_slice(&text).ok());
            is_unchanged = old.as_ref() == Some(&workspace.record);
            workspace.is_built = is_unchanged && snapshot.keeps_build;
            let _ = fs::remove_file(path);
        }
        for (name, original) in snapshot.names.iter().zip(&originals) {
            let place = workspace.place(original);
            remove_link(&place);
            if !is_unchanged {
                let source = Listing::with(&under(&snapshot.stored, name), false, |it| {
                    !self.hidden.contains(it)
                });
                update(&place, &source, snapshot.has_build)?;
            }
            for (name, reason) in self.list(original, snapshot.cache_name.is_none()).left_out {
                let (from, to) = (original.join(&name), place.join(&name));
                // A build dates the source after the cache, so it never takes another version's work.
                let may_use_cache = snapshot.has_build && !is_unchanged || snapshot.is_current;
                match reason {
                    LeftOut::Environment if self.user.is_none() => {
                        let _ = process::link(&from, &to);
                        workspace.environments.push(to);
                    }
                    LeftOut::Results => fs::create_dir_all(to)?,
                    LeftOut::Clutter => {}
                    LeftOut::BuildCache if !may_use_cache => {}
                    _ if to.symlink_metadata().is_ok() => {}
                    _ => process::copy_tree(&from, &to, |path| !self.hidden.contains(path))?,
                }
            }
        }
        Ok(workspace)
    }

    fn mirror(
        &self,
        snapshot: &Snapshot,
        originals: &[PathBuf],
        slot: Option<&Slot>,
    ) -> Result<Arc<Mirror>> {
        let is_shared = snapshot.cache_name.is_none() && self.user.is_none();
        let class = snapshot.base.parent().filter(|_| is_shared);
        let mut mirrors = self.mirrors.borrow_mut();
        let shared = class.and_then(|class| mirrors.get(class));
        if let Some(mirror) = shared.filter(|mirror| !mirror.has_copy(&snapshot.base)) {
            return Ok(mirror.clone());
        }
        let mirror = Arc::new(match slot {
            Some(slot) => Mirror::at(&slot.folder.join("files"))?,
            None => Mirror::temporary(self.user)?,
        });
        for parent in HashSet::<&Path>::from_iter(originals.iter().filter_map(|it| it.parent())) {
            mirror.link_folders(parent)?;
        }
        mirrors.extend(class.map(|class| (class.into(), mirror.clone())));
        Ok(mirror)
    }
}

/// Whether two files have the same bytes, and both or neither can be run.
fn is_same(one: &Path, other: &Path) -> bool {
    use std::io::BufRead;
    let compare = || -> std::io::Result<bool> {
        let open =
            |path| File::open(path).map(|file| std::io::BufReader::with_capacity(1 << 16, file));
        let (mut left, mut right) = (open(one)?, open(other)?);
        let mut is_same =
            process::is_executable(&one.metadata()?) == process::is_executable(&other.metadata()?);
        while is_same {
            let (ours, theirs) = (left.fill_buf()?, right.fill_buf()?);
            let count = ours.len().min(theirs.len());
            if count == 0 {
                return Ok(ours == theirs);
            }
            is_same = ours[..count] == theirs[..count];
            left.consume(count);
            right.consume(count);
        }
        Ok(false)
    };
    compare().unwrap_or(false)
}

/// Makes `place` hold exactly `source`, beside any build caches and environments that it has.
///
/// With `is_for_build`, the oldest file that differs and every newer one are dated now, in their
/// order. Cargo then sees what has changed since its last build, and `make` what is out of date.
fn update(place: &Path, source: &Listing, is_for_build: bool) -> Result<()> {
    let old = Listing::of(place);
    let kind = |listing: &Listing, name| listing.entries.get(name).map(|it| it.file_type());
    let extra = old
        .entries
        .keys()
        .filter(|name| kind(source, *name) != kind(&old, *name));
    let clutter = old.left_out.iter().filter(|it| it.1 == LeftOut::Clutter);
    for name in extra.rev().chain(clutter.map(|it| &it.0)) {
        let path = under(place, name);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))?;
    }
    for (name, entry) in source
        .entries
        .iter()
        .filter(|it| !it.1.file_type().is_file())
    {
        process::copy_entry(entry, &under(place, name))?;
    }
    let mut files = Vec::from_iter(source.files());
    files.sort_by_cached_key(|(_, path)| stamp(path).map(|(_, time)| time));
    let changed = files
        .into_iter()
        .map(|(name, from)| (from, under(place, name)));
    for (from, to) in changed.skip_while(|(from, to)| is_same(from, to)) {
        process::check_interrupt()?;
        process::copy_file(from, &to)?;
        if is_for_build {
            File::options()
                .write(true)
                .open(to)?
                .set_modified(SystemTime::now())?;
        }
    }
    Ok(())
}
