"""A table: its people, its current game, the games that follow, and saving each of them."""

import secrets
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mutant_agents.loading.specs import is_code
from mutant_env import InputError
from mutant_env.deals import MAX_SEED, TRAINING, check_seed
from mutant_env.errors import advice, check_integer
from mutant_env.games import game_argument, parse_rules
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, rule_flags
from mutant_experiments.evaluation.entrants import Agents, labelled_agents
from mutant_experiments.runs.folders import check_utf8
from mutant_experiments.runs.saved_games import PERSON
from mutant_experiments.ui.table import storage
from mutant_experiments.ui.table.hosted_game import HostedGame
from mutant_experiments.ui.table.roster import Roster
from mutant_experiments.ui.table.seating import Occupant, fill_seats, is_human, name_people


class TableHost:
    """Holds the table's current game, saves it as it goes, and starts new ones.

    The arguments are those of `play`. With `stored`, it goes on with that table's game, and
    `agents` only supplies the agents that are Python code or that have moved.

    Attributes:
        current: The game in play.
        roster: The agents that may have a seat.
        people: The names of all who have had a seat, in this game or an earlier one.
        games: How many games were dealt.
        number: The number of the current game among them, from 0.
        folder: The run's folder, once `save_to` has named it.
        save_error: Why the last attempt to save failed, if it did. Each move tries again.
    """

    def __init__(
        self,
        agents: Agents,
        rules: GameRules,
        seat: int,
        hint: Any,
        seed: int | None,
        stored: storage.StoredTable | None = None,
    ) -> None:
        self._rules = rules
        self._seed = None if seed is None else check_seed(seed)
        self.folder: Path | None = None
        self.save_error: str | None = None
        if stored and hint is None and stored.hint and not is_code(stored.hint, rules):
            hint = stored.hint
        self.roster = Roster(rules, hint, stored.sources if stored else {})
        named = self._read_players(agents)
        if stored:
            self.people, self.games, self.number = list(stored.people), stored.games, stored.number
            self.current = HostedGame.restore(stored.game, self.roster)
            self.current.on_move = self._save_game
        else:
            self.people, self.games = [], 0
            agent = "heuristic" if "heuristic" in self.roster else "random"
            self._deal(rules, fill_seats(named, rules.players, seat, PERSON, agent))
        self.current.play_agents()

    def save_to(self, folder: Path) -> None:
        """Save the current game in a run's folder, and from then on every move."""
        self.folder = folder
        self._write(folder)

    def opponents(self, rules: GameRules) -> list[str]:
        """Return the names of the agents that can play under these rules."""
        return self.roster.able_to_play(rules)

    def rules_with(self, players: int, teams: list[int] | None) -> GameRules:
        """Return the table's rules with other seating.

        Raises:
            RulesError: If they do not fit it, as when a switch has a count for each seat.
        """
        switches = changed_switches(self._rules)
        switches.pop("teams", None)
        seating = {"players": players} | ({} if teams is None else {"teams": teams})
        return parse_rules(self._rules.game, switches | seating)

    def new_game(
        self,
        players: int,
        teams: list[int] | None,
        seat: int,
        names: Sequence[str],
        secret_deal: bool = False,
    ) -> None:
        """Replace the current game with a new one, in which nobody has moved yet.

        If that fails, the old game goes on.

        Args:
            players: The number of seats.
            teams: Each seat's team, or None.
            seat: The seat of a lone person, if `names` has only agents.
            names: Agents and people, as `fill_seats` takes them. "human" is anyone who is not
                named, or else a new person.
            secret_deal: Whether to deal at random even if the table has a seed.
        """
        rules = self.rules_with(players, teams)
        unnamed = [person for person in self.people if person not in names]
        missing = sum(map(is_human, names)) - len(unnamed)
        newcomers = iter(unnamed + name_people([None] * missing, self.people))
        named = [
            Occupant(next(newcomers), is_person=True)
            if is_human(name)
            else Occupant(name, is_person=name in self.people)
            for name in names
        ]
        self._deal(rules, fill_seats(named, rules.players, seat, self.people[0]), secret_deal)

    def play_again(self) -> None:
        """Deal a new game for the rules and seats with which the current one began."""
        self._deal(self.current.rules, self.current.first_occupants)
        self.current.play_agents()

    def hand_over(self, seat: int, name: str) -> None:
        """Give a seat of the current game to an agent, or back to the person who began in it."""
        game = self.current
        check_integer("seat", seat, 0, game.rules.players - 1)
        if game.first_occupants[seat] == Occupant(name, is_person=True):
            game.hand_over(seat, None)
        else:
            game.hand_over(seat, self.roster.load(name, game.rules))

    def resume_command(self, switches: Sequence[str]) -> str:
        """Return the command or call that goes on with the current game.

        Args:
            switches: The options that are on, such as "host".
        """
        game, folder = self.current, str(self.folder)
        code = {
            name: source
            for name, source in self.roster.sources.items()
            if name in game.names and is_code(source, game.rules)
        }
        agents = [name if name == source else f"{name}={source}" for name, source in code.items()]
        flags = [f"--{name}" for name in (*switches, "resume")]
        if game_argument(self._rules.game) != self._rules.game:
            # The folder cannot start a user's game, and rules that are given must be the stored.
            flags += rule_flags(self._rules)
        keywords = [f"{name}=True" for name in (*switches, "resume")]
        if self.number < self.games - 1:
            flags += ["--number", str(self.number)]
            keywords.append(f"number={self.number}")
        arguments = [repr(code), *keywords] if code else keywords
        return advice(
            command=shlex.join(["mutant", "play", *agents, *flags, "--out", folder]),
            python=f"play({', '.join(arguments)}, out={folder!r})",
        )

    def _read_players(self, agents: Agents) -> list[Occupant]:
        """Name the people in the user's list, and add its agents to the roster."""
        labelled = labelled_agents(agents)
        people = name_people([label for label, spec in labelled if is_human(spec)])
        check_utf8(" ".join(people))
        names = iter(people)
        named = [
            Occupant(next(names), is_person=True)
            if is_human(spec)
            else Occupant(self.roster.add(label, spec), is_person=False)
            for label, spec in labelled
        ]
        for person in people:
            if person in self.roster or is_human(person):
                raise InputError(
                    f"'{person}' cannot be a person's name, since an agent may have it"
                )
        return named

    def _deal(
        self, rules: GameRules, occupants: Sequence[Occupant], secret_deal: bool = False
    ) -> None:
        seated = [occupant.name for occupant in occupants if occupant.is_person]
        people = list(dict.fromkeys([*self.people, *seated]))
        # A finished game's replay names its deal, from which a player could work out the next.
        is_predictable = self.games > 0 and (secret_deal or len(people) > 1)
        if self._seed is None or is_predictable:
            deal = secrets.randbelow(len(TRAINING))
        else:
            deal = (self._seed + self.games) % (MAX_SEED + 1)
        game = HostedGame.deal(rules, deal, occupants, self.roster)
        game.on_move = self._save_game
        self.current, self.people, self.number = game, people, self.games
        self.games += 1
        self._save_game()

    def _save_game(self) -> None:
        """Save the current game. A full disk must not end it, so an error is only recorded."""
        if self.folder is None:
            return
        try:
            self._write(self.folder)
        except (OSError, InputError) as error:
            self.save_error = getattr(error, "strerror", None) or str(error)
        else:
            self.save_error = None

    def _write(self, folder: Path) -> None:
        storage.write_table(folder, self.people, self.roster.sources, self.roster.hint_source)
        storage.write_game(folder, self.number, self.current.saved_game())
