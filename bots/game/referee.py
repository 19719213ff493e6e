"""The talk with the referee. You can leave this file alone. What you print goes to stderr."""

from __future__ import annotations

import json
import random
import sys
from collections.abc import Callable, Iterable
from typing import Any, Protocol

Message = dict[str, Any]


class Illegal(Exception):
    """Raise it from `play` for a move that breaks a rule. `cells` are (row, column)."""

    def __init__(self, rule: str, message: str, cells: Iterable[tuple[int, int]] = ()) -> None:
        super().__init__(message)
        self.answer = {"illegal": {"rule": rule, "message": message, "cells": list(cells)}}


class Game(Protocol):
    score: int

    def view(self) -> Message: ...
    def board(self) -> list[str] | None: ...
    def play(self, move: Message) -> None: ...
    def over(self) -> str | None: ...
    def facts(self) -> Message: ...


class Move(dict[str, Any]):
    """A bot's move, or an object in it. Reading a field that it lacks makes the move illegal."""

    def __missing__(self, name: str) -> Any:
        raise Illegal("malformed", f"the move has no `{name}`")


def whole_number(move: Message, name: str) -> int:
    """A field of a move, which is illegal unless that field is a whole number."""
    value = move[name] if isinstance(move, dict) else None
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise Illegal("malformed", f"`{name}` must be a whole number")


def serve(new_game: Callable[[random.Random, str, Message], Game]) -> None:
    """Answers the referee until it closes stdin. Each `start` makes a new game."""
    referee, sys.stdout = sys.stdout, sys.stderr
    read = json.JSONDecoder(object_hook=Move, parse_int=_number).decode
    write = json.JSONEncoder(separators=(",", ":")).encode
    for line in sys.stdin.buffer:
        message = read(line.decode())
        try:
            if message["type"] == "start":
                rng = random.Random(int(message["seed"]))
                game = new_game(rng, message["generator"], json.loads(line)["parameters"])
            else:
                game.play(message["move"])
            answer = {"score": game.score, "view": game.view(), "board": game.board()}
            if reason := game.over():
                answer |= {"over": reason, "facts": game.facts()}
        except Illegal as illegal:
            answer = dict(illegal.answer)
        referee.write(write(answer) + "\n")
        referee.flush()


def _number(digits: str) -> int | float:
    """Python refuses to read an integer of thousands of digits."""
    return int(digits) if len(digits) < 100 else float(digits)
