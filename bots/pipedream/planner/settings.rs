//! The numbers that define an evaluation and steer the search. They are not learnt, and the
//! network corrects for their errors. All are in points unless they say otherwise.

/// A setting's values with 48, 24 and no empty cells. Between those it moves in a straight line.
pub type Knots = [f32; 3];

macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $knots:expr,)+) => {
        /// The settings at one moment of the game.
        #[derive(Clone, Copy, Debug)]
        pub struct Settings {
            $($(#[$doc])* pub $name: f32,)+
        }

        /// Each setting's name and knots.
        pub type Schedule = [(&'static str, Knots); [$(stringify!($name)),+].len()];

        pub const STANDARD: Schedule = [$((stringify!($name), $knots)),+];

        impl Settings {
            pub fn at(schedule: &Schedule, empty_cells: u32) -> Self {
                let [$($name),+] = schedule.map(|(_, knots)| between(knots, empty_cells));
                Settings { $($name),+ }
            }
        }
    };
}

settings! {
    /// The points that double a route's weight, and so the worth of twice as many good routes.
    temperature: [1.7, 1.5, 0.95],
    /// The points that double a route's chance of being drawn. Late in the game good routes are
    /// few, and the draw must reach the poorer ones that are a way out if a tile fails to come.
    sampling_temperature: [1.45, 1.7, 3.0],
    /// What the draw charges for a tile that is sure to come too late.
    late_penalty: [20.0, 24.0, 28.0],
    /// A route's discount for each cell that lacks its tile.
    unplaced: [0.5, 0.5, 0.0],
    /// More, if that tile is a cross.
    unplaced_cross: [1.8, 1.4, 1.1],
    /// Less, if it is no cross and is in the queue.
    in_view: [0.2, 0.3, -0.1],
    /// Less, if it is a cross in the queue.
    cross_in_view: [1.3, 1.1, 0.9],
    /// More, on top of the destroy, if the cell holds another tile.
    blocked: [0.6, 0.6, 0.2],
    /// The worth of a route's last cell while it is empty. Four tiles in seven make it 2.
    open_tail: [1.1, 1.1, 1.1],
    /// The cost of each destroy that a route needs, in a future, to make room for surplus tiles.
    overflow: [2.4, 2.6, 3.0],
    /// The cost in every future of each such destroy that it needs on average. With `risk`, this
    /// makes up for hindsight: the bot must back a route before it knows the future.
    mean_overflow: [0.8, 0.65, 0.35],
    /// A route's cost in a future where the ooze outruns it.
    late: [70.0, 70.0, 70.0],
    /// Its cost in every future, times the share of them in which that happens.
    risk: [18.0, 18.0, 10.0],
    /// What a point of the quick guess at a cell counts for, beside the network's hint.
    guessing: [0.6, 0.8, 1.0],
    /// How far behind a cell may be after one round and stay in the race, if the uncertainty is a
    /// point.
    margin: [1.4, 1.45, 1.8],
}

fn between([first, middle, last]: Knots, empty_cells: u32) -> f32 {
    let beyond = (empty_cells as f32 - 24.0) / 24.0;
    middle + beyond.abs() * (if beyond > 0.0 { first } else { last } - middle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_runs_through_its_knots() {
        let values = [48, 36, 24, 6, 0].map(|empty| between([8.0, 4.0, 0.0], empty));
        assert_eq!(values, [8.0, 6.0, 4.0, 1.0, 0.0]);
    }
}
