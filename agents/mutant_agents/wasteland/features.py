"""An observation of version 1 as rows for the shared network: one a place, item, way and so on.

`xp` is NumPy or torch, and only what both spell alike is used, so playing and training share it.
"""

from typing import Any, NamedTuple

import numpy as np

from mutant_env.wasteland import Rules
from mutant_env.wasteland.layout import BLOCKS, PLANES, REACH, ROWS, SLICES, TOPS, WINDOW
from mutant_env.wasteland.records import Bearing, Offer, Own, Sheet
from mutant_env.wasteland.words import DEEDS, DIRECTIONS, SKILLS

Array = Any
_SHAPES = {block.name: (len(block.rows), len(block.fields)) for block in BLOCKS}
_KINDS = ("weapon", "mine", "armour", "gear", "medicine", "drug", "implant", "story")
# The squares that a way is judged by: so many ahead, and so many to the side.
_AHEAD = [(0, -1), (0, 1), *((ahead, aside) for ahead in (1, 2, 3) for aside in (-1, 0, 1))]
_OF_ITSELF = (
    *(SLICES[name] for name in ("table", "phase", "chips_given", "own", "tried", "party", "bound")),
    *(ROWS[name][0] for name in ("sheets", "special", "skills", "boosts", "faction", "quest")),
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
    # For each place and way: whether it leads there, leads away, and its share of the distance.
    headings: Array
    squares: Array
    items: Array
    offers: Array
    # Which item each offer is.
    offered: Array
    skills: Array


def constants(rules: Rules) -> dict[str, Array]:
    """The arrays that `read` needs. The item cards follow the rules."""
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
            ROWS["window"][plane].start + (REACH + y * n + x * s) * WINDOW + REACH + x * n - y * s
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
        "tops": TOPS,
    }


def read(xp: Any, fixed: dict[str, Array], observations: Array) -> Features:
    def block(name: str, whole: bool = False) -> Array:
        values = observations[:, SLICES[name]]
        return (values * fixed["tops"][SLICES[name]] if whole else values).reshape(
            -1, *_SHAPES[name]
        )

    # Most numbers lie far below their tops, and a root spreads them out.
    sheets = block("sheets", whole=True)
    me = dict(zip(Sheet._fields, xp.moveaxis(sheets[:, :1], -1, 0), strict=True))
    places, headings = _places(xp, block("bearings", whole=True), me["range"])
    offers = block("offers", whole=True)
    deeds = _is(offers[..., Offer._fields.index("deed")], fixed["numbers"][: len(DEEDS)])
    bound = block("bound_offers").swapaxes(1, 2)
    caps = block("own", whole=True)[..., Own._fields.index("hundreds_of_caps")]
    return Features(
        own=observations[:, None, fixed["own"]] ** 0.5,
        rivals=xp.amax(block("sheets")[:, 1:], 1)[:, None] ** 0.5,
        places=places,
        figures=block("sightings") ** 0.5,
        tracks=block("tracks") ** 0.5,
        headings=headings,
        squares=observations[:, fixed["squares"]],
        items=_items(xp, fixed, block, me, caps),
        offers=xp.concatenate([block("offers") ** 0.5, deeds, bound], -1),
        offered=_is(offers[..., Offer._fields.index("item")], fixed["numbers"]),
        skills=block("skills")[:, 0, :, None] * 4,
    )


def _places(xp: Any, bearings: Array, reach: Array) -> tuple[Array, Array]:
    of = dict(zip(Bearing._fields, xp.moveaxis(bearings, -1, 0), strict=True))
    gap = of["distance"]
    within = [_at_most(gap, limit) for limit in (1, 3, reach, 10)]
    places = xp.stack([of["known"], xp.log(gap + 7) - 3, of["here"], *within], -1)
    leads = [of[way] for way in DIRECTIONS]
    legs = [of["down"], of["across"]] * 2
    shares = [lead * leg / gap.clip(min=1) for lead, leg in zip(leads, legs, strict=True)]
    return places, xp.stack([*leads, *leads[2:], *leads[:2], *shares], -1)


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


def _at_most(whole_numbers: Array, limit: Array) -> Array:
    """As ones and zeros of the same type, which a comparison would not give."""
    return (limit + 1 - whole_numbers).clip(0, 1)


def _is(whole_numbers: Array, choices: Array) -> Array:
    return _at_most(abs(whole_numbers[..., None] - choices), 0)
