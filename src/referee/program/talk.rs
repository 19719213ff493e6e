//! A game's running program: one process for each job, kept from game to game.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use super::answer::Answer;
use crate::entrants::Built;
use crate::process::{Echo, ExchangeError, MAX_LINE_BYTES, Process, SpawnOptions, Supervisor};
use crate::text::{self, MIB};

const MAX_TURNS: usize = 20_000;
/// With this much in a game's answers, and the most in its moves, its log is still within what a reader takes.
const MAX_GAME_BYTES: u64 = 20 * MIB;

/// A game's program crashed, hung or answered nonsense. No bot is at fault.
#[derive(Debug, thiserror::Error)]
#[error("the game failed on {asked}: {problem}{}", String::from_iter(.stderr.iter().map(|line| format!("\n  | {line}"))))]
pub struct GameFailure {
    /// The deal, and the line that the program was to answer.
    pub asked: String,
    pub problem: String,
    /// The last lines of the program's stderr.
    pub stderr: Vec<String>,
}

/// A game's program, built.
pub struct Executable {
    pub built: Built,
    pub answer_time: Duration,
    pub score_range: Option<[i32; 2]>,
    /// Is given the program's stderr as it comes.
    pub echo: OnceLock<Echo>,
    /// The process that waits for each thread's next game.
    pub idle: Mutex<HashMap<ThreadId, Running>>,
}

pub struct Running {
    process: Process,
    _supervisor: Supervisor,
}

/// The lines of one game. Dropping it leaves a sound process for the thread's next game.
pub struct Talk {
    executable: Arc<Executable>,
    running: Option<Running>,
    pub generator: String,
    pub seed: u64,
    turn: usize,
    bytes: u64,
    message: Vec<u8>,
    /// The program's last line.
    pub answer: Vec<u8>,
}

impl Talk {
    pub fn new(executable: Arc<Executable>, generator: &str, seed: u64) -> Self {
        let thread = thread::current().id();
        let running = executable.idle.lock().unwrap().remove(&thread);
        Self {
            executable,
            running,
            generator: generator.into(),
            seed,
            turn: 0,
            bytes: 0,
            message: Vec::new(),
            answer: Vec::new(),
        }
    }

    pub fn start(&mut self, parameters: &Map<String, Value>) -> Result<Answer> {
        let start = format!(
            r#"{{"type":"start","protocol":1,"seed":"{}","generator":"{}","parameters":{}}}"#,
            self.seed,
            self.generator,
            serde_json::to_string(parameters)?
        );
        (self.turn, self.bytes, self.message) = (0, 0, (start + "\n").into());
        if self.running.is_some() && !self.has_spare_line()? {
            // The process may have been about to exit, or to answer its last game's last move again.
            match self.exchange(b"") {
                Ok(Answer::State(state)) if state.over.is_some() => {}
                Err(error) if error.is::<GameFailure>() => {}
                answer => return answer,
            }
        }
        let mut supervisor = Supervisor::start(None)?;
        let launch = self.executable.built.launch()?;
        let options = SpawnOptions {
            echo: self.executable.echo.get().copied(),
            ..SpawnOptions::default()
        };
        let process = supervisor.spawn(&launch, options);
        self.running = Some(Running {
            process: process
                .with_context(|| format!("cannot run the game's {}", launch.program.display()))?,
            _supervisor: supervisor,
        });
        self.exchange(b"")
    }

    /// Sends a move, which is a JSON object.
    pub fn play(&mut self, chosen: &[u8]) -> Result<Answer> {
        self.turn += 1;
        // A spare line would be taken for this move's answer, and the bot blamed for what follows.
        if self.has_spare_line()? {
            let problem = "it wrote a line before it was sent this move: answer each line once";
            return Err(self.failure(chosen, problem.into())?.into());
        }
        self.message.clear();
        for part in [br#"{"type":"move","move":"#, chosen, b"}\n"] {
            self.message.extend_from_slice(part);
        }
        let answer = self.exchange(chosen)?;
        // A careless game goes on after `illegal`, and its second answer would open another bot's game.
        if matches!(answer, Answer::Illegal(_)) {
            self.running = None;
        }
        Ok(answer)
    }

