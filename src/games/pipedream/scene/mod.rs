//! Pipe Dream in pictures.

mod lessons;

use super::{Grid, Move, PipeDream, SIDE, SOURCE, Side, Tile, Variant, drawing, on_grid};
use crate::games::scene::{self, Art, Attempt, Drawing, Frame, Look, Piece, Sprite};
use crate::games::{Catalogue, Refusal};

const SIDES: [Side; 4] = [Side::Up, Side::Right, Side::Down, Side::Left];

// The sprites are the dry tiles, in the order of `Tile::ALL`, and then these.
const SOURCE_TANK: u16 = Tile::ALL.len() as u16;
const NEXT_CELL: u16 = SOURCE_TANK + 1;
const RUBBLE: u16 = NEXT_CELL + 1;
/// One for each side that the ooze can spill from.
const SPILL: u16 = RUBBLE + 1;
/// One for each of [`floodings`].
const FLOODED: u16 = SPILL + SIDES.len() as u16;
/// One for each number from 1. A cross floods in 8 ways, and any other tile in 2.
const COUNTDOWN: u16 = FLOODED + 8 + 6 * 2;

/// A tile with ooze in it.
#[derive(Clone, Copy, PartialEq)]
struct Flooding {
    tile: Tile,
    /// The side by which the ooze last came in.
    from: Side,
    /// Whether that was the second pass through a cross.
    twice: bool,
}

impl Flooding {
    fn sprite(self) -> u16 {
        FLOODED + floodings().take_while(|&other| other != self).count() as u16
    }
}

fn floodings() -> impl Iterator<Item = Flooding> {
    let once = Tile::ALL.into_iter().map(|tile| (tile, false));
    once.chain([(Tile::Cross, true)]).flat_map(|(tile, twice)| {
        let open = SIDES
            .into_iter()
            .filter(move |&from| tile.exit(from).is_some());
        open.map(move |from| Flooding { tile, from, twice })
    })
}

#[derive(Clone)]
pub struct Shown {
    /// The cell that the ooze has reached, as `(x, y)`, and the side that it will leave by.
    head: (i32, i32),
    exit: Side,
    board: Grid<Option<Tile>>,
    /// How many passes of the ooze have been drawn.
    flooded: Grid<u8>,
}

impl Shown {
    /// Draws the ooze as far as it has come, and when it moves next.
    fn flow(&mut self, game: &PipeDream, frame: &mut Frame) {
        let (view, variant) = (&game.view, &game.variant);
        self.board = view.board;
        let mut next = self.exit.of(self.head.0, self.head.1);
        while let Some((col, row)) = on_grid(next.0, next.1)
            && self.flooded[row][col] < view.flooded[row][col].min(2)
            && let Some(tile) = view.board[row][col]
            && let Some(exit) = tile.exit(self.exit.opposite())
        {
            self.flooded[row][col] += 1;
            let passes = self.flooded[row][col];
            let (from, twice) = (self.exit.opposite(), passes == 2);
            let crossing = u8::from(twice) * variant.crossing_bonus as u8;
            frame.changed.push(Piece {
                earned: [passes * variant.entry_points as u8, crossing, 0],
                ..at(Flooding { tile, from, twice }.sprite(), next)
            });
            (self.head, self.exit) = (next, exit);
            next = exit.of(next.0, next.1);
        }
        if game.end_reason.is_some() {
            frame.overlay.push(at(SPILL + self.exit as u16, self.head));
            frame.gauge = Some([0, variant.flow_period]);
            return;
        }
        if on_grid(next.0, next.1).is_some() {
            frame.overlay.push(at(NEXT_CELL, next));
        }
        let period = match self.head {
            SOURCE => variant.first_flow,
            _ => variant.flow_period,
        };
        let count = view.ooze.actions_left.clamp(1, period) as u16;
        frame.overlay.push(at(COUNTDOWN + count - 1, self.head));
        frame.gauge = Some([view.ooze.actions_left, period]);
    }
}

impl Drawing for PipeDream {
    type Shown = Shown;

    fn draw(&self) -> String {
        drawing::whole_grid(self)
    }

