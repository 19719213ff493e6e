//! Why a bot cannot play at all.

use anyhow::{Error, anyhow};

use crate::entrants::toolchains::locate::MissingToolchain;
use crate::{process, text};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct BuildFailure {
    pub reason: &'static str,
    pub message: String,
    /// What the build printed.
    pub output: Vec<u8>,
    /// The machine lacks something, such as its compiler or disk space, so it must not be scored.
    pub is_machine_fault: bool,
}

impl BuildFailure {
    pub fn unusable(error: &Error) -> Self {
        Self {
            is_machine_fault: error.is::<MissingToolchain>() || process::is_shortage(error),
            ..Self::of_toolchain(format!("{error:#}"))
        }
    }

    pub(super) fn of_toolchain(message: String) -> Self {
        Self {
            reason: "cannot_start",
            output: format!("{message}\n").into(),
            message,
            is_machine_fault: true,
        }
    }

    pub(super) fn of_build(message: String, output: Vec<u8>) -> Self {
        Self {
            reason: "build_failed",
            message,
            output,
            is_machine_fault: false,
        }
    }

    /// The error for a bot that is not a submission, whose failure stops the command.
    pub fn into_error(self, name: &str) -> Error {
        let mut message = format!("cannot run `{name}`: {}", self.message);
        if self.reason == "build_failed" {
            for line in text::ends(&self.output, 40) {
                message += &format!("\n  | {line}");
            }
        }
        anyhow!(message)
    }
}
