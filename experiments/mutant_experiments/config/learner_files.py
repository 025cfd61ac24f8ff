"""The paths of users' learners in a config."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mutant_env.parsing.model import normalize_word
from mutant_experiments.config.training import is_learner_file

# The keys that lead to a learner: in the training section, or in an experiment's grid.
_LEARNER_KEYS = (
    ("training", "learner"),
    ("experiment", "grid", "learner"),
    ("experiment", "grid", "training.learner"),
)


def with_learner_paths(config: Mapping[str, Any], change: Callable[[Path], Path]) -> dict[str, Any]:
    """Return a config's plain data with `change` applied to the path of each learner file.

    The data need not be valid. Anything else in it is passed on as it is.
    """

    def visit(value: Any, keys: tuple[Any, ...]) -> Any:
        if keys in _LEARNER_KEYS:
            return [*map(changed, value)] if isinstance(value, list) else changed(value)
        if isinstance(value, Mapping) and any(keys == path[: len(keys)] for path in _LEARNER_KEYS):
            return {key: visit(item, (*keys, normalize_word(key))) for key, item in value.items()}
        return value

    def changed(learner: Any) -> Any:
        if not is_learner_file(learner):
            return learner
        return change(Path(os.path.expanduser(learner))).as_posix()  # noqa: PTH111

    return dict(visit(config, ()))


def absolute(path: str | Path) -> Path:
    """Make a path absolute. A link is not followed, so the file keeps its name."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def short_learner_names(learners: Sequence[str]) -> dict[str, str]:
    """Return what a report calls each learner: a file's path without the folder that all share."""
    folders = [absolute(learner).parent.parts for learner in filter(is_learner_file, learners)]
    shared = len(os.path.commonprefix(folders))  # noqa: RUF071 (these are parts, and not text)
    return {
        learner: "/".join(absolute(learner).parts[shared:]) if is_learner_file(learner) else learner
        for learner in learners
    }
