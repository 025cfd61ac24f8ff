"""The sections of a balance report that compare roles, such as heroes."""

from collections.abc import Sequence

from mutant_env.protocol import Role
from mutant_experiments.reports import HeatMap, Intervals, Section, Table
from mutant_experiments.reports.formatting import capitalize_first, estimate_phrase, rate_text
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings, row_labels
from mutant_experiments.studies.balance.metrics.roles import RoleRates

_METHOD = "Win shares over the games in which each took part. The 95% intervals hold together."


def role_verdict(finding: Finding) -> list[str]:
    """Judge the first role that differs between seats, and any other that is shown uneven."""
    sentences: list[str] = []
    for role in finding.variant.rules.roles() if finding.conclusive_levels else ():
        rates = finding.verdict_level.roles.get(role.name)
        if rates and (rates.uneven or not sentences):
            opening = f"{role.heading}, with {finding.verdict_level.name} in every seat"
            sentences.append(f"{opening}: {_role_rates_text(rates)} {role.caveat}".rstrip())
    return sentences


def tied_role_sentences(findings: Sequence[Finding]) -> list[str]:
    """Warn of roles that are tied to seats, or a hero's strength would read as its seat's."""
    roles = (role for finding in findings for role in finding.variant.rules.roles())
    return [
        f"Where a seat always has the same {name}, as here, the seat's figures are that {name}'s."
        for name in dict.fromkeys(role.name for role in roles if role.tied_to_seats)
    ]


def role_sections(finding: Finding) -> list[Section]:
    """Build a section for each role, with its values' win rates at every level."""
    sections, verdict_level = [], finding.verdict_level
    for role in finding.variant.rules.roles():
        if not (rates := verdict_level.roles.get(role.name)):
            continue
        levels = [level.roles.get(role.name) for level in finding.levels.values()]
        rows = [
            [value, *(_rate_cell(level_rates, value) for level_rates in levels)]
            for value in rates.rates
        ]
        estimates = {value: rate.estimate for value, rate in rates.rates.items()}
        plot = Intervals(
            role.name, f"Win rate with {verdict_level.name}", rates.fair_share, estimates
        )
        table = Table(["% of wins", *finding.levels], rows)
        notes = [role.caveat] if role.caveat else []
        sections.append(Section(role.heading, table, [plot], notes, _METHOD))
    return sections


def sweep_role_sections(study: StudyFindings) -> list[Section]:
    """Build a section for each role, with every variant at the level of its verdict."""
    roles: dict[str, Role] = {}
    for role in (role for finding in study.all_findings for role in finding.variant.rules.roles()):
        # The variants share one table, which needs the caveat if any of them does.
        if role.caveat or role.name not in roles:
            roles[role.name] = role
    return [section for role in roles.values() if (section := _sweep_role_section(study, role))]


def _sweep_role_section(study: StudyFindings, role: Role) -> Section | None:
    heading, names = row_labels(
        study.all_findings, [finding.verdict_level for finding in study.all_findings]
    )
    by_variant = {
        name: rates
        for name, finding in zip(names, study.all_findings, strict=True)
        if (rates := finding.verdict_level.roles.get(role.name))
    }
    values = list(
        dict.fromkeys(value for role_rates in by_variant.values() for value in role_rates.rates)
    )
    rows = [
        [name, *(_rate_cell(role_rates, value) for value in values)]
        for name, role_rates in by_variant.items()
    ]
    distances = {
        (name, value): rate.win_rate - role_rates.fair_share
        for name, role_rates in by_variant.items()
        for value, rate in role_rates.rates.items()
    }
    colour_limit = max([0.1, *map(abs, distances.values())])
    plot = HeatMap(
        role.name,
        "Points above a fair share",
        0.0,
        list(by_variant),
        values,
        distances,
        colour_limit,
    )
    table = Table([f"% of wins with {heading}", *values], rows)
    method = f"{_METHOD} {role.caveat} roles.csv has every level."
    return Section(role.heading, table, [plot], method=method) if by_variant else None


def _rate_cell(rates: RoleRates | None, value: str) -> str:
    return rate_text(rates.rates.get(value) if rates else None)


def _role_rates_text(rates: RoleRates) -> str:
    best, worst = (
        f"{value} wins {estimate_phrase(rates.rates[value].estimate)}"
        for value in (rates.ranked[0], rates.ranked[-1])
    )
    judgement = "not even" if rates.uneven else "not shown to be uneven"
    return f"{judgement}. {capitalize_first(best)}, and {worst}; fair is {rates.fair_share:.1%}."
