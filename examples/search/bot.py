"""Plays Pipe Dream by Monte Carlo tree search.

tilejudge compare pipedream --bot examples/search/bot.py --bot greedy
"""

from __future__ import annotations

import math
from collections import defaultdict

import tilejudge

SIMULATIONS = 500
EXPLORATION = 8.0  # In points: the benefit of the doubt that a rarely tried action gets.
EXPAND_AFTER = 30  # A position joins the tree once `greedy` has played it out this often.


class Node:
    """What the simulations have found out about one position."""

    def __init__(self) -> None:
        self.rollouts = 0
        self.visits: dict[int, int] = defaultdict(int)
        self.means: dict[int, float] = defaultdict(float)

    def select(self, game: tilejudge.Game) -> int:
        """Each action once, and then the action with the highest upper bound (UCB1)."""
        actions, visits, means = game.legal_actions(), self.visits, self.means
        if len(visits) < len(actions):
            return actions[len(visits)]
        doubt = EXPLORATION * math.sqrt(math.log(sum(visits.values())))
        return max(visits, key=lambda action: means[action] + doubt / math.sqrt(visits[action]))


def simulate(game: tilejudge.Game, tree: dict[bytes, Node]) -> int:
    """Walks down the tree, plays the game out, and credits the score to each action on the way."""
    node = tree[game.key()]
    action = node.select(game)
    node.visits[action] += 1
    # Every action meets the same futures in the same order, so that luck cancels out.
    seed = node.visits[action]
    game = game.redeal(seed)
    game.play(action)
    child = tree[game.key()]
    child.rollouts += 1
    if game.over or child.rollouts <= EXPAND_AFTER:
        score = game.rollout(seed, bot="greedy")
    else:
        score = simulate(game, tree)
    node.means[action] += (score - node.means[action]) / node.visits[action]
    return score


def choose(game: tilejudge.Game) -> dict[str, object]:
    tree: dict[bytes, Node] = defaultdict(Node)
    for _ in range(SIMULATIONS):
        simulate(game, tree)
    root = tree[game.key()]
    best = max(root.visits, key=lambda action: (root.visits[action], root.means[action]))
    return {**game.move(best), "metrics": {"expected": root.means[best], "nodes": len(tree)}}


if __name__ == "__main__":
    tilejudge.serve(choose)
