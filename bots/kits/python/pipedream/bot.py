"""A Pipe Dream bot. Change choose_move."""

from __future__ import annotations

from game import SIDE, Move, Spot, Turn, play

# Each pipe: its tile, and the two sides that it joins.
PIPES = [
    ("+", "up", "down"),
    ("+", "left", "right"),
    ("|", "up", "down"),
    ("-", "left", "right"),
    ("q", "left", "up"),
    ("e", "up", "right"),
    ("c", "right", "down"),
    ("z", "down", "left"),
]


def choose_move(turn: Turn) -> Move:
    """Extends the pipe if the tile leaves it room to grow, and else dumps the tile."""
    end = pipe_end(turn.board, turn.ooze)
    if at(turn.board, end) == " ":
        after = flow(turn.queue[0], end)
        last_chance = end == turn.ooze and turn.ooze_in == 1
        if after and (last_chance or at(turn.board, pipe_end(turn.board, after)) == " "):
            return Move("place", end.x, end.y)
    return dump(turn.board, end)


def dump(board: list[str], end: Spot) -> Move:
    """Puts the tile on the empty cell that is farthest from the end of the pipe."""
    best, farthest = Move("wait"), 0
    for y in range(SIDE):
        for x in range(SIDE):
            distance = abs(x - end.x) + abs(y - end.y)
            if board[y][x] == " " and distance > farthest:
                best, farthest = Move("place", x, y), distance
    return best


def pipe_end(board: list[str], spot: Spot) -> Spot:
    """Where ooze that starts at this spot would spill."""
    while after := flow(at(board, spot), spot):
        spot = after
    return spot


def flow(tile: str, spot: Spot) -> Spot | None:
    """Where this tile, at this spot, sends the ooze; None if it is closed on that side."""
    for pipe, one, other in PIPES:
        if pipe == tile and spot.side in (one, other):
            return leave(spot, other if spot.side == one else one)
    return None


def leave(spot: Spot, side: str) -> Spot:
    if side == "up":
        return Spot(spot.x, spot.y - 1, "down")
    if side == "down":
        return Spot(spot.x, spot.y + 1, "up")
    if side == "left":
        return Spot(spot.x - 1, spot.y, "right")
    return Spot(spot.x + 1, spot.y, "left")


def at(board: list[str], spot: Spot) -> str:
    """What a cell holds, with # for one off the grid."""
    return board[spot.y][spot.x] if 0 <= spot.x < SIDE and 0 <= spot.y < SIDE else "#"


if __name__ == "__main__":
    play(choose_move)
