"""Wasteland games set up by hand, shared by the tests."""

import random

from mutant_env import wasteland
from mutant_env.wasteland.constants import ATTRIBUTES
from mutant_env.wasteland.mechanics import inventory
from mutant_env.wasteland.state.board import Site
from mutant_env.wasteland.state.dice import Dice
from mutant_env.wasteland.state.figures import Companion, Fight, Mob
from mutant_env.wasteland.turn import action_points

# The tests' arithmetic uses these, whatever the defaults are tuned to.
NUMBERS = {"chip_price": 4000, "computer_xp": 4}


class LoadedDice(Dice):
    """Gives these rolls, each a (sides, result) or a result, and fails on any other."""

    def __init__(self, *rolls):
        self.rolls = list(rolls)

    def roll(self, sides):
        assert self.rolls, f"a d{sides} was rolled, and none was expected"
        roll = self.rolls.pop(0)
        expected, result = roll if isinstance(roll, tuple) else (sides, roll)
        assert sides == expected
        assert 1 <= result <= sides
        return result


def build(tags=("melee", "traps", "heavy"), name="Tester", **letters):
    """A hero with these attributes, as in build(S=5, E=7). The others share what is left."""
    given = {n: letters[n[0].upper()] for n in ATTRIBUTES if n[0].upper() in letters}
    others = [name for name in ATTRIBUTES if name not in given]
    left = 40 - sum(given.values())
    given |= {n: (left + place) // len(others) for place, n in enumerate(others)}
    return wasteland.Build(name=name, special=given, tags=tags)


class Stage:
    """An open, empty map. Seat 0 acts at (20, 20), and its rival stands far off."""

    def __init__(self, hero=None, rival="bruiser", kind=wasteland.Rules, **switches):
        rules = kind(heroes=[hero or build(), rival], **NUMBERS | switches)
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
        """With exactly these rolls."""
        self.world.dice = LoadedDice(*dice)
        self.engine.prepare()
        for move in moves:
            self.game.play(move)
        assert self.world.dice.rolls == []

    def next_round(self, dice=()):
        self.play("end", "end", dice=dice)

    def can(self, move):
        self.engine.prepare()
        return move in self.game.legal_moves()

    def near(self, east, south=0):
        return self.hero.at[0] + east, self.hero.at[1] + south

    def mob(self, kind, east, south=0, hostile=True, engaged=False):
        at = self.near(east, south)
        mob = Mob(at) if kind == "token" else Mob(at, kind, self.world.content.mobs[kind])
        mob.hostile_to = {0, 1} if hostile else set()
        mob.fights = {0: Fight()} if engaged else {}
        self.world.place(mob, at)
        self.world.mobs.append(mob)
        return mob

    def companion(self, owner, east, south=0):
        companion = Companion(self.world.content.mobs["companion"], owner)
        owner.companions.append(companion)
        self.world.place(companion, self.near(east, south))
        self.world.waiting += [companion] * (owner is self.hero)
        return companion

    def site(self, name, welcomes=0):
        """Under the hero."""
        self.world.board.sites[self.hero.at] = Site(name, welcomes)
        self.hero.visited.clear()

    def town(self, name):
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


def walk(rules, deal, agent=None, limit=10**6):
    """Yield one game at each decision. An agent makes most moves, so that games get somewhere."""
    game, draw = wasteland.Game(rules, deal), random.Random(deal)
    while not game.over and game.decisions < limit:
        yield game
        if agent and draw.random() < 0.93:
            game.play(agent.act(game.observe(game.to_act)[None], game.action_mask()[None])[0])
        else:
            game.play(draw.choice(game.legal_moves()))
