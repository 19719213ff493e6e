//! The rules of Pipe Dream. `after` and `imagine` leave a `State` as it is, and return a new one.
#![allow(dead_code)] // A bot need not use all of it.

use Side::{Down, Left, Right, Up};

pub const SIDE: i32 = 7;
pub const TILES: [char; 7] = ['+', '|', '-', 'q', 'e', 'c', 'z'];
pub const EMPTY: char = ' ';
pub const SOURCE: char = '\'';
pub const OFF_GRID: char = '#';

/// Each pipe: its tile, and the two sides that it joins.
const PIPES: [(char, Side, Side); 8] = [
    ('+', Up, Down),
    ('+', Left, Right),
    ('|', Up, Down),
    ('-', Left, Right),
    ('q', Left, Up),
    ('e', Up, Right),
    ('c', Right, Down),
    ('z', Down, Left),
];

/// `grid[y][x]`, from the top left.
pub type Grid<T> = [[T; SIDE as usize]; SIDE as usize];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    /// The time at which the ooze enters its first cell.
    pub first_flow: i32,
    /// The time between entries after that.
    pub flow_period: i32,
    pub entry_points: i32,
    /// On top, for the second pass through a cross.
    pub crossing_bonus: i32,
    pub destroy_cost: i32,
}

impl Rules {
    /// A variant changes some of these.
    pub const STANDARD: Rules = Rules {
        first_flow: 9,
        flow_period: 3,
        entry_points: 2,
        crossing_bonus: 5,
        destroy_cost: 3,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Up,
    Down,
    Left,
    Right,
}

/// A cell, which may be off the grid, and the side by which the ooze enters it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub x: i32,
    pub y: i32,
    pub side: Side,
}

/// Where this tile, at this spot, sends the ooze; `None` if it is closed on that side.
pub fn flow(tile: char, spot: Spot) -> Option<Spot> {
    let (_, one, other) = PIPES
        .into_iter()
        .find(|&(pipe, one, other)| pipe == tile && [one, other].contains(&spot.side))?;
    let (dx, dy, side) = match if spot.side == one { other } else { one } {
        Up => (0, -1, Down),
        Down => (0, 1, Up),
        Left => (-1, 0, Right),
        Right => (1, 0, Left),
    };
    let (x, y) = (spot.x + dx, spot.y + dy);
    Some(Spot { x, y, side })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Place,
    Destroy,
    Wait,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub action: Action,
    pub x: i32,
    pub y: i32,
    /// Shown in the log and the replay.
    pub note: Option<String>,
}

impl Move {
    pub fn place(x: i32, y: i32) -> Move {
        Move::new(Action::Place, x, y)
    }

    pub fn destroy(x: i32, y: i32) -> Move {
        Move::new(Action::Destroy, x, y)
    }

    pub fn wait() -> Move {
        Move::new(Action::Wait, 0, 0)
    }

    fn new(action: Action, x: i32, y: i32) -> Move {
        let note = None;
        Move { action, x, y, note }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub rules: Rules,
    /// The tiles to come, the current one first; a turn shows five.
    pub queue: Vec<char>,
    /// A tile, `EMPTY` or `SOURCE`.
    pub board: Grid<char>,
    /// How often ooze has entered each cell.
    pub flooded: Grid<u8>,
    /// Where the ooze goes next.
    pub ooze: Spot,
    /// The actions left before it does.
    pub ooze_in: i32,
    pub time: i32,
    pub score: i32,
    pub end_reason: Option<&'static str>,
}

impl State {
    /// A new game, to play without the referee.
    pub fn start(rules: Rules, queue: &[char]) -> State {
        let mut board = [[EMPTY; SIDE as usize]; SIDE as usize];
        board[3][3] = SOURCE;
        let (x, y, side) = (3, 2, Down);
        State {
            rules,
            queue: queue.to_vec(),
            board,
            flooded: Grid::default(),
            ooze: Spot { x, y, side },
            ooze_in: rules.first_flow,
            time: 0,
            score: 0,
            end_reason: None,
        }
    }

