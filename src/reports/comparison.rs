//! What `compare` found, as JSON and as text.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use super::commands::{repeat_command, resume_command};
use super::facts;
use crate::records::{Command, FaultScore, GameResult, Status};
use crate::statistics::{FORECAST_DEALS, Goal, Interval, Measure, PairedDeal, ScoreGap, Verdict};
use crate::text::count;
use crate::tournament::{Contest, Finished};

/// How many of B's worst deals are listed.
const WORST_DEALS: usize = 5;

/// Why a comparison ended.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Stop {
    Clear,
    WithinMargin,
    MaxGames,
    NoMoreDeals,
    Interrupted,
}

/// Every figure is over the deals that the verdict rests on.
#[derive(Serialize)]
pub struct Summary<'a> {
    game: &'a str,
    rules: &'a str,
    #[serde(flatten)]
    goal: Goal,
    /// That of the measure in `goal`.
    verdict: Verdict,
    by_mean: Answer,
    by_wins: Answer,
    stopped: Stop,
    deals: usize,
    a: Side<'a>,
    b: Side<'a>,
    difference: Option<f64>,
    interval: Option<Interval>,
    paired_interval: Option<Interval>,
    score_gap: Option<ScoreGap>,
    /// B's.
    wins: usize,
    ties: usize,
    losses: usize,
    worst_deals: Vec<Loss<'a>>,
    /// The games that were taken from kept versions, and not played.
    kept_games: usize,
}

#[derive(Serialize)]
struct Answer {
    verdict: Verdict,
    /// About how many more would settle it. It is 0 if it is settled.
    more_deals: Option<usize>,
}

#[derive(Serialize)]
struct Side<'a> {
    bot: &'a str,
    mean: Option<f64>,
    faults: usize,
}

/// A deal on which B scored less than A.
#[derive(Serialize)]
struct Loss<'a> {
    generator: &'a str,
    seed: String,
    difference: i64,
    a: Played,
    b: Played,
}

#[derive(Serialize)]
struct Played {
    score: i32,
    status: Status,
    /// Plays the game again.
    command: String,
}

impl<'a> Side<'a> {
    fn new(bot: &'a str, games: impl Iterator<Item = (&'a GameResult, i32)>) -> Self {
        let (mut count, mut total, mut faults) = (0, 0.0, 0);
        for (result, score) in games {
            count += 1;
            total += f64::from(score);
            faults += usize::from(result.status.is_fault());
        }
        let mean = (count > 0).then(|| total / f64::from(count));
        Self { bot, mean, faults }
    }
}

