"""Playing scheduled games between guests, and ruling on their faults."""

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
from mutant_experiments.evaluation.referee.remote_agents import Entry, Fault, Players, RemoteAgent
from mutant_experiments.evaluation.referee.secret_deals import SecretSchedule, disguised
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.processes import Launcher

_SERVER = "mutant_experiments.evaluation.referee.agent_process:server"


@dataclass
class AgentProcessPool:
    """One worker's guests. They stay from part to part, and end with the worker."""

    rules: GameRules
    terms: RefereeOptions
    _launcher: Launcher | None = None
    _guests: dict[str, RemoteAgent] = field(default_factory=dict)

    def __reduce__(self) -> Any:
        return AgentProcessPool, (self.rules, self.terms)

    def new_guest(self, entry: Entry) -> RemoteAgent:
        # With forfeits, a loop that prints would bury all else.
        self._launcher = self._launcher or Launcher(_SERVER, silent=self.terms.forfeits)
        return RemoteAgent(entry, self.rules, self.terms, self._launcher)

    def guest(self, entry: Entry) -> RemoteAgent:
        if entry.name not in self._guests:
            self._guests[entry.name] = self.new_guest(entry)
        return self._guests[entry.name]

    def close(self) -> None:
        if self._launcher:
            self._launcher.close()


@dataclass(frozen=True, kw_only=True)
class RefereedContest(Contest):
    """A contest whose agents play from processes of their own. Its parts keep every move."""

    refereed: bool = True
    lodging: AgentProcessPool
    entries: Sequence[Entry]

    @classmethod
    def of(cls, lodging: AgentProcessPool, schedule: Schedule, entries: Sequence[Entry]) -> Self:
        """A contest between entries that have been loaded."""
        entrants = [_as_entrant(entry) for entry in entries]
        return cls(lodging.rules, schedule, entrants, lodging=lodging, entries=entries)

    def open_store(self, folder: Path) -> MoveStore:
        return MoveStore(folder, self.digest, self.parts, self.rules)

    def play(self, part: int) -> list[GameRecord]:
        """Batched agents play each other in a batch, for speed. A fault there belongs to no one
        game, so that agent's games are then played singly, as those with a `Player` always are."""
        numbers = np.array(self.parts[part])
        seating, found = self.schedule.seating(numbers), dict[int, GameRecord]()
        singly = {n for n, e in enumerate(self.entries) if not e.identity or e.identity.is_player}
        while True:
            left = ~np.isin(numbers, list(found)) & ~np.isin(seating, list(singly)).any(axis=1)
            if not left.any():
                break
            singly |= self._play_together(numbers[left], part, found)
        return [found.get(game) or self._play_alone(game, part) for game in numbers.tolist()]

    def _play_together(self, numbers: Ints, part: int, found: dict[int, GameRecord]) -> set[int]:
        """Adds the games that end to `found`. Returns the agent that failed, if one did."""
        seating = self.schedule.seating(numbers)
        entries, agents = np.unique(seating), list[Agent]()
        for entry in entries.tolist():
            try:
                agents.append(cast(Agent, self._agent(entry, part, int(numbers[0]))))
            except Fault:
                return {entry}
        batch = make_batch(
            agents, self.rules, len(numbers), deals=self.schedule.deal_numbers(numbers)
        )
        outcomes, failed = np.zeros(len(numbers), OUTCOME_DTYPE), set[int]()
        taken: list[list[int]] = [[] for _ in numbers]

        def ask(agent: Agent, rows: Ints) -> Ints:
            try:
                actions = batch.ask(agent, rows)
                if first_illegal(batch.masks, rows, actions) >= 0:
                    raise Fault("played illegally")
            except Fault:
                failed.add(int(entries[agents.index(agent)]))
                raise
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                taken[row].append(action)
            return actions

        with contextlib.suppress(Fault):
            play_batch(batch, agents, np.searchsorted(entries, seating), outcomes, ask)
        for row in np.setdiff1d(np.arange(len(numbers)), batch.active).tolist():
            winners, rounds, decisions = outcomes[row].tolist()
            found[int(numbers[row])] = GameRecord(winners, rounds, decisions, taken[row])
        return failed

    def _play_alone(self, game: int, part: int) -> GameRecord:
        (seats,) = self.schedule.seating(np.array([game])).tolist()
        (deal,) = self.schedule.deal_numbers(np.array([game])).tolist()
        agents = functools.partial(self._agent, part=part, game=game)
        record, fault = play_one(self.rules, deal, seats, agents)
        if fault and record.forfeit and not self.lodging.terms.forfeits:
            names = [self.entries[entry].name for entry in seats]
            sources = [self.entries[entry].source for entry in seats]
            where = record.forfeit.seat, deal, game, self.schedule
            raise agent_error(fault.what, names, sources, *where)
        return record

    def _agent(self, entry: int, part: int, game: int) -> Agent | Players:
        making, playing = self._seed(entry, part, 0), self._seed(entry, game, 1)
        return self.lodging.guest(self.entries[entry]).agent(making, playing, self._disguise)

    def _seed(self, *place: int) -> int:
        (seed,) = np.random.SeedSequence([self.schedule.seed, *place]).generate_state(1).tolist()
        return self._disguise(seed) % 2**32

    def _disguise(self, seed: int) -> int:
        schedule = self.schedule
        return disguised(schedule.key, seed) if isinstance(schedule, SecretSchedule) else seed


def _as_entrant(entry: Entry) -> AgentSpec:
    def make(seed: int) -> Agent:
        raise AssertionError("a refereed agent is made only in its own process")

    assert entry.identity
    # Entries may be alike, so the names say who is in.
    digest = f"{entry.name} {entry.identity.digest}"
    return AgentSpec(entry.name, entry.source, make, digest, state=entry.identity.state)


def play_one(
    rules: GameRules, deal: int, seats: Sequence[int], agent_of: Callable[[int], Agent | Players]
) -> tuple[GameRecord, Fault | None]:
    """Play one game. A fault ends it, and the sides of all other agents share the win evenly.

    `agent_of` is called when an entry in `seats` is first asked.
    """
    game, actions, agent_of = new_game(rules, deal), list[int](), functools.cache(agent_of)
    sitting, fault, forfeit = GameSession(rules, game, deal), None, None

    def choose(seat: int) -> int:
        if isinstance(agent := agent_of(seats[seat]), Players):
            action = agent.ask(game, seat, decision_seed(deal, seat, game.decisions))
        else:
            action = sitting.ask(agent)
        if not 0 <= action < rules.action_count or not game.action_mask()[action]:
            game.play(action)  # This raises with the reason, and changes nothing.
        actions.append(action)
        return action

    try:
        play_to_end(game, choose)
    except (Fault, IllegalMoveError) as error:
        fault = error if isinstance(error, Fault) else Fault(f"played illegally: {error}")
        assert game.to_act is not None
        forfeit = Forfeit(game.to_act, fault.what, fault.traceback)
    shares = np.not_equal(seats, seats[forfeit.seat]) if forfeit else game.win_shares()
    (winners,) = winning_sides(rules, shares[None]).tolist()
    return GameRecord(winners, game.position()["round"], game.decisions, actions, forfeit), fault
