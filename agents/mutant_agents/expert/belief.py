"""A particle filter over the hidden cards. Each particle is a world: a full game state.

Each world plays the moves that the seat saw. It is weighted by the probability that the others
would have made those moves with its cards, and is dropped if it would show the seat anything else.
See Gordon, Salmond and Smith (1993), "Novel approach to nonlinear/non-Gaussian Bayesian state
estimation".
"""

import numpy as np

from mutant_agents.expert.worlds import action_probabilities, observe_worlds
from mutant_agents.networks.agent import sample_actions
from mutant_agents.search.worlds import seed_chance
from mutant_env import Agent, Rules
from mutant_env.arrays import Bits, Bools, Doubles, Events, Ints, Record, Records
from mutant_env.deals import MAX_SEED
from mutant_env.jit.compiling import compiled, helper, subroutine
from mutant_env.jit.rng import fold_in
from mutant_env.mutants import moves
from mutant_env.mutants.constants import KINDS, MIX, NONE, PASS_KIND, PUSH, WALL
from mutant_env.mutants.engine import play
from mutant_env.mutants.events import DRAW, EVENT_COUNT, MAX_EVENTS_PER_MOVE, Recorder, new_recorder
from mutant_env.mutants.observation import history
from mutant_env.mutants.state import STATE, rules_record, total_cards
from mutant_env.mutants.turn import set_up

# The chance that a seat moves at random, so that an unexpected move rules no world out.
_RANDOM_MOVE_PROBABILITY = 0.02
# Rejection sampling deals a world, or repeats a move's draws and mixes, at most this often until
# the seat would see what it really saw.
_MAX_DEAL_ATTEMPTS, _MAX_DRAW_ATTEMPTS = 2000, 100


def initial_particles(
    rules: Rules, seat: int, events: Events, count: int, rng: np.random.Generator
) -> tuple[Records, Events]:
    """Sample up to `count` deals that match the start of a seat's history.

    Returns:
        The worlds, and the events after the deal, which `update_particles` has yet to apply.
    """
    # An event's fields are stored plus one, and the kinds before `DRAW` are the players' moves.
    length = int(np.argmax(np.append(events[:, 0] - 1 < DRAW, True)))
    states = np.zeros(count, STATE)
    matches = np.zeros(count, np.bool_)
    seeds = _seeds(rng, count)
    _deal(
        rules_record(rules),
        seat,
        _pack_events(events[:length]),
        seeds,
        new_recorder(length + 1),
        np.zeros(length, np.int64),
        states,
        matches,
    )
    return states[matches], events[length:]


def update_particles(
    rules: Rules,
    seat: int,
    events: Events,
    states: Records,
    opponent_model: Agent,
    rng: np.random.Generator,
) -> Records:
    """Advance the worlds through the events that `seat` saw, resampling after each move.

    Returns:
        As many worlds as before, equally weighted, or none if no world could show these events.
    """
    starts = np.flatnonzero(events[:, 0] - 1 < DRAW)
    for move in np.split(events, starts)[1:]:
        if len(states) == 0 or (states["to_act"] == NONE).any():
            return states[:0]
        observations, masks = observe_worlds(rules, states, states["to_act"])
        likelihoods = (masks * _matching_actions(rules, move[0])).astype(np.float32)
        if states["to_act"][0] != seat:
            policy = action_probabilities(opponent_model, observations, masks, rng)
            uniform = _RANDOM_MOVE_PROBABILITY / masks.sum(axis=1, keepdims=True)
            likelihoods *= (1 - _RANDOM_MOVE_PROBABILITY) * policy + uniform
        weights = likelihoods.sum(axis=1, dtype=np.float64)
        posterior = likelihoods / np.maximum(weights, 1e-30)[:, None]
        actions = sample_actions(
            posterior, (likelihoods > 0).view(np.int8), _seeds(rng, len(posterior))
        )
        after, seeds = states.copy(), _seeds(rng, len(states))
        _advance(
            rules_record(rules),
            seat,
            _pack_events(move),
            actions,
            seeds,
            new_recorder(max(len(move), MAX_EVENTS_PER_MOVE)),
            np.zeros(len(move), np.int64),
            states,
            after,
            weights,
        )
        states = after[_systematic_resample(weights, rng)]
    return states


