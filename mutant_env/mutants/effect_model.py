"""An effect as a designer writes it, and its checks. effects.py plays it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

import pydantic
from pydantic import BeforeValidator, Field

from mutant_env.errors import suggest
from mutant_env.mutants import effect_words
from mutant_env.mutants.card_kinds import parse_kinds
from mutant_env.mutants.constants import CARD_LETTERS
from mutant_env.parsing.error_messages import ErrorCollector, quote_value
from mutant_env.parsing.model import Integer, RulesModel, normalize_word

MAX_NAME_LENGTH = 60
# Control codes, halves of a character and line breaks: a name must fit in one line of a log.
_UNPRINTABLE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")


def _word_validator(choices: Sequence[str]) -> BeforeValidator:
    """Validate one of these words in any letter case, and suggest the nearest for another."""

    def validate(value: Any) -> str:
        word = normalize_word(value)
        if not isinstance(word, str):
            raise ValueError(f"write one of {', '.join(choices)}, not {quote_value(value)}")
        if word not in choices:
            raise ValueError(f"unknown value {quote_value(value)}; {suggest(word, choices)}")
        return word

    return BeforeValidator(validate)


def _parse_name(name: Any) -> Any:
    if not isinstance(name, str):
        return name
    name = " ".join(name.split())
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"takes at most {MAX_NAME_LENGTH} characters, not {len(name)}")
    if any(unicodedata.category(letter) in _UNPRINTABLE_CATEGORIES for letter in name):
        raise ValueError(f"{quote_value(name)} holds a character that cannot be printed")
    return name or None


def _parse_seats(seats: Any) -> Any:
    """Read 1 as [1], and "0, 2" as [0, 2]."""
    if isinstance(seats, str):
        if not re.fullmatch(r"[0-9,\s]*", seats):
            raise ValueError(f"write a list of seats, such as [0, 1], not {quote_value(seats)}")
        seats = seats.replace(",", " ").split()
    listed = (
        list(seats) if isinstance(seats, Iterable) and not isinstance(seats, Mapping) else [seats]
    )
    if not listed:
        raise ValueError("name at least one seat, or leave the key out")
    return listed


def _parse_some_kinds(value: Any) -> str:
    if kinds := parse_kinds(value):
        return kinds
    raise ValueError("name at least one kind of card, or leave the key out")


_Seats = Annotated[
    tuple[Annotated[Integer, Field(ge=0)], ...],
    BeforeValidator(_parse_seats),
    pydantic.AfterValidator(lambda seats: tuple(sorted(set(seats)))),
]
_Kinds = Annotated[str, BeforeValidator(_parse_some_kinds)]


class Effect(RulesModel):
    """One rule of an edition: when something happens, do something. It is frozen and validated.

    `Rules(effects=[...])` takes these, or dicts with the same keys. docs/editions.md has the rules.

    Args:
        name: What the log and the rule sheet call it.
        when: The event: "turn_starts", "wall_laid", "load", "mix", "wall_falls", "wall_holds",
            "patch" or "make". Each has a player, and most have another seat.
        seats: Only if the event's player is one of these seats.
        if_: Only if the player's side is "behind" some other, or "ahead" of all others, in the
            part of its goal that it has made. In a file or a dict, the key is `if`.
        card: For "wall_falls" and "wall_holds": only if the attacker's card is one of these kinds.
        wall: For "wall_falls" and "wall_holds": only if the wall is one of these kinds.
        who: The seats that it is done to: "player", "other", "rivals" or "everyone". Left out,
            "other" for a theft and else "player". It is None for "lose_card" and "skip".
        do: The action: "draw", "discard", "steal_card", "steal_fev", "spill", "build", "reveal",
            "score", "lose_mutant", "lose_card" or "skip".
        count: How many cards, walls or mutants, from 1 to 9. Left out, 1. It is None for
            "lose_card" and "skip".
        phase: For "skip": "place", "mix", "push" or "make".

    Raises:
        RulesError: If a key or a value is unknown, or the keys do not fit together.

    Example:
        >>> loot = Effect(name="Loot", when="wall_falls", do="steal_fev")
        >>> loot.who, loot.count
        ('other', 1)
    """

    name: Annotated[str | None, BeforeValidator(_parse_name)] = None
    when: Annotated[str, _word_validator(effect_words.WHEN_NAMES)]
    seats: _Seats | None = None
    if_: Annotated[str, _word_validator(effect_words.IF_NAMES)] | None = Field(None, alias="if")
    card: _Kinds | None = None
    wall: _Kinds | None = None
    who: Annotated[str, _word_validator(effect_words.WHO_NAMES)] | None = None
    do: Annotated[str, _word_validator(effect_words.DO_NAMES)]
    count: Annotated[Integer, Field(ge=1, le=effect_words.MAX_EFFECT_COUNT)] | None = None
    phase: Annotated[str, _word_validator(effect_words.SKIPPABLE_PHASES)] | None = None

    if TYPE_CHECKING:
        # Else a checker would refuse the other spellings that the fields take.
        def __init__(self, /, **keys: Any) -> None: ...

    @classmethod
    def resolve_aliases(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Read `if_` as `if`, which Python does not allow as a keyword."""
        if "if_" in data and "if" in data:
            raise ValueError("the key 'if' appears twice")
        return {"if" if key == "if_" else key: value for key, value in data.items()}

    @classmethod
    def with_defaults(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Fill in `who` and `count`, and drop conditions that every card meets."""
        # A key without a value counts as left out.
        given = {key: value for key, value in data.items() if value is not None}
        if normalize_word(given.get("when")) in effect_words.EVENTS_WITH_CARDS:
            given = {
                key: value
                for key, value in given.items()
                if key not in ("card", "wall") or not _names_every_kind(value)
            }
        return _defaults_for(normalize_word(given.get("do"))) | given

    @pydantic.model_validator(mode="after")
    def _refuse_keys_that_clash(self) -> Self:
        mistakes = ErrorCollector()
        if self.do in effect_words.ACTIONS_WITHOUT_WHO:
            for key in ("who", "count"):
                if getattr(self, key) is not None:
                    mistakes.add(f"{self.do} takes no {key}; leave it out")
        elif self.who == "other" and self.when in effect_words.EVENTS_WITHOUT_OTHER:
            choices = "rivals" if self.do in effect_words.THEFTS else "player, rivals or everyone"
            mistakes.add(f"who is other, but {self.when} has no other seat; write who: {choices}")
        if self.do in effect_words.THEFTS and self.who == "player":
            mistakes.add(
                f"{self.do} cannot take from the player, who is the thief; "
                "write who: other or rivals"
            )
        for key in ("card", "wall"):
            if getattr(self, key) and self.when not in effect_words.EVENTS_WITH_CARDS:
                mistakes.add(f"{key} is only for wall_falls and wall_holds, not for {self.when}")
        if self.do == "lose_card" and self.when != "wall_falls":
            mistakes.add(f"lose_card is only for wall_falls, not for {self.when}")
        if self.do == "skip" and self.phase is None:
            mistakes.add(f"skip needs a phase: {', '.join(effect_words.SKIPPABLE_PHASES)}")
        if self.do != "skip" and self.phase is not None:
            mistakes.add(f"phase is only for skip, not for {self.do}")
        mistakes.raise_if_any()
        return self

    @pydantic.model_serializer
    def _serialize(self) -> dict[str, Any]:
        """Return the keys that are not at their defaults, as a rule file has them."""
        defaults = _defaults_for(self.do)
        return {
            key.removesuffix("_"): list(value) if isinstance(value, tuple) else value
            for key, value in self
            if value != defaults.get(key)
        }

    def __repr_args__(self) -> Iterable[tuple[str, Any]]:
        return [(key, value) for key, value in self if value is not None]


def _defaults_for(action: Any) -> dict[str, Any]:
    if action in effect_words.ACTIONS_WITHOUT_WHO:
        return {}
    return {"who": "other" if action in effect_words.THEFTS else "player", "count": 1}


def _names_every_kind(value: Any) -> bool:
    try:
        return parse_kinds(value) == CARD_LETTERS
    except ValueError:
        return False  # The field's own check will name the fault.


def _parse_effect(effect: Any) -> Effect:
    if isinstance(effect, Effect | Mapping):
        return Effect.parse(effect)
    raise ValueError(
        f"write an effect as keys with values, as in {{when: patch, do: draw}}, "
        f"not {quote_value(effect)}"
    )


def _parse_effect_list(effects: Any) -> Any:
    """Read no value as no effects, and a single effect as a list of one."""
    if effects is None:
        return ()
    if isinstance(effects, Mapping) and any(isinstance(keys, Mapping) for keys in effects.values()):
        raise ValueError(
            "write a list, with each effect's name among its keys, as in "
            "[{name: Loot, when: wall_falls, do: steal_fev}]"
        )
    if isinstance(effects, Effect | Mapping):
        return [effects]
    if not isinstance(effects, list | tuple):
        raise ValueError(
            f"write a list, as in [{{when: patch, do: draw}}], not {quote_value(effects)}"
        )
    if len(effects) > 1 and all(isinstance(keys, Mapping) and len(keys) == 1 for keys in effects):
        raise ValueError(
            "each entry has only one key; put a dash only before an effect's first line"
        )
    if len(effects) > effect_words.MAX_EFFECTS:
        raise ValueError(f"takes at most {effect_words.MAX_EFFECTS} effects, not {len(effects)}")
    return effects


# The type of the switch `effects`.
Effects = Annotated[
    tuple[Annotated[Effect, BeforeValidator(_parse_effect)], ...],
    BeforeValidator(_parse_effect_list),
]
