"""The rules of Pentocity. A State never changes: `after` and `imagine` return a new one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, reduce
from operator import or_
from typing import Literal, NamedTuple

from land import Bits, Land, Roads

Cell = tuple[int, int]  # (row, column), from (0, 0) at the top left
Cells = tuple[Cell, ...]

EMPTY, RESIDENCE, FACTORY, ROAD, WATER, PARK = ".", "R", "F", "#", "W", "P"
OFF_LAND = " "


@dataclass(frozen=True)
class Rules:
    """The standard rules, unless a variant changes them."""

    base: str = "standard"  # or "columbia-2016"
    side: int = 50
    rejections: int = 3  # this many end the game
    pond_bonus: int = 2
    field_bonus: int = 2
    ring_road: bool = True  # whether the road round the land serves buildings on the edge


@dataclass(frozen=True)
class Request:
    """A building to place. REQUESTS has them all, by name."""

    shape: str  # its name, such as "Lm" or "3x4"
    is_factory: bool  # if not, it is a residence
    rotations: tuple[Cells, ...]  # its orientations, each sorted and at the origin


@dataclass(frozen=True, init=False)
class Move:
    """To add water or park to one, use dataclasses.replace(move, water=...)."""

    action: Literal["place", "reject"]
    cells: Sequence[Cell] = ()  # the building, on the land
    road: Sequence[Cell] = ()
    water: Sequence[Cell] = ()
    park: Sequence[Cell] = ()
    note: str | None = None  # shown in the log and the replay
    # The replay charts {"nodes": 120}, and draws [{"cells": [(row, column)], "color": "red"}].
    metrics: Mapping[str, float] | None = field(default=None, compare=False)
    marks: Sequence[Mapping[str, object]] | None = field(default=None, compare=False)

    def __init__(
        self,
        action: Literal["place", "reject"],
        cells: Sequence[Cell] = (),
        road: Sequence[Cell] = (),
        water: Sequence[Cell] = (),
        park: Sequence[Cell] = (),
        note: str | None = None,
        metrics: Mapping[str, float] | None = None,
        marks: Sequence[Mapping[str, object]] | None = None,
    ) -> None:
        # A frozen dataclass's own __init__ is slow, and a search makes thousands of moves.
        own = self.__dict__
        own["action"], own["cells"], own["road"] = action, cells, road
        own["water"], own["park"] = water, park
        own["note"], own["metrics"], own["marks"] = note, metrics, marks


@dataclass(frozen=True)
class State:
    rules: Rules
    request: Request
    board: tuple[str, ...]  # board[row][column] is one of . R F # (road) W P
    score: int = 0
    rejections: int = 0

    @staticmethod
    def start(rules: Rules, request: Request) -> State:
        """A new game, to play without the referee."""
        return State(rules, request, (EMPTY * rules.side,) * rules.side)

    @property
    def is_over(self) -> bool:
        return self.rejections >= self.rules.rejections

    def at(self, cell: Cell) -> str:
        """What a cell holds, or OFF_LAND."""
        row, col = cell
        side = self.rules.side
        return self.board[row][col] if 0 <= row < side and 0 <= col < side else OFF_LAND

    def empty_cells(self) -> list[Cell]:
        """Row by row, from the top left."""
        return self._land.cells_holding(EMPTY)

    def touches(self, cells: Iterable[Cell], symbol: str) -> bool:
        """Whether any of the cells is beside one that holds `symbol`."""
        return any(self.at(other) == symbol for cell in cells for other in neighbours(cell))

    def is_pond(self, cell: Cell) -> bool:
        return self._is_in_group(cell, WATER)

    def is_field(self, cell: Cell) -> bool:
        return self._is_in_group(cell, PARK)

    def placements(self, spots: Iterable[Cell] | None = None) -> Iterator[Move]:
        """Every legal place for the request, each with its shortest road and no water or park.

        Give `spots` to put the building's first cell only there, and in that order.
        """
        if self.is_over:
            return
        land, numbered = self._land, self._land.cells
        allowed = land.holding(EMPTY) & ~land.beside(land.holding(self._unwelcome))
        served = land.beside(land.holding(ROAD)) | land.edge(self._served_rings)
        rotations = [_fit(land, cells, allowed, served) for cells in self.request.rotations]
        any_fits = land.flags(reduce(or_, (rotation.fits for rotation in rotations)))
        for row, col in self.empty_cells() if spots is None else spots:
            spot = land.number(row, col)
            if not any_fits[spot]:
                continue
            bit = 1 << int(spot)
            for steps, steps_to_border, fits, has_road in rotations:
                if not fits & bit:
                    continue
                cells = tuple([numbered[spot + step] for step in steps])
                if has_road & bit:
                    yield Move("place", cells)
                elif road := self._clear_of(cells, self._roads.shortest(spot, steps_to_border)):
                    yield Move("place", cells, road)

    def shortest_road(self, building: Sequence[Cell]) -> Cells | None:
        """The fewest new road cells that serve a building not yet placed, or None if none do."""
        if self._has_road(building):
            return ()
        cells = tuple((row, col) for row, col in building)
        return self._clear_of(cells, self._shortest_to(cells, self._roads))

    def broken_rule(self, move: Move) -> str | None:
        """The name of the first rule that the move breaks, or None if it is legal."""
        if self.is_over:
            return "game_over"
        if move.action == "reject":
            return None
        if _at_origin(move.cells) not in self.request.rotations:
            return "wrong_shape"
        named = [*move.cells, *move.road, *move.water, *move.park]
        symbols = {self.at(cell) for cell in named}
        if OFF_LAND in symbols:
            return "out_of_bounds"
        if symbols != {EMPTY} or len(_as_set(named)) < len(named):
            return "occupied"
        road = _as_set(move.road)
        if _flood(filter(self._joins_road, road), lambda cell: cell in road) != road:
            return "road_disconnected"
        if self.touches(move.cells, self._unwelcome):
            return "factory_beside_residence"
        if road.isdisjoint(border(move.cells)) and not self._has_road(move.cells):
            return "no_road"
        return None

    def points(self, move: Move) -> int:
        """What the move would earn: 0 if it is illegal."""
        return 0 if self.broken_rule(move) else self._play(move).score - self.score

    def after(self, move: Move) -> State:
        """The state after a legal move. The request stays the same until you imagine another."""
        if rule := self.broken_rule(move):
            raise ValueError(f"the move breaks the rule {rule}")
        return self._play(move)

    def imagine(self, request: Request) -> State:
        """The same land with another request, such as REQUESTS["3x4"]."""
        return replace(self, request=request)

    def _play(self, move: Move) -> State:
        if move.action == "reject":
            return replace(self, rejections=self.rejections + 1)
        board = list(self.board)
        building = FACTORY if self.request.is_factory else RESIDENCE
        layers = {building: move.cells, ROAD: move.road, WATER: move.water, PARK: move.park}
        for symbol, cells in layers.items():
            for row, col in cells:
                board[row] = board[row][:col] + symbol + board[row][col + 1 :]
        built = replace(self, board=tuple(board))
        points = len(move.cells)
        if not self.request.is_factory or self.rules.base == "columbia-2016":
            around = border(move.cells)
            points += self.rules.pond_bonus if any(map(built.is_pond, around)) else 0
            points += self.rules.field_bonus if any(map(built.is_field, around)) else 0
        return replace(built, score=self.score + points)

    def _is_in_group(self, cell: Cell, symbol: str) -> bool:
        return self.at(cell) == symbol and len(_flood([cell], lambda c: self.at(c) == symbol)) >= 4

    @property
    def _unwelcome(self) -> str:
        """The kind of building that the request may not stand beside."""
        return RESIDENCE if self.request.is_factory else FACTORY

    @property
    def _served_rings(self) -> int:
        """How many of the outermost rings the road round the land serves."""
        if not self.rules.ring_road:
            return 0
        return 2 if self.rules.base == "columbia-2016" else 1

    def _depth(self, cell: Cell) -> int:
        """How far a cell is from the edge: 0 on the outermost ring."""
        row, col = cell
        return min(row, col, self.rules.side - 1 - row, self.rules.side - 1 - col)

    def _has_road(self, building: Sequence[Cell]) -> bool:
        rings = self._served_rings
        is_on_edge = any(self._depth(cell) < rings for cell in building)
        return (self.rules.ring_road and is_on_edge) or self.touches(building, ROAD)

    def _joins_road(self, cell: Cell) -> bool:
        return self._depth(cell) == 0 or self.touches([cell], ROAD)

    @cached_property
    def _land(self) -> Land:
        return Land(self.board)

    @cached_property
    def _roads(self) -> Roads:
        return self._find_roads(avoid=())

    def _find_roads(self, avoid: Iterable[Cell]) -> Roads:
        land = self._land
        free = land.holding(EMPTY)
        for row, col in avoid:
            free &= ~(1 << int(land.number(row, col)))
        return Roads(land, land.beside(land.holding(ROAD)) | land.edge(1), free)

    def _shortest_to(self, building: Cells, roads: Roads) -> Cells | None:
        return roads.shortest(0, [self._land.number(*cell) for cell in border(building)])

    def _clear_of(self, building: Cells, road: Cells | None) -> Cells | None:
        """A shortest road runs under its building only if it begins there. It is then redone."""
        if road and road[0] in building:
            return self._shortest_to(building, self._find_roads(avoid=building))
        return road


def neighbours(cell: Cell) -> Cells:
    row, col = cell
    return (row - 1, col), (row, col - 1), (row, col + 1), (row + 1, col)


def border(cells: Sequence[Cell]) -> list[Cell]:
    """The cells beside a group, each once. Some may be off the land."""
    inside = _as_set(cells)
    around = dict.fromkeys(other for cell in cells for other in neighbours(cell))
    return [cell for cell in around if cell not in inside]


def _as_set(cells: Iterable[Cell]) -> set[Cell]:
    return {(row, col) for row, col in cells}  # also of lists, or the rows of an array


class _Rotation(NamedTuple):
    """One orientation of a request. A spot is where its first cell goes."""

    steps: list[int]  # from the spot to each of its cells
    steps_to_border: list[int]
    fits: Bits  # the spots where it is on empty land, and clashes with nothing
    has_road: Bits  # the spots where it needs no new road


def _fit(land: Land, rotation: Cells, allowed: Bits, served: Bits) -> _Rotation:
    """Tries an orientation on every spot at once."""
    steps, steps_to_border = _steps(rotation, land.width)
    fits, has_road = allowed, served
    for step in steps:
        fits &= allowed >> step
        has_road |= served >> step
    return _Rotation(steps, steps_to_border, fits, has_road)


@cache
def _steps(rotation: Cells, width: int) -> tuple[list[int], list[int]]:
    """What to add to the first cell's number to get each cell's, and each border cell's."""
    top, left = rotation[0]
    steps = [(row - top) * width + col - left for row, col in (*rotation, *border(rotation))]
    return steps[: len(rotation)], steps[len(rotation) :]


