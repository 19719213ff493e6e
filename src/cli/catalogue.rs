//! The commands that describe tilejudge itself: `list`, `schema` and `completions`.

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

#[derive(Serialize)]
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
    let suites = G::SUITES.iter().map(|suite| {
        let (generators, seeds) = (suite.generators.len(), suite.seeds.len());
        item(
            suite.name,
            format!("{} ({generators} generators, {seeds} seeds)", suite.about),
        )
    });
    let parameters = G::PARAMETERS.iter().map(|each| {
        let (about, default) = (each.about, each.json(each.default));
        item(
            each.key,
            format!("{about}: {} [default: {default}]", each.choices()),
        )
    });
    GameListing {
        name: G::NAME.into(),
        rules: G::RULE_SETS
            .iter()
            .map(|(name, about)| item(name, about))
            .collect(),
        parameters: parameters.collect(),
        generators: G::GENERATORS
            .iter()
            .map(|each| item(each.name, each.about))
            .collect(),
        suites: suites.collect(),
    }
}

fn program_listing(game: &ProgramGame) -> GameListing {
    let parameters = game.manifest.parameters.iter();
    GameListing {
        name: game.name().into(),
        rules: vec![item("standard", "the values in game.toml")],
        parameters: Vec::from_iter(
            parameters.map(|(key, value)| item(key, format!("[default: {value}]"))),
        ),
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
    for game in games.iter_mut().filter(|_| !args.all) {
        game.generators = folded(&game.generators);
    }
    let section = |title: &str, items: &[Item]| {
        let lines = items
            .iter()
            .map(|Item { name, about }| format!("    {name:<19}{about}\n"));
        let title = (!items.is_empty()).then(|| format!("{title}\n"));
        title.into_iter().chain(lines).collect::<String>()
    };
    let mut text = String::new();
    for game in &games {
        text += &format!("{}\n", game.name);
        text += &section("  rule sets (--rules)", &game.rules);
        text += &section(
            "  variants (--rules NAME:KEY=VALUE,KEY=VALUE)",
            &game.parameters,
        );
        text += &section("  generators (--generator)", &game.generators);
        text += &(section("  suites (--suite)", &game.suites) + "\n");
    }
    text += &section("built-in bots (--bot), for every built-in game", &bots);
    console::out(&text::printable(&text)).map(|()| Verdict::Good)
}

pub(super) fn schema(args: &SchemaArgs) -> Result<Verdict> {
    let schemas: std::collections::BTreeMap<_, _> = each_game!(G => protocol::schemas::<G>())
        .into_iter()
        .flatten()
        .collect();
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
