"""What a verdict says about practice: that it lacks it, or what it changed and what it left."""

from collections.abc import Sequence

import numpy as np

from mutant_env import Rules
from mutant_env.errors import advice
from mutant_env.mutants.effect_text import effect_names
from mutant_env.mutants.measures import effect_field
from mutant_env.outside.rules import DRAWS
from mutant_experiments.reports import Section
from mutant_experiments.reports.formatting import join_with_and
from mutant_experiments.stats.intervals import Estimate, difference, envelope
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.side_bias import (
    NOTABLE_SHIFT,
    SideBias,
    favour_different_sides,
    side_name,
)
from mutant_experiments.studies.balance.analysis.target_checks import NOTABLE_UNFINISHED
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate
from mutant_experiments.studies.balance.report.other_tables import other_table_sections
from mutant_experiments.studies.balance.running.conditions import LevelResult
from mutant_experiments.studies.balance.running.practice_plan import FirstLook
from mutant_experiments.training.practice.report import gain_sentence, practice_section

# A change is reported if it is shown, and the larger value is this many times the smaller.
_NOTABLE_LENGTH_RATIO, _NOTABLE_USE_RATIO = 1.1, 1.25
# A mechanic that is used less often in a round than this, with and without practice, hardly counts.
_RARE_USE = 0.02
# The mechanics, by their counters in a game's tally.
_MECHANICS = {
    "pushes": "push",
    "mixes": "mix",
    "patches": "patch",
    "assists": "assist",
    "teammate_builds": "build for a teammate",
}


def first_look_sentences(findings: Sequence[Finding]) -> list[str]:
    """Write the text that opens a verdict from players who have not practised its rules."""
    if any(finding.practised_agents for finding in findings):
        return []
    reasons = {finding.first_look for finding in findings}
    switches = dict.fromkeys(name for finding in findings for name in finding.unlearnt_switches)
    if not (switches or reasons - {None}):
        return []
    text = "This is a first look, with computer players who have not practised these rules."
    if switches:
        noun = "switches" if len(switches) > 1 else "switch"
        text += f" Their training did not cover the {noun} {join_with_and(list(switches))}."
    if FirstLook.NO_TORCH in reasons:
        text += " Practice needs the train extra."
    return [text]


def practice_sentences(finding: Finding) -> list[str]:
    """Say what practice changed, and what a player can still gain. Without it, say nothing."""
    if not (agent := finding.most_exploitable_agent):
        return []
    gain = gain_sentence(agent, finding.variant.rules.side_count)
    if len(finding.practised_agents) > 1:
        gain += f" That is the most of the {len(finding.practised_agents)} runs."
    return [" ".join([*change_sentences(finding), gain])]


def change_sentences(finding: Finding) -> list[str]:
    """Compare the practised levels with the strongest other: leader, length, draws, mechanics."""
    practised = [level for level in finding.levels.values() if level.condition.trained]
    others = [level for level in finding.levels.values() if not level.condition.trained]
    if not (practised and others):
        return []
    before = others[-1]
    changes = [
        *_leader_changes(finding, before),
        *_length_changes(before, practised),
        *_draw_changes(before, practised),
        *_mechanic_changes(before, practised),
    ]
    return changes or [
        f"Compared with {before.name}, practice is not shown to change the leader, the length, "
        "the draws or the use of a mechanic by much."
    ]


def practice_sections(findings: Sequence[Finding]) -> list[Section]:
    """Build the tables of the practised agents' exploiters and of the other tables, if any."""
    practised = [finding for finding in findings if finding.practised_agents]
    agents = {
        level if len(findings) == 1 else f"{finding.variant.name}: {level}": agent
        for finding in practised
        for level, agent in finding.practised_agents.items()
    }
    return [practice_section(agents), *other_table_sections(findings)] if agents else []


