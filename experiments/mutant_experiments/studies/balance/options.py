"""A balance study's input: its rule file, and the options that a run stores."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import pydantic
from pydantic import Field

from mutant_agents import baselines
from mutant_env import InputError
from mutant_env.errors import option
from mutant_env.parsing.model import Integer, KeywordModel, Real
from mutant_env.protocol import GameRules, check_rules
from mutant_env.switches import changed_switches
from mutant_experiments.config.commands import setting_flags
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.targets import Points
from mutant_experiments.config.training import Seed
from mutant_experiments.evaluation.entrants import as_agent_list, labelled_agents
from mutant_experiments.runs.folders import read_run_record, run_exists
from mutant_experiments.studies.balance.fix.search import FIX_SEARCH_VERSION
from mutant_experiments.studies.balance.running.practice_plan import PracticePlan
from mutant_experiments.studies.balance.running.runner import MAX_GAMES
from mutant_experiments.studies.balance.running.skill_levels import SkillLevels

# The default games for the `search` agent, which is slow.
SEARCH_GAMES = 500
# Rules, their switches, or a rule file.
RuleSource = GameRules | RuleFile | Mapping[str, Any] | str | Path | None
Games = Annotated[Integer, Field(ge=1, le=MAX_GAMES)]
# A fix needs levels that play any rules and try to win.
_LEVELS_NOT_IN_A_FIX = ("random", "ppo")


class BalanceOptions(KeywordModel):
    """The options of `balance`, named as their flags are. None is a flag that was left out."""

    games: Games | None = None
    precision: Points | None = None
    # The games for the `search` agent, which has nothing to do with the search for a fix.
    search_games: Games | None = Field(default=None, serialization_alias="search-games")
    train_seeds: Integer | None = Field(
        default=None, ge=1, le=30, serialization_alias="train-seeds"
    )
    tolerance: Points | None = None
    seed: Seed = 0
    most_changes: Integer | None = Field(
        default=None, ge=1, le=4, serialization_alias="most-changes"
    )
    minutes: Real | None = Field(default=None, ge=0.1, le=1440)
    agents: list[str] = Field(default=[])
    fix: bool = False
    # A stored study without this key began before there was practice, and goes on without.
    practice: bool | None = False
    training: dict[str, Any] = Field(default={})
    # The game's own levels when the run began, weakest first.
    levels: list[str] = Field(min_length=1)
    # For a fix, the `FIX_SEARCH_VERSION` that it began with. Runs store it under this key.
    search_version: Integer | None = None

    @pydantic.model_validator(mode="after")
    def _refuse_mixtures(self) -> Self:
        for other in ("precision", "minutes"):
            if self.games and getattr(self, other):
                raise ValueError(
                    f"give {option('games', None)} or {option(other, None)}, not both: "
                    "the one sets the other"
                )
        for name in ("tolerance", "most_changes", "minutes"):
            if getattr(self, name) and not self.fix:
                raise ValueError(f"{option(name, None)} is for {option('fix')}")
        if self.fix and self.search_games:
            raise ValueError(
                f"the search agent is too slow for {option('fix')}; "
                "study best-rules.yaml with it later"
            )
        return self

    def builtin_levels(self, game: str) -> dict[str, str]:
        """Map the built-in levels' bare names to their versioned ones, weakest first."""
        for name in self.levels:
            if baselines.versioned_name(name, game) != name:
                raise InputError(f"the run has the level {name!r:.80}, which this release lacks")
        return {name.rpartition("-v")[0]: name for name in self.levels}

    def skill_levels(
        self, rules: GameRules, agents: Any, needs_win_chances: bool = False
    ) -> SkillLevels:
        """Choose the skill levels: the user's `agents`, or else the built-in ones."""
        builtin = self.builtin_levels(rules.game).items()
        defaults = {
            name: versioned
            for name, versioned in builtin
            if not (self.fix and name in _LEVELS_NOT_IN_A_FIX)
        }
        defaults = defaults or dict(builtin)  # An outside game may have no level but `random`.
        chosen = labelled_agents(as_agent_list(agents or defaults))
        if self.search_games and not any(baselines.uses_search(spec) for _, spec in chosen):
            if "search" not in baselines.names(rules.game):
                raise InputError(
                    f"{rules.game} has no search agent, so it takes no "
                    f"{option('search_games', None)}"
                )
            # Among the built-in levels it comes before the networks, which are stronger.
            position = len(chosen) if agents else list(defaults).index("heuristic") + 1
            chosen.insert(position, ("search", baselines.newest_version("search", rules.game)))
        return SkillLevels(
            chosen,
            is_default=not agents,
            games=self.games,
            search_games=self.search_games or self.games or SEARCH_GAMES,
            precision=self.precision and self.precision / 100,
            practice=PracticePlan(
                choice=None if self.train_seeds else self.practice,
                expert=defaults.get("expert"),
                has_own_agents=bool(agents),
                train_seeds=self.train_seeds or 0,
                settings=self.training,
                seed=self.seed,
                needs_win_chances=needs_win_chances,
            ),
        )

    def flags(self) -> list[str]:
        """Write the options as command-line flags, except for the agents."""
        arguments = setting_flags(self.training)
        numbers = self.model_dump(
            by_alias=True,
            exclude={"agents", "fix", "practice", "training", "levels", "search_version"},
        )
        for name, value in numbers.items():
            if value is not None:
                arguments += [f"--{name}", str(value)]
        if self.fix:
            arguments.append("--fix")
        return arguments + practice_flags(self.practice)


def practice_flags(practice: bool | None) -> list[str]:
    """Write the option `practice` as a flag, unless it is left to the study."""
    return [] if practice is None else ["--practice" if practice else "--no-practice"]


def check_practice(practice: Any) -> bool | None:
    """Return the option `practice`, or raise `InputError` unless it is a truth value or None."""
    if not (practice is None or isinstance(practice, bool)):
        raise InputError(f"practice must be True, False or None, not {practice!r:.80}")
    return practice


class StudySettings(RuleFile):
    """What a run's config.yaml holds: the rule file, the seed and the options."""

    seed: Seed
    balance: BalanceOptions


def resumed_options(out: str | Path | None, resume: bool) -> dict[str, Any] | None:
    """Read the stored options of the study that is being resumed. Nothing is written.

    Returns:
        The options as run.json has them, or None if no balance study is being resumed.

    Raises:
        InputError: If the study was begun by another method, so that its games cannot be reused.
    """
    if not (out and resume and run_exists(out)):
        return None
    stored = read_run_record(Path(out))["config"].get("balance")
    if not isinstance(stored, dict):
        return None
    other_search = stored.get("fix") and stored.get("search_version") != FIX_SEARCH_VERSION
    if other_search or not stored.get("levels"):
        raise InputError(
            f"cannot resume {out}: another release began this study, and its method has "
            "changed. The folder is untouched, and load_run still opens it. Start a new "
            f"study with another {option('out', None)}"
        )
    return stored


def as_rule_file(rules: RuleSource) -> RuleFile:
    """Turn any of the forms that a study's `rules` may take into a rule file."""
    if isinstance(rules, RuleFile):
        return rules
    if rules is None or isinstance(rules, str | Path):
        return RuleFile.read(rules)
    if isinstance(rules, Mapping):
        return RuleFile.from_dict(rules)
    return RuleFile.from_dict({"game": check_rules(rules).game, "rules": changed_switches(rules)})
