"""An edition's effects as sentences for its rulebook, which speak to the event's player."""

from collections.abc import Iterator

from mutant_env.mutants import phrases
from mutant_env.mutants.effect_model import Effect
from mutant_env.mutants.effect_words import THEFTS
from mutant_env.mutants.narration import relevance
from mutant_env.mutants.phrases import SeatNamer, plural
from mutant_env.mutants.rules import Rules

_MOMENTS = {
    "turn_starts": "after the draw step of your turn",
    "wall_laid": "when you lay a wall",
    "load": "when you load FEV",
    "mix": "when you mix",
    "patch": "when you patch a wall",
    "make": "when you make a mutant",
}
_OTHERS = {
    "wall_falls": "the wall's owner",
    "wall_holds": "the wall's owner",
    "patch": "the attacker",
}
_YOU = "you"


def effect_sentence(
    rules: Rules, effect: Effect, name_seats: SeatNamer = phrases.seats_by_number
) -> str:
    """Write an effect as one sentence, such as "When you mix, draw 1 card."."""
    parts = [_moment(effect), *_standing(rules, effect), _action(rules, effect)]
    text = ", ".join(parts)
    if effect.seats is not None and len(effect.seats) < rules.players:
        text = f"for {name_seats(effect.seats)} only: {text}"
    return phrases.sentence(text)


def general_sentences(rules: Rules) -> Iterator[str]:
    """Yield the rules that all effects share, but only those that this edition's effects need."""
    effects = relevance.live_effects(rules)
    events, actions = {effect.when for effect in effects}, {effect.do for effect in effects}
    yield (
        "An effect happens every time that its moment comes, and nobody may decline it. "
        "Do as much of it as you can."
    )
    if any(effect.seats for effect in effects):
        yield "Every player has each effect, except where it is for certain seats only."
    else:
        yield "Every player has each effect."
    if len(events) < len(effects):
        yield "Effects of the same moment happen one after another, in the order of their numbers."
    if "build" in actions and "wall_laid" in events:
        yield "A wall that comes from an effect does not count as laid, so it sets off no effect."
    if rules.players > 2 and any(effect.who in ("rivals", "everyone") for effect in effects):
        yield "Where an effect names several players, go round clockwise, starting at your seat."
    if actions & {"draw", *THEFTS}:
        yield "An effect gives you its cards even if your hand is full."
    if actions & {"discard", "steal_card"}:
        yield "To pick cards at random, shuffle the hand face down and take from the top."
    if "build" in actions:
        yield (
            "A wall from the deck goes into the first empty slot, and its owner may look at it. "
            "A finished vat gets none."
        )
    if "lose_mutant" in actions:
        if relevance.has_teammates(rules):
            yield "Players lose only mutants that they scored themselves, and never a teammate's."
        else:
            yield "A player without mutants loses none."


def secret_wall_sentences(rules: Rules) -> str:
    """Say which walls `reveal` can show, and what becomes of them."""
    if rules.mixing:
        secret = "unless everyone has seen it since its owner last mixed"
    else:
        secret = "until everyone has seen it"
    return f"A wall is secret {secret}. Once shown, it goes face down again."


def standing_sentences(rules: Rules) -> Iterator[str]:
    """Yield what "behind" and "ahead" mean, if an effect uses those words."""
    conditions = {effect.if_ for effect in relevance.live_effects(rules)}
    teams = relevance.has_teammates(rules)
    subject, has = ("Your team is", "it has") if teams else ("You are", "you have")
    side = "team" if teams else "player"
    if len(set(rules.goals)) == 1:
        less, more, example = "fewer mutants", "more mutants", ""
    else:
        goal = "its goal" if teams else "your goal"
        less, more = f"made a smaller part of {goal}", f"made a larger part of {goal}"
        least, most = min(rules.goals), max(rules.goals)
        if least > 1:
            example = f" For example, 1 mutant of {most} is a smaller part than 1 of {least}."
        else:
            example = f" For example, 0 mutants of 1 are a smaller part than 1 of {most}."
    if "behind" in conditions:
        rival = f"the other {side}" if rules.side_count == 2 else f"at least one other {side}"
        yield f"{subject} behind while {has} {less} than {rival}.{example}"
        example = ""
    if "ahead" in conditions:
        rival = f"the other {side}" if rules.side_count == 2 else f"every other {side}"
        yield f"{subject} ahead while {has} {more} than {rival}.{example}"