def _flood(starts: Iterable[Cell], belongs: Callable[[Cell], bool]) -> set[Cell]:
    """The starts, and all that joins them through cells that belong."""
    frontier = list(starts)
    seen = set(frontier)
    for cell in frontier:
        for step in neighbours(cell):
            if step not in seen and belongs(step):
                seen.add(step)
                frontier.append(step)
    return seen


def _at_origin(cells: Sequence[Cell]) -> Cells:
    top = min((row for row, _ in cells), default=0)
    left = min((col for _, col in cells), default=0)
    return tuple(sorted((row - top, col - left) for row, col in cells))


def _request(shape: str, is_factory: bool, rows: list[str]) -> Request:
    cells = tuple((r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark == "#")
    rotations = []
    while cells not in rotations:
        rotations.append(cells)
        cells = _at_origin([(col, -row) for row, col in cells])
    return Request(shape, is_factory, tuple(rotations))


# Each residence's name, then its rows.
_PENTOMINOES = """
    F .## ##. .#.,  Fm ##. .## .#.,  I # # # # #,    L #. #. #. ##,   Lm .# .# .# ##,
    N .# .# ## #.,  Nm #. #. ## .#,  P ## ## #.,     Pm ## ## .#,     T ### .#. .#.,
    U #.# ###,      V #.. #.. ###,   W #.. ##. .##,  X .#. ### .#.,   Y .# ## .# .#,
    Ym #. ## #. #., Z ##. .#. .##,   Zm .## .#. ##.
"""

RESIDENCES = [_request(n, False, rows) for n, *rows in map(str.split, _PENTOMINOES.split(","))]
FACTORIES = [_request(f"{r}x{c}", True, ["#" * c] * r) for r in range(1, 6) for c in range(1, 6)]
REQUESTS = {request.shape: request for request in RESIDENCES + FACTORIES}
