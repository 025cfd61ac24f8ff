"""From a config with an experiment to the configs of its trainings."""

from dataclasses import dataclass

from mutant_env.errors import InputError
from mutant_env.protocol import GameRules
from mutant_env.switches import switches_text
from mutant_experiments.config.configs import Config
from mutant_experiments.config.experiment import UNCHANGED, Experiment, by_section
from mutant_experiments.config.rule_files import Variant, layered_rules


@dataclass(frozen=True)
class Setting:
    """One point of the grid."""

    name: str
    variant: Variant
    # One a seed.
    configs: list[Config]


def grid_settings(config: Config) -> list[Setting]:
    plan, plain = config.experiment or Experiment(), config.model_copy(update={"experiment": None})
    settings = []
    variants: dict[GameRules, Variant] = {}
    for name, point in plan.settings().items():
        switches, training = by_section(point)
        try:
            # On top of the switches as written, so that those left out follow the grid's.
            rules = layered_rules(config.game, config.rules, switches)
            own = plain.changed(rules=switches or None, training=training)
            configs = [own.changed(seed=seed) for seed in plan.seeds_from(config.seed)]
        except InputError as error:
            raise InputError(f"with {name}: {error}" if point else str(error)) from None
        variant = Variant(switches_text(switches) or UNCHANGED, rules, switches)
        if (first := variants.setdefault(rules, variant)).name != variant.name:
            raise InputError(f"{first.name} and {variant.name} are the same rules; drop one")
        settings.append(Setting(name, variant, configs))
    return settings
