import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    """Runs the installed binary, and returns its stdout."""

    def run(*words):
        command = [sys.executable, "-m", "tilejudge", *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def refereed(cli):
    """Plays a game under the referee, and returns the messages that the bot was sent."""

    def play(game, *flags):
        result = json.loads(cli("play", game, "--game-time", "off", "--json", *flags))
        (log,) = Path(result["run"]).glob("games/*/*.csv")
        return [json.loads(line) for line in cli("replay", log, "--input").splitlines()]

    return play
