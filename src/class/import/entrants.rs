//! Who is in the class, from the attempts and the roster: students, teams and their labels.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::attempts::Attempts;
use super::matching::{Claim, Match, Roster};
use super::systems::System;
use crate::class::imported::Member;
use crate::class::names::{letters, spellings, words};
use crate::records::{self, Student, draw_alias};

/// For each half of a label: the name and the id.
const MAX_SLUG_BYTES: usize = 26;

/// A student or a team, and all that they have sent.
#[derive(Default)]
pub struct Entrant {
    pub people: Vec<Student>,
    /// The numbers of their attempts, in rising order.
    pub attempts: Vec<usize>,
    /// For some of the attempts, why they may be someone else's.
    pub doubts: HashMap<usize, String>,
    /// Their record. Until their folder is written, it is the last import's, or just a new label and alias.
    pub member: Member,
    pub change: Change,
    /// Why this may not be their own latest work, run as they meant, and how to settle it.
    pub problems: Vec<String>,
}

/// How an entrant's folder compares with the earlier import's.
#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    #[default]
    New,
    Changed,
    Unchanged,
    /// The attempt that counts is not in this download.
    Kept,
}

impl Entrant {
    pub fn status(&self) -> &'static str {
        match (self.attempts.is_empty(), self.problems.is_empty()) {
            (_, false) => "problem",
            (true, _) => "missing",
            _ => "ok",
        }
    }

    /// What was sent, and then what is wrong.
    pub fn found(&self) -> String {
        let mut parts = vec![self.member.found.clone()];
        let unsaid = |problem: &&String| !self.member.found.contains(*problem);
        parts.extend(self.problems.iter().filter(unsaid).cloned());
        parts.join("; ")
    }

    fn of(student: Student) -> Self {
        Self {
            people: vec![student],
            ..Self::default()
        }
    }
}

/// Every entrant, in order of label. `taken` holds the names in the class's folder, in lower case.
pub fn gather(
    attempts: &Attempts,
    roster: &Roster,
    earlier: &[Member],
    taken: HashSet<String>,
) -> Vec<Entrant> {
    let mut entrants = form_teams(students(attempts, roster), attempts, earlier);
    let shared = shared_attempts(&entrants);
    if roster.rows.iter().any(|row| !row.student.team.is_empty()) {
        const DOUBT: &str =
            "it was sent with someone whom the roster has in another team: correct the roster";
        for entrant in &mut entrants {
            let theirs = entrant.attempts.iter().filter(|it| shared.contains(it));
            entrant.doubts.extend(theirs.map(|&it| (it, DOUBT.into())));
        }
    }
    restore_labels(&mut entrants, earlier, &shared);
    give_labels(&mut entrants, earlier, taken);
    entrants.sort_by(|left, right| left.member.label.cmp(&right.member.label));
    entrants
}

/// The attempts that a group sent, if its members are now in several entrants.
fn shared_attempts(entrants: &[Entrant]) -> HashSet<usize> {
    let mut seen = HashSet::new();
    let numbers = entrants.iter().flat_map(|entrant| &entrant.attempts);
    numbers.copied().filter(|&it| !seen.insert(it)).collect()
}

/// An entrant for each row of the roster, and then for each sender who is not on it.
fn students(attempts: &Attempts, roster: &Roster) -> Vec<Entrant> {
    let on_roster = roster.rows.iter();
    let mut students = Vec::from_iter(on_roster.map(|row| Entrant::of(row.student.clone())));
    let mut strangers = HashMap::new();
    for claim in roster.claims(attempts) {
        let place = match claim.found.row() {
            Some(row) => row,
            None => place_stranger(&claim, &mut students, &mut strangers),
        };
        let entrant = &mut students[place];
        entrant.attempts.push(claim.number);
        if let Some(doubt) = doubt(&claim, !roster.rows.is_empty()) {
            entrant.doubts.insert(claim.number, doubt);
        }
        if matches!(claim.found, Match::Team(_) | Match::TeamAlone(_)) {
            continue;
        }
        let (student, account) = (&mut entrant.people[0], &claim.sender.account);
        if student.name.is_empty() {
            student.name.clone_from(&claim.sender.name);
        }
        // A Moodle number would be taken for another student's id in a later assignment.
        let is_lasting = claim.attempt.system != Some(System::Moodle);
        if is_lasting && *account != student.id && !student.other_ids.contains(account) {
            student.other_ids.push(account.clone());
        }
    }
    doubt_namesakes(&mut students[roster.rows.len()..], attempts);
    doubt_copies(&mut students[roster.rows.len()..], &strangers);
    students
}

