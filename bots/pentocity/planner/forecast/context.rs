//! What kind of requests to expect and how far the game has gone: all that sets the weights.

use super::Forecast;
use crate::bots::pentocity::planner::board::{Bitboard, Class};

/// The number of signals in a [`Context`].
pub const SIGNALS: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Context(pub [f32; SIGNALS]);

impl Context {
    /// `usable` is the empty land that a road can still reach.
    pub fn new(forecast: &Forecast, usable: &Bitboard) -> Self {
        Context(Self::signals(forecast, usable).map(|(_, value)| value))
    }

    /// The signals' names in a file of weights.
    pub fn names() -> [&'static str; SIGNALS] {
        Self::signals(&Forecast::default(), &Bitboard::LAND).map(|(name, _)| name)
    }

    fn signals(forecast: &Forecast, usable: &Bitboard) -> [(&'static str, f32); SIGNALS] {
        let requests = |class| forecast.share_of_requests(class);
        let area = |class| forecast.share_of_area(class);
        let residences = area(Class::Cross)
            + area(Class::Straight)
            + area(Class::Compact)
            + area(Class::Long)
            + area(Class::Twisted);
        let among_residences = |class| area(class) / (residences + 0.02);
        let open = usable.middles().count() as f32 / 2304.0;
        let progress = 1.0 - 2.0 * open;
        let late = (1.0 - 4.0 * open).max(0.0);
        let crosses = among_residences(Class::Cross);
        let tiny = requests(Class::TinyFactory).sqrt();
        let large = area(Class::LargeFactory).sqrt();
        [
            // Always on: the weights that every game shares.
            ("bias", 1.0),
            // From -1 on an empty land to 1 on a full one.
            ("progress", progress),
            // High at both ends of the game.
            ("progress_squared", 1.5 * progress * progress - 0.5),
            // The rest run from 0 to 1. Over the last quarter, investments have less time to pay.
            ("late", late),
            // Factories' share of the area requested: they earn no bonus and need a gap.
            ("factory_area", 1.0 - residences),
            // Hardly any factories, so every gap can go to a residence.
            ("no_factories", (4.0 * residences - 3.0).max(0.0)),
            // Hardly any residences, so ponds and fields do not pay.
            ("no_residences", (1.0 - 4.0 * residences).max(0.0)),
            // X among residences: it fits no straight wall and no corner.
            ("crosses", crosses),
            // Nearly all residences are X, which packs only on its own lattice.
            ("only_crosses", (3.0 * crosses - 2.0).max(0.0)),
            // X among all requests.
            ("cross_area", area(Class::Cross)),
            // I among residences: it wants straight lanes.
            ("straights", among_residences(Class::Straight)),
            // P among residences: it fills blunt corners.
            ("compact", among_residences(Class::Compact)),
            // L, N and Y among residences: they fill long notches.
            ("long", among_residences(Class::Long)),
            // How many residence shapes are about: with more, an odd hole finds its filler.
            ("variety", forecast.residence_variety()),
            // How many of the residences are of the commonest shapes, which the features try out.
            ("favourites", forecast.favourites().share),
            // Factories of one or two cells, which fill any hole that has a road.
            ("tiny", tiny),
            // Factories one cell wide, which fill slits.
            ("thin", requests(Class::ThinFactory).sqrt()),
            // Factories two or three cells wide.
            ("medium", area(Class::MediumFactory)),
            // Factories of 4 x 4 and more, which end the game when no square is left.
            ("large", large),
            // Tiny factories among residences, where they need a gap all round.
            ("tiny_among_residences", tiny * residences),
            // Late with large factories about, so small holes will stay empty.
            ("late_and_large", late * large),
            // The last few open cells.
            ("last_cells", (1.0 - 16.0 * open).max(0.0)),
            // Few shapes and large factories, which need districts of their own.
            (
                "large_and_few_shapes",
                large * (1.0 - forecast.residence_variety()),
            ),
            // The mix may call for another order of filling the land.
            ("filled_by_residences", (1.0 - open) * residences),
            ("filled_by_tiny", (1.0 - open) * tiny),
        ]
    }
}

#[cfg(test)]
mod tests {
    use crate::bots::pentocity::planner::board::Piece;

    use super::*;

    #[test]
    fn signals_stay_in_range_and_follow_the_stream() {
        let mut forecast = Forecast::default();
        let before = Context::new(&forecast, &Bitboard::LAND);
        for _ in 0..100 {
            forecast.observe(&Piece::factory(5, 5));
        }
        let after = Context::new(&forecast, &Bitboard::NONE);
        for signal in before.0.into_iter().chain(after.0) {
            assert!((-1.0..=1.0).contains(&signal), "{signal}");
        }
        assert!(after.0[4] > before.0[4] + 0.4);
    }
}
