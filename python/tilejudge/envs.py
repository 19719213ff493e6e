"""The Gymnasium environments. docs/python.md lists their planes and actions."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Union

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from . import _rendering
from ._native import Batch, Environment, Game

Generator = Union[str, "os.PathLike[str]", Sequence[str]]
Observation = NDArray[np.uint8]
Info = dict[str, Any]

METADATA = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}


def _spaces(native: Environment | Batch) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
    shape, actions = native.spaces()
    return gymnasium.spaces.Box(0, 1, tuple(shape), np.uint8), gymnasium.spaces.Discrete(actions)


def _checked(render_mode: str | None) -> str | None:
    if render_mode not in (None, "ansi", "rgb_array"):
        raise ValueError(f"unknown render_mode {render_mode!r}: choose ansi or rgb_array")
    return render_mode


def _render(mode: str | None, game: Game, observation: Observation) -> Any:
    return game.ansi() if mode == "ansi" else _rendering.PAINTERS[game.name](observation)


class Env(gymnasium.Env[Observation, int], EzPickle):
    """One game at a time. `reset(seed=n)` deals what the referee deals for the seed `n`."""

    metadata = METADATA

    def __init__(
        self,
        game: str,
        generator: Generator = "uniform",
        rules: str = "standard",
        render_mode: str | None = None,
    ) -> None:
        EzPickle.__init__(self, game, generator, rules, render_mode)
        self.render_mode = _checked(render_mode)
        self._native = Environment(game, generator, rules)
        self.observation_space, self.action_space = _spaces(self._native)
        self._mask = self._native.observe()[1]
        self._followed = self.np_random

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        if seed is None and self.np_random is not self._followed:
            # The caller has set a generator of their own.
            seed = int(self.np_random.integers(10**15))
        self._followed = self.np_random
        observation, self._mask, _, _ = self._native.reset(seed)
        return observation, {"action_mask": self._mask}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, Info]:
        observation, self._mask, reward, is_over = self._native.step(action)
        return observation, reward, is_over, False, {"action_mask": self._mask}

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now."""
        return self._mask

    @property
    def game(self) -> Game:
        """A copy of the game so far."""
        return self._native.game()

    def render(self) -> Any:
        return self.render_mode and _render(self.render_mode, self.game, self._native.observe()[0])


class VectorEnv(gymnasium.vector.VectorEnv[Observation, Any, NDArray[Any]], EzPickle):
    """Many games, stepped in one native call. One that has ended is reset by the next step."""

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        generator: Generator = "uniform",
        rules: str = "standard",
        render_mode: str | None = None,
        num_threads: int = 1,
    ) -> None:
        EzPickle.__init__(self, game, num_envs, generator, rules, render_mode, num_threads)
        self.num_envs, self.render_mode = num_envs, _checked(render_mode)
        self._native = Batch(game, generator, rules, num_envs, num_threads)
        self._everyone = np.ones(num_envs, bool)
        self.single_observation_space, self.single_action_space = _spaces(self._native)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._observations, self._masks, _, _ = self._native.reset(
            [None] * num_envs, [False] * num_envs
        )

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """The seed `n` gives the games `n`, `n + 1` and so on; a list gives each its own."""
        if isinstance(seed, np.integer):
            seed = int(seed)
        if seed is None or isinstance(seed, int):
            super().reset(seed=seed)
            seed = [None if seed is None else seed + index for index in range(self.num_envs)]
        chosen = list((options or {}).get("reset_mask", [True] * self.num_envs))
        self._observations, self._masks, _, _ = self._native.reset(seed, chosen)
        return self._observations, self._info()

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        actions = np.asarray(actions)
        if actions.ndim != 1 or actions.dtype.kind not in "iu":
            raise ValueError(f"actions must be {self.num_envs} whole numbers, one for each game")
        stepped = self._native.step(actions.astype(np.int64, copy=False))
        self._observations, self._masks, rewards, are_over = stepped
        return self._observations, rewards, are_over, np.zeros(self.num_envs, bool), self._info()

    def _info(self) -> Info:
        return {"action_mask": self._masks, "_action_mask": self._everyone.copy()}

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now, a row for each game."""
        return self._masks

    @property
    def games(self) -> list[Game]:
        """Copies of the games so far."""
        return self._native.games()

    def render(self) -> Any:
        pairs = zip(self.games, self._observations)
        return self.render_mode and tuple(_render(self.render_mode, *pair) for pair in pairs)
