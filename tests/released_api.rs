//! A bot written against release 0.1.0, which names every item of that release's documented API.
//! It must compile and pass unchanged for ever, with or without the default features.

use std::collections::{BTreeSet, HashSet};
use std::fmt::{Debug, Display};
use std::fs;
use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tilejudge::bot::{
    Bot, Clock, Connection, End, Error, Limits, MoveError, OnIllegal, Start, Turn,
};
use tilejudge::games::Game;
use tilejudge::games::pentocity::{
    self, Cell, Earnings, Kind, Land, Pentocity, Placement, Rows, Rule, Rules, Shape, Terrain,
    Violation,
};
use tilejudge::games::pipedream::{self, Grid, Ooze, PipeDream, Side, Tile};

/// Builds in the top left corner if it may.
struct Corner(Rules);

impl Bot<Pentocity> for Corner {
    fn play(&mut self, turn: &Turn<pentocity::View>) -> pentocity::Move {
        let pentocity::View {
            rejections,
            request,
            board,
            ..
        } = &turn.view;
        assert!(*rejections < pentocity::MAX_REJECTIONS);
        let placement = Placement::of(*request, Cell::new(0, 0));
        match board.check(self.0, *request, &placement) {
            Ok(_) => pentocity::Move::Place(placement),
            Err(_) => pentocity::Move::Reject,
        }
    }
}

/// Lays every tile in front of the ooze.
struct Hasty;

impl Bot<PipeDream> for Hasty {
    fn play(&mut self, turn: &Turn<pipedream::View>) -> pipedream::Move {
        let view = &turn.view;
        let _: (u32, i32, Option<u64>) = (turn.turn, turn.score, turn.time_left_ms);
        let _: Option<(&String, &String)> = turn
            .error
            .as_ref()
            .map(|error| (&error.rule, &error.message));
        let _: (u32, [Tile; pipedream::QUEUE_LENGTH]) = (view.time, view.queue);
        let _: (Grid<Option<Tile>>, [[u8; pipedream::SIDE]; 7]) = (view.board, view.flooded);
        let Ooze {
            x,
            y,
            from,
            actions_left,
            ..
        } = view.ooze;
        let _: (Side, u32) = (from, actions_left);
        pipedream::Move::Place { x, y }
    }

    fn note(&mut self) -> Option<String> {
        Some("hasty".into())
    }

    fn end(&mut self, end: &End) {
        let _: (i32, &String, &String) = (end.score, &end.status, &end.reason);
    }
}

/// The bot's answers to the lines that the release sent in one game.
fn answers<G: Game>(game: &str, bot: impl Bot<G>) -> Result<Vec<String>, Error> {
    let input = format!(
        "{}/tests/formats/v1/{game}-input.jsonl",
        env!("CARGO_MANIFEST_DIR")
    );
    let (heard, output) = std::io::pipe()?;
    let connection = Connection::over(std::io::Cursor::new(fs::read(input)?), output)?;
    let Start {
        protocol,
        game: name,
        rules,
        bot_seed,
        limits,
        ..
    } = connection.start().clone();
    let (rules_sent, on_illegal) = match game {
        "pentocity" => ("columbia-2016", OnIllegal::Reject),
        _ => ("standard", OnIllegal::End),
    };
    assert_eq!((protocol, &*name, &*rules), (1_u32, game, rules_sent));
    assert_eq!(Start::new(game, &rules, bot_seed).bot_seed, bot_seed);
    let _: [Option<u64>; 2] = [limits.move_ms, limits.game_ms];
    assert_eq!((limits.clock, limits.on_illegal), (Clock::Wall, on_illegal));
    connection.play(bot)?;
    Ok(std::io::read_to_string(heard)?
        .lines()
        .map(str::to_owned)
        .collect())
}

