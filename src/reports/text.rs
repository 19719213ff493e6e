//! Standings for a terminal.

use comfy_table::{CellAlignment, ContentLineStyle, LineStyle, Table, TableStyle};

use super::difficulty::Difficulty;
use crate::records::{FaultScore, RankBy};
use crate::statistics::{GeneratorScore, HeadToHead, ScoreGap, Standing, Standings};
use crate::text::printable;

/// Tables with a column for each generator are cut into blocks of about this width.
const WIDTH: usize = 100;
/// With more bots than this, a table of every pair is too much to read.
const MOST_BOTS_IN_MATRIX: usize = 8;
pub const UNKNOWN: &str = "-";

const STYLE: TableStyle = TableStyle::new()
    .header_lines(ContentLineStyle::none())
    .header_separator(LineStyle::none().fill('-'));

/// The ranking, bots by generator and head-to-head results. It ends with a newline.
pub fn standings(standings: &Standings) -> String {
    if standings.rows.is_empty() {
        return "No games were played.\n".into();
    }
    let mut sections = vec![ranking(standings)];
    if standings.by_generator.len() > 1 {
        sections.push(by_generator(standings));
        sections.extend(Difficulty::of(standings).map(|each| printable(&each.to_string()).into()));
    }
    match standings.rows.len() {
        1 => {}
        ..=MOST_BOTS_IN_MATRIX => sections.push(every_pair(standings)),
        _ => sections.push(neighbours(standings)),
    }
    if !standings.score_gaps.is_empty() {
        sections.push(score_gaps(standings));
    }
    sections.join("\n\n") + "\n"
}

/// A column's heading and cells.
pub struct Column {
    heading: String,
    cells: Vec<String>,
    alignment: CellAlignment,
}

impl Column {
    pub fn numbers(heading: &str, cells: impl Iterator<Item = String>) -> Self {
        Self {
            heading: printable(heading).into(),
            cells: cells.collect(),
            alignment: CellAlignment::Right,
        }
    }

    fn labels(heading: &str, rows: &[Standing]) -> Self {
        Self::numbers(heading, rows.iter().map(|row| printable(&row.bot).into())).left()
    }

    pub fn left(self) -> Self {
        Self {
            alignment: CellAlignment::Left,
            ..self
        }
    }

    /// With its padding.
    fn width(&self) -> usize {
        let texts = self.cells.iter().chain([&self.heading]);
        texts.map(|text| text.chars().count()).max().unwrap_or(0) + 2
    }
}

pub fn table<'a>(columns: impl IntoIterator<Item = &'a Column>) -> String {
    let columns = Vec::from_iter(columns);
    let mut table = Table::new();
    table.load_style(STYLE);
    table.set_header(columns.iter().map(|column| &column.heading));
    for row in 0..columns[0].cells.len() {
        table.add_row(columns.iter().map(|column| &column.cells[row]));
    }
    for (drawn, column) in table.column_iter_mut().zip(&columns) {
        drawn.set_cell_alignment(column.alignment);
    }
    table.trim_fmt()
}

/// As many tables as it takes to fit `columns` in the width, each led by the bots' labels.
fn blocks(rows: &[Standing], columns: &[Column]) -> String {
    let labels = Column::labels("bot", rows);
    let mut tables = Vec::new();
    let mut rest = columns;
    while !rest.is_empty() {
        let mut width = labels.width();
        let fitting = rest.iter().take_while(|column| {
            width += column.width();
            width <= WIDTH
        });
        let block;
        (block, rest) = rest.split_at(fitting.count().max(1));
        tables.push(table([&labels].into_iter().chain(block)));
    }
    tables.join("\n\n")
}

