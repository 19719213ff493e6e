//! The land as the planner keeps it, and the pieces and moves that change it.

pub mod access;
mod bitboard;
mod hash;
mod moves;
mod patch;
mod pieces;
mod position;
mod scene;
mod terrain;
mod window;

pub use self::access::{Access, served};
pub use self::bitboard::{BLOCKS, Bitboard, Bits, LAND, MARGIN, SIDE, SIDES, Site};
pub use self::hash::key;
pub use self::moves::{Amenity, LONGEST_ROAD, Move, Road};
pub use self::patch::{HEIGHT, Patch, StoredPatch, WIDTH};
pub use self::pieces::{Class, Outline, Piece, TETROMINOES};
pub use self::position::{Position, RuleFlags};
pub use self::scene::Scene;
pub use self::terrain::{AMENITIES, Terrain};
pub use self::window::Window;
