"""Play a game with `print` and `input`, which work in a terminal and in a notebook cell."""

import re
import textwrap
from collections.abc import Callable
from typing import Any

from rich.console import Console

from mutant_env import GameError, InputError, Rules, wasteland
from mutant_env.errors import printable
from mutant_experiments.ui.reviews.review import review_lines, review_seats
from mutant_experiments.ui.table.hosted_game import AgentFailedError, HostedGame

_HELP = "Type a number, or hint, rules or quit."
# What a terminal sends for the arrow keys.
_ARROWS = {"\x1b[A": "n", "\x1b[B": "s", "\x1b[C": "e", "\x1b[D": "w"}
_QUIT = ("quit", "q", "exit")
# Erases the screen and the lines that have scrolled off it.
_ERASE_ALL = "\x1b[H\x1b[2J\x1b[3J"
_STEP = re.compile(r"([0-9]{0,2}) ?([nesw]) ?+")


def play_in_terminal(game: HostedGame, save_error: Callable[[], str | None] = lambda: None) -> None:
    """Play until the game is over or someone quits. A finished card game is reviewed.

    Several people take turns at the screen, which is erased between them.

    Args:
        game: The game, new or resumed.
        save_error: Tells why the game could not be saved, if it could not.
    """
    _print_lines(f"{_seating_text(game)}\n")
    _print_rules(game)
    at_screen = game.seat if len(game.people) == 1 else None
    moves_seen = game.last_move_number(game.seat)
    while True:
        if at_screen != game.seat and not game.over:
            if at_screen is not None:
                _erase_screen()
            if not _wait_for_person(game):
                return
            at_screen, moves_seen = game.seat, game.last_move_number(game.seat)
        state = game.state(moves_seen)
        if moves_seen == 0 and state.get("opening"):
            _print_lines("", textwrap.fill(state["opening"], 80, subsequent_indent="  "))
        moves_seen = state["moves"]
        _print_lines("", *_log_lines(state["scenes"]), "", game.narrator.text())
        if state["notice"]:
            _print_lines(f"\n{textwrap.fill(state['notice'], 80)}")
        if game.over:
            if isinstance(game.rules, Rules):
                _print_reviews(game)
            return
        if error := save_error():
            _print_lines(f"\nThe game could not be saved: {error}. Each move tries again.")
        _print_lines(f"\n{textwrap.fill(state['prompt'], 80)}")
        _print_choices(state["choices"], None)
        if not _prompt_for_move(game, state["choices"]):
            if len(game.people) > 1:
                _erase_screen()
            return


def _seating_text(game: HostedGame) -> str:
    seats = {number: f"seat {number} is {name}" for number, name in enumerate(game.names)}
    if len(game.people) > 1:
        return f"At this table, {', '.join(seats.values())}."
    del seats[game.seat]
    return f"You have seat {game.seat}; {', '.join(seats.values())}."


def _erase_screen() -> None:
    if Console().is_jupyter:
        from IPython import display  # It comes with the notebook's kernel.

        display.clear_output()  # type: ignore[no-untyped-call]
    else:
        print(_ERASE_ALL, end="", flush=True)


def _wait_for_person(game: HostedGame) -> bool:
    """Wait until the person who is to decide has the screen. Return False if they quit."""
    _print_lines(f"\nPass the screen to {game.names[game.seat]}, in seat {game.seat}.")
    # An Enter that the last person pressed twice must not show the next one's cards.
    while True:
        try:
            answer = input("Type go when only you can see it: ").strip().lower()
        except EOFError:
            return False
        if answer in ("go", *_QUIT):
            return answer == "go"


def _print_reviews(game: HostedGame) -> None:
    for seat, review in review_seats(game.replay(), game.people).items():
        if len(game.people) > 1:
            _print_lines(f"\nSeat {seat}, {game.first_occupants[seat].name}:")
        _print_lines("", *review_lines(review))


def _print_lines(*lines: str) -> None:
    """Print lines that may hold the names of agents or heroes."""
    print(printable("\n".join(lines)))


def _log_lines(scenes: list[dict[str, Any]]) -> list[str]:
    """Return a line for each turn, as it stands after that turn's last scene."""
    lines = {scene["turn"]: f"{scene['done']} {scene['passed']}".strip() for scene in scenes}
    return [textwrap.fill(line, 80, subsequent_indent="  ") for line in lines.values() if line]


