"""The evaluations during a training, which give the learning curves of every learner."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

from mutant_agents.loading.specs import AgentSpec
from mutant_env import Agent
from mutant_env.deals import TRAINING
from mutant_env.protocol import GameRules
from mutant_experiments.config.configs import Config
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.exploitability import (
    ExactExploitability,
    exact_exploitability,
    is_small,
)
from mutant_experiments.evaluation.matches import play_games
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.evaluation.tree_policies import NoPolicyError
from mutant_experiments.stats.intervals import Rate
from mutant_experiments.training.training_agents import agent_for_rules
from mutant_experiments.training.training_log import TABLE_SEPARATOR, TrainingLog

# How often a policy that gives no probabilities is sampled for its exploitability.
_SAMPLES = 32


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

    Under rules that are small enough, this also measures its exact exploitability.

    Args:
        config: The training's config.
        log: Its log, which says at what step the policy is.
        make_agent: Returns the agent that plays the policy under the rules of a table.
        agents: The agents that the config names, by name.
    """
    rates: dict[str, Rate] = {}
    tables = config.named_tables() or {"": config.game_rules()}
    for table, rules in tables.items():
        candidates = {
            name: agent_for_rules(config, agents, name, rules) for name in config.training.baselines
        }
        if opponents := {name: agent for name, agent in candidates.items() if agent}:
            at_table = _win_rates(config, rules, make_agent(rules), opponents)
            suffix = TABLE_SEPARATOR + table if table else ""
            rates |= {name + suffix: rate for name, rate in at_table.items()}
    metrics = {f"win_rate/{name}": rate.win_rate for name, rate in rates.items()}
    status = "  ".join(f"{name} {rate.win_rate:.0%}" for name, rate in rates.items())
    log, rules = log.with_rates(rates), config.game_rules()
    measurable = rules in tables.values() and is_small(rules)
    if measurable and (exact := _exploitability(make_agent(rules), rules, config.seed)):
        log = log.with_exploitability(exact.exploitability, exact.samples)
        metrics["exploitability"] = exact.exploitability
        status = f"exploitability {exact.exploitability:.3f}  {status}"
    return Evaluation(log, metrics, status)


def _exploitability(agent: Agent, rules: GameRules, seed: int) -> ExactExploitability | None:
    """Measure the agent. If its policy cannot be read, warn and let the training go on."""
    spec = AgentSpec("learner", "<learner>", lambda _: agent)
    try:
        return exact_exploitability(spec, rules, seed, samples=_SAMPLES)
    except NoPolicyError as error:
        warnings.warn(f"this training has no exploitability curve: {error}", stacklevel=2)
        return None


def _win_rates(
    config: Config, rules: GameRules, agent: Agent, opponents: dict[str, Agent]
) -> dict[str, Rate]:
    names = list(opponents)
    agents = [agent, *opponents.values()]
    games = len(names) * max(config.training.evaluation_games, rules.players)
    schedule = Schedule.for_games(rules.sides, len(agents), games, config.seed, TRAINING, True)
    outcomes = play_games(rules, schedule, agents, ["learner", *names], range(schedule.games))
    return Challenge.from_outcomes(schedule, outcomes, names).rates
