"""Step 1: compare many places, and take the one that fits best."""

from collections.abc import Iterable
from itertools import islice

from game import Turn, play
from rules import EMPTY, Cell, Move, State, neighbours

PLACES = 200  # how many are compared

# What a move does to the land, in points.
OPEN_SIDE = -0.5  # each side of the building that faces an empty cell
ROW = -0.1  # each row between the building and its kind's end of the land


class Trial:
    """The land as a move would leave it. This is much cheaper than state.after(move)."""

    def __init__(self, state: State, move: Move) -> None:
        self.state = state
        self.move = move
        self.laid = {*move.cells, *move.road, *move.water, *move.park}

    def is_empty(self, cell: Cell) -> bool:
        return cell not in self.laid and self.state.at(cell) == EMPTY

    def open_sides(self, cells: Iterable[Cell]) -> list[Cell]:
        """The empty cell that each side of `cells` faces, if it faces one."""
        return [other for cell in cells for other in neighbours(cell) if self.is_empty(other)]


class Bot:
    def choose_move(self, turn: Turn) -> Move:
        moves = self.best_moves(turn.state)
        return moves[0] if moves else Move("reject")

    def best_moves(self, state: State) -> list[Move]:
        """Residences fill the land from the top, and factories from the bottom."""
        spots = state.empty_cells()
        if state.request.is_factory:
            spots.reverse()
        return self.ranked(state, islice(state.placements(spots), PLACES))

    def ranked(self, state: State, moves: Iterable[Move]) -> list[Move]:
        return sorted(moves, key=lambda move: self.value(Trial(state, move)), reverse=True)

    def value(self, trial: Trial) -> float:
        building = trial.move.cells
        row = sum(row for row, _ in building) / len(building)
        depth = trial.state.rules.side - row if trial.state.request.is_factory else row
        return OPEN_SIDE * len(trial.open_sides(building)) + ROW * depth


if __name__ == "__main__":
    play(Bot().choose_move)
