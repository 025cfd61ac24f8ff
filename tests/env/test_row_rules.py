"""A batch whose rows play different rules."""

import copy
import pickle

import numpy as np
import pytest

import mutant_agents
from mutant_env import (
    Batch,
    Game,
    InputError,
    RandomAgent,
    RecurrentAgent,
    Rules,
    draw_rules,
    wasteland,
)
from mutant_env.mutants.state import rules_record

SHORT = [Rules(mutants_to_win=1, walls_per_vat=1), Rules(max_rounds=3), Rules(starting_hand=3)]
HISTORY = 6


def random_actions(batch, rng):
    return (batch.masks * rng.random(batch.masks.shape)).argmax(axis=1)


def assert_rows_match(batch, games):
    states, histories, observed = batch.states(), batch.history(1), batch.observe(1)
    for row, game in enumerate(games):
        assert batch.to_act[row] == game.to_act
        assert np.array_equal(batch.observations[row], game.observe(game.to_act))
        assert np.array_equal(batch.masks[row], game.action_mask())
        assert np.array_equal(states[row], game.state())
        assert np.array_equal(observed[row], game.observe(1))
        events = game.history(1)[-HISTORY:]
        assert np.array_equal(histories[row][HISTORY - len(events) :], events)


def step_both(batch, games, rng):
    """Step a batch and its single games alike, and return the win shares of those that ended."""
    actions = random_actions(batch, rng)
    result = batch.step(actions)
    for game, action in zip(games, actions.tolist(), strict=True):
        game.play(action)
    assert result.rows.tolist() == [row for row, game in enumerate(games) if game.over]
    for index, row in enumerate(result.rows.tolist()):
        game = games[row]
        assert np.array_equal(result.win_shares[index], game.win_shares())
        assert np.array_equal(result.final_observations[index, 1], game.observe(1))
        games[row] = type(game)(game.rules, int(batch.deals[row]))
    return list(result.win_shares)


def test_each_row_plays_as_a_game_under_its_rules_does():
    rule_list = [draw_rules(seed, players=4) for seed in range(8)]
    rule_list += [
        Rules(teams="2v2", visibility="team", mutants_to_win=1, walls_per_vat=1, max_pushes=0),
        Rules(teams="3v1", visibility="open", mutants_to_win=1, walls_per_vat=1, truce_rounds=9),
        Rules(players=4, max_rounds=2, deck=[9, 3, 30]),
    ]
    batch, rng = Batch(rule_list, 13, history=HISTORY, threads=2), np.random.default_rng(0)
    assert batch.row_rules == (*rule_list, *rule_list[:2])
    games = [Game(rules, deal) for rules, deal in zip(batch.row_rules, batch.deals, strict=True)]
    win_shares = []
    for step in range(300):
        if step == 150:
            batch = pickle.loads(pickle.dumps(batch))
            batch.restart([0, 12], [7, 8], rules=rule_list[8:10])
            games[0], games[12] = Game(rule_list[8], 7), Game(rule_list[9], 8)
        if step % 5 == 0:
            assert_rows_match(batch, games)
        win_shares += step_both(batch, games, rng)
    assert {0, 2} < {np.count_nonzero(shares) for shares in win_shares}
    assert [batch.render(row, 1) for row in range(13)] == [game.render(1) for game in games]
    assert np.array_equal(batch.picture(9), games[9].picture())


def test_wasteland_takes_rules_by_row_too():
    rule_list = [wasteland.RulesV1(), wasteland.RulesV1(max_rounds=1)]
    batch, rng = Batch(rule_list, 2, history=HISTORY), np.random.default_rng(0)
    games = [wasteland.Game(r, deal) for r, deal in zip(rule_list, batch.deals, strict=True)]
    assert [shares for _ in range(100) for shares in step_both(batch, games, rng)]
    assert_rows_match(batch, games)
    with pytest.raises(InputError, match="no features"):
        batch.features()


@pytest.mark.parametrize("size", [1, 3])
def test_features_follow_the_rules_and_no_other_batch_changes(size):
    batch = Batch(Rules(), size)
    original, record = copy.deepcopy(batch), rules_record(Rules()).copy()
    batch.features()[:] = 9
    batch.restart([size - 1], rules=SHORT[0])
    assert batch.row_rules == (*[Rules()] * (size - 1), SHORT[0])
    assert np.array_equal(batch.features(), [rules.features() for rules in batch.row_rules])
    assert np.array_equal(Batch(SHORT, 4).features()[1], SHORT[1].features())
    assert (original.rules, rules_record(Rules())) == (Rules(), record)
    with pytest.raises(InputError, match="row_rules"):
        _ = batch.rules


def test_each_agent_plays_as_in_a_batch_of_its_own_rules():
    agents = {rules: mutant_agents.load("builder", rules) for rules in SHORT}

    def play(rules, deals):
        batch, lengths = Batch(rules, len(deals), deals=deals, skip_forced=True), {}
        while not batch.done:
            result = batch.step(batch.ask(agents))
            lengths |= dict(zip(result.deals.tolist(), result.decisions.tolist(), strict=True))
        return lengths

    separate = {}
    for index, rules in enumerate(SHORT):
        separate |= play(rules, range(index, 12, 3))
    equal_copies = [rules.model_copy() for rules in SHORT]
    assert play([*SHORT, *equal_copies], range(12)) == separate


class CountsCalls(RecurrentAgent):
    calls = 0

    def choose_in(self, context, observations, masks, seeds):
        self.calls += 1
        return masks.argmax(axis=1)


class KnowsNoRules:
    def act(self, observations, masks, seeds=None):
        return masks.argmax(axis=1)


def test_an_agent_is_never_asked_about_rules_that_it_was_not_made_for():
    batch, agent = Batch(SHORT[:2], 4), CountsCalls(SHORT[0])
    wrong = [agent, KnowsNoRules(), {SHORT[0]: agent}, dict.fromkeys(SHORT, agent)]
    for agents in wrong:
        with pytest.raises(InputError, match="made for those rules"):
            batch.ask(agents)
    with pytest.raises(InputError, match="takes an agent"):
        batch.ask({SHORT[0]: agent, SHORT[1]: "random"})
    assert agent.calls == 0
    assert len(batch.ask(agent, [0, 2])) == 2
    batch.step(batch.ask({SHORT[0]: agent, SHORT[1]: KnowsNoRules()}))
    assert Batch([SHORT[0], SHORT[0].model_copy()], 2).ask(RandomAgent(Rules())).shape == (2,)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ([Rules(), Rules(players=16)], "number of players"),
        ([Rules(), wasteland.RulesV1(players=2)], "one game"),
        ([Rules(), {"players": 2}], "expected rules"),
        ([], "0"),
        (SHORT, "3"),
    ],
)
def test_rules_that_do_not_fit_are_refused_and_change_nothing(rules, cause):
    with pytest.raises(InputError, match=cause):
        Batch(rules, 2)
    batch = Batch(Rules(), 2)
    deals = batch.deals.copy()
    with pytest.raises(InputError, match=cause):
        batch.restart([0, 1], [5, 6], rules=rules)
    with pytest.raises(InputError, match="deals"):
        batch.restart([0, 1], [5, -6], rules=SHORT[0])
    assert batch.rules == Rules()
    assert np.array_equal(batch.deals, deals)
