"""`expert:N`: one regularised update of the policy, from rollouts in likely worlds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mutant_agents.expert import belief
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.rollouts import roll_out
from mutant_agents.expert.worlds import views
from mutant_agents.networks.agent import NetworkAgent
from mutant_agents.search.sampler import check_possible, sample_states
from mutant_env import Agent, Context, RecurrentAgent, Rules
from mutant_env.arrays import Doubles, Events, Floats, Ints, Masks, Records
from mutant_env.deals import MAX_SEED
from mutant_env.errors import check_integer
from mutant_env.mutants.constants import PUSH
from mutant_env.mutants.layout import observation_fields
from mutant_env.mutants.moves import KIND_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.observation.history import EVENT_FIELDS
from mutant_env.mutants.state import SEAT, STATE

_WORLDS = 256
# Enough for all that happens between two of a seat's choices, and some of what came before.
_EVENTS_A_SEAT = 24
# Rollouts are played this many at a time, which bounds their memory.
_AT_ONCE = 8192


class ExpertSearch(RecurrentAgent):
    """Its memory holds its worlds. Asked through `act`, it has no history to weigh them by.

    It expects the other seats to play like `others`, and itself to go on like `own`.
    """

    rules: Rules
    # A move's odds grow by e for a gain of one over this, once the rollouts are many.
    step_size = 60.0
    # Moves that the policy plays less often are not tried.
    least_chance = 0.002
    # How far a rollout looks.
    rounds = 1
    # So many worlds are drawn anew for each move, since the others may play unlike its model.
    fresh_worlds = 16

    def __init__(
        self,
        judge: ExpertAgent,
        rollouts: int,
        seed: int = 0,
        own: NetworkAgent | None = None,
        others: Agent | None = None,
    ) -> None:
        super().__init__(judge.rules, seed)
        self.rollouts = check_integer("the rollouts", rollouts, 1, 10**7)
        self._judge, self._own, self._others = judge, own or judge, others or judge
        players = self.rules.players
        self.history = _EVENTS_A_SEAT * players
        # Only the seats in play are stored.
        self._used = STATE.fields["seats"][1] + players * SEAT.itemsize  # type: ignore[index]
        self._memory = np.dtype(
            [
                ("events", np.int8, (self.history, len(EVENT_FIELDS))),
                ("worlds", np.uint8, (_WORLDS, self._used)),
            ]
        )

    def blank_memory(self) -> NDArray[Any]:
        return np.zeros((), self._memory)

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        check_possible(self.rules, observations, masks)
        actions = np.empty(len(masks), np.int64)
        for row, observation in enumerate(observations):
            generator = np.random.default_rng(seeds[row : row + 1].view(np.uint64))
            worlds = sample_states(self.rules, observation, _WORLDS, generator)
            actions[row] = self._decide(worlds, observation, masks[row], generator)
        return actions

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        actions = np.empty(len(masks), np.int64)
        for row, observation in enumerate(observations):
            generator = np.random.default_rng(seeds[row])
            worlds = self.worlds(context, row, observation, generator)
            actions[row] = self._decide(worlds, observation, masks[row], generator)
        return actions

    def worlds(
        self, context: Context, row: int, observation: Floats, generator: np.random.Generator
    ) -> Records:
        """Bring a row's memory up to date, and return its worlds."""
        assert context.history is not None
        seat, events, memory = int(context.seats[row]), context.history[row], context.memory[row]
        if context.starts[row]:
            states, new = belief.dealt(
                self.rules, seat, events[events[:, 0] > 0], _WORLDS, generator
            )
        else:
            states, new = np.zeros(_WORLDS, STATE), _since(memory["events"], events)
            _bytes(states)[:, : self._used] = memory["worlds"]
        states = belief.follow(self.rules, seat, new, states, self._others, generator)
        seen = views(self.rules, states, np.full(len(states), seat))[0]
        states = states[(seen == observation).all(axis=1)]
        if len(states) == 0:  # All were ruled out, or the game began at a position.
            states = sample_states(self.rules, observation, _WORLDS, generator)
        states = states[generator.permutation(_WORLDS) % len(states)]
        if self.fresh_worlds:
            places = generator.choice(_WORLDS, self.fresh_worlds, replace=False)
            states[places] = sample_states(self.rules, observation, len(places), generator)
        memory["events"], memory["worlds"] = events, _bytes(states)[:, : self._used]
        return states

    def _decide(
        self, worlds: Records, observation: Floats, mask: Masks, generator: np.random.Generator
    ) -> int:
        policy = self._prior(observation, mask).astype(np.float64)
        twins = canonical_actions(observation, mask)
        chances = np.bincount(twins, policy, len(policy))
        moves = np.argsort(-chances, kind="stable")[: self.rollouts]
        moves = moves[chances[moves] > min(self.least_chance, chances.max() / 2)]
        gains = np.zeros(len(policy))
        if len(moves) > 1:
            count = self.rollouts // len(moves)
            worth = self._worth(worlds, count, moves, generator)
            # Few rollouts show mostly luck, so they earn a smaller step.
            step = self.step_size * count / (count + 32)
            gains[moves] = step * (worth - worth @ chances[moves] / chances[moves].sum())
        policy *= np.exp(gains[twins] - gains.max())
        return int(generator.choice(len(policy), p=policy / policy.sum()))

    def _prior(self, observation: Floats, mask: Masks) -> Floats:
        return np.asarray(self._own.probabilities(observation[None], mask[None])[0])

    def _worth(
        self, worlds: Records, count: int, moves: Ints, generator: np.random.Generator
    ) -> Doubles:
        chances = np.zeros((len(moves), self.rules.side_count))
        for part in np.array_split(np.arange(count), 1 + count * len(moves) // _AT_ONCE):
            luck = generator.integers(MAX_SEED, size=len(part))
            players = self._own, self._others, self._judge
            chances += roll_out(worlds[part % len(worlds)], luck, moves, *players, self.rounds).sum(
                axis=0
            )
        return self._utility(chances / count, self.rules.sides[worlds["to_act"][0]])

    def _utility(self, chances: Doubles, side: int) -> Doubles:
        return chances[:, side]


def _since(before: Events, now: Events) -> Events:
    """The events that have come into the window. If too many have, this is all of it."""
    for count in range(1, len(now)):
        if (before[count:] == now[:-count]).all():
            return now[-count:]
    return now


def canonical_actions(observation: Floats, mask: Masks) -> Ints:
    """For each action, the first that pushes the same card at a wall of the same seat and look."""
    twins = np.arange(len(mask))
    for push in np.flatnonzero(mask & (KIND_OF[: len(mask)] == PUSH)):
        faces = observation_fields(observation)["face"][OFFSET_OF[push]]
        first = push - SLOT_OF[push]
        alike = (faces == faces[SLOT_OF[push]]).all(axis=1) & (mask[first : first + len(faces)] > 0)
        twins[push] = first + alike.argmax()
    return twins


def _bytes(states: Records) -> NDArray[np.uint8]:
    return states.view(np.uint8).reshape(len(states), STATE.itemsize)
