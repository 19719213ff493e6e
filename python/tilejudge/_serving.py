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
    generator: str | os.PathLike[str] = "uniform",
) -> None:
    """Plays as a bot on stdin and stdout, until the referee is done.

    Give `choose(game) -> move`, or `policy(observation, mask) -> action` as trained in the
    environment. A move is an action number, or a dict, which may have `note`, `metrics` and
    `marks`. The game's unseen items are made up as `generator` might deal them after the items
    seen so far. From now on, prints go to stderr.
    """
    import json

    if (choose is None) == (policy is None):
        raise TypeError("give either a function of the game, or policy=a function of observations")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    if policy:
        # This loads numpy, which must not be charged to the first move.
        Game("pipedream", seed=0).observation()

    answer: object
    game: Game | None
    with answers:
        for line in filter(str.strip, sys.stdin):
            message = json.loads(line)
            if message["type"] == "start":
                start, game = message, None
                if start["game"] not in ("pentocity", "pipedream"):
                    sys.exit("serve plays only built-in games: use `tilejudge new BOT --game DIR`")
                answer = {"action": "ready", **({"reuse": True} if start.get("reuse") else {})}
            elif message["type"] == "turn":
                settings = start["bot_seed"], generator, start["rules"]
                game = (
                    game._next_turn(line)
                    if game
                    else Game.from_turn(start["game"], line, *settings)
                )
                move = choose(game.copy()) if choose else policy and game.move_of(policy)
                answer = _answer(game, move)
            else:
                continue
            print(json.dumps(answer, default=_plain), file=answers)


def _answer(game: Game, move: Any) -> object:
    if hasattr(move, "__index__"):
        return game.move(move)
    if not isinstance(move, dict):
        return move
    return {
        key: _harmless(value) if key in ("metrics", "marks") else value
        for key, value in move.items()
    }


def _harmless(value: Any, depth: int = 6) -> object:
    """The value as JSON, with null for any part that is not. It must never cost the game."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    if isinstance(value, (str, int)):
        return value
    if depth and isinstance(value, dict):
        return {str(key): _harmless(item, depth - 1) for key, item in value.items()}
    if depth and isinstance(value, (list, tuple, set, frozenset)):
        return [_harmless(item, depth - 1) for item in value]
    return None


def _plain(value: Any) -> object:
    """numpy's numbers and arrays, and sets of cells, as JSON."""
    return value.tolist() if hasattr(value, "tolist") else list(value)
