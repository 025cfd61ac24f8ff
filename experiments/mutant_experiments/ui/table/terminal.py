"""The same game with `print` and `input`, which work in a terminal and in a notebook cell."""

import textwrap
from typing import Any

from mutant_agents.own_code import describe
from mutant_env import InputError
from mutant_env.mutants.telling import rules_card
from mutant_experiments.ui.table.match import AgentFailedError, Match

_HELP = "Type a number, or hint, rules or quit."
_KEY = "In the table, H is a Human, G a Ghoul and F is FEV. ? is face down, and - is no wall."


def play_in_terminal(match: Match) -> None:
    others = [f"seat {n} is {name}" for n, name in enumerate(match.names) if n != match.seat]
    print(f"You have seat {match.seat}; {', '.join(others)}.\n")
    _print_rules(match)
    seen = 0
    while True:
        state = match.state(seen)
        seen = state["moves"]
        print("", *(scene["text"] for scene in state["scenes"]), "", match.text(), sep="\n")
        if match.over:
            return
        print(f"\n{textwrap.fill(state['prompt'], 80)}")
        for number, choice in enumerate(state["choices"], start=1):
            print(f"{number:>3}  {choice['label']}")
        if not _ask(match, state["choices"]):
            return


def _ask(match: Match, choices: list[dict[str, Any]]) -> bool:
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
            _print_rules(match)
        elif answer == "hint":
            _print_hint(match, choices)
        else:
            try:
                match.play(numbered.get(answer, answer))
            except AgentFailedError as error:
                raise InputError(f"{error}: {describe(error.__cause__ or error)}") from error
            except InputError:
                print(f"That is not one of the choices. {_HELP}")
            else:
                return True


def _print_hint(match: Match, choices: list[dict[str, Any]]) -> None:
    labels = {each["move"]: f"{n}  {each['label']}" for n, each in enumerate(choices, start=1)}
    try:
        likely = [f"{p:>5.0%}  {labels[move]}" for move, p in match.hint().items() if p >= 0.005]
    except InputError as error:
        print(error)
    else:
        print(f"{match.adviser} would play:", *likely, sep="\n")


def _print_rules(match: Match) -> None:
    for heading, text in rules_card(match.rules).items():
        print(textwrap.fill(f"{heading:<7}{text}", 80, subsequent_indent=" " * 7))
    print(f"\n{_KEY}\n{_HELP}")
