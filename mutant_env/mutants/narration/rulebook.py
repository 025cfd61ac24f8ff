"""Every sentence of an edition's rulebook. `rulebook_views.py` selects them for each reader."""

import enum
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mutant_env.mutants import phrases
from mutant_env.mutants.constants import SLOT_LETTERS
from mutant_env.mutants.effect_model import Effect
from mutant_env.mutants.effect_text import effect_names
from mutant_env.mutants.layout import pushes_upper_bound
from mutant_env.mutants.narration import effect_rules, relevance
from mutant_env.mutants.narration.switch_rules import switch_sentence
from mutant_env.mutants.phrases import join
from mutant_env.mutants.rules import Rules


class Detail(enum.IntEnum):
    """How much of the rulebook a reader needs. Each level includes those before it."""

    # A person who plays on a screen, which offers only legal moves.
    BRIEF = 0
    # A reader who must work out what each move will do, such as a language model.
    FULL = 1
    # People with real cards, who also deal and shuffle.
    TABLETOP = 2


class Rule(NamedTuple):
    """One rule, in a sentence or two.

    Attributes:
        text: The rule.
        detail: The least level of detail at which it is given.
        changed: Whether the printed game at the same table says something else, or nothing.
    """

    text: str
    detail: Detail = Detail.BRIEF
    changed: bool = False


class EffectRule(NamedTuple):
    """One effect in a rulebook.

    Attributes:
        number: Its place in the edition's list, from 1.
        name: The designer's name for it, or its default name.
        text: What it does, and when.
        step: The heading of the step in which it happens.
    """

    number: int
    name: str
    text: str
    step: str


_EXTRA_CARDS = Rule(
    "That is not a hard limit. A larger hand counts as full too, and you keep its extra "
    "cards until your own discard step.",
    Detail.FULL,
)
_DISCARDING = Rule(
    "If you hold more than a full hand, discard cards of your choice, one at a time, "
    "until you do not."
)


def rulebook(rules: Rules) -> dict[str, list[Rule]]:
    """Return the rules under their headings. `effect_list` has the effects themselves."""
    printed = _printed_sentences(printed_rules(rules))
    return {
        heading: [rule._replace(changed=rule.text not in printed) for rule in section]
        for heading, section in _sections(rules).items()
    }


def effect_list(rules: Rules) -> list[EffectRule]:
    """List the effects in their order, without those that can never do anything."""
    named = zip(effect_names(rules), rules.effects, strict=True)
    listed, secrets_explained = [], False
    for number, (name, effect) in enumerate(named, start=1):
        if relevance.why_never(rules, effect):
            continue
        text = effect_rules.effect_sentence(rules, effect)
        if effect.do == "reveal" and not secrets_explained:
            text, secrets_explained = f"{text} {effect_rules.secret_wall_sentences(rules)}", True
        step = relevance.STEP_OF_EVENT[effect.when].capitalize()
        listed.append(EffectRule(number, name, text, step))
    return listed


def printed_rules(rules: Rules) -> Rules:
    """Return the printed game for the same seats and teams."""
    return Rules(players=rules.players, teams=rules.teams)


def all_sentences(rules: Rules) -> set[str]:
    """Return the text of every rule in the rulebook."""
    return {rule.text for section in _sections(rules).values() for rule in section}


def cite_effects(rules: Rules, wanted: Callable[[Effect], object]) -> str:
    """Name the wanted effects, as in "the effects Loot (1) and Toll (3)", or return "" for none."""
    names = [
        f"{effect.name} ({effect.number})"
        for effect in effect_list(rules)
        if wanted(rules.effects[effect.number - 1])
    ]
    if not names:
        return ""
    return f"the effects {join(names)}" if names[1:] else f"the effect {names[0]}"


def _printed_sentences(printed: Rules) -> set[str]:
    """Return the printed game's rules, with its discard step (M5), which never comes up (R12)."""
    steps = [*relevance.steps(printed), "discard"]
    discard_rules = [*_order_of_steps(steps), _EXTRA_CARDS, _DISCARDING]
    return all_sentences(printed) | {rule.text for rule in discard_rules}


