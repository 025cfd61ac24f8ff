"""W4 and W7: the values that follow from a hero's attributes."""

# W7. Implants and power armour are items.
FACTION_BONUSES = {
    "super_mutant": ("strength", 2),
    "ghoul": ("perception", 2),
    "brotherhood": ("endurance", 2),
    "enclave": ("intelligence", 2),
}
MUTATIONS = ("super_mutant", "ghoul")
CRITICAL_FACTOR = 3
# W8: the total XP for levels 1 to 5, and for the win.
LEVEL_XP, WINNING_XP = (10, 25, 45, 65, 85), 105


def carry_limit(strength: int) -> int:
    return 2 * strength


def overload_cost(strength: int, load: int) -> int:
    """In AP a turn."""
    return 2 * max(load - carry_limit(strength), 0)


def max_hp(endurance: int) -> int:
    return 2 * endurance


def radiation_limit(endurance: int) -> int:
    return 10 + 2 * endurance


def addiction_limit(endurance: int) -> int:
    return endurance // 2


def drug_resistance(endurance: int) -> int:
    """The highest d30 that resists."""
    return 5 + endurance


def action_points(agility: int) -> int:
    return 10 + (agility - 1) // 3


def companion_slots(charisma: int) -> int:
    return (charisma >= 5) + (charisma >= 8)


def quests_drawn(charisma: int) -> int:
    return (charisma + 1) // 2


def loot_drawn(luck: int) -> int:
    return (luck + 1) // 2


def skill_points(intelligence: int) -> int:
    return (intelligence + 1) // 2


def level(xp: int) -> int:
    return sum(xp >= needed for needed in LEVEL_XP)
