"""Editions in play: against a plain reference, at their extremes, and in logs and batches."""

import copy
import pickle
import random
from collections import Counter

import gymnasium
import numpy as np
import pytest

import mutant_agents
import mutant_env
from mutant_env import Batch, EffectOutcome, Game, InputError, PositionError, Rules
from mutant_env.mutants.constants import MAX_IDLE_ROUNDS
from mutant_env.mutants.effect_words import DO_NAMES, SKIPPABLE_PHASES, WHEN_NAMES
from mutant_env.mutants.observation.shaping import shaping_potential
from mutant_env.sb3 import LearnerVecEnv
from mutant_experiments import Replay
from reference_game import ReferenceGame
from support import (
    BUSY_EDITION,
    SECOND_EDITION,
    PassingPlayer,
    random_edition,
    random_move,
    sample,
    true_events,
    walk,
)

WON_AT_THE_START = Rules(effects=[{"when": "turn_starts", "do": "score", "count": 3}])
SKIP_EVERYTHING = [
    {"when": "turn_starts", "do": "skip", "phase": phase} for phase in SKIPPABLE_PHASES
]


def play(effects, position, *moves, **switches):
    game = Game.from_position(Rules(effects=effects, **switches), position)
    for move in moves:
        game.play(move)
    return game


def play_to_the_end(rules, seed):
    """A whole game of random moves, with its actions, its moves and all its positions."""
    game, rng, actions, moves = Game(rules, seed), random.Random(seed), [], []
    positions = [game.position()]
    while not game.over:
        moves.append(random_move(game, rng))
        actions.append(game.action(moves[-1]))
        game.play(moves[-1])
        positions.append(game.position())
    return game, actions, moves, positions


@pytest.mark.slow
def test_the_engine_plays_logs_and_counts_as_the_reference_does():
    covered = set()
    for seed in range(150):
        rules = random_edition(seed)
        game, actions, moves, positions = play_to_the_end(rules, seed)
        reference = ReferenceGame(rules, true_events(game))
        decisions = reference.decisions()
        for move, position in zip([None, *moves], positions, strict=True):
            decisions.send(move)
            assert reference.position() == position, seed
        assert next(reference.chance, None) is None

        log = game.log(open_cards=True)
        assert [entry.move for entry in log if not entry.effect] == moves
        assert reference.outcomes == [
            (entry.round, done.index, done.player, entry.seat, done.count, done.cards, done.slots)
            for entry in log
            if (done := entry.effect)
        ]
        batch = Batch(rules, 1, deals=[seed, seed], tallies=True)
        for action in 2 * (actions or [0]):  # The second game must count from nothing.
            tallies = batch.step([action]).tallies
        names = [name for name in tallies.dtype.names if name.startswith("effect_")]
        names += ["mixes", "patches", "assists", "teammate_builds", "fev_spilled"]
        assert tallies.dtype == rules.tally
        assert [tallies[name].item() for name in names] == [reference.counts[n] for n in names]
        for _, index, *_ in reference.outcomes:
            covered |= {("when", rules.effects[index].when), ("do", rules.effects[index].do)}
    assert len(covered) == len(WHEN_NAMES) + len(DO_NAMES)


@pytest.mark.parametrize("seed", range(8))
def test_a_log_that_is_read_as_the_game_goes_equals_one_that_is_read_at_the_end(seed):
    rules = Rules(**BUSY_EDITION)
    for game, _ in walk(rules, seed, limit=60):
        if game.decisions % (seed + 1) == 0:
            game.log(1)
    for fresh in (game.clone(), pickle.loads(pickle.dumps(game)), copy.deepcopy(game)):
        assert fresh.log(1) == game.log(1)
        assert (fresh.history(1) == game.history(1)).all()


def test_a_stolen_card_is_seen_by_the_two_seats_and_their_teammates_if_those_may_look():
    position = {"phase": "push", "seats": [{"hand": "H"}, {"hand": "F", "walls": "G---"}, {}, {}]}
    effects = [{"name": "Loot", "when": "wall_falls", "do": "steal_card"}]

    def seen(**switches):
        game = play(effects, position, "push H 1 n", **switches)
        assert game.log(open_cards=True)[-1].effect == EffectOutcome(
            0, "Loot", "steal_card", 0, 1, "F"
        )
        in_logs = "".join(game.log(seat)[-1].effect.cards for seat in range(4))
        assert in_logs == "".join(" HGF?"[game.history(seat)[-1, 3]] for seat in range(4))
        return in_logs + game.log()[-1].effect.cards

    assert seen(players=4) == seen(teams=[0, 1, 0, 2]) == "FF???"
    assert seen(teams=[0, 1, 0, 2], visibility="team") == "FFF??"
    assert seen(players=4, visibility="open") == "FFFFF"


