"""Render a report as one HTML file, which runs no script and fetches nothing."""

import base64
import functools
from pathlib import Path
from typing import Any

import jinja2

from mutant_env.atomic_files import as_yaml, write_file
from mutant_experiments.reports import Report, plots


def write_report(folder: Path, report: Report, record: dict[str, Any]) -> None:
    """Write a run's report.html and its plots. `record` is the content of its run.json."""
    pictures = {}
    for plot in (plot for section in report.sections for plot in section.plots):
        picture = plots.draw(plot).encode()
        write_file(folder / "plots" / f"{plot.name}.svg", picture)
        pictures[plot.name] = base64.b64encode(picture).decode()
    page = _template("page.html").render(
        report=report, pictures=pictures, run=record, config=as_yaml(record["config"])
    )
    write_file(folder / "report.html", page)


def write_page(path: Path, report: Report) -> None:
    """Write a report as an HTML page without plots and without details of its run."""
    write_file(path, _template("page.html").render(report=report, pictures={}, run=None))


def html_fragment(report: Report) -> str:
    """Render only the tables and findings as HTML, for a notebook."""
    return _template("body.html").render(report=report, pictures=None)


@functools.cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    options: dict[str, Any] = {"trim_blocks": True, "undefined": jinja2.StrictUndefined}
    return jinja2.Environment(loader=loader, autoescape=True, **options).get_template(name)
