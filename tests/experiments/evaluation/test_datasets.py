"""Recorded games, read back with Minari."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
import weakref

import h5py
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


class LastMovePlayer(Player):
    def choose(self, view):
        return view.legal_moves[-1]


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Minari's store, with one dataset."""
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "store"))
    record_short_games(tmp_path / "store/first-v0")
    return tmp_path / "store"


def record_short_games(out, agents="random", games=2):
    return record(agents, Rules(max_rounds=2), out=out, games=games, workers=1)


def with_metadata(dataset):
    return zip(dataset, dataset.storage.get_episode_metadata(dataset.episode_indices), strict=True)


@pytest.mark.parametrize(
    ("agents", "rules"),
    [
        (["heuristic", "builder"], Rules()),
        ([LastMovePlayer, "raider"], Rules(teams="2v2", max_rounds=4)),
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

    episodes, by_name = list(with_metadata(dataset)), {getattr(a, "__name__", a): a for a in agents}
    for first in range(0, len(episodes), rules.players):
        table = episodes[first : first + rules.players]
        deal = int(table[0][1]["deal"])
        assert deal in TRAINING
        played = mutant_agents.play_game(
            [by_name[metadata["agent"]] for _, metadata in table], rules, deal
        )
        game, steps = new_game(rules, deal), [0] * rules.players
        for entry in played.log(open_cards=True):
            episode, step = table[entry.seat][0], steps[entry.seat]
            if game.legal_moves() not in (["pass"], ["end"]):
                assert np.array_equal(episode.observations[step], game.observe(entry.seat))
                assert np.array_equal(episode.infos["action_mask"][step], game.action_mask())
                assert game.move(episode.actions[step]) == entry.move
                steps[entry.seat] += 1
            game.play(entry.move)
        for seat, (episode, metadata) in enumerate(table):
            assert (len(episode), metadata["seat"]) == (steps[seat], seat)
            assert np.array_equal(episode.observations[-1], game.observe(seat))
            assert metadata["win_share"] == game.win_shares()[seat]
            reward = 2 * metadata["win_share"] - 1 if game.winners else 0
            assert episode.rewards.tolist() == [0] * (len(episode) - 1) + [reward]
            ends = episode.terminations, episode.truncations
            last = [len(episode) - 1]
            assert [np.flatnonzero(flags).tolist() for flags in ends] == (
                [last, []] if game.winners else [last, last]
            )


@pytest.mark.slow
def test_workers_do_not_change_the_data(tmp_path, monkeypatch):
    monkeypatch.setattr("mutant_experiments.evaluation.datasets._GAMES_PER_TASK", 7)
    rules = Rules(max_rounds=1)

    def actions(workers):
        dataset = record("random", rules, out=tmp_path / str(workers), games=20, workers=workers)
        return [
            (metadata["game"], metadata["deal"], e.actions.tolist())
            for e, metadata in with_metadata(dataset)
        ]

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
        ("random", {"out": tmp_path}, tmp_path.name),
        ("random", {"games": 10**6 + 1}, "games.*1000001"),
        ([], {}, "agent"),
    ]:
        with pytest.raises(InputError, match=fault):
            record(agents, **{"out": tmp_path / "new"} | options)
    assert list(tmp_path.iterdir()) == []


def test_the_command_takes_any_folder_name_outside_a_store(tmp_path):
    out = tmp_path / "my games 游戏"
    arguments = [
        "record",
        "a=builder",
        "raider",
        "--games",
        "2",
        "--workers",
        "1",
        "--out",
        str(out),
    ]
    result = CliRunner().invoke(app, [*arguments, "--json"])
    dataset = minari.MinariDataset(out / "data")
    counts = {"games": 2, "episodes": 4, "steps": sum(map(len, dataset))}
    assert json.loads(result.stdout) == {"folder": str(out), **counts}
    assert dataset.spec.dataset_id == "my_games_游戏-v0"
    assert dataset.storage.metadata["agents"] == {"a": "builder-v1", "raider": "raider-v1"}
    assert CliRunner().invoke(app, arguments).exit_code == 2


@pytest.mark.parametrize(
    "path", ["games", "my games-v0", "x/games-v0", "data/games-v0", "first-v0/games-v0"]
)
def test_a_path_that_minari_could_not_list_is_refused(path, store):
    with pytest.raises(InputError, match="games-v0"):
        record_short_games(store / path)
    assert list(minari.list_local_datasets()) == ["first-v0"]
    assert not (store / path).exists()


def test_a_folder_of_datasets_stays_fit_to_be_a_store(store, monkeypatch):
    monkeypatch.delenv("MINARI_DATASETS_PATH")
    with pytest.raises(InputError, match="games-v0"):
        record_short_games(store / "games")


def test_folders_within_the_store_are_namespaces(store):
    record_short_games(store / "cards/short/games-v2")
    assert list(minari.list_local_datasets()) == ["first-v0", "cards/short/games-v2"]
    assert minari.namespace.list_local_namespaces() == ["cards", "cards/short"]
    assert minari.load_dataset("cards/short/games-v2").spec.namespace == "cards/short"


def test_a_recording_in_progress_leaves_the_store_listable(store):
    listings = []

    class Lister(LastMovePlayer):
        def choose(self, view):
            listings.append(list(minari.list_local_datasets()))
            return super().choose(view)

    record_short_games(store / "second-v0", Lister)
    assert listings[0] == ["first-v0"]


def test_combined_datasets_keep_whose_episodes_they_are(store):
    parts = [
        minari.load_dataset("first-v0"),
        record_short_games(store / "b-v0", ["raider", "builder"]),
    ]
    combined = minari.combine_datasets(parts, "both-v0")
    keys = "agent", "seat", "deal", "game", "win_share"
    expected = [
        {key: metadata[key] for key in keys}
        for part in parts
        for _, metadata in with_metadata(part)
    ]
    assert [metadata["options"] for _, metadata in with_metadata(combined)] == expected
    assert {metadata["agent"] for metadata in expected} == {"random", "raider", "builder"}


FILE_SIZE_LIMIT_SCRIPT = """
import gc, os, resource, sys
from typer.testing import CliRunner
from mutant_experiments.cli import app

def run(out):
    words = "record random --set max_rounds=10 --games 20 --workers 1 --out"
    return CliRunner().invoke(app, [*words.split(), out])

assert run("whole").exit_code == 0
size = os.path.getsize("whole/data/main_data.hdf5")
for room in (0, 10_000, size // 3, size * 9 // 10, size - 1):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    done = run("cut")
    gc.collect()
    print(done.exit_code, done.stderr.strip())
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX resource limits")
def test_a_write_that_fails_gives_one_message_and_leaves_nothing(tmp_path):
    process = subprocess.run(
        [sys.executable, "-c", FILE_SIZE_LIMIT_SCRIPT], cwd=tmp_path, capture_output=True, text=True
    )
    assert (process.returncode, "Traceback" in process.stderr) == (0, False), process.stderr[-2000:]
    lines = process.stdout.splitlines()
    assert len(lines) == 5
    for line in lines:
        assert line.startswith("2 ")
        assert str(tmp_path / "cut") in line
        assert os.strerror(errno.EFBIG) in line
    assert [path.name for path in tmp_path.iterdir()] == ["whole"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_ctrl_c_in_h5pys_clean_up_stops_the_recording(tmp_path, monkeypatch):
    create, sent = h5py.Group.create_dataset, []

    def create_and_interrupt(*args, **options):
        dataset = create(*args, **options)
        if not sent:
            main = threading.main_thread().ident
            sent.append(weakref.ref(dataset, lambda _: signal.pthread_kill(main, signal.SIGINT)))
        return dataset

    monkeypatch.setattr(h5py.Group, "create_dataset", create_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        record_short_games(tmp_path / "games-v0", games=40)
    assert list(tmp_path.iterdir()) == []
