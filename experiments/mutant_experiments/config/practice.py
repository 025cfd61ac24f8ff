"""The config with which an agent practises a set of rules."""

from collections.abc import Mapping
from typing import Any

from mutant_agents import baselines
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.loading.specs import resolve_agent
from mutant_agents.networks.agent import NetworkAgent
from mutant_env import InputError, Rules
from mutant_env.parsing.model import normalize_keys, to_plain_data
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, default_rules_for_table
from mutant_experiments.config.configs import Config
from mutant_experiments.config.league import LeagueSettings
from mutant_experiments.config.loading import load_config, load_packaged_config, packaged_configs

_MOST_TURNS_OF_A_SHORT_GAME = 12
# A flat network comes nearer to a short game's equilibrium, but cannot say who is ahead.
_NETWORK_WITH_WIN_CHANCES = {"architecture": "expert", "network": [32, 64, 64]}
# Training keys that ask for a new agent, unless `start_from` names the start.
_NEW_AGENT_KEYS = {"network", "learner", "shaping", "partners", "imitation_steps"}
# The share of its steps that such an agent spends on imitating `heuristic`.
_IMITATED_SHARE = 0.2
# The weight of reward shaping for such an agent. It is a chosen value.
_NEW_AGENT_SHAPING = 0.3


def practice_config(
    rules: GameRules, seed: int, settings: Mapping[str, Any], needs_win_chances: bool = False
) -> Config:
    """Return the packaged recipe for practising these rules, with changes.

    The card game starts from `expert`, with configs/practice.yaml, unless the changes ask for
    another agent. If it ends within a few turns, a new network learns it with
    practice-short-games.yaml. Any other game has practice-from-scratch.yaml.

    Args:
        rules: The rules to practise.
        seed: The seed of the trainings.
        settings: Training keys, and keys such as `league.rounds`.
        needs_win_chances: Whether a short game's new network must say who is ahead in a game.

    Raises:
        InputError: If a key or its value is invalid.
    """
    keys = normalize_keys(settings)
    if not isinstance(rules, Rules):
        config = _from_scratch(rules.game)
    elif keys.get("start_from"):
        config = _given_card_game_agent(rules, settings)
    elif keys.keys() & {"start_from", *_NEW_AGENT_KEYS}:
        config = _new_card_game_agent(rules, settings)
    elif rules.players * rules.max_rounds <= _MOST_TURNS_OF_A_SHORT_GAME:
        config = load_packaged_config("practice-short-games", rules.game)
        if needs_win_chances:
            config = config.changed(training=_NETWORK_WITH_WIN_CHANCES)
    else:
        config = load_packaged_config("practice", rules.game)
    return with_settings(config.changed(rules=changed_switches(rules), seed=seed), settings)


def with_settings(config: Config, settings: Mapping[str, Any]) -> Config:
    """Change a config's training keys, and keys such as `league.exploiter.entropy`."""
    training: dict[str, Any] = {}
    league = config.league.model_dump() if config.league else {"exploiter": {}}
    for key, value in normalize_keys(to_plain_data(settings)).items():
        match key.split("."):
            case ["league", "exploiter", name] if isinstance(league["exploiter"], dict):
                league["exploiter"][name] = value
            case ["league", name]:
                league[name] = value
            case [name] if name in LeagueSettings.model_fields:
                raise InputError(f"{name} is a key of the league; write league.{name}")
            case _:
                training[key] = value
    return config.changed(training=training, league=league)


def _from_scratch(game: str) -> Config:
    return load_config(packaged_configs()["practice-from-scratch"], game)


def _flat_network_recipe(game: str) -> Config:
    league = to_plain_data(_from_scratch(game).league)
    return load_packaged_config("balance", game).changed(league=league)


def _given_card_game_agent(rules: GameRules, settings: Mapping[str, Any]) -> Config:
    """Return the recipe that suits the network that `start_from` names, with its widths."""
    config = _flat_network_recipe(rules.game)
    source = with_settings(config, settings).training.start_from
    assert source
    # `ppo` plays only the printed rules, but its weights are a good start for a variant.
    is_baseline = baselines.versioned_name(source, rules.game)
    start = resolve_agent(source, default_rules_for_table(rules) if is_baseline else rules).make(0)
    if isinstance(start, ExpertAgent):
        config = load_packaged_config("practice", rules.game)
    if isinstance(start, NetworkAgent):
        config = config.changed(training={"network": start.sizes})
    return config


def _new_card_game_agent(rules: GameRules, settings: Mapping[str, Any]) -> Config:
    """Return configs/balance.yaml, to start from `ppo` if it fits, and else by imitation."""
    config = _flat_network_recipe(rules.game)
    training = with_settings(config, settings).training
    ppo = _ppo_for_table(rules)
    if ppo and training.network == config.training.network:
        return config.changed(training={"start_from": ppo})
    imitation_steps = int(training.steps * _IMITATED_SHARE)
    start = {"imitation_steps": imitation_steps, "shaping": _NEW_AGENT_SHAPING}
    return config.changed(training=start | {"steps": training.steps})


def _ppo_for_table(rules: GameRules) -> str | None:
    """Return the versioned name of `ppo`, or None if it has no weights for this table."""
    ppo = baselines.newest_version("ppo", rules.game)
    try:
        baselines.baseline_factory(ppo, default_rules_for_table(rules))(0)
    except InputError:
        return None
    return ppo
