"""The house rules that a fix may try, and targets that none of them could meet."""

import bisect
import contextlib
from typing import Any

from mutant_env import InputError
from mutant_env.games import candidate_fixes
from mutant_env.parsing.typo_hints import unknown_key_message
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, differing_switches, switches_text
from mutant_experiments.config.rule_files import MAX_VARIANTS, RuleFile, layered_rules

Switches = dict[str, Any]


def house_rules(rule_file: RuleFile, rules: GameRules) -> list[Switches]:
    """List the house rules that the rule file lets a fix try. Each counts as one change.

    Raises:
        InputError: If `may_change` names a switch or a value that cannot be tried.
    """
    defaults = candidate_fixes(rules)
    if rule_file.may_change is None:
        return defaults
    any_value = {name for name, values in rule_file.may_change.items() if not values}
    allowed = [rule for rule in defaults if _changed_switches(rule, rules) <= any_value]
    for name, values in rule_file.may_change.items():
        if name in rules.metadata.seating_switches:
            raise InputError(f"may_change: a fix is for one table, so compare {name} with a sweep")
        if not values and not any(name in rule for rule in defaults):
            raise InputError(f"may_change: name the values to try, as in '{name}: [A, B]'")
        allowed += [{name: value} for value in values]
    if len(allowed) > MAX_VARIANTS:
        raise InputError(
            f"may_change: that is {len(allowed):,} values; the limit is {MAX_VARIANTS}"
        )
    _check_values(rule_file, rules, allowed)
    return allowed


def refuse_nothing_to_try(rules: GameRules, allowed: list[Switches]) -> None:
    """Refuse a fix whose allowed changes all leave the rules as they are."""
    if not any(differing_switches(apply_switches(rules, rule) or rules, rules) for rule in allowed):
        raise InputError("may_change leaves no change to try; name more switches or other values")


def _changed_switches(house_rule: Switches, rules: GameRules) -> set[str]:
    """Name the switches that the house rule would change."""
    return {name for name, value in house_rule.items() if rules.to_dict()[name] != value}


def apply_switches(rules: GameRules, switches: Switches) -> GameRules | None:
    """Return the rules with those switches set, or None if that cannot be played."""
    with contextlib.suppress(InputError):
        return layered_rules(rules.game, changed_switches(rules), switches)
    return None


def refuse_unknown_switches(rule_file: RuleFile, rules: GameRules) -> None:
    """Refuse a `may_change` that names a switch which the game does not have."""
    for name in rule_file.may_change or {}:
        if name not in rules.to_dict():
            raise InputError(f"may_change: {unknown_key_message(name, rules.to_dict())}")


def refuse_contradictions(
    rule_file: RuleFile, studied: list[GameRules], allowed: list[Switches]
) -> None:
    """Refuse a target length that none of the rules allows, with or without the changes."""
    least, most = rule_file.targets.rounds
    reachable = [
        apply_switches(rules, option) or rules for rules in studied for option in [{}, *allowed]
    ]
    advice = "let more switches move, or change the target" if allowed else "change one of them"
    if least > (longest := max(option.to_dict()["max_rounds"] for option in reachable)):
        raise InputError(
            f"the target of at least {least:g} rounds contradicts max_rounds={longest}; {advice}"
        )
    if most >= longest or any(_fewest_rounds(rules) <= most for rules in studied):
        return
    if most < (fewest := min(fewest_rounds(rules, allowed) for rules in studied)):
        qualifier = ", even with the allowed changes" if allowed else ""
        raise InputError(
            f"the target of at most {most:g} rounds contradicts the rules: a win takes at least "
            f"{fewest} rounds{qualifier}; {advice}"
        )


def fewest_rounds(rules: GameRules, allowed: list[Switches]) -> int:
    """Find the earliest round in which a game can be won, with any of the allowed changes."""
    return _fewest_rounds(_quickest(rules, allowed))


def _fewest_rounds(rules: GameRules) -> int:
    """Find the lowest round limit under which the rules can be won, by bisection."""
    limits = range(1, rules.to_dict()["max_rounds"])
    return 1 + bisect.bisect(
        limits, False, key=lambda limit: bool(apply_switches(rules, {"max_rounds": limit}))
    )


def _quickest(rules: GameRules, allowed: list[Switches]) -> GameRules:
    """Apply every change that allows an earlier win, since a fix may make several."""
    for house_rule in allowed:
        rules = min(rules, apply_switches(rules, house_rule) or rules, key=_fewest_rounds)
    return rules


def _check_values(rule_file: RuleFile, rules: GameRules, allowed: list[Switches]) -> None:
    """Refuse a value of `may_change` that cannot be played, alone or with another change.

    A value may need a second change, as a tie-break needs a finished round.
    """
    for name, values in (rule_file.may_change or {}).items():
        for value in values:
            if not any(apply_switches(rules, other | {name: value}) for other in allowed):
                try:
                    layered_rules(rules.game, changed_switches(rules), {name: value})
                except InputError as error:
                    text = switches_text({name: value})
                    raise InputError(f"may_change: with {text}: {error}") from None
