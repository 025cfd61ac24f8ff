"""One game from decision to decision: what each move does, and what is legal next."""

import numpy as np

from mutant_env.arrays import Doubles, Masks
from mutant_env.protocol import NOBODY
from mutant_env.wasteland import turn
from mutant_env.wasteland.constants import BROKEN_CHIP, TARGETS
from mutant_env.wasteland.legal import Capabilities, legal_actions
from mutant_env.wasteland.mechanics import (
    chips,
    combat,
    drugs,
    inventory,
    levels,
    movement,
    pursuit,
    sites,
    skills,
    trade,
    traps,
)
from mutant_env.wasteland.moves import MOVES, Move
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import Companion, Hero

# These change no sheet, unless something comes of them. The second kind tells of itself.
_WALKING, _TRYING = ("move", "end"), ("sneak", "barter", "lay")


class Engine:
    """It takes only legal actions: `Game` and `Batch` check them."""

    def __init__(self, rules: Rules, deal: int) -> None:
        self.world = turn.set_up(rules, deal)
        self.decisions = 0
        self.actor: Hero | Companion = self.world.hero
        self.prepare()

    def prepare(self) -> None:
        """Work out the decision that is due, from nothing that is kept."""
        self.world.changes += 1
        self._changes = -1
        self._prepare()

    def _prepare(self) -> None:
        world = self.world
        actor = world.actor or world.hero
        self.to_act = NOBODY if world.ending else world.hero.owner
        if self._changes != world.changes:
            self._changes, self._shifts, self._figures = world.changes, -1, world.figures()
            self._means: dict[Hero | Companion, Capabilities] = {}
        if self._shifts != world.shifts or actor is not self.actor:
            self._shifts, self.actor = world.shifts, actor
            self.near = world.near(actor, self._figures)
            self.targets = self.near[:TARGETS]
        if not (means := self._means.get(actor)):
            means = self._means[actor] = Capabilities.of(actor)
        self.legal = legal_actions(world, means, self.targets)

    def mask(self) -> Masks:
        flags = bytearray(len(MOVES))
        for action in self.legal:
            flags[action] = 1
        return np.frombuffer(flags, np.int8)

    def play(self, action: int) -> None:
        world, move = self.world, MOVES[action]
        world.events, world.rolls = [], []
        self._carry_out(move)
        expected = len(world.events) if move.verb in _TRYING else 0 if move.verb in _WALKING else -1
        chips.deliver(world, world.hero)
        if world.actor and move.verb not in ("choose", "raise"):
            pursuit.notice(world, world.actor)
        if move.verb == "end":
            world.actor = None
        turn.advance(world)
        if len(world.events) != expected or world.phase != "act":
            world.changes += 1
        self.decisions += 1
        self._prepare()

    def win_shares(self) -> Doubles:
        shares = np.zeros(len(self.world.heroes))
        shares[self.world.winners] = 1 / max(len(self.world.winners), 1)
        return shares

    def _carry_out(self, move: Move) -> None:
        world, number = self.world, move.number or 0
        aimed = number and move.verb != "choose"
        target = self.targets[number - 1][1] if aimed else self.actor
        match move.verb:
            case "move":
                movement.move(world, self.actor, move.argument)
            case "attack":
                combat.attack(world, self.actor, target)
            case "site":
                sites.use(world)
            case "sneak":
                skills.sneak(world)
            case "barter":
                trade.haggle(world)
            case "lay":
                traps.lay(world, move.argument)
            case "steal":
                skills.steal(world, target)
            case "talk":
                skills.talk(world, target)
            case "medicine" | "repair":
                skills.treat(world, move.verb, move.argument, target)
            case "use":
                self._use(move.argument)
            case "buy":
                trade.buy(world, move.argument)
            case "discard":
                trade.discard(world, move.argument)
            case "choose":
                turn.choose(world, number)
            case "raise":
                levels.raise_skill(world, move.argument)

    def _use(self, item: str) -> None:
        world, hero = self.world, self.world.hero
        hero.ap -= skills.TREATMENT_AP if item == BROKEN_CHIP else inventory.USE_AP
        if item == BROKEN_CHIP:
            chips.try_to_mend(world, hero)
        elif hero.items[item].kind in drugs.CONSUMABLE:
            world.tell(f"{hero.name} takes {display_name(item)}.")
            drugs.consume(world, hero, item)
        else:
            world.tell(f"{hero.name} equips {display_name(item)}.")
            inventory.equip(hero, item)
