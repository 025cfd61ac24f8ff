"""Playing scheduled games between remote agents, and ruling on their faults."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from mutant_agents.loading.specs import AgentSpec
from mutant_agents.single_game import play_to_end
from mutant_env import Agent, IllegalMoveError
from mutant_env.agent_api.player import GameSession
from mutant_env.arrays import Ints
from mutant_env.batch import first_illegal
from mutant_env.envs.player_batch import make_batch
from mutant_env.games import new_game
from mutant_env.jit.rng import decision_seed
from mutant_env.protocol import GameRules
from mutant_experiments.config.referee_options import RefereeOptions
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE, play_batch, winning_sides
from mutant_experiments.evaluation.matches import agent_error
from mutant_experiments.evaluation.referee.records import Forfeit, GameRecord, MoveStore
from mutant_experiments.evaluation.referee.remote_agents import (
    Entry,
    Fault,
    RemoteAgent,
    RemotePlayers,
)
from mutant_experiments.evaluation.referee.secret_deals import SecretSchedule, scramble_seed
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.processes import ProcessLauncher

_SERVER = "mutant_experiments.evaluation.referee.agent_process:server"


@dataclass
class AgentProcessPool:
    """One worker's remote agents. They stay from part to part, and end with the worker."""

    rules: GameRules
    referee_options: RefereeOptions
    _launcher: ProcessLauncher | None = None
    _remote_agents: dict[str, RemoteAgent] = field(default_factory=dict)

    def __reduce__(self) -> Any:
        return AgentProcessPool, (self.rules, self.referee_options)

    def new_remote_agent(self, entry: Entry) -> RemoteAgent:
        """Return a remote agent that the pool does not keep, and the caller must stop."""
        # With forfeits, a loop that prints would bury all else.
        self._launcher = self._launcher or ProcessLauncher(
            _SERVER, silent=self.referee_options.forfeits
        )
        return RemoteAgent(entry, self.rules, self.referee_options, self._launcher)

    def remote_agent(self, entry: Entry) -> RemoteAgent:
        """Return the pool's remote agent for an entry, which is created on first use."""
        if entry.name not in self._remote_agents:
            self._remote_agents[entry.name] = self.new_remote_agent(entry)
        return self._remote_agents[entry.name]

    def close(self) -> None:
        """Kill all the agents' processes."""
        if self._launcher:
            self._launcher.close()


