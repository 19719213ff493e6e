//! The socket between a job and its keeper. When it closes, the keeper kills all that it has.

use std::ffi::{OsStr, OsString};
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

use super::Launch;

/// What a job asks of its keeper.
pub enum Order {
    /// Run this, with these as its stdin, stdout and stderr.
    Spawn(Launch, [OwnedFd; 3]),
    /// Give the child this long to exit, then kill everything.
    Stop(Duration),
}

/// What a keeper tells its job.
pub enum Report {
    Started {
        pid: i32,
    },
    Failed {
        errno: i32,
    },
    /// The child and all that it started are gone.
    Ended {
        raw_status: i32,
        cpu: Duration,
    },
}

/// Every message starts with a kind and two numbers.
type Head = [i64; 3];
const HEAD_BYTES: usize = size_of::<Head>();

const SPAWN: i64 = 0;
const SPAWN_WITHOUT_ENV: i64 = 1;
const STOP: i64 = 2;
const STARTED: i64 = 3;
const FAILED: i64 = 4;
const ENDED: i64 = 5;

fn pack(head: Head) -> Vec<u8> {
    head.map(i64::to_ne_bytes).concat()
}

fn unpack(bytes: [u8; HEAD_BYTES]) -> Head {
    let (words, _) = bytes.as_chunks();
    std::array::from_fn(|index| i64::from_ne_bytes(words[index]))
}

pub fn send_spawn(
    mut socket: &UnixStream,
    launch: &Launch,
    stdio: &[BorrowedFd<'_>; 3],
) -> io::Result<()> {
    let folder = launch
        .folder
        .as_deref()
        .map_or(OsStr::new(""), |folder| folder.as_os_str());
    let env = launch.env.iter().flat_map(|(name, value)| [name, value]);
    let words: Vec<&[u8]> = [folder, launch.program.as_os_str()]
        .into_iter()
        .chain(env.chain(&launch.args).map(OsString::as_os_str))
        .map(OsStr::as_bytes)
        .collect();
    let body = words.join(&0);
    let kind = if launch.clears_env {
        SPAWN_WITHOUT_ENV
    } else {
        SPAWN
    };
    let mut message = pack([kind, body.len() as i64, launch.env.len() as i64]);
    message.extend(body);

    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(stdio));
    let parts = [IoSlice::new(&message)];
    let sent = retry_on_intr(|| sendmsg(socket, &parts, &mut control, SendFlags::empty()))?;
    socket.write_all(&message[sent..])
}

pub fn send_stop(mut socket: &UnixStream, grace: Duration) -> io::Result<()> {
    socket.write_all(&pack([STOP, grace.as_micros() as i64, 0]))
}

pub fn receive_order(mut socket: &UnixStream) -> io::Result<Order> {
    let mut head = [0; HEAD_BYTES];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut parts = [IoSliceMut::new(&mut head)];
    let received = retry_on_intr(|| recvmsg(socket, &mut parts, &mut control, RecvFlags::empty()))?;
    socket.read_exact(&mut head[received.bytes..])?;
    let [kind, amount, env_count] = unpack(head);
    if kind == STOP {
        return Ok(Order::Stop(Duration::from_micros(amount as u64)));
    }

    let mut stdio = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(descriptors) = message {
            stdio.extend(descriptors);
        }
    }
    for descriptor in &stdio {
        fcntl_setfd(descriptor, FdFlags::CLOEXEC)?;
    }
    let stdio = stdio
        .try_into()
        .map_err(|_| io::Error::from_raw_os_error(libc::EMFILE))?;

    let mut body = vec![0; amount as usize];
    socket.read_exact(&mut body)?;
    let mut words = body
        .split(|&byte| byte == 0)
        .map(|word| OsString::from_vec(word.to_vec()));
    let launch = Launch {
        folder: words
            .next()
            .filter(|folder| !folder.is_empty())
            .map(Into::into),
        program: words.next().unwrap_or_default().into(),
        env: (0..env_count)
            .filter_map(|_| words.next().zip(words.next()))
            .collect(),
        args: words.collect(),
        clears_env: kind == SPAWN_WITHOUT_ENV,
    };
    Ok(Order::Spawn(launch, stdio))
}

pub fn send_report(mut socket: &UnixStream, report: Report) -> io::Result<()> {
    socket.write_all(&pack(match report {
        Report::Started { pid } => [STARTED, pid.into(), 0],
        Report::Failed { errno } => [FAILED, errno.into(), 0],
        Report::Ended { raw_status, cpu } => [ENDED, raw_status.into(), cpu.as_micros() as i64],
    }))
}

pub fn receive_report(mut socket: &UnixStream) -> io::Result<Report> {
    let mut head = [0; HEAD_BYTES];
    socket
        .read_exact(&mut head)
        .map_err(|_| io::Error::other("the process that supervises it has died"))?;
    Ok(match unpack(head) {
        [STARTED, pid, _] => Report::Started { pid: pid as i32 },
        [FAILED, errno, _] => Report::Failed {
            errno: errno as i32,
        },
        [_, status, cpu] => Report::Ended {
            raw_status: status as i32,
            cpu: Duration::from_micros(cpu as u64),
        },
    })
}
