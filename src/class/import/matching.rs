//! Finds a download's senders on the roster, by their ids and their names.

use std::collections::HashMap;

use super::attempts::Sender;
use super::systems::System;
use crate::class::names::{letters, spellings, words};
use crate::class::roster::Person;

/// Where a sender is on the roster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    /// By an id, which nothing contradicts.
    Certain(usize),
    ByName(usize),
    /// By an id, but the download has another name.
    ByIdAlone(usize),
    /// By the name of a team, of which this row is a member.
    Team(usize),
    /// More than one student has the name.
    Ambiguous,
    Absent,
}

/// A spreadsheet drops the zeros at the start of an id.
fn plain_id(id: &str) -> String {
    id.trim_start_matches('0').to_lowercase()
}

/// The number in a Moodle worksheet's identifier, such as `Participant 12` or `Teilnehmer/in12`.
fn participant(id: &str) -> String {
    plain_id(&id[id.trim_end_matches(|it: char| it.is_ascii_digit()).len()..])
}

/// The roster's rows that have each key.
struct Index(HashMap<String, Vec<usize>>);

impl Index {
    fn new(people: &[Person], keys: impl Fn(&Person) -> Vec<String>) -> Self {
        let mut rows = HashMap::<String, Vec<usize>>::new();
        for (row, person) in people.iter().enumerate() {
            for key in keys(person).into_iter().filter(|key| !key.is_empty()) {
                let holders = rows.entry(key).or_default();
                holders.extend((holders.last() != Some(&row)).then_some(row));
            }
        }
        Self(rows)
    }

    fn rows(&self, key: &str) -> &[usize] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}

pub struct Roster<'a> {
    pub people: &'a [Person],
    download_ids: Index,
    ids: Index,
    participants: Index,
    names: Index,
    teams: Index,
}

impl<'a> Roster<'a> {
    pub fn new(people: &'a [Person]) -> Self {
        Self {
            people,
            download_ids: Index::new(people, |it| vec![plain_id(&it.download_id)]),
            ids: Index::new(people, |it| it.ids.iter().map(|id| plain_id(id)).collect()),
            participants: Index::new(people, |it| {
                it.ids.iter().map(|id| participant(id)).collect()
            }),
            names: Index::new(people, |it| spellings(&it.name)),
            teams: Index::new(people, |it| vec![letters(&it.team)]),
        }
    }

    /// Whether a student or a team has this name.
    pub fn has_name(&self, name: &str) -> bool {
        [&self.names, &self.teams]
            .iter()
            .any(|it| !it.rows(&letters(name)).is_empty())
    }

    pub fn has_id(&self, id: &str) -> bool {
        [&self.ids, &self.download_ids]
            .iter()
            .any(|it| !it.rows(&plain_id(id)).is_empty())
    }

    pub fn find(&self, sender: &Sender, system: Option<System>) -> Match {
        let (account, name) = (plain_id(&sender.account), letters(&sender.name));
        let is_moodle = system == Some(System::Moodle);
        let ids = if is_moodle {
            &self.participants
        } else {
            &self.ids
        };
        let by_id = [
            self.ids.rows(&plain_id(&sender.other_id)),
            ids.rows(&account),
        ]
        .concat();
        let by_name = self.names.rows(&name);
        let agrees = |row: &&usize| {
            let person = &self.people[**row];
            // Under blind marking, the folder's name is the worksheet's identifier.
            let is_blind = |id: &String| letters(id) == format!("{name}{account}");
            let is_in_row = |cell: &String| cell.contains(' ') && spellings(cell).contains(&name);
            by_name.contains(row)
                || person.ids.iter().any(is_blind)
                || person.cells.iter().any(is_in_row)
        };
        // A team's number in Moodle may equal a participant's, so its name comes before any id.
        if let (rows @ [row, ..], []) = (self.teams.rows(&name), by_name) {
            let team = |row: &usize| self.people[*row].team.to_lowercase();
            let is_one_team = rows.iter().all(|other| team(other) == team(row));
            return if is_one_team {
                Match::Team(*row)
            } else {
                Match::Ambiguous
            };
        } else if let [row] = self.download_ids.rows(&account) {
            return Match::Certain(*row);
        } else if let Some(&row) = by_id.iter().find(agrees) {
            return Match::Certain(row);
        }
        let only_id = by_id
            .first()
            .filter(|&row| by_id.iter().all(|other| other == row));
        match (by_name, only_id) {
            ([row], _) => Match::ByName(*row),
            ([_, _, ..], _) => Match::Ambiguous,
            // Moodle numbers students anew in each assignment, so its number alone tells nothing.
            ([], Some(&row)) if !is_moodle => {
                let known = words(&self.people[row].name);
                let has_no_name = known.is_empty()
                    || name.is_empty()
                    || name == "anon"
                    || sender.name == sender.account;
                match has_no_name
                    || known
                        .iter()
                        .any(|word| word.len() > 1 && name.contains(word))
                {
                    true => Match::Certain(row),
                    false => Match::ByIdAlone(row),
                }
            }
            _ => Match::Absent,
        }
    }
}
