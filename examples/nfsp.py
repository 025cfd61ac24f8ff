"""Neural Fictitious Self-Play (NFSP), written as a learner for `mutant train`.

Heinrich and Silver (2016), "Deep Reinforcement Learning from Self-Play in Imperfect-Information
Games". A Q-network learns a best response to the other seats by DQN. A second network learns by
imitation the average of all those best responses so far, and that average policy is the agent.

Unlike in the paper, the seats share their networks, the optimizer is Adam, and the exploration and
the learning rates fall in a straight line to zero. Needs `[train]`.

    mutant train examples/nfsp.yaml
"""

import copy
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from mutant_agents import mlp_agent
from mutant_env import Agent, Batch, Rules


class Decisions(NamedTuple):
    """What seats saw and did. Each tensor has a row for every decision."""

    observations: Tensor
    masks: Tensor
    actions: Tensor


class Transitions(NamedTuple):
    """Decisions, each with what followed up to the same seat's next decision or the game's end."""

    observations: Tensor
    actions: Tensor
    rewards: Tensor
    next_observations: Tensor
    next_masks: Tensor
    ended: Tensor


class ReplayBuffer:
    """Keeps the latest rows that it was given."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.rows_seen = 0
        self.columns: list[Tensor] = []

    def add(self, rows: tuple[Tensor, ...]) -> None:
        """Add rows, which come as one tensor for each column."""
        if not self.columns:
            self.columns = [column.new_empty(self.capacity, *column.shape[1:]) for column in rows]
        numbers = self.rows_seen + torch.arange(len(rows[0]))
        self.rows_seen += len(numbers)
        slots = self.slots(numbers)
        kept = slots < self.capacity
        for stored, column in zip(self.columns, rows, strict=True):
            stored[slots[kept]] = column[kept]

    def slots(self, numbers: Tensor) -> Tensor:
        """Return where to store the rows with these running numbers. Past the end is nowhere."""
        return numbers % self.capacity

    def sample(self, size: int) -> list[Tensor]:
        """Draw rows uniformly, with replacement."""
        rows = torch.randint(min(self.rows_seen, self.capacity), (size,))
        return [column.index_select(0, rows) for column in self.columns]


class Reservoir(ReplayBuffer):
    """Keeps a uniform sample of all rows ever, by Vitter's (1985) Algorithm R."""

    def slots(self, numbers: Tensor) -> Tensor:
        """Fill the reservoir, and then keep row n with probability capacity / (n + 1)."""
        drawn = (torch.rand(len(numbers), dtype=torch.float64) * (numbers + 1)).long()
        return torch.where(numbers < self.capacity, numbers, drawn)


class TransitionCollector:
    """Follows each seat of each game from one of its decisions to its next.

    Other seats act in between, and a seat's reward can come on another's turn.
    """

    def __init__(self, batch: Batch, replay: ReplayBuffer) -> None:
        lanes_and_seats = batch.size, batch.rules.players
        self.replay = replay
        self.waiting = torch.zeros(lanes_and_seats, dtype=torch.bool)
        self.observations = torch.zeros(*lanes_and_seats, batch.observations.shape[1])
        self.actions = torch.zeros(lanes_and_seats, dtype=torch.long)

    def add_step(self, seats: Tensor, decisions: Decisions, rewards: Tensor, ended: Tensor) -> None:
        """Take in a step of every lane. Rewards, with shape (lanes, seats), come only at an end."""
        lanes = torch.arange(len(seats))
        # These seats decide again, which completes their earlier transitions.
        again = lanes[self.waiting[lanes, seats]]
        self._store(again, seats[again], torch.zeros(len(again)), decisions, ended=False)
        self.waiting[lanes, seats] = True
        self.observations[lanes, seats] = decisions.observations
        self.actions[lanes, seats] = decisions.actions
        # The end of a game completes the transitions of all its seats.
        lanes, seats = (self.waiting & ended[:, None]).nonzero(as_tuple=True)
        self._store(lanes, seats, rewards[lanes, seats], decisions, ended=True)
        self.waiting[ended] = False

    def _store(
        self, lanes: Tensor, seats: Tensor, rewards: Tensor, following: Decisions, ended: bool
    ) -> None:
        transitions = Transitions(
            self.observations[lanes, seats],
            self.actions[lanes, seats],
            rewards,
            following.observations[lanes],
            following.masks[lanes],
            torch.full(rewards.shape, ended),
        )
        self.replay.add(transitions)


def make_mlp(rules: Rules, width: int) -> nn.Sequential:
    """Make a network from an observation to a number for each action."""
    inputs = rules.observation_space().shape[0]
    return nn.Sequential(
        nn.Linear(inputs, width),
        nn.ReLU(),
        nn.Linear(width, width),
        nn.ReLU(),
        nn.Linear(width, rules.action_count),
    )


def masked(outputs: Tensor, masks: Tensor) -> Tensor:
    """Give illegal actions a value that no maximum or softmax picks."""
    return torch.where(masks, outputs, -1e9)


