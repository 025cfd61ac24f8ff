"""`mutant record`: games as a Minari dataset, with an episode for each seat of each game."""

import contextlib
import dataclasses
import re
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import mutant_env
from mutant_env import InputError, Rules, scoring
from mutant_env.arrays import Floats, Masks
from mutant_env.deals import TRAINING, check_seed
from mutant_env.errors import needs_extra, whole_number
from mutant_env.games import new_game
from mutant_env.players import must_pass
from mutant_env.protocol import PASS, GameRules
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import Agents, as_agents, enter
from mutant_experiments.evaluation.schedule import Schedule, SelfPlay
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.workers import Workers

with needs_extra("data"):
    import h5py  # noqa: F401  Minari would miss it only after the games were played.
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

MAX_GAMES = 10**6
# Games for one task of a worker, and for one write.
_PLAYED_AT_ONCE, _WRITTEN_AT_ONCE = 256, 16


def record(
    agents: Agents | Any,
    rules: GameRules | None = None,
    *,
    out: str | Path,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = True,
) -> minari.MinariDataset:
    """Play training deals, seated as in a tournament. One agent alone takes every seat."""
    rules, folder = Rules() if rules is None else rules, Path(out).expanduser().absolute()
    if folder.exists():
        raise InputError(f"{out} is there already; name a new folder")
    entrants, crew = enter(as_agents(agents), rules), Workers.of(workers, None, None)
    games = whole_number("games", rules.guide.games // 10 if games is None else games, 1, MAX_GAMES)
    contest = Contest(rules, _schedule(rules, len(entrants), games, seed), entrants)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The dataset takes its name only when it is complete.
    with tempfile.TemporaryDirectory(".tmp", ".record.", folder.parent) as drafts:
        draft = Path(drafts, "dataset")
        storage = _new_storage(draft, folder.name, contest)
        _write(storage, contest, _play(contest, crew, progress), progress)
        draft.rename(folder)
    return minari.MinariDataset(folder / "data")


def _schedule(rules: GameRules, agents: int, games: int, seed: int) -> Schedule:
    """Of training deals, so that what learns from them meets other deals when it is tested."""
    if agents == 0:
        raise InputError("name at least one agent")
    if agents == 1:
        return SelfPlay(rules.sides, 1, games, check_seed(seed), TRAINING)
    return Schedule.of_games(rules.sides, agents, games, seed, TRAINING)


def _play(contest: Contest, crew: Workers, progress: bool) -> dict[int, list[int]]:
    """Each game's actions, without the forced passes."""
    total, played = contest.schedule.games, dict[int, list[int]]()
    play, firsts = partial(_play_from, contest, _PLAYED_AT_ONCE), range(0, total, _PLAYED_AT_ONCE)
    with (
        progress_bar("Playing", total, "games", progress) as advance,
        contextlib.closing(crew.run(play, firsts)) as answers,
    ):
        for _, actions in answers:
            played |= actions
            advance(len(played), "")
    return played


def _play_from(contest: Contest, count: int, first: int) -> dict[int, list[int]]:
    games = range(first, min(first + count, contest.schedule.games))
    actions: dict[int, list[int]] = {game: [] for game in games}
    contest.play_games(games, first, actions)
    return actions


def _new_storage(folder: Path, name: str, contest: Contest) -> MinariStorage:
    rules = contest.rules
    spec = gymnasium.spec(f"mutant_env/{rules.environment.capitalize()}")
    folder.mkdir()
    storage = MinariStorage.new(
        folder / "data",
        rules.observation_space(),
        gymnasium.spaces.Discrete(rules.action_count),
        dataclasses.replace(spec, kwargs=spec.kwargs | rules.to_dict()),
    )
    # Minari's ids are of letters, digits and dashes, and end in a version.
    name = re.sub(r"[^-\w]", "_", name)
    storage.update_metadata(
        {
            "dataset_id": name if re.fullmatch(r".+-v[0-9]+", name) else f"{name}-v0",
            "minari_version": minari.__version__,
            "algorithm_name": ", ".join(contest.names),
            "agents": {entrant.name: entrant.source for entrant in contest.entrants},
            "games": contest.schedule.games,
            "seed": contest.schedule.seed,
            "mutant_env_version": mutant_env.__version__,
        }
    )
    return storage


def _write(
    storage: MinariStorage, contest: Contest, played: dict[int, list[int]], progress: bool
) -> None:
    with progress_bar("Writing", len(played), "games", progress) as advance:
        for first in range(0, len(played), _WRITTEN_AT_ONCE):
            games = range(first, min(first + _WRITTEN_AT_ONCE, len(played)))
            found = [each for game in games for each in _episodes(contest, game, played[game])]
            start = storage.total_episodes
            storage.update_episodes(episode for episode, _ in found)
            storage.update_episode_metadata(
                (facts for _, facts in found), range(start, start + len(found))
            )
            advance(games.stop, "")


def _episodes(
    contest: Contest, number: int, actions: list[int]
) -> Iterator[tuple[EpisodeBuffer, dict[str, Any]]]:
    """The game as the Gymnasium environment would give it to each seat, with whose it is."""
    rules, numbers = contest.rules, np.array([number])
    deal, agents = (
        int(contest.schedule.deal_of(numbers)[0]),
        contest.schedule.seating_of(numbers)[0],
    )
    game, choices = new_game(rules, deal), iter(actions)
    steps: list[list[tuple[Floats, Masks, int]]] = [[] for _ in range(rules.players)]
    while (seat := game.to_act) is not None:
        if must_pass(game):
            game.play(PASS)
        else:
            steps[seat].append((game.observe(seat), game.action_mask(), action := next(choices)))
            game.play(action)

    shares = game.win_shares()
    only_pass = (np.arange(rules.action_count) == PASS).astype(np.int8)
    for seat, its_steps in enumerate(steps):
        if not its_steps:
            continue  # It never had a choice.
        observations, masks, chosen = zip(*its_steps, strict=True)
        last = np.arange(len(chosen)) == len(chosen) - 1
        episode = EpisodeBuffer(
            observations=np.array([*observations, game.observe(seat)]),
            actions=np.array(chosen, np.int64),
            rewards=np.where(last, scoring.rewards(shares)[seat], 0).astype(np.float32),
            terminations=last & shares.any(),
            truncations=last & ~shares.any(),
            infos={"action_mask": np.array([*masks, only_pass])},
        )
        facts = {"game": number, "deal": deal, "seat": seat, "win_share": float(shares[seat])}
        yield episode, facts | {"agent": contest.names[agents[seat]]}
