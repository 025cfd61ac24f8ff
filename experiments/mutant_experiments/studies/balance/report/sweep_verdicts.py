"""What a sweep found, in plain sentences."""

from collections.abc import Callable, Sequence

from mutant_env.errors import option
from mutant_experiments.reports.formatting import estimate_phrase, join_with_and, points_text
from mutant_experiments.stats.intervals import difference
from mutant_experiments.stats.rankings import Ranking
from mutant_experiments.studies.balance.analysis.figure_changes import study_comparisons
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings
from mutant_experiments.studies.balance.analysis.side_bias import side_name
from mutant_experiments.studies.balance.analysis.target_checks import (
    drawbacks,
    shortfall_text,
    stated_checks,
)
from mutant_experiments.studies.balance.report.figure_changes import comparison_sentences
from mutant_experiments.studies.balance.report.other_tables import other_table_sentences
from mutant_experiments.studies.balance.report.practice import (
    first_look_sentences,
    practice_sentences,
)
from mutant_experiments.studies.balance.report.roles import tied_role_sentences
from mutant_experiments.studies.balance.report.verdicts import is_nearly_always_drawn
from mutant_experiments.studies.balance.running.skill_tests import REFERENCE_AGENT
from mutant_experiments.studies.balance.running.symmetry import has_uneven_teams

_MOST_NAMED = 6
# The verdict speaks of games that are shown to take this many times as long as the shortest.
_MUCH_LONGER = 1.25


def sweep_verdict(study: StudyFindings) -> list[str]:
    """Say which variant is fairest or that the games cannot tell, and then what each costs."""
    sentences = [
        *_role_sentences(study),
        *_seat_sentences(study),
        *_length_sentences(study),
        _uneven_count_text(study),
    ]
    sentences[0] = " ".join([*first_look_sentences(study.findings), sentences[0]])
    sentences += _practice_sentences(study)
    sentences += tied_role_sentences(study.findings)
    if any(has_uneven_teams(finding.variant.rules) for finding in study.findings):
        sentences.append("Teams of different sizes are fair if each wins equally often.")
    if study.rule_file.targets.stated():
        met = [
            finding
            for finding in study.findings
            if not shortfall_text(stated_checks(study, finding))
        ]
        sentences.append(
            f"Your targets are met in {_quoted_names(met)}."
            if met
            else "No variant clearly meets all your targets."
        )
    sentences += comparison_sentences(study_comparisons(study))
    # Each remark names the variants for which its test holds.
    remarks: dict[str, Callable[[Finding], object]] = {
        "Nearly all games are drawn": is_nearly_always_drawn,
        "The advantage depends on how the table plays": lambda finding: (
            finding.across_tables.depends_on_play
        ),
        f"Warning: the strongest agent does not clearly beat {REFERENCE_AGENT}": _has_no_edge,
        "The strongest agent gives no verdict": lambda finding: (
            finding.strongest.fairness.no_verdict_reason
        ),
        "Other agents disagree on who is ahead": lambda finding: (
            finding.levels_favouring_other_side
        ),
        "The size of the advantage depends on the agent": (
            lambda finding: (
                finding.levels_with_other_rates and not finding.levels_favouring_other_side
            )
        ),
    }
    for opening, applies in remarks.items():
        if findings := [finding for finding in study.findings if applies(finding)]:
            sentences.append(f"{opening} in {_quoted_names(findings)}.")
    for level in dict.fromkeys(
        name for finding in study.findings for name in finding.levels_left_out
    ):
        findings = [finding for finding in study.findings if level in finding.levels_left_out]
        sentences.append(
            f"{level} is left out of {_quoted_names(findings)}: "
            f"{findings[0].levels_left_out[level]}."
        )
    return sentences + [f"“{name}” is left out: {why}." for name, why in study.left_out.items()]


def fairest_variants(study: StudyFindings) -> list[str]:
    """Name the variants whose seats may be the most even. A single name is shown to be so."""
    return _rank_by_unfairness(_comparable_findings(study)).lowest


def _practice_sentences(study: StudyFindings) -> list[str]:
    """Say what practice did in each variant that had it, and which were only screened."""
    practised = [finding for finding in study.findings if finding.practised_agents]
    sentences = [
        " ".join(
            [
                f"The agent practised the rules of {_quoted_names([finding])}.",
                *practice_sentences(finding),
                *other_table_sentences(finding),
            ]
        )
        for finding in practised[:_MOST_NAMED]
    ]
    if practised and (screened := [finding for finding in study.findings if finding.first_look]):
        sentences.append(
            f"The agent did not practise {_quoted_names(screened)}, so the figures there are only "
            f"a first look. To practise every variant, add {option('practice')}."
        )
    return sentences


