//! `run.json`: what a run plays, and under which settings.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use super::{ClassRecord, FaultScore, KeepLogs, RankBy, Settings, check_format};

use crate::bots::BuiltIn;
use crate::text;

/// Before a built-in bot's name, this keeps it from meaning the user's own bot of that name.
pub const BUILT_IN_PREFIX: &str = "builtin:";

/// In `--drop`, `--redo` and the list of dropped labels, this comes before a generator's label.
pub const GENERATOR_PREFIX: &str = "generator:";

/// The alias of a student's generator starts with this.
pub(super) const STUDENT_PREFIX: &str = "student/";

/// The files that a bot or a generator is made of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The SHA-256 of each file in the run's copy, and of each that its command names.
    pub files: BTreeMap<String, String>,
    /// When those were hashed, in RFC 3339. tilejudge 0.1.0 did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    /// In a run of tilejudge 0.1.0, the files that it wrote in its own folder.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub written: BTreeSet<String>,
}

/// A run's copy of a bot's folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CopyRecord {
    /// Its name in `RUN/bots`.
    pub folder: String,
    /// The folder that it was taken from.
    pub original: String,
    /// The arguments that followed the folder in `--bot`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// The folders of installed packages that it borrows from the original.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<String>,
}

impl CopyRecord {
    /// Its folder in one of a run's own. `None` if an edited name would lead elsewhere.
    pub fn path(&self, run: &Path, parent: &str) -> Option<PathBuf> {
        super::is_portable_name(&self.folder).then(|| run.join(parent).join(&self.folder))
    }
}

/// A run's game, if that is a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameRecord {
    /// The folder that was entered.
    pub original: String,
    /// The SHA-256 of each file in the run's copy that decides the game.
    pub files: BTreeMap<String, String>,
    /// The bots, classes and seed files that were entered from inside the game's folder.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub left_out: BTreeSet<String>,
    /// Whether the program has left games unscored.
    pub has_failed: bool,
}

