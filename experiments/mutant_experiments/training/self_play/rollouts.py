"""Rollout collection: playing the games of one matchup, and picking the samples to train on."""

from typing import NamedTuple

import numpy as np

from mutant_agents.networks.agent import sample_actions
from mutant_env import Agent, Batch, StepResult
from mutant_env.arrays import Bools, Doubles, Floats, Ints
from mutant_env.deals import MAX_SEED
from mutant_env.envs.player_batch import make_batch
from mutant_env.protocol import GameRules
from mutant_experiments.config.training import Training
from mutant_experiments.training.self_play.batches import RolloutBatch, Steps, no_columns
from mutant_experiments.training.self_play.networks.adapter import Actor, NetworkAdapter
from mutant_experiments.training.self_play.networks.central_critic import CentralCritic
from mutant_experiments.training.self_play.returns import EndedGames, Returns, compute_returns
from mutant_experiments.training.self_play.seating import (
    draw_learner_seats,
    mark_partners,
    pool_win_shares,
)

# Subsampling always keeps a sample whose absolute advantage is this many times the mean.
_ALWAYS_KEEP_RATIO = 2.0
_MIN_KEEP_PROBABILITY = 0.15
# A floor on the standard deviation that advantages are divided by, as a fraction of
# 1 / side_count. Advantages that vary less than this are mostly noise, and must stay small.
_MIN_ADVANTAGE_STD = 0.05
# A network that reads the history plays one game in this many without, so that it can do both.
_WITHOUT_HISTORY_ONE_IN = 5
# After one of the `random_moves`, this is the chance of another.
_CHANCE_OF_ANOTHER_RANDOM_MOVE = 0.6


class RolloutTask(NamedTuple):
    """What the learner gives every collector in one iteration.

    Attributes:
        adapter: The network that plays.
        settings: The stage's training keys.
        imitating: Whether the teacher labels the decisions.
        central_critic: The critic whose advantages are used, or None for the network's own.
    """

    adapter: NetworkAdapter
    settings: Training
    imitating: bool = False
    central_critic: CentralCritic | None = None


