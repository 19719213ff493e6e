//! standings.csv: a row a bot, in rank order.

use super::class::Column;
use crate::records::cells::{BOM, guard, guard_value};
use crate::statistics::Standings;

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

/// The fixed columns, then `NAME mean` and `NAME share` for each generator, then a class's.
pub fn csv(standings: &Standings, class: Vec<Column>) -> Vec<u8> {
    write(standings, &class).expect("rows of one length can be written to memory")
}

/// Adds the mark without which Excel garbles accents. Other readers may take it for part of the
/// first column's name, so a file that does not need it goes without.
pub fn for_excel(csv: Vec<u8>) -> Vec<u8> {
    if csv.is_ascii() {
        csv
    } else {
        [BOM.as_bytes(), &csv].concat()
    }
}

fn write(standings: &Standings, class: &[Column]) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut header = COLUMNS.map(String::from).to_vec();
    for table in &standings.by_generator {
        let name = guard(&table.generator);
        header.extend([format!("{name} mean"), format!("{name} share")]);
    }
    header.extend(class.iter().map(|(name, _)| guard(name).into_owned()));
    writer.write_record(header)?;
    for (place, row) in standings.rows.iter().enumerate() {
        let fixed: [String; COLUMNS.len()] = [
            row.rank.to_string(),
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
        // An id gets no apostrophe for looking like a number, which would spoil a join.
        let of_class = class
            .iter()
            .map(|(_, cells)| guard(&cells[place]).into_owned());
        writer.write_record(fixed.into_iter().chain(by_generator).chain(of_class))?;
    }
    Ok(writer.into_inner()?)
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
            String::from_utf8(csv(&standings(&results), vec![])).unwrap(),
            "rank,bot,points,wins,ties,losses,mean,mean_low,mean_high,worst,median,best,games,\
             faults,ms_per_move,u mean,u share\n\
             1,a,1,1,0,0,15,-48.531,78.531,10,15,20,2,0,2.5,15,1\n\
             2,b,0,0,0,1,-3,,,-3,-3,-3,1,0,2.5,-3,-0.2\n"
        );
    }

    #[test]
    fn no_label_or_generator_becomes_a_formula() {
        let results = ["=1+1", "+x", "-x", "@x", "a,\"=b\"\n=c"].map(|n| games(n, n, &[1]));
        let bytes = csv(&standings(&results.concat()), vec![]);
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.has_headers(false).from_reader(&bytes[..]);
        let records: Vec<_> = reader.into_records().map(Result::unwrap).collect();
        assert_eq!(records.len(), 6);
        for cell in records.iter().flatten() {
            assert!(!cell.starts_with(['=', '+', '-', '@']), "{cell}");
        }
    }
}