#[test]
fn bots_answer_the_messages_of_the_release() {
    let city = answers(Pentocity::NAME, Corner(Rules::Standard)).unwrap();
    assert_eq!(city[0], r#"{"action":"ready"}"#);
    assert!(city[1].starts_with(r#"{"action":"place","cells":[[0,"#));
    let pipes = answers(PipeDream::NAME, Hasty).unwrap();
    assert_eq!(pipes[1], r#"{"action":"place","x":3,"y":2,"note":"hasty"}"#);

    assert!(
        matches!(answers("pentocity", Hasty), Err(Error::WrongGame { plays: "pipedream", offered }) if offered == "pentocity")
    );
    assert!(matches!(answers("none", Hasty), Err(Error::Io(_))));
    let over = |input: &'static str| Connection::over(input.as_bytes(), std::io::sink());
    assert!(matches!(over(""), Err(Error::NoStart)));
    assert!(matches!(over("?"), Err(Error::Malformed(_))));
    let _: fn() -> Result<Connection, Error> = Connection::open;
    let _: Turn<()> = Turn::new(1_u32, 0_i32, ());
}

#[test]
fn cells_and_shapes_keep_their_api() {
    const ORIGIN: Cell = Cell::new(0, 0).shifted(Cell {
        row: 0_i64,
        col: 0_i64,
    });
    const FULL: Rows = [pentocity::FULL_ROW; pentocity::SIDE];
    const { assert!(ORIGIN.is_on_land() && ORIGIN.is_in(&FULL)) };
    assert_eq!(pentocity::beside(&FULL, 1_usize), (1_u64 << 50) - 1);
    assert_eq!(
        Cell::all().clone().next_back().map(<[i64; 2]>::from),
        Some([49, 49])
    );
    assert_eq!(ORIGIN.neighbours().collect::<BTreeSet<Cell>>().len(), 2);

    let domino: Shape = Shape::factory(1_usize, 2_usize).unwrap();
    let parsed: Result<Shape, String> = "1x2".parse();
    let (name, cells, rotations): (&'static str, &'static [Cell], &'static [Shape]) =
        (domino.name(), domino.cells(), domino.rotations());
    assert_eq!((parsed, name, rotations.len()), (Ok(domino), "1x2", 2));
    assert_eq!(Shape::from_cells(Kind::Factory, cells), Some(domino));
    assert!(domino.matches(&domino.cells_at(ORIGIN).clone().collect::<Vec<Cell>>()));
    let shapes: BTreeSet<Shape> = Shape::all().clone().collect();
    let indices: HashSet<usize> = shapes.into_iter().map(Shape::index).collect();
    assert_eq!(indices.len(), Shape::COUNT);
    match domino.kind() {
        Kind::Factory => {}
        Kind::Residence => unreachable!(),
    }
}

#[test]
fn the_land_keeps_its_api() {
    let (mut land, dot) = (Land::default(), Shape::factory(1, 1).unwrap());
    let corner = Cell::new(0, 0);
    let placement = Placement {
        cells: vec![corner],
        road: vec![],
        water: vec![],
        park: vec![],
    };
    assert_eq!(Rules::from_name("columbia-2016"), Some(Rules::Columbia2016));
    let earned: Earnings = land.place(Rules::default(), dot, &placement).unwrap();
    assert_eq!(
        (earned.cells, earned.pond, earned.field, earned.points()),
        (1_i32, false, false, 1_i32)
    );
    assert_eq!(land.get(corner).map(Terrain::symbol), Some('F'));
    assert!(!land.is_empty(corner) && !land.is_pond(corner) && !land.is_field(corner));
    let rows: [&Rows; 2] = [land.rows(Terrain::Factory), land.taken()];
    assert_eq!(rows[0], rows[1]);
    let Violation {
        rule,
        request,
        cells,
        ..
    } = land.check(Rules::Standard, dot, &placement).unwrap_err();
    assert_eq!((rule, request, cells), (Rule::Occupied, dot, vec![corner]));
    let _: [&'static str; 5] = [
        Rule::WrongShape,
        Rule::OutOfBounds,
        Rule::RoadDisconnected,
        Rule::FactoryBesideResidence,
        Rule::NoRoad,
    ]
    .map(Rule::name);
    const _: char = Terrain::Park.symbol();
}

#[test]
fn pipe_dream_keeps_its_api() {
    const FIRST_CELL: (i32, i32) = Side::Down
        .opposite()
        .of(pipedream::SOURCE.0, pipedream::SOURCE.1);
    assert_eq!(
        pipedream::on_grid(FIRST_CELL.0, FIRST_CELL.1),
        Some((3_usize, 2_usize))
    );
    assert_eq!([pipedream::FIRST_FLOW, pipedream::FLOW_PERIOD], [9_u32, 3]);
    assert_eq!(
        [
            pipedream::ENTRY_POINTS,
            pipedream::CROSSING_BONUS,
            pipedream::DESTROY_COST
        ],
        [2_i32, 5, 3]
    );
    const CROSS: char = Tile::ALL[0].symbol();
    assert_eq!(
        Tile::from_symbol(CROSS).unwrap().exit(Side::Left),
        Some(Side::Right)
    );
}

/// A bot may match these enums with no wildcard, so none may gain a variant.
const _: fn(Terrain, Tile, Side, pentocity::Move, pipedream::Move) =
    |terrain, tile, side, city, pipes| {
        let (Terrain::Residence
        | Terrain::Factory
        | Terrain::Road
        | Terrain::Water
        | Terrain::Park) = terrain;
        let (Tile::Cross
        | Tile::Vertical
        | Tile::Horizontal
        | Tile::LeftUp
        | Tile::UpRight
        | Tile::RightDown
        | Tile::DownLeft) = tile;
        let (Side::Up | Side::Right | Side::Down | Side::Left) = side;
        let (pentocity::Move::Place(_) | pentocity::Move::Reject) = city;
        let (pipedream::Move::Place { x: _, y: _ }
        | pipedream::Move::Destroy { x: _, y: _ }
        | pipedream::Move::Wait) = pipes;
    };

/// Fails to compile unless each of the types has all of the traits.
macro_rules! implement {
    ($($type:ty),+ => $($bounds:tt)+) => {
        const _: fn() = || {
            fn check<T: Send + Sync + $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

implement!(Cell, Shape, Kind, Terrain, Side, Tile => Copy + Debug + Eq + Hash);
implement!(Rules, Rule, Earnings, Ooze, pipedream::Move, Limits, Clock, OnIllegal => Copy + Debug + Eq);
implement!(Land, Placement, pentocity::Move, Violation, pipedream::View, Start, End, MoveError => Clone + Debug + Eq);
implement!(pentocity::View, Turn<pentocity::View>, Turn<pipedream::View> => Clone + Debug + Serialize + DeserializeOwned);
implement!(Cell, Shape, Kind, Land, Side, Tile, Ooze, Start, Limits, Clock, OnIllegal, End, MoveError => Serialize + DeserializeOwned);
implement!(Placement, pentocity::Move, pipedream::Move => Default + Serialize);
implement!(Limits, Clock, OnIllegal => Default);
implement!(Cell, Shape, Kind, Tile, Clock, OnIllegal => Display);
implement!(Error, Violation => std::error::Error);
implement!(Pentocity, PipeDream => Game + Clone);
const _: (Clock, OnIllegal) = (Clock::Cpu, OnIllegal::Reject);

/// What code that is generic over the game may assume.
fn _generic<G: Game>(game: &G, view: &G::View) -> serde_json::Result<(G, G::View, &'static str)> {
    fn is_move(_: impl Serialize + Clone + Debug + PartialEq + Send) {}
    is_move(G::Move::default());
    Ok((
        game.clone(),
        serde_json::from_value(serde_json::to_value(view)?)?,
        G::NAME,
    ))
}
