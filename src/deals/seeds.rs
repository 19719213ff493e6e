//! Sets of seeds: written as ranges, read from a file, or drawn from the system.

use std::fmt;

use std::str::FromStr;

use anyhow::{Context, Result};
use rand::TryRng;
use rand::rngs::SysRng;

use crate::records::cells::parse_seed;

/// The most seeds that one run may have.
pub(super) const MAX_SEEDS: usize = 1_000_000;
/// Spreadsheets keep 15 digits.
const RANDOM_SEED_BOUND: u64 = 10_u64.pow(15);

/// Distinct seeds, in rising order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Seeds(Vec<u64>);

/// A seed that nobody can guess, below `bound`.
pub fn draw_seed(bound: u64) -> Result<u64> {
    let bits = SysRng
        .try_next_u64()
        .context("the system gave no random numbers")?;
    Ok(((u128::from(bits) * u128::from(bound)) >> 64) as u64)
}

impl Seeds {
    pub fn new(mut seeds: Vec<u64>) -> Self {
        seeds.sort_unstable();
        seeds.dedup();
        Self(seeds)
    }

    pub fn as_slice(&self) -> &[u64] {
        &self.0
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::new([self.as_slice(), other.as_slice()].concat())
    }

    /// These seeds, and random ones to make up `count`.
    pub fn filled_at_random(mut self, count: usize) -> Result<Self> {
        while self.0.len() < count {
            for _ in self.0.len()..count {
                self.0.push(draw_seed(RANDOM_SEED_BOUND)?);
            }
            self = Self::new(self.0);
        }
        Ok(self)
    }

    pub(super) fn unless_empty(seeds: Vec<u64>) -> Result<Self, String> {
        if seeds.is_empty() {
            return Err("there are no seeds: write them like 1-100 or 869,84,400".into());
        }
        Ok(Self::new(seeds))
    }
}

/// The seeds and ranges in a text such as `1 - 5, 9`.
pub(super) fn values(text: &str) -> Vec<String> {
    let closed_up = text.split('-').map(str::trim).collect::<Vec<_>>().join("-");
    let parts = closed_up.split(|c: char| c == ',' || c == ';' || c.is_whitespace());
    parts
        .filter(|part| !part.is_empty())
        .map(Into::into)
        .collect()
}

pub(super) fn add_ranges(text: &str, seeds: &mut Vec<u64>) -> Result<(), String> {
    for part in values(text).iter().map(String::as_str) {
        let (first, last) = match part.split_once('-') {
            Some((first, last)) if !first.is_empty() && !last.is_empty() => (first, last),
            _ => (part, part),
        };
        let (first, last) = (parse_seed(first)?, parse_seed(last)?);
        if first > last {
            return Err(format!(
                "the range {first}-{last} is reversed: write {last}-{first}"
            ));
        } else if last - first >= (MAX_SEEDS - seeds.len()) as u64 {
            return Err(format!(
                "`{part}` makes too many seeds: a run may have {MAX_SEEDS}"
            ));
        }
        seeds.extend(first..=last);
    }
    Ok(())
}

impl FromStr for Seeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut seeds = Vec::new();
        add_ranges(text, &mut seeds)?;
        Self::unless_empty(seeds)
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, run) in self.0.chunk_by(|seed, next| seed + 1 == *next).enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { "," }, run[0])?;
            if let [_, .., last] = run {
                write!(f, "-{last}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deals::SeedSpec;

    #[test]
    fn ranges_include_both_ends_and_each_seed_counts_once() {
        let seeds: Seeds = "9, 1 - 3,2,18446744073709551615".parse().unwrap();
        assert_eq!(seeds.as_slice(), [1, 2, 3, 9, u64::MAX]);
        assert_eq!(seeds.to_string(), "1-3,9,18446744073709551615");
    }

    #[test]
    fn bad_seeds_say_why() {
        for (text, cause) in [
            ("5-1", "reversed"),
            ("0-18446744073709551615", "too many"),
            ("1-1000000,0", "too many"),
            ("", "no seeds"),
            ("-3", "`-3` is not a seed"),
            ("1-", "`1-` is not a seed"),
            ("1.2E+17", "rounded"),
            ("random:0", "random:N"),
        ] {
            let problem = text.parse::<SeedSpec>().unwrap_err();
            assert!(problem.contains(cause), "{text}: {problem}");
        }
    }

    #[test]
    fn random_seeds_keep_an_earlier_draw_and_fit_a_spreadsheet() {
        let first = Seeds::default().filled_at_random(5).unwrap();
        let more = first.clone().filled_at_random(50).unwrap();
        assert_eq!((more.0.len(), more.union(&first)), (50, more.clone()));
        assert!(more.0[49] < 10_u64.pow(15) && more.0[49] > 10_u64.pow(13));
    }
}
