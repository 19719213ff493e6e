//! standings.csv: a row a bot, in rank order.

use std::path::Path;

use anyhow::Result;

use crate::records::cells::{BOM, guard, guard_value, unguard};
use crate::records::{AddedColumns, RunFolder};
use crate::statistics::Standings;
use crate::text;

const FILE: &str = "standings.csv";
/// The column that tells apart the rows of one bot, which a team has.
pub const MEMBER: &str = "team_member";

const COLUMNS: [&str; 15] = [
    "rank",
    "bot",
    "points",
    "wins",
    "ties",
    "losses",
    "mean",
    "mean_low",
    "mean_high",
    "worst",
    "median",
    "best",
    "games",
    "faults",
    "ms_per_move",
];

/// The columns of a run's file that are not `is_ours`, by bot and member.
pub fn added_columns(folder: &Path, is_ours: impl Fn(&str) -> bool) -> Result<AddedColumns> {
    let mut added = AddedColumns::new(&["bot", MEMBER]);
    added.read(&folder.join(FILE), text::MAX_INPUT_BYTES, |name| {
        name == MEMBER || is_ours(name)
    })?;
    Ok(added)
}

/// Replaces the file, and keeps the columns that people added. `is_ours` names further columns
/// that tilejudge may have written before.
pub fn write(
    folder: &RunFolder,
    table: &[Vec<String>],
    is_ours: impl Fn(&str) -> bool,
    is_for_excel: bool,
) -> Result<()> {
    let is_written = |name: &str| table[0].iter().any(|ours| ours.to_lowercase() == name);
    let added = added_columns(folder.path(), |name| {
        is_written(name) || name.ends_with(" mean") || name.ends_with(" share") || is_ours(name)
    })?;
    let member = table[0].iter().position(|name| name == MEMBER);
    let key = |row: &Vec<String>| {
        let member = member.map_or("", |place| &row[place]);
        vec![unguard(&row[1]).into_owned(), member.to_owned()]
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(table[0].iter().chain(&added.names))?;
    for row in &table[1..] {
        let cells = added.cells(&key(row));
        writer.write_record(row.iter().map(String::as_str).chain(cells))?;
    }
    let csv = writer.into_inner()?;
    // Other readers may take the mark for part of the first name, so only accents call for it.
    let mark = if is_for_excel && !csv.is_ascii() {
        BOM
    } else {
        ""
    };
    let write = || folder.replace(FILE, &[mark.as_bytes(), &csv].concat());
    added.replace_table(&folder.path().join(FILE), table[1..].iter().map(key), write)
}

/// The header, then the rows: the fixed columns, and `NAME mean` and `NAME share` for each generator.
pub fn table(standings: &Standings) -> Vec<Vec<String>> {
    let mut header = COLUMNS.map(String::from).to_vec();
    for table in &standings.by_generator {
        let name = guard(&table.generator);
        header.extend([format!("{name} mean"), format!("{name} share")]);
    }
    let mut rows = vec![header];
    for (place, row) in standings.rows.iter().enumerate() {
        let fixed: [String; COLUMNS.len()] = [
            row.rank.map(|rank| rank.to_string()).unwrap_or_default(),
            guard_value(&row.bot).into_owned(),
            row.points.to_string(),
            row.wins.to_string(),
            row.ties.to_string(),
            row.losses.to_string(),
            number(Some(row.mean)),
            number(row.interval.map(|interval| interval.low)),
            number(row.interval.map(|interval| interval.high)),
            row.worst.to_string(),
            number(Some(row.quartiles[1])),
            row.best.to_string(),
            row.games.to_string(),
            row.faults.to_string(),
            number(row.ms_per_move),
        ];
        let by_generator = (standings.by_generator.iter())
            .flat_map(|table| [table.bots[place].mean, table.bots[place].share].map(number));
        rows.push(fixed.into_iter().chain(by_generator).collect());
    }
    rows
}

/// The row of a bot that has no game.
pub fn empty_row(bot: &str, width: usize) -> Vec<String> {
    let mut row = vec![String::new(); width];
    row[1] = guard_value(bot).into_owned();
    row
}

/// At most four decimals, and an empty cell for what is not known.
fn number(value: Option<f64>) -> String {
    // Adding zero turns -0 into 0.
    value.map_or_else(String::new, |v| ((v * 1e4).round() / 1e4 + 0.0).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::tests::{games, standings};

    #[test]
    fn a_row_a_bot_with_columns_for_each_generator() {
        let results = [games("a", "u", &[10, 20]), games("b", "u", &[-3])].concat();
        assert_eq!(
            String::from_iter(
                table(&standings(&results))
                    .iter()
                    .map(|row| row.join(",") + "\n")
            ),
            "rank,bot,points,wins,ties,losses,mean,mean_low,mean_high,worst,median,best,games,\
             faults,ms_per_move,u mean,u share\n\
             1,a,1,1,0,0,15,-48.531,78.531,10,15,20,2,0,2.5,15,1\n\
             2,b,0,0,0,1,-3,,,-3,-3,-3,1,0,2.5,-3,-0.2\n"
        );
    }

    #[test]
    fn no_label_or_generator_becomes_a_formula() {
        let results = ["=1+1", "+x", "-x", "@x", "a,\"=b\"\n=c"].map(|n| games(n, n, &[1]));
        let records = table(&standings(&results.concat()));
        assert_eq!(records.len(), 6);
        for cell in records.iter().flatten() {
            assert!(!cell.starts_with(['=', '+', '-', '@']), "{cell}");
        }
    }
}
