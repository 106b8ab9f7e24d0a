"""The report of a forecast or a comparison."""

import numpy as np
import pandas as pd

from ombros import months, plots
from ombros.formatting import number, percent
from ombros.records.cells import is_grid
from ombros.report import sentences
from ombros.report.figures import Chart
from ombros.report.outlook_tables import outlook_table, shown_method, skill_table
from ombros.report.page import Opening, Page, Section, Table
from ombros.report.stations import MOST_STATIONS_WITH_HINDCASTS, station_sections
from ombros.results import Results

MOST_STATION_SECTIONS = 400
_MOST_MAPPED_LEADS = 3
MAP_SIZE = (5.0, 4.2)


def opening(run: Results) -> Opening:
    if run.kind == "compare":
        return Opening(sentences.ranking(run), [], [sentences.coverage(run)])
    cards = [sentences.outlook(run, int(lead)) for lead in run.dataset["lead"].values[:3]]
    return Opening(sentences.verdict(run), cards, [sentences.coverage(run)])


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
        rows = shown_method(run, run.table("forecast"))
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
    return Page(before, station_sections(run) if each else [], _evidence(run, latest, each))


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
        (
            "Brown is below normal and green above. Each third of past years normally has a 33% "
            "chance, so pale colours mean no clear signal."
        )
    ]
    if not is_grid(run.dataset):
        text[0] += (
            " Circles are gauges, and crosses have no value. Between gauges the surface is "
            "interpolated and knows nothing of hills."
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
    text = (
        "A place leans one way when that third has a chance of 40% or more. Each place's numbers "
        "are in forecast.csv."
    )
    return Section("Summary", [text], tables=[Table("", pd.DataFrame(rows))])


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
        f"Each month from {run.dataset.attrs['test_from']} was forecast from what was known at "
        "the time, and set against climatology: the same calendar month in earlier years. CRPSS "
        "and MSSS are the share of climatology's error that was removed, for the whole "
        "distribution and the expected value. A few percent is a good result for rain. The "
        "verdict is “better” only if the 90% interval is above zero against both plain and "
        "smoothed climatology.",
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
        np.linspace(0, stations - 1, min(stations, MOST_STATIONS_WITH_HINDCASTS))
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
