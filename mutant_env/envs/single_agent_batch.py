"""A batch with one learner in each game: the core of the Gymnasium and SB3 vector environments."""

from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from mutant_env.arrays import Bools, Doubles, Floats, Ints, OwnsArrays, as_int_vector
from mutant_env.batch import Batch, first_illegal
from mutant_env.deals import MAX_SEED, random_deal
from mutant_env.envs.player_batch import make_batch
from mutant_env.envs.rendering import render_in_mode
from mutant_env.envs.seating import LEARNER, SeatingSampler
from mutant_env.errors import InputError, check_choice, check_integer
from mutant_env.games import new_game
from mutant_env.protocol import PASS, GameRules
from mutant_env.step_result import StepResult, rewards_from_win_shares

OnIllegal = Literal["fallback", "raise"]
# Games in a row that may end without a decision by the learner before that counts as an error.
MAX_GAMES_WITHOUT_DECISION = 1000


def no_decision_error() -> InputError:
    """Build the error for rules under which the learner never gets a choice."""
    return InputError(
        f"{MAX_GAMES_WITHOUT_DECISION} games in a row ended before the learner had a choice; "
        "under these rules, give it an earlier seat or more rounds, or change an effect that ends "
        "the game or skips its turns"
    )


class Transition(NamedTuple):
    """The result of `SingleAgentBatch.step`. Each array has an entry for each lane.

    Attributes:
        rewards: The learner's reward, which is 0 unless its game ended.
        terminated: Whether the game ended, by a win or at the round limit.
        truncated: Whether it met the round limit with no winner.
        illegal: Whether the learner's action was illegal, and was replaced.
        win_shares: The learner's share of the win, which is 0 unless its game ended.
        final_observations: The learner's last observation, for each lane whose game ended.
    """

    rewards: Floats
    terminated: Bools
    truncated: Bools
    illegal: Bools
    win_shares: Doubles
    final_observations: dict[int, Floats]


