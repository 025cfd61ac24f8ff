"""The game in plain words, for someone who has not read the rules."""

from collections.abc import Iterator, Sequence
from typing import Any

from mutant_env.mutants.constants import BEATS, CARD_LETTERS, CARD_NAMES
from mutant_env.mutants.game import Game
from mutant_env.mutants.log import LogEntry
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules

_COMPASS = {"n": "north", "e": "east", "s": "south", "w": "west"}
# The card that a move spends without naming it.
_IMPLIED_CARD = {"load": "F", "make": "H", "patch": "G"}
# For each card's letter, that of the wall that it beats.
BEATS_BY_LETTER = {CARD_LETTERS[card]: CARD_LETTERS[wall] for card, wall in BEATS.items()}


def what_beats_what() -> str:
    """Say which card beats which wall, as a sentence without its full stop."""
    *clauses, last = (
        f"{CARD_NAMES[card]} beats {CARD_NAMES[wall]}" for card, wall in BEATS_BY_LETTER.items()
    )
    return f"{', '.join(clauses)}, and {last}"


def rules_card(rules: Rules) -> dict[str, str]:
    """Summarise these rules for a player, as a paragraph under each heading."""
    goal = f"make {_plural(rules.mutants_to_win, 'mutant')}{' a member' if rules.teams else ''}"
    sections = {
        "Goal": f"Be the first {'team ' if rules.teams else ''}to {goal}.",
        "Draw": "You draw a card each turn"
        + (", and discard down to" if rules.draw_on_full_hand else ", unless you hold")
        + f" {rules.hand_limit}. After that, you may pass any step.",
        "Place": f"Lay any card face down as a wall. With {_plural(rules.walls_per_vat, 'wall')} "
        "your vat is finished, and you can load an FEV card into it instead.",
        "Mix": "Shuffle your walls in secret. You may swap them with cards from your hand.",
        "Push": f"Play a card at an opponent's wall. {what_beats_what()}. "
        "If the wall falls, their FEV spills, you keep your card and you place "
        "again. If it holds, you lose the card, which is also how to clear a useless hand.",
        "Patch": "If your Human wall falls, you may put a Ghoul from your hand in its place.",
        "Make": f"Spend a Human from your hand and {'all' if rules.make_uses_all_fev else 'one'} "
        "FEV from your vat, and score a mutant.",
    }
    if rules.finish_round:
        ties = "Ties play on." if rules.tie_break == "play_on" else "Ties share the win."
        sections["Goal"] += f" The round is then played out. {ties}"
    if rules.patch_saves_fev:
        sections["Patch"] += " That saves your FEV."
    if rules.patch_stops_attacker:
        sections["Patch"] += " The attacker must then stop."
    if not rules.mixing:
        del sections["Mix"]
    if not rules.patching:
        del sections["Patch"]
    if rules.teams:
        sections["Teams"] = "Teammates may build, load and use each other's vats."
    if rules.teams and rules.assisting:
        sections["Teams"] += " One may add a second card to a push. Either card can fell the wall."
    if any(rules.walls_dealt):
        sections["Place"] += f" Walls dealt to each seat: {', '.join(map(str, rules.walls_dealt))}."
    if rules.truce_rounds:
        sections["Push"] += f" Nobody may push before round {rules.truce_rounds + 1}."
    if rules.max_pushes is not None:
        sections["Push"] += f" Pushes allowed in a turn: {rules.max_pushes}."
    if rules.rotate_start:
        sections["Rounds"] = "Each round, the next seat starts."
    return sections


def prompt(rules: Rules, position: Position, reader: int | None) -> str:
    """Say what the reader is asked to decide, or else whose move it is or who won."""
    if position["phase"] == "over":
        return _result_sentence(position["winners"], reader)
    if position["to_act"] != reader:
        return f"Seat {position['to_act']} to play."
    push = position["push"]
    seat = position["seats"][reader]
    missing = seat["walls"][: rules.walls_per_vat].count("-")
    if position["phase"] == "assist":
        wall = _wall_name(push, reader)
        return (
            f"Seat {position['turn']} pushes {CARD_NAMES[push['card']]} at {wall}. "
            "Add a card? Either can fell the wall, but if it holds, both are lost."
        )
    if missing:
        place = f"Place a card. Your vat needs {_plural(missing, 'more wall')}, of any kind."
    else:
        place = "Your vat is finished. Load FEV into it: each mutant needs one."
    return {
        "place": place,
        "mix": "Choose your walls. The rest are your hand, where Humans and FEV are most useful.",
        "push": "Push a card at a wall? If it falls, you place again. If not, you lose the card.",
        "patch": "Your Human wall fell. Put a Ghoul in its place?",
        "make": "Spend a Human and FEV to make a mutant?",
        "discard": f"You hold more than {rules.hand_limit}. Discard a card.",
    }[position["phase"]]


