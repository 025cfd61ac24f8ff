"""Loads a training's opponents, partners, baselines, teacher and starting weights."""

from collections import Counter

from mutant_agents import baselines
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.table_kinds import TableKind, table_kind, typical_rules
from mutant_agents.loading.specs import AgentSpec, resolve_agent
from mutant_agents.networks.agent import NetworkAgent
from mutant_env import Agent, InputError, RecurrentAgent
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.protocol import GameRules
from mutant_env.switches import default_rules_for_table
from mutant_experiments.config.configs import Config
from mutant_experiments.config.training import PAST, SELF
from mutant_experiments.evaluation.entrants import load_entrants

# By the names that the config uses.
TrainingAgents = dict[str, AgentSpec]


def load_training_agents(config: Config, known: TrainingAgents | None = None) -> TrainingAgents:
    """Load every agent that the config names, other than those that are already `known`.

    Their files are read now, so that the training can run on any machine. In self-play at many
    tables, a baseline without weights for the rules is left out, and `heuristic` takes its place.
    """
    settings = config.training
    rules = config.game_rules()
    training_agents = dict(known or {})
    mixtures = [name for stage in config.stages() for name in stage.training.opponents]
    mixtures += settings.partners or {}
    names = [name for name in mixtures if name.lower() not in (SELF, PAST)] + settings.baselines
    if settings.imitation_steps:
        names.append(settings.teacher)
    has_fallback = settings.learner == "self-play" and settings.tables
    for name in names:
        if name in training_agents:
            continue
        optional = has_fallback and baselines.versioned_name(name, rules.game)
        if not optional or try_make_baseline(name, rules):
            (training_agents[name],) = load_entrants([name], rules)
    start = settings.start_from
    if start and start not in training_agents:
        # `ppo` plays only the printed rules, but its weights are a good start for a variant.
        is_baseline = baselines.versioned_name(start, rules.game)
        refuses_rules = is_baseline and not try_make_baseline(start, rules)
        (training_agents[start],) = load_entrants(
            [start], default_rules_for_table(rules) if refuses_rules else rules
        )
    teacher = training_agents.get(settings.teacher)
    if settings.imitation_steps and teacher and not can_teach(teacher):
        raise InputError(
            f"the teacher '{settings.teacher}' has a memory; it must be a batched agent without"
        )
    return training_agents


def starting_agent(config: Config, training_agents: TrainingAgents, name: str) -> Agent:
    """Make the agent that `start_from` names.

    `expert` has weights for each kind of table, so it is made for the kind that is played most.
    """
    settings = config.training
    if (baselines.versioned_name(name, config.game) or "").startswith("expert-"):
        weight_by_kind: Counter[TableKind] = Counter()
        named = config.named_tables()
        for table, weight in (settings.tables or {}).items():
            kind = table_kind(named[table]) if table in named else settings.table_kind
            if kind:
                weight_by_kind[kind] += weight
        if weight_by_kind:
            main_kind = max(weight_by_kind, key=lambda kind: weight_by_kind[kind])
            return resolve_agent(name, typical_rules(main_kind)).make(0)
    return training_agents[name].make(0)


def can_teach(agent: AgentSpec) -> bool:
    """Return whether an agent can label moves for imitation.

    An agent with a memory cannot, since it would remember moves that it only suggested. `expert`
    reads the history but remembers nothing, and it teaches without the history.
    """
    teacher = agent.make(0)
    return isinstance(teacher, ExpertAgent) or not isinstance(teacher, PlayerAgent | RecurrentAgent)


def agent_for_rules(
    config: Config, agents: dict[str, Agent], name: str, rules: GameRules
) -> Agent | None:
    """Return the named agent for one of the run's tables, or None if it has no weights for it."""
    if rules == config.game_rules():
        return agents.get(name)
    agent = agents.get(name)
    if isinstance(agent, NetworkAgent) and not baselines.versioned_name(name, rules.game):
        return type(agent)(rules, agent.weights)
    return try_make_baseline(name, rules)


def try_make_baseline(name: str, rules: GameRules) -> Agent | None:
    """Make a baseline, or return None if it has no weights for these rules."""
    try:
        return resolve_agent(name, rules).make(0)
    except InputError:
        return None
