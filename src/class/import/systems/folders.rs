//! A folder or a file for each student, named after them.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Submission;
use crate::class::import::attempts::{Attempt, Attempts, Sender};
use crate::class::import::files::stem;
use crate::class::import::matching::Roster;

/// Who is known from the roster and from earlier imports.
pub struct Known<'a> {
    roster: &'a Roster,
    /// For each account, in lower case, the number of one of its attempts.
    accounts: HashMap<String, usize>,
    /// The assignments' names, longest first.
    pub prefixes: Vec<&'a str>,
}

impl<'a> Known<'a> {
    pub fn new(roster: &'a Roster, earlier: &'a Attempts) -> Self {
        let (mut accounts, mut prefixes) = (HashMap::new(), BTreeSet::new());
        for (number, attempt) in (1..).zip(&earlier.all) {
            let senders = attempt.senders.iter();
            accounts.extend(senders.map(|sender| (sender.account.to_lowercase(), number)));
            prefixes.insert(attempt.prefix.as_str());
        }
        prefixes.remove("");
        Self {
            roster,
            accounts,
            prefixes: prefixes.into_iter().rev().collect(),
        }
    }

    /// Splits a name into the assignment's and the account.
    /// GitHub Classroom names a repository `ASSIGNMENT-USER`, in the folder `ASSIGNMENT-submissions`.
    fn split<'n>(&self, name: &'n str, folder: &str) -> (&'n str, &'n str) {
        let assignment = folder.strip_suffix("submissions");
        let assignment = assignment.filter(|rest| rest.ends_with('-'));
        let fits = |prefix: &&&str| name.len() > prefix.len() && name.starts_with(**prefix);
        let prefix = assignment.iter().chain(&self.prefixes).find(fits);
        name.split_at(prefix.map_or(0, |prefix| prefix.len()))
    }

    pub fn is_student(&self, name: &str) -> bool {
        let (_, account) = self.split(name.trim_end_matches('/'), "");
        self.accounts.contains_key(&account.to_lowercase())
            || self.roster.has_id(account)
            || self.roster.has_name(account)
    }

    pub fn entries(&self, names: &[&str], folder: &str) -> Vec<Submission> {
        let entry = |&name: &&str| {
            let (owner, own_name) = (owner(name), if name.ends_with('/') { "" } else { name });
            let (prefix, account) = self.split(owner, folder);
            let attempt = Attempt {
                senders: vec![Sender::new(account, account, "")],
                source: owner.into(),
                prefix: prefix.into(),
                ..Attempt::default()
            };
            Submission::new(attempt, name, own_name)
        };
        names.iter().map(entry).collect()
    }

    /// Leaves out a new name, such as `redo-ada` or `ada_late`, that may be an earlier sender's, such as `ada`.
    /// Gives the problem to report, by the number of the earlier sender's attempt.
    pub fn hold_back_lookalikes(&self, entries: &mut Vec<Submission>) -> HashMap<usize, String> {
        let account = |entry: &Submission| entry.attempt.senders[0].account.to_lowercase();
        let present: HashSet<String> = entries.iter().map(account).collect();
        let absent = self.accounts.keys().filter(|old| !present.contains(*old));
        let by_name: HashMap<&str, &String> = absent.clone().map(|old| (&**old, old)).collect();
        let by_part: HashMap<&str, &String> = absent
            .flat_map(|old| parts(old).map(move |part| (part, old)))
            .collect();
        let mut problems = HashMap::new();
        entries.retain(|entry| {
            let (new, source) = (account(entry), &entry.attempt.source);
            let shorter = parts(&new).find_map(|part| by_name.get(part));
            let lookalike = shorter.or(by_part.get(&*new));
            let Some(&old) = lookalike.filter(|_| !self.is_student(&new)) else {
                return true;
            };
            let problem = format!(
                "{source} may be theirs, and was not imported: rename it {old}, \
                 or if it is another student's, put that student on the roster"
            );
            problems.insert(self.accounts[old], problem);
            false
        });
        problems
    }
}

/// Whom a folder or a file is named after.
pub fn owner(name: &str) -> &str {
    (name.strip_suffix('/')).unwrap_or_else(|| stem(name).trim_end_matches(".tar"))
}

/// What comes before and after each `-`, `_` or space of a name.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    let marks = name.match_indices(['-', '_', ' ']);
    marks.flat_map(|(at, _)| [&name[at + 1..], &name[..at]])
}
