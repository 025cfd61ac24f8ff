"""Each switch as a sentence that a player could follow at the table.

A sentence stands by itself, as in a list of house rules. `rulebook.py` sets the same sentences
among the rules that no switch changes.
"""

from collections.abc import Callable, Sequence

from mutant_env.mutants import phrases
from mutant_env.mutants.constants import CARD_LETTERS, CARD_NAMES
from mutant_env.mutants.effect_text import effect_names
from mutant_env.mutants.narration import relevance
from mutant_env.mutants.narration.effect_rules import effect_sentence, standing_sentences
from mutant_env.mutants.phrases import SeatNamer, join, join_clauses, plural
from mutant_env.mutants.rules import Rules

# For a switch's value. A rule that is switched back to the printed one needs its words too.
# `{side}` stands for "team" or "player".
_BY_VALUE: dict[str, dict[object, str]] = {
    "mixing": {
        True: "If you have a wall, you may mix: in secret, swap any of your own walls for cards "
        "from your hand, and then shuffle your walls.",
        False: "There is no mix step: a wall stays where it was laid until it falls.",
    },
    "assisting": {
        True: "Before a pushed wall is turned up, one teammate of the attacker may add any one "
        "card from their hand, face up.",
        False: "No teammate may add a card to a push.",
    },
    "rotate_start": {
        True: "Each round is started by the player after the one who started the last.",
        False: "The same player starts every round.",
    },
    "finish_round": {
        True: "The game ends only when a round does, so that everyone has the same number of "
        "turns. A {side} that then has enough mutants wins.",
        False: "The game ends as soon as a {side} has enough mutants to win.",
    },
    "tie_break": {
        "share": "If several {side}s have enough mutants at the end, they share the win.",
        "play_on": "If several {side}s have enough mutants at the end of a round, the one that is "
        "furthest past its goal wins. On a tie, play another whole round.",
    },
    "make_uses_all_fev": {
        True: "Making a mutant discards all the FEV in the vat.",
        False: "Making a mutant discards 1 FEV from the vat, and the rest stays.",
    },
    "patch_saves_fev": {
        True: "A patched vat keeps its FEV.",
        False: "A vat loses its FEV when a wall falls, even if you patch it.",
    },
    "patch_stops_attacker": {
        True: "A patch stops the attacker, who goes on to the make step and not back to placing.",
        False: "A patch does not stop the attacker, whose turn goes on as after any fallen wall.",
    },
    "draw_on_full_hand": {
        True: "Start your turn by drawing 1 card, even if your hand is full.",
        False: "Start your turn by drawing 1 card, unless your hand is already full.",
    },
    "visibility": {
        "hidden": "Show your hand and your walls to nobody.",
        "team": "Teammates may look at each other's hands and walls, and nobody else may.",
        "open": "Play with all hands and walls open: anyone may look at them at any time.",
    },
}


def switch_sentence(rules: Rules, switch: str, name_seats: SeatNamer) -> str:
    """Return what `rules` say on one switch, with `name_seats` for the seats that it mentions."""
    if switch in _BY_VALUE:
        side = "team" if relevance.has_teammates(rules) else "player"
        return _BY_VALUE[switch][getattr(rules, switch)].format(side=side)
    return _WRITERS[switch](rules, name_seats)


def rulebook_sentence(rules: Rules, switch: str) -> str:
    """Return a switch's sentence for a study's report, which names the players by their order."""
    return switch_sentence(rules, switch, phrases.seats_by_place)


def what_beats_what(rules: Rules) -> str:
    """Say which card beats which wall, as a sentence without its full stop."""
    return join_clauses(
        f"{CARD_NAMES[card]} beats {phrases.all_kinds(walls)}"
        for card, walls in relevance.beaten_walls(rules).items()
    )


def _players(rules: Rules, _: SeatNamer) -> str:
    return f"This is a game for {rules.players} players."


def _teams(rules: Rules, name_seats: SeatNamer) -> str:
    if not relevance.has_teammates(rules):
        return "Everyone plays alone."
    sides = phrases.seats_by_value(rules.sides).values()
    return f"Play in teams: {' against '.join(map(name_seats, sides))}."


def _deck(rules: Rules, _: SeatNamer) -> str:
    counts = zip(CARD_LETTERS, rules.deck, strict=True)
    kinds = join(plural(count, CARD_NAMES[card]) for card, count in counts if count)
    return f"The deck has {plural(sum(rules.deck), 'card')}: {kinds}."


def _hand_limit(rules: Rules, name_seats: SeatNamer) -> str:
    limits = _for_each_seat(rules.hand_limits, "card", name_seats)
    return f"A hand counts as full once it has grown to {limits}."


def _starting_hand(rules: Rules, name_seats: SeatNamer) -> str:
    if not any(rules.starting_hands):
        return "Everyone starts with an empty hand."
    return f"Deal the starting hands: {_deal(rules.starting_hands, 'card', name_seats)}."