def _print_choices(choices: list[dict[str, Any]], menu: str | None) -> None:
    """Print the choices in a menu, or for None those in no menu, numbered alike either way."""
    for number, choice in enumerate(choices, start=1):
        if choice.get("menu") == menu:
            line = f"{choice.get('key', number):>3}  {choice['label']}"
            _print_lines(textwrap.fill(line, 80, subsequent_indent=" " * 5))
    if menu is None and (menus := _menus(choices)):
        _print_lines(f"For more moves, type {' or '.join(menus)}.")


def _menus(choices: list[dict[str, Any]]) -> list[str]:
    return sorted({choice["menu"] for choice in choices if "menu" in choice})


def _walk(game: HostedGame, answer: str) -> None:
    """Take steps such as "2ne", until one cannot be made or something happens."""
    start = game.moves
    keys = "".join(key * int(count or 1) for count, key in _STEP.findall(answer))
    for taken, key in enumerate(keys):
        state = game.state(start)
        step = next((choice for choice in state["choices"] if choice.get("key") == key), None)
        # With more moves than steps, a turn has ended by itself, and another figure acts.
        uneventful = game.moves == start + taken and all(
            scene["quiet"] for scene in state["scenes"]
        )
        if not (step and uneventful):
            break
        if step.get("deadly") and len(keys) > 1:
            _print_lines(f"The next step would kill you. To take it, type {key} alone.")
            return
        if not _is_confirmed(step):
            return
        game.play(step["move"])
    if game.moves == start:
        raise InputError("no step")


def _is_confirmed(choice: dict[str, Any]) -> bool:
    """Ask the question of a move that brings a loss for good. Any other move needs none."""
    if "confirm" not in choice:
        return True
    _print_lines(textwrap.fill(choice["confirm"], 80))
    try:
        return input("Type yes to go ahead: ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _prompt_for_move(game: HostedGame, choices: list[dict[str, Any]]) -> bool:
    """Read commands until a move is made, and return False if the person quits instead."""
    numbered = {
        str(number): choice["move"]
        for number, choice in enumerate(choices, start=1)
        if not choice.get("key", "").isdecimal()
    }
    has_steps = isinstance(game.rules, wasteland.Rules)
    while True:
        try:
            line = re.sub(r"\x1b\[[A-D]", lambda key: _ARROWS[key[0]], input("> "))
        except EOFError:
            return False
        answer = line.strip().lower()
        if answer in _QUIT:
            return False
        if answer == "rules":
            _print_rules(game)
        elif answer == "hint":
            _print_hint(game, choices)
        elif answer == "map":
            _print_lines(game.text())
        elif answer in _menus(choices):
            _print_choices(choices, answer)
        else:
            try:
                if has_steps and re.fullmatch(f"(?:{_STEP.pattern})+", answer):
                    _walk(game, answer)
                else:
                    move = game.canonical_move(numbered.get(answer, answer))
                    if all(_is_confirmed(each) for each in choices if each["move"] == move):
                        game.play(move)
            except (AgentFailedError, GameError):
                raise
            except InputError:
                _print_lines(f"That is not one of the choices. {_HELP}")
            else:
                return True


def _print_hint(game: HostedGame, choices: list[dict[str, Any]]) -> None:
    labels = {
        choice["move"]: f"{choice.get('key', number)}  {choice['label']}"
        for number, choice in enumerate(choices, start=1)
    }
    try:
        likely = [
            f"{chance:>5.0%}  {labels[move]}"
            for move, chance in game.hint().items()
            if chance >= 0.005
        ]
    except InputError as error:
        _print_lines(str(error))
    else:
        _print_lines(f"{game.adviser} would play:", *likely)
        if game.adviser_caveat:
            _print_lines(game.adviser_caveat)


def _print_rules(game: HostedGame) -> None:
    for heading, text in game.narrator.rules_card().items():
        _print_lines(textwrap.fill(f"{heading:<10}{text}", 80, subsequent_indent=" " * 10))
    _print_lines(f"\n{textwrap.fill(game.narrator.legend, 90)}\n{_HELP}")
