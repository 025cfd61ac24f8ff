"""Reading any kind of agent's policy in every information state of a small game.

An agent that gives its probabilities is read exactly, and any other is sampled. One with a memory
is led down the tree of its own decisions, and its memory is copied wherever that tree branches. A
sampled memory goes on only below the action that it chose. So the counts estimate the behaviour
strategy that is equivalent to the agent, even if its memory holds its own random draws. See Kuhn
(1953), "Extensive games and the problem of information".
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mutant_agents.networks.agent import checked_policy
from mutant_agents.tabular import TabularAgent
from mutant_env import Agent, Context, InputError, RandomAgent, RecurrentAgent
from mutant_env.agent_api.player import GameSession, PlayerAgent
from mutant_env.arrays import Doubles, Floats, Ints, Masks, as_int_vector
from mutant_env.deals import MAX_SEED, random_deal
from mutant_env.mutants.constants import NONE
from mutant_env.mutants.extensive.decisions import decision_nodes, decisions_of
from mutant_env.mutants.extensive.nodes import NodeGame
from mutant_env.mutants.extensive.sequence_form import EMPTY, sequence_form
from mutant_env.mutants.extensive.tree import Tree

# How often an agent that gives no probabilities is sampled. A `Player` is asked one call at a time.
SAMPLES = 256
PLAYER_SAMPLES = 32
_BATCH_SIZE = 2**14

# Asks a recurrent agent about a batch, and returns an array with an entry for each row.
_Ask = Callable[[Context, Floats, Masks], NDArray[Any]]


class NoPolicyError(InputError):
    """An agent's action probabilities cannot be read in every information state."""


class Samples(NamedTuple):
    """How often a sampled agent played each sequence.

    Attributes:
        counts: The counts in two independent halves of the samples, with shape (2, sequences).
        size: The number of samples in both halves together.
    """

    counts: Doubles
    size: int


def exact_policy(agent: Agent, name: str, tree: Tree) -> Doubles | None:
    """Return an agent's policy in sequence form, or None if it gives no probabilities.

    Raises:
        InputError: If its probabilities are no distribution over the legal actions.
    """
    form = sequence_form(tree)
    if type(agent) is RandomAgent or not tree.info_sets:
        return form.normalized(np.zeros(form.size))
    if isinstance(agent, TabularAgent):
        return form.policy(
            [agent.look_up(text, seat, actions) for seat, text, actions, _ in tree.info_sets]
        )
    if isinstance(agent, PlayerAgent):
        read_strategy = getattr(agent.make(0), "strategy_in", None)
        return form.policy(read_strategy(tree)) if read_strategy else None
    if isinstance(agent, RecurrentAgent):
        return _recurrent_policy(agent, name, tree) if hasattr(agent, "probabilities_in") else None
    if not hasattr(agent, "probabilities"):
        return None
    decisions = decisions_of(tree)
    answer = agent.probabilities(decisions.observations.copy(), decisions.masks.copy())
    return _by_sequence(checked_policy(answer, decisions.masks, f"agent '{name}'"), tree)


def sample_policy(
    agent: Agent, name: str, tree: Tree, size: int | None, rng: np.random.Generator
) -> Samples:
    """Count the actions of an agent that gives no probabilities, over `size` samples.

    Raises:
        InputError: If it plays an illegal action.
        NoPolicyError: If it is a `Player` that cannot be copied.
    """
    if isinstance(agent, PlayerAgent):
        size = size or PLAYER_SAMPLES
        return Samples(_sample_player(agent, name, tree, size, rng), size)
    size = size or SAMPLES
    if isinstance(agent, RecurrentAgent):
        counts = np.zeros((2, sequence_form(tree).size))
        for sample in range(size):
            counts[sample % 2, _sample_recurrent(agent, name, tree, rng)] += 1
        return Samples(counts, size)
    return Samples(_sample_memoryless(agent, name, tree, size, rng), size)


def _by_sequence(by_observation: Doubles, tree: Tree) -> Doubles:
    """Turn a number for each distinct observation and action into one for each sequence."""
    form, decisions = sequence_form(tree), decisions_of(tree)
    rows = np.repeat(decisions.rows[decisions.by_info_set[:, -1]], form.widths)
    return np.append(1.0, by_observation[rows, form.actions[1:]])


def _legal_actions(answer: Any, masks: Masks, name: str) -> Ints:
    """Return an agent's answer as actions, or raise `InputError` unless all are legal."""
    actions = as_int_vector("an agent's actions", answer, len(masks))
    in_range = np.all((actions >= 0) & (actions < masks.shape[1]))
    if not (in_range and masks[np.arange(len(masks)), actions].all()):
        raise InputError(f"agent '{name}' does not give all of its probability to legal actions")
    return actions


def _sample_memoryless(
    agent: Agent, name: str, tree: Tree, size: int, rng: np.random.Generator
) -> Doubles:
    """Ask `size` times about each distinct observation."""
    observations, masks = decisions_of(tree).observations, decisions_of(tree).masks
    counts = np.zeros((2, *masks.shape))
    for start in range(0, len(masks) * size, _BATCH_SIZE):
        rows, samples = divmod(np.arange(start, min(start + _BATCH_SIZE, len(masks) * size)), size)
        answer = agent.act(observations[rows], masks[rows], rng.integers(MAX_SEED, size=len(rows)))
        np.add.at(counts, (samples % 2, rows, _legal_actions(answer, masks[rows], name)), 1)
    return np.array([_by_sequence(half, tree) for half in counts])


