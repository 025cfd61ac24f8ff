"""A balance study's findings in plain sentences."""

from mutant_env.protocol import GameRules
from mutant_experiments.intervals import Estimate
from mutant_experiments.lab.cells import Level, has_uneven_teams
from mutant_experiments.lab.studies import Finding
from mutant_experiments.reports.words import listed, span


def side_name(rules: GameRules, side: int) -> str:
    seats = [str(seat) for seat, its in enumerate(rules.sides) if its == side]
    return f"seat {seats[0]}" if len(seats) == 1 else f"team {'+'.join(seats)}"


def points(estimate: Estimate) -> str:
    """With the longer half of the interval."""
    return f"{100 * estimate.value:+z.1f} ±{100 * estimate.margin:.1f}"


def verdict(finding: Finding) -> list[str]:
    """The answer first, and then its grounds."""
    rules = finding.variant.rules
    sentences = [_answer(finding), *_disagreement(finding)]
    sentences += [_at_level(rules, level) for level in finding.levels.values()]
    if has_uneven_teams(rules):
        sentences.append(
            "The teams are uneven, so a team's fair share is what it wins when every seat takes "
            "its turn to start. That leaves out what its size is worth."
        )
    return sentences


def _answer(finding: Finding) -> str:
    rules, judged = finding.variant.rules, finding.judged
    if not judged:
        return "No verdict. If games do not finish, raise max_rounds or try draw_on_full_hand."
    if finding.verdict != "unfair":
        bound = max(level.fairness.bound for level in judged)
        return (
            "No seat is shown to have an advantage. "
            f"If one has, it is at most {100 * bound:.1f} points."
        )
    level = [level for level in judged if level.fairness.unfair][-1]
    side = _standing_out(level)
    distance = level.fairness.distances[side].value
    first = f"Going first is {'an advantage' if distance > 0 else 'a handicap'}"
    return (
        f"{first if side == 0 else 'The seats are not even'}: with {level.name} in every seat, "
        f"{side_name(rules, side)} wins {100 * abs(distance):.1f} points "
        f"{'more' if distance > 0 else 'less'} than its fair share."
    )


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
        return f"{level.name}: even, to within {100 * fairness.bound:.1f} points."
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
