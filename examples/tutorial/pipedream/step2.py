"""Step 2: work out the chance that a tile comes before the time or the grid runs out."""

from functools import cache
from math import comb

import step1
from game import play
from rules import EMPTY, State

SPARE_DRAWS = 2  # a route may count on this many tiles after the grid is full


@cache
def at_least(count: int, draws: int) -> float:
    """The chance that `draws` random tiles hold at least `count` of one kind."""
    ways = sum(comb(draws, hits) * 6 ** (draws - hits) for hits in range(count, draws + 1))
    return float(ways / 7**draws)


class Bot(step1.Bot):
    def chance(self, state: State, tile: str, count: int, actions: int, destroys: int) -> float:
        # A tile is drawn only when one is placed, which takes an action and an empty cell.
        room = "".join(state.board).count(EMPTY) + destroys + SPARE_DRAWS
        draws = max(min(actions - destroys, room), 0)
        unseen = count - state.queue[:draws].count(tile)
        if unseen <= 0:
            return 1.0
        later = draws - len(state.queue)
        # The route's chance already allows for one fewer of this tile.
        return at_least(unseen, later) / at_least(unseen - 1, later) if unseen <= later else 0.0


if __name__ == "__main__":
    play(Bot().choose_move)
