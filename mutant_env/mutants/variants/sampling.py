"""Drawing varied rules that can be won, to train on or to test with."""

import contextlib
import random
from collections.abc import Callable
from typing import Any

from mutant_env.deals import check_seed
from mutant_env.errors import RulesError
from mutant_env.mutants.constants import MAX_PLAYERS, SLOTS
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.variants.held_out import is_held_out
from mutant_env.parsing.model import normalize_keys

# In percent: the number of players, and how many switches are changed from the printed game.
_PLAYERS = dict.fromkeys(range(2, MAX_PLAYERS + 1), 1)
_PLAYERS |= {2: 30, 3: 20, 4: 20, 5: 8, 6: 8, 7: 2, 8: 4}
_CHANGES = {0: 10, 1: 30, 2: 25, 3: 15, 4: 10, 6: 6, 10: 4}
_CHANCE_OF_TEAMS = 0.4
# Two large teams take about eight rounds a mutant, and their longest games three times that.
_ROUNDS_A_MUTANT = 25
_TRIES = 1000


def draw_rules(seed: int = 0, *, held_out: bool = False, **pinned: Any) -> Rules:
    """Rules that can be won, mostly at a small table and a few switches from the printed game.

    They come from the held-out part if `held_out`, and else never. Any switch can be pinned, as in
    `draw_rules(7, players=3, mixing=True)`.
    """
    draw, pinned = random.Random(check_seed(seed)), normalize_keys(pinned)
    if not isinstance(held_out, bool):
        raise RulesError(f"held_out must be True or False, not {held_out!r:.80}")
    tables = _tables_for(pinned)
    for _ in range(_TRIES):
        (table,) = draw.choices(tables, [_PLAYERS[each.players] for each in tables])
        try:
            rules = Rules.parse(_draw_switches(draw, table, pinned) | pinned)
        except RulesError:
            continue  # Switches can clash, as three starting walls do with a vat of two.
        # Only a stall that the caller has pinned is let through.
        playable = not rules.why_unwinnable() and _stalls(rules) <= _stalls(table)
        if playable and is_held_out(rules) == held_out:
            return rules
    part = "are held out" if held_out else "are not held out"
    raise RulesError(f"found no rules with these switches that {part}; pin fewer of them")


def _tables_for(pinned: dict[str, Any]) -> list[Rules]:
    """The printed game with the pinned switches, for each number of players that they allow.

    Tables that stall are left out, unless all do.
    """
    tables = []
    for players in [pinned["players"]] if "players" in pinned else _PLAYERS:
        with contextlib.suppress(RulesError):
            tables.append(Rules.parse(pinned | {"players": players}))
    tables = tables or [Rules.parse(pinned)]  # This raises, and names the fault.
    if winnable := [rules for rules in tables if not rules.why_unwinnable()]:
        return [rules for rules in winnable if not _stalls(rules)] or winnable
    raise RulesError(f"the pinned switches can never be won: {tables[0].why_unwinnable()}")


def _stalls(rules: Rules) -> set[str]:
    """Why games between copies of `heuristic` would meet the round limit, as found by playing."""
    teams, pushes = rules.side_count < rules.players, rules.max_pushes
    causes = {
        "open walls fall as fast as they are laid": (
            rules.visibility == "open" and rules.players > 2 and (teams or pushes not in (0, 1))
        ),
        "only a push would free a full hand (R16)": pushes == 0 and not rules.draw_on_full_hand,
        "teammates who always draw never lay a wall": teams and rules.draw_on_full_hand,
        "the hands soak up the deck": (
            teams and sum(rules.deck) < rules.players * (rules.hand_limit + 2)
        ),
        "too few rounds": rules.max_rounds < _ROUNDS_A_MUTANT * min(rules.goals),
    }
    return {cause for cause, holds in causes.items() if holds}


def _draw_switches(draw: random.Random, table: Rules, pinned: dict[str, Any]) -> dict[str, Any]:
    switches: dict[str, Any] = {"players": table.players}
    if table.players > 2 and draw.random() < _CHANCE_OF_TEAMS:
        switches["teams"] = _draw_teams(draw, table.players)
    free = [name for name in _OTHER_VALUES if name not in pinned]
    (count,) = draw.choices(list(_CHANGES), list(_CHANGES.values()))
    for name in draw.sample(free, min(count, len(free))):
        switches[name] = _OTHER_VALUES[name](draw, table)
    # These values would seldom be let through without the switch that they need.
    if "tie_break" in switches:
        switches["finish_round"] = True
    if switches.get("max_pushes") == 0:
        switches["draw_on_full_hand"] = True
    if switches.get("visibility") == "open" and table.players > 2:
        switches.setdefault("max_pushes", 1)
    return switches


def _draw_teams(draw: random.Random, players: int) -> list[int]:
    """Mostly two or three teams, as even as can be and seated in turn."""
    counts = range(2, players)
    (count,) = draw.choices(counts, [1 / teams**2 for teams in counts])
    teams = [seat % count for seat in range(players)]
    if draw.random() < 0.2:
        teams[count:] = draw.choices(range(count), k=players - count)
    if draw.random() < 0.2:
        draw.shuffle(teams)
    return teams


def _draw_deck(draw: random.Random, table: Rules) -> list[int]:
    scale, uneven = draw.choice([0.5, 0.75, 1.5, 2]), draw.random() < 0.5
    scales = [draw.uniform(0.6, 1.5) if uneven else scale for _ in table.deck]
    return [round(cards * each) for cards, each in zip(table.deck, scales, strict=True)]


def _draw_hand_limit(draw: random.Random, table: Rules) -> int:
    return draw.choice([cards for cards in range(2, 7) if cards != table.hand_limit])


def _draw_by_seat(draw: random.Random, table: Rules, usual: int, most: int) -> int | list[int]:
    if draw.random() < 0.5:
        return draw.choice([count for count in range(most + 1) if count != usual])
    return draw.choices(range(most + 1), k=table.players)


def _one_of(*values: Any) -> Callable[[random.Random, Rules], Any]:
    return lambda draw, _: draw.choice(values)


_OTHER_VALUES: dict[str, Callable[[random.Random, Rules], Any]] = {
    "deck": _draw_deck,
    "hand_limit": _draw_hand_limit,
    "starting_hand": lambda draw, table: _draw_by_seat(draw, table, 1, 3),
    "starting_walls": lambda draw, table: _draw_by_seat(draw, table, 0, table.walls_per_vat),
    "mutants_to_win": _one_of(1, 2, 2, 4, 5),
    "walls_per_vat": _one_of(*range(1, SLOTS)),
    "max_pushes": _one_of(0, 1, 1, 2, 3),
    "max_rounds": _one_of(100, 200, 1000),
    "truce_rounds": _one_of(1, 2, 3, 4, 6, 8),
    "mixing": _one_of(False),
    "patching": _one_of(False),
    "assisting": _one_of(False),
    "rotate_start": _one_of(True),
    "finish_round": _one_of(True),
    "tie_break": _one_of("play_on"),
    "make_uses_all_fev": _one_of(True),
    "patch_saves_fev": _one_of(False),
    "patch_stops_attacker": _one_of(True),
    "draw_on_full_hand": _one_of(True),
    "visibility": _one_of("team", "open"),
}
