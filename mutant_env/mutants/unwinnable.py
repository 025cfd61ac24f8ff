"""Finding rules under which no side can win. Only a reason that is certain is given."""

from typing import Any

from mutant_env.mutants.effect_model import Effect

# The actions that bring a side more than its one card a turn.
_EXTRA_CARDS = ("draw", "steal_card", "steal_fev", "build")


def why_unwinnable(rules: Any) -> str | None:
    """Return why no side can win within `max_rounds`, or None if one may."""
    live = [effect for effect in rules.effects if _can_happen(rules, effect)]
    if any(effect.do == "score" for effect in live):
        return None
    if missing := _missing_cards(rules):
        return missing
    sides = [
        [seat for seat in range(rules.players) if rules.sides[seat] == side]
        for side in range(rules.side_count)
    ]
    obstacles = [_obstacle(rules, seats) for seats in sides]
    if all(obstacles):
        return obstacles[0]
    extra_cards = any(effect.do in _EXTRA_CARDS for effect in live)
    rounds = min(
        _fewest_rounds(rules, seats, extra_cards)
        for seats, obstacle in zip(sides, obstacles, strict=True)
        if not obstacle
    )
    if rounds <= rules.max_rounds:
        return None
    return f"a win takes at least {rounds} rounds, and max_rounds is {rules.max_rounds}"


def _missing_cards(rules: Any) -> str | None:
    humans, _, fev = rules.deck
    return None if humans and fev else "a mutant takes an H and an F, and the deck lacks one"


def _fewest_rounds(rules: Any, seats: list[int], extra_cards: bool) -> int:
    """Bound the rounds that a side needs: a turn brings one card and at most one mutant."""
    goal = rules.goals[seats[0]]
    to_build = min(rules.vat_sizes[seat] - rules.walls_dealt[seat] for seat in seats)
    # Only a mix brings a dealt wall to the hand, and another card takes its place.
    to_draw = to_build + 2 * goal - sum(rules.starting_hands[seat] for seat in seats)
    turns = goal if extra_cards else max(goal, to_draw)
    return int(-(-turns // len(seats)))


def _obstacle(rules: Any, seats: list[int]) -> str | None:
    """Say what keeps all these seats, which are a side, from ever gaining a mutant by making it."""
    # The values of `who` that are sure to include the vat's owner, and the maker.
    owner = {"other", "everyone"} | ({"player"} if len(seats) == 1 else set())
    maker = {"player", "everyone"} | ({"other"} if len(seats) == 1 else set())
    if all(_always_skips(rules, seat, "place") for seat in seats):
        return "effects skip every place phase, so no FEV is ever loaded"
    if all(_always_skips(rules, seat, "make") for seat in seats):
        return "effects skip every make phase"
    if all(_always_does(rules, seat, "load", "spill", owner) for seat in seats):
        return "effects spill each FEV as soon as it is loaded"
    if all(_always_does(rules, seat, "make", "lose_mutant", maker) for seat in seats):
        return "effects take each mutant away as soon as it is made"
    return None


def _can_happen(rules: Any, effect: Effect) -> bool:
    """Return whether the switches leave room for the effect's event, for one of its seats."""
    seats = effect.seats or range(rules.players)
    if effect.when == "turn_starts":
        return True
    phase = {"wall_laid": "place", "load": "place", "mix": "mix", "make": "make"}.get(effect.when)
    if phase is not None:
        asked = any(not _always_skips(rules, seat, phase) for seat in seats)
        return asked and (rules.mixing or phase != "mix")
    pushing = (
        rules.max_pushes != 0
        and rules.truce_rounds < rules.max_rounds
        and not all(_always_skips(rules, seat, "push") for seat in range(rules.players))
    )
    return bool(pushing and (effect.when != "patch" or (rules.patching and rules.patchable)))


def _always_skips(rules: Any, seat: int, phase: str) -> bool:
    return any(effect.phase == phase for effect in _certain_effects(rules, seat, "turn_starts"))


def _always_does(rules: Any, seat: int, event: str, action: str, who: set[str]) -> bool:
    effects = _certain_effects(rules, seat, event)
    return any(effect.do == action and effect.who in who for effect in effects)


def _certain_effects(rules: Any, seat: int, event: str) -> list[Effect]:
    """List the effects that follow this event of this seat's whatever the scores are."""
    return [
        effect
        for effect in rules.effects
        if effect.when == event and effect.if_ is None and seat in (effect.seats or [seat])
    ]
