//! What kind of requests to expect and how far the game has gone: all that sets the weights.

use super::forecast::Forecast;
use super::grid::Rows;
use super::pieces::Class;

/// The number of signals in a [`Context`].
pub const SIGNALS: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Context(pub [f32; SIGNALS]);

impl Context {
    /// `usable` is the empty land that a road can still reach.
    pub fn new(forecast: &Forecast, usable: &Rows) -> Self {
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
        Context([
            // Always on: the weights that every game shares.
            1.0,
            // From -1 on an empty land to 1 on a full one.
            progress,
            // High at both ends of the game.
            1.5 * progress * progress - 0.5,
            // The rest run from 0 to 1. Over the last quarter, investments have less time to pay.
            late,
            // Factories' share of the area requested: they earn no bonus and need a gap.
            1.0 - residences,
            // Hardly any factories, so every gap can go to a residence.
            (4.0 * residences - 3.0).max(0.0),
            // Hardly any residences, so ponds and fields do not pay.
            (1.0 - 4.0 * residences).max(0.0),
            // X among residences: it fits no straight wall and no corner.
            crosses,
            // Nearly all residences are X, which packs only on its own lattice.
            (3.0 * crosses - 2.0).max(0.0),
            // X among all requests.
            area(Class::Cross),
            // I among residences: it wants straight lanes.
            among_residences(Class::Straight),
            // P among residences: it fills blunt corners.
            among_residences(Class::Compact),
            // L, N and Y among residences: they fill long notches.
            among_residences(Class::Long),
            // How many residence shapes are about: with more, an odd hole finds its filler.
            forecast.residence_variety(),
            // How many of the residences are of the commonest shapes, which the features try out.
            forecast.favourites().share,
            // Factories of one or two cells, which fill any hole that has a road.
            tiny,
            // Factories one cell wide, which fill slits.
            requests(Class::ThinFactory).sqrt(),
            // Factories two or three cells wide.
            area(Class::MediumFactory),
            // Factories of 4 x 4 and more, which end the game when no square is left.
            large,
            // Tiny factories among residences, where they need a gap all round.
            tiny * residences,
            // Late with large factories about, so small holes will stay empty.
            late * large,
            // The last few open cells.
            (1.0 - 16.0 * open).max(0.0),
            // Few shapes and large factories, which need districts of their own.
            large * (1.0 - forecast.residence_variety()),
            // The mix may call for another order of filling the land.
            (1.0 - open) * residences,
            (1.0 - open) * tiny,
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::super::pieces::Piece;
    use super::*;

    #[test]
    fn signals_stay_in_range_and_follow_the_stream() {
        let mut forecast = Forecast::default();
        let before = Context::new(&forecast, &Rows::LAND);
        for _ in 0..100 {
            forecast.observe(&Piece::factory(5, 5));
        }
        let after = Context::new(&forecast, &Rows::NONE);
        for signal in before.0.into_iter().chain(after.0) {
            assert!((-1.0..=1.0).contains(&signal), "{signal}");
        }
        assert!(after.0[4] > before.0[4] + 0.4);
    }
}
