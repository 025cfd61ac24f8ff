"""A hero as it is created: its name, attributes and tagged skills (W2, W3)."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field

from mutant_env.errors import shorten, suggest
from mutant_env.parsing.error_messages import ErrorCollector
from mutant_env.parsing.model import Integer, RulesModel, normalize_keys, normalize_word
from mutant_env.wasteland.constants import ATTRIBUTES, MAX_ATTRIBUTE, SKILLS

ATTRIBUTE_POINTS, TAG_COUNT = 40, 3


def one_of(noun: str, choices: Iterable[str]) -> Any:
    """Return a validator for `Annotated[str, ...]` that takes one of `choices`, in any case."""

    def check(word: str) -> str:
        if (plain := normalize_word(word)) not in choices:
            raise ValueError(f"unknown {noun} '{shorten(word, 80)}'; {suggest(word, choices)}")
        return str(plain)

    return AfterValidator(check)


def _split_words(value: Any) -> Any:
    return re.split(r"[,\s]+", value.strip()) if isinstance(value, str) else value


def _in_special_order(values: Any) -> Any:
    """Read {S: 5, P: 6, ...}, or the same with whole names, as [5, 6, ...]."""
    values = _split_words(values)
    if isinstance(values, Mapping):
        named = normalize_keys(values)
        ordered = [named.get(name, named.get(name[0])) for name in ATTRIBUTES]
        if None in ordered or len(named) != len(ATTRIBUTES):
            raise ValueError(f"give one value for each of {', '.join(ATTRIBUTES)}")
        return ordered
    if isinstance(values, list | tuple) and len(values) != len(ATTRIBUTES):
        raise ValueError(f"give seven values, for S P E C I A L, not {len(values)}")
    return values


Skill = Annotated[str, one_of("skill", SKILLS)]


class Build(RulesModel):
    """A Wasteland hero as it is created, for the `heroes` of the rules.

    Args:
        name: One line of up to 40 characters.
        special: Strength, Perception, Endurance, Charisma, Intelligence, Agility and Luck, as a
            list, or a dict by their names or initials. Each is from 1 to 10, and they add up to 40.
        tags: Three different skills, each of which starts one higher.

    Raises:
        RulesError: If the hero breaks these rules, with a line for each mistake.

    Example:
        >>> sniper = Build(name="Sniper", special=[5, 10, 4, 2, 5, 6, 8], tags="melee sneak traps")
        >>> sniper.attributes["perception"], sniper.skills["melee"]
        (10, 3)
    """

    name: Annotated[str, Field(min_length=1, max_length=40)]
    special: Annotated[
        tuple[Annotated[Integer, Field(ge=1, le=MAX_ATTRIBUTE)], ...],
        BeforeValidator(_in_special_order),
    ]
    tags: Annotated[tuple[Skill, ...], BeforeValidator(_split_words)]

    if TYPE_CHECKING:
        # Else a checker would refuse the other spellings that the fields take.
        def __init__(self, /, **fields: Any) -> None: ...

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        errors = ErrorCollector()
        # Emoji and some scripts need the two joiners, which Python does not call printable.
        visible = re.sub(r"[\u200c\u200d]", "", self.name)
        if not visible.isprintable() or not visible.strip():
            raise ValueError(f"a hero's name must be one line of text, not {self.name!r:.80}")
        if sum(self.special) != ATTRIBUTE_POINTS:
            errors.add(
                f"{self.name} has {sum(self.special)} points in special, "
                f"and needs exactly {ATTRIBUTE_POINTS}"
            )
        if len(self.tags) != TAG_COUNT or len(set(self.tags)) != TAG_COUNT:
            errors.add(f"{self.name} needs three different tags, not {list(self.tags)}")
        errors.raise_if_any()
        return self

    @property
    def attributes(self) -> dict[str, int]:
        """The values of `special`, by name."""
        return dict(zip(ATTRIBUTES, self.special, strict=True))

    @property
    def skills(self) -> dict[str, int]:
        """Each skill at the start: half of its attribute, and one more for a tag."""
        attributes = self.attributes
        return {
            skill: attributes[attribute] // 2 + (skill in self.tags)
            for skill, attribute in SKILLS.items()
        }
