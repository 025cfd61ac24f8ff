"""Helpers for Wasteland's tests: scenarios that are set up by hand, and scripted dice."""

import random

from mutant_env import wasteland
from mutant_env.wasteland.constants import ATTRIBUTES
from mutant_env.wasteland.mechanics import inventory
from mutant_env.wasteland.state.board import Site
from mutant_env.wasteland.state.dice import Dice
from mutant_env.wasteland.state.figures import Companion, Fight, Mob
from mutant_env.wasteland.turn import action_points

# The tests' arithmetic uses these, whatever the defaults are tuned to.
FIXED_SWITCHES = {"chip_price": 4000, "computer_xp": 4}
# A d10 that fails any check, and a d30 that is no critical.
MISS, NO_CRITICAL = (10, 10), (30, 30)
HIT = (10, 1), NO_CRITICAL
SNIPER = {
    "name": "Sniper",
    "special": [5, 10, 4, 2, 5, 6, 8],
    "tags": ["firearms", "sneak", "traps"],
}


class LoadedDice(Dice):
    """Dice that give these rolls, each a (sides, result) or a result, and fail on any other."""

    def __init__(self, *rolls):
        self.rolls = list(rolls)

    def roll(self, sides):
        assert self.rolls, f"a d{sides} was rolled, and none was expected"
        roll = self.rolls.pop(0)
        expected, result = roll if isinstance(roll, tuple) else (sides, roll)
        assert sides == expected
        assert 1 <= result <= sides
        return result


def make_build(tags=("melee", "traps", "heavy"), name="Tester", **letters):
    """Return a hero with attributes by initial, as in S=5, E=7. The others share what is left."""
    special = {
        attribute: letters[attribute[0].upper()]
        for attribute in ATTRIBUTES
        if attribute[0].upper() in letters
    }
    remaining = [name for name in ATTRIBUTES if name not in special]
    points_left = 40 - sum(special.values())
    special |= {
        attribute: (points_left + place) // len(remaining)
        for place, attribute in enumerate(remaining)
    }
    return wasteland.Build(name=name, special=special, tags=tags)


class Scenario:
    """A game on an open, empty map. Seat 0 acts at (20, 20), and its rival stands far off."""

    def __init__(self, hero=None, rival="bruiser", rules_class=wasteland.Rules, **switches):
        rules = rules_class(heroes=[hero or make_build(), rival], **FIXED_SWITCHES | switches)
        self.game = wasteland.Game(rules, 0)
        self.engine = self.game._engine
        self.world = world = self.engine.world
        self.hero, self.rival = world.order = world.heroes
        world.hero = self.hero
        for _ in world.heroes:
            self.play("choose 0", "end")
        for mob in world.mobs:
            world.take_off_board(mob)
        world.mobs.clear()
        for tile in world.board.tiles:
            tile.card, tile.welcomes = world.content.tiles["wilds"], 0
            tile.sites, tile.terrain = {}, {}
            world.board.turn_face_up(tile)
        world.board.sites.clear()
        world.board.traps.clear()
        world.place(self.hero, (20, 20))
        world.place(self.rival, (39, 0))

    def play(self, *moves, dice=()):
        """Play the moves, and check that they rolled exactly these dice."""
        self.world.dice = LoadedDice(*dice)
        self.engine.prepare()
        for move in moves:
            self.game.play(move)
        assert self.world.dice.rolls == []

    def next_round(self, dice=()):
        self.play("end", "end", dice=dice)

    def is_legal(self, move):
        self.engine.prepare()
        return move in self.game.legal_moves()

    def offset_square(self, east, south=0):
        return self.hero.at[0] + east, self.hero.at[1] + south

    def add_mob(self, kind, east, south=0, hostile=True, engaged=False):
        at = self.offset_square(east, south)
        mob = Mob(at) if kind == "token" else Mob(at, kind, self.world.content.mobs[kind])
        mob.hostile_to = {0, 1} if hostile else set()
        mob.fights = {0: Fight()} if engaged else {}
        self.world.place(mob, at)
        self.world.mobs.append(mob)
        return mob

    def add_companion(self, owner, east, south=0):
        companion = Companion(self.world.content.mobs["companion"], owner)
        owner.companions.append(companion)
        self.world.place(companion, self.offset_square(east, south))
        if owner is self.hero:
            self.world.waiting.append(companion)
        return companion

    def add_site(self, name, welcomes=0):
        """Put a site on the hero's square."""
        self.world.board.sites[self.hero.at] = Site(name, welcomes)
        self.hero.visited.clear()

    def set_tile(self, name):
        """Turn the hero's tile into another kind."""
        tile = self.world.board.tile_at(self.hero.at)
        tile.card = self.world.content.tiles[name]
        tile.__post_init__()

    def give(self, *items, equip=False, to=None):
        for item in items:
            inventory.add(to or self.hero, item)
            if equip:
                inventory.equip(to or self.hero, item)

    def ap_next_turn(self):
        return action_points(self.hero)


def hidden_tile_to_the_east(scenario, name="wilds", tokens=3):
    """Hide the tile to the east, and put the hero two squares from its western edge."""
    tile = scenario.world.board.tile_at((24, 20))
    tile.card = scenario.world.content.tiles[name].model_copy(update={"tokens": tokens})
    tile.revealed = False
    scenario.world.board.open -= set(tile.squares())
    scenario.world.place(scenario.hero, (22, 20))
    return tile


def play_through(rules, deal, agent=None, limit=10**6):
    """Yield one game at each decision. An agent makes most moves, so that games get somewhere."""
    game, rng = wasteland.Game(rules, deal), random.Random(deal)
    while not game.over and game.decisions < limit:
        yield game
        if agent and rng.random() < 0.93:
            game.play(agent.act(game.observe(game.to_act)[None], game.action_mask()[None])[0])
        else:
            game.play(rng.choice(game.legal_moves()))
