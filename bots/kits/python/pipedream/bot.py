"""A Pipe Dream bot. Change choose_move; rules.py has what a state can tell you."""

from game import Turn, play
from rules import EMPTY, Move, flow


def choose_move(turn: Turn) -> Move:
    """Extends the pipe if the tile leaves it room to grow, and else dumps the tile far away."""
    state = turn.state
    end = state.pipe_end(state.ooze)
    beyond = flow(state.queue[0], end)
    if beyond and state.at(end.x, end.y) == EMPTY:
        new_end = state.pipe_end(beyond)
        last_chance = end == state.ooze and state.ooze_in == 1
        if last_chance or state.at(new_end.x, new_end.y) == EMPTY:
            return Move("place", end.x, end.y)

    def distance(move: Move) -> int:
        return abs(move.x - end.x) + abs(move.y - end.y)

    return max(filter(distance, state.placements()), key=distance, default=Move("wait"))


if __name__ == "__main__":
    play(choose_move)
