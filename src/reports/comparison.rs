//! What a comparison found, as JSON, as text and for `report.html`.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::commands::{repeat_command, resume_command};
use super::{Summary, facts};
use crate::records::{Command, FaultScore, GameResult, Status};
use crate::statistics::{
    Comparison, FORECAST_DEALS, Goal, Interval, Measure, PairedDeal, ScoreGap, Verdict,
};
use crate::text::count;
use crate::tournament::ComparisonPlan;

/// How many of B's worst deals are listed.
const WORST_DEALS: usize = 5;

/// Why a comparison ended.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Stop {
    Clear,
    WithinMargin,
    MaxGames,
    NoMoreDeals,
    Interrupted,
    /// The next deal to test is unscored, as the game's program failed on it.
    GameFailed,
}

/// Every figure is over the deals that the verdict rests on.
#[derive(Serialize)]
pub struct ComparisonReport<'a> {
    game: &'a str,
    rules: &'a str,
    #[serde(flatten)]
    goal: Goal,
    /// The answer to the question of `goal`.
    pub verdict: Verdict,
    by_mean: Answer,
    by_wins: Answer,
    stopped: Stop,
    deals: usize,
    pub a: Side,
    pub b: Side,
    pub difference: Option<f64>,
    interval: Option<Interval>,
    paired_interval: Option<Interval>,
    score_gap: Option<ScoreGap>,
    /// B's.
    pub wins: usize,
    pub ties: usize,
    pub losses: usize,
    pub worst_deals: Vec<Loss>,
    /// The games that were taken from kept versions, and not played.
    kept_games: usize,
    #[serde(skip)]
    summary: &'a Summary<'a>,
    #[serde(skip)]
    comparison: Comparison,
}

#[derive(Serialize)]
struct Answer {
    verdict: Verdict,
    /// About how many more would settle it. It is 0 if it is settled.
    more_deals: Option<usize>,
}

#[derive(Serialize)]
pub struct Side {
    pub bot: String,
    mean: Option<f64>,
    faults: usize,
}

/// A deal on which B scored less than A.
#[derive(Serialize)]
pub struct Loss {
    pub generator: String,
    pub seed: String,
    pub difference: i64,
    pub a: Played,
    pub b: Played,
}

#[derive(Serialize)]
pub struct Played {
    pub score: i32,
    pub status: Status,
    /// Plays the game again.
    command: String,
    #[serde(skip)]
    pub game: GameResult,
}

impl<'a> ComparisonReport<'a> {
    /// Repeats the test on the run's results, so that `report` finds what `compare` did.
    pub fn new(summary: &'a Summary<'a>) -> Result<Self> {
        let (run, results) = (summary.run, summary.results);
        let plan = ComparisonPlan::read(summary.folder, run, results.len())?;
        let (mut comparison, schedule) = plan.start(&*summary.game, run)?;
        results.iter().for_each(|result| comparison.add(result));

        let deals = comparison.deals();
        let mean = |of: &dyn Fn(&PairedDeal) -> f64| {
            (!deals.is_empty()).then(|| deals.iter().map(of).sum::<f64>() / deals.len() as f64)
        };
        let [a, b] = [0, 1].map(|side| {
            let statuses = deals.iter().map(|deal| [&deal.a, &deal.b][side].status);
            Side {
                bot: plan.bots[side].clone(),
                mean: mean(&|deal| deal.scores[side].into()),
                faults: statuses.filter(|status| status.is_fault()).count(),
            }
        });
        let played = |game: &GameResult| Played {
            score: run.fault_score.score(game),
            status: game.status,
            command: repeat_command(run, &game.bot, &game.generator, game.seed),
            game: game.clone(),
        };
        let loss = |deal: &PairedDeal| Loss {
            generator: deal.b.generator.to_string(),
            seed: deal.b.seed.to_string(),
            difference: deal.difference(),
            a: played(&deal.a),
            b: played(&deal.b),
        };
        let answer = |by| Answer {
            verdict: comparison.verdict(by),
            more_deals: comparison.deals_to_settle(by),
        };
        let (verdict, [wins, ties, losses]) = (comparison.verdict(plan.goal.by), comparison.record);
        let has_failed = run.game_folder.as_ref().is_some_and(|game| game.has_failed);
        Ok(Self {
            game: &run.game,
            rules: &run.settings.rules,
            goal: plan.goal,
            verdict,
            by_mean: answer(Measure::Mean),
            by_wins: answer(Measure::Wins),
            stopped: match schedule.is_limited {
                _ if verdict.is_clear() => Stop::Clear,
                _ if comparison.is_within_margin() => Stop::WithinMargin,
                _ if deals.len() < plan.deals && has_failed => Stop::GameFailed,
                _ if deals.len() < plan.deals => Stop::Interrupted,
                true => Stop::MaxGames,
                false => Stop::NoMoreDeals,
            },
            deals: deals.len(),
            a,
            b,
            difference: mean(&|deal| deal.difference() as f64),
            interval: (comparison.test(Measure::Mean)).and_then(|test| test.interval()),
            paired_interval: comparison.paired_interval(),
            score_gap: None,
            wins,
            ties,
            losses,
            worst_deals: Vec::from_iter(comparison.worst_for_b(WORST_DEALS).into_iter().map(loss)),
            kept_games: 0,
            summary,
            comparison,
        })
    }