def _comparable_findings(study: StudyFindings) -> list[Finding]:
    """Pick the variants whose verdicts come from one level: the strongest that gives any."""
    with_verdict = [finding for finding in study.findings if finding.conclusive_levels]
    if not with_verdict:
        return []
    strongest = max(
        with_verdict,
        key=lambda finding: (
            finding.verdict_level.condition.trained or finding.verdict_level is finding.strongest,
            len(finding.levels) - len(finding.practised_agents),
        ),
    )
    return [finding for finding in with_verdict if _level(finding) == _level(strongest)]


def _level(finding: Finding) -> str | None:
    """Name the level behind a verdict, or return None if that is the strongest that a study has.

    A practised agent counts as such, and so does the built-in agent where no practice took place.
    """
    level = finding.verdict_level
    is_strongest_builtin = level is finding.strongest and level.source.startswith("expert-")
    return None if level.condition.trained or is_strongest_builtin else level.name


def _rank_by_unfairness(findings: Sequence[Finding]) -> Ranking:
    return Ranking({finding.variant.name: finding.side_bias.max_distance for finding in findings})


def _seat_sentences(study: StudyFindings) -> list[str]:
    """Say which variants have the fairest and the least fair seats, as far as that is shown."""
    findings = {finding.variant.name: finding for finding in _comparable_findings(study)}
    if not (findings and study.findings[0].variant.rules.metadata.seats_play_in_order):
        return []
    ranking = _rank_by_unfairness(list(findings.values()))
    fairest = [findings[name] for name in ranking.lowest]
    if len(findings) == 1:
        sentences = [_variant_standing_text(study, fairest[0])]
    elif len(fairest) == 1:
        sentences = [_variant_standing_text(study, fairest[0], "The fairest variant is {}.")]
    else:
        sentences = [_cannot_tell(fairest, len(findings))]
        sentences += [_variant_standing_text(study, finding) for finding in fairest[:_MOST_NAMED]]
    sentences += _without_drawback(study, list(findings.values()), fairest)
    if (worst := findings[ranking.order[-1]]) not in fairest:
        shown_worst = ranking.highest == [worst.variant.name]
        opening = "The least fair variant is {}." if shown_worst else "{} is less fair."
        sentences.append(_variant_standing_text(study, worst, opening))
    if others := [
        finding
        for finding in study.findings
        if finding.conclusive_levels and finding.variant.name not in findings
    ]:
        sentences.append(
            f"The ranking leaves out {_quoted_names(others)}, whose verdict comes from another "
            "agent."
        )
    return sentences


def _cannot_tell(fairest: list[Finding], variants: int) -> str:
    degree = "fairer" if len(fairest) == 2 else "fairest"
    sentence = f"These games cannot tell which of {_quoted_names(fairest)} is {degree}."
    if len(fairest) < variants:
        sentence += " The other variants are less fair."
    remedy = f"To find out, raise {option('games', None)} or give {option('precision', None)}."
    return f"{sentence} {remedy}"


def _without_drawback(
    study: StudyFindings, ranked: list[Finding], fairest: list[Finding]
) -> list[str]:
    """Point to the variants that cost nothing, if any that may be the fairest has a drawback."""
    if len(ranked) == 1 or not any(drawbacks(study, finding) for finding in fairest):
        return []
    sound = {finding.variant.name: finding for finding in ranked if not drawbacks(study, finding)}
    if not sound:
        return ["Every variant in this ranking has a drawback, or may have one."]
    best = [sound[name] for name in _rank_by_unfairness(list(sound.values())).lowest]
    if len(best) > 1:
        return [f"No drawback was found in {_quoted_names(best)}, which are too close to rank."]
    opening = "The fairest variant" if len(sound) > 1 else "The only variant"
    opening += " with no drawback is {}."
    if best[0] in fairest[:_MOST_NAMED]:
        return [opening.format(_quoted_names(best))]
    return [_variant_standing_text(study, best[0], opening)]


def _variant_standing_text(study: StudyFindings, finding: Finding, opening: str = "") -> str:
    """Say who is ahead in one variant, and name its drawbacks.

    Args:
        study: The sweep.
        finding: The variant's results.
        opening: A sentence to start with, which has `{}` for the variant's name.
    """
    name = _quoted_names([finding])
    place = f"{opening.format(name)} In it" if opening else f"In {name}"
    text = f"{place}, {_win_rates_text(finding)}."
    if faults := drawbacks(study, finding):
        text += f" This variant has {join_with_and(faults)}."
    return text


