"""Each switch as a sentence that a player could follow at the table."""

from collections.abc import Sequence

from mutant_env.mutants.rules import Rules
from mutant_env.protocol import ordinal

# For a switch's value. A rule that is switched back to the printed one needs its words too.
_SENTENCES: dict[str, dict[object, str]] = {
    "mixing": {
        True: "After placing, you may shuffle your walls and swap them with cards from your hand.",
        False: "Leave out the mix phase: a wall stays where it was laid until it falls.",
    },
    "patching": {
        True: "When your Human wall falls, you may fill the gap with a Ghoul from your hand.",
        False: "A fallen wall cannot be patched.",
    },
    "assisting": {
        True: "One teammate may add a card to your push.",
        False: "No teammate may add a card to a push.",
    },
    "rotate_start": {
        True: "After each round, the next player round the table starts the new round.",
        False: "The same player starts every round.",
    },
    "finish_round": {
        True: "When someone has made enough mutants to win, finish the round, so that everyone "
        "has had as many turns.",
        False: "The game ends as soon as someone has made enough mutants to win.",
    },
    "tie_break": {
        "share": "If several have enough mutants at the end, they share the win.",
        "play_on": "If several have enough mutants at the end of a round, the most mutants beyond "
        "the goal win. On a tie, play another whole round.",
    },
    "make_uses_all_fev": {
        True: "Making a mutant uses up all the FEV in the vat.",
        False: "Making a mutant uses one FEV, and the rest stays in the vat.",
    },
    "patch_saves_fev": {
        True: "A patched vat keeps its FEV.",
        False: "A vat loses its FEV when a wall falls, even if you patch it.",
    },
    "patch_stops_attacker": {
        True: "If the wall that you felled is patched, take your card back and go on to make.",
        False: "If the wall that you felled is patched, you still go again from placing.",
    },
    "draw_on_full_hand": {
        True: "Always draw, even with a full hand, and discard down at the end of your turn.",
        False: "Do not draw if your hand is full.",
    },
    "visibility": {
        "hidden": "Show your hand and your walls to nobody.",
        "team": "Teammates may look at each other's hands and walls.",
        "open": "Play with all hands and walls face up.",
    },
}


def rulebook_sentence(rules: Rules, switch: str) -> str:
    """Return what `rules` say on this switch, as a sentence for a rulebook."""
    if switch in _SENTENCES:
        return _SENTENCES[switch][getattr(rules, switch)]
    humans, ghouls, fev = rules.deck
    teams = rules.side_count < rules.players
    for_each = ", for each member of the team" if teams else ""
    cards = f"{_plural(humans, 'Human')}, {_plural(ghouls, 'Ghoul')} and {fev} FEV"
    return {
        "players": f"Play with {rules.players} players.",
        "teams": _teams_sentence(rules.sides) if teams else "Everyone plays alone.",
        "deck": f"Play with {cards}.",
        "hand_limit": f"A full hand is {_plural(rules.hand_limit, 'card')}.",
        "starting_hand": f"At the start, deal hand cards: {_describe_deal(rules.starting_hands)}.",
        "starting_walls": "After the hands, deal walls face down from the deck: "
        f"{_describe_deal(rules.walls_dealt)}. You may look at your own.",
        "mutants_to_win": f"It takes {_plural(rules.mutants_to_win, 'mutant')} to win{for_each}.",
        "walls_per_vat": f"A vat is finished with {_plural(rules.walls_per_vat, 'wall')}.",
        "max_pushes": _push_limit_sentence(rules.max_pushes),
        "max_rounds": f"If nobody has won after {_plural(rules.max_rounds, 'round')}, nobody wins.",
        "truce_rounds": f"Nobody may push before round {rules.truce_rounds + 1}."
        if rules.truce_rounds
        else "You may push from the first round on.",
    }[switch]


def _plural(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'' if count == 1 else 's'}"


def _push_limit_sentence(limit: int | None) -> str:
    if limit is None:
        return "You may push again after every wall that you fell."
    times = {1: "once", 2: "twice"}.get(limit, f"{limit} times")
    return f"You may push at most {times} in a turn." if limit else "Nobody may push."


def _describe_deal(counts: Sequence[int]) -> str:
    if len(set(counts)) == 1:
        return f"{counts[0] or 'none'} to each player"
    return ", and ".join(
        f"{n or 'none'} to {'each of ' if counts.count(n) > 1 else ''}{_name_players(counts, n)}"
        for n in dict.fromkeys(counts)
    )


def _teams_sentence(sides: Sequence[int]) -> str:
    return (
        f"Play in teams: {' against '.join(_name_players(sides, n) for n in dict.fromkeys(sides))}."
    )


def _name_players(by_seat: Sequence[int], value: int) -> str:
    """Name the seats that have this value, as in "the first and third players"."""
    *others, last = [
        ordinal(seat) for seat, seat_value in enumerate(by_seat) if seat_value == value
    ]
    return f"the {', '.join(others)} and {last} players" if others else f"the {last} player"
