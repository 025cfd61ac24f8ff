"""What a response gains over a copy of the target, when it plays alone against a table of that."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mutant_env import step_result
from mutant_env.arrays import Doubles, Records
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.stats.intervals import Estimate, Rate, Sample, paired_difference
from mutant_experiments.stats.scores import side_shares


def rewards_by_deal(schedule: Schedule, outcomes: Records) -> Doubles:
    """Return the challenger's reward in each deal, as a mean over the sides that it took in turn.

    The reward is the environment's: it sums to zero over the seats, and an unfinished game pays 0.
    """
    shares = side_shares(outcomes["winners"], schedule.rotations)[:, schedule.sides]
    challenger_seats = schedule.seating(np.arange(schedule.games)) == 0
    by_game = step_result.rewards_from_win_shares(shares).mean(axis=1, where=challenger_seats)
    return np.asarray(by_game.reshape(schedule.deals, schedule.rotations).mean(axis=1))


@dataclass(frozen=True)
class Response:
    """How one agent did alone against a table of the target.

    Attributes:
        rate: Its win rate.
        unfinished: How many of its games reached the round limit.
        reward: Its mean reward.
        gain: Its mean reward, less what a copy of the target gets in its place on the same deals.
    """

    rate: Rate
    unfinished: int
    reward: Estimate
    gain: Estimate

    @classmethod
    def from_outcomes(cls, schedule: Schedule, outcomes: Records, copy_rewards: Doubles) -> Self:
        """Measure a response from its games, and from the copy's `rewards_by_deal`."""
        challenge = Challenge.from_outcomes(schedule, outcomes, ["target"])
        rewards = rewards_by_deal(schedule, outcomes)
        ones = np.ones(schedule.deals, np.int64)
        # Rewards lie between -1 and 1, and this interval is for values between 0 and 1.
        rescaled = Sample.from_deals(
            (rewards + 1) / 2, ones, ones, schedule.rotations
        ).rate.estimate
        gain = paired_difference(rewards, copy_rewards[: schedule.deals])
        return cls(challenge.mean, challenge.unfinished, rescaled.times(2).minus(1), gain)

    @property
    def unfinished_share(self) -> float:
        """The share of its games that reached the round limit."""
        return self.unfinished / self.rate.games

    def columns(self) -> dict[str, Any]:
        """Return its figures under the keys of `--json`."""
        figures = self.gain.columns("gain") | self.reward.columns("reward")
        return vars(self.rate) | figures | {"unfinished": self.unfinished}


def reported_gain(selection_gain: float, fresh_gain: Estimate) -> Estimate:
    """Return the lower bound on exploitability that the best of some exploiters gives.

    Args:
        selection_gain: Its gain on the deals on which it was picked.
        fresh_gain: Its gain on other deals.
    """
    if selection_gain > 0 and fresh_gain.value > 0:
        return fresh_gain
    # A copy gains exactly nothing, but the games leave open what the exploiter gains.
    return Estimate(0.0, 0.0, max(fresh_gain.high, 0.0))