def describe_move(move: str, position: Position, reader: int) -> dict[str, Any]:
    """Return a legal move with its label, and the `card`, `seat`, `slot` or `cards` it names."""
    kind, *words = move.split()
    fields = {
        "wall": ("card", "seat"),
        "push": ("card", "seat", "slot"),
        "load": ("seat",),
        "make": ("seat",),
        "mix": ("cards",),
    }.get(kind, ("card",))
    parts: dict[str, Any] = dict(zip(fields, words, strict=False))
    if "seat" in parts:
        parts["seat"] = int(parts["seat"])
    if kind in _IMPLIED_CARD:
        parts["card"] = _IMPLIED_CARD[kind]
    return {"move": move, "kind": kind, "label": _label(kind, parts, position, reader), **parts}


def narrate_game(game: Game, reader: int | None, start: int = 0) -> Iterator[dict[str, Any]]:
    """Yield a scene for each move from `start` on, as `reader` saw it. None sees all cards.

    A scene has the number of `moves` played, their `text`, the `position` after them, and for a
    push the wall that was `turned_up`. A `quiet` one is a pass that is not worth a pause. The log
    has a line for each `turn`: what was `done` in it so far, and the steps that were `passed`.
    """
    return narrate_log(game.log(reader, open_cards=reader is None), reader, start)


def narrate_log(
    entries: Sequence[LogEntry], reader: int | None, start: int
) -> Iterator[dict[str, Any]]:
    """Yield the scenes of `narrate_game` from log entries, which must hold their positions."""
    first = min(start, len(entries))
    while first and not _ends_turn(entries[first - 1], entries[first - 2] if first > 1 else None):
        first -= 1
    turn = _TurnSummary(first)
    for number in range(first, len(entries)):
        entry = entries[number]
        previous = entries[number - 1] if number else None
        before = previous.seen if previous else None
        step = before["phase"] if before else "place"
        ends_turn = _ends_turn(entry, previous)
        subject = "You" if entry.seat == reader else f"Seat {entry.seat}"
        turned_up = _turned_up(entry, before)
        outcome = list(_outcome_sentences(entry, before, turned_up, reader))
        phrase = _move_phrase(entry, step, reader)
        quiet = False
        if entry.move != "pass" or step in ("assist", "patch"):
            turn.add(subject, phrase, step)
        elif ends_turn and not turn.done:
            phrase = "passed the whole turn"
            turn.add(subject, phrase, *turn.passed)
        else:
            turn.passed.append(step)
            quiet = not outcome
        turn.add_outcome(outcome)
        if (entry.seen or {})["phase"] == "over":
            turn.passed.clear()  # The line ends with the result.
        if number >= start:
            yield {
                "moves": number + 1,
                "round": entry.round,
                "seat": entry.seat,
                "text": " ".join([f"{subject} {phrase}.", *outcome]),
                "quiet": quiet,
                "position": entry.seen,
                "turned_up": turned_up,
                **turn.to_dict(subject),
            }
        if ends_turn:
            turn = _TurnSummary(number + 1)


class _TurnSummary:
    """One turn's line in the log, which grows with each move."""

    def __init__(self, first_move: int) -> None:
        self.first_move = first_move
        self.done = ""
        self.subject = ""
        self.taken: set[str] = set()
        self.passed: list[str] = []

    def add(self, subject: str, phrase: str, *steps: str) -> None:
        if subject == self.subject:
            self.done = f"{self.done[:-1]}, then {phrase}."
        else:
            self.done = f"{self.done} {subject} {phrase}.".lstrip()
        self.subject = subject
        self.taken.update(steps)

    def add_outcome(self, sentences: list[str]) -> None:
        if sentences:
            self.done = " ".join([self.done, *sentences]).lstrip()
            self.subject = ""

    def to_dict(self, subject: str) -> dict[str, Any]:
        steps = [step for step in dict.fromkeys(self.passed) if step not in self.taken]
        start = "Did not" if self.done else f"{subject} did not"
        passed = f"{start} {' or '.join(map(_step_name, steps))}." if steps else ""
        return {"turn": self.first_move, "done": self.done, "passed": passed}


