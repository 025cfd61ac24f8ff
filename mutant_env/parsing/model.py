"""The base of all validated data that people write: rules, positions and configs."""

import inspect
import re
from collections.abc import Mapping
from types import FunctionType
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
import pydantic

from mutant_env.errors import InputError, RulesError, shorten
from mutant_env.parsing.error_messages import UnknownKey, format_validation_errors
from mutant_env.parsing.typo_hints import AMBIGUOUS_NUMBER, unknown_key_message

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass as _ModelType
else:
    _ModelType = type(pydantic.BaseModel)  # Pydantic does not export its metaclass.


def _refuse_truth_values(value: Any) -> Any:
    # YAML reads "no" and "off" as False, which pydantic would take for the number 0.
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


def _refuse_ambiguous_count(value: Any) -> Any:
    if isinstance(value, str) and (match := AMBIGUOUS_NUMBER.fullmatch(value.strip())):
        raise ValueError(f"{match[0]} may mean {match[1]} or {match[1]}000; write one of those")
    return _refuse_truth_values(value)


def lower_case(value: Any) -> Any:
    """Strip text and put it in lower case. Any other value stays as it is."""
    return value.strip().lower() if isinstance(value, str) else value


def normalize_word(value: Any) -> Any:
    """Read "Max-Rounds" and "max rounds" as "max_rounds"."""
    return re.sub(r"[-\s]+", "_", lower_case(value)) if isinstance(value, str) else value


# The types of fields for numbers. Unlike `int` and `float`, they refuse true and false.
Integer = Annotated[int, pydantic.BeforeValidator(_refuse_ambiguous_count)]
Real = Annotated[pydantic.FiniteFloat, pydantic.BeforeValidator(_refuse_truth_values)]


class Model(pydantic.BaseModel):
    """A frozen model that refuses unknown keys, and reports all its mistakes, one a line."""

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid")
    error: ClassVar[type[InputError]] = InputError

    @classmethod
    def parse(cls, data: Any) -> Self:
        """Validate plain data, whose keys may be in any letter case.

        Raises:
            InputError: The class's `error`, with a line for each mistake.
        """
        try:
            # A model's own `__init__` would choke on a key that is not text.
            return cls.model_validate(normalize_keys(data) if isinstance(data, Mapping) else data)
        except pydantic.ValidationError as error:
            raise cls.error(format_validation_errors(error.errors())) from None
        except ValueError as error:
            raise cls.error(str(error)) from None

    @classmethod
    def check_key(cls, key: str, value: Any) -> None:
        """Refuse a key or a value that is wrong whatever the other keys hold.

        Raises:
            InputError: The class's `error`, with a line for each mistake.
        """
        try:
            data = cls.resolve_aliases(normalize_keys({key: value}))
            # Past a subclass's `__init__`, which would turn the details into one text.
            pydantic.BaseModel.__init__(cls.__new__(cls), **data)
        except pydantic.ValidationError as error:
            # An error with no place comes from a check of several keys together.
            key_errors = [
                detail for detail in error.errors() if detail["loc"] and detail["loc"][0] in data
            ]
            if key_errors:
                raise cls.error(format_validation_errors(key_errors)) from None
        except ValueError as error:
            raise cls.error(str(error)) from None

    @classmethod
    def resolve_aliases(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Rewrite other spellings of keys before they are checked. Subclasses override this."""
        return data

    @classmethod
    def with_defaults(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Add the defaults that depend on other keys. Subclasses override this."""
        return data

    @pydantic.model_validator(mode="before")
    @classmethod
    def _prepare_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        normalized = cls.resolve_aliases(normalize_keys(data))
        known_keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in normalized:
            if key not in known_keys:
                normalized[key] = UnknownKey(unknown_key_message(key, known_keys))
        return cls.with_defaults(normalized)


class KeywordModel(Model):
    """A model that users also construct from keywords, which raises the same error as `parse`."""

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except pydantic.ValidationError as error:
            raise self.error(format_validation_errors(error.errors())) from None


class _PlainHelp(_ModelType):
    """Keeps pydantic's members and our parsing hooks out of `dir` and `help` of a class."""

    def __dir__(self) -> list[str]:
        return [
            name
            for name in set(super().__dir__()) - set(dir(pydantic.BaseModel))
            if not name.startswith("_")
            and isinstance(inspect.getattr_static(self, name), FunctionType | property)
        ]


class RulesModel(KeywordModel, metaclass=_PlainHelp):
    """The base of each game's rules, and of their parts."""

    error: ClassVar[type[InputError]] = RulesError

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """Show only names and defaults in the signature. The annotations hold validators."""
        parameters = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=inspect.Parameter.empty if field.is_required() else field.default,
            )
            for name, field in cls.model_fields.items()
        ]
        cls.__signature__ = inspect.Signature(parameters)

    @classmethod
    def merge_switches(cls, base: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
        """Put one set of switches on top of another, as flags go on a file."""
        return base | more

    def __setstate__(self, state: dict[Any, Any]) -> None:
        # Rules that an earlier release pickled take the defaults of the switches added since.
        defaults = {name: field.default for name, field in type(self).model_fields.items()}
        super().__setstate__(state | {"__dict__": defaults | state["__dict__"]})

    def to_dict(self) -> dict[str, Any]:
        """Return every field as plain data, which the constructor and a rule file take."""
        return self.model_dump(mode="json")

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Return a copy with the fields in `update` changed, checked like new rules."""
        # Pydantic's own checks no update, and compiled code trusts the rules.
        return self.parse({**dict(self), **update}) if update else super().model_copy(deep=deep)


def normalize_keys(data: Mapping[Any, Any]) -> dict[str, Any]:
    """Normalize each key with `normalize_word`.

    Raises:
        InputError: If two keys are then the same.
    """
    normalized = {}
    for key, value in data.items():
        name = normalize_word(str(key))
        if name in normalized:
            raise InputError(f"the key '{shorten(name, 80)}' appears twice")
        normalized[name] = value
    return normalized


def to_plain_data(value: Any) -> Any:
    """Convert NumPy's values and models, at any depth, to what a rule file could hold."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, pydantic.BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {key: to_plain_data(item) for key, item in value.items()}
    return [*map(to_plain_data, value)] if isinstance(value, list | tuple) else value
