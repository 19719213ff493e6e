//! `tilejudge view`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{Verdict, console};
use crate::records::{LogReader, save_output};
use crate::reports::page::MADE_BY_VIEW;
use crate::reports::view;
use crate::text;

/// Write a game's replay as a web page, or its final board as a picture
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge view run/games/greedy/uniform-7.csv
  tilejudge view run/games/greedy/uniform-7.csv run/games/planner/uniform-7.csv
  tilejudge view run/games/greedy/uniform-7.csv --out board.svg")]
pub struct Args {
    /// A game's log, from a run's games/ folder
    log: PathBuf,
    /// A second log of the same deal, to show beside the first
    other_log: Option<PathBuf>,
    /// A replay to write (.html), or a picture of the final board (.svg) [default: an .html file beside LOG]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let paths = [&args.log].into_iter().chain(&args.other_log);
    let mut logs: Vec<LogReader> = paths.map(|path| open(path)).collect::<Result<_>>()?;
    let out = match &args.out {
        Some(out) => out.clone(),
        None => default_out(args)?,
    };
    let extension = out.extension().unwrap_or_default().to_ascii_lowercase();
    let contents = match extension.to_str() {
        Some("html" | "htm") => view::html(&mut logs)?,
        Some("svg") => view::svg(&mut logs)?,
        _ => bail!("--out {} must end in .html or .svg", out.display()),
    };
    save_output(&out, MADE_BY_VIEW, &contents)?;
    let out = out.to_string_lossy();
    if args.json {
        console::json(None, serde_json::json!({ "file": out }))?;
    } else {
        console::out(&format!("{}\n", text::printable(&out)))?;
    }
    Ok(Verdict::Good)
}

/// A file beside the first log. A pair's name depends on both logs, so that no other pair replaces it.
fn default_out(args: &Args) -> Result<PathBuf> {
    let Some(other) = &args.other_log else {
        return Ok(args.log.with_extension("html"));
    };
    let hash = text::short_hash(
        std::path::absolute(other)?.as_os_str().as_encoded_bytes(),
        4,
    );
    Ok(args.log.with_extension(format!("{hash}.pair.html")))
}

fn open(path: &Path) -> Result<LogReader> {
    ensure!(
        !path.is_dir(),
        "{} is a folder: name one game's log, which results.csv gives, or open the run's report.html",
        path.display()
    );
    LogReader::open(path)
}
