//! A generator that is a program: it gets the seed as its last argument and prints tokens.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::{Deal, list};
use crate::games::Token;
use crate::process::{ExchangeError, Launch, Process, SpawnOptions, Supervisor};
use crate::records::{Setting, Settings};
use crate::text;

/// Deals are played in order, so a few are enough to give every bot the very same one.
const REMEMBERED_DEALS: usize = 256;

/// What a program printed for one seed. Its failure matters only if a game gets that far.
struct Printed {
    tokens: Vec<&'static str>,
    why_no_more: String,
}

type Slot = Arc<Mutex<Option<Arc<Printed>>>>;

pub struct Program {
    launch: Launch,
    settings: Settings,
    recent: Mutex<VecDeque<(u64, Slot)>>,
    _files: Option<Box<dyn Any + Send + Sync>>,
}

impl Program {
    /// The program has the start time for each line, the game time for all, and the same memory as a bot.
    pub fn new(launch: Launch, settings: &Settings) -> Self {
        Self {
            launch,
            settings: settings.clone(),
            recent: Mutex::default(),
            _files: None,
        }
    }

    /// Keeps the owner of the program's temporary files for as long as it may run.
    pub fn holding(self, files: impl Any + Send + Sync) -> Self {
        Self {
            _files: Some(Box::new(files)),
            ..self
        }
    }

    /// Runs the program to the end before the game, so that it never competes with a bot on the clock.
    pub(super) fn deal<Item: Token>(
        &self,
        name: &str,
        seed: u64,
        count: usize,
    ) -> Result<Deal<Item>> {
        let culprit = format!("the generator `{name}` failed on seed {seed}");
        let slot = self.slot(seed);
        let mut slot = slot.lock().unwrap();
        let printed = match &*slot {
            Some(printed) => printed,
            None => slot.insert(Arc::new(
                self.run::<Item>(seed, count).context(culprit.clone())?,
            )),
        };
        let (printed, mut dealt) = (printed.clone(), 0);
        Ok(Box::new(move || {
            dealt += 1;
            let item = printed
                .tokens
                .get(dealt - 1)
                .and_then(|token| Item::parse(token).ok());
            item.ok_or_else(|| anyhow!("{culprit}: {}", printed.why_no_more))
        }))
    }

    fn slot(&self, seed: u64) -> Slot {
        let mut recent = self.recent.lock().unwrap();
        if let Some((_, slot)) = recent.iter().find(|(known, _)| *known == seed) {
            return slot.clone();
        }
        recent.truncate(REMEMBERED_DEALS - 1);
        recent.push_front((seed, Slot::default()));
        recent[0].1.clone()
    }

    fn run<Item: Token>(&self, seed: u64, count: usize) -> Result<Printed> {
        let mut launch = self.launch.clone();
        launch.args.push(seed.to_string().into());
        let options = SpawnOptions {
            memory: self.settings.memory_bytes,
            ..SpawnOptions::default()
        };
        let mut supervisor = Supervisor::start(None)?;
        let mut process = supervisor.spawn(&launch, options)?;
        process.close_input();
        let mut items = Vec::<Item>::new();
        let problem = self.read(&mut process, count, &mut items)?;
        let stderr = process.finish(b"", Duration::ZERO)?.stderr;
        let mut why_no_more = format!("after {}, {problem}", text::count(items.len(), "token"));
        for line in text::last_lines(&stderr, 10) {
            why_no_more += &format!("\n  | {line}");
        }
        let tokens = items.into_iter().map(Item::token).collect();
        Ok(Printed {
            tokens,
            why_no_more,
        })
    }

    /// Reads up to `count` items, and says why there are no more.
    fn read<Item: Token>(
        &self,
        process: &mut Process,
        count: usize,
        items: &mut Vec<Item>,
    ) -> Result<String> {
        let line_time = self.settings.start_ms.map(Duration::from_millis);
        let mut time_left = self.settings.limits.game_ms.map(Duration::from_millis);
        let mut wait_left = line_time;
        while items.len() < count {
            let line = match process.exchange(b"", wait_left.into_iter().chain(time_left).min()) {
                Ok(line) => String::from_utf8_lossy(line),
                Err(error) => return self.describe(error, count),
            };
            let words = list::words(&line);
            for word in &words {
                match list::parse(word) {
                    Ok(item) => items.push(item),
                    Err(problem) => return Ok(problem),
                }
            }
            let less_spent = |left: Duration| left.saturating_sub(process.spent().charged);
            time_left = time_left.map(less_spent);
            // Endless comments must not keep it alive.
            wait_left = if words.is_empty() {
                wait_left.map(less_spent)
            } else {
                line_time
            };
        }
        Ok("the game wanted more than any game can".into())
    }

    fn describe(&self, error: ExchangeError, count: usize) -> Result<String> {
        let wanted = format!("print tokens without end, or at least {count}");
        Ok(match error {
            ExchangeError::Referee(error) => return Err(error),
            ExchangeError::Exited(exit) => format!("it {exit}; {wanted}"),
            ExchangeError::ClosedOutput => format!("it closed its stdout; {wanted}"),
            ExchangeError::LineTooLong(_) => {
                "it printed a line over 1 MiB; print a token a line".into()
            }
            ExchangeError::OverMemory(_) => {
                format!("it held over {}", self.settings.describe(Setting::Memory))
            }
            ExchangeError::Late(_) => format!(
                "it timed out: it has {} for each token and {} for all; \
                 flush stdout if it prints slowly",
                self.settings.describe(Setting::StartTime),
                self.settings.describe(Setting::GameTime),
            ),
        })
    }
}
