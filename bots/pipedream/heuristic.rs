//! `heuristic` for Pipe Dream: a bot to learn from. docs/tutorial.md builds it up in Python.
//!
//! Most tiles do not fit the end of the pipe, but nearly all fit somewhere further on. So on every
//! turn the bot plans a whole *route* for the ooze, and puts the tile on the first cell of the route
//! that needs it.
//!
//! A route is worth the points that the ooze can expect along it. Each tile that is still missing
//! may come too late, which makes every point after it less likely. A beam search finds a good
//! route: it extends the best few by one cell at a time.
//!
//! It also shows the route in replays, with [`Bot::metrics`] and [`Bot::marks`].

use tilejudge::bot::{Bot, Mark, Turn};
use tilejudge::games::pipedream::{
    Grid, Move, PipeDream, QUEUE_LENGTH, SIDE, SOURCE, Side, Tile, Variant, View, on_grid,
};

/// The routes that are kept at each length.
const BEAM_WIDTH: usize = 40;
/// A route is dropped when its chance falls below this.
const HOPELESS: f32 = 0.01;
/// Once the grid is full, each new tile costs a destroy. A route may count on this many of them.
const SPARE_DRAWS: usize = 4;
/// No route waits for more tiles: one for each cell, and the spare ones.
const MOST_DRAWS: usize = SIDE * SIDE + SPARE_DRAWS;

/// `(x, y)`. It may be off the grid.
type Cell = (i32, i32);

pub struct Heuristic {
    rules: Variant,
    /// `[n][k]`: the chance that `n` unseen tiles hold at least `k` of one kind.
    at_least: Vec<[f32; MOST_DRAWS]>,
    /// What the last search found, kept only to be shown.
    metrics: Vec<(String, f64)>,
    marks: Vec<Mark>,
}

/// A plan for the ooze, from where it is now.
#[derive(Clone)]
struct Route {
    /// The board, with the route's tiles on it.
    board: Grid<Option<Tile>>,
    /// The cells that the ooze has passed by the end of the route.
    wet: Grid<bool>,
    /// The cell that it enters next, the side by which it does, and the actions left until then.
    end: Cell,
    from: Side,
    actions_left: usize,
    /// How many of each tile are still to be placed, and how many wrong ones to be destroyed.
    missing: [u8; Tile::ALL.len()],
    destroys: usize,
    /// The empty cells of the real board.
    empty_cells: usize,
    /// The first cell that needs the current tile.
    target: Option<Cell>,
    /// The chance that every missing tile comes in time.
    chance: f32,
    /// The points to expect from here on.
    value: f32,
}

impl Route {
    fn start(view: &View) -> Self {
        Route {
            board: view.board,
            wet: view.flooded.map(|row| row.map(|passes| passes > 0)),
            end: (view.ooze.x, view.ooze.y),
            from: view.ooze.from,
            actions_left: view.ooze.actions_left as usize,
            missing: [0; Tile::ALL.len()],
            destroys: 0,
            empty_cells: cells()
                .filter(|&cell| at(&view.board, cell).is_none())
                .count(),
            target: None,
            chance: 1.0,
            value: 0.0,
        }
    }
}

impl Heuristic {
    pub fn new(rules: Variant) -> Self {
        // The binomial distribution, by Pascal's rule: the last tile is of the kind, or it is not.
        let hit = 1.0 / Tile::ALL.len() as f32;
        let mut at_least = vec![[0.0; MOST_DRAWS]; MOST_DRAWS];
        at_least.iter_mut().for_each(|row| row[0] = 1.0);
        for n in 1..MOST_DRAWS {
            for k in 1..=n {
                at_least[n][k] = hit * at_least[n - 1][k - 1] + (1.0 - hit) * at_least[n - 1][k];
            }
        }
        Self {
            rules,
            at_least,
            metrics: Vec::new(),
            marks: Vec::new(),
        }
    }

    /// Describes the chosen route, for the replay.
    fn show(&mut self, route: &Route, view: &View) {
        self.metrics = vec![
            ("value".into(), route.value.into()),
            ("chance".into(), route.chance.into()),
        ];
        let missing = cells().filter(|&cell| at(&route.board, cell) != at(&view.board, cell));
        // A mark's cells are `[row, column]`, so `y` comes first.
        let missing = missing.map(|(x, y)| [i64::from(y), i64::from(x)]);
        self.marks = vec![
            Mark::new(missing)
                .color("#d33")
                .label("tiles that the route needs"),
        ];
    }

    /// The route with the greatest value that the beam search finds.
    fn plan(&self, view: &View) -> Route {
        let mut best = Route::start(view);
        let mut beam = vec![best.clone()];
        while !beam.is_empty() {
            let mut longer = Vec::new();
            for route in &beam {
                let tiles = Tile::ALL.into_iter();
                longer.extend(tiles.filter_map(|tile| self.extend(route, tile, view)));
            }
            longer.sort_by(|a, b| b.value.total_cmp(&a.value));
            if let Some(leader) = longer.first().filter(|leader| leader.value >= best.value) {
                best = leader.clone();
            }
            longer
                .retain(|route| route.end != SOURCE && on_grid(route.end.0, route.end.1).is_some());
            longer.truncate(BEAM_WIDTH);
            beam = longer;
        }
        best
    }

