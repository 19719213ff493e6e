//! The built-in bots. They see only the library's public API, as any other bot would.

mod pentocity;
mod pipedream;

use clap::{ArgMatches, Command, arg, value_parser};
use tilejudge::bot::{Bot, Connection, Error, Start};
use tilejudge::cli::BuiltIn;
use tilejudge::games::Game;
use tilejudge::games::pentocity::Pentocity;
use tilejudge::games::pipedream::PipeDream;

pub const ALL: &[BuiltIn] = &[
    BuiltIn {
        command: || Command::new("random").about("Any legal move"),
        play: |_, connection| play(connection, pentocity::Random::new, pipedream::Random::new),
    },
    BuiltIn {
        command: || Command::new("greedy").about("The first good move, with no plan"),
        play: |_: &ArgMatches, connection| {
            play(connection, pentocity::Greedy::new, |_| pipedream::Greedy)
        },
    },
    BuiltIn {
        command: || {
            let effort = arg!(--effort <N> "How much to search, from 1; it counts work, not time");
            Command::new("planner")
                .about("The strong one: searches ahead")
                .arg(effort.value_parser(value_parser!(u32)))
        },
        play: |arguments, connection| {
            let effort = arguments.get_one::<u32>("effort").copied();
            let city = |start: &Start| {
                use pentocity::planner::{DEFAULT_EFFORT, Planner};
                Planner::new(start, effort.unwrap_or(DEFAULT_EFFORT))
            };
            play(connection, city, |start| {
                use pipedream::planner::{DEFAULT_EFFORT, Planner};
                Planner::new(start, effort.unwrap_or(DEFAULT_EFFORT))
            })
        },
    },
];

/// Plays with whichever bot is for the game that has started.
fn play<City: Bot<Pentocity>, Pipes: Bot<PipeDream>>(
    connection: Connection,
    city: impl FnOnce(&Start) -> City,
    pipes: impl FnOnce(&Start) -> Pipes,
) -> Result<(), Error> {
    let start = connection.start().clone();
    if start.game == Pentocity::NAME {
        connection.play(city(&start))
    } else {
        connection.play(pipes(&start))
    }
}
