"""Pipe Dream's turns and moves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from protocol import Message, Status, serve

SIDE = 7


@dataclass
class Spot:
    """A cell, which may be off the grid, and the side by which the ooze enters it."""

    x: int
    y: int
    side: str  # "up", "down", "left" or "right"


@dataclass
class Turn:
    status: Status
    time: int
    queue: list[str]  # five tiles of + | - q e c z, the current one first
    board: list[str]  # board[y][x] is a tile, a space, or ' for the source
    flooded: list[str]  # flooded[y][x] is a digit: how often ooze has entered the cell
    ooze: Spot  # where the ooze goes next
    ooze_in: int  # the actions left before it does


@dataclass
class Move:
    action: str  # "place", "destroy" or "wait"
    x: int = 0
    y: int = 0
    note: str | None = None  # shown in the log and the replay


def play(choose_move: Callable[[Turn], Move]) -> None:
    serve("pipedream", lambda status, turn: vars(choose_move(_read(status, turn))))


def _read(status: Status, turn: Message) -> Turn:
    ooze = turn["ooze"]
    return Turn(
        status=status,
        time=turn["time"],
        queue=turn["queue"],
        board=turn["board"],
        flooded=turn["flooded"],
        ooze=Spot(ooze["x"], ooze["y"], ooze["from"]),
        ooze_in=ooze["in"],
    )
