//! Pipes that never block. A thread does each one's blocking calls, and wakes the referee after each.
//! The threads end with the child, as its end closes the other side of every pipe.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender, TryRecvError};
use std::thread;

use windows_sys::Win32::Storage::FileSystem::ReadFile;

/// As much as a Unix pipe holds, so that a bot may fall as far behind on either system.
const CAPACITY: usize = 64 << 10;

/// Wakes the thread that waits for a child. Calls that it has not yet seen count as one.
#[derive(Clone)]
pub struct Waker(SyncSender<()>);

impl Waker {
    pub fn new() -> (Self, Receiver<()>) {
        let (sender, wakeups) = mpsc::sync_channel(1);
        (Self(sender), wakeups)
    }

    pub fn wake(&self) {
        let _ = self.0.try_send(());
    }

    /// Does `work` on a new thread, and wakes the waiting thread once `work` is dropped.
    pub fn spawn(&self, work: impl FnOnce(&Self) + Send + 'static) -> io::Result<()> {
        let waker = self.clone();
        let thread = thread::Builder::new().spawn(move || {
            work(&waker);
            waker.wake();
        });
        thread.map(drop)
    }
}

/// A child's stdin. Dropping it closes the pipe, after what was written.
pub struct Input {
    messages: Sender<Vec<u8>>,
    unread_bytes: Arc<AtomicUsize>,
}

impl Input {
    pub(super) fn new(pipe: PipeWriter, waker: &Waker) -> io::Result<Self> {
        let (messages, queue) = mpsc::channel::<Vec<u8>>();
        let unread_bytes = Arc::new(AtomicUsize::new(0));
        let (unread, mut pipe) = (unread_bytes.clone(), File::from(OwnedHandle::from(pipe)));
        waker.spawn(move |waker| {
            for message in queue {
                // On a pipe, a sync returns when the other side has read everything.
                // If either call fails, the child has closed its stdin, and the bytes are dropped.
                let _ = pipe.write_all(&message).and_then(|()| pipe.sync_all());
                if unread.fetch_sub(message.len(), Ordering::SeqCst) >= CAPACITY {
                    waker.wake();
                }
            }
        })?;
        Ok(Self {
            messages,
            unread_bytes,
        })
    }

    pub(super) fn has_room(&self) -> bool {
        self.unread_bytes.load(Ordering::SeqCst) < CAPACITY
    }
}

pub fn has_unread_bytes(stdin: &Input) -> bool {
    stdin.unread_bytes.load(Ordering::SeqCst) > 0
}

impl Write for Input {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.has_room() {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.unread_bytes.fetch_add(bytes.len(), Ordering::SeqCst);
        self.messages
            .send(bytes.to_vec())
            .map_err(|_| ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A child's stdout or stderr.
pub struct Output {
    chunks: Receiver<Vec<u8>>,
    received: VecDeque<u8>,
}

impl Output {
    pub(super) fn new(pipe: PipeReader, waker: &Waker) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(4);
        waker.spawn(move |waker| {
            let mut buffer = [0; CAPACITY / 4];
            while let Some(count) = read(&pipe, &mut buffer) {
                if count > 0 && sender.send(buffer[..count].to_vec()).is_err() {
                    break;
                }
                waker.wake();
            }
        })?;
        Ok(Self {
            chunks,
            received: VecDeque::new(),
        })
    }

    /// Whether it has bytes to read, or has closed.
    pub(super) fn is_ready(&mut self) -> bool {
        !self.received.is_empty()
            || self
                .chunks
                .try_recv()
                .map(|chunk| self.received = chunk.into())
                != Err(TryRecvError::Empty)
    }
}

/// Gives `None` at the end. `Read` cannot tell that from a child's write of no bytes.
fn read(pipe: &PipeReader, buffer: &mut [u8]) -> Option<usize> {
    let (start, size, mut count) = (buffer.as_mut_ptr(), buffer.len() as u32, 0);
    // SAFETY: no more than `size` bytes are written, and the pipe is not overlapped.
    let is_read = unsafe {
        ReadFile(
            pipe.as_raw_handle(),
            start,
            size,
            &raw mut count,
            std::ptr::null_mut(),
        )
    };
    (is_read != 0).then_some(count as usize)
}

impl Read for Output {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_ready() {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.received.read(buffer)
    }
}
