"""Sets of cells as bits, and the search for roads.

Cells are numbered row by row, inside a margin that is not land. A step from one cell to another
is then the same number everywhere, and a step off the land ends in the margin:

     0  1  2  3  4     margin
     5  6  7  8  9     6, 7 and 8 are the first row of a land of side 3
    10 11 12 13 14
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import compress

Bits = int  # a set of cells: bit n stands for the cell numbered n
_Cells = tuple[tuple[int, int], ...]

_NO_ROAD = 10**6  # longer than any road
_NEARBY_SEARCHES = 16  # about as costly as one search of the whole land, which serves all the rest
_AS_BYTES = bytes.maketrans(b"01", b"\0\1")


class Land:
    def __init__(self, board: Iterable[str]) -> None:
        rows = list(board)
        self.side = len(rows)
        self.width = self.side + 2
        self.cells = _numbered_cells(self.side)  # the cell that has each number
        margin = " " * (self.width + 1)
        self._symbols = (margin + "  ".join(rows) + margin).encode()
        self._holding: dict[str, Bits] = {}

    def number(self, row: int, col: int) -> int:
        """Every cell off the land has the number 0."""
        is_on_land = 0 <= row < self.side and 0 <= col < self.side
        return (row + 1) * self.width + col + 1 if is_on_land else 0

    def holding(self, symbol: str) -> Bits:
        if symbol not in self._holding:
            digits = self._symbols.translate(_picking(symbol, b"0", b"1"))
            self._holding[symbol] = int(digits[::-1], 2)  # a number's highest digit comes first
        return self._holding[symbol]

    def cells_holding(self, symbol: str) -> list[tuple[int, int]]:
        """Row by row, from the top left."""
        return list(compress(self.cells, self._symbols.translate(_picking(symbol, b"\0", b"\1"))))

    def edge(self, rings: int) -> Bits:
        """The outermost `rings` rings of the land."""
        return _square(self.side, 0) & ~_square(self.side, rings)

    def beside(self, bits: Bits) -> Bits:
        """The cells that are beside one of these."""
        return bits << self.width | bits << 1 | bits >> 1 | bits >> self.width

    def flags(self, bits: Bits) -> bytes:
        """1 or 0 for each cell's number. Reading one of these is quicker than reading a bit."""
        return f"{bits:0{len(self.cells)}b}".encode()[::-1].translate(_AS_BYTES)


class Roads:
    """Finds the shortest new roads, which begin on one of `starts` and run over `free` cells."""

    def __init__(self, land: Land, starts: Bits, free: Bits) -> None:
        self._land, self._starts, self._free = land, starts & free, free
        self._asked = 0

    def shortest(self, origin: int, steps: list[int]) -> _Cells | None:
        """The shortest road that ends one of the steps away from `origin`. The first wins a tie."""
        self._asked += 1
        if self._asked > _NEARBY_SEARCHES:
            lengths, roads = self._everywhere
        elif nearby := self._nearby(origin, steps):
            lengths, roads = self._search(nearby)
        else:
            return None
        end, least = 0, _NO_ROAD
        for step in steps:
            if lengths[origin + step] < least:
                end = origin + step
                least = lengths[end]
        return roads.get(end)

    @cached_property
    def _everywhere(self) -> tuple[list[int], dict[int, _Cells]]:
        return self._search(self._free)

    def _nearby(self, origin: int, steps: list[int]) -> Bits:
        """Spreads from a road's possible ends until it meets a start. Empty if it never does."""
        area = sum({1 << int(origin + step) for step in steps}) & self._free
        while not area & self._starts:
            wider = area | self._land.beside(area) & self._free
            if wider == area:
                return 0
            area = wider
        return area

    def _search(self, area: Bits) -> tuple[list[int], dict[int, _Cells]]:
        """A breadth-first search, which gives the length and the road for each cell of the area."""
        cells, width, is_free = self._land.cells, self._land.width, self._land.flags(area)
        queue = list(_numbers(self._starts & area))
        lengths = [_NO_ROAD] * len(cells)
        roads: dict[int, _Cells] = {}
        for start in queue:
            lengths[start], roads[start] = 1, (cells[start],)
        for end in queue:
            for step in (end - width, end - 1, end + 1, end + width):
                if is_free[step] and lengths[step] == _NO_ROAD:
                    lengths[step], roads[step] = lengths[end] + 1, roads[end] + (cells[step],)
                    queue.append(step)
        return lengths, roads


def _picking(symbol: str, no: bytes, yes: bytes) -> bytes:
    """A table for bytes.translate, which turns the symbol into `yes` and all else into `no`."""
    return no * ord(symbol) + yes + no * (255 - ord(symbol))


def _numbers(bits: Bits) -> Iterator[int]:
    """From the lowest."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


@cache
def _numbered_cells(side: int) -> list[tuple[int, int]]:
    return [(row, col) for row in range(-1, side + 1) for col in range(-1, side + 1)]


@cache
def _square(side: int, inset: int) -> Bits:
    """The land, less its outermost `inset` rings."""
    inside = range(inset + 1, side + 1 - inset)
    row = sum(1 << col for col in inside)
    return sum(row << n * (side + 2) for n in inside)
