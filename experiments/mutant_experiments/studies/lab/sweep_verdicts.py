"""What a sweep found, in plain sentences."""

import math

from mutant_experiments.reports.words import listed
from mutant_experiments.stats.intervals import difference
from mutant_experiments.studies.lab.cells import has_uneven_teams
from mutant_experiments.studies.lab.checks import STALLS, check, costs, hedged, shortfall
from mutant_experiments.studies.lab.findings import Finding, Findings
from mutant_experiments.studies.lab.role_report import tied_roles
from mutant_experiments.studies.lab.skill import YARDSTICK
from mutant_experiments.studies.lab.study_report import stated_checks
from mutant_experiments.studies.lab.verdicts import standing

_MOST_NAMED = 6


def sweep_verdict(study: Findings) -> list[str]:
    sentences = [*_on_roles(study), *_fairest(study), _uneven(study), *tied_roles(study.findings)]
    if any(has_uneven_teams(finding.variant.rules) for finding in study.findings):
        sentences.append("For uneven teams this judges only the order of play, not their sizes.")
    if study.plan.targets.stated():
        met = [f for f in study.findings if not shortfall(stated_checks(study, f))]
        where = _names(met) if met else "no variant"
        sentences.append(f"Your targets are shown to be met in {where}.")
    groups = {
        "The advantage depends on how the table plays": lambda f: f.advantage.favourites,
        f"Warning: the strongest level is not shown to beat {YARDSTICK}": _has_no_edge,
        "The strongest level gives no verdict": lambda f: f.strongest.fairness.withheld,
        "Weaker levels disagree": lambda f: f.dissenters,
    }
    for opening, belongs in groups.items():
        if findings := [*filter(belongs, study.findings)]:
            sentences.append(f"{opening} in {_names(findings)}.")
    for level in dict.fromkeys(name for finding in study.findings for name in finding.absent):
        findings = [finding for finding in study.findings if level in finding.absent]
        sentences.append(f"{level} is left out of {_names(findings)}: {findings[0].absent[level]}.")
    return sentences + [f"Left out, “{name}”: {why}." for name, why in study.left_out.items()]


def drawbacks(study: Findings, finding: Finding) -> list[str]:
    """By the stated targets, and else by the usual ones."""
    targets = study.plan.targets.filled(finding.variant.rules.side_count)
    stalls = any(level.mean("unfinished") > STALLS for level in finding.judges)
    checks = check(finding, study.baseline_of(finding), targets)
    return ["games that do not end"] * stalls + hedged(costs(checks))


def _uneven(study: Findings) -> str:
    """A variant without a verdict must not pass for an even one."""
    count, judged = len(study.findings), [f for f in study.findings if f.judged]
    if not judged:
        first = study.findings[0]
        return f"No variant gives a verdict. In {_names([first])}, {first.top.fairness.withheld}."
    unfair, silent = sum(f.verdict == "unfair" for f in judged), count - len(judged)
    rest = f", and there is no verdict in {silent}" * bool(silent)
    return (
        f"The seats are shown to be uneven in {unfair} of {count} variants{rest}. "
        "A point is one win in 100 games."
    )


def _fairest(study: Findings) -> list[str]:
    judged = sorted((f for f in study.findings if f.judged), key=lambda f: f.unfairness or 0)
    if not (judged and judged[0].variant.rules.guide.seats_play_in_order):
        return []
    sound = [finding for finding in judged if not drawbacks(study, finding)]
    if len(judged) == 1:
        said = [_standing(judged[0], "In {},")]
    elif not sound:
        said = ["Every variant has a drawback. " + _standing(judged[0], "The most even is {}:")]
    else:
        opening = "The fairest" if sound[0] is judged[0] else "The fairest without a drawback"
        if len(sound) == 1 and sound[0] is not judged[0]:
            opening = "The only variant without a drawback"
        said = [_standing(sound[0], opening + " is {}:")]
    best = (sound or judged)[0]
    if best is not judged[0]:
        opening = "More even" if _more_even(judged[0], best) else "About as even"
        said.append(_standing(judged[0], opening + " is {}:"))
    if missed := drawbacks(study, judged[0]):
        said[-1] += f" But it has {listed(missed)}."
    if alike := [f for f in sound or judged if f is not best and not _more_even(best, f)]:
        said[0] += f" These games are too few to show that it is fairer than {_names(alike)}."
    if _more_even(best, judged[-1]):
        said.append(_standing(judged[-1], "The least fair is {}:"))
    return said


def _more_even(one: Finding, other: Finding) -> bool:
    """Whether that is shown."""
    return difference(other.advantage.gap, one.advantage.gap).sign > 0


def _standing(finding: Finding, opening: str) -> str:
    found = finding.advantage
    clause = standing(finding.variant.rules, found)
    return f"{opening.format(_names([finding]))} with {found.agent} in every seat, {clause}."


def _has_no_edge(finding: Finding) -> bool:
    return any(edge.sign <= 0 for edge in finding.edges.values())


def _names(findings: list[Finding]) -> str:
    names = [f"“{finding.variant.name}”" for finding in findings]
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    return listed(names)


def _on_roles(study: Findings) -> list[str]:
    """On the game's first role."""
    if not (roles := study.findings[0].variant.rules.roles()):
        return []
    role, judged = roles[0], [f for f in study.findings if f.judged]
    found = {f.variant.name: c for f in judged if (c := f.top.roles.get(role.name))}
    if not found:
        return []
    gaps = {
        name: max(abs(rate.win_rate - each.fair_share) for rate in each.rates.values())
        for name, each in found.items()
    }
    uneven, least = sum(each.uneven for each in found.values()), min(gaps.values())
    said = [f"{role.heading} are shown to be uneven in {uneven} of {len(found)} variants."]
    closest = [name for name, gap in gaps.items() if math.isclose(gap, least)]
    if len(closest) == 1 < len(gaps):
        said.append(
            f"They are closest in “{closest[0]}”, where the furthest is {100 * least:.1f} "
            "points from a fair share."
        )
    return [" ".join(said)]
