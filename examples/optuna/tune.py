"""Tunes the arguments of a C++ bot with Optuna, then tests the winner on fresh seeds.

pip install '.[pandas]' optuna
python examples/optuna/tune.py [--trials N] [--seeds N]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean, stdev

import optuna

import tilejudge

GAME = "pipedream"
SOURCE = Path(__file__).resolve().with_name("bot.cpp")
# A trial plays its seeds in this many batches, and may be pruned after each.
BATCHES = 4


def keep_bot() -> None:
    """Keeps the bot as the version `@bot`. A version is built once, however often it plays."""
    new = ["new", "bot", "--game", GAME, "--lang", "cpp"]
    subprocess.run([sys.executable, "-m", "tilejudge", *new], check=True, stdout=subprocess.DEVNULL)
    shutil.copy(SOURCE, "bot")
    tilejudge.tournament(GAME, "./bot", seeds=0, tag="bot")


def with_arguments(reach: int, least_room: int) -> str:
    return f"@bot {reach} {least_room}"


def mean_score(trial: optuna.Trial, seeds: int) -> float:
    bot = with_arguments(trial.suggest_int("reach", 1, 3), trial.suggest_int("least_room", 0, 12))
    scores: list[int] = []
    for batch in range(BATCHES):
        # Every trial plays the same deals, so that luck does not tell them apart.
        deals = range(batch * seeds // BATCHES, (batch + 1) * seeds // BATCHES)
        scores += list(tilejudge.tournament(GAME, bot, seeds=deals, logs="none")["score"])
        trial.report(fmean(scores), batch)
        if trial.should_prune():
            raise optuna.TrialPruned
    return fmean(scores)


def tune(trials: int, seeds: int) -> None:
    keep_bot()
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=1),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=3),
    )
    study.optimize(lambda trial: mean_score(trial, seeds), n_trials=trials)
    pruned = study.get_trials(states=[optuna.trial.TrialState.PRUNED])
    print(f"best: {study.best_params}, mean {study.best_value:.1f}; {len(pruned)} trials pruned")

    # The winner was chosen partly for its luck on those seeds, so it is judged on others.
    bots = {"untuned": "@bot", "tuned": with_arguments(**study.best_params)}
    fresh = range(seeds, 2 * seeds)
    for name, bot in bots.items():
        scores = tilejudge.tournament(GAME, bot, seeds=fresh, logs="none")["score"]
        mean, error = fmean(scores), stdev(scores) / seeds**0.5
        print(f"{name:8} {mean:.1f} on fresh seeds, standard error {error:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Tunes the arguments of bot.cpp.")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=100, help="games in a whole trial")
    args = parser.parse_args()
    if args.trials < 1 or args.seeds < BATCHES:
        parser.error(f"give at least 1 trial and {BATCHES} seeds")

    # Each batch is a run, and none is worth keeping.
    start = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            tune(args.trials, args.seeds)
        finally:
            os.chdir(start)


if __name__ == "__main__":
    main()
