//! The commands that describe tilejudge itself: `list`, `schema` and `completions`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{Verdict, console, options};
use crate::games::{FullGame, each_game};
use crate::referee::{self, GameKind, ProgramGame};
use crate::{bots, protocol, text};

/// List the games, rule sets, generators, suites and built-in bots
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tilejudge list pentocity")]
pub struct ListArgs {
    /// A built-in game, or a folder with a game.toml
    #[arg(value_parser = options::GameParser)]
    game: Option<String>,
    /// List every generator, and do not fold a family of them into one line
    #[arg(long)]
    all: bool,
    /// Print one JSON document on stdout, and nothing else
    #[arg(long)]
    json: bool,
}

/// Print the JSON Schema of one kind of protocol line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tilejudge schema pentocity-answer")]
pub struct SchemaArgs {
    /// GAME-message for the referee's lines; `ready` or GAME-answer for the bot's
    name: String,
}

/// Print a script that completes tilejudge's commands and flags in your shell
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tilejudge completions bash > ~/.local/share/bash-completion/completions/tilejudge")]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

#[derive(Serialize)]
struct Item {
    name: String,
    about: String,
}

#[derive(Default, Serialize)]
struct GameListing {
    name: String,
    rules: Vec<Item>,
    parameters: Vec<Item>,
    generators: Vec<Item>,
    suites: Vec<Item>,
}

fn item(name: &str, about: impl ToString) -> Item {
    Item {
        name: name.into(),
        about: about.to_string(),
    }
}

fn listing<G: FullGame>() -> GameListing {
    let mut game = GameListing {
        name: G::NAME.into(),
        ..GameListing::default()
    };
    for (name, about) in G::RULE_SETS {
        game.rules.push(item(name, about));
    }
    for parameter in G::PARAMETERS {
        let (choices, default) = (parameter.choices(), parameter.json(parameter.default));
        let about = format!("{}: {choices} [default: {default}]", parameter.about);
        game.parameters.push(item(parameter.key, about));
    }
    for generator in G::GENERATORS {
        game.generators.push(item(generator.name, generator.about));
    }
    for suite in G::SUITES {
        let (generators, seeds) = (suite.generators.len(), suite.seeds.len());
        let about = format!("{} ({generators} generators, {seeds} seeds)", suite.about);
        game.suites.push(item(suite.name, about));
    }
    game
}

fn program_listing(game: &ProgramGame) -> GameListing {
    let parameter = |(key, value): (&String, _)| item(key, format!("[default: {value}]"));
    GameListing {
        name: game.name().into(),
        rules: vec![item("standard", "the values in game.toml")],
        parameters: game.manifest.parameters.iter().map(parameter).collect(),
        generators: Vec::from_iter(game.generators().iter().map(|name| item(name, ""))),
        suites: Vec::new(),
    }
}

/// Folds each family of items, whose descriptions start with the same `NAME: `, into one.
fn folded(items: &[Item]) -> Vec<Item> {
    fn family(item: &Item) -> Option<&str> {
        Some(item.about.split_once(": ")?.0)
    }
    let runs = items.chunk_by(|one, next| family(one).is_some() && family(one) == family(next));
    let fold = |run: &[Item]| match family(&run[0]) {
        Some(name) if run.len() > 1 => {
            let about = format!("{} more, which --all lists", run.len());
            item(&format!("(those of {name})"), about)
        }
        _ => item(&run[0].name, &run[0].about),
    };
    runs.map(fold).collect()
}

fn section(title: &str, items: &[Item]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let line = |Item { name, about }: &Item| format!("    {name:<19}{about}\n");
    format!("{title}\n{}", String::from_iter(items.iter().map(line)))
}

pub(super) fn list(args: &ListArgs) -> Result<Verdict> {
    let mut games = Vec::from(each_game!(G => listing::<G>()));
    let mut bots = Vec::from_iter(bots::ALL.iter().map(|bot| item(bot.name, bot.about)));
    if let Some(wanted) = args.game.as_deref().map(referee::open).transpose()? {
        games.retain(|game| game.name == wanted.name());
        if let Some(program) = wanted.program() {
            (games, bots) = (vec![program_listing(program)], Vec::new());
        }
    }
    if args.json {
        return console::json(None, json!({"games": games, "bots": bots})).map(|()| Verdict::Good);
    }
    let mut text = String::new();
    for mut game in games {
        if !args.all {
            game.generators = folded(&game.generators);
        }
        let variants = "  variants (--rules NAME:KEY=VALUE,KEY=VALUE)";
        text += &format!("{}\n", game.name);
        text += &section("  rule sets (--rules)", &game.rules);
        text += &section(variants, &game.parameters);
        text += &section("  generators (--generator)", &game.generators);
        text += &(section("  suites (--suite)", &game.suites) + "\n");
    }
    text += &section("built-in bots (--bot), for every built-in game", &bots);
    console::out(&text::printable(&text)).map(|()| Verdict::Good)
}

pub(super) fn schema(args: &SchemaArgs) -> Result<Verdict> {
    let of_each_game = each_game!(G => protocol::schemas::<G>());
    let schemas = BTreeMap::from_iter(of_each_game.into_iter().flatten());
    let known: Vec<&str> = schemas.keys().map(String::as_str).collect();
    let schema = schemas
        .get(&args.name)
        .ok_or_else(|| text::unknown("schema", &args.name, &known))?;
    console::out(&(serde_json::to_string_pretty(schema)? + "\n")).map(|()| Verdict::Good)
}

pub(super) fn completions(args: &CompletionsArgs, mut command: clap::Command) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "tilejudge", &mut script);
    console::data(|out| out.write_all(&script)).map(|()| Verdict::Good)
}
