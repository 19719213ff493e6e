"""A Pentocity bot. Change choose_move; rules.py has what a state can tell you."""

from game import Turn, play
from rules import Move


def choose_move(turn: Turn) -> Move:
    """Takes the first place that fits: residences from the top, factories from the bottom."""
    state = turn.state
    spots = state.empty_cells()
    if state.request.is_factory:
        spots.reverse()
    return next(state.placements(spots), Move("reject"))


if __name__ == "__main__":
    play(choose_move)
