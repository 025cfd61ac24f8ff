"""The learner's games. A step costs more than a gradient, so it may learn in every seat."""

from collections.abc import Callable

import numpy as np

from mutant_agents.networks.agent import sample_actions
from mutant_agents.wasteland.heuristic import Heuristic
from mutant_agents.wasteland.imitation_targets import imitation_targets
from mutant_agents.wasteland.network import NetworkOutput
from mutant_env import Agent
from mutant_env.arrays import Floats, Ints, Masks, Records
from mutant_env.deals import MAX_SEED
from mutant_env.envs.player_batch import make_batch
from mutant_env.step_result import StepResult
from mutant_env.wasteland import Rules
from mutant_env.wasteland.layout import FIGURES, MAX_VALUES, PLACES, SIZES
from mutant_env.wasteland.layout_records import Overview
from mutant_env.wasteland.moves import MOVES
from mutant_env.wasteland.observation.shaping import progress
from mutant_experiments.config.training import Training

_PLACES = len(FIGURES + PLACES)
DECISION = np.dtype(
    [
        # The observation's whole numbers.
        ("numbers", np.uint8, SIZES[1]),
        ("mask", np.int8, len(MOVES)),
        ("goal", np.int64),
        # The learner's own, or in a lesson the teacher's.
        ("action", np.int64),
        ("taught_goals", np.float32, _PLACES),
        *((name, np.float32) for name in ("log_probability", "value", "advantage")),
        *((name, np.float32) for name in ("progress", "clock")),
        # The seat's next decision, or else `_OVER` or `_OPEN`, and the win share if it is over.
        ("next", np.int64),
        ("share", np.float32),
    ]
)
_OVER, _OPEN, _LEARNER = -1, -2, -1
# Whims are the noise by which it samples a goal. Drawn anew for every step, they would have it
# dither between goals, and never find out what the second best is worth.
_DECISIONS_A_WHIM = 25
_MOST_AP = 13
Judge = Callable[[Floats, Masks, Floats], NetworkOutput]


class RolloutCollector:
    def __init__(
        self,
        rules: Rules,
        lanes: int,
        opponents: list[Agent | None],
        generator: np.random.Generator,
    ) -> None:
        """One seat is the learner's. The rest are drawn from `opponents`, where it is None."""
        self._generator = generator
        self._agents = list(dict.fromkeys(each for each in opponents if each))
        self._draws = [self._agents.index(each) if each else _LEARNER for each in opponents]
        self._batch = make_batch(self._agents, rules, lanes, seed=int(generator.integers(MAX_SEED)))
        self._seated = self._draw_seats(lanes)
        self._whims = generator.gumbel(size=(lanes, rules.players, _PLACES)).astype(np.float32)
        # The decisions whose outcome is still open, and for each seat its latest among them.
        self._open, self._latest = np.zeros(0, DECISION), np.full((lanes, rules.players), -1)
        # Of the games that the last rollout ended.
        self.rounds: list[int] = []

    def play(self, judge: Judge, settings: Training, teacher: Heuristic | None) -> Records:
        """A rollout: the learner's decisions whose outcome is known, with their advantages."""
        batch, self.rounds = self._batch, []
        made = np.zeros(len(self._open) + settings.rollout_steps * batch.size, DECISION)
        made[: len(self._open)], ends = self._open, [0, len(self._open)]
        # What each seat had reached when its game ended.
        reached = np.zeros(len(made), np.float32)
        for _ in range(settings.rollout_steps):
            players = self._seated[np.arange(batch.size), batch.to_act]
            actions = np.zeros(batch.size, np.int64)
            for number, agent in enumerate(self._agents):
                if len(rows := np.flatnonzero(players == number)):
                    actions[rows] = batch.ask(agent, rows)
            if len(rows := np.flatnonzero(players == _LEARNER)):
                ends.append(ends[-1] + len(rows))
                actions[rows] = self._decide(judge, teacher, rows, made[ends[-2] : ends[-1]])
                seats, numbers = batch.to_act[rows], np.arange(ends[-2], ends[-1])
                before, self._latest[rows, seats] = self._latest[rows, seats], numbers
                made["next"][before[before >= 0]] = numbers[before >= 0]
            self._settle(batch.step(actions), made, reached)
        _add_advantages(made, reached, ends, settings)
        made, waiting = made[: ends[-1]], self._latest >= 0
        self._open = made[self._latest[waiting]]
        self._latest[waiting] = np.arange(len(self._open))
        return made.compress(made["next"] != _OPEN)

    def _decide(self, judge: Judge, teacher: Heuristic | None, rows: Ints, out: Records) -> Ints:
        batch, generator = self._batch, self._generator
        observations, masks, seats = batch.observations[rows], batch.masks[rows], batch.to_act[rows]
        new = generator.random(len(rows)) < 1 / _DECISIONS_A_WHIM
        self._whims[rows[new], seats[new]] = generator.gumbel(size=(new.sum(), _PLACES))
        goal_logits, goal, logits, value = judge(observations, masks, self._whims[rows, seats])
        goals, actions = goal.argmax(1), sample_actions(np.exp(logits), masks, batch.seeds(rows))
        each, numbers = np.arange(len(rows)), observations * MAX_VALUES
        now = Overview._make(numbers[:, : len(Overview._fields)].T)
        out["numbers"], out["mask"], out["goal"], out["action"] = numbers, masks, goals, actions
        out["log_probability"] = goal_logits[each, goals] + logits[each, actions]
        out["value"], out["progress"], out["next"] = value, progress(observations)[:, 0], _OPEN
        out["clock"] = -now.rounds_left - now.ap / _MOST_AP * (1 - now.companion_acts)
        if teacher:
            out["taught_goals"], out["action"] = imitation_targets(
                teacher, observations, masks, goals
            )
        return actions

    def _settle(self, result: StepResult, made: Records, reached: Floats) -> None:
        if not len(rows := result.rows):
            return
        played = self._latest[rows] >= 0
        last = self._latest[rows][played]
        made["next"][last], made["share"][last] = _OVER, result.win_shares[played]
        reached[last] = progress(result.final_observations[played])[:, 0]
        self._latest[rows], self._seated[rows] = -1, self._draw_seats(len(rows))
        self.rounds += result.rounds.tolist()

    def _draw_seats(self, games: int) -> Ints:
        players = self._batch.rules.players
        seated: Ints = self._generator.choice(self._draws, (games, players))
        seated[np.arange(games), self._generator.integers(players, size=games)] = _LEARNER
        return seated


def _add_advantages(made: Records, reached: Floats, ends: list[int], settings: Training) -> None:
    """GAE along each seat's decisions. Time is counted in rounds, since a free move costs none.

    The decisions between two `ends` were made at once, so none of them follows another.
    """
    following, goes_on = made["next"].clip(min=0), made["next"] >= 0
    rounds = (made["clock"][following] - made["clock"]).clip(min=0)
    discounts = goes_on * settings.gamma**rounds
    gains = np.where(goes_on, made["progress"][following], reached) - made["progress"]
    targets = made["share"] + settings.shaping * gains + discounts * made["value"][following]
    advantages = made["advantage"]
    advantages[:] = (targets - made["value"]) * (made["next"] != _OPEN)
    for part in map(slice, ends[-2::-1], ends[::-1]):
        advantages[part] += settings.gae_lambda * discounts[part] * advantages[following[part]]
