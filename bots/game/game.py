"""The rules: place each piece on the board, and clear rows and columns to make room."""

from __future__ import annotations

import random
from functools import cache
from typing import Any

from referee import Illegal, serve, whole_number

Cells = list[tuple[int, int]]

SMALL = ["o", "oo", "o/o", "III", "I/I/I", "LL/L.", "LL/.L", "L./LL", ".L/LL", "##/##"]
LARGE = ["IIII", "I/I/I/I", "LLL/L../L..", "..L/..L/LLL", "###/###", "##/##/##"]
PIECES = {"uniform": SMALL + LARGE, "large": SMALL + LARGE * 3}
EMPTY = "."


@cache
def cells_of(piece: str) -> Cells:
    rows = enumerate(piece.split("/"))
    return [(row, col) for row, text in rows for col, mark in enumerate(text) if mark != EMPTY]


class Game:
    def __init__(self, rng: random.Random, generator: str, parameters: dict[str, Any]) -> None:
        self.width, self.height = parameters["width"], parameters["height"]
        self.grid = [[EMPTY] * self.width for _ in range(self.height)]
        # The whole deal is drawn first, so that every bot gets the same pieces.
        self.deal = [rng.choice(PIECES[generator]) for _ in range(parameters["pieces"])]
        self.score = self.lines = 0

    def view(self) -> dict[str, Any]:
        """What the bot is sent on each turn."""
        piece, *following = [cells_of(piece) for piece in self.deal[:3]] or [[]]
        moves = [{"row": row, "col": col} for row, col in self.places()] if piece else []
        return {"grid": self.board(), "piece": piece, "next": following, "moves": moves}

    def board(self) -> list[str]:
        """What people see in a replay."""
        return ["".join(row) for row in self.grid]

    def play(self, move: dict[str, Any]) -> None:
        """Makes the bot's move, or raises Illegal."""
        cells = self.cells_at(whole_number(move, "row"), whole_number(move, "col"))
        if outside := [cell for cell in cells if not self.is_inside(cell)]:
            raise Illegal("off_board", "the piece sticks out of the board", outside)
        if taken := [cell for cell in cells if not self.is_free(cell)]:
            raise Illegal("overlap", "the piece covers a cell that is taken", taken)
        mark = self.deal.pop(0).strip("./")[0]
        for row, col in cells:
            self.grid[row][col] = mark
        cleared = self.clear_lines()
        self.score += len(cells) + 10 * cleared * cleared
        self.lines += cleared

    def over(self) -> str | None:
        """Why the game is over, if it is."""
        if not self.deal:
            return "all_placed"
        return None if self.places() else "no_room"

    def facts(self) -> dict[str, Any]:
        """Figures that explain the score, for facts.csv."""
        return {"lines": self.lines, "pieces_left": len(self.deal)}

    def places(self) -> Cells:
        """Where the piece's top left corner can go."""
        spots = ((row, col) for row in range(self.height) for col in range(self.width))
        return [spot for spot in spots if all(map(self.is_free, self.cells_at(*spot)))]

    def cells_at(self, top: int, left: int) -> Cells:
        return [(top + row, left + col) for row, col in cells_of(self.deal[0])]

    def is_inside(self, cell: tuple[int, int]) -> bool:
        return 0 <= cell[0] < self.height and 0 <= cell[1] < self.width

    def is_free(self, cell: tuple[int, int]) -> bool:
        return self.is_inside(cell) and self.grid[cell[0]][cell[1]] == EMPTY

    def clear_lines(self) -> int:
        rows = [row for row in range(self.height) if EMPTY not in self.grid[row]]
        cols = [col for col in range(self.width) if all(row[col] != EMPTY for row in self.grid)]
        for row in range(self.height):
            for col in range(self.width):
                if row in rows or col in cols:
                    self.grid[row][col] = EMPTY
        return len(rows) + len(cols)


if __name__ == "__main__":
    serve(Game)
