"""The skill levels of a study, and the agents that stand for them under each set of rules."""

import dataclasses
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mutant_agents import OtherRulesWarning, baselines
from mutant_env import Rules
from mutant_env.deals import MAX_SEED
from mutant_env.errors import InputError, OtherSpacesError
from mutant_env.games import changes, printed
from mutant_env.parsing.model import plain_keys
from mutant_env.protocol import GameRules
from mutant_experiments.config.configs import Config
from mutant_experiments.config.loading import recipe
from mutant_experiments.config.rule_files import Variant
from mutant_experiments.evaluation.entrants import load_entrants, unique_name
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.balance.running.conditions import Condition, seatings
from mutant_experiments.studies.balance.running.runner import StudyRunner
from mutant_experiments.studies.balance.running.time_budgets import is_network
from mutant_experiments.training.parallel import train_all
from mutant_experiments.training.trainer import Trainer

TRAINED = "trained"
_IMITATED_SHARE = 0.2
# Training keys that ask for something other than an adapted `expert`.
_OF_A_NEW_AGENT = {"network", "start_from", "learner", "shaping", "partners", "imitation_steps"}
# On one core, for a level that is told no number of games.
_JUDGE_SECONDS, _OTHER_SECONDS = 30, 4
# By their places in a study's folder.
Trainers = dict[Path, tuple[Variant, Trainer]]


@dataclass(frozen=True)
class SkillLevels:
    # Each is a name, if the user gave one, and an agent; weakest first.
    agents: Sequence[tuple[str | None, Any]]
    # Whether these are the game's own, of which any that does not fit is passed over.
    usual: bool
    # At each level. None is as many as there is time for.
    games: int | None
    search_games: int
    precision: float | None = None
    # How many agents to train for each set of rules, and with what changes to their config.
    train_seeds: int = 0
    training: Mapping[str, Any] = field(default_factory=dict)

    def cells(self, variants: Sequence[Variant]) -> list[Condition]:
        """An agent sits out the tables that its spaces do not fit."""
        return self._seated(variants)[0]

    def left_out(self, variant: Variant) -> dict[str, str]:
        """Why each level that sits out does."""
        return self._seated([variant], strict=False)[1]

    def trainers(self, variants: Sequence[Variant], seed: int, workers: Workers) -> Trainers:
        """Checked, but not yet run."""
        found = {}
        for number, variant in enumerate(variants if self.train_seeds else [], start=1):
            config = self._training_config(variant.rules)
            for each in ((seed + offset) % MAX_SEED for offset in range(self.train_seeds)):
                trainer = Trainer.of("train", config.changed(seed=each), workers=workers)
                found[Path(f"trained-{number}", f"seed-{each}")] = variant, trainer
        return found

    def trained_cells(self, trainers: Trainers, bench: StudyRunner) -> list[Condition]:
        places = {bench.folder / place: trainer for place, (_, trainer) in trainers.items()}
        trained, cells = train_all(places, bench.workers, bench.progress).values(), []
        for (variant, _), run in zip(trainers.values(), trained, strict=True):
            name = f"{TRAINED}-{run.seed}" if self.train_seeds > 1 else TRAINED
            level = unique_name(name, [label or str(spec) for label, spec in self.agents])
            cell = self._cell(variant, run.checkpoint, judge=True, trained=True)
            cells.append(dataclasses.replace(cell, level=level))
        return cells

    def _seated(
        self, variants: Sequence[Variant], strict: bool = True
    ) -> tuple[list[Condition], dict[str, str]]:
        cells: list[Condition] = []
        names: list[str] = []
        reasons = {}
        for number, (label, spec) in enumerate(self.agents, start=1):
            judge = number == len(self.agents) or not self.usual
            own, refusals = [], []
            for variant in variants:
                try:
                    own.append(self._cell(variant, spec, judge))
                except InputError as error:
                    if not (self.usual or isinstance(error, OtherSpacesError)):
                        raise
                    refusals.append(error)
            if own:
                names.append(unique_name(label or own[0].level, names))
                cells += [dataclasses.replace(cell, level=names[-1]) for cell in own]
            elif strict and not self.usual:
                raise refusals[0]
            else:
                reasons[label or str(spec)] = str(refusals[0]).partition(". ")[0]
        return cells, reasons

    def _cell(self, variant: Variant, spec: Any, judge: bool, trained: bool = False) -> Condition:
        (first, _), *others = seatings(variant.rules)
        agents = load_entrants([spec], first)
        # A table of uneven teams is the same game whoever starts.
        with warnings.catch_warnings(action="ignore", category=OtherRulesWarning):
            agents += [load_entrants([spec], rules)[0] for rules, _ in others]
        name, source = agents[0].name, agents[0].source
        if baselines.uses_search(source):
            return Condition(variant, name, agents, self.search_games, slow=True, judge=judge)
        games = self.games or 2 * first.guide.games
        ours = self.usual or trained or baselines.versioned_name(source, first.game)
        quick = bool(ours) and first.game == Rules.game
        cell = Condition(
            variant, name, agents, games, self.precision, quick=quick, judge=judge, trained=trained
        )
        if self.games or self.precision or not (quick and (self.usual or trained)):
            return cell
        weight = 2 if is_network(cell) else 1
        return cell.with_limits(None, _JUDGE_SECONDS if judge else weight * _OTHER_SECONDS)

    def _training_config(self, rules: GameRules) -> Config:
        """It adapts `expert`. A new agent starts from `ppo`'s weights, or else by imitation."""
        if rules.game == Rules.game and not plain_keys(self.training).keys() & _OF_A_NEW_AGENT:
            return recipe("adapt", rules.game).changed(rules=changes(rules), training=self.training)
        config = recipe("balance", rules.game).changed(rules=changes(rules))
        settings = config.changed(training=self.training).training
        try:
            ppo = baselines.newest_version("ppo", rules.game)
            load_entrants([ppo], printed(rules))
            start: dict[str, Any] = {"start_from": ppo}
        except InputError:
            start = {}
        if not start or settings.network != config.training.network:
            start = {"imitation_steps": int(settings.steps * _IMITATED_SHARE), "shaping": 0.3}
        return config.changed(training=start | dict(self.training))
