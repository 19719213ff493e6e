//! Where two bots' points differ.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

/// Named points that add up to a game's score.
pub type ScoreParts = Vec<(&'static str, i32)>;

/// A bot's mean lead over a rival, and the parts that add up to it, the largest first.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScoreGap {
    pub bot: Arc<str>,
    pub rival: Arc<str>,
    pub difference: f64,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Part {
    pub from: &'static str,
    pub difference: f64,
}

impl ScoreGap {
    /// Each deal has the bot's parts, then the rival's. There is no gap without a deal.
    pub fn new([bot, rival]: [&str; 2], deals: &[[&ScoreParts; 2]]) -> Option<Self> {
        let mut totals: Vec<(&str, i64)> = Vec::new();
        for (parts, sign) in deals.iter().flat_map(|deal| deal.iter().zip([1, -1])) {
            for &(from, points) in *parts {
                let points = sign * i64::from(points);
                match totals.iter_mut().find(|total| total.0 == from) {
                    Some(total) => total.1 += points,
                    None => totals.push((from, points)),
                }
            }
        }
        totals.retain(|total| total.1 != 0);
        totals.sort_by_key(|total| -total.1.abs());
        let mean = |total: i64| total as f64 / deals.len() as f64;
        let part = |&(from, total)| Part {
            from,
            difference: mean(total),
        };
        (deals.first().is_some_and(|[parts, _]| !parts.is_empty())).then(|| Self {
            bot: bot.into(),
            rival: rival.into(),
            difference: mean(totals.iter().map(|total| total.1).sum()),
            parts: totals.iter().map(part).collect(),
        })
    }
}

/// The parts, as in "+96.0 from bonuses, -40.0 from land lost to roads".
impl fmt::Display for ScoreGap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |part: &Part| format!("{:+.1} from {}", part.difference, part.from);
        match &Vec::from_iter(self.parts.iter().map(part))[..] {
            [] => f.write_str("the same in every part"),
            parts => f.write_str(&parts.join(", ")),
        }
    }
}