fn ranking(standings: &Standings) -> String {
    let rows = &standings.rows;
    let column =
        |heading, cell: fn(&Standing) -> String| Column::numbers(heading, rows.iter().map(cell));
    let columns = [
        column("rank", |row| {
            row.rank.map_or(UNKNOWN.into(), |rank| rank.to_string())
        }),
        Column::labels("bot", rows),
        column("points", |row| format!("{:.1}", row.points)),
        column("mean", |row| format!("{:.1}", row.mean)),
        column("95% interval", |row| match row.interval {
            Some(interval) => format!("{:.1} to {:.1}", interval.low, interval.high),
            None => UNKNOWN.into(),
        }),
        column("worst", |row| row.worst.to_string()),
        column("best", |row| row.best.to_string()),
        column("games", |row| row.games.to_string()),
        column("faults", |row| row.faults.to_string()),
        column("time a move", |row| move_time(row.ms_per_move)),
    ];
    let measure = measure(standings.options.rank_by);
    let is_ranking = |column: &&Column| ["rank", "points"].contains(&&*column.heading);
    let mut lines = match rows.len() {
        1 => vec![table(columns.iter().filter(|column| !is_ranking(column)))],
        _ => vec![format!("Standings, by {measure}"), table(&columns)],
    };
    lines.extend(caveats(standings));
    lines.join("\n")
}

pub fn measure(rank_by: RankBy) -> &'static str {
    match rank_by {
        RankBy::Points => "round-robin points",
        RankBy::Mean => "mean score",
        RankBy::Worst => "worst score",
    }
}

pub(super) fn caveats(standings: &Standings) -> Vec<String> {
    let mut lines = Vec::new();
    if standings.options.fault_score == FaultScore::Zero {
        lines.push("A faulted game scores 0.".into());
    }
    if !standings.is_balanced() {
        lines.push(format!(
            "Not every bot has played all {} deals. A pair is compared on those that both played.",
            standings.deals
        ));
    }
    let repeated: Vec<_> = (standings.by_generator.iter())
        .filter(|table| !table.seeded && table.bots.iter().any(|bot| bot.games > 1))
        .map(|table| printable(&table.generator))
        .collect();
    if !repeated.is_empty() {
        lines.push(format!(
            "Every seed deals the same in {}: repeats do not narrow the intervals.",
            repeated.join(", ")
        ));
    }
    lines
}

pub(super) fn move_time(ms: Option<f64>) -> String {
    match ms {
        None => UNKNOWN.into(),
        Some(ms) if ms < 0.01 => "<0.01 ms".into(),
        Some(ms) if ms < 10.0 => format!("{ms:.2} ms"),
        Some(ms) if ms < 1000.0 => format!("{ms:.0} ms"),
        Some(ms) => format!("{:.2} s", ms / 1000.0),
    }
}

fn by_generator(standings: &Standings) -> String {
    let has_rivals = standings.rows.len() > 1;
    let cell = |score: &GeneratorScore| match (score.mean, score.share.filter(|_| has_rivals)) {
        (Some(mean), Some(share)) => format!("{mean:.1} {:>3.0}%", share * 100.0),
        (Some(mean), None) => format!("{mean:.1}"),
        (None, _) => UNKNOWN.into(),
    };
    let columns: Vec<Column> = (standings.by_generator.iter())
        .map(|table| Column::numbers(&table.generator, table.bots.iter().map(cell)))
        .collect();
    let tables = blocks(&standings.rows, &columns);
    let share = if has_rivals {
        ", and its share of the best"
    } else {
        ""
    };
    format!("Mean by generator{share}\n{tables}")
}

fn record(own: &HeadToHead, rival: usize) -> String {
    match [&own.wins, &own.ties, &own.losses].map(|counts| counts[rival]) {
        [0, 0, 0] => UNKNOWN.into(),
        [wins, ties, losses] => format!("{wins}-{ties}-{losses}"),
    }
}

fn every_pair(standings: &Standings) -> String {
    let records = &standings.head_to_head;
    let columns: Vec<Column> = (standings.rows.iter().enumerate())
        .map(|(rival, row)| Column::numbers(&row.bot, records.iter().map(|own| record(own, rival))))
        .collect();
    let tables = blocks(&standings.rows, &columns);
    format!("Head to head: the row's wins-ties-losses against the column\n{tables}")
}

