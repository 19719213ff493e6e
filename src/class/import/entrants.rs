//! Who is in the class, from the attempts and the roster: students, teams and their labels.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::attempts::{Attempts, Sender};
use super::matching::{Match, Roster};
use super::systems::System;
use crate::class::imported::Member;
use crate::class::names::{letters, spellings, words};
use crate::records::{self, Student, draw_alias};

/// For each half of a label: the name and the id.
const MAX_SLUG_BYTES: usize = 26;
const SETTLE: &str = "in a column `download id` of the roster, give their row";

/// A student or a team, and all that they have sent.
#[derive(Default)]
pub struct Entrant {
    pub people: Vec<Student>,
    /// The numbers of their attempts, in rising order.
    pub attempts: Vec<usize>,
    /// For some of the attempts, why they may be someone else's.
    pub doubts: HashMap<usize, String>,
    /// What the last import recorded, or a new label and alias.
    pub member: Member,
}

/// Every entrant, in order of label. `taken` holds the names in the class's folder, in lower case.
pub fn gather(
    attempts: &Attempts,
    roster: &Roster,
    earlier: &[Member],
    taken: HashSet<String>,
) -> Vec<Entrant> {
    let mut entrants = form_teams(students(attempts, roster), attempts, earlier);
    give_labels(&mut entrants, earlier, taken);
    entrants.sort_by(|left, right| left.member.label.cmp(&right.member.label));
    entrants
}

fn alone(id: &str, name: &str, team: &str, other_ids: &[String]) -> Entrant {
    let student = Student {
        id: id.into(),
        name: name.into(),
        team: team.into(),
        other_ids: other_ids
            .iter()
            .filter(|other| *other != id)
            .cloned()
            .collect(),
        ..Student::default()
    };
    Entrant {
        people: vec![student],
        ..Entrant::default()
    }
}

