"""Determinization: sampling whole games from one observation, for researchers' own search."""

import numpy as np

from mutant_agents.scripted.agent import check_card_rules
from mutant_agents.scripted.features import observer_seat, unseen_cards
from mutant_agents.search.worlds import deal_unseen, restore_known_state
from mutant_env import Game, InputError, Rules, RulesError
from mutant_env.agent_api.batched import check_observations
from mutant_env.arrays import Bools, Doubles, Floats, Ints, Masks, Record, Records, as_array
from mutant_env.deals import MAX_SEED, check_seed
from mutant_env.errors import check_integer
from mutant_env.jit.compiling import compiled, helper
from mutant_env.mutants.constants import ASSIST, KINDS, NONE, OVER, PATCH
from mutant_env.mutants.effect_text import cite_effect
from mutant_env.mutants.legal import fill_mask
from mutant_env.mutants.observation.encoding import observe
from mutant_env.mutants.state import STATE, rules_record, total_cards
from mutant_env.mutants.turn import is_asked


def sample_games(rules: Rules, observation: Floats, count: int = 1, seed: int = 0) -> list[Game]:
    """Sample whole games that agree with all that an observer knows and remembers.

    Cards that a seat is known to own are put among its hidden places, and the other unseen cards
    are dealt uniformly. Later draws and mixes differ from sample to sample.

    Args:
        rules: The card game's rules, under which the observation was made.
        observation: One seat's observation, as a flat array.
        count: The number of games.
        seed: Fixes the samples.

    Returns:
        The games. Each gives the observer the same observation and mask.

    Raises:
        InputError: If no game under these rules gives this observation, or an argument is invalid.
        RulesError: If the rules have a `skip` effect, of which an observation shows nothing.

    Example:
        >>> game = Game(seed=0)
        >>> samples = sample_games(game.rules, game.observe(0), count=3)
        >>> [sample.position(0) == game.position(0) for sample in samples]
        [True, True, True]
    """
    row = as_array("the observation", observation)
    if row.ndim != 1:
        raise InputError(f"the sampler takes one observation, not an array of shape {row.shape}")
    space = check_searchable(rules).observation_space()
    rows = check_observations(
        row[None], space.low.astype(np.float32), space.high.astype(np.float32)
    )
    check_possible(rules, rows)
    count = check_integer("count", count, 1, 10**6)
    states = sample_states(rules, rows[0], count, np.random.default_rng(check_seed(seed)))
    return [
        Game._from_states(rules, states[index : index + 1].copy()) for index in range(len(states))
    ]


def check_searchable(rules: object) -> Rules:
    """Return `rules` if games can be sampled from their observations, or raise `RulesError`."""
    rules = check_card_rules(rules)
    for index, effect in enumerate(rules.effects):
        if effect.do == "skip":
            raise RulesError(
                f"the search cannot follow {cite_effect(rules, index)}: it starts from an "
                "observation, which does not show the phases that a turn skips"
            )
    return rules


def sample_states(
    rules: Rules, observation: Floats, count: int, rng: np.random.Generator
) -> Records:
    """Sample `count` state records for an observation that `check_possible` has passed."""
    states = np.zeros(count, STATE)
    seeds = rng.integers(MAX_SEED, size=count)
    _sample(rules_record(rules), observation, np.ones((rules.players, 2, KINDS)), seeds, states)
    return states


def check_possible(rules: Rules, observations: Floats, masks: Masks | None = None) -> None:
    """Refuse rows that no game under these rules could show, or show with these masks."""
    card_priors = np.ones((rules.players, 2, KINDS))
    states = np.zeros(len(observations), STATE)
    reconstructed = np.empty_like(observations)
    reconstructed_masks = np.zeros((len(states), rules.action_count), np.int8)
    playable = np.empty(len(states), np.bool_)
    _reconstruct(
        rules_record(rules),
        observations,
        card_priors,
        states,
        reconstructed,
        reconstructed_masks,
        playable,
    )
    possible = playable & (reconstructed == observations).all(axis=1)
    if masks is not None:
        possible &= (reconstructed_masks == masks).all(axis=1)
    if not possible.all():
        raise InputError(
            "no game under these rules gives this observation; "
            "was it changed, or made under other rules?"
        )


@compiled
def _sample(
    rules: Records, observation: Floats, card_priors: Doubles, seeds: Ints, states: Records
) -> None:
    for index, seed in enumerate(seeds):
        restore_known_state(rules[0], observation, states[index])
        deal_unseen(rules[0], observation, card_priors, seed, states[index])


@compiled
def _reconstruct(
    rules: Records,
    observations: Floats,
    card_priors: Doubles,
    states: Records,
    reconstructed: Floats,
    masks: Masks,
    playable: Bools,
) -> None:
    """Sample a state for each row, and write what its observer would be shown."""
    for row, state in enumerate(states):
        observer = observer_seat(rules[0], observations[row])
        restore_known_state(rules[0], observations[row], state)
        deal_unseen(rules[0], observations[row], card_priors, 0, state)
        observe(rules[0], state, observer, rules[0].visibility, reconstructed[row])
        # With an empty deck, the rows would match even if they showed more cards than there are.
        enough = min(unseen_cards(rules[0], observations[row])) >= 0
        playable[row] = enough and _is_at_decision(rules[0], state)
        if state.to_act == observer:
            fill_mask(rules[0], state, masks[row])


@helper
def _is_at_decision(rules: Record, state: Record) -> bool:
    if state.phase == OVER or state.to_act == NONE:
        return bool(state.phase == OVER and state.to_act == NONE)
    if state.phase not in (ASSIST, PATCH):
        return bool(state.to_act == state.turn and is_asked(rules, state, state.phase))
    pushing = min(state.push_card, state.push_target, state.push_slot) != NONE
    allowed = rules.assisting if state.phase == ASSIST else rules.patching
    pushing = pushing and allowed and state.round > rules.truce_rounds
    return bool(pushing and total_cards(state.seats[state.to_act].hand) > 0)
