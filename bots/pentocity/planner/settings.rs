//! What an effort buys. Everything here counts work, never time.

/// How much each stage of the search keeps.
#[derive(Clone, Copy, Debug)]
pub struct Breadth {
    /// The longest road considered while places are plenty.
    pub reach: usize,
    /// The places that the network values.
    pub places: usize,
    /// The places that get roads.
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
    /// The search of effort 1, and of each request in a guessed future.
    pub const QUICK: Breadth = Breadth {
        reach: 10,
        places: 64,
        routed: 6,
        roads: 4,
        finalists: 3,
        ponds: 8,
        extensions: 4,
        surveyed: 4,
    };
    /// The search for the moves that enter the look-ahead.
    const WIDE: Breadth = Breadth {
        reach: 12,
        places: 256,
        routed: 32,
        roads: 8,
        finalists: 20,
        ponds: 16,
        extensions: 8,
        surveyed: 24,
    };

    /// A piece of one or two cells has few distinct choices, and comes in great numbers.
    pub fn for_area(self, area: usize) -> Breadth {
        match area {
            0..=2 => Breadth {
                reach: self.reach / 2,
                places: self.places / 2,
                routed: self.routed.div_ceil(2),
                surveyed: self.surveyed / 2,
                ..self
            },
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub breadth: Breadth,
    /// The guessed requests played for each cell of a building, to choose its place.
    pub lookahead: usize,
    /// Whether the guesses follow any cycle that the requests have kept to.
    pub cycles: bool,
    /// Whether a stream of straight residences is laid out in stripes.
    pub stripes: bool,
}

impl Settings {
    /// Effort 1 does not look ahead. From there on the work grows in proportion.
    pub fn for_effort(effort: u32) -> Self {
        let extra = effort.clamp(1, 1 << 16) as usize - 1;
        Settings {
            breadth: match extra {
                0 => Breadth::QUICK,
                _ => Breadth::WIDE,
            },
            lookahead: 2 * extra,
            cycles: true,
            stripes: true,
        }
    }
}
