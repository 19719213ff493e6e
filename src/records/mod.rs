//! The formats of a run's folder, each read and written in one place.

mod added_columns;
pub mod cells;
mod choices;
mod class;
mod folder;
mod log;
mod log_reader;
mod names;
mod parser;
mod results;
mod results_writer;
mod run_file;
mod save;
mod settings;
mod table;

pub use added_columns::AddedColumns;
pub use choices::{FaultScore, KeepLogs, RankBy};
pub use class::{Anchor, ClassRecord, GameDigest, Part, Rubric, Student, draw_alias};
pub use folder::{RunFolder, read_run, read_run_file};
pub use log::{Ending, GAVE_UP, LogHeader, LogWriter, PERSON, Refused, TurnRecord};
pub use log_reader::LogReader;
pub use names::{generator_folder, is_portable_name, is_reserved, is_windows_device, stderr_path};
pub use results::{GameResult, Status, as_string};
pub use results_writer::ResultsWriter;
pub use run_file::{
    BUILT_IN_PREFIX, BotRecord, Command, CopyRecord, Fingerprint, GENERATOR_PREFIX, GameRecord,
    GeneratorRecord, RunFile, Shard,
};
pub use save::{
    check_replaceable, copy_aside, save, save_atomically, save_output, write_atomically,
};
pub use settings::{Setting, Settings};
pub use table::{Column, Table};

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
