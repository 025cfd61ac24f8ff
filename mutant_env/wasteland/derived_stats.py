"""The values that follow from a hero's attributes (W4, W7)."""

# W7: the attribute that each faction raises. Implants and power armour are among the items.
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
    """Return the weight that a hero can carry without losing AP."""
    return 2 * strength


def overload_cost(strength: int, load: int) -> int:
    """Return the AP that a load costs in each turn."""
    return 2 * max(load - carry_limit(strength), 0)


def max_hp(endurance: int) -> int:
    """Return the hit points of an unwounded hero."""
    return 2 * endurance


def radiation_limit(endurance: int) -> int:
    """Return the most rads that a hero survives."""
    return 10 + 2 * endurance


def addiction_limit(endurance: int) -> int:
    """Return the highest addiction that a hero survives."""
    return endurance // 2


def drug_resistance(endurance: int) -> int:
    """Return the highest d30 that resists addiction."""
    return 5 + endurance


def action_points(agility: int) -> int:
    """Return the AP of a turn, before boosts and overload."""
    return 10 + (agility - 1) // 3


def companion_slots(charisma: int) -> int:
    """Return how many companions a hero may have."""
    return (charisma >= 5) + (charisma >= 8)


def quests_drawn(charisma: int) -> int:
    """Return how many quests a hero chooses from at a quest site."""
    return (charisma + 1) // 2


def loot_drawn(luck: int) -> int:
    """Return how many loot cards a hero chooses from in a find."""
    return (luck + 1) // 2


def skill_points(intelligence: int) -> int:
    """Return the skill points that each new level gives."""
    return (intelligence + 1) // 2


def level(xp: int) -> int:
    """Return the level that a total of XP reaches."""
    return sum(xp >= needed for needed in LEVEL_XP)
