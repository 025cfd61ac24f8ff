"""The network for every table, and its search."""

import shutil
import sys
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

import mutant_agents
from mutant_agents.expert import belief
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.inputs import RULE_INPUTS, TABLE_INPUTS
from mutant_agents.expert.logits import CRITIC
from mutant_agents.expert.search import ExpertSearch
from mutant_agents.expert.worlds import action_probabilities
from mutant_env import Batch, CheckedAgent, Context, Game, InputError, RandomAgent, Rules, wasteland
from mutant_env.mutants import moves
from mutant_env.mutants.constants import FEV, WALL
from mutant_env.mutants.position import write_position
from mutant_experiments import tournament
from support import ROOT, Passer, random_rules, sample, walk

VAT = {"walls": "GGGG"}


@pytest.fixture(autouse=True)
def _no_module_named_expert(monkeypatch):
    """Pytest puts tests/agents on the path, where this folder would import as `expert`."""
    parent = str(ROOT / "tests" / "agents")
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry != parent])
    monkeypatch.delitem(sys.modules, "expert", raising=False)


def zero_weight_agent(rules):
    weights = mutant_agents.load("expert-v1", rules).weights
    return ExpertAgent(rules, {name: 0 * each for name, each in weights.items()})


def policy(position, rules):
    game = Game.from_position(rules, position)
    inputs = game.observe(game.to_act)[None], game.action_mask()[None]
    chances = mutant_agents.load("expert", rules).probabilities(*inputs)[0]
    return {move: chances[game.action(move)] for move in game.legal_moves()}


@pytest.mark.parametrize("seed", range(25))
def test_it_plays_any_rules_and_each_row_alone(seed):
    rules = random_rules(seed)
    agent = mutant_agents.load("expert", rules)
    batch = Batch(rules, 8, seed)
    rng = np.random.default_rng(seed)
    for _ in range(60):
        chances = agent.probabilities(batch.observations, batch.masks)
        assert chances.sum(axis=1) == pytest.approx(1, abs=1e-5)
        assert not chances[batch.masks == 0].any()
        assert (agent.probabilities(batch.observations[5:6], batch.masks[5:6]) == chances[5]).all()
        wins = agent.win_chances(batch.observe(0))
        assert wins.shape == (8, rules.side_count)
        assert ((wins >= 0) & (wins.sum(axis=1, keepdims=True) < 1.0001)).all()
        batch.step(sample(batch.masks, rng))


def test_walls_that_look_alike_get_equal_odds_wherever_they_stand():
    def pushes(walls, rules):
        seats = [VAT | {"hand": "GF"}, {"walls": walls, "fev": 1 if "-" not in walls else 0}]
        return policy({"phase": "push", "seats": seats}, rules)

    hidden = pushes("GHFG", Rules())
    assert len({hidden[f"push G 1 {slot}"] for slot in "nesw"}) == 1
    one, other = (pushes(walls, Rules(visibility="open")) for walls in ("FG-H", "-HFG"))
    assert one["push G 1 n"] == other["push G 1 s"] > one["push G 1 e"] == other["push G 1 w"]


def test_of_two_alike_rivals_it_rather_pushes_at_the_one_who_moves_next():
    ready = VAT | {"fev": 1, "mutants": 2, "hand": "HH"}
    chances = policy({"phase": "push", "seats": [{"hand": "G"}, ready, ready]}, Rules(players=3))
    assert chances["push G 1 n"] > 1.1 * chances["push G 2 n"]


@pytest.mark.parametrize(
    ("round_", "discards", "style"),
    [
        (1, "", [0, 0, 0, 0, 0, 1 / 14, 1 / 56]),
        (7, "HHGGFFFF", [1, 1, 8 / 9, 8 / 27, 6 / 7, 1 / 2, 1 / 8]),
        (400, "G", [1, 1 / 3, 1 / 9, 1 / 27, 3 / 1600, 1, 1]),
    ],
)
def test_it_reads_how_much_a_table_has_pushed_and_for_how_long(round_, discards, style):
    rules = Rules(players=4, deck=[10, 20, 30])
    position = {"round": round_, "discards": discards, "seats": [{"hand": "G"}] * 4}
    weights = zero_weight_agent(rules).weights
    # Each of these inputs in turn becomes the critic's logit.
    read = []
    for column in range(len(style)):
        first = weights["first.weight"].copy()
        first[0, RULE_INPUTS + TABLE_INPUTS - len(style) + column] = 1
        weights["second.weight"][0, 0] = weights["own.weight"][CRITIC, 0] = 1
        inputs = Game.from_position(rules, position).observe(0)[None]
        critic = ExpertAgent(rules, weights | {"first.weight": first}).evaluate(inputs, None)[1][
            0, -1
        ]
        read.append(np.log(critic / (1 - critic)))
    assert read == pytest.approx(style, abs=1e-5)


