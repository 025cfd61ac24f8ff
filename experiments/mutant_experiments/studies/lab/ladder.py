"""The skill levels of a study, and the agents that stand for them under each set of rules."""

import dataclasses
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mutant_agents import OtherRulesWarning, baselines
from mutant_env.deals import MAX_SEED
from mutant_env.errors import InputError, OtherSpacesError
from mutant_env.games import changes, printed
from mutant_env.protocol import GameRules
from mutant_experiments.config.configs import Config
from mutant_experiments.config.loading import recipe
from mutant_experiments.config.plans import Variant
from mutant_experiments.evaluation.entrants import enter, unused_name
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.lab.bench import Bench
from mutant_experiments.studies.lab.cells import Cell, seatings
from mutant_experiments.training.parallel import train_all
from mutant_experiments.training.trainer import Trainer

TRAINED = "trained"
_IMITATED_SHARE = 0.2
# By their places in a study's folder.
Trainers = dict[Path, tuple[Variant, Trainer]]


@dataclass(frozen=True)
class Ladder:
    # Each is a name, if the user gave one, and an agent; weakest first.
    agents: Sequence[tuple[str | None, Any]]
    # Whether these are the game's own, of which any that does not fit is passed over.
    usual: bool
    games: int
    search_games: int
    # How many agents to train for each set of rules, and with what changes to their config.
    train_seeds: int = 0
    training: Mapping[str, Any] = field(default_factory=dict)

    def cells(self, variants: Sequence[Variant]) -> list[Cell]:
        """An agent sits out the tables that its spaces do not fit."""
        cells: list[Cell] = []
        names: list[str] = []
        for label, spec in self.agents:
            own, refusals = [], []
            for variant in variants:
                try:
                    own.append(self._cell(variant, spec))
                except InputError as error:
                    if not (self.usual or isinstance(error, OtherSpacesError)):
                        raise
                    refusals.append(error)
            if own:
                names.append(unused_name(label or own[0].level, names))
                cells += [dataclasses.replace(cell, level=names[-1]) for cell in own]
            elif not self.usual:
                raise refusals[0]
        return cells

    def trainers(self, variants: Sequence[Variant], seed: int, workers: Workers) -> Trainers:
        """Checked, but not yet run."""
        found = {}
        for number, variant in enumerate(variants if self.train_seeds else [], start=1):
            config = _training_config(variant.rules, self.training)
            for each in ((seed + offset) % MAX_SEED for offset in range(self.train_seeds)):
                trainer = Trainer.of("train", config.changed(seed=each), workers=workers)
                found[Path(f"trained-{number}", f"seed-{each}")] = variant, trainer
        return found

    def trained_cells(self, trainers: Trainers, bench: Bench) -> list[Cell]:
        places = {bench.folder / place: trainer for place, (_, trainer) in trainers.items()}
        trained, cells = train_all(places, bench.workers, bench.progress).values(), []
        for (variant, _), run in zip(trainers.values(), trained, strict=True):
            name = f"{TRAINED}-{run.seed}" if self.train_seeds > 1 else TRAINED
            level = unused_name(name, [label or str(spec) for label, spec in self.agents])
            cells.append(dataclasses.replace(self._cell(variant, run.checkpoint), level=level))
        return cells

    def _cell(self, variant: Variant, spec: Any) -> Cell:
        (first, _), *others = seatings(variant.rules)
        agents = enter([spec], first)
        # A table of uneven teams is the same game whoever starts.
        with warnings.catch_warnings(action="ignore", category=OtherRulesWarning):
            agents += [enter([spec], rules)[0] for rules, _ in others]
        slow = baselines.is_slow(agents[0].source)
        games = self.search_games if slow else self.games
        return Cell(variant, agents[0].name, agents, games, slow)


def _training_config(rules: GameRules, training: Mapping[str, Any]) -> Config:
    """It starts from `ppo` if the table has such weights, and else by imitation."""
    config = recipe("balance", rules.game).changed(rules=changes(rules))
    settings = config.changed(training=training).training
    try:
        enter(["ppo"], printed(rules))
        start: dict[str, Any] = {"start_from": "ppo"}
    except InputError:
        start = {}
    if not start or settings.network != config.training.network:
        start = {"imitation_steps": int(settings.steps * _IMITATED_SHARE), "shaping": 0.3}
    return config.changed(training=start | dict(training))