    fn art(&self) -> Art {
        let look = Look {
            rows: SIDE as i32,
            cols: SIDE as i32,
            margin: 44,
            coordinates: "({col}, {row})",
            offer: "Queue",
            gauge: "Ooze moves in",
            earnings: &["for ooze", "for crossing"],
            ground: "grid",
            tally: &["Ooze", "Dry pipe"],
            legend: &[
                (SOURCE_TANK, "Source"),
                (Tile::Vertical as u16, "Dry pipe"),
                (FLOODED + 4, "Ooze"),
                (NEXT_CELL, "Next cell"),
            ],
            endings: &[
                ("no_pipe", "the ooze spilled into a cell with no pipe"),
                (
                    "wrong_pipe",
                    "the ooze met a tile that is closed on that side",
                ),
                ("off_grid", "the pipe led the ooze off the edge of the grid"),
                ("grid_full", "the ooze has been through every cell"),
            ],
            pace: 4,
            style: include_str!("../../../../web/games/pipedream/scene.css"),
            controls: include_str!("../../../../web/games/pipedream/controls.js"),
        };
        let rim = "<rect class='rim' x='-5' y='-5' width='710' height='710' rx='9'/>";
        Art {
            title: Self::TITLE.into(),
            look,
            sprites: sprites(&self.variant),
            backdrop: rim.to_owned() + &scene::grid_markup([SIDE as i32; 2], 1, 24),
            lessons: lessons::all(&self.variant),
        }
    }

    fn sprite_of(item: Tile) -> u16 {
        item as u16
    }

    fn draw_opening(&self, frame: &mut Frame) -> Shown {
        frame.changed.push(at(SOURCE_TANK, SOURCE));
        for (y, row) in (0..).zip(self.view.board) {
            for (x, cell) in (0..).zip(row) {
                let piece = cell.map(|tile| at(tile as u16, (x, y)));
                frame.changed.extend(piece);
            }
        }
        let mut shown = Shown {
            head: SOURCE,
            exit: Side::Up,
            board: Grid::default(),
            flooded: Grid::default(),
        };
        shown.flow(self, frame);
        shown
    }

    fn draw_move(&self, shown: &mut Shown, item: Tile, made: Option<&Move>, frame: &mut Frame) {
        frame.verb = match made {
            None => "Lost the turn",
            Some(Move::Wait) => "Waited",
            Some(&Move::Place { x, y }) => {
                frame.laid.push(at(item as u16, (x, y)));
                "Placed"
            }
            Some(&Move::Destroy { x, y }) => {
                let piece = shown.board[y as usize][x as usize].map(|tile| at(tile as u16, (x, y)));
                frame.removed.extend(piece);
                frame.overlay.push(at(RUBBLE, (x, y)));
                "Destroyed"
            }
        };
        shown.flow(self, frame);
    }

    fn draw_attempt(&self, item: Tile, chosen: &Move, refusal: &Refusal) -> Attempt {
        let tried = match *chosen {
            Move::Place { x, y } => vec![at(item as u16, (x, y))],
            Move::Destroy { .. } | Move::Wait => Vec::new(),
        };
        Attempt::new(refusal, tried, SIDE)
    }
}

fn sprites(variant: &Variant) -> Vec<Sprite> {
    let mut sprites = Vec::from(Tile::ALL.map(|tile| tile_sprite(tile, None)));
    let tank = [
        PLATE,
        &pipe("M50 50V0", Some("")),
        "<circle class='tank' cx='50' cy='54' r='31'/><circle class='pool' cx='50' cy='54' r='23'/>",
    ];
    sprites.push(Sprite::single("Source", None, tank.concat()));
    let next = "<rect class='next' x='5' y='5' width='90' height='90' rx='9'/>";
    sprites.push(Sprite::single("Next cell", None, next));
    let rubble = "<path class='rubble' d='M50 20l7 17 17-9-8 18 16 8-18 4 6 19-17-11-9 16-3-19-20 4 14-14-13-13 19 1z'/>";
    sprites.push(Sprite::single("Rubble", None, rubble));
    sprites.extend([0, 90, 180, 270].map(|angle| {
        let svg = format!("<g class='spill' transform='rotate({angle} 50 50)'>{PUDDLE}</g>");
        Sprite::single("Spill", None, svg)
    }));
    sprites.extend(floodings().map(|flooding| tile_sprite(flooding.tile, Some(flooding))));
    let longest = variant.first_flow.max(variant.flow_period);
    sprites.extend((1..=longest).map(|count| {
        let svg = format!(
            "<circle class='dial' cx='50' cy='52' r='16'/><text class='count' x='50' y='60'>{count}</text>"
        );
        Sprite::single("Countdown", None, svg)
    }));
    sprites
}