def test_the_log_says_that_a_rebuilt_wall_fell_and_how_much_spilled():
    position = {"phase": "push", "seats": [{"hand": "H"}, {"walls": "GHHH", "fev": 4}]}
    rebuilt = play([{"when": "wall_falls", "who": "other", "do": "build"}], position, "push H 1 n")
    move, build = rebuilt.log(0)
    assert (move.fell, move.spilled, build.effect.cards, build.effect.slots) == (True, 0, "?", "n")
    effects = [{"when": "wall_falls", "who": "other", "do": do} for do in ("steal_fev", "spill")]
    assert play(effects, position, "push H 1 n").log()[0].spilled == 2


def test_a_view_has_the_whole_log_up_to_its_decision():
    views = []

    class Watcher(PassingPlayer):
        def choose(self, view):
            views.append((view, game.log(view.seat)))
            return view.legal_moves[-1]

    watcher = mutant_agents.load(Watcher, Rules(**BUSY_EDITION))
    env = gymnasium.make(
        "mutant_env/Mutants-v0", opponents=watcher, seat=0, **BUSY_EDITION
    ).unwrapped
    _, info = env.reset(seed=0)
    game = env.game
    while len(views) < 12:
        info = env.step(int(info["action_mask"].argmax()))[-1]
    assert any(entry.effect for entry in views[0][1])
    assert all(view.history == log for view, log in views)


def test_random_effects_leave_the_draws_and_the_mixes_alone():
    def chance(effects, seed):
        game = Game(Rules(effects=effects, hand_limit=30, starting_hand=9, starting_walls=4), seed)
        for _ in range(30):
            own = game.position()["seats"][game.to_act]["walls"]
            game.play(f"mix {own}" if game.position()["phase"] == "mix" else "pass")
        events = true_events(game)
        return [event for event in events if event[0] in ("draw", "mix")], len(events)

    effects = [
        {"when": "mix", "do": "discard"},
        {"when": "mix", "do": "steal_card", "who": "rivals"},
    ]
    for seed in range(10):
        (printed, few), (edition, more) = chance([], seed), chance(effects, seed)
        assert (edition, more > few) == (printed, True)


def test_thefts_leave_the_deck_alone_through_a_reshuffle():
    def draws(effects, seed):
        rules = Rules(effects=effects, deck=9, hand_limit=30)
        position = {"discards": "HHHGGGFFF", "seats": [{"hand": "HGF"}, {"hand": "HGF"}]}
        game = Game.from_position(rules, position, seed)
        while game.position()["deck"] or game.position()["discards"]:
            game.play("pass")
        return [event for event in true_events(game) if event[0] == "draw"]

    theft = {"when": "turn_starts", "do": "steal_card", "who": "rivals"}
    assert all(draws([theft], seed) == draws([], seed) for seed in range(10))


def test_a_random_discard_takes_each_card_of_the_hand_alike():
    rules = Rules(effects=[{"when": "load", "do": "discard"}], hand_limit=9)
    position = {"seats": [{"hand": "HGGGFFF", "walls": "GGGG"}, {}]}
    discards = Counter()
    for seed in range(1500):
        game = Game.from_position(rules, position, seed)
        game.play("load 0")
        discards[game.position()["discards"]] += 1
    assert [discards[card] / 1500 for card in "HGF"] == pytest.approx(
        [1 / 6, 1 / 2, 1 / 3], abs=0.05
    )


def test_a_wall_that_is_always_rebuilt_falls_eight_times_for_each_player():
    effects = [{"when": "wall_falls", "who": "other", "do": "build"}]
    position = {"phase": "push", "seats": [{"hand": "H"}, {"walls": "G---"}, {}]}
    game = play(effects, position, players=3, beats={"H": "all"})
    while game.position()["turn"] == 0:
        game.play("push H 1 n" if game.position()["phase"] == "push" else "pass")
    assert sum(entry.fell is True for entry in game.log()) == 24


