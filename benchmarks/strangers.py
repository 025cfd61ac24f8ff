"""The suite's strangers, as functions.

mutant tournament ppo wrecker-v1 wildcard-v1
"""

from mutant_agents.scripted.strangers import wildcard, wrecker

__all__ = ["wildcard", "wrecker"]
