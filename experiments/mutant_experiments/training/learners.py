"""The choice of a learner, and what each refuses."""

from mutant_agents import baselines
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.shared import SharedAgent
from mutant_env import InputError, Rules
from mutant_env.errors import needs_extra
from mutant_experiments.config.configs import Config
from mutant_experiments.config.plans import winnable
from mutant_experiments.training.casts import SELF, Cast
from mutant_experiments.training.learner import Learner

_MAKERS: dict[type, str] = {ExpertAgent: "self-play", SharedAgent: "shared"}


def learner_for(config: Config, cast: Cast) -> type[Learner]:
    settings = config.training
    start = settings.start_from and cast[settings.start_from].make(0)
    name: str = settings.learner
    if name == "auto":
        name = _MAKERS.get(type(start), "ppo")
    if name != "self-play":
        if settings.tables:
            raise InputError(
                "only the learner self-play trains at many tables; set it, or drop tables"
            )
        for key in ("opening", "short_games"):
            if getattr(settings, key):
                raise InputError(f"only the learner self-play has {key}; set it, or drop {key}")
        with needs_extra("train"):
            from mutant_experiments.training.ppo import PPOLearner
            from mutant_experiments.training.shared import SharedLearner

        if name == "ppo":
            return PPOLearner
        _check_shared(config)
        return SharedLearner
    for stage in config.stages():
        _check_self_play(stage, cast)
    with needs_extra("train"):
        from mutant_experiments.training.self_play.learner import SelfPlayLearner

    return SelfPlayLearner


def _check_shared(config: Config) -> None:
    SharedAgent.network_for(config.game_rules())
    if len(sizes := config.training.network) != 2:
        raise InputError(
            "for the learner shared, network holds the widths of a row's code and of the trunk, "
            f"such as [32, 96], not {sizes}"
        )


def _check_self_play(config: Config, cast: Cast) -> None:
    settings = config.training
    if config.game != Rules.game:
        raise InputError(f"the learner self-play is for the card game, not for {config.game}")
    if settings.shaping:
        raise InputError("the learner self-play has no shaping; set it to 0")
    if any(name.lower() != SELF for name in settings.partners or ()):
        raise InputError("the learner self-play is its own partner; drop partners")
    if not settings.start_from and len(settings.network) != 3:
        raise InputError(
            "for the learner self-play, network holds the widths of a seat's code and of two "
            f"layers, such as [64, 192, 128], not {settings.network}"
        )
    for rules in config.named_tables().values():
        winnable(rules)
    for name in cast if settings.tables else ():
        if name != settings.start_from and not baselines.versioned(name, config.game):
            raise InputError(
                f"with tables, the other agents must be baselines, and '{name}' is none"
            )