@dataclass(frozen=True, kw_only=True)
class RefereedContest(Contest):
    """A contest whose agents play from processes of their own. Its parts keep every move."""

    refereed: bool = True
    process_pool: AgentProcessPool
    entries: Sequence[Entry]

    @classmethod
    def from_entries(
        cls, process_pool: AgentProcessPool, schedule: Schedule, entries: Sequence[Entry]
    ) -> Self:
        """Return a contest between entries that have been loaded."""
        entrants = [_as_entrant(entry) for entry in entries]
        return cls(
            process_pool.rules, schedule, entrants, process_pool=process_pool, entries=entries
        )

    def open_store(self, folder: Path) -> MoveStore:
        """Return the store, in a run's folder, for the parts that `play` returns."""
        return MoveStore(folder, self.digest, self.parts, self.rules)

    def play(self, part: int) -> list[GameRecord]:
        """Play one part, and return a record of each of its games.

        Batched agents play each other in a batch, for speed. A fault there belongs to no one
        game, so that agent's games are then played singly, as those with a `Player` always are.
        """
        numbers = np.array(self.parts[part])
        seating = self.schedule.seating(numbers)
        records: dict[int, GameRecord] = {}
        unbatched = {
            index
            for index, entry in enumerate(self.entries)
            if not entry.identity or entry.identity.is_player
        }
        while True:
            unplayed = ~np.isin(numbers, list(records))
            batchable = unplayed & ~np.isin(seating, list(unbatched)).any(axis=1)
            if not batchable.any():
                break
            unbatched |= self._play_batched(numbers[batchable], part, records)
        return [records.get(game) or self._play_single(game, part) for game in numbers.tolist()]

    def _play_batched(self, numbers: Ints, part: int, records: dict[int, GameRecord]) -> set[int]:
        """Play games in a batch, and add those that end to `records`.

        Returns:
            The index of the entry that failed, if one did.
        """
        seating = self.schedule.seating(numbers)
        entries = np.unique(seating)
        agents: list[Agent] = []
        for entry in entries.tolist():
            try:
                agents.append(cast(Agent, self._agent(entry, part, int(numbers[0]))))
            except Fault:
                return {entry}
        batch = make_batch(
            agents, self.rules, len(numbers), deals=self.schedule.deal_numbers(numbers)
        )
        outcomes = np.zeros(len(numbers), OUTCOME_DTYPE)
        failed: set[int] = set()
        action_log: list[list[int]] = [[] for _ in numbers]

        def ask(agent: Agent, rows: Ints) -> Ints:
            try:
                actions = batch.ask(agent, rows)
                if first_illegal(batch.masks, rows, actions) >= 0:
                    raise Fault("played illegally")
            except Fault:
                failed.add(int(entries[agents.index(agent)]))
                raise
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                action_log[row].append(action)
            return actions

        with contextlib.suppress(Fault):
            play_batch(batch, agents, np.searchsorted(entries, seating), outcomes, ask)
        for row in np.setdiff1d(np.arange(len(numbers)), batch.active).tolist():
            winners, rounds, decisions = outcomes[row].tolist()
            records[int(numbers[row])] = GameRecord(winners, rounds, decisions, action_log[row])
        return failed

    def _play_single(self, game: int, part: int) -> GameRecord:
        (seats,) = self.schedule.seating(np.array([game])).tolist()
        (deal,) = self.schedule.deal_numbers(np.array([game])).tolist()
        agents = functools.partial(self._agent, part=part, game=game)
        record, fault = play_refereed_game(self.rules, deal, seats, agents)
        if fault and record.forfeit and not self.process_pool.referee_options.forfeits:
            names = [self.entries[entry].name for entry in seats]
            sources = [self.entries[entry].source for entry in seats]
            seat = record.forfeit.seat
            raise agent_error(fault.problem, names, sources, seat, deal, game, self.schedule)
        return record

    def _agent(self, entry: int, part: int, game: int) -> Agent | RemotePlayers:
        creation_seed = self._seed(entry, part, 0)
        play_seed = self._seed(entry, game, 1)
        return self.process_pool.remote_agent(self.entries[entry]).agent(
            creation_seed, play_seed, self._scramble_seed
        )

    def _seed(self, *coordinates: int) -> int:
        sequence = np.random.SeedSequence([self.schedule.seed, *coordinates])
        (seed,) = sequence.generate_state(1).tolist()
        return self._scramble_seed(seed) % 2**32

    def _scramble_seed(self, seed: int) -> int:
        schedule = self.schedule
        return scramble_seed(schedule.key, seed) if isinstance(schedule, SecretSchedule) else seed


def _as_entrant(entry: Entry) -> AgentSpec:
    """Return a spec that carries an entry's name and digests, and cannot make the agent."""

    def make(seed: int) -> Agent:
        raise AssertionError("a refereed agent is made only in its own process")

    assert entry.identity
    # Entries may be alike, so the names say who is in.
    digest = f"{entry.name} {entry.identity.digest}"
    return AgentSpec(entry.name, entry.source, make, digest, state=entry.identity.state)


def play_refereed_game(
    rules: GameRules,
    deal: int,
    seats: Sequence[int],
    get_agent: Callable[[int], Agent | RemotePlayers],
) -> tuple[GameRecord, Fault | None]:
    """Play one game. A fault ends it, and the sides of all other agents share the win evenly.

    `get_agent` is called when an entry in `seats` is first asked.
    """
    game = new_game(rules, deal)
    get_agent = functools.cache(get_agent)
    actions: list[int] = []
    session = GameSession(rules, game, deal)
    fault = forfeit = None

    def choose(seat: int) -> int:
        if isinstance(agent := get_agent(seats[seat]), RemotePlayers):
            action = agent.ask(game, seat, decision_seed(deal, seat, game.decisions))
        else:
            action = session.ask(agent)
        if not 0 <= action < rules.action_count or not game.action_mask()[action]:
            game.play(action)  # This raises with the reason, and changes nothing.
        actions.append(action)
        return action

    try:
        play_to_end(game, choose)
    except (Fault, IllegalMoveError) as error:
        fault = error if isinstance(error, Fault) else Fault(f"played illegally: {error}")
        assert game.to_act is not None
        forfeit = Forfeit(game.to_act, fault.problem, fault.traceback)
    shares = np.not_equal(seats, seats[forfeit.seat]) if forfeit else game.win_shares()
    (winners,) = winning_sides(rules, shares[None]).tolist()
    return GameRecord(winners, game.position()["round"], game.decisions, actions, forfeit), fault
