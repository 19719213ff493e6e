"""A Pentocity bot. Change choose_move."""

from __future__ import annotations

from collections import deque

from game import SIDE, Cell, Move, Turn, play


def choose_move(turn: Turn) -> Move:
    """Takes the first place that fits: residences from the top, factories from the bottom."""
    board = turn.board
    spots = [(r, c) for r in range(SIDE) for c in range(SIDE) if board[r][c] == "."]
    if turn.is_factory:
        spots.reverse()
    for row, col in spots:
        for rotation in turn.rotations:
            first_row, first_col = rotation[0]
            cells = [(row + r - first_row, col + c - first_col) for r, c in rotation]
            if fits(board, cells, turn.is_factory):
                road = shortest_road(board, cells)
                if road is not None:
                    return Move("place", cells, road)
    return Move("reject")


def fits(board: list[str], cells: list[Cell], is_factory: bool) -> bool:
    """Whether the cells are empty, with no factory beside a residence."""
    shunned = "R" if is_factory else "F"
    return all(at(board, cell) == "." for cell in cells) and not any(
        touches(board, cell, shunned) for cell in cells
    )


def shortest_road(board: list[str], building: list[Cell]) -> list[Cell] | None:
    """The fewest new road cells that give the building a road, or None if none do."""
    came_from: dict[Cell, Cell] = {cell: cell for cell in building}
    frontier = deque(building)
    while frontier:
        cell = frontier.popleft()
        if touches(board, cell, "#"):
            road = []
            while came_from[cell] != cell:
                road.append(cell)
                cell = came_from[cell]
            return road
        for step in neighbours(cell):
            if at(board, step) == "." and step not in came_from:
                came_from[step] = cell
                frontier.append(step)
    return None


def touches(board: list[str], cell: Cell, symbol: str) -> bool:
    return any(at(board, other) == symbol for other in neighbours(cell))


def at(board: list[str], cell: Cell) -> str:
    """What a cell holds. A road runs round the outside of the land."""
    row, col = cell
    return board[row][col] if 0 <= row < SIDE and 0 <= col < SIDE else "#"


def neighbours(cell: Cell) -> list[Cell]:
    row, col = cell
    return [(row - 1, col), (row, col - 1), (row, col + 1), (row + 1, col)]


if __name__ == "__main__":
    play(choose_move)