    pub fn is_over(&self) -> bool {
        self.end_reason.is_some()
    }

    /// What a cell holds, or `OFF_GRID`.
    pub fn at(&self, x: i32, y: i32) -> char {
        if (0..SIDE).contains(&x) && (0..SIDE).contains(&y) {
            self.board[y as usize][x as usize]
        } else {
            OFF_GRID
        }
    }

    /// Where ooze that starts at this spot would spill; on a closed loop, the spot itself.
    pub fn pipe_end(&self, spot: Spot) -> Spot {
        let mut end = spot;
        while let Some(beyond) = flow(self.at(end.x, end.y), end) {
            end = beyond;
            if end == spot {
                break;
            }
        }
        end
    }

    /// A move for each cell that can take the current tile, row by row.
    pub fn placements(&self) -> impl Iterator<Item = Move> + '_ {
        let moves = (0..SIDE * SIDE).map(|n| Move::place(n % SIDE, n / SIDE));
        moves.filter(|chosen| !self.queue.is_empty() && self.broken_rule(chosen).is_none())
    }

    /// Why the move would only waste the turn, or `None` if it can be done.
    pub fn broken_rule(&self, &Move { action, x, y, .. }: &Move) -> Option<&'static str> {
        match (action, self.at(x, y)) {
            _ if self.is_over() => Some("game_over"),
            (Action::Wait, _) | (Action::Place, EMPTY) => None,
            (_, OFF_GRID) => Some("out_of_bounds"),
            (Action::Place, _) => Some("occupied"),
            (_, SOURCE) => Some("source"),
            (_, EMPTY) => Some("empty"),
            _ => (self.flooded[y as usize][x as usize] > 0).then_some("flooded"),
        }
    }

    /// What the move would earn, with any flow that follows it.
    pub fn points(&self, chosen: &Move) -> i32 {
        self.after(chosen).score - self.score
    }

    /// The state one unit of time later. A placement leaves the queue one tile shorter.
    #[must_use]
    pub fn after(&self, chosen: &Move) -> State {
        let mut next = self.clone();
        if self.is_over() {
            return next;
        }
        if self.broken_rule(chosen).is_none() {
            next.act(chosen);
        }
        next.time += 1;
        next.ooze_in -= 1;
        if next.ooze_in == 0 {
            next.advance_ooze();
        }
        next
    }

    /// The same state with one more of `TILES` at the end of the queue.
    #[must_use]
    pub fn imagine(&self, tile: char) -> State {
        let mut next = self.clone();
        next.queue.push(tile);
        next
    }

    fn act(&mut self, &Move { action, x, y, .. }: &Move) {
        match action {
            Action::Place => {
                assert!(!self.queue.is_empty(), "no tile is left: imagine one first");
                self.board[y as usize][x as usize] = self.queue.remove(0);
            }
            Action::Destroy => {
                self.board[y as usize][x as usize] = EMPTY;
                self.score -= self.rules.destroy_cost;
            }
            Action::Wait => {}
        }
    }

    fn advance_ooze(&mut self) {
        let Spot { x, y, .. } = self.ooze;
        let Some(beyond) = flow(self.at(x, y), self.ooze) else {
            self.end_reason = Some(self.why_it_spills());
            return;
        };
        let passes = &mut self.flooded[y as usize][x as usize];
        *passes += 1;
        self.score += self.rules.entry_points;
        if *passes == 2 {
            self.score += self.rules.crossing_bonus;
        }
        (self.ooze, self.ooze_in) = (beyond, self.rules.flow_period);
    }

    fn why_it_spills(&self) -> &'static str {
        let dry = self.flooded.iter().flatten().filter(|&&passes| passes == 0);
        match (dry.count(), self.at(self.ooze.x, self.ooze.y)) {
            (1, _) => "grid_full", // Only the source is dry.
            (_, OFF_GRID) => "off_grid",
            (_, EMPTY) => "no_pipe",
            _ => "wrong_pipe",
        }
    }
}
