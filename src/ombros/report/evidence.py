"""The sections of a forecast's report that show how the method has done before."""

import numpy as np

from ombros import plots
from ombros.report import sentences
from ombros.report.figures import MAP_SIZE, Chart
from ombros.report.outlook_tables import skill_table
from ombros.report.page import Section, Table
from ombros.report.stations import MOST_STATIONS_WITH_HINDCASTS
from ombros.results import Results

_EXPLANATION = (
    "Each month from {first} was forecast from what was known at the time, and set against "
    "climatology: the same calendar month in earlier years. CRPSS and MSSS are the share of "
    "climatology's error that was removed, for the whole distribution and the expected value. "
    "A few percent is a good result for rain. The verdict is “better” only if the 90% interval "
    "is above zero against both plain and smoothed climatology."
)
_SKILL_CHARTS = [
    Chart(
        "skill-by-lead",
        plots.skill_by_lead,
        "Above zero is better than climatology. Bars are 90% intervals.",
    ),
    Chart("skill-by-season", plots.skill_by_season, "A bar that crosses zero is no clear gain."),
    Chart(
        "reliability",
        plots.reliability_diagram,
        "On the diagonal, a stated 40% comes true 40% of the time.",
    ),
    Chart("roc", plots.roc_curves, "Above the diagonal, warnings pick out the right months."),
]
_SKILL_MAP = Chart(
    "skill-map", plots.skill_map, "Single stations are noisy; look for regions.", size=MAP_SIZE
)
_HINDCAST_CHARTS = [
    Chart(
        "hindcast",
        plots.hindcast_scatter,
        "Most of a month's departure from normal cannot be foreseen.",
    ),
    Chart(
        "taylor",
        plots.hindcast_taylor,
        "Nearer the star is better. Climatology shows what the seasons alone give.",
    ),
]


def skill(run: Results, latest: Results, *, by_station: bool) -> Section:
    """Skill over the network. The charts are drawn from the excerpt ``latest``."""
    mapped = np.isfinite(run.dataset["lat"].values).sum() > 1
    text = [_EXPLANATION.format(first=run.dataset.attrs["test_from"]), sentences.ingredients(run)]
    network = skill_table(run.rows("network", season="all", method=run.method), "lead")
    tables = [Table(f"Skill of “{run.method}” over the network", network, "network.csv")]
    if by_station:
        each = skill_table(run.table("scores"), "station", "method", "lead")
        tables.append(Table("Skill at each station", each, "scores.csv", folded=True))
    charts = [*_SKILL_CHARTS, _SKILL_MAP] if mapped else _SKILL_CHARTS
    return Section("Evidence", [line for line in text if line], charts, tables, latest)


def hindcasts(run: Results) -> Section:
    """Past forecasts against what happened, at an even sample of a large network's stations."""
    stations = run.dataset.sizes["station"]
    count = min(stations, MOST_STATIONS_WITH_HINDCASTS)
    rows = np.linspace(0, stations - 1, count).round().astype(int)
    sampled = [f"Drawn from {count} of the {sentences.places(run, stations)}."] * (count < stations)
    source = run.excerpt(station=rows, lead=[0], level=[0])
    return Section("Past forecasts", sampled, _HINDCAST_CHARTS, source=source)
