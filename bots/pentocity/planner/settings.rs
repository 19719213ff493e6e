//! What an effort buys. Everything here counts work, never time.

/// How much each stage of the search keeps.
#[derive(Clone, Copy, Debug)]
pub struct Breadth {
    /// The longest road considered while places are plenty.
    pub reach: usize,
    /// The places that are valued.
    pub places: usize,
    /// The places that get a choice of roads.
    pub routed: usize,
    /// The roads tried for each.
    pub roads: usize,
    /// The places, with their roads, that get ponds and fields.
    pub finalists: usize,
    /// The new ponds tried for each, and as many fields.
    pub ponds: usize,
    /// The paths tried to a pond that stands, and as many to a field.
    pub extensions: usize,
    /// The moves that are measured against the whole land, at the least.
    pub surveyed: usize,
}

impl Breadth {
    /// The search that the tuner plays.
    pub const QUICK: Breadth = Breadth {
        reach: 8,
        places: 48,
        routed: 5,
        roads: 4,
        finalists: 3,
        ponds: 8,
        extensions: 3,
        surveyed: 3,
    };
    /// The search of effort 1. It takes a third less time, and scores nearly as much.
    const LEAN: Breadth = Breadth {
        places: 32,
        routed: 3,
        roads: 3,
        finalists: 2,
        surveyed: 2,
        ..Breadth::QUICK
    };
    /// The search for the moves that enter the look-ahead. It reaches no further: the weights were
    /// never tuned to judge longer roads, and with them it scores less.
    const WIDE: Breadth = Breadth {
        places: 112,
        routed: 16,
        finalists: 14,
        surveyed: 12,
        ..Breadth::QUICK
    };
    /// The search for each request of a guessed future.
    pub const ROLLOUT: Breadth = Breadth {
        places: 20,
        routed: 3,
        finalists: 2,
        surveyed: 1,
        ..Breadth::QUICK
    };

    /// A piece of one or two cells has few distinct choices, and comes in great numbers.
    pub fn for_area(self, area: usize) -> Breadth {
        match area {
            0..=2 => Breadth {
                reach: self.reach / 2,
                places: self.places / 2,
                routed: self.routed.div_ceil(2),
                surveyed: self.surveyed.div_ceil(2),
                ..self
            },
            _ => self,
        }
    }
}

/// A wider beam would take hundreds of megabytes, and gain nothing.
const WIDEST: u64 = 512;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub breadth: Breadth,
    /// The evaluations spent on guessed futures, for each cell of a building.
    pub lookahead: u64,
    /// The states valued for each cell of a planned building. With none, nothing is planned.
    pub drafting: u64,
    /// The widest beam that this may buy.
    pub widest: u64,
    /// Factories are planned while they come in fewer shapes than this. With more, their stock ties
    /// up as much land as the plan saves.
    pub factory_shapes: f32,
    /// Whether the guesses follow any cycle that the requests have kept to.
    pub cycles: bool,
    /// Whether the weights follow the requests seen, and not just the mix assumed at the start.
    pub adapts: bool,
    /// Whether a stream of straight residences is laid out in stripes.
    pub stripes: bool,
    /// Whether that goes for straight residences among X, too.
    pub stripes_beside_crosses: bool,
    /// Whether a stream of one-cell factories is laid out along a comb of roads.
    pub comb: bool,
}

impl Settings {
    /// Effort 1 neither plans nor looks ahead. From there on the work grows in proportion.
    pub fn for_effort(effort: u32) -> Self {
        let extra = effort.clamp(1, 1 << 16) - 1;
        Settings {
            breadth: match extra {
                0 => Breadth::LEAN,
                _ => Breadth::WIDE,
            },
            lookahead: 100 * u64::from(extra),
            drafting: 120 * u64::from(extra),
            widest: (4 * u64::from(extra)).min(WIDEST),
            factory_shapes: 5.0,
            cycles: true,
            adapts: true,
            stripes: true,
            stripes_beside_crosses: true,
            comb: true,
        }
    }
}
