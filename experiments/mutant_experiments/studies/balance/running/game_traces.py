"""Tracing: playing the card game move by move, to count decisions and follow who leads.

The traces are what `metrics.pace` is computed from. A run stores them as the stage "watched".
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mutant_agents import baselines
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.loading.specs import AgentSpec
from mutant_agents.networks.agent import sample_actions
from mutant_env import Agent, Rules
from mutant_env.arrays import Ints, Records
from mutant_env.envs.player_batch import make_batch
from mutant_env.mutants.layout import TABLE_INDEX, observation_fields
from mutant_env.step_result import StepResult
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE, play_batch
from mutant_experiments.studies.balance.metrics.decisions import Decisions
from mutant_experiments.studies.balance.metrics.drama import LEAD_FIELDS, LeadTracker
from mutant_experiments.studies.balance.running.conditions import Condition, LargeBatchContest

# Maps a batch of decisions to named arrays, which hold what each decision adds to its game's count.
# It must give the same names for an empty batch.
DecisionCounter = Callable[[Decisions], Mapping[str, NDArray[Any]]]
# These count the turns that have at least one decision of some kind.
_FLAGGED_TURN_FIELDS = ("turns_with_choice", "turns_with_card")
_TURN_FIELDS = ("turns", *_FLAGGED_TURN_FIELDS)
_MAX_BUFFERED_DECISIONS = 20_000


def predicts_winner(entrant: AgentSpec) -> bool:
    """Say whether the agent gives each side's chance to win, and is quick enough to trace."""
    return not baselines.uses_search(entrant.source) and isinstance(entrant.make(0), ExpertAgent)


def traced_contest(
    condition: Condition, seed: int, pool: range, count: DecisionCounter | None = None
) -> "TracedContest":
    """Make a contest that plays the condition's first games again, move by move.

    A game's record has its outcome, its `LEAD_FIELDS`, its turns, and the totals of `count`.
    """
    contest = condition.contests(seed, pool)[0]
    return TracedContest(contest.rules, contest.schedule, contest.entrants, count=count)


@dataclass(frozen=True, kw_only=True)
class TracedContest(LargeBatchContest):
    """A self-play contest whose records also say how each game was played."""

    count: DecisionCounter | None = None

    @property
    def outcome_dtype(self) -> np.dtype[np.void]:
        """The record type, with a field for each count."""
        counts = self.count(Decisions.empty(self.rules)) if self.count else {}
        return np.dtype(
            [
                *OUTCOME_DTYPE.descr,
                *LEAD_FIELDS,
                *((name, np.float32) for name in (*_TURN_FIELDS, *counts)),
            ]
        )

    def play(self, part: int) -> Records:
        """Play and trace one batch of games."""
        deals = self.schedule.deal_numbers(np.array(self.parts[part]))
        agent = self.entrants[0].make(0)
        assert isinstance(agent, ExpertAgent)
        assert isinstance(self.rules, Rules)
        return _GameTracer(agent, self.rules, deals, self.outcome_dtype, self.count).run()


class _GameTracer:
    """Plays one batch of games and fills in their records. Each game keeps its row of the batch."""

    def __init__(
        self,
        agent: ExpertAgent,
        rules: Rules,
        deals: Ints,
        dtype: np.dtype[np.void],
        count: DecisionCounter | None,
    ) -> None:
        self._agent, self._rules, self._count = agent, rules, count
        self._batch = make_batch([agent], rules, len(deals), deals=deals)
        self._records = np.zeros(len(deals), dtype)
        self._lead_tracker = LeadTracker(self._records)
        self._evaluated_round = np.zeros(len(deals), np.int64)
        self._buffer: list[tuple[NDArray[Any], ...]] = []
        self._buffered = 0
        # For each of these counts, the latest turn of each game that has been counted.
        self._counted_turn = {name: np.full(len(deals), -1) for name in _FLAGGED_TURN_FIELDS}

    def run(self) -> Records:
        """Play all the games, and return their records."""
        agent_per_seat = np.zeros((len(self._records), self._rules.players), np.int64)
        play_batch(
            self._batch,
            [self._agent],
            agent_per_seat,
            self._records,
            self._act,
            select_rows=self._select_rows,
            on_games_end=self._count_turns,
        )
        self._flush()
        self._lead_tracker.finish()
        return self._records

    def _select_rows(self) -> Ints:
        """Return the games that move next, and record the win chances of those in a new round.

        Win chances are recorded at the start of each round, which costs a pass over the whole
        batch. So a game pauses at a new round until a third of the active games are waiting.
        """
        batch = self._batch
        rows = np.array(batch.active)
        rounds = np.rint(batch.observations[rows, TABLE_INDEX.round] * self._rules.max_rounds)
        began_round = rounds > self._evaluated_round[rows]
        if 3 * began_round.sum() < len(rows):
            return np.asarray(rows[~began_round])
        self._evaluate(rows[began_round], rounds[began_round].astype(np.int64))
        return rows

    def _evaluate(self, rows: Ints, rounds: Ints) -> None:
        """Record the sides' chances as the mean over all seats, since each knows other cards."""
        views = (self._batch.observe(seat)[rows] for seat in range(self._rules.players))
        chances = np.mean([self._agent.win_chances(view) for view in views], axis=0)
        self._lead_tracker.record_round(rows, rounds, chances)
        self._evaluated_round[rows] = rounds

    def _act(self, _: Agent, rows: Ints) -> Ints:
        """Sample the agent's actions, and keep each decision for counting."""
        if self._buffered >= _MAX_BUFFERED_DECISIONS:
            self._flush()
        observations, masks = self._batch.observations[rows], self._batch.masks[rows]
        histories = self._batch.history(rows=rows) if self._agent.history else None
        probabilities = self._agent.probabilities(observations, masks, histories)
        actions = sample_actions(probabilities, masks, self._batch.seeds(rows))
        self._buffer.append(
            (rows, self._evaluated_round[rows], observations, masks, probabilities, actions)
        )
        self._buffered += len(rows)
        return actions

    def _count_turns(self, result: StepResult) -> None:
        """Record how many turns the games that just ended took."""
        players = self._rules.players
        final_fields = observation_fields(result.final_observations[:, 0])
        place = (
            final_fields["turn"].argmax(axis=1) - final_fields["first"].argmax(axis=1)
        ) % players
        self._records["turns"][result.rows] = (result.rounds - 1) * players + place + 1

    def _flush(self) -> None:
        """Add the buffered decisions to their games' counts."""
        if not self._buffer:
            return  # Effects can end every game before anyone has a choice.
        games, *columns = map(np.concatenate, zip(*self._buffer, strict=True))
        decisions, size = Decisions(self._rules, *columns), len(self._records)
        self._buffer, self._buffered = [], 0
        for name, amounts in (self._count(decisions) if self._count else {}).items():
            self._records[name] += np.bincount(games, amounts, size)
        flags = {
            "turns_with_choice": decisions.has_real_choice,
            "turns_with_card": decisions.plays_card,
        }
        for name, flagged in flags.items():
            first_in_turn = (
                flagged & decisions.own_turn & (decisions.turns > self._counted_turn[name][games])
            )
            turns = np.unique(np.column_stack([games, decisions.turns])[first_in_turn], axis=0)
            self._records[name] += np.bincount(turns[:, 0], minlength=size)
            np.maximum.at(self._counted_turn[name], turns[:, 0], turns[:, 1])
