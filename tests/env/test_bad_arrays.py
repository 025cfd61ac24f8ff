"""Bad arrays for the agents and the sampler. `make soak` runs these with bounds checks on."""

import numpy as np
import pytest

import mutant_agents
from fuzzing import draws, is_refused
from mutant_agents.expert.search import ExpertSearch
from mutant_agents.networks.agent import sample_actions
from mutant_agents.networks.mlp import MlpAgent
from mutant_agents.scripted.agent import Builder, Heuristic
from mutant_agents.scripted.weights import frozen_weights
from mutant_agents.search.agent import Search
from mutant_agents.search.sampler import sample_games
from mutant_env import Batch, Game, InputError, RandomAgent, Rules, observation_slices
from support import random_move, random_rules, walk

AGENTS = ["random", "builder", "raider", "heuristic", "search:30", "expert", "expert:4", "ppo"]
AGENTS_THAT_OBSERVE = AGENTS[1:]


def valid_inputs():
    batch = Batch(Rules(), 3)
    return {"observations": batch.observations, "masks": batch.masks, "seeds": batch.seeds()}


def with_last(array, value, dtype):
    changed = array.astype(dtype)
    changed.flat[-1] = value
    return changed


@pytest.fixture(scope="module", params=AGENTS)
def agent(request):
    return mutant_agents.load(request.param, Rules())


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(256, int), (257, int), (-255, int), (255, np.uint8), (2**63, np.uint64), (2, np.int8)]
    + [(value, float) for value in (0.5, 1.5, -0.5, 1e-50, 1e300, np.nan, np.inf)],
)
def test_a_mask_is_not_made_valid_by_casting(agent, value, dtype):
    with pytest.raises(InputError, match="mask"):
        agent.act(**valid_inputs() | {"masks": with_last(valid_inputs()["masks"], value, dtype)})


@pytest.mark.parametrize("value", [-1, 1e9, 1e300, np.nan, np.inf, -np.inf])
def test_observations_out_of_range_are_refused(value):
    observations = with_last(valid_inputs()["observations"], value, float)
    for name in AGENTS_THAT_OBSERVE:
        with pytest.raises(InputError, match=r"observations\[2, 171\]"):
            mutant_agents.load(name, Rules()).act(**valid_inputs() | {"observations": observations})
    with pytest.raises(InputError, match=r"observations\[0, 171\]"):
        sample_games(Rules(), observations[-1])


def test_seeds_do_not_wrap_round(agent):
    with pytest.raises(InputError, match=r"seeds.*int64.*9223372036854775808"):
        agent.act(**valid_inputs() | {"seeds": np.array([0, 1, 2**63], np.uint64)})
    largest = [0, 1, 2**63 - 1]
    signed, unsigned = (
        agent.act(**valid_inputs() | {"seeds": np.array(largest, dtype)})
        for dtype in (np.int64, np.uint64)
    )
    assert signed.tolist() == unsigned.tolist()


@pytest.mark.parametrize("name", ["observations", "masks", "seeds"])
def test_wrong_shapes_and_types_are_refused(agent, name):
    good = valid_inputs()[name]
    bad = [good[1:], good[None], good.flat[0], "text", {}, [[1], [1, 2]]]
    if name != "observations" or not isinstance(agent, RandomAgent):
        bad += [good[..., 1:], good[..., None], *(good.astype(t) for t in (complex, object, str))]
    for array in bad:
        with pytest.raises(InputError, match=name):
            agent.act(**valid_inputs() | {name: array})


def test_other_layouts_and_exact_types_play_the_same(agent):
    good = valid_inputs()
    forms = [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda array: array.astype(array.dtype.newbyteorder()),
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    ]
    cases = [{name: form(array) for name, array in good.items()} for form in forms]
    cases += [good | {"masks": good["masks"].astype(t)} for t in (bool, float, np.uint64)]
    assert [agent.act(**case).tolist() for case in cases] == [agent.act(**good).tolist()] * 7
    assert agent.act(**{name: array[:0] for name, array in good.items()}).shape == (0,)


