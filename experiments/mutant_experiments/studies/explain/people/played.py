"""The played games that a comparison uses, and which of their decisions were a person's."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from mutant_env.agent_api.player import must_pass
from mutant_env.arrays import Bools
from mutant_env.games import new_game
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches
from mutant_experiments.runs import played_games
from mutant_experiments.runs.saved_games import Replay


@dataclass(frozen=True)
class PlayedGame:
    """A saved game, reduced to its decisions. A forced pass is no decision.

    Attributes:
        name: Its file, within the folder.
        replay: The saved game.
        sources: For each seat in which an agent began, where that agent came from.
        actions: The action of each decision.
        by_person: For each decision and seat, whether a person had the seat. One more row at the
            end is for the decisions of a matching game that lasts longer. It is all False if this
            game was not played to its end.
        people_decisions: How many of the decisions people made.
    """

    name: str
    replay: Replay
    sources: dict[int, str]
    actions: list[int]
    by_person: Bools
    people_decisions: int

    @classmethod
    def from_replay(cls, name: str, replay: Replay, sources: dict[str, str]) -> Self:
        """Play a saved game again. `sources` says by name where its table's agents came from."""
        game = new_game(replay.game.rules, replay.deal)
        seats = range(game.rules.players)
        actions, by_person, people_decisions = [], [], 0
        for number, move in enumerate(replay.moves):
            assert game.to_act is not None
            if not must_pass(game):
                actions.append(game.action(move))
                by_person.append([replay.is_person(seat, number) for seat in seats])
                people_decisions += by_person[-1][game.to_act]
            game.play(move)
        by_person.append([game.over and replay.is_person(seat, game.decisions) for seat in seats])
        seat_sources = {
            seat: sources.get(agent, agent)
            for seat, agent in enumerate(replay.agents)
            if seat not in replay.people
        }
        return cls(name, replay, seat_sources, actions, np.array(by_person), people_decisions)

    @property
    def rules(self) -> GameRules:
        """The rules that it was played by."""
        return self.replay.game.rules

    @property
    def rounds(self) -> int:
        """The round in which it ended or stopped."""
        return int(self.replay.game.position()["round"])

    @functools.cached_property
    def changed_hands(self) -> bool:
        """Whether a seat passed from a person to an agent, or from one agent to another."""
        replay = self.replay
        return not self.by_person[:-1, list(replay.people)].all() or any(
            each.seat not in replay.people for each in replay.handovers
        )

    @property
    def is_whole(self) -> bool:
        """Whether its result and length are the people's: it ended with those who began it."""
        return self.replay.game.over and not self.changed_hands

    @property
    def rival_agent_sides(self) -> set[int]:
        """The sides that had no person."""
        sides = self.rules.sides
        return set(sides) - {sides[seat] for seat in self.replay.people}


def load_games(folder: Path) -> tuple[list[list[PlayedGame]], dict[str, str]]:
    """Load the games in which a person made a decision, each only once.

    Returns:
        The games of each set of rules, the most played first, and by file why others are left out.

    Raises:
        InputError: If there is no such game.
    """
    skipped: dict[Path, str] = {}
    replays = played_games.load_played_games(folder, skipped)
    groups: list[dict[Path, PlayedGame]] = []
    for path, replay in replays.items():
        sources = played_games.agent_sources(path)
        game = PlayedGame.from_replay(_file_name(path, folder), replay, sources)
        if not game.people_decisions:
            skipped[path] = "no person made a move"
            continue
        group = next((each for each in groups if _has_rules(each, game.rules)), None)
        if group is None:
            groups.append(group := {})
        for other_path, other in list(group.items()):
            if _is_start_of(game, other):
                skipped[path] = played_games.COPY
                break
            if _is_start_of(other, game):
                skipped[other_path] = played_games.COPY
                del group[other_path]
        else:
            group[path] = game
    if not groups:
        raise played_games.no_games_error(folder, skipped)
    return (
        sorted((list(group.values()) for group in groups), key=len, reverse=True),
        {_file_name(path, folder): reason for path, reason in skipped.items()},
    )


def _has_rules(group: dict[Path, PlayedGame], rules: GameRules) -> bool:
    own = next(iter(group.values())).rules
    return own.game == rules.game and not differing_switches(own, rules)


def _is_start_of(game: PlayedGame, other: PlayedGame) -> bool:
    """Say whether a game is a copy of another, perhaps one that was made before that had ended."""
    same_deal = game.replay.deal == other.replay.deal
    return same_deal and game.actions == other.actions[: len(game.actions)]


def _file_name(path: Path, folder: Path) -> str:
    """Name a file within the folder, as text that can be stored even if its name is not UTF-8."""
    return path.relative_to(folder).as_posix().encode(errors="replace").decode()