class RolloutCollector:
    """Plays a batch of games under one set of rules, and returns the learner's samples.

    Games carry over from one rollout to the next. A lane whose game ends starts a new one.

    Args:
        rules: The rules of every game.
        opponent: The agent on the sides that the learner does not hold, which are drawn anew for
            each game. With None, the learner holds every seat.
        teacher: The agent whose actions are the targets during imitation.
        rng: The source of the deals, the seating and the subsampling.
        lanes: The number of games that are played in parallel.
        moves: The moves that each lane plays in a rollout.
        seating: The training key, which says how many sides the learner holds against an opponent.

    Attributes:
        rollouts: The rollouts collected so far.
        games_per_lane: The games ended so far, divided by the number of lanes.
        wins: The games that the learner's sides have won so far.
        fair_share_wins: What `wins` would be if all sides were equally strong.
        games: The games that ended in the last rollout.
        unfinished: Those of them that hit the round limit, so that nobody won.
        rounds: The sum of their lengths.
        decisions: The learner's decisions in the last rollout.
    """

    # The first rollout makes these, since they depend on the network.
    _batch: Batch
    _memory: Floats  # (lanes, players, memory_size)

    def __init__(
        self,
        rules: GameRules,
        opponent: Agent | None,
        teacher: Agent | None,
        rng: np.random.Generator,
        lanes: int,
        moves: int,
        seating: str = "mixed",
    ) -> None:
        self.rules = rules
        self.opponent = opponent
        self._teacher = teacher
        self._rng = rng
        self._moves = moves
        self._seating = seating
        self.rollouts = self.games = self.unfinished = self.rounds = self.decisions = 0
        self.games_per_lane = self.wins = self.fair_share_wins = 0.0
        self._lanes, self._seed = lanes, int(rng.integers(MAX_SEED))
        self._side_of_seat = np.array(rules.sides)
        self._is_learner = self._draw_learner_seats(lanes)  # (lanes, players)
        # Each seat's latest decision, which is trained on once its next one has been made.
        self._pending: list[Steps] = []
        self._was_imitating = False

    def collect(self, task: RolloutTask) -> RolloutBatch | None:
        """Play one rollout, and return its samples, or None if there are none yet."""
        adapter, players = task.adapter, self.rules.players
        if not self.rollouts:
            agents = [self.opponent] if self.opponent else []
            history = adapter.history_length(self.rules)
            self._batch = make_batch(agents, self.rules, self._lanes, history, seed=self._seed)
            self._memory = np.zeros((self._lanes, players, adapter.memory_size), np.float32)
        actor = adapter.make_actor(self.rules, self._rng)
        # Steps that were recorded for imitation lack what PPO needs.
        recorded = self._pending if task.imitating == self._was_imitating else []
        self._was_imitating = task.imitating
        if adapter.values_every_seat:
            recorded = self._first_value_steps(task, actor)
        decisions, ended = self._play(task, actor)
        recorded += decisions
        if adapter.values_every_seat:
            # These bootstrap the games that go on, so that no decision has to wait.
            recorded += [self._value_only_step(task, actor, seat) for seat in range(players)]
        if not recorded:
            return None

        steps = Steps.concatenate(recorded)
        returns = compute_returns(self.rules, steps, ended, task.settings)
        if not adapter.values_every_seat:
            self._pending = [steps.take(np.flatnonzero(returns.is_pending))]
        if returns.is_pending.all():
            return None
        return self._select_samples(task, steps, returns)

    def _first_value_steps(self, task: RolloutTask, actor: Actor) -> list[Steps]:
        """Evaluate seats that need not be to act, as a search or a review does: with no history."""
        seats = self._rng.permutation(self.rules.players).tolist()
        if task.settings.random_moves and not self.opponent:
            self._play_random_moves(task.settings.random_moves)
            seats = seats[:2]
        else:
            seats = seats[:1]
        return [self._value_only_step(task, actor, seat, with_history=False) for seat in seats]

    def _play_random_moves(self, fraction: float) -> None:
        """Play one or more uniformly random moves in this fraction of the lanes.

        The values then learn the positions that follow weak play. No return reaches across these
        moves, since they lie between two rollouts, so the values stay those of the policy itself.
        """
        batch = self._batch
        rows = np.flatnonzero(self._rng.random(batch.size) < fraction)
        while len(rows):
            masks = batch.masks[rows]
            batch.step((masks * self._rng.uniform(1, 2, masks.shape)).argmax(axis=1), rows)
            rows = rows[self._rng.random(len(rows)) < _CHANCE_OF_ANOTHER_RANDOM_MOVE]

    def _play(self, task: RolloutTask, actor: Actor) -> tuple[list[Steps], EndedGames]:
        """Play the rollout's moves, and return the learner's decisions and the games that ended."""
        batch = self._batch
        lanes = np.arange(batch.size)
        decisions, results, learner_seats = [], [], []
        for _ in range(self._moves):
            learner_acts = self._is_learner[lanes, batch.to_act]
            rows = lanes[learner_acts]
            actions = np.empty(batch.size, np.int64)
            if len(rows):
                decisions.append(self._policy_step(task, actor, rows))
                actions[rows] = decisions[-1].actions
            if self.opponent and len(rows) < batch.size:
                actions[~learner_acts] = batch.ask(self.opponent, lanes[~learner_acts])
            result = batch.step(actions)
            results.append(result)
            learner_seats.append(self._is_learner[result.rows])
            if task.adapter.memory_size:
                self._memory[result.rows] = 0
            if self.opponent and len(result.rows):
                self._is_learner[result.rows] = self._draw_learner_seats(len(result.rows))

        ended = self._ended_games(task, results)
        is_learner = np.concatenate(learner_seats)
        self._count_wins(is_learner, ended.win_shares)
        if self._seating == "pair":
            pooled = pool_win_shares(self.rules, ended.win_shares, is_learner)
            ended = ended._replace(win_shares=pooled)
        self.decisions = sum(len(step.actions) for step in decisions)
        self.games = len(ended.games)
        self.unfinished = int((ended.win_shares.sum(axis=1) == 0).sum())
        self.rounds = int(np.concatenate([result.rounds for result in results]).sum())
        self.rollouts += 1
        self.games_per_lane += self.games / batch.size
        return decisions, ended

    def _ended_games(self, task: RolloutTask, results: list[StepResult]) -> EndedGames:
        win_shares = np.concatenate([result.win_shares for result in results])
        potentials = np.zeros(win_shares.shape, np.float32)
        if task.settings.shaping and len(win_shares):
            final = np.concatenate([result.final_observations for result in results])
            flat = task.adapter.potentials(self.rules, final.reshape(-1, final.shape[2]))
            potentials[:] = flat.reshape(potentials.shape)
        games = np.concatenate([result.games for result in results])
        return EndedGames(games, win_shares, potentials)

    def _count_wins(self, is_learner: Bools, win_shares: Doubles) -> None:
        """Add some ended games to the totals. A team counts once."""
        seat_weights = is_learner / np.bincount(self._side_of_seat)[self._side_of_seat]
        self.wins += float((seat_weights * win_shares).sum())
        self.fair_share_wins += float(seat_weights.sum()) / self.rules.side_count

    def _draw_learner_seats(self, games: int) -> Bools:
        """Draw which seats the learner holds in new games, with shape (games, players)."""
        if not self.opponent:
            return np.ones((games, self.rules.players), np.bool_)
        return draw_learner_seats(self.rules, self._seating, games, self._rng)

    def _policy_step(self, task: RolloutTask, actor: Actor, rows: Ints) -> Steps:
        """Sample an action for the seat to act in each of these lanes."""
        batch, adapter = self._batch, task.adapter
        observations = batch.observations.take(rows, 0)
        masks = batch.masks.take(rows, 0)
        seats = batch.to_act[rows]
        if self._seating == "pair":
            mark_partners(observations, seats, self._is_learner[rows])
        memory = self._memory[rows, seats] if adapter.memory_size else self._summaries(task, rows)
        output = actor(observations, masks, memory)
        if adapter.memory_size:
            self._memory[rows, seats] = output.memory
        actions = sample_actions(output.probabilities, masks, batch.seeds(rows))
        probabilities = np.maximum(output.probabilities[np.arange(len(rows)), actions], 1e-20)
        log_probabilities = np.log(probabilities) + output.goal_log_probabilities
        critic_inputs, values = self._values(task, rows, seats, observations, output.values)
        potentials = teacher_policy = teacher_goals = no_columns(len(rows))
        if task.settings.shaping:
            potentials = adapter.potentials(self.rules, observations)[:, None]
        if task.imitating:
            # As in DAgger, the teacher labels the states that the learner's own moves led to.
            assert self._teacher
            seeds = self._rng.integers(MAX_SEED, size=len(rows))
            teacher_policy, teacher_goals = adapter.teacher_targets(
                self._teacher, observations.copy(), masks.copy(), output.goals, seeds
            )
        return Steps(
            trajectory_ids=batch.games[rows] * self.rules.players + seats,
            observations=adapter.compress(observations),
            masks=masks,
            memory=memory,
            goals=output.goals,
            actions=actions,
            log_probabilities=np.asarray(log_probabilities, np.float32),
            outcomes=output.outcomes,
            values=values,
            critic_inputs=critic_inputs,
            potentials=potentials,
            clocks=adapter.clocks(observations),
            teacher_policy=teacher_policy,
            teacher_goals=teacher_goals,
        )

    def _summaries(self, task: RolloutTask, rows: Ints, seat: int | None = None) -> Floats:
        """Return the network's summary of a seat's history, by default that of the seat to act."""
        if not task.adapter.history_length(self.rules):
            return no_columns(len(rows))
        summaries = task.adapter.summarize_histories(self.rules, self._batch.history(seat, rows))
        summaries[self._batch.games[rows] % _WITHOUT_HISTORY_ONE_IN == 0] = 0
        return summaries

    def _value_only_step(
        self, task: RolloutTask, actor: Actor, seat: int, with_history: bool = True
    ) -> Steps:
        """Evaluate a seat's observation, without acting, in the lanes where it is the learner's."""
        rows = np.flatnonzero(self._is_learner[:, seat])
        observations = self._batch.observe(seat)[rows]
        masks = np.zeros((len(rows), self.rules.action_count), np.int8)
        nothing = no_columns(len(rows))
        seats = np.full(len(rows), seat)
        if self._seating == "pair":
            mark_partners(observations, seats, self._is_learner[rows])
        summaries = self._summaries(task, rows, seat)
        if not with_history:
            summaries[:] = 0
        output = actor(observations, masks, summaries)
        critic_inputs, values = self._values(task, rows, seats, observations, output.values)
        return Steps._make([nothing] * len(Steps._fields))._replace(
            trajectory_ids=self._batch.games[rows] * self.rules.players + seat,
            observations=observations,
            masks=masks,
            memory=summaries,
            actions=np.zeros(len(rows), np.int64),
            log_probabilities=np.zeros(len(rows), np.float32),
            outcomes=output.outcomes,
            values=values,
            critic_inputs=critic_inputs,
            teacher_policy=masks.astype(np.float32) if task.imitating else nothing,
        )

    def _values(
        self, task: RolloutTask, rows: Ints, seats: Ints, observations: Floats, own_values: Floats
    ) -> tuple[Floats, Floats]:
        """Return `critic_inputs` and `values`, which include the central critic's if it is used."""
        if not task.central_critic:
            return no_columns(len(rows)), own_values
        inputs, values = task.central_critic.estimate(self._batch, rows, seats, observations)
        return inputs, np.hstack([own_values, values])

    def _select_samples(self, task: RolloutTask, steps: Steps, returns: Returns) -> RolloutBatch:
        """Compute the advantages of the steps that are not pending, then subsample and shuffle."""
        rows = np.flatnonzero(~returns.is_pending)
        advantages = returns.values[:, -1] - steps.values[:, -1]
        # Scaling each rollout on its own gives long games, where each move matters less, as much
        # weight as short ones.
        advantages /= max(advantages[rows].std(), _MIN_ADVANTAGE_STD / self.rules.side_count)

        keep_probabilities = np.ones_like(advantages)
        if task.adapter.subsamples and not task.imitating:
            # Most decisions have an advantage near zero, and add little to the gradient. Weighting
            # a kept sample by the inverse of its probability corrects the bias.
            magnitudes = np.abs(advantages)
            threshold = _ALWAYS_KEEP_RATIO * magnitudes[rows].mean() + 1e-9
            keep_probabilities = np.clip(magnitudes / threshold, _MIN_KEEP_PROBABILITY, 1)
            rows = rows[self._rng.random(len(rows)) < keep_probabilities[rows]]

        if task.adapter.trains_on_sequences:
            ids, trajectories = np.unique(steps.trajectory_ids[rows], return_inverse=True)
            rows = rows[np.argsort(self._rng.permutation(len(ids))[trajectories], kind="stable")]
        else:
            rows = self._rng.permutation(rows)
        return RolloutBatch(
            rules=self.rules,
            pure_self_play=not self.opponent,
            steps=steps,
            advantages=advantages,
            outcome_targets=returns.outcomes,
            value_targets=returns.values,
            sample_weights=np.reciprocal(keep_probabilities),
        ).take(rows)
