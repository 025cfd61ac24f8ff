"""The baselines under editions."""

import json
import shlex

import numpy as np
import pytest

import mutant_agents
from mutant_agents import sample_games
from mutant_agents.expert import belief
from mutant_env import Batch, Game, InputError, RandomAgent, Rules, RulesError
from support import random_edition, walk

SCRIPTED = ["builder-v1", "raider-v1", "heuristic-v1"]
FERMENT = {"name": "Ferment", "when": "load", "do": "skip", "phase": "make"}


def chosen_move(name, game, seed=0):
    agent, seat = mutant_agents.load(name, game.rules, seed), game.to_act
    action = agent.act(game.observe(seat)[None], game.action_mask()[None])[0]
    game.play(int(action))
    return game.log()[0].move


def without_skips(rules):
    return rules.model_copy(update={"effects": [e for e in rules.effects if e.do != "skip"]})


@pytest.mark.parametrize("name", SCRIPTED)
@pytest.mark.parametrize("wall", "HGF")
def test_a_scripted_agent_pushes_the_wall_that_its_card_beats(name, wall):
    rules = Rules(beats={"G": wall}, visibility="open")
    seats = [{"hand": "G"}, {"walls": "HGFH", "fev": 2, "mutants": 2}]
    game = Game.from_position(rules, {"phase": "push", "seats": seats})
    assert chosen_move(name, game).startswith("push G 1")
    assert (game.log()[0].turned_up, game.log()[0].fell) == (wall, True)


@pytest.mark.parametrize("name", SCRIPTED)
def test_a_scripted_agent_pushes_blind_only_with_a_card_that_can_win(name):
    position = {"phase": "push", "seats": [{"hand": "F"}, {"walls": "HGFH", "fev": 2}]}
    assert chosen_move(name, Game.from_position(Rules(beats={"F": ""}), position)) == "pass"
    assert "push" in chosen_move(name, Game.from_position(Rules(beats={"F": "HGF"}), position))


def test_heuristic_attacks_within_reach_when_a_better_target_is_beyond_it():
    rules = Rules(players=4, reach=1, visibility="open")
    near, far = {"walls": "FFFF", "fev": 1, "mutants": 1}, {"walls": "FFFF", "fev": 3, "mutants": 2}
    game = Game.from_position(rules, {"phase": "push", "seats": [{"hand": "G"}, near, far, {}]})
    assert chosen_move("heuristic-v1", game).startswith("push G 1")


@pytest.mark.parametrize("name", SCRIPTED)
def test_a_scripted_agent_assists_only_with_a_card_that_adds_a_wall(name):
    moves = {}
    for walls in ("G", "F"):
        rules = Rules(teams=[0, 1, 0, 1], beats={"G": walls}, visibility="open")
        seats = [{"hand": "H"}, {"walls": "FFFF", "fev": 2}, {"hand": "G"}, {}]
        game = Game.from_position(rules, {"phase": "push", "seats": seats})
        game.play("push H 1 n")
        chosen_move(name, game)
        moves[walls] = game.log()[1].move
    assert moves == {"G": "pass", "F": "assist G"}


@pytest.mark.parametrize("name", [*SCRIPTED, pytest.param("search-v1:200", marks=pytest.mark.slow)])
def test_an_agent_does_not_mix_away_the_card_that_wins(name):
    rules = Rules(effects=[{"when": "mix", "do": "discard"}])
    seats = [{"hand": "H", "walls": "GGGG", "fev": 1, "mutants": 2}, {"mutants": 2}]
    assert chosen_move(name, Game.from_position(rules, {"phase": "mix", "seats": seats})) == "pass"


@pytest.mark.parametrize("name", [*SCRIPTED, "expert-v1"])
def test_baselines_for_any_rules_finish_random_editions(name):
    for seed in range(12):
        rules = random_edition(seed)
        batch, agent = Batch(rules, size=4, deals=range(4)), mutant_agents.load(name, rules)
        finished = 0
        while not batch.done:
            finished += len(batch.step(batch.ask(agent)).rows)
        assert finished == 4


@pytest.mark.slow
def test_sampled_games_show_the_observer_the_same_under_random_editions():
    checked = 0
    for seed in range(40):
        rules = without_skips(random_edition(seed))
        for game, _ in walk(rules, seed, limit=40):
            if not game.over:
                seat = game.to_act
                (sample,) = sample_games(rules, game.observe(seat), seed=seed)
                assert (sample.observe(seat) == game.observe(seat)).all()
                assert (sample.action_mask() == game.action_mask()).all()
                checked += 1
    assert checked > 500


@pytest.mark.slow
@pytest.mark.parametrize("name", ["search-v1:20", "expert-v1:8"])
def test_the_searches_play_random_editions(name):
    for seed in range(6):
        rules = without_skips(random_edition(seed, max_rounds=3))
        assert mutant_agents.play_game([name] + ["random-v1"] * (rules.players - 1), rules).over


@pytest.mark.slow
def test_the_search_sees_that_an_effect_wins_the_game():
    effect = {"when": "wall_holds", "do": "score"}
    seats = [{"hand": "G", "mutants": 2}, {"walls": "HHHH", "fev": 1, "mutants": 2, "hand": "H"}]
    for name in ("search-v1:200", "expert-v1:512"):
        rules = Rules(effects=[effect], visibility="open")
        game = Game.from_position(rules, {"phase": "push", "seats": seats})
        chosen_move(name, game)
        assert game.over


@pytest.mark.slow
def test_the_belief_counts_a_random_discard_as_evidence_about_the_hand():
    """A random card of a hand was a Ghoul. The rest of the hand is then as likely as before."""
    effect = {"when": "wall_laid", "do": "discard", "who": "rivals"}
    rules = Rules(effects=[effect], starting_hand=[1, 2], deck=300)
    game, rng = Game(rules, 0), np.random.default_rng(0)
    game.play(next(move for move in game.legal_moves() if move.startswith("wall")))
    lost = "HGF".index(game.log(0)[1].effect.cards)
    worlds, events = belief.initial_particles(rules, 0, game.history(0), 3000, rng)
    worlds = belief.update_particles(rules, 0, events, worlds, RandomAgent(rules), rng)
    # If every world that could show the discard weighed the same, this would be 1/5.
    assert worlds["seats"]["hand"][:, 1, lost].mean() == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize("name", ["search-v1", "expert-v1:8"])
def test_the_searches_refuse_a_skip_by_name(name):
    rules = Rules(effects=[{"when": "patch", "do": "draw"}, FERMENT])
    with pytest.raises(RulesError, match="effect 2, 'Ferment'"):
        mutant_agents.load(name, rules)
    with pytest.raises(RulesError, match="Ferment"):
        sample_games(rules, Game(rules).observe(0))


def test_ppo_refuses_an_edition_with_a_command_that_a_shell_can_read():
    effects = [FERMENT | {"name": "Ana's $ rule"}]
    with pytest.raises(InputError) as refusal:
        mutant_agents.load("ppo-v1", Rules(effects=effects))
    (command,) = (line for line in str(refusal.value).splitlines() if "mutant train" in line)
    flags = dict(word.split("=", 1) for word in shlex.split(command) if "=" in word)
    assert json.loads(flags["effects"]) == effects
