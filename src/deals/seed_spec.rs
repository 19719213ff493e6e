//! Where a run's seeds come from: typed, drawn, or read from a list or a table.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, anyhow, bail};

use super::seeds::{MAX_SEEDS, Seeds, add_ranges};
use crate::records::Table;
use crate::records::cells::without_comment;
use crate::text;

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
    let is_seed: [fn(&str) -> bool; 2] = [
        |name| ["seed", "seeds", "# seed"].contains(&name),
        |name| {
            !name.starts_with('#')
                && name
                    .split([' ', '_', '-', ':', '.'])
                    .any(|word| word == "seed" || word == "seeds")
        },
    ];
    let found = is_seed.into_iter().find_map(|is_seed| {
        let has_no_number = |name: &String| {
            !name.contains(|c: char| c.is_ascii_digit())
                || !is_seed(name) && name.contains(char::is_alphabetic)
        };
        let is_header = |names: &[String]| {
            names.iter().any(|name| is_seed(name)) && names.iter().all(has_no_number)
        };
        Some((
            Table::with_header(path, text.clone(), is_header).ok()?,
            is_seed,
        ))
    });
    let lines = (1..)
        .zip(text.lines())
        .map(|(number, line)| (number, without_comment(line)));
    let Some((mut table, is_seed)) = found else {
        let names_seed = |line: &str| {
            line.starts_with('#')
                && values(&line[1..]).any(|word| word.eq_ignore_ascii_case("seed"))
        };
        let title = text.lines().position(names_seed).map(|index| index + 1);
        return read_list(path, lines.collect(), title);
    };
    let header_line = table.line();
    let has_seeds = |line: &str| line.parse::<Seeds>().is_ok();
    if lines
        .clone()
        .take(header_line - 1)
        .any(|(_, line)| has_seeds(line))
    {
        return Err(
            table.error("there are seeds above this header: remove it, or move it to the top")
        );
    }
    let header = table.header();
    let columns: Vec<usize> = (0..header.len())
        .filter(|&index| is_seed(&header[index]))
        .collect();
    let [column] = columns[..] else {
        return Err(table.error("several columns may hold the seeds: name just one of them `seed`"));
    };
    if column == 0 && header[1..].iter().all(String::is_empty) {
        let lines: Vec<_> = lines.skip(header_line).collect();
        return read_list(path, lines, Some(header_line));
    }
    let (width, mut seeds) = (header.len(), Vec::new());
    while table.advance()? {
        let row = table.row();
        let cell = without_comment(row.get(column).unwrap_or_default());
        if row[0].trim_start().starts_with('#') && without_comment(&row[0]).trim().is_empty() {
            if has_seeds(cell) {
                return Err(table.error("this row may be a comment: remove the row, or its `#`"));
            }
            continue;
        } else if cell.trim().is_empty() {
            return Err(table.error("this row has no seed: give it one, or remove it"));
        } else if row.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            return Err(table.error(
                "this row has more cells than the header: put quotes round any that has a comma",
            ));
        }
        add_cell(cell, &mut seeds).map_err(|problem| table.error(problem))?;
    }
    Ok(seeds)
}

fn values(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || ",;\"'[]".contains(c))
        .filter(|value| !value.is_empty())
}