    /// The points still to come if no more tiles are placed.
    fn value_of_waiting(&self, view: &View) -> f32 {
        let follow = |route: &Route| {
            let (x, y) = on_grid(route.end.0, route.end.1)?;
            self.extend(route, view.board[y][x]?, view)
        };
        let laid = std::iter::successors(Some(Route::start(view)), follow).last();
        laid.map_or(0.0, |route| route.value)
    }

    /// `route`, one cell longer, with `tile` in that cell. `None` if that cannot work.
    fn extend(&self, route: &Route, tile: Tile, view: &View) -> Option<Route> {
        let exit = tile.exit(route.from)?;
        let (x, y) = on_grid(route.end.0, route.end.1).filter(|_| route.end != SOURCE)?;
        let (held, is_wet) = (route.board[y][x], route.wet[y][x]);
        if is_wet && held != Some(tile) {
            return None;
        }
        let mut next = route.clone();
        if held != Some(tile) {
            if held.is_some() {
                next.destroys += 1;
                next.value -= next.chance * self.rules.destroy_cost as f32;
            }
            next.board[y][x] = Some(tile);
            next.missing[tile as usize] += 1;
            next.chance *= self.chance_in_time(&next, tile, view);
            if tile == view.queue[0] {
                next.target = next.target.or(Some(route.end));
            }
        }
        // Only a cross can be passed a second time.
        let bonus = if is_wet { self.rules.crossing_bonus } else { 0 };
        next.value += next.chance * (self.rules.entry_points + bonus) as f32;
        next.wet[y][x] = true;
        (next.end, next.from) = (exit.of(route.end.0, route.end.1), exit.opposite());
        next.actions_left += self.rules.flow_period as usize;
        (next.chance >= HOPELESS).then_some(next)
    }

    /// The chance that the route's last missing `tile` is dealt before the ooze needs it, given
    /// that the earlier ones of its kind were.
    fn chance_in_time(&self, route: &Route, tile: Tile, view: &View) -> f32 {
        // A tile is drawn only when one is placed, which takes an action and an empty cell.
        let by_time = route.actions_left.saturating_sub(route.destroys);
        let draws = by_time.min(route.empty_cells + route.destroys + SPARE_DRAWS);
        let queued = view
            .queue
            .iter()
            .take(draws)
            .filter(|&&other| other == tile);
        let at_least = &self.at_least[draws.saturating_sub(QUEUE_LENGTH)];
        match usize::from(route.missing[tile as usize]).saturating_sub(queued.count()) {
            0 => 1.0,
            unseen => at_least[unseen] / at_least[unseen - 1].max(f32::MIN_POSITIVE),
        }
    }
}

impl Bot<PipeDream> for Heuristic {
    fn play(&mut self, turn: &Turn<View>) -> Move {
        let view = &turn.view;
        let route = self.plan(view);
        self.show(&route, view);
        let is_empty = |cell: Cell| at(&view.board, cell).is_none();
        // A tile that the route does not need goes off the route, and as far out as it can. That
        // may take a destroy, if the route gains enough to pay for it.
        let may_destroy =
            route.value - self.value_of_waiting(view) > self.rules.destroy_cost as f32;
        let dump = cells()
            .filter(|&cell| is_empty(cell) || may_destroy && at(&view.flooded, cell) == 0)
            .max_by_key(|&cell| {
                (
                    !at(&route.wet, cell),
                    is_empty(cell),
                    distance_from_source(cell),
                )
            });
        match route.target.or(dump) {
            Some((x, y)) if is_empty((x, y)) => Move::Place { x, y },
            Some((x, y)) => Move::Destroy { x, y },
            None => Move::Wait,
        }
    }

    /// The points that the route should earn, and the chance that all its tiles come in time.
    fn metrics(&mut self) -> Vec<(String, f64)> {
        std::mem::take(&mut self.metrics)
    }

    fn marks(&mut self) -> Vec<Mark> {
        std::mem::take(&mut self.marks)
    }
}

/// Every cell that can hold a tile.
fn cells() -> impl Iterator<Item = Cell> {
    let all = (0..SIDE as i32).flat_map(|y| (0..SIDE as i32).map(move |x| (x, y)));
    all.filter(|&cell| cell != SOURCE)
}

/// `(x, y)` must be on the grid.
fn at<T: Copy>(grid: &Grid<T>, (x, y): Cell) -> T {
    grid[y as usize][x as usize]
}

/// The square of the distance, which is enough to compare by.
fn distance_from_source((x, y): Cell) -> i32 {
    (x - SOURCE.0).pow(2) + (y - SOURCE.1).pow(2)
}
