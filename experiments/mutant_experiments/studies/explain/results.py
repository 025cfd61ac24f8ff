"""What `mutant explain` found, as tables, as JSON and as a report."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mutant_env import Rules
from mutant_env.arrays import Records
from mutant_env.errors import advice, option
from mutant_env.switches import printed_rules
from mutant_experiments.reports import Intervals, Report, Section, Table
from mutant_experiments.reports.formatting import (
    capitalize_first,
    estimate_phrase,
    join_with_and,
    percent_text,
    points_text,
    rules_text,
    signed_points_text,
)
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.stats.rankings import Ranking
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.target_checks import NOTABLE_UNFINISHED
from mutant_experiments.studies.balance.metrics.measures import length_quantiles, mean_text
from mutant_experiments.studies.balance.metrics.pace import Pace
from mutant_experiments.studies.balance.report.study import amendments, rulebook_sections, title
from mutant_experiments.studies.balance.report.verdicts import side_name, strength_sentences
from mutant_experiments.studies.balance.running.conditions import has_uneven_teams
from mutant_experiments.studies.balance.running.skill_gaps import SkillResult
from mutant_experiments.studies.explain import habits
from mutant_experiments.studies.explain.mechanics import MechanicWorth
from mutant_experiments.studies.explain.rulings import (
    DEAD_FACTOR,
    MIN_LENGTH_EFFECT,
    MIN_WIN_RATE_EFFECT,
    QUESTIONS,
    RulingEffect,
)

# With a wider margin than this, the share that the deal decides is given only as a range.
_MAX_LUCK_MARGIN = 0.15


@dataclass(frozen=True)
class Explanation(Result):
    folder: Path
    name: str
    seed: int
    games: int
    # The rules as they are, with the one agent.
    finding: Finding = field(repr=False)
    mechanics: list[MechanicWorth]
    rulings: list[RulingEffect]
    habits: dict[str, Estimate]
    # The share of the result that the deal decides. None if no result varied.
    luck: Estimate | None
    # Up the ladder.
    steps: list[SkillResult]
    pace: Pace

    @property
    def rules(self) -> Rules:
        rules = self.finding.variant.rules
        assert isinstance(rules, Rules)
        return rules

    @property
    def outcomes(self) -> Records:
        return self.finding.strongest.outcomes

    @property
    def ranked(self) -> list[MechanicWorth]:
        """The mechanics that these rules have, the most valuable first."""
        return sorted((m for m in self.mechanics if not m.why_absent), key=lambda m: -m.worth.value)

    @property
    def most_valuable(self) -> list[MechanicWorth]:
        """The mechanics that may be worth most, since no other is shown to be worth more."""
        highest = Ranking({each.mechanic.name: each.worth for each in self.ranked}).highest
        return [each for each in self.ranked if each.mechanic.name in highest]

    @property
    def idle(self) -> list[MechanicWorth]:
        """Those that are not shown to be worth a point."""
        return [m for m in self.ranked if m.worth.sign <= 0 or m.worth.value < MIN_WIN_RATE_EFFECT]

    @property
    def dead(self) -> list[MechanicWorth]:
        return [each for each in self.idle if each.worth.high < DEAD_FACTOR * MIN_WIN_RATE_EFFECT]

    def tables(self) -> dict[str, Rows]:
        return {
            "mechanics": [each.row() for each in self.mechanics],
            "rulings": [each.row() for each in self.rulings],
            "habits": [{"measure": name} | vars(share) for name, share in self.habits.items()],
            "steps": [
                {"level": step.agent, "opponent": name, **vars(rate)}
                | {"fair_share": step.challenge.fair_share}
                for step in self.steps
                for name, rate in step.challenge.rates.items()
            ],
            "pace": [{"measure": name} | vars(each) for name, each in self.pace.figures.items()],
        }

    def to_dict(self) -> dict[str, Any]:
        tables, dead = self.tables(), [each.switch for each in self.rulings if each.dead]
        return {
            "agent": self.pace.agent,
            "games": self.games,
            **{stem: tables[stem] for stem in ("mechanics", "rulings", "steps")},
            "most_valuable": [each.mechanic.name for each in self.most_valuable],
            "dead_rules": [each.mechanic.name for each in self.dead] + dead,
            "habits": {name: vars(share) for name, share in self.habits.items()},
            "luck": self.luck and vars(self.luck),
            "pace": self.pace.to_dict() | {"rounds": length_quantiles(self.outcomes)},
            "sentences": _summary(self),
            "rules": self.rules.to_dict(),
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        counted = f"Counted over {len(self.pace.records):,} games. habits.csv has the intervals."
        sections = [
            Section("In short", findings=_summary(self)),
            _mechanics(self),
            _dead_rules(self),
            Section(
                "How strong players play", findings=habits.sentences(self.habits), method=counted
            ),
            _luck(self),
            self.pace.section(self.outcomes, self.rules.side_count),
            *rulebook_sections(amendments([(self.rules, printed_rules(self.rules))])),
        ]
        subtitle = f"{self.games:,} games of {rules_text(self.rules)}, seed {self.seed}"
        return Report(title("What makes this game tick", self.name), subtitle, sections)


def _summary(found: Explanation) -> list[str]:
    level = found.finding.strongest
    course = (
        f"{_luck_text(found)} A game takes {mean_text(level.measures['rounds'], ' rounds')}, and "
        f"the lead changes hands {mean_text(found.pace.figures['lead_changes'], ' times')}."
    )
    if level.mean("unfinished") > NOTABLE_UNFINISHED:
        unfinished = estimate_phrase(level.measures["unfinished"])
        course += f" But {unfinished} of games reach the round limit, and count as draws."
    played = (
        f"All this is with {found.pace.agent} in every seat. A side that had practised without a "
        "move might miss it less."
    )
    if has_uneven_teams(found.rules) and level.mean("unfinished") < 1:
        rates = enumerate(level.fairness.rates)
        wins = join_with_and(
            [f"{side_name(found.rules, s)} wins {estimate_phrase(rate)}" for s, rate in rates]
        )
        played = (
            f"The teams differ in size: of the finished games, {wins}. Other win rates are means "
            f"over the teams. {played}"
        )
    training = advice(command="mutant balance --train", python="balance(train=True)")
    how_to_adapt = f"Adapt it with {training}, and name that run as {option('agent', None)}"
    return [
        _what_matters(found),
        course,
        " ".join([played, *strength_sentences(found.finding, how_to_adapt)]),
    ]


def _luck_text(found: Explanation) -> str:
    luck = found.luck
    if luck is None:
        return (
            f"All {len(found.outcomes):,} deals had the same result both times, so they cannot "
            "show how much the order of the cards decides."
        )
    if luck.margin > _MAX_LUCK_MARGIN:
        return (
            "These games are too few to say how much of who wins the order of the cards decides: "
            f"it may be anything from {luck.low:.0%} to {luck.high:.0%}."
        )
    return f"The order of the cards decides {estimate_phrase(luck)} of who wins."


def _what_matters(found: Explanation) -> str:
    if not found.ranked:
        return "These rules have none of the mechanics that can be measured."
    live = [each for each in found.ranked if each not in found.idle]
    unsure = [each.mechanic.label for each in found.idle if each not in found.dead]
    if not live and unsure:
        return (
            f"These games are too few to say which mechanics matter; raise {option('games', None)}."
        )
    if not live:
        return "No mechanic decides games: a side that gives up any one loses little or nothing."
    fair = 1 / found.rules.side_count
    top = [each.mechanic.label for each in found.most_valuable]
    if len(top) == 1:
        said = [f"{capitalize_first(top[0])} matters most."]
    else:
        said = [f"These games cannot tell which of {join_with_and(top)} matters most."]
    rates = []
    for each in live:
        rate = Estimate(fair - each.worth.value, fair - each.worth.high, fair - each.worth.low)
        rates.append(f"{estimate_phrase(rate)} without {each.mechanic.label}")
    said.append(
        f"A side that alone gives one up wins {join_with_and(rates)}, instead of {fair:.1%}."
    )
    if dead := [each.mechanic.label for each in found.dead]:
        said.append(f"Giving up {' or '.join(dead)} costs little or nothing.")
    return " ".join(said)


def _mechanics(found: Explanation) -> Section:
    rows = [
        [
            m.mechanic.label,
            f"{m.uses.value:.2f}",
            percent_text(m.taken) if m.taken else "",
            signed_points_text(m.worth),
        ]
        for m in found.ranked
    ]
    rows += [[m.mechanic.label, "0", "", m.why_absent] for m in found.mechanics if m.why_absent]
    worths = {each.mechanic.label: each.worth.times(100) for each in found.ranked}
    plots = [Intervals("mechanics", "Points lost without it", 0.0, worths, False)] if worths else []
    return Section(
        "What each mechanic is worth",
        Table(["Mechanic", "Uses a game", "% of chances", "Worth, in points"], rows),
        plots,
        method="Uses are by all players together, and chances are the times that the move was "
        "legal. The worth is how many fewer games of a hundred one side wins when it alone may not "
        "make the move. That side plays on as usual, so one that had practised without the move "
        "might lose less. An unfinished game counts as a draw.",
    )


def _dead_rules(found: Explanation) -> Section:
    said = [_idle(each, each in found.dead) for each in found.idle]
    if dead := [QUESTIONS[each.switch] for each in found.rulings if each.dead]:
        said.append(f"It hardly matters {', or '.join(dead)}.")
    if live := [QUESTIONS[each.switch] for each in found.rulings if each.matters]:
        said.append(f"It does matter {join_with_and(live)}.")
    undecided = [each for each in found.rulings if not (each.matters or each.dead)]
    if unseen := [QUESTIONS[each.switch] for each in undecided if not each.changed]:
        said.append(
            f"In none of {undecided[0].games:,} games did it matter {', or '.join(unseen)}."
        )
    if unsure := [QUESTIONS[each.switch] for each in undecided if each.changed]:
        said.append(f"These games are too few to say if it matters {', or '.join(unsure)}.")
    rules = found.rules
    if not rules.draw_on_full_hand and max(rules.starting_hands) <= rules.hand_limit:
        said.append("The discard phase never comes up, since a full hand draws no card.")
    rows = [
        [
            each.variant,
            f"{each.changed:,} of {each.games:,}",
            signed_points_text(each.side),
            signed_points_text(each.length),
        ]
        for each in found.rulings
    ]
    return Section(
        "Dead rules",
        Table(["Ruling turned round", "Games changed", "Seat's points", "Length, in %"], rows),
        findings=said,
        method="The same deals are played with one ruling turned round. The table has the change "
        "for the seat that it moves most, and in the length. A ruling matters if it is shown to "
        f"move a seat or the length, and moved the seat by {points_text(MIN_WIN_RATE_EFFECT)} or "
        "the "
        f"length by {MIN_LENGTH_EFFECT:.0%}. It hardly matters if {DEAD_FACTOR} times as much is "
        "ruled out. "
        "The players are not told of the change, so it may matter less to those who are.",
        findings_first=True,
    )


def _idle(found: MechanicWorth, dead: bool) -> str:
    label, most = found.mechanic.label, points_text(max(found.worth.high, 0))
    if found.worth.sign < 0:
        gain = estimate_phrase(found.worth.times(-1), " points", "+z")
        return f"A side does better without {label}, by {gain}. It {_how_often(found)}."
    if dead:
        return f"{capitalize_first(label)} is worth at most {most}, and {_how_often(found)}."
    return (
        f"These games are too few to say if {label} matters: it may be worth up to {most}, and "
        f"{_how_often(found)}."
    )


def _how_often(found: MechanicWorth) -> str:
    if not (uses := found.uses.value):
        return "was never used"
    return (
        f"was used {uses:.1f} times a game"
        if uses >= 0.5
        else f"was used once in {1 / uses:.0f} games"
    )


def _luck(found: Explanation) -> Section:
    said, fair = [_luck_text(found)], 1 / found.rules.side_count
    if found.luck and found.luck.margin <= _MAX_LUCK_MARGIN:
        said[0] += " The rest comes from the players' own choices and guesses."
    rates = {
        f"{step.agent} against {name}": rate.estimate
        for step in found.steps
        for name, rate in step.challenge.rates.items()
    }
    said.append(
        f"One side that is a step up the ladder from all the others wins this often, where "
        f"equals would win {fair:.1%}:"
    )
    return Section(
        "Luck against skill",
        Table(
            ["Step up", "% of wins"], [[name, percent_text(rate)] for name, rate in rates.items()]
        ),
        [Intervals("steps", "Win rate", fair, rates)],
        said,
        "Each deal is played twice, by players who make their choices afresh. At 100% the same "
        "side would always win again, and at 0% no more often than on another deal. An "
        "unfinished game counts as a draw.",
        findings_first=True,
    )
