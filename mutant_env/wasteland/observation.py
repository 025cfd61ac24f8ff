"""What a seat may know, written into an observation. layout.py says where each fact goes."""

import functools

import numpy as np

from mutant_env.arrays import Floats
from mutant_env.wasteland import traps, turn, words
from mutant_env.wasteland.charts import NO_BEARING, Chart, bearing, version_of
from mutant_env.wasteland.decks import Prize, Quest
from mutant_env.wasteland.engine import Engine
from mutant_env.wasteland.figures import TOKEN, Companion, Figure, Hero, Mob
from mutant_env.wasteland.layout import FIGURES, PHASES, REACH, SIZES, TOPS, WINDOW
from mutant_env.wasteland.moves import ITEMS, MOST_OPTIONS
from mutant_env.wasteland.portraits import Portraits
from mutant_env.wasteland.records import Follower, Offer, Sighting, Track
from mutant_env.wasteland.world import World

_PHASES = {now: bytes(name == now for name in PHASES) for now in (*PHASES, "over")}
_ITEM_AT = {name: number for number, name in enumerate(ITEMS)}
_NO_SIGHTING, _NO_OFFER = bytes(Sighting()), bytes(Offer())
_NO_TRACK, _NO_FOLLOWER = bytes(Track()), bytes(Follower())
_LIMITS = [TOPS[:size].astype(np.uint8) for size in SIZES]
_SCALES = [1 / TOPS[:size] for size in SIZES]
_FAR, _BYTE = 2 * words.BOARD_SIZE, 255


class Observer:
    """Every number fits a byte, and joining bytes is the quickest way to many small numbers."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._chart = engine, Chart(engine.world.board)
        self._portraits = Portraits(engine.world)

    def observe(self, seat: int) -> Floats:
        """Centred on the seat's acting figure, and outside its turn on its hero."""
        engine, world, portraits = self._engine, self._engine.world, self._portraits
        if self._chart.version != version_of(world.board):
            self._chart = Chart(world.board)
        me, acting, chart = world.heroes[seat], seat == engine.to_act, self._chart
        centre = engine.actor if acting else me
        x, y = centre.at
        targets = engine.targets if acting else world.targets(me.at, me)
        figures: list[Figure | None] = [figure for _, figure in targets]
        notable, figure_plane = _scan_figures(world, me, centre)
        figures += [None] * (words.TARGETS - len(figures)) + [
            *map(notable.get, FIGURES[words.TARGETS :])
        ]
        outlook = chart.outlook(centre.at, me.karma, world.occupants, centre)
        squares = [figure and figure.at for figure in figures]
        squares += _places(world, me, centre, outlook.frontier)
        # In the order of layout.BLOCKS.
        parts: list[bytes | bytearray] = [
            _overview(world, centre, acting),
            _PHASES[world.phase],
            _flags(words.CHIP_SOURCES, frozenset(world.chips_given)),
            _own(me),
            _flags(words.OTHER_SKILLS, frozenset(me.tried)),
            *portraits.sheets(seat),
            _items(me),
            bytes(world.decks.stock.values()),
            _offers(world) if acting and world.phase != "act" else _NO_OFFER * MOST_OPTIONS,
            *[portraits.sighting(each, seat) if each else _NO_SIGHTING for each in figures],
            *[bearing(at[0] - x, at[1] - y) if at else NO_BEARING for at in squares],
            outlook.site_bearings,
            chart.tiles,
            outlook.window,
            figure_plane,
        ]
        if version := world.rules.version:
            parts += _added_in_v1(world, me, centre, figures[: words.TARGETS], acting)
        numbers = np.minimum(np.frombuffer(b"".join(parts), np.uint8), _LIMITS[version])
        observation = numbers.astype(np.float32)
        observation *= _SCALES[version]
        return observation

    def state(self) -> Floats:
        world = self._engine.world
        lands = [tile.card.land == land for tile in world.board.tiles for land in words.LANDS]
        trapped = np.zeros((words.BOARD_SIZE, words.BOARD_SIZE))
        for trap in world.board.traps:
            trapped[trap.at[::-1]] = 1
        views = [self.observe(seat) for seat in range(len(world.heroes))]
        return np.concatenate([*views, lands, trapped.ravel()], dtype=np.float32)


@functools.cache
def _flags(names: tuple[str, ...], chosen: frozenset[str]) -> bytes:
    return bytes(name in chosen for name in names)


def _overview(world: World, centre: Hero | Companion, acting: bool) -> bytes:
    """A records.Overview. Here and in portraits.py, plain tuples are for speed."""
    rules, tile = world.rules, world.board.tile_at(centre.at)
    overview = (
        min(rules.max_rounds - world.round, _BYTE),
        min(-world.round % rules.restock_rounds, _BYTE),
        acting,
        type(centre) is Companion,
        *centre.at,
        centre.ap,
        centre.hp,
        tile.welcomes > 0,
        tile.welcomes < 0,
        tile.card.guards > 0,
    )
    return bytes(overview)


