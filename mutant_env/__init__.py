"""Making Mutants as an engine, a batch of games, and PettingZoo and Gymnasium environments.

`mutant_env.wasteland` is the second game, which the same batch and environments play.
Importing this package registers the environments. It does not import torch.
"""

from mutant_env import registration, wasteland
from mutant_env.agent_api.batched import CheckedAgent, RandomAgent
from mutant_env.agent_api.player import Player, View
from mutant_env.agent_api.recurrent import Context, RecurrentAgent
from mutant_env.agent_api.text import rules_text
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.batch import Batch
from mutant_env.errors import (
    IllegalMoveError,
    InputError,
    MissingExtraError,
    PositionError,
    RulesError,
)
from mutant_env.mutants.game import Game
from mutant_env.mutants.layout import observation_fields, observation_slices
from mutant_env.mutants.log import LogEntry
from mutant_env.mutants.observation.history import EVENT_FIELDS, EVENT_KINDS
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.variants.held_out import is_held_out
from mutant_env.mutants.variants.sampling import draw_rules
from mutant_env.protocol import Agent
from mutant_env.registration import env
from mutant_env.step_result import StepResult

__version__ = "0.2.0"
__all__ = [
    "EVENT_FIELDS",
    "EVENT_KINDS",
    "Agent",
    "Batch",
    "CheckedAgent",
    "Context",
    "Floats",
    "Game",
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
    "is_held_out",
    "observation_fields",
    "observation_slices",
    "rules_text",
    "wasteland",
]

registration.register()
