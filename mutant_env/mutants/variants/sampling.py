"""Drawing varied rules that can be won, to train on or to test with."""

import contextlib
import random
from collections.abc import Callable
from typing import Any

from mutant_env.deals import check_seed
from mutant_env.errors import RulesError
from mutant_env.mutants.constants import MAX_PLAYERS, SLOTS
from mutant_env.mutants.effect_text import cite_effect
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.variants.edition_sampling import draw_edition_switches
from mutant_env.mutants.variants.held_out import (
    COMBINATIONS,
    EFFECTS,
    HELD_OUT_EFFECTS,
    HELD_OUT_SWITCHES,
    SWITCHES,
    check_split,
    is_held_out,
    uses_held_out_switch,
)
from mutant_env.parsing.model import normalize_keys

# Weights, in percent, for the number of players and for how many switches are changed.
_PLAYER_COUNT_WEIGHTS = dict.fromkeys(range(2, MAX_PLAYERS + 1), 1)
_PLAYER_COUNT_WEIGHTS |= {2: 30, 3: 20, 4: 20, 5: 8, 6: 8, 7: 2, 8: 4}
_CHANGE_COUNT_WEIGHTS = {0: 10, 1: 30, 2: 25, 3: 15, 4: 10, 6: 6, 10: 4}
_CHANCE_OF_TEAMS = 0.4
# Two large teams take about eight rounds a mutant, and their longest games three times that.
_ROUNDS_PER_MUTANT = 25
_MAX_ATTEMPTS = 1000


def draw_rules(
    seed: int = 0,
    *,
    held_out: bool = False,
    split: str = COMBINATIONS,
    editions: bool = False,
    **pinned: Any,
) -> Rules:
    """Draw random rules that can be won.

    Most draws have a small table and differ from the printed game in a few switches.

    Args:
        seed: Fixes the draw.
        held_out: Whether to draw from the rules that are kept for testing. If False, those are
            never drawn.
        split: Which rules are for testing: "combinations", "switches" or "effects", as for
            `is_held_out`. No training draw is held out by "combinations" or "effects".
        editions: Whether to add an edition's switches and up to four effects. A held-out edition
            has an effect of a held-out kind, unless the split is "switches". The split "effects"
            always draws editions.
        **pinned: Switches that keep the given values, such as `players=3`.

    Returns:
        The rules.

    Raises:
        RulesError: If the pinned switches are invalid, can never be won, or leave no rules on the
            requested side of the split.
        InputError: If `seed` is not a valid seed, or there is no such split.

    Example:
        >>> rules = draw_rules(7, players=3)
        >>> rules.players, is_held_out(rules)
        (3, False)
    """
    rng = random.Random(check_seed(seed))
    pinned = normalize_keys(pinned)
    for name, flag in (("held_out", held_out), ("editions", editions)):
        if not isinstance(flag, bool):
            raise RulesError(f"{name} must be True or False, not {flag!r:.80}")
    if check_split(split) == SWITCHES and not held_out:
        pinned = HELD_OUT_SWITCHES | pinned
    candidates = _base_rules_by_table(pinned)
    if not held_out:
        _refuse_held_out_effects(candidates[0])
    for _ in range(_MAX_ATTEMPTS):
        (base_rules,) = rng.choices(
            candidates, [_PLAYER_COUNT_WEIGHTS[candidate.players] for candidate in candidates]
        )
        switches = _draw_switches(rng, base_rules, pinned)
        if editions or split == EFFECTS:
            switches |= draw_edition_switches(rng, base_rules, held_out and split != SWITCHES)
        try:
            rules = Rules.parse(switches | pinned)
        except RulesError:
            continue  # Switches can clash, as three starting walls do with a vat of two.
        # Only a stall that the caller has pinned is let through.
        playable = not rules.why_unwinnable() and _stall_causes(rules) <= _stall_causes(base_rules)
        if playable and _is_on_side(rules, held_out, split):
            return rules
    side = "are held out" if held_out else "are not held out"
    raise RulesError(f"found no rules with these switches that {side}; pin fewer of them")


def _refuse_held_out_effects(rules: Rules) -> None:
    for index, effect in enumerate(rules.effects):
        if (effect.when, effect.do) in HELD_OUT_EFFECTS:
            raise RulesError(
                f"{cite_effect(rules, index)} at {effect.when} is of a kind that is held out for "
                "testing, so no drawn rules for training can have it; use these rules as they are, "
                "or leave that effect out"
            )


def _is_on_side(rules: Rules, held_out: bool, split: str) -> bool:
    """Return whether a draw belongs to the requested side of a split."""
    if not held_out:
        return not (is_held_out(rules) or is_held_out(rules, split=split))
    return uses_held_out_switch(rules) if split == SWITCHES else is_held_out(rules, split=split)


