"""How a practice went, as sentences and as a table, for every report that has one."""

from collections.abc import Sequence

from mutant_experiments.reports import Section, Table
from mutant_experiments.reports.formatting import interval_text, reward_text
from mutant_experiments.runs.results import Rows
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.training.practice.records import ExploiterRecord, PractisedAgent

# An exploiter that is shown to win more than this many fair shares has found a real weakness.
_LARGE_SHARES = 1.15
# From this share of unfinished games on, a score differs visibly from a win rate.
_NOTABLE_UNFINISHED = 0.01


def gain_sentence(agent: PractisedAgent, sides: int) -> str:
    """Say how long the agent practised, and what a player can still gain against it."""
    record = agent.record
    practice = f"After {record.steps:,} steps of practice"
    if record.out_of_time:
        practice += ", when the time was up"
    elif record.steps < record.planned_steps:
        practice += ", which ended early since two exploiters in a row had gained little"
    if agent.gain.value == 0:
        return (
            f"{practice}, a fresh exploiter found nothing to gain against a table of these players "
            f"(a gain of 0, and at most {agent.gain.high:.3f})."
        )
    score = agent.final_score
    shares = Estimate(*score.shares)
    rate = shares.times(1 / sides)
    sentence = (
        f"{practice}, a fresh exploiter wins {rate.value:.1%} ({interval_text(rate)}) "
        f"against a table of these players, where an equal would win {1 / sides:.1%}."
    )
    if (unfinished := score.unfinished / score.games) >= _NOTABLE_UNFINISHED:
        sentence += f" Both figures count the {unfinished:.0%} of games without a winner as draws."
    sentence += f" That is a gain of {reward_text(agent.gain)}"
    sentence += "." if agent.gain.sign > 0 else ", which may be luck."
    if shares.low > _LARGE_SHARES:
        sentence += " So play has not settled, and more practice may change the picture."
    return sentence


def exploiter_rows(agent: PractisedAgent) -> Rows:
    """Return a row of practice.csv for each exploiter."""
    rows = []
    for record in agent.record.exploiters:
        score = record.fresh or record.selection
        rows.append(
            {"seed": agent.seed, "agent_steps": record.agent_steps, "start": record.start}
            | {"steps": record.steps, "table": score.table, "games": score.games}
            | Estimate(*score.gain).columns("gain")
            | Estimate(*score.shares).columns("shares")
        )
    return rows


def practice_section(agents: dict[str, PractisedAgent], findings: Sequence[str] = ()) -> Section:
    """Tabulate the exploiters of some practised agents, which are given by name."""
    rows = [
        [name, *_exploiter_cells(record)]
        for name, agent in agents.items()
        for record in agent.record.exploiters
    ]
    return Section(
        "Practice",
        Table(["Agent", "After steps", "Exploiter from", "Fair shares", "Gain"], rows),
        findings=findings,
        method="Each row is an exploiter that trained against the agent as it was after so many "
        "steps, and then played alone against a table of it. An equal would win one fair share, "
        "and gain nothing. An unfinished game is a draw. Each agent's last two rows are on fresh "
        "deals, and the one that counts was picked on others. A longer training may find more.",
        findings_first=True,
    )


def _exploiter_cells(record: ExploiterRecord) -> list[str]:
    score = record.fresh or record.selection
    shares = Estimate(*score.shares)
    return [
        f"{record.agent_steps:,}",
        record.start,
        f"{shares.value:.2f} ±{shares.margin:.2f}",
        f"{score.gain[0]:z.3f}",
    ]
