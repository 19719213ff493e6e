"""The Gymnasium environments. docs/python.md lists their planes and actions."""

from __future__ import annotations

import copy
import os
from collections.abc import Sequence
from typing import Any, Union

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from . import _rendering
from ._native import Batch, Environment, Game

Generator = Union[str, "os.PathLike[str]", Sequence[str]]
Observation = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Info = dict[str, Any]

# Gymnasium's `sample` takes only this type of mask.
INT8 = np.dtype(np.int8)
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


class _NativeGames:
    """What both environments share: the choice of generator and rules, and copying."""

    _native: Any
    np_random: np.random.Generator

    def _open(self, game: str, generator: Generator, rules: str, *batch: int) -> None:
        self._name, self._batch = game, batch
        self._usual = self._settings = {"generator": copy.copy(generator), "rules": rules}
        self._native = self._new_native(self._settings)

    def _new_native(self, settings: Info) -> Any:
        kind: Any = Batch if self._batch else Environment
        return kind(self._name, settings["generator"], settings["rules"], *self._batch)

    def _settings_for(self, options: Info) -> Info:
        for key in options.keys() - self._usual.keys():
            known = "generator, rules" + (", reset_mask" if self._batch else "")
            raise ValueError(f"unknown option {key!r}: choose from {known}")
        return copy.deepcopy({**self._usual, **options})

    def _change_settings(self, settings: Info) -> None:
        native = self._new_native(settings)
        if native.spaces() != self._native.spaces():
            raise ValueError(
                f"the rules {settings['rules']} change the observations and actions: "
                "make another environment for them"
            )
        self._native, self._settings = native, settings

    def _draw_seed(self) -> int:
        return int(self.np_random.integers(10**15))

    def __getstate__(self) -> Info:
        return {**self.__dict__, "_native": self._native.save()}

    def __setstate__(self, state: Info) -> None:
        self.__dict__.update(state)
        self._native = self._new_native(self._settings)
        self._native.restore(state["_native"])

    def __copy__(self) -> Any:
        return copy.deepcopy(self)


class Env(gymnasium.Env[Observation, int], _NativeGames):
    """One game at a time. `reset(seed=n)` deals what the referee deals for the seed `n`."""

    metadata = METADATA

    def __init__(
        self,
        game: str,
        generator: Generator = "uniform",
        rules: str = "standard",
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = _checked(render_mode)
        self._open(game, generator, rules)
        self.observation_space, self.action_space = _spaces(self._native)
        self._mask: Mask = self._native.observe()[1]
        self._followed = self.np_random

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """`options` may give another `generator` or `rules` for this game."""
        settings = self._settings_for(options) if options else self._usual
        is_change = settings != self._settings
        if is_change:
            self._change_settings(settings)
        super().reset(seed=seed)
        # The caller may have set a random generator of their own.
        if seed is None and (is_change or self.np_random is not self._followed):
            seed = self._draw_seed()
        self._followed = self.np_random
        observation, self._mask, _, _, _ = self._native.reset(seed)
        return observation, {"action_mask": self._mask.view(INT8)}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, Info]:
        observation, self._mask, reward, reason, is_masked = self._native.step(action)
        info: Info = {"action_mask": self._mask.view(INT8)}
        if is_masked:
            info["masked"] = True
        if reason:
            info["reason"] = reason
        return observation, reward, reason is not None, False, info

    def action_masks(self) -> Mask:
        """Which actions are legal now."""
        return self._mask

    @property
    def game(self) -> Game:
        """A copy of the game so far."""
        game: Game = self._native.game()
        return game

    def render(self) -> Any:
        return self.render_mode and _render(self.render_mode, self.game, self._native.observe()[0])


