"""Everything that chooses moves. No agent here needs torch."""

from mutant_agents.loading import OtherRulesWarning, load, names

__all__ = ["OtherRulesWarning", "load", "names"]
