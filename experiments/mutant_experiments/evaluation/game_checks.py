"""`mutant check-game`: testing an outside game before anything is measured on it.

`OutsideGame` checks each answer of the game as it comes. This module plays the games that bring
those answers about, and plays them again in the ways that studies do.
"""

import _thread
import contextlib
import hashlib
import pickle
import random
import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import loky
import numpy as np

from mutant_agents.outside_heuristic import OutsideHeuristic
from mutant_env import InputError
from mutant_env.agent_api.player import GameSession
from mutant_env.deals import TRAINING, deal_numbers
from mutant_env.errors import GameError, check_integer, option
from mutant_env.outside.game import OutsideGame, game_error
from mutant_env.outside.rules import OutsideRules
from mutant_env.protocol import GameRules, check_rules
from mutant_env.user_code import describe_error
from mutant_experiments.reports.formatting import rules_text

# A game in which no move is made for this long has hung.
MAX_SECONDS_A_MOVE = 20.0
# The slower checks take only this many of the games.
_THOROUGH_GAMES = 10
# At one position of each of those, up to this many legal moves are tried.
_MAX_TRIED_MOVES = 30
# Networks learn badly from observations that are much larger than 1.
_LARGE_OBSERVATION = 20
_MAX_LISTED_MOVES = 8
_RANDOMNESS_ADVICE = (
    "Take all chance from a generator of the game's own, such as random.Random(seed), and keep "
    "nothing that changes in the class or the module"
)


@dataclass(frozen=True)
class GameCheck:
    """What `check_game` found out about a game that passed. Printing it gives a summary.

    Attributes:
        game: The game and its settings.
        games: How many random games were played.
        players: The number of seats.
        actions: The number of actions.
        observation_size: The number of entries of an observation.
        mean_moves: The mean length of those games.
        most_moves: The length of the longest.
        drawn: How many of them were drawn.
        unfinished: How many were cut off with no winner.
        notes: Remarks on what is allowed, but may not be meant.
    """

    game: str
    games: int
    players: int
    actions: int
    observation_size: int
    mean_moves: float
    most_moves: int
    drawn: int
    unfinished: int
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Return the check as plain data.

        Returns:
            What `--json` prints, with a key for each attribute.
        """
        return asdict(self)

    def __str__(self) -> str:
        return "\n".join(
            [
                f"{self.game} passes, in {self.games:,} random games.",
                f"- Games end, after {self.mean_moves:.1f} moves on average and "
                f"{self.most_moves:,} at most. Of these, {self.drawn:,} were drawn and "
                f"{self.unfinished:,} unfinished.",
                f"- Every legal move is one of the {self.actions:,} actions, and can be played.",
                f"- Every observation has {self.observation_size:,} finite numbers.",
                "- The same seed gives the same game, also beside others and in another process.",
                *(f"Note: {note}" for note in self.notes),
            ]
        )


class _Playthrough(NamedTuple):
    """A game's deal and actions, and the `_fingerprint` at its start and after each action."""

    deal: int
    actions: list[int]
    fingerprints: list[bytes]


def check_game(rules: GameRules, games: int = 100, seed: int = 0) -> GameCheck:
    """Test an outside game by playing it at random.

    It checks that games end, that the legal moves can be played, that observations keep their
    size, and that the same seed gives the same game. It cannot tell if a seat observes a secret.

    Args:
        rules: The game's rules, from `mutant_env.game_rules`.
        games: How many games to play.
        seed: Picks the deals and the moves.

    Returns:
        What the games were like, if they all passed.

    Raises:
        GameError: For the first fault, with the deal and the moves that led to it.
        InputError: If the rules are those of one of our own games, or an argument is invalid.

    Example:
        >>> from mutant_env import game_rules
        >>> print(check_game(game_rules("my_game.py")))  # doctest: +SKIP
    """
    if not isinstance(check_rules(rules), OutsideRules):
        raise InputError(
            f"the check is for a game from outside, and {rules.game} is one of ours; "
            f"name yours with {option('game', 'FILE.py')}"
        )
    assert isinstance(rules, OutsideRules)
    games = check_integer("games", games, 1, 1_000_000)
    checker = _Checker(rules, random.Random(seed))
    deals = deal_numbers(TRAINING, seed, np.arange(games)).tolist()
    with checker.stopping_if_hung():
        playthroughs = [checker.play(deal) for deal in deals[:_THOROUGH_GAMES]]
        checker.repeat_side_by_side(playthroughs)
        for playthrough in playthroughs:
            checker.repeat_unobserved(playthrough)
            checker.try_other_moves(playthrough)
            checker.ask_heuristic(playthrough.deal)
        for deal in deals[_THOROUGH_GAMES:]:
            checker.play(deal)
    _repeat_in_another_process(rules, playthroughs)
    return checker.summary()


