"""What a balance study is asked to do, besides its rules."""

from typing import Annotated, Any, Self

import pydantic
from pydantic import Field

from mutant_agents import baselines
from mutant_env import InputError
from mutant_env.model import KeywordModel, Real, Whole
from mutant_env.protocol import GameRules
from mutant_experiments.config.commands import setting_flags
from mutant_experiments.config.plans import Plan
from mutant_experiments.config.training import Seed
from mutant_experiments.evaluation.entrants import as_agents, labelled
from mutant_experiments.studies.lab.bench import MAX_GAMES
from mutant_experiments.studies.lab.ladder import Ladder

SEARCH_GAMES = 500


def _check_points(points: float) -> float:
    if not 0.05 <= points <= 25:
        raise ValueError(f"give percentage points, from 0.05 to 25, not {points}")
    return points


_Points = Annotated[Real, pydantic.AfterValidator(_check_points)]
_Games = Annotated[Whole, Field(ge=1, le=MAX_GAMES)]


class Options(KeywordModel):
    """Each is named as its flag is, and None is a flag that was left out."""

    games: _Games | None = None
    precision: _Points | None = None
    search_games: _Games | None = Field(default=None, serialization_alias="search-games")
    train_seeds: Whole | None = Field(default=None, ge=1, le=30, serialization_alias="train-seeds")
    tolerance: _Points | None = None
    seed: Seed = 0
    most_changes: Whole | None = Field(default=None, ge=1, le=4, serialization_alias="most-changes")
    agents: list[str] = Field(default=[])
    fix: bool = False
    training: dict[str, Any] = Field(default={})

    @pydantic.model_validator(mode="after")
    def _refuse_mixtures(self) -> Self:
        if self.games and self.precision:
            raise ValueError("give --games or --precision, not both: the one sets the other")
        if not self.fix and (self.tolerance or self.most_changes):
            raise ValueError(f"--{'tolerance' if self.tolerance else 'most-changes'} is for --fix")
        if self.fix and self.search_games:
            raise ValueError("search is too slow for --fix; study best-rules.yaml with it later")
        if self.training and not self.train_seeds:
            raise ValueError("--with changes the training, so it needs --train")
        return self

    def ladder(self, rules: GameRules, agents: Any) -> Ladder:
        usual = baselines.scripted(rules.game) if self.fix else baselines.ladder(rules.game)
        chosen = labelled(as_agents(agents or usual))
        if self.search_games and not any(baselines.is_slow(spec) for _, spec in chosen):
            if "search" not in baselines.names(rules.game):
                raise InputError(f"{rules.game} has no search agent, so it takes no --search-games")
            chosen.append((None, "search"))
        games = self.games or 2 * rules.guide.games
        search_games = self.search_games or self.games or SEARCH_GAMES
        return Ladder(chosen, not agents, games, search_games, self.train_seeds or 0, self.training)

    def flags(self) -> list[str]:
        """All but the agents."""
        words = setting_flags(self.training)
        numbers = self.model_dump(by_alias=True, exclude={"agents", "fix", "training"})
        for name, value in numbers.items():
            words += [] if value is None else [f"--{name}", str(value)]
        return words + ["--fix"] * self.fix


class StudySettings(Plan):
    seed: Seed
    balance: Options
