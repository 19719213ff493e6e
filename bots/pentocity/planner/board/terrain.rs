//! What can stand on a cell.

/// The game's terrains, and one for the margin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terrain {
    Residence,
    Factory,
    Road,
    /// Always part of a pond: the planner lays no smaller group.
    Water,
    /// Always part of a field, likewise.
    Park,
    /// Beyond the edge: a wall that also serves as a road.
    Outside,
}

/// The two terrains that earn a bonus.
pub const AMENITIES: [Terrain; 2] = [Terrain::Water, Terrain::Park];