impl<'a> Summary<'a> {
    pub fn new(finished: &'a Finished, contest: &'a Contest, is_interrupted: bool) -> Self {
        let (comparison, [a, b]) = (&contest.comparison, &contest.plan.bots);
        let (run, test, deals) = (&finished.run, comparison.mean_test(), comparison.deals());
        let played = |result: &GameResult, score| Played {
            score,
            status: result.status,
            command: repeat_command(run, &result.bot, &result.generator, result.seed),
        };
        let loss = |deal: &'a PairedDeal| Loss {
            generator: &deal.b.generator,
            seed: deal.b.seed.to_string(),
            difference: deal.scores.difference(),
            a: played(&deal.a, deal.scores.a),
            b: played(&deal.b, deal.scores.b),
        };
        let [wins, ties, losses] = [1, 0, -1].map(|sign| {
            let signs = deals.iter().map(|deal| deal.scores.difference().signum());
            signs.filter(|&other| other == sign).count()
        });
        let answer = |by| Answer {
            verdict: comparison.verdict(by),
            more_deals: comparison.deals_to_settle(by),
        };
        // Only the run's own rows say where a kept game's log has been copied to.
        let tested = HashSet::<_>::from_iter(deals.iter().map(|deal| deal.a.deal()));
        let mut games = finished.results.clone();
        games.retain(|game| tested.contains(&game.deal()));
        let verdict = comparison.verdict(comparison.goal().by);
        Self {
            game: &run.game,
            rules: &run.settings.rules,
            goal: comparison.goal(),
            verdict,
            by_mean: answer(Measure::Mean),
            by_wins: answer(Measure::Wins),
            stopped: match contest.is_limited {
                _ if verdict.is_clear() => Stop::Clear,
                _ if test.is_within_margin() => Stop::WithinMargin,
                _ if is_interrupted => Stop::Interrupted,
                true => Stop::MaxGames,
                false => Stop::NoMoreDeals,
            },
            deals: deals.len(),
            a: Side::new(a, deals.iter().map(|deal| (&deal.a, deal.scores.a))),
            b: Side::new(b, deals.iter().map(|deal| (&deal.b, deal.scores.b))),
            difference: test.difference(),
            interval: test.interval(),
            paired_interval: comparison.paired_interval(),
            score_gap: facts::score_gap(finished.folder.path(), &games, [b, a], run.fault_score),
            kept_games: contest.kept.len(),
            wins,
            ties,
            losses,
            worst_deals: Vec::from_iter(comparison.worst_for_b(WORST_DEALS).into_iter().map(loss)),
        }
    }

    /// It ends with a newline.
    pub fn text(&self, finished: &Finished) -> String {
        let results = finished.folder.path().join("results.csv");
        let sections = [
            vec![self.headline()],
            self.sides(),
            self.answers(),
            self.advice(finished.folder.path()),
            self.caveats(finished),
            self.worst_deals(),
            vec![format!("  results: {}", results.display())],
        ];
        let sections = sections.iter().filter(|lines| !lines.is_empty());
        Vec::from_iter(sections.map(|lines| lines.join("\n") + "\n")).join("\n")
    }

    /// The better bot and then the other.
    fn in_order(&self, verdict: Verdict) -> Option<[&str; 2]> {
        match verdict {
            Verdict::ABetter => Some([self.a.bot, self.b.bot]),
            Verdict::BBetter => Some([self.b.bot, self.a.bot]),
            Verdict::NoClearDifference => None,
        }
    }

    fn headline(&self) -> String {
        let (a, b, deals) = (self.a.bot, self.b.bot, count(self.deals, "deal"));
        let by_mean = self.in_order(self.by_mean.verdict);
        let finding = match (self.goal.by, by_mean, self.in_order(self.by_wins.verdict)) {
            (Measure::Mean, Some([better, worse]), _) => format!("{better} is better than {worse}"),
            (Measure::Mean, None, Some([better, worse])) => format!(
                "{better} wins more deals than {worse}, with no clear difference in mean score"
            ),
            (Measure::Wins, _, Some([better, worse])) => {
                format!("{better} wins more deals than {worse}")
            }
            (Measure::Wins, Some([better, worse]), None) => format!(
                "{better} has a higher mean than {worse}, with no clear difference in deals won"
            ),
            (_, None, None) => format!("no clear difference between {a} and {b}"),
        };
        let why = match self.stopped {
            Stop::Clear => "",
            Stop::WithinMargin => " (the means are closer than --margin)",
            Stop::MaxGames => " (--max-games allows no more)",
            Stop::NoMoreDeals => " (the seeds and generators give no more)",
            Stop::Interrupted => " (interrupted)",
        };
        format!("Verdict: {finding}, after {deals}{why}")
    }

    fn sides(&self) -> Vec<String> {
        let width = usize::max(self.a.bot.chars().count(), self.b.bot.chars().count());
        let sides = [('A', &self.a), ('B', &self.b)].into_iter();
        Vec::from_iter(sides.filter_map(|(letter, side)| {
            let (bot, mean, faults) = (side.bot, side.mean?, count(side.faults, "fault"));
            Some(format!(
                "  {letter}  {bot:width$}  mean {mean:.2}, {faults}"
            ))
        }))
    }

    fn answers(&self) -> Vec<String> {
        let Some(difference) = self.difference else {
            return Vec::new();
        };
        let range = |interval: Option<Interval>| match interval {
            Some(Interval { low, high }) => format!("{low:+.2} to {high:+.2}"),
            None => "needs two seeds".into(),
        };
        let (wins, ties, losses) = (self.wins, self.ties, self.losses);
        let mut lines = vec![
            format!("  Who wins more deals? {}", self.in_words(&self.by_wins)),
            format!("    B won {wins}, tied {ties} and lost {losses}"),
            format!(
                "  Who has the higher mean? {}",
                self.in_words(&self.by_mean)
            ),
            format!("    difference, B - A: {difference:+.2}"),
            format!(
                "    95% interval, allowing for early stopping and rare disasters: {}",
                range(self.interval)
            ),
            format!(
                "    ordinary paired 95% interval: {}",
                range(self.paired_interval)
            ),
        ];
        let gap = self.score_gap.iter().filter(|gap| !gap.parts.is_empty());
        lines.extend(gap.map(|gap| format!("    where B's points differ: {gap}")));
        lines
    }

    fn in_words(&self, answer: &Answer) -> String {
        match (self.in_order(answer.verdict), answer.more_deals) {
            (Some([better, _]), _) => format!("{better} does."),
            (None, Some(0)) => {
                let margin = self.goal.margin.unwrap_or_default();
                format!("Neither, by as much as {margin}.")
            }
            (None, Some(more)) => {
                format!(
                    "Not clear yet: about {} like these would settle it.",
                    count(more, "more deal")
                )
            }
            (None, None) => {
                format!(
                    "Not clear, and {FORECAST_DEALS} more deals like these would not settle it."
                )
            }
        }
    }

    /// The command that would settle an open question, the one that was asked if it can.
    fn advice(&self, folder: &Path) -> Vec<String> {
        let mut questions = [("mean", &self.by_mean), ("wins", &self.by_wins)];
        questions.rotate_left(usize::from(self.goal.by == Measure::Wins));
        let open = questions
            .into_iter()
            .find_map(|(by, answer)| Some((by, answer.more_deals.filter(|&more| more > 0)?)));
        let command = resume_command(Command::Compare, folder);
        match (self.stopped, open, self.paired_interval) {
            (Stop::WithinMargin | Stop::Interrupted, ..) => Vec::new(),
            // The estimate is rough, so the limit leaves room. The run stops when it is settled.
            (_, Some((by, more)), _) => {
                let most = self.deals + 2 * more;
                vec![format!(
                    "To settle the {by}: {command} --by {by} --max-games {most}"
                )]
            }
            (Stop::MaxGames | Stop::NoMoreDeals, None, Some(_)) => {
                vec![format!(
                    "To show that any gap is small: {command} --margin POINTS"
                )]
            }
            _ => Vec::new(),
        }
    }

    fn caveats(&self, finished: &Finished) -> Vec<String> {
        let unseeded = finished.run.generators.iter().filter(|each| !each.seeded);
        let once = " deals the same on every seed, so it counts once.";
        let mut lines = Vec::from_iter(unseeded.map(|each| each.name.clone() + once));
        if self.kept_games > 0 {
            let games = count(self.kept_games, "game");
            lines.push(format!("Kept versions had played {games} already."));
        }
        if self.a.faults + self.b.faults > 0 && finished.run.fault_score == FaultScore::Keep {
            lines.push("A faulted game keeps its points; --fault-score zero makes it 0.".into());
        }
        lines
    }

    fn worst_deals(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for deal in &self.worst_deals {
            if lines.is_empty() {
                lines.push(format!("The deals on which {} lost most:", self.b.bot));
            }
            let Loss { a, b, seed, .. } = deal;
            let fault = (b.status.is_fault()).then(|| format!(" ({})", b.status));
            let scores = format!(
                "{}{} against {}",
                b.score,
                fault.unwrap_or_default(),
                a.score
            );
            lines.push(format!(
                "  {}: {scores}, on {} with seed {seed}\n    {}",
                deal.difference, deal.generator, b.command
            ));
        }
        lines
    }
}
