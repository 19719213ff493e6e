"""A bot for {game}. Change choose_move; the game's README says what a move must hold."""

from game import Move, Turn, play


def choose_move(turn: Turn) -> Move:
    """Plays the first of the turn's `moves`, if the game lists them."""
    moves = turn.view.get("moves")
    if isinstance(moves, list) and moves and isinstance(moves[0], dict):
        return moves[0]
    print("choose_move has no move for this turn:", turn.view)
    return {}


if __name__ == "__main__":
    play(choose_move)
