"""Making Mutants in OpenSpiel. Importing this registers `mutants` and `mutants_short`."""

from mutant_env.errors import needs_extra
from mutant_env.mutants.extensive.solving import Solution, best_rewards, best_win_rates, solve
from mutant_env.mutants.extensive.tree import whole_tree

with needs_extra("open-spiel"):
    from mutant_env.open_spiel.bots import AgentBot, BotPlayer, PolicyPlayer
    from mutant_env.open_spiel.game import load_game, register

__all__ = [
    "AgentBot",
    "BotPlayer",
    "PolicyPlayer",
    "Solution",
    "best_rewards",
    "best_win_rates",
    "load_game",
    "solve",
    "whole_tree",
]


def __dir__() -> list[str]:
    """List only the public names, and not the private modules that importing them has loaded."""
    return list(__all__)


register()
