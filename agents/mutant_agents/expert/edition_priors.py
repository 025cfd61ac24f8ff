"""Fixed terms that `expert-v2` adds to its logits for an edition's `beats` and effects.

Training meets each kind of edition too seldom to learn them all, and where a printed move is always
right, the network prefers it by so much that it would never try another. These priors make its
first play of an edition sensible, and give practice something to explore. They are zero under the
printed rules. The constants were tuned by playing `heuristic` under random editions.
"""

from mutant_agents.expert.extended_inputs import PRINTED_WALL_FELLED, effect_worth, skips_make
from mutant_agents.expert.inputs import UNKNOWN, unseen_share, wall_appearance
from mutant_agents.scripted.features import known_hand, known_walls, read_side
from mutant_env.arrays import Floats, Record
from mutant_env.jit.bitsets import has_flag
from mutant_env.jit.compiling import helper
from mutant_env.mutants import moves
from mutant_env.mutants.constants import HUMAN, KINDS, LOAD, MIX, PATCH, PUSH, WALL
from mutant_env.mutants.effect_words import (
    ON_LOAD,
    ON_MIX,
    ON_PATCH,
    ON_WALL_FALLS,
    ON_WALL_HOLDS,
    ON_WALL_LAID,
)
from mutant_env.mutants.observation.encoding import seat_view

# What a logit gains for each card's worth of the effects at the move's event. An effect with a
# condition on the card or the wall counts in part, and alike for all pushes.
_PER_CARD_AT_A_MIX = 20.0
_PER_CARD_AT_A_PUSH = 2.0
_PER_CARD_AT_A_PATCH = 3.0
# What a push's logit gains if `beats` turns it from a sure failure into a sure success.
_PER_CHANCE_TO_FELL = 12.0
# What a wall's logit loses for each further kind of card that fells it.
_PER_FURTHER_ATTACKER = 3.0
# What a move loses if it skips the make phase when a mutant could be made. This has to be large, as
# the network prefers a load to a pass by tens of nats.
_SKIPPED_MUTANT_PENALTY = 100.0
# Effects that give this many cards' worth, as a score does, make up for the skipped mutant.
_WORTH_OF_SKIPPED_MUTANT = 3.0


@helper
def has_priors(rules: Record) -> bool:
    """Return whether these rules have effects, or change which card beats which."""
    changes_beats = False
    for card in range(KINDS):
        changes_beats |= rules.beats[card] != 1 << PRINTED_WALL_FELLED[card]
    return changes_beats or rules.effect_count > 0


@helper
def edition_prior(rules: Record, observation: Floats, own: Floats, action: int) -> float:
    """Return the term to add to an action's logit. `own` is as `extend_inputs` leaves it."""
    kind = moves.KIND_OF[action]
    if kind == PUSH:
        return _push_prior(rules, observation, own, action)
    if kind == PATCH:
        return _PER_CARD_AT_A_PATCH * effect_worth(own, ON_PATCH)
    if kind == MIX:
        return _mix_prior(rules, observation, own, action)
    # A vat has to be built and loaded whatever the effects cost, so their worth is left out here.
    if kind == WALL:
        weakness = _PER_FURTHER_ATTACKER * _further_attackers(rules, moves.CARD_OF[action])
        return -weakness - _skipped_mutant_penalty(rules, observation, own, ON_WALL_LAID)
    if kind == LOAD:
        return -_skipped_mutant_penalty(rules, observation, own, ON_LOAD)
    return 0.0


@helper
def mixing_is_costly(own: Floats) -> bool:
    """Return whether the observer would lose more than it gains by the effects of a mix."""
    return effect_worth(own, ON_MIX) < 0


@helper
def _push_prior(rules: Record, observation: Floats, own: Floats, action: int) -> float:
    card, defender = moves.CARD_OF[action], seat_view(observation, moves.OFFSET_OF[action])
    appearance = wall_appearance(defender, moves.SLOT_OF[action])
    worth = further_chance_to_fell = 0.0
    for wall in range(KINDS):
        chance = unseen_share(own, wall) if appearance == UNKNOWN else 1.0 * (wall == appearance)
        falls = has_flag(rules.beats[card], wall)
        further_chance_to_fell += chance * (int(falls) - int(wall == PRINTED_WALL_FELLED[card]))
        worth += chance * effect_worth(own, ON_WALL_FALLS if falls else ON_WALL_HOLDS)
        if falls and rules.patching and has_flag(rules.patchable, wall):
            # The defender is taken to gain as much by a patch as the observer would.
            worth -= chance * effect_worth(own, ON_PATCH)
    return _PER_CHANCE_TO_FELL * further_chance_to_fell + _PER_CARD_AT_A_PUSH * worth


@helper
def _mix_prior(rules: Record, observation: Floats, own: Floats, action: int) -> float:
    walls = known_walls(seat_view(observation, 0))
    prior = _PER_CARD_AT_A_MIX * min(effect_worth(own, ON_MIX), 0.0)
    for card in range(KINDS):
        added = moves.MIX_OF[action, card] - walls[card]
        prior -= _PER_FURTHER_ATTACKER * added * _further_attackers(rules, card)
    return prior - _skipped_mutant_penalty(rules, observation, own, ON_MIX)


@helper
def _further_attackers(rules: Record, wall: int) -> int:
    """Count the kinds of card that fell this wall, less the one that does in the printed game."""
    attackers = 0
    for card in range(KINDS):
        attackers += has_flag(rules.beats[card], wall)
    return attackers - 1


@helper
def _skipped_mutant_penalty(rules: Record, observation: Floats, own: Floats, event: int) -> float:
    if not skips_make(own, event) or effect_worth(own, event) >= _WORTH_OF_SKIPPED_MUTANT:
        return 0.0
    has_human = known_hand(seat_view(observation, 0))[HUMAN] > 0
    return _SKIPPED_MUTANT_PENALTY if has_human and read_side(rules, observation).fev else 0.0
