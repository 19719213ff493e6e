//! The seven tiles, and the sides of a cell.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::games::Token;

const SYMBOLS: &str = "+|-qecz";

/// A side of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Up,
    Right,
    Down,
    Left,
}

impl Side {
    pub const fn opposite(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Right => Self::Left,
            Self::Down => Self::Up,
            Self::Left => Self::Right,
        }
    }

    /// The cell that lies on this side of `(x, y)`.
    pub const fn of(self, x: i32, y: i32) -> (i32, i32) {
        match self {
            Self::Up => (x, y - 1),
            Self::Right => (x + 1, y),
            Self::Down => (x, y + 1),
            Self::Left => (x - 1, y),
        }
    }
}

/// A piece of pipe, named for the sides that it is open to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
pub enum Tile {
    #[serde(rename = "+")]
    Cross,
    #[serde(rename = "|")]
    Vertical,
    #[serde(rename = "-")]
    Horizontal,
    #[serde(rename = "q")]
    LeftUp,
    #[serde(rename = "e")]
    UpRight,
    #[serde(rename = "c")]
    RightDown,
    #[serde(rename = "z")]
    DownLeft,
}

impl Tile {
    /// Every tile, in the order `+ | - q e c z`.
    pub const ALL: [Self; 7] = [
        Self::Cross,
        Self::Vertical,
        Self::Horizontal,
        Self::LeftUp,
        Self::UpRight,
        Self::RightDown,
        Self::DownLeft,
    ];

    /// The character that stands for it on the wire.
    pub const fn symbol(self) -> char {
        SYMBOLS.as_bytes()[self as usize] as char
    }

    pub fn from_symbol(symbol: char) -> Option<Self> {
        Self::ALL.into_iter().find(|tile| tile.symbol() == symbol)
    }

    /// The side by which ooze leaves when it enters by `from`, or `None` if that side is closed.
    #[inline]
    pub fn exit(self, from: Side) -> Option<Side> {
        let (one, other) = match self {
            Self::Cross => return Some(from.opposite()),
            Self::Vertical => (Side::Up, Side::Down),
            Self::Horizontal => (Side::Left, Side::Right),
            Self::LeftUp => (Side::Left, Side::Up),
            Self::UpRight => (Side::Up, Side::Right),
            Self::RightDown => (Side::Right, Side::Down),
            Self::DownLeft => (Side::Down, Side::Left),
        };
        (from == one)
            .then_some(other)
            .or((from == other).then_some(one))
    }
}

impl Token for Tile {
    fn groups() -> Vec<(&'static str, Vec<Self>)> {
        vec![
            ("tiles", Self::ALL.to_vec()),
            ("straights", Self::ALL[1..3].to_vec()),
            ("bends", Self::ALL[3..].to_vec()),
        ]
    }

    #[inline]
    fn token(self) -> &'static str {
        &SYMBOLS[self as usize..=self as usize]
    }

    fn parse(text: &str) -> Result<Self, String> {
        let mut all = Self::ALL.into_iter();
        all.find(|tile| tile.token().eq_ignore_ascii_case(text))
            .ok_or_else(|| format!("`{text}` is not a tile: use one of + | - q e c z"))
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.token())
    }
}
