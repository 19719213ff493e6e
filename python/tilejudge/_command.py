"""Runs the `tilejudge` binary that was installed with this package."""

from __future__ import annotations

import functools
import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

# A settings file or a resumed run may have turned these on.
KEPT_SWITCHES = ("sandbox", "reuse", "pin")


@functools.cache
def binary() -> str:
    """The binary's path. The one on the PATH may be another version, so it comes second."""
    files = importlib.metadata.files("tilejudge") or []
    ours = [str(file.locate()) for file in files if file.name in ("tilejudge", "tilejudge.exe")]
    found = next(filter(None, map(shutil.which, [*ours, "tilejudge"])), None)
    if found is None:
        raise FileNotFoundError("the tilejudge binary is missing: install the package again")
    return found


def arguments(flags: Mapping[str, object]) -> Iterator[str]:
    """`move_time="1s"` is `--move-time=1s`. True is a switch, and a list repeats the flag."""
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        if name == "seeds" and isinstance(value, range) and value.step == 1 and value:
            value = f"{value[0]}-{value[-1]}"
        elif isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        if isinstance(value, Iterable) and not isinstance(value, str):
            each = [",".join(map(str, value))] if name == "seeds" else value
            yield from (f"{flag}={item}" for item in each)
        elif value is True:
            yield flag
        elif value is False and name in KEPT_SWITCHES:
            yield f"{flag}=false"
        elif value is not None and value is not False:
            yield f"{flag}={value}"


def run(command: str, subject: str, **flags: object) -> dict[str, Any]:
    """Runs a command with --json, and returns what it printed. Its progress goes to stderr."""
    # A bot that is a script runs with this Python, even if its environment is not activated.
    path = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    messages = []
    with tempfile.TemporaryFile() as stdout:
        with subprocess.Popen(
            [binary(), command, "--json", *arguments(flags), "--", subject],
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            try:
                for line in process.stderr or ():
                    messages.append(line)
                    sys.stderr.write(line)
            except BaseException:
                # A notebook interrupts only its kernel.
                process.terminate()
                process.communicate()
                raise
        stdout.seek(0)
        output = stdout.read()
    if process.returncode not in (0, 1) or not output:
        raise RuntimeError(f"tilejudge {command} failed:\n{''.join(messages).strip()}")
    document: dict[str, Any] = json.loads(output)
    return document


def generate(game: str, generator: str, seed: int, count: int) -> list[str]:
    """The tokens that a generator deals."""
    try:
        return list(run("generate", game, generator=generator, seed=seed, count=count)["tokens"])
    except RuntimeError as error:
        raise ValueError(error) from None
