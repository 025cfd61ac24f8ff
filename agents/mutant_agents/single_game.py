"""Playing one game to its end."""

from collections.abc import Callable, Sequence
from typing import Any

from mutant_agents.loading.specs import load
from mutant_env import InputError, Rules
from mutant_env.agent_api.player import GameSession, must_pass
from mutant_env.games import new_game
from mutant_env.protocol import PASS, GameRules, Playable


def play_game(seats: Sequence[Any], rules: GameRules | None = None, deal: int = 0) -> Any:
    """Play one game to its end, exactly as a tournament would play it.

    An agent's own exception is not caught, so this is also the way to debug one.

    Args:
        seats: An agent for each seat, as anything that `load` takes.
        rules: The rules of either game. The default is the card game for two players.
        deal: The number of the deal.

    Returns:
        The finished `Game`.

    Raises:
        InputError: The number of agents is wrong, or one cannot be loaded.
        IllegalMoveError: An agent played illegally.

    Example:
        >>> game = play_game(["heuristic", "random"], deal=7)
        >>> game.over
        True
    """
    rules = Rules() if rules is None else rules
    if isinstance(seats, str) or len(seats) != rules.players:
        raise InputError(f"give a list of {rules.players} agents, one a seat, not {seats!r:.200}")
    agents = [load(spec, rules) for spec in seats]
    game = new_game(rules, deal)
    session = GameSession(rules, game, deal)
    play_to_end(game, lambda seat: session.ask(agents[seat]))
    return game


def play_to_end(game: Playable, choose: Callable[[int], int]) -> None:
    """Play a single game out. `choose(seat)` gives each action but the forced passes."""
    while (seat := game.to_act) is not None:
        game.play(PASS if must_pass(game) else choose(seat))
