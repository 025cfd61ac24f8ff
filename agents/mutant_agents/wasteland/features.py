"""Features for the shared network: an observation of version 1, split into rows by entity.

There is a row for each place, item, direction and so on. `xp` is NumPy or torch, and only what both
spell alike is used, so playing and training share this code.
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
# The squares that a direction is judged by: so many ahead, and so many to the side.
_STEP_SQUARES = [(0, -1), (0, 1), *((ahead, aside) for ahead in (1, 2, 3) for aside in (-1, 0, 1))]
_HERO_SLICES = (
    *(SLICES[name] for name in ("table", "phase", "chips_given", "own", "tried", "party", "bound")),
    *(ROWS[name][0] for name in ("sheets", "boosts", "faction", "quest")),
    ROWS["items"]["pack"],
)


class Features(NamedTuple):
    """The network's inputs. Each has the shape (observations, rows, features)."""

    own: Array
    rivals: Array
    # The first of the places are the figures, and the first of those the targets.
    places: Array
    figures: Array
    tracks: Array
    # For each place, the squares to it in each of the four directions. Two of them are zero.
    offsets: Array
    squares: Array
    items: Array
    # The weapons and suits that are no better than the one in use.
    not_upgrades: Array
    offers: Array
    # Which item each offer is, one-hot.
    offered: Array
    skills: Array


