//! What a run records of a class: who the students are, and how they are graded.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rand::RngExt;
use rand::rand_core::UnwrapErr;
use rand::rngs::SysRng;
use serde::{Deserialize, Serialize};

use super::RunFile;

/// The `class` of `run.json`. Its maps are by label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClassRecord {
    pub students: BTreeMap<String, Student>,
    pub aliases: BTreeMap<String, String>,
    /// What `import` last took from each student: the digest of their files, or why there are none.
    pub imports: BTreeMap<String, String>,
    /// The labels that `--drop` has removed, which a resume does not enter again.
    pub dropped: BTreeSet<String>,
    pub rubric: Option<Rubric>,
    /// For the scoreboard and the feedback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What `report --hide-deals` and `--since` were last told.
    pub hides_deals: bool,
    pub since: String,
    /// The starter's games on the first few deals.
    pub starter: Vec<GameDigest>,
}

/// A student, or a team of them. A team has its `members`, its own name, and no id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    pub id: String,
    pub name: String,
    pub late: bool,
    /// The team's name, or nothing.
    pub team: String,
    /// Their ids in the roster's other columns and in the download.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_ids: Vec<String>,
    /// The name that the download gave to their folder, if it gave them one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub download_folder: String,
    /// The number of the attempt that the late mark is for, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<usize>,
    /// What `import` last found uncertain in their work, if anything.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub problem: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Student>,
}

impl Student {
    /// The entrant for one student, or for several who work together.
    pub fn of(mut people: Vec<Self>) -> Self {
        match &people[..] {
            [_] => people.remove(0),
            _ => Self {
                name: people[0].team.clone(),
                late: people.iter().any(|person| person.late),
                team: people[0].team.clone(),
                download_folder: people[0].download_folder.clone(),
                members: people,
                ..Self::default()
            },
        }
    }

    /// Their number in one Moodle assignment, if the work came from there.
    pub fn moodle_number(&self) -> Option<&str> {
        let (start, _) = self.download_folder.split_once("_assignsubmission")?;
        start.rsplit('_').next()
    }

    /// Everyone who gets this entrant's grade.
    pub fn people(&self) -> &[Self] {
        match self.members.is_empty() {
            true => std::slice::from_ref(self),
            false => &self.members,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rubric {
    /// The share of a grade that late work loses.
    #[serde(default)]
    pub late_penalty: f64,
    #[serde(rename = "part", alias = "parts", default)]
    pub parts: Vec<Part>,
}

/// Its points rise in a line from `zero_at` to `full_at` of the mean score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub name: String,
    pub points: f64,
    pub zero_at: Anchor,
    pub full_at: Anchor,
    /// The generator whose games count; otherwise all do.
    pub generator: Option<String>,
}

/// A mean score: as a number, or as a bot's own on the same deals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a bot's label in quotes")]
pub enum Anchor {
    Score(f64),
    Bot(String),
}

/// Stands for all the moves of one game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameDigest {
    pub generator: String,
    /// In decimal.
    pub seed: String,
    pub moves: u64,
}

impl RunFile {
    /// The labels of the bots that were entered beside a class. They have no grade, rank or alias.
    pub fn baselines(&self) -> HashSet<&str> {
        let has_class = self.bots.iter().any(|bot| bot.submission);
        let baselines = self.bots.iter().filter(|bot| has_class && !bot.submission);
        baselines.map(|bot| &*bot.label).collect()
    }
}

impl ClassRecord {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether the run is graded, or has had feedback written.
    pub fn is_graded(&self) -> bool {
        self.rubric.is_some() || !self.aliases.is_empty()
    }

    /// Adds what only `other` knows.
    pub fn absorb(&mut self, other: &Self) {
        for (label, student) in &other.students {
            (self.students.entry(label.clone())).or_insert_with(|| student.clone());
        }
        for (label, import) in &other.imports {
            (self.imports.entry(label.clone())).or_insert_with(|| import.clone());
        }
        self.adopt_aliases(other.aliases.clone());
        self.title = self.title.take().or_else(|| other.title.clone());
        self.rubric = self.rubric.take().or_else(|| other.rubric.clone());
    }

    /// Gives each label its alias, unless it has one already or another label has this one.
    pub fn adopt_aliases(&mut self, aliases: impl IntoIterator<Item = (String, String)>) {
        let mut taken: HashSet<String> = self.aliases.values().cloned().collect();
        for (label, alias) in aliases {
            if !alias.is_empty()
                && !self.aliases.contains_key(&label)
                && taken.insert(alias.clone())
            {
                self.aliases.insert(label, alias);
            }
        }
    }

    /// Draws an alias for each label that has none.
    pub fn draw_aliases<'a>(&mut self, labels: impl Iterator<Item = &'a str>) {
        let mut taken = self.aliases.values().cloned().collect();
        for label in labels {
            (self.aliases.entry(label.into())).or_insert_with(|| draw_alias(&mut taken));
        }
    }
}

/// An alias that is not yet taken. It is random, as classmates could work out any hash of a name.
pub fn draw_alias(taken: &mut HashSet<String>) -> String {
    const ADJECTIVES: &str = "Agile Arctic Bold Breezy Bright Calm Candid Cheery Clever Cosmic \
        Curious Daring Eager Fearless Festive Gentle Gleaming Humble Jaunty Keen Lively Lofty Lunar \
        Mellow Mighty Nimble Patient Plucky Polar Quiet Rapid Serene Silent Solar Steady Sturdy \
        Tidy Upbeat Vivid Witty";
    const ANIMALS: &str = "Alpaca Antelope Badger Beetle Bison Caribou Cheetah Condor Coyote Dolphin \
        Egret Falcon Ferret Gazelle Gecko Giraffe Hedgehog Ibex Iguana Jackal Koala Lemur Lobster \
        Lynx Magpie Marmot Meerkat Narwhal Ocelot Octopus Osprey Otter Panda Pelican Penguin Puffin \
        Quokka Tapir Toucan Walrus";
    let pick = |words: &'static str| {
        let words: Vec<&str> = words.split(' ').collect();
        words[UnwrapErr(SysRng).random_range(..words.len())]
    };
    let mut alias = pick(ANIMALS).to_owned();
    // A clash adds a word, so there is no end to the supply.
    loop {
        alias = format!("{} {alias}", pick(ADJECTIVES));
        if taken.insert(alias.clone()) {
            return alias;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_differ_and_stay() {
        let labels: Vec<String> = (0..2000).map(|number| number.to_string()).collect();
        let mut class = ClassRecord::default();
        class.draw_aliases(labels[..10].iter().map(String::as_str));
        let first = class.aliases.clone();
        class.draw_aliases(labels.iter().map(String::as_str));
        assert_eq!(class.aliases.values().collect::<HashSet<_>>().len(), 2000);
        assert!(
            first
                .iter()
                .all(|(label, alias)| class.aliases[label] == *alias)
        );
    }
}
