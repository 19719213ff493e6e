//! Which generator of a run is the hardest.

use std::fmt;

use crate::statistics::Standings;

/// The bots' average mean on each generator.
pub struct Difficulty<'a> {
    /// In the order of [`Standings::by_generator`].
    pub means: Vec<(&'a str, f64)>,
}

impl<'a> Difficulty<'a> {
    /// Only bots that played every generator count, or a weak bot would make its own look hard.
    /// It takes two generators, and one such bot.
    pub fn of(standings: &'a Standings) -> Option<Self> {
        let generators = &standings.by_generator;
        let means_of = |bot: usize| -> Option<Vec<f64>> {
            generators.iter().map(|each| each.bots[bot].mean).collect()
        };
        let bots: Vec<Vec<f64>> = (0..standings.rows.len()).filter_map(means_of).collect();
        let means = generators.iter().enumerate().map(|(index, each)| {
            let sum: f64 = bots.iter().map(|means| means[index]).sum();
            (&*each.generator, sum / bots.len() as f64)
        });
        (generators.len() > 1 && !bots.is_empty()).then(|| Self {
            means: means.collect(),
        })
    }
}

impl fmt::Display for Difficulty<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sorted = self.means.clone();
        sorted.sort_by(|left, right| left.1.total_cmp(&right.1));
        let ((hardest, lowest), (easiest, highest)) = (sorted[0], sorted[sorted.len() - 1]);
        if lowest == highest {
            return write!(
                f,
                "No generator is hardest: the average score is {lowest:.1} on each."
            );
        }
        let tied = sorted[1..].iter().take_while(|(_, mean)| *mean == lowest);
        let tied: String = tied
            .map(|(name, _)| format!(", tied with {name}"))
            .collect();
        write!(
            f,
            "The hardest generator is {hardest}{tied} (average {lowest:.1}), \
             and the easiest is {easiest} ({highest:.1})."
        )
    }
}