def sample(logits: Tensor) -> Tensor:
    """Draw an action from the softmax of each row."""
    cumulative = logits.softmax(-1).cumsum(-1)
    uniform = 1 - torch.rand(len(logits), 1)
    return torch.searchsorted(cumulative, uniform * cumulative[:, -1:])[:, 0]


@torch.no_grad()
def decide(
    batch: Batch, responds: Tensor, q_network: nn.Module, policy: nn.Module, epsilon: float
) -> Decisions:
    """Play the ε-greedy best response in the lanes that `responds` marks, and else the average."""
    # Copied, since the batch overwrites its own arrays at each step.
    observations = torch.tensor(batch.observations)
    masks = torch.tensor(batch.masks, dtype=torch.bool)
    logits = policy(observations)
    logits[responds] = 0  # Exploration is uniform.
    actions = sample(masked(logits, masks))
    greedy = responds & (torch.rand(batch.size) >= epsilon)
    actions[greedy] = masked(q_network(observations[greedy]), masks[greedy]).argmax(-1)
    return Decisions(observations, masks, actions)


def dqn_loss(
    q_network: nn.Module, target_network: nn.Module, minibatch: Transitions, gamma: float
) -> Tensor:
    """Compute the squared TD error of Mnih et al. (2015)."""
    with torch.no_grad():
        next_values = masked(target_network(minibatch.next_observations), minibatch.next_masks)
        targets = minibatch.rewards + torch.where(minibatch.ended, 0, gamma * next_values.amax(-1))
    values = q_network(minibatch.observations).gather(-1, minibatch.actions[:, None])[:, 0]
    return nn.functional.mse_loss(values, targets)


def imitation_loss(policy: nn.Module, minibatch: Decisions) -> Tensor:
    """Compute the cross-entropy of the average policy on the best responses' decisions."""
    logits = masked(policy(minibatch.observations), minibatch.masks)
    return nn.functional.cross_entropy(logits, minibatch.actions)


def train(
    rules: Rules,
    seed: int,
    steps: int,
    report: Callable[..., None],
    *,
    anticipatory: float = 0.1,
    exploration: float = 0.06,
    learning_rate: float = 0.002,
    width: int = 64,
    lanes: int = 1024,
    minibatch: int = 256,
    replay_capacity: int = 100_000,
    reservoir_capacity: int = 400_000,
    target_interval: int = 20,
    gamma: float = 1.0,
) -> Agent:
    """Train by NFSP, and return the average policy.

    Args:
        rules: The rules to play.
        seed: The seed of the deals and of torch.
        steps: How many decisions to train for, by all seats together and without forced passes.
        report: Takes the steps so far, the agent and any figures for TensorBoard.
        anticipatory: The paper's η: the share of games in which a seat plays its best response.
        exploration: The best response's ε at the start.
        learning_rate: Adam's learning rate at the start.
        width: The width of both hidden layers, in both networks.
        lanes: How many games are played side by side. An update follows each step of them all.
        minibatch: How many samples each network gets in an update.
        replay_capacity: How many transitions are kept for the Q-network.
        reservoir_capacity: How many of the best responses' decisions are kept for the average.
        target_interval: How many updates pass before the target network is refreshed.
        gamma: The discount from one of a seat's decisions to its next.
    """
    torch.manual_seed(seed)
    batch = Batch(rules, lanes, seed, skip_forced=True)
    q_network, policy = make_mlp(rules, width), make_mlp(rules, width)
    target_network = copy.deepcopy(q_network)
    optimizer = torch.optim.Adam([*q_network.parameters(), *policy.parameters()], fused=True)
    replay, reservoir = ReplayBuffer(replay_capacity), Reservoir(reservoir_capacity)
    collector = TransitionCollector(batch, replay)
    # A seat keeps to one of its two policies for a whole game.
    plays_response = torch.rand(lanes, rules.players) < anticipatory

    for update, steps_so_far in enumerate(range(0, steps, lanes)):
        remaining = 1 - steps_so_far / steps
        if update % 50 == 0:
            report(steps_so_far, mlp_agent(rules, policy))

        seats = torch.tensor(batch.to_act, dtype=torch.long)
        responds = plays_response[torch.arange(lanes), seats]
        decisions = decide(batch, responds, q_network, policy, remaining * exploration)
        result = batch.step(decisions.actions.numpy())
        ended = torch.tensor(result.terminated)
        collector.add_step(seats, decisions, torch.tensor(result.rewards), ended)
        reservoir.add(Decisions(*(column[responds] for column in decisions)))
        plays_response[ended] = torch.rand(len(result.rows), rules.players) < anticipatory

        if min(replay.rows_seen, reservoir.rows_seen) >= minibatch:
            transitions = Transitions(*replay.sample(minibatch))
            loss = dqn_loss(q_network, target_network, transitions, gamma)
            loss += imitation_loss(policy, Decisions(*reservoir.sample(minibatch)))
            optimizer.param_groups[0]["lr"] = remaining * learning_rate
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
        if update % target_interval == 0:
            target_network.load_state_dict(q_network.state_dict())
    return mlp_agent(rules, policy)
