//! What `compare` found, as JSON and as text.

use serde::Serialize;

use super::faults::repeat_command;
use crate::records::{FaultScore, GameResult, Status};
use crate::statistics::{Comparison, Interval, PairedDeal, Verdict};
use crate::text::count;
use crate::tournament::Finished;

/// How many of B's worst deals are listed.
const WORST_DEALS: usize = 5;

/// Why a comparison ended.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Clear,
    MaxGames,
    NoMoreDeals,
    Interrupted,
}

/// Every figure is over the deals that the verdict rests on.
#[derive(Serialize)]
pub struct Summary<'a> {
    game: &'a str,
    rules: &'a str,
    verdict: Verdict,
    stopped: Stop,
    deals: usize,
    a: Side<'a>,
    b: Side<'a>,
    difference: Option<f64>,
    interval: Option<Interval>,
    /// B's.
    wins: usize,
    ties: usize,
    losses: usize,
    worst_deals: Vec<Loss<'a>>,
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
    /// `otherwise` is why it ended, unless the difference is clear.
    pub fn new(
        finished: &'a Finished,
        [a, b]: [&'a str; 2],
        comparison: &'a Comparison,
        otherwise: Stop,
    ) -> Self {
        let (run, test, deals) = (&finished.run, comparison.test(), comparison.deals());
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
        Self {
            game: &run.game,
            rules: &run.settings.rules,
            verdict: test.verdict(),
            stopped: match comparison.is_clear() {
                true => Stop::Clear,
                false => otherwise,
            },
            deals: deals.len(),
            a: Side::new(a, deals.iter().map(|deal| (&deal.a, deal.scores.a))),
            b: Side::new(b, deals.iter().map(|deal| (&deal.b, deal.scores.b))),
            difference: test.difference(),
            interval: test.interval(),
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
            self.figures(),
            self.caveats(finished),
            self.worst_deals(),
            vec![format!("  results: {}", results.display())],
        ];
        let sections = sections.iter().filter(|lines| !lines.is_empty());
        Vec::from_iter(sections.map(|lines| lines.join("\n") + "\n")).join("\n")
    }

    fn headline(&self) -> String {
        let (a, b, deals) = (self.a.bot, self.b.bot, count(self.deals, "deal"));
        let finding = match self.verdict {
            Verdict::BBetter => format!("{b} is better than {a}"),
            Verdict::ABetter => format!("{a} is better than {b}"),
            Verdict::NoClearDifference => format!("no clear difference between {a} and {b}"),
        };
        let why = match self.stopped {
            Stop::Clear => "",
            Stop::MaxGames => " (--max-games allows no more)",
            Stop::NoMoreDeals => " (the seeds and generators give no more)",
            Stop::Interrupted => " (interrupted)",
        };
        format!("Verdict: {finding}, after {deals}{why}")
    }

    fn figures(&self) -> Vec<String> {
        let Some(difference) = self.difference else {
            return Vec::new();
        };
        let width = usize::max(self.a.bot.chars().count(), self.b.bot.chars().count());
        let side = |letter, side: &Side<'_>| {
            let (mean, faults) = (side.mean.unwrap_or_default(), count(side.faults, "fault"));
            format!("  {letter}  {:width$}  mean {mean:.2}, {faults}", side.bot)
        };
        let interval = match self.interval {
            Some(Interval { low, high }) => format!("95% interval {low:+.2} to {high:+.2}"),
            None => "an interval takes two seeds".into(),
        };
        vec![
            side('A', &self.a),
            side('B', &self.b),
            format!("  difference, B - A: {difference:+.2} ({interval})"),
            format!(
                "  B won {}, tied {} and lost {}",
                self.wins, self.ties, self.losses
            ),
        ]
    }

    fn caveats(&self, finished: &Finished) -> Vec<String> {
        let unseeded = finished.run.generators.iter().filter(|each| !each.seeded);
        let mut lines: Vec<String> = unseeded
            .map(|each| {
                format!(
                    "{} deals the same on every seed, so it counts once.",
                    each.name
                )
            })
            .collect();
        if self.a.faults + self.b.faults > 0 && finished.run.fault_score == FaultScore::Keep {
            lines.push("A faulted game keeps its points; --fault-score zero makes it 0.".into());
        }
        lines
    }

    fn worst_deals(&self) -> Vec<String> {
        let heading = format!("The deals on which {} lost most:", self.b.bot);
        let deals = self.worst_deals.iter().map(|deal| {
            let fault = match deal.b.status.is_fault() {
                true => format!(" ({})", deal.b.status),
                false => String::new(),
            };
            format!(
                "  {}: {}{fault} against {}, on {} with seed {}\n    {}",
                deal.difference,
                deal.b.score,
                deal.a.score,
                deal.generator,
                deal.seed,
                deal.b.command
            )
        });
        match self.worst_deals.is_empty() {
            true => Vec::new(),
            false => [heading].into_iter().chain(deals).collect(),
        }
    }
}
