"""Pentocity and Pipe Dream in process, and the referee's tournaments from Python.

Importing this loads none of numpy, Gymnasium and pandas, so a bot starts quickly.
"""

from __future__ import annotations

from collections.abc import Sequence as _Sequence

from . import _registration
from ._native import Actions, Bot, Game, IllegalMove
from ._runs import compare, demonstrations, results, tournament
from ._serving import serve

__all__ = [
    "Actions",
    "Bot",
    "Game",
    "IllegalMove",
    "bot",
    "compare",
    "demonstrations",
    "results",
    "serve",
    "tournament",
]


def bot(name: str, effort: int | None = None) -> Bot:
    """The built-in bot of this name. Only `planner` takes an effort."""
    return Bot(name, effort)


_Sequence.register(Actions)
_registration.register_on_import()