fn neighbours(standings: &Standings) -> String {
    let (rows, records) = (&standings.rows, &standings.head_to_head);
    let total = |row: &Standing| format!("{}-{}-{}", row.wins, row.ties, row.losses);
    // The last bot has only itself to meet, which shows as no record.
    let next = |(place, own)| record(own, usize::min(place + 1, rows.len() - 1));
    let columns = [
        Column::numbers("against all", rows.iter().map(total)),
        Column::numbers("the first", records.iter().map(|own| record(own, 0))),
        Column::numbers("the next", records.iter().enumerate().map(next)),
    ];
    let tables = blocks(rows, &columns);
    format!("Head to head: wins-ties-losses (--json has every pair)\n{tables}")
}

fn score_gaps(standings: &Standings) -> String {
    let line = |gap: &ScoreGap| format!("\n {:+.1} against {}: {gap}", gap.difference, gap.rival);
    let lines = String::from_iter(standings.score_gaps.iter().map(line));
    printable(&format!(
        "Where the points of {} differ, in a mean game{lines}",
        standings.rows[0].bot
    ))
    .into()
}

#[cfg(test)]
mod tests {
    use crate::statistics::tests::{games, standings};

    #[test]
    fn two_bots() {
        let results = [
            games("alice", "uniform", &[100, 120, 110]),
            games("bob", "uniform", &[100, -3, 68]),
        ];
        let text = super::standings(&standings(&results.concat()));
        let expected = "\
Standings, by round-robin points
 rank  bot    points   mean    95% interval  worst  best  games  faults  time a move
-------------------------------------------------------------------------------------
    1  alice     2.5  110.0   85.2 to 134.8    100   120      3       0      2.50 ms
    2  bob       0.5   55.0  -76.0 to 186.0     -3   100      3       0      2.50 ms

Head to head: the row's wins-ties-losses against the column
 bot    alice    bob
---------------------
 alice      -  2-1-0
 bob    0-1-2      -
";
        assert_eq!(text, expected, "\n{text}");
    }

    #[test]
    fn one_bot_is_not_ranked() {
        let results = [games("a", "u", &[8]), games("a", "v", &[10])];
        let expected = " \
 bot  mean  95% interval  worst  best  games  faults  time a move
------------------------------------------------------------------
 a     9.0             -      8    10      2       0      2.50 ms

Mean by generator
 bot    u     v
----------------
 a    8.0  10.0

The hardest generator is u (average 8.0), and the easiest is v (10.0).
";
        assert_eq!(super::standings(&standings(&results.concat())), expected);
    }

    #[test]
    fn a_class_on_many_generators_fits_the_width() {
        let mut results = Vec::new();
        for (bot, generator) in (0..60).flat_map(|bot| (0..14).map(move |g| (bot, g))) {
            let (label, name) = (format!("student-{bot}"), format!("generator{generator}"));
            results.extend(games(&label, &name, &[2000 + bot, 1900 + generator]));
        }
        let text = super::standings(&standings(&results));
        assert!(text.lines().all(|line| line.len() <= super::WIDTH));
        assert!(text.contains("generator13") && text.contains("the next"));
    }

    #[test]
    fn says_what_weakens_the_ranking() {
        let results = [games("a", "fixed", &[1, 1]), games("b", "fixed", &[1])];
        let text = super::standings(&standings(&results.concat()));
        assert!(text.contains("Not every bot has played all 2 deals"));
        assert!(text.contains("deals the same in fixed"));
    }

    #[test]
    fn a_label_cannot_drive_the_terminal() {
        let results = [games("a\x1b[2J", "g\r", &[1]), games("b", "g\r", &[1])];
        let text = super::standings(&standings(&results.concat()));
        assert!(!text.contains(['\x1b', '\r']));
    }
}