def constants(rules: Rules) -> dict[str, Array]:
    """Return the look-up tables that `extract_features` needs. The item cards follow the rules."""
    items = rules.content().items.values()
    cards = [
        [
            *(
                number / 8
                for number in (item.damage, item.points, item.strength, item.range, item.weight)
            ),
            ((item.price or 0) / 2000) ** 0.5,
            *(item.kind == kind for kind in _KINDS),
        ]
        for item in items
    ]
    item_skills = [
        [skill == item.skill or skill in item.helps for item in items] for skill in SKILLS
    ]
    squares = [
        [
            _window_index(plane, east * ahead - south * aside, south * ahead + east * aside)
            for plane in PLANES
            for ahead, aside in _STEP_SQUARES
        ]
        for east, south in DIRECTIONS.values()
    ]
    return {
        "hero_indices": np.concatenate([np.arange(part.start, part.stop) for part in _HERO_SLICES]),
        "square_indices": np.array(squares),
        "cards": np.array(cards, np.float32),
        "item_skills": np.array(item_skills, np.float32),
        "item_numbers": np.arange(1, len(items) + 1, dtype=np.float32),
        "skill_bonuses": np.array(
            [[item.helps.get(skill, 0) for skill in SKILLS] for item in items], np.float32
        ),
        "attack_ap": np.array([ATTACK_AP.get(item.skill, 1) for item in items], np.float32),
        "weapon_wear": np.array(rules.weapon_wear, np.float32),
        "hard": np.array(rules.hard, np.float32),
        "chip_prices": np.array(
            [rules.chip_price // divisor / 100 for divisor in (1, 2, 4)], np.float32
        ),
        "max_values": MAX_VALUES,
    }


def _window_index(plane: str, east: int, south: int) -> int:
    """Return the index in an observation of one square of the window."""
    row, column = WINDOW_RADIUS + south, WINDOW_RADIUS + east
    return ROWS["window"][plane].start + row * WINDOW_SIZE + column


def extract_features(xp: Any, tables: dict[str, Array], observations: Array) -> Features:
    """Turn a batch of observations into the network's inputs.

    Args:
        xp: The array module, NumPy or torch.
        tables: The result of `constants`, as arrays of that module.
        observations: Shape (observations, size).
    """

    def block(name: str, unscaled: bool = False) -> Array:
        values = observations[:, SLICES[name]]
        if unscaled:
            values = values * tables["max_values"][SLICES[name]]
        return values.reshape(-1, *_SHAPES[name])

    # Most numbers lie far below their tops, and a root spreads them out.
    sheets = block("sheets", unscaled=True)
    me = dict(zip(Sheet._fields, xp.moveaxis(sheets[:, :1], -1, 0), strict=True))
    places, offsets = _place_features(xp, block("bearings", unscaled=True), me["range"])
    offers = block("offers", unscaled=True)
    deeds = _one_hot(offers[..., Offer._fields.index("deed")], tables["item_numbers"][: len(DEEDS)])
    bound = block("bound_offers").swapaxes(1, 2)
    caps = block("own", unscaled=True)[..., Own._fields.index("hundreds_of_caps")]
    skills = block("skills", unscaled=True)[:, :1]
    thresholds = skills + block("items", unscaled=True)[:, :1].clip(max=1) @ tables["skill_bonuses"]
    firepower = me["hits"] * me["damage"] / me["attack_ap"].clip(min=1)
    magnitudes = firepower, me["hp"] + me["armour"], me["max_hp"] - me["hp"], me["rads"], caps
    hero_features = (
        observations[:, None, tables["hero_indices"]] ** 0.5,
        # These are never near zero, and it learns faster from numbers that lie around it.
        (block("special", unscaled=True)[:, :1] - 6) / 3,
        (thresholds - 3) / 3,
        (thresholds - tables["hard"]).clip(min=0) / 2,
        xp.log1p(xp.stack(magnitudes, -1)) - 1,
        _at_most(tables["chip_prices"], caps[..., None]),
        block("table", unscaled=True)[..., [Overview._fields.index("ap")]].clip(max=5) / 2 - 2,
        # Which places are underfoot.
        places[:, None, :, 2],
    )
    return Features(
        own=xp.concatenate(hero_features, -1),
        rivals=xp.amax(block("sheets")[:, 1:], 1)[:, None] ** 0.5,
        places=places,
        figures=xp.log1p(block("sightings", unscaled=True)) / 2,
        tracks=block("tracks") ** 0.5,
        offsets=offsets,
        squares=observations[:, tables["square_indices"]],
        items=_item_features(xp, tables, block, me, caps),
        not_upgrades=_not_upgrades(tables, block, me),
        offers=xp.concatenate([block("offers") ** 0.5, deeds, bound], -1),
        offered=_one_hot(offers[..., Offer._fields.index("item")], tables["item_numbers"]),
        skills=(skills.swapaxes(1, 2) - 3) / 2,
    )


def _place_features(xp: Any, bearings: Array, attack_range: Array) -> tuple[Array, Array]:
    """Return each place's features of distance, and its offsets in the four directions."""
    fields = dict(zip(Bearing._fields, xp.moveaxis(bearings, -1, 0), strict=True))
    distance = fields["distance"]
    within = [_at_most(distance, limit) for limit in (1, 3, attack_range, 10)]
    places = xp.stack([fields["known"], xp.log(distance + 7) - 3, fields["here"], *within], -1)
    offsets = [
        fields[direction] * fields["across" if east else "down"]
        for direction, (east, _) in DIRECTIONS.items()
    ]
    return places, xp.stack(offsets, -1)


def headings(xp: Any, offsets: Array) -> Array:
    """Return a row for each direction that says whether a place is ahead, aside or behind.

    `offsets` has the shape (observations, 1, 4), and the result (observations, 4, 7).
    """
    ahead, right, behind, left = (xp.roll(offsets[:, 0], -turns, 1) for turns in range(4))
    sides = (side.clip(max=1) for side in (ahead, right, behind, left))
    longer = (ahead - right - left).clip(-1, 1)
    return xp.stack([*sides, longer, (ahead / 4).clip(max=1), ((right + left) / 4).clip(max=1)], -1)


def is_at_place(offsets: Array, place: Array) -> Array:
    """Return 1 for each row of `offsets` that equals those of `place`, and otherwise 0."""
    return _at_most(abs(offsets - place).sum(-1), 0)[..., None]


def _item_features(
    xp: Any, tables: dict[str, Array], block: Any, me: dict[str, Array], caps: Array
) -> Array:
    """Return each item's features that change from move to move. The network adds the cards."""
    pack, equipped = block("items").swapaxes(0, 1)
    wear, stock = block("supply").swapaxes(0, 1)
    damage, points, strength, _, _, price = tables["cards"][:, :6].T
    columns = (
        pack**0.5,
        equipped * 4,
        wear * 2,
        stock**0.5,
        (block("skills")[:, :1] @ tables["item_skills"])[:, 0] * 2,
        _at_most(strength * 8, block("special", unscaled=True)[:, :1, 0]),
        (damage - me["damage"] / 8).clip(min=-1) * (damage > 0),
        (points - me["armour"] / 8) * (points > 0),
        (caps / 20) ** 0.5 - price,
    )
    return xp.stack(columns, -1)


def _not_upgrades(tables: dict[str, Array], block: Any, me: dict[str, Array]) -> Array:
    """Return 1 for each weapon or armour that is no better than the one in use."""

    def firepower(hits: Array, damage: Array, attack_range: Array, ap: Array) -> Array:
        """Return the damage of a turn of 12 AP, of which a short range loses some to walking."""
        return hits * damage * (9 + attack_range.clip(max=3)) / ap.clip(min=1)

    damage, points, strength, attack_range = tables["cards"][:, :4].T * 8
    weapon, _, armour = tables["cards"][:, 6:9].T
    special = block("special", unscaled=True)[:, 0]
    wear = block("supply", unscaled=True)[:, 0]
    skill = (block("skills", unscaled=True)[:, :1] @ tables["item_skills"])[:, 0]
    hits = (skill + special[:, 1:2] // 2).clip(max=MAX_THRESHOLD)
    usable = _at_most(strength, special[:, :1]) * _at_most(wear, tables["weapon_wear"] - 1)
    candidate = usable * firepower(hits, damage + skill // 3, attack_range, tables["attack_ap"])
    current = firepower(me["hits"], me["damage"], me["range"], me["attack_ap"])
    return (weapon * (candidate <= current) + armour * _at_most(points - wear, me["armour"]))[
        ..., None
    ]


def _at_most(whole_numbers: Array, limit: Array) -> Array:
    """Return `whole_numbers <= limit` as ones and zeros of the same type, not as booleans."""
    return (limit + 1 - whole_numbers).clip(0, 1)


def _one_hot(whole_numbers: Array, choices: Array) -> Array:
    return _at_most(abs(whole_numbers[..., None] - choices), 0)
