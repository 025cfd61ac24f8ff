"""The rulebook's terms, as the small integers that the engine stores.

Here and in the engine, marks such as M6 and R9 cite the sections and rulings of docs/rules.md,
and those such as E5 the rules of docs/editions.md.
"""

MAX_PLAYERS = 16
# The engine counts cards in 16 bits, and an observation holds the round in a float32.
MAX_CARDS, MAX_ROUNDS = 10_000, 1_000_000
# The upper limit of `hand_limit` and of `mutants_to_win`.
MAX_COUNT = 1000
# Effects raise a seat's mutants no further, so that a float32 holds every score exactly.
MAX_SCORE = 10_000_000
# With effects, a game ends as at its round limit after this many rounds without a decision.
MAX_IDLE_ROUNDS = 1000

HUMAN, GHOUL, FEV = range(3)
KINDS = 3
CARD_NAMES = {"H": "Human", "G": "Ghoul", "F": "FEV"}
CARD_LETTERS = "HGF"
# M6: for each card, the wall that it beats.
BEATS = {HUMAN: GHOUL, GHOUL: FEV, FEV: HUMAN}
# No card, slot or seat.
NONE = -1

SLOTS = 4
SLOT_LETTERS = "nesw"

# The phases, and the kinds of move. Each phase has a move of its own name, except place, whose
# moves are wall and load. PASS_KIND comes last, so it is also the number of other kinds of move.
PLACE, MIX, PUSH, ASSIST, PATCH, MAKE, DISCARD, OVER = range(8)
PHASE_NAMES = ("place", "mix", "push", "assist", "patch", "make", "discard", "over")
WALL, LOAD, PASS_KIND = PLACE, 7, 8
MOVE_NAMES = ("wall", "mix", "push", "assist", "patch", "make", "discard", "load", "pass")
# Every phase before discard may be passed.
PASSABLE_PHASES = DISCARD

HIDDEN, TEAM, OPEN = range(3)
VISIBILITY_NAMES = ("hidden", "team", "open")

SHARE, PLAY_ON = range(2)
TIE_BREAK_NAMES = ("share", "play_on")
