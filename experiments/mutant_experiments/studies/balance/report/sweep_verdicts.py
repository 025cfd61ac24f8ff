"""What a sweep found, in plain sentences."""

from collections.abc import Sequence

from mutant_env.errors import option
from mutant_experiments.reports.formatting import about, listed
from mutant_experiments.stats.intervals import difference
from mutant_experiments.stats.rankings import Ranking
from mutant_experiments.studies.balance.analysis.findings import Finding, Findings
from mutant_experiments.studies.balance.analysis.target_checks import (
    STALLS,
    check,
    costs,
    hedged,
    shortfall,
)
from mutant_experiments.studies.balance.report.roles import tied_roles
from mutant_experiments.studies.balance.report.study import stated_checks
from mutant_experiments.studies.balance.report.verdicts import standing
from mutant_experiments.studies.balance.running.conditions import has_uneven_teams
from mutant_experiments.studies.balance.running.skill_gaps import YARDSTICK
from mutant_experiments.studies.balance.running.skill_levels import TRAINED

_MOST_NAMED = 6
# The verdict speaks of games that are shown to take this many times as long as the shortest.
_MUCH_LONGER = 1.25


def sweep_verdict(study: Findings) -> list[str]:
    """Say which variant is fairest or that the games cannot tell, and then what each costs."""
    sentences = [*_on_roles(study), *_on_seats(study), *_on_lengths(study), _uneven(study)]
    sentences += tied_roles(study.findings)
    if any(has_uneven_teams(finding.variant.rules) for finding in study.findings):
        sentences.append("Teams of different sizes are fair if each wins equally often.")
    if study.plan.targets.stated():
        met = [f for f in study.findings if not shortfall(stated_checks(study, f))]
        where = _names(met) if met else "no variant"
        sentences.append(f"Your targets are shown to be met in {where}.")
    groups = {
        "The advantage depends on how the table plays": lambda f: f.advantage.favourites,
        f"Warning: the strongest level is not shown to beat {YARDSTICK}": _has_no_edge,
        "The strongest level gives no verdict": lambda f: f.strongest.fairness.withheld,
        "Other levels disagree on who is ahead": lambda f: f.dissenters,
        "The size of the advantage depends on the level": (
            lambda f: f.differing_levels and not f.dissenters
        ),
    }
    for opening, belongs in groups.items():
        if findings := [*filter(belongs, study.findings)]:
            sentences.append(f"{opening} in {_names(findings)}.")
    for level in dict.fromkeys(name for finding in study.findings for name in finding.absent):
        findings = [finding for finding in study.findings if level in finding.absent]
        sentences.append(f"{level} is left out of {_names(findings)}: {findings[0].absent[level]}.")
    return sentences + [f"Left out, “{name}”: {why}." for name, why in study.left_out.items()]


def fairest_variants(study: Findings) -> list[str]:
    """Name the variants whose seats may be the most even. A single name is shown to be so."""
    return _by_unfairness(_comparable(study)).lowest


def drawbacks(study: Findings, finding: Finding) -> list[str]:
    """List what a variant costs, by the stated targets and else by the usual ones."""
    targets = study.plan.targets.filled(finding.variant.rules.side_count)
    found = hedged(costs(check(finding, study.baseline_of(finding), targets)))
    if any(level.mean("unfinished") > STALLS for level in finding.judges):
        return ["games that do not end", *found]
    return found


def _comparable(study: Findings) -> list[Finding]:
    """Pick the variants whose verdicts come from one level: the strongest that gives any."""
    judged = [finding for finding in study.findings if finding.judged]
    if not judged:
        return []
    strongest = max(judged, key=lambda f: (f.top.cell.trained, f.top is f.strongest, len(f.levels)))
    return [finding for finding in judged if _level(finding) == _level(strongest)]


def _level(finding: Finding) -> str:
    return TRAINED if finding.top.cell.trained else finding.top.name


def _by_unfairness(findings: Sequence[Finding]) -> Ranking:
    return Ranking({finding.variant.name: finding.advantage.gap for finding in findings})


def _on_seats(study: Findings) -> list[str]:
    findings = {finding.variant.name: finding for finding in _comparable(study)}
    if not (findings and study.findings[0].variant.rules.guide.seats_play_in_order):
        return []
    ranking = _by_unfairness(list(findings.values()))
    fairest = [findings[name] for name in ranking.lowest]
    if len(findings) == 1:
        sentences = [_standing(study, fairest[0], "In {},")]
    elif len(fairest) == 1:
        sentences = [_standing(study, fairest[0], "The fairest is {}:")]
    else:
        sentences = [_cannot_tell(fairest, len(findings))]
        sentences += [_standing(study, each, "In {},") for each in fairest[:_MOST_NAMED]]
    sentences += _without_drawback(study, list(findings.values()), fairest)
    if (worst := findings[ranking.order[-1]]) not in fairest:
        shown_worst = ranking.highest == [worst.variant.name]
        opening = "The least fair is {}:" if shown_worst else "Among the less fair is {}:"
        sentences.append(_standing(study, worst, opening))
    if others := [f for f in study.findings if f.judged and f.variant.name not in findings]:
        sentences.append(
            f"The ranking leaves out {_names(others)}, where another level gives the verdict."
        )
    return sentences


