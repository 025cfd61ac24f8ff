"""What `mutant explain` found, as tables, as JSON and as a report."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mutant_env import Rules
from mutant_env.arrays import Records
from mutant_env.games import printed
from mutant_experiments.reports import Intervals, Report, Section, Table
from mutant_experiments.reports.words import (
    about,
    capital,
    listed,
    percent,
    points,
    points_text,
    rules_text,
)
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.stats.intervals import Estimate, difference
from mutant_experiments.studies.explanation import habits
from mutant_experiments.studies.explanation.mechanics import Worth
from mutant_experiments.studies.explanation.rulings import (
    DOUBT,
    LEAST_LENGTH,
    LEAST_POINTS,
    QUESTIONS,
    Ruling,
)
from mutant_experiments.studies.lab.cells import has_uneven_teams
from mutant_experiments.studies.lab.checks import STALLS
from mutant_experiments.studies.lab.findings import Finding
from mutant_experiments.studies.lab.measures import lengths
from mutant_experiments.studies.lab.pace import Pace
from mutant_experiments.studies.lab.rulebook import amendments, rulebook_sections
from mutant_experiments.studies.lab.skill import Skill
from mutant_experiments.studies.lab.study_report import title
from mutant_experiments.studies.lab.verdicts import side_name, trust


@dataclass(frozen=True)
class Explanation(Result):
    folder: Path
    name: str
    seed: int
    games: int
    # The rules as they are, with the one agent.
    finding: Finding = field(repr=False)
    mechanics: list[Worth]
    rulings: list[Ruling]
    habits: dict[str, Estimate]
    # The share of the result that the deal decides. None if no result varied.
    luck: Estimate | None
    # Up the ladder.
    steps: list[Skill]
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
    def ranked(self) -> list[Worth]:
        """The mechanics that these rules have, the most valuable first."""
        return sorted((m for m in self.mechanics if not m.absence), key=lambda m: -m.worth.value)

    @property
    def idle(self) -> list[Worth]:
        """Those that are not shown to be worth a point."""
        return [m for m in self.ranked if m.worth.sign <= 0 or m.worth.value < LEAST_POINTS]

    @property
    def dead(self) -> list[Worth]:
        return [each for each in self.idle if each.worth.high < DOUBT * LEAST_POINTS]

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
            "dead_rules": [each.mechanic.name for each in self.dead] + dead,
            "habits": {name: vars(share) for name, share in self.habits.items()},
            "luck": self.luck and vars(self.luck),
            "pace": self.pace.to_dict() | {"rounds": lengths(self.outcomes)},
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
            *rulebook_sections(amendments([(self.rules, printed(self.rules))])),
        ]
        subtitle = f"{self.games:,} games of {rules_text(self.rules)}, seed {self.seed}"
        return Report(title("What makes this game tick", self.name), subtitle, sections)


def _summary(found: Explanation) -> list[str]:
    length = lengths(found.outcomes)["median"]
    deal = found.luck and f"The order of the cards decides about {found.luck.value:.0%} of who wins"
    course = (
        f"{deal or 'Every game has the same result'}, and a typical game takes {length} rounds, "
        f"with {found.pace.figures['lead_changes'].value:.1f} changes of the lead on average."
    )
    if (unfinished := found.finding.strongest.mean("unfinished")) > STALLS:
        course += f" But {unfinished:.0%} of games reach the round limit, and count as draws."
    played = (
        f"All this is with {found.pace.agent} in every seat. A side that had practised without a "
        "move might miss it less."
    )
    if has_uneven_teams(found.rules):
        rates = enumerate(found.finding.strongest.fairness.rates)
        wins = listed([f"{side_name(found.rules, s)} wins {rate.value:.0%}" for s, rate in rates])
        played = f"The teams are uneven: {wins}. Other win rates are means over them. {played}"
    return [_what_matters(found), course, " ".join([played, *trust(found.finding)])]


def _what_matters(found: Explanation) -> str:
    live = [each for each in found.ranked if each not in found.idle]
    fair = 1 / found.rules.side_count
    if not live and found.dead != found.idle:
        return "These games are too few to say which mechanics matter; raise --games."
    if not live:
        return "No mechanic decides games: a side that gives up any one loses little or nothing."
    first, *others = live
    clear = all(difference(first.worth, each.worth).sign for each in others)
    lead = (
        f"{capital(first.mechanic.label)} {'matters' if clear else 'seems to matter'} most: a side "
        f"that alone may not do it wins {fair - first.worth.value:.0%} of its games instead of "
        f"{fair:.0%}."
    )
    rest = [f"{fair - each.worth.value:.0%} without {each.mechanic.label}" for each in others]
    rest = [f"it wins {listed(rest)}"] if rest else []
    if dead := [each.mechanic.label for each in found.dead]:
        rest.append(f"giving up {' or '.join(dead)} costs little or nothing")
    return f"{lead} {capital('; '.join(rest))}." if rest else lead


def _mechanics(found: Explanation) -> Section:
    rows = [
        [
            m.mechanic.label,
            f"{m.uses.value:.2f}",
            percent(m.taken) if m.taken else "",
            points(m.worth),
        ]
        for m in found.ranked
    ]
    rows += [[m.mechanic.label, "0", "", m.absence] for m in found.mechanics if m.absence]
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
        said.append(f"It does matter {listed(live)}.")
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
            points(each.side),
            points(each.length),
        ]
        for each in found.rulings
    ]
    return Section(
        "Dead rules",
        Table(["Ruling turned round", "Games changed", "Seat's points", "Length, in %"], rows),
        findings=said,
        method="The same deals are played with one ruling turned round. The table has the change "
        "for the seat that it moves most, and in the length. A ruling matters if it is shown to "
        f"move a seat by {points_text(LEAST_POINTS)}, or the length by {LEAST_LENGTH:.0%}. The "
        "players are not told of the change, so it may matter less to those who are.",
        findings_first=True,
    )


def _idle(found: Worth, dead: bool) -> str:
    label, most = found.mechanic.label, points_text(max(found.worth.high, 0))
    if found.worth.sign < 0:
        gain = about(found.worth.times(-1), " points", "+z")
        return f"A side does better without {label}, by {gain}. It {_how_often(found)}."
    if dead:
        return f"{capital(label)} is worth at most {most}, and {_how_often(found)}."
    return (
        f"These games are too few to say if {label} matters: it may be worth up to {most}, and "
        f"{_how_often(found)}."
    )


def _how_often(found: Worth) -> str:
    if not (uses := found.uses.value):
        return "was never used"
    return (
        f"is used {uses:.1f} times a game"
        if uses >= 0.5
        else f"is used once in {1 / uses:.0f} games"
    )


def _luck(found: Explanation) -> Section:
    said, fair = [], 1 / found.rules.side_count
    if found.luck:
        said.append(
            f"The order of the cards decides {about(found.luck)} of who wins. The rest comes from "
            "the players' own choices and guesses."
        )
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
        Table(["Step up", "% of wins"], [[name, percent(rate)] for name, rate in rates.items()]),
        [Intervals("steps", "Win rate", fair, rates)],
        said,
        "Each deal is played twice, by players who make their choices afresh. At 100% the same "
        "side would always win again, and at 0% no more often than on another deal.",
        findings_first=True,
    )
