"""The rules of Pipe Dream. A State never changes: `after` and `imagine` return a new one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

SIDE = 7
TILES = "+|-qecz"
EMPTY, SOURCE, OFF_GRID = " ", "'", "#"

Grid = tuple[str, ...]  # grid[y][x], from (0, 0) at the top left

# For each tile: the side by which ooze leaves, given the side by which it enters.
EXITS = {
    "+": {"up": "down", "down": "up", "left": "right", "right": "left"},
    "|": {"up": "down", "down": "up"},
    "-": {"left": "right", "right": "left"},
    "q": {"left": "up", "up": "left"},
    "e": {"up": "right", "right": "up"},
    "c": {"right": "down", "down": "right"},
    "z": {"down": "left", "left": "down"},
}
STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
OPPOSITE = EXITS["+"]


@dataclass(frozen=True)
class Rules:
    """The standard rules, unless a variant changes them."""

    first_flow: int = 9  # the time at which the ooze enters its first cell
    flow_period: int = 3  # the time between entries after that
    entry_points: int = 2
    crossing_bonus: int = 5  # on top, for the second pass through a cross
    destroy_cost: int = 3


class Spot(NamedTuple):
    """A cell, which may be off the grid, and the side by which the ooze enters it."""

    x: int
    y: int
    side: str  # "up", "down", "left" or "right"


@dataclass(frozen=True)
class Move:
    action: Literal["place", "destroy", "wait"]
    x: int = 0
    y: int = 0
    note: str | None = None  # shown in the log and the replay
    # The replay charts {"nodes": 120}, and draws [{"cells": [(row, column)], "color": "red"}].
    metrics: Mapping[str, float] | None = field(default=None, compare=False)
    marks: Sequence[Mapping[str, object]] | None = field(default=None, compare=False)


_PLACEMENTS = [Move("place", x, y) for y in range(SIDE) for x in range(SIDE)]


@dataclass(frozen=True)
class State:
    rules: Rules
    queue: str  # the tiles to come, the current one first; a turn shows five
    board: Grid  # a tile, EMPTY or SOURCE
    flooded: Grid  # a digit: how often ooze has entered the cell
    ooze: Spot  # where the ooze goes next
    ooze_in: int  # the actions left before it does
    time: int = 0
    score: int = 0
    end_reason: str | None = None

    @staticmethod
    def start(rules: Rules, queue: str) -> State:
        """A new game, to play without the referee."""
        board = _put((EMPTY * SIDE,) * SIDE, 3, 3, SOURCE)
        flooded = ("0" * SIDE,) * SIDE
        return State(rules, queue, board, flooded, Spot(3, 2, "down"), rules.first_flow)

    @property
    def is_over(self) -> bool:
        return self.end_reason is not None

    def at(self, x: int, y: int) -> str:
        """What a cell holds, or OFF_GRID."""
        return self.board[y][x] if 0 <= x < SIDE and 0 <= y < SIDE else OFF_GRID

    def pipe_end(self, spot: Spot) -> Spot:
        """Where ooze that starts at this spot would spill; on a closed loop, the spot itself."""
        end = spot
        while beyond := flow(self.at(end.x, end.y), end):
            end = beyond
            if end == spot:
                break
        return end

    def placements(self) -> list[Move]:
        """A move for each cell that can take the current tile, row by row."""
        if self.is_over or not self.queue:
            return []
        return [move for move in _PLACEMENTS if self.board[move.y][move.x] == EMPTY]

    def broken_rule(self, move: Move) -> str | None:
        """Why the move would only waste the turn, or None if it can be done."""
        if self.is_over:
            return "game_over"
        if move.action == "wait":
            return None
        symbol = self.at(move.x, move.y)
        if symbol == OFF_GRID:
            return "out_of_bounds"
        if move.action == "place":
            return None if symbol == EMPTY else "occupied"
        if symbol == SOURCE:
            return "source"
        if symbol == EMPTY:
            return "empty"
        return None if self.flooded[move.y][move.x] == "0" else "flooded"

    def points(self, move: Move) -> int:
        """What the move would earn, with any flow that follows it."""
        return self.after(move).score - self.score

    def after(self, move: Move) -> State:
        """The state one unit of time later. A placement leaves the queue one tile shorter."""
        if self.is_over:
            return self
        state = self if self.broken_rule(move) else self._act(move)
        state = replace(state, time=self.time + 1, ooze_in=self.ooze_in - 1)
        return state._flow() if state.ooze_in == 0 else state

    def imagine(self, tile: str) -> State:
        """The same state with one more of TILES at the end of the queue."""
        return replace(self, queue=self.queue + tile)

    def _act(self, move: Move) -> State:
        if move.action == "place":
            if not self.queue:
                raise ValueError("the queue is empty: imagine a tile first")
            board = _put(self.board, move.x, move.y, self.queue[0])
            return replace(self, board=board, queue=self.queue[1:])
        if move.action == "destroy":
            board = _put(self.board, move.x, move.y, EMPTY)
            return replace(self, board=board, score=self.score - self.rules.destroy_cost)
        return self

    def _flow(self) -> State:
        x, y, _ = self.ooze
        beyond = flow(self.at(x, y), self.ooze)
        if beyond is None:
            return replace(self, end_reason=self._why_it_spills())
        passes = int(self.flooded[y][x]) + 1
        points = self.rules.entry_points + (self.rules.crossing_bonus if passes == 2 else 0)
        return replace(
            self,
            flooded=_put(self.flooded, x, y, str(passes)),
            ooze=beyond,
            ooze_in=self.rules.flow_period,
            score=self.score + points,
        )

    def _why_it_spills(self) -> str:
        if "".join(self.flooded).count("0") == 1:  # only the source is dry
            return "grid_full"
        symbol = self.at(self.ooze.x, self.ooze.y)
        return {OFF_GRID: "off_grid", EMPTY: "no_pipe"}.get(symbol, "wrong_pipe")


def flow(tile: str, spot: Spot) -> Spot | None:
    """Where this tile, at this spot, sends the ooze; None if it is closed on that side."""
    side = EXITS.get(tile, {}).get(spot.side)
    if side is None:
        return None
    dx, dy = STEPS[side]
    return Spot(spot.x + dx, spot.y + dy, OPPOSITE[side])


def _put(grid: Grid, x: int, y: int, symbol: str) -> Grid:
    return (*grid[:y], grid[y][:x] + symbol + grid[y][x + 1 :], *grid[y + 1 :])
