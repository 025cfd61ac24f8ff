"""A policy as a table of information states, its file, and the solution of the miniature."""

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

SOLUTION = Path(__file__).with_name("weights") / "miniature-v1.json.gz"
MAX_TABLE_BYTES = 2**28
_DIGITS = 4

# For each information state, the probability of each move that is ever played there.
Table = Mapping[str, Mapping[str, float]]


class _File(Model):
    format_version: Literal[1]
    rules: dict[str, Any]
    table: dict[str, dict[str, Annotated[float, Field(ge=0, le=1)]]]


class TabularAgent(RecurrentAgent):
    """Looks its information state up. In one that the table lacks, it plays at random."""

    rules: Rules

    def __init__(self, rules: Rules, table: Table, seed: int = 0) -> None:
        super().__init__(check_card_rules(rules), seed)
        self.table = table
        # One more than any key has, so that the end of a longer history matches none.
        self.history = 1 + max((text.count(";") for text in table), default=0)

    @classmethod
    def of(cls, tree: Tree, strategy: Sequence[Sequence[float]]) -> Self:
        """From a solver's probabilities for each of the tree's choices."""
        table = {}
        for choice, row in zip(tree.info_sets, strategy, strict=True):
            texts = move_texts(choice.seat, tree.rules.players)
            shares = zip(choice.actions, (round(share, _DIGITS) for share in row), strict=True)
            table[choice.text] = {texts[action]: share for action, share in shares if share}
        return cls(tree.rules, table)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            with gzip.open(path) as file:
                content = file.read(MAX_TABLE_BYTES + 1)
            if len(content) > MAX_TABLE_BYTES:
                raise InputError("it holds more than the limit of 256 MiB")
            stored = _File.parse(pydantic_core.from_json(content))
            return cls(Rules.parse(stored.rules), stored.table)
        except (OSError, EOFError, zlib.error, ValueError) as error:
            raise InputError(f"cannot read the table {path}: {error}") from None

    def save(self, path: str | Path) -> None:
        """As gzipped JSON."""
        data = {"format_version": 1, "rules": self.rules.to_dict(), "table": self.table}
        write_file(Path(path), gzip.compress(json.dumps(data, sort_keys=True).encode(), mtime=0))

    def look_up(self, text: str, seat: int, actions: Sequence[int]) -> list[float]:
        """The probability of each of the legal actions in that information state."""
        if (row := self.table.get(text)) is None:
            return [1 / len(actions)] * len(actions)
        texts = move_texts(seat, self.rules.players)
        shares = [row.get(texts[action], 0.0) for action in actions]
        if not (min(shares) >= 0 and abs(sum(shares) - 1) < 0.01):
            raise InputError(
                f"the table has {dict(row)} for '{text}', but the probabilities of the legal "
                f"moves {[texts[action] for action in actions]} must add up to 1"
            )
        return [share / sum(shares) for share in shares]

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        """This makes it a policy for OpenSpiel."""
        seat, actions = state.current_player(), state.legal_actions()
        shares = self.look_up(state.information_state_string(seat), seat, actions)
        return dict(zip(actions, shares, strict=True))

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        assert context.history is not None
        probabilities = np.zeros(masks.shape, np.float32)
        for row, seat in enumerate(context.seats.tolist()):
            text = information_state(context.history[row], seat, self.rules.players)
            actions = masks[row].nonzero()[0].tolist()
            probabilities[row, actions] = self.look_up(text, seat, actions)
        return sample_actions(probabilities, masks, seeds)

    def __deepcopy__(self, memo: Any) -> Self:
        """Runs copy their agents, and play never changes the table."""
        return self


def solution(rules: Rules, seed: int = 0) -> TabularAgent:
    """The equilibrium of configs/rules/miniature.yaml."""
    agent = _solution()
    if other := differing_switches(agent.rules, check_card_rules(rules)):
        file = "configs/rules/miniature.yaml"
        miniature = advice(command=f"--rules {file}", python=f"the rules in {file}")
        raise InputError(f"the solution is for {miniature}, with {switches_text(other)}")
    return agent


@functools.cache
def _solution() -> TabularAgent:
    return TabularAgent.load(SOLUTION)
