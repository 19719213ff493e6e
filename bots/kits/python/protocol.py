"""The talk with the referee. Importing this sends everything you print to stderr."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Message = dict[str, Any]

_referee = os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(2, 1)
sys.stdout = sys.stderr


@dataclass
class Status:
    """What a turn says in every game."""

    turn: int
    score: int
    time_left_ms: int | None  # None if there is no limit
    error: str | None  # why the last move was refused, if it was
    rules: str
    bot_seed: int  # seed your random choices with it, and a game can be repeated


def serve(game: str, answer: Callable[[Status, Message], Message]) -> None:
    """Plays one game, calling `answer` on each turn."""
    start: Message = {}
    for line in sys.stdin.buffer:
        message = json.loads(line) if line.strip() else {}
        kind = message.get("type")
        if kind == "start":
            start = message
            if start["game"] != game:
                sys.exit(f"this bot plays {game}, but the game is {start['game']}")
            _send({"action": "ready"})
        elif kind == "turn":
            _send(answer(_read_status(start, message), message))
        elif kind == "end":
            return


def _read_status(start: Message, turn: Message) -> Status:
    return Status(
        turn=turn["turn"],
        score=turn["score"],
        time_left_ms=turn["time_left_ms"],
        error=turn.get("error", {}).get("message"),
        rules=start["rules"],
        bot_seed=start["bot_seed"],
    )


def _send(answer: Message) -> None:
    print(json.dumps(answer), file=_referee, flush=True)
