"""Step 1: plan a route for the ooze, so that tiles can be laid ahead of the pipe."""

from typing import NamedTuple

from game import Turn, play
from rules import EMPTY, TILES, Move, Spot, State, flow

UNSEEN = 0.85  # a guess at the chance that a tile not in the queue comes in time
HOPELESS = 0.01  # a route is dropped when its chance falls below this

Cell = tuple[int, int]


class Route(NamedTuple):
    """A plan for the ooze, from where it is now."""

    end: Spot  # where the ooze goes after the route
    actions_left: int  # until it does
    tiles: dict[Cell, str]  # the tile in each cell of the route, in the ooze's order
    missing: str = ""  # those that are still to be placed
    destroys: int = 0  # how many wrong tiles are in their way
    chance: float = 1.0  # that every missing tile comes in time
    value: float = 0.0  # the points to expect


class Bot:
    beam_width = 15  # how many routes are kept at each length

    def choose_move(self, turn: Turn) -> Move:
        """Puts the tile on the first cell of the route that needs it, if there is one."""
        state = turn.state
        route = self.plan(state)
        for (x, y), tile in route.tiles.items():
            if tile == state.queue[0] != state.at(x, y):
                return Move("place" if state.at(x, y) == EMPTY else "destroy", x, y)
        return self.dump(state, route)

    def dump(self, state: State, route: Route) -> Move:
        """Puts a useless tile off the route, and as far out as it can."""

        def remoteness(move: Move) -> tuple[bool, int]:
            return (move.x, move.y) not in route.tiles, (move.x - 3) ** 2 + (move.y - 3) ** 2

        return max(state.placements(), key=remoteness, default=Move("wait"))

    def plan(self, state: State) -> Route:
        """A beam search: extends the best few routes by one cell at a time."""
        best = Route(state.ooze, state.ooze_in, {})
        beam = [best]
        while beam:
            longer = [
                extended
                for route in beam
                for tile in self.tiles_for(state, route)
                if (extended := self.extend(state, route, tile))
            ]
            longer.sort(key=lambda route: route.value, reverse=True)
            if longer and longer[0].value >= best.value:
                best = longer[0]
            beam = longer[: self.beam_width]
        return best

    def tiles_for(self, state: State, route: Route) -> str:
        """The tiles that the route's next cell could hold."""
        x, y, _ = route.end
        held = route.tiles.get((x, y), state.at(x, y))
        return TILES if held == EMPTY else held

    def extend(self, state: State, route: Route, tile: str) -> Route | None:
        """The route, one cell longer, with `tile` in that cell."""
        beyond = flow(tile, route.end)
        if beyond is None:
            return None
        (x, y, _), actions_left, tiles, missing, destroys, chance, value = route
        if (x, y) in tiles or state.flooded[y][x] != "0":
            value += chance * state.rules.crossing_bonus
        elif tile != state.at(x, y):
            if state.at(x, y) != EMPTY:
                destroys += 1
                value -= chance * state.rules.destroy_cost
            missing += tile
            chance *= self.chance(state, tile, missing.count(tile), actions_left, destroys)
        if chance < HOPELESS:
            return None
        value += chance * state.rules.entry_points
        actions_left += state.rules.flow_period
        return Route(beyond, actions_left, tiles | {(x, y): tile}, missing, destroys, chance, value)

    def chance(self, state: State, tile: str, count: int, actions: int, destroys: int) -> float:
        """The chance that the route's missing `tile` number `count` comes within `actions`."""
        return 1.0 if state.queue[:actions].count(tile) >= count else UNSEEN


if __name__ == "__main__":
    play(Bot().choose_move)
