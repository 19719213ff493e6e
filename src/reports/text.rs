//! Standings for a terminal.

use super::difficulty::Difficulty;
use super::table::{Table, UNKNOWN};
use crate::records::{FaultScore, RankBy};
use crate::statistics::Standings;
use crate::text::printable;

/// Tables with a column for each generator are cut into blocks of about this width.
const WIDTH: usize = 100;
/// With more bots than this, a table of every pair is too much to read.
const MOST_BOTS_IN_MATRIX: usize = 8;

/// The ranking, bots by generator and head-to-head results. It ends with a newline.
pub fn standings(standings: &Standings) -> String {
    if standings.rows.is_empty() {
        return "No games were played.\n".into();
    }
    let mut sections = vec![ranking(standings)];
    if standings.by_generator.len() > 1 {
        sections.push(by_generator(standings));
        sections.extend(Difficulty::of(standings).map(|hardest| hardest.to_string()));
    }
    match standings.rows.len() {
        1 => {}
        ..=MOST_BOTS_IN_MATRIX => sections.push(every_pair(standings)),
        _ => sections.push(neighbours(standings)),
    }
    if !standings.score_gaps.is_empty() {
        sections.push(score_gaps(standings));
    }
    printable(&(sections.join("\n\n") + "\n")).into()
}

fn ranking(standings: &Standings) -> String {
    let (mut table, mut lines) = (Table::new(&standings.rows), Vec::new());
    if standings.rows.len() > 1 {
        lines.push(format!(
            "Standings, by {}",
            measure(standings.options.rank_by)
        ));
        table.optional("rank", |row| row.rank);
        table.words("bot", |row| &row.bot);
        table.numbers("points", |row| format!("{:.1}", row.points));
    } else {
        table.words("bot", |row| &row.bot);
    }
    table.numbers("mean", |row| format!("{:.1}", row.mean));
    table.optional("95% interval", |row| {
        Some(format!(
            "{:.1} to {:.1}",
            row.interval?.low, row.interval?.high
        ))
    });
    table.numbers("worst", |row| row.worst);
    table.numbers("best", |row| row.best);
    table.numbers("games", |row| row.games);
    table.numbers("faults", |row| row.faults);
    table.numbers("time a move", |row| move_time(row.ms_per_move));
    lines.push(table.text());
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
        .map(|table| &*table.generator)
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

/// A table of the bots' labels, whose rows are places in the standings.
fn bots(standings: &Standings) -> Table<usize> {
    let mut table = Table::new(0..standings.rows.len());
    table.words("bot", |place| &standings.rows[place].bot);
    table
}

fn by_generator(standings: &Standings) -> String {
    let (mut table, has_rivals) = (bots(standings), standings.rows.len() > 1);
    for scores in &standings.by_generator {
        table.optional(&scores.generator, |place| {
            let mean = scores.bots[place].mean?;
            Some(match scores.bots[place].share {
                Some(share) if has_rivals => format!("{mean:.1} {:>3.0}%", share * 100.0),
                _ => format!("{mean:.1}"),
            })
        });
    }
    let heading = match has_rivals {
        true => "Mean by generator, and its share of the best",
        false => "Mean by generator",
    };
    format!("{heading}\n{}", table.text_within(WIDTH))
}

/// The wins, ties and losses of the bot in one place against the bot in another, if the two have met.
fn record(standings: &Standings, place: usize, rival: usize) -> Option<String> {
    let own = &standings.head_to_head[place];
    let (wins, ties, losses) = (own.wins.get(rival)?, own.ties[rival], own.losses[rival]);
    (wins + ties + losses > 0).then(|| format!("{wins}-{ties}-{losses}"))
}

fn every_pair(standings: &Standings) -> String {
    let mut table = bots(standings);
    for (rival, row) in standings.rows.iter().enumerate() {
        table.optional(&row.bot, |place| record(standings, place, rival));
    }
    let tables = table.text_within(WIDTH);
    format!("Head to head: the row's wins-ties-losses against the column\n{tables}")
}

fn neighbours(standings: &Standings) -> String {
    let mut table = bots(standings);
    table.numbers("against all", |place| {
        let row = &standings.rows[place];
        format!("{}-{}-{}", row.wins, row.ties, row.losses)
    });
    table.optional("the first", |place| record(standings, place, 0));
    table.optional("the next", |place| record(standings, place, place + 1));
    let tables = table.text_within(WIDTH);
    format!("Head to head: wins-ties-losses (--json has every pair)\n{tables}")
}

fn score_gaps(standings: &Standings) -> String {
    let leader = &standings.rows[0].bot;
    let mut text = format!("Where the points of {leader} differ, in a mean game");
    for gap in &standings.score_gaps {
        text += &format!("\n {:+.1} against {}: {gap}", gap.difference, gap.rival);
    }
    text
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
