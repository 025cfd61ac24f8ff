"""Games under one set of rules against one opponent, and what their decisions teach."""

from collections.abc import Callable
from typing import NamedTuple

import cloudpickle
import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.networks.agent import NetworkAgent, Weights, sample_actions
from mutant_env import Agent, Rules
from mutant_env.arrays import Bools, Floats, Ints, Masks
from mutant_env.deals import MAX_SEED
from mutant_env.envs.player_batch import make_batch
from mutant_env.jit.compiling import compiled
from mutant_experiments.config.training import Training
from mutant_experiments.training.self_play.batches import RolloutBatch

# A larger table has fewer lanes and plays more moves, so that each seat decides as often.
SEATS_A_TABLE = 512
# The chances to win lean less on their own estimates than the critic does, to stay calibrated.
_CHANCE_LAMBDA = 0.95
# A decision is kept for sure if its advantage is this many times the mean, and else by chance.
_SURE_TO_KEEP, _LEAST_CHANCE = 2.0, 0.15
# Advantages that spread less than this part of a fair share are taken for noise, and stay small.
_LEAST_SPREAD = 0.05


class _Seen(NamedTuple):
    # The game's number times the players, plus the seat.
    seats: Ints
    observations: Floats
    masks: Masks
    actions: Ints
    # Of each action taken.
    probabilities: Floats
    values: Floats


