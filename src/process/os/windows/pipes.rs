//! A child's pipes. A thread does each one's blocking calls, and tells the referee of each.
//! The threads end with the child, as its end closes the other side of every pipe.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread;

use windows_sys::Win32::Storage::FileSystem::ReadFile;

use crate::process::os::READ_BYTES;
use crate::process::output::Ended;

/// As much as a Unix pipe holds, so that a bot may fall as far behind on either system.
const CAPACITY: usize = 64 << 10;

/// What a child has done. An output's last event has no bytes.
pub enum Event {
    Stdout(Option<Vec<u8>>),
    Stderr(Option<Vec<u8>>),
    /// It has read from a stdin that was full.
    Room,
    Ended(io::Result<Ended>),
}

/// A child's stdin. Dropping it closes the pipe, after what was written.
pub struct Input {
    messages: Sender<Vec<u8>>,
    unread_bytes: Arc<AtomicUsize>,
}

impl Input {
    /// Gives the child's end too.
    pub fn open(events: SyncSender<Event>) -> io::Result<(Self, PipeReader)> {
        let (theirs, ours) = io::pipe()?;
        let mut pipe = File::from(OwnedHandle::from(ours));
        let (messages, queue) = mpsc::channel::<Vec<u8>>();
        let unread = Arc::new(AtomicUsize::new(0));
        let input = Self {
            messages,
            unread_bytes: unread.clone(),
        };
        thread::Builder::new().spawn(move || {
            for message in queue {
                // On a pipe, a sync returns when the other side has read everything.
                // If either call fails, the child has closed its stdin, and the bytes are dropped.
                let _ = pipe.write_all(&message).and_then(|()| pipe.sync_all());
                if unread.fetch_sub(message.len(), Ordering::SeqCst) >= CAPACITY {
                    // If the channel is full, the referee wakes anyway.
                    let _ = events.try_send(Event::Room);
                }
            }
        })?;
        Ok((input, theirs))
    }

    /// Takes a whole message, unless the child is too far behind.
    pub fn offer(&self, message: &[u8]) -> bool {
        let has_room = self.unread_bytes.load(Ordering::SeqCst) < CAPACITY;
        if has_room {
            self.unread_bytes.fetch_add(message.len(), Ordering::SeqCst);
            let _ = self.messages.send(message.to_vec());
        }
        has_room
    }

    pub fn has_unread_bytes(&self) -> bool {
        self.unread_bytes.load(Ordering::SeqCst) > 0
    }
}

/// Gives the child's end of a pipe whose bytes become events. `reading` is dropped after the last.
pub fn open_output(
    event: fn(Option<Vec<u8>>) -> Event,
    events: SyncSender<Event>,
    reading: Sender<()>,
) -> io::Result<PipeWriter> {
    let (ours, theirs) = io::pipe()?;
    thread::Builder::new().spawn(move || {
        let mut buffer = [0; READ_BYTES];
        while let Some(count) = read(&ours, &mut buffer) {
            if events.send(event(Some(buffer[..count].to_vec()))).is_err() {
                return;
            }
        }
        let _ = events.send(event(None));
        drop(reading);
    })?;
    Ok(theirs)
}

/// Gives `None` at the end. `Read` cannot tell that from a child's write of no bytes.
fn read(pipe: &PipeReader, buffer: &mut [u8]) -> Option<usize> {
    let (pipe, start, size) = (pipe.as_raw_handle(), buffer.as_mut_ptr(), buffer.len());
    let (mut count, overlapped) = (0, std::ptr::null_mut());
    // SAFETY: no more than `size` bytes are written, and the pipe is not overlapped.
    let status = unsafe { ReadFile(pipe, start, size as u32, &raw mut count, overlapped) };
    (status != 0).then_some(count as usize)
}
