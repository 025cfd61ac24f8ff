"""Following games of the card game move by move, to see how they are played."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.loading.specs import AgentSpec
from mutant_agents.networks.agent import sample_actions
from mutant_env import Agent, Batch
from mutant_env.arrays import Ints, Records
from mutant_env.deals import EVALUATION
from mutant_env.mutants.layout import TABLE_INDEX, observation_fields
from mutant_env.step_result import StepResult
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE, play_batch
from mutant_experiments.studies.balance.metrics.decisions import Decisions
from mutant_experiments.studies.balance.metrics.drama import LEAD_FIELDS, LeadTracker
from mutant_experiments.studies.balance.running.conditions import Condition, LargeBatchContest
from mutant_experiments.studies.balance.running.runner import StudyRunner

# From decisions to what each adds to each count. It names the same counts for no decisions.
Counter = Callable[[Decisions], Mapping[str, NDArray[Any]]]
_TURN_FIELDS = ("turns", "turns_with_choice", "turns_with_card")
_DECISIONS_AT_ONCE = 20_000


def predicts_winner(entrant: AgentSpec) -> bool:
    """Whether it can say who is ahead."""
    return isinstance(entrant.make(0), ExpertAgent)


def trace_games(condition: Condition, runner: StudyRunner, count: Counter | None = None) -> Records:
    """The first games of the cell, as the study plays them."""
    plain = condition.contests(runner.seed, EVALUATION)[0]
    runner.say(f"Watching {condition.games:,} games move by move.")
    (records,) = runner.run(
        "watched", [TracedContest(plain.rules, plain.schedule, plain.entrants, count=count)]
    )
    return records


@dataclass(frozen=True, kw_only=True)
class TracedContest(LargeBatchContest):
    count: Counter | None = None

    @property
    def outcome_type(self) -> np.dtype[np.void]:
        counts = self.count(Decisions.none(self.rules)) if self.count else {}
        return np.dtype(
            [
                *OUTCOME_DTYPE.descr,
                *LEAD_FIELDS,
                *((name, np.float32) for name in (*_TURN_FIELDS, *counts)),
            ]
        )

    def play(self, part: int) -> Records:
        deals = self.schedule.deal_numbers(np.array(self.parts[part]))
        agent = self.entrants[0].make(0)
        assert isinstance(agent, ExpertAgent)
        return _GameTracer(agent, deals, self.outcome_type, self.count).run()


class _GameTracer:
    """Each game keeps its row of the batch."""

    def __init__(
        self, agent: ExpertAgent, deals: Ints, kind: np.dtype[np.void], count: Counter | None
    ) -> None:
        self._agent, self._rules, self._count = agent, agent.rules, count
        self._batch = Batch(agent.rules, len(deals), deals=deals, skip_forced=True)
        self._records = np.zeros(len(deals), kind)
        self._drama = LeadTracker(self._records)
        self._judged = np.zeros(len(deals), np.int64)
        self._waiting: list[tuple[NDArray[Any], ...]] = []
        self._uncounted = 0
        # For two of the counts, the latest turn of each game that has been counted.
        self._counted = {name: np.full(len(deals), -1) for name in _TURN_FIELDS[1:]}

    def run(self) -> Records:
        seating = np.zeros((len(self._records), self._rules.players), np.int64)
        play_batch(
            self._batch,
            [self._agent],
            seating,
            self._records,
            self._ask,
            select_rows=self._select_rows,
            on_games_end=self._count_turns,
        )
        self._count_waiting()
        self._drama.finish()
        return self._records

    def _select_rows(self) -> Ints:
        """Hold back the games that have begun a round, until a third of all can be judged."""
        batch = self._batch
        rows = np.array(batch.active)
        rounds = np.rint(batch.observations[rows, TABLE_INDEX.round] * self._rules.max_rounds)
        # Asking every seat costs a pass over the batch, so games wait for each other.
        new = rounds > self._judged[rows]
        if 3 * new.sum() < len(rows):
            return np.asarray(rows[~new])
        self._judge(rows[new], rounds[new].astype(np.int64))
        return rows

    def _judge(self, rows: Ints, rounds: Ints) -> None:
        """Each seat knows its own cards, so the table's opinion is the mean of theirs."""
        views = (self._batch.observe(seat)[rows] for seat in range(self._rules.players))
        chances = np.mean([self._agent.win_chances(each) for each in views], axis=0)
        self._drama.note(rows, rounds, chances)
        self._judged[rows] = rounds

    def _ask(self, _: Agent, rows: Ints) -> Ints:
        """Sample the agent's actions, and keep each decision for counting."""
        if self._uncounted >= _DECISIONS_AT_ONCE:
            self._count_waiting()
        seen, masks = self._batch.observations[rows], self._batch.masks[rows]
        probabilities = self._agent.probabilities(seen, masks)
        actions = sample_actions(probabilities, masks, self._batch.seeds(rows))
        self._waiting.append((rows, self._judged[rows], seen, masks, probabilities, actions))
        self._uncounted += len(rows)
        return actions

    def _count_turns(self, result: StepResult) -> None:
        players = self._rules.players
        last = observation_fields(result.final_observations[:, 0])
        place = (last["turn"].argmax(axis=1) - last["first"].argmax(axis=1)) % players
        self._records["turns"][result.rows] = (result.rounds - 1) * players + place + 1

    def _count_waiting(self) -> None:
        games, *rest = map(np.concatenate, zip(*self._waiting, strict=True))
        decisions, size = Decisions(self._rules, *rest), len(self._records)
        self._waiting, self._uncounted = [], 0
        for name, amounts in (self._count(decisions) if self._count else {}).items():
            self._records[name] += np.bincount(games, amounts, size)
        marks = {"turns_with_choice": decisions.open, "turns_with_card": decisions.plays_card}
        for name, marked in marks.items():
            fresh = marked & decisions.own_turn & (decisions.turns > self._counted[name][games])
            turns = np.unique(np.column_stack([games, decisions.turns])[fresh], axis=0)
            self._records[name] += np.bincount(turns[:, 0], minlength=size)
            np.maximum.at(self._counted[name], turns[:, 0], turns[:, 1])
