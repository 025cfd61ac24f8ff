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
from mutant_env.switches import changed_switches, default_rules_for_table, switches_text
from mutant_experiments.config.assignments import as_values, read_assignments
from mutant_experiments.config.configs import Config
from mutant_experiments.config.loading import read_config_data
from mutant_experiments.config.switches import check_switches
from mutant_experiments.config.targets import ANY, Targets, parse_may_change
from mutant_experiments.runs.settings import Settings

MAX_VARIANTS = 200
# The values of `baseline` that stand for the game's default rules.
_DEFAULT_RULES_NAMES = ("printed", "printed rules", "default", "")
_RULE_SECTIONS = ("game", "rules", "sweep", "variants")
# What a run's config.yaml and a training config hold besides rules.
_OTHER_SECTIONS = {*Config.model_fields, "balance", "explain", "referee"} - {"game", "rules"}


@dataclass(frozen=True)
class Variant:
    """One named set of rules in a study.

    Attributes:
        name: What reports call it.
        rules: Its complete rules.
        point: Its value on each axis of a sweep.
    """

    name: str
    rules: GameRules
    point: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_rules(cls, rules: GameRules) -> Self:
        """Create a variant that is named after the switches that differ from the defaults."""
        return cls(switches_text(changed_switches(rules)), rules)


def layered_rules(game: str, *layers: Mapping[str, Any]) -> GameRules:
    """Build winnable rules from layers of switches, where later layers override earlier ones."""
    return check_winnable(games.parse_rules(game, games.merge_switches(game, *layers)))


def check_winnable(rules: GameRules) -> GameRules:
    """Return the rules, or raise `InputError` if no game under them can be won."""
    if reason := rules.why_unwinnable():
        raise InputError(f"these rules can never be won: {reason}")
    return rules


def _as_name(name: Any) -> Any:
    return name if isinstance(name, Mapping | list) else str(name)


def _as_switches(switches: Any) -> Any:
    if isinstance(switches, Mapping):
        return normalize_keys(to_plain_data(switches))
    return switches or {}


def _as_sweep(sweep: Any) -> Any:
    if not isinstance(sweep, Mapping):
        return sweep
    return {key: as_values(values) for key, values in normalize_keys(sweep).items()}


def _as_baseline(baseline: Any) -> Any:
    if not isinstance(baseline, str):
        return _as_switches(baseline)
    if lower_case(baseline) not in _DEFAULT_RULES_NAMES:
        raise ValueError(f"give switches, or the word printed, not '{shorten(baseline, 80)}'")
    return {}


def _as_variants(variants: Any) -> Any:
    if not isinstance(variants, Mapping):
        return variants
    return {str(name): _as_switches(switches) for name, switches in variants.items()}


