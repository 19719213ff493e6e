"""Tunes the parameter of bot.py with Optuna, then tests the winner on fresh seeds.

pip install '.[pandas]' optuna
python examples/optuna/tune.py [--trials N] [--seeds N]
"""

import argparse
import statistics

import bot
import optuna

import tilejudge

UNTUNED = 0


def score(least_room: int, seed: int) -> int:
    game = tilejudge.Game("pipedream", seed)
    while not game.over:
        game.play(bot.choose(game, least_room))
    return game.score


def main() -> None:
    parser = argparse.ArgumentParser(description="Tunes the parameter of bot.py.")
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--seeds", type=int, default=100, help="games a trial")
    args = parser.parse_args()

    def mean_score(trial: optuna.Trial) -> float:
        least_room = trial.suggest_int("least_room", 0, 12)
        # Every trial plays the same deals, so that luck does not tell them apart.
        return statistics.fmean(score(least_room, seed) for seed in range(args.seeds))

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=1))
    study.optimize(mean_score, n_trials=args.trials)
    best = study.best_params["least_room"]
    print(f"best: least_room={best}, mean {study.best_value:.1f}")

    # The winner was chosen partly for its luck on those seeds, so the referee judges it on others.
    values = {"untuned": UNTUNED, "tuned": best}
    bots = {label: f'python "{bot.__file__}" {value}' for label, value in values.items()}
    fresh = range(args.seeds, 2 * args.seeds)
    table = tilejudge.tournament("pipedream", bots, seeds=fresh, logs="none")
    print(table.groupby("bot")["score"].agg(["mean", "sem"]).round(1))


if __name__ == "__main__":
    main()
