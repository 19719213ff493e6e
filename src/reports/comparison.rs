//! What a comparison found, as JSON, as text and for `report.html`.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::commands::{repeat_command, resume_command};
use super::{Summary, facts};
use crate::records::{Command, FaultScore, GameResult};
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
pub struct ComparisonReport<'a> {
    summary: &'a Summary<'a>,
    goal: Goal,
    pub(super) comparison: Comparison,
    stopped: Stop,
    pub(super) a: Side,
    pub(super) b: Side,
    /// The games that were taken from kept versions, and not played.
    kept_games: usize,
}

#[derive(Serialize)]
pub(super) struct Side {
    pub bot: String,
    mean: Option<f64>,
    faults: usize,
}

impl Side {
    fn new<'a>(bot: &str, games: impl Iterator<Item = &'a GameResult>, rule: FaultScore) -> Self {
        let games = Vec::from_iter(games);
        let total: f64 = games.iter().map(|game| f64::from(rule.score(game))).sum();
        Self {
            bot: bot.into(),
            mean: (!games.is_empty()).then(|| total / games.len() as f64),
            faults: games.iter().filter(|game| game.status.is_fault()).count(),
        }
    }
}

impl<'a> ComparisonReport<'a> {
    /// Repeats the test on the run's results, so that `report` finds what `compare` did.
    pub fn new(summary: &'a Summary<'a>, kept_games: usize) -> Result<Self> {
        let (run, results) = (summary.run, summary.results);
        let plan = ComparisonPlan::read(summary.folder, run, results.len())?;
        let (mut comparison, schedule) = plan.start(&*summary.game, run)?;
        results.iter().for_each(|result| comparison.add(result));

        let (deals, [a, b]) = (comparison.deals(), &plan.bots);
        let has_failed = run.game_folder.as_ref().is_some_and(|game| game.has_failed);
        Ok(Self {
            summary,
            goal: plan.goal,
            stopped: match schedule.is_limited {
                _ if comparison.verdict(plan.goal.by).is_clear() => Stop::Clear,
                _ if comparison.is_within_margin() => Stop::WithinMargin,
                _ if deals.len() < plan.deals && has_failed => Stop::GameFailed,
                _ if deals.len() < plan.deals => Stop::Interrupted,
                true => Stop::MaxGames,
                false => Stop::NoMoreDeals,
            },
            a: Side::new(a, deals.iter().map(|deal| &deal.a), run.fault_score),
            b: Side::new(b, deals.iter().map(|deal| &deal.b), run.fault_score),
            comparison,
            kept_games,
        })
    }

    /// The answer to the question that was asked.
    pub(super) fn verdict(&self) -> Verdict {
        self.comparison.verdict(self.goal.by)
    }

    /// B's mean lead.
    pub(super) fn difference(&self) -> Option<f64> {
        let deals = self.comparison.deals();
        let total: i64 = deals.iter().map(PairedDeal::difference).sum();
        (!deals.is_empty()).then(|| total as f64 / deals.len() as f64)
    }

    /// The deals on which B lost most.
    pub(super) fn losses(&self) -> Vec<&PairedDeal> {
        self.comparison.worst_for_b(WORST_DEALS)
    }

    /// Those, or else B's narrowest leads.
    pub(super) fn shown_deals(&self) -> Vec<&PairedDeal> {
        let mut deals = self.losses();
        if deals.is_empty() {
            deals.extend(self.comparison.deals());
            deals.sort_by_key(|deal| deal.difference());
            deals.truncate(WORST_DEALS);
        }
        deals
    }

    fn proved_interval(&self) -> Option<Interval> {
        self.comparison.test(Measure::Mean)?.interval()
    }

    fn score_gap(&self) -> Option<ScoreGap> {
        let games = self.comparison.deals().iter().map(|deal| &deal.b);
        facts::gap(self.summary, [&self.b.bot, &self.a.bot], games)
    }