def test_sides_that_reach_their_goals_together_share_the_win_and_the_vat_spills():
    effects = [{"when": "wall_falls", "who": "everyone", "do": "score"}]
    seats = [{"hand": "F", "mutants": 2}, {"hand": "G", "walls": "HGGG", "fev": 1}, {"mutants": 2}]
    game = play(effects, {"phase": "push", "seats": seats}, "push F 1 n", players=3)
    assert game.win_shares().tolist() == [0.5, 0, 0.5]
    assert game.position()["discards"] == "HF"


def test_a_mutant_that_an_effect_takes_away_does_not_win():
    position = {
        "phase": "make",
        "seats": [{"hand": "H", "walls": "GGGG", "fev": 1, "mutants": 2}, {}],
    }
    assert not play([{"when": "make", "do": "lose_mutant"}], position, "make 0").over


def test_a_win_after_an_effect_gave_the_rival_a_lead_is_a_comeback():
    effects = [
        {"when": "turn_starts", "seats": 0, "do": "score", "count": 2},
        {"when": "turn_starts", "seats": 1, "do": "score", "count": 3},
    ]
    batch = Batch(Rules(effects=effects), 1, deals=[0], tallies=True)
    while not batch.done:
        result = batch.step([0])
    assert (result.win_shares.tolist(), result.tallies["long_comeback"].item()) == ([[0, 1]], 1)


def test_a_skip_outlasts_a_position():
    effects = [{"when": "load", "do": "skip", "phase": "make"}]
    game = play(effects, {"seats": [{"hand": "HF", "walls": "GGGG"}, {}]}, "load 0")
    assert game.position()["skipped"] == ["make"]
    assert play(effects, game.position(), "pass").position()["turn"] == 1
    assert play(effects, game.position() | {"skipped": []}, "pass").position()["phase"] == "make"
    assert "skipped" not in Game().position()


@pytest.mark.parametrize(
    ("switches", "changes", "cause"),
    [
        ({"reach": 1}, {}, "reach"),
        ({"patchable": "none"}, {}, "patchable"),
        ({"patchable": "GF"}, {}, "G or F"),
        ({"walls_per_vat": [4, 4, 1, 4]}, {}, "seat 2"),
        ({}, {"skipped": ["draw"]}, "skipped.*draw"),
        ({}, {"phase": "place", "to_act": 0, "push": None, "skipped": ["place"]}, "skipped"),
    ],
)
def test_a_position_that_the_edition_forbids_is_refused(switches, changes, cause):
    position = {"phase": "patch", "to_act": 2, "push": {"card": "F", "seat": 2, "slot": "n"}}
    position |= {"discards": "H", "seats": [{"hand": "F"}, {}, {"hand": "G", "walls": "-G--"}, {}]}
    assert "patch" in Game.from_position(Rules(players=4), position).legal_moves()
    with pytest.raises(PositionError, match=cause):
        Game.from_position(Rules(players=4, **switches), position | changes)


@pytest.mark.parametrize("ending", [{}, {"finish_round": True, "tie_break": "play_on"}])
def test_the_largest_scores_and_hands_stay_in_the_space(ending):
    effects = [{"when": "turn_starts", "who": "everyone", "do": "score", "count": 9}] * 8
    effects += [{"when": "turn_starts", "seats": 0, "do": "draw", "count": 9}] * 8
    rules = Rules(
        effects=effects, deck=200, hand_limit=1000, mutants_to_win=1000, max_rounds=30, **ending
    )
    game, space = Game(rules), rules.observation_space()
    while not game.over:
        game.play("pass")
        assert space.contains(game.observe(1))
    position = game.position()
    assert len(position["seats"][0]["hand"]) > 500
    assert game.winners == [0, 1]
    assert Game.from_position(rules, position).position() == position
    gains = sum(kind == "effect score" for kind, *_ in true_events(game))
    assert gains == sum(seat["mutants"] for seat in position["seats"])


def test_rules_in_which_nobody_decides_end_at_once_even_with_a_million_rounds():
    game = Game(Rules(players=16, effects=SKIP_EVERYTHING, max_rounds=10**6))
    assert (game.over, game.winners, game.position()["round"]) == (True, [], 10**6)
    assert len(game.history(0)) < 5 * 16 * (MAX_IDLE_ROUNDS + 1)
    assert Game.from_position(game.rules, game.position()).over


