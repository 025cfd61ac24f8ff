"""Opponents that no shipped agent trained against: the suite's strangers, and one that passes.

mutant tournament ppo wrecker-v1 wildcard-v1 benchmarks/strangers.py:Passer
"""

from typing import Any

from mutant_agents.scripted.held_out import wildcard, wrecker
from mutant_env import Floats, Ints, Masks

__all__ = ["Passer", "wildcard", "wrecker"]


class Passer:
    """Passes whenever it may."""

    def act(self, observations: Floats, masks: Masks, seeds: Any = None) -> Ints:
        actions: Ints = masks.argmax(axis=1)
        return actions