@pytest.mark.parametrize("observer", range(6))
def test_chances_are_by_side_whoever_looks(observer):
    """With weights of zero, the own side, each rival's seat and nobody are all as likely."""
    rules = Rules(teams=[0, 1, 1, 2, 1, 2], rotate_start=True)
    game = Game.from_position(rules, {"round": 9, "seats": [{"hand": "G"}] * 6})
    parts = np.bincount(rules.sides)
    parts[rules.sides[observer]] = 1
    chances = zero_weight_agent(rules).win_chances(game.observe(observer)[None])[0]
    assert chances == pytest.approx(parts / (parts.sum() + 1))


@pytest.mark.parametrize(
    ("name", "rules", "cause"),
    [
        ("expert:0", Rules(), "rollouts.*0"),
        ("expert:many", Rules(), "expert rollouts"),
        ("expert", wasteland.Rules(), "only mutants"),
    ],
)
def test_what_it_cannot_do_is_named(name, rules, cause):
    with pytest.raises(InputError, match=cause):
        mutant_agents.load(name, rules)


@pytest.mark.parametrize("seed", range(20))
def test_worlds_follow_any_game_and_show_the_seat_what_it_saw(seed):
    rules = random_rules(seed, players=2 + seed % 3, starting_hand=1, starting_walls=seed % 2)
    rng = np.random.default_rng(seed)
    (*_, (game, _)) = walk(rules, seed, 14)
    states, events = belief.initial_particles(rules, 1, game.history(1), 1000, rng)
    states = belief.update_particles(rules, 1, events, states, RandomAgent(rules), rng)
    assert len(states) > 0
    for at in range(0, len(states), 100):
        assert (
            Game._from_states(rules, states[at : at + 1].copy()).observe(1) == game.observe(1)
        ).all()


class FevLayer(CheckedAgent):
    """Lays an FEV as a wall if it has one, and else passes."""

    def choose(self, observations, masks, seeds):
        lay = moves.MOVES.index(moves.Move(WALL, FEV, 0))
        return np.where(masks[:, lay], lay, masks.argmax(axis=1))


@pytest.mark.parametrize("laid", [True, False])
def test_worlds_have_the_odds_of_all_the_deals_that_show_the_same(laid):
    rules = Rules(deck=[3, 2, 3], walls_per_vat=1)
    rng = np.random.default_rng(0)
    agent, by_history = FevLayer(rules), {}
    for deal in range(12_000):
        game = Game(rules, deal)
        while game.to_act == 0:
            game.play(int(agent.choose(None, game.action_mask()[None], None)[0]))
        hidden = game.position()["seats"][0]
        if laid == (hidden["walls"] != "----") and game.position()["seats"][1]["hand"] == "HG":
            by_history.setdefault(game.history(1).tobytes(), []).append((game, hidden))
    alike = max(by_history.values(), key=len)
    states, events = belief.initial_particles(rules, 1, alike[0][0].history(1), 20_000, rng)
    states = belief.update_particles(rules, 1, events, states, agent, rng)
    drawn = [write_position(rules, state)["seats"][0] for state in states[::5]]
    true, sampled = (
        Counter(seat["walls"] + seat["hand"] for seat in seats)
        for seats in ([hidden for _, hidden in alike], drawn)
    )
    assert len(true) > 1
    for cards in true | sampled:
        assert sampled[cards] / len(drawn) == pytest.approx(true[cards] / len(alike), abs=0.07)


def test_its_memory_carries_the_worlds_through_a_game(monkeypatch):
    monkeypatch.setattr(
        "mutant_agents.expert.search.sample_states", None
    )  # Nothing to fall back on.
    rules = Rules(mutants_to_win=1)
    agent = mutant_agents.load("expert:1", rules)
    agent.fresh_worlds = 0
    batch = Batch(rules, 2, deals=range(2), skip_forced=True, history=agent.history)
    steps = 0
    while not batch.done:
        batch.step(batch.ask(agent))
        steps += 1
    assert steps > 20


def test_worlds_that_an_unexpected_opponent_ruled_out_come_back():
    """It expects an FEV to be laid whenever one is held, and so doubts that a passer has one."""
    rules, rng = Rules(walls_per_vat=1), np.random.default_rng(0)
    game, held = Game(rules, 0), {}
    while game.to_act == 0:
        game.play("pass")
    for fresh in (0, ExpertSearch.fresh_worlds):
        search = ExpertSearch(zero_weight_agent(rules), 1, opponent_policy=FevLayer(rules))
        search.fresh_worlds = fresh
        window = np.pad(game.history(1), ((search.history - len(game.history(1)), 0), (0, 0)))
        seats, memory = np.ones(1, np.int64), search.blank_memory()[None]
        context = Context(0 * seats, seats, np.ones(1, bool), memory, window[None])
        worlds = [search.worlds(context, 0, game.observe(1), rng) for _ in range(20)]
        held[fresh] = (np.concatenate(worlds)["seats"]["hand"][:, 0, FEV] > 0).mean()
    assert held[0] < 0.02 < 0.03 < held[ExpertSearch.fresh_worlds] < 0.2