def _leader_changes(finding: Finding, before: LevelResult) -> list[str]:
    rules, old, new = finding.variant.rules, SideBias([before]), finding.side_bias
    if before.fairness.no_verdict_reason or not new.levels[0].condition.trained:
        return []
    shifts = [difference(*pair) for pair in zip(new.distances, old.distances, strict=True)]
    side = max(range(len(shifts)), key=lambda side: round(abs(shifts[side].value), 9))
    if favour_different_sides(old, new):
        first, second = (side_name(rules, bias.leading_side) for bias in (old, new))
        change = f"Practice changed the leader, from {first} with {before.name} to {second}"
    elif shifts[side].sign and abs(shifts[side].value) >= NOTABLE_SHIFT:
        change = (
            f"Practice moved {side_name(rules, side)} from {old.rates[side].value:.1%} of the wins "
            f"with {before.name} to {new.rates[side].value:.1%}"
        )
    else:
        return []
    if len(finding.across_tables.levels) > 1:
        return [f"{change}."]
    seeds = advice(command="mutant balance --train", python="balance(train=True)")
    return [
        f"{change}, so the advantage depends on how the table plays. {seeds} shows whether it "
        "also depends on the seed of practice."
    ]


def _length_changes(before: LevelResult, practised: list[LevelResult]) -> list[str]:
    sentences = []
    old, new = before.measures["rounds"], _pooled("rounds", practised)
    if _differ(old, new, _NOTABLE_LENGTH_RATIO):
        sentences.append(
            f"Practice made the games {'longer' if new.value > old.value else 'shorter'}: they "
            f"take {new.value:.1f} rounds, against {old.value:.1f} with {before.name}."
        )
    old, new = before.measures["unfinished"], _pooled("unfinished", practised)
    if difference(new, old).sign and abs(new.value - old.value) > NOTABLE_UNFINISHED:
        sentences.append(
            f"After practice {new.value:.1%} of games reach the round limit, against "
            f"{old.value:.1%} with {before.name}."
        )
    return sentences


def _draw_changes(before: LevelResult, practised: list[LevelResult]) -> list[str]:
    """Compare the draws. The card game has none, and its shared wins stand for them."""
    measure, games = DRAWS.name, "games are drawn"
    if measure not in before.measures:
        measure, games = "shared_wins", "finished games end in a shared win"
    # A level that finished no game has no share of finished games.
    if not all(measure in level.measures for level in (before, *practised)):
        return []
    old, new = before.measures[measure], _pooled(measure, practised)
    if not (difference(new, old).sign and abs(new.value - old.value) >= NOTABLE_SHIFT):
        return []
    return [
        f"After practice {new.value:.1%} of {games}, against {old.value:.1%} with {before.name}."
    ]


def _mechanic_changes(before: LevelResult, practised: list[LevelResult]) -> list[str]:
    """Compare uses in a round, since a longer game has more of everything."""
    rules = before.condition.variant.rules
    if not isinstance(rules, Rules):
        return []
    verbs = _MECHANICS | {
        effect_field(index, "acted"): f"set off “{name}”"
        for index, name in enumerate(effect_names(rules))
    }
    clauses = []
    for counter, verb in verbs.items():
        old = _uses_per_round(before, counter)
        new = envelope([_uses_per_round(level, counter) for level in practised])
        if max(old.value, new.value) >= _RARE_USE and _differ(old, new, _NOTABLE_USE_RATIO):
            direction = "more" if new.value > old.value else "less"
            clauses.append(
                f"{verb} {direction} ({new.value:.2f} times a round, against {old.value:.2f})"
            )
    return [f"The practised players {join_with_and(clauses)}."] if clauses else []


def _uses_per_round(level: LevelResult, counter: str) -> Estimate:
    uses, rounds = (level.outcomes[name].astype(np.float64) for name in (counter, "rounds"))
    return ratio_estimate(uses, rounds, share=False)


def _pooled(measure: str, levels: list[LevelResult]) -> Estimate:
    return envelope([level.measures[measure] for level in levels])


def _differ(old: Estimate, new: Estimate, ratio: float) -> bool:
    smaller, larger = sorted([old.value, new.value])
    return bool(difference(new, old).sign) and larger >= ratio * smaller
