"""A tournament's result, as tables, as JSON and as a report."""

from collections import Counter
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Self

from mutant_env.arrays import Records
from mutant_experiments.config.referee_options import RefereeOptions
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.matches import forfeiters
from mutant_experiments.evaluation.ranking import Pair, Ranking
from mutant_experiments.reports import Intervals, Matrix, Report, Section, Table
from mutant_experiments.reports.formatting import interval_text, rate_cells, rate_text, rules_text
from mutant_experiments.runs.results import Result, Rows

_MOST_PAIRS = 12
# With more, a table of all pairs would fill many screens.
_MOST_AGENTS_IN_TABLE = 12


@dataclass(frozen=True)
class Standings(Ranking, Result):
    _: KW_ONLY
    terms: RefereeOptions = field(default_factory=RefereeOptions)
    # By agent, how many games it forfeited.
    forfeits: dict[str, int]
    # By agent, why it was left out; and by file, why it was not taken for an agent.
    excluded: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_outcomes(cls, folder: Path, contest: Contest, outcomes: Records, **more: Any) -> Self:
        at_fault = Counter(
            forfeiters(contest.schedule, outcomes).tolist() if contest.refereed else ()
        )
        forfeits = {name: at_fault[agent] for agent, name in enumerate(contest.names)}
        return super().from_outcomes(folder, contest, outcomes, forfeits=forfeits, **more)

    def leaderboard(self) -> Rows:
        """One row an agent, best first."""
        return [
            {
                "name": name,
                **vars(self.rates[name]),
                **self.ratings[name].columns("rating"),
                "source": self.sources[name],
                "forfeits": self.forfeits[name],
                "unfinished": self.unfinished_by_agent[name],
            }
            for name in self.ranked
        ]

    def head_to_head(self) -> Rows:
        return [
            {
                "name": pair[0],
                "opponent": pair[1],
                **vars(rate),
                **self.duels[pair].estimate.columns("score"),
                **self.gaps[pair].columns("rating_gap"),
                "unfinished": self.unfinished_by_pair[pair],
            }
            for pair, rate in self.pairs.items()
        ]

    def tables(self) -> dict[str, Rows]:
        effects = enumerate(self.seat_effects)
        return {
            "summary": self.leaderboard(),
            "head_to_head": self.head_to_head(),
            "seats": [{"side": side, **effect.columns("effect")} for side, effect in effects],
        }

    def to_dict(self) -> dict[str, Any]:
        """Agents stand in the order in which they were given."""
        tables, order = self.tables(), list(self.sources)
        return {
            "games": self.games,
            "unfinished": self.unfinished,
            "agents": sorted(tables["summary"], key=lambda row: order.index(row["name"])),
            "excluded": [{"name": name, "reason": why} for name, why in self.excluded.items()],
            "skipped": [{"name": name, "reason": why} for name, why in self.skipped.items()],
            "head_to_head": tables["head_to_head"],
            "seat_effects": tables["seats"],
            "cycles": self.cycles,
            "indistinct": [list(pair) for pair in self.indistinct],
            "undecided": [list(pair) for pair in self.undecided],
            "fair_share": self.fair_share,
            "against_tables": self.against_tables,
            "environment": self.rules.environment,
            "rules": self.rules.to_dict(),
            "seed": self.seed,
            **self.terms.model_dump(),
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        deals = "secret deals" if self.terms.secret_deals else f"seed {self.seed}"
        subtitle = (
            f"{self.games:,} games of {rules_text(self.rules)}, {deals}; "
            f"{self.unfinished:,} unfinished"
        )
        if self.terms.forfeits:
            subtitle += f"; {sum(self.forfeits.values()):,} forfeited"
        if self.terms.move_time:
            subtitle += f"; {self.terms.move_time:g} s a move"
        sections = [_leaderboard(self), *_unfinished(self), *_left_out(self), _head_to_head(self)]
        if self.unfinished < self.games:
            sections.append(_seats(self))
        return Report("Tournament", subtitle, sections)


def _leaderboard(ranking: Standings) -> Section:
    ratings = {name: ranking.ratings[name] for name in ranking.ranked}
    rows = [
        [
            name,
            *rate_cells(ranking.rates[name]),
            f"{rating.value:.0f}",
            interval_text(rating, ".0f"),
        ]
        for name, rating in ratings.items()
    ]
    columns = ["Agent", "Win rate", "95% interval", "Games", "Rating", "95% interval"]
    if ranking.unfinished:
        columns.append("Unfinished")
        rows = [[*row, f"{ranking.unfinished_by_agent[row[0]]:,}"] for row in rows]
    if ranking.terms.forfeits:
        columns.append("Forfeits")
        rows = [[*row, f"{ranking.forfeits[row[0]]:,}"] for row in rows]
    findings = [f"A fair share is {ranking.fair_share:.1%}."]
    if ranking.against_tables:
        findings[0] += " Each agent played alone against a table of another."
    if ranking.unfinished == ranking.games:
        findings.append("No game was finished, so these games rank nobody.")
    elif pairs := ranking.indistinct:
        findings.append(f"These games cannot tell apart the ratings of {_listed(pairs)}.")
    if ranking.terms != RefereeOptions():
        findings.append(f"Each agent has a page for its author in {ranking.folder / 'entries'}.")
    return Section(
        "Leaderboard",
        Table(columns, rows),
        [Intervals("ratings", "Rating", None, ratings, percent=False)],
        findings,
        "Ratings are on the Elo scale, with a mean of 1500. They are fitted to all finished games "
        "at once, with the effect of the seat taken out. Intervals are taken over whole deals.",
    )


def _unfinished(ranking: Ranking) -> list[Section]:
    """Explain the games that nobody won, and show who played them."""
    if not ranking.unfinished:
        return []
    findings = [
        f"{ranking.unfinished:,} of {ranking.games:,} games stalled: nobody had won when the round "
        "limit, max_rounds, ended them. Such a game counts as 0 for every agent, so the win rates "
        f"at a table add up to less than 100%, and equal agents win less than "
        f"{ranking.fair_share:.1%}. Ratings use only the finished games.",
        "Watch one with mutant replay: in games.csv, they have 0 under finished.",
    ]
    shares = {
        pair: ranking.unfinished_by_pair[pair] / rate.games
        for pair, rate in ranking.pairs.items()
        # Unless one agent plays alone against a table, a pair's games are the same both ways.
        if ranking.unfinished_by_pair[pair] and (ranking.against_tables or pair[0] < pair[1])
    }
    word = "against" if ranking.against_tables else "and"
    rows = [
        [
            f"{a} {word} {b}",
            f"{ranking.unfinished_by_pair[a, b]:,}",
            f"{ranking.pairs[a, b].games:,}",
        ]
        for a, b in sorted(shares, key=lambda pair: -shares[pair])[:_MOST_PAIRS]
    ]
    if len(shares) > _MOST_PAIRS:
        findings.append("These pairs stalled most often. head_to_head.csv has all of them.")
    table = Table(["Agents", "Unfinished", "Games"], rows)
    return [Section("Unfinished games", table, findings=findings, findings_first=True)]


def _left_out(standings: Standings) -> list[Section]:
    excluded = [f"{name} {why}" for name, why in standings.excluded.items()]
    skipped = [f"{name} {why}." for name, why in standings.skipped.items()]
    lists = {"Left out": excluded, "Not taken for agents": skipped}
    return [Section(heading, findings=lines) for heading, lines in lists.items() if lines]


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
    if len(names) > _MOST_AGENTS_IN_TABLE:
        findings.insert(0, "head_to_head.csv has the figures of all pairs.")
    shares = {pair: rate.win_rate for pair, rate in cells.items()}
    return Section(
        f"Head to head: {measure.lower()}",
        Table(["%", *names], rows) if len(names) <= _MOST_AGENTS_IN_TABLE else None,
        [Matrix("head_to_head", measure, neutral, names, names, shares)],
        findings,
        method,
    )


def _seats(ranking: Ranking) -> Section:
    sides, rows = ranking.rules.sides, []
    for side, effect in enumerate(ranking.seat_effects):
        seats = " and ".join(str(seat) for seat, its in enumerate(sides) if its == side)
        rows.append([seats, f"{effect.value:+z.0f}", interval_text(effect, "+z.0f")])
    return Section(
        "Seat effects",
        Table(["Seat", "Rating points", "95% interval"], rows),
        method="What a seat adds to the rating of whoever sits in it, among these agents.",
    )


def _listed(pairs: list[Pair]) -> str:
    more = f"; and {len(pairs) - _MOST_PAIRS} more pairs" if len(pairs) > _MOST_PAIRS else ""
    return "; ".join(f"{a} and {b}" for a, b in pairs[:_MOST_PAIRS]) + more