class RolloutCollector:
    """Without an opponent, the learner has every seat. With one, it has some of the sides."""

    def __init__(
        self,
        rules: Rules,
        opponent: Agent | None,
        teacher: Agent | None,
        generator: np.random.Generator,
    ) -> None:
        self.rules, self.opponent = rules, opponent
        self.rollouts, self.games_a_lane = 0, 0.0
        # The wins of the learner's sides so far, and what would have been their fair share.
        self.won = self.due = 0.0
        self._teacher, self._generator = teacher, generator
        lanes, seed = SEATS_A_TABLE // rules.players, int(generator.integers(MAX_SEED))
        if opponent:  # It takes half of the seats or more, and the learner should decide as often.
            lanes *= min(rules.side_count, 3)
        self._batch = make_batch([opponent] if opponent else [], rules, lanes, seed=seed)
        self._sides = np.array(rules.sides)
        self._learns = self._draw_seats(lanes)
        # Of the last rollout: the games that ended, and those of them that nobody won.
        self.games = self.unfinished = self.decisions = 0

    def play(self, weights: Weights, settings: Training, imitating: bool) -> RolloutBatch:
        batch, players = self._batch, self.rules.players
        agent, lanes = ExpertAgent(self.rules, weights), np.arange(batch.size)
        # A seat's values are also wanted between its decisions, so some are learnt there.
        seen = [self._look(agent, int(self._generator.integers(players)))]
        results = []
        for _ in range(settings.rollout_steps * players):
            learns, actions = self._learns[lanes, batch.to_act], np.empty(batch.size, np.int64)
            if len(rows := lanes[learns]):
                seen.append(self._decide(agent, rows))
                actions[rows] = seen[-1].actions
            if self.opponent and len(rows) < batch.size:
                actions[~learns] = batch.ask(self.opponent, lanes[~learns])
            if len((result := batch.step(actions)).rows):
                results.append(result)
                held = self._learns[result.rows] / np.bincount(self._sides)[self._sides]
                self.won += float((held * result.win_shares).sum())
                self.due += float(held.sum()) / self.rules.side_count
                self._learns[result.rows] = self._draw_seats(len(result.rows))
        learnt_from = sum(len(each.seats) for each in seen)
        self.decisions = learnt_from - len(seen[0].seats)
        seen += [self._look(agent, seat) for seat in range(players)]
        games = np.concatenate([np.zeros(0, np.int64), *(each.games for each in results)])
        shares = np.concatenate([np.zeros((0, players)), *(each.win_shares for each in results)])
        self.games, self.unfinished = len(games), int((shares.sum(axis=1) == 0).sum())
        self.rollouts += 1
        self.games_a_lane += self.games / batch.size
        all_seen = _Seen._make(map(np.concatenate, zip(*seen, strict=True)))
        returns = self._returns(all_seen, games, shares, settings)
        return self._lessons(all_seen, returns, learnt_from, imitating)

    def _draw_seats(self, games: int) -> Bools:
        """In half of the games the learner has one side alone, as in a tournament."""
        sides, draw = self.rules.side_count, self._generator
        if not self.opponent:
            return np.ones((games, self.rules.players), np.bool_)
        learns = (draw.random((games, sides)) < 0.5) & (draw.random((games, 1)) < 0.5)
        own, rows = draw.integers(sides, size=games), np.arange(games)
        learns[rows, own] = True
        learns[rows, (own + draw.integers(1, sides, size=games)) % sides] = False
        return np.asarray(learns[:, self._sides])

    def _decide(self, agent: ExpertAgent, rows: Ints) -> _Seen:
        batch = self._batch
        observations, masks = batch.observations.take(rows, 0), batch.masks.take(rows, 0)
        probabilities, values = agent.judge(observations, masks)
        actions = sample_actions(probabilities, masks, batch.seeds(rows))
        seats = batch.games[rows] * self.rules.players + batch.to_act[rows]
        chances = probabilities[np.arange(len(rows)), actions]
        return _Seen(seats, observations, masks, actions, chances, values)

    def _look(self, agent: ExpertAgent, seat: int) -> _Seen:
        """What the seat sees wherever it is the learner's, with no decision."""
        rows = np.flatnonzero(self._learns[:, seat])
        observations, shape = self._batch.observe(seat)[rows], (len(rows), self.rules.action_count)
        return _Seen(
            self._batch.games[rows] * self.rules.players + seat,
            observations,
            np.zeros(shape, np.int8),
            np.zeros(len(rows), np.int64),
            np.ones(len(rows), np.float32),
            agent.judge(observations, None)[1],
        )

    def _returns(self, seen: _Seen, games: Ints, shares: np.ndarray, settings: Training) -> Floats:
        """Each seat's λ-returns run over its own decisions, whoever moved in between."""
        players, order = self.rules.players, np.argsort(seen.seats, kind="stable")
        last = order[np.append(np.diff(seen.seats[order]) != 0, True)]
        own_games, observers = np.divmod(seen.seats[last], players)
        ended, which = np.nonzero(own_games[:, None] == games)
        # The last row of a game that goes on keeps its estimates, and is not learnt from.
        returns = seen.values.copy()
        returns[last[ended]] = self._final_values(shares[which], observers[ended])
        # In rewards, 0 is a fair share and -1 a loss.
        returns[last[ended], -1] += (
            returns[last[ended], -2] * max(1 - settings.stall_penalty, 0) / self.rules.side_count
        )
        lambdas = np.full(players + 2, _CHANCE_LAMBDA, np.float32)
        lambdas[-1] = settings.gae_lambda
        _look_ahead(order, seen.seats, seen.values, lambdas, settings.gamma, returns)
        return returns

    def _final_values(self, shares: np.ndarray, observers: Ints) -> np.ndarray:
        seats = (observers[:, None] + np.arange(self.rules.players)) % self.rules.players
        sides, won = self._sides[seats], np.take_along_axis(shares, seats, axis=1)
        parts = won / np.bincount(self._sides)[sides] * (sides != sides[:, :1])
        return np.column_stack([won[:, 0], parts[:, 1:], ~won.any(axis=1), won[:, 0]])

    def _lessons(self, seen: _Seen, returns: Floats, count: int, imitating: bool) -> RolloutBatch:
        """Most decisions change little. Keeping few of those, with more weight, biases nothing."""
        advantages = returns[:count, -1] - seen.values[:count, -1]
        # In a long game each move matters less, but there is as much to learn.
        advantages /= max(advantages.std(), _LEAST_SPREAD / self.rules.side_count)
        sizes = np.abs(advantages)
        chances = np.clip(sizes / (_SURE_TO_KEEP * sizes.mean() + 1e-9), _LEAST_CHANCE, 1)
        chances = np.ones_like(chances) if imitating else chances
        kept = self._generator.permutation(np.flatnonzero(self._generator.random(count) < chances))
        observations, masks = seen.observations[kept], seen.masks[kept]
        choices = np.zeros(masks.shape, np.float32)
        if imitating:
            # It has played its own moves, so that it learns to mend its own mistakes.
            decides = masks.any(axis=1)
            choices[decides] = self._teachings(observations[decides], masks[decides])
        else:
            choices[np.arange(len(kept)), seen.actions[kept]] = 1
        logs = np.log(np.maximum(seen.probabilities[kept], 1e-20))
        return RolloutBatch(
            observations, masks, choices, logs, advantages[kept], returns[kept], 1 / chances[kept]
        )

    def _teachings(self, observations: Floats, masks: Masks) -> Floats:
        assert self._teacher
        if isinstance(self._teacher, NetworkAgent):
            return self._teacher.probabilities(observations, masks)
        seeds = self._generator.integers(MAX_SEED, size=len(masks))
        actions = self._teacher.act(observations, masks, seeds)
        return np.asarray(np.asarray(actions)[:, None] == np.arange(masks.shape[1]), np.float32)


def play_one_of(
    tables: list[RolloutCollector],
    weights: Weights,
    settings: Training,
    imitating: bool,
    number: int,
) -> tuple[RolloutCollector, RolloutBatch]:
    """The table comes back too, since a worker on another machine plays on a copy."""
    return tables[number], tables[number].play(weights, settings, imitating)


def pickled(work: Callable[[int], object], number: int) -> bytes:
    """Ray would hand arrays back as read-only."""
    return bytes(cloudpickle.dumps(work(number)))


@compiled
def _look_ahead(
    order: Ints, seats: Ints, values: Floats, lambdas: Floats, gamma: float, returns: Floats
) -> None:
    for at in range(len(order) - 2, -1, -1):
        row, later = order[at], order[at + 1]
        if seats[row] == seats[later]:
            for index, weight in enumerate(lambdas):
                returns[row, index] = (
                    weight * returns[later, index] + (1 - weight) * values[later, index]
                )
            returns[row, -1] *= gamma
