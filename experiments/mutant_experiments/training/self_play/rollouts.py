"""Rollout collection for self-play: playing games, λ-returns, advantages and subsampling."""

from typing import NamedTuple

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.networks.agent import NetworkAgent, Weights, sample_actions
from mutant_env import Agent, Rules
from mutant_env.arrays import Bools, Floats, Ints, Masks
from mutant_env.deals import MAX_SEED
from mutant_env.envs.player_batch import make_batch
from mutant_env.jit.compiling import compiled
from mutant_experiments.config.training import Training
from mutant_experiments.training.self_play.batches import (
    CRITIC_COLUMN,
    NO_WINNER_COLUMN,
    RolloutBatch,
)

# A collector has this many seats over all of its lanes. With more players it has fewer lanes and
# plays more moves, so that each seat decides as often.
SEATS_PER_COLLECTOR = 512
# The λ of the outcome head. It bootstraps less than the critic does, to stay calibrated.
_OUTCOME_LAMBDA = 0.95
# Subsampling always keeps a sample whose absolute advantage is this many times the mean.
_ALWAYS_KEEP_RATIO = 2.0
_MIN_KEEP_PROBABILITY = 0.15
# A floor on the standard deviation that advantages are divided by, as a fraction of
# 1 / side_count. Advantages that vary less than this are mostly noise, and must stay small.
_MIN_ADVANTAGE_STD = 0.05


class _Steps(NamedTuple):
    """N of the learner's observations, each with its action and value estimates.

    Attributes:
        trajectory_ids: (N,). `game * players + seat`. A trajectory is one seat's steps in one game.
        observations: (N, observation_size).
        masks: (N, action_count). All zeros in a value-only step.
        actions: (N,).
        action_probabilities: (N,). Of the action taken.
        values: (N, players + 2). `batches.py` describes the columns.
    """

    trajectory_ids: Ints
    observations: Floats
    masks: Masks
    actions: Ints
    action_probabilities: Floats
    values: Floats


