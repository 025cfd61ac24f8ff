"""The `GameRules` of an outside game: a class for each game, with its settings as switches."""

import copy
import json
from typing import Any, ClassVar, Self

import cloudpickle
import numpy as np
import pydantic
from gymnasium.spaces import Box

from mutant_env.errors import RulesError
from mutant_env.outside.definition import GameDefinition, Layout
from mutant_env.parsing.model import Integer, Real, RulesModel, normalize_word, to_plain_data
from mutant_env.protocol import GameMetadata, Measure, Role

# The measures that every outside game has. A side's win rate counts a draw as an equal share.
DRAWS = Measure("draws", "Draws", "draws", share=True, description="Games that all sides share")
FIRST_SEAT_WINS = Measure(
    "first_seat_wins",
    "Outright wins of seat 0",
    "first_seat_wins",
    share=True,
    description="Games that the side of seat 0 wins and shares with no other",
    minor=True,
)
# Studies have figures of these names already.
_TAKEN_MEASURES = ("rounds", "unfinished", "shared_wins", "fairness", "skill")
_SWITCH_TYPES: dict[type, Any] = {bool: bool, int: Integer, float: Real, str: str}
_DEFAULT_GAMES = 2000
# The class of rules of each game that this process has opened, by name, the latest last.
OPENED: dict[str, type["OutsideRules"]] = {}


class OutsideRules(RulesModel):
    """The base of each outside game's rules. `open_definition` makes the subclasses.

    Every game has the switch `players`, although it may allow only one value.
    """

    definition: ClassVar[GameDefinition]
    game: ClassVar[str]
    environment: ClassVar[str]
    observation_version: ClassVar[int] = 0
    measures: ClassVar[tuple[Measure, ...]]
    metadata: ClassVar[GameMetadata]
    # The layouts that have been read, by their switches as JSON.
    layouts: ClassVar[dict[str, Layout]]

    players: Integer
    _layout: Layout = pydantic.PrivateAttr()

    @pydantic.model_validator(mode="after")
    def _read_layout(self) -> Self:
        switches = self.to_dict()
        if (key := json.dumps(switches)) not in self.layouts:
            defaults = self.definition.settings
            # Unchanged settings are left to the game, whose default may be a tuple or an object.
            changed = {
                keyword: switches[name]
                for keyword, default in defaults.items()
                if (name := _switch_name(keyword)) in switches
                and (name == "players" or switches[name] != to_plain_data(default))
            }
            self.layouts[key] = Layout.read(self.definition, changed)
        self._layout = self.layouts[key]
        if (seats := len(self._layout.sides)) != self.players:
            raise ValueError(
                f"{self.definition.source} deals to {seats} players, not {self.players}; "
                "only a game's own setting players can change their number"
            )
        return self

    @property
    def layout(self) -> Layout:
        """The seats, moves and sizes that these switches lead to."""
        return self._layout

    @property
    def sides(self) -> tuple[int, ...]:
        """Each seat's side."""
        return self._layout.sides

    @property
    def side_count(self) -> int:
        """The number of sides."""
        return max(self.sides) + 1

    @property
    def action_count(self) -> int:
        """The number of actions, which is the length of the game's `moves`."""
        return len(self._layout.moves)

    @property
    def tally(self) -> np.dtype[np.void]:
        """The record that is kept of each game, with a field for each of `measures`."""
        return np.dtype([(measure.total, np.float64) for measure in self.measures])

    def observation_space(self) -> Box:
        """Return the space of an observation, which is flat and has no bounds."""
        return Box(-np.inf, np.inf, (self._layout.observation_size,), np.float32)

    def state_space(self) -> Box:
        """Return the space of the global state, which is every seat's observation in turn."""
        return Box(-np.inf, np.inf, (self.players * self._layout.observation_size,), np.float32)

    def roles(self) -> tuple[Role, ...]:
        """Return no roles."""
        return ()

    def why_unwinnable(self) -> None:
        """Return None, since only playing the game could tell."""

    # A game that is opened again gets a new class, and a switch may hold a list.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OutsideRules) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[str, str]:
        return self.game, json.dumps(self.to_dict(), sort_keys=True)

    def __deepcopy__(self, memo: object = None) -> Self:
        return copy.copy(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Take the game's code along, so that a worker on any machine can play it."""
        return _unpickle, (self.game, cloudpickle.dumps(self.definition), self.to_dict())


def open_definition(definition: GameDefinition) -> type[OutsideRules]:
    """Make a game's class of rules, and let this process find it by its name from here on.

    Raises:
        RulesError: If the game cannot be dealt with its default settings, or lacks a member.
    """
    layout = Layout.read(definition, definition.settings)
    fields: dict[str, Any] = {}
    for keyword, default in definition.settings.items():
        if is_reserved(keyword):
            raise RulesError(
                f"{definition.source}: the name {keyword} is taken; rename the setting"
            )
        switch_type = _SWITCH_TYPES.get(type(default), pydantic.JsonValue)
        fields[_switch_name(keyword)] = switch_type, to_plain_data(default)
    fields["players"] = Integer, len(layout.sides)
    rules_class = pydantic.create_model("Rules", __base__=OutsideRules, **fields)
    rules_class.definition = definition
    rules_class.game = rules_class.environment = definition.name
    rules_class.layouts = {}
    rules_class.measures = _measures(definition, layout)
    rules_class.metadata = GameMetadata(
        _DEFAULT_GAMES, default_rules_name="default", seats_play_in_order=layout.first_seat == 0
    )
    OPENED.pop(definition.name, None)
    OPENED[definition.name] = rules_class
    return rules_class


def is_reserved(keyword: str) -> bool:
    """Tell whether a setting cannot be a switch, since rules or runs have a member of that name."""
    name = _switch_name(keyword)
    return hasattr(OutsideRules, name) or name in (*OutsideRules.__class_vars__, "seed")


def is_plain_data(value: Any) -> bool:
    """Tell whether a setting's default could be written in a rule file, as a switch's must."""
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True


def tally_field(measure: str) -> str:
    """Name the field of the tally that holds one of a game's own measures."""
    return f"measure_{normalize_word(measure)}"


def _switch_name(keyword: str) -> str:
    return "players" if keyword == "num_players" else str(normalize_word(keyword))


def _measures(definition: GameDefinition, layout: Layout) -> tuple[Measure, ...]:
    measures = [DRAWS, FIRST_SEAT_WINS]
    for name, is_share in layout.measures.items():
        if (key := normalize_word(name)) in (*_TAKEN_MEASURES, *(each.name for each in measures)):
            raise RulesError(f"{definition.source}: the name {key} is taken; rename the measure")
        words = name.replace("_", " ")
        label = f"Games with {words}" if is_share else f"{words[0].upper()}{words[1:]} a game"
        measures.append(Measure(key, label, tally_field(name), share=is_share))
    return tuple(measures)


def _unpickle(name: str, definition: bytes, switches: dict[str, Any]) -> OutsideRules:
    rules_class = OPENED.get(name) or open_definition(cloudpickle.loads(definition))
    return rules_class.parse(switches)
