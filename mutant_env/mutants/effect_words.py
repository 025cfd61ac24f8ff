"""The words of an effect, and the small integers that the engine stores for them.

Marks such as E5 cite the rules of docs/editions.md. A word's number is its place in its list.
Histories and features depend on those numbers, so a new word goes at the end.
"""

MAX_EFFECTS = 16
# The upper limit of an effect's `count`.
MAX_EFFECT_COUNT = 9

# E5: the events, which `when` names.
WHEN_NAMES = (
    "turn_starts",
    "wall_laid",
    "load",
    "mix",
    "wall_falls",
    "wall_holds",
    "patch",
    "make",
)
(
    ON_TURN_START,
    ON_WALL_LAID,
    ON_LOAD,
    ON_MIX,
    ON_WALL_FALLS,
    ON_WALL_HOLDS,
    ON_PATCH,
    ON_MAKE,
) = range(len(WHEN_NAMES))
EVENTS_WITHOUT_OTHER = ("turn_starts", "mix")
EVENTS_WITH_CARDS = ("wall_falls", "wall_holds")

# E6: the values of `if`.
IF_NAMES = ("behind", "ahead")
BEHIND, AHEAD = range(len(IF_NAMES))

# E7: the values of `who`.
WHO_NAMES = ("player", "other", "rivals", "everyone")
PLAYER, OTHER, RIVALS, EVERYONE = range(len(WHO_NAMES))

# E8: the actions, which `do` names.
DO_NAMES = (
    "draw",
    "discard",
    "steal_card",
    "steal_fev",
    "spill",
    "build",
    "reveal",
    "score",
    "lose_mutant",
    "lose_card",
    "skip",
)
(
    DO_DRAW,
    DO_DISCARD,
    DO_STEAL_CARD,
    DO_STEAL_FEV,
    DO_SPILL,
    DO_BUILD,
    DO_REVEAL,
    DO_SCORE,
    DO_LOSE_MUTANT,
    DO_LOSE_CARD,
    DO_SKIP,
) = range(len(DO_NAMES))
THEFTS = ("steal_card", "steal_fev")
ACTIONS_WITHOUT_WHO = ("lose_card", "skip")
SKIPPABLE_PHASES = ("place", "mix", "push", "make")
