"""A batch seen by one learner a game: the core of both vector environments."""

from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from mutant_env import step_result
from mutant_env.arrays import Bools, Doubles, Floats, Ints, OwnsArrays, as_int_vector
from mutant_env.batch import Batch, first_illegal
from mutant_env.deals import MAX_SEED, random_deal
from mutant_env.envs.player_batch import make_batch
from mutant_env.envs.rendering import render_in_mode
from mutant_env.envs.seating import LEARNER, SeatingSampler
from mutant_env.errors import InputError, check_choice, check_integer
from mutant_env.protocol import GameRules
from mutant_env.step_result import StepResult

OnIllegal = Literal["fallback", "raise"]
# Games in a row that may end without a decision by the learner before that counts as an error.
MAX_GAMES_WITHOUT_DECISION = 1000


def no_decision_error() -> InputError:
    return InputError(
        f"{MAX_GAMES_WITHOUT_DECISION} games in a row ended before the learner had a choice; "
        "under these rules, give it an earlier seat or more rounds"
    )


class Transition(NamedTuple):
    """One entry a lane. `final_observations` holds the last view of each lane that ended.

    `terminated` and `truncated` mean what they do in `StepResult`.
    """

    rewards: Floats
    terminated: Bools
    truncated: Bools
    illegal: Bools
    win_shares: Doubles
    final_observations: dict[int, Floats]


class SingleAgentBatch(OwnsArrays):
    """Between calls, every lane waits for its learner at a decision with a real choice."""

    def __init__(
        self, rules: GameRules, size: int, seating: SeatingSampler, on_illegal: OnIllegal
    ) -> None:
        self.rules = rules
        self.size = check_integer("num_envs", size, 1, 2**24)
        self.seating = seating
        self._on_illegal = check_choice("on_illegal", on_illegal, get_args(OnIllegal))
        self._batch: Batch | None = None
        # The lanes that were seeded one by one. Each plays the games of a `LearnerEnv`.
        self.lane_rngs: dict[int, np.random.Generator] = {}

    @property
    def batch(self) -> Batch:
        if self._batch is None:
            raise InputError("call reset() before using the environment")
        return self._batch

    def reset(self, generator: np.random.Generator) -> None:
        """Start all lanes anew. The deals, the seats and the opponents' moves follow from this."""
        self._generator, self.lane_rngs = generator, {}
        seed = int(generator.integers(MAX_SEED))
        self._batch = make_batch(self.seating.agents, self.rules, self.size, seed=seed)
        self._seated = self.seating.draw(generator, self.size)
        self._play_others(np.arange(self.size), self._blank(), np.zeros(self.size, np.bool_))

    def reseed(self, generator: np.random.Generator) -> None:
        """The same for the games after those in play."""
        if self._batch is not None:
            self._generator = generator
            self._batch.reseed(int(generator.integers(MAX_SEED)))

    def restart(self, rows: Ints) -> None:
        """Give up the games of these lanes."""
        self.batch.restart(rows)
        self._seat_anew(rows)
        self._play_others(rows, self._blank(), np.zeros(self.size, np.bool_))

    def step(self, actions: ArrayLike, waiting: Bools | None = None) -> Transition:
        """Play the learners' actions, except in `waiting` lanes, and then everyone else's."""
        rows = np.arange(self.size) if waiting is None else np.flatnonzero(~waiting)
        moves = as_int_vector("actions", actions, self.size)[rows]
        transition = self._blank()
        if self._on_illegal == "fallback":
            self._fall_back(rows, moves, transition)
        owed = np.zeros(self.size, np.bool_)
        owed[rows] = True
        self._settle(self.batch.step(moves, rows), transition, owed)
        self._play_others(rows, transition, owed)
        return transition

    def render(self, mode: str | None) -> tuple[Any, ...]:
        """Each lane's table as its learner sees it."""
        return tuple(
            render_in_mode(mode, self.batch, *at) for at in enumerate(self.batch.to_act.tolist())
        )

    def _fall_back(self, rows: Ints, moves: Ints, transition: Transition) -> None:
        """Replace illegal moves by the first legal one. Numbers that are no action still raise."""
        masks = self.batch.masks
        if first_illegal(masks, rows, moves) >= 0:
            valid = (moves >= 0) & (moves < masks.shape[1])
            illegal = valid & (masks[rows, moves * valid] == 0)
            moves[illegal] = masks[rows[illegal]].argmax(axis=1)
            transition.illegal[rows[illegal]] = True

    def _play_others(self, rows: Ints, transition: Transition, owed: Bools) -> None:
        batch = self.batch
        unseen = 0
        while True:
            players = self._seated[rows, batch.to_act[rows]]
            rows, players = rows[players != LEARNER], players[players != LEARNER]
            if len(rows) == 0:
                return
            result = batch.play(self.seating.agents, players, rows)
            unseen += self._settle(result, transition, owed)
            if unseen > MAX_GAMES_WITHOUT_DECISION * self.size:
                raise no_decision_error()

    def _settle(self, result: StepResult, transition: Transition, owed: Bools) -> int:
        """Pay the learners whose games ended, and count the games that no learner played in."""
        if len(result.rows) == 0:
            return 0
        played = np.flatnonzero(owed[result.rows])
        rows = result.rows[played]
        seats = self._seated[rows].argmin(axis=1)
        won = result.win_shares[played].any(axis=1)
        transition.rewards[rows] = step_result.rewards_from_win_shares(result.win_shares)[
            played, seats
        ]
        transition.win_shares[rows] = result.win_shares[played, seats]
        transition.terminated[rows], transition.truncated[rows] = True, ~won
        views = result.final_observations[played, seats]
        transition.final_observations.update(zip(rows.tolist(), views, strict=True))
        owed[rows] = False
        self._seat_anew(result.rows)
        return len(result.rows) - len(rows)

    def _seat_anew(self, rows: Ints) -> None:
        self._seated[rows] = self.seating.draw(self._generator, len(rows))
        if self.lane_rngs:
            deals = {}
            for row in filter(self.lane_rngs.__contains__, rows.tolist()):
                deals[row] = random_deal(self.lane_rngs[row])
                self._seated[row] = self.seating.draw(self.lane_rngs[row], 1)[0]
            self.batch.restart(list(deals), list(deals.values()))

    def _blank(self) -> Transition:
        terminated, truncated, illegal = np.zeros((3, self.size), np.bool_)
        rewards, shares = np.zeros(self.size, np.float32), np.zeros(self.size)
        return Transition(rewards, terminated, truncated, illegal, shares, {})
