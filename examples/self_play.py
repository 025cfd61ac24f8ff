"""PPO by self-play on `Batch`, with masks and a central critic, and then a tournament.

One policy plays every seat, and sees only that seat's observation. The critic sees the whole state,
and gives a value for every seat. It is used in training only. Needs `[train]`.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor, nn

from mutant_env import Batch, CheckedAgent, Floats, Ints, Masks, Rules, StepResult
from mutant_experiments import Standings, tournament


@dataclass(frozen=True)
class Config:
    rules: Rules = field(default_factory=Rules)
    seed: int = 0
    # Decisions by all seats together, without forced passes.
    steps: int = 10_000_000
    # Games played side by side, and the steps in each between updates.
    lanes: int = 1024
    rollout_steps: int = 16
    minibatch: int = 1024
    epochs: int = 1
    policy_width: int = 128
    critic_width: int = 64
    # These two fall in a straight line over the run, the first to nothing.
    learning_rate: float = 0.002
    entropy: float = 0.03
    final_entropy: float = 0.005
    gamma: float = 1.0
    gae_lambda: float = 0.8
    clip_range: float = 0.2
    # The game pays 0 if it is cut off, which is more than a loss, so a seat would learn to stall.
    unfinished_reward: float = -1.0
    threads: int = 1
    # The tournament at the end.
    opponents: tuple[str, ...] = ("builder", "heuristic")
    games: int = 30_000


class Rollout(NamedTuple):
    """Each has a row for every decision."""

    observations: Tensor
    masks: Tensor
    states: Tensor
    actions: Tensor
    log_probabilities: Tensor
    # For the seat that acted.
    advantages: Tensor
    # For every seat.
    returns: Tensor


def network(inputs: int, width: int, outputs: int) -> nn.Module:
    last = nn.Linear(width, outputs)
    # Every legal move starts equally likely, and every value at zero.
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), last
    )


def log_policy(policy: nn.Module, observations: Tensor, masks: Tensor) -> Tensor:
    # Not minus infinity, which would make the entropy NaN.
    return torch.where(masks, policy(observations), -1e9).log_softmax(-1)


def sample(log_probabilities: Tensor, seeds: Ints) -> Tensor:
    """Each row's seed picks its action, so a game is the same however it is batched."""
    totals = log_probabilities.softmax(-1).cumsum(-1)
    uniform = (torch.tensor(seeds % 2**24) + 1) / 2**24
    return torch.searchsorted(totals, uniform[:, None] * totals[:, -1:])[:, 0]


def rewards_of(result: StepResult, config: Config) -> Tensor:
    rewards = torch.tensor(result.rewards)
    rewards[torch.tensor(result.truncated)] = config.unfinished_reward
    return rewards


def estimate_advantages(
    rewards: Tensor, values: Tensor, ended: Tensor, seats: Tensor, gamma: float, gae_lambda: float
) -> tuple[Tensor, Tensor]:
    """The advantage of the seat that acted, and every seat's return, by GAE.

    `rewards` and `values` go by step, lane and seat, and `values` has one step more. Each seat is
    followed through all the steps, whoever acts. So a reward on another's turn reaches it, and
    nothing assumes that seats take turns, as flipping a sign at each step would.
    """
    advantages, later = torch.empty_like(rewards), torch.zeros_like(rewards[0])
    for step in reversed(range(len(rewards))):
        # After an end, the lane already holds its next game.
        discount = gamma * ~ended[step, :, None]
        surprise = rewards[step] + discount * values[step + 1] - values[step]
        later = advantages[step] = surprise + discount * gae_lambda * later
    return advantages.gather(-1, seats[..., None])[..., 0], advantages + values[:-1]


