"""The user's cache of trained agents: those that practised some rules, and their exploiters.

Each is a checkpoint, in `practised/RULES/RECIPE` or `exploiters/RULES/RUN`, where the words in
capitals are hashes. Anything here can be deleted, and is then trained again when it is needed.
"""

import contextlib
import hashlib
import json
import os
import shlex
from pathlib import Path
from typing import Any

from mutant_agents.checkpoint import INDEX, Checkpoint, open_checkpoint
from mutant_agents.expert.agent import ExpertAgent
from mutant_env import InputError
from mutant_env.errors import advice
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, rule_flags

# The name of the agent that has practised the rules in play.
PRACTISED = "practised"
_SPELLINGS = (PRACTISED, "practiced")


def content_key(data: Any) -> str:
    """Hash plain data into a folder's name."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def rules_key(rules: GameRules) -> str:
    """Hash a set of rules into a folder's name.

    Only the changed switches count, so that a release with a new switch finds the old folders. What
    the teams are called does not count either.
    """
    return content_key([rules.environment, changed_switches(rules) | {"teams": rules.sides}])


def cache_folder(kind: str, rules: GameRules) -> Path:
    """Return the folder for one kind of agent under these rules. It may not exist."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(user_cache, "mutant-env", kind, rules_key(rules))


def checkpoints_in(folder: Path) -> list[Checkpoint]:
    """Open the checkpoints in a folder's subfolders, by name. Damaged ones are left out."""
    found = (intact_checkpoint(index.parent) for index in sorted(folder.glob(f"*/{INDEX}")))
    return [checkpoint for checkpoint in found if checkpoint]


def intact_checkpoint(folder: Path) -> Checkpoint | None:
    """Open a checkpoint and check all of its files, or return None if it is missing or damaged."""
    with contextlib.suppress(InputError, OSError):
        checkpoint = open_checkpoint(folder)
        checkpoint.agent_factory(checkpoint.rules)  # This reads the weights, and checks them.
        for role in checkpoint.files.keys() - {"weights"}:
            checkpoint.tensors(role)
        return checkpoint
    return None


def names_practised(spec: str) -> bool:
    """Return whether `spec` is the name `practised`. A file or folder of that name comes first."""
    is_users = any(map(os.path.lexists, (spec, f"{spec}.zip")))
    return spec.strip().lower() in _SPELLINGS and not is_users


def practised_checkpoints(rules: GameRules) -> list[Checkpoint]:
    """Return the kept agents that have practised these rules.

    One that trained at other tables does not count, since it may never have met these rules.
    """
    kept = checkpoints_in(cache_folder(PRACTISED, rules))
    return [each for each in kept if not each.training.get("many_tables")]


def practised_checkpoint(rules: GameRules) -> Checkpoint:
    """Return the kept agent that has practised these rules for the most steps.

    One that went on from `expert`'s network comes before any new one, whose steps were mostly spent
    on catching up.

    Raises:
        InputError: If no agent has practised them.
    """
    if checkpoints := practised_checkpoints(rules):
        return max(checkpoints, key=lambda each: (_continues_expert(each), _steps(each)))
    how = advice(
        command=shlex.join(["mutant", "practise", *rule_flags(rules)]),
        python="mutant_experiments.practise(rules)",
    )
    raise InputError(f"no agent has practised these rules on this machine yet; run {how}")


def _continues_expert(checkpoint: Checkpoint) -> bool:
    settings = checkpoint.training.get("config", {}).get("training", {})
    return issubclass(checkpoint.architecture, ExpertAgent) and bool(settings.get("start_from"))


def _steps(checkpoint: Checkpoint) -> int:
    steps = checkpoint.training.get("steps")
    return steps if isinstance(steps, int) else 0
