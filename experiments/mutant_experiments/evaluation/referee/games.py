"""Playing scheduled games between guests, and ruling on their faults."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from mutant_env import Agent, IllegalMoveError
from mutant_env.arrays import Ints
from mutant_env.batch import first_illegal
from mutant_env.followed import batch_for
from mutant_env.games import new_game
from mutant_env.players import Sitting
from mutant_env.protocol import GameRules
from mutant_env.streams import decision_seed
from mutant_experiments.config.terms import Terms
from mutant_experiments.evaluation.matches import agent_error, winning_sides
from mutant_experiments.evaluation.referee.guests import Entry, Fault, Guest, Players
from mutant_experiments.evaluation.referee.keys import SecretSchedule, disguised
from mutant_experiments.evaluation.referee.records import Forfeit, GameRecord, pass_while_forced
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.processes import Launcher

_SERVER = "mutant_experiments.evaluation.referee.host:server"


@dataclass
class Lodging:
    """One worker's guests. They stay from part to part, and end with the worker."""

    rules: GameRules
    terms: Terms
    _launcher: Launcher | None = None
    _guests: dict[str, Guest] = field(default_factory=dict)

    def __reduce__(self) -> Any:
        return Lodging, (self.rules, self.terms)

    def new_guest(self, entry: Entry) -> Guest:
        # With forfeits, a loop that prints would bury all else.
        self._launcher = self._launcher or Launcher(_SERVER, silent=self.terms.forfeits)
        return Guest(entry, self.rules, self.terms, self._launcher)

    def guest(self, entry: Entry) -> Guest:
        if entry.name not in self._guests:
            self._guests[entry.name] = self.new_guest(entry)
        return self._guests[entry.name]

    def close(self) -> None:
        if self._launcher:
            self._launcher.close()


@dataclass(frozen=True)
class Referee:
    lodging: Lodging
    schedule: Schedule
    entries: Sequence[Entry]
    parts: Sequence[range]

    def play(self, part: int) -> list[GameRecord]:
        """Batched agents play each other in a batch, for speed. A fault there belongs to no one
        game, so that agent's games are then played singly, as those with a `Player` always are."""
        numbers = np.array(self.parts[part])
        seating, found = self.schedule.seating_of(numbers), dict[int, GameRecord]()
        singly = {n for n, e in enumerate(self.entries) if not e.identity or e.identity.is_player}
        while True:
            left = ~np.isin(numbers, list(found)) & ~np.isin(seating, list(singly)).any(axis=1)
            if not left.any():
                break
            singly |= self._play_together(numbers[left], part, found)
        return [found.get(game) or self._play_alone(game, part) for game in numbers.tolist()]

    def _play_together(self, numbers: Ints, part: int, found: dict[int, GameRecord]) -> set[int]:
        """Adds the games that end to `found`. Returns the agent that failed, if one did."""
        rules, seating = self.lodging.rules, self.schedule.seating_of(numbers)
        agents: dict[int, Agent] = {}
        taken: list[list[int]] = [[] for _ in numbers]
        try:
            for asked in np.unique(seating).tolist():
                agents[asked] = cast(Agent, self._agent(asked, part, int(numbers[0])))
            deals = self.schedule.deal_of(numbers)
            batch = batch_for(list(agents.values()), rules, len(numbers), deals=deals)
            while not batch.done:
                rows = batch.active
                players, actions = seating[rows, batch.to_act[rows]], np.empty_like(rows)
                for asked in np.unique(players).tolist():
                    own = rows[players == asked]
                    actions[players == asked] = chosen = batch.ask(agents[asked], own)
                    if first_illegal(batch.masks, own, chosen) >= 0:
                        return {asked}
                for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                    taken[row].append(action)
                result = batch.step(actions, rows)
                ends = winning_sides(rules, result.win_shares), result.rounds, result.decisions
                for row, won, rounds, decisions in np.column_stack([result.rows, *ends]).tolist():
                    found[int(numbers[row])] = GameRecord(won, rounds, decisions, taken[row])
        except Fault:
            return {asked}
        return set()

    def _play_alone(self, game: int, part: int) -> GameRecord:
        (seats,) = self.schedule.seating_of(np.array([game])).tolist()
        (deal,) = self.schedule.deal_of(np.array([game])).tolist()
        agents = functools.partial(self._agent, part=part, game=game)
        record, fault = play_one(self.lodging.rules, deal, seats, agents)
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


def play_one(
    rules: GameRules, deal: int, seats: Sequence[int], agent_of: Callable[[int], Agent | Players]
) -> tuple[GameRecord, Fault | None]:
    """`agent_of` is called when an entry in `seats` is first asked.

    A fault ends the game, and the sides of all other agents share the win evenly.
    """
    game, actions, agent_of = new_game(rules, deal), list[int](), functools.cache(agent_of)
    sitting, fault, forfeit = Sitting(rules, game, deal), None, None
    pass_while_forced(game)
    while (seat := game.to_act) is not None:
        try:
            if isinstance(agent := agent_of(seats[seat]), Players):
                action = agent.ask(game, seat, decision_seed(deal, seat, game.decisions))
            else:
                action = sitting.ask(agent)
            game.play(action)
        except (Fault, IllegalMoveError) as error:
            fault = error if isinstance(error, Fault) else Fault(f"played illegally: {error}")
            forfeit = Forfeit(seat, fault.what, fault.traceback)
            break
        actions.append(action)
        pass_while_forced(game)
    shares = np.not_equal(seats, seats[forfeit.seat]) if forfeit else game.win_shares()
    (winners,) = winning_sides(rules, shares[None]).tolist()
    return GameRecord(winners, game.position()["round"], game.decisions, actions, forfeit), fault