/// Finds or adds a sender who is not on the roster. `places` has the place for each of their ids.
fn place_stranger(
    Claim {
        attempt, sender, ..
    }: &Claim,
    students: &mut Vec<Entrant>,
    places: &mut HashMap<String, usize>,
) -> usize {
    let mut id = sender.account.clone();
    // In another Moodle assignment, the same number is someone else.
    if attempt.system == Some(System::Moodle)
        && let Some(&other) = places.get(&id.to_lowercase())
        && letters(&students[other].people[0].name) != letters(&sender.name)
    {
        id = format!("{id} {}", sender.name);
    }
    let mut keys = vec![id.to_lowercase(), sender.other_id.to_lowercase()];
    keys.retain(|key| !key.is_empty());
    let known = keys.iter().find_map(|key| places.get(key).copied());
    let place = known.unwrap_or_else(|| {
        students.push(Entrant::of(Student {
            id,
            ..Student::default()
        }));
        students.len() - 1
    });
    for key in keys {
        places.entry(key).or_insert(place);
    }
    place
}

/// Why the attempt may be someone else's, and how to settle that.
fn doubt(claim: &Claim, has_roster: bool) -> Option<String> {
    let (name, account) = (&claim.sender.name, &claim.sender.account);
    let settle = format!("in a column `download id` of the roster, give their row {account}");
    Some(match claim.found {
        _ if claim.attempt.is_ambiguous => {
            let source = &claim.attempt.source;
            format!("the name {source} can be read two ways: import it again with a --roster")
        }
        Match::Ambiguous => format!("more than one student has this name: {settle}"),
        Match::Absent if has_roster => format!(
            "not on the roster: add them, or {settle}; a roster may need --name-column or --team-column"
        ),
        Match::ByIdAlone(_) => format!(
            "matched by id alone, as the download has the name {name}: if that is a team, give the roster a column `team`; if it is this student, {settle}"
        ),
        Match::TeamAlone(_) => format!(
            "it bears this team's name, but the id of someone in another: choose a member of the right team, and {settle}"
        ),
        Match::ByNameAlone(_) => format!(
            "matched by name alone, as the download has another id: if it is this student, {settle}"
        ),
        Match::Absent if name.contains(char::REPLACEMENT_CHARACTER) => {
            "their name is not UTF-8 in the download: import the system's own zip".into()
        }
        _ => return None,
    })
}

/// A system may give one student, or one team, another id in a later download.
fn doubt_namesakes(strangers: &mut [Entrant], attempts: &Attempts) {
    const DOUBT: &str = "another import has this name under another id: give a --roster, \
                         which tells if they are one student or one team";
    let mut last_import_of_name = HashMap::new();
    for stranger in strangers {
        let name = &stranger.people[0].name;
        let first = attempts.get(stranger.attempts[0]).first_import;
        let was_here_before = |name| {
            last_import_of_name
                .get(name)
                .is_some_and(|&last| last < first)
        };
        if !["anon", "Participant"].contains(&&**name)
            && spellings(name).iter().any(was_here_before)
        {
            for &number in &stranger.attempts {
                stranger.doubts.entry(number).or_insert(DOUBT.into());
            }
        }
        let imports = stranger
            .attempts
            .iter()
            .map(|&it| attempts.get(it).last_import);
        last_import_of_name.insert(letters(name), imports.fold(0, usize::max));
    }
}

/// A browser saves a second `ada.py` as `ada (1).py`, whether or not one student sent both.
fn doubt_copies(strangers: &mut [Entrant], places: &HashMap<String, usize>) {
    for stranger in strangers {
        let id = &stranger.people[0].id;
        if let Some((first, copy)) = id.rsplit_once(" (")
            && copy.trim_end_matches(')').parse::<u8>().is_ok()
            && places.contains_key(&first.to_lowercase())
        {
            let doubt = format!(
                "this may be a second file from {first}: give a --roster, with {id} in a column `download id` of its sender's row"
            );
            for &number in &stranger.attempts {
                stranger.doubts.entry(number).or_insert(doubt.clone());
            }
        }
    }
}

/// The first release gave each member of a Gradescope group a label of their own, which they keep.
fn is_split_group(team: &str) -> bool {
    team.starts_with("submission_")
}

