//! Spots requests that repeat in a cycle, so that guessed futures can follow it.

/// A request: its number in the forecast, and whether it is a residence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub number: usize,
    pub is_residence: bool,
}

/// The longest cycle looked for.
const LONGEST: usize = 32;
/// A cycle is trusted once it has held for this many items in a row.
const PROOF: usize = 10;

/// The shortest period that the end of `items` has kept to.
fn period<T: PartialEq>(items: &[T]) -> Option<usize> {
    (1..=LONGEST).find(|&period| {
        let mut pairs = items.iter().rev().zip(items.iter().rev().skip(period));
        (0..PROOF + period / 2).all(|_| pairs.next().is_some_and(|(a, b)| a == b))
    })
}

/// The requests so far, seen three ways: factories and residences may each have a cycle of their
/// own, and so may the order in which the two kinds come.
#[derive(Clone, Debug, Default)]
pub struct Cycles {
    kinds: Vec<bool>,
    /// The numbers of the factories, and of the residences.
    numbers: [Vec<usize>; 2],
    kind_period: Option<usize>,
    number_periods: [Option<usize>; 2],
}

impl Cycles {
    pub fn observe(&mut self, request: Request) {
        let kind = usize::from(request.is_residence);
        self.kinds.push(request.is_residence);
        self.numbers[kind].push(request.number);
        self.kind_period = period(&self.kinds);
        self.number_periods[kind] = period(&self.numbers[kind]);
    }

    /// Whether every request to come follows from the cycles.
    pub fn predict_all(&self) -> bool {
        self.kind_period.is_some_and(|period| {
            let kinds = &self.kinds[self.kinds.len() - period..];
            (kinds.iter()).all(|&kind| self.number_periods[usize::from(kind)].is_some())
        })
    }

    /// Whether the request after `skipped` more will be a residence, if a cycle says.
    pub fn kind_after(&self, skipped: usize) -> Option<bool> {
        Some(continued(&self.kinds, self.kind_period?, skipped))
    }

    /// The request of one kind that follows `skipped` more of that kind, if a cycle says.
    pub fn number_after(&self, is_residence: bool, skipped: usize) -> Option<usize> {
        let kind = usize::from(is_residence);
        Some(continued(
            &self.numbers[kind],
            self.number_periods[kind]?,
            skipped,
        ))
    }
}

fn continued<T: Copy>(items: &[T], period: usize, skipped: usize) -> T {
    items[items.len() - period + skipped % period]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_of_one_kind_is_seen_through_the_other_kind() {
        let mut cycles = Cycles::default();
        let mut observe = |number, is_residence| {
            cycles.observe(Request {
                number,
                is_residence,
            })
        };
        for turn in 0..30 {
            observe(turn % 3, false);
            if turn.count_ones() % 2 == 1 {
                observe(10 + turn, true);
            }
        }
        assert_eq!(cycles.number_after(false, 0), Some(0));
        assert_eq!(cycles.number_after(false, 4), Some(1));
        assert_eq!(cycles.number_after(true, 0), None);
    }
}
