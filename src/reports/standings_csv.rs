//! standings.csv: a row a bot, in rank order.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use log::warn;

use super::table::Table;
use crate::records::cells::{BOM, guard, guard_value, unguard};
use crate::records::{self, AddedColumns, GENERATOR_PREFIX, RunFile, RunFolder};
use crate::statistics::Standings;
use crate::text;

const FILE: &str = "standings.csv";
/// The file as it was last written with grades, less added columns.
const LAST_GRADED: &str = ".standings.csv";
/// The column that tells apart the rows of one bot, which a team has.
pub const MEMBER: &str = "team_member";
const KEY: [&str; 2] = ["bot", MEMBER];

/// The fixed columns, and `NAME mean` and `NAME share` for each generator. A bot with no game has only its label.
pub fn table<'a, Row: ?Sized>(
    standings: &Standings,
    rows: impl Iterator<Item = &'a Row>,
    bot: fn(&Row) -> &str,
) -> Table<&'a Row> {
    let places: HashMap<&str, usize> = standings
        .rows
        .iter()
        .map(|row| &*row.bot)
        .zip(0..)
        .collect();
    let place = |row| places.get(bot(row)).copied();
    let standing = |row| Some(&standings.rows[place(row)?]);
    let mut table = Table::new(rows);
    table.optional("rank", |row| standing(row)?.rank);
    table.words("bot", |row| guard_value(bot(row)).into_owned());
    table.optional("points", |row| Some(standing(row)?.points));
    table.optional("wins", |row| Some(standing(row)?.wins));
    table.optional("ties", |row| Some(standing(row)?.ties));
    table.optional("losses", |row| Some(standing(row)?.losses));
    table.optional("mean", |row| Some(round(standing(row)?.mean)));
    table.optional("mean_low", |row| Some(round(standing(row)?.interval?.low)));
    table.optional("mean_high", |row| {
        Some(round(standing(row)?.interval?.high))
    });
    table.optional("worst", |row| Some(standing(row)?.worst));
    table.optional("median", |row| Some(round(standing(row)?.quartiles[1])));
    table.optional("best", |row| Some(standing(row)?.best));
    table.optional("games", |row| Some(standing(row)?.games));
    table.optional("faults", |row| Some(standing(row)?.faults));
    table.optional("ms_per_move", |row| standing(row)?.ms_per_move.map(round));
    for scores in &standings.by_generator {
        let name = guard(&scores.generator);
        let score = |row| Some(&scores.bots[place(row)?]);
        table.optional(&format!("{name} mean"), |row| score(row)?.mean.map(round));
        table.optional(&format!("{name} share"), |row| score(row)?.share.map(round));
    }
    table
}

/// To the file's four decimals. Adding zero turns -0 into 0.
pub fn round(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}

/// The columns of a run's file that are not `is_ours`, by bot and member.
pub fn added_columns(folder: &Path, is_ours: impl Fn(&str) -> bool) -> Result<AddedColumns> {
    read(&folder.join(FILE), is_ours)
}

fn read(path: &Path, is_ours: impl Fn(&str) -> bool) -> Result<AddedColumns> {
    let mut added = AddedColumns::new(&KEY);
    added.read(path, text::MAX_INPUT_BYTES, is_ours)?;
    Ok(added)
}

fn is_grade(column: &str) -> bool {
    column.to_lowercase().rsplit(' ').next() == Some("grade")
}

/// Gives the columns of grades that were last written. If the file has other grades in them, it is
/// first copied aside, as staff may have typed those.
fn keep_typed_grades(folder: &Path) -> Result<Vec<String>> {
    let (now, last) = (
        added_columns(folder, |_| false)?,
        read(&folder.join(LAST_GRADED), |_| false)?,
    );
    // tilejudge 0.1.0 left no record of what it wrote.
    let is_unknown = last.names.is_empty() && now.names.iter().any(|name| name == "grade");
    let mut columns = if is_unknown { &now } else { &last }.names.clone();
    columns.retain(|name| is_grade(name));
    let points = |cell: &str| cell.replace(',', ".").parse().unwrap_or(f64::NAN);
    let is_edited = |key: &&Vec<String>| {
        columns.iter().any(|name| {
            let [typed, ours] = [&now, &last].map(|file| file.cell(key, name));
            // A spreadsheet may have saved it with two decimals.
            !(typed.is_empty() || (points(typed) - points(ours)).abs() < 0.006)
        })
    };
    let edited = Vec::from_iter(now.keys().filter(is_edited).map(|key| key[0].clone()));
    if !edited.is_empty() {
        let copy = records::copy_aside(&folder.join(FILE), "edited")?;
        if !is_unknown {
            warn!(
                "{FILE} had other grades for {} than tilejudge last wrote, so it is kept as {}. \
                 To set a grade, put it in a column `override`",
                text::some_of(&edited, 20, ", "),
                copy.display()
            );
        }
    }
    Ok(columns)
}

