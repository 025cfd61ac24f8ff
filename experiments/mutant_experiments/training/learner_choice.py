"""Chooses a config's learner, and refuses the settings that it cannot use."""

from mutant_agents import baselines
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.history_agent import HistoryExpertAgent
from mutant_agents.networks.gru import GruAgent
from mutant_agents.networks.mlp import MlpAgent
from mutant_agents.wasteland.network_agent import SharedAgent
from mutant_env import InputError, Rules, wasteland
from mutant_env.errors import advice, needs_extra
from mutant_env.parsing.model import normalize_keys
from mutant_env.switches import switches_text
from mutant_experiments.config.configs import Config
from mutant_experiments.config.tables import table_fits
from mutant_experiments.config.training import DRAWN_TABLES, EXPERT_NETWORK, SELF, Training
from mutant_experiments.config.variants import check_winnable
from mutant_experiments.training.learner import Learner
from mutant_experiments.training.training_agents import TrainingAgents

# The value of `training.architecture` that goes on training each class of agent.
ARCHITECTURE_OF_AGENT: dict[type, str] = {
    MlpAgent: "flat",
    GruAgent: "recurrent",
    ExpertAgent: "expert",
    HistoryExpertAgent: "expert",
    SharedAgent: "shared",
}
_DEFAULT_ARCHITECTURE_OF_GAME = {Rules.game: "expert", wasteland.RulesV1.game: "shared"}
# What `training.network` holds, with an example, where the number of widths is fixed.
_WIDTHS = {
    "recurrent": ("its layers and of its memory", [128, 64]),
    "expert": ("a seat's embedding and of two layers", list(EXPERT_NETWORK)),
    "shared": ("a row's embedding and of the trunk", [32, 128]),
}
_SELF_PLAY_KEYS = (
    "architecture",
    "tables",
    "table_kind",
    "opening",
    "short_games",
    "random_moves",
    "kl_to_old",
    "kl_to_average",
    "averaging_window",
    "central_critic",
    "seating",
    "precision",
    "optimizer",
)


def select_learner(config: Config, training_agents: TrainingAgents) -> type[Learner]:
    """Return the config's learner class, or raise `InputError` if it cannot train this config."""
    architecture = _self_play_architecture(config, training_agents)
    if architecture is None:
        defaults = Training()
        for key in _SELF_PLAY_KEYS:
            if getattr(config.training, key) not in (getattr(defaults, key), []):
                raise InputError(f"only the learner self-play has {key}; set it, or drop {key}")
        with needs_extra("train"):
            from mutant_experiments.training.ppo import PPOLearner

        return PPOLearner
    for stage in config.stages():
        _check_self_play(stage, architecture, training_agents)
    with needs_extra("train"):
        from mutant_experiments.training.self_play.architectures import LEARNERS

    return LEARNERS[architecture]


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
    if (
        settings.average_rate != defaults.average_rate
        and "kl_to_average" not in settings.model_fields_set
    ):
        raise InputError("average_rate moves the reference of kl_to_average; set that too")
    if settings.table_kind and config.tables_of_all_stages().isdisjoint(DRAWN_TABLES):
        raise InputError(
            "table_kind limits the randomly drawn rules; add varied or editions to tables, or "
            "set table_kind to null"
        )
    is_shared = _self_play_architecture(config, training_agents) == "shared"
    if is_shared and settings.stall_penalty not in (0, defaults.stall_penalty):
        raise InputError("the architecture shared does not use stall_penalty; drop it")


def _self_play_architecture(config: Config, training_agents: TrainingAgents) -> str | None:
    """Return the architecture that self-play trains, or None if the learner is `ppo`."""
    settings = config.training
    if settings.learner == "ppo":
        return None
    if settings.learner == "shared":
        if settings.architecture not in ("auto", "shared"):
            raise InputError(f"for the architecture {settings.architecture}, use learner self-play")
        return "shared"
    start = settings.start_from and training_agents[settings.start_from].make(0)
    start_architecture = ARCHITECTURE_OF_AGENT.get(type(start))
    if settings.learner == "auto" and start_architecture in (None, "flat"):
        return None
    if settings.architecture != "auto":
        return settings.architecture
    return start_architecture or _DEFAULT_ARCHITECTURE_OF_GAME.get(config.game, "flat")


def _check_self_play(config: Config, architecture: str, training_agents: TrainingAgents) -> None:
    settings = config.training
    if architecture == "expert":
        _check_expert(config)
    elif settings.short_games or settings.random_moves:
        key = "short_games" if settings.short_games else "random_moves"
        raise InputError(f"only the architecture expert has {key}")
    elif settings.precision == "bfloat16":
        raise InputError("only the architecture expert trains in bfloat16; drop precision")
    elif architecture == "shared":
        _check_shared(config)
    elif settings.tables:
        raise InputError(
            "only the architectures expert and shared have tables; for any other network, "
            "set players or teams in the rules"
        )
    if any(name.lower() != SELF for name in settings.partners or ()):
        raise InputError("the learner self-play is its own partner; drop partners")
    if settings.seating == "pair":
        _check_pair(config)
    if settings.stall_penalty > 1:
        raise InputError("for the learner self-play, stall_penalty is at most 1, which is a loss")
    if settings.central_critic and settings.tables:
        raise InputError("a central_critic reads the state of one table; drop it, or drop tables")
    if architecture in _WIDTHS and not settings.start_from:
        meaning, example = _WIDTHS[architecture]
        if len(settings.network) != len(example):
            raise InputError(
                f"for the architecture {architecture}, network holds the widths of {meaning}, "
                f"such as {example}, not {settings.network}; the architecture flat takes any"
            )
    _check_tables(config, training_agents)


def _check_pair(config: Config) -> None:
    settings = config.training
    if config.game != Rules.game or settings.tables or config.game_rules().side_count < 3:
        raise InputError("seating: pair needs one table of the card game, with three or more sides")
    if any(name.lower() == SELF for name in settings.opponents):
        raise InputError("a pair plays against other agents; drop self from opponents")


def _check_shared(config: Config) -> None:
    settings = config.training
    SharedAgent.network_for(config.game_rules())
    teacher = baselines.versioned_name(settings.teacher, config.game) or ""
    if settings.imitation_steps and not teacher.startswith("heuristic-"):
        raise InputError(
            "the architecture shared is also taught its goals, so its teacher must be heuristic"
        )
    for table in DRAWN_TABLES:
        if table in (settings.tables or ()):
            raise InputError(f"the table {table} is for the card game; give 2p, 3p or 4p")


def _check_expert(config: Config) -> None:
    settings = config.training
    if config.game != Rules.game:
        raise InputError(f"the architecture expert is for the card game, not for {config.game}")
    if settings.shaping:
        raise InputError("the architecture expert has no shaping; set it to 0")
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


def _check_tables(config: Config, training_agents: TrainingAgents) -> None:
    settings = config.training
    for rules in config.named_tables().values():
        check_winnable(rules)
    for name, spec in training_agents.items() if settings.tables else ():
        if name == settings.start_from or baselines.versioned_name(name, config.game):
            continue
        if not isinstance(spec.make(0), ExpertAgent | SharedAgent):
            raise InputError(
                "with tables, the other agents must be baselines or networks for any table, "
                f"and '{name}' is none"
            )
