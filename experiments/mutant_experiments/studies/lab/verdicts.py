"""A balance study's findings in plain sentences."""

from mutant_env.protocol import GameRules
from mutant_experiments.reports.words import listed, percent, span
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.lab.cells import Level, has_uneven_teams
from mutant_experiments.studies.lab.fairness import MOST_UNFINISHED
from mutant_experiments.studies.lab.findings import Finding
from mutant_experiments.studies.lab.role_report import role_verdict, tied_roles


def side_name(rules: GameRules, side: int) -> str:
    seats = [str(seat) for seat, its in enumerate(rules.sides) if its == side]
    return f"seat {seats[0]}" if len(seats) == 1 else f"team {'+'.join(seats)}"


def points(estimate: Estimate) -> str:
    return percent(estimate, sign="+z")


def verdict(finding: Finding) -> list[str]:
    """The answer first, and then its grounds."""
    rules = finding.variant.rules
    notes = [*tied_roles([finding]), *_unjudged(finding)]
    answer = " ".join([*uneven_teams(finding), _answer(finding), *notes])
    levels = [_at_level(rules, level) for level in finding.levels.values()]
    return [*role_verdict(finding), answer, *_disagreement(finding), *levels]


def uneven_teams(finding: Finding) -> list[str]:
    """Their fair shares already hold what their sizes are worth, so that must be said first."""
    rules, top = finding.variant.rules, finding.top
    if not (has_uneven_teams(rules) and finding.judged):
        return []
    rates = [
        f"{side_name(rules, side)} wins {rate.value:.0%}"
        for side, rate in enumerate(top.fairness.rates)
    ]
    return [
        f"The teams are uneven: with {top.name}, {listed(rates)}. The rest judges only the order "
        "of play, and takes as a team's fair share what it wins when each seat starts in turn."
    ]


def _answer(finding: Finding) -> str:
    rules, judged = finding.variant.rules, finding.judged
    if not judged:
        fairness = finding.top.fairness
        stalled = fairness.unfinished > MOST_UNFINISHED * fairness.games
        cure = f" {rules.guide.cure_for_stalls}".rstrip() * stalled
        return f"No verdict, as {fairness.withheld}.{cure}"
    if finding.verdict != "unfair":
        bound = max(level.fairness.bound for level in judged)
        cause = "The order of play" if rules.guide.seats_play_in_order else "The seat"
        return (
            f"{cause} is not shown to give an advantage. "
            f"If it does, that is at most {100 * bound:.1f} points."
        )
    level = [level for level in judged if level.fairness.unfair][-1]
    side = _standing_out(level)
    distance = level.fairness.distances[side].value
    first = f"Going first is {'an advantage' if distance > 0 else 'a handicap'}"
    in_order = side == 0 and rules.guide.seats_play_in_order
    return (
        f"{first if in_order else 'The seats are not even'}: with {level.name} in every seat, "
        f"{side_name(rules, side)} wins {100 * abs(distance):.1f} points "
        f"{'more' if distance > 0 else 'less'} than its fair share."
    )


def _unjudged(finding: Finding) -> list[str]:
    names = [name for name, level in finding.levels.items() if level.fairness.withheld]
    return [f"There is no verdict with {listed(names)}."] if names and finding.judged else []


def _standing_out(level: Level) -> int:
    """The first side if it is shown to differ from fair, and else the one that differs most."""
    fairness = level.fairness
    shown = [side for side in range(len(fairness.rates)) if fairness.leaning(side)]
    return 0 if 0 in shown else max(shown, key=lambda side: abs(fairness.distances[side].value))


def _disagreement(finding: Finding) -> list[str]:
    if (found := finding.disagreement()) is None:
        return []
    side, higher, lower = found
    opposite = higher.fairness.leaning(side) * lower.fairness.leaning(side) < 0
    values = (
        f"{100 * e.fairness.distances[side].value:+.1f} with {e.name}" for e in (higher, lower)
    )
    return [
        f"The skill levels disagree{', even on who is favoured' if opposite else ''}: in points, "
        f"{side_name(finding.variant.rules, side)} is at {listed(list(values))}. "
        "Go by the level that is most like your players."
    ]


def _at_level(rules: GameRules, level: Level) -> str:
    fairness = level.fairness
    if fairness.withheld:
        return f"{level.name}: no verdict, as {fairness.withheld}."
    if not fairness.unfair:
        return f"{level.name}: every seat is within {100 * fairness.bound:.1f} points of fair."
    by_distance = sorted(range(len(fairness.rates)), key=lambda s: -fairness.distances[s].value)
    ends = by_distance[:1] if len(by_distance) == 2 else [by_distance[0], by_distance[-1]]
    clauses = []
    for side in ends:
        rate = fairness.rates[side]
        fair = rate.value - fairness.distances[side].value
        clauses.append(
            f"{side_name(rules, side)} wins {rate.value:.1%} ({span(rate)}; fair is {fair:.1%})"
        )
    return f"{level.name}: {listed(clauses)}."
