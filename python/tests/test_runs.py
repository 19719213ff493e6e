import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pandas
import pytest

import tilejudge

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "name, rules", [("pipedream", "standard"), ("pentocity", "standard:side=12")]
)
@pytest.mark.parametrize("reuse", [False, True])
def test_a_function_and_a_policy_are_served_as_bots(name, rules, reuse):
    Path("function.py").write_text(
        "import tilejudge\n"
        "tilejudge.serve(lambda game: print('hm') or tilejudge.bot('greedy').choose(game))"
    )
    Path("policy.py").write_text(
        "import tilejudge\ntilejudge.serve(policy=lambda _, mask: mask.argmax())"
    )
    bots = {"NA": "function.py", "1e5": Path("policy.py"), "greedy": "greedy"}
    table = tilejudge.tournament(
        name, bots, seeds=range(1, 4), rules=rules, reuse=reuse, start_time="60s"
    )
    assert set(table["status"]) == {"ok"}
    scores = table.pivot(index="seed", columns="bot", values="score")
    assert list(scores["NA"]) == list(scores["greedy"])
    for seed in (1, 2, 3):
        game = tilejudge.Game(name, seed, rules=rules)
        while not game.over:
            game.play(game.move_of(lambda _, mask: mask.argmax()))
        assert scores["1e5"][seed] == game.score


def test_flags_take_any_iterable_and_override_a_settings_file():
    Path("settings.toml").write_text("reuse = true")
    table = tilejudge.tournament(
        "pipedream", {"greedy"}, seeds=np.arange(1, 4), config="settings.toml", reuse=False
    )
    assert list(table["seed"]) == [1, 2, 3]
    assert '"reuse": true' not in Path(table.attrs["folder"], "run.json").read_text()


@pytest.mark.parametrize("kind", [str, Path])
def test_a_games_folder_plays_under_the_referee_but_not_in_process(cli, kind):
    cli("new-game", "my game")
    game, starter = kind("my game"), kind("./my game/starters/python")
    bots = {"a": f"'{starter}'", "b": starter}
    table = tilejudge.tournament(game, bots, seeds=[1, 2])
    assert list(table["status"]) == ["ok"] * 4
    assert tilejudge.compare(game, bots, seeds=[1, 2])["verdict"] == "no_clear_difference"
    with pytest.raises(ValueError, match="is a game's folder.*tilejudge.tournament$"):
        tilejudge.Game(game)
    with pytest.raises(ValueError, match="tilejudge.tournament$"):
        tilejudge.Game.from_log(Path(table.attrs["folder"], table["log"][0]))


def test_a_comparison_asks_who_wins_and_shows_its_record(capsys):
    result = tilejudge.compare("pipedream", ["greedy", "random"])
    assert (result["by"], result["verdict"]) == ("wins", "a_better")
    assert "after 4 deals" in capsys.readouterr().err


def test_a_class_keeps_the_referees_defaults_but_for_a_flag_that_is_off():
    Path("class/ada").mkdir(parents=True)
    Path("class/ada/bot.toml").write_text("run = 'tilejudge bot greedy'")
    table = tilejudge.tournament("pipedream", bots_from=Path("class"), sandbox=False)
    assert set(table["status"]) == {"ok"} and table["seed"].min() > 1000
    assert '"clock": "cpu"' in Path(table.attrs["folder"], "run.json").read_text()


def test_a_refused_tournament_raises_the_referees_message():
    with pytest.raises(RuntimeError, match="did you mean `greedy`"):
        tilejudge.tournament("pipedream", "gredy")


@pytest.mark.parametrize("name, title", [("pipedream", "PipeDream"), ("pentocity", "Pentocity")])
def test_the_planners_games_are_played_again_from_their_actions(name, title):
    table = tilejudge.tournament(name, {"best": "planner --effort 1"}, seeds=[3], out="run")
    steps = tilejudge.demonstrations("run", bot="best")
    env = gymnasium.make(f"tilejudge/{title}-v0")
    observation, info = env.reset(seed=3)
    for index, action in enumerate(steps["actions"]):
        assert np.array_equal(observation, steps["observations"][index])
        assert np.array_equal(info["action_mask"], steps["masks"][index])
        assert info["action_mask"][action]
        observation, reward, is_over, _, info = env.step(action)
        assert (reward, is_over) == (steps["rewards"][index], steps["terminations"][index])
    assert steps["rewards"].sum() == table["score"][0] > 0
    with pytest.raises(ValueError, match="bots with logs: best"):
        tilejudge.demonstrations("run", bot="other")


def test_demonstrations_come_a_game_at_a_time():
    table = tilejudge.tournament("pipedream", ["greedy", "random"], seeds=[1, 2**63], out="run")
    games = tilejudge.demonstrations("run")
    found = [
        (each["bot"], each["generator"], each["seed"], each["rewards"].sum()) for each in games
    ]
    assert found == list(zip(table["bot"], table["generator"], table["seed"], table["score"]))
    assert games["terminations"].sum() == len(games) == len(table)
    Path("run", table["log"][1]).unlink()
    assert next(iter(games))["terminations"][-1]


def test_a_served_policy_loads_numpy_before_it_is_ready():
    script = (
        "import sys, tilejudge\n"
        "tilejudge.serve(policy=lambda *_: 98)\n"
        "assert 'numpy' in sys.modules"
    )
    start = '{"type":"start","game":"pipedream"}'
    assert subprocess.run([sys.executable, "-c", script], input=start, text=True).returncode == 0


def test_served_metrics_and_marks_are_logged_and_bad_ones_cost_nothing():
    Path("bot.py").write_text(
        "import numpy, tilejudge\n"
        "metrics = {'nodes': numpy.int64(7), 'bad': float('nan'), 'odd': object(), (1, 2): None}\n"
        "marks = [{'cells': {(3, 4)}, 'color': '#d33'}, len]\n"
        "tilejudge.serve(lambda game: {**game.move(98), 'metrics': metrics, 'marks': marks})"
    )
    table = tilejudge.tournament("pipedream", "bot.py", seeds=[1], out="run", start_time="60s")
    assert set(table["status"]) == {"ok"}
    row = pandas.read_csv(Path("run", table["log"][0])).iloc[0]
    assert json.loads(row["metrics"]) == {"nodes": 7}
    assert json.loads(row["marks"]) == [{"cells": [[3, 4]], "color": "#d33"}]


@pytest.mark.parametrize("name", ["python.md", "training.md"])
def test_the_manuals_examples_run(name, monkeypatch):
    page = (REPOSITORY / "docs" / name).read_text(encoding="utf-8")
    monkeypatch.syspath_prepend(Path.cwd())
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (bot,) = [block for block in blocks if "serve(" in block]
    Path("mybot.py").write_text(bot)
    Path("page.py").write_text("".join(block for block in blocks if block != bot))
    assert set(runpy.run_path("page.py")["table"]["status"]) == {"ok"}


def test_the_optuna_example_tunes_its_bot():
    command = [sys.executable, REPOSITORY / "examples/optuna/tune.py", "--trials=3", "--seeds=20"]
    printed = subprocess.check_output(command, text=True)
    means = dict(re.findall(r"^(\w*tuned) +([\d.]+)", printed, re.MULTILINE))
    assert float(means["tuned"]) > float(means["untuned"])
