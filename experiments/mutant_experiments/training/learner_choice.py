"""Chooses a config's learner, and refuses the settings that it cannot use."""

from mutant_agents import baselines
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.wasteland.network_agent import SharedAgent
from mutant_env import InputError, Rules
from mutant_env.errors import advice, needs_extra
from mutant_env.parsing.model import normalize_keys
from mutant_env.switches import switches_text
from mutant_experiments.config.configs import Config
from mutant_experiments.config.rule_files import check_winnable
from mutant_experiments.config.tables import table_fits
from mutant_experiments.config.training import VARIED, Training
from mutant_experiments.training.learner import Learner
from mutant_experiments.training.training_agents import PAST, SELF, TrainingAgents

_LEARNER_BY_ARCHITECTURE: dict[type, str] = {ExpertAgent: "self-play", SharedAgent: "shared"}


def select_learner(config: Config, training_agents: TrainingAgents) -> type[Learner]:
    """Return the config's learner class, or raise `InputError` if it cannot train this config."""
    settings = config.training
    name = _learner_name(config, training_agents)
    if name != "self-play":
        if settings.tables and name == "ppo":
            raise InputError(
                "only the learners self-play and shared train at many tables; "
                "set one, or drop tables"
            )
        for key in ("opening", "short_games"):
            if getattr(settings, key):
                raise InputError(f"only the learner self-play has {key}; set it, or drop {key}")
    if name == "ppo":
        with needs_extra("train"):
            from mutant_experiments.training.ppo import PPOLearner

        return PPOLearner
    if name == "shared":
        _check_shared(config, training_agents)
        with needs_extra("train"):
            from mutant_experiments.training.shared.learner import SharedLearner

        return SharedLearner
    for stage in config.stages():
        _check_self_play(stage, training_agents)
    with needs_extra("train"):
        from mutant_experiments.training.self_play.learner import SelfPlayLearner

    return SelfPlayLearner


def refuse_unused_settings(config: Config, training_agents: TrainingAgents) -> None:
    """Refuse settings that would have no effect on the training, or on a part of it."""
    settings, defaults = config.training, Training()
    for stage in config.stages():
        for table in stage.training.tables or ():
            if not table_fits(table, config.game, config.rules):
                switches = normalize_keys(config.rules)
                seats = {k: value for k, value in switches.items() if k in ("players", "teams")}
                raise InputError(
                    f"the rules have {switches_text(seats)}, but tables has {table}; drop that "
                    "table, or leave players and teams out of the rules"
                )
    if settings.teacher != defaults.teacher and "imitation_steps" not in settings.model_fields_set:
        raise InputError("a teacher is imitated only during imitation_steps; set those too")
    if _learner_name(config, training_agents) == "shared":
        for key in ("partners", "snapshots", "stall_penalty"):
            if getattr(settings, key) != getattr(defaults, key):
                raise InputError(f"the learner shared does not use {key}; drop it")


def _learner_name(config: Config, training_agents: TrainingAgents) -> str:
    """Resolve `auto` to the learner that produced the `start_from` checkpoint, or else `ppo`."""
    settings = config.training
    if settings.learner != "auto":
        return settings.learner
    start = settings.start_from and training_agents[settings.start_from].make(0)
    return _LEARNER_BY_ARCHITECTURE.get(type(start), "ppo")


def _check_shared(config: Config, training_agents: TrainingAgents) -> None:
    settings = config.training
    SharedAgent.network_for(config.game_rules())
    if len(settings.network) != 2:
        raise InputError(
            "for the learner shared, network holds the widths of a row's code and of the trunk, "
            f"such as [32, 128], not {settings.network}"
        )
    teacher = baselines.versioned_name(settings.teacher, config.game) or ""
    if settings.imitation_steps and not teacher.startswith("heuristic-"):
        raise InputError(
            "the learner shared is also taught its goals, so its teacher must be heuristic"
        )
    if PAST in map(str.lower, settings.opponents):
        raise InputError("the learner shared keeps no snapshots; drop past from opponents")
    if VARIED in (settings.tables or ()):
        raise InputError(f"{VARIED} tables are for the card game; give 2p, 3p or 4p")
    _check_tables(config, training_agents)


def _check_self_play(config: Config, training_agents: TrainingAgents) -> None:
    settings = config.training
    if config.game != Rules.game:
        raise InputError(f"the learner self-play is for the card game, not for {config.game}")
    if settings.shaping:
        raise InputError("the learner self-play has no shaping; set it to 0")
    if any(name.lower() != SELF for name in settings.partners or ()):
        raise InputError("the learner self-play is its own partner; drop partners")
    start = baselines.versioned_name(settings.start_from or "", config.game) or ""
    imitates_baseline = settings.imitation_steps and baselines.versioned_name(
        settings.teacher, config.game
    )
    if imitates_baseline and start.startswith("expert-"):
        adapt_advice = advice(
            command="mutant train adapt --set KEY=VALUE",
            python="train(load_config('adapt').changed(rules=...))",
        )
        raise InputError(
            f"imitating {settings.teacher} would undo what expert has learnt; set imitation_steps "
            f"to 0, or adapt it to your rules with: {adapt_advice}"
        )
    if not settings.start_from and len(settings.network) != 3:
        raise InputError(
            "for the learner self-play, network holds the widths of a seat's code and of two "
            f"layers, such as [64, 192, 128], not {settings.network}"
        )
    _check_tables(config, training_agents)


def _check_tables(config: Config, training_agents: TrainingAgents) -> None:
    settings = config.training
    for rules in config.named_tables().values():
        check_winnable(rules)
    for name in training_agents if settings.tables else ():
        if name != settings.start_from and not baselines.versioned_name(name, config.game):
            raise InputError(
                f"with tables, the other agents must be baselines, and '{name}' is none"
            )
