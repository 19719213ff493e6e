//! The built-in bots. They see only the library's public API, as any other bot would.

mod pentocity;
mod pipedream;

use clap::{ArgMatches, Command};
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
