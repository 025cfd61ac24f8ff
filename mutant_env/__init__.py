"""Making Mutants, a card game with hidden information, as an environment for RL.

- `Rules` holds the settings of a game, and `Game` plays one game a move at a time.
- `env` makes the PettingZoo environment. Importing this package also registers the Gymnasium ids,
  such as "mutant_env/Mutants-v0", and `mutant_env.sb3` has a VecEnv for Stable-Baselines3.
- `Batch` steps thousands of games at once.
- `game_rules` opens a game of your own, or one of PettingZoo or OpenSpiel.
- `Agent`, `CheckedAgent`, `RecurrentAgent` and `Player` are the ways to write an agent.

`mutant_env.wasteland` is a second game, which the same batch and environments play. Importing
this package does not import torch. To read the source, start with `protocol.py`.
"""

from mutant_env import registration, wasteland
from mutant_env.agent_api.batched import CheckedAgent, RandomAgent
from mutant_env.agent_api.player import Player, View
from mutant_env.agent_api.recurrent import Context, RecurrentAgent
from mutant_env.agent_api.text import rules_text
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.batch import Batch
from mutant_env.errors import (
    GameError,
    IllegalMoveError,
    InputError,
    MissingExtraError,
    PositionError,
    RulesError,
)
from mutant_env.games import game_rules, new_game
from mutant_env.mutants.effect_model import Effect
from mutant_env.mutants.effect_outcome import EffectOutcome
from mutant_env.mutants.events import EVENT_FIELDS, EVENT_KINDS
from mutant_env.mutants.game import Game
from mutant_env.mutants.layout import observation_fields, observation_slices
from mutant_env.mutants.log import LogEntry
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.variants.held_out import is_held_out
from mutant_env.mutants.variants.sampling import draw_rules
from mutant_env.protocol import Agent
from mutant_env.registration import env
from mutant_env.step_result import StepResult

__version__ = "0.3.0"
__all__ = [
    "EVENT_FIELDS",
    "EVENT_KINDS",
    "Agent",
    "Batch",
    "CheckedAgent",
    "Context",
    "Effect",
    "EffectOutcome",
    "Floats",
    "Game",
    "GameError",
    "IllegalMoveError",
    "InputError",
    "Ints",
    "LogEntry",
    "Masks",
    "MissingExtraError",
    "Player",
    "PositionError",
    "RandomAgent",
    "RecurrentAgent",
    "Rules",
    "RulesError",
    "StepResult",
    "View",
    "draw_rules",
    "env",
    "game_rules",
    "is_held_out",
    "new_game",
    "observation_fields",
    "observation_slices",
    "rules_text",
    "wasteland",
]


def __dir__() -> list[str]:
    """List only the public names, and not the private modules that importing them has loaded."""
    return [*__all__, "__version__"]


registration.register()
