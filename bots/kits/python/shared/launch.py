"""Runs bot.py with stdout already sent to stderr, as some libraries print when imported."""

import runpy

from protocol import take_stdout

if __name__ == "__main__":
    take_stdout()
    runpy.run_module("bot", run_name="__main__", alter_sys=True)