    /// Adds what only `compare` prints: the score gap, from the logs, and the count of kept games.
    pub fn with_details(self, kept_games: usize) -> Self {
        let Summary { folder, run, .. } = self.summary;
        let deals = self.comparison.deals().iter();
        let games = Vec::from_iter(deals.flat_map(|deal| [deal.a.clone(), deal.b.clone()]));
        let bots = [&*self.b.bot, &self.a.bot];
        Self {
            score_gap: facts::score_gap(folder, &games, bots, run.fault_score),
            kept_games,
            ..self
        }
    }

    /// It ends with a newline.
    pub fn text(&self) -> String {
        let places = [("results:", "results.csv"), ("report: ", "report.html")]
            .map(|(name, file)| format!("  {name} {}", self.summary.folder.join(file).display()));
        let sections = [
            vec![self.headline()],
            self.figures(),
            self.open_question(),
            self.caveats(),
            self.worst_deals(),
            places.into(),
        ];
        let sections = sections.iter().filter(|lines| !lines.is_empty());
        Vec::from_iter(sections.map(|lines| lines.join("\n") + "\n")).join("\n")
    }

    pub fn headline(&self) -> String {
        let (a, b) = (&self.a.bot, &self.b.bot);
        let says = |verdict, claim: &str| match verdict {
            Verdict::ABetter => Some(format!("{a} {claim} than {b}")),
            Verdict::BBetter => Some(format!("{b} {claim} than {a}")),
            Verdict::NoClearDifference => None,
        };
        let by_wins = says(self.by_wins.verdict, "wins more deals");
        let by_mean = says(self.by_mean.verdict, "has a higher mean score");
        let is_close = self.stopped == Stop::WithinMargin;
        let finding = match (self.goal.by, by_mean, by_wins) {
            (Measure::Mean, Some(finding), _) | (Measure::Wins, _, Some(finding)) => finding,
            (.., Some(wins)) if is_close => wins,
            (.., Some(wins)) => format!("{wins}, but the higher mean is not yet proved"),
            _ if self.by_wins.more_deals.is_some() && !is_close => {
                format!("too few deals to tell {a} and {b} apart")
            }
            _ => format!("no clear difference between {a} and {b}"),
        };
        let why = match self.stopped {
            Stop::Clear => "",
            Stop::WithinMargin => " (the means are closer than --margin)",
            Stop::MaxGames => " (--max-games allows no more)",
            Stop::NoMoreDeals => " (the seeds and generators give no more)",
            Stop::Interrupted => " (interrupted)",
            Stop::GameFailed => " (the game failed on the next deal)",
        };
        format!(
            "Verdict: {finding}, after {}{why}",
            count(self.deals, "deal")
        )
    }