@torch.no_grad()
def play(batch: Batch, policy: nn.Module, critic: nn.Module, config: Config) -> Rollout:
    steps = []
    for _ in range(config.rollout_steps):
        # Copied, since the batch overwrites its own arrays at each step.
        observations, seats = torch.tensor(batch.observations), torch.tensor(batch.to_act)
        masks = torch.tensor(batch.masks, dtype=torch.bool)
        states = torch.from_numpy(batch.states())
        log_probabilities = log_policy(policy, observations, masks)
        actions = sample(log_probabilities, batch.seeds())
        chosen = log_probabilities.gather(-1, actions[:, None])[:, 0]
        result = batch.step(actions.numpy())
        rewards = rewards_of(result, config)
        ended = torch.tensor(result.terminated | result.truncated)
        steps.append(
            (observations, masks, states, actions, chosen, seats, critic(states), rewards, ended)
        )
    *decisions, seats, values, rewards, ended = map(torch.stack, zip(*steps, strict=True))
    values = torch.cat([values, critic(torch.from_numpy(batch.states()))[None]])
    targets = estimate_advantages(rewards, values, ended, seats, config.gamma, config.gae_lambda)
    return Rollout(*(each.flatten(0, 1) for each in (*decisions, *targets)))


def ppo_loss(
    policy: nn.Module, critic: nn.Module, seen: Rollout, clip_range: float, entropy_weight: float
) -> Tensor:
    log_probabilities = log_policy(policy, seen.observations, seen.masks)
    chosen = log_probabilities.gather(-1, seen.actions[:, None])[:, 0]
    ratios = (chosen - seen.log_probabilities).exp()
    advantages = (seen.advantages - seen.advantages.mean()) / (seen.advantages.std() + 1e-8)
    gain = torch.min(ratios * advantages, ratios.clamp(1 - clip_range, 1 + clip_range) * advantages)
    entropy = -(log_probabilities.softmax(-1) * log_probabilities).sum(-1)
    critic_loss = nn.functional.mse_loss(critic(seen.states), seen.returns)
    return critic_loss - (gain + entropy_weight * entropy).mean()


def train(config: Config) -> nn.Module:
    torch.manual_seed(config.seed)
    torch.set_num_threads(config.threads)
    rules = config.rules
    batch = Batch(rules, config.lanes, config.seed, skip_forced=True)
    policy = network(rules.observation_space().shape[0], config.policy_width, rules.action_count)
    critic = network(rules.state_space().shape[0], config.critic_width, rules.players)
    optimiser = torch.optim.Adam([*policy.parameters(), *critic.parameters()], fused=True)
    size = config.lanes * config.rollout_steps
    for update, steps in enumerate(range(0, config.steps, size)):
        left = 1 - steps / config.steps
        optimiser.param_groups[0]["lr"] = left * config.learning_rate
        entropy = left * config.entropy + (1 - left) * config.final_entropy
        rollout = play(batch, policy, critic, config)
        for _ in range(config.epochs):
            for rows in torch.split(torch.randperm(size), config.minibatch):
                seen = Rollout(*(each.index_select(0, rows) for each in rollout))
                optimiser.zero_grad()
                torch.autograd.backward(ppo_loss(policy, critic, seen, config.clip_range, entropy))
                optimiser.step()
        if update % 50 == 0:
            print(f"{steps + size:,} steps, {batch.games.max() + 1:,} games dealt", flush=True)
    return policy


class Learnt(CheckedAgent):
    """The policy as an agent for tournaments. It has no critic, and never sees the state."""

    def __init__(self, rules: Rules, policy: nn.Module) -> None:
        super().__init__(rules)
        self.policy = policy

    @torch.no_grad()
    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        legal = torch.tensor(masks, dtype=torch.bool)
        return sample(log_policy(self.policy, torch.tensor(observations), legal), seeds).numpy()


def main(config: Config) -> dict[str, Standings]:
    mine = Learnt(config.rules, train(config))
    # One opponent at a time, so that each rate is against that opponent alone.
    return {
        name: tournament({"mine": mine, name: name}, config.rules, games=config.games, workers=1)
        for name in config.opponents
    }


if __name__ == "__main__":
    for opponent, standings in main(Config()).items():
        print(f"Against {opponent}:", standings.rates["mine"])
