//! `tilejudge history`, and the flags that keep a version for it.

use anyhow::{Result, bail};
use log::warn;
use serde::Serialize;

use super::{Verdict, console, options};
use crate::entrants::versions::{self, NewVersion, Version, tag_of};
use crate::entrants::{Catalogue, Entry};
use crate::records::{RunFile, save_output};
use crate::reports::history::History;
use crate::tournament::KeptGames;
use crate::{referee, text};

/// List the versions that `tournament --tag` has kept, and draw them on a page
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tilejudge tournament pipedream --bot mybot --seeds 1-100 --tag v1 --comment 'first try'
  tilejudge history pipedream
  tilejudge compare pipedream --bot @v1 --bot mybot")]
pub struct Args {
    /// A built-in game, or a folder with a game.toml
    #[arg(value_parser = options::GameParser)]
    game: String,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Versions")]
pub struct TagFlags {
    /// Keep the bot as it is now, with its results; `--bot @NAME` plays it again
    #[arg(long, value_name = "NAME", value_parser = versions::parse_tag)]
    tag: Option<String>,
    /// What is new in this version, for `tilejudge history`
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    comment: Option<String>,
}

impl TagFlags {
    /// What `--bot` takes for the version that `--tag` names.
    pub fn spec(&self) -> Option<String> {
        self.tag.as_ref().map(|tag| format!("@{tag}"))
    }

    /// Copies the bot that is to be tagged, and enters the copy in its place.
    pub fn keep(
        &self,
        bots: &mut [Entry],
        earlier: Option<&RunFile>,
        catalogue: &Catalogue<'_>,
    ) -> Result<NewVersion> {
        let Some(tag) = &self.tag else {
            if self.comment.is_some() {
                bail!("--comment describes a version: name it with --tag");
            }
            return Ok(NewVersion::default());
        };
        let is_entered = bots
            .iter()
            .any(|bot| tag_of(&bot.record.command) == Some(tag));
        let mut untagged = Vec::from_iter(
            bots.iter_mut()
                .filter(|bot| tag_of(&bot.record.command).is_none()),
        );
        let count = untagged.len();
        if is_entered || count > 1 {
            untagged.retain(|bot| !bot.record.is_built_in());
        }
        let comment = self.comment.as_deref().unwrap_or_default();
        match &mut untagged[..] {
            // A tagged tournament that is resumed has entered the version already.
            [] if is_entered => {
                Version::open(catalogue.game, tag)?.describe(comment)?;
                Ok(NewVersion::default())
            }
            [bot] => bot.tag(tag, comment, earlier, catalogue),
            _ => bail!(
                "--tag keeps one bot, not {count}: give one --bot of your own, besides built-in bots and any that are written @NAME"
            ),
        }
    }
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    #[derive(Serialize)]
    struct Json<'a> {
        page: Option<&'a str>,
        #[serde(flatten)]
        history: &'a History<'a>,
    }
    let (entered, kind) = (&args.game, referee::open(&args.game)?);
    let game = kind.name();
    let kept = KeptGames::of_all(game)?;
    let history = History::new(game, &kept)?;
    let page = match kept.is_empty() {
        true => None,
        false => write_page(&*kind, &history)
            .inspect_err(|error| warn!("{error:#}"))
            .ok(),
    };
    if args.json {
        let (page, history) = (page.as_deref(), &history);
        console::json(None, Json { page, history })?;
    } else if kept.is_empty() {
        console::out(&format!(
            "No versions are kept under results/ here. To keep one:\n  \
             tilejudge tournament {entered} --bot BOT --tag NAME\n"
        ))?;
    } else {
        let place = page.map_or(String::new(), |page| format!("\n  page: {page}\n"));
        console::out(&(history.text() + &text::printable(&place)))?;
    }
    Ok(Verdict::Good)
}

fn write_page(game: &dyn referee::GameKind, history: &History<'_>) -> Result<String> {
    let page = history.html(game.title());
    let path = versions::folder(game.name()).with_extension("html");
    save_output(&path, r#"class="report history""#, &page)?;
    Ok(path.to_string_lossy().into())
}