class SingleAgentBatch(OwnsArrays):
    """A `Batch` in which the caller plays one seat of each game, and fixed agents play the rest.

    A lane is one row of the batch, seen as a single-agent environment. Between calls, every lane
    waits for its learner at a decision with a real choice. Games that end before the learner has
    had one are skipped.

    Attributes:
        lane_rngs: The generators of lanes that were seeded one by one. Each such lane plays the
            same games as a `LearnerEnv` with its seed.
    """

    def __init__(
        self, rules: GameRules, size: int, seating: SeatingSampler, on_illegal: OnIllegal
    ) -> None:
        self.rules = rules
        self.size = check_integer("num_envs", size, 1, 2**24)
        self.seating = seating
        self._on_illegal = check_choice("on_illegal", on_illegal, get_args(OnIllegal))
        self._batch: Batch | None = None
        self.lane_rngs: dict[int, np.random.Generator] = {}

    @property
    def batch(self) -> Batch:
        """The underlying batch, whose observations and masks are those of the learners."""
        if self._batch is None:
            raise InputError("call reset() before using the environment")
        return self._batch

    def reset(self, rng: np.random.Generator) -> None:
        """Start all lanes anew. The deals, the seats and the opponents' moves follow from `rng`."""
        self._rng = rng
        self.lane_rngs = {}
        seed = int(rng.integers(MAX_SEED))
        batch = make_batch(self.seating.agents, self.rules, self.size, seed=seed)
        # A batch offers a pass in a game that was over when it was dealt, but that is no choice.
        if not batch.masks[:, PASS + 1 :].any() and new_game(self.rules, batch.deals[0]).over:
            raise no_decision_error()
        self._batch = batch
        self._agent_by_seat = self.seating.sample(rng, self.size)
        self._play_other_seats(
            np.arange(self.size), self._empty_transition(), np.zeros(self.size, np.bool_)
        )

    def reseed(self, rng: np.random.Generator) -> None:
        """Take all further deals and seatings from `rng`. The games in play go on."""
        if self._batch is not None:
            self._rng = rng
            self._batch.reseed(int(rng.integers(MAX_SEED)))

    def restart(self, rows: Ints) -> None:
        """Abandon the games of these lanes, and start new ones."""
        self.batch.restart(rows)
        self._resample_seating(rows)
        self._play_other_seats(rows, self._empty_transition(), np.zeros(self.size, np.bool_))

    def step(self, actions: ArrayLike, waiting: Bools | None = None) -> Transition:
        """Play the learners' actions, and then the other seats until each learner has a choice.

        Args:
            actions: An action for each lane.
            waiting: Marks the lanes that sit this step out. Their actions are ignored.
        """
        rows = np.arange(self.size) if waiting is None else np.flatnonzero(~waiting)
        row_actions = as_int_vector("actions", actions, self.size)[rows]
        transition = self._empty_transition()
        if self._on_illegal == "fallback":
            self._replace_illegal_actions(rows, row_actions, transition)
        awaits_reward = np.zeros(self.size, np.bool_)
        awaits_reward[rows] = True
        self._record_ended_games(self.batch.step(row_actions, rows), transition, awaits_reward)
        self._play_other_seats(rows, transition, awaits_reward)
        return transition

    def render(self, mode: str | None) -> tuple[Any, ...]:
        """Draw each lane's table as its learner sees it."""
        seats = self.batch.to_act.tolist()
        return tuple(render_in_mode(mode, self.batch, row, seat) for row, seat in enumerate(seats))

    def _replace_illegal_actions(self, rows: Ints, actions: Ints, transition: Transition) -> None:
        """Replace illegal actions in place by the first legal one. Any out of range still raise."""
        masks = self.batch.masks
        if first_illegal(masks, rows, actions) >= 0:
            valid = (actions >= 0) & (actions < masks.shape[1])
            illegal = valid & (masks[rows, np.where(valid, actions, 0)] == 0)
            actions[illegal] = masks[rows[illegal]].argmax(axis=1)
            transition.illegal[rows[illegal]] = True

    def _play_other_seats(self, rows: Ints, transition: Transition, awaits_reward: Bools) -> None:
        """Play these lanes on until it is the learner's turn in each, in a new game if need be.

        Args:
            rows: The lanes to play.
            transition: Gets the results of the games that end.
            awaits_reward: Marks each lane whose learner has moved in its present game.
        """
        batch = self.batch
        skipped_games = 0
        while True:
            agent_indices = self._agent_by_seat[rows, batch.to_act[rows]]
            is_other_seat = agent_indices != LEARNER
            rows, agent_indices = rows[is_other_seat], agent_indices[is_other_seat]
            if len(rows) == 0:
                return
            result = batch.ask_and_step(self.seating.agents, agent_indices, rows)
            skipped_games += self._record_ended_games(result, transition, awaits_reward)
            if skipped_games > MAX_GAMES_WITHOUT_DECISION * self.size:
                raise no_decision_error()

    def _record_ended_games(
        self, result: StepResult, transition: Transition, awaits_reward: Bools
    ) -> int:
        """Pay the learners whose games ended, and count the games that ended before they moved."""
        if len(result.rows) == 0:
            return 0
        played = np.flatnonzero(awaits_reward[result.rows])
        rows = result.rows[played]
        seats = self._agent_by_seat[rows].argmin(axis=1)  # LEARNER is the only negative entry.
        has_winner = result.win_shares[played].any(axis=1)
        transition.rewards[rows] = rewards_from_win_shares(result.win_shares)[played, seats]
        transition.win_shares[rows] = result.win_shares[played, seats]
        transition.terminated[rows] = True
        transition.truncated[rows] = ~has_winner
        observations = result.final_observations[played, seats]
        transition.final_observations.update(zip(rows.tolist(), observations, strict=True))
        awaits_reward[rows] = False
        self._resample_seating(result.rows)
        return len(result.rows) - len(rows)

    def _resample_seating(self, rows: Ints) -> None:
        """Seat the new games of these lanes. A lane with its own generator draws its deal too."""
        self._agent_by_seat[rows] = self.seating.sample(self._rng, len(rows))
        if self.lane_rngs:
            deals = {}
            for row in rows.tolist():
                if row in self.lane_rngs:
                    deals[row] = random_deal(self.lane_rngs[row])
                    self._agent_by_seat[row] = self.seating.sample(self.lane_rngs[row], 1)[0]
            self.batch.restart(list(deals), list(deals.values()))

    def _empty_transition(self) -> Transition:
        terminated, truncated, illegal = np.zeros((3, self.size), np.bool_)
        rewards = np.zeros(self.size, np.float32)
        win_shares = np.zeros(self.size)
        return Transition(rewards, terminated, truncated, illegal, win_shares, {})
