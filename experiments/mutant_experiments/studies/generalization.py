"""The generalisation gap: how much better an agent plays under training rules than test rules.

The measure is that of Cobbe et al. (2019), "Quantifying Generalization in Reinforcement Learning",
with sets of rules in place of levels.
"""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mutant_agents import OtherRulesWarning
from mutant_agents.loading.factories import check_accepts_rules
from mutant_agents.loading.specs import AgentSpec
from mutant_env import InputError, Rules, draw_rules, is_held_out
from mutant_env.deals import MAX_SEED, check_seed
from mutant_env.errors import SpaceMismatchError, check_integer
from mutant_env.mutants.variants.held_out import COMBINATIONS, check_split
from mutant_env.protocol import GameRules
from mutant_env.row_rules import as_rule_list
from mutant_env.switches import changed_switches
from mutant_experiments.evaluation.challenges import play_challenges
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import (
    Agents,
    as_agent_list,
    labelled_agents,
    load_entrants,
)
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.reports.formatting import rules_text
from mutant_experiments.runs.folders import open_run
from mutant_experiments.runs.global_rngs import borrow_global_rngs
from mutant_experiments.runs.settings import Settings
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.generalization_results import TEST, TRAIN, Generalization

_MAX_RULE_SETS = 1000
# The sets of rules already share the work out, and large parts are played faster.
_MIN_PART_SIZE = 600


class _GeneralizationSettings(Settings):
    """What the run was asked to do, as its folder stores it."""

    game: str
    agents: list[str]
    opponent: str
    # For "train" and "test", the switches of each set of rules.
    rule_sets: dict[str, list[dict[str, Any]]]
    drawn: list[str]
    deals: int
    seed: int


