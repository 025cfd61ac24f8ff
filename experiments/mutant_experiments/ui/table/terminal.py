"""Play a game with `print` and `input`, which work in a terminal and in a notebook cell."""

import re
import textwrap
from typing import Any

from mutant_env import InputError, Rules
from mutant_env.errors import printable
from mutant_experiments.ui.reviews.review import review_lines, review_seats
from mutant_experiments.ui.table.hosted_game import AgentFailedError, HostedGame

_HELP = "Type a number, or hint, rules or quit."
# What a terminal sends for the arrow keys.
_ARROWS = {"\x1b[A": "n", "\x1b[B": "s", "\x1b[C": "e", "\x1b[D": "w"}
_STEP = re.compile(r"([0-9]{0,2}) ?([nesw]) ?+")


def play_in_terminal(game: HostedGame) -> None:
    """Play until the game is over or the person quits. A finished card game is reviewed."""
    others = [
        f"seat {number} is {name}" for number, name in enumerate(game.names) if number != game.seat
    ]
    _print_lines(f"You have seat {game.seat}; {', '.join(others)}.\n")
    _print_rules(game)
    moves_seen = 0
    while True:
        state = game.state(moves_seen)
        moves_seen = state["moves"]
        _print_lines("", *_log_lines(state["scenes"]), "", game.narrator.text())
        if game.over:
            if isinstance(game.rules, Rules):
                _print_lines("", *review_lines(review_seats(game.replay(), [game.seat])[game.seat]))
            return
        _print_lines(f"\n{textwrap.fill(state['prompt'], 80)}")
        _print_choices(state["choices"], None)
        if not _prompt_for_move(game, state["choices"]):
            return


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
    numbered = {str(number): choice["move"] for number, choice in enumerate(choices, start=1)}
    while True:
        try:
            line = re.sub(r"\x1b\[[A-D]", lambda key: _ARROWS[key[0]], input("> "))
        except EOFError:
            return False
        answer = line.strip().lower()
        if answer in ("quit", "q", "exit"):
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
                if re.fullmatch(f"(?:{_STEP.pattern})+", answer):
                    _walk(game, answer)
                else:
                    move = game.canonical_move(numbered.get(answer, answer))
                    if all(_is_confirmed(each) for each in choices if each["move"] == move):
                        game.play(move)
            except AgentFailedError:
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


def _print_rules(game: HostedGame) -> None:
    for heading, text in game.narrator.rules_card().items():
        _print_lines(textwrap.fill(f"{heading:<10}{text}", 80, subsequent_indent=" " * 10))
    _print_lines(f"\n{textwrap.fill(game.narrator.legend, 90)}\n{_HELP}")
