"""A file's mistakes are all reported at once, one a line, and in the user's terms."""

import re

import pytest

from mutant_env import InputError, Rules
from mutant_env.games import GAMES
from mutant_env.parsing.error_messages import MAX_MISTAKES
from mutant_env.wasteland.content import Item, MobCard, TileCard
from mutant_experiments import Config, load_config
from mutant_experiments.config.assignments import read_assignments
from mutant_experiments.config.configs import Tournament
from mutant_experiments.config.experiment import Experiment
from mutant_experiments.config.grids import grid_settings
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.targets import Targets
from mutant_experiments.config.training import Stage, Training


def read_rules(path):
    return RuleFile.read(path).expand()


def read_config(path):
    return grid_settings(load_config(path))


@pytest.fixture
def mistakes_in(tmp_path):
    def read(text, reader=read_rules):
        (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
        with pytest.raises(InputError) as refusal:
            reader(tmp_path / "mine.yaml")
        return str(refusal.value).replace(str(tmp_path), "").splitlines()

    return read


def assert_one_line_each(lines, facts):
    assert len(lines) == len(facts)
    for fact in facts:
        assert sum(bool(re.search(fact, line)) for line in lines) == 1, (fact, lines)


def test_a_bad_value_and_a_bad_key_come_together_and_the_cards_names_are_no_mistake(mistakes_in):
    lines = mistakes_in("players: four\nmutants_to_wim: 2\ndeck: {Human: 20, Zombie: 25, FEV: 20}")
    assert_one_line_each(lines, ["mine.yaml.*players.*four", "mine.yaml.*_wim.*mutants_to_win"])


@pytest.mark.parametrize(
    "deck",
    [
        {"Human": 9, "Zombie": 8, "FEV": 7},
        {"fev": 7, "GHOULS": 8, "Humans": 9},
        {"h": 9, "Ghoul": 8, "FEV virus": 7},
    ],
)
def test_a_deck_takes_the_cards_names(deck):
    assert Rules(deck=deck).deck == (9, 8, 7)


def test_two_names_for_one_card_are_refused():
    with pytest.raises(InputError, match="ghoul"):
        Rules(deck={"H": 9, "Ghoul": 8, "Zombie": 6, "F": 7})


def test_every_section_of_a_rule_file_is_checked_at_once(mistakes_in):
    text = """
        mixing: maybe
        sweep: {players: [2, 99], walls_per_vet: [1], deck: []}
        variants: {Long: {hand_limt: 3}, Short: 4}
        targets: {fairness: fair, lenght: 15, skill: none}
        may_change: [truce_round]
        baseline: absent.yaml
    """
    facts = ["mixing.*maybe", "sweep.*players.*99", "sweep.*walls_per_vat", "sweep.*deck"]
    facts += ["Long.*hand_limit", "Short.*4", "fairness.*'fair'", "targets.*'length'"]
    facts += ["skill.*none", "may_change.*truce_rounds", "baseline.*absent.yaml"]
    assert_one_line_each(mistakes_in(text), facts)


def test_switches_that_conflict_come_with_the_other_mistakes(mistakes_in):
    text = "tie_break: play_on\nstarting_hand: [1, 1, 1]\ntargets: {lenght: 15}"
    assert_one_line_each(mistakes_in(text), ["finish_round", "starting_hand.*3", "'length'"])


def test_each_variant_that_cannot_be_played_is_reported(mistakes_in):
    text = "variants: {One: {tie_break: play_on}, Two: {max_rounds: 2}, Three: {}}"
    assert_one_line_each(mistakes_in(text), ["One.*finish_round", "Two.*max_rounds"])


def test_a_switch_may_be_completed_by_a_sweep(tmp_path):
    text = "game: wasteland\ntiles.vault.count: 2\nsweep: {tiles.vault.count: [3]}"
    (tmp_path / "mine.yaml").write_text(text)
    (variant,), _ = read_rules(tmp_path / "mine.yaml")
    assert variant.rules.content().tiles["vault"].count == 3


def test_wastelands_heroes_and_cards_are_checked_at_once(mistakes_in):
    text = """
        game: wasteland-v1
        sight: far
        heroes: [theif, {name: Ox, special: [5, 5, 5, 5, 5, 5, 5], tags: [melee]}]
        mobs: {rats: {hp: 1}, raider: {hp: 0, damge: 2}}
        items.pistol.range: long
    """
    facts = ["sight.*far", "1st.*'thief'", "2nd.*Ox.*35", "2nd.*Ox.*tags", "rats.*'rat'"]
    facts += ["raider.*hp.*0", "raider.*'damage'", "pistol.*range.*long"]
    assert_one_line_each(mistakes_in(text), facts)


def test_every_section_of_a_config_is_checked_at_once(mistakes_in):
    text = """
        sede: 1
        rules: {players: four, mixng: no}
        training: {stepz: 1, lanes: many, epocs: 2}
        tournament: {games: 0}
        experiment: {seeds: few, grid: {gama: [1], entropy: [2, 0.1], deck: [big]}}
    """
    facts = ["'seed'", "players.*four", "'mixing'", "'steps'", "lanes.*many", "'epochs'"]
    facts += ["games.*0", "seeds.*few", "'gamma'", "entropy.*2", "deck.*big"]
    assert_one_line_each(mistakes_in(text, read_config), facts)


def test_a_key_outside_its_section_is_told_where_it_belongs(mistakes_in):
    lines = mistakes_in("players: 3\nsteps: 1000", read_config)
    assert_one_line_each(lines, ["players.*'rules:'", "steps.*'training:'"])


def test_flags_that_cannot_be_read_come_together():
    with pytest.raises(InputError) as refusal:
        read_assignments(["players", "mixing=no", "max_rounds=1,000"])
    assert_one_line_each(str(refusal.value).splitlines(), ["'players'", "max_rounds.*comma"])


def test_keywords_are_checked_at_once_and_a_flood_is_cut_short():
    with pytest.raises(InputError) as refusal:
        Rules(players="four", mutants_to_wim=2)
    assert_one_line_each(str(refusal.value).splitlines(), ["four", "mutants_to_win"])
    with pytest.raises(InputError) as refusal:
        Rules(starting_hand=["x"] * 1000)
    assert len(str(refusal.value).splitlines()) == MAX_MISTAKES + 1


@pytest.mark.parametrize(
    "text",
    [
        "deck: 1.000",
        "deck: [9, 1.000, 9]",
        "deck: {H: 1.000, G: 9, F: 9}",
        "starting_hand: 1.000",
        "starting_walls: [0, 1.000]",
    ],
)
def test_a_count_that_may_mean_two_things_names_both(text, mistakes_in):
    (line,) = mistakes_in(text)
    assert re.search(r"1\.000.* 1 .*1000", line)


@pytest.mark.parametrize(
    "text",
    [
        "starting_hand: [1\uff0c2]",
        "starting_walls: 1\uff0c2",
        "deck: [9\uff0c8\uff0c7]",
        "deck: {H: 9\uff0cG: 8\uff0cF: 7}",
        "teams: [0\uff0c1]",
        "sweep: {players: [2\uff0c3]}",
        "may_change: [deck\uff0cmixing]",
        "game: wasteland\nheroes: [thief\uff0cbruiser]",
    ],
    ids=ascii,
)
def test_a_full_width_comma_is_named(text, mistakes_in):
    (line,) = mistakes_in(text)
    assert "full-width comma" in line


JARGON = re.compile(
    r"\b(valid|tuple|dict|dictionary|string|integer|int|float|boolean|instance|input|validation"
    r"|function|constrained|json|unable|inputs)\b|\[key\]|\.\d+:",
    re.IGNORECASE,
)
WRONG_VALUES = [None, True, -1, 2.5, 10**30, "", "x", [], ["x"], [[1]], [1] * 40, {"x": "y"}]


def keys_of(model, place, reader):
    def parse(key):
        return lambda value: reader(place({key: value}))

    return [pytest.param(parse(key), id=f"{model.__name__}.{key}") for key in model.model_fields]


def wasteland_row(section, name):
    return lambda row: {"game": "wasteland", section: {name: row}}


def expand_rule_file(data):
    return RuleFile.from_dict(data).expand()


@pytest.mark.parametrize(
    "parse",
    [
        *(key for rules in GAMES.values() for key in keys_of(rules, dict, rules.parse)),
        *keys_of(Item, wasteland_row("items", "pistol"), expand_rule_file),
        *keys_of(MobCard, wasteland_row("mobs", "rat"), expand_rule_file),
        *keys_of(TileCard, wasteland_row("tiles", "vault"), expand_rule_file),
        *keys_of(RuleFile, dict, expand_rule_file),
        *keys_of(Targets, dict, Targets.parse),
        *keys_of(Config, dict, load_config),
        *keys_of(Training, dict, Training.parse),
        *keys_of(Stage, dict, Stage.parse),
        *keys_of(Tournament, dict, Tournament.parse),
        *keys_of(Experiment, dict, Experiment.parse),
    ],
)
def test_no_key_is_refused_in_the_validators_terms(parse):
    messages = []
    for value in WRONG_VALUES:
        try:
            parse(value)
        except InputError as error:
            messages.append(str(error))
    assert messages
    assert [message for message in messages if JARGON.search(message)] == []
