//! A rule set's name, with the parameters of a variant: `standard:side=30,rejections=5`.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Map, Value};

use super::Game;
use crate::spelling;

/// A number or a switch that a variant may change.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    pub key: &'static str,
    pub about: &'static str,
    /// The value in the standard game. A switch is 0 or 1.
    pub default: u32,
    /// The minimum and the maximum, or `None` for a switch.
    pub range: Option<[u32; 2]>,
}

impl Parameter {
    pub(super) const fn number(
        key: &'static str,
        default: u32,
        range: [u32; 2],
        about: &'static str,
    ) -> Self {
        Self {
            key,
            about,
            default,
            range: Some(range),
        }
    }

    pub(super) const fn switch(key: &'static str, default: bool, about: &'static str) -> Self {
        Self {
            range: None,
            ..Self::number(key, default as u32, [0, 1], about)
        }
    }

    /// The values that it takes, in words.
    pub fn choices(&self) -> String {
        match self.range {
            Some([least, most]) => format!("a whole number from {least} to {most}"),
            None => "true or false".into(),
        }
    }

    /// A value as JSON, which is also how a rule set's name spells it.
    pub fn json(&self, value: u32) -> Value {
        self.range.map_or((value != 0).into(), |_| value.into())
    }

    fn parse(&self, text: &str) -> Option<u32> {
        match self.range {
            Some([least, most]) => text.parse().ok().filter(|n| (least..=most).contains(n)),
            None => text.parse::<bool>().ok().map(u32::from),
        }
    }
}

/// The game has no such rules. The message gives the choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadRules(String);

/// A named rule set, and a value for each of the game's parameters.
///
/// It displays in its one canonical spelling, which has only the values that differ from the
/// standard game's, in the order of [`Game::PARAMETERS`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleSet {
    base: &'static str,
    values: Vec<(&'static Parameter, u32)>,
}

impl RuleSet {
    /// Reads `BASE` or `BASE:KEY=VALUE,KEY=VALUE`, in any letter case and order.
    pub fn parse<G: Game>(text: &str) -> Result<Self, BadRules> {
        let text = text.to_lowercase();
        let (base, changes) = split_rules(&text)?;
        if base.contains('=') {
            let example = format!("{}:{base}", G::RULE_SETS[0].0);
            return Err(BadRules(format!(
                "a variant starts with a rule set: write `{example}`"
            )));
        }
        let names: Vec<&str> = G::RULE_SETS.iter().map(|(name, _)| *name).collect();
        let base = names[position::<G>("rule set", base, &names)?];

        let keys: Vec<&str> = G::PARAMETERS.iter().map(|each| each.key).collect();
        let mut values = Vec::from_iter(G::PARAMETERS.iter().map(|each| (each, each.default)));
        for (key, text) in changes {
            let (parameter, value) = &mut values[position::<G>("parameter", key, &keys)?];
            let choices = parameter.choices();
            let refused = BadRules(format!(
                "`{key}={text}` is not allowed: `{key}` is {choices}"
            ));
            *value = parameter.parse(text).ok_or(refused)?;
        }
        Ok(Self { base, values })
    }

    /// The name before the colon.
    pub fn base(&self) -> &'static str {
        self.base
    }

    /// Every key with its value, as `start` sends them. `None` if no value differs from its default.
    pub fn parameters(&self) -> Option<Map<String, Value>> {
        let entry =
            |&(parameter, value): &(&Parameter, u32)| (parameter.key.into(), parameter.json(value));
        let is_variant = self.changes().next().is_some();
        is_variant.then(|| self.values.iter().map(entry).collect())
    }

    /// The values, in the order of [`Game::PARAMETERS`].
    pub(super) fn values<const N: usize>(&self) -> [u32; N] {
        std::array::from_fn(|index| self.values[index].1)
    }

    fn changes(&self) -> impl Iterator<Item = &(&'static Parameter, u32)> {
        self.values
            .iter()
            .filter(|(parameter, value)| *value != parameter.default)
    }
}

/// Splits `BASE:KEY=VALUE,KEY=VALUE` into its base and each key's value.
pub(crate) fn split_rules(text: &str) -> Result<(&str, BTreeMap<&str, &str>), BadRules> {
    let (base, list) = text.split_once(':').unwrap_or((text, ""));
    let mut changes = BTreeMap::new();
    for change in list.split(',').filter(|change| !change.trim().is_empty()) {
        let (key, value) = change.split_once('=').unwrap_or((change, ""));
        if changes.insert(key.trim(), value.trim()).is_some() {
            return Err(BadRules(format!("`{}` is set twice: keep one", key.trim())));
        }
    }
    Ok((base.trim(), changes))
}

fn position<G: Game>(what: &str, name: &str, known: &[&str]) -> Result<usize, BadRules> {
    let what = format!("{} {what}", G::NAME);
    let found = known.iter().position(|each| *each == name);
    found.ok_or_else(|| BadRules(spelling::unknown(&what, name, known)))
}

impl fmt::Display for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.base)?;
        for (index, (parameter, value)) in self.changes().enumerate() {
            let mark = if index == 0 { ':' } else { ',' };
            write!(f, "{mark}{}={}", parameter.key, parameter.json(*value))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::pentocity::Pentocity;

    fn spelt(text: &str) -> Result<String, String> {
        let rules = RuleSet::parse::<Pentocity>(text);
        rules.map(|rules| rules.to_string()).map_err(|bad| bad.0)
    }

    #[test]
    fn a_variant_has_one_spelling() {
        let canonical = "standard:side=30,rejections=5,ring_road=false";
        let typed = "Standard: ring_road=False, rejections = 05,pond_bonus=2,SIDE=30,";
        assert_eq!(spelt(typed).unwrap(), canonical);
        assert_eq!(spelt("columbia-2016:side=50").unwrap(), "columbia-2016");
    }

    #[test]
    fn only_a_variant_has_parameters_and_it_has_them_all() {
        let parameters = |text| RuleSet::parse::<Pentocity>(text).unwrap().parameters();
        assert_eq!(parameters("standard:side=50"), None);
        let expected = serde_json::json!({
            "side": 12, "rejections": 3, "pond_bonus": 2, "field_bonus": 2, "ring_road": true,
        });
        assert_eq!(
            parameters("standard:side=12").as_ref(),
            expected.as_object()
        );
    }

    #[test]
    fn a_mistake_is_refused_with_the_choices() {
        for (text, expected) in [
            ("standard:sides=30", "did you mean `side`"),
            ("standard:first_flow=3", "choose from side, rejections"),
            ("standard:side=9", "from 10 to 50"),
            ("standard:side=-1", "from 10 to 50"),
            ("standard:side", "from 10 to 50"),
            ("standard:ring_road=1", "true or false"),
            ("standard:side=20,side=30", "set twice"),
            ("side=30", "write `standard:side=30`"),
            ("usual:side=30", "choose from standard, columbia-2016"),
        ] {
            let message = spelt(text).unwrap_err();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
