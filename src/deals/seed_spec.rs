//! Where a run's seeds come from: typed, drawn, or read from a list or a table.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, anyhow};

use super::seeds::{MAX_SEEDS, Seeds, add_ranges, values};
use crate::records::Table;
use crate::records::cells::without_comment;
use crate::text;

const MAY_BE_A_TABLE: &str = "this is ambiguous, as it may be a table of which only one column \
    holds seeds: give that column the header `seed`, or write one seed a line";

/// What `--seeds` takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SeedSpec {
    Given(Seeds),
    /// Those of this file.
    Read(Seeds, PathBuf),
    /// This many, from the system's random source.
    Random(usize),
}

impl FromStr for SeedSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(path) = text.strip_prefix("file:") {
            let seeds = read(Path::new(path)).map_err(|error| format!("{error:#}"))?;
            return Ok(Self::Read(Seeds::unless_empty(seeds)?, path.into()));
        }
        match text
            .strip_prefix("random")
            .map(|count| count.trim_start_matches(':').parse())
        {
            None if text.contains('.') && Path::new(text).is_file() => {
                Err(format!("to read seeds from a file, write file:{text}"))
            }
            None => text.parse().map(Self::Given),
            Some(Ok(count @ 1..=MAX_SEEDS)) => Ok(Self::Random(count)),
            Some(_) => Err(format!("write random:N, with N from 1 to {MAX_SEEDS}")),
        }
    }
}

/// Reads the `seed` column of a table, or else every seed of a list.
fn read(path: &Path) -> Result<Vec<u64>> {
    let text = text::read(path, text::MAX_INPUT_BYTES)?;
    let is_seed = |name: &String| ["seed", "seeds"].contains(&name.as_str());
    let mut table = match Table::with_header(path, text.clone(), |all| all.iter().any(is_seed)) {
        Ok(table) => table,
        Err(text) => return read_list(path, &text),
    };
    let mut titles = text.lines().take(table.line() - 1);
    if titles.any(|line| without_comment(line).parse::<Seeds>().is_ok()) {
        return Err(table.error("there are seeds above this header: move it to the top"));
    }
    let width = table.header().len();
    let [column] = Vec::from_iter((0..width).filter(|&at| is_seed(&table.header()[at])))[..] else {
        return Err(table.error("several columns may hold the seeds: name just one of them `seed`"));
    };
    let mut seeds = Vec::new();
    while table.advance()? {
        let row = table.row();
        let cell = without_comment(row.get(column).unwrap_or_default()).trim();
        let first = row[0].trim();
        let added = if row.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            Err("this row has more cells than the header: write one seed a row".into())
        } else if first.starts_with('#') && !cell.is_empty() && column > 0 {
            Err("this row may be a comment: remove the row, or its `#`".into())
        } else if first.eq_ignore_ascii_case("total") {
            Err("this row may be a sum of the seeds: remove it, or rename it".into())
        } else if cell.is_empty() && !first.starts_with('#') {
            Err("this row has no seed: give it one, or remove it".into())
        } else if values(cell).len() > 1 {
            Err(ambiguous(cell))
        } else {
            add_ranges(cell, &mut seeds)
        };
        added.map_err(|problem| table.error(problem))?;
    }
    Ok(seeds)
}

/// Reads lines of seeds and ranges, unless they could be a table's rows or numbers like `1,400`.
fn read_list(path: &Path, text: &str) -> Result<Vec<u64>> {
    let split = |line| values(&without_comment(line).replace(['"', '[', ']'], ""));
    let lines = (1..).zip(text.lines().map(split));
    let lines = Vec::from_iter(lines.filter(|(_, values)| !values.is_empty()));
    // Quotes mark a spreadsheet's cell, which holds one value.
    let is_column = lines.len() > 1 || text.contains('"');
    let (mut seeds, mut widths) = (Vec::new(), HashSet::new());
    for (number, values) in &lines {
        let could_be_thousands = values.len() > 1
            && values.iter().all(|value| value.len() <= 3)
            && values[values.len() - 1].len() == 3
            && (is_column
                || values
                    .iter()
                    .any(|value| value.starts_with('0') && value.len() > 1));
        let added = if could_be_thousands {
            Err(ambiguous(&values.join(",")))
        } else if values.len() > 1 && !widths.insert(values.len()) {
            Err(MAY_BE_A_TABLE.into())
        } else {
            add_ranges(&values.join(","), &mut seeds)
                .map_err(|problem| problem + "; a table needs a column named `seed`")
        };
        added.map_err(|problem| anyhow!("{}, line {number}: {problem}", path.display()))?;
    }
    Ok(seeds)
}

fn ambiguous(text: &str) -> String {
    format!(
        "`{}` is ambiguous, as it may be one number or several seeds: \
         write digits alone, and one seed a line",
        text::excerpt(text.as_bytes(), 40)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seeds_in(contents: &str) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, contents).unwrap();
        let seeds = read(file.path()).map_err(|error| error.to_string())?;
        Ok(Seeds::new(seeds).to_string())
    }

    #[test]
    fn tables_and_lists_give_the_same_seeds() {
        for contents in [
            "7\n1400\n",
            "# mine\n7, 1400 # two\n",
            "[7, 1400]",
            "Exam, week 3\n\nSeed\n7\n\n\"1400\"\n",
            ",seed\n0,7\n1,1400.0\n",
            "\"\",\"seed\"\n\"1\",7\n\"2\",1400\n",
            "score;Seed;bot_seed\n3,5;7;9\n;;\n4,5;1400;9\n",
        ] {
            assert_eq!(seeds_in(contents).as_deref(), Ok("7,1400"), "{contents}");
        }
        assert_eq!(seeds_in("84,400").as_deref(), Ok("84,400"));
    }

    #[test]
    fn what_could_be_read_two_ways_is_refused() {
        for (contents, cause) in [
            ("seed\n1,400\n", "line 2: this row has more cells"),
            ("seed\n\"1,400\"\n", "line 2: `1,400` is ambiguous"),
            ("7\n1\u{a0}400\n", "line 2: `1,400` is ambiguous"),
            ("1,000", "may be one number"),
            ("\"1,400\"", "may be one number"),
            ("1.400", "not a seed"),
            ("7\n#N/A\n", "line 2: `#N/A` is not a seed"),
            ("seed,name\n7,ann\n,bob\n", "line 3: this row has no seed"),
            (",0\n0,7\n1,1400\n", "may be a table"),
            ("869,31\n84,27\n400,35\n", "line 2: this is ambiguous"),
            ("# seed score\n7 30\n9 31\n", "may be a table"),
            ("first seed,last seed\n1,5\n", "a column named `seed`"),
            ("name,seed\n#1,7\nbob,9\n", "may be a comment"),
            ("name,seed\nann,7\nbob,9\nTotal,16\n", "may be a sum"),
            ("3\nseed\n7\n", "above this header"),
            ("seed,seeds\n1,5\n", "several columns"),
            ("1.23457E+14", "rounded"),
        ] {
            let problem = seeds_in(contents).unwrap_err();
            assert!(problem.contains(cause), "{contents}: {problem}");
        }
    }
}
