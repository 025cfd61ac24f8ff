"""A seat's view holds nothing that it cannot know, and everything that it can."""

import copy
import random

import numpy as np
import pytest

import mutant_env
from mutant_env import Game, IllegalMoveError, Rules, View, observation_fields
from mutant_env.mutants.effect_words import DO_NAMES
from support import BUSY_EDITION, random_move, random_rules, walk
from twins import edition_twins, legitimate_sight, twin_envs

PHASES = {"place", "mix", "push", "assist", "patch", "make", "discard", "over"}


def view(env, observer):
    agent = f"player_{observer}"
    seen = env.observe(agent)
    return (
        env.agent_selection,
        seen["observation"].tolist(),
        seen["action_mask"].tolist(),
        env.infos[agent],
        env.rewards[agent],
        env.game.render(observer),
        env.game.history(observer).tolist(),
    )


def view_and_logs(env, observer):
    return view(env, observer), env.game.log(observer), env.game.log()


def text(env, observer):
    return env.game.to_act == observer and View(env.rules, env.game, observer, 0).text


def follow_twins(rules, position, observer, rng, phases, view=view):
    """Compare the observer's views of two games that differ in secret, and note their phases."""
    for one, other in twin_envs(rules, position, observer, rng):
        assert view(one, observer) == view(other, observer)
        if one.game.decisions == 16:
            assert one.game.log(observer) == other.game.log(observer)
        if one.game.position() != other.game.position():
            phases.add((one.game.position()["phase"], observer == one.game.to_act))


@pytest.mark.slow
def test_games_that_differ_in_secret_look_the_same():
    phases = set()
    for seed in range(40):
        rules = random_rules(seed, players=2 + seed % 4, max_rounds=12)
        game, rng, visits = Game(rules, seed), random.Random(seed), dict.fromkeys(PHASES, 0)
        while True:
            position = game.position()
            visits[position["phase"]] += 1
            if visits[position["phase"]] in (1, 5):
                for observer in range(rules.players):
                    follow_twins(rules, position, observer, rng, phases)
            if game.over:
                break
            game.play(random_move(game, rng))
    # Every phase was compared, both for the seat to act and for a bystander.
    assert phases == {(p, acts) for p in PHASES for acts in (True, False)} - {("over", True)}


@pytest.mark.slow
def test_games_that_differ_in_secret_read_the_same():
    phases = set()
    for seed in range(16):
        rules, phases_tested = random_rules(seed, players=2 + seed % 4, max_rounds=12), set()
        for game, _ in walk(rules, seed, limit=200):
            if (position := game.position())["phase"] not in phases_tested and game.decisions > 10:
                phases_tested.add(position["phase"])
                follow_twins(rules, position, game.to_act, random.Random(seed), phases, text)
    assert {phase for phase, acts in phases if acts} == PHASES - {"over"}


@pytest.mark.slow
def test_editions_that_differ_in_secret_look_the_same():
    actions, secret_actions = set(), set()
    # A secret theft needs a third seat, and a secret shows only where the twins' cards differ.
    secrets = [{"when": "mix", "do": do, "who": "rivals"} for do in ("steal_card", "build")]
    editions = [{}] * 25 + [BUSY_EDITION] * 4
    editions += [{"players": 3, "visibility": "hidden", "mixing": True, "effects": secrets}] * 4
    for seed, switches in enumerate(editions):
        for one, other, observer in edition_twins(seed, **switches):
            assert view_and_logs(one, observer) == view_and_logs(other, observer)
            logs = one.game.log(open_cards=True), other.game.log(open_cards=True)
            for entry, twin_entry in zip(*logs, strict=True):
                if entry.effect:
                    actions.add(entry.effect.do)
                if entry.effect != twin_entry.effect:
                    secret_actions.add(entry.effect.do)
    assert actions == set(DO_NAMES)
    assert secret_actions == {"draw", "steal_card", "build"}


def test_the_effects_of_the_first_turn_keep_their_secrets():
    effects = [
        {"when": "turn_starts", "do": "build", "who": "everyone"},
        {"when": "turn_starts", "do": "draw", "who": "rivals"},
        {"when": "turn_starts", "do": "steal_card", "who": "rivals"},
    ]
    rules, views, secrets = Rules(players=3, effects=effects), {}, set()
    for deal in range(150):
        env = mutant_env.env(rules)
        env.reset(seed=deal)
        sight = repr(legitimate_sight(env.game, 2))
        assert views.setdefault(sight, view_and_logs(env, 2)) == view_and_logs(env, 2)
        secrets.add(repr(env.game.position()))
    assert len(secrets) > 2 * len(views)


def test_only_the_seat_to_act_gets_a_mask():
    env = mutant_env.env(players=3)
    env.reset(seed=0)
    assert [env.observe(agent)["action_mask"].any() for agent in env.agents] == [True, False, False]


def test_a_refusal_tells_nothing_about_other_seats():
    def refusal(walls):
        position = {"phase": "push", "seats": [{"hand": "H"}, {"hand": walls[0], "walls": walls}]}
        with pytest.raises(IllegalMoveError) as caught:
            Game.from_position(Rules(), position).play("push H 1 w")
        return str(caught.value)

    assert refusal("GG--") == refusal("FH--")


