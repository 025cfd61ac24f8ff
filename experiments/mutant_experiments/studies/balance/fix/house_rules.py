"""The house rules that a fix may try, and targets that none of them could meet."""

import bisect
import contextlib
import math
from typing import Any

from mutant_env import Effect, InputError
from mutant_env.games import candidate_fixes, parse_rules
from mutant_env.outside.rules import OutsideRules
from mutant_env.parsing.error_messages import with_location
from mutant_env.parsing.typo_hints import unknown_key_message
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, differing_switches, short_text, switches_text
from mutant_experiments.config.edition_keys import is_edition_key, merge_layers
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.variants import MAX_VARIANTS, layered_rules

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
    allowed = [rule for rule in defaults if set() < _changed_switches(rule, rules) <= any_value]
    for name, values in rule_file.may_change.items():
        if name in rules.metadata.seating_switches:
            raise InputError(f"may_change: a fix is for one table, so compare {name} with a sweep")
        if name == "effects":
            allowed += _effect_rules(values, rules)
            continue
        if not values and not any(name in rule for rule in defaults):
            raise InputError(f"may_change: name the values to try, as in '{name}: [A, B]'")
        allowed += [_whole_switches(rules, {name: value}) for value in values]
    if len(allowed) > MAX_VARIANTS:
        raise InputError(
            f"may_change: that is {len(allowed):,} values; the limit is {MAX_VARIANTS}"
        )
    _check_values(rule_file, rules, allowed)
    return allowed


def listed_effects(rule_file: RuleFile) -> list[dict[str, Any]]:
    """List the effects that `may_change` names, as plain data."""
    entries = (rule_file.may_change or {}).get("effects", [])
    return [effect for entry in entries for effect in _as_effects(entry)]


def _as_effects(entry: Any) -> list[dict[str, Any]]:
    """Read one effect, or a list of effects that go together."""
    return [
        Effect.parse(effect).to_dict()
        for effect in (entry if isinstance(entry, list) else [entry])
        if effect
    ]


def _effect_rules(entries: list[Any], rules: GameRules) -> list[Switches]:
    """Make a house rule of each listed effect. With none listed, each effect may be taken out."""
    if not (entries := entries or rules.to_dict()["effects"]):
        raise InputError(
            "may_change: effects: list the effects to try, as in [{when: patch, do: draw}]"
        )
    return [_effect_rule(entry, rules) for entry in entries]


def _effect_rule(entry: Any, rules: GameRules) -> Switches:
    """Add an effect to the rules, in the place of any with its name. Take it out if it is there."""
    present, listed = rules.to_dict()["effects"], _as_effects(entry)
    if all(effect in present for effect in listed):
        return {"effects": [effect for effect in present if effect not in listed]}
    replaced = [effect for effect in present if _shares_name(effect, listed)]
    return {"effects": _edited(present, replaced, listed)}


def _shares_name(effect: dict[str, Any], others: list[dict[str, Any]]) -> bool:
    return "name" in effect and any(other.get("name") == effect["name"] for other in others)


def _edited(effects: list[Any], removed: list[Any], added: list[Any]) -> list[Any]:
    """Put the added effects in the place of the first removed one, or last, since order matters."""
    place = min((effects.index(effect) for effect in removed), default=len(effects))
    later = [effect for effect in effects[place:] if effect not in removed]
    return (
        effects[:place]
        + [effect for effect in added if effect not in effects[:place] + later]
        + later
    )


def _whole_switches(rules: GameRules, switches: Switches) -> Switches:
    """Turn a dotted key, such as `effects.loot.count`, into the whole switch that it changes."""
    ((key, _),) = switches.items()
    if not is_edition_key(rules.game, key):
        return switches
    try:
        merged = merge_layers(rules.game, changed_switches(rules), switches)
        name = key.partition(".")[0]
        return {name: parse_rules(rules.game, merged).to_dict()[name]}
    except InputError as error:
        raise InputError(with_location("may_change", str(error))) from None


def add_house_rule(rules: GameRules, switches: Switches, house_rule: Switches) -> GameRules | None:
    """Return the rules with the switches and one more house rule, or None if those do not combine.

    Two house rules cannot set the same switch. But each may change other effects.
    """
    shared = switches.keys() & house_rule.keys()
    if shared != {"effects"}:
        return None if shared else apply_switches(rules, switches | house_rule)
    removed, added = _effect_edits(rules, house_rule)
    kept = [effect for effect in switches["effects"] if effect not in removed]
    if any(effect not in switches["effects"] for effect in removed) or any(
        effect in kept or _shares_name(effect, kept) for effect in added
    ):
        return None
    effects = _edited(switches["effects"], removed, added)
    return apply_switches(rules, switches | house_rule | {"effects": effects})


def _effect_edits(rules: GameRules, switches: Switches) -> tuple[list[Any], list[Any]]:
    """Return the effects that the switches take out of the rules, and those that they add."""
    present = rules.to_dict().get("effects", [])
    wanted = switches.get("effects", present)
    return (
        [effect for effect in present if effect not in wanted],
        [effect for effect in wanted if effect not in present],
    )


def change_text(rules: GameRules, switches: Switches, allowed: list[Switches]) -> str:
    """Name a change of the rules, as in "hand_limit=3, Loot added". Each has a name of its own."""
    removed, added = _effect_edits(rules, switches)
    on_offer = [effect for rule in allowed for effect in _effect_edits(rules, rule)[1]]
    on_offer += rules.to_dict().get("effects", [])

    def effect_text(effect: dict[str, Any]) -> str:
        ambiguous = _shares_name(effect, [other for other in on_offer if other != effect])
        return short_text(effect, in_full=ambiguous)

    others = {name: value for name, value in switches.items() if name != "effects"}
    texts = [switches_text(others)] if others else []
    texts += [f"{effect_text(effect)} added" for effect in added]
    texts += [f"{effect_text(each)} removed" for each in removed if not _shares_name(each, added)]
    return ", ".join(texts)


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
        if name not in rules.to_dict() and not is_edition_key(rules.game, name):
            raise InputError(f"may_change: {unknown_key_message(name, rules.to_dict())}")


def refuse_contradictions(
    rule_file: RuleFile, studied: list[GameRules], allowed: list[Switches]
) -> None:
    """Refuse a target length that none of the rules allows, with or without the changes."""
    length = rule_file.targets.limit("length")
    # An outside game says neither how long it may take nor how soon it can be won.
    if length.relative or length.is_any or isinstance(studied[0], OutsideRules):
        return
    least, most = length.least or 0, math.inf if length.most is None else length.most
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
            rule = _effect_rule(value, rules) if name == "effects" else {name: value}
            if not any(apply_switches(rules, other | rule) for other in allowed):
                try:
                    layered_rules(rules.game, changed_switches(rules), rule)
                except InputError as error:
                    raise InputError(
                        f"may_change.{name}: with {switches_text({name: value})}: {error}"
                    ) from None
