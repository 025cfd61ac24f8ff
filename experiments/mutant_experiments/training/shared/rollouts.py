"""Rollout collection for the `shared` learner.

A step of Wasteland costs more than its gradient, so the learner may hold every seat of a game.
"""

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

_GOAL_COUNT = len(FIGURES + PLACES)
# One of the learner's decisions, as a record.
DECISION = np.dtype(
    [
        # Scaled back to whole numbers, which take a quarter of the space.
        ("observation", np.uint8, SIZES[1]),
        ("mask", np.int8, len(MOVES)),
        ("goal", np.int64),
        # The learner's own action, or during imitation the teacher's.
        ("action", np.int64),
        # During imitation, the teacher's probability of each goal.
        ("teacher_goals", np.float32, _GOAL_COUNT),
        # Of the goal and the action together.
        ("log_probability", np.float32),
        ("value", np.float32),
        ("advantage", np.float32),
        # The shaping potential: how far the hero has come.
        ("potential", np.float32),
        # The time in rounds, in which spent action points count as fractions.
        ("clock", np.float32),
        # The index of the seat's next decision, or else `_TERMINAL` or `_PENDING`.
        ("next", np.int64),
        # The seat's share of the win, if this was its last decision of the game.
        ("win_share", np.float32),
    ]
)
# Values of "next": the game ended, or the seat's next decision is yet to come.
_TERMINAL, _PENDING = -1, -2
# Marks the learner's seats among the indices of the opponents.
_LEARNER = -1
# Goals are sampled by the Gumbel-max trick, and the noise is kept for about this many decisions.
# With new noise at every step, the policy would dither between goals, and never find out what the
# second best is worth.
_DECISIONS_PER_NOISE_DRAW = 25
_MAX_ACTION_POINTS = 13
# From observations, masks and Gumbel noise to the network's output.
Evaluate = Callable[[Floats, Masks, Floats], NetworkOutput]


