"""Each station's own section of a forecast report."""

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


def station_sections(run: Results) -> list[Section]:
    wanted: list[str] = [
        name
        for name in ("forecast", "seasonal", "drought", "exceedance", "spells")
        if name in run.table_names
    ]
    tables = {
        name: run.table(name) if name == "spells" else shown_method(run, run.table(name))
        for name in wanted
    }
    grouped = {name: dict(iter(table.groupby("station"))) for name, table in tables.items()}
    sections = []
    for row, station in enumerate(run.table("stations").itertuples()):
        own = {
            name: groups[station.station]
            for name, groups in grouped.items()
            if station.station in groups
        }
        if "forecast" not in own:
            continue
        drawn = {
            "fan": plots.fan_chart,
            "terciles": plots.tercile_bars,
            "exceedance": plots.exceedance_curve,
        }
        drawn |= {"drought": plots.drought_outlook} if "drought" in own else {}
        drawn |= (
            {"hindcast": plots.hindcast_series}
            if run.dataset.sizes["station"] <= MOST_STATIONS_WITH_HINDCASTS
            else {}
        )
        stem = file_stem(row + 1, station.station)
        charts = [
            Chart(f"{stem}-{name}", plot, options={"station": station.station}, fixed=True)
            for name, plot in drawn.items()
        ]
        text = [f"Note: {remark}." for remark in (station.reason, station.oddities) if remark]
        source = run.excerpt(station=[row], method=[0])
        sections.append(
            Section(
                station.station,
                [str(sentences.outlook(source, 1)), *text, *_spell(run, own)],
                charts,
                _station_tables(run, own),
                source,
            )
        )
    return sorted(
        sections, key=lambda section: not (run.settings.catchment and section.title == CATCHMENT)
    )


def _spell(run: Results, own: dict[str, pd.DataFrame]) -> list[str]:
    if not run.variable.is_rain or "spells" not in own or own["spells"]["p_wet_next"].isna().all():
        return []
    spell = own["spells"].iloc[0]
    return [
        f"{months.spoken(run.origin)} was {'above' if spell['wet_now'] else 'at or below'} its "
        "median. In this record, "
        f"{percent(spell['p_wet_next'])} of such months were followed by one above its median."
    ]


def _station_tables(run: Results, own: dict[str, pd.DataFrame]) -> list[Table]:
    forecast = own["forecast"]
    tables = [Table("Month by month", outlook_table(run, forecast, {"Month": forecast["target"]}))]
    if "seasonal" in own:
        rows, word = own["seasonal"], "totals" if run.variable.is_rain else "means"
        tables.append(
            Table(
                f"Three-month {word}",
                outlook_table(run, rows, {"Months": rows["start"] + " to " + rows["end"]}),
            )
        )
    if "exceedance" in own:
        rows = own["exceedance"]
        chances = {
            "Chance": rows["p_exceed"].map(percent),
            "Climatology's": rows["p_exceed_climatology"].map(percent),
        }
        tables.append(
            Table(
                "Chance of more than",
                pd.DataFrame(
                    {"Amount": rows["amount"].map(amount), "Month": rows["target"]} | chances
                ),
            )
        )
    if "drought" in own and own["drought"]["spi"].notna().any():
        rows = own["drought"]
        columns = {
            "SPI months": rows["scale"],
            "Ending": rows["target"],
            "SPI": rows["spi"].map(number),
        }
        columns |= {
            "Drought": rows["p_drought"].map(percent),
            "With climatology": rows["p_drought_climatology"].map(percent),
        }
        columns |= {
            "Very wet": rows["p_very_wet"].map(percent),
            "Verdict": rows["verdict"].replace("", "observed"),
            "Note": rows["note"],
        }
        tables.append(
            Table(
                "Drought index (SPI): drought is −1 or less, very wet is 1.5 or more",
                pd.DataFrame(columns),
                folded=True,
            )
        )
    return tables