def _sections(rules: Rules) -> dict[str, list[Rule]]:
    writers = {
        "Goal": _goal,
        "Teams": _teams,
        "Cards": _cards,
        "Set-up": _set_up,
        "Vats": _vats,
        "Turn": _turn,
        "Draw": _draw,
        "Place": _place,
        "Mix": _mix,
        "Push": _push,
        "Assist": _assist,
        "Patch": _patch,
        "Make": _make,
        "Discard": _discard,
        "Effects": _effects,
        "Secrets": _secrets,
        "End": _end,
    }
    sections = {heading: list(write(rules)) for heading, write in writers.items()}
    return {heading: section for heading, section in sections.items() if section}


def _reminder(
    rules: Rules, event: str, template: str, detail: Detail = Detail.TABLETOP
) -> Iterator[Rule]:
    """Yield a rule that names an event's effects at the `{}` of `template`, if it has any."""
    if effects := cite_effects(rules, lambda effect: effect.when == event):
        yield Rule(template.format(effects), detail)


def _slot_names(count: int) -> str:
    return join(phrases.SLOT_NAMES[slot] for slot in SLOT_LETTERS[:count])


def _switch(rules: Rules, switch: str, detail: Detail = Detail.BRIEF) -> Rule:
    return Rule(switch_sentence(rules, switch, phrases.seats_by_number), detail)


def _if_changed(rules: Rules, switch: str, detail: Detail = Detail.FULL) -> Rule:
    """Return a switch's rule at `detail` if it is as printed, and else for every reader."""
    rule = _switch(rules, switch)
    return rule._replace(detail=detail) if rule == _switch(printed_rules(rules), switch) else rule


def _own_vats(rules: Rules) -> str:
    return "your own or a teammate's vat" if relevance.has_teammates(rules) else "your vat"


def _goal(rules: Rules) -> Iterator[Rule]:
    yield Rule("Build a vat out of cards, load it with FEV virus, and turn Humans into mutants.")
    yield Rule(
        "FEV is short for Forced Evolutionary Virus. Here it is a kind of card.", Detail.TABLETOP
    )
    if relevance.falling_walls(rules):
        yield Rule("Guess your opponents' walls, and knock them down to spill their FEV.")
    yield _switch(rules, "mutants_to_win")


def _teams(rules: Rules) -> Iterator[Rule]:
    if relevance.has_teammates(rules):
        yield _switch(rules, "teams")
        yield Rule("Teammates may build, load and use each other's vats.")
        yield Rule(
            "Everyone keeps their own hand, vat and mutants, and a team adds up its mutants. "
            "Everyone on another team is your opponent.",
            Detail.FULL,
        )


def _cards(rules: Rules) -> Iterator[Rule]:
    yield _if_changed(rules, "deck")
    yield Rule("All cards must look alike from the back.", Detail.TABLETOP)
    yield Rule("You also need counters, or a pencil and paper, for the mutants.", Detail.TABLETOP)


def _set_up(rules: Rules) -> Iterator[Rule]:
    yield _switch(rules, "players", Detail.FULL)
    yield Rule("Sit in a circle, and choose who starts. That player has seat 0.", Detail.TABLETOP)
    last = rules.players - 1
    numbers = "0 and 1" if last == 1 else f"from 0 to {last}, clockwise"
    yield Rule(f"The seats are numbered {numbers}.", Detail.FULL)
    yield Rule("Shuffle all the cards.", Detail.TABLETOP)
    yield _if_changed(rules, "starting_hand")
    if any(rules.walls_dealt):
        yield _switch(rules, "starting_walls")
        slots = _slot_names(max(rules.walls_dealt))
        if max(rules.walls_dealt) == 1:
            yield Rule(f"A dealt wall goes into the {slots} slot of its vat.", Detail.TABLETOP)
        else:
            yield Rule(f"Dealt walls fill a vat's slots in the order {slots}.", Detail.TABLETOP)
    yield Rule(
        "Put the other cards face down as the deck, with room beside it for the discards.",
        Detail.TABLETOP,
    )


