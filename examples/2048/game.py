"""OpenSpiel's 2048 as a tilejudge game. It needs `pip install open_spiel`.

A turn has `tiles`, four rows of four numbers, and `legal`, the directions that move a tile.
A move is {"direction": "left"}.
"""

import json
import random
import sys
from typing import Any

import pyspiel  # type: ignore[import-not-found, unused-ignore]

GAME = pyspiel.load_game("2048")


def legal_moves(state: Any) -> dict[str, int]:
    return {state.action_to_string(action).lower(): action for action in state.legal_actions()}


def add_tiles(state: Any, rng: random.Random) -> None:
    """Settles OpenSpiel's chance nodes from the referee's seed."""
    while state.is_chance_node():
        actions, chances = zip(*state.chance_outcomes())
        state.apply_action(rng.choices(actions, chances)[0])


def describe(state: Any) -> dict[str, Any]:
    numbers = [int(tile) for tile in state.observation_tensor(0)]
    tiles = [numbers[start : start + 4] for start in range(0, 16, 4)]
    answer = {
        "score": int(state.returns()[0]),
        "view": {"tiles": tiles, "legal": list(legal_moves(state))},
        # A tile is drawn as its power of two.
        "board": ["".join(f"{t.bit_length() - 1:x}" if t else "." for t in row) for row in tiles],
    }
    if state.is_terminal():
        answer["over"] = "won" if max(numbers) >= 2048 else "no_move"
        answer["facts"] = {"largest_tile": max(numbers)}
    return answer


def play(state: Any, rng: random.Random, move: dict[str, Any]) -> dict[str, Any]:
    legal = legal_moves(state)
    action = legal.get(str(move.get("direction")))
    if action is None:
        message = f"`direction` must be one of {', '.join(legal)}"
        return {"illegal": {"rule": "no_slide", "message": message}}
    state.apply_action(action)
    add_tiles(state, rng)
    return describe(state)


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        state, rng = GAME.new_initial_state(), random.Random(int(message["seed"]))
        add_tiles(state, rng)
        print(json.dumps(describe(state)), flush=True)
    else:
        print(json.dumps(play(state, rng, message["move"])), flush=True)
