"""Reads Pentocity's turns, and sends its moves."""

from collections.abc import Callable
from dataclasses import dataclass

from protocol import Message, Status, read_status, serve
from rules import REQUESTS, Move, Rules, State


@dataclass
class Turn:
    status: Status
    state: State


def play(choose_move: Callable[[Turn], Move]) -> None:
    def answer(start: Message, turn: Message) -> Message:
        move = choose_move(Turn(read_status(start, turn), read_state(start, turn)))
        return {name: value for name, value in vars(move).items() if value is not None}

    serve("pentocity", answer)


def read_state(start: Message, turn: Message) -> State:
    known = {key: value for key, value in start.get("parameters", {}).items() if key in vars(Rules)}
    return State(
        rules=Rules(base=start["rules"].split(":")[0], **known),
        request=REQUESTS[turn["request"]["shape"]],
        board=tuple(turn["board"]),
        score=turn["score"],
        rejections=turn["rejections"],
    )
