"""What the log and the rule sheet call an effect."""

from mutant_env.errors import printable
from mutant_env.mutants.rules import Rules

# By action, for an effect that the designer did not name. A skip is named after its phase.
_DEFAULT_NAMES = {
    "draw": "Extra draw",
    "discard": "Forced discard",
    "steal_card": "Card theft",
    "steal_fev": "FEV theft",
    "spill": "Leak",
    "build": "Free wall",
    "reveal": "Exposed wall",
    "score": "Bonus mutant",
    "lose_mutant": "Lost mutant",
    "lose_card": "Spent card",
}


def effect_name(name: str | None, action: str, phase: str | None) -> str:
    """Return the designer's name for an effect, or else one that says what it does."""
    if name:
        return printable(name)
    return f"Skipped {phase}" if action == "skip" else _DEFAULT_NAMES[action]


def cite_effect(rules: Rules, index: int) -> str:
    """Refer to an effect in a message, as in "effect 2, 'Loot' (steal_fev)"."""
    return f"effect {index + 1}, '{effect_names(rules)[index]}' ({rules.effects[index].do})"


def effect_names(rules: Rules) -> tuple[str, ...]:
    """Return the name of each of an edition's effects. Several may have the same."""
    return tuple(effect_name(effect.name, effect.do, effect.phase) for effect in rules.effects)
