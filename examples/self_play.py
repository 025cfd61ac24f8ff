"""PPO by self-play on `Batch`, with masks and a central critic, and then a tournament.

One policy plays every seat, and sees only that seat's observation. The critic sees the whole state,
and gives a value for every seat. It is used in training only. Needs `[train]`.

Run it as a script, or as a learner, whose `settings` are the fields of `Config`:

    python examples/self_play.py
    mutant experiment baselines-miniature --with learner=examples/self_play.py
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from mutant_env import Batch, CheckedAgent, Floats, Ints, Masks, Rules
from mutant_experiments import Standings, tournament


@dataclass(frozen=True)
class Config:
    """The rules, the hyperparameters, and the tournament that follows the training."""

    rules: Rules = field(default_factory=Rules)
    seed: int = 0
    # Decisions by all seats together, without forced passes.
    steps: int = 4_000_000
    # Games played side by side, and the steps in each between updates.
    lanes: int = 1024
    rollout_steps: int = 16
    minibatch: int = 1024
    epochs: int = 1
    policy_width: int = 128
    critic_width: int = 64
    # It falls to nothing, in a straight line.
    learning_rate: float = 0.002
    # The weight of the entropy bonus falls by equal ratios.
    entropy: float = 0.03
    final_entropy: float = 0.005
    gamma: float = 1.0
    gae_lambda: float = 0.8
    clip_range: float = 0.2
    # The weight of a KL term toward a moving average of the policy's weights, and how far that
    # average moves after each update. Without it, self-play circles an equilibrium.
    kl_to_average: float = 0.0
    average_rate: float = 0.02
    # For the script only: torch's threads, and the tournament at the end.
    threads: int = 1
    opponents: tuple[str, ...] = ("builder", "heuristic")
    games: int = 30_000


class Rollout(NamedTuple):
    """The training samples of one rollout. Each tensor has a row for every decision."""

    observations: Tensor
    masks: Tensor
    states: Tensor
    actions: Tensor
    log_probabilities: Tensor
    # Of the seat that acted.
    advantages: Tensor
    # A column for every seat.
    returns: Tensor


def make_mlp(inputs: int, width: int, outputs: int) -> nn.Module:
    """Make a network with two hidden layers, whose outputs start at zero."""
    last = nn.Linear(width, outputs)
    # Every legal move starts equally likely, and every value at zero.
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), last
    )


def log_policy(policy: nn.Module, observations: Tensor, masks: Tensor) -> Tensor:
    """Return the log-probability of each action, with shape (rows, actions)."""
    # Not minus infinity, which would make the entropy NaN.
    return torch.where(masks, policy(observations), -1e9).log_softmax(-1)


def sample(log_probabilities: Tensor, seeds: Ints) -> Tensor:
    """Sample each row's action by its seed, so that a game is the same however it is batched."""
    cumulative = log_probabilities.softmax(-1).cumsum(-1)
    uniform = (torch.tensor(seeds % 2**24) + 1) / 2**24
    return torch.searchsorted(cumulative, uniform[:, None] * cumulative[:, -1:])[:, 0]


def estimate_advantages(
    rewards: Tensor, values: Tensor, ended: Tensor, seats: Tensor, gamma: float, gae_lambda: float
) -> tuple[Tensor, Tensor]:
    """Compute the advantage of the seat that acted, and every seat's return, by GAE.

    Each seat is followed through all the steps, whoever acts. So a reward on another's turn reaches
    it, and nothing assumes that seats take turns, as flipping a sign at each step would. See
    Schulman et al. (2016), "High-Dimensional Continuous Control Using Generalized Advantage
    Estimation".

    Args:
        rewards: (steps, lanes, seats).
        values: (steps + 1, lanes, seats).
        ended: (steps, lanes). Whether the step ended the lane's game.
        seats: (steps, lanes). The seat that acted.
        gamma: The discount factor.
        gae_lambda: GAE's λ.

    Returns:
        The advantages (steps, lanes), and the returns (steps, lanes, seats).
    """
    advantages = torch.empty_like(rewards)
    gae = torch.zeros_like(rewards[0])
    for step in reversed(range(len(rewards))):
        # After an end, the lane already holds its next game.
        discount = gamma * ~ended[step, :, None]
        td_error = rewards[step] + discount * values[step + 1] - values[step]
        gae = td_error + discount * gae_lambda * gae
        advantages[step] = gae
    return advantages.gather(-1, seats[..., None])[..., 0], advantages + values[:-1]


@torch.no_grad()
def collect_rollout(batch: Batch, policy: nn.Module, critic: nn.Module, config: Config) -> Rollout:
    """Play `rollout_steps` steps in every lane, with the policy in all seats."""
    steps = []
    for _ in range(config.rollout_steps):
        # Copied, since the batch overwrites its own arrays at each step.
        observations, seats = torch.tensor(batch.observations), torch.tensor(batch.to_act)
        masks = torch.tensor(batch.masks, dtype=torch.bool)
        states = torch.from_numpy(batch.states())
        log_probabilities = log_policy(policy, observations, masks)
        actions = sample(log_probabilities, batch.seeds())
        action_log_probabilities = log_probabilities.gather(-1, actions[:, None])[:, 0]
        result = batch.step(actions.numpy())
        # The game's own rewards. A penalty for unfinished games would move its equilibrium.
        rewards = torch.tensor(result.rewards)
        ended = torch.tensor(result.terminated)
        steps.append(
            (
                observations,
                masks,
                states,
                actions,
                action_log_probabilities,
                seats,
                critic(states),
                rewards,
                ended,
            )
        )
    *decisions, seats, values, rewards, ended = map(torch.stack, zip(*steps, strict=True))
    values = torch.cat([values, critic(torch.from_numpy(batch.states()))[None]])
    targets = estimate_advantages(rewards, values, ended, seats, config.gamma, config.gae_lambda)
    return Rollout(*(column.flatten(0, 1) for column in (*decisions, *targets)))