/// The digits of a number whose thousands are set apart, as in `1,400`.
fn ungrouped(text: &str) -> Option<String> {
    let groups: Vec<&str> = text
        .split([',', ' ', '\u{a0}', '\u{202f}', '\'', '’'])
        .collect();
    let is_grouped = groups.len() > 1
        && (1..=3).contains(&groups[0].len())
        && groups[groups.len() - 1].len() == 3
        // In India, all but the last group have two digits.
        && [2, 3].iter().any(|&width| groups[1..groups.len() - 1].iter().all(|group| group.len() == width));
    Some(groups.concat())
        .filter(|digits| is_grouped && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// A table's cell holds one seed or one range, or a list that cannot be taken for one number.
fn add_cell(cell: &str, seeds: &mut Vec<u64>) -> Result<(), String> {
    let cell = cell.trim().trim_matches('\'');
    let ends: Vec<String> = cell
        .split('-')
        .map(|end| ungrouped(end.trim()).unwrap_or(end.into()))
        .collect();
    let cell = ends.join("-");
    if !cell.contains([' ', '-']) && (cell.matches(',').count() == 1 || cell.contains(",0")) {
        return Err(ambiguous(&cell));
    }
    add_ranges(&cell, seeds)
}

fn ambiguous(text: &str) -> String {
    format!(
        "`{}` may be one number or several seeds: write digits alone, and one seed a line",
        text::excerpt(text.as_bytes(), 40)
    )
}

/// Reads lines of seeds and ranges. What is in quotes is a spreadsheet's cell.
/// `header` is the number of a line that may name columns.
fn read_list(
    path: &Path,
    mut lines: Vec<(usize, &str)>,
    header: Option<usize>,
) -> Result<Vec<u64>> {
    lines.retain(|(_, line)| values(line).next().is_some());
    let widths = Vec::from_iter(
        lines
            .iter()
            .map(|(_, line)| line.split('"').step_by(2).flat_map(values).count()),
    );
    if let (Some(number), [width @ (2..), _, ..]) = (header, &widths[..])
        && widths.iter().all(|other| other == width)
    {
        bail!(
            "{}, line {number}: this looks like a table of {width} columns: \
             save it as CSV with a name for each, or write one seed a line",
            path.display()
        );
    }
    let is_column = header.is_some()
        || lines.iter().any(|(_, line)| values(line).count() == 1)
        || lines.len() > 1
            && lines
                .iter()
                .all(|(_, line)| ungrouped(line.trim()).is_some());
    let is_row_number = |line: &str, number: usize| {
        values(line).count() > 1 && values(line).next() == Some(&number.to_string())
    };
    let is_numbered = |skipped: usize, first: usize| {
        lines.len() > skipped + 1
            && (first..)
                .zip(&lines[skipped..])
                .all(|(number, (_, line))| is_row_number(line, number))
    };
    if is_numbered(0, 0) || is_numbered(0, 1) || is_numbered(1, 0) {
        bail!(
            "{}, line {}: this looks like a table whose first column numbers its rows: \
             give the seeds' column the header `seed`",
            path.display(),
            lines[0].0
        );
    }
    let mut seeds = Vec::new();
    for (number, line) in lines {
        let bare = line.trim_matches(|c: char| c.is_whitespace() || ",;'[]".contains(c));
        let added = match ungrouped(bare) {
            Some(digits) if !bare.contains([',', ' ']) => add_ranges(&digits, &mut seeds),
            Some(_)
                if is_column
                    || values(bare).any(|group| group.len() > 1 && group.starts_with('0')) =>
            {
                Err(ambiguous(bare))
            }
            _ => line
                .split('"')
                .enumerate()
                .try_for_each(|(index, part)| match index % 2 {
                    0 => add_ranges(&part.replace(['\'', '[', ']'], ""), &mut seeds),
                    _ => add_cell(part, &mut seeds),
                }),
        };
        added.map_err(|problem| anyhow!("{}, line {number}: {problem}", path.display()))?;
    }
    Ok(seeds)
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
            "7\n\"1,400\"\n",
            "Exam, week 3\n\nSeed\n7\n\n\"1,400\"\n",
            "Seeds for the exam\n7\n1\u{a0}400\n",
            "seeds\n7,1400\n",
            ",seed\n0,7\n1,1400.0\n",
            "\"\",\"seed\"\n\"1\",7\n\"2\",1400\n",
            "score;Seed;bot_seed\n3,5;7;9\n;;\n4,5;1 400;9\n",
            "random seed\tgame 1\n7\t30\n1,400\t31\n",
            "7.000000000000000000e+00\n1.400000000000000000e+03\n",
        ] {
            assert_eq!(seeds_in(contents).as_deref(), Ok("7,1400"), "{contents}");
        }
        assert_eq!(seeds_in("84,400").as_deref(), Ok("84,400"));
        assert_eq!(seeds_in("\"12,34,567\"").as_deref(), Ok("1234567"));
    }

    #[test]
    fn what_could_be_read_two_ways_is_refused() {
        for (contents, cause) in [
            ("seed\n1,400\n", "line 2: `1,400` may be"),
            ("7\n1,400\n", "line 2: `1,400` may be"),
            ("1,000", "may be one number"),
            ("\"1,5\"", "may be one number"),
            ("1.400", "not a seed"),
            ("7\n#N/A\n", "line 2: `#N/A` is not a seed"),
            ("seed,name\n7,ann\n,bob\n", "line 3: this row has no seed"),
            ("seed,score\n1,400,30\n", "more cells"),
            (",0\n0,7\n1,1400\n", "numbers its rows"),
            ("seed score\n7 30\n9 31\n", "save it as CSV"),
            (
                "# seed score\n7 30\n9 31\n",
                "line 1: this looks like a table",
            ),
            ("seed,\n7,30\n9,31\n", "a table of 2 columns"),
            ("name,seed\n#1,7\nbob,9\n", "may be a comment"),
            ("1,400\n12,345,678\n", "line 1: `1,400` may be"),
            ("3\nseed\n7\n", "above this header"),
            ("first seed,last seed\n1,5\n", "several columns"),
            ("1.23457E+14", "rounded"),
        ] {
            let problem = seeds_in(contents).unwrap_err();
            assert!(problem.contains(cause), "{contents}: {problem}");
        }
    }
}
