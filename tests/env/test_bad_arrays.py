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
READERS = AGENTS[1:]


def rows():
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
        agent.act(**rows() | {"masks": with_last(rows()["masks"], value, dtype)})


@pytest.mark.parametrize("value", [-1, 1e9, 1e300, np.nan, np.inf, -np.inf])
def test_observations_out_of_range_are_refused(value):
    observations = with_last(rows()["observations"], value, float)
    for name in READERS:
        with pytest.raises(InputError, match=r"observations\[2, 171\]"):
            mutant_agents.load(name, Rules()).act(**rows() | {"observations": observations})
    with pytest.raises(InputError, match=r"observations\[0, 171\]"):
        sample_games(Rules(), observations[-1])


def test_seeds_do_not_wrap_round(agent):
    with pytest.raises(InputError, match=r"seeds .* fit int64, not 9223372036854775808"):
        agent.act(**rows() | {"seeds": np.array([0, 1, 2**63], np.uint64)})
    largest = [0, 1, 2**63 - 1]
    signed, unsigned = (
        agent.act(**rows() | {"seeds": np.array(largest, kind)}) for kind in (np.int64, np.uint64)
    )
    assert signed.tolist() == unsigned.tolist()


@pytest.mark.parametrize("name", ["observations", "masks", "seeds"])
def test_wrong_shapes_and_types_are_refused(agent, name):
    good = rows()[name]
    bad = [good[1:], good[None], good.flat[0], "text", {}, [[1], [1, 2]]]
    if name != "observations" or not isinstance(agent, RandomAgent):
        bad += [good[..., 1:], good[..., None], *(good.astype(t) for t in (complex, object, str))]
    for array in bad:
        with pytest.raises(InputError, match=name):
            agent.act(**rows() | {name: array})


def test_other_layouts_and_exact_types_play_the_same(agent):
    good = rows()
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


def impossible_rows(rules, draw):
    """Rows inside the space: real ones with a field or a few changed, and pure noise."""
    highest = rules.observation_space().high
    fields = list(observation_slices(rules.players).values())
    generator = np.random.default_rng(draw.randrange(2**32))
    for game, _ in walk(rules, draw.randrange(100), limit=150):
        if draw.random() < 0.6:
            continue
        view, mask = game.observe(game.to_act), game.action_mask()
        for field in draw.choices([*fields, slice(None)], k=draw.choice([1, 1, 1, 2, 3, 40])):
            top, noise = highest[field], generator.random(len(view[field]))
            moved = [0, top, top * noise, top * noise.round(), view[field] + noise.round()]
            moved += [generator.permutation(view[field]), view[draw.choice(fields)].max()]
            view[field] = np.minimum(draw.choice(moved), top)
        if draw.random() < 0.3:
            mask = (generator.random(len(mask)) < draw.random()).astype(np.int8)
            mask[draw.randrange(len(mask))] = 1
        yield view, mask


def test_impossible_observations_get_a_legal_action_or_a_refusal():
    refusals = set()
    for draw in draws(12):
        printed = draw.random() < 0.3
        rules = Rules(teams="2v2") if printed else random_rules(draw.random())
        agents = [mutant_agents.load(name, rules) for name in AGENTS[: None if printed else -1]]

        def act(case):
            agent, view, mask = case
            assert mask[agent.act(view[None], mask[None])[0]]

        for view, mask in impossible_rows(rules, draw):
            refusals |= {type(each) for each in agents if is_refused(act, (each, view, mask))}
    assert refusals == {Search, ExpertSearch}


def test_the_sampler_refuses_an_observation_or_gives_games_that_show_it_and_play_on():
    def sample(case):
        rules, view, draw = case
        for game in sample_games(rules, view, 2):
            assert any((game.observe(seat) == view).all() for seat in range(rules.players))
            while not game.over and game.decisions < 25:
                assert not is_refused(game.play, random_move(game, draw))
            position = game.position()
            cards = position["deck"] + position["discards"]
            cards += "".join(s["hand"] + s["walls"] + "F" * s["fev"] for s in position["seats"])
            assert tuple(map(cards.count, "HGF")) == rules.deck

    outcomes = set()
    for draw in draws(20):
        rules = random_rules(draw.random())
        outcomes |= {is_refused(sample, (rules, v, draw)) for v, _ in impossible_rows(rules, draw)}
    assert outcomes == {True, False}


def test_the_sampler_refuses_more_cards_than_the_game_has():
    rules = Rules(deck=[4, 4, 4])
    seats = [{"hand": "HHHHGGGG", "walls": "FFFF"}, {}]
    view = Game.from_position(rules, {"seats": seats, "phase": "mix"}).observe(0)
    assert len(sample_games(rules, view)) == 1
    view[observation_slices(2)["seat0.fev"]] = 3
    with pytest.raises(InputError, match="no game under these rules"):
        sample_games(rules, view)


@pytest.mark.parametrize("make", [RandomAgent, Builder, Heuristic, Search])
def test_agents_refuse_what_is_not_their_rules(make):
    with pytest.raises(InputError, match="expected"):
        make({"players": 2})


def test_the_sampler_refuses_wrong_arguments():
    view = rows()["observations"][0]
    for arguments in [(None, view), (Rules(players=3), view), (Rules(), view[None])]:
        with pytest.raises(InputError, match=r"expected|shape"):
            sample_games(*arguments)
    for options in [{"count": 0}, {"count": 1.5}, {"seed": -1}, {"seed": np.uint64(2**63)}]:
        with pytest.raises(InputError, match="must be a whole number"):
            sample_games(Rules(), view, **options)


def test_wrong_weights_are_refused():
    good = frozen_weights(Rules())
    for bad in (good[:0], good.view(float), (good.view(float) * np.nan).view(good.dtype), {}):
        with pytest.raises(InputError, match="weights must be"):
            Heuristic(Rules(), 0, bad)
    weights = mutant_agents.load("ppo", Rules()).weights
    for bad in ([0.0] * 64, np.zeros(64, complex), np.zeros(63, np.float32), np.full(64, 1e300)):
        with pytest.raises(InputError, match=r"policy\.bias"):
            MlpAgent(Rules(), weights | {"policy.bias": bad})


def test_sampling_actions_needs_matching_shapes():
    _, masks, seeds = rows().values()
    for arguments in [(masks[:, 1:], masks, seeds), (masks, masks, seeds[1:])]:
        with pytest.raises(InputError, match="shape"):
            sample_actions(*arguments)