def _vats(rules: Rules) -> Iterator[Rule]:
    largest, *smaller = sorted(set(rules.vat_sizes), reverse=True)
    yield Rule("A card of any kind can be a wall, which lies face down in a slot of a vat.")
    if largest == 1:
        yield Rule("Each player has one vat, with one slot: north.", Detail.FULL)
    else:
        yield Rule(f"Each player has one vat, whose slots are {_slot_names(largest)}.", Detail.FULL)
    yield _switch(rules, "walls_per_vat")
    for size in smaller:
        slots = f"{_slot_names(size)} {'slot' if size == 1 else 'slots'}"
        yield Rule(f"A vat of {phrases.plural(size, 'wall')} has only the {slots}.", Detail.FULL)
    if largest > 1 and relevance.falling_walls(rules):
        yield Rule("When a wall falls, the other walls stay in their slots.", Detail.TABLETOP)


def _turn(rules: Rules) -> Iterator[Rule]:
    yield Rule(
        "Seat 0 goes first, and then the others in the order of their seats. "
        "In a round, everyone has one turn.",
        Detail.FULL,
    )
    if rules.rotate_start:
        yield _switch(rules, "rotate_start")
    yield from _order_of_steps(relevance.steps(rules))
    yield Rule("Leave out a step that you cannot take.", Detail.TABLETOP)
    answers = {
        "an assist": relevance.has_assists(rules),
        "a patch": relevance.patchable_walls(rules),
    }
    if possible := [answer for answer, can_happen in answers.items() if can_happen]:
        yield Rule(
            f"During your push step, another player may answer with {join(possible, 'or')}.",
            Detail.TABLETOP,
        )


def _order_of_steps(steps: list[str]) -> Iterator[Rule]:
    yield Rule(f"The steps of your turn are, in order: {join(steps)}.")
    compulsory = join(step for step in steps if step in ("draw", "discard"))
    yield Rule(f"You may pass any step except {compulsory}.")


def _draw(rules: Rules) -> Iterator[Rule]:
    yield _switch(rules, "draw_on_full_hand")
    yield _switch(rules, "hand_limit")
    if "discard" in relevance.steps(rules):
        yield _EXTRA_CARDS
    yield Rule(
        "Whenever a card must come from an empty deck, first shuffle the discards into a new "
        "deck. If there are none either, go without.",
        Detail.FULL,
    )
    yield from _reminder(rules, "turn_starts", "Then check {}, even if you drew no card.")


def _place(rules: Rules) -> Iterator[Rule]:
    vats = _own_vats(rules)
    yield Rule("You may play one card from your hand, either as a wall or as a load.")
    yield Rule(f"Wall: lay any card face down in {vats}, if that vat is not finished.")
    if max(rules.vat_sizes) > 1:
        slots = _slot_names(max(rules.vat_sizes))
        yield Rule(f"A wall takes the first empty slot, in the order {slots}.", Detail.FULL)
    yield from _reminder(rules, "wall_laid", "After laying a wall, check {}.")
    yield Rule(f"Load: put an FEV card face up into {vats}, if that vat is finished.")
    yield Rule("A vat holds any amount of FEV.", Detail.FULL)
    yield from _reminder(rules, "load", "After a load, check {}.")


def _mix(rules: Rules) -> Iterator[Rule]:
    if not rules.mixing:
        return
    yield _switch(rules, "mixing")
    yield Rule(
        "You keep as many walls as before, and they go face down, at random, into the slots that "
        "held walls. The FEV in your vat stays there.",
        Detail.FULL,
    )
    yield Rule(
        "You may mix without swapping, even with an empty hand. That still shuffles your walls, "
        "whereas a pass leaves each where it is.",
        Detail.FULL,
    )
    yield Rule("You may then look at your walls, but not rearrange them.", Detail.TABLETOP)
    yield from _reminder(rules, "mix", "After a mix, but not after a pass, check {}.")


