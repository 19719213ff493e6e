//! A mix: weights for tokens and groups of them, in one or more phases.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use serde::Deserialize;
use toml::Spanned;

use super::list;
use crate::games::Token;
use crate::games::generator::{Dealer, Draws, dealer};
use crate::text;

const MAX_WEIGHT: i64 = 1_000_000_000;
const MAX_EXPANDED: usize = 5_000_000;

type Weights = Spanned<BTreeMap<Spanned<String>, Spanned<toml::Value>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MixFile {
    #[serde(default)]
    groups: BTreeMap<Spanned<String>, Vec<Spanned<String>>>,
    weights: Option<Weights>,
    #[serde(default, alias = "phases")]
    phase: Vec<PhaseFile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PhaseFile {
    length: Option<Spanned<i64>>,
    weights: Weights,
}

pub struct Mix<Item> {
    phases: Vec<Phase<Item>>,
}

struct Phase<Item> {
    length: u64,
    /// Sorted, so that the order of a file's lines does not change its deals.
    groups: Vec<Vec<Item>>,
    weights: Vec<u64>,
}

/// A mix's text, for naming the line of a mistake.
struct Reader<'a, Item> {
    path: &'a Path,
    text: &'a str,
    groups: BTreeMap<String, Vec<Item>>,
    /// How many tokens the names of groups have stood for so far.
    expanded: Cell<usize>,
}

impl<Item: Token> Reader<'_, Item> {
    fn error(&self, span: Range<usize>, problem: impl std::fmt::Display) -> Error {
        let line = text::line_at(self.text, span.start);
        anyhow!("{}, line {line}: {problem}", self.path.display())
    }

    fn members(&self, name: &Spanned<String>) -> Result<Vec<Item>> {
        let word = name.get_ref().trim();
        if let Some(group) = self.groups.get(&word.to_lowercase()) {
            self.expanded.set(self.expanded.get() + group.len());
            if self.expanded.get() > MAX_EXPANDED {
                let problem = format!(
                    "the mix's groups stand for over {MAX_EXPANDED} tokens in all: use fewer phases, or smaller groups"
                );
                return Err(self.error(name.span(), problem));
            }
            return Ok(group.clone());
        }
        list::parse(word).map(|item| vec![item]).map_err(|problem| {
            let groups: Vec<&str> = self.groups.keys().map(String::as_str).collect();
            self.error(
                name.span(),
                format!("{problem}; the groups are {}", groups.join(", ")),
            )
        })
    }

    fn define(&mut self, name: &Spanned<String>, members: &[Spanned<String>]) -> Result<()> {
        if self.members(name).is_ok() {
            let problem = format!("`{}` already names a token or a group", name.get_ref());
            return Err(self.error(name.span(), problem));
        } else if members.is_empty() {
            return Err(self.error(name.span(), "a group needs at least one token"));
        }
        let members = members.iter().map(|member| self.members(member));
        let members = members.collect::<Result<Vec<_>>>()?.concat();
        if members.len() > 10_000 {
            return Err(self.error(name.span(), "a group may have 10,000 tokens at most"));
        }
        self.groups
            .insert(name.get_ref().trim().to_lowercase(), members);
        Ok(())
    }

    fn phase(&self, phase: &PhaseFile, is_last: bool) -> Result<Phase<Item>> {
        let length = match &phase.length {
            Some(length) if *length.get_ref() >= 1 => *length.get_ref() as u64,
            Some(length) => return Err(self.error(length.span(), "`length` must be at least 1")),
            None if is_last => u64::MAX,
            None => {
                let problem = "this phase needs a `length`; only the last may run for ever";
                return Err(self.error(phase.weights.span(), problem));
            }
        };
        let mut entries = BTreeMap::new();
        for (name, weight) in phase.weights.get_ref() {
            let Some(value @ 0..=MAX_WEIGHT) = weight.get_ref().as_integer() else {
                let problem = format!("a weight must be a whole number from 0 to {MAX_WEIGHT}");
                return Err(self.error(weight.span(), problem));
            };
            let mut members = self.members(name)?;
            members.sort_by_key(|item| item.token());
            let tokens: Vec<&str> = members.iter().map(|item| item.token()).collect();
            if entries.insert(tokens, (members, value as u64)).is_some() {
                let problem = format!(
                    "`{}` has a weight already, under another name",
                    name.get_ref()
                );
                return Err(self.error(name.span(), problem));
            }
        }
        let (groups, weights): (Vec<_>, Vec<_>) =
            entries.into_values().filter(|entry| entry.1 > 0).unzip();
        if groups.is_empty() {
            let problem = "the weights sum to 0: give at least one token a weight of 1 or more";
            return Err(self.error(phase.weights.span(), problem));
        }
        Ok(Phase {
            length,
            groups,
            weights,
        })
    }
}

impl<Item: Token> Mix<Item> {
    pub fn read(path: &Path) -> Result<Self> {
        let (file, text): (MixFile, _) = text::read_toml(path)?;
        let groups = Item::groups()
            .into_iter()
            .map(|(name, items)| (name.to_owned(), items));
        let mut reader = Reader {
            path,
            text: &text,
            groups: groups.collect(),
            expanded: Cell::new(0),
        };
        let mut definitions: Vec<_> = file.groups.iter().collect();
        definitions.sort_by_key(|(name, _)| name.span().start);
        for (name, members) in definitions {
            reader.define(name, members)?;
        }
        let phases = match (file.weights, file.phase) {
            (Some(weights), phases) if phases.is_empty() => vec![PhaseFile {
                length: None,
                weights,
            }],
            (None, phases) if !phases.is_empty() => phases,
            (weights, _) => {
                let span = weights.map_or(0..0, |weights| weights.span());
                return Err(reader.error(span, "a mix needs either [weights] or [[phase]] tables"));
            }
        };
        let phase = |(number, phase)| reader.phase(phase, number == phases.len());
        Ok(Self {
            phases: (1..).zip(&phases).map(phase).collect::<Result<_>>()?,
        })
    }

    pub fn is_random(&self) -> bool {
        let has_choice = |phase: &Phase<Item>| {
            phase
                .groups
                .iter()
                .flatten()
                .any(|item| *item != phase.groups[0][0])
        };
        self.phases.iter().any(has_choice)
    }

    /// Each item takes two draws: a group by weight, then one of its members.
    pub fn start(self: Arc<Self>, seed: u64) -> Dealer<Item> {
        let (mut index, mut dealt_in_phase) = (0, 0);
        dealer(Draws::new(seed), move |draws, _| {
            if dealt_in_phase == self.phases[index].length {
                (index, dealt_in_phase) = ((index + 1) % self.phases.len(), 0);
            }
            dealt_in_phase += 1;
            let phase = &self.phases[index];
            let group = draws.weighted(&phase.weights);
            draws.pick(&phase.groups[group])
        })
    }
}