/// An entrant for each row of the roster, and then for each sender who is not on it.
fn students(attempts: &Attempts, roster: &Roster) -> Vec<Entrant> {
    let mut students = Vec::from_iter(
        roster
            .people
            .iter()
            .map(|it| alone(&it.id, &it.name, &it.team, &it.ids)),
    );
    let sent = (1..).zip(&attempts.all).flat_map(|(number, attempt)| {
        let find = move |sender| (number, attempt, sender, roster.find(sender, attempt.system));
        attempt.senders.iter().map(find)
    });
    let sent = Vec::from_iter(sent);
    // Two accounts of one download are two people, so a name alone gives neither of them the row.
    let (mut claims, mut has_ids) = (HashMap::<_, HashSet<&str>>::new(), HashSet::new());
    for (_, attempt, sender, found) in &sent {
        if let Match::Certain(row) | Match::ByName(row) = found {
            claims
                .entry((attempt.import, *row))
                .or_default()
                .insert(&sender.account);
        }
        has_ids.extend(
            (matches!(found, Match::Certain(_)) && roster.has_id(&sender.account))
                .then_some(attempt.system),
        );
    }
    let (mut accounts, mut first_of_name) = (HashMap::new(), HashMap::new());
    for (number, attempt, sender, mut found) in sent {
        let Sender {
            account,
            name,
            other_id,
        } = sender;
        let is_moodle = attempt.system == Some(System::Moodle);
        if matches!(found, Match::ByName(row) if claims[&(attempt.import, row)].len() > 1) {
            found = Match::Ambiguous;
        }
        let mut doubt = match found {
            _ if attempt.is_ambiguous => Some(format!(
                "the name {} can be read two ways: import it again with a --roster",
                attempt.source
            )),
            Match::Ambiguous => Some(format!(
                "more than one student has this name: {SETTLE} {account}"
            )),
            Match::Absent if !roster.people.is_empty() => Some(format!(
                "not on the roster: add them, or {SETTLE} {account}; a roster may need --name-column or --team-column"
            )),
            Match::ByIdAlone(_) => Some(format!(
                "matched by id alone, as the download has the name {name}: if that is a team, give the roster a column `team`; if it is this student, {SETTLE} {account}"
            )),
            Match::ByName(_)
                if !is_moodle
                    && attempt.system != Some(System::Folders)
                    && has_ids.contains(&attempt.system) =>
            {
                Some(format!(
                    "matched by name alone, as the download has another id: if it is this student, {SETTLE} {account}"
                ))
            }
            _ if name.contains(char::REPLACEMENT_CHARACTER) && roster.people.is_empty() => {
                Some("their name is not UTF-8 in the download: import the system's own zip".into())
            }
            _ => None,
        };
        let place = match found {
            Match::Certain(row) | Match::ByName(row) | Match::ByIdAlone(row) | Match::Team(row) => {
                row
            }
            Match::Ambiguous | Match::Absent => {
                let keys = [account, other_id].map(|key| key.to_lowercase());
                // In another Moodle assignment, the same number is someone else.
                let is_same = |place: &&usize| {
                    !is_moodle || letters(&students[**place].people[0].name) == letters(name)
                };
                let longer = format!("{account} {name}");
                let known = keys
                    .iter()
                    .chain([&longer])
                    .find_map(|key| accounts.get(key).filter(is_same));
                let place = known.copied().unwrap_or(students.len());
                if place == students.len() {
                    let id = if accounts.contains_key(&keys[0]) {
                        &longer
                    } else {
                        account
                    };
                    students.push(alone(id, name, "", &[]));
                }
                for key in keys
                    .into_iter()
                    .chain([longer])
                    .filter(|key| !key.is_empty())
                {
                    accounts.entry(key).or_insert(place);
                }
                // A system may give one student, or one team, another id in a later download.
                let namesakes = spellings(name)
                    .into_iter()
                    .filter_map(|it| first_of_name.get(&it));
                let is_anonymous = ["anon", "Participant"].contains(&&**name);
                if !is_anonymous && { namesakes }
                    .any(|&(other, import)| other != place && import != attempt.import)
                {
                    doubt.get_or_insert("another import has this name under another id: give a --roster, which tells if they are one student or one team".into());
                }
                first_of_name
                    .entry(letters(name))
                    .or_insert((place, attempt.import));
                place
            }
        };
        let student = &mut students[place];
        student.attempts.push(number);
        student.doubts.extend(doubt.map(|doubt| (number, doubt)));
        let person = &mut student.people[0];
        if !matches!(found, Match::Team(_)) {
            if person.name.is_empty() {
                person.name.clone_from(name);
            }
            // A Moodle number would be taken for another student's id in a later assignment.
            let is_new = !is_moodle && *account != person.id && !person.other_ids.contains(account);
            person.other_ids.extend(is_new.then(|| account.clone()));
        }
    }
    students
}

/// Joins those whom the roster puts in a team, and those who sent their latest attempt together.
fn form_teams(students: Vec<Entrant>, attempts: &Attempts, earlier: &[Member]) -> Vec<Entrant> {
    // The first release gave each member of a Gradescope group a label, which they keep.
    let is_split =
        |it: &&Member| it.student.members.is_empty() && it.student.team.starts_with("submission_");
    let split: HashMap<_, _> = (earlier.iter().filter(is_split))
        .map(|it| (&it.student.id, &it.student.team))
        .collect();
    let (mut entrants, mut teams) = (Vec::new(), BTreeMap::<String, Entrant>::new());
    for mut student in students {
        let person = &mut student.people[0];
        let latest = attempts
            .ranked(&student.attempts)
            .first()
            .map(|&it| attempts.get(it));
        let mut key = person.team.to_lowercase();
        if let Some(team) = split.get(&person.id).filter(|_| key.is_empty()) {
            person.team.clone_from(team);
        } else if let Some(group) = latest.filter(|it| it.senders.len() > 1 && key.is_empty()) {
            let mut senders =
                Vec::from_iter(group.senders.iter().map(|it| (&*it.name, &*it.account)));
            senders.sort_unstable();
            person.team = Vec::from_iter(senders.iter().map(|it| it.0)).join(" & ");
            key = format!("{senders:?}");
        }
        if key.is_empty() {
            entrants.push(student);
            continue;
        }
        let team = teams.entry(key).or_default();
        if let Some(first) = team.people.first() {
            person.team.clone_from(&first.team);
        }
        team.people.extend(student.people);
        team.doubts.extend(student.doubts);
        team.attempts.extend(student.attempts);
        team.attempts.sort_unstable();
        team.attempts.dedup();
    }
    teams
        .values_mut()
        .for_each(|team| team.people.sort_by_key(|it| it.id.clone()));
    entrants.extend(teams.into_values());
    entrants
}

