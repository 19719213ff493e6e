import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import tilejudge
from tilejudge import Game, IllegalMove

WAIT = {"action": "wait"}
CASES = [
    ("pipedream", "standard"),
    ("pipedream", "standard:first_flow=14,entry_points=3"),
    ("pentocity", "columbia-2016:side=14,rejections=2"),
]


def play_out(game, bot=None, moves=10_000):
    bot, turns = bot or tilejudge.bot("greedy"), []
    while not game.over and len(turns) < moves:
        turns.append(game.turn)
        game.play(bot.choose(game))
    return turns


@pytest.mark.parametrize(
    "name, rules, bot, effort",
    [(*case, bot, None) for case in CASES for bot in ("random", "heuristic")]
    + [(name, "standard", "planner", 1) for name in ("pipedream", "pentocity")],
)
def test_a_built_in_bot_plays_as_it_does_under_the_referee(refereed, name, rules, bot, effort):
    spec = f"{bot} --effort {effort}" if effort else bot
    _, *turns, end = refereed(name, "--bot", spec, "--seed", 7, "--rules", rules)
    game = Game(name, seed=7, rules=rules)
    assert play_out(game, tilejudge.bot(bot, effort=effort)) == turns
    assert (game.score, game.reason, game.turn) == (end["score"], end["reason"], None)


def test_every_kind_of_generator_deals_as_it_does_for_the_referee(cli):
    Path("list.csv").write_text("tile\n+;q\nZ\n")
    Path("mix.toml").write_text("[weights]\nbends = 3\nstraights = 1\n")
    Path("program.py").write_text("print('e c - z q | +\\n' * 100)")
    listed = json.loads(cli("list", "pipedream", "--json"))["games"][0]["generators"]
    for generator in [
        *(each["name"] for each in listed),
        Path("list.csv"),
        "mix.toml",
        "exec:program.py",
    ]:
        dealt = cli("generate", "pipedream", "--generator", generator, "--seed", 3, "--count", 5)
        assert Game("pipedream", 3, generator).turn["queue"] == dealt.split()
    assert Game("pipedream", generator=["+", "q"]).turn["queue"] == list("+q+q+")


def test_an_illegal_move_names_its_rule_and_changes_nothing():
    game = Game("pipedream", seed=1)
    before = game.turn
    for attempt in (game.check, game.play):
        with pytest.raises(IllegalMove, match="is not empty") as caught:
            attempt({"action": "place", "x": 3, "y": 3})
        assert pickle.loads(pickle.dumps(caught.value)).rule == "occupied"
    assert game.turn == before
    assert game.play({"action": "place", "x": np.int64(0), "y": 0.0}) == 0
    assert game.play({"action": "destroy", "x": 0, "y": 0}) == -3 == game.score


@pytest.mark.parametrize("name, rules", CASES)
def test_a_copy_a_pickle_and_a_turn_go_on_as_the_original(name, rules):
    game = Game(name, seed=5, rules=rules)
    play_out(game, moves=6)
    assert Game.from_turn(name, game.turn, rules=rules).legal_moves() == game.legal_moves()
    copies = [game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game))]
    rest = play_out(game)
    assert all(play_out(each) == rest for each in copies)

    imagined = Game.from_turn(name, rest[0], rules=rules).redeal(1)
    assert imagined.turn == rest[0]
    assert play_out(pickle.loads(pickle.dumps(imagined))) == play_out(imagined)


@pytest.mark.parametrize("generator", ["uniform", "drift", list("+|-qecz"), "exec:fixed.py"])
def test_a_redeal_keeps_what_was_seen_and_hides_the_rest(generator):
    def queue_after_five(game):
        for x in range(5):
            game.play({"action": "place", "x": x, "y": 0})
        return "".join(game.turn["queue"])

    with open("fixed.py", "w") as program:
        program.write("print('+ | - q e c z ' * 100)")
    game = Game("pipedream", 1, generator)
    assert game.redeal(2).turn == game.turn
    assert queue_after_five(game.redeal(game.seed)) != queue_after_five(game.copy())
    assert queue_after_five(game.redeal(2)) == queue_after_five(game.redeal(2))
    assert len({queue_after_five(game.redeal(seed)) for seed in range(20)}) > 15


def test_a_game_from_a_turn_shows_its_clock():
    turn = {**Game("pipedream", 1).turn, "time_left_ms": 250}
    assert Game.from_turn("pipedream", turn).turn == turn


