"""Comes before the text of every small bot or generator that the tests write."""

import os
import sys
from time import sleep

READY = '{"action":"ready"}'
WAIT = '{"action":"wait"}'


def say(*lines, end="\n"):
    for line in lines:
        sys.stdout.buffer.write((line + end).encode())
    sys.stdout.buffer.flush()


def complain(line):
    sys.stderr.buffer.write(line.encode() + b"\n")


def repeat(line):
    while True:
        say(line)


def touch(name, text=""):
    with open(name, "ab") as file:
        file.write(text.encode())


def wait_for(name):
    while not os.path.exists(name):
        sleep(0.01)


def hang():
    """Waits to be killed."""
    sleep(300)


def play(name, turns=None):
    """Lets a built-in bot answer the start and so many turns, or the whole game."""
    import subprocess  # It takes longer to load than Python does to start.

    command = ["tilejudge", "bot", name]
    if turns is None:
        sys.exit(subprocess.call(command))
    bot = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    for _ in range(1 + turns):
        print(input(), file=bot.stdin, flush=True)
        say(bot.stdout.readline().strip())
