"""The rules of each row, for a `Batch` whose rows do not all play the same."""

from collections.abc import Mapping, Sequence

import numpy as np

from mutant_env.arrays import Floats, Ints, OwnsArrays
from mutant_env.errors import InputError, RulesError
from mutant_env.protocol import Agent, GameRules, check_rules
from mutant_env.switches import changed_switches, switches_text


class RowRules(OwnsArrays):
    """Each row's rules and their features. A row plays `default` until it is given others.

    Attributes:
        default: The first rules of the batch. All others have their game and number of players.
    """

    def __init__(self, default: GameRules, size: int) -> None:
        self.default = default
        self._size = size
        # Both stay None until they are needed, so a batch with one set of rules pays nothing.
        self._by_row: list[GameRules] | None = None
        self._features: Floats | None = None

    @property
    def per_row(self) -> bool:
        """Whether any row has been given rules of its own."""
        return self._by_row is not None

    def as_tuple(self) -> tuple[GameRules, ...]:
        """Return the rules of every row."""
        return tuple(self._by_row or [self.default] * self._size)

    def check(self, rules: object) -> list[GameRules]:
        """Return one set of rules or several as a list, if all fit the arrays of this batch.

        Compiled code checks no bounds, so rules for another table must never reach it.
        """
        rule_list = as_rule_list(rules)
        for each in rule_list:
            if (each.game, each.players) != (self.default.game, self.default.players):
                raise RulesError(
                    "the rows of a batch must have one game and one number of players, but got "
                    f"{self.default.game} for {self.default.players} and {each.game} for "
                    f"{each.players}; make a batch for each"
                )
        return rule_list

    def assign(self, rows: Ints, rules: Sequence[GameRules]) -> None:
        """Give `rows[i]` the checked `rules[i]`."""
        self._by_row = self._by_row or [self.default] * self._size
        for row, each in zip(rows.tolist(), rules, strict=True):
            self._by_row[row] = each
        if self._features is not None:
            self._fill_features(self._features, rows)

    def features(self) -> Floats:
        """Return a new array with the `features()` of each row's rules."""
        if self._features is None:
            self._features = np.tile(_features_of(self.default), (self._size, 1))
            self._fill_features(self._features, np.arange(self._size))
        return self._features.copy()

    def group(self, rows: Ints) -> dict[GameRules, Ints]:
        """Return for each set of rules the ascending positions in `rows` of those that play it."""
        if self._by_row is None:
            return {self.default: np.arange(len(rows))}
        # Hashing rules is slow, so group by identity first, and then join equal groups.
        by_identity: dict[int, list[int]] = {}
        for position, row in enumerate(rows.tolist()):
            by_identity.setdefault(id(self._by_row[row]), []).append(position)
        groups: dict[GameRules, list[int]] = {}
        for positions in by_identity.values():
            groups.setdefault(self._by_row[rows[positions[0]]], []).extend(positions)
        return {rules: np.sort(positions) for rules, positions in groups.items()}

    def match_agents(
        self, agents: Agent | Mapping[GameRules, Agent], rows: Ints
    ) -> list[tuple[Agent, Ints]]:
        """Pair each agent with the positions in `rows` at which its rules are played.

        Args:
            agents: An agent for each set of rules, or one agent that has `rules` of its own.
            rows: The rows that are to be asked.

        Raises:
            InputError: A row's rules have no agent, or one that was made for other rules.
        """
        matches = []
        for rules, positions in self.group(rows).items():
            if isinstance(agents, Mapping):
                agent = agents.get(rules)
                made_for = getattr(agent, "rules", rules)
            else:
                agent, made_for = agents, getattr(agents, "rules", None)
            if agent is None or made_for != rules:
                raise InputError(
                    f"row {rows[positions[0]]} plays {switches_text(changed_switches(rules))}, and "
                    "ask was given no agent that was made for those rules; pass a dict such as "
                    "{rules: mutant_agents.load(name, rules) for rules in set(batch.row_rules)}"
                )
            matches.append((agent, positions))
        return matches

    def _fill_features(self, features: Floats, rows: Ints) -> None:
        for rules, positions in self.group(rows).items():
            features[rows[positions]] = _features_of(rules)


def as_rule_list(rules: object) -> list[GameRules]:
    """Return one set of rules, or a list or tuple of them, as a list. Refuse anything else."""
    if isinstance(rules, list | tuple):
        return [check_rules(each) for each in rules]
    return [check_rules(rules)]


def _features_of(rules: GameRules) -> Floats:
    if not hasattr(rules, "features"):
        raise InputError(f"the rules of {rules.game} have no features; read batch.row_rules")
    return np.asarray(rules.features())
