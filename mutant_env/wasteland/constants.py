"""The rulebook's names and fixed numbers, and distances on the board."""

from typing import TypeAlias

MAX_PLAYERS, MAX_COMPANIONS = 4, 2

ATTRIBUTES = ("strength", "perception", "endurance", "charisma", "intelligence", "agility", "luck")
MAX_ATTRIBUTE = 10
# W3: each skill with its attribute.
SKILLS = {
    "melee": "strength",
    "traps": "perception",
    "lockpick": "perception",
    "speech": "charisma",
    "barter": "charisma",
    "hacking": "intelligence",
    "medicine": "intelligence",
    "repair": "intelligence",
    "sneak": "agility",
    "steal": "agility",
    "firearms": "luck",
    "energy": "luck",
    "explosives": "luck",
    "heavy": "luck",
}
MAX_SKILL = 9
COMBAT_SKILLS = ("melee", "firearms", "energy", "explosives", "heavy")
OTHER_SKILLS = tuple(skill for skill in SKILLS if skill not in COMBAT_SKILLS)
# What Medicine and Repair can work on.
TREATMENTS = {"medicine": ("wounds", "rads", "addiction"), "repair": ("weapon", "armour")}
# What a drug or Rad-X can change for a while.
BOOSTS = ("strength", "luck", "ap", "damage", "checks", "rad_proof")
# How many of the nearest figures a move can name.
TARGETS = 6

# x runs east and y south, from the corner with the start tiles.
Square: TypeAlias = tuple[int, int]
DIRECTIONS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
TILES_ACROSS, TILE_SIZE = 5, 8
BOARD_SIZE = TILES_ACROSS * TILE_SIZE
START_SQUARES = ((7, 7), (7, 8), (8, 7), (8, 8))

LANDS = (
    "start",
    "good_town",
    "bad_town",
    "vault",
    "wilds",
    "mariposa",
    "brotherhood",
    "enclave",
    "horrigan",
)
# Each kind of site, with its mark on a map.
SITES = {
    "cache": "$",
    "lock": "L",
    "strongroom": "S",
    "computer": "C",
    "trader": "T",
    "doctor": "+",
    "casino": "%",
    "quest": "Q",
    "gizmo": "Z",
    "recruit": "R",
    "harris": "A",
    "bunker": "B",
    "barracks": "E",
    "ghoul_camp": "G",
    "vat": "V",
}
FACTIONS = ("brotherhood", "enclave", "ghoul", "super_mutant")
BOSSES = ("horrigan", "wesker", "master")
DEEDS = ("kill", "cache", "lock", "hack", "disarm", "reveal")

# H18. A chip goes by the name of its source, so that a study can tell how a game was won.
CHIP_SOURCES = ("horrigan", "mended", "bunker", "gizmo", "wesker", "keys")
CHIP = "chip"
BROKEN_CHIP = "broken_chip"
KEY = "key"


# The distance between any two rows or columns. In hot loops, a look-up is faster than `abs`.
AXIS_DISTANCES = [
    tuple(abs(one - other) for other in range(BOARD_SIZE)) for one in range(BOARD_SIZE)
]


def distance(one: Square, other: Square) -> int:
    """Return the Manhattan distance between two squares."""
    return abs(one[0] - other[0]) + abs(one[1] - other[1])
