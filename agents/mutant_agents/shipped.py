"""The trained weights that come with the package."""

import functools
import shlex
from pathlib import Path

from mutant_agents.checkpoint import Checkpoint, open_checkpoint
from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.search import ExpertSearch
from mutant_agents.expert.table_kinds import table_kind
from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_env import Agent, InputError
from mutant_env.protocol import GameRules
from mutant_env.switches import default_rules_for_table, differing_switches, rule_flags

_FOLDER = Path(__file__).parent / "weights"


@functools.cache
def shipped_checkpoints(name: str) -> dict[str, Checkpoint]:
    """Open the checkpoints of a baseline that has one for each table, such as "2p" or "2v2"."""
    return {folder.name: open_checkpoint(folder) for folder in sorted(_FOLDER.glob(f"{name}/*"))}


def shipped_agent(name: str, rules: GameRules, seed: int = 0) -> NetworkAgent:
    """Make a baseline from its checkpoint for exactly these rules.

    Any other rules raise `InputError`, since the network would misjudge a variant.
    """
    checkpoints = shipped_checkpoints(name)
    for checkpoint in checkpoints.values():
        if not differing_switches(rules, checkpoint.rules):
            return checkpoint.agent_factory(rules)(seed)
    teams = rules.side_count < rules.players
    table = "2v2" if teams else f"{min(rules.players, 4)}p"
    raise InputError(
        "ppo has weights only for the printed rules with 2, 3 or 4 players or 2v2. "
        f"To train some for these rules, run:\n"
        f"  mutant train ppo-{table} {shlex.join(rule_flags(rules))} --out runs/my-ppo\n"
        "and then name runs/my-ppo as the agent"
    )


def shipped_for_any_table(name: str, rules: GameRules, seed: int = 0) -> NetworkAgent:
    """Make a baseline that has one network for any players and heroes.

    Any other change to the rules raises `InputError`, since the network would misjudge a variant.
    """
    if differing_switches(rules, default_rules_for_table(rules)):
        raise InputError(
            f"ppo has weights only for the default rules of {rules.game}, with any players and "
            "heroes. To adapt them to these rules, run:\n"
            f"  mutant train {shlex.join(rule_flags(rules))} --with start_from=ppo "
            "--with imitation_steps=0 --out runs/my-ppo\n"
            "and then name runs/my-ppo as the agent"
        )
    return shipped_checkpoint(name).agent_factory(rules)(seed)


@functools.cache
def shipped_checkpoint(name: str) -> Checkpoint:
    """Open the checkpoint of a baseline that has only one."""
    return open_checkpoint(_FOLDER / name)


def expert_checkpoint(name: str, rules: GameRules) -> Checkpoint:
    """Open the checkpoint with which the `expert` of this versioned name plays these rules."""
    return shipped_checkpoint(_expert_folder(name, rules))


def shipped_expert(
    name: str, rules: GameRules, seed: int = 0, rollouts: int | None = None
) -> Agent:
    """Make the `expert` of this versioned name, which searches if `rollouts` is given."""
    folder = _expert_folder(name, rules)
    agent = shipped_checkpoint(folder).architecture(rules, _expert_weights(folder), seed)
    assert isinstance(agent, ExpertAgent)
    return agent if rollouts is None else ExpertSearch(agent, rollouts, seed)


def shipped_exploiters(rules: GameRules) -> list[Checkpoint]:
    """Open the exploiters of `expert` for this table. They are good starts under any switches."""
    checkpoints = shipped_checkpoints("exploiters").values()
    table = rules.game, rules.sides
    return [each for each in checkpoints if (each.rules.game, each.rules.sides) == table]


def _expert_folder(name: str, rules: GameRules) -> str:
    # The first version has one checkpoint, and later ones have one for each kind of table.
    return name if name == "expert-v1" else f"{name}/{table_kind(rules)}"


@functools.cache
def _expert_weights(folder: str) -> Weights:
    return shipped_checkpoint(folder).tensors("weights")
