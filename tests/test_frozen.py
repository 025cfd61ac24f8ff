"""Recorded playthroughs pin each version of the environment and of the baselines.

If one fails, a released version has changed how it plays: put the change in a new version.
`python tests/test_frozen.py` records what the file lacks, and leaves the rest alone.
"""

import hashlib
import json
from pathlib import Path
from typing import get_args

import pytest

import mutant_agents
from mutant_agents.expert.table_kinds import TableKind, table_kind
from mutant_agents.shipped import shipped_checkpoint, shipped_checkpoints
from mutant_env import Rules, wasteland
from mutant_env.agent_api.player import GameSession
from mutant_env.games import new_game
from mutant_env.jit.rng import decision_seed
from mutant_experiments import load_config, tournament
from mutant_experiments.config.loading import packaged_configs
from mutant_experiments.config.training import Training
from mutant_experiments.evaluation.suites import SUITES

FILE = Path(__file__).with_name("playthroughs.json")
SUITE = {name: table.rules for name, table in SUITES["suite-v1"].tables.items()}
OPPONENTS = SUITES["suite-v1"].tables["2p"].opponents
CASES = [f"{agent} {table}" for agent in (*OPPONENTS, "search-v1:100") for table in SUITE]
CASES += [f"expert-v{version} {table}" for version in (1, 2) for table in SUITE]
CASES += [f"expert-v2 {table} with-history" for table in (*SUITE, "6p", "edition", "effects")]
CASES += ["wrecker-v1 2p", "wildcard-v1 2p", "wildcard-v1 3p", "wildcard-v1 2v2", "loner-v1 2v2"]
CASES += [
    f"{agent} {game}-{players}p"
    for game in ("wasteland", "wasteland-v1")
    for agent in ("random-v1", "heuristic-v1")
    for players in (2, 4)
]
TABLES = SUITE | {f"wasteland-{n}p": wasteland.Rules(players=n) for n in (2, 4)}
TABLES["6p"] = Rules(players=6)
TABLES["edition"] = Rules(
    players=3,
    beats={"H": "GF"},
    effects=[
        {"when": "wall_falls", "do": "steal_fev", "card": "HG"},
        {"when": "turn_starts", "if": "behind", "do": "draw"},
    ],
)
TABLES["effects"] = Rules(
    effects=[
        {"when": "mix", "do": "reveal"},
        {"when": "load", "do": "skip", "phase": "make"},
        {"when": "wall_holds", "do": "spill"},
        {"when": "patch", "do": "draw"},
    ]
)
TABLES |= {f"wasteland-v1-{n}p": wasteland.RulesV1(players=n) for n in (2, 4)}


def playthrough(case):
    """The moves of three games' openings, and a digest of all that the seats saw."""
    name, table, *with_history = case.split()
    rules, seen, moves = TABLES[table], hashlib.sha256(), []
    longest = 1000 if table.startswith("wasteland") else 200
    agent = mutant_agents.load(name, rules)
    for deal in range(3):
        game, actions = new_game(rules, deal), []
        session = GameSession(rules, game, deal)
        while (seat := game.to_act) is not None and game.decisions < longest:
            view = game.observe(seat)[None], game.action_mask()[None]
            seen.update(view[0].astype("<f4").tobytes() + view[1].tobytes())
            seeds = [decision_seed(deal, seat, game.decisions)]
            actions.append(session.ask(agent) if with_history else agent.act(*view, seeds)[0])
            game.play(actions[-1])
        moves.append(" ".join(map(str, actions)) + f" -> {game.winners}")
    return {"actions": moves, "seen": seen.hexdigest()[:16]}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_it_plays_as_recorded(case):
    assert playthrough(case) == json.loads(FILE.read_text())[case]


@pytest.mark.slow
@pytest.mark.parametrize("table", SUITE)
def test_shipped_weights_are_small_say_how_they_were_made_and_beat_the_heuristic(table, tmp_path):
    checkpoint = shipped_checkpoints("ppo-v1")[table]
    record = checkpoint.training
    assert record["command"] == f"mutant train ppo-{table} --seed {record['seed']}"
    assert record["steps"] >= record["config"]["training"]["steps"]
    assert sum(w.nbytes for w in checkpoint.tensors("weights").values()) < 2**20
    rules = SUITE[table]
    standings = tournament(["ppo", "heuristic"], rules, games=1600, workers=1, out=tmp_path)
    assert standings.rates["ppo"].low > standings.fair_share


