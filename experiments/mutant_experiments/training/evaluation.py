"""The evaluations during a training, which give the learning curves of every learner."""

from collections.abc import Callable
from typing import NamedTuple

from mutant_env import Agent
from mutant_env.deals import TRAINING
from mutant_env.protocol import GameRules
from mutant_experiments.config.configs import Config
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.matches import play_games
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.stats.intervals import Rate
from mutant_experiments.training.training_agents import agent_for_rules
from mutant_experiments.training.training_log import TABLE_SEPARATOR, TrainingLog


class Evaluation(NamedTuple):
    """The outcome of one evaluation.

    Attributes:
        log: The training's log, with the new points on its curve.
        metrics: The same points, by their names in TensorBoard.
        status: A short text for the progress bar.
    """

    log: TrainingLog
    metrics: dict[str, float]
    status: str


def evaluate(
    config: Config,
    log: TrainingLog,
    make_agent: Callable[[GameRules], Agent],
    agents: dict[str, Agent],
) -> Evaluation:
    """Measure a policy's win rates against the baselines at each table, on training deals.

    Args:
        config: The training's config.
        log: Its log, which says at what step the policy is.
        make_agent: Returns the agent that plays the policy under the rules of a table.
        agents: The agents that the config names, by name.
    """
    rates: dict[str, Rate] = {}
    for table, rules in (config.named_tables() or {"": config.game_rules()}).items():
        candidates = {
            name: agent_for_rules(config, agents, name, rules) for name in config.training.baselines
        }
        if opponents := {name: agent for name, agent in candidates.items() if agent}:
            at_table = _win_rates(config, rules, make_agent(rules), opponents)
            suffix = TABLE_SEPARATOR + table if table else ""
            rates |= {name + suffix: rate for name, rate in at_table.items()}
    metrics = {f"win_rate/{name}": rate.win_rate for name, rate in rates.items()}
    status = "  ".join(f"{name} {rate.win_rate:.0%}" for name, rate in rates.items())
    return Evaluation(log.with_rates(rates), metrics, status)


def _win_rates(
    config: Config, rules: GameRules, agent: Agent, opponents: dict[str, Agent]
) -> dict[str, Rate]:
    names = list(opponents)
    agents = [agent, *opponents.values()]
    games = len(names) * max(config.training.evaluation_games, rules.players)
    schedule = Schedule.for_games(rules.sides, len(agents), games, config.seed, TRAINING, True)
    outcomes = play_games(rules, schedule, agents, ["learner", *names], range(schedule.games))
    return Challenge.from_outcomes(schedule, outcomes, names).rates
