"""The base of all validated data that people write: rules, positions and configs."""

import re
import reprlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pydantic
from pydantic_core import ErrorDetails

from mutant_env.errors import InputError, RulesError, brief, unknown_key
from mutant_env.slips import AMBIGUOUS_NUMBER, character_hint, line_hint, number_hint


def _refuse_truth_values(value: Any) -> Any:
    # YAML reads "no" and "off" as False, which pydantic would take for the number 0.
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


def _refuse_dotted(value: Any) -> Any:
    text = str(value).strip() if isinstance(value, str) else ""
    if found := AMBIGUOUS_NUMBER.fullmatch(text):
        raise ValueError(f"{text} may mean {found[1]} or {found[1]}000; write one of those")
    return _refuse_truth_values(value)


def lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def plain_word(value: Any) -> Any:
    """Read "Max-Rounds" and "max rounds" as "max_rounds"."""
    return re.sub(r"[-\s]+", "_", lower_case(value)) if isinstance(value, str) else value


Whole = Annotated[int, pydantic.BeforeValidator(_refuse_dotted)]
Real = Annotated[pydantic.FiniteFloat, pydantic.BeforeValidator(_refuse_truth_values)]


class Model(pydantic.BaseModel):
    """Frozen, refuses unknown keys, and reports faults in one plain sentence each."""

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid")
    error: ClassVar[type[InputError]] = InputError

    @classmethod
    def parse(cls, data: Any) -> Self:
        try:
            # Keys go first: a model's own `__init__` would choke on one such as "self" or 1.
            return cls.model_validate(cls._known_keys(data) if isinstance(data, Mapping) else data)
        except pydantic.ValidationError as error:
            raise cls.error(explain(error)) from None
        except ValueError as error:
            raise cls.error(str(error)) from None

    @classmethod
    def respelled(cls, data: dict[str, Any]) -> dict[str, Any]:
        """A place for other ways to write keys, before those are checked."""
        return data

    @classmethod
    def with_defaults(cls, data: dict[str, Any]) -> dict[str, Any]:
        """A place for defaults that depend on other keys."""
        return data

    @pydantic.model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        return cls.with_defaults(cls._known_keys(data)) if isinstance(data, Mapping) else data

    @classmethod
    def _known_keys(cls, data: Mapping[Any, Any]) -> dict[str, Any]:
        plain = cls.respelled(plain_keys(data))
        for key in plain:
            if key not in cls.model_fields:
                raise ValueError(unknown_key(key, cls.model_fields))
        return plain


class KeywordModel(Model):
    """One that users also construct from keywords, which raises the same error as parsing."""

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except pydantic.ValidationError as error:
            raise self.error(explain(error)) from None


class RulesModel(KeywordModel):
    error: ClassVar[type[InputError]] = RulesError

    @classmethod
    def layered(cls, base: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
        """One set of switches on top of another, as flags go on a file."""
        return base | more

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Pydantic's own checks no update, and compiled code trusts the rules."""
        return self.parse({**dict(self), **update}) if update else super().model_copy(deep=deep)


def plain_keys(data: Mapping[Any, Any]) -> dict[str, Any]:
    plain = {}
    for key, value in data.items():
        name = plain_word(str(key))
        if name in plain:
            raise InputError(f"the key '{name}' appears twice")
        plain[name] = value
    return plain


def plain_data(value: Any) -> Any:
    """NumPy's values and models, at any depth, as what a rule file could hold."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, pydantic.BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {key: plain_data(each) for key, each in value.items()}
    return [*map(plain_data, value)] if isinstance(value, list | tuple) else value


def explain(error: pydantic.ValidationError) -> str:
    return explain_faults(error.errors())


def explain_faults(details: Sequence[ErrorDetails]) -> str:
    return "; ".join(_explain_one(detail) for detail in details[:5])


def _explain_one(detail: ErrorDetails) -> str:
    place = ".".join(brief(str(part), 80) for part in detail["loc"])
    if detail["type"] == "value_error":
        fault = brief(str(detail["ctx"]["error"]), 600)
    elif detail["type"] == "missing":
        fault = "is missing"
    elif detail["type"] in ("model_type", "dict_type"):
        fault = f"expected keys with values, not {reprlib.repr(detail['input'])}"
    else:
        wanted = detail["msg"].removeprefix("Input ")
        fault = f"{wanted[0].lower()}{wanted[1:]}, not {reprlib.repr(detail['input'])}"
    if slip := _slip_behind(detail):
        fault += f"; {slip}"
    return f"{place}: {fault}" if place else fault


def _slip_behind(detail: ErrorDetails) -> str | None:
    kind, given = detail["type"], detail["input"]
    if kind == "int_from_float" and given > 1:
        return number_hint(f"{given:.3f}")  # 2.500 has lost its zeros by now.
    if kind.startswith(("int_", "float_")) and isinstance(given, str | list):
        return number_hint(str(given))  # In a flag, 0,5 has become a list.
    if not isinstance(given, str):
        return None
    return line_hint(given) if kind in ("model_type", "dict_type") else character_hint(given)