def generalization_gap(
    agents: Agents | Any,
    *,
    train: GameRules | Sequence[GameRules] | None = None,
    test: GameRules | Sequence[GameRules] | None = None,
    split: str = COMBINATIONS,
    draws: int = 30,
    pinned: Mapping[str, Any] | None = None,
    opponent: Any = "heuristic-v1",
    deals: int = 100,
    seed: int = 0,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Generalization:
    """Measure how much better agents play under training rules than under test rules.

    Under each set of rules, each agent plays alone against a table of the opponent. Rules that are
    not given are drawn from their subset of the split, for the same tables as the others.

    Args:
        agents: One agent, a list of agents, or a dict of them by name. An agent is anything that
            `mutant_agents.load` takes, and is made anew for each set of rules.
        train: The rules that the agents trained on: one set or a list. By default they are drawn.
        test: The rules to test them on, likewise.
        split: The split to draw from: "combinations", "switches" or "effects", as for
            `is_held_out`.
        draws: How many sets of rules to draw for a subset that is not given.
        pinned: Switches that every draw keeps, such as `{"players": 2}`.
        opponent: The agent in the other seats.
        deals: How many deals to play under each set of rules. The agent plays each deal once from
            every seat, or with teams as every team.
        seed: Picks the drawn rules and the deals.
        workers: How many processes to use; by default one a core.
        backend: "local" or "ray".
        address: The Ray cluster to join.
        out: The run's folder; by default a new one under runs/.
        resume: Whether to go on with the interrupted run in `out`.
        progress: Whether to show progress on standard error.

    Returns:
        Each agent's score on both subsets and the gap between them, with 95% intervals.

    Raises:
        InputError: An argument is invalid, a test rule is also a training rule, or an agent cannot
            play under one of the sets of rules.
        AgentError: An agent failed in a game.

    Example:
        >>> result = generalization_gap("expert", pinned={"players": 2})  # doctest: +SKIP
        >>> result.gap("expert")  # doctest: +SKIP
    """
    deals = check_integer("deals", deals, 1, 10**6)
    draws = check_integer("draws", draws, 2, _MAX_RULE_SETS)
    rng = np.random.default_rng(check_seed(seed))
    worker_pool = Workers.from_options(workers, backend, address)
    if not (agent_list := labelled_agents(as_agent_list(agents))):
        raise InputError("name at least one agent")
    given = {
        subset: _check_rule_list(subset, rules)
        for subset, rules in {TRAIN: train, TEST: test}.items()
        if rules is not None
    }
    rule_sets = _complete_rule_sets(given, check_split(split), draws, pinned, rng)

    specs = [(label, spec) if label else spec for label, spec in agent_list]
    contests: dict[tuple[int, str, int], Contest] = {}
    for subset, rule_list in rule_sets.items():
        for index, rules in enumerate(rule_list):
            *entrants, opponent_spec = _load_for_rules([*specs, *as_agent_list([opponent])], rules)
            schedule = Schedule(
                sides=rules.sides,
                agents=2,
                deals=deals,
                seed=int(rng.integers(MAX_SEED)),
                challenge=True,
                min_part_size=_MIN_PART_SIZE,
            )
            for number, entrant in enumerate(entrants):
                contests[number, subset, index] = Contest(rules, schedule, [entrant, opponent_spec])

    settings = _GeneralizationSettings(
        game=rule_sets[TRAIN][0].game,
        agents=[entrant.source for entrant in entrants],
        opponent=opponent_spec.source,
        rule_sets={subset: list(map(changed_switches, rule_sets[subset])) for subset in rule_sets},
        drawn=[subset for subset in rule_sets if subset not in given],
        deals=deals,
        seed=seed,
    )
    arguments = [repr(settings.agents), *(f"{subset}=..." for subset in given)]
    if settings.drawn:
        arguments += [f"{split=}", f"{draws=}", f"{pinned=}"]
    arguments += [f"opponent={settings.opponent!r}", f"{deals=}", f"{seed=}"]
    call = f"mutant_experiments.generalization_gap({', '.join(arguments)})"
    with open_run(out, "generalization", settings, call, resume) as folder:
        paths = {
            (number, subset, index): folder / f"agent-{number + 1}" / f"{subset}-{index + 1}"
            for number, subset, index in contests
        }
        played = play_challenges(
            {paths[key]: contest for key, contest in contests.items()}, worker_pool, progress
        )
        challenges = {
            (entrant.name, subset): [
                played[paths[number, subset, i]] for i in range(len(rule_list))
            ]
            for number, entrant in enumerate(entrants)
            for subset, rule_list in rule_sets.items()
        }
        return Generalization(
            folder=folder,
            rule_sets=rule_sets,
            drawn=settings.drawn,
            split=split if settings.drawn else None,
            sources={entrant.name: entrant.source for entrant in entrants},
            opponent=settings.opponent,
            seed=seed,
            challenges=challenges,
        ).save()


def _check_rule_list(subset: str, rules: object) -> list[GameRules]:
    rule_list = as_rule_list(rules)
    check_integer(f"the number of {subset} rules", len(rule_list), 1, _MAX_RULE_SETS)
    return rule_list


def _complete_rule_sets(
    given: dict[str, list[GameRules]],
    split: str,
    draws: int,
    pinned: Mapping[str, Any] | None,
    rng: np.random.Generator,
) -> dict[str, list[GameRules]]:
    """Return the rules of both subsets: those that are given, and draws for the rest."""
    train, test = given.get(TRAIN), given.get(TEST)
    if train and test:
        _check_given_subsets(train, test, split, pinned)
        return {TRAIN: train, TEST: test}
    if not isinstance(pinned, Mapping | None):
        raise InputError(f"pinned must be a dict such as {{'players': 2}}, not {pinned!r:.80}")
    for subset, rule_list in given.items():
        _check_subset_of_split(subset, rule_list, split)

    def draw(held_out: bool, other_subset: list[GameRules] | None) -> list[GameRules]:
        # A score depends much on the table, so both subsets must have the same ones.
        tables = [_table(rules) for rules in other_subset] if other_subset else [{}]
        if len(tables) > draws:
            tables = [tables[index] for index in rng.permutation(len(tables))]
        return [
            draw_rules(
                int(rng.integers(MAX_SEED)),
                held_out=held_out,
                split=split,
                **tables[index % len(tables)] | dict(pinned or {}),
            )
            for index in range(draws)
        ]

    test = test or draw(True, train)
    return {TRAIN: train or draw(False, test), TEST: test}


def _table(rules: GameRules) -> dict[str, Any]:
    switches = rules.to_dict()
    return {name: switches[name] for name in rules.metadata.seating_switches}


def _check_given_subsets(
    train: list[GameRules], test: list[GameRules], split: str, pinned: object
) -> None:
    if pinned or split != COMBINATIONS:
        raise InputError("pinned and split are for drawn rules, but train and test are both given")
    if len({rules.game for rules in [*train, *test]}) > 1:
        raise InputError("all the training and test rules must be for one game")
    for rules in test:
        if rules in train:
            raise InputError(f"{rules_text(rules)} is among both the training and the test rules")


def _check_subset_of_split(subset: str, rule_list: list[GameRules], split: str) -> None:
    """Refuse given rules that the draws for the other subset could repeat."""
    for rules in rule_list:
        if not isinstance(rules, Rules):
            raise InputError(f"only the card game's rules can be drawn; give {TRAIN} and {TEST}")
        if is_held_out(rules, split=split) != (subset == TEST):
            problem = "are not held out" if subset == TEST else "are held out"
            raise InputError(
                f"the {subset} rules {rules_text(rules)} {problem} in the split '{split}', from "
                f"which the others would be drawn; give both {TRAIN} and {TEST}"
            )


def _load_for_rules(specs: list[Any], rules: GameRules) -> list[AgentSpec]:
    """Load agents for one set of rules, and refuse any that would take them for other rules."""
    try:
        with warnings.catch_warnings(action="ignore", category=OtherRulesWarning):
            entrants = load_entrants(specs, rules)
        with borrow_global_rngs():
            for entrant in entrants:
                agent = entrant.make(0)
                check_accepts_rules(agent, entrant.name, rules)
                if getattr(agent, "rules", rules) != rules:
                    raise InputError(
                        f"'{entrant.name}' is an object that was made for other rules; enter its "
                        "class, or a function that makes it from the rules"
                    )
    except InputError as error:
        error.add_note(f"The rules were {rules_text(rules)}.")
        if isinstance(error, SpaceMismatchError):
            error.add_note("To draw rules for one table, pass pinned={'players': 2} or the like.")
        raise
    return entrants
