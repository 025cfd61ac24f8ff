"""Expand a config's `experiment` section into the config of each training."""

from dataclasses import dataclass

from mutant_env.errors import InputError
from mutant_env.protocol import GameRules
from mutant_env.switches import switches_text
from mutant_experiments.config.configs import Config
from mutant_experiments.config.experiment import UNCHANGED, Experiment, split_by_section
from mutant_experiments.config.variants import Variant, layered_rules


@dataclass(frozen=True)
class Setting:
    """One point of an experiment's grid.

    Attributes:
        name: Its values as text, such as "players=3, entropy=0.01".
        variant: The rules that it is trained and scored under.
        configs: One config for each seed.
    """

    name: str
    variant: Variant
    configs: list[Config]


def grid_settings(config: Config) -> list[Setting]:
    """Return every setting of the config's grid, with a config for each seed.

    Raises:
        InputError: If a setting is invalid, or two settings spell the same rules differently.
    """
    experiment = config.experiment or Experiment()
    base_config = config.model_copy(update={"experiment": None})
    settings = []
    variants: dict[GameRules, Variant] = {}
    for name, point in experiment.settings().items():
        switches, training = split_by_section(point)
        try:
            # The grid goes on top of the switches as written, so that defaults follow the grid.
            rules = layered_rules(config.game, config.rules, switches)
            setting_config = base_config.changed(rules=switches or None, training=training)
            configs = [
                setting_config.changed(seed=seed) for seed in experiment.seeds_from(config.seed)
            ]
        except InputError as error:
            raise InputError(f"with {name}: {error}" if point else str(error)) from None
        variant = Variant(switches_text(switches) or UNCHANGED, rules, switches)
        if (first := variants.setdefault(rules, variant)).name != variant.name:
            raise InputError(f"{first.name} and {variant.name} are the same rules; drop one")
        settings.append(Setting(name, variant, configs))
    return settings
