"""Tunes the parameter of bot.py with Optuna, then tests the winner on fresh seeds.

python3 tune.py [--tilejudge PATH] [--trials N] [--seeds N]
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import optuna

BOT = Path(__file__).resolve().with_name("bot.py")
UNTUNED = 0


def bot(label: str, least_room: int) -> list[str]:
    command = shlex.join([sys.executable, str(BOT), str(least_room)])
    return ["--bot", f"{label}={command}"]


def play(tilejudge: str, command: str, *options: str) -> dict[str, Any]:
    """Runs tilejudge in a throw-away folder, and returns what --json printed."""
    with tempfile.TemporaryDirectory() as folder:
        quiet = ["--json", "--logs", "none", "--out", f"{folder}/run"]
        output = subprocess.check_output(
            [tilejudge, command, "pipedream", *options, *quiet]
        )
    document: dict[str, Any] = json.loads(output)
    return document


def main() -> None:
    parser = argparse.ArgumentParser(description="Tunes the parameter of bot.py.")
    parser.add_argument("--tilejudge", default="tilejudge", help="the program's path")
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--seeds", type=int, default=100, help="games a trial")
    args = parser.parse_args()

    def mean_score(trial: optuna.Trial) -> float:
        candidate = bot("candidate", trial.suggest_int("least_room", 0, 12))
        # Every trial plays the same deals, so that luck does not tell them apart.
        run = play(
            args.tilejudge, "tournament", *candidate, "--seeds", f"1-{args.seeds}"
        )
        standing = run["standings"][0]
        if standing["faults"]:
            sys.exit(
                f"the bot faulted: see why with `tilejudge check pipedream {shlex.join(candidate)}`"
            )
        return float(standing["mean"])

    study = optuna.create_study(
        direction="maximize", sampler=optuna.samplers.TPESampler(seed=1)
    )
    study.optimize(mean_score, n_trials=args.trials)
    best = study.best_params["least_room"]
    print(f"best: least_room={best}, mean {study.best_value:.1f}")

    # The winner was chosen partly for its luck on those seeds, so judge it on others.
    bots = bot("untuned", UNTUNED) + bot("tuned", best)
    fresh = f"{args.seeds + 1}-{args.seeds + 1000}"
    result = play(args.tilejudge, "compare", *bots, "--seeds", fresh)
    print(
        f"tuned less untuned: {result['difference']:+.1f} over {result['deals']} fresh deals"
    )
    print(f"verdict: {result['verdict']}")


if __name__ == "__main__":
    main()
