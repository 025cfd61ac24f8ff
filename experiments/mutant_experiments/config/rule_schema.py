"""Generate the JSON Schema of rule files from their models. `make docs` stores it in the package.

It is in draft 7, which every editor reads. Pydantic describes a value as it is after parsing, so
this adds the other ways in which the docs write one, and the checks of several keys together.
"""

import inspect
import json
import re
from collections.abc import Iterable
from typing import Any, TypeAlias

import pydantic
from pydantic.json_schema import GenerateJsonSchema

from mutant_env import Effect, Rules, games
from mutant_env.mutants import effect_words
from mutant_env.mutants.card_kinds import LETTER_BY_NAME
from mutant_env.mutants.constants import CARD_LETTERS, MAX_CARDS, MAX_PLAYERS
from mutant_env.mutants.effect_model import MAX_NAME_LENGTH
from mutant_env.mutants.rules import PER_SEAT_SWITCHES
from mutant_experiments.config.limits import ANY
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.targets import TARGET_ALIASES, Targets

Schema: TypeAlias = dict[str, Any]

_NO_VALUE: Schema = {"enum": [None, "none"]}
_NUMBERS_WITH_COMMAS: Schema = {"type": "string", "pattern": r"^\d+( *, *\d+)+$"}
# A range such as 2..5, or values with commas.
_SEVERAL_VALUES: Schema = {"type": "string", "pattern": r"^\d+ ?(\.\.\.?|-) ?\d+$|,"}
# Such as mobs.rat.hp, which sets one value within a switch.
_DOTTED_KEY = r"^(items|mobs|tiles)\.[^.]+\.[^.]+$"
# Such as beats.H or effects.Loot.count.
_EDITION_KEY = r"^(beats|effects)\..+$"


class _Generator(GenerateJsonSchema):
    """Describes values as `input_files.py` reads them, where an editor would see only text."""

    def generate_inner(self, schema: Any) -> Schema:
        # After a validator of ours, pydantic leaves a bound under its own name.
        names = {"ge": "minimum", "le": "maximum"}
        return {names.get(key, key): value for key, value in super().generate_inner(schema).items()}

    def bool_schema(self, schema: Any) -> Schema:
        return _any_of({"type": "boolean"}, {"enum": ["yes", "no", "on", "off"]})

    def default_schema(self, schema: Any) -> Schema:
        # Some defaults depend on the number of players, so none is stated.
        return self.generate_inner(schema["schema"])

    def nullable_schema(self, schema: Any) -> Schema:
        return _any_of(self.generate_inner(schema["schema"]), _NO_VALUE)

    def tuple_schema(self, schema: Any) -> Schema:
        array = super().tuple_schema(schema)
        if "prefixItems" in array:
            array["items"] = array.pop("prefixItems")[0]  # Ours hold one type.
        if array.get("items", {}).get("type") == "integer":
            return _any_of(array, _NUMBERS_WITH_COMMAS)
        return array

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        return {}  # A value with a parser of its own, which `_written_forms` describes.

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: Schema, parent_key: str | None = None) -> Schema:
        return value


def rule_file_schema() -> Schema:
    """Build the schema of a rule file of any game."""
    definitions = {"kinds": _kinds(), "effect": _effect(), "targets": _targets()}
    for game, rules_class in games.GAMES.items():
        switches = _fields(rules_class, _written_forms(game))
        definitions |= {f"{game}.{name}": schema for name, schema in switches.items()}
        definitions |= _sections(game, switches)
    definitions[games.DEFAULT_GAME]["allOf"] = [_fits(seats) for seats in range(2, MAX_PLAYERS + 1)]
    by_game = _ref(games.DEFAULT_GAME)
    for game in games.GAMES:
        if game != games.DEFAULT_GAME:
            by_game = {"if": _has("game", [game]), "then": _ref(game), "else": by_game}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A rule file of mutant-env",
        "type": "object",
        **by_game,
        "definitions": definitions,
    }


def schema_text() -> str:
    """Return the schema as the text of its file, with a line for each definition."""
    schema = rule_file_schema()
    definitions = schema.pop("definitions")
    lines = (f"{json.dumps(name)}: {json.dumps(part)}" for name, part in definitions.items())
    body = ",\n".join(lines)
    return f'{json.dumps(schema).removesuffix("}")},\n"definitions": {{\n{body}\n}}}}\n'