const PLATE: &str = "<rect class='plate' x='2' y='2' width='96' height='96' rx='7'/>";
const PUDDLE: &str = "<path d='M41 2C40-6 24-3 24-14c0-9 11-8 16-13 6-6 15-5 20 0 5 4 17 3 17 13C77-3 60-6 59 2z'/>\
    <circle cx='16' cy='-24' r='4'/><circle cx='84' cy='-27' r='3'/>";

fn at(sprite: u16, (x, y): (i32, i32)) -> Piece {
    Piece::new(sprite, y.into(), x.into())
}

/// The path from the middle of one side to the middle of another.
fn course(from: Side, to: Side) -> String {
    let middle = |side| ["50 0", "100 50", "50 100", "0 50"][side as usize];
    let (start, end) = (middle(from), middle(to));
    if to == from.opposite() {
        return format!("M{start}L{end}");
    }
    let sweep = u8::from(SIDES[(to as usize + 1) % SIDES.len()] == from);
    format!("M{start}A50 50 0 0 {sweep} {end}")
}

/// A length of pipe, with ooze of the given class in it, or dry.
fn pipe(course: &str, ooze: Option<&str>) -> String {
    let dry =
        ["casing", "wall", "bore"].map(|class| format!("<path class='{class}' d='{course}'/>"));
    let ooze =
        ooze.map(|class| format!("<path class='ooze {class}' pathLength='1' d='{course}'/>"));
    dry.into_iter().chain(ooze).collect()
}

fn tile_sprite(tile: Tile, flooding: Option<Flooding>) -> Sprite {
    let mut svg = PLATE.to_owned();
    // Each pipe is found from its first open side, so a cross has its upright one on top.
    for end in [Side::Left, Side::Down, Side::Right] {
        let Some(other) = tile.exit(end).filter(|&other| (other as u8) < end as u8) else {
            continue;
        };
        svg += &match flooding {
            Some(Flooding { from, .. }) if from == end => pipe(&course(end, other), Some("flow")),
            Some(Flooding { from, .. }) if from == other => pipe(&course(other, end), Some("flow")),
            Some(Flooding { twice: true, .. }) => pipe(&course(end, other), Some("")),
            _ => pipe(&course(end, other), None),
        };
    }
    let kind = match tile {
        Tile::Cross => "Cross",
        Tile::Vertical | Tile::Horizontal => "Straight",
        _ => "Bend",
    };
    let name = format!("{kind} “{tile}”");
    Sprite::single(&name, Some(u8::from(flooding.is_none())), svg)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::Game;

    #[test]
    fn flooded_tiles_are_credited_with_the_whole_score() {
        let mut game = PipeDream::new("standard").unwrap();
        let (mut flooded, mut frame) = (Vec::new(), Frame::default());
        let mut shown = game.draw_opening(&mut frame);
        let mut tiles = "+czq".chars().filter_map(Tile::from_symbol);
        let places = [(3, 2), (3, 1), (4, 1), (4, 2)];
        let mut moves = places.into_iter().map(|(x, y)| Move::Place { x, y });
        while game.end_reason().is_none() {
            for _ in 0..game.items_wanted() {
                game.deal(tiles.next().unwrap_or(Tile::Cross));
            }
            let (item, chosen) = (game.dealt()[0], moves.next().unwrap_or_default());
            game.play(&chosen).unwrap();
            frame = Frame::default();
            game.draw_move(&mut shown, item, Some(&chosen), &mut frame);
            for piece in &frame.changed {
                flooded.push((piece.col, piece.row, piece.earned));
            }
        }
        let once = [2, 0, 0];
        let expected = [
            (3, 2, once),
            (3, 1, once),
            (4, 1, once),
            (4, 2, once),
            (3, 2, [4, 5, 0]),
        ];
        assert_eq!(flooded, expected);
        assert_eq!(frame.overlay, [at(SPILL + Side::Left as u16, (3, 2))]);
    }

    #[test]
    fn the_countdown_follows_the_flooded_tiles() {
        assert_eq!(usize::from(COUNTDOWN - FLOODED), floodings().count());
    }

    #[test]
    fn a_cross_has_two_pipes_and_any_other_tile_one() {
        for tile in Tile::ALL {
            let pipes = tile_sprite(tile, None).svg.matches("casing").count();
            assert_eq!(pipes, 1 + usize::from(tile == Tile::Cross), "{tile}");
        }
    }
}