def _starting_walls(rules: Rules, name_seats: SeatNamer) -> str:
    if not any(rules.walls_dealt):
        return "Everyone starts without walls."
    deal = _deal(rules.walls_dealt, "wall", name_seats)
    return f"After the hands, deal walls face down from the deck: {deal}."


def _mutants_to_win(rules: Rules, name_seats: SeatNamer) -> str:
    teams = relevance.has_teammates(rules)
    if len(set(rules.goals)) == 1:
        goal = plural(rules.goals[0], "mutant")
        if not teams:
            return f"You need {goal} to win."
        if isinstance(rules.mutants_to_win, int):
            return f"A team needs {goal} in all to win, which is {rules.mutants_to_win} a member."
        return f"A team needs {goal} in all to win."
    clauses = []
    for seats in phrases.seats_by_value(rules.sides if teams else rules.goals).values():
        goal = plural(rules.goals[seats[0]], "mutant")
        if len(seats) == 1:
            clauses.append(f"{name_seats(seats)} needs {goal}")
        else:
            clauses.append(f"{name_seats(seats)} need {goal} {'together' if teams else 'each'}")
    return f"To win, {join_clauses(clauses)}."


def _walls_per_vat(rules: Rules, name_seats: SeatNamer) -> str:
    sizes = _for_each_seat(rules.vat_sizes, "wall", name_seats)
    if len(set(rules.vat_sizes)) > 1:
        return f"A vat is finished while all its slots hold a wall, which takes {sizes}."
    return f"A vat is finished while it has {sizes}."


def _max_pushes(rules: Rules, _: SeatNamer) -> str:
    if rules.max_pushes is None:
        return "You may push again after every wall that you fell."
    if rules.max_pushes == 0:
        return "Nobody may push."
    times = {1: "once", 2: "twice"}.get(rules.max_pushes, f"{rules.max_pushes} times")
    return f"You may push at most {times} in a turn."


def _max_rounds(rules: Rules, _: SeatNamer) -> str:
    return f"If nobody has won after {plural(rules.max_rounds, 'round')}, nobody wins."


def _truce_rounds(rules: Rules, _: SeatNamer) -> str:
    if not rules.truce_rounds:
        return "You may push from the first round on."
    return f"Nobody may push before round {rules.truce_rounds + 1}."


def _beats(rules: Rules, _: SeatNamer) -> str:
    return f"{what_beats_what(rules)}."


def _patching(rules: Rules, name_seats: SeatNamer) -> str:
    return _patchable(rules, name_seats) if rules.patching else "A fallen wall cannot be patched."


def _patchable(rules: Rules, _: SeatNamer) -> str:
    if not rules.patchable:
        return "A fallen wall cannot be patched."
    if len(rules.patchable) == len(CARD_LETTERS):
        wall = "a wall of yours falls, whatever its kind"
    else:
        wall = f"one of your {phrases.any_kind(rules.patchable)} walls falls"
    return f"When {wall}, you may fill its slot with a Ghoul from your hand."


def _reach(rules: Rules, _: SeatNamer) -> str:
    if rules.reach is None:
        return "You may push at any opponent."
    if rules.reach == 1:
        return "You may push only at a seat next to yours, and only if an opponent sits there."
    return (
        f"You may push only at an opponent who sits at most {rules.reach} places from you, "
        "counting every seat, either way round."
    )


def _effects(rules: Rules, name_seats: SeatNamer) -> str:
    named = zip(effect_names(rules), rules.effects, strict=True)
    sentences = (f"{name}: {effect_sentence(rules, effect, name_seats)}" for name, effect in named)
    return " ".join([*sentences, *standing_sentences(rules)]) or "There are no effects."


def _for_each_seat(counts: Sequence[int], noun: str, name_seats: SeatNamer) -> str:
    """Write a count, as in "2 cards", or "2 cards for seat 0, and 3 cards for seats 1 and 2"."""
    if len(set(counts)) == 1:
        return plural(counts[0], noun)
    groups = phrases.seats_by_value(counts).items()
    return join_clauses(f"{plural(count, noun)} for {name_seats(seats)}" for count, seats in groups)


def _deal(counts: Sequence[int], noun: str, name_seats: SeatNamer) -> str:
    if len(set(counts)) == 1:
        return f"{plural(counts[0], noun)} to each player"
    clauses = []
    for count, seats in phrases.seats_by_value(counts).items():
        each = " each" if count and len(seats) > 1 else ""
        clauses.append(f"{plural(count, noun) if count else 'none'}{each} to {name_seats(seats)}")
    return join_clauses(clauses)


_WRITERS: dict[str, Callable[[Rules, SeatNamer], str]] = {
    "players": _players,
    "teams": _teams,
    "deck": _deck,
    "hand_limit": _hand_limit,
    "starting_hand": _starting_hand,
    "starting_walls": _starting_walls,
    "mutants_to_win": _mutants_to_win,
    "walls_per_vat": _walls_per_vat,
    "max_pushes": _max_pushes,
    "max_rounds": _max_rounds,
    "truce_rounds": _truce_rounds,
    "beats": _beats,
    "patching": _patching,
    "patchable": _patchable,
    "reach": _reach,
    "effects": _effects,
}
