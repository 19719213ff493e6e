"""Trains a Pipe Dream policy with MaskablePPO, then enters it in a tournament on fresh seeds.

pip install '.[gymnasium,pandas]' sb3-contrib
python examples/ppo/train.py [--minutes 15]
"""

import argparse
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from network import Policy
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import tilejudge


def make_env() -> gymnasium.Env[Any, Any]:
    env = gymnasium.make("tilejudge/PipeDream-v0")
    return gymnasium.wrappers.TransformReward(env, lambda points: float(points) / 10)


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a Pipe Dream policy.")
    parser.add_argument("--minutes", type=float, default=15, help="how long to train")
    parser.add_argument("--model", type=Path, default=Path("policy.pt"), help="where to save it")
    args = parser.parse_args()

    started = time.monotonic()

    def time_left() -> float:
        """As a share of the whole."""
        return max(0, 1 - (time.monotonic() - started) / (60 * float(args.minutes)))

    model = MaskablePPO(
        Policy,
        make_vec_env(make_env, n_envs=128, seed=10**9),
        learning_rate=lambda _: 3e-3 * time_left(),
        n_steps=32,
        batch_size=512,
        n_epochs=2,
        gae_lambda=0.85,
        ent_coef=0.01,
        seed=10**9,
    )
    while time_left() > 0:
        model.learn(50_000, reset_num_timesteps=False)
        score = 10 * np.mean([game["r"] for game in model.ep_info_buffer or []])
        print(f"{model.num_timesteps:>10,} steps: mean score {score:.1f}", flush=True)
    torch.save(model.policy.mlp_extractor.state_dict(), args.model)

    bot = f'python "{Path(__file__).with_name("bot.py").resolve()}" "{args.model.resolve()}"'
    bots = {"ppo": bot, "greedy": "greedy"}
    table = tilejudge.tournament(
        "pipedream", bots, seeds=range(1, 1001), reuse=True, start_time="60s"
    )
    print(table.groupby("bot")["score"].agg(["mean", "sem"]).round(1))


if __name__ == "__main__":
    main()
