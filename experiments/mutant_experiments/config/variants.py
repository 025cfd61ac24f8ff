"""Building winnable rules from switches, and expanding a sweep into a study's variants."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from mutant_env import Game, InputError, Rules, games
from mutant_env.parsing.error_messages import ErrorCollector
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, switches_text
from mutant_experiments.config.edition_keys import merge_layers

MAX_VARIANTS = 200


@dataclass(frozen=True)
class Variant:
    """One named set of rules in a study.

    Attributes:
        name: What reports call it.
        rules: Its complete rules.
        point: Its value on each axis of a sweep.
    """

    name: str
    rules: GameRules
    point: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_rules(cls, rules: GameRules) -> Self:
        """Create a variant that is named after the switches that differ from the defaults."""
        return cls(switches_text(changed_switches(rules)), rules)


def layered_rules(game: str, *layers: Mapping[str, Any]) -> GameRules:
    """Build winnable rules from layers of switches, where later layers override earlier ones."""
    return check_winnable(games.parse_rules(game, merge_layers(game, *layers)))


def check_winnable(rules: GameRules) -> GameRules:
    """Return the rules, or raise `InputError` if no game under them can be won by a decision."""
    if reason := rules.why_unwinnable():
        raise InputError(f"these rules can never be won: {reason}")
    # Whether that happens depends on counts of cards alone, so one deal stands for all.
    if isinstance(rules, Rules) and rules.effects and Game(rules).over:
        raise InputError("the effects end every game before anyone has had a decision")
    return rules


def expand_variants(
    game: str,
    shared: Mapping[str, Any],
    named: Mapping[str, Mapping[str, Any]],
    sweep: Mapping[str, list[Any]],
) -> tuple[list[Variant], dict[str, str]]:
    """Build every combination of a named variant and a value from each axis of a sweep.

    Args:
        game: The game's name.
        shared: The switches that all variants start from.
        named: The switches of each named variant. It may be empty.
        sweep: The values to try for each switch. It may be empty.

    Returns:
        The playable variants, and by name the reason for each combination that is left out.

    Raises:
        InputError: If there are too many variants, or a value fits no combination at all.
    """
    axes = {key: _distinct(values) for key, values in sweep.items()}
    count = math.prod(map(len, axes.values())) * max(len(named), 1)
    if count > MAX_VARIANTS:
        raise InputError(f"that is {count:,} variants, and the limit is {MAX_VARIANTS}")
    variants = []
    refused = {}
    names: set[str] = set()
    for label, switches in (named or {"": {}}).items():
        for values in itertools.product(*axes.values()):
            swept = dict(zip(axes, values, strict=True))
            name = ", ".join(filter(None, [label, switches_text(swept)])) or "unnamed"
            if name in names:  # Two lists of effects can have the same names.
                name = ", ".join(filter(None, [label, switches_text(swept, in_full=True)]))
            names.add(name)
            point = ({"variant": label} if named else {}) | swept
            try:
                rules = layered_rules(game, shared, switches, swept)
                variants.append(Variant(name, rules, point))
            except InputError as error:
                refused[name] = point, str(error)
    errors = ErrorCollector()
    reasons = set()
    for name, (point, reason) in refused.items():
        # A value that fits no combination at all is a mistake, not a gap in the grid.
        fits_none = any(
            all(variant.point[key] != point[key] for variant in variants) for key in point
        )
        if fits_none and reason not in reasons:
            reasons.add(reason)
            errors.add(reason, f"with {name}")
    errors.raise_if_any()
    return variants, {name: reason.replace("\n", "; ") for name, (_, reason) in refused.items()}


def _distinct(values: list[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())
