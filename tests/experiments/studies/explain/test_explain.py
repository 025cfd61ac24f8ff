"""`mutant explain`."""

import dataclasses
import json
import re
import shutil
from collections import Counter

import numpy as np
import pytest
from typer.testing import CliRunner

from mutant_agents import load
from mutant_agents.loading.specs import resolve_agent
from mutant_env import Batch, Game, InputError, Rules
from mutant_env.agent_api.player import must_pass
from mutant_env.deals import EVALUATION
from mutant_env.envs.player_batch import make_batch
from mutant_experiments import explain, load_run
from mutant_experiments.cli import app
from mutant_experiments.evaluation.schedule import SelfPlaySchedule
from mutant_experiments.reports.formatting import estimate_phrase
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.balance.metrics.decisions import Decisions
from mutant_experiments.studies.balance.metrics.drama import LEAD_FIELDS, LeadTracker
from mutant_experiments.studies.balance.running.game_traces import TracedContest
from mutant_experiments.studies.balance.running.mechanics import (
    MECHANICS,
    MechanicWorth,
    RestrictedAgent,
    restricted_contest,
    win_rate_loss,
)
from mutant_experiments.studies.explain import habits
from mutant_experiments.studies.explain.habit_report import habit_sentences
from mutant_experiments.studies.explain.rulings import QUESTIONS

BY_NAME = {each.name: each for each in MECHANICS}


@pytest.mark.slow
def test_pushing_is_worth_more_than_patching_and_a_run_resumes(tmp_path):
    command = "explain --set mixing=no --set max_rounds=40 --games 400 --no-practice"
    command += " --workers 1 --json --out"
    printed = CliRunner().invoke(app, [*command.split(), str(tmp_path)])
    result = json.loads(printed.stdout)
    rows = {row["name"]: row for row in result["mechanics"]}
    assert list(rows) == ["push", "mix", "patch", "assist", "build_for_teammate"]
    assert rows["push"]["low"] > rows["patch"]["high"]
    assert rows["push"]["uses"] > 1
    assert [rows["mix"][key] for key in ("uses", "worth", "low", "high")] == [0] * 4
    assert result["most_valuable"] == ["push"]
    assert len(load_run(tmp_path).steps) == 4
    assert len(list(tmp_path.glob("plots/*.svg"))) == 4
    for stage in ("watched", "changed/1"):
        shutil.rmtree(tmp_path / "parts" / stage)
    rules = Rules(mixing=False, max_rounds=40)
    again = explain(
        tmp_path / "config.yaml", games=400, practice=False, workers=1, out=tmp_path, resume=True
    )
    assert (again.to_dict(), again.rules) == (result, rules)


@pytest.fixture(scope="module")
def explained(tmp_path_factory):
    """Nobody pushes, so no ruling on patches can come up."""
    rules = Rules(mutants_to_win=1, max_pushes=0, max_rounds=5)
    return explain(rules, "expert", games=40, workers=1, out=tmp_path_factory.mktemp("run"))


def with_worths(explained, **worths):
    """Return the explanation as if the mechanics were worth these points, with these margins."""
    none = Estimate(0, 0, 0)
    mechanics = [
        MechanicWorth(BY_NAME[name], None, none, None, Estimate(at, at - by, at + by).times(0.01))
        for name, (at, by) in worths.items()
    ]
    return dataclasses.replace(explained, mechanics=mechanics)


def paragraphs(explanation):
    return [text for section in explanation.report().sections for text in section.findings]


@pytest.mark.parametrize(
    ("worths", "best", "dead"),
    [
        ({"push": (30, 2), "mix": (0, 1)}, ["push"], ["mix"]),
        ({"push": (30, 5), "mix": (28, 5)}, ["push", "mix"], []),
        ({"push": (30, 5), "mix": (20, 25)}, ["push", "mix"], []),
        ({"mix": (4, 8)}, [], []),
        ({"mix": (-6, 2)}, [], ["mix"]),
    ],
)
def test_a_mechanic_is_called_dead_or_best_only_if_that_is_shown(worths, best, dead, explained):
    explanation = with_worths(explained, **worths)
    first_look, opening, *_ = explanation.to_dict()["sentences"][0].lower().split(". ")
    assert "first look" in first_look
    assert [name for name in worths if name in opening] == best
    assert [each.mechanic.name for each in explanation.dead] == dead


