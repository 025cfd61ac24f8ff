"""The beam search of a fix: which candidates it extends, and which games it judges them by."""

import itertools
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from mutant_env import Rules
from mutant_env.errors import SpaceMismatchError
from mutant_experiments import balance
from mutant_experiments.config.targets import Targets
from mutant_experiments.studies.balance.fix.search import FixSearch
from mutant_experiments.studies.balance.running import runner, skill_levels

RULE_FILE = {
    "mutants_to_win": 1,
    "may_change": {"finish_round": [True], "truce_rounds": [1, 2]},
    "targets": {"skill": "any"},
}


def run_fix(folder):
    return balance(RULE_FILE, "builder", fix=True, games=60, workers=1, out=folder, progress=False)


def test_the_fairest_candidate_is_extended_though_it_misses_another_target(monkeypatch):
    fair_but_long = {"finish_round": True}
    allowed = [fair_but_long, *({"truce_rounds": rounds} for rounds in (1, 2, 3))]
    cure = {"mutants_to_win": 2}

    def screen(search, proposals, *_):
        """Three rules do a little good. The cure does harm alone, so it is never in the beam."""
        candidates = []
        for (size, switches), variant in zip(proposals, search.variants(proposals), strict=True):
            is_fair, is_cured = "finish_round" in switches, "mutants_to_win" in switches
            candidates.append(
                SimpleNamespace(
                    size=size,
                    switches=switches,
                    finding=SimpleNamespace(variant=variant),
                    unfairness=0.0 if is_fair else 0.2 if is_cured else 0.1,
                    target_shortfall=0.5 if is_fair and not is_cured else 0.0,
                )
            )
        return candidates

    monkeypatch.setattr(FixSearch, "_screen", screen)
    monkeypatch.setattr(FixSearch, "candidates", lambda _, proposals, findings: proposals)
    search = FixSearch(Rules(), None, Targets(), [*allowed, cure], 2, MagicMock())
    _, shortlist = search.shortlist(100)
    assert (2, fair_but_long | cure) in shortlist


@pytest.mark.parametrize(
    ("refuses", "playable"),
    [
        (lambda rules: rules.finish_round, [{"truce_rounds": 1}, {"truce_rounds": 2}]),
        (lambda rules: rules != Rules(mutants_to_win=1), []),
    ],
)
def test_rules_that_the_agent_refuses_get_no_other_rules_results(
    refuses, playable, monkeypatch, tmp_path
):
    load_entrants = skill_levels.load_entrants

    def load_or_refuse(agents, rules):
        if refuses(rules):
            raise SpaceMismatchError("the agent does not fit these rules")
        return load_entrants(agents, rules)

    monkeypatch.setattr(skill_levels, "load_entrants", load_or_refuse)
    fix = run_fix(tmp_path / "run")
    for candidate in [*fix.screened, *fix.shortlist, fix.best]:
        assert candidate.finding.variant.rules == Rules(mutants_to_win=1, **candidate.switches)
    assert [candidate.switches for candidate in fix.screened] == playable


def test_each_stage_of_the_search_has_deals_of_its_own(monkeypatch, tmp_path):
    play_contests, deals = runner.play_contests, {}

    def record_deals(contests, *arguments, **options):
        for folder, contest in contests.items():
            numbers = contest.schedule.deal_numbers(np.arange(contest.schedule.games))
            deals.setdefault(folder.parent.name, set()).update(numbers.tolist())
        return play_contests(contests, *arguments, **options)

    monkeypatch.setattr(runner, "play_contests", record_deals)
    run_fix(tmp_path / "run")
    assert deals.keys() == {"screen-1", "again-1", "screen-2", "again-2", "shortlist", "study"}
    for one, other in itertools.combinations(deals, 2):
        assert deals[one].isdisjoint(deals[other]), (one, other)
