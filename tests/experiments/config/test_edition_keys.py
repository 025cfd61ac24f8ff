"""An edition's switches and effects in flags, sweeps and variants, as designers type them."""

import pytest

from mutant_env import InputError, Rules
from mutant_env.switches import rule_flags
from mutant_experiments.config.assignments import read_assignments, read_choices
from mutant_experiments.config.rule_files import RuleFile

LOOT = {"name": "Loot", "when": "wall_falls", "do": "steal_fev"}
CATCH_UP = {"name": "Catch up", "when": "turn_starts", "if": "behind", "do": "draw"}
REPAIR = {"when": "patch", "do": "draw"}
EDITION = {"players": 3, "beats": {"G": "GF"}, "effects": [LOOT, CATCH_UP]}


def studied(*, sets=(), sweeps=(), **more):
    rule_file = RuleFile.from_dict(EDITION | more)
    return rule_file.with_overrides(read_assignments(sets), read_choices(sweeps)).expand()[0]


@pytest.mark.parametrize(
    ("flags", "changes"),
    [
        (["mutants_to_win=3,2,3", "reach=1"], {"mutants_to_win": [3, 2, 3], "reach": 1}),
        (["patchable=h,g"], {"patchable": "HG"}),
        (["beats=H:GF,F:none"], {"beats": {"H": "GF", "F": ""}}),
        (["beats={H: GF}"], {"beats": {"H": "GF"}}),
        (["beats.Human=GF"], {"beats": {"H": "GF", "G": "GF"}}),
        (["effects=none"], {"effects": []}),
        (["effects=when:patch,do:draw"], {"effects": [REPAIR]}),
        (["effects=when: patch, do: draw"], {"effects": [REPAIR]}),
        (["effects={when:patch,do:draw},{when:patch,do:draw}"], {"effects": [REPAIR, REPAIR]}),
        (["effects=when:patch,do:draw"] * 2, {"effects": [REPAIR, REPAIR]}),
        (["effects.Catch up.count=2"], {"effects": [LOOT, CATCH_UP | {"count": 2}]}),
        (["effects.2.if=ahead"], {"effects": [LOOT, CATCH_UP | {"if": "ahead"}]}),
        (["effects.loot=no"], {"effects": [CATCH_UP]}),
        (["effects.Loot=when:patch,do:draw"], {"effects": [REPAIR | {"name": "Loot"}, CATCH_UP]}),
        (
            ["effects.Mend=when:patch,do:draw"],
            {"effects": [LOOT, CATCH_UP, REPAIR | {"name": "Mend"}]},
        ),
    ],
)
def test_set_takes_an_editions_switches(flags, changes):
    (variant,) = studied(sets=flags)
    assert variant.rules == Rules(**EDITION | changes)
    recorded = read_assignments(rule_flags(variant.rules)[1::2])
    assert Rules(**recorded) == variant.rules


@pytest.mark.parametrize(
    ("flag", "switch", "values"),
    [
        ("mutants_to_win=3,[3,2,3]", "mutants_to_win", [3, [3, 2, 3]]),
        ("patchable=none,HG", "patchable", ["", "HG"]),
        ("beats=H:G,H:GF", "beats", [{}, {"H": "GF"}]),
        ("effects=none,{when:patch,do:draw}", "effects", [[], [REPAIR]]),
        ("effects.Loot=yes,no", "effects", [[LOOT, CATCH_UP], [CATCH_UP]]),
        ("effects.Loot.count=1..2", "effects", [[LOOT | {"count": n}, CATCH_UP] for n in (1, 2)]),
    ],
)
def test_a_sweep_takes_an_editions_switches(flag, switch, values):
    expected = [Rules(**EDITION | {switch: value}) for value in values]
    assert [variant.rules for variant in studied(sweeps=[flag])] == expected


def test_a_variant_may_change_one_effect():
    (variant,) = studied(variants={"Rich": {"effects.Loot.count": 3}})
    assert [effect.count for effect in variant.rules.effects] == [3, 1]


def test_effects_of_one_name_make_variants_of_different_names():
    variants = studied(sweep={"effects": [LOOT, LOOT | {"count": 2}]})
    assert len({variant.name for variant in variants}) == 2


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("effects.Lot.count=2", "did you mean 'Loot'"),
        ("effects.Loot.cuont=2", "1st entry.*did you mean 'count'"),
        ("effects.Loot=2", "yes, no"),
        ("beats.X=G", "no such card"),
    ],
)
def test_a_part_that_is_not_there_is_refused(flag, cause):
    with pytest.raises(InputError, match=cause):
        studied(sets=[flag])


@pytest.mark.parametrize(
    ("effect", "line", "cause"),
    [
        ("{when: patch, do: drow}", 4, "did you mean 'draw'"),
        ("when: patch\n    do: draw\n    cuont: 2", 6, "did you mean 'count'"),
        ("{when: mix, who: other, do: draw}", 4, "no other seat"),
        ("when: patch\n    seats: [3]\n    do: draw", 5, "no seat 3"),
    ],
)
def test_a_bad_effect_is_refused_with_its_place_and_line(effect, line, cause, tmp_path):
    text = f"players: 3\neffects:\n  - {{when: patch, do: draw}}\n  - {effect}"
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=f"mine.yaml, line {line}: effects .2nd entry.*{cause}"):
        RuleFile.read(tmp_path / "mine.yaml").expand()