/// Joins those whom the roster puts in a team, and those who sent their latest attempt together.
fn form_teams(students: Vec<Entrant>, attempts: &Attempts, earlier: &[Member]) -> Vec<Entrant> {
    let split: HashMap<&String, &String> = (earlier.iter().flat_map(|member| &member.people))
        .filter(|student| is_split_group(&student.team))
        .map(|student| (&student.id, &student.team))
        .collect();
    let (mut entrants, mut teams) = (Vec::new(), BTreeMap::<String, Entrant>::new());
    for mut entrant in students {
        let student = &mut entrant.people[0];
        let latest = attempts.ranked(&entrant.attempts).first().copied();
        let group = latest.map_or(&[][..], |number| &attempts.get(number).senders);
        let key = if !student.team.is_empty() {
            student.team.clone()
        } else if group.len() > 1 && !split.contains_key(&student.id) {
            let mut members = Vec::from_iter(group.iter().map(|it| (&*it.name, &*it.account)));
            members.sort_unstable();
            student.team = Vec::from_iter(members.iter().map(|(name, _)| *name)).join(" & ");
            format!("{members:?}")
        } else {
            student.team = split.get(&student.id).map_or("", |team| team).into();
            entrants.push(entrant);
            continue;
        };
        let team = teams.entry(key).or_default();
        team.people.extend(entrant.people);
        team.doubts.extend(entrant.doubts);
        team.attempts.extend(entrant.attempts);
    }
    for mut team in teams.into_values() {
        team.people.sort_by_key(|student| student.id.clone());
        team.attempts.sort_unstable();
        team.attempts.dedup();
        entrants.push(team);
    }
    entrants
}

/// The name and the id that a label is made of. A team has its own name, however few are in it.
fn title(people: &[Student]) -> [&str; 2] {
    let Student { id, name, team, .. } = &people[0];
    match team.is_empty() || is_split_group(team) {
        true => [name, id],
        false => [team, ""],
    }
}

/// The title, with any email in place of the id, which each Moodle worksheet gives anew.
fn lasting_title(people: &[Student]) -> [&str; 2] {
    let [name, id] = title(people);
    let email = people[0].other_ids.iter().find(|it| it.contains('@'));
    [
        name,
        email.filter(|_| !id.is_empty()).map_or(id, String::as_str),
    ]
}

/// What shows that an entrant is one of the last import's, from the surest sign to the weakest.
enum Sign {
    TitleWithWork,
    Work,
    Title,
    Id,
}

/// Each entrant keeps their label and alias, even if a roster has changed their name or their id.
fn restore_labels(entrants: &mut [Entrant], earlier: &[Member], shared: &HashSet<usize>) {
    let (mut by_title, mut by_work, mut by_id) = (HashMap::new(), HashMap::new(), HashMap::new());
    for member in earlier {
        by_title.insert(lasting_title(&member.people), member);
        by_work.insert((member.attempt, member.people.len()), member);
        by_id.insert(title(&member.people)[1], member);
    }
    by_id.remove("");
    // The work of a group that has split up marks none of its parts.
    by_work.retain(|(number, _), _| !shared.contains(number));
    let mut given = HashSet::new();
    // Every entrant is tried by one sign before any is tried by the next.
    for sign in [Sign::TitleWithWork, Sign::Work, Sign::Title, Sign::Id] {
        for entrant in entrants.iter_mut().filter(|it| it.member.label.is_empty()) {
            let (lasting, size) = (lasting_title(&entrant.people), entrant.people.len());
            let found = match sign {
                Sign::TitleWithWork => by_title.get(&lasting).filter(|it| it.attempt > 0),
                Sign::Work => (entrant.attempts.iter()).find_map(|&it| by_work.get(&(it, size))),
                Sign::Title => by_title.get(&lasting),
                Sign::Id => by_id.get(title(&entrant.people)[1]),
            };
            if let Some(&member) = found.filter(|member| given.insert(&member.label)) {
                entrant.member = member.clone();
            }
        }
    }
}

/// Gives each newcomer an alias, and a label that is safe in any shell and file system.
fn give_labels(entrants: &mut [Entrant], earlier: &[Member], mut taken: HashSet<String>) {
    let mut aliases = earlier.iter().map(|member| member.alias.clone()).collect();
    taken.extend(earlier.iter().map(|member| member.label.to_lowercase()));
    for entrant in entrants.iter_mut().filter(|it| it.member.label.is_empty()) {
        let mut halves = Vec::from(title(&entrant.people).map(slug));
        halves.dedup();
        halves.retain(|half| !half.is_empty());
        let mut base = halves.join("-");
        if !records::is_portable_name(&base) {
            base = format!("student-{base}");
        }
        let numbered = (2..).map(|number| format!("{base}-{number}"));
        let mut labels = [base.clone()].into_iter().chain(numbered);
        entrant.member = Member {
            label: labels.find(|it| taken.insert(it.clone())).unwrap_or(base),
            alias: draw_alias(&mut aliases),
            people: entrant.people.clone(),
            ..Member::default()
        };
    }
}

fn slug(text: &str) -> String {
    let mut slug = words(text).join("-");
    slug.truncate(MAX_SLUG_BYTES);
    slug.trim_end_matches('-').into()
}
