"""Saved games, and pictures of games."""

import io
import json

import gymnasium
import numpy as np
import pytest
from PIL import Image

import mutant_agents
import mutant_env
from mutant_env import Game, InputError, Rules
from mutant_env.mutants.narration import descriptions
from mutant_experiments import Replay, balance, benchmark, load_run, replay, suite, tournament
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.runs import saved_games
from support import TINY


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check_saved(folder, number, agents=()):
    replay(folder, number, agents, out="game.json", force=True)
    saved, row = Replay.load("game.json"), load_run(folder).games.iloc[number]
    assert (saved.deal, saved.game.decisions) == (row["deal"], row["decisions"])
    assert saved.game.win_shares()[0] == pytest.approx(row["win_share_0"])
    return saved


@pytest.mark.slow
def test_any_game_of_a_tournament_or_a_study_can_be_saved():
    tournament(["ppo", "raider"], Rules(players=3), games=60, workers=1, out="t")
    assert sorted(check_saved("t", 41).agents) in (
        ["ppo", "ppo", "raider"],
        ["ppo"] + ["raider"] * 2,
    )
    balance({"teams": "2v1"}, "builder", sweep={"max_pushes": [1]}, games=10, workers=1, out="b")
    assert check_saved("b", 15).game.rules == Rules(teams=[1, 0, 0], max_pushes=1)
    with pytest.raises(InputError, match=r" 0 .* 59"):
        replay("t", 60)


def test_a_run_that_has_moved_finds_its_own_checkpoint(tmp_path):
    config = {"training": TINY, "tournament": {"agents": ["builder"], "games": 4}}
    benchmark(config, workers=1, out="here").folder.rename("there")
    assert "trained-ppo" in check_saved("there", 1).agents


def test_a_suite_says_which_folders_hold_games():
    suite("builder", tables=["2p"], games=2, workers=1, out="s")
    with pytest.raises(InputError, match=r"s.agent-1.2p"):
        replay("s")
    assert [path.name for path in replay("s/agent-1/2p", 3, review=False)] == [
        "game-3.json",
        "game-3.html",
    ]


def test_a_users_code_runs_only_when_named_and_must_not_have_changed(tmp_path):
    code = (
        "import numpy\nopen('ran', 'w').close()\nclass Mine:\n    def act(self, _, masks, seeds):\n"
        "        return ((1 + numpy.random.random(masks.shape)) * masks).argmax(axis=1)\n"
    )
    (tmp_path / "mine.py").write_text(code)
    tournament({"me": "mine.py", "builder": "builder"}, games=40, workers=1, out="t")
    (tmp_path / "ran").unlink()
    with pytest.raises(InputError, match=r"agents=\{'me': 'mine\.py'\}"):
        replay("t", 13)
    assert not (tmp_path / "ran").exists()
    check_saved("t", 13, {"me": "mine.py"})
    with pytest.raises(InputError, match=r"game 13 .*games.csv.* me"):
        replay("t", 13, {"me": "heuristic"})


@pytest.fixture
def saved(tmp_path):
    Replay(mutant_agents.play_game(["raider"] * 2, deal=3), 3, ["a", "b"]).save("game.json")
    return tmp_path / "game.json"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data["moves"].insert(4, "make 0"), r"move 5 \('make 0'\): seat"),
        (lambda data: data["moves"].insert(2, None), "move 3 .*is text"),
        (lambda data: data["moves"].append("pass"), r"move \d+ .*the game is over"),
        (lambda data: data["moves"].pop(), r"after the last move, move \d+, the game goes on"),
        (lambda data: data.update(deal=4), r"move \d+"),
        (lambda data: data.update(format_version=2), "newer release"),
        (lambda data: data.update(environment="mutants-v9"), "mutants-v9"),
        (lambda data: data["rules"].update(players=1), "players"),
        (lambda data: data.pop("moves"), "moves: is missing"),
    ],
)
def test_a_damaged_file_names_the_move(saved, damage, cause):
    data = json.loads(saved.read_text())
    damage(data)
    saved.write_text(json.dumps(data))
    with pytest.raises(InputError, match=f"game.json: .*{cause}"):
        replay(saved)


def test_a_cut_file_names_the_move(saved):
    text = saved.read_text()
    saved.write_text(text[: text.index(",", text.index('"moves"')) + 4])
    with pytest.raises(InputError, match="at move 2"):
        Replay.load(saved)


@pytest.mark.slow
def test_a_gif_has_a_frame_for_each_move_and_replaces_nothing_unasked(saved):
    replay(saved, out="game.gif")
    scenes = [s for s in descriptions.narrate_game(Replay.load(saved).game, None) if not s["quiet"]]
    with Image.open("game.gif") as gif:
        assert gif.n_frames == len(scenes) + 1
    with pytest.raises(InputError, match="force=True"):
        replay(saved, seat=0, out="game.gif")


def test_a_picture_shows_what_its_seat_knows_and_no_more():
    def picture(hand, seat):
        seats = [{"hand": "H"}, {"hand": hand, "walls": f"{hand}---"}]
        return Game.from_position(Rules(), {"seats": seats}).picture(seat)

    assert (picture("G", 0) == picture("F", 0)).all()
    assert (picture("G", 1) != picture("F", 1)).any()
    with Image.open(io.BytesIO(Game()._repr_png_())) as image:
        assert (np.array(image) == Game().picture()).all()


@pytest.mark.parametrize("players", [2, 3, 4, 16])
def test_every_environment_renders_rgb_arrays(players):
    aec = mutant_env.env(players=players, render_mode="rgb_array")
    many = gymnasium.make_vec("mutant_env/Mutants-v0", 2, players=players, render_mode="rgb_array")
    aec.reset(seed=0)
    many.reset(seed=0)
    assert {(frame.shape, frame.dtype.name) for frame in (aec.render(), *many.render())} == {
        ((*aec.render().shape[:2], 3), "uint8")
    }


@pytest.mark.filterwarnings("ignore:::moviepy", "ignore:invalid escape", "ignore::ResourceWarning")
def test_gymnasiums_recorder_makes_a_video(tmp_path):
    env = gymnasium.make("mutant_env/Mutants-v0", max_rounds=3, render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(env, tmp_path / "videos")
    env.reset(seed=0)
    while not any(env.step(1)[2:4]):
        pass
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    assert video.stat().st_size > 2000


def test_a_game_with_too_many_moves_is_refused_before_it_is_played_again(monkeypatch):
    tournament(["builder", "raider"], games=2, workers=1, out="run")
    game = mutant_agents.play_game(["builder", "raider"])
    monkeypatch.setattr(saved_games, "MAX_MOVES", 10)
    monkeypatch.setattr(Contest, "play_games", None)
    for source in ("run", Replay(game, 0, ["a", "b"])):
        with pytest.raises(InputError, match=r"\d+ moves.*limit.* 10\b"):
            replay(source, out="game.json")


def test_a_game_that_could_not_be_loaded_is_not_saved(monkeypatch):
    game = mutant_agents.play_game(["builder", "raider"])
    with pytest.raises(InputError, match=r"agents.* at most 1000"):
        Replay(game, 0, ["a" * 1001, "b"]).save("game.json")
    monkeypatch.setattr(saved_games, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        Replay(game, 0, ["a", "b"]).save("game.json")