class _Checker:
    """Plays the games of a check, and counts what they were like."""

    def __init__(self, rules: OutsideRules, rng: random.Random) -> None:
        self._rules, self._rng = rules, rng
        self._lengths: list[int] = []
        self._drawn = self._unfinished = 0
        self._never_legal = set(range(rules.action_count))
        self._largest_observation = 0.0
        # The game that is being played, or the deal of one that is being dealt.
        self._current: OutsideGame | int = 0
        self._calls = 0

    def play(self, deal: int) -> _Playthrough:
        """Play a random game, and read all that it offers on the way."""
        game = self._deal(deal)
        is_thorough = len(self._lengths) < _THOROUGH_GAMES
        playthrough = _Playthrough(deal, [], [_fingerprint(game)])
        while game.to_act is not None:
            self._never_legal.difference_update(game.legal_actions)
            playthrough.actions.append(self._rng.choice(game.legal_actions))
            self._move(game, playthrough.actions[-1])
            playthrough.fingerprints.append(_fingerprint(game))
            if is_thorough:
                largest = float(np.abs(game.state()).max())
                self._largest_observation = max(self._largest_observation, largest)
                for seat in (None, game.to_act):
                    game.position(seat)
        game.fill_tally(np.zeros(1, self._rules.tally)[0])
        if not self._lengths:
            game.picture(0)
        self._lengths.append(game.decisions)
        self._drawn += len(game.winners) == self._rules.players
        self._unfinished += not game.winners
        return playthrough

    def repeat_side_by_side(self, playthroughs: Sequence[_Playthrough]) -> None:
        """Play the games again, a move of each in turn, as a batch does."""
        games = [self._deal(playthrough.deal) for playthrough in playthroughs]
        for step in range(max(len(playthrough.fingerprints) for playthrough in playthroughs)):
            for game, (_, actions, fingerprints) in zip(games, playthroughs, strict=True):
                if step < len(fingerprints) and _fingerprint(game) != fingerprints[step]:
                    raise game.error(f"gave another game from the same seed. {_RANDOMNESS_ADVICE}")
                if step < len(actions):
                    self._move(game, actions[step])

    def repeat_unobserved(self, playthrough: _Playthrough) -> None:
        """Play a game again without looking at it, and then write its log."""
        game = self._deal(playthrough.deal)
        for action in playthrough.actions:
            if action not in game.legal_actions:
                break
            self._move(game, action)
        if _fingerprint(game) != playthrough.fingerprints[-1]:
            raise game.error(
                "played otherwise when nobody looked; observe, render and describe must change "
                "nothing, and draw no random number"
            )
        game.log()

    def try_other_moves(self, playthrough: _Playthrough) -> None:
        """Play each legal move of one position."""
        game = self._deal(playthrough.deal)
        for action in playthrough.actions[: self._rng.randrange(len(playthrough.actions) or 1)]:
            self._move(game, action)
        count = min(len(game.legal_actions), _MAX_TRIED_MOVES)
        for action in self._rng.sample(game.legal_actions, count):
            self._move(game.clone(), action)

    def ask_heuristic(self, deal: int) -> None:
        """Let the game's scripted agent play a game against itself, if it has one."""
        if not self._rules.definition.heuristic:
            return
        game, agent = self._deal(deal), OutsideHeuristic(self._rules)
        session = GameSession(self._rules, game, deal)
        while game.to_act is not None:
            try:
                action = session.ask(agent)
            except GameError:
                raise
            except Exception as error:
                raise game.error(f"failed in heuristic with {describe_error(error)}") from error
            self._move(game, action)

    @contextlib.contextmanager
    def stopping_if_hung(self) -> Iterator[None]:
        """Raise `GameError` if the game stays in one call. Only the main thread can be stopped."""
        finished, hung = threading.Event(), threading.Event()

        def watch() -> None:
            calls = self._calls
            while not finished.wait(MAX_SECONDS_A_MOVE):
                if calls == self._calls:
                    hung.set()
                    _thread.interrupt_main()
                    return
                calls = self._calls

        if threading.current_thread() is threading.main_thread():
            threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        except KeyboardInterrupt as interrupt:
            if not hung.is_set():
                raise
            place = describe_error(interrupt).removeprefix("KeyboardInterrupt: ")
            problem = f"has hung for {MAX_SECONDS_A_MOVE:g} seconds{place}"
            if isinstance(self._current, OutsideGame):
                raise self._current.error(problem) from None
            raise game_error(self._rules, problem, self._current, []) from None
        finally:
            finished.set()

    def summary(self) -> GameCheck:
        """Sum up the random games."""
        rules, lengths = self._rules, self._lengths
        return GameCheck(
            game=rules_text(rules),
            games=len(lengths),
            players=rules.players,
            actions=rules.action_count,
            observation_size=rules.layout.observation_size,
            mean_moves=sum(lengths) / len(lengths),
            most_moves=max(lengths),
            drawn=self._drawn,
            unfinished=self._unfinished,
            notes=list(self._notes()),
        )

    def _notes(self) -> Iterator[str]:
        if self._drawn == len(self._lengths):
            yield "Every game was drawn. winners must list the seats that won, and not scores."
        if self._never_legal:
            texts = [self._rules.layout.texts[action] for action in sorted(self._never_legal)]
            more = ", ..." if len(texts) > _MAX_LISTED_MOVES else ""
            listing = ", ".join(texts[:_MAX_LISTED_MOVES]) + more
            yield f"These moves were never legal, {len(texts):,} in all: {listing}"
        if self._largest_observation > _LARGE_OBSERVATION:
            yield (
                f"An observation holds a number of size {self._largest_observation:g}. Networks "
                "learn best from numbers between -1 and 1."
            )

    def _deal(self, deal: int) -> OutsideGame:
        self._current = deal
        self._calls += 1
        self._current = OutsideGame(self._rules, deal)
        return self._current

    def _move(self, game: OutsideGame, action: int) -> None:
        self._current = game
        self._calls += 1
        game.play_legal(action)


