"""The report of a forecast or a comparison."""

from functools import partial

import numpy as np
import pandas as pd

from ombros import months, plots
from ombros.formatting import amount, number, percent
from ombros.maps.catchment import CATCHMENT
from ombros.records.cells import is_grid
from ombros.report import sentences
from ombros.report.figures import Chart, file_stem
from ombros.report.page import Opening, Page, Section, Table
from ombros.results import Results

MOST_STATION_SECTIONS = 400
_MOST_STATIONS_WITH_HINDCASTS = 40
_MOST_MAPPED_LEADS = 3
MAP_SIZE = (5.0, 4.2)


def opening(run: Results) -> Opening:
    if run.kind == "compare":
        return Opening(sentences.ranking(run), [], [sentences.coverage(run)])
    cards = [sentences.outlook(run, int(lead)) for lead in run.dataset["lead"].values[:3]]
    return Opening(sentences.verdict(run), cards, [sentences.coverage(run)])


def _interval(table: pd.DataFrame, name: str) -> list[str]:
    pairs = zip(table[f"{name}_low"], table[f"{name}_high"], strict=True)
    return [
        "" if np.isnan(low) else f"{percent(low, 1, '+')} to {percent(high, 1, '+')}"
        for low, high in pairs
    ]


def skill_table(scores: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Skill over climatology, with NSE only beside climatology's own."""
    columns = {key.capitalize(): scores[key] for key in keys}
    columns |= {
        "Verdict": scores["verdict"],
        "CRPSS": [percent(v, 1, "+") for v in scores["crpss"]],
    }
    columns |= {
        "90% interval": _interval(scores, "crpss"),
        "MSSS": [percent(v, 1, "+") for v in scores["msss"]],
    }
    columns |= {"In 80% range": scores["cover80"].map(percent), "NSE": scores["nse"].map(number)}
    return pd.DataFrame(columns | {"Climatology's NSE": scores["nse_climatology"].map(number)})


def outlook_table(run: Results, rows: pd.DataFrame, labels: dict[str, pd.Series]) -> pd.DataFrame:
    """Forecast rows as a reader wants them."""
    unit = f" ({run.variable.units})" if run.variable.units else ""
    written = partial(amount, coarse=run.variable.is_rain)
    columns = labels | {f"Expected{unit}": rows["mean"].map(written)}
    columns["80% range"] = rows["q10"].map(written) + " to " + rows["q90"].map(written)
    columns["Normal"] = rows["normal"].map(written)
    words = (word.split()[0] for word in plots.style.tercile_words(run.variable))
    columns |= {
        word: rows[name].map(percent)
        for word, name in zip(words, ("p_below", "p_near", "p_above"), strict=True)
    }
    return pd.DataFrame(columns | {"Verdict": rows["verdict"]})


def _shown_method(run: Results, table: pd.DataFrame) -> pd.DataFrame:
    """The outlook's method, or climatology at a station too short for it."""
    modelled = table.loc[table["method"] == run.method, "station"]
    return table[(table["method"] == run.method) | ~table["station"].isin(modelled)]


def summary_table(run: Results) -> pd.DataFrame:
    if run.kind == "compare":
        ranked = (
            run.table("network")
            .query("season == 'all'")
            .sort_values(["lead", "crpss"], ascending=[True, False])
        )
        return skill_table(ranked, "lead", "method")
    rows = next(run.pieces("forecast"))
    return outlook_table(run, rows, {"Station": rows["station"], "Month": rows["target"]})


def page(run: Results) -> Page:
    stations = run.dataset.sizes["station"]
    each = not is_grid(run.dataset) and stations <= MOST_STATION_SECTIONS
    latest = run.excerpt(
        origin=[-1],
        method=[0],
        season=[0],
        level=[0],
        time=[0],
    )
    before = []
    if run.kind == "compare":
        chart = Chart(
            "ranking",
            plots.method_ranking,
            "Right of the line is better than climatology. Bars are 90% intervals.",
            size=(5.0, 4.0),
        )
        table = Table("Every method, over the network", summary_table(run), "network.csv")
        before.append(Section("Ranking", [], [chart], [table], latest))
    if np.isfinite(run.dataset["lat"].values).any():
        before.append(_maps(run, latest))
    if each and stations > 1:
        rows = _shown_method(run, run.table("forecast"))
        frame = outlook_table(run, rows, {"Station": rows["station"], "Month": rows["target"]})
        before.append(
            Section(
                "All stations",
                [f"The outlook of “{run.method}”. Choose a heading to sort."],
                tables=[Table("", frame, "forecast.csv")],
            )
        )
    elif not each:
        before.append(_spread(run))
    return Page(before, _stations(run) if each else [], _evidence(run, latest, each))


def _maps(run: Results, latest: Results) -> Section:
    leads, charts = run.dataset["lead"].values[:_MOST_MAPPED_LEADS].tolist(), []
    for lead in leads:
        charts.append(
            Chart(f"terciles-lead{lead}", plots.tercile_map, options={"lead": lead}, size=MAP_SIZE)
        )
        charts.append(
            Chart(f"anomaly-lead{lead}", plots.anomaly_map, options={"lead": lead}, size=MAP_SIZE)
        )
    text = [
        "Brown is below normal and green above. Each third of past years normally has a 33% chance, so pale colours mean no clear signal."
    ]
    if not is_grid(run.dataset):
        text[0] += (
            " Circles are gauges, and crosses have no value. Between gauges the surface is interpolated and knows nothing of hills."
        )
        unplaced = [
            str(n)
            for n in run.dataset["station"].values[np.isnan(run.dataset["lat"].values) & run.gauges]
        ]
        text += (
            [f"Not on the maps, for lack of a location: {', '.join(unplaced[:30])}."]
            if unplaced
            else []
        )
    if (
        "drought" in run.dataset
        and np.isfinite(latest.dataset["drought"].sel(drought_field="spi")).any()
    ):
        for lead in (0, leads[-1]):
            charts.append(
                Chart(
                    f"drought-lead{lead}", plots.drought_map, options={"lead": lead}, size=MAP_SIZE
                )
            )
    return Section("Maps", text, charts, source=latest)


def _spread(run: Results) -> Section:
    data, rows = run.dataset.isel(method=0, origin=-1), []
    for lead in data["lead"].values:
        below, above, mean = (
            data[name].sel(lead=lead).values for name in ("p_below", "p_above", "mean")
        )
        low, _, high = plots.style.tercile_words(run.variable)
        shares = {
            f"Leaning {word.lower()}": percent(
                (chance >= sentences.LEANING).sum() / max(np.isfinite(mean).sum(), 1)
            )
            for word, chance in ((low, below), (high, above))
        }
        rows.append(
            {
                "Month": months.spoken(run.origin + int(lead)),
                "Places forecast": number(np.isfinite(mean).sum(), 0),
            }
            | shares
        )
    text = "A place leans one way when that third has a chance of 40% or more. Each place's numbers are in forecast.csv."
    return Section("Summary", [text], tables=[Table("", pd.DataFrame(rows))])


def _stations(run: Results) -> list[Section]:
    wanted = [
        name
        for name in ("forecast", "seasonal", "drought", "exceedance", "spells")
        if name in run.table_names
    ]
    tables = {
        name: run.table(name) if name == "spells" else _shown_method(run, run.table(name))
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
            if run.dataset.sizes["station"] <= _MOST_STATIONS_WITH_HINDCASTS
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
        f"{months.spoken(run.origin)} was {'above' if spell['wet_now'] else 'at or below'} its median. In this record, "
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


def _evidence(run: Results, latest: Results, each: bool) -> list[Section]:
    charts = [
        Chart(
            "skill-by-lead",
            plots.skill_by_lead,
            "Above zero is better than climatology. Bars are 90% intervals.",
        ),
        Chart(
            "skill-by-season", plots.skill_by_season, "A bar that crosses zero is no clear gain."
        ),
        Chart(
            "reliability",
            plots.reliability_diagram,
            "On the diagonal, a stated 40% comes true 40% of the time.",
        ),
        Chart("roc", plots.roc_curves, "Above the diagonal, warnings pick out the right months."),
    ]
    if np.isfinite(run.dataset["lat"].values).sum() > 1:
        charts.append(
            Chart(
                "skill-map",
                plots.skill_map,
                "Single stations are noisy; look for regions.",
                size=MAP_SIZE,
            )
        )
    text = [
        f"Each month from {run.dataset.attrs['test_from']} was forecast from what was known at the time, and set against "
        "climatology: the same calendar month in earlier years. CRPSS and MSSS are the share of climatology's error that was "
        "removed, for the whole distribution and the expected value. A few percent is a good result for rain. The verdict is "
        "“better” only if the 90% interval is above zero against both plain and smoothed climatology.",
        sentences.ingredients(run),
    ]
    network = run.table("network").query("season == 'all' and method == @run.method")
    tables = [
        Table(
            f"Skill of “{run.method}” over the network", skill_table(network, "lead"), "network.csv"
        )
    ]
    if each:
        tables.append(
            Table(
                "Skill at each station",
                skill_table(run.table("scores"), "station", "method", "lead"),
                "scores.csv",
                folded=True,
            )
        )
    stations = run.dataset.sizes["station"]
    some = np.unique(
        np.linspace(0, stations - 1, min(stations, _MOST_STATIONS_WITH_HINDCASTS))
        .round()
        .astype(int)
    )
    pooled = [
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
    sampled = (
        [f"Drawn from {len(some)} of the {sentences.places(run, stations)}."]
        if len(some) < stations
        else []
    )
    return [
        Section("Evidence", [line for line in text if line], charts, tables, latest),
        Section(
            "Past forecasts", sampled, pooled, source=run.excerpt(station=some, lead=[0], level=[0])
        ),
    ]
