//! A game in the browser while it is played, by a bot or by a person.
//!
//! The referee's thread publishes a game's events through the [`Server`], and takes a person's
//! commands from it. The page decides nothing: every verdict on it was made here.

mod broadcast;
mod person;
mod rival;
mod server;

use std::time::{Duration, Instant};

use log::info;

pub use broadcast::Broadcast;
pub use person::play_by_hand;
pub use rival::Rival;
use server::Action;
pub use server::Server;

use crate::process::{Interrupted, check_interrupt};

/// How long a watched game waits for its page to be opened.
const WAIT_FOR_PAGE: Duration = Duration::from_secs(30);
/// How often a wait looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(20);

/// The next game that a person asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Again {
    SameDeal,
    NewDeal,
}

/// Most games would be over before anyone could follow the link.
pub fn wait_for_page(server: &Server) -> Result<(), Interrupted> {
    let (address, seconds) = (server.address(), WAIT_FOR_PAGE.as_secs());
    info!("watch at {address}\nthe game starts when you open that page, or in {seconds} s");
    let deadline = Instant::now() + WAIT_FOR_PAGE;
    while !server.has_page_open() && Instant::now() < deadline {
        check_interrupt()?;
        // Nobody may play in the bot's place, so a command is dropped, which refuses it.
        server.next_command(POLL);
    }
    Ok(())
}

/// Serves a finished game until its last page is closed, or Ctrl-C. Only a game that was played by
/// hand has a `rival`, and can be played again.
pub fn serve_finished(server: &Server, mut rival: Option<Rival>) -> Option<Again> {
    while server.has_page_open() && check_interrupt().is_ok() {
        let (Some(command), Some(rival)) = (server.next_command(POLL), &mut rival) else {
            continue;
        };
        let again = match command.action {
            Action::SameDeal => Again::SameDeal,
            Action::NewDeal => Again::NewDeal,
            Action::Rival => {
                command.answer(rival.progress());
                continue;
            }
            _ => continue,
        };
        command.answer("null");
        return Some(again);
    }
    None
}
