"""What a tournament found."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.entrants import Entrant
from mutant_experiments.intervals import Rate, Scores
from mutant_experiments.schedule import Schedule


@dataclass(frozen=True)
class Standings:
    rules: GameRules
    seed: int
    games: int
    unfinished: int
    # Whether each agent played alone against a table of another.
    against_tables: bool
    # In the order in which the agents were given.
    sources: dict[str, str]
    rates: dict[str, Rate]
    # For (agent, opponent): the agent's rate in the games where that opponent sat at the table.
    pairs: dict[tuple[str, str], Rate]
    folder: Path | None = None

    @classmethod
    def of(
        cls,
        rules: GameRules,
        schedule: Schedule,
        entrants: list[Entrant],
        outcomes: Records,
        folder: Path | None = None,
    ) -> "Standings":
        scores, names = Scores.of(schedule, outcomes), [entrant.name for entrant in entrants]
        return cls(
            rules=rules,
            seed=schedule.seed,
            games=len(outcomes),
            unfinished=int((outcomes["winners"] == 0).sum()),
            against_tables=schedule.against_tables,
            sources={entrant.name: entrant.source for entrant in entrants},
            rates={name: rate for agent, name in enumerate(names) if (rate := scores.rate(agent))},
            pairs={
                (name, opponent): rate
                for agent, name in enumerate(names)
                for other, opponent in enumerate(names)
                if other != agent and (rate := scores.rate(agent, other))
            },
            folder=folder,
        )

    @property
    def fair_share(self) -> float:
        return 1 / (max(self.rules.sides) + 1)

    def leaderboard(self) -> list[dict[str, Any]]:
        """One row an agent, best first."""
        rows = [
            {"name": name, **vars(rate), "source": self.sources[name]}
            for name, rate in self.rates.items()
        ]
        return sorted(rows, key=lambda row: -row["win_rate"])

    def head_to_head(self) -> list[dict[str, Any]]:
        return [{"name": a, "opponent": b, **vars(rate)} for (a, b), rate in self.pairs.items()]

    def to_dict(self) -> dict[str, Any]:
        """JSON data. Agents stand in the order in which they were given."""
        order = list(self.sources)
        return {
            "games": self.games,
            "unfinished": self.unfinished,
            "agents": sorted(self.leaderboard(), key=lambda row: order.index(row["name"])),
            "head_to_head": self.head_to_head(),
            "fair_share": self.fair_share,
            "against_tables": self.against_tables,
            "environment": self.rules.environment,
            "rules": self.rules.to_dict(),
            "seed": self.seed,
            "folder": None if self.folder is None else str(self.folder),
        }