class RolloutCollector:
    """Plays a batch of games under one set of rules, and returns the learner's decisions.

    Args:
        rules: The rules of every game.
        lanes: The number of games that are played in parallel.
        opponents: One seat of each game is the learner's, and the others are drawn from this list.
            None in the list stands for the learner.
        rng: The source of the deals, the seating and the goals' noise.

    Attributes:
        rounds: The lengths of the games that ended in the last rollout.
    """

    def __init__(
        self,
        rules: Rules,
        lanes: int,
        opponents: list[Agent | None],
        rng: np.random.Generator,
    ) -> None:
        self._rng = rng
        self._agents = list(dict.fromkeys(agent for agent in opponents if agent))
        self._seat_choices = [
            self._agents.index(agent) if agent else _LEARNER for agent in opponents
        ]
        self._batch = make_batch(self._agents, rules, lanes, seed=int(rng.integers(MAX_SEED)))
        self._seating = self._draw_seats(lanes)
        self._gumbel_noise = rng.gumbel(size=(lanes, rules.players, _GOAL_COUNT)).astype(np.float32)
        # The decisions that await their seat's next one, and the index of each seat's latest.
        self._pending = np.zeros(0, DECISION)
        self._latest = np.full((lanes, rules.players), -1)
        self.rounds: list[int] = []

    def collect(self, evaluate: Evaluate, settings: Training, teacher: Heuristic | None) -> Records:
        """Play `rollout_steps` steps, and return `DECISION` records with their advantages.

        A seat's latest decision has no successor yet, so it is held back for the next rollout. With
        a `teacher`, the records hold the teacher's goals and actions.
        """
        batch = self._batch
        self.rounds = []
        decisions = np.zeros(len(self._pending) + settings.rollout_steps * batch.size, DECISION)
        decisions[: len(self._pending)] = self._pending
        # The decisions of each step of the batch lie between two neighbouring boundaries.
        boundaries = [0, len(self._pending)]
        # For a seat's last decision of a game, the shaping potential at the end of that game.
        final_potentials = np.zeros(len(decisions), np.float32)
        for _ in range(settings.rollout_steps):
            actors = self._seating[np.arange(batch.size), batch.to_act]
            actions = np.zeros(batch.size, np.int64)
            for index, agent in enumerate(self._agents):
                rows = np.flatnonzero(actors == index)
                if len(rows):
                    actions[rows] = batch.ask(agent, rows)
            rows = np.flatnonzero(actors == _LEARNER)
            if len(rows):
                boundaries.append(boundaries[-1] + len(rows))
                actions[rows] = self._policy_step(
                    evaluate, teacher, rows, decisions[boundaries[-2] : boundaries[-1]]
                )
                seats = batch.to_act[rows]
                indices = np.arange(boundaries[-2], boundaries[-1])
                previous = self._latest[rows, seats]
                decisions["next"][previous[previous >= 0]] = indices[previous >= 0]
                self._latest[rows, seats] = indices
            self._finish_games(batch.step(actions), decisions, final_potentials)
        _compute_advantages(decisions, final_potentials, boundaries, settings)
        decisions = decisions[: boundaries[-1]]
        is_pending = self._latest >= 0
        self._pending = decisions[self._latest[is_pending]]
        self._latest[is_pending] = np.arange(len(self._pending))
        return decisions.compress(decisions["next"] != _PENDING)

    def _policy_step(
        self, evaluate: Evaluate, teacher: Heuristic | None, rows: Ints, out: Records
    ) -> Ints:
        """Sample goals and actions in these lanes, record them in `out`, and return the actions."""
        batch, rng = self._batch, self._rng
        observations = batch.observations[rows]
        masks = batch.masks[rows]
        seats = batch.to_act[rows]
        redraw = rng.random(len(rows)) < 1 / _DECISIONS_PER_NOISE_DRAW
        self._gumbel_noise[rows[redraw], seats[redraw]] = rng.gumbel(
            size=(redraw.sum(), _GOAL_COUNT)
        )
        goal_logits, goal, logits, value = evaluate(
            observations, masks, self._gumbel_noise[rows, seats]
        )
        goals = goal.argmax(1)
        actions = sample_actions(np.exp(logits), masks, batch.seeds(rows))
        indices = np.arange(len(rows))
        unscaled = observations * MAX_VALUES
        overview = Overview._make(unscaled[:, : len(Overview._fields)].T)
        out["observation"] = unscaled
        out["mask"] = masks
        out["goal"] = goals
        out["action"] = actions
        out["log_probability"] = goal_logits[indices, goals] + logits[indices, actions]
        out["value"] = value
        out["potential"] = progress(observations)[:, 0]
        out["next"] = _PENDING
        turn_left = overview.ap / _MAX_ACTION_POINTS * (1 - overview.companion_acts)
        out["clock"] = -overview.rounds_left - turn_left
        if teacher:
            out["teacher_goals"], out["action"] = imitation_targets(
                teacher, observations, masks, goals
            )
        return actions

    def _finish_games(
        self, result: StepResult, decisions: Records, final_potentials: Floats
    ) -> None:
        """Mark the last decisions of the games that ended, and draw the seats of the next games."""
        rows = result.rows
        if not len(rows):
            return
        has_decided = self._latest[rows] >= 0
        last = self._latest[rows][has_decided]
        decisions["next"][last] = _TERMINAL
        decisions["win_share"][last] = result.win_shares[has_decided]
        final_potentials[last] = progress(result.final_observations[has_decided])[:, 0]
        self._latest[rows] = -1
        self._seating[rows] = self._draw_seats(len(rows))
        self.rounds += result.rounds.tolist()

    def _draw_seats(self, games: int) -> Ints:
        """Draw an opponent's index or `_LEARNER` for each seat, with shape (games, players)."""
        players = self._batch.rules.players
        seating: Ints = self._rng.choice(self._seat_choices, (games, players))
        seating[np.arange(games), self._rng.integers(players, size=games)] = _LEARNER
        return seating


def _compute_advantages(
    decisions: Records, final_potentials: Floats, boundaries: list[int], settings: Training
) -> None:
    """Fill in the decisions' advantages, by GAE along each seat's decisions.

    See Schulman et al. (2016), "High-Dimensional Continuous Control Using Generalized Advantage
    Estimation". The discount applies per round, since a free move costs no time. The decisions
    between two `boundaries` were made at once, so none of them follows another.
    """
    next_indices = decisions["next"].clip(min=0)
    has_next = decisions["next"] >= 0
    rounds = (decisions["clock"][next_indices] - decisions["clock"]).clip(min=0)
    discounts = np.where(has_next, settings.gamma**rounds, 0)
    potential_changes = (
        np.where(has_next, decisions["potential"][next_indices], final_potentials)
        - decisions["potential"]
    )
    rewards = decisions["win_share"] + settings.shaping * potential_changes
    td_errors = rewards + discounts * decisions["value"][next_indices] - decisions["value"]
    advantages = decisions["advantage"]
    advantages[:] = np.where(decisions["next"] == _PENDING, 0, td_errors)
    for step in map(slice, boundaries[-2::-1], boundaries[::-1]):
        advantages[step] += settings.gae_lambda * discounts[step] * advantages[next_indices[step]]