@pytest.mark.parametrize("rules", [WON_AT_THE_START, Rules(effects=SKIP_EVERYTHING, max_rounds=3)])
@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_batch_plays_games_that_are_over_at_their_start(rules, skip_forced):
    batch = Batch(rules, 3, deals=range(7), skip_forced=skip_forced, history=4)
    agent, games = mutant_env.RandomAgent(rules), []
    while not batch.done:
        result = batch.step(batch.ask(agent))
        games += result.games.tolist()
        assert (result.win_shares == Game(rules).win_shares()).all()
        assert not result.decisions.any()
    assert games == list(range(7))
    assert Batch(rules, 3, skip_forced=skip_forced).step([0, 0, 0]).terminated.all()


def test_pettingzoo_pays_for_a_game_that_is_over_at_its_start():
    env, rewards = mutant_env.env(WON_AT_THE_START), []
    env.reset(seed=0)
    assert env.game.log()[0].effect.count == 3
    for _ in env.agent_iter():
        rewards.append(env.last()[1:3])
        env.step(None)
    assert rewards == [(1, True), (-1, True)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda **options: gymnasium.make("mutant_env/Mutants-v0", **options),
        lambda **options: gymnasium.make_vec("mutant_env/Mutants-v0", 2, **options),
        lambda **options: LearnerVecEnv(num_envs=2, **options),
    ],
)
def test_a_learner_that_would_never_decide_is_told_so(make):
    with pytest.raises(InputError, match="before the learner had a choice"):
        make(rules=WON_AT_THE_START).reset()


def test_rows_of_one_batch_play_different_editions():
    all_rules = [Rules(players=4, max_rounds=3), Rules(**BUSY_EDITION | {"max_rounds": 4})]
    all_rules += [random_edition(seed, players=4, max_rounds=3) for seed in range(6)]
    all_rules = [rules for rules in all_rules if not Game(rules).over]
    size, rng = len(all_rules), np.random.default_rng(0)
    together = Batch(all_rules, size, deals=range(size), tallies=True, history=8)
    alone = [Batch(all_rules[row], 1, deals=[row], tallies=True, history=8) for row in range(size)]
    while not together.done:
        for row in together.active:
            assert (together.observations[row] == alone[row].observations).all()
            assert (together.history()[row] == alone[row].history()).all()
        actions = sample(together.masks, rng)
        own_tallies = [batch.step(actions[[row]]).tallies for row, batch in enumerate(alone)]
        result = together.step(actions)
        for row, tally in zip(result.rows, result.tallies, strict=True):
            own = own_tallies[row][0].tolist()
            assert tally.tolist() == own + (0,) * (len(tally) - len(own))


@pytest.mark.parametrize("rotate_start", [False, True])
def test_shaping_measures_each_side_against_its_own_goal(rotate_start):
    rules = Rules(players=3, mutants_to_win=[2, 4, 8], rotate_start=rotate_start)
    seats = [{"hand": "H", "mutants": 1}, {"mutants": 2}, {"mutants": 6}]
    game = Game.from_position(rules, {"round": 2, "seats": seats})
    potentials = shaping_potential(rules, np.array([game.observe(seat) for seat in range(3)]))
    assert potentials == pytest.approx([-0.125, -0.125, 0.25])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["builder-v1", "heuristic-v1"])
def test_an_agent_reads_the_counts_of_each_seat_wherever_it_sits(name):
    def choices(seat):
        counts = {"walls_per_vat": [2, 4], "hand_limit": [2, 4], "mutants_to_win": [1, 4]}
        rules = Rules(**{key: np.roll(values, seat) for key, values in counts.items()})
        agent, actions = mutant_agents.load(name, rules), []
        for hand in ("HG", "GF", "HF", "GG", "FF"):
            for phase in ("place", "push"):
                seats = [{"hand": hand, "walls": "GH--"}, {"hand": "H", "walls": "GF--"}]
                position = {"turn": seat, "phase": phase, "seats": np.roll(seats, seat).tolist()}
                game = Game.from_position(rules, position)
                observation = game.observe(seat)[None]
                actions += [*agent.act(observation, game.action_mask()[None], [0])]
        return actions

    assert choices(0) == choices(1)


def test_a_replay_of_an_edition_holds_only_its_moves(tmp_path):
    game = play_to_the_end(Rules(**SECOND_EDITION | {"max_rounds": 20}), 0)[0]
    assert any(entry.effect for entry in game.log())
    Replay(game, 0, ("a", "b", "c")).save(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json").game.log(0) == game.log(0)
