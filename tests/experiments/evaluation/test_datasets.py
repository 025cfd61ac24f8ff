"""Recorded games, read back with Minari."""

import json

import minari
import numpy as np
import pytest
from typer.testing import CliRunner

import mutant_agents
from mutant_env import InputError, Player, Rules, wasteland
from mutant_env.deals import TRAINING
from mutant_env.games import new_game
from mutant_experiments import AgentError, record
from mutant_experiments.cli import app


class Last(Player):
    def choose(self, view):
        return view.legal_moves[-1]


def with_facts(dataset):
    return zip(dataset, dataset.storage.get_episode_metadata(dataset.episode_indices), strict=True)


@pytest.mark.parametrize(
    ("agents", "rules"),
    [
        (["heuristic", "builder"], Rules()),
        ([Last, "raider"], Rules(teams="2v2", max_rounds=4)),
        (["random"], wasteland.RulesV1(max_rounds=2, heroes=["thief", "bruiser"])),
    ],
    ids=["duel", "unfinished", "wasteland"],
)
def test_minari_reads_what_each_seat_saw_and_did(agents, rules, tmp_path, monkeypatch):
    record(agents, rules, out=tmp_path / "games-v1", games=4, workers=1)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    dataset = minari.load_dataset("games-v1")
    assert list(minari.list_local_datasets()) == ["games-v1"]
    assert dataset.total_episodes == 4 * rules.players
    assert dataset.recover_environment().unwrapped.rules == rules

    episodes, by_name = list(with_facts(dataset)), {getattr(a, "__name__", a): a for a in agents}
    for first in range(0, len(episodes), rules.players):
        table = episodes[first : first + rules.players]
        deal = int(table[0][1]["deal"])
        assert deal in TRAINING
        played = mutant_agents.play_game([by_name[its["agent"]] for _, its in table], rules, deal)
        game, steps = new_game(rules, deal), [0] * rules.players
        for entry in played.log(open_cards=True):
            episode, step = table[entry.seat][0], steps[entry.seat]
            if game.legal_moves() not in (["pass"], ["end"]):
                assert np.array_equal(episode.observations[step], game.observe(entry.seat))
                assert np.array_equal(episode.infos["action_mask"][step], game.action_mask())
                assert game.move(episode.actions[step]) == entry.move
                steps[entry.seat] += 1
            game.play(entry.move)
        for seat, (episode, its) in enumerate(table):
            assert (len(episode), its["seat"]) == (steps[seat], seat)
            assert np.array_equal(episode.observations[-1], game.observe(seat))
            assert its["win_share"] == game.win_shares()[seat]
            reward = 2 * its["win_share"] - 1 if game.winners else 0
            assert episode.rewards.tolist() == [0] * (len(episode) - 1) + [reward]
            ends = episode.terminations, episode.truncations
            assert [np.flatnonzero(flags).tolist() for flags in ends] == (
                [[len(episode) - 1], []] if game.winners else [[], [len(episode) - 1]]
            )


@pytest.mark.slow
def test_workers_do_not_change_the_data(tmp_path, monkeypatch):
    monkeypatch.setattr("mutant_experiments.evaluation.datasets._PLAYED_AT_ONCE", 7)
    rules = Rules(max_rounds=1)

    def actions(workers):
        dataset = record("random", rules, out=tmp_path / str(workers), games=20, workers=workers)
        return [(its["game"], its["deal"], e.actions.tolist()) for e, its in with_facts(dataset)]

    alone = actions(1)
    assert alone == actions(2)
    assert [game for game, _, _ in alone] == sorted([*range(20)] * 2)


def test_a_fault_leaves_nothing_behind_and_nothing_is_overwritten(tmp_path):
    class Broken(Player):
        def choose(self, view):
            raise KeyError

    with pytest.raises(AgentError, match="Broken"):
        record([Broken, "random"], out=tmp_path / "new", games=2, workers=1)
    for agents, options, fault in [
        ("random", {"out": tmp_path}, "is there already"),
        ("random", {"games": 10**6 + 1}, "games must be"),
        ([], {}, "at least one agent"),
    ]:
        with pytest.raises(InputError, match=fault):
            record(agents, **{"out": tmp_path / "new"} | options)
    assert list(tmp_path.iterdir()) == []


def test_the_command_takes_any_folder_name(tmp_path):
    out = tmp_path / "my games 游戏"
    words = ["record", "a=builder", "raider", "--games", "2", "--workers", "1", "--out", str(out)]
    result = CliRunner().invoke(app, [*words, "--json"])
    dataset = minari.MinariDataset(out / "data")
    counts = {"games": 2, "episodes": 4, "steps": sum(map(len, dataset))}
    assert json.loads(result.stdout) == {"folder": str(out), **counts}
    assert dataset.spec.dataset_id == "my_games_游戏-v0"
    assert dataset.storage.metadata["agents"] == {"a": "builder-v1", "raider": "raider-v1"}
    assert CliRunner().invoke(app, words).exit_code == 2
