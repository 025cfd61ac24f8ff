"""The game in plain words, for someone who has not read the rules."""

from collections.abc import Iterator, Sequence
from typing import Any

from mutant_env.mutants.constants import BEATS, CARD_LETTERS, CARD_NAMES
from mutant_env.mutants.game import Game
from mutant_env.mutants.log import LogEntry
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules

_COMPASS = {"n": "north", "e": "east", "s": "south", "w": "west"}
# For each card's letter, that of the wall that it beats.
BEATS_BY_LETTER = {CARD_LETTERS[card]: CARD_LETTERS[wall] for card, wall in BEATS.items()}


def what_beats_what() -> str:
    """Say which card beats which wall, as a sentence without its full stop."""
    *clauses, last = (
        f"{CARD_NAMES[card]} beats {CARD_NAMES[wall]}" for card, wall in BEATS_BY_LETTER.items()
    )
    return f"{', '.join(clauses)}, and {last}"


def rules_card(rules: Rules) -> dict[str, str]:
    """By heading, for these very rules."""
    goal = f"make {_count(rules.mutants_to_win, 'mutant')}{' a member' if rules.teams else ''}"
    card = {
        "Goal": f"Be the first {'team ' if rules.teams else ''}to {goal}.",
        "Draw": "You draw a card each turn"
        + (", and discard down to" if rules.draw_on_full_hand else ", unless you hold")
        + f" {rules.hand_limit}. After that, you may pass any step.",
        "Place": f"Lay any card face down as a wall. With {_count(rules.walls_per_vat, 'wall')} "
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
        card["Goal"] += f" The round is then played out. {ties}"
    if rules.patch_saves_fev:
        card["Patch"] += " That saves your FEV."
    if rules.patch_stops_attacker:
        card["Patch"] += " The attacker must then stop."
    if not rules.mixing:
        del card["Mix"]
    if not rules.patching:
        del card["Patch"]
    if rules.teams:
        card["Teams"] = "Teammates may build, load and use each other's vats."
    if rules.teams and rules.assisting:
        card["Teams"] += " One may add a second card to a push. Either card can fell the wall."
    if any(rules.walls_dealt):
        card["Place"] += f" Walls dealt to each seat: {', '.join(map(str, rules.walls_dealt))}."
    if rules.truce_rounds:
        card["Push"] += f" Nobody may push before round {rules.truce_rounds + 1}."
    if rules.max_pushes is not None:
        card["Push"] += f" Pushes allowed in a turn: {rules.max_pushes}."
    if rules.rotate_start:
        card["Rounds"] = "Each round, the next seat starts."
    return card


def prompt(rules: Rules, seen: Position, reader: int | None) -> str:
    """What is asked of the reader now, or how things stand."""
    if seen["phase"] == "over":
        return _ending(seen["winners"], reader)
    if seen["to_act"] != reader:
        return f"Seat {seen['to_act']} to play."
    push, seat = seen["push"], seen["seats"][reader]
    missing = seat["walls"][: rules.walls_per_vat].count("-")
    if seen["phase"] == "assist":
        return (
            f"Seat {seen['turn']} pushes {CARD_NAMES[push['card']]} at {_wall(push, reader)}. "
            "Add a card? Either can fell the wall, but if it holds, both are lost."
        )
    return {
        "place": f"Place a card. Your vat needs {_count(missing, 'more wall')}, of any kind."
        if missing
        else "Your vat is finished. Load FEV into it: each mutant needs one.",
        "mix": "Choose your walls. The rest are your hand, where Humans and FEV are most useful.",
        "push": "Push a card at a wall? If it falls, you place again. If not, you lose the card.",
        "patch": "Your Human wall fell. Put a Ghoul in its place?",
        "make": "Spend a Human and FEV to make a mutant?",
        "discard": f"You hold more than {rules.hand_limit}. Discard a card.",
    }[seen["phase"]]


def describe_move(move: str, seen: Position, reader: int) -> dict[str, Any]:
    """A legal move with its label, and the `card`, `seat`, `slot` or `cards` that it names."""
    kind, *words = move.split()
    fields = {
        "wall": ("card", "seat"),
        "push": ("card", "seat", "slot"),
        "load": ("seat",),
        "make": ("seat",),
        "mix": ("cards",),
    }.get(kind, ("card",))
    parts: dict[str, Any] = dict(zip(fields, words, strict=False))
    parts |= {"seat": int(parts["seat"])} if "seat" in parts else {}
    if card := {"load": "F", "make": "H", "patch": "G"}.get(kind):
        parts["card"] = card
    return {"move": move, "kind": kind, "label": _label(kind, parts, seen, reader), **parts}


def narrate_game(game: Game, reader: int | None, start: int = 0) -> Iterator[dict[str, Any]]:
    """Each move from `start` on, as `reader` saw it. None sees all cards.

    A scene has the number of `moves` played, their `text`, the `position` after them, and for a
    push the wall that was `turned_up`. A `quiet` one is a pass that is not worth a pause. The log
    has a line for each `turn`: what was `done` in it so far, and the steps that were `passed`.
    """
    return narrate_log(game.log(reader, open_cards=reader is None), reader, start)


def narrate_log(
    entries: Sequence[LogEntry], reader: int | None, start: int
) -> Iterator[dict[str, Any]]:
    first = min(start, len(entries))
    while first and not _ends_turn(entries[first - 1], entries[first - 2] if first > 1 else None):
        first -= 1
    turn = _Turn(first)
    for number in range(first, len(entries)):
        entry, previous = entries[number], entries[number - 1] if number else None
        before = previous.seen if previous else None
        step, ends = before["phase"] if before else "place", _ends_turn(entry, previous)
        who = "You" if entry.seat == reader else f"Seat {entry.seat}"
        turned_up = _turned_up(entry, before)
        outcome = list(_outcome(entry, before, turned_up, reader))
        deed, quiet = _did(entry, step, reader), False
        if entry.move != "pass" or step in ("assist", "patch"):
            turn.add(who, deed, step)
        elif ends and not turn.done:
            turn.add(who, deed := "passed the whole turn", *turn.passed)
        else:
            turn.passed.append(step)
            quiet = not outcome
        turn.add_outcome(outcome)
        if (entry.seen or {})["phase"] == "over":
            turn.passed.clear()  # The result has the last word.
        if number >= start:
            yield {
                "moves": number + 1,
                "round": entry.round,
                "seat": entry.seat,
                "text": " ".join([f"{who} {deed}.", *outcome]),
                "quiet": quiet,
                "position": entry.seen,
                "turned_up": turned_up,
                **turn.to_dict(who),
            }
        if ends:
            turn = _Turn(number + 1)


class _Turn:
    """A line of the log, as it grows."""

    def __init__(self, first_move: int) -> None:
        self.first_move, self.done, self.subject = first_move, "", ""
        self.taken: set[str] = set()
        self.passed: list[str] = []

    def add(self, who: str, deed: str, *steps: str) -> None:
        if who == self.subject:
            self.done = f"{self.done[:-1]}, then {deed}."
        else:
            self.done = f"{self.done} {who} {deed}.".lstrip()
        self.subject = who
        self.taken.update(steps)

    def add_outcome(self, sentences: list[str]) -> None:
        if sentences:
            self.done, self.subject = " ".join([self.done, *sentences]).lstrip(), ""

    def to_dict(self, who: str) -> dict[str, Any]:
        steps = [step for step in dict.fromkeys(self.passed) if step not in self.taken]
        start = "Did not" if self.done else f"{who} did not"
        passed = f"{start} {' or '.join(map(_step, steps))}." if steps else ""
        return {"turn": self.first_move, "done": self.done, "passed": passed}


def _ends_turn(entry: LogEntry, previous: LogEntry | None) -> bool:
    after = entry.seen or {}
    whose = (previous.seen or {})["turn"] if previous else entry.seat
    return bool(after["phase"] == "over" or (after["round"], after["turn"]) != (entry.round, whose))


def _label(kind: str, parts: dict[str, Any], seen: Position, reader: int) -> str:
    card = CARD_NAMES.get(parts.get("card", ""), "")
    whose = _whose(parts.get("seat", reader), reader)
    if kind == "pass":
        return {"mix": "Leave the walls", "push": "Do not push"}.get(seen["phase"], "Pass")
    if kind == "push":
        return f"Push {card} at {_wall(parts, reader)}"
    if kind == "mix":
        return f"Mix {_names(parts['cards'])} as walls"
    if kind == "assist":
        return f"Add {card}, which beats {CARD_NAMES[BEATS_BY_LETTER[parts['card']]]}"
    return {
        "wall": f"Lay {card} as {whose} wall",
        "load": f"Load FEV into {whose} vat",
        "make": f"Make a mutant in {whose} vat",
        "patch": "Patch with a Ghoul",
        "discard": f"Discard {card}",
    }[kind]


def _did(entry: LogEntry, step: str, reader: int | None) -> str:
    kind, *words = entry.move.split()
    if kind == "pass":
        return f"did not {_step(step)}"
    if kind == "push":
        target = _wall({"seat": int(words[1]), "slot": words[2]}, reader)
        return f"pushed {CARD_NAMES[words[0]]} at {target}"
    if kind == "mix":
        return f"mixed {'the walls' if '?' in words[0] else _names(words[0]) + ' as walls'}"
    owner = int(words[-1]) if words and words[-1].isdigit() else entry.seat
    vat = "" if owner == entry.seat else f" {_whose(owner, reader)} vat"
    card = CARD_NAMES.get(words[0], "a card") if words else ""
    deeds = {
        "wall": f"laid {card} as a wall{vat and ' of' + vat}",
        "load": f"loaded FEV{vat and ' into' + vat}",
        "make": f"made a mutant{vat and ' in' + vat}",
        "assist": f"assisted with {card}",
        "patch": "patched the wall with a Ghoul",
        "discard": f"discarded {card}",
    }
    return deeds[kind]


def _step(phase: str) -> str:
    return "make a mutant" if phase == "make" else phase


def _turned_up(entry: LogEntry, before: Position | None) -> dict[str, Any] | None:
    if entry.turned_up is None:
        return None
    kind, *words = entry.move.split()
    # A game that started from a position may open with an assist, at a wall that no entry names.
    begun = before["push"] if before else {"seat": None, "slot": None}
    push = {"seat": int(words[1]), "slot": words[2]} if kind == "push" else begun
    return {"seat": push["seat"], "slot": push["slot"], "wall": entry.turned_up, "fell": entry.fell}


def _outcome(
    entry: LogEntry, before: Position | None, turned_up: dict[str, Any] | None, reader: int | None
) -> Iterator[str]:
    after = entry.seen or {}
    if turned_up:
        fate = "fell" if entry.fell else "held"
        yield f"The wall was {CARD_NAMES[turned_up['wall']]}, and it {fate}."
    if before and not entry.move.startswith("make"):
        for seat, (old, new) in enumerate(zip(before["seats"], after["seats"], strict=True)):
            if new["fev"] < old["fev"]:
                yield f"{old['fev']} FEV spilled from {_whose(seat, reader)} vat."
    if after["phase"] == "over":
        yield _ending(after["winners"], reader)


def _ending(winners: list[int], reader: int | None) -> str:
    if not winners:
        return "The round limit ends the game. Nobody wins."
    names = [f"seat {seat}" for seat in winners if seat != reader]
    if reader in winners:
        names.insert(0, "you")
    verb = "wins" if len(names) == 1 and reader not in winners else "win"
    return f"{' and '.join(names).capitalize()} {verb}!"


def _wall(place: dict[str, Any], reader: int | None) -> str:
    return f"{_whose(place['seat'], reader)} {_COMPASS[place['slot']]} wall"


def _whose(seat: int, reader: int | None) -> str:
    return "your" if seat == reader else f"seat {seat}'s"


def _names(cards: str) -> str:
    return ", ".join(CARD_NAMES[card] for card in cards)


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"
