"""The benchmark suites: fixed tables, opponents and deals, so that figures compare."""

from dataclasses import dataclass
from typing import Any

from mutant_env import Rules
from mutant_env.deals import SUITE
from mutant_experiments.config.tables import table_name
from mutant_experiments.evaluation.schedule import Schedule

DEFAULT_SUITE = "suite-v1"
STRENGTH, UNSEEN, TEAMMATE = "strength", "unseen", "teammate"


@dataclass(frozen=True)
class SuiteTable:
    """One table of a suite: its rules, and the opponents that an agent meets there in turn."""

    rules: Rules
    opponents: tuple[str, ...]
    # The track that it counts toward. A suite with tracks gives its scores in fair shares.
    track: str | None = None
    # A baseline that takes all seats of the agent's side but one.
    teammate: str | None = None

    @property
    def others(self) -> tuple[str, ...]:
        """The entrants after the agent, as the schedule numbers them."""
        return (*self.opponents, self.teammate) if self.teammate else self.opponents

    @property
    def seating(self) -> str:
        """The table's size as text, such as "3p" or "2v2"."""
        return table_name(self.rules.sides)


@dataclass(frozen=True)
class Suite:
    """One version of the benchmark suite."""

    tables: dict[str, SuiteTable]
    # The number of games against each opponent at each table.
    games: int
    # The seed of the first table's deals. Each later table takes the next.
    first_seed: int = 0
    min_part_size: int = Schedule.min_part_size
    # The keywords of `exploit`, if the suite has that track.
    exploit_options: dict[str, Any] | None = None

    def schedule(self, table: str, games: int) -> Schedule:
        """Return a table's schedule, with at least `games` games against each opponent.

        Each table has deals of its own, so that the tables' errors are independent.
        """
        definition = self.tables[table]
        deals_per_opponent = -(-games // definition.rules.side_count)  # Rounded up.
        return Schedule(
            sides=definition.rules.sides,
            agents=1 + len(definition.opponents),
            deals=deals_per_opponent * len(definition.opponents),
            seed=self.first_seed + list(self.tables).index(table),
            pool=SUITE,
            challenge=True,
            teammate=definition.teammate is not None,
            min_part_size=self.min_part_size,
        )


_SMALL_TABLES = {"2p": Rules(), "3p": Rules(players=3), "4p": Rules(players=4)}
_2V2, _3V3 = Rules(teams="2v2"), Rules(teams="3v3")
_V1_OPPONENTS = ("random-v1", "builder-v1", "raider-v1", "heuristic-v1", "ppo-v1")
_EXPERT, _BEST_TWO = ("expert-v1",), ("expert-v1", "heuristic-v1")
# The first held-out draws from seed 1,000 on that had no part in making or measuring `expert`, with
# up to four players and equal sides. Between unequal ones, the seat decides the game.
_HELD_OUT_RULES = (
    Rules(players=4, walls_per_vat=3, truce_rounds=2, patching=False),
    Rules(players=4, teams=[0, 1, 0, 1], patching=False, finish_round=True),
    Rules(walls_per_vat=1, max_pushes=0, draw_on_full_hand=True),
    Rules(walls_per_vat=3, assisting=False, visibility="open"),
    Rules(mutants_to_win=4, max_rounds=100, draw_on_full_hand=True),
    Rules(players=3, mutants_to_win=5, max_rounds=200),
    Rules(players=3, mutants_to_win=2, walls_per_vat=2, finish_round=True, tie_break="play_on"),
    Rules(players=3, mixing=False, make_uses_all_fev=True, patch_saves_fev=False),
)
_V2_TABLES = {
    **{
        name: SuiteTable(rules, (*_BEST_TWO, "ppo-v1"), STRENGTH)
        for name, rules in _SMALL_TABLES.items()
    },
    "6p": SuiteTable(Rules(players=6), _BEST_TWO, STRENGTH),
    "8p": SuiteTable(Rules(players=8), _BEST_TWO, STRENGTH),
    # Teams of `heuristic` or `ppo` lose nearly every game to the best baseline.
    "2v2": SuiteTable(_2V2, _EXPERT, STRENGTH),
    "3v3": SuiteTable(_3V3, _EXPERT, STRENGTH),
    **{
        f"rules-{n}": SuiteTable(rules, _EXPERT, UNSEEN)
        for n, rules in enumerate(_HELD_OUT_RULES, 1)
    },
    **{
        f"strangers-{name}": SuiteTable(rules, ("wrecker-v1", "wildcard-v1"), UNSEEN)
        for name, rules in _SMALL_TABLES.items()
    },
    "2v2-wildcard": SuiteTable(_2V2, _BEST_TWO, TEAMMATE, "wildcard-v1"),
    "2v2-loner": SuiteTable(_2V2, _BEST_TWO, TEAMMATE, "loner-v1"),
    "3v3-wildcard": SuiteTable(_3V3, ("heuristic-v1",), TEAMMATE, "wildcard-v1"),
}
# Oldest first. A released version never changes.
SUITES = {
    "suite-v1": Suite(
        {
            name: SuiteTable(rules, _V1_OPPONENTS)
            for name, rules in (_SMALL_TABLES | {"2v2": _2V2}).items()
        },
        games=6000,
    ),
    "suite-v2": Suite(
        _V2_TABLES,
        games=1200,
        first_seed=100,
        min_part_size=600,
        exploit_options={"exploiters": 3, "games": 10_000, "training": {"steps": 20_000_000}},
    ),
}
