//! The environment variables that builds and games get.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use log::warn;
use tempfile::TempDir;

use super::installations::{self, PATH_VARIABLES};
use super::programs::variable;
use super::python;
use crate::entrants::files;
use crate::process::{self, Launch, User};
use crate::records::{Settings, save};

/// With [`PATH_VARIABLES`], these pass into a sandbox. None is a place where secrets are kept.
#[rustfmt::skip]
const PASSED: &[&str] = &[
    "HOME", "TZ", "USER", "LOGNAME",
    "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_VERSION", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR",
    "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "NODE_OPTIONS", "VOLTA_HOME",
    "CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "PKG_CONFIG_PATH",
    "CARGO_HOME", "RUSTUP_TOOLCHAIN", "RUSTFLAGS", "GOPATH", "GOFLAGS", "GOMAXPROCS", "RBENV_ROOT",
    "RBENV_VERSION", "VECLIB_MAXIMUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_CORETYPE",
];

/// Outside a sandbox, a kept version also gets these, without which a system cannot run or download.
#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "TMPDIR", "XDG_CACHE_HOME", "SDKROOT", "DEVELOPER_DIR", "SSL_CERT_FILE", "SSL_CERT_DIR",
    "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
    "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERPROFILE",
    "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "INCLUDE", "LIB",
];

/// Settings of the user's shell that would change how a sound Python bot runs.
const CLEARED: &[&str] = &[
    "PYTHONIOENCODING",
    "PYTHONSAFEPATH",
    "PYTHONINSPECT",
    "PYTHONWARNINGS",
];

/// Tells `sitecustomize.py` which folder to add.
const SITE_PACKAGES: &str = "TILEJUDGE_SITE_PACKAGES";

type Variable = (OsString, OsString);

fn is_passed(name: &str) -> bool {
    // Python's own, such as PYTHONHASHSEED, are one word.
    let is_pythons = name.starts_with("PYTHON") && !name.contains('_');
    is_pythons
        || name.ends_with("_NUM_THREADS")
        || PASSED.contains(&name)
        || PATH_VARIABLES.contains(&name)
}

fn is_systems(name: &str) -> bool {
    // Windows spells PATH as `Path`, and proxies are often set in lower case.
    let mut names = SYSTEM.iter().chain(&["PATH"]);
    names.any(|known| known.eq_ignore_ascii_case(name))
}

/// The variables that all of a run's commands share.
pub struct Variables {
    is_isolated: bool,
    /// What a command gets even if it inherits nothing. A bot's manifest may override these.
    defaults: Vec<Variable>,
    /// The user's, which override a manifest's.
    given: Vec<Variable>,
    /// A folder with `sitecustomize.py`, once a command has needed it.
    python_hook: Mutex<Option<TempDir>>,
    user: Option<User>,
}

impl Variables {
    pub fn new(settings: &Settings, user: Option<User>) -> Result<Self> {
        let is_isolated = settings.is_isolated();
        let mut defaults = Vec::new();
        let mut set = |name: &str, value: OsString| defaults.push((name.into(), value));
        // Another user gets another home folder, where rustup would find no toolchain.
        if let (Some(_), Some(home)) = (user, installations::home()) {
            set("RUSTUP_HOME", home.join(".rustup").into());
        }
        for (name, value) in env::vars_os() {
            let name = &*name.to_string_lossy();
            if name.starts_with("LC_") || CLEARED.contains(&name) {
                // An empty value counts as none.
                set(name, OsString::new());
            } else if name == "CARGO_TARGET_DIR" {
                // A bot expects its program where Cargo usually puts it.
                set(name, "target".into());
            } else if let ("PATH", Some(user)) = (name, user) {
                let reachable = env::split_paths(&value).filter(|folder| user.can_reach(folder));
                set(name, env::join_paths(reachable)?);
            } else if is_passed(name) || !is_isolated && is_systems(name) {
                set(name, value);
            }
        }
        // How a bot reads text and prints numbers must not depend on the grader's locale.
        set("LANG", process::UTF8_LOCALE.into());
        set("PYTHONUTF8", "1".into());
        if settings.sandbox {
            // Cargo then makes do with the crates that it has, even for a bot with no Cargo.lock.
            set("CARGO_NET_OFFLINE", "true".into());
        }
        if let Some(packages) = python::packages_beside_referee() {
            set(SITE_PACKAGES, packages.into());
        }
        let mut given = Vec::new();
        for text in &settings.env {
            if let Some((name, value)) = text.split_once('=') {
                given.push((name.into(), value.into()));
            } else if let Some(value) = env::var_os(text) {
                given.push((text.into(), value));
            } else {
                warn!("the variable {text} is not set, so it cannot be passed on");
            }
        }
        Ok(Self {
            is_isolated,
            defaults,
            given,
            python_hook: Mutex::default(),
            user,
        })
    }

    /// Puts the command's own variables between the defaults and the user's.
    /// A kept version, like an isolated bot, inherits no others.
    pub fn apply(&self, mut launch: Launch, is_version: bool) -> Launch {
        launch.clears_env = self.is_isolated || is_version;
        launch.env = [&self.defaults[..], &launch.env, &self.given].concat();
        launch
    }

    /// Has any Python that the command starts run `sitecustomize.py` first, if that has anything to do.
    /// `copies` are the bot's folders, each followed by its copy. Gives the folder of that file.
    pub fn add_python_hook(
        &self,
        launch: &mut Launch,
        copies: &[PathBuf],
    ) -> Result<Option<PathBuf>> {
        if copies.is_empty() && variable(launch, SITE_PACKAGES).is_none() {
            return Ok(None);
        }
        let mut kept = self.python_hook.lock().unwrap();
        let hook = match &*kept {
            Some(hook) => hook.path(),
            None => {
                let hook = files::temporary_folder()?;
                save(
                    &hook.path().join("sitecustomize.py"),
                    include_str!("sitecustomize.py"),
                )?;
                self.user
                    .map_or(Ok(()), |user| user.chown_all(hook.path()))?;
                kept.insert(hook).path()
            }
        };
        let folders = [vec![hook.into()], search_path(launch, "PYTHONPATH")].concat();
        launch
            .env
            .extend(env::join_paths(folders).map(|list| ("PYTHONPATH".into(), list)));
        let copies = Vec::from_iter(copies.iter().map(|path| path.as_os_str()));
        launch
            .env
            .push(("TILEJUDGE_COPIES".into(), copies.join("\n".as_ref())));
        Ok(Some(hook.into()))
    }

    /// The folders that toolchains are told to search, each with its variable.
    pub fn search_paths(&self) -> Vec<(&'static str, PathBuf)> {
        let shared = self.apply(Launch::default(), false);
        let mut all = Vec::new();
        for &name in PATH_VARIABLES
            .iter()
            .chain(&["PYTHONUSERBASE", SITE_PACKAGES])
        {
            for mut path in search_path(&shared, name) {
                if name == "PYTHONUSERBASE" {
                    path.push("lib");
                // A class path may end in `/*`.
                } else if path.ends_with("*") {
                    path.pop();
                }
                all.push((name, path));
            }
        }
        all.retain(|(_, path)| path.exists() || path.starts_with(".."));
        all
    }
}

fn search_path(launch: &Launch, name: &str) -> Vec<PathBuf> {
    let list = variable(launch, name).filter(|list| !list.is_empty());
    list.into_iter().flat_map(env::split_paths).collect()
}
