//! The numbers that steer the planner. All are in points unless they say otherwise.

use super::position::Position;

/// A weight's values with 48, 24 and no empty cells. Between those it moves in a straight line.
pub type Knots = [f32; 3];

macro_rules! weights {
    ($($(#[$doc:meta])* $name:ident: $knots:expr,)+) => {
        /// The weights at one moment of the game.
        #[derive(Clone, Copy, Debug)]
        pub struct Weights {
            $($(#[$doc])* pub $name: f32,)+
        }

        /// Each weight's name and knots.
        pub type Schedule = [(&'static str, Knots); [$(stringify!($name)),+].len()];

        pub const TUNED: Schedule = [$((stringify!($name), $knots)),+];

        impl Weights {
            pub fn at(schedule: &Schedule, empty_cells: u32) -> Self {
                let [$($name),+] = schedule.map(|(_, knots)| between(knots, empty_cells));
                Weights { $($name),+ }
            }
        }
    };
}

weights! {
    /// The points that double a route's weight, and so the worth of twice as many routes.
    temperature: [1.7, 1.5, 0.95],
    /// The same for the chance that a route is drawn.
    sampling_temperature: [1.45, 1.35, 1.2],
    breadth: [1.0; 3],
    /// The discount for each cell of a route that lacks its tile.
    unplaced: [0.6, 0.6, 0.0],
    unplaced_cross: [1.2, 1.05, 1.0],
    unplaced_straight: [0.05; 3],
    in_view: [0.2, 0.3, -0.1],
    cross_in_view: [0.8; 3],
    blocked: [1.0, 1.0, 0.2],
    open_tail: [1.1; 3],
    overflow: [2.7, 2.85, 3.0],
    mean_overflow: [0.8, 0.65, 0.42],
    late: [53.0; 3],
    risk: [15.0; 3],
    stopping: [0.9; 3],
    empty: [0.0, -0.22, -0.15],
    empty_pair: [-0.09, -0.065, -0.02],
    empty_inner: [0.12; 3],
    hole: [0.0; 3],
    hope: [0.08; 3],
    foresight: [0.75; 3],
    price_pull: [0.1; 3],
    price_damping: [0.3; 3],
    price_step: [0.9; 3],
}

fn between([first, middle, last]: Knots, empty_cells: u32) -> f32 {
    let beyond = (empty_cells as f32 - 24.0) / 24.0;
    middle + beyond.abs() * (if beyond > 0.0 { first } else { last } - middle)
}

impl Weights {
    pub fn stopping_if(&self, position: &Position) -> f32 {
        if position.empty == 0 {
            self.stopping
        } else {
            0.0
        }
    }
}
