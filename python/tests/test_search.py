import collections.abc
import csv
import json
import pickle
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import tilejudge
from tilejudge import Game, IllegalMove

REPOSITORY = Path(__file__).parents[2]
CASES = [
    ("pipedream", "PipeDream", "standard:first_flow=40"),
    ("pentocity", "Pentocity", "standard:side=11"),
    ("pentocity", "Pentocity", "columbia-2016:side=10,ring_road=false"),
]
LONG = "standard:rejections=100"


def play_out(game, bot="greedy", moves=10_000):
    bot, turns = tilejudge.bot(bot), []
    while not game.over and len(turns) < moves:
        turns.append(game.turn)
        game.play(bot.choose(game))
    return turns


def requests(game, count):
    """Rejects this many requests, and returns their shapes."""
    shapes = []
    for _ in range(count):
        shapes.append(game.turn["request"]["shape"])
        game.play({"action": "reject"})
    return shapes


def tiles(game, count):
    """Lays this many tiles, and returns those that come into view."""
    shown = []
    for _ in range(count):
        game.play(game.legal_actions()[0])
        shown.append(game.turn["queue"][-1])
    return shown


@pytest.mark.parametrize("name, title, rules", CASES)
def test_numbers_observations_and_masks_are_the_environments(name, title, rules):
    game, rng = Game(name, 3, rules=rules), random.Random(1)
    env = gymnasium.make(f"tilejudge/{title}-v0", rules=rules)
    observation, info = env.reset(seed=3)
    while not game.over:
        np.testing.assert_equal(
            [game.observation(), game.mask()], [observation, info["action_mask"]]
        )
        actions = game.legal_actions()
        assert [game.move(action) for action in actions] == game.legal_moves()
        assert game.mask()[list(actions)].all()
        for action in rng.sample(range(env.action_space.n), 30):
            if action not in actions:
                with pytest.raises(IllegalMove):
                    game.check(action)
        action = rng.choice(actions)
        observation, reward, _, _, info = env.step(action)
        assert game.check(action) == game.play(np.int64(action)) == reward
    assert game.legal_actions() == [] and game.score == env.unwrapped.game.score