def _own(me: Hero) -> bytes:
    """A records.Own."""
    hundreds, load = min(me.caps // 100, _BYTE), min(me.load, _BYTE)
    return bytes((hundreds, me.caps % 100, load, me.finds, sum(me.skill_points), me.haggled))


def _items(me: Hero) -> bytearray:
    """The pack, what is equipped, and the wear."""
    count = len(ITEMS)
    numbers = bytearray(3 * count)
    for name, copies in me.pack.items():
        at = _ITEM_AT[name]
        numbers[at] = min(copies, _BYTE)
        numbers[count + at] = name in (me.wielding, me.wearing)
        numbers[2 * count + at] = me.wear.get(name, 0)
    return numbers


def _scan_figures(world: World, me: Hero, centre: Figure) -> tuple[dict[str, Figure], bytearray]:
    """The bosses, the nearest hostile mob and rival with a chip; and the window's last plane."""
    (x, y), seat, plane = centre.at, me.owner, bytearray(WINDOW**2)
    found: dict[str, Figure] = {}
    nearest = {"foe": (_FAR, centre.at), "carrier": (_FAR, centre.at)}
    for square, figure in world.occupants.items():
        east, south, role = square[0] - x, square[1] - y, ""
        if type(figure) is Mob:
            if seat in figure.hostile_to:
                role = "foe"
            if figure.is_boss:
                found[figure.kind] = figure
        elif type(figure) is Hero and figure is not me and figure.story and figure.chips:
            role = "carrier"
        if role and (rank := (abs(east) + abs(south), square)) < nearest[role]:
            nearest[role], found[role] = rank, figure
        if -REACH <= east <= REACH and -REACH <= south <= REACH and figure is not centre:
            plane[(REACH + south) * WINDOW + REACH + east] = 2 if role == "foe" else 1
    return found, plane


def _places(
    world: World, me: Hero, centre: Figure, frontier: words.Square | None
) -> list[words.Square | None]:
    """Those of layout.PLACES that are no sites."""
    (x, y), dropped = centre.at, None
    if heaps := world.board.dropped:
        dropped = min(heaps, key=lambda at: (abs(at[0] - x) + abs(at[1] - y), at))
    old, new, *_ = *[trap.at for trap in traps.laid_by(world, me.owner)], None, None
    home = words.START_SQUARES[2 * (x > 7) + (y > 7)]
    return [home, frontier, dropped, me.at if me.on_board else None, old, new]


def _added_in_v1(
    world: World, me: Hero, centre: Figure, targets: list[Figure | None], acting: bool
) -> list[bytes]:
    seat, heroes = me.owner, world.heroes
    parts = [_track(each, seat) if type(each) is Mob else _NO_TRACK for each in targets]
    for each in me.companions:
        card = each.card
        parts.append(
            bytes((each.hp, each.armour, card.range, card.hits, card.damage, each is centre))
        )
    parts.append(_NO_FOLLOWER * (words.MAX_COMPANIONS - len(me.companions)))
    held = [hero.quest.deeds_left if hero.quest else 0 for hero in heroes[seat:] + heroes[:seat]]
    offered = me.quests_on_offer if acting and world.phase == "quest" else ()
    parts.append(bytes(held).ljust(words.MAX_PLAYERS, b"\0"))
    parts.append(bytes([quest.deeds_left for quest in offered]).ljust(MOST_OPTIONS, b"\0"))
    return parts


def _track(mob: Mob, seat: int) -> bytes:
    if mob.kind == TOKEN or mob.is_boss:
        return _NO_TRACK
    rivals = [steps for player, steps in mob.joining.items() if player != seat]
    return bytes((mob.card.endurance, mob.joining.get(seat, 0), max(rivals, default=0)))


def _offers(world: World) -> bytes:
    offers = b"".join(bytes(_offer(world, option)) for option in turn.options(world))
    return offers.ljust(MOST_OPTIONS * len(_NO_OFFER), b"\0")


def _offer(world: World, option: object) -> Offer:
    match option:
        case Prize(name, xp, caps) if not name:
            return Offer(True, xp=xp, tens_of_caps=min(caps // 10, _BYTE))
        case Prize(name):
            item = world.content.items[name]
            price = min((item.price or 0) // 10, _BYTE)
            return Offer(True, ITEMS.index(name) + 1, price, item.damage, item.points)
        case Quest(deed, karma):
            return Offer(
                True, deed=words.DEEDS.index(deed) + 1, for_good=karma > 0, for_bad=karma < 0
            )
        case Companion(at=(x, y)) | (int(x), int(y)):
            return Offer(True, x=x, y=y)
    raise TypeError(f"no offer is a {type(option).__name__}")
