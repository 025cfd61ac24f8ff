"""Searching the switches for the smallest change that evens the seats out."""

import dataclasses
import statistics
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

from mutant_agents import baselines
from mutant_env import InputError
from mutant_env.deals import TRAINING
from mutant_env.games import changes, differences, remedies, switches_text
from mutant_env.protocol import GameRules
from mutant_experiments.config.plans import Variant, changed
from mutant_experiments.evaluation.challenges import play_challenges
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import enter
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.progress import say
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.lab.bench import Bench
from mutant_experiments.studies.lab.findings import Finding
from mutant_experiments.studies.lab.ladder import Ladder

MOST_SHARED_WINS = 0.10
# Of the stronger agent's edge under the rules as they are.
LEAST_SKILL_KEPT = 0.8
AS_THEY_ARE = "the rules as they are"
# Of each size: how many changes are extended by one more, and how many are looked at closely.
_BEAM, _SHORTLIST = 3, 4
# The first look has this much fewer games than the close one.
_GLANCE = 10


@dataclass(frozen=True)
class Change:
    """Some house rules, and what they did."""

    # How many house rules it takes.
    size: int
    switches: dict[str, Any]
    finding: Finding
    # How far above a fair share the stronger agent is against tables of the weaker ones.
    skill: Estimate | None = None

    @property
    def unfairness(self) -> float:
        """A level without a verdict could hide anything."""
        return (self.finding.unfairness or 0.0) if self.finding.fully_judged else 1.0

    @property
    def rounds(self) -> float:
        return statistics.fmean(e.measures["rounds"].value for e in self.finding.levels.values())

    @property
    def shared_wins(self) -> float:
        """At the level that has most."""
        shares = (level.measures.get("shared_wins") for level in self.finding.levels.values())
        return max((share.value for share in shares if share), default=0.0)

    def among(self, levels: Container[str]) -> "Change":
        kept = {name: level for name, level in self.finding.levels.items() if name in levels}
        return dataclasses.replace(self, finding=Finding(self.finding.variant, kept))

    def costs(self, before: "Change") -> list[str]:
        """The limits other than fairness that it breaks."""
        broken = []
        if not self.finding.fully_judged:
            broken.append("a level with no verdict")
        if self.shared_wins > MOST_SHARED_WINS:
            broken.append("too many shared wins")
        if self.skill and before.skill and self.skill.value < LEAST_SKILL_KEPT * before.skill.value:
            broken.append("less reward for skill")
        return broken


@dataclass(frozen=True)
class FixSearch:
    rules: GameRules
    ladder: Ladder
    bench: Bench
    most_changes: int

    def shortlist(self) -> tuple[list[Change], list[Change]]:
        """All that was screened, and a closer look at the best, after the rules as they are.

        Both play training deals, which leaves the evaluation deals fresh for the confirmation.
        """
        glance = dataclasses.replace(self.ladder, games=max(self.ladder.games // _GLANCE, 50))
        screened: list[Change] = []
        finalists: list[tuple[int, dict[str, Any]]] = [(0, {})]
        beam: list[dict[str, Any]] = [{}]
        for size in range(1, self.most_changes + 1):
            tried = self._extended(beam, [change.switches for change in screened])
            say(f"Screening {len(tried)} sets of rules with {size} changed.", self.bench.progress)
            found = self._play([(size, each) for each in tried], glance, f"screen-{size}")
            screened += found
            # A change that only trades the advantage for shared wins must not crowd the others out.
            found.sort(key=lambda change: (bool(change.costs(change)), change.unfairness))
            beam = [change.switches for change in found[:_BEAM]]
            fairest = sorted(found, key=lambda change: change.unfairness)[:1]
            chosen = found[:_SHORTLIST] + [c for c in fairest if c not in found[:_SHORTLIST]]
            finalists += [(size, change.switches) for change in chosen]
        say(f"Looking closely at the best {len(finalists) - 1}.", self.bench.progress)
        # Other deals than at the first look, where the finalists had luck on their side.
        bench = dataclasses.replace(self.bench, seed=self.bench.seed ^ 2**62)
        closely = dataclasses.replace(self, bench=bench)
        close = closely._play(finalists, self.ladder, "shortlist")
        return screened, closely.with_skill(close, "shortlist", TRAINING)

    def variant(self, switches: dict[str, Any]) -> Variant:
        rules = changed(self.rules.game, changes(self.rules), switches)
        return Variant(switches_text(switches) or AS_THEY_ARE, rules)

    def with_skill(self, found: Sequence[Change], stage: str, pool: range) -> list[Change]:
        stronger, *weaker = reversed(baselines.scripted(self.rules.game))
        games, contests = max(self.ladder.games // 2, 100), {}
        sides, seed = self.rules.sides, self.bench.seed
        schedule = Schedule.of_games(sides, 1 + len(weaker), games, seed, pool, challenge=True)
        for number, change in enumerate(found):
            rules = change.finding.variant.rules
            place = self.bench.folder / "parts" / f"skill-{stage}" / str(number)
            contests[place] = Contest(rules, schedule, enter([stronger, *weaker], rules))
        played = play_challenges(contests, self.bench.workers, self.bench.progress, rows=False)
        measured = []
        for change, challenge in zip(found, played.values(), strict=True):
            edge = challenge.mean.estimate.less(challenge.fair_share)
            measured.append(dataclasses.replace(change, skill=edge))
        return measured

    def _extended(
        self, beam: list[dict[str, Any]], known: list[dict[str, Any]]
    ) -> list[dict[str, Any]]:
        """Each of the beam with one more remedy, where that gives new and valid rules."""
        seen = {self.rules, *(self.variant(switches).rules for switches in known)}
        found = []
        for switches in beam:
            for remedy in remedies(self.rules):
                try:
                    rules = self.variant(switches | remedy).rules
                except InputError:
                    continue
                if not switches.keys() & remedy.keys() and rules not in seen:
                    seen.add(rules)
                    found.append(differences(rules, self.rules))
        return found

    def _play(
        self, tried: list[tuple[int, dict[str, Any]]], ladder: Ladder, stage: str
    ) -> list[Change]:
        variants = [self.variant(switches) for _, switches in tried]
        levels, _ = self.bench.play(ladder.cells(variants), stage, TRAINING)
        findings = Finding.each(variants, levels)
        return [Change(*each, finding) for each, finding in zip(tried, findings, strict=True)]


def best_of(shortlist: Sequence[Change], tolerance: float) -> Change:
    """The smallest change that seems fair at a bearable cost; else the fairest such change."""
    before = shortlist[0]

    def rank(change: Change) -> tuple[bool, float, float]:
        size = change.size if change.unfairness <= tolerance else float("inf")
        return bool(change.costs(before)), size, change.unfairness

    return min(shortlist, key=rank)
