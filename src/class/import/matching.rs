//! Finds a download's senders on the roster, by their ids and their names.

use std::collections::{HashMap, HashSet};

use super::attempts::{Attempt, Attempts, Sender};
use super::systems::System;
use crate::class::names::{letters, spellings, words};
use crate::class::roster::Row;

/// Where a sender is on the roster.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Match {
    /// By the `download id` that staff gave, or by an id that no name contradicts.
    ById(usize),
    ByName(usize),
    /// By an id, though the download has another name.
    ByIdAlone(usize),
    /// By the name, though the roster has the ids of the system's other senders.
    ByNameAlone(usize),
    /// By the name of a team, of which this row is a member.
    Team(usize),
    /// The same, though the id is that of someone in another team.
    TeamAlone(usize),
    /// More than one student has the name.
    Ambiguous,
    Absent,
}

impl Match {
    pub fn row(self) -> Option<usize> {
        match self {
            Self::ById(row) | Self::ByIdAlone(row) | Self::Team(row) => Some(row),
            Self::ByName(row) | Self::ByNameAlone(row) | Self::TeamAlone(row) => Some(row),
            Self::Ambiguous | Self::Absent => None,
        }
    }
}

/// One sender of one attempt, and who the roster says they are.
pub struct Claim<'a> {
    pub number: usize,
    pub attempt: &'a Attempt,
    pub sender: &'a Sender,
    pub found: Match,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Id(String),
    DownloadId(String),
    /// The number in a Moodle worksheet's identifier, such as `Participant 12` or `Teilnehmer/in12`.
    Participant(String),
    Name(String),
    Team(String),
}

/// A spreadsheet drops the zeros at the start of an id.
fn plain(id: &str) -> String {
    id.trim_start_matches('0').to_lowercase()
}

/// The number at the end of an id.
fn participant(id: &str) -> String {
    let word = id.trim_end_matches(|letter: char| letter.is_ascii_digit());
    plain(&id[word.len()..])
}

pub struct Roster {
    pub rows: Vec<Row>,
    index: HashMap<Key, Vec<usize>>,
}

impl Roster {
    pub fn new(rows: Vec<Row>) -> Self {
        let mut index = HashMap::<Key, Vec<usize>>::new();
        for (at, row) in rows.iter().enumerate() {
            let mut add = |kind: fn(String) -> Key, text: String| {
                if !text.is_empty() {
                    let holders = index.entry(kind(text)).or_default();
                    holders.push(at);
                    holders.dedup();
                }
            };
            add(Key::DownloadId, plain(&row.download_id));
            add(Key::Team, letters(&row.student.team));
            for id in row.student.other_ids.iter().chain([&row.student.id]) {
                add(Key::Participant, participant(id));
                add(Key::Id, plain(id));
            }
            for spelling in row.names.iter().flat_map(|name| spellings(name)) {
                add(Key::Name, spelling);
            }
        }
        Self { rows, index }
    }

    fn with(&self, key: Key) -> &[usize] {
        self.index.get(&key).map_or(&[], Vec::as_slice)
    }

    /// Whether a student or a team has this name.
    pub fn has_name(&self, name: &str) -> bool {
        let keys = [Key::Name(letters(name)), Key::Team(letters(name))];
        keys.iter().any(|key| self.index.contains_key(key))
    }

    pub fn has_id(&self, id: &str) -> bool {
        let keys = [Key::Id(plain(id)), Key::DownloadId(plain(id))];
        keys.iter().any(|key| self.index.contains_key(key))
    }