def _fingerprint(game: OutsideGame) -> bytes:
    """Hash who is to act, what is legal, who has won, and what every seat observes."""
    decision = repr((game.to_act, game.legal_actions, game.winners)).encode()
    return hashlib.blake2b(decision + game.state().tobytes(), digest_size=8).digest()


def _repeat_in_another_process(rules: OutsideRules, playthroughs: Sequence[_Playthrough]) -> None:
    """Play the games on a worker. Each process orders a set of text in its own way."""
    try:
        pickled_rules = pickle.dumps(rules)
    except Exception as error:
        raise InputError(
            f"{rules.definition.source} cannot be sent to workers ({describe_error(error)}); "
            "keep open files, locks and the like out of its class and its module"
        ) from error
    environment = {"PYTHONHASHSEED": "1", "PYTHONSAFEPATH": "1"}
    with loky.ProcessPoolExecutor(1, env=environment) as executor:
        executor.submit(_repeat, pickled_rules, playthroughs).result()


def _repeat(pickled_rules: bytes, playthroughs: Sequence[_Playthrough]) -> None:
    rules = pickle.loads(pickled_rules)
    for deal, actions, fingerprints in playthroughs:
        game = OutsideGame(rules, deal)
        for action, fingerprint in zip([*actions, None], fingerprints, strict=True):
            if _fingerprint(game) != fingerprint:
                raise game.error(
                    "gave another game from the same seed in another process. The order of a set "
                    "and the hash of a text differ there, so sort a set before you draw from it"
                )
            if action is not None:
                game.play_legal(action)