def _moment(effect: Effect) -> str:
    if effect.when in _MOMENTS:
        return _MOMENTS[effect.when]
    push = "your push"
    if effect.card:
        push += f" with {phrases.join(map(phrases.a_card, effect.card), 'or')}"
    wall = "a wall"
    if effect.wall:
        wall = f"{'an' if effect.wall == 'F' else 'a'} {phrases.any_kind(effect.wall)} wall"
    if effect.when == "wall_falls":
        return f"when {push} fells {wall}"
    return f"when {wall} holds against {push}"


def _standing(rules: Rules, effect: Effect) -> list[str]:
    if effect.if_ is None:
        return []
    subject = "your team is" if relevance.has_teammates(rules) else "you are"
    # The moment of these comes after the move, so the new mutant counts.
    return [f"if {subject} {'then ' if effect.when == 'make' else ''}{effect.if_}"]


def _who(rules: Rules, effect: Effect) -> str:
    if effect.who == "rivals":
        return "your opponent" if rules.players == 2 else "each opponent"
    if effect.who == "everyone":
        if effect.do in THEFTS:
            return "your opponent" if rules.players == 2 else "each other player"
        return "each player"
    if effect.who == "other":
        vat_owner = "the vat's owner" if relevance.has_teammates(rules) else _YOU
        return _OTHERS.get(effect.when, vat_owner)
    return _YOU


def _pushed_card_may_be_gone(rules: Rules, effect: Effect) -> bool:
    """Tell whether an earlier effect of a fallen wall can discard from the attacker's hand."""
    last_index = max(index for index, listed in enumerate(rules.effects) if listed == effect)
    return any(
        earlier.do == "lose_card"
        or (earlier.do == "discard" and earlier.who in ("player", "everyone"))
        for earlier in rules.effects[:last_index]
        if earlier.when == "wall_falls"
    )


def _action(rules: Rules, effect: Effect) -> str:
    if effect.do == "lose_card":
        if _pushed_card_may_be_gone(rules, effect):
            return (
                "discard the card that you pushed with or, if an earlier effect took it, another "
                "of its kind"
            )
        return "discard the card that you pushed with"
    if effect.do == "skip":
        subject = "the attacker skips" if effect.when == "patch" else "skip"
        return f"{subject} the {effect.phase} step for the rest of this turn"
    who, count = _who(rules, effect), effect.count or 1
    cards = plural(count, "card")
    unless_own = ", unless that is you" if who == "the vat's owner" else ""
    if effect.do == "steal_card":
        return f"take {cards} at random from the hand of {who}{unless_own}"
    if effect.do == "steal_fev":
        vat = {"the wall's owner": "that wall's vat", "the vat's owner": "that vat"}
        unless_own = ", unless the vat is your own" if unless_own else ""
        return (
            f"take {count} FEV from {vat.get(who, f'the vat of {who}')} into your hand{unless_own}"
        )
    whose = "your" if who == _YOU else "their"
    secret_walls = "secret wall" if count == 1 else f"{count} secret walls"
    verb, rest = {
        "draw": ("draw", cards),
        "discard": ("discard", f"{cards} from {whose} hand, at random"),
        "spill": ("discard", f"{count} FEV from {whose} vat"),
        "build": ("add", f"{plural(count, 'wall')} from the deck to {whose} vat, face down"),
        "reveal": ("show", f"everyone {whose} first {secret_walls}, in the order of the slots"),
        "score": ("score", plural(count, "extra mutant")),
        "lose_mutant": ("lose", plural(count, "mutant")),
    }[effect.do]
    return f"{verb} {rest}" if who == _YOU else f"{who} {verb}s {rest}"