    /// Finds every sender, and then weighs each match against the others.
    pub fn claims<'a>(&self, attempts: &'a Attempts) -> Vec<Claim<'a>> {
        let mut claims = Vec::new();
        for (number, attempt) in (1..).zip(&attempts.all) {
            claims.extend(attempt.senders.iter().map(|sender| Claim {
                number,
                attempt,
                sender,
                found: self.find(sender, attempt.system),
            }));
        }
        let mut accounts_of_row = HashMap::<_, HashSet<&str>>::new();
        let (mut systems_with_ids, mut renumbered_imports) = (HashSet::new(), HashSet::new());
        for claim in &claims {
            let (system, import) = (claim.attempt.system, claim.attempt.last_import);
            if let Match::ById(row) | Match::ByName(row) = claim.found {
                let accounts = accounts_of_row.entry((import, row)).or_default();
                accounts.insert(&claim.sender.account);
            }
            let is_moodle = system == Some(System::Moodle);
            if is_moodle && matches!(claim.found, Match::ByName(_)) {
                renumbered_imports.insert(import);
            }
            // A folder may bear an id or a name.
            let has_ids = !is_moodle && system != Some(System::Folders);
            if has_ids
                && matches!(claim.found, Match::ById(_))
                && self.has_id(&claim.sender.account)
            {
                systems_with_ids.insert(system);
            }
        }
        for claim in &mut claims {
            let (system, import) = (claim.attempt.system, claim.attempt.last_import);
            // The numbers on another assignment's worksheet do not tell namesakes apart.
            let is_chance = renumbered_imports.contains(&import)
                && self.with(Key::Name(letters(&claim.sender.name))).len() > 1
                && !self.has_id(&claim.sender.account);
            claim.found = match claim.found {
                // Two accounts of one download are two people.
                Match::ByName(row) if accounts_of_row[&(import, row)].len() > 1 => Match::Ambiguous,
                Match::ByName(row) if systems_with_ids.contains(&system) => Match::ByNameAlone(row),
                Match::ById(_) if is_chance => Match::Ambiguous,
                found => found,
            };
            // A roster may correct the latest download, but its numbers are not an earlier round's.
            if (import < attempts.imports || claim.found.row().is_none())
                && let Some(row) = self.owner(&claim.attempt.owner)
            {
                claim.found = Match::ById(row);
            }
        }
        claims
    }

    /// Records whose each attempt is that was matched by its Moodle number.
    pub fn record_owners(&self, attempts: &mut Attempts) {
        let mut owners = Vec::new();
        for claim in self.claims(attempts) {
            if let Some(row) = claim.found.row()
                && claim.attempt.system == Some(System::Moodle)
                && self.owner(&claim.attempt.owner) != Some(row)
            {
                let id = self
                    .lasting_id(row, claim.sender)
                    .filter(|_| claim.found == Match::ById(row));
                owners.push((claim.number, id.cloned().unwrap_or_default()));
            }
        }
        for (number, id) in owners {
            attempts.all[number - 1].owner = id;
        }
    }

    /// An id of the row that is not made from the sender's Moodle number.
    fn lasting_id(&self, row: usize, sender: &Sender) -> Option<&String> {
        let Row {
            student,
            download_id,
            ..
        } = &self.rows[row];
        let mut ids = [&student.id].into_iter().chain(&student.other_ids);
        ids.find(|id| participant(id) != plain(&sender.account) || student.id == *download_id)
    }

    /// The one row that has this id, other than as its `download id`.
    fn owner(&self, id: &str) -> Option<usize> {
        let mut rows = self.with(Key::Id(plain(id))).to_vec();
        rows.retain(|&row| self.rows[row].download_id != id || self.rows[row].student.id == id);
        (rows.len() == 1).then(|| rows[0])
    }

    fn find(&self, sender: &Sender, system: Option<System>) -> Match {
        let is_moodle = system == Some(System::Moodle);
        let (account, name) = (plain(&sender.account), letters(&sender.name));
        let by_name = self.with(Key::Name(name.clone()));
        let declared = self.with(Key::DownloadId(account.clone()));
        // A team's number in Moodle may equal a participant's, so its name comes before any id.
        if let (members @ [first, ..], []) = (self.with(Key::Team(name.clone())), by_name) {
            let team = |row: &usize| &self.rows[*row].student.team;
            let is_one_team = |rows: &[usize]| rows.iter().all(|row| team(row) == team(first));
            return match declared {
                [row] if !is_moodle => Match::Team(*row),
                _ if !is_one_team(members) => Match::Ambiguous,
                _ if is_moodle || is_one_team(self.with(Key::Id(account))) => Match::Team(*first),
                _ => Match::TeamAlone(*first),
            };
        } else if let [row] = declared {
            return Match::ById(*row);
        }
        // Under Moodle's blind marking, the folder's name is the worksheet's identifier.
        let blind = format!("{name}{account}");
        let kind = if is_moodle { Key::Participant } else { Key::Id };
        let by_other_id = self.with(Key::Id(plain(&sender.other_id)));
        let mut by_id = [by_other_id, self.with(kind(account))].concat();
        by_id.dedup();
        let agrees = |row: &&usize| {
            let student = &self.rows[**row].student;
            let mut ids = student.other_ids.iter().chain([&student.id]);
            by_name.contains(row) || ids.any(|id| letters(id) == blind)
        };
        match (by_id.iter().find(agrees), by_name, &by_id[..]) {
            (Some(&row), _, _) => Match::ById(row),
            (None, &[row], _) => Match::ByName(row),
            (None, [_, _, ..], _) => Match::Ambiguous,
            // Moodle numbers students anew in each assignment, so its number alone tells nothing.
            (None, [], _) if is_moodle => Match::Absent,
            (None, [], &[row]) if may_be(sender, &self.rows[row].student.name, system) => {
                Match::ById(row)
            }
            (None, [], &[row]) => Match::ByIdAlone(row),
            (None, [], _) => Match::Absent,
        }
    }
}

/// Whether the sender has enough words of this name, or one of the two has no name at all.
fn may_be(sender: &Sender, name: &str, system: Option<System>) -> bool {
    let (given, mut known) = (letters(&sender.name), words(name));
    known.retain(|word| word.len() > 1);
    let is_nameless = ["", "anon"].contains(&&*given) || sender.name == sender.account;
    // Canvas gives a group's name with one member's id, and that name may hold a word of theirs.
    let enough = if system == Some(System::Canvas) { 2 } else { 1 };
    let shared = known.iter().filter(|word| given.contains(*word)).count();
    is_nameless || shared >= known.len().min(enough)
}