    /// The ordinary interval of the mean difference, and the proved one if the mean was asked for.
    pub fn intervals(&self) -> String {
        let ends = |Interval { low, high }| format!("{low:+.2} to {high:+.2}");
        let ordinary = self.paired_interval.map_or("needs two seeds".into(), ends);
        match self.interval.filter(|_| self.goal.needs_range()).map(ends) {
            Some(proved) => format!("ordinary 95% interval {ordinary}; proved {proved}"),
            None => format!("ordinary 95% interval {ordinary}"),
        }
    }

    fn figures(&self) -> Vec<String> {
        let Some(difference) = self.difference else {
            return Vec::new();
        };
        let (wins, ties, losses) = (self.wins, self.ties, self.losses);
        let mut lines = vec![
            format!("  B won {wins}, tied {ties} and lost {losses}"),
            format!(
                "  mean difference, B - A: {difference:+.2} ({})",
                self.intervals()
            ),
        ];
        let gap = self.score_gap.iter().filter(|gap| !gap.parts.is_empty());
        lines.extend(gap.map(|gap| format!("  where B's points differ: {gap}")));
        lines.push(String::new());
        let width = usize::max(self.a.bot.chars().count(), self.b.bot.chars().count());
        for (letter, Side { bot, mean, faults }) in [('A', &self.a), ('B', &self.b)] {
            let (mean, faults) = (mean.unwrap_or_default(), count(*faults, "fault"));
            lines.push(format!(
                "  {letter}  {bot:width$}  mean {mean:.2}, {faults}"
            ));
        }
        lines
    }

    /// What it would take to settle the question that was asked, or else the question of the mean.
    pub fn open_question(&self) -> Vec<String> {
        let (by, answer, question) = match self.goal.by {
            Measure::Wins if !self.verdict.is_clear() => ("wins", &self.by_wins, "Who wins more"),
            _ => ("mean", &self.by_mean, "Who has the higher mean"),
        };
        let command = resume_command(Command::Compare, self.summary.folder);
        let has_mean = self.comparison.test(Measure::Mean).is_some();
        match (self.stopped, answer.more_deals) {
            (Stop::WithinMargin | Stop::Interrupted | Stop::GameFailed, _) | (_, Some(0)) => {
                Vec::new()
            }
            // The estimate is rough, so the limit leaves room. The run stops when it is settled.
            (_, Some(more)) => vec![
                format!(
                    "{question} is not proved: about {} like these would settle it.",
                    count(more, "more deal")
                ),
                format!(
                    "To settle the {by}: {command} --by {by} --max-games {}",
                    self.deals + 2 * more
                ),
            ],
            (_, None) if has_mean && self.paired_interval.is_some() => vec![
                format!(
                    "{question} is not proved, and {FORECAST_DEALS} more deals like these would not settle it."
                ),
                format!("To show that any gap is small: {command} --margin POINTS"),
            ],
            _ => Vec::new(),
        }
    }

    fn caveats(&self) -> Vec<String> {
        let run = self.summary.run;
        let unseeded = run.generators.iter().filter(|each| !each.seeded);
        let once = " deals the same on every seed, so it is played once, and proves nothing.";
        let mut lines = Vec::from_iter(unseeded.map(|each| each.name.clone() + once));
        let seeds = HashSet::<_>::from_iter(self.comparison.deals().iter().map(|it| it.a.seed));
        if seeds.len() < self.deals && !self.verdict.is_clear() {
            let seeds = count(seeds.len(), "seed");
            lines.push(format!(
                "The deals of a seed share their luck, so the test counts {seeds}."
            ));
        }
        if self.kept_games > 0 {
            let games = count(self.kept_games, "game");
            lines.push(format!("Kept versions had played {games} already."));
        }
        if self.a.faults + self.b.faults > 0 && run.fault_score == FaultScore::Keep {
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
            let (score, fault) = (b.score, fault.unwrap_or_default());
            lines.push(format!(
                "  {}: {score}{fault} against {}, on {} with seed {seed}\n    {}",
                deal.difference, a.score, deal.generator, b.command
            ));
        }
        lines
    }
}
