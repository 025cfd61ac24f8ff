"""A tournament's result, as tables, as JSON and as a report."""

import re
from collections import Counter
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Self

from mutant_env.arrays import Records
from mutant_experiments.config.referee_options import RefereeOptions
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.matches import forfeiting_agents
from mutant_experiments.evaluation.ranking import Pair, Ranking
from mutant_experiments.reports import Intervals, Matrix, Report, Section, Table
from mutant_experiments.reports.formatting import (
    interval_text,
    rate_cells,
    rate_text,
    rounded_percent,
    rules_text,
    winner_text,
)
from mutant_experiments.runs.results import Result, Rows

# In the folder of a refereed tournament, this one holds a page for each entry's author.
PAGES_FOLDER = "entries"
_MAX_PAIRS_SHOWN = 12
# With more, a table of all pairs would fill many screens.
_MAX_AGENTS_IN_TABLE = 12


@dataclass(frozen=True)
class Standings(Ranking, Result):
    """The results of a tournament, as `tournament` and `benchmark` return them.

    Attributes:
        folder: The run's folder.
        games: How many games were played.
        unfinished: How many of them nobody had won at the round limit.
        drawn: How many of them were draws, in which all sides shared the win.
        rates: Each agent's win rate with its 95% interval, by name.
        fair_share: The win rate that equal agents would each have.
        ranked: The agents' names, best first.
        forfeits: How many games each agent forfeited.
        excluded: For each agent that was left out, the reason.
        skipped: For each file that was not taken for an agent, the reason.
        referee_options: What the referee enforced.

    Example:
        >>> standings = tournament(["heuristic", "random"], games=200)  # doctest: +SKIP
        >>> standings.ranked  # doctest: +SKIP
        ['heuristic', 'random']
    """

    _: KW_ONLY
    referee_options: RefereeOptions = field(default_factory=RefereeOptions)
    forfeits: dict[str, int]
    excluded: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_outcomes(
        cls, folder: Path, contest: Contest, outcomes: Records, **extra_fields: Any
    ) -> Self:
        """Rank a contest's agents, and count the games that each forfeited."""
        forfeit_counts = Counter(
            forfeiting_agents(contest.schedule, outcomes).tolist() if contest.refereed else ()
        )
        forfeits = {name: forfeit_counts[agent] for agent, name in enumerate(contest.names)}
        return super().from_outcomes(folder, contest, outcomes, forfeits=forfeits, **extra_fields)

    def leaderboard(self) -> Rows:
        """Return a row for each agent, best first."""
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
        """Return a row for each agent and opponent that met."""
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
        """Return the rows of `summary`, `head_to_head` and `seats`."""
        effects = enumerate(self.seat_effects)
        return {
            "summary": self.leaderboard(),
            "head_to_head": self.head_to_head(),
            "seats": [{"side": side, **effect.columns("effect")} for side, effect in effects],
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the standings as plain data, with the agents in the order given."""
        tables = self.tables()
        order = list(self.sources)
        return {
            "games": self.games,
            "unfinished": self.unfinished,
            "drawn": self.drawn,
            "agents": sorted(tables["summary"], key=lambda row: order.index(row["name"])),
            "excluded": [
                {"name": name, "reason": reason} for name, reason in self.excluded.items()
            ],
            "skipped": [{"name": name, "reason": reason} for name, reason in self.skipped.items()],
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
            **self.referee_options.model_dump(),
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        """Return the leaderboard, the head-to-head results and the seat effects."""
        deals = "secret deals" if self.referee_options.secret_deals else f"seed {self.seed}"
        subtitle = (
            f"{self.games:,} games of {rules_text(self.rules)}, {deals}; "
            f"{self.unfinished:,} unfinished"
        )
        if self.drawn:
            subtitle += f"; {self.drawn:,} drawn, which all sides share"
        if self.referee_options.forfeits:
            subtitle += f"; {sum(self.forfeits.values()):,} forfeited"
        if self.referee_options.move_time:
            subtitle += f"; {self.referee_options.move_time:g} s a move"
        sections = [
            _leaderboard_section(self),
            *_author_sections(self),
            *_unfinished_sections(self),
            *_left_out_sections(self),
            _head_to_head_section(self),
        ]
        if self.unfinished < self.games:
            sections.append(_seats_section(self))
        return Report("Tournament", subtitle, sections, self.headline(), self.sources)

    def headline(self) -> str:
        """Say who won, and whether the games show that it is the best."""
        winner = self.ranked[0]
        if not self.rates[winner].win_rate:
            return "Nobody won a game."
        close = [other for first, other in self.indistinct if first == winner]
        percent = rounded_percent(self.rates[winner].win_rate)
        return winner_text(winner, f"a win rate of {percent:.1f}%", close)

    def page_stems(self) -> dict[str, str]:
        """Return the name of each entry's page, without its ending.

        Every system takes these names, and they differ by more than letter case.
        """
        stems: dict[str, str] = {}
        for name in (*self.sources, *self.excluded):
            plain = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[.-]', "_", name).encode()[-200:]
            stem = plain.decode(errors="ignore")
            while stem.casefold() in map(str.casefold, stems.values()):
                stem += "_"
            stems[name] = stem
        return stems


def _leaderboard_section(standings: Standings) -> Section:
    ratings = {name: standings.ratings[name] for name in standings.ranked}
    rows = [
        [
            name,
            *rate_cells(standings.rates[name]),
            f"{rating.value:.0f}",
            interval_text(rating, ".0f"),
        ]
        for name, rating in ratings.items()
    ]
    columns = ["Agent", "Win rate", "95% interval", "Games", "Rating", "95% interval"]
    if standings.unfinished:
        columns.append("Unfinished")
        rows = [[*row, f"{standings.unfinished_by_agent[row[0]]:,}"] for row in rows]
    if standings.referee_options.forfeits:
        columns.append("Forfeits")
        rows = [[*row, f"{standings.forfeits[row[0]]:,}"] for row in rows]
    findings = [f"A fair share is {standings.fair_share:.1%}."]
    if standings.against_tables:
        findings[0] += " Each agent played alone against copies of another."
    if standings.unfinished == standings.games:
        findings.append("No game was finished, so these games rank nobody.")
    elif pairs := standings.indistinct:
        findings.append(f"The ratings are too close to rank {_pairs_text(pairs)}.")
    return Section(
        "Leaderboard",
        Table(columns, rows),
        [Intervals("ratings", "Rating", None, ratings, percent=False)],
        findings,
        "Ratings are on the Elo scale, with a mean of 1500. They are fitted to all finished games "
        "at once, with the effect of the seat taken out. Intervals are taken over whole deals.",
    )


def _author_sections(standings: Standings) -> list[Section]:
    """Link to each entry's page, which a refereed tournament writes."""
    if standings.referee_options == RefereeOptions():
        return []
    stems = standings.page_stems()
    names = (*standings.ranked, *standings.excluded)
    links = {name: f"{PAGES_FOLDER}/{stems[name]}.html" for name in names}
    finding = f"Each agent has a page for its author in {standings.folder / PAGES_FOLDER}."
    return [Section("Pages for the authors", findings=[finding], links=links)]


def _unfinished_sections(ranking: Ranking) -> list[Section]:
    """Explain the games that nobody won, and show who played them."""
    if not ranking.unfinished:
        return []
    findings = [
        f"{ranking.unfinished:,} of {ranking.games:,} games stalled: nobody had won when the round "
        "limit ended them. In our own games, max_rounds sets that limit. Such a game counts as 0 "
        "for every agent, so the win rates at a table add up to less than 100%, and equal agents "
        f"win less than {ranking.fair_share:.1%}. Ratings use only the finished games.",
        "Watch one with mutant replay: in games.csv, they have 0 under finished.",
    ]
    shares = {
        pair: ranking.unfinished_by_pair[pair] / rate.games
        for pair, rate in ranking.pairs.items()
        # Unless one agent plays alone against a table, a pair's games are the same both ways.
        if ranking.unfinished_by_pair[pair] and (ranking.against_tables or pair[0] < pair[1])
    }
    conjunction = "against" if ranking.against_tables else "and"
    rows = [
        [
            f"{a} {conjunction} {b}",
            f"{ranking.unfinished_by_pair[a, b]:,}",
            f"{ranking.pairs[a, b].games:,}",
        ]
        for a, b in sorted(shares, key=lambda pair: -shares[pair])[:_MAX_PAIRS_SHOWN]
    ]
    if len(shares) > _MAX_PAIRS_SHOWN:
        findings.append("These pairs stalled most often. head_to_head.csv has all of them.")
    table = Table(["Agents", "Unfinished", "Games"], rows)
    return [Section("Unfinished games", table, findings=findings, findings_first=True)]


def _left_out_sections(standings: Standings) -> list[Section]:
    excluded = [f"{name} {reason}" for name, reason in standings.excluded.items()]
    skipped = [f"{name} {reason}." for name, reason in standings.skipped.items()]
    lists = {"Left out": excluded, "Not taken for agents": skipped}
    return [Section(heading, findings=lines) for heading, lines in lists.items() if lines]


def _head_to_head_section(ranking: Ranking) -> Section:
    names = ranking.ranked
    cells = ranking.pairs
    neutral = ranking.fair_share
    measure = "Row's win rate against column"
    method = "In percent, with 95% intervals."
    if len(ranking.seat_effects) > 2 and not ranking.against_tables:
        cells = ranking.duels
        neutral = 0.5
        measure = "Row's score against column"
        method += " A score is 50, plus half of what the row won more than the column at one table."
    rows = [[name, *(rate_text(cells.get((name, other))) for other in names)] for name in names]
    findings = [
        f"A cycle: {cycle[0]} beats {', which beats '.join([*cycle[1:], cycle[0]])}. "
        "Ratings cannot express that."
        for cycle in ranking.cycles
    ]
    if pairs := ranking.undecided:
        findings.append(f"Neither is shown to beat the other: {_pairs_text(pairs)}.")
    if len(names) > _MAX_AGENTS_IN_TABLE:
        findings.insert(0, "head_to_head.csv has the figures of all pairs.")
    shares = {pair: rate.win_rate for pair, rate in cells.items()}
    return Section(
        f"Head to head: {measure.lower()}",
        Table(["%", *names], rows) if len(names) <= _MAX_AGENTS_IN_TABLE else None,
        [Matrix("head_to_head", measure, neutral, names, names, shares)],
        findings,
        method,
    )


def _seats_section(ranking: Ranking) -> Section:
    sides = ranking.rules.sides
    rows = []
    for side, effect in enumerate(ranking.seat_effects):
        seats = " and ".join(str(seat) for seat, seat_side in enumerate(sides) if seat_side == side)
        rows.append([seats, f"{effect.value:+z.0f}", interval_text(effect, "+z.0f")])
    return Section(
        "Seat effects",
        Table(["Seat", "Rating points", "95% interval"], rows),
        method="What a seat adds to the rating of whoever sits in it, among these agents.",
    )


def _pairs_text(pairs: list[Pair]) -> str:
    named = ", or ".join(f"{a} against {b}" for a, b in pairs[:_MAX_PAIRS_SHOWN])
    if (others := len(pairs) - _MAX_PAIRS_SHOWN) > 0:
        return f"{named}. The same holds for {others} more {'pairs' if others > 1 else 'pair'}"
    return named
