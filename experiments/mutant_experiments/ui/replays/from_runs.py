"""Recover one game of a run, from a referee's stored moves or by playing it again."""

import dataclasses
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mutant_agents.loading.specs import AgentSpec, is_code
from mutant_env import InputError
from mutant_env.errors import advice
from mutant_env.protocol import GameRules, Playable
from mutant_experiments.evaluation.contest_records import EntrantRecord, find_contest
from mutant_experiments.evaluation.contests import Contest, split_into_parts
from mutant_experiments.evaluation.entrants import load_entrants
from mutant_experiments.evaluation.games_csv import read_game_row
from mutant_experiments.evaluation.referee.records import read_game, replay_actions
from mutant_experiments.runs.saved_games import Replay, check_length


def replay_from_run(folder: Path, number: int, agents: Mapping[str, Any]) -> Replay:
    """Recover a game of a run, and check it against its row in games.csv.

    Args:
        folder: The folder that holds games.csv.
        number: The game's number in that file.
        agents: By name, the agents that are Python code or that have moved.

    Raises:
        InputError: If there is no such game, an agent must be named, or the game differs from its
            row.
    """
    record, game_number = find_contest(folder, number)
    rules, schedule = record.rules, record.schedule
    row = read_game_row(folder / "games.csv", number)
    if row.get("decisions", "").isdecimal():
        check_length(int(row["decisions"][:18]))
    seating = schedule.seating(np.array([game_number]))[0].tolist()
    deal = int(row["deal"])
    names = [record.entrants[agent].name for agent in seating]
    if record.moves:
        parts = split_into_parts(schedule, refereed=True)
        stored = read_game(folder, record.moves, parts, game_number)
        game = replay_actions(rules, deal, stored.actions)
        if not game or str(game.decisions) != row.get("decisions"):
            raise InputError(f"the moves kept of game {number} do not fit its row in games.csv")
        return Replay(game, deal, names, forfeit=stored.forfeit.note() if stored.forfeit else None)
    # First play the game alone, which needs only its own agents. An agent with its own random
    # number generator repeats its moves only if the game's whole part is played again.
    for alone in (True, False):
        needed = [
            entrant if not alone or index in seating else None
            for index, entrant in enumerate(record.entrants)
        ]
        contest = Contest(
            rules, schedule, [_load_agent(folder, entrant, rules, agents) for entrant in needed]
        )
        part = game_number // len(contest.parts[0])
        actions_by_game: dict[int, list[int]] = {game_number: []}
        games = range(game_number, game_number + 1) if alone else contest.parts[part]
        contest.play_games(games, part, actions_by_game)
        game = replay_actions(rules, deal, actions_by_game[game_number])
        if game and _matches_row(game, row):
            return Replay(game, deal, names)
    raise InputError(
        f"game {number} comes out otherwise than in games.csv; "
        f"one of {', '.join(dict.fromkeys(names))} has changed since the run"
    )


def _load_agent(
    folder: Path, entrant: EntrantRecord | None, rules: GameRules, agents: Mapping[str, Any]
) -> AgentSpec:
    """Load an entrant's agent. For None, a random agent stands in, which is never asked."""
    if entrant is None:
        return load_entrants(["random"], rules)[0]
    spec = str(folder / entrant.inside) if entrant.inside else entrant.source
    if entrant.name not in agents and is_code(spec, rules):
        hint = advice(
            command=f"--agent {shlex.quote(f'{entrant.name}={entrant.source}')}",
            python=f"agents={ {entrant.name: entrant.source} }",
        )
        raise InputError(
            f"the agent '{entrant.name}' is Python code ({entrant.source}), which a run's folder "
            f"may not start by itself; add {hint}"
        )
    (agent,) = load_entrants([agents.get(entrant.name, spec)], rules)
    return dataclasses.replace(agent, name=entrant.name)


def _matches_row(game: Playable, row: Mapping[str, str]) -> bool:
    """Return whether a game has the length and the winners of its row in games.csv."""
    won = [row.get(f"win_share_{seat}") not in ("0", "0.0") for seat in range(game.rules.players)]
    stored_lengths = row.get("decisions"), row.get("rounds")
    lengths = str(game.decisions), str(game.position()["round"])
    return stored_lengths == lengths and won == (game.win_shares() > 0).tolist()