def _cannot_tell(fairest: list[Finding], variants: int) -> str:
    degree = "fairer" if len(fairest) == 2 else "fairest"
    sentence = f"These games cannot tell which of {_names(fairest)} is {degree}."
    if len(fairest) < variants:
        sentence += " Every other variant is shown to be less fair than one of them."
    return f"{sentence} Raise {option('games', None)}, or give {option('precision', None)}."


def _without_drawback(study: Findings, ranked: list[Finding], fairest: list[Finding]) -> list[str]:
    """Point to the variants that cost nothing, if any that may be the fairest has a drawback."""
    if len(ranked) == 1 or not any(drawbacks(study, finding) for finding in fairest):
        return []
    sound = {finding.variant.name: finding for finding in ranked if not drawbacks(study, finding)}
    if not sound:
        return ["Each of the ranked variants has a drawback, or may have one."]
    best = [sound[name] for name in _by_unfairness(list(sound.values())).lowest]
    if len(best) > 1:
        return [f"No drawback was found in {_names(best)}, and these games cannot rank those."]
    opening = "The fairest" if len(sound) > 1 else "The only variant"
    opening += " in which no drawback was found is {}"
    if best[0] in fairest[:_MOST_NAMED]:
        return [f"{opening.format(_names(best))}."]
    return [_standing(study, best[0], f"{opening}:")]


def _standing(study: Findings, finding: Finding, opening: str) -> str:
    """Say who is ahead in one variant, and name its drawbacks."""
    found = finding.advantage
    clause = standing(finding.variant.rules, found)
    sentence = f"{opening.format(_names([finding]))} with {found.agent} in every seat, {clause}."
    if faults := drawbacks(study, finding):
        sentence += f" It has {listed(faults)}."
    return sentence


def _on_lengths(study: Findings) -> list[str]:
    """Name the variants that take much longer than the shortest, the fairest of them first.

    A drawback only compares a variant with the baseline for its own table, so it misses this.
    """
    findings = sorted(_comparable(study), key=lambda finding: finding.advantage.unfairness)
    if not findings:
        return []
    shortest = min(findings, key=lambda finding: finding.top.mean("rounds"))
    least = shortest.top.measures["rounds"]
    longer = []
    for finding in findings:
        rounds = finding.top.measures["rounds"]
        if difference(rounds, least.times(_MUCH_LONGER)).sign > 0:
            factor = f"{rounds.value / least.value:.1f} times as long"
            longer.append(f"{_names([finding])} takes {rounds.value:.1f} rounds, {factor}")
    if not longer:
        return []
    if len(longer) > _MOST_NAMED:
        longer = [
            *longer[: _MOST_NAMED - 1],
            f"{len(longer) - _MOST_NAMED + 1} more are longer too",
        ]
    return [
        f"The games differ in length. With {shortest.top.name}, {_names([shortest])} takes "
        f"{least.value:.1f} rounds on average; {'; '.join(longer)}."
    ]


def _uneven(study: Findings) -> str:
    """Count the uneven variants. One without a verdict must not pass for an even one."""
    count, judged = len(study.findings), [f for f in study.findings if f.judged]
    if not judged:
        first = study.findings[0]
        return f"No variant gives a verdict. In {_names([first])}, {first.top.fairness.withheld}."
    unfair = sum(finding.advantage.unfair for finding in judged)
    sentence = f"The seats are shown to be uneven in {unfair} of {count} variants"
    if len(judged) < count:
        sentence += f", and there is no verdict in {count - len(judged)}"
    return f"{sentence}. A point is one win in 100 games."


def _has_no_edge(finding: Finding) -> bool:
    return any(edge.sign <= 0 for edge in finding.edges.values())


def _names(findings: Sequence[Finding]) -> str:
    names = [f"“{finding.variant.name}”" for finding in findings]
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    return listed(names)


def _on_roles(study: Findings) -> list[str]:
    """Say in how many variants the game's first role is uneven, and where it is most even."""
    if not (roles := study.findings[0].variant.rules.roles()):
        return []
    role = roles[0]
    rates = [
        f.top.roles[role.name] for f in study.findings if f.judged and role.name in f.top.roles
    ]
    if not rates:
        return []
    uneven = sum(each.uneven for each in rates)
    sentence = f"{role.heading} are shown to be uneven in {uneven} of {len(rates)} variants."
    findings = {f.variant.name: f for f in _comparable(study) if role.name in f.top.roles}
    if len(findings) < 2:
        return [sentence]
    ranking = Ranking({name: f.top.roles[role.name].gap for name, f in findings.items()})
    most_even = [findings[name] for name in ranking.lowest]
    if len(most_even) > 1:
        names = _names(most_even)
        return [f"{sentence} These games cannot tell in which of {names} they are most even."]
    gap = about(ranking.estimates[ranking.lowest[0]], " points", "+z")
    return [
        f"{sentence} They are closest in {_names(most_even)}, where the furthest is {gap} from a "
        "fair share."
    ]