class RolloutCollector:
    """Plays a batch of games under one set of rules, and returns the learner's samples.

    Games carry over from one rollout to the next. A lane whose game ends starts a new one.

    Args:
        rules: The rules of every game.
        opponent: The agent on the sides that the learner does not hold, which are drawn anew for
            each game. With None, the learner holds every seat.
        teacher: The agent whose actions are the targets during imitation.
        rng: The source of the deals, the seating and the subsampling.

    Attributes:
        rollouts: The rollouts collected so far.
        games_per_lane: The games ended so far, divided by the number of lanes.
        wins: The games that the learner's sides have won so far.
        fair_share_wins: What `wins` would be if all sides were equally strong.
        games: The games that ended in the last rollout.
        unfinished: Those of them that hit the round limit, so that nobody won.
        decisions: The learner's decisions in the last rollout.
    """

    def __init__(
        self,
        rules: Rules,
        opponent: Agent | None,
        teacher: Agent | None,
        rng: np.random.Generator,
    ) -> None:
        self.rules = rules
        self.opponent = opponent
        self._teacher = teacher
        self._rng = rng
        self.rollouts = self.games = self.unfinished = self.decisions = 0
        self.games_per_lane = self.wins = self.fair_share_wins = 0.0
        lanes = SEATS_PER_COLLECTOR // rules.players
        if opponent:
            # The learner may hold as few as 1 / side_count of the seats, and should decide as often
            # as in pure self-play. The cap bounds the time that the opponent's moves take.
            lanes *= min(rules.side_count, 3)
        seed = int(rng.integers(MAX_SEED))
        self._batch = make_batch([opponent] if opponent else [], rules, lanes, seed=seed)
        self._side_of_seat = np.array(rules.sides)
        self._is_learner = self._draw_learner_seats(lanes)  # (lanes, players)

    def collect(self, weights: Weights, settings: Training, imitating: bool) -> RolloutBatch:
        """Play about `rollout_steps` moves in each seat with these weights, and return samples."""
        batch = self._batch
        players = self.rules.players
        agent = ExpertAgent(self.rules, weights)
        lanes = np.arange(batch.size)
        # The value heads are also asked about seats that are not to act: by the bootstrap below,
        # and by the agent `expert:N`, which searches. So each rollout trains them on one random
        # seat's observations, in a step that has no action.
        recorded = [self._value_only_step(agent, int(self._rng.integers(players)))]
        results = []
        for _ in range(settings.rollout_steps * players):
            learner_acts = self._is_learner[lanes, batch.to_act]
            rows = lanes[learner_acts]
            actions = np.empty(batch.size, np.int64)
            if len(rows):
                recorded.append(self._policy_step(agent, rows))
                actions[rows] = recorded[-1].actions
            if self.opponent and len(rows) < batch.size:
                actions[~learner_acts] = batch.ask(self.opponent, lanes[~learner_acts])
            result = batch.step(actions)
            if len(result.rows):  # The lanes whose games ended.
                results.append(result)
                self._count_wins(result.rows, result.win_shares)
                self._is_learner[result.rows] = self._draw_learner_seats(len(result.rows))
        sample_count = sum(len(step.trajectory_ids) for step in recorded)
        # A last step for every seat bootstraps the games that go on. It is not trained on.
        recorded += [self._value_only_step(agent, seat) for seat in range(players)]

        ended_games = np.concatenate([np.zeros(0, np.int64), *(r.games for r in results)])
        win_shares = np.concatenate([np.zeros((0, players)), *(r.win_shares for r in results)])
        self.decisions = sample_count - len(recorded[0].trajectory_ids)
        self.games = len(ended_games)
        self.unfinished = int((win_shares.sum(axis=1) == 0).sum())
        self.rollouts += 1
        self.games_per_lane += self.games / batch.size

        steps = _Steps._make(map(np.concatenate, zip(*recorded, strict=True)))
        returns = self._compute_returns(steps, ended_games, win_shares, settings)
        return self._select_samples(steps, returns, sample_count, imitating)

    def _count_wins(self, rows: Ints, win_shares: np.ndarray) -> None:
        """Add the games that ended in these lanes to the totals. A team counts once."""
        team_sizes = np.bincount(self._side_of_seat)[self._side_of_seat]
        seat_weights = self._is_learner[rows] / team_sizes
        self.wins += float((seat_weights * win_shares).sum())
        self.fair_share_wins += float(seat_weights.sum()) / self.rules.side_count

    def _draw_learner_seats(self, games: int) -> Bools:
        """Draw which seats the learner holds in new games, with shape (games, players).

        The learner and the opponent each get at least one side. In half of the games the opponent
        gets all the others, as in a tournament. In the rest, a coin flip assigns each of them.
        """
        if not self.opponent:
            return np.ones((games, self.rules.players), np.bool_)
        sides = self.rules.side_count
        rows = np.arange(games)
        coin_flips = self._rng.random((games, sides)) < 0.5
        is_mixed = self._rng.random((games, 1)) < 0.5
        is_learner = coin_flips & is_mixed
        learner_side = self._rng.integers(sides, size=games)
        opponent_side = (learner_side + self._rng.integers(1, sides, size=games)) % sides
        is_learner[rows, learner_side] = True
        is_learner[rows, opponent_side] = False
        return np.asarray(is_learner[:, self._side_of_seat])

    def _policy_step(self, agent: ExpertAgent, rows: Ints) -> _Steps:
        """Sample an action for the seat to act in each of these lanes."""
        batch = self._batch
        observations = batch.observations.take(rows, 0)
        masks = batch.masks.take(rows, 0)
        probabilities, values = agent.evaluate(observations, masks)
        actions = sample_actions(probabilities, masks, batch.seeds(rows))
        return _Steps(
            trajectory_ids=batch.games[rows] * self.rules.players + batch.to_act[rows],
            observations=observations,
            masks=masks,
            actions=actions,
            action_probabilities=probabilities[np.arange(len(rows)), actions],
            values=values,
        )

    def _value_only_step(self, agent: ExpertAgent, seat: int) -> _Steps:
        """Evaluate a seat's observation, without acting, in the lanes where it is the learner's."""
        rows = np.flatnonzero(self._is_learner[:, seat])
        observations = self._batch.observe(seat)[rows]
        _, values = agent.evaluate(observations, None)
        return _Steps(
            trajectory_ids=self._batch.games[rows] * self.rules.players + seat,
            observations=observations,
            masks=np.zeros((len(rows), self.rules.action_count), np.int8),
            actions=np.zeros(len(rows), np.int64),
            action_probabilities=np.ones(len(rows), np.float32),
            values=values,
        )

    def _compute_returns(
        self, steps: _Steps, ended_games: Ints, win_shares: np.ndarray, settings: Training
    ) -> Floats:
        """Compute λ-returns along each trajectory, whoever moved between its steps.

        Args:
            steps: N steps, in the order in which they were played.
            ended_games: (G,). The numbers of the games that ended in this rollout.
            win_shares: (G, players). How those games ended.
            settings: Gives `gamma`, `gae_lambda` and `stall_penalty`.

        Returns:
            The targets for `steps.values`, with shape (N, players + 2).
        """
        players = self.rules.players
        order = np.argsort(steps.trajectory_ids, kind="stable")
        last_steps = order[np.append(np.diff(steps.trajectory_ids[order]) != 0, True)]
        games, seats = np.divmod(steps.trajectory_ids[last_steps], players)
        ended, result_rows = np.nonzero(games[:, None] == ended_games)
        terminal = last_steps[ended]
        # The last step of a game that goes on keeps its own estimates, as the bootstrap.
        returns = steps.values.copy()
        returns[terminal] = self._terminal_values(win_shares[result_rows], seats[ended])
        # The critic's scale is the chance to win. On it, the environment's reward for an unfinished
        # game is worth 1 / side_count, and a loss 0. `stall_penalty` is the part of that gap that
        # is taken away.
        returns[terminal, CRITIC_COLUMN] += (
            returns[terminal, NO_WINNER_COLUMN]
            * max(1 - settings.stall_penalty, 0)
            / self.rules.side_count
        )
        lambdas = np.full(players + 2, _OUTCOME_LAMBDA, np.float32)
        lambdas[CRITIC_COLUMN] = settings.gae_lambda
        _lambda_returns(order, steps.trajectory_ids, steps.values, lambdas, settings.gamma, returns)
        return returns

    def _terminal_values(self, win_shares: np.ndarray, observers: Ints) -> np.ndarray:
        """Turn games' results (G, players) into value targets (G, players + 2) for `observers`."""
        # Column k is the seat that sits k places after the observer.
        seats = (observers[:, None] + np.arange(self.rules.players)) % self.rules.players
        sides = self._side_of_seat[seats]
        shares = np.take_along_axis(win_shares, seats, axis=1)
        is_rival = sides != sides[:, :1]
        # A rival team's win is split evenly among its seats, so that the outcomes sum to 1.
        rival_wins = np.where(is_rival, shares / np.bincount(self._side_of_seat)[sides], 0)
        own_win = shares[:, 0]
        no_winner = ~shares.any(axis=1)
        # The own win is both the outcome head's first target and the critic's.
        return np.column_stack([own_win, rival_wins[:, 1:], no_winner, own_win])

    def _select_samples(
        self, steps: _Steps, returns: Floats, count: int, imitating: bool
    ) -> RolloutBatch:
        """Compute advantages for the first `count` steps, then subsample and shuffle them.

        Most decisions have an advantage near zero, and add little to the gradient. A sample is
        kept with a probability that grows with its absolute advantage, and is weighted by the
        inverse of that probability, which corrects the bias. Imitation keeps every sample.
        """
        advantages = returns[:count, CRITIC_COLUMN] - steps.values[:count, CRITIC_COLUMN]
        # Scaling each rollout on its own gives long games, where each move matters less, as much
        # weight as short ones.
        advantages /= max(advantages.std(), _MIN_ADVANTAGE_STD / self.rules.side_count)
        if imitating:
            keep_probabilities = np.ones_like(advantages)
        else:
            magnitudes = np.abs(advantages)
            threshold = _ALWAYS_KEEP_RATIO * magnitudes.mean() + 1e-9
            keep_probabilities = np.clip(magnitudes / threshold, _MIN_KEEP_PROBABILITY, 1)
        kept = self._rng.permutation(np.flatnonzero(self._rng.random(count) < keep_probabilities))

        observations = steps.observations[kept]
        masks = steps.masks[kept]
        action_targets = np.zeros(masks.shape, np.float32)
        if imitating:
            # As in DAgger, the teacher labels the states that the learner's own moves led to.
            rows = masks.any(axis=1)
            action_targets[rows] = self._teacher_policy(observations[rows], masks[rows])
        else:
            action_targets[np.arange(len(kept)), steps.actions[kept]] = 1
        return RolloutBatch(
            observations=observations,
            masks=masks,
            action_targets=action_targets,
            old_log_probabilities=np.log(np.maximum(steps.action_probabilities[kept], 1e-20)),
            advantages=advantages[kept],
            returns=returns[kept],
            sample_weights=1 / keep_probabilities[kept],
        )

    def _teacher_policy(self, observations: Floats, masks: Masks) -> Floats:
        """Return the teacher's probabilities if it is a network, and else its actions, one-hot."""
        assert self._teacher
        if isinstance(self._teacher, NetworkAgent):
            return self._teacher.probabilities(observations, masks)
        seeds = self._rng.integers(MAX_SEED, size=len(masks))
        actions = self._teacher.act(observations, masks, seeds)
        return np.asarray(np.asarray(actions)[:, None] == np.arange(masks.shape[1]), np.float32)


@compiled
def _lambda_returns(
    order: Ints,
    trajectory_ids: Ints,
    values: Floats,
    lambdas: Floats,
    gamma: float,
    returns: Floats,
) -> None:
    """Fill `returns` backwards along each trajectory, from its last step, which is already set.

    Rewards come only at the end of a game, so G[t] = gamma * (λ * G[t+1] + (1 - λ) * V[t+1]).
    G - V is then the advantage of Schulman et al. (2016), "High-Dimensional Continuous Control
    Using Generalized Advantage Estimation". Each column has its own λ, and only the critic's is
    discounted. `order` sorts the steps by trajectory and then by time.
    """
    for position in range(len(order) - 2, -1, -1):
        step, next_step = order[position], order[position + 1]
        if trajectory_ids[step] == trajectory_ids[next_step]:
            for column, lambda_ in enumerate(lambdas):
                returns[step, column] = (
                    lambda_ * returns[next_step, column] + (1 - lambda_) * values[next_step, column]
                )
            returns[step, CRITIC_COLUMN] *= gamma
