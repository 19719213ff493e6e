"""Step 3: destroy a tile that is in the way, when the longer route pays for it."""

import step2
from game import play
from rules import SIDE, TILES, Move, State
from step1 import Route


def can_destroy(state: State, x: int, y: int) -> bool:
    return state.broken_rule(Move("destroy", x, y)) is None


class Bot(step2.Bot):
    def tiles_for(self, state: State, route: Route) -> str:
        x, y, _ = route.end
        if (x, y) not in route.tiles and can_destroy(state, x, y):
            return TILES
        return super().tiles_for(state, route)

    def dump(self, state: State, route: Route) -> Move:
        """On a full grid, makes room for the next tile, if the route gains enough by it."""
        move = super().dump(state, route)
        if (
            move.action == "wait"
            and route.value - value_of_waiting(state) > state.rules.destroy_cost
        ):
            for y in range(SIDE):
                for x in range(SIDE):
                    if (x, y) not in route.tiles and can_destroy(state, x, y):
                        return Move("destroy", x, y)
        return move


def value_of_waiting(state: State) -> int:
    """The points still to come if no more tiles are placed."""
    end = state
    while not end.is_over:
        end = end.after(Move("wait"))
    return end.score - state.score


if __name__ == "__main__":
    play(Bot().choose_move)
