"""The parts of the rulebook that the rule sheet, the table and `rules_text` quote."""

from mutant_env.mutants import phrases
from mutant_env.mutants.narration import relevance
from mutant_env.mutants.narration.rulebook import (
    Detail,
    all_sentences,
    cite_effects,
    effect_list,
    printed_rules,
    rulebook,
)
from mutant_env.mutants.narration.switch_rules import switch_sentence
from mutant_env.mutants.rules import Rules

# The switches whose sentences the reference card has, under its headings.
_REFERENCE_SWITCHES = {
    "Goal": ["mutants_to_win"],
    "Rounds": ["rotate_start"],
    "Draw": ["draw_on_full_hand", "hand_limit"],
    "Vats": ["walls_per_vat"],
    "Push": ["beats", "reach", "truce_rounds", "max_pushes"],
    "Patch": ["patchable", "patch_saves_fev", "patch_stops_attacker"],
    "Make": ["make_uses_all_fev"],
    "Secrets": ["visibility"],
    "End": ["finish_round", "tie_break", "max_rounds"],
}
# To keep the card short, it has these only where they differ from the printed game.
_ONLY_IF_CHANGED = (
    "patch_saves_fev",
    "patch_stops_attacker",
    "visibility",
    "finish_round",
    "max_rounds",
)


def paragraphs(rules: Rules, detail: Detail) -> dict[str, str]:
    """Return the rulebook at one level of detail, as a paragraph under each heading."""
    texts = {}
    for heading, section in rulebook(rules).items():
        if kept := [rule.text for rule in section if rule.detail <= detail]:
            texts[heading] = " ".join(kept)
        if heading == "Effects":
            for effect in effect_list(rules):
                texts[f"Effect {effect.number}"] = f"{effect.name}: {effect.text}"
    return texts


def rules_card(rules: Rules) -> dict[str, str]:
    """Summarise these rules for a player at a screen, as a paragraph under each heading."""
    return paragraphs(rules, Detail.BRIEF)


def reference_card(rules: Rules) -> dict[str, str]:
    """Return the few sentences that players look up during a game, under their headings."""
    in_force, changed = all_sentences(rules), differences(rules)
    card = {"Turn": phrases.sentence(", ".join(relevance.steps(rules)))}
    for heading, names in _REFERENCE_SWITCHES.items():
        texts = [
            text
            for name in names
            if (text := _switch_text(rules, name)) in in_force
            and (text in changed or name not in _ONLY_IF_CHANGED)
        ]
        if texts:
            card[heading] = " ".join(texts)
    if "Make" in card:
        card["Make"] = f"Discard a Human from your hand. {card['Make']}"
    return card


def differences(rules: Rules) -> list[str]:
    """List what a player of the printed game must know, with what this edition leaves out."""
    printed = printed_rules(rules)
    in_force = all_sentences(rules)
    left_out = {
        "mixing": not rules.mixing,
        "max_pushes": rules.max_pushes == 0,
        "truce_rounds": rules.truce_rounds >= rules.max_rounds,
        "patching": not rules.patching and relevance.has_pushes(rules),
        "patchable": rules.patching and not rules.patchable and relevance.has_pushes(rules),
        "assisting": relevance.has_assists(printed) and relevance.has_pushes(rules),
    }
    sentences = []
    for switch in Rules.model_fields:
        text = _switch_text(rules, switch)
        if text != _switch_text(printed, switch) and (text in in_force or left_out.get(switch)):
            sentences.append(text)
    if effects := cite_effects(rules, lambda _: True):
        sentences.append(f"This edition adds {effects}.")
    return list(dict.fromkeys(sentences))


def _switch_text(rules: Rules, switch: str) -> str:
    return switch_sentence(rules, switch, phrases.seats_by_number)
