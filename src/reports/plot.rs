//! The arithmetic of the report's plots.

/// A horizontal axis that starts and ends on round numbers.
pub struct Axis {
    low: i64,
    high: i64,
    step: i64,
}

impl Axis {
    /// An axis with a handful of ticks that takes in all of `values`.
    pub fn over(values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = values.clone().reduce(f64::min).unwrap_or(0.0).floor() as i64;
        let high = values.reduce(f64::max).unwrap_or(0.0).ceil() as i64;
        let (low, high) = if low == high {
            (low - 1, high + 1)
        } else {
            (low, high)
        };
        let mut steps = (0..18).flat_map(|power| [1, 2, 5].map(|step| step * 10_i64.pow(power)));
        let step = steps.find(|step| (high - low) / step < 5).unwrap_or(1);
        Self {
            low: low.div_euclid(step) * step,
            high: -(-high).div_euclid(step) * step,
            step,
        }
    }

    pub fn ticks(&self) -> impl Iterator<Item = (i64, String)> {
        let values = (self.low..=self.high).step_by(self.step as usize);
        values.map(|value| (value, self.at(value as f64)))
    }

    /// The CSS that puts a mark at `value`.
    pub fn at(&self, value: f64) -> String {
        format!("left:{:.1}%", self.percent(value))
    }

    /// The CSS that stretches a mark from `low` to `high`.
    pub fn between(&self, low: f64, high: f64) -> String {
        let width = self.percent(high) - self.percent(low);
        format!("{};width:{width:.1}%", self.at(low))
    }

    /// How far along the axis `value` lies.
    pub fn percent(&self, value: f64) -> f64 {
        100.0 * (value - self.low as f64) / (self.high - self.low) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(values: &[f64]) -> Vec<i64> {
        let axis = Axis::over(values.iter().copied());
        axis.ticks().map(|(value, _)| value).collect()
    }

    #[test]
    fn ticks_are_round_and_take_in_every_value() {
        assert_eq!(ticks(&[310.0, 2140.5]), [0, 500, 1000, 1500, 2000, 2500]);
        assert_eq!(ticks(&[-12.0, 7.0]), [-15, -10, -5, 0, 5, 10]);
    }

    #[test]
    fn one_value_sits_in_the_middle() {
        assert_eq!(Axis::over([6.0].into_iter()).at(6.0), "left:50.0%");
        assert_eq!(ticks(&[]), [-1, 0, 1]);
    }
}
