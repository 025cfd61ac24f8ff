"""Playing all the games of an explanation, stage by stage."""

import dataclasses
from dataclasses import dataclass

from mutant_env import Rules
from mutant_env.arrays import Records
from mutant_env.deals import EVALUATION
from mutant_experiments.studies.balance.running import mechanics
from mutant_experiments.studies.balance.running.conditions import Condition, LevelResult
from mutant_experiments.studies.balance.running.game_traces import traced_contest
from mutant_experiments.studies.balance.running.replayed_deals import replay_contest
from mutant_experiments.studies.balance.running.runner import StudyRunner
from mutant_experiments.studies.balance.running.skill_tests import SkillResult, measure_skill
from mutant_experiments.studies.explain import effects, habits, rulings, skill_steps
from mutant_experiments.studies.explain.coalitions import (
    FEWEST_SIDES,
    CoalitionGames,
    play_coalition,
)
from mutant_experiments.studies.explain.effects import PlayedGames
from mutant_experiments.training.practice.league import League

# With more effects than this, each is taken out of fewer games, so that the time stays the same.
_EFFECTS_AT_FULL_SIZE = 4
_FEWEST_GAMES = 10


@dataclass(frozen=True)
class ExplanationGames:
    """The games that an explanation is made from.

    Attributes:
        unchanged: The agent in every seat, under the rules as they are.
        with_ruling_flipped: By a ruling's switch, the same deals with that ruling turned round.
        without_effect: For each effect, the first of the same deals without it.
        traces: The first of those deals, traced move by move.
        replayed: The same deals as `unchanged`, with the players' random choices made afresh.
        without_mechanic: By a mechanic's name, games in which one side may not use it.
        skill_steps: Each level against a table of the one below, weakest first.
        unpractised: After practice, `expert` in every seat, to compare with.
        coalition: The games of a pair that gangs up, if one was trained.
    """

    unchanged: LevelResult
    with_ruling_flipped: dict[str, LevelResult]
    without_effect: list[PlayedGames]
    traces: Records
    replayed: Records
    without_mechanic: dict[str, Records]
    skill_steps: list[SkillResult]
    unpractised: LevelResult | None = None
    coalition: CoalitionGames | None = None

    @property
    def total(self) -> int:
        """The number of games. The traces repeat games of `unchanged`, so they do not count."""
        outcomes = [self.unchanged.outcomes, self.replayed, *self.without_mechanic.values()]
        outcomes += [level.outcomes for level in self.with_ruling_flipped.values()]
        outcomes += [played.outcomes for played in self.without_effect]
        if self.unpractised:
            outcomes.append(self.unpractised.outcomes)
        if self.coalition:
            outcomes += [self.coalition.pair, self.coalition.alone]
        skill_games = sum(step.challenge.mean.games for step in self.skill_steps)
        return sum(map(len, outcomes)) + skill_games


def play_games(
    condition: Condition, runner: StudyRunner, unpractised: Condition | None, league: League | None
) -> ExplanationGames:
    """Play every stage on evaluation deals.

    Each mechanic gets the condition's number of games, and the other stages a half or a quarter.

    Args:
        condition: The rules, and the agent to explain them with.
        runner: Plays and stores the games.
        unpractised: If that agent has practised, the condition with `expert`.
        league: The recipe with which to train a pair, or None for no pair.
    """
    seconds = condition.seconds
    if seconds:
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

    runner.print_status(f"Watching {games // 4:,} games move by move.")
    traced = traced_contest(
        condition.with_games(games // 4), runner.seed, EVALUATION, habits.count_habits
    )
    (traces,) = runner.play_stage("watched", [traced])
    without_effect = _play_without_effects(unchanged.with_limits(None, seconds), runner)

    runner.print_status("Playing each deal again, and with one side denied each mechanic.")
    # Forbidding a move that is never legal changes no game, so none is played for it.
    restricted = {
        mechanic.name: mechanics.restricted_contest(
            mechanic, rules, agent, games, runner.seed, EVALUATION
        )
        for mechanic in mechanics.MECHANICS
        if not mechanic.why_absent(rules)
    }
    replay = replay_contest(unchanged, runner.seed, EVALUATION)
    replayed, *restricted_outcomes = runner.play_stage("changed", [replay, *restricted.values()])

    runner.print_status("Playing each level against the one below.")
    tests = skill_steps.skill_step_tests(rules, agent, games // 2)
    steps = measure_skill(tests, runner, "steps", EVALUATION)
    before = coalition = None
    if unpractised:
        earlier = [unpractised.with_games(games // 4).first_rotation_only()]
        before = runner.play(earlier, "unpractised", EVALUATION)[condition.variant.name][
            unpractised.level
        ]
    if league and rules.side_count >= FEWEST_SIDES:
        runner.print_status("Letting two sides practise playing for each other.")
        coalition = play_coalition(league, agent, games // 2, runner)
    return ExplanationGames(
        unchanged=levels[condition.variant.name][condition.level],
        with_ruling_flipped={
            switch: levels[variant.name][condition.level] for switch, variant in variants.items()
        },
        without_effect=without_effect,
        traces=traces,
        replayed=replayed,
        without_mechanic=dict(zip(restricted, restricted_outcomes, strict=True)),
        skill_steps=steps,
        unpractised=before,
        coalition=coalition,
    )


def _play_without_effects(unchanged: Condition, runner: StudyRunner) -> list[PlayedGames]:
    """Play the condition's deals without each effect, and trace the first half of them.

    As for a ruling, the players keep their rules. Games may drag on without an effect, so the
    condition's time budget, if it has one, holds for each.
    """
    rules = unchanged.variant.rules
    assert isinstance(rules, Rules)
    if not rules.effects:
        return []
    runner.print_status("Playing the same deals without each effect.")
    share = min(_EFFECTS_AT_FULL_SIZE / len(rules.effects), 1)
    resized = dataclasses.replace(
        unchanged.first_rotation_only(),
        games=max(int(share * unchanged.games), _FEWEST_GAMES),
        seconds=unchanged.seconds and share * unchanged.seconds,
    )
    conditions = [
        dataclasses.replace(resized, variant=variant) for variant in effects.variants_without(rules)
    ]
    if resized.seconds:
        conditions = runner.with_sample_sizes(conditions, "effects")
    levels = runner.play(conditions, "effects", EVALUATION)
    contests = [
        traced_contest(condition.with_games(condition.games // 2), runner.seed, EVALUATION)
        for condition in conditions
    ]
    return [
        PlayedGames(levels[condition.variant.name][condition.level].outcomes, traces)
        for condition, traces in zip(
            conditions, runner.play_stage("watched-effects", contests), strict=True
        )
    ]
