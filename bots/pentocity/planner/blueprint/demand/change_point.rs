//! The chance of each of a few outcomes, in a stream that may change at any time.
//!
//! This is Bayesian change-point detection. Each *hypothesis* says that the present mix began at
//! some request, and is believed as far as it has predicted the requests since. So a steady stream
//! is judged on all its history, and a change is followed within a few requests.

/// The most outcomes that a model can have.
pub const OUTCOMES: usize = 18;

/// The chance, at each request, that a new mix begins.
const CHANGE: f32 = 0.005;
/// What a hypothesis counts for each outcome before it has seen any: a mix of one shape, a few, or
/// all.
const PRIORS: [f32; 3] = [0.01, 0.15, 3.0];
/// A hypothesis that is believed less than this is dropped.
const LEAST_BELIEF: f32 = 1e-5;

struct Hypothesis {
    belief: f32,
    counts: [f32; OUTCOMES],
    total: f32,
}

pub struct ChangePointModel {
    outcomes: usize,
    hypotheses: Vec<Hypothesis>,
    pub chances: [f32; OUTCOMES],
}

impl ChangePointModel {
    pub fn new(outcomes: usize) -> Self {
        let mut demand = ChangePointModel {
            outcomes,
            hypotheses: Vec::new(),
            chances: [0.0; OUTCOMES],
        };
        demand.begin_hypotheses(1.0);
        demand
    }

    pub fn observe(&mut self, outcome: usize) {
        let mut sum = 0.0;
        for hypothesis in &mut self.hypotheses {
            hypothesis.belief *= hypothesis.counts[outcome] / hypothesis.total;
            hypothesis.counts[outcome] += 1.0;
            hypothesis.total += 1.0;
            sum += hypothesis.belief;
        }
        self.hypotheses.retain_mut(|hypothesis| {
            hypothesis.belief *= (1.0 - CHANGE) / sum;
            hypothesis.belief > LEAST_BELIEF
        });
        self.begin_hypotheses(CHANGE);

        self.chances = [0.0; OUTCOMES];
        for hypothesis in &self.hypotheses {
            let scale = hypothesis.belief / hypothesis.total;
            (self.chances.iter_mut().zip(hypothesis.counts))
                .for_each(|(sum, count)| *sum += scale * count);
        }
    }

    fn begin_hypotheses(&mut self, belief: f32) {
        self.hypotheses.extend(PRIORS.map(|prior| Hypothesis {
            belief: belief / PRIORS.len() as f32,
            counts: [prior; OUTCOMES],
            total: prior * self.outcomes as f32,
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_mix_is_learnt_and_a_change_is_soon_followed() {
        let mut demand = ChangePointModel::new(OUTCOMES);
        (0..200).for_each(|turn| demand.observe(turn % 4));
        assert!((demand.chances[0] - 0.25).abs() < 0.02);
        assert!(demand.chances[9] < 0.01);
        (0..4).for_each(|_| demand.observe(9));
        assert!(demand.chances[9] > 0.8);
    }
}