/// The command that made a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    #[default]
    Play,
    Tournament,
    Compare,
    /// A merge.
    Report,
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunFile {
    pub format: u32,
    /// The version of the referee that wrote it.
    pub referee: String,
    pub command: Command,
    /// Where that command was given. The relative paths below start from there.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub working_folder: String,
    pub game: String,
    /// `None` for a built-in game.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub game_folder: Option<GameRecord>,
    #[serde(flatten)]
    pub settings: Settings,
    pub bots: Vec<BotRecord>,
    /// The folders of `--bots-from`.
    #[serde(default)]
    pub bots_from: Vec<String>,
    pub generators: Vec<GeneratorRecord>,
    /// The folders of `--generators-from`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generators_from: Vec<String>,
    /// As `--seeds` takes them.
    pub seeds: String,
    /// Whether the seeds were drawn by `--seeds random:N`.
    pub random_seeds: bool,
    /// The files that gave seeds. They stay hidden from isolated bots on a resume.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub seed_files: BTreeSet<String>,
    pub shard: Option<Shard>,
    pub logs: KeepLogs,
    pub jobs: usize,
    pub pin: bool,
    pub rank_by: RankBy,
    pub fault_score: FaultScore,
    /// The rows of `results.csv` when the run stopped. None while it is played, or after a kill.
    #[serde(default)]
    pub games: Option<usize>,
    #[serde(default, skip_serializing_if = "ClassRecord::is_empty")]
    pub class: ClassRecord,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BotRecord {
    pub label: String,
    /// As `--bot` takes it, without the label.
    pub command: String,
    /// Whether it came from `--bots-from`, so that a failed build is its own loss.
    pub submission: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<CopyRecord>,
    #[serde(flatten)]
    pub fingerprint: Fingerprint,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GeneratorRecord {
    /// Its label, or else what `--generator` takes.
    pub name: String,
    /// If it has a label, what `--generator` takes after that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// If it is a student's, its name in all that other students see.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// False if every seed deals the same.
    pub seeded: bool,
    #[serde(flatten)]
    pub fingerprint: Fingerprint,
}

impl GeneratorRecord {
    /// Its alias comes from its files, so all shards agree on it, and it tells nothing of its author.
    /// It is not among the `taken` ones, which it joins.
    pub fn of_student(
        label: String,
        files: BTreeMap<String, String>,
        taken: &mut BTreeSet<String>,
    ) -> Self {
        let mut alias = String::from_iter(files.values().map(String::as_str));
        loop {
            alias = STUDENT_PREFIX.to_owned() + &text::short_hash(&alias, 4);
            if taken.insert(alias.clone()) {
                break;
            }
        }
        Self {
            name: label,
            alias: Some(alias),
            fingerprint: Fingerprint {
                files,
                ..Fingerprint::default()
            },
            ..Self::default()
        }
    }

    /// What `--generator` takes to enter it again.
    pub fn spec(&self) -> String {
        match &self.command {
            Some(command) => format!("{}={command}", self.name),
            None => self.name.clone(),
        }
    }

    /// Says so if its label stood for another generator in `earlier`. A student's is known by its files.
    pub fn other_command(&self, earlier: &Self) -> Option<String> {
        let [was, now] = [earlier, self].map(|it| it.command.as_ref().unwrap_or(&it.name));
        let differs = was != now && (self.alias.is_none() || earlier.alias.is_none());
        differs.then(|| {
            format!(
                "the generator `{}` was `{was}`, and is now `{now}`",
                self.name
            )
        })
    }

    /// Its name in logs. A replay checks the seed of a game's own generator, and a slash tells it of any other.
    pub fn logged_name(&self, game_generators: &[&str]) -> String {
        match (&self.alias, &self.command) {
            (Some(alias), _) => alias.clone(),
            (_, Some(command)) if !game_generators.contains(&command.as_str()) => {
                format!("./{}", self.name)
            }
            _ => self.spec(),
        }
    }
}

impl BotRecord {
    pub fn is_built_in(&self) -> bool {
        let command = self.command.trim_start_matches(BUILT_IN_PREFIX);
        !self.submission && BuiltIn::named(command.split(' ').next().unwrap_or(command)).is_ok()
    }

    /// A submission is known by its label and its files, wherever the class's folder lies.
    pub fn has_same_command(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|bot| {
            let command = bot.command.trim_start_matches(BUILT_IN_PREFIX);
            // `./greedy` is the user's own bot, and `greedy` the built-in one.
            let is_own = |name: &&str| {
                BuiltIn::named(name.split([' ', '/']).next().unwrap_or(name)).is_err()
            };
            Path::new(command.strip_prefix("./").filter(is_own).unwrap_or(command))
        });
        self.submission && other.submission || ours == theirs
    }
}

/// Share `index`, from 1, of `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.trim().parse(), count.trim().parse()) {
            (Ok(index), Ok(count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err(format!(
                "`{text}` is not a shard: write K/N with K from 1 to N, such as 2/8"
            )),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl RunFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let text = text::read(path, 256 * text::MIB)?;
        let damaged = || format!("{} is damaged", path.display());
        let Version { format } = serde_json::from_str(&text).with_context(damaged)?;
        check_format(format).map_err(|problem| anyhow!("{}: {problem}", path.display()))?;
        serde_json::from_str(&text).with_context(damaged)
    }

    /// What a command takes as `GAME` to play this run's game.
    pub fn game_argument(&self) -> &str {
        (self.game_folder.as_ref()).map_or(&self.game, |game| &game.original)
    }

    /// A file that shows two runs' game programs to be different versions.
    pub fn game_conflict<'a>(&'a self, other: &'a Self) -> Option<&'a String> {
        let (ours, theirs) = (self.game_folder.as_ref()?, other.game_folder.as_ref()?);
        let is_left_out = |name: &String| {
            let mut left_out = ours.left_out.union(&theirs.left_out);
            left_out.any(|path| Path::new(name).starts_with(path))
        };
        let mut names = ours.files.keys().chain(theirs.files.keys());
        names.find(|name| ours.files.get(*name) != theirs.files.get(*name) && !is_left_out(name))
    }

    /// A generator's name in what students see.
    pub fn public_name<'a>(&'a self, generator: &'a str) -> &'a str {
        let alias = self.generator(generator).and_then(|it| it.alias.as_deref());
        alias.unwrap_or(generator)
    }

    /// What `--generator` takes to enter one of its generators again.
    pub fn generator_spec(&self, name: &str) -> String {
        self.generator(name)
            .map_or(name.into(), GeneratorRecord::spec)
    }

    /// The sorted labels, the sorted generators and the seeds.
    pub fn plan(&self) -> (Vec<&str>, Vec<&str>, &str) {
        let mut bots = Vec::from_iter(self.bots.iter().map(|bot| &*bot.label));
        let mut generators = Vec::from_iter(self.generators.iter().map(|each| &*each.name));
        bots.sort_unstable();
        generators.sort_unstable();
        (bots, generators, &self.seeds)
    }

    /// Adds the bots and generators that only `other` has.
    pub fn absorb(&mut self, other: &Self) {
        self.class.absorb(&other.class);
        self.bots_from.extend(other.bots_from.iter().cloned());
        self.bots_from.sort();
        self.bots_from.dedup();
        for bot in &other.bots {
            if self.bot(&bot.label).is_none() {
                self.bots.push(bot.clone());
            }
        }
        for generator in &other.generators {
            if self.generator(&generator.name).is_none() {
                self.generators.push(generator.clone());
            }
        }
    }

    pub fn bot(&self, label: &str) -> Option<&BotRecord> {
        self.bots.iter().find(|bot| bot.label == label)
    }

    pub fn generator(&self, name: &str) -> Option<&GeneratorRecord> {
        self.generators.iter().find(|each| each.name == name)
    }

    pub fn drops_generator(&self, name: &str) -> bool {
        self.class
            .dropped
            .contains(&format!("{GENERATOR_PREFIX}{name}"))
    }

    /// Whether the generator deals differently from seed to seed.
    pub fn is_seeded(&self, generator: &str) -> bool {
        self.generator(generator).is_none_or(|record| record.seeded)
    }
}
