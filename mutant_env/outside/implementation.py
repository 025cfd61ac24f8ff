"""The `Implementation` that all outside games share."""

import functools
import random
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mutant_env.arrays import Floats, Pixels
from mutant_env.errors import PositionError
from mutant_env.outside.definition import normalize_move
from mutant_env.outside.game import EVENT, OutsideGame
from mutant_env.outside.rules import OutsideRules
from mutant_env.protocol import Implementation, Scene, TextInterface
from mutant_env.python_backend import PythonBackend

_SECONDS_A_MOVE = 1.0
# The rules under which a trial game has ended.
_TRIED: weakref.WeakSet[OutsideRules] = weakref.WeakSet()


def _new_game(rules: OutsideRules, deal: int, position: Mapping[str, Any] | None) -> OutsideGame:
    if position is not None:
        raise PositionError(f"{rules.game} cannot start from a position; play moves from a deal")
    return OutsideGame(rules, deal)


def _new_backend(rules: OutsideRules, size: int, skip_forced: bool, history: int) -> PythonBackend:
    # Thousands of rows would take minutes to reach `max_moves` together, so one game goes first.
    if rules not in _TRIED:
        game, rng = OutsideGame(rules, 0), random.Random(0)
        while game.to_act is not None:
            game.play_legal(rng.choice(game.legal_actions))
        _TRIED.add(rules)
    return PythonBackend(OutsideGame, EVENT, rules, size, skip_forced)


def _no_potential(rules: OutsideRules, observations: Floats) -> Floats:
    return np.zeros(len(observations), np.float32)


def _replay_scenes(game: OutsideGame, moves: Sequence[str], seat: int | None) -> Iterator[Scene]:
    start = game.clone()
    shown = start.clone()

    def draw(count: int) -> Pixels:
        nonlocal shown
        # Frames are drawn in order as a rule, so the game seldom has to start again.
        if shown.decisions > count:
            shown = start.clone()
        for move in moves[shown.decisions : count]:
            shown.play(move)
        return shown.picture(seat)

    for move in moves:
        game.play(move)
    captions = ["The deal", *map(str, game.log(seat, open_cards=seat is None))]
    for count, caption in enumerate(captions):
        yield Scene([caption], functools.partial(draw, count), _SECONDS_A_MOVE)


def _rules_in_words(rules: OutsideRules) -> dict[str, str]:
    settings = ", ".join(f"{name}={value}" for name, value in rules.to_dict().items())
    return {"Rules": " ".join(rules.definition.description.split()), "Settings": settings}


def _spelling(rules: OutsideRules, seat: int, text: str) -> str | None:
    action = rules.layout.action_of_text.get(normalize_move(text))
    return None if action is None else rules.layout.texts[action]


IMPLEMENTATION = Implementation(
    _new_game,
    _new_backend,
    _no_potential,
    _replay_scenes,
    candidate_fixes=lambda _: [],
    text_interface=TextInterface(
        rules=_rules_in_words,
        news=lambda knowledge: map(str, knowledge.log[knowledge.last_decision :]),
        situation=lambda knowledge: [knowledge.position["text"]],
        question=lambda knowledge: f"You have seat {knowledge.seat}, and it is your move.",
        label=lambda knowledge, move: knowledge.position["labels"][move],
        spelling=_spelling,
    ),
)