class RuleFile(Settings):
    """The content of a rule file. In the file, switches stand at the top or under `rules`.

    Attributes:
        game: The game's name.
        name: What reports call these rules.
        rules: The switches that differ from the game's defaults.
        sweep: The values to try for each switch. Every combination is a variant.
        variants: Named sets of switches, each of which goes on top of `rules`.
        targets: The limits that balanced rules must meet.
        may_change: The switches that a fix may change, with their values. None allows all.
        baseline: The rules to compare with, as changes to the game's defaults for the same table.
    """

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
    may_change: Annotated[dict[str, list[Any]] | None, BeforeValidator(parse_may_change)] = None
    baseline: Annotated[dict[str, Any], BeforeValidator(_as_baseline)] | None = None

    @classmethod
    def read(cls, file: str | Path | None, game: str | None = None) -> Self:
        """Read a rule file, or give the game's own rules for None.

        Raises:
            InputError: With a line for each mistake in the file.
        """
        data = {} if file is None else read_config_data(Path(file))
        errors = ErrorCollector()
        with errors.collect(str(file or "")):
            if data is None:
                raise InputError("the file is empty")
            if not isinstance(data, Mapping):
                message = f"it must hold lines like 'players: 4', not '{shorten(str(data), 80)}'"
                raise InputError("; ".join(filter(None, [message, line_hint(str(data))])))
            data = normalize_keys(data)
            if game and lower_case(data.get("game") or game) != lower_case(game):
                raise InputError(f"its rules are for {data['game']}, not for {game}")
            # A run's own config.yaml has a null for every key that was left out.
            if data.get("may_change", ANY) is None and not data.keys() & _OTHER_SECTIONS:
                message = f"may_change names no switch; name some, or write '{ANY}' for all"
                errors.add(message, str(file))
            baseline = data.get("baseline")
            if (
                file
                and isinstance(baseline, str)
                and lower_case(baseline) not in _DEFAULT_RULES_NAMES
            ):
                del data["baseline"]
                with errors.collect(f"{file}: baseline"):
                    data["baseline"] = cls._read_baseline(Path(file).parent / baseline)
            rule_file = cls.from_dict(data | ({"game": game} if game else {}))
        errors.raise_if_any()
        return rule_file

    @classmethod
    def _read_baseline(cls, file: Path) -> dict[str, Any]:
        """Read the switches of a baseline's rule file, ignoring that file's own baseline."""
        if not isinstance(data := read_config_data(file), Mapping):
            raise InputError(f"{file} must hold lines like 'players: 4'")
        return cls.from_dict(normalize_keys(data) | {"baseline": None}).rules

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Validate the content of a rule file.

        Raises:
            InputError: With a line for each mistake.
        """
        data = normalize_keys(to_plain_data(data))
        errors = ErrorCollector()
        if "seed" in data and not data.keys() & {"training", "tournament", "balance", "explain"}:
            errors.add(f"a seed is no rule; give it as {option('seed', 'N')}")
        data = {key: value for key, value in data.items() if key not in _OTHER_SECTIONS}
        sections = {key: data.pop(key) for key in cls.model_fields if key in data}
        sections = {key: value for key, value in sections.items() if value is not None}
        valid = cls._valid_sections(sections, errors)
        with errors.collect():
            rule_file = cls.parse(valid)
            rule_file._check_switches(data)
            rule_file = rule_file.model_copy(update={"rules": rule_file.rules | data})
            # Flags may yet resolve conflicting switches, so report those only beside other errors.
            if errors.lines and all(sections.get(key) == valid.get(key) for key in _RULE_SECTIONS):
                rule_file.expand()
        errors.raise_if_any()
        return rule_file

    @classmethod
    def _valid_sections(cls, sections: Mapping[str, Any], errors: ErrorCollector) -> dict[str, Any]:
        """Leave out what is malformed, so that the switches in the rest can still be checked."""
        valid: dict[str, Any] = {}
        for key, section in sections.items():
            if key in ("sweep", "variants", "may_change") and isinstance(section, Mapping):
                valid[key] = {}
                for name, entry in section.items():
                    with errors.collect():
                        cls.check_key(key, {name: entry})
                        valid[key][name] = entry
            else:
                with errors.collect():
                    cls.check_key(key, section)
                    valid[key] = section
        return valid

    def _check_switches(self, top_level: Mapping[str, Any]) -> None:
        """Refuse each switch that is wrong by itself, wherever in the file it stands."""
        errors = ErrorCollector()
        known = [*games.parse_rules(self.game, {}).to_dict(), *type(self).model_fields]
        for key, value in top_level.items():
            with errors.collect():
                games.refuse_other_games_keys(self.game, {key: value})
                if key in Targets.model_fields:
                    raise InputError(f"'{key}' is a target; indent it under a line 'targets:'")
                if key.partition(".")[0] not in known:
                    raise InputError(unknown_key_message(key, known))
                if key in self.rules:
                    raise InputError(f"the key '{key}' appears twice, also under rules")
                check_switches(self.game, {key: value})
        switches_by_section = {"rules": self.rules, "baseline": self.baseline or {}}
        switches_by_section |= {
            f"variants.{name}": switches for name, switches in self.variants.items()
        }
        for location, switches in switches_by_section.items():
            with errors.collect(location):
                check_switches(self.game, switches)
        for location, choices in {"sweep": self.sweep, "may_change": self.may_change or {}}.items():
            for key, values in choices.items():
                if not values and key.partition(".")[0] not in known:
                    errors.add(unknown_key_message(key, known), location)
                for value in values[:MAX_VARIANTS]:
                    with errors.collect(location):
                        check_switches(self.game, {key: value})
        errors.raise_if_any()

    def with_overrides(
        self, rules: Mapping[str, Any], sweep: Mapping[str, Any] | None = None
    ) -> Self:
        """Return a copy with more switches and more axes to sweep, as from `--set` and `--sweep`.

        A switch in `rules` also replaces the file's sweep over it.

        Raises:
            InputError: If a switch is both set and swept, or a value is malformed.
        """
        if not isinstance(sweep, Mapping | None):
            raise InputError(f"a sweep is like {{'players': [2, 3]}}, not {sweep!r:.80}")
        if conflicts := normalize_keys(rules).keys() & normalize_keys(sweep or {}).keys():
            raise InputError(f"{min(conflicts)} is both set and swept; give it only once")
        merged = {"rules": games.merge_switches(self.game, self.rules, rules)}
        swept = {
            key: values for key, values in self.sweep.items() if key not in normalize_keys(rules)
        }
        return self.parse(self.model_dump() | merged | {"sweep": swept | _as_sweep(sweep or {})})

    @property
    def has_variants(self) -> bool:
        """Whether the file has a sweep or named variants, and so describes a comparison."""
        return bool(self.sweep or self.variants)

    def baseline_for(self, rules: GameRules) -> GameRules:
        """Return the rules that `rules` are compared with: `baseline`, or the game's defaults."""
        seating_switches = changed_switches(default_rules_for_table(rules))
        try:
            baseline = layered_rules(self.game, seating_switches, self.baseline or {})
        except InputError as error:
            raise InputError(f"baseline: {error}") from None
        if baseline.sides != rules.sides:
            raise InputError("baseline: it has other players or teams than the rules under study")
        return baseline

    def expand(self) -> tuple[list[Variant], dict[str, str]]:
        """Build every variant that the file describes.

        Returns:
            The playable variants, and by name the reason for each combination that is left out.

        Raises:
            InputError: If there are too many variants, or a value fits no combination at all.
        """
        if not self.has_variants:
            variant = Variant.from_rules(layered_rules(self.game, self.rules))
            return [Variant(self.name or variant.name, variant.rules)], {}
        axes = {key: _distinct(values) for key, values in self.sweep.items()}
        count = math.prod(map(len, axes.values())) * max(len(self.variants), 1)
        if count > MAX_VARIANTS:
            raise InputError(f"that is {count:,} variants, and the limit is {MAX_VARIANTS}")
        variants = []
        refused = {}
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
        errors = ErrorCollector()
        reasons = set()
        for name, (point, reason) in refused.items():
            # A value that fits no combination at all is a mistake, not a gap in the grid.
            fits_none = any(
                all(variant.point[key] != point[key] for variant in variants) for key in point
            )
            if fits_none and reason not in reasons:
                reasons.add(reason)
                errors.add(reason, f"with {name}")
        errors.raise_if_any()
        return variants, {name: reason.replace("\n", "; ") for name, (_, reason) in refused.items()}


def read_rule_file(
    file: Path | None, assignments: Sequence[str], game: str | None = None
) -> RuleFile:
    """Read a file with a single set of rules, and apply KEY=VALUE overrides to it.

    The file may also be a config, whose `rules` section is used.
    """
    rule_file = RuleFile.read(file, game)
    if rule_file.has_variants:
        raise InputError(f"{file} has a sweep or variants, which only mutant balance takes")
    return rule_file.with_overrides(read_assignments(assignments))


def _distinct(values: list[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())
