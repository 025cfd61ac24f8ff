"""An observation of version 1 as rows for the shared network: one a place, item, way and so on.

`xp` is NumPy or torch, and only what both spell alike is used, so playing and training share it.
"""

from typing import Any, NamedTuple

import numpy as np

from mutant_env.wasteland import Rules
from mutant_env.wasteland.constants import DEEDS, DIRECTIONS, SKILLS
from mutant_env.wasteland.layout import (
    BLOCKS,
    MAX_VALUES,
    PLANES,
    ROWS,
    SLICES,
    WINDOW_RADIUS,
    WINDOW_SIZE,
)
from mutant_env.wasteland.layout_records import Bearing, Offer, Overview, Own, Sheet
from mutant_env.wasteland.mechanics.combat import ATTACK_AP
from mutant_env.wasteland.mechanics.skill_checks import MAX_THRESHOLD

Array = Any
_SHAPES = {block.name: (len(block.rows), len(block.fields)) for block in BLOCKS}
_KINDS = ("weapon", "mine", "armour", "gear", "medicine", "drug", "implant", "story")
# The squares that a way is judged by: so many ahead, and so many to the side.
_AHEAD = [(0, -1), (0, 1), *((ahead, aside) for ahead in (1, 2, 3) for aside in (-1, 0, 1))]
_OF_ITSELF = (
    *(SLICES[name] for name in ("table", "phase", "chips_given", "own", "tried", "party", "bound")),
    *(ROWS[name][0] for name in ("sheets", "boosts", "faction", "quest")),
    ROWS["items"]["pack"],
)


class Features(NamedTuple):
    """Each has the shape (observations, rows, features)."""

    own: Array
    rivals: Array
    # The first of the places are the figures, and the first of those the targets.
    places: Array
    figures: Array
    tracks: Array
    # For each place, the squares to it in each of the four ways. Two of them are zero.
    legs: Array
    squares: Array
    items: Array
    # The weapons and suits that are no better than the one in use.
    no_better: Array
    offers: Array
    # Which item each offer is.
    offered: Array
    skills: Array


