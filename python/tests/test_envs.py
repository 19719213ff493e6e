import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from hypothesis import given, settings
from hypothesis import strategies as st

import tilejudge

IDS = ["tilejudge/PipeDream-v0", "tilejudge/Pentocity-v0"]
SMALL = {IDS[0]: {}, IDS[1]: {"rules": "standard:side=10"}}
repeatable = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def is_legal(game, move):
    try:
        game.check(move)
    except tilejudge.IllegalMove:
        return False
    return True


def any_legal(mask, rng):
    return rng.choice(np.flatnonzero(mask))


def given_parts(info):
    """A batch's info as a dict for each game, of the keys that it has."""
    games = [{} for _ in info["_action_mask"]]
    for key in [key for key in info if not key.startswith("_")]:
        values = given_parts(info[key]) if key == "final_info" else info[key]
        for index in np.flatnonzero(info[f"_{key}"]):
            games[index][key] = values[index]
    return games


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", IDS)
def test_gymnasium_accepts_the_environment(name):
    check_env(gymnasium.make(name, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize("name", IDS)
def test_a_seed_deals_the_referees_game_and_rewards_sum_to_its_score(cli, name):
    env, rng = gymnasium.make(name, render_mode="ansi", **SMALL[name]), np.random.default_rng(0)
    env.reset(seed=9)
    game = env.unwrapped.game
    assert game.turn == tilejudge.Game(game.name, 9, rules=game.rules).turn
    total, is_over, first_picture = 0, False, env.render()
    while not is_over:
        mask = env.get_wrapper_attr("action_masks")()
        _, reward, is_over, _, _ = env.step(any_legal(mask, rng))
        total += reward
    env.unwrapped.game.save("game.csv")
    assert total == env.unwrapped.game.score and env.render() != first_picture
    cli("replay", "game.csv")


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_the_native_batch_steps_and_resets_as_gymnasiums_own(name, threads, mode):
    native = gymnasium.make_vec(name, 5, num_threads=threads, autoreset_mode=mode, **SMALL[name])
    plain = gymnasium.make_vec(name, 5, "sync", {"autoreset_mode": mode}, **SMALL[name])
    assert native.metadata["autoreset_mode"] == mode and native.action_space == plain.action_space
    assert isinstance(native, tilejudge.envs.VectorEnv)
    np.testing.assert_equal(native.reset(seed=4), plain.reset(seed=4))
    native.action_space.seed(1)
    ended = 0
    for _ in range(150):
        actions = native.action_space.sample()
        stepped = native.step(actions)
        expected = plain.step(actions)
        np.testing.assert_equal(stepped[:4], expected[:4])
        np.testing.assert_equal(given_parts(stepped[4]), given_parts(expected[4]))
        if mode == AutoresetMode.DISABLED and stepped[2].any():
            with pytest.raises(RuntimeError, match="reset_mask"):
                native.step(actions)
            for envs in (native, plain):
                envs.reset(options={"reset_mask": stepped[2]})
        assert stepped[0] in native.observation_space
        ended += stepped[2].sum()
    assert ended > 5
    chosen = np.array([True, False, False, True, False])
    both = [envs.reset(options={"reset_mask": chosen})[0] for envs in (native, plain)]
    np.testing.assert_equal(*both)


@repeatable
@given(st.integers(0, 2**64 - 1))
def test_pipe_dreams_mask_is_the_referees_verdict(seed):
    env, rng = gymnasium.make(IDS[0], rules="standard:first_flow=3"), np.random.default_rng(seed)
    moves = [
        {"action": action, "x": x, "y": y}
        for action in ("place", "destroy")
        for y in range(7)
        for x in range(7)
    ]
    (planes, info), is_over = env.reset(seed=seed), False
    while not is_over:
        game, mask = env.unwrapped.game, info["action_mask"]
        assert list(mask) == [is_legal(game, move) for move in moves] + [True]
        queue = game.turn["queue"]
        assert ["+|-qecz"[row.argmax()] for row in planes[19, :5]] == queue
        assert list(planes[15:19, 6, 6]) == [
            queue[0] in t for t in ("+|qe", "+-ec", "+|cz", "+-zq")
        ]
        wise = tilejudge.bot("greedy").choose(game)
        action = moves.index(wise) if wise in moves and rng.random() < 0.9 else any_legal(mask, rng)
        planes, _, is_over, _, info = env.step(action)


def every_road_that_joins(free, roads):
    """The free cells that a road can reach from the edge or from a road."""

    def beside(cell):
        return {
            (cell[0] + down, cell[1] + right) for down, right in [(0, 1), (1, 0), (0, -1), (-1, 0)]
        }

    found = [cell for cell in free if {0, 9} & set(cell) or beside(cell) & roads]
    for cell in found:
        found.extend(beside(cell) & free - set(found))
    return found


@repeatable
@given(
    st.integers(0, 2**64 - 1),
    st.sampled_from(
        ["standard:side=10", "columbia-2016:side=10", "standard:side=10,ring_road=false"]
    ),
)
def test_pentocitys_mask_is_the_referees_verdict(seed, rules):
    env, rng = gymnasium.make(IDS[1], rules=rules), np.random.default_rng(seed)
    (planes, info), is_over = env.reset(seed=seed), False
    while not is_over:
        game, mask = env.unwrapped.game, info["action_mask"]
        cells = [{(int(r), int(c)) for r, c in np.argwhere(plane)} for plane in planes]
        drafted = {
            name: cells[plane] & cells[5]
            for name, plane in [("road", 2), ("water", 3), ("park", 4)]
        }
        free = set(np.ndindex(10, 10)).difference(*cells[:5])
        rotations = game.turn["request"]["rotations"]
        for action in rng.choice(400, 60):
            rotation, row, col = np.unravel_index(action, (4, 10, 10))
            building = {(row + r, col + c) for r, c in rotations[rotation % len(rotations)]}
            # If any road will do, so will all of them at once.
            road = drafted["road"] | set(every_road_that_joins(free - building, cells[2]))
            move = {"action": "place", "cells": building, **drafted, "road": road}
            assert mask[action] == (rotation < len(rotations) and is_legal(game, move))

        places = np.flatnonzero(mask[:400])
        action = rng.choice(places) if len(places) and rng.random() < 0.6 else any_legal(mask, rng)
        planes, reward, is_over, _, info = env.step(action)
        assert (reward > 0) == (action < 400)


@pytest.mark.parametrize("name", IDS)
def test_a_bad_action_is_refused_before_any_game_moves(name):
    envs = gymnasium.make_vec(name, 2)
    envs.reset(seed=1)
    before, last = [game.turn for game in envs.games], envs.single_action_space.n - 1
    for actions in ([last, last + 1], [last, -1], [last], [0.5, 1], [[last, last]]):
        with pytest.raises(ValueError, match="action"):
            envs.step(actions)
    assert [game.turn for game in envs.games] == before


def test_a_generator_that_is_set_decides_the_next_deal():
    seeds = []
    for seed in (5, 5, 6):
        env = gymnasium.make(IDS[0]).unwrapped
        env.np_random = np.random.default_rng(seed)
        env.reset()
        seeds.append(env.game.seed)
    assert seeds[0] == seeds[1] != seeds[2]


@pytest.mark.parametrize("name", IDS)
def test_the_usual_random_agent_plays_to_a_named_end(name):
    env, envs = gymnasium.make(name, **SMALL[name]), gymnasium.make_vec(name, 3, **SMALL[name])
    (_, info), is_over = env.reset(seed=1), False
    while not is_over:
        assert "reason" not in info and "masked" not in info
        _, _, is_over, _, info = env.step(env.action_space.sample(info["action_mask"]))
    assert info["reason"] == env.unwrapped.game.reason
    assert env.unwrapped.action_masks().dtype == envs.action_masks().dtype == bool

    _, info = envs.reset(seed=1)
    for _ in range(30):
        info = envs.step(envs.action_space.sample(info["action_mask"]))[4]
        assert "masked" not in info

    _, info = env.reset()
    assert env.step(info["action_mask"].argmin())[4]["masked"]


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("make", [gymnasium.make, lambda *a, **k: gymnasium.make_vec(*a, 3, **k)])
@pytest.mark.parametrize("seed", [None, 7])
def test_a_copy_or_a_pickle_continues_the_game_and_those_after_it(name, make, seed):
    def play(env, steps):
        results, rng = [], np.random.default_rng(1)
        for _ in range(steps):
            masks = env.unwrapped.action_masks()
            results.append(env.step((masks * rng.random(masks.shape)).argmax(axis=-1)))
            if results[-1][2] is True:
                results.append(env.reset())
        return results

    env = make(name, **SMALL[name])
    env.reset(seed=seed, options={"generator": "skewed"})
    play(env, 25)
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), copy.copy(env.unwrapped)]
    expected = play(env, 200)
    for each in copies:
        np.testing.assert_equal(play(each, 200), expected)


def test_options_change_the_generator_for_one_reset_or_are_refused():
    env, envs = gymnasium.make(IDS[1]), gymnasium.make_vec(IDS[1], 2)
    for each, game in [(env, lambda: env.unwrapped.game), (envs, lambda: envs.games[0])]:
        each.reset(seed=1, options={"generator": "factories", "rules": "columbia-2016"})
        assert game().key() == tilejudge.Game("pentocity", 1, "factories", "columbia-2016").key()
        each.reset(seed=1, options={})
        assert game().key() == tilejudge.Game("pentocity", 1).key()
        for options, message in [
            ({"generatr": "drift"}, "choose from generator, rules"),
            ({"generator": "drfit"}, "did you mean `drift`"),
            ({"rules": "standard:side=10"}, "another environment"),
        ]:
            with pytest.raises(ValueError, match=message):
                each.reset(options=options)
    envs.reset(options={"generator": ["1x1"]})
    envs.reset(options={"reset_mask": np.array([True, True])})
    assert envs.games[0].key() == tilejudge.Game("pentocity", 1, ["1x1"]).key()
    with pytest.raises(ValueError, match="no reset_mask"):
        envs.reset(options={"generator": "drift", "reset_mask": np.array([True, False])})
