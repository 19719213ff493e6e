"""Reads the game's turns, and sends its moves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from protocol import Message, Status, read_status, serve

Move = dict[str, Any]


@dataclass
class Turn:
    status: Status
    view: Message  # the fields that the game shows you, and the score
    parameters: Message  # the game's settings, which a variant may change


def play(choose_move: Callable[[Turn], Move]) -> None:
    def answer(start: Message, turn: Message) -> Message:
        return choose_move(Turn(read_status(start, turn), turn, start.get("parameters", {})))

    serve("{game}", answer)