def _sections(game: str, switches: dict[str, Schema]) -> dict[str, Schema]:
    """Define a whole file of this game, and its sets of switches."""
    values = {name: _ref(f"{game}.{name}") for name in switches}
    dotted: Schema = {
        "patternProperties": {_EDITION_KEY if game == Rules.game else _DOTTED_KEY: {}}
    }
    choices = {}
    for name, value in values.items():
        listed = {"type": "array", "items": _any_of(value, _SEVERAL_VALUES), "minItems": 1}
        described = {"description": switches[name]["description"]}
        choices[name] = described | _any_of(listed, value, _SEVERAL_VALUES)
    changes = _object(
        {
            name: {"description": switches[name]["description"]}
            | _any_of({"const": ANY}, _ref(f"{game}-sweep/properties/{name}"))
            for name in values
        }
    )
    some_switches = _any_of(_ref(f"{game}-switches"), _NO_VALUE)
    written = {
        "game": {"enum": list(games.GAMES)},
        "name": {"type": ["string", "number", "null"]},
        "rules": some_switches,
        "sweep": _any_of(_ref(f"{game}-sweep"), _NO_VALUE),
        "variants": {"type": ["object", "null"], "additionalProperties": some_switches},
        "targets": _any_of(_ref("targets"), _NO_VALUE),
        "may_change": _any_of(
            _ref(f"{game}-changes"),
            {"type": "array", "items": _any_of({"enum": list(values)}, _ref(f"{game}-changes"))},
            {"type": "string", "examples": [ANY]},
        ),
        "baseline": _any_of(some_switches, {"type": "string", "examples": ["printed"]}),
    }
    own_keys = {"$schema": {"type": "string"}} | _fields(RuleFile, written)
    return {
        game: _object(own_keys | values) | dotted,
        f"{game}-switches": _object(values) | dotted,
        f"{game}-sweep": _object(choices) | dotted,
        f"{game}-changes": changes | dotted,
    }


def _fields(model: type[pydantic.BaseModel], written: dict[str, Schema]) -> dict[str, Schema]:
    """Describe each field of a model. `written` replaces the schemas of some."""
    generated = model.model_json_schema(schema_generator=_Generator)["properties"]
    in_docstring = _argument_descriptions(model)
    fields = {}
    for name, field in model.model_fields.items():
        key = field.alias or name
        schema = written.get(key) or generated[key]
        fields[key] = {"description": field.description or in_docstring[name]} | schema
    return fields


def _argument_descriptions(model: type[pydantic.BaseModel]) -> dict[str, str]:
    """Read the entries under `Args:` in a class's docstring."""
    entries = re.findall(
        r"^ {4}(\w+): (.*(?:\n {8}.*)*)", inspect.getdoc(model) or "", re.MULTILINE
    )
    return {name: " ".join(text.split()) for name, text in entries}


def _written_forms(game: str) -> dict[str, Schema]:
    """Describe the switches that have parsers of their own."""
    if game != Rules.game:
        changes = {"type": ["object", "null"], "additionalProperties": {"type": "object"}}
        heroes = {"type": ["array", "object", "string", "null"]}
        return {"heroes": heroes, "items": changes, "mobs": changes, "tiles": changes}
    count = {"type": "integer", "minimum": 0, "maximum": MAX_CARDS}
    counts = {"type": "array", "items": count, "minItems": 3, "maxItems": 3}
    return {
        "teams": _any_of(
            {"type": "string", "pattern": r"^\d+( *[vV][sS]? *\d+)+$", "examples": ["2v2", "2v1"]},
            {"type": "array", "items": {"type": "integer"}, "maxItems": MAX_PLAYERS},
            _NUMBERS_WITH_COMMAS,
            _NO_VALUE,
        ),
        "deck": _any_of(
            count, counts, _by_card(count) | {"minProperties": 3}, _NUMBERS_WITH_COMMAS, _NO_VALUE
        ),
        "beats": _by_card(_ref("kinds")),
        "patchable": _any_of(_ref("kinds")),
        "effects": _any_of(
            {"type": "array", "items": _ref("effect"), "maxItems": effect_words.MAX_EFFECTS},
            _ref("effect"),
            _NO_VALUE,
        ),
    }


