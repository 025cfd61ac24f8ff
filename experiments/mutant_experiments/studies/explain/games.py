"""Playing all the games of an explanation, stage by stage."""

import dataclasses
from dataclasses import dataclass

from mutant_env import Rules
from mutant_env.arrays import Records
from mutant_env.deals import EVALUATION
from mutant_experiments.studies.balance.running.conditions import Condition, LevelResult
from mutant_experiments.studies.balance.running.game_traces import trace_games
from mutant_experiments.studies.balance.running.runner import StudyRunner
from mutant_experiments.studies.balance.running.skill_tests import SkillResult, measure_skill
from mutant_experiments.studies.explain import habits, luck, mechanics, rulings


@dataclass(frozen=True)
class ExplanationGames:
    """The games that an explanation is made from.

    Attributes:
        unchanged: The agent in every seat, under the rules as they are.
        with_ruling_flipped: By a ruling's switch, the same deals with that ruling turned round.
        traces: The first of those deals, traced move by move.
        replayed: The same deals as `unchanged`, with the players' random choices made afresh.
        without_mechanic: By a mechanic's name, games in which one side may not use it.
        skill_steps: Each level against a table of the one below, weakest first.
    """

    unchanged: LevelResult
    with_ruling_flipped: dict[str, LevelResult]
    traces: Records
    replayed: Records
    without_mechanic: dict[str, Records]
    skill_steps: list[SkillResult]

    @property
    def total(self) -> int:
        """The number of games. The traces repeat games of `unchanged`, so they do not count."""
        outcomes = [self.unchanged.outcomes, self.replayed, *self.without_mechanic.values()]
        outcomes += [level.outcomes for level in self.with_ruling_flipped.values()]
        skill_games = sum(step.challenge.mean.games for step in self.skill_steps)
        return sum(map(len, outcomes)) + skill_games


def play_games(condition: Condition, runner: StudyRunner) -> ExplanationGames:
    """Play every stage on evaluation deals.

    Each mechanic gets the condition's number of games, and the other stages a half or a quarter.
    """
    if condition.seconds:
        (condition,) = runner.with_sample_sizes([condition], "explain")
    rules, agent, games = condition.variant.rules, condition.agent, condition.games
    assert isinstance(rules, Rules)

    runner.print_status("Playing the rules as they are, and with each ruling turned round.")
    unchanged = condition.with_games(games // 2)
    levels = runner.play_study([unchanged], sizing=False)
    variants = rulings.flipped_variants(rules)
    # The players keep their old rules, so a game stays the same until the ruling comes up.
    flipped = [
        dataclasses.replace(unchanged.first_rotation_only(), variant=variant)
        for variant in variants.values()
    ]
    levels |= runner.play(flipped, "rulings", EVALUATION)
    traces = trace_games(condition.with_games(games // 4), runner, habits.count_habits)

    runner.print_status("Playing each deal again, and with one side denied each mechanic.")
    # Forbidding a move that is never legal changes no game, so none is played for it.
    restricted = {
        mechanic.name: mechanics.restricted_contest(mechanic, rules, agent, games, runner.seed)
        for mechanic in mechanics.MECHANICS
        if not mechanic.why_absent(rules)
    }
    replay = luck.replay_contest(unchanged, runner.seed)
    replayed, *restricted_outcomes = runner.play_stage("changed", [replay, *restricted.values()])

    runner.print_status("Playing each level against the one below.")
    tests = luck.skill_step_tests(rules, agent, games // 2)
    return ExplanationGames(
        unchanged=levels[condition.variant.name][condition.level],
        with_ruling_flipped={
            switch: levels[variant.name][condition.level] for switch, variant in variants.items()
        },
        traces=traces,
        replayed=replayed,
        without_mechanic=dict(zip(restricted, restricted_outcomes, strict=True)),
        skill_steps=measure_skill(tests, runner, "steps", EVALUATION),
    )
