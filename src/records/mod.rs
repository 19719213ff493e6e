//! The formats of a run's folder, each read and written in one place.

pub mod cells;
mod choices;
mod folder;
mod log;
mod log_reader;
mod results;

mod run_file;
mod settings;
mod table;

pub use choices::{FaultScore, KeepLogs, RankBy};
pub use folder::{RunFolder, log_path, read_run, read_run_file, stderr_path, write_atomically};
pub use log::{Ending, LogHeader, LogWriter, TurnRecord};
pub use log_reader::LogReader;
pub use results::{GameResult, ResultsWriter, Status};
pub use run_file::{BotRecord, Fingerprint, GeneratorRecord, RunFile, Shard};
pub use settings::{Setting, Settings};

/// The version of logs and run folders that this release writes.
pub const FORMAT_VERSION: u32 = 1;

/// Refuses a file from a later release, whose meaning may differ.
fn check_format(version: u64) -> Result<(), String> {
    match version {
        1 => Ok(()),
        0 => Err("there is no format version 0".into()),
        _ => Err(format!(
            "format version {version} is newer than this tilejudge reads ({FORMAT_VERSION}): upgrade it"
        )),
    }
}