def constants(rules: Rules) -> dict[str, Array]:
    """The arrays that `extract_features` needs. The item cards follow the rules."""
    items = rules.content().items.values()
    cards = [
        [
            *(number / 8 for number in (i.damage, i.points, i.strength, i.range, i.weight)),
            ((i.price or 0) / 2000) ** 0.5,
            *(i.kind == kind for kind in _KINDS),
        ]
        for i in items
    ]
    needs = [[skill == i.skill or skill in i.helps for i in items] for skill in SKILLS]
    squares = [
        [
            ROWS["window"][plane].start
            + (WINDOW_RADIUS + y * n + x * s) * WINDOW_SIZE
            + WINDOW_RADIUS
            + x * n
            - y * s
            for plane in PLANES
            for n, s in _AHEAD
        ]
        for x, y in DIRECTIONS.values()
    ]
    return {
        "own": np.concatenate([np.arange(at.start, at.stop) for at in _OF_ITSELF]),
        "squares": np.array(squares),
        "cards": np.array(cards, np.float32),
        "needs": np.array(needs, np.float32),
        "numbers": np.arange(1, len(items) + 1, dtype=np.float32),
        "helps": np.array([[i.helps.get(s, 0) for s in SKILLS] for i in items], np.float32),
        "attack_ap": np.array([ATTACK_AP.get(i.skill, 1) for i in items], np.float32),
        "weapon_wear": np.array(rules.weapon_wear, np.float32),
        "hard": np.array(rules.hard, np.float32),
        "chip_prices": np.array([rules.chip_price // n / 100 for n in (1, 2, 4)], np.float32),
        "tops": MAX_VALUES,
    }


def extract_features(xp: Any, fixed: dict[str, Array], observations: Array) -> Features:
    def block(name: str, whole: bool = False) -> Array:
        values = observations[:, SLICES[name]]
        return (values * fixed["tops"][SLICES[name]] if whole else values).reshape(
            -1, *_SHAPES[name]
        )

    # Most numbers lie far below their tops, and a root spreads them out.
    sheets = block("sheets", whole=True)
    me = dict(zip(Sheet._fields, xp.moveaxis(sheets[:, :1], -1, 0), strict=True))
    places, legs = _places(xp, block("bearings", whole=True), me["range"])
    offers = block("offers", whole=True)
    deeds = _is(offers[..., Offer._fields.index("deed")], fixed["numbers"][: len(DEEDS)])
    bound = block("bound_offers").swapaxes(1, 2)
    caps = block("own", whole=True)[..., Own._fields.index("hundreds_of_caps")]
    skills = block("skills", whole=True)[:, :1]
    odds = skills + block("items", whole=True)[:, :1].clip(max=1) @ fixed["helps"]
    firepower = me["hits"] * me["damage"] / me["attack_ap"].clip(min=1)
    logs = firepower, me["hp"] + me["armour"], me["max_hp"] - me["hp"], me["rads"], caps
    own = (
        observations[:, None, fixed["own"]] ** 0.5,
        # These are never near zero, and it learns faster from numbers that lie around it.
        (block("special", whole=True)[:, :1] - 6) / 3,
        (odds - 3) / 3,
        (odds - fixed["hard"]).clip(min=0) / 2,
        xp.log1p(xp.stack(logs, -1)) - 1,
        _at_most(fixed["chip_prices"], caps[..., None]),
        block("table", whole=True)[..., [Overview._fields.index("ap")]].clip(max=5) / 2 - 2,
        # Which places are underfoot.
        places[:, None, :, 2],
    )
    return Features(
        own=xp.concatenate(own, -1),
        rivals=xp.amax(block("sheets")[:, 1:], 1)[:, None] ** 0.5,
        places=places,
        figures=xp.log1p(block("sightings", whole=True)) / 2,
        tracks=block("tracks") ** 0.5,
        legs=legs,
        squares=observations[:, fixed["squares"]],
        items=_items(xp, fixed, block, me, caps),
        no_better=_no_better(fixed, block, me),
        offers=xp.concatenate([block("offers") ** 0.5, deeds, bound], -1),
        offered=_is(offers[..., Offer._fields.index("item")], fixed["numbers"]),
        skills=(skills.swapaxes(1, 2) - 3) / 2,
    )


def _places(xp: Any, bearings: Array, reach: Array) -> tuple[Array, Array]:
    of = dict(zip(Bearing._fields, xp.moveaxis(bearings, -1, 0), strict=True))
    gap = of["distance"]
    within = [_at_most(gap, limit) for limit in (1, 3, reach, 10)]
    places = xp.stack([of["known"], xp.log(gap + 7) - 3, of["here"], *within], -1)
    legs = [of[way] * of["across" if east else "down"] for way, (east, _) in DIRECTIONS.items()]
    return places, xp.stack(legs, -1)


def headings(xp: Any, legs: Array) -> Array:
    """From one row of `legs`, a row for each way: whether the place is ahead, aside or behind."""
    ahead, right, behind, left = (xp.roll(legs[:, 0], -turns, 1) for turns in range(4))
    sides = (each.clip(max=1) for each in (ahead, right, behind, left))
    longer = (ahead - right - left).clip(-1, 1)
    return xp.stack([*sides, longer, (ahead / 4).clip(max=1), ((right + left) / 4).clip(max=1)], -1)


def is_at_place(legs: Array, place: Array) -> Array:
    return _at_most(abs(legs - place).sum(-1), 0)[..., None]


def _items(
    xp: Any, fixed: dict[str, Array], block: Any, me: dict[str, Array], caps: Array
) -> Array:
    """What changes from move to move. The network adds the cards."""
    (pack, equipped), (wear, stock) = block("items").swapaxes(0, 1), block("supply").swapaxes(0, 1)
    damage, points, strength, _, _, price = fixed["cards"][:, :6].T
    columns = (
        pack**0.5,
        equipped * 4,
        wear * 2,
        stock**0.5,
        (block("skills")[:, :1] @ fixed["needs"])[:, 0] * 2,
        _at_most(strength * 8, block("special", whole=True)[:, :1, 0]),
        (damage - me["damage"] / 8).clip(min=-1) * (damage > 0),
        (points - me["armour"] / 8) * (points > 0),
        (caps / 20) ** 0.5 - price,
    )
    return xp.stack(columns, -1)


def _no_better(fixed: dict[str, Array], block: Any, me: dict[str, Array]) -> Array:
    def firepower(hits: Array, damage: Array, reach: Array, ap: Array) -> Array:
        """In a turn of 12 AP, of which a short range loses some to walking."""
        return hits * damage * (9 + reach.clip(max=3)) / ap.clip(min=1)

    damage, points, strength, reach = fixed["cards"][:, :4].T * 8
    weapon, _, armour = fixed["cards"][:, 6:9].T
    special, wear = block("special", whole=True)[:, 0], block("supply", whole=True)[:, 0]
    skill = (block("skills", whole=True)[:, :1] @ fixed["needs"])[:, 0]
    hits = (skill + special[:, 1:2] // 2).clip(max=MAX_THRESHOLD)
    usable = _at_most(strength, special[:, :1]) * _at_most(wear, fixed["weapon_wear"] - 1)
    theirs = usable * firepower(hits, damage + skill // 3, reach, fixed["attack_ap"])
    own = firepower(me["hits"], me["damage"], me["range"], me["attack_ap"])
    return (weapon * (theirs <= own) + armour * _at_most(points - wear, me["armour"]))[..., None]


def _at_most(whole_numbers: Array, limit: Array) -> Array:
    """As ones and zeros of the same type, which a comparison would not give."""
    return (limit + 1 - whole_numbers).clip(0, 1)


def _is(whole_numbers: Array, choices: Array) -> Array:
    return _at_most(abs(whole_numbers[..., None] - choices), 0)
