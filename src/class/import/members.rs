//! Who is in the class, from the download, the roster and any earlier import. Labels never change.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::matching::{self, Match, words};
use super::systems::{Sorted, Submission, System};
use crate::class::imported::Member;
use crate::class::roster::Person;
use crate::records::{cells, draw_alias};

const MAX_NAME_CHARS: usize = 200;
/// For each half of a label: the name and the id.
const MAX_SLUG_BYTES: usize = 26;

pub const NOTHING_SENT: &str = "nothing was submitted";

/// A student, and the work to import for them.
pub struct Seat {
    pub member: Member,
    /// None if the download has nothing of theirs, or only an attempt older than the one imported.
    pub submission: Option<Submission>,
    /// How they were found on the roster, if that needs a look.
    pub doubt: Option<&'static str>,
}

/// Every student, in order of label. `taken` holds the names in the class's folder, in lower case.
pub fn seat(
    sorted: &mut Sorted,
    earlier: &[Member],
    roster: Option<&[Person]>,
    mut taken: HashSet<String>,
) -> Vec<Seat> {
    let people = roster.unwrap_or_default();
    let mut seats = senders(sorted, earlier, people);
    let senders: Vec<Person> = (seats.iter())
        .map(
            |Seat {
                 member, submission, ..
             }| {
                let sent = submission.as_ref();
                Person {
                    id: member.account.clone(),
                    name: sent.map_or(&member.student.name, |sent| &sent.name).clone(),
                    keys: (sent.iter().map(|sent| sent.email.clone()))
                        .chain([member.student.id.clone()])
                        .collect(),
                }
            },
        )
        .collect();
    let matches = matching::find(&senders, people);
    // Where the roster has the download's ids, a name alone may be another student's.
    let has_ids = senders.iter().zip(&matches).any(|(sender, found)| {
        found
            .row()
            .is_some_and(|row| people[row].keys.contains(&sender.id))
    });
    let mut absent: Vec<Option<&Person>> = people.iter().map(Some).collect();
    for ((seat, sender), found) in seats.iter_mut().zip(&senders).zip(matches) {
        seat.doubt = match found {
            Match::Ambiguous => Some(
                "more than one student has this name: give their row of the roster this id, \
                 in a column `download id`",
            ),
            Match::Absent if roster.is_some() => Some("not on the roster"),
            Match::ById(row) if matching::are_unlike(&sender.name, &people[row].name) => {
                Some("matched by id alone: the download has another name")
            }
            Match::ByName(_) if has_ids => {
                Some("matched by name alone: the download has another id")
            }
            _ => seat.doubt,
        };
        let student = &mut seat.member.student;
        if let Some(person) = found.row().and_then(|row| absent[row].take()) {
            student.id.clone_from(&person.id);
            if !person.name.is_empty() {
                student.name.clone_from(&person.name);
            }
        }
    }
    for person in absent.into_iter().flatten() {
        let mut member = Member::default();
        (member.student.id, member.student.name) = (person.id.clone(), person.name.clone());
        member.found = NOTHING_SENT.into();
        seats.push(Seat {
            member,
            submission: None,
            doubt: None,
        });
    }

    let mut waiting: HashMap<&str, &Member> = (earlier.iter())
        .filter(|member| member.account.is_empty())
        .map(|member| (member.student.id.as_str(), member))
        .collect();
    let mut aliases = earlier.iter().map(|member| member.alias.clone()).collect();
    taken.extend(earlier.iter().map(|member| member.label.to_lowercase()));
    for Seat { member, .. } in seats.iter_mut().filter(|seat| seat.member.label.is_empty()) {
        (member.label, member.alias) = match waiting.remove(member.student.id.as_str()) {
            Some(known) => (known.label.clone(), known.alias.clone()),
            None => (new_label(member, &mut taken), draw_alias(&mut aliases)),
        };
    }
    seats.sort_by(|left, right| left.member.label.cmp(&right.member.label));
    seats
}

/// Everyone who has sent something, now or before.
fn senders(sorted: &mut Sorted, earlier: &[Member], roster: &[Person]) -> Vec<Seat> {
    let seat = |member| Seat {
        member,
        submission: None,
        doubt: None,
    };
    let mut seats: BTreeMap<String, Seat> = (earlier.iter())
        .filter(|member| !member.account.is_empty())
        .map(|member| (member.account.clone(), seat(member.clone())))
        .collect();
    let submissions = std::mem::take(&mut sorted.submissions);
    // Those who are not in this download may be in it under a new id.
    let accounts: HashSet<&String> = submissions.iter().map(|sent| &sent.account).collect();
    let mut others: HashMap<Vec<String>, &Member> = (earlier.iter())
        .filter(|member| !member.account.is_empty() && !accounts.contains(&member.account))
        .map(|member| (sorted_words(&member.student.name), member))
        .collect();
    for submission in submissions {
        let account = cells::one_line(&submission.account, MAX_NAME_CHARS);
        let name = sorted_words(&submission.name);
        let namesake = (!seats.contains_key(&account) && name.len() > 1)
            .then(|| others.remove(&name))
            .flatten();
        // Moodle gives new ids in each assignment. Gradescope knows a student by their email until they have an id.
        let is_only_one = || {
            roster
                .iter()
                .filter(|it| sorted_words(&it.name) == name)
                .count()
                == 1
        };
        let former = namesake.filter(|_| sorted.system == System::Moodle && is_only_one());
        if let Some(mut known) = seats.remove(former.map_or(&submission.email, |it| &it.account)) {
            known.member.account.clone_from(&account);
            seats.insert(account.clone(), known);
        }
        let seat = seats.entry(account.clone()).or_insert_with(|| {
            let mut member = Member::default();
            member.student.name = cells::one_line(&submission.name, MAX_NAME_CHARS);
            (member.student.id, member.account) = (account.clone(), account);
            Seat {
                doubt: namesake.map(|_| "an earlier import has this name under another id: if they are one student, --drop the earlier"),
                ..seat(member)
            }
        });
        if submission.attempt == 0 || submission.attempt >= seat.member.attempt {
            seat.submission = Some(submission);
        }
    }
    seats.into_values().collect()
}

fn sorted_words(name: &str) -> Vec<String> {
    let mut words = words(name);
    words.sort();
    words
}

/// The name and the id, so that two students of one name differ. It suits any shell and file system.
fn new_label(member: &Member, taken: &mut HashSet<String>) -> String {
    let slug = |text: &str| {
        let mut slug = words(text).join("-");
        slug.truncate(MAX_SLUG_BYTES);
        slug.trim_end_matches('-').to_owned()
    };
    let mut halves = vec![slug(&member.student.name), slug(&member.student.id)];
    halves.dedup();
    halves.retain(|half| !half.is_empty());
    let mut base = halves.join("-");
    if !crate::records::is_portable_name(&base) {
        base = format!("student-{base}");
    }
    let numbered = (2..).map(|number| format!("{base}-{number}"));
    let mut labels = [base.clone()].into_iter().chain(numbered);
    labels
        .find(|label| taken.insert(label.clone()))
        .unwrap_or(base)
}
