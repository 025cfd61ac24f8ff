"""The same game with `print` and `input`, which work in a terminal and in a notebook cell."""

import textwrap
from typing import Any

from mutant_agents.own_code import describe
from mutant_env import InputError, Rules
from mutant_experiments.ui.reviews.at_once import review_seats
from mutant_experiments.ui.table.hosted_game import AgentFailedError, HostedGame

_HELP = "Type a number, or hint, rules or quit."


def play_in_terminal(game: HostedGame) -> None:
    others = [f"seat {n} is {name}" for n, name in enumerate(game.names) if n != game.seat]
    print(f"You have seat {game.seat}; {', '.join(others)}.\n")
    _print_rules(game)
    seen = 0
    while True:
        state = game.state(seen)
        seen = state["moves"]
        print("", *_log(state["scenes"]), "", game.text(), sep="\n")
        if game.over:
            if isinstance(game.rules, Rules):
                _print_review(review_seats(game.replay(), [game.seat])[game.seat])
            return
        print(f"\n{textwrap.fill(state['prompt'], 80)}")
        for number, choice in enumerate(state["choices"], start=1):
            print(f"{number:>3}  {choice['label']}")
        if not _ask(game, state["choices"]):
            return


def _log(scenes: list[dict[str, Any]]) -> list[str]:
    """A line for each turn, as it stands after that turn's last scene."""
    lines = {scene["turn"]: f"{scene['done']} {scene['passed']}".strip() for scene in scenes}
    return [textwrap.fill(line, 80, subsequent_indent="  ") for line in lines.values() if line]


def _print_review(review: dict[str, Any]) -> None:
    print(f"\n{review['verdict']}")
    for heading, notes in (("Mistake", review["mistakes"]), ("Bad luck", review["setbacks"])):
        for note in notes:
            line = f"{heading} in round {note['round']}, {note['points']} points. {note['text']}"
            print(textwrap.fill(line, 80, subsequent_indent="  "))


def _ask(game: HostedGame, choices: list[dict[str, Any]]) -> bool:
    """Whether a move was made; else the person has left."""
    numbered = {str(number): choice["move"] for number, choice in enumerate(choices, start=1)}
    while True:
        try:
            answer = input("> ").strip().lower()
        except EOFError:
            return False
        if answer in ("quit", "q", "exit"):
            return False
        if answer == "rules":
            _print_rules(game)
        elif answer == "hint":
            _print_hint(game, choices)
        else:
            try:
                game.play(numbered.get(answer, answer))
            except AgentFailedError as error:
                raise InputError(f"{error}: {describe(error.__cause__ or error)}") from error
            except InputError:
                print(f"That is not one of the choices. {_HELP}")
            else:
                return True


def _print_hint(game: HostedGame, choices: list[dict[str, Any]]) -> None:
    labels = {each["move"]: f"{n}  {each['label']}" for n, each in enumerate(choices, start=1)}
    try:
        likely = [f"{p:>5.0%}  {labels[move]}" for move, p in game.hint().items() if p >= 0.005]
    except InputError as error:
        print(error)
    else:
        print(f"{game.adviser} would play:", *likely, sep="\n")


def _print_rules(game: HostedGame) -> None:
    for heading, text in game.narrator.rules_card().items():
        print(textwrap.fill(f"{heading:<7}{text}", 80, subsequent_indent=" " * 7))
    print(f"\n{game.narrator.legend}\n{_HELP}")
