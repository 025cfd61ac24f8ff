"""The game in plain words, for someone who has not read the rules."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mutant_env.mutants import phrases
from mutant_env.mutants.constants import CARD_NAMES
from mutant_env.mutants.effect_outcome import outcome_text
from mutant_env.mutants.effect_text import effect_name
from mutant_env.mutants.game import Game
from mutant_env.mutants.log import LogEntry
from mutant_env.mutants.narration import relevance
from mutant_env.mutants.phrases import plural, possessive
from mutant_env.mutants.position import Position
from mutant_env.mutants.rules import Rules

# The card that a move spends without naming it.
_IMPLIED_CARD = {"load": "F", "make": "H", "patch": "G"}


class LoggedMove(NamedTuple):
    """A move's entry in the log, with the entries of the effects that followed it."""

    entry: LogEntry
    effects: list[LogEntry]


def split_log(entries: Sequence[LogEntry]) -> tuple[list[LogEntry], list[LoggedMove]]:
    """Return the entries of the effects before the first move, and then the moves."""
    opening: list[LogEntry] = []
    moves: list[LoggedMove] = []
    for entry in entries:
        if entry.effect is None:
            moves.append(LoggedMove(entry, []))
        else:
            (moves[-1].effects if moves else opening).append(entry)
    return opening, moves


def prompt(rules: Rules, position: Position, reader: int | None) -> str:
    """Say what the reader is asked to decide, or else whose move it is or who won."""
    if position["phase"] == "over":
        return _result_sentence(position["winners"], reader)
    if reader is None or position["to_act"] != reader:
        return f"Seat {position['to_act']} to play."
    question = _question(rules, position, reader)
    names = [
        effect_name(effect.name, effect.do, effect.phase)
        for effect in relevance.live_effects(rules)
        if relevance.STEP_OF_EVENT[effect.when] == position["phase"]
        and reader in (effect.seats or [reader])
    ]
    return f"{question} Remember {phrases.join(dict.fromkeys(names))}." if names else question


def _question(rules: Rules, position: Position, reader: int) -> str:
    push = position["push"]
    missing = position["seats"][reader]["walls"][: rules.vat_sizes[reader]].count("-")
    if position["phase"] == "patch":
        return f"Your {phrases.SLOT_NAMES[push['slot']]} wall fell. Put a Ghoul in its place?"
    if position["phase"] == "assist":
        wall = _wall_name(push, reader)
        return (
            f"Seat {position['turn']} pushes {CARD_NAMES[push['card']]} at {wall}. "
            "Add a card? Either can fell the wall, but if it holds, both are lost."
        )
    if missing:
        place = f"Place a card. Your vat needs {plural(missing, 'more wall')}, of any kind."
    else:
        place = "Your vat is finished. Load FEV into it: each mutant needs one."
    again = "you go on" if "place" in position.get("skipped", []) else "you place again"
    return {
        "place": place,
        "mix": "Choose your walls. The rest are your hand, where Humans and FEV are most useful.",
        "push": f"Push a card at a wall? If it falls, {again}. If not, you lose the card.",
        "make": "Spend a Human and FEV to make a mutant?",
        "discard": f"You hold more than {rules.hand_limits[reader]}. Discard a card.",
    }[position["phase"]]


def describe_move(rules: Rules, move: str, position: Position, reader: int) -> dict[str, Any]:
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
    label = _label(rules, kind, parts, position, reader)
    return {"move": move, "kind": kind, "label": label, **parts}


def narrate_game(game: Game, reader: int | None, start: int = 0) -> Iterator[dict[str, Any]]:
    """Yield a scene for each move from `start` on, as `reader` saw it. None sees all cards.

    A scene has the number of `moves` played, their `text`, the `position` after them, and for a
    push the wall that was `turned_up`. Those sentences of the text that say what `effects` did
    are also listed. A `quiet` scene is a pass that is not worth a pause. The log has a line for
    each `turn`: what was `done` in it so far, and the steps that were `passed`.
    """
    return narrate_log(game.rules, game.log(reader, open_cards=reader is None), reader, start)


def narrate_opening(game: Game, reader: int | None) -> str:
    """Say what effects did before the first move, as `reader` saw it. Mostly that is nothing."""
    if not any(effect.when == "turn_starts" for effect in game.rules.effects):
        return ""
    opening, _ = split_log(game.log(reader, open_cards=reader is None))
    return " ".join(effect_sentences(game.rules, opening, reader))


def narrate_log(
    rules: Rules, entries: Sequence[LogEntry], reader: int | None, start: int
) -> Iterator[dict[str, Any]]:
    """Yield the scenes of `narrate_game` from log entries, which must hold their positions.

    `start` counts moves, and not the entries of effects.
    """
    _, moves = split_log(entries)
    previous_entries = [None, *(move.entry for move in moves)]
    first = min(start, len(moves))
    while first and not _ends_turn(moves[first - 1].entry, previous_entries[first - 1]):
        first -= 1
    turn = _TurnSummary(first)
    for number in range(first, len(moves)):
        entry, previous = moves[number].entry, previous_entries[number]
        before = previous.seen if previous else None
        step = before["phase"] if before else "place"
        ends_turn = _ends_turn(entry, previous)
        subject = phrases.subject(entry.seat, reader).capitalize()
        turned_up = _turned_up(entry, before)
        outcome = list(outcome_sentences(rules, moves[number], before, reader))
        phrase = move_phrase(entry, before, reader)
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
                "effects": [
                    f"{outcome_text(effect.effect, effect.seat, reader)}."
                    for effect in moves[number].effects
                    if effect.effect
                ],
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


