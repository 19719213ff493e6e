//! Finds each student of a download on the roster, by any id or else by name.

use std::collections::HashMap;

use deunicode::deunicode;

use crate::class::roster::Person;

/// Where a student is on the roster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    ById(usize),
    ByName(usize),
    /// Their name is there, but more than one student has it.
    Ambiguous,
    Absent,
}

impl Match {
    pub fn row(self) -> Option<usize> {
        match self {
            Self::ById(row) | Self::ByName(row) => Some(row),
            Self::Ambiguous | Self::Absent => None,
        }
    }
}

/// The words of a text, in lower-case ASCII.
pub fn words(text: &str) -> Vec<String> {
    let plain = deunicode(text).to_lowercase().replace('\'', "");
    let words = plain.split(|letter: char| !letter.is_ascii_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}

/// A name in each order that a system may write it, run together as Canvas does.
fn spellings(name: &str) -> Vec<String> {
    let words = words(name);
    let turned = |turn| [&words[turn..], &words[..turn]].concat().concat();
    (0..words.len()).map(turned).collect()
}

/// A spreadsheet drops the zeros at the start of an id.
fn plain_key(key: &str) -> String {
    key.trim_start_matches('0').to_lowercase()
}

/// The rows that have each key.
fn index(roster: &[Person], keys: impl Fn(&Person) -> Vec<String>) -> HashMap<String, Vec<usize>> {
    let mut rows = HashMap::<String, Vec<usize>>::new();
    for (row, person) in roster.iter().enumerate() {
        for key in keys(person).into_iter().filter(|key| !key.is_empty()) {
            let holders = rows.entry(key).or_default();
            holders.extend((holders.last() != Some(&row)).then_some(row));
        }
    }
    rows
}

/// A match for each of `senders`. No two get the same row.
pub fn find(senders: &[Person], roster: &[Person]) -> Vec<Match> {
    let by_id = index(roster, |person| vec![plain_key(&person.id)]);
    let by_key = index(roster, |person| {
        person.keys.iter().map(|key| plain_key(key)).collect()
    });
    let by_name = index(roster, |person| spellings(&person.name));
    let namesakes = |sender: &Person| {
        (by_name.get(&words(&sender.name).concat())).map_or(&[][..], Vec::as_slice)
    };
    // Moodle's ids are not the roster's, so one may equal someone else's by chance. So an id
    // with another name counts only after all names have been matched.
    let rows_with_id = |sender: &Person| -> Vec<usize> {
        let keys = [&sender.id].into_iter().chain(&sender.keys);
        let holders = keys.flat_map(|key| [&by_id, &by_key].map(|rows| rows.get(&plain_key(key))));
        Vec::from_iter((holders.flatten().filter(|rows| rows.len() == 1)).map(|rows| rows[0]))
    };
    let mut is_taken = vec![false; roster.len()];
    let mut matches = vec![Match::Absent; senders.len()];
    for (sender, found) in senders.iter().zip(&mut matches) {
        let fits = |row: &usize| !is_taken[*row] && namesakes(sender).contains(row);
        if let Some(row) = rows_with_id(sender).into_iter().find(fits) {
            (*found, is_taken[row]) = (Match::ById(row), true);
        }
    }
    let free_rows = |sender| -> Vec<usize> {
        (namesakes(sender)
            .iter()
            .copied()
            .filter(|&row| !is_taken[row]))
        .collect()
    };
    let mut rest: Vec<_> = (senders.iter().zip(&mut matches))
        .filter(|(_, found)| **found == Match::Absent)
        .map(|(sender, found)| (free_rows(sender), found))
        .collect();
    let mut claims = vec![0; roster.len()];
    (rest.iter().flat_map(|(rows, _)| rows)).for_each(|&row| claims[row] += 1);
    for (rows, found) in &mut rest {
        **found = match rows[..] {
            [] => Match::Absent,
            [row] if claims[row] == 1 => Match::ByName(row),
            _ => Match::Ambiguous,
        };
    }
    for row in matches.iter().filter_map(|found| found.row()) {
        is_taken[row] = true;
    }
    for (sender, found) in senders.iter().zip(&mut matches) {
        if *found == Match::Absent
            && namesakes(sender).is_empty()
            && let Some(row) = rows_with_id(sender).into_iter().find(|row| !is_taken[*row])
        {
            (*found, is_taken[row]) = (Match::ById(row), true);
        }
    }
    matches
}

/// Whether two names have no word in common, though both have several.
pub fn are_unlike(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(words);
    one.len() > 1 && other.len() > 1 && one.iter().all(|word| !other.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn people(all: &[(&str, &str)]) -> Vec<Person> {
        let person = |&(id, name): &(&str, &str)| Person {
            id: id.into(),
            name: name.into(),
            keys: Vec::new(),
        };
        all.iter().map(person).collect()
    }

    #[test]
    fn an_id_comes_first_unless_the_name_is_someone_elses() {
        let roster = [
            ("7", "Ada Byron"),
            ("8", "Núñez, José"),
            ("9", "Li Wei"),
            ("10", "Li Wei"),
        ];
        let senders = [
            ("8", "byronada"),
            ("70", "Jose Nunez"),
            ("010", "weili"),
            ("5", "Zed"),
        ];
        assert_eq!(
            find(&people(&senders), &people(&roster)),
            [
                Match::ByName(0),
                Match::ByName(1),
                Match::ById(3),
                Match::Absent
            ]
        );
    }

    #[test]
    fn an_id_by_chance_takes_no_row_from_its_owner() {
        let roster = people(&[("101", "Robert Smith"), ("103", "Carol Jones")]);
        let senders = people(&[("103", "Bob Smith"), ("104", "Carol Jones")]);
        assert_eq!(find(&senders, &roster), [Match::Absent, Match::ByName(1)]);
    }

    #[test]
    fn a_shared_name_is_never_guessed() {
        let (one, two) = (
            people(&[("1", "Li Wei")]),
            people(&[("2", "Li Wei"), ("3", "Wei Li")]),
        );
        assert_eq!(find(&one, &two), [Match::Ambiguous]);
        assert_eq!(find(&two, &one), [Match::Ambiguous; 2]);
    }
}