def test_an_agents_own_probabilities_are_read_and_checked():
    class ScaledUniform(FevLayer):
        def probabilities(self, observations, masks):
            return self.scale * masks / masks.sum(axis=1, keepdims=True)

    game = Game(seed=0)
    agent = ScaledUniform(Rules())
    rng = np.random.default_rng(0)
    inputs = (game.observe(0)[None], game.action_mask()[None])
    agent.scale = 1
    assert action_probabilities(agent, *inputs, rng) == pytest.approx(inputs[1] / inputs[1].sum())
    agent.scale = 0.5
    with pytest.raises(InputError, match="probability"):
        action_probabilities(agent, *inputs, rng)


@pytest.mark.parametrize("name", ["expert", "ppo"])
def test_our_networks_give_the_same_policy_without_the_check(name):
    agent = mutant_agents.load(name, Rules())
    batch = Batch(Rules(), 200, seed=0)
    for _ in range(30):
        batch.step(batch.ask(agent))
    checked = SimpleNamespace(probabilities=agent.probabilities)
    unchecked_policy, checked_policy = (
        action_probabilities(each, batch.observations, batch.masks, None)
        for each in (agent, checked)
    )
    assert (unchecked_policy == checked_policy).all()


def test_search_improves_a_uniform_policy():
    rules = Rules()
    seats = [VAT | {"hand": "H", "fev": 1, "mutants": 2}, VAT]
    game = Game.from_position(rules, {"phase": "make", "seats": seats})
    inputs = [np.tile(row, (20, 1)) for row in (game.observe(0), game.action_mask())]
    plain = zero_weight_agent(rules)
    assert {game.move(action) for action in plain.act(*inputs)} == {"pass", "make 0"}
    assert {game.move(action) for action in ExpertSearch(plain, 200).act(*inputs)} == {"make 0"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_search_plays_the_same_in_a_batch_as_alone(seed):
    rules = random_rules(seed, players=2 + seed % 3, max_rounds=3)
    agent = mutant_agents.load("expert:12", rules)
    batch = Batch(rules, 2, deals=range(2), skip_forced=True, history=agent.history)
    last = {}
    while not batch.done:
        result = batch.step(batch.ask(agent))
        last |= zip(result.deals, result.final_observations, strict=True)
    alone = mutant_agents.play_game([agent] * rules.players, rules, 1)
    assert (alone.observe(0) == last[1][0]).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        Rules(),
        Rules(players=3),
        Rules(starting_hand=2),
        Rules(effects=[{"when": "mix", "do": "discard"}]),
    ],
)
def test_it_beats_the_heuristic(rules, tmp_path):
    standings = tournament(["expert", "heuristic"], rules, games=1600, workers=1, out=tmp_path)
    assert standings.rates["expert"].low > standings.fair_share


@pytest.mark.slow
def test_it_tries_harder_than_the_heuristic_against_a_player_who_stalls(tmp_path):
    rules, wins = Rules(max_rounds=100), {}
    for name in ("expert", "heuristic"):
        played = tournament([name, Passer], rules, games=2000, workers=1, out=tmp_path / name)
        wins[name] = played.rates[name]
    assert wins["expert"].low > wins["heuristic"].high


def test_a_users_own_expert_keeps_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(ROOT / "agents/mutant_agents/weights/ppo-v1/2p", "expert")
    (tmp_path / "expert.py").write_text("from mutant_env import RandomAgent as make")
    names = ["expert", "expert:make", "expert-v1", "expert:8"]
    kinds = [type(mutant_agents.load(name, Rules())).__name__ for name in names]
    sys.modules.pop("expert", None)
    assert kinds == ["MlpAgent", "RandomAgent", "ExpertAgent", "ExpertSearch"]


def test_a_modelled_agent_cannot_feed_the_engine_an_illegal_move():
    class IllegalMover(CheckedAgent):
        def choose(self, observations, masks, seeds):
            return np.full(len(masks), 63)

    game, evaluator = Game(Rules()), zero_weight_agent(Rules())
    with pytest.raises(InputError, match=r"illegal.*63"):
        ExpertSearch(evaluator, 16, opponent_policy=IllegalMover(Rules())).act(
            game.observe(0)[None], game.action_mask()[None]
        )
