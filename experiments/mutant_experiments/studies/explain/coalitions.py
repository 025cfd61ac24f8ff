"""Whether two sides can gang up: what they gain by playing for each other, without talking.

The pair shares its wins, and each knows who its partner is. Neither sees more than the rules show
it. A lone side trains for as long, since part of any gain is plain exploitation of the table.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from mutant_agents.expert.history_agent import HistoryExpertAgent
from mutant_agents.loading.specs import AgentSpec
from mutant_agents.networks.agent import NetworkAgent, sample_actions
from mutant_env import Agent, InputError
from mutant_env.arrays import Bools, Doubles, Ints, Records
from mutant_env.deals import EVALUATION
from mutant_env.envs.player_batch import make_batch
from mutant_experiments.evaluation.game_loop import play_batch
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.stats.intervals import Estimate, paired_difference
from mutant_experiments.studies.balance.running.conditions import LargeBatchContest
from mutant_experiments.studies.balance.running.mechanics import shares_with_draws
from mutant_experiments.studies.balance.running.runner import StudyRunner
from mutant_experiments.training.practice.league import League
from mutant_experiments.training.practice.tasks import TrainingTask, run_tasks
from mutant_experiments.training.self_play.seating import mark_partners

# The fewest sides at which a pair has anyone to play against.
FEWEST_SIDES = 3
# With this many sides, some pairs are not neighbours.
_SIDES_WITH_GAPS = 4
# Trainings end with a whole update, so two of one length differ a little in their steps.
_COMPARABLE_STEPS = 0.8


class PairSchedule(Schedule):
    """A challenge in which agent 0 has two sides. Their distance changes from deal to deal."""

    def distances(self, games: Ints) -> Ints:
        """Return how many sides after the pair's first its second sits."""
        return np.asarray(1 + games // self.rotations % (self.rotations - 1))

    def pair_sides(self, games: Ints) -> Bools:
        """Return which sides the pair has, with shape (games, sides)."""
        places = self.places_of_sides[games % self.rotations]
        return np.asarray((places == 0) | (places == self.distances(games)[:, None]))

    def seating(self, games: Ints) -> Ints:
        """Return the index of the agent in each seat, with shape (games, seats)."""
        return np.where(self.pair_sides(games)[:, self.sides], 0, 1)


class PairContest(LargeBatchContest):
    """A contest in which the first entrant's seats see each other as allies, as in its training."""

    def play(self, part: int) -> Records:
        """Play one batch of games."""
        games = np.array(self.parts[part])
        seating = self.schedule.seating(games)
        pair, table = (entrant.make(0) for entrant in self.entrants)
        deals = self.schedule.deal_numbers(games)
        batch = make_batch([pair, table], self.rules, len(games), deals=deals)

        def ask(agent: Agent, rows: Ints) -> Ints:
            if agent is table:
                return batch.ask(agent, rows)
            observations, masks = batch.observations[rows], batch.masks[rows]
            mark_partners(observations, batch.to_act[rows], seating[batch.games[rows]] == 0)
            if not isinstance(agent, HistoryExpertAgent):
                return agent.act(observations, masks, batch.seeds(rows))
            policy = agent.probabilities(observations, masks, batch.history(rows=rows))
            return sample_actions(policy, masks, batch.seeds(rows))

        outcomes = np.zeros(len(games), self.outcome_dtype)
        play_batch(batch, [pair, table], seating, outcomes, ask)
        return outcomes


class CoalitionGames(NamedTuple):
    """The games of a pair and of a lone side against a table of one agent, on the same deals.

    `steps` is the length of the pair's training, and `lone_steps` that of the lone side's.
    """

    steps: int
    lone_steps: int
    schedule: PairSchedule
    pair: Records
    alone: Records


@dataclass(frozen=True)
class Coalition:
    """What a pair gains. Each figure is a win rate less the fair share, as a mean over the seats.

    Attributes:
        steps: How long the pair trained.
        lone_steps: The same for the lone side. They differ if the time limit stopped a training.
        games: How many games each played.
        sides: The sides at the table.
        pair: The gain of the two together.
        alone: That of a lone side.
        over_alone: The pair's gain, less twice the lone side's.
        by_distance: With four or more sides, `pair` for "neighbours" and for those "apart".
    """

    steps: int
    lone_steps: int
    games: int
    sides: int
    pair: Estimate
    alone: Estimate
    over_alone: Estimate
    by_distance: dict[str, Estimate]

    @classmethod
    def from_games(cls, games: CoalitionGames) -> Self:
        """Estimate the gains. An unfinished game is a draw, and the deal is the unit."""
        schedule, sides = games.schedule, games.schedule.rotations
        numbers = np.arange(schedule.games)

        def gain_by_deal(outcomes: Records, own_sides: Bools) -> Doubles:
            gains = ((shares_with_draws(outcomes, sides) - 1 / sides) * own_sides).sum(axis=1)
            return np.asarray(gains.reshape(schedule.deals, sides).mean(axis=1))

        def mean(gains: Doubles) -> Estimate:
            return paired_difference(gains, np.zeros(len(gains)))

        pair = gain_by_deal(games.pair, schedule.pair_sides(numbers))
        alone = gain_by_deal(games.alone, schedule.places_of_sides[numbers % sides] == 0)
        adjacent = np.isin(schedule.distances(numbers[::sides]), [1, sides - 1])
        by_distance = {}
        if sides >= _SIDES_WITH_GAPS and not adjacent.all():
            by_distance = {"neighbours": mean(pair[adjacent]), "apart": mean(pair[~adjacent])}
        over_alone = paired_difference(pair, 2 * alone)
        return cls(
            steps=games.steps,
            lone_steps=games.lone_steps,
            games=schedule.games,
            sides=sides,
            pair=mean(pair),
            alone=mean(alone),
            over_alone=over_alone,
            by_distance=by_distance,
        )

    @property
    def lone_side_trained_as_long(self) -> bool:
        """Whether the lone side's gain is a fair comparison for the pair's."""
        return self.lone_steps >= _COMPARABLE_STEPS * self.steps

    @property
    def others(self) -> Estimate:
        """What each other side loses, which is its part of the pair's gain."""
        return self.pair.times(1 / (self.sides - 2))

    def to_dict(self) -> dict[str, Any]:
        """Return the key `coalition` of the JSON, in percentage points."""
        figures = {"gain": self.pair, "others_loss": self.others, "lone_gain": self.alone}
        figures |= {f"{name}_gain": gain for name, gain in self.by_distance.items()}
        data: dict[str, Any] = {"steps": self.steps, "games": self.games}
        for name, estimate in figures.items():
            data |= estimate.times(100).columns(name)
        return data


def play_coalition(
    league: League, agent: AgentSpec, games: int, runner: StudyRunner
) -> CoalitionGames:
    """Train a pair and a lone side against a table of `agent`, as the league's exploiters are."""
    network = agent.make(0)
    assert isinstance(network, NetworkAgent)
    # The network of `expert-v1` has fewer inputs than the one that the league trains.
    weights = league.trainer.learner.architecture.weights_from(type(network), network.weights)
    if weights is None:
        raise InputError(f"the recipe of practice cannot train the network of '{agent.name}'")
    tasks = {}
    for seating in ("pair", "alone"):
        trainer = league.exploiter_trainer(weights, None, 0, is_final=True, seating=seating)
        tasks[seating] = TrainingTask(trainer, trainer.fresh_state(), 1.0, league.seconds_per_task)
    total = sum(task.steps for task in tasks.values())
    # A changed agent needs another pair.
    folder = runner.folder / "coalition" / (agent.digest or agent.source)
    with progress_bar("Training a pair", total, "steps", runner.progress) as advance:
        trained = run_tasks(tasks, folder, runner.workers, lambda steps: advance(steps, ""))

    rules = league.config.game_rules()
    pair, alone = (
        AgentSpec(name, name, each.agent_factory(rules), each.files["weights"])
        for name, each in trained.items()
    )
    lone_schedule = Schedule.for_games(rules.sides, 2, games, runner.seed, EVALUATION, True)
    schedule = PairSchedule(**dataclasses.asdict(lone_schedule))
    contests = [
        PairContest(rules, schedule, [pair, agent]),
        LargeBatchContest(rules, lone_schedule, [alone, agent]),
    ]
    outcomes = runner.play_stage("coalition", contests)
    steps, lone_steps = (trained[name].training["steps"] for name in ("pair", "alone"))
    return CoalitionGames(steps, lone_steps, schedule, *outcomes)
