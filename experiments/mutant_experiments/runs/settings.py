"""What a run was asked to do, and whether a stored run was asked the same."""

from typing import Any

from mutant_env.parsing.model import Model


class Settings(Model):
    def resolved(self) -> dict[str, Any]:
        """Every key with its value, defaults included, for run.json."""
        return self.model_dump(mode="json", by_alias=True)

    def editable(self) -> dict[str, Any]:
        """For config.yaml: without what only follows from other keys, so that it can be edited."""
        return self.resolved()

    def difference_from(self, stored: dict[str, Any]) -> str | None:
        """Parsing fills in the defaults of keys that are newer than the stored run."""
        return _first_difference(self.parse(stored).resolved(), self.resolved(), "")


def _first_difference(old: Any, new: Any, place: str) -> str | None:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return None if old == new else f"{place} was {old!r:.200}, and is now {new!r:.200}"
    # Variants and settings are numbered in their order.
    if old.keys() == new.keys() and list(old) != list(new) and not place.endswith("rules"):
        return f"{place} had the order {list(old)}, and now has {list(new)}"
    keys = old | new
    found = (_first_difference(old.get(k), new.get(k), f"{place}.{k}".lstrip(".")) for k in keys)
    return next(filter(None, found), None)
