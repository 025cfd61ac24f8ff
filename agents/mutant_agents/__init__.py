"""Everything that chooses moves. No agent here needs torch."""

from mutant_agents.loading import OtherRulesWarning, load, names
from mutant_agents.search.sampler import sample_games

__all__ = ["OtherRulesWarning", "load", "names", "sample_games"]
