//! standings.csv: a row a bot, in rank order.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::table::Table;
use crate::records::cells::{BOM, guard, guard_value, unguard};
use crate::records::{AddedColumns, ClassRecord, RunFolder};
use crate::statistics::Standings;
use crate::text;

const FILE: &str = "standings.csv";
/// The file as it was last written, less added columns. It tells what people have changed since.
const AS_WRITTEN: &str = ".standings.csv";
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

/// Every column of a run's file, by bot and member.
pub fn read(folder: &Path) -> Result<AddedColumns> {
    read_columns(&folder.join(FILE), |_| false)
}

fn read_columns(path: &Path, is_ours: impl Fn(&str) -> bool) -> Result<AddedColumns> {
    let mut added = AddedColumns::new(&KEY);
    added.read(path, text::MAX_INPUT_BYTES, is_ours)?;
    Ok(added)
}

/// Replaces the file, and keeps the columns that people added.
pub fn write(folder: &RunFolder, table: &Table<impl Copy>, class: &ClassRecord) -> Result<()> {
    let (path, last) = (folder.path().join(FILE), folder.path().join(AS_WRITTEN));
    let last = read_columns(&last, |_| false)?;
    let headings = Vec::from_iter(table.columns.iter().map(|column| &column.heading));
    let mut ours = Vec::from_iter(last.names.iter().map(|name| name.to_lowercase()));
    ours.extend(headings.iter().map(|name| name.to_lowercase()));
    let added = read_columns(&path, |name| ours.iter().any(|it| it == name))?;
    let cell = |row: usize, name: &str| {
        let column = table.columns.iter().find(|column| column.heading == name);
        let cell = column.and_then(|column| column.cells[row].as_deref());
        unguard(cell.unwrap_or_default()).into_owned()
    };
    let key = |row| Vec::from(KEY.map(|name| cell(row, name)));
    let to_csv = |added: &AddedColumns| {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.serialize((&headings, &added.names))?;
        for row in 0..table.rows.len() {
            let cells = table.columns.iter().map(|column| &column.cells[row]);
            writer.serialize((Vec::from_iter(cells), added.cells(&key(row))))?;
        }
        anyhow::Ok(writer.into_inner()?)
    };
    if class.rubric.is_some() {
        let now = read(folder.path())?;
        for row in (0..table.rows.len()).filter(|&row| last.has(&key(row))) {
            refuse_typed_grade(
                &now,
                &key(row),
                [last.cell(&key(row), "grade"), &cell(row, "grade")],
            )?;
        }
    }
    let mut csv = to_csv(&added)?;
    // Other readers than Excel may take the mark for part of the first name, so only accents call for it.
    if class.is_graded() && !csv.is_ascii() {
        csv.splice(..0, BOM.bytes());
    }
    added.replace_table(&path, (0..table.rows.len()).map(key), || {
        folder.replace(FILE, &csv)
    })?;
    folder.replace(AS_WRITTEN, &to_csv(&AddedColumns::new(&KEY))?)
}

/// Fails if a row's grade is neither the one last written nor the new one, as staff have typed it.
fn refuse_typed_grade(file: &AddedColumns, key: &[String], ours: [&str; 2]) -> Result<()> {
    let typed = file.cell(key, "grade");
    let points = |cell: &str| cell.replace(',', ".").parse().unwrap_or(f64::NAN);
    // A spreadsheet saves a number with only the decimals that it shows.
    let is_ours = ours
        .iter()
        .any(|it| (points(typed) - points(it)).abs() <= 0.051);
    ensure!(
        is_ours || typed.is_empty() || !file.cell(key, "override").is_empty(),
        "the grade of {} in {FILE} was changed to `{}`, which would be lost: \
         put that in a column `override`, or empty the cell",
        key.join(" ").trim(),
        text::excerpt(typed.as_bytes(), 40)
    );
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