def impossible_inputs(rules, rng):
    """Rows inside the space: real ones with a field or a few changed, and pure noise."""
    high = rules.observation_space().high
    fields = list(observation_slices(rules.players).values())
    np_rng = np.random.default_rng(rng.randrange(2**32))
    for game, _ in walk(rules, rng.randrange(100), limit=150):
        if rng.random() < 0.6:
            continue
        observation, mask = game.observe(game.to_act), game.action_mask()
        for field in rng.choices([*fields, slice(None)], k=rng.choice([1, 1, 1, 2, 3, 40])):
            field_high, noise = high[field], np_rng.random(len(observation[field]))
            candidates = [
                0,
                field_high,
                field_high * noise,
                field_high * noise.round(),
                observation[field] + noise.round(),
            ]
            candidates += [
                np_rng.permutation(observation[field]),
                observation[rng.choice(fields)].max(),
            ]
            observation[field] = np.minimum(rng.choice(candidates), field_high)
        if rng.random() < 0.3:
            mask = (np_rng.random(len(mask)) < rng.random()).astype(np.int8)
            mask[rng.randrange(len(mask))] = 1
        yield observation, mask


def test_impossible_observations_get_a_legal_action_or_a_refusal():
    refusals = set()
    for rng in draws(12):
        default_rules = rng.random() < 0.3
        rules = Rules(teams="2v2") if default_rules else random_rules(rng.random())
        agents = [
            mutant_agents.load(name, rules) for name in AGENTS[: None if default_rules else -1]
        ]

        def act(case):
            agent, observation, mask = case
            assert mask[agent.act(observation[None], mask[None])[0]]

        for observation, mask in impossible_inputs(rules, rng):
            refusals |= {
                type(agent) for agent in agents if is_refused(act, (agent, observation, mask))
            }
    assert refusals == {Search, ExpertSearch}


def test_the_sampler_refuses_an_observation_or_gives_games_that_show_it_and_play_on():
    def sample(case):
        rules, observation, rng = case
        for game in sample_games(rules, observation, 2):
            assert any((game.observe(seat) == observation).all() for seat in range(rules.players))
            while not game.over and game.decisions < 25:
                assert not is_refused(game.play, random_move(game, rng))
            position = game.position()
            cards = position["deck"] + position["discards"]
            cards += "".join(s["hand"] + s["walls"] + "F" * s["fev"] for s in position["seats"])
            assert tuple(map(cards.count, "HGF")) == rules.deck

    outcomes = set()
    for rng in draws(20):
        rules = random_rules(rng.random())
        outcomes |= {
            is_refused(sample, (rules, observation, rng))
            for observation, _ in impossible_inputs(rules, rng)
        }
    assert outcomes == {True, False}


def test_the_sampler_refuses_more_cards_than_the_game_has():
    rules = Rules(deck=[4, 4, 4])
    seats = [{"hand": "HHHHGGGG", "walls": "FFFF"}, {}]
    observation = Game.from_position(rules, {"seats": seats, "phase": "mix"}).observe(0)
    assert len(sample_games(rules, observation)) == 1
    observation[observation_slices(2)["seat0.fev"]] = 3
    with pytest.raises(InputError, match="no game"):
        sample_games(rules, observation)


@pytest.mark.parametrize("make", [RandomAgent, Builder, Heuristic, Search])
def test_agents_refuse_what_is_not_their_rules(make):
    with pytest.raises(InputError, match="expected"):
        make({"players": 2})


def test_the_sampler_refuses_wrong_arguments():
    observation = valid_inputs()["observations"][0]
    for arguments in [
        (None, observation),
        (Rules(players=3), observation),
        (Rules(), observation[None]),
    ]:
        with pytest.raises(InputError, match=r"expected|shape"):
            sample_games(*arguments)
    for options in [{"count": 0}, {"count": 1.5}, {"seed": -1}, {"seed": np.uint64(2**63)}]:
        with pytest.raises(InputError, match=next(iter(options))):
            sample_games(Rules(), observation, **options)


def test_wrong_weights_are_refused():
    good = frozen_weights(Rules())
    for bad in (good[:0], good.view(float), (good.view(float) * np.nan).view(good.dtype), {}):
        with pytest.raises(InputError, match="weights"):
            Heuristic(Rules(), 0, bad)
    weights = mutant_agents.load("ppo", Rules()).weights
    for bad in ([0.0] * 64, np.zeros(64, complex), np.zeros(63, np.float32), np.full(64, 1e300)):
        with pytest.raises(InputError, match=r"policy\.bias"):
            MlpAgent(Rules(), weights | {"policy.bias": bad})


def test_sampling_actions_needs_matching_shapes():
    _, masks, seeds = valid_inputs().values()
    for arguments in [(masks[:, 1:], masks, seeds), (masks, masks, seeds[1:])]:
        with pytest.raises(InputError, match="shape"):
            sample_actions(*arguments)
