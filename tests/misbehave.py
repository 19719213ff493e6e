"""A Pentocity bot whose first argument chooses how it misbehaves.

It puts 1x1 factories along the top edge, misbehaves on turn 3, and starts rejecting on turn 6.
Each of its processes locks a file in `pids`, named after its id, for as long as it lives.
"""

import os
import signal
import sys
import time

mode = sys.argv[1]
amount = float(sys.argv[2]) if len(sys.argv) > 2 else 0
out = sys.stdout.buffer

BAD_LINES = {
    "debug-text": b"thinking about \x1b[31mturn\x07 3",
    "empty-object": b"{}",
    "null": b"null",
    "wrong-types": b'{"action":"place","cells":"0,2"}',
    "bad-utf8": b'{"action":"reject","note":"\xff\xfe"}',
    "deep": b"[" * 200_000,
    "deep-field": b'{"action":"reject","x":' + b"[" * 999 + b"]" * 999 + b"}",
    "long-line": b'{"action":"reject","note":"' + b"x" * (1 << 20) + b'"}',
    "illegal": b'{"action":"place","cells":[[7,12]],"roads":[[0,12]]}',
}


def say(line):
    if mode == "untidy":
        line = b"\xef\xbb\xbf" + line + b"\r\n\r\n "
    out.write(line + b"\n")
    if mode != "no-flush":
        out.flush()


def note_pid():
    os.makedirs("pids", exist_ok=True)
    file = os.open(f"pids/{os.getpid()}", os.O_CREAT | os.O_RDWR)
    if os.name == "nt":
        import msvcrt

        msvcrt.locking(file, msvcrt.LK_LOCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)


def library(name):
    """Most modes need no module that takes longer to load than Python does to start."""
    return __import__(name)


def linger(work, ready):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    note_pid()
    if work == "burn":
        burn(amount)
    _kept = b"x" * (int(amount) << 20 if work == "hog" else 0)
    os.write(ready, b"!")
    time.sleep(300)


def leave_child(work="idle", detached=True):
    """Starts a process that keeps our stdout and ignores SIGTERM. On Unix it has no parent."""
    ready, tell = os.pipe()
    if os.name == "nt":
        command = [sys.executable, __file__, "linger", str(amount), work]
        subprocess = library("subprocess")
        subprocess.Popen(command, stderr=tell, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP)
    elif (middle := os.fork()) == 0:
        if detached:
            os.setsid()
        if os.fork() == 0:
            linger(work, tell)
        os._exit(0)
    else:
        os.waitpid(middle, 0)
    os.read(ready, 1)


def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def burn_in_child(seconds):
    if (child := os.fork()) == 0:
        burn(seconds)
        os._exit(0)
    with library("contextlib").suppress(ChildProcessError):
        os.waitpid(child, 0)


def hold_without_main_thread():
    while "State:\tZ" not in library("pathlib").Path("/proc/self/status").read_text():
        time.sleep(0.01)
    _kept = b"x" * (int(amount) << 20)
    time.sleep(300)


def misbehave():
    if mode in BAD_LINES:
        say(BAD_LINES[mode])
    elif mode == "hang":
        leave_child()
        time.sleep(300)
    elif mode in ("late", "sleep-once"):
        time.sleep(amount)
    elif mode == "drip":
        while True:
            os.write(1, b"{")
            time.sleep(0.02)
    elif mode == "endless-line":
        while True:
            os.write(1, b"x" * 65536)
    elif mode == "endless-blanks":
        while True:
            os.write(1, b"\n" * 65536)
    elif mode == "exit":
        leave_child()
        sys.stderr.write("lost \x1b]0;title\x07 the plot\n")
        sys.exit(int(amount))
    elif mode == "signal":
        leave_child(detached=False)
        if os.name == "nt":
            library("ctypes").windll.kernel32.ExitProcess(0xC0000005)  # an access violation
        os.kill(os.getpid(), signal.SIGSEGV)
    elif mode == "close-stdout":
        os.close(1)
        time.sleep(300)
    elif mode in ("hog", "hog-briefly"):
        for _ in range(3):
            leave_child("hog")
        time.sleep(300 if mode == "hog" else 0.5)
    elif mode == "noisy":
        sys.stderr.buffer.write(b"HEAD\n" + b"n" * 50_000_000 + b"\nTAIL\n")
    elif mode == "burn-thread":
        thread = library("threading").Thread(target=burn, args=(amount,))
        thread.start()
        thread.join()
    elif mode == "burn-unwaited":
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for _ in range(30):
            burn_in_child(amount / 30)
    elif mode == "hog-in-thread":
        library("threading").Thread(target=hold_without_main_thread).start()
        library("ctypes").CDLL(None).pthread_exit(None)
    elif mode == "burn-orphan":
        leave_child("burn")
    elif mode == "burn-children":
        for _ in range(10):
            code = f"import time\nwhile time.process_time() < {amount / 10}: pass"
            library("subprocess").run([sys.executable, "-c", code], check=True)


if mode == "linger":
    linger(sys.argv[3], ready=2)
note_pid()
if mode == "slow-start":
    time.sleep(amount)
if mode == "stubborn":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    leave_child()
if mode == "no-flush":
    out = open(1, "wb", closefd=False)  # noqa: SIM115

turn = 0
for line in sys.stdin:
    if line.startswith('{"type":"start"'):
        say(b'{"action":"ready"}')
    elif line.startswith('{"type":"turn"'):
        turn += 1
        if turn == 3:
            misbehave()
            if mode in BAD_LINES:
                continue
        if mode == "burn":
            burn(amount)
        if mode == "sleep":
            time.sleep(amount)
        say(b'{"action":"place","cells":[[0,%d]]}' % turn if turn < 6 else b'{"action":"reject"}')

if mode == "stubborn":
    time.sleep(300)
if mode == "slow-exit":
    time.sleep(amount)
    sys.stderr.write("saved\n")
    sys.exit(7)
