"""The talk with the referee. Once it begins, everything you print goes to stderr."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TextIO

Message = dict[str, Any]


@dataclass
class Status:
    """What a turn says in every game."""

    turn: int  # 1 when a game begins; under --reuse, this process then plays another
    time_left_ms: int | None  # None if there is no limit
    error: str | None  # why the last move was refused, if it was
    bot_seed: int  # seed your random choices with it, and a game can be repeated


def read_status(start: Message, turn: Message) -> Status:
    error = turn.get("error", {}).get("message")
    return Status(turn["turn"], turn["time_left_ms"], error, start["bot_seed"])


def serve(game: str, answer: Callable[[Message, Message], Message]) -> None:
    """Plays until the referee is done, calling `answer(start, turn)` on each turn."""
    take_stdout()
    start: Message = {}
    for line in sys.stdin.buffer:
        message = json.loads(line) if line.strip() else {}
        kind = message.get("type")
        if kind == "start":
            start = message
            if start["game"] != game:
                sys.exit(f"this bot plays {game}, but the game is {start['game']}")
            _send({"action": "ready", "reuse": True} if start.get("reuse") else {"action": "ready"})
        elif kind == "turn":
            _send(answer(start, message))
        elif kind == "end" and not start.get("reuse"):
            return


@cache
def take_stdout() -> TextIO:
    """Keeps the real stdout for the referee, and points the usual one at stderr."""
    referee = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return referee


def _send(answer: Message) -> None:
    print(_ENCODER.encode(answer), file=take_stdout(), flush=True)


def _plain(value: Any) -> Any:
    """What JSON can hold of a set, or of a number or array from NumPy or PyTorch."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return dict(value) if isinstance(value, Mapping) else list(value)
    # The referee drops a metric or a mark that it cannot use, so an odd one must not stop the bot.
    return float(value) if hasattr(value, "__float__") else repr(value)


_ENCODER = json.JSONEncoder(default=_plain, skipkeys=True)