class _BatchActions(gymnasium.spaces.MultiDiscrete):
    """Takes a batch's masks as `info` has them. Gymnasium's own space wants a tuple."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(None if mask is None else tuple(mask), probability)


class VectorEnv(gymnasium.vector.VectorEnv[Observation, Any, NDArray[Any]], _NativeGames):
    """Many games, stepped in one native call. `autoreset_mode` says when one that ends is reset."""

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        generator: Generator = "uniform",
        rules: str = "standard",
        render_mode: str | None = None,
        num_threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        self.num_envs, self.render_mode = num_envs, _checked(render_mode)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**METADATA, "autoreset_mode": self.autoreset_mode}
        self._open(game, generator, rules, num_envs, num_threads)
        self._everyone = np.ones(num_envs, bool)
        self.single_observation_space, self.single_action_space = _spaces(self._native)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = _BatchActions([self._native.spaces()[1]] * num_envs)
        self._reset([None] * num_envs, [False] * num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """The seed `n` gives the games `n`, `n + 1` and so on; a list gives each its own.

        `options` may give another `generator` or `rules`, which last until a reset with no mask.
        """
        options = dict(options or {})
        is_whole = "reset_mask" not in options
        chosen = list(options.pop("reset_mask", self._everyone))
        settings = self._settings_for(options)
        is_change = settings != self._settings and (is_whole or bool(options))
        if is_change and not all(chosen):
            raise ValueError(
                "the games share one generator and rules: change them with no reset_mask"
            )
        if is_change:
            self._change_settings(settings)
        if isinstance(seed, np.integer):
            seed = int(seed)
        if seed is None or isinstance(seed, int):
            super().reset(seed=seed)
            seed = [None if seed is None else seed + index for index in range(self.num_envs)]
        elif any(each is not None for each in seed):
            self.np_random = np.random.default_rng([each for each in seed if each is not None])
        if is_change:
            seed = [self._draw_seed() if each is None else each for each in seed]
        return self._reset(seed, chosen)

    def _reset(self, seeds: Sequence[int | None], chosen: list[bool]) -> tuple[Observation, Info]:
        self._observations, self._masks, _, self._are_over, _, _ = self._native.reset(seeds, chosen)
        return self._observations, self._info()

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        actions = np.asarray(actions)
        if actions.ndim != 1 or actions.dtype.kind not in "iu":
            raise ValueError(f"actions must be {self.num_envs} whole numbers, one for each game")
        if self.autoreset_mode is AutoresetMode.DISABLED and self._are_over.any():
            raise RuntimeError("a game is over: reset it with options={'reset_mask': terminations}")
        stepped = self._native.step(actions.astype(np.int64, copy=False))
        self._observations, self._masks, rewards, are_over, reasons, are_masked = stepped
        self._are_over, info = are_over, self._info()
        if are_masked is not None:
            info["masked"], info["_masked"] = are_masked, are_masked.copy()
        if reasons is not None:
            info["reason"], info["_reason"] = reasons, are_over.copy()
            if self.autoreset_mode is AutoresetMode.SAME_STEP:
                info = self._reset_ended(are_over, info)
        return self._observations, rewards, are_over, np.zeros(self.num_envs, bool), info

    def _reset_ended(self, are_over: Mask, last: Info) -> Info:
        """Starts the next games at once. The ended games' part of `last` becomes `final_info`."""
        final_obs = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(are_over):
            final_obs[index] = self._observations[index].copy()
        _, info = self._reset([None] * self.num_envs, are_over.tolist())
        final = {**last, "_action_mask": are_over.copy()}
        if "masked" in last:
            for part, chosen in [(info, ~are_over), (final, are_over)]:
                part["masked"], part["_masked"] = last["masked"] & chosen, last["masked"] & chosen
        info.update(final_obs=final_obs, _final_obs=are_over.copy())
        return dict(info, final_info=final, _final_info=are_over.copy())

    def _info(self) -> Info:
        return {"action_mask": self._masks.view(INT8), "_action_mask": self._everyone.copy()}

    def action_masks(self) -> Mask:
        """Which actions are legal now, a row for each game."""
        masks: Mask = self._masks
        return masks

    @property
    def games(self) -> list[Game]:
        """Copies of the games so far."""
        return list(self._native.games())

    def render(self) -> Any:
        pairs = zip(self.games, self._observations)
        return self.render_mode and tuple(_render(self.render_mode, *pair) for pair in pairs)
