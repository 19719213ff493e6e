//! Runs tasks on several threads, and gives their outputs to the calling thread.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::process::{self, Interrupted};

/// How often `receive` is called when nothing has finished.
const TICK: Duration = Duration::from_millis(250);

/// Each worker makes its state with `prepare`, then takes tasks in order until there are none.
/// `receive` gets each output, or `None` on a tick. When it breaks, or anything fails, tasks in
/// progress are cut short; what had finished is still received, unless `receive` itself failed.
pub fn run<State, Task, Output: Send>(
    jobs: usize,
    tasks: impl Iterator<Item = Task> + Send,
    prepare: impl Fn(usize) -> Result<State> + Sync,
    perform: impl Fn(&mut State, Task) -> Result<Output> + Sync,
    mut receive: impl FnMut(Option<Output>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let tasks = Mutex::new(tasks);
    let next_task = || tasks.lock().unwrap().next();
    let work = |job, sender: &mpsc::SyncSender<Result<Output>>| -> Result<()> {
        let mut state = prepare(job)?;
        while let Some(task) = next_task() {
            process::check_interrupt()?;
            if sender.send(Ok(perform(&mut state, task)?)).is_err() {
                break;
            }
        }
        Ok(())
    };
    let outcome = thread::scope(|scope| {
        let (sender, outputs) = mpsc::sync_channel(256);
        let started = (0..jobs).try_for_each(|job| {
            let (sender, work) = (sender.clone(), &work);
            let worker =
                move || work(job, &sender).map_err(|error| sender.send(Err(error)).is_ok());
            let spawned = thread::Builder::new().spawn_scoped(scope, worker);
            spawned
                .map(drop)
                .context("cannot start a thread: run less at once")
        });
        drop(sender);
        let outcome = started.and_then(|()| collect(&outputs, &mut receive));
        process::set_cancelled(true);
        outcome
    });
    process::set_cancelled(false);
    outcome?;
    Ok(process::check_interrupt()?)
}

fn collect<Output>(
    outputs: &mpsc::Receiver<Result<Output>>,
    receive: &mut impl FnMut(Option<Output>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut outcome = Ok(());
    loop {
        let must_stop = match outputs.recv_timeout(TICK) {
            Ok(Ok(output)) => receive(Some(output))?.is_break(),
            Ok(Err(error)) => {
                if outcome.is_ok() && !error.is::<Interrupted>() {
                    outcome = Err(error);
                }
                true
            }
            Err(RecvTimeoutError::Timeout) => receive(None)?.is_break(),
            Err(RecvTimeoutError::Disconnected) => return outcome,
        };
        if must_stop {
            process::set_cancelled(true);
        }
    }
}

/// Performs every task, and gives the outputs in the order of the tasks.
pub fn map<State, Task: Send, Output: Send>(
    jobs: usize,
    tasks: Vec<Task>,
    prepare: impl Fn(usize) -> Result<State> + Sync,
    perform: impl Fn(&mut State, Task) -> Result<Output> + Sync,
) -> Result<Vec<Output>> {
    if jobs.min(tasks.len()) <= 1 {
        let mut state = prepare(0)?;
        let perform = |task| process::check_interrupt().map(|()| perform(&mut state, task))?;
        return tasks.into_iter().map(perform).collect();
    }
    let mut outputs = Vec::with_capacity(tasks.len());
    run(
        jobs.min(tasks.len()),
        tasks.into_iter().enumerate(),
        prepare,
        |state, (index, task)| Ok((index, perform(state, task)?)),
        |output| {
            outputs.extend(output);
            Ok(ControlFlow::Continue(()))
        },
    )?;
    outputs.sort_by_key(|(index, _)| *index);
    Ok(outputs.into_iter().map(|(_, output)| output).collect())
}
