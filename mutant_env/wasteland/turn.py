"""Set-up, the order of turns, and the choices that come between actions (W17)."""

from collections.abc import Sequence

from mutant_env.wasteland import derived_stats
from mutant_env.wasteland.constants import START_SQUARES, Square
from mutant_env.wasteland.mechanics import chips, drugs, levels, loot, pursuit, quests
from mutant_env.wasteland.mechanics.companions import COMPANION_AP
from mutant_env.wasteland.mechanics.death import respawn
from mutant_env.wasteland.mechanics.spawning import reveal, reveal_adjacent_tiles
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.figures import Hero
from mutant_env.wasteland.state.world import World


def set_up(rules: Rules, deal: int) -> World:
    """Create the world of a deal, and advance it to its first decision."""
    world = World(rules, deal)
    for tile in world.board.tiles:
        if tile.card.land in ("start", "horrigan"):
            reveal(world, tile, "south")
    for hero in world.heroes:
        hero.caps = rules.starting_caps
    advance(world)
    return world


def advance(world: World) -> None:
    """Play on to the next decision. A choice of one option is made at once."""
    while not world.ending:
        hero = world.hero
        if hero.start and not hero.on_board:
            _next_turn(world)
            continue
        world.phase = _next_phase(world, hero)
        if world.phase in ("act", "skill") or len(options(world)) > 1:
            return
        if options(world):
            choose(world, 0)
        else:
            pursuit.run_mob_turns(world, hero)
            _next_turn(world)
    world.phase = "over"


def options(world: World) -> Sequence[object]:
    """Return what `choose` picks from in the current phase."""
    match world.phase:
        case "start":
            return free_starts(world)
        case "loot":
            return world.hero.loot_on_offer
        case "quest":
            return world.hero.quests_on_offer
        case "companion":
            return world.waiting
    return ()


def free_starts(world: World) -> list[Square]:
    """Return the start squares that a hero may pick.

    With V6 all four may be occupied. Then the hero arrives beside the one that it picks.
    """
    taken = world.occupants if world.printed.open_starts else [hero.start for hero in world.heroes]
    return [square for square in START_SQUARES if square not in taken] or list(START_SQUARES)


def choose(world: World, number: int) -> None:
    """Take one of the current phase's `options`."""
    hero = world.hero
    match world.phase:
        case "start":
            hero.start = free_starts(world)[number]
            _begin_turn(world, hero)
        case "loot":
            loot.keep(world, hero, number)
        case "quest":
            quests.keep(world, hero, number)
        case "companion":
            world.waiting[number].ap = COMPANION_AP
            world.actor = world.waiting.pop(number)


def action_points(hero: Hero) -> int:
    """Return the AP that a hero gets for a turn, with boosts and overload."""
    ap = derived_stats.action_points(hero.special["agility"]) + hero.boost("ap")
    return max(ap - derived_stats.overload_cost(hero.special["strength"], hero.load), 0)


def _next_phase(world: World, hero: Hero) -> str:
    """Return the phase of the hero's next decision, drawing any loot that is due."""
    if hero.start is None:
        return "start"
    if hero.finds and not hero.loot_on_offer:
        loot.draw(world, hero)
    if hero.loot_on_offer:
        return "loot"
    if hero.quests_on_offer:
        return "quest"
    if levels.has_points_to_spend(hero):
        return "skill"
    if world.actor and world.actor.on_board:
        return "act"
    world.actor, world.waiting = (
        None,
        [companion for companion in world.waiting if companion.on_board],
    )
    return "companion"


def _next_turn(world: World) -> None:
    """End the current turn, and pass to the next hero, the next round or the game's end."""
    world.hero.ap = 0
    for companion in world.hero.companions:
        companion.ap = 0
    world.hero.haggled = False
    world.actor, world.waiting = None, []
    if world.on_turn_end:
        world.on_turn_end()
    place = world.order.index(world.hero) + 1
    if place == len(world.order) and world.round == world.rules.max_rounds:
        chips.rank_at_limit(world)
    if world.ending:
        return
    if place == len(world.order):
        if world.round % world.rules.restock_rounds == 0:
            world.decks.restock()
            world.state_version += 1
        world.round, place = world.round + 1, 0
    world.hero = world.order[place]
    if world.hero.start:
        _begin_turn(world, world.hero)


def _begin_turn(world: World, hero: Hero) -> None:
    if hero.boosts or not hero.on_board:
        world.state_version += 1
    if not hero.on_board:
        respawn(world, hero)
        reveal_adjacent_tiles(world, hero)
        chips.pick_up(world, hero)
        chips.deliver(world, hero)
    drugs.wear_off(hero)
    hero.tried = set()
    hero.visited = set()
    hero.sneaking = False
    hero.ap = action_points(hero)
    world.actor, world.waiting = hero, hero.companions.copy()
