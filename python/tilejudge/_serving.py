"""The bot's side of the protocol, for a function or a policy."""

from __future__ import annotations

import os
import sys

from ._native import Game

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, SupportsIndex


def serve(
    choose: Callable[[Game], Any] | None = None,
    *,
    policy: Callable[[Any, Any], SupportsIndex] | None = None,
) -> None:
    """Plays as a bot on stdin and stdout, until the referee is done.

    Give `choose(game) -> move`, or `policy(observation, mask) -> action` as trained in the
    environment. The game's unseen items are imagined. From now on, prints go to stderr.
    """
    import json

    if (choose is None) == (policy is None):
        raise TypeError("give either a function of the game, or policy=a function of observations")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    answer: object
    with answers:
        for line in filter(str.strip, sys.stdin):
            message = json.loads(line)
            if message["type"] == "start":
                start = message
                answer = {"action": "ready", **({"reuse": True} if start.get("reuse") else {})}
            elif message["type"] == "turn":
                game = Game.from_turn(start["game"], line, start["bot_seed"], rules=start["rules"])
                answer = choose(game) if choose else policy and game.move_of(policy)
            else:
                continue
            print(json.dumps(answer, default=_plain), file=answers)


def _plain(value: Any) -> object:
    """numpy's numbers and arrays, and sets of cells, as JSON."""
    return value.tolist() if hasattr(value, "tolist") else list(value)
