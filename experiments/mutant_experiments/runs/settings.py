"""What a run was asked to do, and whether a stored run was asked the same."""

from typing import Any

from mutant_env.parsing.model import Model


class Settings(Model):
    """The base class of a run's settings, which are stored and compared on resuming."""

    def resolved(self) -> dict[str, Any]:
        """Return every key with its value, defaults included, as run.json holds them.

        Returns:
            Nested dicts of plain data.
        """
        return self.model_dump(mode="json", by_alias=True)

    def editable(self) -> dict[str, Any]:
        """Return the settings for config.yaml, without values that follow from other keys."""
        return self.resolved()

    def difference_from(self, stored: dict[str, Any]) -> str | None:
        """Describe the first difference from a stored run's settings, or return None.

        The stored settings are parsed first, which fills in the defaults of newer keys.
        """
        return _first_difference(self.parse(stored).resolved(), self.resolved(), "")


def _are_lists_of_mappings(*values: Any) -> bool:
    return all(
        isinstance(value, list) and value and all(isinstance(entry, dict) for entry in value)
        for value in values
    )


def _first_difference(old: Any, new: Any, key_path: str) -> str | None:
    if _are_lists_of_mappings(old, new):
        # Written out whole, two long lists of effects or heroes could look the same.
        old, new = (dict(enumerate(entries, start=1)) for entries in (old, new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return None if old == new else f"{key_path} was {old!r:.200}, and is now {new!r:.200}"
    # Variants and settings are numbered in their order.
    if old.keys() == new.keys() and list(old) != list(new) and not key_path.endswith("rules"):
        return f"{key_path} had the order {list(old)}, and now has {list(new)}"
    for key in old | new:
        difference = _first_difference(old.get(key), new.get(key), f"{key_path}.{key}".lstrip("."))
        if difference:
            return difference
    return None