/// Replaces the file, and keeps the columns that people added.
pub fn write(folder: &RunFolder, table: &Table<impl Copy>, run: &RunFile) -> Result<()> {
    let headings = Vec::from_iter(table.columns.iter().map(|column| column.heading.clone()));
    // An earlier file may have had other generators, another rubric or teams.
    let mut ours = Vec::from([MEMBER, "same_moves_as", "late_penalty"].map(String::from));
    let dropped = run
        .class
        .dropped
        .iter()
        .filter_map(|it| it.strip_prefix(GENERATOR_PREFIX));
    for name in run.plan().1.into_iter().chain(dropped) {
        ours.extend(["mean", "share"].map(|end| format!("{} {end}", guard(name))));
    }
    if run.class.rubric.is_some() {
        ours.extend(keep_typed_grades(folder.path())?);
    }
    let ours =
        HashSet::<String>::from_iter(ours.iter().chain(&headings).map(|it| it.to_lowercase()));
    let added = added_columns(folder.path(), |name| ours.contains(name))?;
    let key = |row: usize| {
        let column = |name| table.columns.iter().find(|column| column.heading == name);
        let cell = |name| Some(unguard(column(name)?.cells[row].as_ref()?).into_owned());
        Vec::from(KEY.map(|name| cell(name).unwrap_or_default()))
    };
    let to_csv = |added: &AddedColumns| {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.serialize((&headings, &added.names))?;
        for row in 0..table.rows.len() {
            let cells = table.columns.iter().map(|column| &column.cells[row]);
            writer.serialize((Vec::from_iter(cells), added.cells(&key(row))))?;
        }
        anyhow::Ok(writer.into_inner()?)
    };
    let mut csv = to_csv(&added)?;
    // Other readers than Excel may take the mark for part of the first name, so only accents call for it.
    if run.class.is_graded() && !csv.is_ascii() {
        csv.splice(..0, BOM.bytes());
    }
    let (path, keys) = (folder.path().join(FILE), (0..table.rows.len()).map(key));
    added.replace_table(&path, keys, || folder.replace(FILE, &csv))?;
    if run.class.rubric.is_some() {
        folder.replace(LAST_GRADED, &to_csv(&AddedColumns::new(&KEY))?)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::records::GameResult;
    use crate::statistics::tests::{games, standings};

    /// Each column's heading and cells.
    fn columns(results: &[GameResult]) -> Vec<Vec<String>> {
        let standings = standings(results);
        let table = super::table(&standings, standings.rows.iter(), |row| &row.bot);
        let columns = table.columns.into_iter().map(|column| {
            let cells = column.cells.into_iter().map(Option::unwrap_or_default);
            [column.heading].into_iter().chain(cells).collect()
        });
        columns.collect()
    }

    #[test]
    fn a_row_a_bot_with_columns_for_each_generator() {
        let columns = columns(&[games("a", "u", &[10, 20]), games("b", "u", &[-3])].concat());
        let line = |row: usize| Vec::from_iter(columns.iter().map(|cells| &*cells[row])).join(",");
        let expected = [
            "rank,bot,points,wins,ties,losses,mean,mean_low,mean_high,worst,median,best,games,\
             faults,ms_per_move,u mean,u share",
            "1,a,1,1,0,0,15,-48.531,78.531,10,15,20,2,0,2.5,15,1",
            "2,b,0,0,0,1,-3,,,-3,-3,-3,1,0,2.5,-3,-0.2",
        ];
        assert_eq!([0, 1, 2].map(line), expected);
    }

    #[test]
    fn no_label_or_generator_becomes_a_formula() {
        let results = ["=1+1", "+x", "-x", "@x", "a,\"=b\"\n=c"].map(|n| games(n, n, &[1]));
        let columns = columns(&results.concat());
        assert_eq!(columns[0].len(), 6);
        for cell in columns.iter().flatten() {
            assert!(!cell.starts_with(['=', '+', '-', '@']), "{cell}");
        }
    }
}