@pytest.mark.parametrize(
    ("luck", "figures"),
    [(Estimate(1, 0.46, 1), ["46%", "100%"]), (Estimate(0.3, 0.26, 0.34), ["30.0%"]), (None, [])],
)
def test_the_share_of_the_cards_is_a_range_if_the_games_are_few(luck, figures, explained):
    sections = dataclasses.replace(explained, luck=luck).report().sections
    (luck_section,) = (
        section for section in sections if any(plot.name == "steps" for plot in section.plots)
    )
    for text in (sections[0].findings[1], luck_section.findings[0]):
        assert re.findall(r"[\d.]+%", text.split(". ")[0]) == figures


def test_a_habit_that_few_games_show_comes_with_its_interval():
    text = habit_sentences({"mix_swaps": Estimate(0.5, 0.2, 0.8)})[0]
    assert re.findall(r"\d+", text) == ["50", "20", "80"]


def test_a_ruling_that_changed_no_game_is_named_however_few_the_games(explained):
    rows = {row["name"]: row for row in explained.to_dict()["rulings"]}
    assert [rows["patch_saves_fev"][key] for key in ("changed", "games")] == [0, 20]
    assert not rows["patch_saves_fev"]["dead"]
    question = QUESTIONS["patch_saves_fev"]
    (sentence,) = (text for text in paragraphs(explained) if question in text)
    assert re.findall(r"\d+", sentence) == ["20"]


def test_the_summary_says_what_uneven_teams_win(tmp_path):
    rules = Rules(teams=[0, 1, 0], mutants_to_win=1, max_pushes=0, max_rounds=8)
    explanation = explain(rules, games=20, practice=False, workers=1, out=tmp_path)
    larger = (explanation.outcomes["winners"] == 1).sum() / (
        explanation.outcomes["winners"] > 0
    ).sum()
    rates = re.findall(r"[\d.]+%", explanation.to_dict()["sentences"][2])
    assert rates[:2] == [f"{larger:.1%}", f"{1 - larger:.1%}"]


def test_the_summary_speaks_of_unfinished_games(explained):
    share = explained.finding.strongest.measures["unfinished"]
    assert share.value == pytest.approx((explained.outcomes["winners"] == 0).mean())
    assert estimate_phrase(share) in explained.to_dict()["sentences"][1]


@pytest.mark.parametrize("name", ["mix", "patch", "assist"])
def test_forbidding_what_is_switched_off_costs_exactly_nothing(name):
    rules = Rules(teams="2v2", mixing=False, patching=False, assisting=False, max_rounds=20)
    contest = restricted_contest(
        BY_NAME[name], rules, resolve_agent("heuristic", rules), 60, 0, EVALUATION
    )
    assert BY_NAME[name].why_absent(rules) is not None
    assert BY_NAME[name].why_absent(Rules(teams="2v2")) is None
    assert win_rate_loss(contest.play(0), 2).value == pytest.approx(0, abs=1e-12)


def test_only_one_side_is_restricted():
    rules = Rules(players=3, max_rounds=40)
    contest, kept = (
        restricted_contest(
            BY_NAME["push"], rules, resolve_agent("raider", rules), 3, 0, EVALUATION
        ),
        {1: []},
    )
    contest.play_games(range(3), 0, kept)
    game, pushers = Game(rules, int(contest.schedule.deal_numbers(np.array([1]))[0])), set()
    for action in kept[1]:
        while must_pass(game):
            game.play("pass")
        pushers |= {game.to_act} if game.move(action).startswith("push") else set()
        game.play(action)
    assert pushers == {0, 2}


@pytest.mark.slow
@pytest.mark.parametrize("switches", [{"teams": "2v2"}, {"players": 3, "rotate_start": True}])
def test_the_counts_are_those_of_the_games_logs(switches):
    rules = Rules(mutants_to_win=1, max_rounds=25, **switches)
    schedule, agent = SelfPlaySchedule(rules.sides, 1, 12, 0, EVALUATION), load("expert", rules)
    records = TracedContest(
        rules, schedule, [resolve_agent("expert", rules)], count=habits.count_habits
    ).play(0)
    for record, deal in zip(records, schedule.deal_numbers(np.arange(12)).tolist(), strict=True):
        batch, game = Batch(rules, 1, deals=[deal], history=agent.history), Game(rules, deal)
        counts, with_card = Counter(), set()
        while not game.over:
            position, seat = game.position(), game.to_act
            (action,) = batch.ask(agent)
            kind, *words = game.move(int(action)).split()
            counts[kind] += 1
            counts["laid_G"] += kind == "wall" and words[0] == "G"
            counts["build_for_teammate"] += kind in ("wall", "load") and int(words[-1]) != seat
            if kind == "mix":
                walls = position["seats"][seat]["walls"].replace("-", "")
                counts["mix_swaps"] += sorted(words[0]) != sorted(walls)
            if kind not in ("pass", "mix") and seat == position["turn"]:
                with_card.add((position["round"], seat))
            game.play(int(action))
            batch.step([action])
        for name in (*BY_NAME, "laid_G", "mix_swaps"):
            assert record[name] == counts[name], name
        end = game.position()
        place = (end["turn"] - (end["round"] - 1) * rules.rotate_start) % rules.players
        assert record["turns"] == (end["round"] - 1) * rules.players + place + 1
        assert (record["decisions"], record["turns_with_card"]) == (game.decisions, len(with_card))


