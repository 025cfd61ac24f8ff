"""Loading a user's learner from its file, and checking the settings that it will get."""

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from mutant_env import InputError
from mutant_env.errors import suggest
from mutant_env.file_digests import code_digest
from mutant_env.parsing.model import normalize_word
from mutant_env.user_code import run_file

# The arguments that come before the settings, in this order.
_FIXED_ARGUMENTS = ("rules", "seed", "steps", "report")
_SIGNATURE = f"train({', '.join(_FIXED_ARGUMENTS)}, **settings)"


@dataclass(frozen=True)
class LearnerFile:
    """A learner whose file has been run, so that a worker on any machine can call it.

    Attributes:
        path: The file, as the config names it.
        train: Its function `train`.
        source: The file's content.
        digest: A hash of the file and of the user's modules that it imports.
    """

    path: Path
    train: Callable[..., Any]
    source: bytes = field(repr=False)
    digest: str

    @classmethod
    def load(cls, name: str) -> Self:
        """Run a learner's file, or raise `InputError` if that fails or defines no `train`."""
        path = Path(os.path.expanduser(name))  # noqa: PTH111
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for too long a name)
            raise InputError(f"there is no learner at {path!s:.200}: no such file")
        source, digest = path.read_bytes(), code_digest(path)
        train = getattr(run_file(path), "train", None)
        if not callable(train):
            raise InputError(f"{path} is no learner, since it does not define {_SIGNATURE}")
        return cls(path, train, source, digest)

    def keywords(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Return the settings as keyword arguments, spelt as the function's parameters are.

        Raises:
            InputError: If the function does not take one of them, or needs another.
        """
        signature = inspect.signature(self.train)
        try:
            fixed = signature.bind_partial(*_FIXED_ARGUMENTS).arguments
        except TypeError:
            raise InputError(
                f"{self.path} must define {_SIGNATURE}, not train{signature!s:.200}"
            ) from None
        parameters = signature.parameters.values()
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
        named = {
            parameter.name: parameter
            for parameter in parameters
            if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            and parameter.name not in fixed
        }
        spellings = {normalize_word(name): name for name in named}
        keywords = {}
        for key, value in settings.items():
            name = key if key in named else spellings.get(normalize_word(key), key)
            if name in _FIXED_ARGUMENTS or name in fixed:
                raise InputError(f"'{key}' cannot be a setting, since train already gets it")
            if name not in named and not takes_any:
                hint = suggest(key, named) if named else "it takes none"
                raise InputError(f"{self.path} has no setting '{key:.80}'; {hint}")
            keywords[name] = value
        for name, parameter in named.items():
            if parameter.default is parameter.empty and name not in keywords:
                raise InputError(f"{self.path} needs a value for the setting '{name}'")
        return keywords