/// The name and the id that a label is made of. A team has its own name, however few are in it.
fn title(person: &Student) -> [String; 2] {
    match person.team.is_empty() || person.team.starts_with("submission_") {
        true => [person.name.clone(), person.id.clone()],
        false => [person.team.clone(), String::new()],
    }
}

/// Each entrant keeps their label and alias, even if a roster has changed their name or their id.
fn give_labels(entrants: &mut [Entrant], earlier: &[Member], mut taken: HashSet<String>) {
    let own_title = |member: &Member| title(&member.student.people()[0]);
    let with_work = || (0..).zip(earlier).filter(|(_, member)| member.attempt > 0);
    let by_title: HashMap<_, usize> = with_work().map(|(at, it)| (own_title(it), at)).collect();
    let by_attempt: HashMap<_, usize> = with_work().map(|(at, it)| (it.attempt, at)).collect();
    let id_or_team = |[name, id]: [String; 2]| match id.is_empty() {
        true => (true, name),
        false => (false, id),
    };
    let keys = earlier.iter().map(|it| id_or_team(own_title(it)));
    let by_id: HashMap<_, usize> = keys.zip(0..).collect();
    type Rule<'a> = &'a dyn Fn(&Entrant) -> Vec<usize>;
    let rules: [Rule; 3] = [
        &|it| Vec::from_iter(by_title.get(&title(&it.people[0])).copied()),
        &|it| {
            let same_kind = |at: &usize| earlier[*at].student.people().len() == it.people.len();
            it.attempts
                .iter()
                .filter_map(|number| by_attempt.get(number).copied())
                .filter(same_kind)
                .collect()
        },
        &|it| Vec::from_iter(by_id.get(&id_or_team(title(&it.people[0]))).copied()),
    ];
    let mut claimed = HashSet::new();
    for rule in rules {
        for entrant in entrants.iter_mut().filter(|it| it.member.label.is_empty()) {
            if let Some(at) = rule(entrant).into_iter().find(|&at| claimed.insert(at)) {
                entrant.member = earlier[at].clone();
            }
        }
    }
    let mut aliases = earlier.iter().map(|member| member.alias.clone()).collect();
    taken.extend(earlier.iter().map(|member| member.label.to_lowercase()));
    for entrant in entrants.iter_mut().filter(|it| it.member.label.is_empty()) {
        entrant.member.label = new_label(title(&entrant.people[0]), &mut taken);
        entrant.member.alias = draw_alias(&mut aliases);
        entrant.member.student = Student::of(entrant.people.clone());
    }
}

/// A label that is not yet taken, and is safe in any shell and file system.
fn new_label(title: [String; 2], taken: &mut HashSet<String>) -> String {
    let mut halves = Vec::from(title.map(|text| {
        let mut slug = words(&text).join("-");
        slug.truncate(MAX_SLUG_BYTES);
        slug.trim_end_matches('-').to_owned()
    }));
    halves.dedup();
    halves.retain(|half| !half.is_empty());
    let mut base = halves.join("-");
    if !records::is_portable_name(&base) {
        base = format!("student-{base}");
    }
    let numbered = (2..).map(|number| format!("{base}-{number}"));
    let mut labels = [base.clone()].into_iter().chain(numbered);
    labels
        .find(|label| taken.insert(label.clone()))
        .unwrap_or(base)
}
