"""Each station's own section of a forecast report."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ombros import months, plots
from ombros.formatting import amount, number, percent
from ombros.maps.catchment import CATCHMENT
from ombros.report import sentences
from ombros.report.figures import Chart, file_stem
from ombros.report.outlook_tables import outlook_table, shown_method
from ombros.report.page import Section, Table
from ombros.results import Results

MOST_STATIONS_WITH_HINDCASTS = 40
_TABLES = ("forecast", "seasonal", "drought", "exceedance", "spells")

Rows = dict[str, pd.DataFrame]  # One station's part of each table.


def station_sections(run: Results) -> list[Section]:
    """A section for each station that has a forecast, the catchment first."""
    own: dict[str, Rows] = defaultdict(dict)
    for name in (name for name in _TABLES if name in run.table_names):
        table = run.table(name) if name == "spells" else shown_method(run, run.table(name))
        for station, rows in table.groupby("station"):
            own[station][name] = rows
    sections = [
        _section(run, row, station, own[station.station])
        for row, station in enumerate(run.table("stations").itertuples())
        if "forecast" in own[station.station]
    ]
    return sorted(sections, key=lambda s: not (run.settings.catchment and s.title == CATCHMENT))


def _section(run: Results, row: int, station: Any, own: Rows) -> Section:
    drawn: dict[str, Any] = {
        "fan": plots.fan_chart,
        "terciles": plots.tercile_bars,
        "exceedance": plots.exceedance_curve,
    }
    if "drought" in own:
        drawn["drought"] = plots.drought_outlook
    if run.dataset.sizes["station"] <= MOST_STATIONS_WITH_HINDCASTS:
        drawn["hindcast"] = plots.hindcast_series
    stem = file_stem(row + 1, station.station)
    charts = [
        Chart(f"{stem}-{name}", plot, options={"station": station.station}, fixed=True)
        for name, plot in drawn.items()
    ]
    source = run.excerpt(station=[row], method=[0])
    notes = [f"Note: {remark}." for remark in (station.reason, station.oddities) if remark]
    text = [str(sentences.outlook(source, 1)), *notes, *_spell(run, own)]
    return Section(station.station, text, charts, list(_tables(run, own)), source)


def _spell(run: Results, own: Rows) -> list[str]:
    if not run.variable.is_rain or "spells" not in own or own["spells"]["p_wet_next"].isna().all():
        return []
    spell = own["spells"].iloc[0]
    side = "above" if spell["wet_now"] else "at or below"
    return [
        f"{months.spoken(run.origin)} was {side} its median. In this record, "
        f"{percent(spell['p_wet_next'])} of such months were followed by one above its median."
    ]


def _tables(run: Results, own: Rows) -> Iterator[Table]:
    rows = own["forecast"]
    yield Table("Month by month", outlook_table(run, rows, {"Month": rows["target"]}))
    if "seasonal" in own:
        rows, word = own["seasonal"], "totals" if run.variable.is_rain else "means"
        spans = {"Months": rows["start"] + " to " + rows["end"]}
        yield Table(f"Three-month {word}", outlook_table(run, rows, spans))
    if "exceedance" in own:
        rows = own["exceedance"]
        columns = {
            "Amount": rows["amount"].map(amount),
            "Month": rows["target"],
            "Chance": rows["p_exceed"].map(percent),
            "Climatology's": rows["p_exceed_climatology"].map(percent),
        }
        yield Table("Chance of more than", pd.DataFrame(columns))
    if "drought" in own and own["drought"]["spi"].notna().any():
        rows = own["drought"]
        columns = {
            "SPI months": rows["scale"],
            "Ending": rows["target"],
            "SPI": rows["spi"].map(number),
            "Drought": rows["p_drought"].map(percent),
            "With climatology": rows["p_drought_climatology"].map(percent),
            "Very wet": rows["p_very_wet"].map(percent),
            "Verdict": rows["verdict"].replace("", "observed"),
            "Note": rows["note"],
        }
        caption = "Drought index (SPI): drought is −1 or less, very wet is 1.5 or more"
        yield Table(caption, pd.DataFrame(columns), folded=True)