    fn has_spare_line(&mut self) -> Result<bool> {
        let running = self.running.as_mut().context("the game has failed")?;
        Ok(running.process.has_output()?)
    }

    fn exchange(&mut self, chosen: &[u8]) -> Result<Answer> {
        let time = self.executable.answer_time;
        let running = self.running.as_mut().context("the game has failed")?;
        let problem = match running.process.exchange(&self.message, Some(time)) {
            Ok(line) => {
                line.trim_ascii().clone_into(&mut self.answer);
                self.bytes += self.answer.len() as u64;
                let problem = match Answer::read(&self.answer).and_then(|read| self.check(read)) {
                    Ok(answer) => return Ok(answer),
                    Err(problem) => problem,
                };
                let line = text::excerpt(&self.answer, 200);
                format!("it answered `{line}`: {problem}")
            }
            Err(ExchangeError::Referee(error)) => return Err(error),
            Err(ExchangeError::Exited(exit)) => format!("it {exit} before it answered"),
            Err(ExchangeError::LineTooLong(_)) => {
                format!("a line is over {} MiB", MAX_LINE_BYTES >> 20)
            }
            Err(ExchangeError::Late(_)) => format!(
                "no answer within {}: end each answer with a new line and flush stdout, \
                 or raise `answer_time` in game.toml",
                humantime::format_duration(time)
            ),
            Err(_) => "it closed its stdout before it answered".into(),
        };
        Err(self.failure(chosen, problem)?.into())
    }

    /// Holds an answer to its place in the talk, and to the limits of a game.
    fn check(&self, answer: Answer) -> Result<Answer, String> {
        // On a busy core, a spare line may be written only after the next move has been sent.
        if let (1.., Some(running)) = (self.turn, &self.running)
            && running.process.is_behind()
        {
            return Err("it had not read this move yet: answer each line once".into());
        }
        let state = match &answer {
            Answer::Illegal(_) if self.turn == 0 => return Err("`start` cannot be illegal".into()),
            Answer::Illegal(_) => return Ok(answer),
            Answer::State(state) => state,
        };
        match self.executable.score_range {
            Some([least, most]) if !(least..=most).contains(&state.score) => Err(format!(
                "the score {} is outside its `score_range`, [{least}, {most}]",
                state.score
            )),
            _ if self.turn == MAX_TURNS && state.over.is_none() => {
                Err(format!("a game must be over within {MAX_TURNS} turns"))
            }
            _ if self.bytes > MAX_GAME_BYTES => Err(format!(
                "a game's answers may come to {} MiB",
                MAX_GAME_BYTES / MIB
            )),
            _ => Ok(answer),
        }
    }

    /// Ends the process, whose state can no longer be trusted.
    fn failure(&mut self, chosen: &[u8], problem: String) -> Result<GameFailure> {
        let running = self.running.take().context("the game has failed")?;
        let mut stderr = running.process.finish(b"", Duration::ZERO)?.stderr;
        if let Some(workspace) = &self.executable.built.workspace {
            stderr = workspace.with_original_paths(&stderr);
        }
        let asked = match (self.turn, text::excerpt(chosen, 300)) {
            (0, _) => "at the start".into(),
            (turn, chosen) => format!("turn {turn}, the move {chosen}"),
        };
        Ok(GameFailure {
            asked: format!("{}, seed {}, {asked}", self.generator, self.seed),
            problem,
            stderr: text::last_lines(&stderr, 12),
        })
    }
}

impl Drop for Talk {
    fn drop(&mut self) {
        if let Some(running) = self.running.take() {
            let mut idle = self.executable.idle.lock().unwrap();
            idle.insert(thread::current().id(), running);
        }
    }
}
