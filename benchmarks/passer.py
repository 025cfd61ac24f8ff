"""An opponent that only passes, which no shipped agent trained against.

mutant tournament ppo wrecker-v1 wildcard-v1 benchmarks/passer.py:Passer
"""

from typing import Any

from mutant_env import Floats, Ints, Masks


class Passer:
    """An agent that passes whenever it may."""

    def act(self, observations: Floats, masks: Masks, seeds: Any = None) -> Ints:
        """Return each row's first legal action, which is the pass wherever passing is legal."""
        actions: Ints = masks.argmax(axis=1)
        return actions
