"""The skill levels of a study, and the agents that stand for them under each set of rules."""

import contextlib
import dataclasses
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mutant_agents import OtherRulesWarning, baselines
from mutant_env import InputError
from mutant_env.deals import MAX_SEED
from mutant_env.errors import OtherSpacesError
from mutant_env.games import printed
from mutant_env.protocol import GameRules
from mutant_experiments.config import Config, recipe
from mutant_experiments.entrants import enter, unused_name
from mutant_experiments.lab.cells import Cell, seatings
from mutant_experiments.plans import Variant
from mutant_experiments.trainings import Job, train_all
from mutant_experiments.workers import Workers

TRAINED = "trained"
_IMITATED_SHARE = 0.2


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

    def jobs(self, rules: GameRules, seed: int) -> list[Job]:
        """Checked, but not yet run."""
        if not self.train_seeds:
            return []
        config, seeds = _training_config(rules, self.training), range(seed, seed + self.train_seeds)
        jobs = [Job.of("train", config.changed(seed=each % MAX_SEED)) for each in seeds]
        jobs[0].trainer()
        return jobs

    def trained_cells(
        self, variants: Sequence[Variant], seed: int, folder: Path, workers: Workers, progress: bool
    ) -> list[Cell]:
        places = {}
        for number, variant in enumerate(variants, start=1):
            for job in self.jobs(variant.rules, seed):
                places[folder / f"trained-{number}" / f"seed-{job.config.seed}"] = variant, job
        trained = train_all({place: job for place, (_, job) in places.items()}, workers, progress)
        cells = []
        for place, (variant, job) in places.items():
            name = f"{TRAINED}-{job.config.seed}" if self.train_seeds > 1 else TRAINED
            cell = self._cell(variant, trained[place].checkpoint)
            level = unused_name(name, [label or str(spec) for label, spec in self.agents])
            cells.append(dataclasses.replace(cell, level=level))
        return cells

    def _cell(self, variant: Variant, spec: Any) -> Cell:
        (first, _), *others = seatings(variant.rules)
        agents = enter([spec], first)
        with _other_rules_allowed():
            agents += [enter([spec], rules)[0] for rules, _ in others]
        slow = baselines.is_slow(agents[0].source)
        return Cell(
            variant, agents[0].name, agents, self.search_games if slow else self.games, slow
        )


@contextlib.contextmanager
def _other_rules_allowed() -> Iterator[None]:
    """A table of uneven teams is the same game whoever starts."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", OtherRulesWarning)
        yield


def _training_config(rules: GameRules, training: Mapping[str, Any]) -> Config:
    """It starts from `ppo` if the table has such weights, and else by imitation."""
    config = recipe("balance", rules.game).changed(rules=rules.to_dict())
    settings = config.changed(training=training).training
    try:
        enter(["ppo"], printed(rules))
        start: dict[str, Any] = {"start_from": "ppo"}
    except InputError:
        start = {}
    if not start or settings.network != config.training.network:
        start = {"imitation_steps": int(settings.steps * _IMITATED_SHARE), "shaping": 0.3}
    return config.changed(training=start | dict(training))
