"""One game of a run. Unless a referee kept its moves, it is played again and checked."""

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


def replay_of_run(folder: Path, number: int, agents: Mapping[str, Any]) -> Replay:
    """`agents` has, by name, those that are Python code or that have moved."""
    record, game_number = find_contest(folder, number)
    rules, schedule = record.rules, record.schedule
    row = read_game_row(folder / "games.csv", number)
    if row.get("decisions", "").isdecimal():
        check_length(int(row["decisions"][:18]))
    seating = schedule.seating(np.array([game_number]))[0].tolist()
    deal, names = int(row["deal"]), [record.entrants[agent].name for agent in seating]
    if record.moves:
        parts = split_into_parts(schedule, refereed=True)
        game = replay_actions(
            rules, deal, read_game(folder, record.moves, parts, game_number).actions
        )
        if not game or str(game.decisions) != row.get("decisions"):
            raise InputError(f"the moves kept of game {number} do not fit its row in games.csv")
        return Replay(game, deal, names)
    # Alone, the game needs only its own agents. But one that draws on a generator of its own
    # repeats only in the company of the games that it was played with.
    for alone in (True, False):
        needed = [
            each if not alone or n in seating else None for n, each in enumerate(record.entrants)
        ]
        contest = Contest(rules, schedule, [_agent(folder, each, rules, agents) for each in needed])
        part, kept = game_number // len(contest.parts[0]), {game_number: list[int]()}
        games = range(game_number, game_number + 1) if alone else contest.parts[part]
        contest.play_games(games, part, kept)
        game = replay_actions(rules, deal, kept[game_number])
        if game and _matches(game, row):
            return Replay(game, deal, names)
    raise InputError(
        f"game {number} comes out otherwise than in games.csv; "
        f"one of {', '.join(dict.fromkeys(names))} has changed since the run"
    )


def _agent(
    folder: Path, entrant: EntrantRecord | None, rules: GameRules, given: Mapping[str, Any]
) -> AgentSpec:
    if entrant is None:
        return load_entrants(["random"], rules)[0]
    spec = str(folder / entrant.inside) if entrant.inside else entrant.source
    if entrant.name not in given and is_code(spec, rules):
        naming = advice(
            command=f"--agent {shlex.quote(f'{entrant.name}={entrant.source}')}",
            python=f"agents={ {entrant.name: entrant.source} }",
        )
        raise InputError(
            f"the agent '{entrant.name}' is Python code ({entrant.source}), which a run's folder "
            f"may not start by itself; add {naming}"
        )
    return dataclasses.replace(
        load_entrants([given.get(entrant.name, spec)], rules)[0], name=entrant.name
    )


def _matches(game: Playable, row: Mapping[str, str]) -> bool:
    won = [row.get(f"win_share_{seat}") not in ("0", "0.0") for seat in range(game.rules.players)]
    lengths = row.get("decisions"), row.get("rounds")
    played = str(game.decisions), str(game.position()["round"])
    return lengths == played and won == (game.win_shares() > 0).tolist()
