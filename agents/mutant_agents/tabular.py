"""Tabular policies over information states, and the solutions of the solved games."""

import functools
import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic_core
from pydantic import Field

from mutant_agents.networks.agent import sample_actions
from mutant_agents.scripted.agent import check_card_rules
from mutant_env import Context, InputError, RecurrentAgent, Rules
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.atomic_files import write_file
from mutant_env.errors import advice
from mutant_env.mutants.extensive.information_states import information_state
from mutant_env.mutants.extensive.tree import Tree
from mutant_env.mutants.moves import move_texts
from mutant_env.parsing.model import Model
from mutant_env.switches import differing_switches, switches_text

# Each has a rule file in configs/rules/, and a solution in weights/.
SOLVED_GAMES = ("miniature", "two-walls", "three-rounds")
MAX_TABLE_BYTES = 2**28
_DIGITS = 4

# For each information state, the probability of each move that is ever played there.
Table = Mapping[str, Mapping[str, float]]


class _File(Model):
    format_version: Literal[1]
    rules: dict[str, Any]
    table: dict[str, dict[str, Annotated[float, Field(ge=0, le=1)]]]


class TabularAgent(RecurrentAgent):
    """Plays a policy that is stored as a table of information states.

    In an information state that the table lacks, it plays uniformly at random.

    Args:
        rules: The card game's rules that the table is for.
        table: For the text of each information state, the probability of each move that is ever
            played there, by the move's text.
        seed: Seeds its choices when it is given no seeds.

    Raises:
        InputError: If the rules are not of the card game.

    Example:
        >>> state = "seat 0; 0 draw H; 0 draw G; 1 draw ?"
        >>> agent = TabularAgent(Rules(), {state: {"wall H 0": 0.8, "pass": 0.2}})
        >>> agent.table[state]["pass"]
        0.2
    """

    rules: Rules

    def __init__(self, rules: Rules, table: Table, seed: int = 0) -> None:
        super().__init__(check_card_rules(rules), seed)
        self.table = table
        # One more than any key has, so that the end of a longer history matches none.
        self.history = 1 + max((text.count(";") for text in table), default=0)

    @classmethod
    def of(cls, tree: Tree, strategy: Sequence[Sequence[float]]) -> Self:
        """Make an agent from a solver's strategy, rounded to four decimal places.

        Args:
            tree: The game's tree, as `mutant_env.open_spiel.whole_tree` returns it.
            strategy: For each of the tree's information sets, the probability of each legal action,
                as in `Solution.strategy`.

        Returns:
            An agent for the tree's rules.
        """
        table = {}
        for info_set, row in zip(tree.info_sets, strategy, strict=True):
            texts = move_texts(info_set.seat, tree.rules.players)
            probabilities = zip(
                info_set.actions, (round(probability, _DIGITS) for probability in row), strict=True
            )
            table[info_set.text] = {
                texts[action]: probability for action, probability in probabilities if probability
            }
        return cls(tree.rules, table)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read an agent from a file that `save` wrote.

        Args:
            path: The file.

        Returns:
            The agent, with the rules that the file records.

        Raises:
            InputError: If the file is missing or damaged, or holds more than 256 MiB.
        """
        try:
            with gzip.open(path) as file:
                content = file.read(MAX_TABLE_BYTES + 1)
            if len(content) > MAX_TABLE_BYTES:
                raise InputError("it holds more than the limit of 256 MiB")
            contents = _File.parse(pydantic_core.from_json(content))
            return cls(Rules.parse(contents.rules), contents.table)
        except (OSError, EOFError, zlib.error, ValueError) as error:
            raise InputError(f"cannot read the table {path}: {error}") from None

    def save(self, path: str | Path) -> None:
        """Write the rules and the table to a file, as gzipped JSON.

        Args:
            path: The file, which is replaced atomically if it exists.

        Raises:
            OSError: If the file cannot be written.
        """
        data = {"format_version": 1, "rules": self.rules.to_dict(), "table": self.table}
        write_file(Path(path), gzip.compress(json.dumps(data, sort_keys=True).encode(), mtime=0))

    def look_up(self, text: str, seat: int, actions: Sequence[int]) -> list[float]:
        """Return the probability of each of the legal `actions` in the information state `text`."""
        if (row := self.table.get(text)) is None:
            return [1 / len(actions)] * len(actions)
        texts = move_texts(seat, self.rules.players)
        probabilities = [row.get(texts[action], 0.0) for action in actions]
        total = sum(probabilities)
        if not (min(probabilities) >= 0 and abs(total - 1) < 0.01):
            raise InputError(
                f"the table has {dict(row)} for '{text}', but the probabilities of the legal "
                f"moves {[texts[action] for action in actions]} must add up to 1"
            )
        return [probability / total for probability in probabilities]

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        """Return the policy in an OpenSpiel state, which makes this agent an OpenSpiel policy."""
        seat, actions = state.current_player(), state.legal_actions()
        probabilities = self.look_up(state.information_state_string(seat), seat, actions)
        return dict(zip(actions, probabilities, strict=True))

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Sample each row's action from the table's entry for that seat's history."""
        assert context.history is not None
        probabilities = np.zeros(masks.shape, np.float32)
        for row, seat in enumerate(context.seats.tolist()):
            text = information_state(context.history[row], seat, self.rules.players)
            actions = masks[row].nonzero()[0].tolist()
            probabilities[row, actions] = self.look_up(text, seat, actions)
        return sample_actions(probabilities, masks, seeds)

    def __deepcopy__(self, memo: Any) -> Self:
        """Return the agent itself. Runs copy their agents, but play never changes the table."""
        return self


def solution(rules: Rules, seed: int = 0) -> TabularAgent:
    """Return the agent that plays the equilibrium of a solved game.

    Args:
        rules: The rules in miniature.yaml, two-walls.yaml or three-rounds.yaml of configs/rules/.
        seed: Ignored. It lets `mutant_agents.tabular:solution` name an agent like any factory.

    Returns:
        A `TabularAgent`, which all callers share.

    Raises:
        InputError: If the rules are not those of a solved game.
    """
    differences = {}
    for game in SOLVED_GAMES:
        differences[game] = differing_switches(_solution(game).rules, check_card_rules(rules))
        if not differences[game]:
            return _solution(game)
    nearest = min(SOLVED_GAMES, key=lambda game: len(differences[game]))
    file = f"configs/rules/{nearest}.yaml"
    solved = advice(command=f"--rules {file}", python=f"the rules in {file}")
    raise InputError(
        f"these rules have no solution; the nearest is for {solved}, "
        f"with {switches_text(differences[nearest])}"
    )


@functools.cache
def _solution(game: str) -> TabularAgent:
    return TabularAgent.load(Path(__file__).with_name("weights") / f"{game}-v1.json.gz")
