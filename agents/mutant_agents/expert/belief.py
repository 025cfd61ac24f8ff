"""Worlds that are drawn in proportion to how likely they make what a seat has seen.

This is a particle filter. Each world plays the moves that the seat saw, is weighted by the chance
that the others would have made them with its cards, and is dropped if it shows anything else.
"""

import numpy as np

from mutant_agents.expert.worlds import action_probabilities, views
from mutant_agents.networks.agent import sample_actions
from mutant_env import Agent, Rules
from mutant_env.arrays import Bools, Doubles, Events, Ints, Record, Records
from mutant_env.deals import MAX_SEED
from mutant_env.jit.compiling import compiled, helper
from mutant_env.jit.rng import fold_in
from mutant_env.mutants import moves
from mutant_env.mutants.constants import KINDS, MIX, NONE, PASS_KIND, PUSH, WALL
from mutant_env.mutants.observation import history
from mutant_env.mutants.observation.history import EVENT_KINDS, MAX_EVENTS_PER_MOVE
from mutant_env.mutants.state import STATE, rules_record, total_cards
from mutant_env.mutants.turn import set_up

_DRAW = EVENT_KINDS.index("draw")
# The chance that a seat moves at random, so that a stranger's move rules no world out.
_SLIPS = 0.02
# How often a world is dealt, or draws and mixes, until it shows the seat what it saw.
_DEALS, _DRAWS = 2000, 100


def dealt(
    rules: Rules, seat: int, events: Events, count: int, generator: np.random.Generator
) -> tuple[Records, Events]:
    """Up to `count` deals that begin as these events do, and the events that come after."""
    length = int(np.argmax(np.append(events[:, 0] - 1 < _DRAW, True)))
    states, fits = np.zeros(count, STATE), np.zeros(count, np.bool_)
    noted, seeds = np.zeros((2, 2 * length + 2), np.int64), _seeds(generator, count)
    told = np.zeros(1, np.int64)
    _deal(rules_record(rules), seat, _packed(events[:length]), seeds, noted, told, states, fits)
    return states[fits], events[length:]


def follow(
    rules: Rules,
    seat: int,
    events: Events,
    states: Records,
    model: Agent,
    generator: np.random.Generator,
) -> Records:
    """As many worlds after the events, equally likely; or none, if no world could show them."""
    starts = np.flatnonzero(events[:, 0] - 1 < _DRAW)
    noted, told = np.zeros((2, 2 * MAX_EVENTS_PER_MOVE), np.int64), np.zeros(1, np.int64)
    for move in np.split(events, starts)[1:]:
        if len(states) == 0 or (states["to_act"] == NONE).any():
            return states[:0]
        observations, masks = views(rules, states, states["to_act"])
        chances = (masks * _actions_of(rules, move[0])).astype(np.float32)
        if states["to_act"][0] != seat:
            policy = action_probabilities(model, observations, masks, generator)
            chances *= (1 - _SLIPS) * policy + _SLIPS / masks.sum(axis=1, keepdims=True)
        weights = chances.sum(axis=1, dtype=np.float64)
        odds = chances / np.maximum(weights, 1e-30)[:, None]
        actions = sample_actions(odds, (chances > 0).view(np.int8), _seeds(generator, len(odds)))
        after, seeds = states.copy(), _seeds(generator, len(states))
        _advance(
            rules_record(rules),
            seat,
            _packed(move),
            actions,
            seeds,
            noted,
            told,
            states,
            after,
            weights,
        )
        states = after[_resampled(weights, generator)]
    return states


def _actions_of(rules: Rules, event: Events) -> Bools:
    """Those that the event may stand for. docs/spaces.md gives its fields."""
    kind, actor, target, card, *slots = (event.astype(int) - 1).tolist()
    fits = min(kind, PASS_KIND) == moves.KIND_OF
    fits &= np.isin(moves.OFFSET_OF, (NONE, (target - actor) % rules.players))
    if kind == WALL:
        card = max(slots)
    if 0 <= card < KINDS and kind < PASS_KIND:
        fits &= card == moves.CARD_OF
    if kind == PUSH:
        fits &= np.argmax(slots) == moves.SLOT_OF
    if kind == MIX and KINDS not in slots:
        fits &= np.equal(moves.MIX_OF, [slots.count(each) for each in range(KINDS)]).all(axis=1)
    return np.asarray(fits[: rules.action_count])


def _resampled(weights: Doubles, generator: np.random.Generator) -> Ints:
    """At even steps, which loses fewer worlds than separate draws would."""
    if not weights.any():
        return np.zeros(0, np.int64)
    ends = np.cumsum(weights)
    points = (np.arange(len(weights)) + 1 - generator.random()) / len(weights)
    return np.asarray(np.searchsorted(ends, points * ends[-1]), np.int64)


def _packed(events: Events) -> Ints:
    return np.array(events, np.int8).view(np.int64).ravel()


def _seeds(generator: np.random.Generator, count: int) -> Ints:
    return generator.integers(MAX_SEED, size=count)


@compiled
def _deal(
    rules: Records,
    seat: int,
    seen: Ints,
    seeds: Ints,
    noted: Ints,
    told: Ints,
    states: Records,
    fits: Bools,
) -> None:
    for row in range(len(states)):
        for attempt in range(_DEALS):
            set_up(rules[0], states[row], int(np.int64(fold_in(seeds[row], attempt))))
            history.record_start(rules[0], states[row], noted[0], told)
            fits[row] = _shows(rules[0], noted, told[0], seat, seen)
            if fits[row]:
                break


@compiled
def _advance(
    rules: Records,
    seat: int,
    seen: Ints,
    actions: Ints,
    seeds: Ints,
    noted: Ints,
    told: Ints,
    before: Records,
    after: Records,
    weights: Doubles,
) -> None:
    for row in range(len(before)):
        state, fits = after[row], False
        for attempt in range(_DRAWS if weights[row] else 0):
            after[row], told[0] = before[row], 0
            state.deck_rng = stream = fold_in(seeds[row], attempt)
            state.mix_rng = ~stream
            history.play_and_record(rules[0], state, actions[row], noted[0], told)
            fits = _shows(rules[0], noted, told[0], seat, seen)
            if fits or (state.deck_rng == stream and state.mix_rng == ~stream):
                break
        weights[row] *= fits * _chance_of_draw(state, seen[len(seen) - 1])


@helper
def _chance_of_draw(state: Record, event: int) -> float:
    """Of the card that the event shows to be drawn, which has left the deck; else 1."""
    card = (event >> 24 & 255) - 1
    if (event & 255) - 1 != _DRAW or not 0 <= card < KINDS:
        return 1.0
    return float((state.deck[card] + 1) / (total_cards(state.deck) + 1))


@helper
def _shows(rules: Record, noted: Ints, count: int, seat: int, seen: Ints) -> bool:
    """The first row of `noted` is the ring of events, and the second is scratch."""
    if count != len(seen):
        return False
    history.read_latest(rules, noted[0], count, seat, noted[1][:count])
    for index in range(count):
        if noted[1, index] != seen[index]:
            return False
    return True
