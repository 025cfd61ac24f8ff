"""Which rules can come up in an edition, so that its rulebook can leave out the others."""

from mutant_env.mutants.constants import CARD_LETTERS
from mutant_env.mutants.effect_model import Effect
from mutant_env.mutants.effect_words import EVENTS_WITH_CARDS, THEFTS
from mutant_env.mutants.rules import Rules

# The step of a turn in which each event happens.
STEP_OF_EVENT = {
    "turn_starts": "draw",
    "wall_laid": "place",
    "load": "place",
    "mix": "mix",
    "wall_falls": "push",
    "wall_holds": "push",
    "patch": "patch",
    "make": "make",
}


def kinds_in_deck(rules: Rules) -> str:
    """Return the letters of the kinds of card that the deck has."""
    return "".join(letter for letter, count in zip(CARD_LETTERS, rules.deck, strict=True) if count)


def beaten_walls(rules: Rules) -> dict[str, str]:
    """Return, for each kind of card in the deck, the letters of the walls that it fells."""
    kinds = kinds_in_deck(rules)
    return {card: "".join(wall for wall in kinds if wall in rules.beats[card]) for card in kinds}


def has_teammates(rules: Rules) -> bool:
    """Tell whether any side has more than one member."""
    return rules.side_count < rules.players


def has_pushes(rules: Rules) -> bool:
    """Tell whether anyone may ever push."""
    return rules.max_pushes != 0 and rules.truce_rounds < rules.max_rounds


def has_assists(rules: Rules) -> bool:
    """Tell whether a teammate may ever add a card to a push."""
    return rules.assisting and has_teammates(rules) and has_pushes(rules)


def falling_walls(rules: Rules) -> str:
    """Return the letters of the walls that some push can fell."""
    beaten = "".join(beaten_walls(rules).values()) if has_pushes(rules) else ""
    return "".join(wall for wall in CARD_LETTERS if wall in beaten)


def patchable_walls(rules: Rules) -> str:
    """Return the letters of the walls that can fall and then be patched."""
    if not rules.patching or "G" not in kinds_in_deck(rules):
        return ""
    return "".join(wall for wall in falling_walls(rules) if wall in rules.patchable)


def limits_reach(rules: Rules) -> bool:
    """Tell whether `reach` keeps some seat from pushing at some opponent."""
    return any(
        len(targets(rules, seat)) < rules.players - rules.sides.count(side)
        for seat, side in enumerate(rules.sides)
    )


def targets(rules: Rules, seat: int) -> list[int]:
    """List the opponents that are within a seat's reach."""
    return [
        other
        for other, side in enumerate(rules.sides)
        if side != rules.sides[seat] and rules.within_reach(seat, other)
    ]


def steps(rules: Rules) -> list[str]:
    """List the steps of a turn that can come up, in their order."""
    hands = zip(rules.starting_hands, rules.hand_limits, strict=True)
    hand_can_overflow = (
        rules.draw_on_full_hand
        or any(dealt > limit for dealt, limit in hands)
        or any(effect.do in ("draw", *THEFTS) for effect in live_effects(rules))
    )
    optional = {"mix": rules.mixing, "push": has_pushes(rules), "discard": hand_can_overflow}
    names = ("draw", "place", "mix", "push", "make", "discard")
    return [name for name in names if optional.get(name, True)]


def live_effects(rules: Rules) -> list[Effect]:
    """List the effects that can do something under these rules."""
    return [effect for effect in rules.effects if not why_never(rules, effect)]


def why_never(rules: Rules, effect: Effect) -> str | None:
    """Say why an effect can never do anything under these rules, or return None if it may."""
    if effect.when == "mix" and not rules.mixing:
        return "nobody mixes"
    needed = {"load": "F", "make": "HF"}.get(effect.when, "")
    if not set(needed) <= set(kinds_in_deck(rules)):
        return f"the deck lacks the cards to {effect.when}"
    if effect.when == "patch" and not patchable_walls(rules):
        return "no wall can be patched"
    if effect.when in EVENTS_WITH_CARDS and not _push_can_end_so(rules, effect):
        return "no push can end that way"
    on_own_vat = effect.when in ("wall_laid", "load", "make") and not has_teammates(rules)
    if on_own_vat and effect.who == "other" and effect.do in THEFTS:
        return "without teammates, the player would steal from themselves"
    if effect.do == "reveal" and rules.visibility == "open":
        return "all walls lie open"
    if effect.do == "skip" and not _step_can_follow(rules, effect):
        return f"no {effect.phase} step can follow in that turn"
    return None


def _push_can_end_so(rules: Rules, effect: Effect) -> bool:
    if not has_pushes(rules):
        return False
    beaten = beaten_walls(rules)
    walls = [wall for wall in beaten if wall in (effect.wall or CARD_LETTERS)]
    cards = [card for card in beaten if card in (effect.card or CARD_LETTERS)]
    if effect.when == "wall_holds":
        return any(wall not in beaten[card] for card in cards for wall in walls)
    # A teammate's card can fell a wall that the attacker's own card does not beat.
    felling = list(beaten) if cards and has_assists(rules) else cards
    return any(wall in beaten[card] for card in felling for wall in walls)


def _step_can_follow(rules: Rules, effect: Effect) -> bool:
    if effect.when == "make":
        return False
    if effect.phase == "make":
        return True
    if effect.when == "wall_holds" or (effect.when == "patch" and rules.patch_stops_attacker):
        return False
    if effect.phase == "push":
        return has_pushes(rules)
    if effect.phase == "mix" and not rules.mixing:
        return False
    # Only a fallen wall brings a turn back to a step that it has already taken.
    is_past = effect.when == "mix" or (
        effect.phase == "place" and effect.when in ("wall_laid", "load")
    )
    return not is_past or bool(falling_walls(rules))
