"""Whatever a reader is given, it raises InputError or gives something that works."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import yaml

import mutant_agents
from fuzzing import VALUES, damaged_bytes, damaged_data, damaged_file, draws, is_refused
from mutant_env import Game, Rules, wasteland
from mutant_env.games import new_game
from mutant_experiments import Replay, load_config, load_run, replay, tournament, train
from mutant_experiments.config.assignments import read_assignments, read_choices
from mutant_experiments.config.grids import grid_settings
from mutant_experiments.config.loading import packaged_configs
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.reports import plots
from support import TINY, random_move, random_rules, walk

pytestmark = pytest.mark.filterwarnings("ignore::mutant_agents.OtherRulesWarning")
RULE_FILE = {
    "name": "Mine",
    "rules": Rules(teams="2v2").to_dict(),
    "sweep": {"mutants_to_win": "1..2", "starting_hand": [1, [0, 1, 1, 2]]},
    "variants": {"Short": {"deck": {"H": 9, "G": 8, "F": 7}}, "Printed": None},
}
WASTELAND = {
    "game": "wasteland",
    "items": {"pistol": {"damage": 3}, "jet": {"effects": [{"boosts": {"ap": 2}}]}},
    "tiles": {"vault": {"sites": ["lock"], "tokens": 2}},
    "sweep": {"mobs.rat.hp": [2, 3], "heroes": ["thief", ["thief", "bruiser"]]},
}
TRAINING = {"training": TINY | {"steps": 1024, "evaluations": 1, "opponents": ["self", "past"]}}
AGENTS = ["builder", "random"]


@pytest.fixture(autouse=True)
def _no_plots(monkeypatch):
    monkeypatch.setattr(plots, "draw", lambda plot: "<svg/>")


def fuzz(read, cases):
    """Read every case. Some must get through, or the reader may be refusing for another reason."""
    assert {is_refused(read, case) for case in cases} == {True, False}


def from_file(path, read):
    def write_and_read(content):
        path.write_bytes(content)
        read(path)

    return write_and_read


@pytest.mark.slow
def test_moves():
    def cases():
        for rng in draws(10):
            for game, move in walk(random_rules(rng.random()), 0, limit=60):
                text = damaged_bytes(move.encode(), rng).decode(errors="surrogateescape")
                yield game.clone(), rng.choice([text, text, rng.choice(VALUES)])

    def play(case):
        game, move = case
        before, legal = game.position(), game.action_mask()
        if is_refused(game.play, move):
            assert (game.position(), game.decisions) == (before, len(game.log()))
            game.play(move)
        assert legal[Game.from_position(game.rules, before).action(move)]

    fuzz(play, cases())


def test_positions():
    def cases():
        for rng in draws(25):
            rules = random_rules(rng.random(), players=rng.randint(2, 4))
            for game, _ in walk(rules, 0, limit=60):
                yield rules, damaged_data(game.position(), rng), rng

    def play_on(case):
        rules, position, rng = case
        game, space = Game.from_position(rules, position), rules.observation_space()
        while not game.over and game.decisions < 12:
            assert space.contains(game.observe(game.to_act))
            assert not is_refused(game.play, random_move(game, rng))
        assert not is_refused(lambda end: Game.from_position(rules, end), game.position())

    fuzz(play_on, cases())


@pytest.mark.slow
def test_configs(tmp_path):
    samples = [path.read_bytes() for path in packaged_configs().values()]
    samples.append(yaml.safe_dump(load_config("entropy").resolved()).encode())

    def read(path):
        config = load_config(path)
        assert load_config(config.resolved()).resolved() == config.resolved()
        grid_settings(config)

    cases = (damaged_file(rng.choice(samples), rng, yaml.safe_load) for rng in draws(250))
    fuzz(from_file(tmp_path / "mine.yaml", read), cases)


@pytest.mark.slow
def test_rule_files(tmp_path):
    def read(path):
        for variant in RuleFile.read(path).expand()[0]:
            assert new_game(variant.rules, 0).observe(0).any()

    template = Path(__file__).parents[1] / "configs/rules/house-rules.yaml"
    samples = [yaml.safe_dump(RULE_FILE).encode(), template.read_bytes()]
    samples += [
        yaml.safe_dump(WASTELAND).encode(),
        template.with_name("wasteland-heroes.yaml").read_bytes(),
    ]
    cases = (damaged_file(rng.choice(samples), rng, yaml.safe_load) for rng in draws(400))
    fuzz(from_file(tmp_path / "rules.yaml", read), cases)


@pytest.mark.slow
def test_command_line_arguments():
    def read(case):
        rule, sweep = case
        RuleFile().with_overrides(read_assignments([rule]), read_choices([sweep])).expand()

    def cases():
        for rng in draws(300):
            arguments = [rng.choice([b"teams=2v2", b"deck=9,8,7"]), b"walls_per_vat=1..3,4"]
            index = rng.randrange(2)
            arguments[index] = damaged_bytes(arguments[index], rng)
            yield [argument.decode(errors="surrogateescape") for argument in arguments]

    fuzz(read, cases())


def test_replays(tmp_path):
    game = mutant_agents.play_game(["builder"] * 2, Rules(mutants_to_win=1, walls_per_vat=1), 3)
    sample = Replay(game, 3, ["a", "b"]).to_json().encode()
    read = from_file(
        tmp_path / "game.json", lambda path: replay(path, out=tmp_path / "game.html", force=True)
    )
    fuzz(read, (damaged_file(sample, rng) for rng in draws(250)))


def test_replays_of_wasteland(tmp_path):
    game = mutant_agents.play_game(["random"] * 2, wasteland.Rules(max_rounds=2), 3)
    sample = Replay(game, 3, ["a", "b"]).to_json().encode()
    fuzz(
        from_file(tmp_path / "game.json", Replay.load),
        (damaged_file(sample, rng) for rng in draws(250)),
    )


@pytest.fixture(scope="module")
def training_folder(tmp_path_factory):
    return train(TRAINING, out=tmp_path_factory.mktemp("trained"), progress=False).folder


def damaged_checkpoints(source, folder, count, roles):
    """Tensor files are renamed to fit their new content, so that they are parsed."""
    yield shutil.copytree(source, folder)
    for rng in draws(count):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(source, folder)
        path = folder / "checkpoint/checkpoint.json"
        index = json.loads(path.read_bytes())
        if (role := rng.choice(["index", *roles])) == "index":
            index["training"] |= {"config": {}, "versions": {}}  # Nothing reads these.
            content = damaged_file(json.dumps(index).encode(), rng)
            path.write_bytes(content)
        else:
            content = damaged_tensors(path.with_name(index["files"][role]).read_bytes(), rng)
            index["files"][role] = f"{role}-{hashlib.sha256(content).hexdigest()[:16]}.safetensors"
            path.with_name(index["files"][role]).write_bytes(content)
            path.write_text(json.dumps(index))
        yield role, content


def damaged_tensors(content, rng):
    if rng.random() < 0.3:
        return damaged_bytes(content, rng)
    tensors = safetensors.numpy.load(content)
    old = tensors.pop(name := rng.choice(sorted(tensors)))
    changed = [old.T, old[None], old.ravel()[1:], old.ravel()[:0], old * np.nan, old - 1e3, old > 0]
    changed += [old.astype(dtype) for dtype in (np.float16, np.float64, np.int32)]
    changed += [np.full(old.shape, 1e300), np.full_like(old, 3e38)]
    names = [name] * 6 + ["other", "hidden.9.bias", "optimizer.x.step", f"{name}.x"]
    tensors[name] = old
    tensors[rng.choice(names)] = np.array(rng.choice(changed), order="C")
    if rng.random() < 0.1:
        del tensors[name]
    return safetensors.numpy.save(tensors)


def test_checkpoints(training_folder, tmp_path):
    def play(_):
        game, agent = Game(), mutant_agents.load(tmp_path / "run", Rules())
        assert game.action_mask()[agent.act(game.observe(0)[None], game.action_mask()[None])[0]]

    fuzz(play, damaged_checkpoints(training_folder, tmp_path / "run", 150, ["weights"]))


@pytest.mark.slow
def test_resuming_a_training(training_folder, tmp_path):
    def resume(_):
        train(TRAINING, out=tmp_path / "run", resume=True, progress=False)

    fuzz(
        resume, damaged_checkpoints(training_folder, tmp_path / "run", 30, ["weights", "training"])
    )


@pytest.fixture(scope="module")
def tournament_folder(tmp_path_factory):
    return tournament(AGENTS, games=8, out=tmp_path_factory.mktemp("played"), workers=1).folder


READERS = {
    "load_run": load_run,
    "replay": lambda run: replay(run, 3, out=run / "game.json"),
    "resume": lambda run: tournament(AGENTS, games=8, out=run, workers=1, resume=True),
}


def damaged_runs(source, folder, count, pattern):
    yield shutil.copytree(source, folder)
    for rng in draws(count):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(source, folder)
        path = rng.choice(sorted(folder.glob(pattern)))
        damage = damaged_file if path.suffix == ".json" else damaged_bytes
        content = damage(path.read_bytes(), rng)
        path.unlink()
        if rng.random() < 0.95:
            path.write_bytes(content)
        yield path.name, content


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reader", "pattern"),
    [
        ("load_run", "run.json"),
        ("load_run", "*.csv"),
        ("replay", "contests.json"),
        ("replay", "games.csv"),
        ("resume", "run.json"),
    ],
)
def test_run_folders(tournament_folder, tmp_path, reader, pattern):
    run = tmp_path / "run"
    fuzz(lambda _: READERS[reader](run), damaged_runs(tournament_folder, run, 40, pattern))


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["parts/*/*.npy", "[cg]*.*", "results.json"])
def test_resuming_repairs_what_it_can_write_again(tournament_folder, tmp_path, pattern):
    for _ in damaged_runs(tournament_folder, tmp_path / "run", 10, pattern):
        assert READERS["resume"](tmp_path / "run").to_dict()["games"] == 8
        assert json.loads((tmp_path / "run/results.json").read_bytes())["games"] == 8
        assert len(load_run(tmp_path / "run").games) == 8
