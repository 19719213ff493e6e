"""Steps a second, beside other libraries' environments, in one run.

    pip install '.[gymnasium]' envpool open_spiel
    python python/benches/speed.py [search] [environments] [threads]

The two sides of a ratio take turns, and each figure is the median of its rounds. docs/python.md
gives the method.
"""

from __future__ import annotations

import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import pyspiel

import tilejudge

PIPES, CITY = "tilejudge/PipeDream-v0", "tilejudge/Pentocity-v0"
BATCH = 256
ROUNDS = 9
RNG = np.random.default_rng(1)

# Does some steps, and returns how many.
Work = Callable[[], int]


def legal(mask: Any) -> int:
    """A legal action. In Pentocity it is a placement if there is one, as those cost the most."""
    placements = np.flatnonzero(mask[: 4 * 50 * 50])
    return int(RNG.choice(placements)) if len(placements) else len(mask) - 1


def single(name: str, steps: int) -> Work:
    env = gymnasium.make(name)
    actions: list[int] = []
    _, info = env.reset(seed=1)
    for _ in range(steps):
        mask = info.get("action_mask", np.ones(2))
        actions.append(legal(mask))
        _, _, is_over, is_cut, info = env.step(actions[-1])
        if is_over or is_cut:
            _, info = env.reset()

    def work() -> int:
        env.reset(seed=1)
        for action in actions:
            _, _, is_over, is_cut, _ = env.step(action)
            if is_over or is_cut:
                env.reset()
        return steps

    return work


def batch(name: str, steps: int, threads: int = 1, size: int = BATCH) -> Work:
    envs: Any = gymnasium.make_vec(name, num_envs=size, num_threads=threads)
    envs.reset(seed=1)
    actions = []
    for _ in range(steps):
        actions.append(np.array([legal(mask) for mask in envs.action_masks()]))
        envs.step(actions[-1])

    def work() -> int:
        envs.reset(seed=1)
        for each in actions:
            envs.step(each)
            envs.action_masks()
        return steps * size

    return work


def pool(name: str, steps: int) -> Work:
    import envpool

    envs = envpool.make(name, env_type="gymnasium", num_envs=BATCH, num_threads=1)
    actions = [np.array([envs.action_space.sample() for _ in range(BATCH)]) for _ in range(steps)]
    envs.reset()

    def work() -> int:
        for each in actions:
            envs.step(each)
        return steps * BATCH

    return work


def copy_and_play(steps: int) -> Work:
    game, move = tilejudge.Game("pipedream", seed=1), {"action": "place", "x": 6, "y": 6}
    for x in range(6):
        game.play({"action": "place", "x": x, "y": 0})

    def work() -> int:
        for _ in range(steps):
            game.copy().play(move)
        return steps

    return work


def clone_and_apply(steps: int) -> Work:
    state = pyspiel.load_game("connect_four").new_initial_state()
    for column in range(6):
        state.apply_action(column)

    def work() -> int:
        for _ in range(steps):
            state.clone().apply_action(6)
        return steps

    return work


def random_games(name: str, games: int) -> Work:
    def work() -> int:
        steps = 0
        for seed in range(games):
            game = tilejudge.Game(name, seed)
            while not game.over:
                game.play(random.choice(game.legal_actions()))
                steps += 1
        return steps

    return work


def random_spiel_games(name: str, games: int) -> Work:
    """The same loop. A chance node counts as a step too, which favours the peer."""
    kind = pyspiel.load_game(name)

    def work() -> int:
        steps = 0
        for _ in range(games):
            state = kind.new_initial_state()
            while not state.is_terminal():
                state.apply_action(random.choice(state.legal_actions()))
                steps += 1
        return steps

    return work


def rollouts(games: int) -> Work:
    game = tilejudge.Game("pipedream", seed=1)

    def work() -> int:
        for seed in range(games):
            game.rollout(seed)
        return games * 9  # No game is shorter.

    return work


def report(
    title: str, ours: Work, peer: Work, clock: Callable[[], float] = time.process_time
) -> None:
    def speed(work: Work) -> float:
        started = clock()
        return work() / (clock() - started)

    rounds = [(speed(ours), speed(peer)) for _ in range(ROUNDS)]
    fast, slow = (statistics.median(side) for side in zip(*rounds))
    print(f"{title:<58}{fast:>12,.0f}{slow:>12,.0f}{fast / slow:>7.2f}", flush=True)


def threads() -> None:
    for title, name, steps, size in [
        ("Pentocity batch", CITY, 60, BATCH),
        ("Pipe Dream batch of 2,048", PIPES, 30, 2048),
    ]:
        two, one = (batch(name, steps, count, size) for count in (2, 1))
        report(f"{title}: two threads, against one", two, one, time.perf_counter)


def search() -> None:
    pipes = random_games("pipedream", 5000)
    report("Random Pipe Dream, against OpenSpiel's 2048", pipes, random_spiel_games("2048", 100))
    report(
        "Random Pentocity, against OpenSpiel's 19 x 19 go",
        random_games("pentocity", 40),
        random_spiel_games("go(board_size=19)", 20),
    )
    report("Pipe Dream's rollout, against its loop in Python", rollouts(50_000), pipes)
    report(
        "copy().play(move), against OpenSpiel's connect_four",
        copy_and_play(100_000),
        clone_and_apply(100_000),
    )


def environments() -> None:
    report(
        "Pipe Dream, against Gymnasium's CartPole-v1",
        single(PIPES, 20_000),
        single("CartPole-v1", 10_000),
    )
    report(
        "Pipe Dream batch, against EnvPool's CartPole-v1",
        batch(PIPES, 300),
        pool("CartPole-v1", 100),
    )
    report("Pentocity batch, against EnvPool's Tetris-v0", batch(CITY, 200), pool("Tetris-v0", 20))


def main() -> None:
    print(f"{'steps a second':<58}{'ours':>12}{'the peer':>12}{'ratio':>7}")
    for part in (threads, search, environments):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
        # Threads that start from now on inherit the one core.
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


if __name__ == "__main__":
    main()