def _kinds() -> Schema:
    words = _spellings([*LETTER_BY_NAME, "all", "any", "none", "and", "or"])
    text = {"type": "string", "pattern": f"^({words}|[ ,/+])*$"}
    examples = {"examples": ["H", "G", "F", "HG", "HF", "GF", "HGF", "none"]}
    return _any_of(text | examples, {"type": "array", "items": text}, {"type": "null"})


def _by_card(value: Schema) -> Schema:
    """Describe a mapping from kinds of card, by their letters or their names."""
    names = _spellings(name for name in LETTER_BY_NAME if name.upper() not in CARD_LETTERS)
    by_name = {f"^({names}|[hgf])$": value}
    return _object(dict.fromkeys(CARD_LETTERS, value)) | {"patternProperties": by_name}


def _spellings(words: Iterable[str]) -> str:
    """Write a pattern for these words. A schema's patterns have no flag to ignore letter case."""
    forms = (form for word in words for form in (word, word.capitalize(), word.upper()))
    return "|".join(dict.fromkeys(forms))


def _effect() -> Schema:
    seat = {"type": "integer", "minimum": 0, "maximum": MAX_PLAYERS - 1}
    written: dict[str, Schema] = {
        "name": {"type": ["string", "number", "null"], "maxLength": MAX_NAME_LENGTH},
        "when": {"enum": list(effect_words.WHEN_NAMES)},
        "seats": _any_of(
            {"type": "array", "items": seat, "minItems": 1}, seat, _NUMBERS_WITH_COMMAS
        ),
        "if": {"enum": list(effect_words.IF_NAMES)},
        "card": _any_of(_ref("kinds")),
        "wall": _any_of(_ref("kinds")),
        "who": {"enum": list(effect_words.WHO_NAMES)},
        "do": {"enum": list(effect_words.DO_NAMES)},
        "phase": {"enum": list(effect_words.SKIPPABLE_PHASES)},
    }
    without_other, thefts = effect_words.EVENTS_WITHOUT_OTHER, effect_words.THEFTS
    with_cards = _has("when", effect_words.EVENTS_WITH_CARDS)
    checks = [
        {"if": _has("when", without_other), "then": {"not": _has("who", ["other"])}},
        {"if": _has("do", thefts), "then": {"not": _has("who", ["player"])}},
        # A theft is from the other seat, unless it says otherwise.
        {
            "if": {"allOf": [_has("when", without_other), _has("do", thefts)]},
            "then": {"required": ["who"]},
        },
        {"if": _has("do", ["lose_card"]), "then": _has("when", ["wall_falls"])},
        {"if": _has("do", ["skip"]), "then": {"required": ["phase"]}},
        {
            "if": _has("do", effect_words.ACTIONS_WITHOUT_WHO),
            "then": {"properties": {"who": False, "count": False}},
        },
    ]
    return _object(_fields(Effect, written)) | {
        "required": ["when", "do"],
        "dependencies": {"card": with_cards, "wall": with_cards, "phase": _has("do", ["skip"])},
        "allOf": checks,
    }


def _targets() -> Schema:
    """Describe the targets. A limit has so many spellings that only its type is checked."""
    generated = Targets.model_json_schema(schema_generator=_Generator)
    limit = {"type": ["string", "number", "array", "object"]}
    targets = {}
    for name, schema in generated["properties"].items():
        value = {"type": "object", "additionalProperties": limit} if name == "effects" else limit
        targets[name] = {"description": schema["description"]} | value
    other_keys = {rf"^({'|'.join(TARGET_ALIASES)}|effects\..+)$": limit}
    return _object(targets) | {"patternProperties": other_keys}


def _fits(players: int) -> Schema:
    """Check the lists and the seats of a file that is for just this many players."""
    two_teams = [f"{size}v{players - size}" for size in range(1, players)]
    has_players = _any_of(_has("players", [players]), _has("teams", two_teams))
    seat = {"maximum": players - 1}
    return {
        "if": has_players | {"properties": {"sweep": False, "variants": False}},
        "then": {
            "patternProperties": {
                f"^(teams|{'|'.join(PER_SEAT_SWITCHES)})$": {
                    "minItems": players,
                    "maxItems": players,
                }
            },
            "properties": {"effects": {"items": {"properties": {"seats": seat | {"items": seat}}}}},
        },
    }


def _has(key: str, values: Iterable[Any]) -> Schema:
    return {"properties": {key: {"enum": list(values)}}, "required": [key]}


def _object(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _any_of(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}