def stored_settings(checkpoint):
    """The checkpoint's training settings, with the defaults of the keys that came after it."""
    stored = checkpoint.training["config"]["training"]
    return Training().model_dump(mode="json") | stored


def test_expert_is_small_and_ended_with_the_last_stage_of_its_recipe():
    checkpoint, recipe = shipped_checkpoint("expert-v1"), load_config("expert").training
    used = stored_settings(checkpoint)
    # That stage was a run of its own.
    own = {"opening", "steps", "start_from", "teacher", "imitation_steps", "threads"}
    own |= {"evaluations", "evaluation_games"}
    assert used | recipe.model_dump(mode="json", exclude=own) == used
    share = 1 - sum(stage.share for stage in recipe.opening)
    assert checkpoint.training["steps"] == pytest.approx(share * recipe.steps, rel=0.01)
    assert sum(w.nbytes for w in checkpoint.tensors("weights").values()) < 2**20


@pytest.mark.parametrize("kind", get_args(TableKind))
def test_the_second_expert_is_small_and_is_the_whole_of_its_recipes(kind):
    *earlier, last = sorted(name for name in packaged_configs() if f"expert-v2-{kind}" in name)
    checkpoint, recipe = shipped_checkpoints("expert-v2")[kind], load_config(last)
    if earlier:
        run = earlier[-1].removeprefix("expert-v2-")
        recipe = recipe.changed(training={"start_from": f"runs/expert-v2/{run}/checkpoint"})
    assert load_config(checkpoint.training["config"]).resolved() == recipe.resolved()
    assert checkpoint.training["steps"] >= recipe.training.steps
    assert sum(w.nbytes for w in checkpoint.tensors("weights").values()) < 2**20
    assert recipe.training.table_kind == kind
    assert {table_kind(rules) for rules in recipe.named_tables().values()} <= {kind}


@pytest.mark.parametrize(
    ("switches", "kind"),
    [
        ({"players": 2}, "two-players"),
        ({"teams": "1v1"}, "two-players"),
        ({"players": 3}, "small-tables"),
        ({"players": 5, "hand_limit": 2}, "small-tables"),
        ({"players": 6}, "large-tables"),
        ({"teams": "2v1"}, "teams"),
        ({"teams": "8v8"}, "teams"),
        ({"beats": {"H": "G"}}, "two-players"),
        ({"beats": {"H": "F"}}, "changed-beats"),
        ({"teams": "2v2", "beats": {"F": "none"}}, "changed-beats"),
    ],
)
def test_the_second_expert_plays_each_kind_of_table_with_its_own_weights(switches, kind):
    played = mutant_agents.load("expert-v2", Rules(**switches)).weights["own.bias"].tolist()
    assert [
        name
        for name, checkpoint in shipped_checkpoints("expert-v2").items()
        if checkpoint.tensors("weights")["own.bias"].tolist() == played
    ] == [kind]


@pytest.mark.slow
def test_wastelands_ppo_is_small_follows_its_recipe_and_wins_with_any_hero():
    checkpoint = shipped_checkpoint("ppo-wasteland-v1")
    recipe = load_config("ppo-wasteland-v1").training
    used, curves = stored_settings(checkpoint), {"evaluations", "evaluation_games"}
    assert used | recipe.model_dump(mode="json", exclude=curves) == used
    assert sum(w.nbytes for w in checkpoint.tensors("weights").values()) < 2**20
    own = wasteland.Build(name="Own", special=[5, 10, 4, 2, 5, 6, 8], tags="firearms sneak traps")
    rules = wasteland.RulesV1(heroes=[own, "diplomat", "bruiser"])
    game = mutant_agents.play_game(["ppo", "ppo", "random"], rules, deal=0)
    assert game.winners in ([0], [1])
    assert game.position()["round"] < rules.max_rounds


def test_other_rules_get_the_command_that_trains_for_them():
    with pytest.raises(ValueError, match="mutant train ppo-4p --set players=5 --out"):
        mutant_agents.load("ppo", Rules(players=5))
    with pytest.raises(ValueError, match="wasteland-v1 --set players=2 --set hard=5 --with start"):
        mutant_agents.load("ppo", wasteland.RulesV1(hard=5))


if __name__ == "__main__":
    recorded = json.loads(FILE.read_text()) if FILE.exists() else {}
    recorded |= {case: playthrough(case) for case in CASES if case not in recorded}
    FILE.write_text(json.dumps(recorded, indent=1) + "\n")
