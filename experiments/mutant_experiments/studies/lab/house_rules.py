"""The house rules that a fix may try, and targets that none of them could meet."""

import contextlib
import math
from typing import Any

from mutant_env import InputError
from mutant_env.errors import unknown_key
from mutant_env.games import changes, differences, layered, remedies, rules_for, switches_text
from mutant_env.protocol import GameRules
from mutant_experiments.config.plans import MAX_VARIANTS, Plan, changed

Switches = dict[str, Any]
_SINCE_FIRST_RELEASE = {"starting_walls", "truce_rounds", "mixing", "patching", "assisting"}


def house_rules(plan: Plan, rules: GameRules, first_release: bool = False) -> list[Switches]:
    """Each counts as one change."""
    usual = remedies(rules)
    if plan.may_change is None:
        return [
            each for each in usual if not (first_release and each.keys() & _SINCE_FIRST_RELEASE)
        ]
    free = {name for name, values in plan.may_change.items() if not values}
    found = [each for each in usual if _moved_by(each, rules) <= free]
    for name, values in plan.may_change.items():
        if name not in rules.to_dict():
            raise InputError(f"may_change: {unknown_key(name, rules.to_dict())}")
        if name in rules.guide.seating:
            raise InputError(f"may_change: a fix is for one table, so compare {name} with a sweep")
        if not values and not any(name in each for each in usual):
            raise InputError(f"may_change: name the values to try, as in '{name}: [A, B]'")
        found += [{name: value} for value in values]
    if len(found) > MAX_VARIANTS:
        raise InputError(f"may_change: that is {len(found):,} values; the limit is {MAX_VARIANTS}")
    _check_values(plan, rules, found)
    return found


def _moved_by(remedy: Switches, rules: GameRules) -> set[str]:
    """The switches that it would move."""
    return {name for name, value in remedy.items() if rules.to_dict()[name] != value}


def applied(rules: GameRules, switches: Switches) -> GameRules | None:
    """None if that cannot be played."""
    with contextlib.suppress(InputError):
        return changed(rules.game, changes(rules), switches)
    return None


def refuse_contradictions(plan: Plan, rules: GameRules, allowed: list[Switches]) -> None:
    """A length that neither these rules nor any of the changes leaves possible."""
    least, most = plan.targets.rounds
    reach = [rules, *filter(None, (applied(rules, each) for each in allowed))]
    cure = "let more switches move, or change the target" if allowed else "change one of them"
    if least > (longest := max(each.to_dict()["max_rounds"] for each in reach)):
        raise InputError(
            f"the target of at least {least:g} rounds contradicts max_rounds={longest}; {cure}"
        )
    if most < longest:
        # The reason names the fewest rounds, so it changes with any switch that moves those.
        limit = {"max_rounds": max(math.floor(most), 1)}
        cut = [rules_for(rules.game, layered(rules.game, changes(each), limit)) for each in reach]
        reasons = {each.why_unwinnable() for each in cut}
        if len(reasons) == 1 and (reason := reasons.pop()):
            raise InputError(
                f"the target of at most {most:g} rounds contradicts the rules: "
                f"{reason.partition(', and')[0]}; {cure}"
            )


def _check_values(plan: Plan, rules: GameRules, found: list[Switches]) -> None:
    """A value may need a second change, as a tie-break needs a finished round."""
    for name, values in (plan.may_change or {}).items():
        for value in values:
            if not any(applied(rules, other | {name: value}) for other in found):
                try:
                    changed(rules.game, changes(rules), {name: value})
                except InputError as error:
                    text = switches_text({name: value})
                    raise InputError(f"may_change: with {text}: {error}") from None
    if not any(differences(applied(rules, each) or rules, rules) for each in found):
        raise InputError("may_change leaves no change to try; name more switches or other values")