def _matching_actions(rules: Rules, event: Events) -> Bools:
    """Mask the actions that an event may stand for. docs/spaces.md gives its fields."""
    kind, actor, target, card, *slots = (event.astype(int) - 1).tolist()
    matches = min(kind, PASS_KIND) == moves.KIND_OF
    matches &= np.isin(moves.OFFSET_OF, (NONE, (target - actor) % rules.players))
    if kind == WALL:
        card = max(slots)
    if 0 <= card < KINDS and kind < PASS_KIND:
        matches &= card == moves.CARD_OF
    if kind == PUSH:
        matches &= np.argmax(slots) == moves.SLOT_OF
    if kind == MIX and KINDS not in slots:
        card_counts = [slots.count(card_kind) for card_kind in range(KINDS)]
        matches &= np.equal(moves.MIX_OF, card_counts).all(axis=1)
    return np.asarray(matches[: rules.action_count])


def _systematic_resample(weights: Doubles, rng: np.random.Generator) -> Ints:
    """Draw indices at even intervals, which loses fewer worlds than independent draws would."""
    if not weights.any():
        return np.zeros(0, np.int64)
    ends = np.cumsum(weights)
    points = (np.arange(len(weights)) + 1 - rng.random()) / len(weights)
    return np.asarray(np.searchsorted(ends, points * ends[-1]), np.int64)


def _pack_events(events: Events) -> Ints:
    """View each event's eight bytes as one integer."""
    return np.array(events, np.int8).view(np.int64).ravel()


def _seeds(rng: np.random.Generator, count: int) -> Ints:
    return rng.integers(MAX_SEED, size=count)


@compiled
def _deal(
    rules: Records,
    seat: int,
    observed_events: Ints,
    seeds: Ints,
    recorder: Recorder,
    scratch: Ints,
    states: Records,
    matches: Bools,
) -> None:
    """Deal each world until it matches the observed events, and record in `matches` if it did."""
    for row in range(len(states)):
        for attempt in range(_MAX_DEAL_ATTEMPTS):
            set_up(rules[0], states[row], int(np.int64(fold_in(seeds[row], attempt))), recorder)
            matches[row] = _events_match(rules[0], recorder, scratch, seat, observed_events)
            if matches[row]:
                break


@compiled
def _advance(
    rules: Records,
    seat: int,
    observed_events: Ints,
    actions: Ints,
    seeds: Ints,
    recorder: Recorder,
    scratch: Ints,
    before: Records,
    after: Records,
    weights: Doubles,
) -> None:
    """Play each world's action into `after`, and multiply its weight by the events' likelihood."""
    for row in range(len(before)):
        state, attempts, matches = after[row], 0, 0
        seed = matching_seed = fold_in(seeds[row], 0)
        while weights[row] and attempts < _MAX_DRAW_ATTEMPTS:
            seed = fold_in(seeds[row], attempts)
            attempts += 1
            after[row] = before[row]
            used_chance = _play_seeded(rules[0], state, actions[row], seed, recorder)
            if _events_match(rules[0], recorder, scratch, seat, observed_events):
                matches, matching_seed = matches + 1, seed
            if not used_chance or (matches and not rules[0].effect_count):
                break
        if not matches:
            weights[row] = 0
        elif rules[0].effect_count:
            # Effects can draw, discard and steal many cards in one move. The share of attempts that
            # match estimates the likelihood of them all.
            weights[row] *= matches / attempts
            after[row] = before[row]
            _play_seeded(rules[0], state, actions[row], matching_seed, recorder)
        else:
            weights[row] *= _draw_probability(state, observed_events[len(observed_events) - 1])


@subroutine
def _play_seeded(rules: Record, state: Record, action: int, seed: Bits, recorder: Recorder) -> bool:
    """Play an action with this seed, record only its events, and return whether it used chance."""
    recorder.counts[EVENT_COUNT] = 0
    seed_chance(state, seed)
    seeded = state.deck_rng, state.mix_rng, state.effect_rng
    play(rules, state, action, recorder)
    return bool((state.deck_rng, state.mix_rng, state.effect_rng) != seeded)


@helper
def _draw_probability(state: Record, event: int) -> float:
    """Return the probability of the draw that an event shows, or 1 if it shows none.

    The card has already left the deck.
    """
    card = (event >> 24 & 255) - 1
    if (event & 255) - 1 != DRAW or not 0 <= card < KINDS:
        return 1.0
    return float((state.deck[card] + 1) / (total_cards(state.deck) + 1))


@helper
def _events_match(
    rules: Record, recorder: Recorder, scratch: Ints, seat: int, observed_events: Ints
) -> bool:
    """Return whether the seat would see exactly the observed events. `scratch` has their length."""
    count = recorder.counts[EVENT_COUNT]
    if count != len(observed_events):
        return False
    history.read_latest(rules, recorder.events, count, seat, scratch)
    for index in range(count):
        if scratch[index] != observed_events[index]:
            return False
    return True
