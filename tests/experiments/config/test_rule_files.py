"""Rule files and sweeps, as designers type them."""

import re

import pytest

from mutant_env import InputError, Rules
from mutant_experiments.config.assignments import read_choices
from mutant_experiments.config.rule_files import RuleFile, load_rules, read_rule_file
from support import ROOT

STARTER = ROOT / "configs/rules/house-rules.yaml"
PLAIN = "teams: 2v2\nfinish_round: yes\ntie_break: play_on\n"


def read_variants(tmp_path, content):
    path = tmp_path / "rules.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return RuleFile.read(path).expand()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.upper(),
        "Teams: 2 vs 2\nFinish Round: On\nTie-Break: Play On",
        '{"rules": {"teams": "2v2", "finish_round": true, "tie_break": "play_on"}}',
        f"name: 1984\nsweep:\nvariants:\n{PLAIN}",
    ],
)
def test_files_as_people_type_them(content, tmp_path):
    ((variant,), _) = read_variants(tmp_path, content)
    assert variant.rules == Rules(teams=[0, 1, 0, 1], finish_round=True, tie_break="play_on")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("finsh_round: yes", "'finish_round'"),
        ("sweap: {players: [2, 3]}", "'sweep'"),
        ("sweep: {playrs: [2, 3]}", "'players'"),
        ("variants: {Mine: {hand_limt: 3}}", "Mine.*hand_limt.*hand_limit"),
        ("players: 2\nPlayers: 3", "players.*twice"),
        ("players: 2\nrules: {players: 3}", "players.*twice"),
        ("deck: {H: 20, G: 20, F: 0}", "deck.*20, 20, 0"),
        ("max_rounds: 8", "9 rounds.*max_rounds.*8"),
        ("tie_break: play_on", "tie_break.*finish_round"),
        ("sweep: {players: [2, 99]}", "players.*16.*99"),
        ("sweep: {players: []}", "at least 1"),
        ("sweep: {players: 2..16, max_rounds: 100..200}", "1,515 variants"),
        ("variants: {Mine: 3}", "variants.Mine"),
        ("- players: 3", "players: 4"),
        ("seed: 7", "seed="),
        ("", "empty"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(content, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_variants(tmp_path, content)


def test_names_stay_as_typed_and_lists_need_no_brackets(tmp_path):
    text = "deck: 9, 8, 7\nstarting_hand: 0, 1\n"
    text += 'variants: {1.1: {}, 1.10: {}, Off: {}, "\\ud83d\\ude00": {}}'
    expanded, _ = read_variants(tmp_path, text)
    assert [variant.name for variant in expanded] == ["1.1", "1.10", "Off", "😀"]
    assert expanded[0].rules == Rules(deck=[9, 8, 7], starting_hand=[0, 1])
    assert read_variants(tmp_path, "name: No")[0][0].name == "No"


def test_set_overrides_a_sweep():
    rule_file = RuleFile.from_dict({"sweep": {"players": [2, 3]}}).with_overrides({"players": 4})
    assert [variant.rules for variant in rule_file.expand()[0]] == [Rules(players=4)]


def test_the_starter_file_is_the_printed_game_and_names_every_switch(tmp_path):
    text = STARTER.read_text(encoding="utf-8")
    assert read_variants(tmp_path, text)[0][0].rules == Rules()
    assert all(f"{name}:" in text for name in Rules.model_fields)
    start, sweep, rest = text.partition("# sweep:")
    uncommented = start + f"\n{sweep}{rest}".replace("\n# ", "\n")
    expanded, left_out = read_variants(tmp_path, uncommented)
    assert (len(expanded), len(left_out)) == (9, 3)


def test_defaults_follow_the_swept_players_and_teams_bring_their_own(tmp_path):
    expanded, _ = read_variants(tmp_path, "sweep: {players: 2-4}")
    assert [variant.rules for variant in expanded] == [Rules(players=n) for n in (2, 3, 4)]
    expanded, _ = read_variants(tmp_path, "players: 2\nsweep: {teams: [none, 2v2, 3v3]}")
    assert [variant.rules.hand_limit for variant in expanded] == [2, 4, 6]


def test_flags_take_ranges_and_lists_of_lists():
    flags = ["players=2..4,8", "starting_hand=[0,1],1", "max_pushes=none", "Max-Pushes=1"]
    assert read_choices(flags) == {
        "players": [2, 3, 4, 8],
        "starting_hand": [[0, 1], 1],
        "max_pushes": [None, 1],
    }


def test_other_commands_take_a_named_file_but_no_sweep(tmp_path):
    assert Rules(**read_rule_file(STARTER, ["teams=2v2"]).rules) == Rules(teams="2v2")
    (tmp_path / "sweep.yaml").write_text("sweep: {players: [2, 3]}")
    with pytest.raises(InputError, match="mutant balance"):
        read_rule_file(tmp_path / "sweep.yaml", [])


EDITIONS = """name: Ideas
players: 3
hand_limit: 4
variants:
  Short game: {mutants_to_win: 1}
  Big hands:
    hand_limit: 6
"""


@pytest.mark.parametrize("name", ["Big hands", "big-hands", " BIG  HANDS"])
def test_a_variant_is_chosen_by_name_and_flags_go_on_top_of_it(name, tmp_path):
    (file := tmp_path / "ideas.yaml").write_text(EDITIONS)
    assert load_rules(file, name) == Rules(players=3, hand_limit=6)
    chosen = read_rule_file(file, ["hand_limit=5"], variant=name)
    assert (chosen.name, chosen.game_rules().hand_limit) == ("Ideas: Big hands", 5)


@pytest.mark.parametrize("name", [None, "Small hands"])
def test_without_a_known_variant_the_names_are_listed(name, tmp_path):
    (file := tmp_path / "ideas.yaml").write_text(EDITIONS)
    with pytest.raises(InputError, match="'Short game', 'Big hands'"):
        load_rules(file, name)


def test_a_combination_of_a_sweep_goes_by_the_name_in_its_report(tmp_path):
    (file := tmp_path / "ideas.yaml").write_text(EDITIONS + "sweep: {max_pushes: [1, 2]}")
    for variant in RuleFile.read(file).expand()[0]:
        assert load_rules(file, variant.name) == variant.rules
    assert read_rule_file(file, ["max_pushes=2"], variant="Big hands").game_rules() == variant.rules


def test_an_only_variant_needs_no_name(tmp_path):
    (file := tmp_path / "ideas.yaml").write_text("variants: {Mine: {hand_limit: 6, mixing: no}}")
    assert load_rules(file) == Rules(hand_limit=6, mixing=False)
    assert read_rule_file(file, ["hand_limit=5"]).game_rules() == Rules(hand_limit=5, mixing=False)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("# Mine\nPlayers: four\n\nMutants to wim: 2", [2, 4]),
        (EDITIONS + "    mixing: maybe", [8]),
        (EDITIONS + "    tie_break: play_on", [8]),
        ("rules:\n  mixing: no\n  starting_hand: [1, 1, 1]", [3]),
        ("starting_hand:\n  - 1\n  - many", [3]),
        ("targets:\n  fairness: 1\n  lenght: 15", [3]),
        ('{\n\t"players": 3,\n\t"sweep": {\n\t\t"max_pushes": [1, -1]}}', [4]),
    ],
)
def test_a_mistake_names_its_file_and_line(text, lines, tmp_path):
    with pytest.raises(InputError) as refusal:
        read_variants(tmp_path, text)
    assert [*map(int, re.findall(r"rules.yaml, line (\d+)", str(refusal.value)))] == lines


def test_a_flags_mistake_is_not_put_down_to_the_file(tmp_path):
    (file := tmp_path / "ideas.yaml").write_text("hand_limit: 4")
    with pytest.raises(InputError, match=r"^hand_limit"):
        read_rule_file(file, ["hand_limit=0"]).game_rules()
