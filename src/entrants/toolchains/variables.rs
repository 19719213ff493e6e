//! The environment variables that builds and games get.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;

use super::installations::{self, PATH_VARIABLES};
use super::programs::variable;
use super::python;
use crate::process::{self, Launch, User};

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
    /// What a command gets of the user's own variables, if it does not get them all.
    inherited: Vec<Variable>,
    /// A folder with `sitecustomize.py`, which must last as long as commands are started.
    pub python_hook: Option<Arc<TempDir>>,
    /// A bot's manifest may override these.
    defaults: Vec<Variable>,
    /// The user's, which override a manifest's.
    given: Vec<Variable>,
}

impl Variables {
    /// Each of `given` is `NAME=VALUE`, or a `NAME` to pass on. An isolated command inherits
    /// only what toolchains need.
    pub fn new(
        given: &[String],
        is_isolated: bool,
        user: Option<User>,
        mut warn: impl FnMut(String),
    ) -> Self {
        let (mut defaults, mut inherited) = (Vec::new(), Vec::new());
        for (name, value) in env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("LC_") || CLEARED.contains(&&*text) {
                // An empty value counts as none.
                defaults.push((name, OsString::new()));
            } else if text == "CARGO_TARGET_DIR" {
                // A bot expects its program where Cargo usually puts it.
                defaults.push((name, "target".into()));
            } else if is_passed(&text) || !is_isolated && is_systems(&text) {
                inherited.push((name, value));
            }
        }
        // How a bot reads text and prints numbers must not depend on the grader's locale.
        let fixed = [("LANG", process::UTF8_LOCALE), ("PYTHONUTF8", "1")];
        defaults.extend(fixed.map(|(name, value)| (name.into(), value.into())));
        if let (Some(user), Some(path)) = (user, env::var_os("PATH")) {
            let reachable = env::split_paths(&path).filter(|folder| user.can_reach(folder));
            defaults.extend(env::join_paths(reachable).map(|path| ("PATH".into(), path)));
            // That user gets another home folder, where rustup would find no toolchain.
            let rustup = installations::home()
                .map(|home| ("RUSTUP_HOME".into(), home.join(".rustup").into()));
            inherited.splice(..0, rustup);
        }
        let python_hook = python::packages_beside_referee().and_then(|packages| {
            let folder = TempDir::with_prefix("tilejudge-").ok()?;
            std::fs::write(
                folder.path().join("sitecustomize.py"),
                include_str!("sitecustomize.py"),
            )
            .ok()?;
            defaults.push((SITE_PACKAGES.into(), packages.into()));
            Some(Arc::new(folder))
        });
        let read = |text: &String| match text.split_once('=') {
            Some((name, value)) => Some((name.into(), value.into())),
            None => {
                let value = env::var_os(text);
                if value.is_none() {
                    warn(format!(
                        "the variable {text} is not set, so it cannot be passed on"
                    ));
                }
                Some((text.into(), value?))
            }
        };
        let given = given.iter().filter_map(read).collect();
        Self {
            is_isolated,
            inherited,
            python_hook,
            defaults,
            given,
        }
    }

    /// Puts the command's own variables between the defaults and the user's.
    /// A kept version, like an isolated bot, inherits only those that toolchains need.
    pub fn apply(&self, mut launch: Launch, is_version: bool) -> Launch {
        launch.clears_env = self.is_isolated || is_version;
        launch.env = [
            &self.inherited[..],
            &self.defaults,
            &launch.env,
            &self.given,
        ]
        .concat();
        if let Some(hook) = &self.python_hook {
            let own = variable(&launch, "PYTHONPATH").filter(|list| !list.is_empty());
            let folders = own
                .into_iter()
                .flat_map(env::split_paths)
                .chain([hook.path().into()]);
            let list = env::join_paths(folders);
            launch
                .env
                .extend(list.map(|list| ("PYTHONPATH".into(), list)));
        }
        launch
    }

    /// The folders that toolchains are told to search, each with its variable.
    pub fn search_paths(&self) -> Vec<(&'static str, PathBuf)> {
        let shared = self.apply(Launch::default(), false);
        let paths = |name: &'static str| {
            env::split_paths(variable(&shared, name).unwrap_or_default())
                .map(move |path| (name, path))
        };
        let mut all: Vec<_> = PATH_VARIABLES.iter().copied().flat_map(paths).collect();
        // A class path may end in `/*`.
        all.iter_mut()
            .filter(|(_, path)| path.ends_with("*"))
            .for_each(|(_, path)| _ = path.pop());
        all.extend(paths("PYTHONUSERBASE").map(|(name, base)| (name, base.join("lib"))));
        all.extend(paths(SITE_PACKAGES));
        all.retain(|(_, path)| path.exists() || path.starts_with(".."));
        all
    }
}