def _push(rules: Rules) -> Iterator[Rule]:
    if not relevance.has_pushes(rules):
        return
    yield Rule(
        "To push, show a card from your hand, name one wall of an opponent, and turn that wall up."
    )
    if relevance.limits_reach(rules):
        yield _switch(rules, "reach")
    yield Rule("You may push with any card, and the vat need not be finished.", Detail.FULL)
    if rules.truce_rounds:
        yield _switch(rules, "truce_rounds")
    yield _switch(rules, "beats")
    if relevance.falling_walls(rules):
        yield from _fallen_wall(rules)
    yield Rule(
        "If your card does not beat the wall, the wall holds and is turned face down again. "
        "Discard your card, and go on to the make step."
    )
    yield from _reminder(rules, "wall_holds", "When a wall holds, check {} after that discard.")
    yield Rule("If you do not push, go on to the make step too.", Detail.FULL)


def _fallen_wall(rules: Rules) -> Iterator[Rule]:
    effects = [effect for effect in relevance.live_effects(rules) if effect.when == "wall_falls"]
    actions = {effect.do for effect in effects}
    patching = bool(relevance.patchable_walls(rules))
    unless = ", unless an effect takes it" if "lose_card" in actions else ""
    yield Rule(
        f"If your card beats the wall, the wall falls and is discarded. You keep your card{unless}."
    )
    later = "any patch or spill" if patching else "any spill"
    yield from _reminder(rules, "wall_falls", f"Next, before {later}, check {{}}.", Detail.FULL)
    exceptions = []
    if "build" in actions:
        exceptions.append("an effect has filled the slot again")
    if patching and rules.patch_saves_fev:
        exceptions.append("its owner patches")
    unless = f", unless {join(exceptions, 'or')}" if exceptions else ""
    yield Rule(f"When a wall falls, all the FEV in its vat spills into the discards{unless}.")
    yield Rule("After felling a wall, go back to the place step, and go on from there again.")
    if any(effect.do == "skip" for effect in relevance.live_effects(rules)):
        yield Rule("A step that an effect has skipped stays skipped, so go on to the one after it.")
    yield _if_changed(rules, "max_pushes")
    if rules.max_pushes is not None:
        yield Rule(
            "If a wall falls to the last push that this allows, you still go back to the place "
            "step, but you then leave out the push step.",
            Detail.FULL,
        )
    most_pushes = pushes_upper_bound(rules.players)  # E11
    builds = any(effect.do == "build" for effect in relevance.live_effects(rules))
    walls_return = builds or "G" in relevance.patchable_walls(rules)
    if walls_return and (rules.max_pushes is None or rules.max_pushes > most_pushes):
        yield Rule(f"No turn may have more than {most_pushes} pushes.", Detail.FULL)


def _assist(rules: Rules) -> Iterator[Rule]:
    if not relevance.has_assists(rules):
        return
    yield _switch(rules, "assisting")
    yield Rule(
        "So the attacker shows their card and names the wall, and then waits for the answer.",
        Detail.TABLETOP,
    )
    if max(map(rules.sides.count, rules.sides)) > 2:
        yield Rule(
            "Ask the teammates clockwise from the attacker, until one adds a card or all have "
            "passed.",
            Detail.FULL,
        )
    if relevance.limits_reach(rules):
        yield Rule("It does not matter how far from the wall the teammate sits.", Detail.FULL)
    yield Rule(
        "The wall falls if either card beats it, and the teammate then keeps their card. "
        "If the wall holds, both cards are discarded."
    )
    if effects := cite_effects(rules, lambda effect: effect.card or effect.do == "lose_card"):
        yield Rule(
            f"For {effects}, only the attacker's own card counts, and never the added one.",
            Detail.FULL,
        )


