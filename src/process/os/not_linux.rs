//! Stand-ins for what only Linux has.

use std::io;
use std::path::Path;

use anyhow::{Result, bail};

use crate::process::User;

/// No limit is known.
pub fn process_room(wanted: u64) -> u64 {
    wanted
}

/// Unknown here, so every long delay of the referee's is taken for a pause.
pub fn own_thread_times() -> super::ThreadTimes {
    Default::default()
}

/// These systems refuse or swap memory, and count no kills.
pub fn memory_kills() -> u64 {
    0
}

/// As [`User::find`] always fails, nothing else here is reached.
impl User {
    pub fn find(_name: &str) -> Result<Self> {
        bail!("running bots as another user needs Linux")
    }

    pub fn chown_all(self, _folder: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn can_reach(self, _path: &Path) -> bool {
        false
    }

    pub fn deny_access(self, _path: &Path) -> Result<()> {
        Err(io::Error::from(io::ErrorKind::Unsupported).into())
    }
}

pub fn hide_arguments() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
