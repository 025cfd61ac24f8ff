"""Reading and checking rule files. `variants.py` expands their sweeps and named variants."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PrivateAttr

from mutant_env import InputError, games
from mutant_env.errors import option, printable, shorten
from mutant_env.parsing.error_messages import ErrorCollector, format_location, with_location
from mutant_env.parsing.model import lower_case, normalize_keys, to_plain_data
from mutant_env.parsing.typo_hints import line_hint, unknown_key_message
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, default_rules_for_table
from mutant_experiments.config.assignments import as_values, read_assignments
from mutant_experiments.config.configs import Config
from mutant_experiments.config.edition_keys import is_edition_key, merge_layers
from mutant_experiments.config.limits import ANY
from mutant_experiments.config.line_numbers import with_line_numbers
from mutant_experiments.config.loading import read_config_data
from mutant_experiments.config.names import find_name
from mutant_experiments.config.switches import check_switches
from mutant_experiments.config.targets import Targets, parse_may_change, refuse_unknown_target
from mutant_experiments.config.variants import MAX_VARIANTS, Variant, expand_variants, layered_rules
from mutant_experiments.runs.settings import Settings

_MAX_NAME_LENGTH = 200
# A message lists at most this many variants.
_MAX_LISTED_NAMES = 20
# The values of `baseline` that stand for the game's default rules.
_DEFAULT_RULES_NAMES = ("printed", "printed rules", "default", "")
_RULE_SECTIONS = ("game", "rules", "sweep", "variants")
# What a run's config.yaml and a training config hold besides rules.
_OTHER_SECTIONS = {*Config.model_fields, "balance", "explain", "referee"} - {"game", "rules"}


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


def _valid_targets(game: str, targets: Mapping[str, Any], errors: ErrorCollector) -> dict[str, Any]:
    """Leave out the targets that are malformed, or whose figures the game does not have."""
    valid: dict[str, Any] = {}
    for key, limit in targets.items():
        with errors.collect("targets"):
            # An unknown game is reported by itself.
            if lower_case(game) in {known.game for known in games.known_rules_classes()}:
                refuse_unknown_target(lower_case(game), str(key))
            Targets.parse(valid | {key: limit})
            valid[key] = limit
    return valid


def _as_variants(variants: Any) -> Any:
    if not isinstance(variants, Mapping):
        return variants
    return {str(name): _as_switches(switches) for name, switches in variants.items()}


@dataclass(frozen=True)
class _Source:
    """Where a rule file was read from. It only serves messages, so all sources are equal."""

    file: Path | None = field(default=None, compare=False)
    # The switches that flags have replaced, whose mistakes are not the file's.
    overridden: frozenset[str] = field(default=frozenset(), compare=False)
    # The named variant that was chosen, whose switches stand under its name in the file.
    variant: str = field(default="", compare=False)

    @contextlib.contextmanager
    def locating_mistakes(self) -> Iterator[None]:
        """Add the file and the line to each mistake of an `InputError` that the block raises."""
        try:
            yield
        except InputError as error:
            if self.file is None or any(key in str(error) for key in self.overridden):
                raise
            message = with_location(self.variant and f"with {self.variant}", str(error))
            raise InputError(with_line_numbers(self.file, message)) from None


class RuleFile(Settings):
    """The content of a rule file. In the file, switches stand at the top or under `rules`."""

    game: Annotated[str, BeforeValidator(lower_case)] = Field(
        default=games.DEFAULT_GAME, description="The game: mutants, wasteland-v1 or wasteland."
    )
    name: Annotated[str, BeforeValidator(_as_name)] = Field(
        default="", max_length=_MAX_NAME_LENGTH, description="What reports call these rules."
    )
    rules: Annotated[dict[str, Any], BeforeValidator(_as_switches)] = Field(
        default={}, description="The switches that differ from the game's defaults."
    )
    sweep: Annotated[
        dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(_as_sweep)
    ] = Field(
        default={}, description="The values to try for each switch. Every combination is a variant."
    )
    variants: Annotated[dict[str, dict[str, Any]], BeforeValidator(_as_variants)] = Field(
        default={}, description="Named sets of switches, each of which goes on top of the file's."
    )
    targets: Targets = Field(
        default=Targets(),
        description="What you want of the game, as limits on the figures of a study.",
    )
    may_change: Annotated[dict[str, list[Any]] | None, BeforeValidator(parse_may_change)] = Field(
        default=None,
        description="The switches that a fix may change, each with the values to try or 'any'. "
        "Under effects, the effects that it may add. Left out, it tries the usual house rules.",
    )
    baseline: Annotated[dict[str, Any], BeforeValidator(_as_baseline)] | None = Field(
        default=None,
        description="The rules to compare with: 'printed', some switches, or another rule file.",
    )
    _source: _Source = PrivateAttr(_Source())

    @classmethod
    def read(cls, file: str | Path | None, game: str | None = None) -> Self:
        """Read a rule file, or give the game's own rules for None.

        Raises:
            InputError: With a line for each mistake in the file.
        """
        game = games.open_game(game) if game else None
        if file is None:
            return cls.from_dict({"game": game or None})
        data, source = read_config_data(Path(file)), _Source(Path(file))
        with source.locating_mistakes():
            rule_file = cls._from_file_data(data, Path(file), game)
        rule_file._source = source
        return rule_file

    @classmethod
    def _from_file_data(cls, data: Any, file: Path, game: str | None) -> Self:
        if data is None:
            raise InputError("the file is empty")
        if not isinstance(data, Mapping):
            message = f"it must hold lines like 'players: 4', not '{shorten(str(data), 80)}'"
            raise InputError("; ".join(filter(None, [message, line_hint(str(data))])))
        data = normalize_keys(data)
        if game and games.full_name(data.get("game") or game) != game:
            raise InputError(f"its rules are for {data['game']}, not for {game}")
        errors = ErrorCollector()
        # A run's own config.yaml has a null for every key that was left out.
        if data.get("may_change", ANY) is None and not data.keys() & _OTHER_SECTIONS:
            errors.add(f"may_change names no switch; name some, or write '{ANY}' for all")
        baseline = data.get("baseline")
        if isinstance(baseline, str) and lower_case(baseline) not in _DEFAULT_RULES_NAMES:
            del data["baseline"]
            with errors.collect("baseline"):
                data["baseline"] = cls._read_baseline(file.parent / baseline)
        with errors.collect():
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
        if data.get("game"):
            data["game"] = games.full_name(data["game"])
        errors = ErrorCollector()
        if "seed" in data and not data.keys() & {"training", "tournament", "balance", "explain"}:
            errors.add(f"a seed is no rule; give it as {option('seed', 'N')}")
        data = {key: value for key, value in data.items() if key not in _OTHER_SECTIONS}
        data.pop("$schema", None)  # It leads an editor to the schema of a JSON file.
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
            elif key == "targets" and isinstance(section, Mapping):
                valid[key] = _valid_targets(valid.get("game", games.DEFAULT_GAME), section, errors)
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
                if key in Targets.model_fields and key not in known:
                    raise InputError(f"'{key}' is a target; indent it under a line 'targets:'")
                if key.partition(".")[0] not in known:
                    raise InputError(unknown_key_message(key, known))
                if key in self.rules:
                    raise InputError(f"the key '{key}' appears twice, also under rules")
                self._check_whole_switches({key: value})
        switches_by_section = {"rules": self.rules, "baseline": self.baseline or {}}
        switches_by_section |= {
            f"variants.{name}": switches for name, switches in self.variants.items()
        }
        for location, switches in switches_by_section.items():
            with errors.collect(location):
                self._check_whole_switches(switches)
        for location, choices in {"sweep": self.sweep, "may_change": self.may_change or {}}.items():
            for key, values in choices.items():
                if not values and key.partition(".")[0] not in known:
                    errors.add(unknown_key_message(key, known), location)
                for index, value in enumerate(values[:MAX_VARIANTS]):
                    try:
                        self._check_whole_switches({key: value})
                    except InputError as error:
                        errors.add(_with_place_in_choices(str(error), key, index, value), location)
        errors.raise_if_any()

    def _check_whole_switches(self, switches: Mapping[str, Any]) -> None:
        """Check all but the keys for a part of a switch, which need the rest of that switch."""
        whole = {
            key: value for key, value in switches.items() if not is_edition_key(self.game, key)
        }
        check_switches(self.game, whole)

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
        with self.locating_mistakes():
            own_rules = merge_layers(self.game, self.rules)
        merged = {"rules": merge_layers(self.game, own_rules, rules)}
        swept = {
            key: values for key, values in self.sweep.items() if key not in normalize_keys(rules)
        }
        changed = self.parse(self.model_dump() | merged | {"sweep": swept | _as_sweep(sweep or {})})
        overridden = self._source.overridden.union(*map(normalize_keys, (rules, sweep or {})))
        changed._source = dataclasses.replace(self._source, overridden=overridden)
        return changed

    def with_variant(self, name: str | None) -> Self:
        """Return a copy whose rules are those of one variant, or this file itself for None.

        Args:
            name: A key of `variants`, which keeps any sweep, or the name that a report gives to
                one combination of a sweep. Letter case and spacing do not matter.

        Raises:
            InputError: If there is no such variant.
        """
        if name is None:
            return self
        if label := find_name(str(name), self.variants):
            switches, sweep = merge_layers(self.game, self.rules, self.variants[label]), self.sweep
        else:
            variants = {variant.name: variant for variant in self.expand()[0]}
            if not (self.has_variants and (label := find_name(str(name), variants))):
                raise InputError(
                    f"there is no variant '{shorten(str(name), 80)}'; {self._choices()}"
                )
            switches, sweep = changed_switches(variants[label].rules), {}
        title = f"{self.name}: {label}" if self.name else label
        chosen = self.model_copy(
            update={
                "name": title[-_MAX_NAME_LENGTH:],
                "rules": switches,
                "variants": {},
                "sweep": sweep,
            }
        )
        chosen._source = dataclasses.replace(self._source, variant=label)
        return chosen

    def single(self) -> Self:
        """Return a copy with one set of rules, which is the only variant if there is just one.

        Raises:
            InputError: If there are several variants. The message lists their names.
        """
        if not self.has_variants:
            return self
        names = [variant.name for variant in self.expand()[0]]
        if len(names) == 1:
            return self.with_variant(names[0])
        raise InputError(
            f"this takes one set of rules, and {self._choices()}. Choose one with "
            f"{option('variant', 'NAME')}, or compare them with mutant balance"
        )

    def game_rules(self) -> GameRules:
        """Build the file's one set of rules.

        Raises:
            InputError: If there are several variants, or the rules cannot be played or won.
        """
        return self.single().expand()[0][0].rules

    def locating_mistakes(self) -> contextlib.AbstractContextManager[None]:
        """Add the file and the line to the mistakes that a later check of its content finds."""
        return self._source.locating_mistakes()

    def _choices(self) -> str:
        """Write a clause that lists the variants by name."""
        subject = self._source.file or "the rule file"
        if not self.has_variants:
            return f"{subject} has no variants"
        names = [f"'{printable(shorten(variant.name, 80))}'" for variant in self.expand()[0]]
        if len(names) > _MAX_LISTED_NAMES:
            names[_MAX_LISTED_NAMES:] = [f"and {len(names) - _MAX_LISTED_NAMES} more"]
        return f"{subject} has the variants {', '.join(names)}"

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
        with self.locating_mistakes():
            if self.has_variants:
                return expand_variants(self.game, self.rules, self.variants, self.sweep)
            variant = Variant.from_rules(layered_rules(self.game, self.rules))
            return [Variant(self.name or variant.name, variant.rules)], {}


def load_rules(file: str | Path, variant: str | None = None) -> GameRules:
    """Load one set of rules from a rule file.

    Args:
        file: A YAML or JSON rule file, or a run's config.yaml.
        variant: The name of one of the file's variants. A file with several needs it.

    Returns:
        The rules, which `play`, `tournament` and the environments take.

    Raises:
        InputError: If there is no such variant, if the file has several and none is named, or else
            with a line for each mistake in the file.

    Example:
        >>> rules = load_rules("editions.yaml", variant="Loot")  # doctest: +SKIP
    """
    return RuleFile.read(file).with_variant(variant).game_rules()


def read_rule_file(
    file: Path | None,
    assignments: Sequence[str],
    game: str | None = None,
    variant: str | None = None,
) -> RuleFile:
    """Read one set of rules from a file, and apply KEY=VALUE overrides to it.

    The file may also be a config, whose `rules` section is used.
    """
    rule_file = RuleFile.read(file, game).with_variant(variant)
    if len(rule_file.variants) == 1:
        # The overrides must go on top of the variant, and not under it.
        rule_file = rule_file.with_variant(next(iter(rule_file.variants)))
    return rule_file.with_overrides(read_assignments(assignments)).single()


def _with_place_in_choices(message: str, key: str, index: int, value: Any) -> str:
    """Say which of the values to try has a faulty effect. Each was checked as a list of its own."""
    if key != "effects":
        return message
    own_place = key if isinstance(value, list) else format_location([key, 0])
    place = format_location([key, index])
    return "\n".join(line.replace(own_place, place, 1) for line in message.splitlines())
