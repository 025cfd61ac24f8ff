"""The records that an observation is made of.

Each field is a whole number from 0 to the maximum in its annotation. An observation holds the
number divided by that maximum, which is a power of two, so the division is exact. "The centre" is
the observer's acting figure, or its hero outside its turn.
"""

from typing import Annotated, NamedTuple

Flag = Annotated[int, 1]
UpTo4 = Annotated[int, 4]
UpTo8 = Annotated[int, 8]
UpTo16 = Annotated[int, 16]
UpTo32 = Annotated[int, 32]
UpTo64 = Annotated[int, 64]
UpTo128 = Annotated[int, 128]


class Overview(NamedTuple):
    """The state of the round, and of the figure at the centre."""

    rounds_left: UpTo64
    rounds_to_restock: UpTo16
    my_turn: Flag
    companion_acts: Flag
    # The remaining fields describe the figure at the centre.
    x: UpTo64
    y: UpTo64
    ap: UpTo16
    hp: UpTo32
    on_good_tile: Flag
    on_bad_tile: Flag
    on_guarded_tile: Flag


class Own(NamedTuple):
    """What only the observer knows of its own hero."""

    hundreds_of_caps: UpTo128
    # The caps beyond the full hundreds.
    odd_caps: UpTo128
    load: UpTo32
    # The finds whose loot cards are still to be drawn.
    finds: UpTo4
    skill_points: UpTo8
    # Whether Barter has improved the next price.
    haggled: Flag

    @property
    def caps(self) -> int:
        """The hero's caps, put together from the two fields."""
        return 100 * self.hundreds_of_caps + self.odd_caps


class Sheet(NamedTuple):
    """The public character sheet of one seat's hero. It is all zeros for an empty seat."""

    playing: Flag
    has_turn: Flag
    place_in_order: UpTo4
    on_board: Flag
    x: UpTo64
    y: UpTo64
    hp: UpTo32
    max_hp: UpTo32
    armour: UpTo32
    max_armour: UpTo32
    rads: UpTo32
    addiction: UpTo8
    level: UpTo8
    xp: UpTo128
    good_karma: UpTo8
    bad_karma: UpTo8
    # The attack that the hero would make now. `hits` is the highest d10 that hits.
    attack_ap: UpTo8
    range: UpTo16
    hits: UpTo16
    damage: UpTo64
    weapon_wear: UpTo32
    chips: UpTo8
    broken_chips: Flag
    keys: UpTo4
    sneaking: Flag
    companions: UpTo4
    # Whether a recruit is half persuaded, which happens only without V4.
    joining: Flag
    factions_joined: UpTo4
    quest_for_good: Flag
    quest_for_bad: Flag
    reward_raised: Flag
    dealt_with_master: Flag
    paid_by_gizmo: Flag

    @property
    def karma(self) -> int:
        """The karma as one signed number."""
        return self.good_karma - self.bad_karma


class Bearing(NamedTuple):
    """Where something is, from the centre. All zeros if there is no such thing."""

    known: Flag
    here: Flag
    north: Flag
    east: Flag
    south: Flag
    west: Flag
    # The squares along each axis, without a sign. The flags above give the directions.
    across: UpTo64
    down: UpTo64
    distance: UpTo128

    @property
    def offset(self) -> tuple[int, int]:
        """Squares to the east, and to the south."""
        return self.across * (self.east - self.west), self.down * (self.south - self.north)


class Sighting(NamedTuple):
    """What can be seen of a figure. A token has no numbers until its card is drawn."""

    hp: UpTo64 = 0
    armour: UpTo32 = 0
    perception: UpTo16 = 0
    range: UpTo16 = 0
    hits: UpTo16 = 0
    damage: UpTo64 = 0
    has_chip: Flag = 0
    # Mobs only.
    xp: UpTo32 = 0
    has_loot: Flag = 0
    hostile: Flag = 0
    # Whether it is fighting the observer, and whether it is fighting another player.
    engaged: Flag = 0
    engaged_elsewhere: Flag = 0
    token: Flag = 0
    guard: Flag = 0
    horrigan: Flag = 0
    wesker: Flag = 0
    master: Flag = 0
    # Players' figures only.
    hero: Flag = 0
    companion: Flag = 0
    # Whether it belongs to the observer.
    mine: Flag = 0
    seats_after_me: UpTo4 = 0


class Offer(NamedTuple):
    """One option of a `choose` move: a loot card, a quest, a start square or a companion."""

    offered: Flag = 0
    # Its number among the items, from 1.
    item: UpTo64 = 0
    tens_of_price: UpTo128 = 0
    damage: UpTo32 = 0
    points: UpTo32 = 0
    xp: UpTo8 = 0
    tens_of_caps: UpTo128 = 0
    # Its number among the deeds, from 1.
    deed: UpTo8 = 0
    for_good: Flag = 0
    for_bad: Flag = 0
    # The place of a start square or a companion.
    x: UpTo64 = 0
    y: UpTo64 = 0


class Track(NamedTuple):
    """What it takes to win a mob over, and its HP as a companion. Only version 1 has it."""

    endurance: UpTo16 = 0
    # On its joining track: the observer's steps, and the most that a rival has.
    steps: UpTo4 = 0
    rival_steps: UpTo4 = 0


class Follower(NamedTuple):
    """One of the observer's companions, or zeros if there is none. Only version 1 has it."""

    hp: UpTo64 = 0
    armour: UpTo32 = 0
    range: UpTo16 = 0
    hits: UpTo16 = 0
    damage: UpTo32 = 0
    acting: Flag = 0