    pub fn json(&self) -> Value {
        let (run, comparison) = (self.summary.run, &self.comparison);
        let answer = |by| json!({"verdict": comparison.verdict(by), "more_deals": comparison.deals_to_settle(by)});
        let played = |game: &GameResult| {
            let (score, command) = (run.fault_score.score(game), repeat_command(run, game));
            json!({"score": score, "status": game.status, "command": command})
        };
        let loss = |deal: &PairedDeal| {
            json!({
                "generator": deal.b.generator,
                "seed": deal.b.seed.to_string(),
                "difference": deal.difference(),
                "a": played(&deal.a),
                "b": played(&deal.b),
            })
        };
        let [wins, ties, losses] = comparison.record;
        json!({
            "game": run.game,
            "rules": run.settings.rules,
            "by": self.goal.by,
            "margin": self.goal.margin,
            "verdict": self.verdict(),
            "by_mean": answer(Measure::Mean),
            "by_wins": answer(Measure::Wins),
            "stopped": self.stopped,
            "deals": comparison.deals().len(),
            "a": self.a,
            "b": self.b,
            "difference": self.difference(),
            "interval": self.proved_interval(),
            "paired_interval": comparison.paired_interval(),
            "score_gap": self.score_gap(),
            "wins": wins,
            "ties": ties,
            "losses": losses,
            "worst_deals": Vec::from_iter(self.losses().into_iter().map(loss)),
            "kept_games": self.kept_games,
        })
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
        let says = |by, claim: &str| match self.comparison.verdict(by) {
            Verdict::ABetter => Some(format!("{a} {claim} than {b}")),
            Verdict::BBetter => Some(format!("{b} {claim} than {a}")),
            Verdict::NoClearDifference => None,
        };
        let by_wins = says(Measure::Wins, "wins more deals");
        let by_mean = says(Measure::Mean, "has a higher mean score");
        let is_close = self.stopped == Stop::WithinMargin;
        let finding = match (self.goal.by, by_mean, by_wins) {
            (Measure::Mean, Some(finding), _) | (Measure::Wins, _, Some(finding)) => finding,
            (.., Some(wins)) if is_close => wins,
            (.., Some(wins)) => format!("{wins}, but the higher mean is not yet proved"),
            _ if !is_close && self.comparison.deals_to_settle(Measure::Wins).is_some() => {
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
        let deals = count(self.comparison.deals().len(), "deal");
        format!("Verdict: {finding}, after {deals}{why}")
    }

    /// The ordinary interval of the mean difference, and the proved one if the mean was asked for.
    pub fn intervals(&self) -> String {
        let ends = |Interval { low, high }| format!("{low:+.2} to {high:+.2}");
        let ordinary = self.comparison.paired_interval().map(ends);
        let ordinary = ordinary.unwrap_or("needs two seeds".into());
        let proved = self.proved_interval().filter(|_| self.goal.needs_range());
        match proved.map(ends) {
            Some(proved) => format!("ordinary 95% interval {ordinary}; proved {proved}"),
            None => format!("ordinary 95% interval {ordinary}"),
        }
    }

    fn figures(&self) -> Vec<String> {
        let Some(difference) = self.difference() else {
            return Vec::new();
        };
        let ([wins, ties, losses], intervals) = (self.comparison.record, self.intervals());
        let mut lines = vec![
            format!("  B won {wins}, tied {ties} and lost {losses}"),
            format!("  mean difference, B - A: {difference:+.2} ({intervals})"),
        ];
        if let Some(gap) = self.score_gap().filter(|gap| !gap.parts.is_empty()) {
            lines.push(format!("  where B's points differ: {gap}"));
        }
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
        let (by, flag, question) = match self.goal.by {
            Measure::Wins if !self.verdict().is_clear() => (Measure::Wins, "wins", "Who wins more"),
            _ => (Measure::Mean, "mean", "Who has the higher mean"),
        };
        let command = resume_command(Command::Compare, self.summary.folder);
        let can_use_margin = self.comparison.test(Measure::Mean).is_some()
            && self.comparison.paired_interval().is_some();
        match (self.stopped, self.comparison.deals_to_settle(by)) {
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
                    "To settle the {flag}: {command} --by {flag} --max-games {}",
                    self.comparison.deals().len() + 2 * more
                ),
            ],
            (_, None) if can_use_margin => vec![
                format!(
                    "{question} is not proved, and {FORECAST_DEALS} more deals like these would not settle it."
                ),
                format!("To show that any gap is small: {command} --margin POINTS"),
            ],
            _ => Vec::new(),
        }
    }

    fn caveats(&self) -> Vec<String> {
        let (run, deals) = (self.summary.run, self.comparison.deals());
        let unseeded = run.generators.iter().filter(|each| !each.seeded);
        let once = " deals the same on every seed, so it is played once, and proves nothing.";
        let mut lines = Vec::from_iter(unseeded.map(|each| each.name.clone() + once));
        let seeds = HashSet::<_>::from_iter(deals.iter().map(|deal| deal.a.seed));
        if seeds.len() < deals.len() && !self.verdict().is_clear() {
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
        for deal in self.losses() {
            if lines.is_empty() {
                lines.push(format!("The deals on which {} lost most:", self.b.bot));
            }
            let (game, [a, b]) = (&deal.b, deal.scores);
            let fault = match game.status.is_fault() {
                true => format!(" ({})", game.status),
                false => String::new(),
            };
            let (difference, (generator, seed)) = (deal.difference(), game.deal());
            lines.push(format!(
                "  {difference}: {b}{fault} against {a}, on {generator} with seed {seed}\n    {}",
                repeat_command(self.summary.run, game)
            ));
        }
        lines
    }
}
