"""The network of `expert-v2`: what it reads of the history and of an edition."""

import numpy as np
import pytest

import mutant_agents
from mutant_agents.expert import extended_inputs, history_inputs
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.effect_inputs import WORTH_INPUTS, encode_effects
from mutant_agents.expert.history_agent import HistoryExpertAgent
from mutant_agents.expert.history_inputs import HISTORY_INPUTS, summarize_histories
from mutant_agents.expert.inputs import OWN_INPUTS, RULE_INPUTS, SEAT_INPUTS
from mutant_agents.networks.agent import sample_actions
from mutant_env import Batch, Game, InputError, Rules
from mutant_env.mutants.state import rules_record
from support import rules_or_edition, sample, walk

VAT = {"walls": "GGGG"}


def with_random_weights(rules):
    weights = HistoryExpertAgent.weights_from(
        ExpertAgent, mutant_agents.load("expert-v1", rules).weights
    )
    rng = np.random.default_rng(0)
    noisy = {name: each + rng.normal(0, 0.05, each.shape) for name, each in weights.items()}
    return HistoryExpertAgent(rules, {name: each.astype("f4") for name, each in noisy.items()})


def further_inputs(rules, position, observer=0):
    """The table's further inputs, and each seat's, by its offset from the observer."""
    observation = Game.from_position(rules, position).observe(observer)[None]
    own = np.zeros((1, RULE_INPUTS + extended_inputs.EXTENDED_OWN_INPUTS), np.float32)
    others = np.zeros((rules.players - 1, extended_inputs.EXTENDED_SEAT_INPUTS), np.float32)
    no_history, scores = np.zeros((1, 0), np.float32), np.zeros(rules.players, np.float32)
    extended_inputs.encode_rows(
        rules_record(rules), encode_effects(rules), observation, no_history, own, others, scores
    )
    table, seat = np.split(
        own[0, RULE_INPUTS + OWN_INPUTS :], [extended_inputs._TABLE.itemsize // 4]
    )
    seats = np.vstack([seat, others[:, SEAT_INPUTS:]])
    return table.view(extended_inputs._TABLE)[0], seats.view(extended_inputs._SEAT)[:, 0]


@pytest.mark.parametrize("seed", range(8))
def test_the_weights_of_the_first_version_play_the_same_in_this_network(seed):
    rules = rules_or_edition(seed)
    old = mutant_agents.load("expert-v1", rules)
    new = HistoryExpertAgent(rules, HistoryExpertAgent.weights_from(ExpertAgent, old.weights))
    batch, rng = Batch(rules, 8, seed, history=new.history), np.random.default_rng(seed)
    for _ in range(60):
        seen = batch.observations, batch.masks
        assert new.probabilities(*seen, batch.history()) == pytest.approx(
            old.probabilities(*seen), abs=1e-4
        )
        batch.step(sample(batch.masks, rng))


def test_the_summary_counts_what_each_seat_did():
    rules = Rules(players=3)
    seats = [VAT | {"hand": "HF"}, {"walls": "GFHH"}, {"walls": "HHHH", "hand": "H"}]
    game = Game.from_position(rules, {"phase": "push", "seats": seats})
    for move in ("push H 1 n", "pass", "pass", "push F 1 e"):  # The Ghoul falls and the FEV holds.
        game.play(move)
    # Seat 1 observes, so seat 0 has offset 2.
    own, bystander, attacker = summarize_histories(rules, game.history(1)[None]).reshape(3, -1)

    def cards(summary, column):
        return summary[column : column + 3].tolist()

    assert cards(attacker, history_inputs._PUSHED_WITH) == [0.25, 0, 0.25]
    assert attacker[history_inputs._PUSHES_AT_OBSERVER] == attacker[history_inputs._PUSHES] == 0.5
    assert attacker[history_inputs._PUSH_RATE] == pytest.approx(4 / 3)
    latest_turn = np.array(history_inputs._TURN_MOVES)[attacker[:8] > 0]
    assert latest_turn.tolist() == ["pass place", "push"]
    assert cards(own, history_inputs._WALLS_SEEN) == [0, 0.25, 0.25]
    assert cards(own, history_inputs._FALLEN_SINCE_MIX) == [0, 0.5, 0]
    assert np.flatnonzero(bystander).tolist() == [history_inputs._HAS_HISTORY]


@pytest.mark.parametrize("seed", range(8))
def test_the_summary_is_public_so_every_seat_has_the_same(seed):
    rules = rules_or_edition(seed)
    (*_, (game, _)) = walk(rules, seed, 120)
    summaries = []
    for seat in range(rules.players):
        summary = summarize_histories(rules, game.history(seat)[None]).reshape(-1, HISTORY_INPUTS)
        summary[:, history_inputs._PUSHES_AT_OBSERVER] = 0
        summaries.append(np.roll(summary, seat, axis=0))
    assert summaries[0].any()
    assert all((summary == summaries[0]).all() for summary in summaries)


def test_it_reads_the_history_where_a_batch_keeps_one_and_else_plays_without():
    rules = Rules(players=3)
    agent = with_random_weights(rules)
    batches = [Batch(rules, 64, history=length) for length in (0, 5, agent.history, 500)]
    differences = 0
    for _ in range(40):
        none, short, enough, long = (batch.ask(agent) for batch in batches)
        batch = batches[-1]
        seen = batch.observations, batch.masks
        assert (none == agent.act(*seen, batch.seeds())).all()
        assert (short == none).all()
        policy = agent.probabilities(*seen, batch.history())
        assert (enough == sample_actions(policy, batch.masks, batch.seeds())).all()
        assert (long == enough).all()
        differences += (enough != none).sum()
        for each in batches:
            each.step(enough)
    assert differences > 10


def test_a_game_alone_is_played_as_in_a_batch():
    rules = Rules(players=3, max_rounds=15)
    agent = with_random_weights(rules)
    batch = Batch(rules, 1, deals=[7], skip_forced=True, history=agent.history)
    while not batch.done:
        result = batch.step(batch.ask(agent))
    alone = mutant_agents.play_game([agent] * 3, rules, 7)
    assert (alone.observe(0) == result.final_observations[0, 0]).all()


@pytest.mark.parametrize(
    "events",
    [
        np.zeros((2, 4, 8), np.int8),
        np.zeros((1, 8), np.int8),
        np.zeros((1, 4, 8)),
        [[[99, 1, 0, 0, 0, 0, 0, 0]]],
        [[[1, 3, 0, 0, 0, 0, 0, 0]]],
        [[[3, 1, 2, 4, 4, 0, 0, 0]]],
        [[[17, 1, 0, 0, 3, 3, 0, 0]]],
    ],
    ids=["rows", "axes", "floats", "kind", "seat", "pushed card", "wall"],
)
def test_a_history_that_is_none_of_these_rules_is_refused(events):
    game = Game(seed=0)
    with pytest.raises(InputError, match="histories"):
        with_random_weights(Rules()).probabilities(
            game.observe(0)[None], game.action_mask()[None], events
        )


def test_a_theft_reads_as_a_draw_and_a_discard():
    def changes(*effects):
        rules = Rules(effects=[{"when": "wall_falls"} | effect for effect in effects])
        return encode_effects(rules).sum(axis=0)

    parts = changes({"do": "draw"}, {"do": "discard", "who": "other"})
    assert parts.any()
    assert (changes({"do": "steal_card"}) == parts).all()
    assert (changes({"do": "draw"}) != changes({"do": "draw", "who": "other"})).any()


@pytest.mark.parametrize(
    ("condition", "applies"),
    [({}, [1, 1, 1]), ({"seats": [0]}, [0, 0, 1]), ({"if": "behind"}, [1, 0, 1]),
     ({"if": "ahead"}, [0, 1, 0])],
)  # fmt: skip
def test_a_seat_sees_the_effects_whose_conditions_it_meets(condition, applies):
    rules = Rules(players=3, effects=[{"when": "load", "do": "draw"} | condition])
    position = {"seats": [{"hand": "H"}, {"mutants": 1}, {"mutants": 2}]}
    table, seats = further_inputs(rules, position, observer=1)
    worth, details = np.split(encode_effects(rules)[0], [WORTH_INPUTS])
    assert (seats["effects"] == np.outer(applies, worth)).all()
    assert (table["effects"] == applies[0] * details).all()


def test_it_sees_the_switches_of_an_edition():
    rules = Rules(players=4, beats={"H": "GF"}, patchable="G", reach=1, visibility="open")
    position = {"seats": [{"hand": "H"}, {"walls": "F---"}, {}, {"walls": "H---"}]}
    table, seats = further_inputs(rules, position)
    assert np.argwhere(table["changed_beats"]).tolist() == [[0, 2]]
    assert table["changed_patchable"].tolist() == [1, 1, 0]
    assert seats["out_of_reach"].tolist() == [0, 0, 1, 0]
    assert seats["fells_known"][[1, 3]].tolist() == [[1, 1, 0], [0, 0, 1]]


def test_of_two_seats_that_are_as_near_to_a_win_the_one_who_moves_first_leads():
    near = VAT | {"mutants": 2}
    _, seats = further_inputs(Rules(players=4), {"seats": [VAT | {"hand": "H"}, {}, near, near]}, 3)
    assert (seats["turns_to_win"].argmax(axis=1) + 1).tolist() == [1, 3, 7, 1]
    assert seats["leads"].tolist() == seats["before_observer"].tolist() == [0, 0, 0, 1]
