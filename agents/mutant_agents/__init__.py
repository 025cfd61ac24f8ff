"""Agents for mutant-env: the baselines, and loading agents of your own.

No agent that comes with the package needs torch.
"""

from mutant_agents.baselines import names
from mutant_agents.loading.sb3_normalization import with_statistics
from mutant_agents.loading.specs import OtherRulesWarning, load
from mutant_agents.networks.mlp import mlp_agent
from mutant_agents.search.sampler import sample_games
from mutant_agents.single_game import play_game

__version__ = "0.3.0"
__all__ = [
    "OtherRulesWarning",
    "load",
    "mlp_agent",
    "names",
    "play_game",
    "sample_games",
    "with_statistics",
]


def __dir__() -> list[str]:
    """List only the public names, and not the private modules that importing them has loaded."""
    return list(__all__)