@pytest.mark.parametrize("name, rules", CASES)
def test_a_saved_game_is_verified_by_replay(cli, name, rules):
    game = Game(name, seed=2**63, rules=rules)
    play_out(game, moves=4)
    with pytest.raises(ValueError, match="not over"):
        game.save("early.csv")
    for each in (game.redeal(1), game):
        play_out(each)
        each.save("game.csv", bot="=mine")
        assert str(each.score) in cli("replay", "game.csv")


@pytest.mark.parametrize("name, rules", CASES)
def test_the_picture_shows_the_moves(name, rules):
    def pieces(game):
        return len(list(ElementTree.fromstring(game._repr_svg_()).iterfind(".//{*}use")))

    game = Game(name, seed=1, rules=rules)
    empty = pieces(game)
    play_out(game, moves=5)
    assert pieces(game) == pieces(Game.from_turn(name, game.turn, rules=rules)) >= empty + 4


def circular():
    cells = []
    cells.append(cells)
    return {"action": "place", "cells": cells}


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: Game("chess"), "choose from pentocity, pipedream"),
        (lambda: Game("pipedream", seed=-1), "a seed is a whole number"),
        (lambda: Game("pipedream", generator="unifrom"), "did you mean `uniform`"),
        (lambda: Game("pipedream", generator="absent.txt"), "cannot read absent.txt"),
        (lambda: Game("pipedream", generator=[]), "no tokens"),
        (lambda: Game("pipedream", generator=3), "a generator is a name"),
        (lambda: Game("pentocity", rules="standard:side=5"), "from 10 to 50"),
        (lambda: Game("pipedream").play({"action": "place"}), "need whole numbers"),
        (lambda: Game("pipedream").play("wait"), "not a JSON object"),
        (lambda: Game("pipedream").play({"action": object()}), "is not JSON"),
        (lambda: Game("pentocity").play(circular()), "nests too deeply"),
        (lambda: Game("pentocity").play({"action": "place", "cells": [[10**30, 0]]}), "shape"),
        (lambda: Game.from_turn("pentocity", Game("pipedream").turn), "not a pentocity turn"),
        (
            lambda: Game.from_turn("pentocity", Game("pentocity", rules="standard:side=10").turn),
            "rules=",
        ),
        (lambda: tilejudge.bot("gredy"), "choose one of"),
        (lambda: tilejudge.bot("planner", effort=-1), "from 1"),
        (lambda: tilejudge.bot("planner").choose(Game("pipedream", rules=CASES[1][1])), "rules"),
    ],
)
def test_bad_input_says_what_is_wrong(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_a_finished_game_takes_no_move():
    game = Game("pipedream")
    while not game.over:
        game.play(WAIT)
    assert game.legal_moves() == []
    for call in (lambda: game.play(WAIT), lambda: tilejudge.bot("greedy").choose(game)):
        with pytest.raises(IllegalMove, match="over"):
            call()


@pytest.mark.parametrize(
    "change",
    [
        {"turn": 2**32 - 1, "time": 2**32 - 1, "score": 2**31 - 1},
        {"ooze": {"x": 2**31 - 1, "y": -(2**31), "from": "up", "in": 0}},
        {"ooze": {"x": 0, "y": 0, "from": "down", "in": 2**32 - 1}},
        {
            "board": ["cz     ", "eq     ", *[" " * 7] * 5],
            "ooze": {"x": 0, "y": 0, "from": "down", "in": 1},
        },
        {"flooded": ["9~9~9~9"] * 7},
    ],
)
def test_a_turn_that_no_game_could_reach_causes_no_panic(change):
    game = Game.from_turn("pipedream", {**Game("pipedream").turn, **change})
    assert game._repr_svg_() and WAIT in game.legal_moves()
    for _ in range(400):
        if not game.over:
            game.play(WAIT)
    assert pickle.loads(pickle.dumps(game.redeal(1))).score == game.score


def test_the_import_is_light_and_registers_for_a_later_gymnasium():
    script = (
        "import sys, tilejudge\n"
        "assert not {'numpy', 'gymnasium', 'pandas', 'subprocess'} & set(sys.modules)\n"
        "import gymnasium\n"
        "gymnasium.make('tilejudge/PipeDream-v0').reset()\n"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
