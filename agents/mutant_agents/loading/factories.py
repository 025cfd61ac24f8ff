"""Turning a user's class, function, object or SB3 model into a factory of agents."""

import copy
import inspect
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from mutant_agents.loading.sb3_normalization import Normalized, check_model
from mutant_agents.tabular import TabularAgent
from mutant_env import Agent, CheckedAgent, InputError, Player
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.errors import SpaceMismatchError
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches
from mutant_env.user_code import describe_error


def agent_factory(user_object: Any, name: str, rules: GameRules) -> Callable[[int], Agent]:
    """Return a function from a seed to a fresh agent.

    Args:
        user_object: An SB3 model or policy, an agent or `Player`, or a class or function that
            makes one.
        name: What error messages call it.
        rules: The rules that the agent will play under.

    Raises:
        InputError: `user_object` is none of those, or cannot play under these rules.
    """
    policy = user_object if isinstance(user_object, Normalized) else sb3_policy(user_object)
    if policy is not None:
        from mutant_agents.loading.sb3_policies import PolicyAgent, inference_copy

        check_model(user_object, name)
        return partial(PolicyAgent, rules, inference_copy(policy))
    if isinstance(user_object, Player | Agent) and not isinstance(user_object, type):
        _check_made_for(user_object, name, rules)
        return partial(_as_agent, partial(_copy, user_object, name), name, rules)
    if callable(user_object):
        return partial(_as_agent, partial(_call, user_object, name, rules), name, rules)
    raise InputError(f"'{name}' is not an agent: it has no act(observations, masks, seeds)")


def sb3_policy(user_object: Any) -> Any:
    """Return the policy of an SB3 model, or the policy itself; else None. This imports nothing."""
    policies = sys.modules.get("stable_baselines3.common.policies")
    if policies is None or isinstance(user_object, Player | Agent):
        return None
    candidates = (user_object, getattr(user_object, "policy", None))
    return next((policy for policy in candidates if isinstance(policy, policies.BasePolicy)), None)


def _as_agent(make: Callable[[int], Any], name: str, rules: GameRules, seed: int) -> Agent:
    """Call `make`, and wrap what it returns so that it has the batched `act` method."""
    instance = make(seed)
    if isinstance(instance, Player):
        return PlayerAgent(make)
    if isinstance(instance, Normalized) or sb3_policy(instance) is not None:
        return agent_factory(instance, name, rules)(seed)
    if not isinstance(instance, Agent) or isinstance(instance, type):
        raise InputError(
            f"'{name}' returned {instance!r:.80}, which is no Player and has no "
            "act(observations, masks, seeds)"
        )
    return instance


def _copy(user_object: Any, name: str, seed: int) -> Any:
    """Copy an agent for play to change, so that each worker starts from the same object."""
    try:
        return copy.deepcopy(user_object)
    except Exception as error:
        if isinstance(user_object, Player):
            raise InputError(
                f"'{name}' cannot be copied for each game ({error}); enter its class instead"
            ) from error
        return user_object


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
    unassigned: dict[str, Any] = {"rules": rules, "seed": seed}
    for name in unassigned.keys() & parameters.keys():
        bound.arguments[name] = unassigned.pop(name)

    catch_all: dict[str, Any] = {}
    for name, parameter in parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            catch_all = {name: tuple(unassigned.values())}
        elif parameter.kind is parameter.VAR_KEYWORD:
            catch_all = {name: unassigned}
        elif parameter.default is parameter.empty and name not in bound.arguments:
            if not unassigned or parameter.kind is parameter.KEYWORD_ONLY:
                raise TypeError(f"its parameter '{name}' needs a default")
            bound.arguments[name] = unassigned.pop(next(iter(unassigned)))
    bound.arguments.update(catch_all)
    return bound


def check_accepts_rules(agent: Agent, name: str, rules: GameRules) -> None:
    """Raise `SpaceMismatchError` if an agent was made for other rules, or `sits_out(rules)`."""
    instance = agent.make(0) if isinstance(agent, PlayerAgent) else agent
    if isinstance(instance, CheckedAgent):
        _check_made_for(instance, name, rules)
    try:
        declines = hasattr(instance, "sits_out") and bool(instance.sits_out(rules))
    except Exception as error:
        raise InputError(f"'{name}' failed in sits_out(rules): {describe_error(error)}") from error
    if declines:
        raise SpaceMismatchError(f"'{name}' declines these rules in its sits_out")


def _check_made_for(user_object: Any, name: str, rules: GameRules) -> None:
    players = getattr(getattr(user_object, "rules", None), "players", rules.players)
    if players != rules.players:
        raise SpaceMismatchError(f"'{name}' was made for {players} players, not {rules.players}")
    if isinstance(user_object, TabularAgent) and (
        changed_rules := differing_switches(user_object.rules, rules)
    ):
        raise SpaceMismatchError(f"'{name}' is a table for other rules, with {changed_rules}")
