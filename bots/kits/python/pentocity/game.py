"""Pentocity's turns and moves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from protocol import Message, Status, serve

SIDE = 50

Cell = tuple[int, int]  # (row, column), from (0, 0) at the top left


@dataclass
class Turn:
    status: Status
    rejections: int  # the third ends the game
    is_factory: bool  # if not, the request is a residence
    shape: str  # its name, such as "Lm" or "3x4"
    rotations: list[list[Cell]]  # its orientations, each sorted and at the origin
    board: list[str]  # board[row][column] is one of . R F # (road) W P


@dataclass
class Move:
    action: str  # "place" or "reject"
    cells: list[Cell] = field(default_factory=list)  # the building, on the land
    road: list[Cell] = field(default_factory=list)
    water: list[Cell] = field(default_factory=list)
    park: list[Cell] = field(default_factory=list)
    note: str | None = None  # shown in the log and the replay


def play(choose_move: Callable[[Turn], Move]) -> None:
    serve("pentocity", lambda status, turn: vars(choose_move(_read(status, turn))))


def _read(status: Status, turn: Message) -> Turn:
    request = turn["request"]
    return Turn(
        status=status,
        rejections=turn["rejections"],
        is_factory=request["kind"] == "factory",
        shape=request["shape"],
        rotations=[[(r, c) for r, c in cells] for cells in request["rotations"]],
        board=turn["board"],
    )
