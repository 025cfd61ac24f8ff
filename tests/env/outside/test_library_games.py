"""The games of PettingZoo and OpenSpiel, against those libraries themselves."""

import random
from collections import Counter

import numpy as np
import pettingzoo
import pyspiel
import pytest
from gymnasium import spaces
from pettingzoo.env_registry.registration import aec_registry
from pettingzoo.env_registry.spec import EnvSpec

import mutant_agents
from mutant_env import InputError, game_rules, new_game
from mutant_env.outside.scores import highest_scorers


def test_tic_tac_toe_plays_as_pettingzoo_does_also_in_an_environment_that_is_used_again():
    rules, rng = game_rules("PettingZoo:tictactoe_v3"), random.Random(0)
    assert (
        rules == game_rules("pettingzoo:classic/tictactoe-v3") == game_rules("pettingzoo:tictactoe")
    )
    env, results = pettingzoo.make("aec", "classic/tictactoe-v3"), set()
    for deal in range(60):
        game = new_game(rules, deal)
        env.reset(seed=deal)
        while not game.over:
            assert env.agent_selection == env.possible_agents[game.to_act]
            for seat, agent in enumerate(env.possible_agents):
                assert (game.observe(seat) == env.observe(agent)["observation"].ravel()).all()
                assert (game.action_mask(seat) == env.observe(agent)["action_mask"]).all()
            action = int(rng.choice(game.legal_moves()))
            game.play(action)
            env.step(action)
        assert all(env.terminations.values())
        assert (2 * game.win_shares() - 1).tolist() == list(env.rewards.values())
        results.add(tuple(game.winners))
    assert results == {(0,), (1,), (0, 1)}


class Elimination(pettingzoo.AECEnv):
    """Action 1 scores a point and leaves the game. The mask is in the info."""

    metadata = {"name": "elimination"}  # noqa: RUF012

    def __init__(self, num_players=3, limit=6, continuous=False):
        self.possible_agents = [f"p{seat}" for seat in range(num_players)]
        self._limit, self._continuous = limit, continuous

    def action_space(self, agent):
        return spaces.Box(0, 1) if self._continuous else spaces.Discrete(3)

    def observation_space(self, agent):
        return spaces.Discrete(4)

    def observe(self, agent):
        return self.agents.index(agent)  # This fails for an agent that has left.

    def reset(self, seed=None, options=None):
        self.agents, self.agent_selection, self._steps = self.possible_agents.copy(), "p0", 0
        for name in ("rewards", "_cumulative_rewards", "terminations", "truncations"):
            setattr(self, name, dict.fromkeys(self.agents, 0))
        self.infos = {agent: {"action_mask": np.array([1, 1, 0])} for agent in self.agents}

    def step(self, action):
        agent = self.agent_selection
        if action is None:
            return self._was_dead_step(None)
        self._steps += 1
        self.rewards = dict.fromkeys(self.agents, 0) | {agent: action * self._steps}
        self.terminations[agent] = action == 1
        self.truncations = dict.fromkeys(self.agents, self._steps >= self._limit)
        self.agent_selection = self.agents[(self.agents.index(agent) + 1) % len(self.agents)]
        return self._deads_step_first()


def test_seats_that_leave_early_keep_their_scores_and_a_truncated_tie_is_unfinished(monkeypatch):
    monkeypatch.setitem(aec_registry, "Out-v0", EnvSpec("Out-v0", Elimination))
    game = new_game(game_rules("pettingzoo:Out-v0"), 0)
    assert game.legal_moves() == ["0", "1"]
    seats = []
    for action in (0, 1, 0, 0, 0, 0):
        seats.append(game.to_act)
        game.play(action)
    assert (seats, game.winners) == ([0, 1, 2, 0, 2, 0], [1])
    assert game.observe(1).tolist() == [0, 1, 0, 0]
    game = new_game(game_rules("pettingzoo:out", players=2, limit=1), 0)
    game.play(0)
    assert game.over
    assert game.win_shares().tolist() == [0, 0]
    with pytest.raises(InputError, match="discrete"):
        game_rules("pettingzoo:out", continuous=True)


def test_a_seat_of_liars_dice_observes_its_information_state_and_chance_follows_the_deal():
    rules, spiel = (
        game_rules("openspiel:liars_dice", dice_sides=3),
        pyspiel.load_game("liars_dice(dice_sides=3)"),
    )
    rolls = Counter()
    for deal in range(450):
        game = mutant_agents.play_game(["random"] * 2, rules, deal)
        dice = [int(die) - 1 for die in new_game(rules, deal).render().split()]
        rolls[tuple(dice)] += 1
        state = spiel.new_initial_state()
        for action in [*dice, *(int(entry.move) for entry in game.log(open_cards=True))]:
            state.apply_action(action)
        assert (2 * game.win_shares() - 1).tolist() == state.returns()
        for seat in (0, 1):
            assert game.observe(seat).tolist() == state.information_state_tensor(seat)
            assert game.render(seat) == state.information_state_string(seat)
        assert game.log(1)[0].text == "?"
    assert len(rolls) == 9
    assert 25 < min(rolls.values()) <= max(rolls.values()) < 80


def test_openspiels_parameters_are_switches_and_its_moves_have_their_names():
    assert game_rules("openspiel:kuhn_poker", players=3).sides == (0, 1, 2)
    game = new_game(game_rules("openspiel:tic_tac_toe"), 0)
    game.play(4)
    assert (game.log(1)[0].move, game.log(1)[0].text) == ("4", "x(1,1)")


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("pettingzoo:rps", "simultaneously"),
        ("pettingzoo:tictactoo", "tictactoe"),
        ("openspiel:goofspiel", "simultaneously"),
        ("openspiel:catch", "one player"),
        ("openspiel:tiny_hanabi", "cooperative"),
        ("openspiel:mfg_crowd_modelling", "mean-field"),
        ("openspiel:negotiation", "own random numbers"),
        ("openspiel:liar_dice", "liars_dice"),
    ],
)
def test_a_game_that_cannot_be_played_is_refused_with_the_reason(game, reason):
    with pytest.raises(InputError, match=reason):
        game_rules(game)


def test_the_highest_score_wins_and_equal_scores_share():
    assert highest_scorers([-3, -1, -2]) == [1]
    assert highest_scorers([0.1 + 0.2, 0.2, 0.3]) == [0, 2]
