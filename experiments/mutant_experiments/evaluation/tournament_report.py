"""A tournament's report."""

from mutant_experiments.evaluation.ranking import Pair, Ranking
from mutant_experiments.reports import Intervals, Matrix, Report, Section, Table
from mutant_experiments.reports.words import rate_cells, rate_text, rules_text, span

_MOST_PAIRS = 12


def tournament_report(ranking: Ranking) -> Report:
    subtitle = (
        f"{ranking.games:,} games of {rules_text(ranking.rules)}, seed {ranking.seed}; "
        f"{ranking.unfinished:,} unfinished"
    )
    sections = [_leaderboard(ranking), _head_to_head(ranking), _seats(ranking)]
    return Report("Tournament", subtitle, sections)


def _leaderboard(ranking: Ranking) -> Section:
    ratings = {name: ranking.ratings[name] for name in ranking.ranked}
    rows = [
        [name, *rate_cells(ranking.rates[name]), f"{rating.value:.0f}", span(rating, ".0f")]
        for name, rating in ratings.items()
    ]
    findings = [f"A fair share is {ranking.fair_share:.1%}."]
    if ranking.against_tables:
        findings[0] += " Each agent played alone against a table of another."
    if pairs := ranking.indistinct:
        findings.append(f"These games cannot tell apart the ratings of {_listed(pairs)}.")
    return Section(
        "Leaderboard",
        Table(["Agent", "Win rate", "95% interval", "Games", "Rating", "95% interval"], rows),
        [Intervals("ratings", "Rating", None, ratings, percent=False)],
        findings,
        "Ratings are on the Elo scale, with a mean of 1500. They are fitted to all finished games "
        "at once, with the effect of the seat taken out. Intervals are taken over whole deals.",
    )


def _head_to_head(ranking: Ranking) -> Section:
    names, cells, neutral = ranking.ranked, ranking.pairs, ranking.fair_share
    measure = "Row's win rate against column"
    method = "In percent, with 95% intervals."
    if len(ranking.seat_effects) > 2 and not ranking.against_tables:
        cells, neutral, measure = ranking.duels, 0.5, "Row's score against column"
        method += " A score is 50, plus half of what the row won more than the column at one table."
    rows = [[name, *(rate_text(cells.get((name, other))) for other in names)] for name in names]
    findings = [
        f"A cycle: {cycle[0]} beats {', which beats '.join([*cycle[1:], cycle[0]])}. "
        "Ratings cannot express that."
        for cycle in ranking.cycles
    ]
    if pairs := ranking.undecided:
        findings.append(f"Neither is shown to beat the other: {_listed(pairs)}.")
    shares = {pair: rate.win_rate for pair, rate in cells.items()}
    return Section(
        f"Head to head: {measure.lower()}",
        Table(["%", *names], rows),
        [Matrix("head_to_head", measure, neutral, names, names, shares)],
        findings,
        method,
    )


def _seats(ranking: Ranking) -> Section:
    sides, rows = ranking.rules.sides, []
    for side, effect in enumerate(ranking.seat_effects):
        seats = " and ".join(str(seat) for seat, its in enumerate(sides) if its == side)
        rows.append([seats, f"{effect.value:+z.0f}", span(effect, "+z.0f")])
    return Section(
        "Seat effects",
        Table(["Seat", "Rating points", "95% interval"], rows),
        method="What a seat adds to the rating of whoever sits in it, among these agents.",
    )


def _listed(pairs: list[Pair]) -> str:
    more = f"; and {len(pairs) - _MOST_PAIRS} more pairs" if len(pairs) > _MOST_PAIRS else ""
    return "; ".join(f"{a} and {b}" for a, b in pairs[:_MOST_PAIRS]) + more
