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

# These moves keep the caches valid unless they set something else off, which then logs an event.
# The first kind logs nothing of its own, and the second kind logs only the attempt.
_SILENT_VERBS = ("move", "end")
_ATTEMPT_VERBS = ("sneak", "barter", "lay")


class Engine:
    """The state machine of one game. It takes only legal actions; `Game` and `Batch` check them.

    Attributes:
        world: The state of the game.
        decisions: The number of moves played.
        to_act: The seat that decides now, or `NOBODY` at the end.
        actor: The figure that acts.
        by_distance: The other figures with their distances from the actor, the nearest first.
        targets: The first of those, which moves can name.
        legal: The legal actions.
    """

    def __init__(self, rules: Rules, deal: int) -> None:
        self.world = turn.set_up(rules, deal)
        self.decisions = 0
        self.actor: Hero | Companion = self.world.hero
        self.prepare()

    def prepare(self) -> None:
        """Work out the current decision without the caches, as is needed after editing `world`."""
        self.world.state_version += 1
        self._state_version = -1
        self._prepare()

    def _prepare(self) -> None:
        """Update the actor, targets and legal actions, reusing whatever is still valid."""
        world = self.world
        actor = world.actor or world.hero
        self.to_act = NOBODY if world.ending else world.hero.owner
        if self._state_version != world.state_version:
            self._state_version = world.state_version
            self._position_version = -1
            self._figures = world.figures()
            self._capabilities: dict[Hero | Companion, Capabilities] = {}
        if self._position_version != world.position_version or actor is not self.actor:
            self._position_version = world.position_version
            self.actor = actor
            self.by_distance = world.figures_by_distance(actor, self._figures)
            self.targets = self.by_distance[:TARGETS]
        if not (capabilities := self._capabilities.get(actor)):
            capabilities = self._capabilities[actor] = Capabilities.for_actor(actor)
        self.legal = legal_actions(world, capabilities, self.targets)

    def mask(self) -> Masks:
        """Return the action mask of the current decision."""
        flags = bytearray(len(MOVES))
        for action in self.legal:
            flags[action] = 1
        return np.frombuffer(flags, np.int8)

    def play(self, action: int) -> None:
        """Play a legal action, and advance to the next decision."""
        world, move = self.world, MOVES[action]
        world.events, world.rolls = [], []
        self._apply_move(move)
        if move.verb in _ATTEMPT_VERBS:
            routine_events = len(world.events)
        elif move.verb in _SILENT_VERBS:
            routine_events = 0
        else:
            routine_events = -1  # No count matches, so every other move invalidates the caches.
        chips.deliver(world, world.hero)
        if world.actor and move.verb not in ("choose", "raise"):
            pursuit.notice(world, world.actor)
        if move.verb == "end":
            world.actor = None
        turn.advance(world)
        if len(world.events) != routine_events or world.phase != "act":
            world.state_version += 1
        self.decisions += 1
        self._prepare()

    def win_shares(self) -> Doubles:
        """Return each seat's share of the win, which is 0 for all while the game runs."""
        shares = np.zeros(len(self.world.heroes))
        shares[self.world.winners] = 1 / max(len(self.world.winners), 1)
        return shares

    def _apply_move(self, move: Move) -> None:
        world = self.world
        number = move.number or 0
        has_target = number and move.verb != "choose"
        target = self.targets[number - 1][1] if has_target else self.actor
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
                self._use_item(move.argument)
            case "buy":
                trade.buy(world, move.argument)
            case "discard":
                trade.discard(world, move.argument)
            case "choose":
                turn.choose(world, number)
            case "raise":
                levels.raise_skill(world, move.argument)

    def _use_item(self, item: str) -> None:
        world, hero = self.world, self.world.hero
        hero.ap -= skills.TREATMENT_AP if item == BROKEN_CHIP else inventory.USE_AP
        if item == BROKEN_CHIP:
            chips.try_to_mend(world, hero)
        elif hero.items[item].kind in drugs.CONSUMABLE:
            world.log_event(f"{hero.name} takes {display_name(item)}.")
            drugs.consume(world, hero, item)
        else:
            world.log_event(f"{hero.name} equips {display_name(item)}.")
            inventory.equip(hero, item)