def test_the_actions_behave_as_a_list():
    actions = Game("pentocity", 1).legal_actions()
    plain = list(actions)
    assert isinstance(actions, collections.abc.Sequence) and len(plain) == len(actions) > 2000
    assert actions == plain == sorted(plain) == pickle.loads(pickle.dumps(actions))
    assert (actions[-1], actions[5:9], actions.index(plain[7])) == (17_500, plain[5:9], 7)
    assert list(reversed(actions)) == plain[::-1] and np.array(actions).tolist() == plain
    assert [number for number in range(-1, 17_600) if number in actions] == plain
    for index in (len(plain), -len(plain) - 1, 10**30):
        with pytest.raises(IndexError):
            actions[index]


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: Game("pipedream").play(99), "they are 0 to 98"),
        (lambda: Game("pipedream").move(-1), "they are 0 to 98"),
        (lambda: Game("pipedream").play(10**30), "they are 0 to 98"),
        (lambda: Game("pipedream").play(True), "not a JSON object"),
        (lambda: Game("pipedream").play(24), "occupied"),
        (lambda: Game("pentocity").play(12_500), "drafts a cell"),
        (lambda: Game("pentocity", generator=["5x5"]).play(49), "out_of_bounds"),
        (lambda: Game("pipedream").imagine("X"), "not a tile"),
        (lambda: Game("pipedream").rollout(1, "gredy"), "choose one of"),
        (lambda: Game("pipedream").rollout(1, len), "name of a built-in bot"),
        (lambda: Game.from_log("absent.csv"), "absent.csv"),
    ],
)
def test_bad_input_says_what_is_wrong(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("name, _title, rules", CASES)
def test_a_rollout_plays_out_a_redeal_and_leaves_the_game(name, _title, rules):
    game = Game(name, 2, rules=rules)
    play_out(game, moves=3)
    before, trial = game.turn, game.redeal(5)
    play_out(trial)
    assert game.rollout(5, "greedy") == game.rollout(5, tilejudge.bot("greedy")) == trial.score
    scores = [game.rollout(seed) for seed in range(60)]
    assert scores == [game.rollout(seed=seed, bot="random") for seed in range(60)]
    assert len(set(scores)) > 1 and min(scores) >= game.score
    assert game.turn == before and trial.rollout() == trial.score


def test_keys_are_equal_for_games_that_look_the_same():
    def after(*actions, **settings):
        game = Game("pipedream", generator=["+"], **settings)
        for action in actions:
            game.play(action)
        return game

    game = after(0, 1)
    sent = {**game.turn, "time_left_ms": 7}
    alike = [after(1, 0), game.redeal(1), game.imagine("q"), Game.from_turn("pipedream", sent)]
    assert {each.key() for each in alike} == {game.key()}
    others = [after(0, 2), after(0, 1, 98), after(0, 1, rules="standard:destroy_cost=1")]
    assert len({each.key() for each in [game, *others]}) == 4


def test_an_imagined_item_comes_next_and_the_real_future_does_not():
    game = Game("pipedream", generator=list("+|-+|") + ["z"] * 99)
    first, *rest = tiles(game.imagine("e").imagine("Q"), 5)
    assert first == "q" and "z" not in rest
    assert tiles(game, 1) == ["z"]
    trial = Game("pentocity", 1).imagine("5x5")
    assert requests(trial.redeal(3), 2)[1] == "5x5"
    assert trial.rollout(3) == trial.redeal(3).rollout(3) != Game("pentocity", 1).rollout(3)
    assert requests(trial, 2)[1] == "5x5"


def test_a_redeal_keeps_to_the_season_and_then_starts_another():
    game = Game("pentocity", 1, "seasons", LONG)
    in_season = set(requests(game, 35))
    assert len(in_season) == 4
    later = set()
    for seed in range(10):
        trial = game.redeal(seed)
        assert set(requests(trial, 25)) <= in_season
        next_season = set(requests(trial, 30))
        assert len(next_season) <= 4
        later |= next_season
    assert len(later) > 12


def test_a_redeal_follows_an_uneven_mix_and_a_streak():
    game = Game("pentocity", 4, "skewed", LONG)
    seen = Counter(requests(game, 70))
    dealt = Counter(shape for seed in range(20) for shape in requests(game.redeal(seed), 25))
    assert sum(dealt[shape] for shape in seen) > 450
    assert dealt.most_common(1)[0][0] == seen.most_common(1)[0][0]

    game = Game("pipedream", 1, "skewed", "standard:first_flow=100")
    seen = Counter(tiles(game, 35))
    dealt = Counter(tile for seed in range(200) for tile in tiles(game.redeal(seed), 5))
    assert dealt[max(seen, key=seen.get)] > 1.5 * dealt[min(seen, key=seen.get)]

    game = Game("pipedream", 1, "streaks")
    firsts = [tiles(game.redeal(seed), 1)[0] for seed in range(200)]
    assert firsts.count(game.turn["queue"][-1]) > 90


@pytest.mark.parametrize("generator", ["uniform", "skewed", "seasons", "drift"])
def test_a_redeal_depends_only_on_what_was_seen(generator):
    games = [Game("pentocity", seed, generator, LONG) for seed in range(40)]
    one, other = next((a, b) for a in games for b in games if a is not b and a.key() == b.key())
    assert requests(one.redeal(1), 90) == requests(other.redeal(1), 90)
    assert requests(one, 90) != requests(other, 90)


def test_a_served_bot_remembers_what_it_was_dealt():
    Path("bot.py").write_text(
        "import tilejudge\n"
        "def choose(game):\n"
        "    trial = game.redeal(game.turn['turn'])\n"
        "    trial.play(17_500)\n"
        "    game.play(17_500)\n"
        "    return {'action': 'reject', 'note': trial.turn and trial.turn['request']['shape']}\n"
        "tilejudge.serve(choose, generator='seasons')"
    )
    tilejudge.tournament(
        "pentocity", "bot.py", seeds=[1], generator="seasons", rules=LONG, out="run"
    )
    with next(Path("run/games/bot").glob("*.csv")).open(encoding="utf-8-sig") as log:
        rows = list(csv.DictReader(log))
    assert {row["note"] for row in rows[35:58]} <= {row["dealt"] for row in rows[:35]}


@pytest.mark.parametrize("generator", ["drift", "list.txt"])
def test_a_game_starts_from_any_turn_of_a_log(cli, generator):
    Path("list.txt").write_text("| + c - z q e - |")
    game = Game("pipedream", 8, generator)
    turns = play_out(game)
    game.save("game.csv")
    Path("list.txt").unlink()
    for number in (1, 7, len(turns)):
        resumed = Game.from_log("game.csv", turn=number)
        assert play_out(resumed) == turns[number - 1 :]
        resumed.save("again.csv")
        assert str(game.score) in cli("replay", "again.csv")
    assert Game.from_log(Path("game.csv")).key() == game.key()
    for number in (0, -1, len(turns) + 1):
        with pytest.raises(ValueError, match=f"its turns are 1 to {len(turns)}$"):
            Game.from_log("game.csv", turn=number)


def test_a_log_gives_the_turn_of_a_fault_and_waits_for_a_lost_turn():
    Path("bot.py").write_text(
        "import tilejudge\ntilejudge.serve(lambda game: [0, 0, 1][game.turn['turn'] - 1])"
    )
    table = tilejudge.tournament("pipedream", "bot.py", seeds=[1], generator="uniform", out="run")
    game = Game("pipedream", 1)
    for action in (0, 98, 1):
        game.play(action)
    assert table["status"][0] == "crash"
    assert Game.from_log(Path("run", table["log"][0]), turn=4).turn == game.turn


def test_a_log_keeps_notes_metrics_and_marks():
    game = Game("pipedream", 1)
    marks = [{"cells": [[3, 4]], "label": "here"}]
    game.play({**game.move(0), "note": "first", "metrics": {"nodes": np.int64(7)}, "marks": marks})
    game.play({"action": "wait", "note": "=second"})
    game = pickle.loads(pickle.dumps(game))
    play_out(game)
    game.save("game.csv")
    Game.from_log("game.csv").save("again.csv")
    assert Path("again.csv").read_bytes() == Path("game.csv").read_bytes()
    with open("game.csv", encoding="utf-8-sig") as log:
        first, second, *_ = csv.DictReader(log)
    assert (first["note"], json.loads(first["metrics"])) == ("first", {"nodes": 7})
    assert json.loads(first["marks"]) == marks and "=second" in second["note"]


def test_searching_needs_no_numpy():
    script = (
        "import sys, tilejudge\n"
        "game = tilejudge.Game('pentocity', 1).imagine('X')\n"
        "game.play(game.move(game.legal_actions()[0])), game.key(), game.rollout()\n"
        "assert 'numpy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_an_observation_without_numpy_says_to_install_it():
    script = (
        "import sys, tilejudge\n"
        "sys.modules['numpy'] = None\n"
        "tilejudge.Game('pipedream', 1).observation()"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "ImportError: observations and masks need numpy" in ran.stderr


def test_saving_replaces_no_file_but_a_log(tmp_path):
    game, mine = Game("pipedream", 1), tmp_path / "mine.csv"
    play_out(game)
    mine.write_text("name,grade\n")
    with pytest.raises(FileExistsError):
        game.save(mine)
    assert mine.read_text() == "name,grade\n"


def test_the_search_example_beats_greedy(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "examples/search")
    import bot

    searched = plain = 0
    for seed in (1, 2):
        game, rival = Game("pipedream", seed), Game("pipedream", seed)
        play_out(rival)
        while not game.over:
            game.play(bot.choose(game))
        searched, plain = searched + game.score, plain + rival.score
    assert searched > 1.5 * plain