TEAMS = Rules(teams=[0, 1, 0, 1])
BASE = {
    "round": 3,
    "turn": 1,
    "phase": "push",
    "discards": "HG",
    "seats": [
        {"hand": "HG", "walls": "GH--"},
        {"hand": "HGF", "walls": "GGGG", "fev": 1},
        {"hand": "G", "walls": "HGF-"},
        {"hand": "HF", "walls": "H---"},
    ],
}


def observation(observer=0, moves=(), seat=None, **changes):
    position = copy.deepcopy(BASE)
    (position if seat is None else position["seats"][seat]).update(changes)
    game = Game.from_position(TEAMS, position)
    for move in moves:
        game.play(move)
    return game.observe(observer)


@pytest.mark.parametrize("observer", range(4))
@pytest.mark.parametrize(
    "change",
    [
        {"round": 4},
        {"turn": 3},
        {"phase": "make"},
        {"pushes": 1},
        {"discards": "HF"},
        {"discards": "HGG"},
        {"seat": 3, "hand": "HFF"},
        {"seat": 3, "walls": "-H--"},
        {"seat": 1, "fev": 2},
        {"seat": 3, "mutants": 1},
    ],
    ids=str,
)
def test_each_public_fact_changes_every_observation(observer, change):
    assert not np.array_equal(observation(observer), observation(observer, **change))


def test_the_deck_size_is_observed():
    assert observation_fields(observation())["deck_size"] * 60 == pytest.approx(60 - 21)


@pytest.mark.parametrize("change", [{"hand": "HF"}, {"walls": "HG--"}], ids=str)
def test_own_cards_change_only_the_own_observation(change):
    same = [
        np.array_equal(observation(seat), observation(seat, seat=0, **change)) for seat in range(4)
    ]
    assert same == [False, True, True, True]


@pytest.mark.parametrize("seed", range(20))
def test_moves_look_alike_exactly_when_they_differ_in_hidden_cards(seed):
    rules = random_rules(seed, players=4, visibility="hidden", teams=[0, 1, 0, 1], max_rounds=6)
    game, rng = Game(rules, seed), random.Random(seed)
    while not game.over:
        opponent, observations_by_move = (game.to_act + 1) % 4, {}
        for move in game.legal_moves():
            after, words = game.clone(), move.split()
            after.play(move)
            public = " ".join(words[:1] + words[2:]) if words[0] in ("wall", "mix") else move
            observations_by_move.setdefault(public, set()).add(after.observe(opponent).tobytes())
        assert all(len(views) == 1 for views in observations_by_move.values())
        assert len(set.union(*observations_by_move.values())) == len(observations_by_move)
        game.play(random_move(game, rng))


def game_after(moves, **changes):
    game = Game.from_position(TEAMS, BASE | changes)
    for move in moves:
        game.play(move)
    return game


def walls_by_observer(game, seat):
    return [game.position(observer)["seats"][seat]["walls"] for observer in range(4)]


def test_a_wall_that_held_is_known_to_all_until_its_owner_mixes():
    game = game_after(["push G 2 n", "pass", "pass", "pass"])
    assert walls_by_observer(game, 2) == ["H??-", "H??-", "HGF-", "H??-"]
    passed = game.clone()
    passed.play("pass")
    assert walls_by_observer(passed, 2)[0] == "H??-"
    game.play("mix HGF")
    assert walls_by_observer(game, 2)[0] == "???-"
    assert observation_fields(game.observe(0))["shown_cards"][2].tolist() == [1, 0, 0]


def test_a_patch_is_known_to_all_until_it_falls():
    game = game_after(["push F 2 n", "pass", "patch"])
    assert walls_by_observer(game, 2) == ["G??-", "G??-", "GGF-", "G??-"]
    for move in ["pass", "pass", "push H 2 n", "pass", "pass", "pass", "pass", "pass"]:
        game.play(move)
    game.play(game.legal_moves()[-1].replace(" 0", " 2"))
    assert walls_by_observer(game, 2)[0] == "???-"


def test_a_wall_laid_for_a_teammate_is_known_to_those_two():
    game = game_after(["wall G 3"], phase="place")
    assert walls_by_observer(game, 3) == ["??--", "?G--", "??--", "HG--"]
    assert [game.log(seat)[0].move for seat in (None, 0, 1, 3)] == [
        "wall ? 3",
        "wall ? 3",
        "wall G 3",
        "wall G 3",
    ]


@pytest.mark.parametrize(
    ("moves", "attacker", "helper"),
    [
        (["push H 0 n"], "H??", "??"),
        (["push H 0 n", "assist F"], "H??", "F?"),
        (["push G 0 n", "assist F"], "??", "?"),
        (["push H 0 n", "pass", "load 1"], "H?", "??"),
        (["push H 0 n", "pass", "wall G 3"], "??", "??"),
        (["push H 0 n", "pass", "pass", "mix GGGG"], "???", "??"),
        (["push H 0 n", "pass", "pass", "pass", "pass", "make 1"], "??", "??"),
    ],
)
def test_least_counts_of_hands(moves, attacker, helper):
    seats = game_after(moves).position(2)["seats"]
    assert (seats[1]["hand"], seats[3]["hand"]) == (attacker, helper)


def test_the_central_state_holds_every_card():
    def state(**changes):
        position = copy.deepcopy(BASE)
        position["seats"][3].update(changes)
        return Game.from_position(TEAMS, position).state()

    assert TEAMS.state_space().contains(state())
    assert len({array.tobytes() for array in (state(), state(hand="HG"), state(walls="F---"))}) == 3
