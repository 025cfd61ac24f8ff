"""The agents that a training's settings name."""

from mutant_agents import baselines
from mutant_agents.loading.specs import AgentSpec, resolve_agent
from mutant_env import Agent, InputError, RecurrentAgent
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.protocol import GameRules
from mutant_env.switches import printed_rules
from mutant_experiments.config.configs import Config
from mutant_experiments.evaluation.entrants import load_entrants

# In a mixture of opponents or partners: the learner, and its earlier snapshots.
SELF, PAST = "self", "past"
TrainingAgents = dict[str, AgentSpec]


def load_training_agents(config: Config, known: TrainingAgents | None = None) -> TrainingAgents:
    """With their files read, so that the training can run on any machine.

    In self-play at many tables, a baseline without weights is left out: `heuristic` stands in.
    """
    settings, rules, cast = config.training, config.game_rules(), dict(known or {})
    mixtures = [name for stage in config.stages() for name in stage.training.opponents]
    mixtures += settings.partners or {}
    names = [name for name in mixtures if name.lower() not in (SELF, PAST)] + settings.baselines
    names += [settings.teacher] if settings.imitation_steps else []
    stands_in = settings.learner == "self-play" and settings.tables
    for name in names:
        if name in cast:
            continue
        optional = stands_in and baselines.versioned_name(name, rules.game)
        if not optional or try_make_baseline(name, rules):
            (cast[name],) = load_entrants([name], rules)
    if (start := settings.start_from) and start not in cast:
        # Shipped weights play only the printed rules, but they are a good start for a variant.
        shipped = baselines.versioned_name(start, rules.game)
        (cast[start],) = load_entrants([start], printed_rules(rules) if shipped else rules)
    if (
        settings.imitation_steps
        and (teacher := cast.get(settings.teacher))
        and not can_teach(teacher)
    ):
        raise InputError(
            f"the teacher '{settings.teacher}' has a memory; it must be a batched agent without"
        )
    return cast


def can_teach(agent: AgentSpec) -> bool:
    """An agent with a memory would remember moves that it only suggested."""
    return not isinstance(agent.make(0), PlayerAgent | RecurrentAgent)


def agent_for_rules(
    config: Config, agents: dict[str, Agent], name: str, rules: GameRules
) -> Agent | None:
    """One of the cast, for a table of the mixture. None if it has no weights for those rules."""
    if rules == config.game_rules():
        return agents.get(name)
    return try_make_baseline(name, rules)


def try_make_baseline(name: str, rules: GameRules) -> Agent | None:
    """Make a baseline, or return None if it has no weights for these rules."""
    try:
        return resolve_agent(name, rules).make(0)
    except InputError:
        return None