def _patch(rules: Rules) -> Iterator[Rule]:
    if not relevance.patchable_walls(rules):
        return
    yield _switch(rules, "patchable")
    first = cite_effects(rules, lambda effect: effect.when == "wall_falls") or "the push"
    yield Rule(
        f"You do this in the attacker's turn, straight after {first}, and only for your own vat. "
        "Show the Ghoul, and lay it face down.",
        Detail.FULL,
    )
    effects = relevance.live_effects(rules)
    if any((effect.when, effect.do) == ("wall_falls", "build") for effect in effects):
        yield Rule("You cannot patch a slot that an effect has filled again.", Detail.FULL)
    yield _switch(rules, "patch_saves_fev")
    if rules.patch_saves_fev:
        yield from _reminder(rules, "patch", "After a patch, check {}.")
    else:
        yield from _reminder(rules, "patch", "After a patch and that spill, check {}.", Detail.FULL)
    yield _if_changed(rules, "patch_stops_attacker")
    skips = cite_effects(rules, lambda effect: (effect.when, effect.phase) == ("patch", "place"))
    if skips:
        yield Rule(
            f"Where the place step is skipped by {skips}, the attacker goes back to the step "
            "after it instead.",
            Detail.FULL,
        )


def _make(rules: Rules) -> Iterator[Rule]:
    yield Rule(
        f"If {_own_vats(rules)} holds FEV, you may discard a Human from your hand, and score a "
        "mutant."
    )
    if relevance.has_teammates(rules):
        yield Rule("The mutant is yours, even if the vat is a teammate's.", Detail.FULL)
    yield _switch(rules, "make_uses_all_fev")
    yield Rule("You make at most one mutant in a turn.", Detail.FULL)
    yield from _reminder(rules, "make", "After making one, and before it can win, check {}.")


def _discard(rules: Rules) -> Iterator[Rule]:
    if "discard" in relevance.steps(rules):
        yield _DISCARDING


def _effects(rules: Rules) -> Iterator[Rule]:
    if relevance.live_effects(rules):
        yield from (Rule(text, Detail.FULL) for text in effect_rules.general_sentences(rules))
        yield from map(Rule, effect_rules.standing_sentences(rules))


def _secrets(rules: Rules) -> Iterator[Rule]:
    teams = relevance.has_teammates(rules)
    if rules.visibility == "open":
        yield _switch(rules, "visibility")
        yield Rule("Only the order of the deck is secret.", Detail.FULL)
        return
    if teams and rules.visibility == "team":
        yield _switch(rules, "visibility")
    else:
        yield _switch(printed_rules(rules), "visibility", Detail.FULL)
        if teams:
            yield Rule("Even your teammates may not see them.", Detail.FULL)
    laid_by = ", also at one that a teammate laid" if teams else ""
    yield Rule(f"You may look at your own walls at any time{laid_by}.", Detail.FULL)
    if rules.mixing:
        yield Rule("Everyone sees that you mix, but not whether you swap cards.", Detail.FULL)
    if any(effect.do == "steal_card" for effect in relevance.live_effects(rules)):
        yield Rule(
            "A card that is taken from a hand at random is not shown to the table.", Detail.FULL
        )
    yield Rule(
        "Anyone may count the cards in each hand and in the deck, the FEV in each vat and the "
        "mutants, and may look through the discards, which lie face up.",
        Detail.FULL,
    )
    yield Rule("No rule covers table talk, so agree on it before you start.", Detail.TABLETOP)


def _end(rules: Rules) -> Iterator[Rule]:
    yield _if_changed(rules, "finish_round")
    effects = relevance.live_effects(rules)
    if rules.finish_round:
        yield _switch(rules, "tie_break")
    elif any(effect.do in ("score", "lose_mutant") for effect in effects):
        yield Rule("Finish all the effects of a moment before you see who has enough.")
        if any(effect.do == "score" for effect in effects):
            yield _switch(rules, "tie_break")
    yield _if_changed(rules, "max_rounds")
    if rules.tie_break == "play_on":
        yield Rule("A tie that lasts until then is a shared win.", Detail.FULL)