def _win_rates_text(finding: Finding) -> str:
    """Write a clause on the win rates of the sides that are clearly ahead and behind."""
    rules, bias = finding.variant.rules, finding.side_bias
    if not bias.unfair:
        bound = points_text(bias.unfairness_bound)
        return f"no seat has a clear advantage: each is within {bound} of a fair share"
    # With two sides, the one behind would only mirror the one ahead.
    signs = (1, -1) if rules.side_count > 2 else (1,)
    rates = [
        f"{side_name(rules, side)} wins {estimate_phrase(bias.rates[side])}"
        for side in map(bias.furthest_significant_side, signs)
        if side is not None
    ]
    return f"{join_with_and(rates)} of games, where {1 / rules.side_count:.1%} would be fair"


def _length_sentences(study: StudyFindings) -> list[str]:
    """Name the variants that take much longer than the shortest, the fairest of them first.

    A drawback only compares a variant with the baseline for its own table, so it misses this.
    """
    findings = sorted(_comparable_findings(study), key=lambda finding: finding.side_bias.unfairness)
    if not findings:
        return []
    shortest = min(findings, key=lambda finding: finding.verdict_level.mean("rounds"))
    least = shortest.verdict_level.measures["rounds"]
    longer = []
    for finding in findings:
        rounds = finding.verdict_level.measures["rounds"]
        if difference(rounds, least.times(_MUCH_LONGER)).sign > 0:
            factor = f"{rounds.value / least.value:.1f} times as long"
            longer.append(
                f"{_quoted_names([finding])} takes {rounds.value:.1f}, which is {factor}."
            )
    if not longer:
        return []
    if len(longer) > _MOST_NAMED:
        longer = [
            *longer[: _MOST_NAMED - 1],
            f"{len(longer) - _MOST_NAMED + 1} more variants are much longer too.",
        ]
    return [
        f"The shortest variant is {_quoted_names([shortest])}, at {least.value:.1f} rounds a game. "
        f"{' '.join(longer)}"
    ]


def _uneven_count_text(study: StudyFindings) -> str:
    """Count the uneven variants. One without a verdict must not pass for an even one."""
    count = len(study.findings)
    with_verdict = [finding for finding in study.findings if finding.conclusive_levels]
    if not with_verdict:
        first = study.findings[0]
        reason = first.verdict_level.fairness.no_verdict_reason
        return f"No variant gives a verdict. In {_quoted_names([first])}, {reason}."
    unfair = sum(finding.side_bias.unfair for finding in with_verdict)
    sentence = f"The seats are clearly uneven in {unfair} of {count} variants"
    if len(with_verdict) < count:
        sentence += f", and there is no verdict in {count - len(with_verdict)}"
    agents = " or ".join(dict.fromkeys(finding.side_bias.agent for finding in with_verdict))
    return (
        f"{sentence}. The verdict comes from games with {agents} in every seat. "
        "A point is one win in 100 games."
    )


def _has_no_edge(finding: Finding) -> bool:
    return any(edge.sign <= 0 for edge in finding.reference_edges.values())


def _quoted_names(findings: Sequence[Finding]) -> str:
    names = [f"“{finding.variant.name}”" for finding in findings]
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    return join_with_and(names)


def _role_sentences(study: StudyFindings) -> list[str]:
    """Say in how many variants the game's first role is uneven, and where it is most even."""
    if not (roles := study.findings[0].variant.rules.roles()):
        return []
    role = roles[0]
    rates = [
        finding.verdict_level.roles[role.name]
        for finding in study.findings
        if finding.conclusive_levels and role.name in finding.verdict_level.roles
    ]
    if not rates:
        return []
    uneven = sum(role_rates.uneven for role_rates in rates)
    sentence = f"{role.heading} are shown to be uneven in {uneven} of {len(rates)} variants."
    findings = {
        finding.variant.name: finding
        for finding in _comparable_findings(study)
        if role.name in finding.verdict_level.roles
    }
    if len(findings) < 2:
        return [sentence]
    ranking = Ranking(
        {
            name: finding.verdict_level.roles[role.name].max_distance
            for name, finding in findings.items()
        }
    )
    most_even = [findings[name] for name in ranking.lowest]
    if len(most_even) > 1:
        names = _quoted_names(most_even)
        return [f"{sentence} These games cannot tell in which of {names} they are most even."]
    gap = estimate_phrase(ranking.estimates[ranking.lowest[0]], " points", "+z")
    return [
        f"{sentence} They are closest in {_quoted_names(most_even)}, where the furthest is {gap} "
        "from a fair share."
    ]