def ppo_loss(
    policy: nn.Module,
    critic: nn.Module,
    average: nn.Module,
    minibatch: Rollout,
    config: Config,
    entropy_weight: float,
) -> Tensor:
    """Compute the loss of Schulman et al. (2017), "Proximal Policy Optimization Algorithms"."""
    log_probabilities = log_policy(policy, minibatch.observations, minibatch.masks)
    action_log_probabilities = log_probabilities.gather(-1, minibatch.actions[:, None])[:, 0]
    ratios = (action_log_probabilities - minibatch.log_probabilities).exp()
    advantages = (minibatch.advantages - minibatch.advantages.mean()) / (
        minibatch.advantages.std() + 1e-8
    )
    surrogate = torch.min(
        ratios * advantages, ratios.clamp(1 - config.clip_range, 1 + config.clip_range) * advantages
    )
    probabilities = log_probabilities.softmax(-1)
    entropy = -(probabilities * log_probabilities).sum(-1)
    critic_loss = nn.functional.mse_loss(critic(minibatch.states), minibatch.returns)
    loss = critic_loss - (surrogate + entropy_weight * entropy).mean()
    if config.kl_to_average:
        reference = log_policy(average, minibatch.observations, minibatch.masks)
        kl_divergence = (probabilities * (log_probabilities - reference)).sum(-1)
        loss = loss + config.kl_to_average * kl_divergence.mean()
    return loss


class PolicyAgent(CheckedAgent):
    """The policy as an agent for tournaments. It has no critic, and never sees the state."""

    def __init__(self, rules: Rules, policy: nn.Module) -> None:
        super().__init__(rules)
        self.policy = policy

    @torch.no_grad()
    def probabilities(self, observations: Floats, masks: Masks) -> Floats:
        """Return the policy itself, from which exploitability is computed exactly."""
        legal = torch.tensor(masks, dtype=torch.bool)
        return log_policy(self.policy, torch.tensor(observations), legal).softmax(-1).numpy()

    @torch.no_grad()
    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Sample an action for each row."""
        legal = torch.tensor(masks, dtype=torch.bool)
        return sample(log_policy(self.policy, torch.tensor(observations), legal), seeds).numpy()


def learn(config: Config, report: Callable[[int, PolicyAgent], None]) -> PolicyAgent:
    """Train a policy and a critic. `report` gets the steps so far and the agent at each update."""
    torch.manual_seed(config.seed)
    rules = config.rules
    batch = Batch(rules, config.lanes, config.seed, skip_forced=True)
    policy = make_mlp(rules.observation_space().shape[0], config.policy_width, rules.action_count)
    critic = make_mlp(rules.state_space().shape[0], config.critic_width, rules.players)
    average = copy.deepcopy(policy).requires_grad_(False)
    optimizer = torch.optim.Adam([*policy.parameters(), *critic.parameters()], fused=True)
    agent = PolicyAgent(rules, policy)
    size = config.lanes * config.rollout_steps
    for steps in range(0, config.steps, size):
        report(steps, agent)
        remaining = 1 - steps / config.steps
        optimizer.param_groups[0]["lr"] = remaining * config.learning_rate
        entropy = config.entropy**remaining * config.final_entropy ** (1 - remaining)
        rollout = collect_rollout(batch, policy, critic, config)
        for _ in range(config.epochs):
            for rows in torch.split(torch.randperm(size), config.minibatch):
                minibatch = Rollout(*(column.index_select(0, rows) for column in rollout))
                optimizer.zero_grad()
                torch.autograd.backward(
                    ppo_loss(policy, critic, average, minibatch, config, entropy)
                )
                optimizer.step()
        for averaged, current in zip(average.parameters(), policy.parameters(), strict=True):
            averaged.lerp_(current.detach(), config.average_rate)
    return agent


def train(
    rules: Rules, seed: int, steps: int, report: Callable[..., None], **settings: Any
) -> PolicyAgent:
    """Train for `mutant train` or `mutant experiment`, which evaluate what is reported."""
    return learn(Config(rules, seed, steps, **settings), report)


def main(config: Config) -> dict[str, Standings]:
    """Train, and then play a tournament against each opponent."""
    torch.set_num_threads(config.threads)
    mine = learn(config, lambda steps, _: print(f"{steps:,} steps", end="\r", flush=True))
    # One opponent at a time, so that each rate is against that opponent alone.
    return {
        name: tournament({"mine": mine, name: name}, config.rules, games=config.games, workers=1)
        for name in config.opponents
    }


if __name__ == "__main__":
    for opponent, standings in main(Config()).items():
        print(f"Against {opponent}:", standings.rates["mine"])