def _recurrent_policy(agent: Any, name: str, tree: Tree) -> Doubles:
    """Read the probabilities in every information set, each with the memory that leads there."""

    def ask(context: Context, observations: Floats, masks: Masks) -> Doubles:
        answer = agent.probabilities_in(context, observations, masks.copy())
        return checked_policy(answer, masks, f"agent '{name}'")

    form, decisions = sequence_form(tree), decisions_of(tree)
    policy = np.ones(form.size)
    # For each sequence, the row of `memory` that the agent has after it.
    memory_rows = np.zeros(form.size, np.int64)
    for seat, levels in enumerate(form.levels):
        memory = np.asarray(agent.blank_memory())[None]
        for level in levels:
            # With equal observations together, a network can encode each of them just once.
            order = np.argsort(decisions.rows[decisions.by_info_set[level.info_sets, -1]])
            memory = memory[memory_rows[level.parents[order]]]
            probabilities = _ask_recurrent(agent, ask, tree, seat, level.info_sets[order], memory)
            rows = memory_rows[level.sequences] = np.repeat(np.argsort(order), level.widths)
            policy[level.sequences] = probabilities[rows, form.actions[level.sequences]]
    return policy


def _sample_recurrent(
    agent: RecurrentAgent, name: str, tree: Tree, rng: np.random.Generator
) -> Ints:
    """Sample one pure strategy, and return the sequences that it plays."""

    def ask(context: Context, observations: Floats, masks: Masks) -> Ints:
        seeds = rng.integers(MAX_SEED, size=len(masks))
        answer = agent.choose_in(context, observations, masks.copy(), seeds)
        return _legal_actions(answer, masks, name)

    form, decisions = sequence_form(tree), decisions_of(tree)
    # For each sequence that is played, the row of `memory` that the agent has after it.
    memory_rows = np.full(form.size, NONE)
    memory_rows[EMPTY] = 0
    for seat, levels in enumerate(form.levels):
        memory = np.asarray(agent.blank_memory())[None]
        for level in levels:
            info_sets = level.info_sets[memory_rows[level.parents] != NONE]
            if not len(info_sets):
                break
            memory = memory[memory_rows[form.parents[info_sets]]]
            actions = _ask_recurrent(agent, ask, tree, seat, info_sets, memory)
            masks = decisions.masks[decisions.rows[decisions.by_info_set[info_sets, -1]]]
            places = (masks * (np.arange(masks.shape[1]) < actions[:, None])).sum(axis=1)
            memory_rows[form.starts[info_sets] + places] = np.arange(len(info_sets))
    return np.flatnonzero(memory_rows != NONE)


def _ask_recurrent(
    agent: RecurrentAgent, ask: _Ask, tree: Tree, seat: int, info_sets: Ints, memory: NDArray[Any]
) -> NDArray[Any]:
    """Ask for the forced decisions before each information set, and then for the set itself.

    This updates `memory`, which has a row for each set, and returns the answers for the sets.
    """
    decisions = decisions_of(tree)
    history_length = agent.requested_history_length()
    starts = sequence_form(tree).parents[info_sets] == EMPTY
    for column in decisions.by_info_set[info_sets].T:
        asked = np.flatnonzero(column != NONE)
        answers = []
        for first in range(0, len(asked), _BATCH_SIZE):
            games = asked[first : first + _BATCH_SIZE]
            history = None
            if history_length:
                history = decisions.latest_events(column[games], history_length)
            seats = np.full(len(games), seat)
            context = Context(info_sets[games], seats, starts[games], memory[games], history)
            rows = decisions.rows[column[games]]
            answers.append(ask(context, decisions.observations[rows], decisions.masks[rows]))
            memory[games] = context.memory
        starts[asked] = False
    return np.concatenate(answers)


def _sample_player(
    agent: PlayerAgent, name: str, tree: Tree, size: int, rng: np.random.Generator
) -> Doubles:
    """Lead `size` instances of a `Player` down the tree, and copy each wherever it branches."""
    form = sequence_form(tree)
    counts = np.zeros((2, form.size))
    # The samples that have played each sequence, each with its half and its player's state.
    reached: defaultdict[int, list[tuple[int, GameSession | None]]] = defaultdict(list)
    reached[EMPTY] = [(sample % 2, None) for sample in range(size)]
    continued = set(form.parents.tolist())
    for index, nodes in enumerate(decision_nodes(tree)):
        samples = reached.get(int(form.parents[index]), [])
        games = [NodeGame.from_node(node) for node in nodes] if samples else []
        for half, earlier in samples:
            session = GameSession(tree.rules, games[0], random_deal(rng))
            if earlier:
                _copy_players(earlier, session, name)
            for game in games:
                session.game = game
                action = session.ask(agent)
            sequence = int(form.starts[index]) + tree.info_sets[index].actions.index(action)
            counts[half, sequence] += 1
            if sequence in continued:
                reached[sequence].append((half, session))
    return counts


def _copy_players(source: GameSession, target: GameSession, name: str) -> None:
    try:
        target.copy_players_from(source)
    except Exception as error:  # A user's object can fail to be copied in any way.
        raise NoPolicyError(
            f"{name} cannot be copied with its memory ({error}), so its policy cannot be read"
        ) from error
