//! The chance of each of a few outcomes, in a stream that may change at any time.
//!
//! This is Bayesian change-point detection. Each *theory* says that the present mix began at some
//! request, and is believed as far as it has predicted the requests since. So a steady stream is
//! judged on all its history, and a change is followed within a few requests.

/// No demand has more outcomes.
pub const OUTCOMES: usize = 18;

/// The chance, at each request, that a new mix begins.
const CHANGE: f32 = 0.005;
/// What a theory counts for each outcome before it has seen any: a mix of one shape, a few, or all.
const PRIORS: [f32; 3] = [0.01, 0.15, 3.0];
/// A theory that is believed less than this is dropped.
const DOUBT: f32 = 1e-5;

struct Theory {
    belief: f32,
    counts: [f32; OUTCOMES],
    total: f32,
}

pub struct Demand {
    outcomes: usize,
    theories: Vec<Theory>,
    pub chances: [f32; OUTCOMES],
}

impl Demand {
    pub fn new(outcomes: usize) -> Self {
        let mut demand = Demand {
            outcomes,
            theories: Vec::new(),
            chances: [0.0; OUTCOMES],
        };
        demand.begin_theories(1.0);
        demand
    }

    pub fn observe(&mut self, outcome: usize) {
        let mut sum = 0.0;
        for theory in &mut self.theories {
            theory.belief *= theory.counts[outcome] / theory.total;
            theory.counts[outcome] += 1.0;
            theory.total += 1.0;
            sum += theory.belief;
        }
        self.theories.retain_mut(|theory| {
            theory.belief *= (1.0 - CHANGE) / sum;
            theory.belief > DOUBT
        });
        self.begin_theories(CHANGE);

        self.chances = [0.0; OUTCOMES];
        for theory in &self.theories {
            let scale = theory.belief / theory.total;
            (self.chances.iter_mut().zip(theory.counts))
                .for_each(|(sum, count)| *sum += scale * count);
        }
    }

    fn begin_theories(&mut self, belief: f32) {
        self.theories.extend(PRIORS.map(|prior| Theory {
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
        let mut demand = Demand::new(OUTCOMES);
        (0..200).for_each(|turn| demand.observe(turn % 4));
        assert!((demand.chances[0] - 0.25).abs() < 0.02);
        assert!(demand.chances[9] < 0.01);
        (0..4).for_each(|_| demand.observe(9));
        assert!(demand.chances[9] > 0.8);
    }
}
