"""Rule files: one set of rules, and for a study a sweep over switches or named variants."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from mutant_env import InputError, games
from mutant_env.errors import option, shorten
from mutant_env.parsing.error_messages import ErrorCollector
from mutant_env.parsing.model import lower_case, normalize_keys, to_plain_data
from mutant_env.parsing.typo_hints import line_hint, unknown_key_message
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, printed_rules, switches_text
from mutant_experiments.config.assignments import as_values, read_assignments
from mutant_experiments.config.configs import Config
from mutant_experiments.config.loading import read_config_data
from mutant_experiments.config.switches import check_switches
from mutant_experiments.config.targets import ANY, Targets, as_movable
from mutant_experiments.runs.settings import Settings

MAX_VARIANTS = 200
# As a baseline, the game's own rules.
_UNCHANGED = ("printed", "printed rules", "default", "")
_RULE_SECTIONS = ("game", "rules", "sweep", "variants")
# What a run's config.yaml and a training config hold besides rules.
_OTHER_SECTIONS = {*Config.model_fields, "balance", "explain", "referee"} - {"game", "rules"}


@dataclass(frozen=True)
class Variant:
    name: str
    rules: GameRules
    # Its value on each axis of a sweep.
    point: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_rules(cls, rules: GameRules) -> Self:
        return cls(switches_text(changed_switches(rules)), rules)


def layered_rules(game: str, *layers: Mapping[str, Any]) -> GameRules:
    return check_winnable(games.parse_rules(game, games.merge_switches(game, *layers)))


def check_winnable(rules: GameRules) -> GameRules:
    if reason := rules.why_unwinnable():
        raise InputError(f"these rules can never be won: {reason}")
    return rules


def _as_name(name: Any) -> Any:
    return name if isinstance(name, Mapping | list) else str(name)


def _as_switches(switches: Any) -> Any:
    return (
        normalize_keys(to_plain_data(switches)) if isinstance(switches, Mapping) else switches or {}
    )


def _as_sweep(sweep: Any) -> Any:
    if not isinstance(sweep, Mapping):
        return sweep
    return {key: as_values(values) for key, values in normalize_keys(sweep).items()}


def _as_baseline(baseline: Any) -> Any:
    if not isinstance(baseline, str):
        return _as_switches(baseline)
    if lower_case(baseline) not in _UNCHANGED:
        raise ValueError(f"give switches, or the word printed, not '{shorten(baseline, 80)}'")
    return {}


def _as_variants(variants: Any) -> Any:
    if not isinstance(variants, Mapping):
        return variants
    return {str(name): _as_switches(switches) for name, switches in variants.items()}


class RuleFile(Settings):
    """A rule file. Its switches stand at the top, or under `rules`."""

    game: Annotated[str, BeforeValidator(lower_case)] = games.DEFAULT_GAME
    name: Annotated[str, BeforeValidator(_as_name), Field(max_length=200)] = ""
    rules: Annotated[dict[str, Any], BeforeValidator(_as_switches)] = Field(default={})
    sweep: Annotated[
        dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(_as_sweep)
    ] = Field(default={})
    variants: Annotated[dict[str, dict[str, Any]], BeforeValidator(_as_variants)] = Field(
        default={}
    )
    targets: Targets = Targets()
    # For a fix: each switch that may move, with its values. None lets all move.
    may_change: Annotated[dict[str, list[Any]] | None, BeforeValidator(as_movable)] = None
    # The edition to compare with, as changes to the game's own rules for the same table.
    baseline: Annotated[dict[str, Any], BeforeValidator(_as_baseline)] | None = None

    @classmethod
    def read(cls, file: str | Path | None, game: str | None = None) -> Self:
        """Read a rule file, or give the game's own rules for None.

        Raises:
            InputError: With a line for each mistake in the file.
        """
        data, mistakes = {} if file is None else read_config_data(Path(file)), ErrorCollector()
        with mistakes.collect(str(file or "")):
            if data is None:
                raise InputError("the file is empty")
            if not isinstance(data, Mapping):
                fault = f"it must hold lines like 'players: 4', not '{shorten(str(data), 80)}'"
                raise InputError("; ".join(filter(None, [fault, line_hint(str(data))])))
            data = normalize_keys(data)
            if game and lower_case(data.get("game") or game) != lower_case(game):
                raise InputError(f"its rules are for {data['game']}, not for {game}")
            # A run's own config.yaml has a null for every key that was left out.
            if data.get("may_change", ANY) is None and not data.keys() & _OTHER_SECTIONS:
                fault = f"may_change names no switch; name some, or write '{ANY}' for all"
                mistakes.add(fault, str(file))
            edition = data.get("baseline")
            if file and isinstance(edition, str) and lower_case(edition) not in _UNCHANGED:
                del data["baseline"]
                with mistakes.collect(f"{file}: baseline"):
                    data["baseline"] = cls._edition(Path(file).parent / edition)
            plan = cls.from_dict(data | ({"game": game} if game else {}))
        mistakes.raise_if_any()
        return plan

    @classmethod
    def _edition(cls, file: Path) -> dict[str, Any]:
        """The switches of a baseline's file. Its own baseline is not followed."""
        if not isinstance(data := read_config_data(file), Mapping):
            raise InputError(f"{file} must hold lines like 'players: 4'")
        return cls.from_dict(normalize_keys(data) | {"baseline": None}).rules

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Validate the content of a rule file.

        Raises:
            InputError: With a line for each mistake.
        """
        data, mistakes = normalize_keys(to_plain_data(data)), ErrorCollector()
        if "seed" in data and not data.keys() & {"training", "tournament", "balance", "explain"}:
            mistakes.add(f"a seed is no rule; give it as {option('seed', 'N')}")
        data = {key: value for key, value in data.items() if key not in _OTHER_SECTIONS}
        own = {key: data.pop(key) for key in cls.model_fields if key in data}
        own = {key: value for key, value in own.items() if value is not None}
        valid = cls._valid_part(own, mistakes)
        with mistakes.collect():
            plan = cls.parse(valid)
            plan._check_switches(data)
            plan = plan.model_copy(update={"rules": plan.rules | data})
            # Flags may yet settle switches that conflict, so only a refused file is told of those.
            if mistakes.lines and all(own.get(key) == valid.get(key) for key in _RULE_SECTIONS):
                plan.expand()
        mistakes.raise_if_any()
        return plan

    @classmethod
    def _valid_part(cls, sections: Mapping[str, Any], mistakes: ErrorCollector) -> dict[str, Any]:
        """Leave out what is malformed, so that the switches in the rest can still be checked."""
        valid: dict[str, Any] = {}
        for key, section in sections.items():
            if key in ("sweep", "variants", "may_change") and isinstance(section, Mapping):
                valid[key] = {}
                for name, entry in section.items():
                    with mistakes.collect():
                        cls.check_key(key, {name: entry})
                        valid[key][name] = entry
            else:
                with mistakes.collect():
                    cls.check_key(key, section)
                    valid[key] = section
        return valid

    def _check_switches(self, top_level: Mapping[str, Any]) -> None:
        """Refuse each switch that is wrong by itself, wherever in the file it stands."""
        mistakes = ErrorCollector()
        known = [*games.parse_rules(self.game, {}).to_dict(), *type(self).model_fields]
        for key, value in top_level.items():
            with mistakes.collect():
                games.refuse_other_games_keys(self.game, {key: value})
                if key in Targets.model_fields:
                    raise InputError(f"'{key}' is a target; indent it under a line 'targets:'")
                if key.partition(".")[0] not in known:
                    raise InputError(unknown_key_message(key, known))
                if key in self.rules:
                    raise InputError(f"the key '{key}' appears twice, also under rules")
                check_switches(self.game, {key: value})
        places = {"rules": self.rules, "baseline": self.baseline or {}}
        places |= {f"variants.{name}": switches for name, switches in self.variants.items()}
        for place, switches in places.items():
            with mistakes.collect(place):
                check_switches(self.game, switches)
        for place, choices in {"sweep": self.sweep, "may_change": self.may_change or {}}.items():
            for key, values in choices.items():
                if not values and key.partition(".")[0] not in known:
                    mistakes.add(unknown_key_message(key, known), place)
                for value in values[:MAX_VARIANTS]:
                    with mistakes.collect(place):
                        check_switches(self.game, {key: value})
        mistakes.raise_if_any()

    def with_overrides(
        self, rules: Mapping[str, Any], sweep: Mapping[str, Any] | None = None
    ) -> Self:
        if not isinstance(sweep, Mapping | None):
            raise InputError(f"a sweep is like {{'players': [2, 3]}}, not {sweep!r:.80}")
        if both := normalize_keys(rules).keys() & normalize_keys(sweep or {}).keys():
            raise InputError(f"{min(both)} is both set and swept; give it only once")
        more = {"rules": games.merge_switches(self.game, self.rules, rules)}
        swept = {
            key: values for key, values in self.sweep.items() if key not in normalize_keys(rules)
        }
        return self.parse(self.model_dump() | more | {"sweep": swept | _as_sweep(sweep or {})})

    @property
    def has_variants(self) -> bool:
        return bool(self.sweep or self.variants)

    def baseline_for(self, rules: GameRules) -> GameRules:
        """The edition that `rules` are compared with; without one, the game's own rules."""
        table = changed_switches(printed_rules(rules))
        try:
            found = layered_rules(self.game, table, self.baseline or {})
        except InputError as error:
            raise InputError(f"baseline: {error}") from None
        if found.sides != rules.sides:
            raise InputError("baseline: it has other players or teams than the rules under study")
        return found

    def expand(self) -> tuple[list[Variant], dict[str, str]]:
        """The variants, and why each combination that cannot be played is left out."""
        if not self.has_variants:
            variant = Variant.from_rules(layered_rules(self.game, self.rules))
            return [Variant(self.name or variant.name, variant.rules)], {}
        axes = {key: _distinct(values) for key, values in self.sweep.items()}
        count = math.prod(map(len, axes.values())) * max(len(self.variants), 1)
        if count > MAX_VARIANTS:
            raise InputError(f"that is {count:,} variants, and the limit is {MAX_VARIANTS}")
        variants, refused = [], {}
        for label, switches in (self.variants or {"": {}}).items():
            for values in itertools.product(*axes.values()):
                swept = dict(zip(axes, values, strict=True))
                name = ", ".join(filter(None, [label, switches_text(swept)])) or "unnamed"
                point = ({"variant": label} if self.variants else {}) | swept
                try:
                    rules = layered_rules(self.game, self.rules, switches, swept)
                    variants.append(Variant(name, rules, point))
                except InputError as error:
                    refused[name] = point, str(error)
        mistakes, reasons = ErrorCollector(), set()
        for name, (point, reason) in refused.items():
            # A value that fits no combination at all is a mistake, not a gap in the grid.
            fits_none = any(all(v.point[key] != point[key] for v in variants) for key in point)
            if fits_none and reason not in reasons:
                reasons.add(reason)
                mistakes.add(reason, f"with {name}")
        mistakes.raise_if_any()
        return variants, {name: why.replace("\n", "; ") for name, (_, why) in refused.items()}


def read_rule_file(
    file: Path | None, assignments: Sequence[str], game: str | None = None
) -> RuleFile:
    """One set of rules: from a rule file or a config's `rules`, then from KEY=VALUE texts."""
    plan = RuleFile.read(file, game)
    if plan.has_variants:
        raise InputError(f"{file} has a sweep or variants, which only mutant balance takes")
    return plan.with_overrides(read_assignments(assignments))


def _distinct(values: list[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())
