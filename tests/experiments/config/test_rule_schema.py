"""The JSON Schema of rule files, against the reader of rule files, and the example editions."""

import itertools
import json
import re
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
import yaml
from jsonschema import Draft7Validator

from mutant_env import Effect, InputError, Rules, games
from mutant_env.mutants import effect_words
from mutant_env.mutants.narration import relevance
from mutant_env.parsing.input_files import parse_data
from mutant_experiments.config.packaged_rule_files import SCHEMA_FILE, example_files, example_text
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.rule_schema import rule_file_schema
from mutant_experiments.config.targets import Targets
from support import ROOT, random_edition

SCHEMA = json.loads(SCHEMA_FILE.read_text(encoding="utf-8"))
VALIDATOR = Draft7Validator(SCHEMA)
SHIPPED_FILES = [*example_files().values(), *sorted(ROOT.glob("configs/rules/*.yaml"))]


def is_read(text):
    try:
        RuleFile.from_dict(parse_data(text, "a test")).expand()
    except InputError:
        return False
    return True


def test_the_shipped_schema_is_current():
    assert rule_file_schema() == SCHEMA, "run make docs"
    Draft7Validator.check_schema(SCHEMA)


def test_every_key_has_a_description():
    definitions = SCHEMA["definitions"]
    for game, rules_class in games.GAMES.items():
        keys = definitions[game]["properties"]
        assert keys.keys() == {"$schema", *RuleFile.model_fields, *rules_class.model_fields}
        assert all(
            definitions[f"{game}.{name}"]["description"] for name in rules_class.model_fields
        )
    assert definitions["targets"]["properties"].keys() >= Targets.model_fields.keys()
    for name in ("effect", "targets"):
        assert all(key["description"] for key in definitions[name]["properties"].values())


@pytest.mark.parametrize("path", SHIPPED_FILES, ids=lambda path: path.stem)
def test_the_shipped_rule_files_are_valid(path):
    VALIDATOR.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
    RuleFile.read(path).expand()


@pytest.mark.parametrize(
    "text",
    [
        "{$schema: rule-file.schema.json, mixing: 'no', max_pushes: none, teams: 2v1}",
        "{deck: {Human: 9, zombie: 8, F: 7}, starting_hand: '0, 1', beats: {Ghoul: [G, FEV], H: }}",
        "{rules: {players: 3, reach: 1}, patchable: all, effects: {when: mix, do: draw, seats: 1}}",
        "{sweep: {players: 2..4, finish_round: [false, true], starting_hand: 0}}",
        "{sweep: {effects: [[], [{when: patch, do: draw}]], beats: [{G: G}, {G: F}]}}",
        "{players: 2, variants: {Printed: , Three: {players: 3, hand_limit: [1, 2, 3]}}}",
        "{targets: {fairness: 1, length: [10, 15], shared_wins: 10%}, baseline: printed}",
        "{may_change: {starting_walls: any, truce_rounds: [2, 4]}, baseline: {hand_limit: 3}}",
        "{targets: {patches: {min: 2}, rounds: 10..15, lead_changes: at least 120% of baseline}}",
        "{effects: [{name: A, when: mix, do: draw}], sweep: {effects.A.count: 1..3, beats.H: [G]}}",
        "{effects: [{name: A, when: mix, do: draw}], targets: {effects.A: 2+}}",
        "{may_change: {effects: [{name: A, when: mix, do: draw}]}, targets: {effects: {A: 2+}}}",
        "{may_change: [starting_walls, {truce_rounds: 2..4}]}",
        "{game: wasteland-v1, heroes: [thief, bruiser], mobs.rat.hp: 4, sweep: {sight: [2, 3]}}",
    ],
)
def test_the_documented_ways_to_write_a_file_are_valid(text):
    VALIDATOR.validate(yaml.safe_load(text))
    assert is_read(text)


def test_whatever_rules_write_is_valid():
    for seed in range(10):
        VALIDATOR.validate(random_edition(seed).to_dict())
    for game in games.GAMES:
        VALIDATOR.validate({"game": game} | games.parse_rules(game, {}).to_dict())


@pytest.mark.parametrize(
    "text",
    [
        "mutants_to_wim: 2",
        "walls_per_vat: [4, 5]",
        "visibility: secret",
        "beats: {X: H}",
        "patchable: HX",
        "chip_price: 3",
        "{game: wasteland, mixing: false}",
        "{players: 3, hand_limit: [1, 2]}",
        "{teams: 2v1, mutants_to_win: [1, 2, 3, 4]}",
        "{players: 2, effects: [{when: mix, do: draw, seats: [2]}]}",
        "effects: [{when: mixes, do: draw}]",
        "effects: [{when: mix, do: draw, cuont: 2}]",
        "effects: [{when: mix, do: draw, count: 10}]",
        "effects: [{when: mix}]",
        f"effects: [{'{when: mix, do: draw}, ' * 17}]",
        "variants: {A: {effects: [{when: mix, do: skip}]}}",
        "sweep: {reach: [1, far]}",
        "sweep: {raech: [1]}",
        "targets: {fairnes: 1}",
    ],
    ids=lambda text: text[:50],
)
def test_a_bad_file_is_refused_by_the_schema_too(text):
    assert not VALIDATOR.is_valid(yaml.safe_load(text))
    assert not is_read(text)


def test_the_schema_takes_just_the_effects_that_the_rules_take():
    validator = VALIDATOR.evolve(schema=SCHEMA["definitions"]["effect"])
    extras = [{}, {"card": "H"}, {"wall": "GF"}, {"phase": "mix"}, {"count": 2}]
    extras += [{"who": who} for who in effect_words.WHO_NAMES]
    for when, do, extra in itertools.product(
        effect_words.WHEN_NAMES, effect_words.DO_NAMES, extras
    ):
        effect = {"when": when, "do": do} | extra
        try:
            Effect.parse(effect)
        except InputError:
            assert not validator.is_valid(effect), effect
        else:
            assert validator.is_valid(effect), effect


@pytest.mark.parametrize("name", example_files())
def test_an_example_leads_to_the_schema_and_all_its_effects_can_happen(name, tmp_path):
    original, copy = example_files()[name], tmp_path / "mine.yaml"
    copy.write_text(example_text(name), encoding="utf-8")
    for path in (original, copy):
        address = re.match(r"# yaml-language-server: \$schema=(.+)", path.read_text("utf-8"))[1]
        assert (path.parent / url2pathname(urlparse(address).path)).samefile(SCHEMA_FILE)
    rules = RuleFile.read(copy).game_rules()
    assert isinstance(rules, Rules)
    assert rules == RuleFile.read(original).game_rules()
    assert relevance.live_effects(rules) == list(rules.effects) != []
