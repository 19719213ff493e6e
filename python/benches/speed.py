"""Steps a second, beside other libraries' environments, in one run.

    pip install '.[gymnasium]' envpool open_spiel
    python python/benches/speed.py

Every environment takes random legal actions that were drawn beforehand, so only its own work is
timed. The two sides of a ratio take turns, and each figure is the median of its rounds.
"""

from __future__ import annotations

import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import envpool
import gymnasium
import numpy as np
import pyspiel

import tilejudge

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


def speed(work: Work) -> float:
    started = time.perf_counter()
    return work() / (time.perf_counter() - started)


def report(title: str, ours: Work, peer: Work) -> None:
    rounds = [(speed(ours), speed(peer)) for _ in range(ROUNDS)]
    fast, slow = (statistics.median(side) for side in zip(*rounds))
    print(f"{title:<58}{fast:>12,.0f}{slow:>12,.0f}{fast / slow:>7.1f}", flush=True)


def main() -> None:
    pipes, city = "tilejudge/PipeDream-v0", "tilejudge/Pentocity-v0"
    print(f"{'steps a second':<58}{'ours':>12}{'the peer':>12}{'ratio':>7}")
    report("Pentocity batch: two threads, against one", batch(city, 60, 2), batch(city, 60))
    report(
        "Pipe Dream batch of 2,048: two threads, against one",
        batch(pipes, 30, 2, 2048),
        batch(pipes, 30, 1, 2048),
    )
    # Threads that start from now on inherit the one core.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    report(
        "Pipe Dream, against Gymnasium's CartPole-v1",
        single(pipes, 20_000),
        single("CartPole-v1", 10_000),
    )
    report(
        "Pipe Dream batch, against EnvPool's CartPole-v1",
        batch(pipes, 300),
        pool("CartPole-v1", 100),
    )
    report("Pentocity batch, against EnvPool's Tetris-v0", batch(city, 200), pool("Tetris-v0", 20))
    report(
        "copy().play(move), against OpenSpiel's connect_four",
        copy_and_play(100_000),
        clone_and_apply(100_000),
    )


if __name__ == "__main__":
    main()