def decision(position, probabilities, players=2):
    game = Game.from_position(Rules(players=players), position)
    row = np.zeros((1, game.rules.action_count), np.float32)
    row[0, [game.action(move) for move in probabilities]] = list(probabilities.values())
    seen = game.observe(0)[None], game.action_mask()[None]
    return Decisions(game.rules, np.ones(1, int), *seen, row, row.argmax(axis=1))


@pytest.mark.parametrize(
    ("phase", "probabilities", "real"),
    [
        ("push", {"push H 1 n": 0.5, "push H 1 e": 0.5}, False),
        ("push", {"push H 1 n": 0.5, "pass": 0.5}, True),
        ("mix", {"mix GF": 0.5, "pass": 0.5}, False),
        ("mix", {"mix HF": 0.5, "pass": 0.5}, True),
    ],
)
def test_a_choice_between_moves_that_are_alike_is_no_real_choice(phase, probabilities, real):
    seats = [{"hand": "H", "walls": "GF--"}, {"walls": "HH--"}]
    assert decision({"phase": phase, "seats": seats}, probabilities).has_real_choice.tolist() == [
        real
    ]


def test_a_push_is_counted_by_its_moment_and_its_target():
    seats = [{"hand": "H"}, {"walls": "G---"}, {"walls": "GGGG", "fev": 1}]
    counts = habits.count_habits(decision({"phase": "push", "seats": seats}, {"push H 2 n": 1}, 3))
    names = "push_when_loaded", "push_when_finished", "push_at_leader", "push_at_next"
    assert [counts[name][0] for name in (*names, "leader_by_chance")] == [1, 0, 1, 0, 0.5]


def test_the_lead_changes_only_when_another_side_is_clearly_ahead():
    records = np.zeros(2, [("winners", np.uint16), ("rounds", np.uint32), *LEAD_FIELDS])
    tracker, courses = (
        LeadTracker(records),
        [[0.52, 0.7, 0.48, 0.3, 0.05], [0.5, 0.48, 0.52, 0.6, 0.7]],
    )
    for number, chances in enumerate(np.transpose(courses), start=1):
        tracker.record_round(
            np.arange(2), np.full(2, number), np.column_stack([chances, 1 - chances])
        )
    records["winners"], records["rounds"] = [2, 1], 5
    tracker.finish()
    columns = [records[name].tolist() for name in ("lead_changes", "known_in", "known_rightly")]
    assert columns == [[1, 0], [5, 0], [1, 0]]
    assert records["called"].tolist() == [[0, 0, 1, 1, 1], [1, 0, 1, 1, 1]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rules": {"game": "wasteland"}}, "for the card game"),
        ({"rules": {"sweep": {"players": [2, 3]}}}, "one set of rules"),
        ({"agent": "heuristic"}, "cannot say who is ahead"),
        ({"agent": "expert:8"}, "cannot say who is ahead"),
        ({"games": 3}, "from 20 to"),
        ({"games": 10**7}, "from 20 to"),
    ],
)
def test_bad_input_writes_nothing(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        explain(out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_an_agent_that_is_restricted_in_nothing_plays_as_it_does_with_its_history():
    rules = Rules(players=3)
    spec = resolve_agent("expert", rules)
    plain, wrapped = spec.make(0), RestrictedAgent(spec.make, np.zeros(rules.action_count, bool), 0)
    batch, without_history = make_batch([wrapped], rules, 64), 0
    for _ in range(60):
        actions = batch.ask(plain)
        assert (batch.ask(wrapped) == actions).all()
        blind = plain.act(batch.observations, batch.masks, batch.seeds())
        without_history += (blind != actions).sum()
        batch.step(actions)
    assert without_history > 0