def _label(rules: Rules, kind: str, parts: dict[str, Any], position: Position, reader: int) -> str:
    card = CARD_NAMES.get(parts.get("card", ""), "")
    owner = possessive(parts.get("seat", reader), reader)
    if kind == "pass":
        return {"mix": "Leave the walls", "push": "Do not push"}.get(position["phase"], "Pass")
    if kind == "push":
        return f"Push {card} at {_wall_name(parts, reader)}"
    if kind == "mix":
        return f"Mix {_card_names(parts['cards'])} as walls"
    if kind == "assist":
        return f"Add {card}, which beats {phrases.all_kinds(rules.beats[parts['card']])}"
    return {
        "wall": f"Lay {card} as {owner} wall",
        "load": f"Load FEV into {owner} vat",
        "make": f"Make a mutant in {owner} vat",
        "patch": "Patch with a Ghoul",
        "discard": f"Discard {card}",
    }[kind]


def move_phrase(entry: LogEntry, before: Position | None, reader: int | None) -> str:
    """Say what a seat did, without the subject, as in "loaded FEV".

    `before` is the position before the move, or None for the first move of a log.
    """
    kind, *words = entry.move.split()
    if kind == "pass":
        return f"did not {_step_name(before['phase'] if before else 'place')}"
    if kind == "push":
        target = _wall_name({"seat": int(words[1]), "slot": words[2]}, reader)
        return f"pushed {CARD_NAMES[words[0]]} at {target}"
    if kind == "mix":
        old_walls = (
            before["seats"][entry.seat]["walls"] if before and entry.seat is not None else "?"
        )
        return _mix_phrase(old_walls.replace("-", ""), words[0])
    owner = int(words[-1]) if words and words[-1].isdigit() else entry.seat
    for_teammate = owner != entry.seat
    vat = f"{possessive(owner, reader)} vat"
    card = CARD_NAMES.get(words[0], "a card") if words else ""
    by_kind = {
        "wall": f"laid {card} as a wall" + (f" of {vat}" if for_teammate else ""),
        "load": "loaded FEV" + (f" into {vat}" if for_teammate else ""),
        "make": "made a mutant" + (f" in {vat}" if for_teammate else ""),
        "assist": f"assisted with {card}",
        "patch": "patched the wall with a Ghoul",
        "discard": f"discarded {card}",
    }
    return by_kind[kind]


def _mix_phrase(old_walls: str, new_walls: str) -> str:
    """Say what a mix swapped, as far as the reader knows the walls before and after it."""
    if "?" in new_walls:
        return "mixed the walls"
    if "?" in old_walls:
        return f"mixed the walls, ending with {phrases.counted_cards(new_walls)}"
    old, new = Counter(old_walls), Counter(new_walls)
    if old == new:
        return "mixed the walls without swapping a card"
    taken, laid = (
        phrases.counted_cards("".join(cards.elements())) for cards in (old - new, new - old)
    )
    return f"mixed the walls, replacing {taken} with {laid} from the hand"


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


def outcome_sentences(
    rules: Rules, move: LoggedMove, before: Position | None, reader: int | None
) -> Iterator[str]:
    """Yield what came of a move, in the order in which it happened."""
    entry, after = move.entry, move.entry.seen or {}
    turned_up = _turned_up(entry, before)
    if turned_up:
        result = "fell" if entry.fell else "held"
        yield f"The wall was {CARD_NAMES[turned_up['wall']]}, and it {result}."
    # E5: only the effects of a fallen wall come before its spill.
    early = sum(event_of(rules, effect) == "wall_falls" for effect in move.effects)
    yield from effect_sentences(rules, move.effects[:early], reader)
    if entry.spilled:
        owner = turned_up["seat"] if turned_up else entry.seat
        vat = "the vat" if owner is None else f"{possessive(owner, reader)} vat"
        yield f"{entry.spilled} FEV spilled from {vat}."
    yield from effect_sentences(rules, move.effects[early:], reader)
    if after["phase"] == "over":
        yield _result_sentence(after["winners"], reader)


def effect_sentences(
    rules: Rules, effects: Sequence[LogEntry], reader: int | None
) -> Iterator[str]:
    """Yield a sentence for each of these entries of effects, and for each turn that they begin."""
    turn = None
    for entry in effects:
        assert entry.effect is not None
        player = entry.effect.player
        if event_of(rules, entry) == "turn_starts" and turn != (entry.round, player):
            turn = entry.round, player
            yield phrases.sentence(f"{possessive(player, reader)} turn began")
        yield f"{outcome_text(entry.effect, entry.seat, reader)}."


def event_of(rules: Rules, entry: LogEntry) -> str | None:
    """Return the `when` of the effect that a log entry is about, or None for a move's entry."""
    return rules.effects[entry.effect.index].when if entry.effect else None


def _result_sentence(winners: list[int], reader: int | None) -> str:
    if not winners:
        return "The round limit ends the game. Nobody wins."
    others = [seat for seat in winners if seat != reader]
    names = [phrases.seats_by_number(others)] if others else []
    if reader in winners:
        names.insert(0, "you")
    verb = "wins" if len(winners) == 1 and reader not in winners else "win"
    return f"{' and '.join(names).capitalize()} {verb}!"


def _wall_name(place: dict[str, Any], reader: int | None) -> str:
    return f"{possessive(place['seat'], reader)} {phrases.SLOT_NAMES[place['slot']]} wall"


def _card_names(cards: str) -> str:
    return ", ".join(CARD_NAMES[card] for card in cards)
