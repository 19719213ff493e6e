"""Step 3: earn the bonuses, with ponds and fields that several residences share."""

from collections.abc import Iterator
from dataclasses import replace

import step2
from game import play
from rules import PARK, WATER, Cells, Move, State, border, neighbours
from step1 import Trial

FINALISTS = 2  # how many of the best places are tried with a pond and a field
AMENITY_CELL = -0.9  # each new cell of water or park
OPEN_SHORE = 0.1  # each side of it where a later residence could stand


def lines(trial: Trial, symbol: str) -> Iterator[Cells]:
    """Straight lines out from the building that make a pond or field, or join one."""
    for row, col in trial.open_sides(trial.move.cells):
        for down, right in neighbours((0, 0)):
            line: Cells = ()
            while trial.is_empty(cell := (row + down * len(line), col + right * len(line))):
                line += (cell,)
                if len(line) == 4 or trial.state.touches([cell], symbol):
                    yield line
                    break


class Bot(step2.Bot):
    def best_moves(self, state: State) -> list[Move]:
        moves = super().best_moves(state)[:FINALISTS]
        if state.request.is_factory:
            return moves
        return self.ranked(state, [self.with_amenities(state, move) for move in moves])

    def with_amenities(self, state: State, move: Move) -> Move:
        ponds = [replace(move, water=line) for line in set(lines(Trial(state, move), WATER))]
        move = self.ranked(state, [move, *ponds])[0]
        fields = [replace(move, park=line) for line in set(lines(Trial(state, move), PARK))]
        return self.ranked(state, [move, *fields])[0]

    def value(self, trial: Trial) -> float:
        state, move = trial.state, trial.move
        amenities = [*move.water, *move.park]
        value = AMENITY_CELL * len(amenities) + OPEN_SHORE * len(trial.open_sides(amenities))
        if not state.request.is_factory:
            # This bot lays no water that is not a pond, and no park that is not a field.
            beside = {state.at(cell) for cell in border(move.cells)}
            value += state.rules.pond_bonus * bool(move.water or WATER in beside)
            value += state.rules.field_bonus * bool(move.park or PARK in beside)
        return super().value(trial) + value


if __name__ == "__main__":
    play(Bot().choose_move)
