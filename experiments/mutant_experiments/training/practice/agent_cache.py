"""The user's cache of practised agents, with which each recipe is trained only once."""

import contextlib
import hashlib
import shutil
import warnings
from pathlib import Path
from typing import Any

import filelock

from mutant_agents.cache import (
    PRACTISED,
    cache_folder,
    content_key,
    intact_checkpoint,
)
from mutant_agents.checkpoint import copy_checkpoint, open_checkpoint, save_checkpoint
from mutant_agents.loading.specs import AgentSpec
from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_experiments.runs.folders import DamagedRunError
from mutant_experiments.runs.progress import print_status
from mutant_experiments.training.practice.exploiter_cache import keep_exploiter
from mutant_experiments.training.practice.league import METHOD_VERSION, League
from mutant_experiments.training.practice.peers import peer_tensors
from mutant_experiments.training.practice.records import PractisedAgent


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
            "agents": {name: _agent_identity(spec) for name, spec in agents.items()},
            "exploiters": [_weights_digest(each.weights) for each in league.starting_exploiters()],
            "versions": [METHOD_VERSION, league.trainer.learner.method_version],
        }
    )


def _agent_identity(spec: AgentSpec) -> list[Any]:
    """Return what tells an agent from any other. A baseline's spec has no digest of its weights."""
    agent = spec.make(0)
    weights = _weights_digest(agent.weights) if isinstance(agent, NetworkAgent) else None
    return [spec.source, spec.digest, spec.state, weights]


def _weights_digest(weights: Weights) -> str:
    content = b"".join(weights[name].tobytes() for name in sorted(weights))
    return hashlib.sha256(content).hexdigest()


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
