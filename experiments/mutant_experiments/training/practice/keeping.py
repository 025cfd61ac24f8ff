"""Keeping practised agents and exploiters in the user's cache, so that they are trained once."""

import contextlib
import shutil
import warnings
from pathlib import Path
from typing import Any

import filelock

from mutant_agents.cache import (
    PRACTISED,
    cache_folder,
    checkpoints_in,
    content_key,
    intact_checkpoint,
)
from mutant_agents.checkpoint import INDEX, Checkpoint, open_checkpoint, save_checkpoint
from mutant_agents.networks.agent import NetworkAgent
from mutant_agents.shipped import shipped_exploiters
from mutant_env.protocol import GameRules
from mutant_experiments.runs.folders import DamagedRunError
from mutant_experiments.runs.progress import print_status
from mutant_experiments.training.practice.league import METHOD_VERSION, League
from mutant_experiments.training.practice.peers import peer_tensors
from mutant_experiments.training.practice.records import PractisedAgent

_EXPLOITERS = "exploiters"
# For each set of rules. A new one takes the place of the oldest.
_MAX_KEPT_EXPLOITERS = 8


def practised_agent(league: League, folder: Path, progress: bool) -> PractisedAgent:
    """Put the league's final agent into `folder`, from the cache or else by running the league.

    The league works in the cache, so any later command with the same rules and recipe goes on where
    an interrupted one stopped. If the cache cannot be written, it works in `folder`.
    """
    if stored := _finished(folder):
        return stored
    kept = cache_folder(PRACTISED, league.config.game_rules()) / _recipe_key(league)
    if _finished(kept):
        print_status(f"These rules were practised before. The agent is in {kept}.", progress)
    else:
        try:
            lock = _lock(kept, progress)
        except OSError as error:
            warnings.warn(f"cannot keep the practised agent in {kept}: {error}", stacklevel=2)
            return _run_league(league, folder, progress)
        try:
            if not _finished(kept):  # Another process may have finished it meanwhile.
                _run_league(league, kept, progress)
        finally:
            lock.release()
    copy = copy_checkpoint(open_checkpoint(kept), folder, all_tensors=True)
    return PractisedAgent.from_checkpoint(copy)


def keep_exploiter(agent: NetworkAgent, origin: str, record: dict[str, Any]) -> None:
    """Keep an exploiter as a start for later ones under its rules, or warn if that is not possible.

    Args:
        agent: The exploiter.
        origin: Identifies the run that made it. It replaces an earlier one of the same origin.
        record: How it was trained.
    """
    folder = cache_folder(_EXPLOITERS, agent.rules)
    try:
        save_checkpoint(
            folder / origin, agent.rules, record, {"weights": agent.weights}, type(agent)
        )
        newest_first = sorted(folder.glob(f"*/{INDEX}"), key=lambda path: -path.stat().st_mtime)
        for index in newest_first[_MAX_KEPT_EXPLOITERS:]:
            shutil.rmtree(index.parent)
    except OSError as error:
        warnings.warn(f"cannot keep the exploiter in {folder}: {error}", stacklevel=2)


def earlier_exploiters(rules: GameRules, origin: str) -> list[Checkpoint]:
    """Return the shipped exploiters for this table, and the kept ones for these rules.

    The one of this `origin` is left out, so that repeating a run does not build on its own result.
    """
    kept = checkpoints_in(cache_folder(_EXPLOITERS, rules))
    return [*shipped_exploiters(rules), *(each for each in kept if each.folder.name != origin)]


def copy_checkpoint(checkpoint: Checkpoint, folder: Path, all_tensors: bool = False) -> Checkpoint:
    """Copy a checkpoint's weights and record into a folder atomically, and return the copy."""
    roles = checkpoint.files if all_tensors else ["weights"]
    tensors = {role: checkpoint.tensors(role) for role in roles}
    save_checkpoint(folder, checkpoint.rules, checkpoint.training, tensors, checkpoint.architecture)
    return open_checkpoint(folder)


def _finished(folder: Path) -> PractisedAgent | None:
    """Return the practised agent in a folder, unless it is missing or damaged."""
    with contextlib.suppress(DamagedRunError):
        if checkpoint := intact_checkpoint(folder):
            return PractisedAgent.from_checkpoint(checkpoint)
    return None


def _recipe_key(league: League) -> str:
    """Hash all that a league's outcome depends on, besides its rules."""
    agents = league.trainer.training_agents
    recipe = league.config.resolved()
    return content_key(
        {
            "recipe": [recipe[section] for section in ("seed", "training", "league")],
            "agents": {
                name: [each.source, each.digest, each.state] for name, each in agents.items()
            },
            "exploiters": [exploiter.name for exploiter in league.starting_exploiters()],
            "versions": [METHOD_VERSION, league.trainer.learner.method_version],
        }
    )


def _lock(folder: Path, progress: bool) -> filelock.BaseFileLock:
    """Create and lock a folder of the cache. If another process has the lock, wait for it."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        print_status("Waiting for another process, which is practising the same rules.", progress)
        lock.acquire()
    return lock


def _run_league(league: League, folder: Path, progress: bool) -> PractisedAgent:
    """Run the league in a folder, and leave only the final agent's checkpoint there."""
    rules, architecture = league.config.game_rules(), league.trainer.learner.architecture
    outcome = league.run(folder / "rounds", progress)
    tensors = {"weights": outcome.weights} | peer_tensors(outcome.peers)
    save_checkpoint(folder, rules, outcome.record, tensors, architecture)
    shutil.rmtree(folder / "rounds")
    agent = PractisedAgent.from_checkpoint(open_checkpoint(folder))
    if agent.gain.value > 0 and not league.trainer.has_many_tables():
        record = agent.record.best.model_dump(mode="json")
        keep_exploiter(architecture(rules, outcome.exploiter), _recipe_key(league), record)
    return agent