def _base_rules_by_table(pinned: dict[str, Any]) -> list[Rules]:
    """List the printed game with the pinned switches, for each number of players they allow.

    Tables that stall are left out, unless all do.
    """
    candidates = []
    for players in [pinned["players"]] if "players" in pinned else _PLAYER_COUNT_WEIGHTS:
        with contextlib.suppress(RulesError):
            candidates.append(Rules.parse(pinned | {"players": players}))
    candidates = candidates or [Rules.parse(pinned)]  # This raises, and names the fault.
    winnable = [rules for rules in candidates if not rules.why_unwinnable()]
    if winnable:
        return [rules for rules in winnable if not _stall_causes(rules)] or winnable
    raise RulesError(f"the pinned switches can never be won: {candidates[0].why_unwinnable()}")


def _stall_causes(rules: Rules) -> set[str]:
    """Return the causes, found by playing, for which `heuristic` would meet the round limit."""
    teams, pushes = rules.side_count < rules.players, rules.max_pushes
    causes = {
        "open walls fall as fast as they are laid": (
            rules.visibility == "open" and rules.players > 2 and (teams or pushes not in (0, 1))
        ),
        "only a push would free a full hand (R16)": pushes == 0 and not rules.draw_on_full_hand,
        "teammates who always draw never lay a wall": teams and rules.draw_on_full_hand,
        "the hands soak up the deck": (
            teams and sum(rules.deck) < sum(rules.hand_limits) + 2 * rules.players
        ),
        "too few rounds": rules.max_rounds < _ROUNDS_PER_MUTANT * min(rules.goals),
    }
    return {cause for cause, holds in causes.items() if holds}


def _draw_switches(rng: random.Random, base_rules: Rules, pinned: dict[str, Any]) -> dict[str, Any]:
    switches: dict[str, Any] = {"players": base_rules.players}
    if base_rules.players > 2 and rng.random() < _CHANCE_OF_TEAMS:
        switches["teams"] = _draw_teams(rng, base_rules.players)
    unpinned = [name for name in _SWITCH_SAMPLERS if name not in pinned]
    (count,) = rng.choices(list(_CHANGE_COUNT_WEIGHTS), list(_CHANGE_COUNT_WEIGHTS.values()))
    for name in rng.sample(unpinned, min(count, len(unpinned))):
        switches[name] = _SWITCH_SAMPLERS[name](rng, base_rules)
    # These values would seldom be let through without the switch that they need.
    if "tie_break" in switches:
        switches["finish_round"] = True
    if switches.get("max_pushes") == 0:
        switches["draw_on_full_hand"] = True
    if switches.get("visibility") == "open" and base_rules.players > 2:
        switches.setdefault("max_pushes", 1)
    return switches


def _draw_teams(rng: random.Random, players: int) -> list[int]:
    """Draw a team for each seat: mostly two or three teams, as even as can be, seated in turn."""
    counts = range(2, players)
    (count,) = rng.choices(counts, [1 / teams**2 for teams in counts])
    teams = [seat % count for seat in range(players)]
    if rng.random() < 0.2:
        teams[count:] = rng.choices(range(count), k=players - count)
    if rng.random() < 0.2:
        rng.shuffle(teams)
    return teams


def _draw_deck(rng: random.Random, base_rules: Rules) -> list[int]:
    scale, uneven = rng.choice([0.5, 0.75, 1.5, 2]), rng.random() < 0.5
    scales = [rng.uniform(0.6, 1.5) if uneven else scale for _ in base_rules.deck]
    return [round(cards * factor) for cards, factor in zip(base_rules.deck, scales, strict=True)]


def _draw_hand_limit(rng: random.Random, base_rules: Rules) -> int:
    return rng.choice([cards for cards in range(2, 7) if cards != base_rules.hand_limits[0]])


def _draw_by_seat(
    rng: random.Random, base_rules: Rules, default: int, maximum: int
) -> int | list[int]:
    if rng.random() < 0.5:
        return rng.choice([count for count in range(maximum + 1) if count != default])
    return rng.choices(range(maximum + 1), k=base_rules.players)


def _one_of(*values: Any) -> Callable[[random.Random, Rules], Any]:
    return lambda rng, _: rng.choice(values)


# For each switch, a function that draws a value other than the printed one.
_SWITCH_SAMPLERS: dict[str, Callable[[random.Random, Rules], Any]] = {
    "deck": _draw_deck,
    "hand_limit": _draw_hand_limit,
    "starting_hand": lambda rng, base_rules: _draw_by_seat(rng, base_rules, 1, 3),
    "starting_walls": lambda rng, base_rules: _draw_by_seat(
        rng, base_rules, 0, min(base_rules.vat_sizes)
    ),
    "mutants_to_win": _one_of(1, 2, 2, 4, 5),
    "walls_per_vat": _one_of(*range(1, SLOTS)),
    "max_pushes": _one_of(0, 1, 1, 2, 3),
    "max_rounds": _one_of(100, 200, 1000),
    "truce_rounds": _one_of(1, 2, 3, 4, 6, 8),
    "mixing": _one_of(False),
    "patching": _one_of(False),
    "assisting": _one_of(False),
    "rotate_start": _one_of(True),
    "finish_round": _one_of(True),
    "tie_break": _one_of("play_on"),
    "make_uses_all_fev": _one_of(True),
    "patch_saves_fev": _one_of(False),
    "patch_stops_attacker": _one_of(True),
    "draw_on_full_hand": _one_of(True),
    "visibility": _one_of("team", "open"),
}
