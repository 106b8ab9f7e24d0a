"""Putting a report together."""

import base64
import json
from collections.abc import Callable
from functools import cache
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any

import jinja2
import pandas as pd

from ombros import months
from ombros.records import wording
from ombros.records.dataset import listed
from ombros.report import figures, outlook, sentences, study, tuning
from ombros.report.page import MOST_ROWS, Section, Table
from ombros.results import Results

_MOST_STATIONS_WITH_FILES = 30
_CHARTS_PER_JOB = 5
_COMMANDS = {"malaysia": "study malaysia", "iran": "study iran", "tune": "forecast"}
_DEMO_CREDIT = (
    "Example data: NCAR's US monthly station record (D. Nychka), NOAA's Southern Oscillation Index "
    "and the US Census Bureau's outline of Colorado."
)


@cache
def templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("ombros.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )


def _author(run: Results) -> ModuleType:
    """The module that gives a run's ``opening``, ``summary_table`` and ``page``."""
    return {"forecast": outlook, "compare": outlook, "tune": tuning}.get(run.kind, study)


def title(run: Results) -> str:
    if run.kind == "forecast":
        name = run.variable.title
        return f"{name[:1].upper()}{name[1:]} outlook: {sentences.target_period(run)}"
    named = {"compare": "Methods compared with climatology", "tune": "Tuned settings"}
    return named.get(run.kind, f"The {run.kind.capitalize()} study, repeated")


def headlines(run: Results) -> list[str]:
    """The run's findings in a few sentences."""
    opening = _author(run).opening(run)
    return [str(part) for part in (*opening.cards, opening.verdict, *opening.remarks) if part]


def summary_table(run: Results) -> pd.DataFrame:
    """The run's main table, as text."""
    return _author(run).summary_table(run)


def notebook_summary(run: Results) -> str:
    table = Table("", summary_table(run).head(40))
    render = templates().get_template("notebook.html").render
    return render(title=title(run), text=headlines(run), table=table, names=run.table_names)


def _what_was_read(run: Results) -> Section:
    text, tables = [f"{line}." for line in wording.source_lines(run.dataset)], []
    if "stations" in run.table_names:
        stations, is_rain = run.table("stations"), run.variable.is_rain
        text.insert(0, wording.overview(stations[run.gauges], is_rain))
        frame = wording.station_table(stations, is_rain)
        tables.append(Table("Every station", frame, "stations.csv", folded=len(stations) > 15))
    if notes := listed(run.dataset, "notes"):
        frame = pd.DataFrame({"Note": notes})
        tables.append(Table("Notes on reading", frame, folded=len(notes) > 5))
    if any(source["format"] == "predictors" for source in listed(run.dataset, "sources")):
        text.append(
            "Publishers revise climate indices, so hindcasts from today's files are slightly "
            "optimistic."
        )
    return Section("What was read", text + [_DEMO_CREDIT] * run.settings.demo, tables=tables)


def _subtitle(run: Results) -> str:
    parts = [
        sentences.places(run, int(run.gauges.sum())),
        f"records from {run.dataset.attrs['period']}",
    ]
    if _author(run) is outlook:
        parts.append(f"issued from {months.spoken(run.origin)}")
    return " · ".join(parts)


def _drawn(sections: list[Section], map: Callable[..., Any]) -> dict[str, str]:
    """The SVG text of every chart, by name."""
    batches = [
        (section.source, section.charts[start : start + _CHARTS_PER_JOB])
        for section in sections
        for start in range(0, len(section.charts), _CHARTS_PER_JOB)
    ]
    drawn = map(figures.draw, *zip(*batches, strict=True))
    names = (chart.name for _, charts in batches for chart in charts)
    return dict(zip(names, chain.from_iterable(drawn), strict=True))


def write(run: Results, folder: Path, map: Callable[..., Any] = map) -> None:
    """Write ``report.html`` and ``figures/``. Pass a parallel ``map`` to share out the drawing."""
    page = _author(run).page(run)
    after = [*page.after, _what_was_read(run)]
    saved = [*page.before, *after]
    svgs = _drawn(saved + page.stations, map)
    if len(page.stations) <= _MOST_STATIONS_WITH_FILES:
        saved += page.stations
    (folder / "figures").mkdir()
    for name in (chart.name for section in saved for chart in section.charts):
        (folder / "figures" / f"{name}.svg").write_text(svgs[name], encoding="utf-8")
    template = templates().get_template("report.html")
    html = template.render(
        title=title(run),
        subtitle=_subtitle(run),
        stale=wording.staleness(run.origin) if run.kind == "forecast" else "",
        opening=_author(run).opening(run),
        page=page,
        after=after,
        images={name: base64.b64encode(svg.encode()).decode() for name, svg in svgs.items()},
        command=f"ombros {_COMMANDS.get(run.kind, run.kind)} --config settings.toml",
        settings=run.dataset.attrs["settings"],
        versions=json.loads(run.dataset.attrs["versions"]),
        sources=listed(run.dataset, "sources")[:50],
        most_rows=MOST_ROWS,
    )
    (folder / "report.html").write_text(html, encoding="utf-8")
