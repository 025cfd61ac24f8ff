"""Turning a user's class, function, object or SB3 model into a maker of agents."""

import copy
import inspect
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from mutant_agents.loading.sb3_normalization import Normalized, check_model
from mutant_agents.loading.user_code import describe_error
from mutant_agents.tabular import TabularAgent
from mutant_env import Agent, CheckedAgent, InputError, Player
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.errors import SpaceMismatchError
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches


def maker_of(thing: Any, name: str, rules: GameRules) -> Callable[[int], Agent]:
    """Return a function from a seed to a fresh agent.

    Args:
        thing: An SB3 model or policy, an agent or `Player`, or a class or function that makes one.
        name: What error messages call it.
        rules: The rules that the agent will play under.

    Raises:
        InputError: `thing` is none of those, or cannot play under these rules.
    """
    if (policy := thing if isinstance(thing, Normalized) else sb3_policy(thing)) is not None:
        from mutant_agents.loading.sb3_policies import PolicyAgent, playing_copy

        check_model(thing, name)
        return partial(PolicyAgent, rules, playing_copy(policy))
    if isinstance(thing, Player | Agent) and not isinstance(thing, type):
        _check_made_for(thing, name, rules)
        return partial(_as_agent, partial(_copy, thing, name), name, rules)
    if callable(thing):
        return partial(_as_agent, partial(_call, thing, name, rules), name, rules)
    raise InputError(f"'{name}' is not an agent: it has no act(observations, masks, seeds)")


def sb3_policy(thing: Any) -> Any:
    """Return the policy of an SB3 model, or the policy itself; else None. This imports nothing."""
    policies = sys.modules.get("stable_baselines3.common.policies")
    if policies is None or isinstance(thing, Player | Agent):
        return None
    found = (thing, getattr(thing, "policy", None))
    return next((policy for policy in found if isinstance(policy, policies.BasePolicy)), None)


def _as_agent(make: Callable[[int], Any], name: str, rules: GameRules, seed: int) -> Agent:
    made = make(seed)
    if isinstance(made, Player):
        return PlayerAgent(make)
    if isinstance(made, Normalized) or sb3_policy(made) is not None:
        return maker_of(made, name, rules)(seed)
    if not isinstance(made, Agent) or isinstance(made, type):
        raise InputError(
            f"'{name}' returned {made!r:.80}, which is no Player and has no "
            "act(observations, masks, seeds)"
        )
    return made


def _copy(thing: Any, name: str, seed: int) -> Any:
    """Copy an agent for play to change, so that each worker starts from the same object."""
    try:
        return copy.deepcopy(thing)
    except Exception as error:
        if isinstance(thing, Player):
            raise InputError(
                f"'{name}' cannot be copied for each game ({error}); enter its class instead"
            ) from error
        return thing


def _call(factory: Callable[..., Any], name: str, rules: GameRules, seed: int) -> Any:
    """Call a user's class or function, and turn its failure into an `InputError`."""
    try:
        arguments = _arguments_for(factory, rules, seed)
        return factory(*arguments.args, **arguments.kwargs)
    except SpaceMismatchError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f"cannot make agent '{name}' from (rules, seed): {describe_error(error)}"
        ) from error


def _arguments_for(
    factory: Callable[..., Any], rules: GameRules, seed: int
) -> inspect.BoundArguments:
    """Fill a factory's parameters by the convention of docs/agents.md.

    Parameters named `rules` and `seed` get those. What is left of the two goes, in order, to the
    required parameters with other names, and then to `**kwargs` or `*args`.
    """
    bound = inspect.signature(factory).bind_partial()
    parameters = bound.signature.parameters
    left: dict[str, Any] = {"rules": rules, "seed": seed}
    for name in left.keys() & parameters.keys():
        bound.arguments[name] = left.pop(name)

    catch_all: dict[str, Any] = {}
    for name, parameter in parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            catch_all = {name: tuple(left.values())}
        elif parameter.kind is parameter.VAR_KEYWORD:
            catch_all = {name: left}
        elif parameter.default is parameter.empty and name not in bound.arguments:
            if not left or parameter.kind is parameter.KEYWORD_ONLY:
                raise TypeError(f"its parameter '{name}' needs a default")
            bound.arguments[name] = left.pop(next(iter(left)))
    bound.arguments.update(catch_all)
    return bound


def check_willing(agent: Agent, name: str, rules: GameRules) -> None:
    """Raise `SpaceMismatchError` if an agent was made for other rules, or `sits_out(rules)`."""
    made = agent.make(0) if isinstance(agent, PlayerAgent) else agent
    if isinstance(made, CheckedAgent):
        _check_made_for(made, name, rules)
    try:
        declines = hasattr(made, "sits_out") and bool(made.sits_out(rules))
    except Exception as error:
        raise InputError(f"'{name}' failed in sits_out(rules): {describe_error(error)}") from error
    if declines:
        raise SpaceMismatchError(f"'{name}' declines these rules in its sits_out")


def _check_made_for(thing: Any, name: str, rules: GameRules) -> None:
    players = getattr(getattr(thing, "rules", None), "players", rules.players)
    if players != rules.players:
        raise SpaceMismatchError(f"'{name}' was made for {players} players, not {rules.players}")
    if isinstance(thing, TabularAgent) and (other := differing_switches(thing.rules, rules)):
        raise SpaceMismatchError(f"'{name}' is a table for other rules, with {other}")
