"""Who played a saved game, and loading a folder of games that people played."""

import json
import shutil

import pytest

from mutant_agents import play_game
from mutant_env import InputError, Rules
from mutant_experiments import Replay
from mutant_experiments.runs.played_games import load_played_games
from mutant_experiments.runs.saved_games import Handover

AWAY_AND_BACK = [
    Handover(moves=2, seat=1, name="raider", person=False),
    Handover(moves=5, seat=1, name="ana", person=True),
]


def saved(deal=0, names=("random", "ana"), **who):
    return Replay(play_game(["random"] * 2, Rules(max_rounds=4), deal), deal, names, **who)


def test_a_saved_game_tells_who_made_each_move(tmp_path):
    saved(people=[1], handovers=AWAY_AND_BACK).save(tmp_path / "game.json")
    game = Replay.load(tmp_path / "game.json")
    assert [moves for moves in range(7) if not game.is_person(1, moves)] == [2, 3, 4]
    assert not game.is_person(0, 0)
    assert saved(names=["person", "random"]).people == [0]


@pytest.mark.parametrize(
    "change",
    [
        {"people": [2]},
        {"people": [1, 1]},
        {"people": [0]},
        {"handovers": [AWAY_AND_BACK[0].model_dump() | {"moves": 999}]},
        {"handovers": [AWAY_AND_BACK[0].model_dump() | {"seat": -1}]},
        {"handovers": [each.model_dump() for each in reversed(AWAY_AND_BACK)]},
    ],
)
def test_people_and_handovers_must_fit_the_game(tmp_path, change):
    data = json.loads(saved(people=[1], handovers=AWAY_AND_BACK).to_json())
    (tmp_path / "game.json").write_text(json.dumps(data | change))
    with pytest.raises(InputError, match=r"people|hand-over"):
        Replay.load(tmp_path / "game.json")


def test_a_folder_gives_each_game_with_a_person_once(tmp_path):
    with pytest.raises(InputError, match="no game"):
        load_played_games(tmp_path)
    files = [tmp_path / "a.json", tmp_path / "evening/b.JSON"]
    for deal, path in enumerate(files):
        saved(deal, people=[1]).save(path)
    shutil.copy(files[0], tmp_path / "game (1).json")
    saved(7).save(tmp_path / "agents-only.json")
    (tmp_path / "rules.json").write_text('{"players": 3}')
    assert list(load_played_games(tmp_path)) == files
    files[1].write_text(files[1].read_text()[:-20])
    with pytest.raises(InputError, match=r"b\.JSON"):
        load_played_games(tmp_path)