def _ends_turn(entry: LogEntry, previous: LogEntry | None) -> bool:
    after = entry.seen or {}
    turn_seat = (previous.seen or {})["turn"] if previous else entry.seat
    return bool(
        after["phase"] == "over" or (after["round"], after["turn"]) != (entry.round, turn_seat)
    )


def _label(kind: str, parts: dict[str, Any], position: Position, reader: int) -> str:
    card = CARD_NAMES.get(parts.get("card", ""), "")
    owner = _possessive(parts.get("seat", reader), reader)
    if kind == "pass":
        return {"mix": "Leave the walls", "push": "Do not push"}.get(position["phase"], "Pass")
    if kind == "push":
        return f"Push {card} at {_wall_name(parts, reader)}"
    if kind == "mix":
        return f"Mix {_card_names(parts['cards'])} as walls"
    if kind == "assist":
        return f"Add {card}, which beats {CARD_NAMES[BEATS_BY_LETTER[parts['card']]]}"
    return {
        "wall": f"Lay {card} as {owner} wall",
        "load": f"Load FEV into {owner} vat",
        "make": f"Make a mutant in {owner} vat",
        "patch": "Patch with a Ghoul",
        "discard": f"Discard {card}",
    }[kind]


def _move_phrase(entry: LogEntry, step: str, reader: int | None) -> str:
    kind, *words = entry.move.split()
    if kind == "pass":
        return f"did not {_step_name(step)}"
    if kind == "push":
        target = _wall_name({"seat": int(words[1]), "slot": words[2]}, reader)
        return f"pushed {CARD_NAMES[words[0]]} at {target}"
    if kind == "mix":
        return f"mixed {'the walls' if '?' in words[0] else _card_names(words[0]) + ' as walls'}"
    owner = int(words[-1]) if words and words[-1].isdigit() else entry.seat
    for_teammate = owner != entry.seat
    vat = f"{_possessive(owner, reader)} vat"
    card = CARD_NAMES.get(words[0], "a card") if words else ""
    phrases = {
        "wall": f"laid {card} as a wall" + (f" of {vat}" if for_teammate else ""),
        "load": "loaded FEV" + (f" into {vat}" if for_teammate else ""),
        "make": "made a mutant" + (f" in {vat}" if for_teammate else ""),
        "assist": f"assisted with {card}",
        "patch": "patched the wall with a Ghoul",
        "discard": f"discarded {card}",
    }
    return phrases[kind]


def _step_name(phase: str) -> str:
    return "make a mutant" if phase == "make" else phase


def _turned_up(entry: LogEntry, before: Position | None) -> dict[str, Any] | None:
    if entry.turned_up is None:
        return None
    kind, *words = entry.move.split()
    # A game that started from a position may open with an assist, at a wall that no entry names.
    pending_push = before["push"] if before else {"seat": None, "slot": None}
    push = {"seat": int(words[1]), "slot": words[2]} if kind == "push" else pending_push
    return {"seat": push["seat"], "slot": push["slot"], "wall": entry.turned_up, "fell": entry.fell}


def _outcome_sentences(
    entry: LogEntry, before: Position | None, turned_up: dict[str, Any] | None, reader: int | None
) -> Iterator[str]:
    after = entry.seen or {}
    if turned_up:
        result = "fell" if entry.fell else "held"
        yield f"The wall was {CARD_NAMES[turned_up['wall']]}, and it {result}."
    if before and not entry.move.startswith("make"):
        for seat, (old, new) in enumerate(zip(before["seats"], after["seats"], strict=True)):
            if new["fev"] < old["fev"]:
                yield f"{old['fev']} FEV spilled from {_possessive(seat, reader)} vat."
    if after["phase"] == "over":
        yield _result_sentence(after["winners"], reader)


def _result_sentence(winners: list[int], reader: int | None) -> str:
    if not winners:
        return "The round limit ends the game. Nobody wins."
    names = [f"seat {seat}" for seat in winners if seat != reader]
    if reader in winners:
        names.insert(0, "you")
    verb = "wins" if len(names) == 1 and reader not in winners else "win"
    return f"{' and '.join(names).capitalize()} {verb}!"


def _wall_name(place: dict[str, Any], reader: int | None) -> str:
    return f"{_possessive(place['seat'], reader)} {_COMPASS[place['slot']]} wall"


def _possessive(seat: int, reader: int | None) -> str:
    return "your" if seat == reader else f"seat {seat}'s"


def _card_names(cards: str) -> str:
    return ", ".join(CARD_NAMES[card] for card in cards)


def _plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
