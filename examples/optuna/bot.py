"""A small Pipe Dream bot with a parameter to tune.

    python bot.py LEAST_ROOM

It extends the pipe with a tile that fits, and dumps any other far away. A tile that fits is
dumped too if the pipe would then end with fewer than LEAST_ROOM empty cells within two steps:
too low and the bot runs into walls, too high and the ooze catches it up.
"""

import sys

import tilejudge

Cell = tuple[int, int]

UP, DOWN, LEFT, RIGHT = (0, -1), (0, 1), (-1, 0), (1, 0)
# For each tile, the heading on the way in and the heading on the way out.
TURNS: dict[str, dict[Cell, Cell]] = {
    "+": {UP: UP, DOWN: DOWN, LEFT: LEFT, RIGHT: RIGHT},
    "|": {UP: UP, DOWN: DOWN},
    "-": {LEFT: LEFT, RIGHT: RIGHT},
    "q": {RIGHT: UP, DOWN: LEFT},
    "e": {DOWN: RIGHT, LEFT: UP},
    "c": {LEFT: DOWN, UP: RIGHT},
    "z": {UP: LEFT, RIGHT: DOWN},
}


def follow(board: dict[Cell, str]) -> tuple[Cell, Cell]:
    """The cell at which the pipe from the source ends, and its heading there."""
    cell, heading = (3, 2), UP
    while heading in TURNS.get(board.get(cell, ""), {}):
        heading = TURNS[board[cell]][heading]
        cell = (cell[0] + heading[0], cell[1] + heading[1])
    return cell, heading


def distance(a: Cell, b: Cell) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def choose(game: tilejudge.Game, least_room: int) -> dict[str, object]:
    rows, tile = game.turn["board"], game.turn["queue"][0]
    board = {(x, y): char for y, row in enumerate(rows) for x, char in enumerate(row)}
    empty = [cell for cell, char in board.items() if char == " "]
    if not empty:
        return {"action": "wait"}
    end, heading = follow(board)
    x, y = max(empty, key=lambda cell: distance(cell, end))
    if end in empty and heading in TURNS[tile]:
        new_end, _ = follow(board | {end: tile})
        room = sum(distance(cell, new_end) <= 2 for cell in empty if cell != end)
        if (room if new_end in empty else 0) >= least_room:
            x, y = end
    return {"action": "place", "x": x, "y": y}


if __name__ == "__main__":
    tilejudge.serve(lambda game: choose(game, int(sys.argv[1])))
