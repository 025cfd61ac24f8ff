"""Making Mutants as an engine, a batch of games, and PettingZoo and Gymnasium environments.

`mutant_env.wasteland` is the second game, which the same batch and environments play.
Importing this package registers the environments. It does not import torch.
"""

from mutant_env import registration, wasteland
from mutant_env.agent import CheckedAgent, RandomAgent
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.batch import Batch, StepResult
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
from mutant_env.mutants.rules import Rules
from mutant_env.players import Player, View
from mutant_env.protocol import Agent
from mutant_env.registration import env

__version__ = "0.2.0"
__all__ = [
    "Agent",
    "Batch",
    "CheckedAgent",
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
    "Rules",
    "RulesError",
    "StepResult",
    "View",
    "env",
    "observation_fields",
    "observation_slices",
    "wasteland",
]

registration.register()
