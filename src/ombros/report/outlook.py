"""The report of a forecast or a comparison."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ombros.formatting import number, percent
from ombros.maps.surface import FEWEST_PLACES, count_places
from ombros.plots.style import tercile_words
from ombros.records.geography import is_grid
from ombros.report import (
    cards,
    changes,
    comparison,
    drought,
    evidence,
    season,
    sentences,
    stations,
    words,
)
from ombros.report.cautions import cautions
from ombros.report.maps import maps
from ombros.report.outlook_tables import NO_VALUE, frame_of, outlook_row
from ombros.report.page import Opening, Page, Section, Table
from ombros.report.trust import Judge
from ombros.results import Results
from ombros.results.issued import ABOVE, BELOW, Issued, lean, spoken_span
from ombros.scores.bootstrap import VERDICTS

_MOST_CARDS = 3
_MOST_SUMMARY_ROWS = 5000
_MOST_CELLS_LISTED = 20
_WHY_NO_ODDS = (
    "Where there are no odds, “Middle third” says why: in a dry season the thirds all but coincide."
)


def title(run: Results) -> str:
    if run.kind == "compare":
        return "Methods compared with climatology" + f": {run.season}" * bool(run.season)
    target = run.headline
    last = target.last_lead if run.season else run.dataset.sizes["lead"]
    period = spoken_span(run.origin + target.lead, run.origin + last)
    return f"{words.capital(run.variable.title)} outlook: {period}"


def opening(run: Results) -> Opening:
    issued = Issued(run)
    judge = Judge(issued)
    others = [outlook for outlook in issued.months if outlook.target != run.headline]
    shown = [issued.headline, *others][:_MOST_CARDS]
    remarks = [
        sentences.reference(judge),
        sentences.model_starts(run),
        drought.sentence(judge),
        changes.sentence(run),
        sentences.coverage(run),
    ]
    return Opening(
        (comparison if run.kind == "compare" else sentences).verdict(judge),
        [cards.of_network(judge, outlook) for outlook in shown],
        list(filter(None, remarks)),
        cautions(judge),
    )


def summary_table(run: Results) -> pd.DataFrame:
    """The season at each station, or else each month; the regions first.

    A large grid's cells are not listed: it gives its regions, or else how many cells lean each way.
    """
    issued = Issued(run)
    if run.kind == "compare":
        return comparison.ranked(issued)
    judge = Judge(issued)
    rows = np.argsort(run.gauges, kind="stable").tolist()
    if is_grid(run.dataset) and run.gauges.sum() > _MOST_CELLS_LISTED:
        rows = np.flatnonzero(~run.gauges).tolist()
        if not rows:
            return _leanings(judge).tables[0].frame
    heading = words.heading(run, rows)
    wanted = [
        (row, outlook)
        for row in rows
        for outlook in issued.seasons or issued.months
        if np.isfinite(outlook["mean"][row])
    ]
    return frame_of(
        [
            {heading: issued.names[row], "Month": "" if outlook.is_season else outlook.short_name}
            | outlook_row(judge, outlook, row, brief=True)
            for row, outlook in wanted[:_MOST_SUMMARY_ROWS]
        ]
    )


def page(run: Results) -> Page:
    issued = Issued(run)
    judge, links = Judge(issued), stations.addresses(issued)
    listed = [row for row, link in enumerate(links) if link]
    gauges, regions = ([r for r in listed if run.gauges[r] == kind] for kind in (True, False))
    lat, lon = (run.dataset[name].values[run.gauges] for name in ("lat", "lon"))
    is_network = is_grid(run.dataset) or count_places(lat, lon) >= FEWEST_PLACES
    the_map, dry = _map(issued, links, is_network), drought.section(judge, links)
    by_region = _regions(judge, regions, links)
    before = [
        comparison.section(issued) if run.kind == "compare" else None,
        by_region if len(regions) > 1 else None,
        the_map if is_network else None,
        by_region if len(regions) == 1 else None,
        changes.section(run),
        _all_stations(judge, gauges, links) if len(gauges) > 1 else None,
        _leanings(judge) if run.gauges.any() and not gauges else None,
        dry if len(links) > 1 else None,
    ]
    after = [
        dry if len(links) == 1 else None,
        None if is_network else the_map,
        *(season.evidence(outlook) for outlook in issued.seasons),
        season.sources(issued),
        evidence.skill(judge, listed) if issued.months else None,
        evidence.hindcasts(issued),
    ]
    own = stations.sections(judge, links)
    return Page(list(filter(None, before)), own, list(filter(None, after)))


def _map(issued: Issued, links: Sequence[str], is_network: bool) -> Section | None:
    run = issued.run
    if (drawn := maps(issued, links)) is None:
        return None
    text = []
    if not is_network:
        text.append(f"Only the gauges are drawn, because a surface needs {FEWEST_PLACES} places.")
    elif not is_grid(run.dataset):
        text.append(
            "Circles are gauges, and crosses have no value. Where a map has a surface, it is "
            "interpolated, and knows nothing of hills."
            + " Choose a gauge to open its outlook."
            * bool(drawn.places)
        )
    unplaced = np.compress(np.isnan(run.dataset["lat"].values) & run.gauges, issued.names).tolist()
    if unplaced:
        text.append(f"Not on the map, for lack of a location: {words.few(unplaced)}.")
    return Section("Map", text, maps=drawn)


def _tables(
    judge: Judge, rows: Sequence[int], links: Sequence[str], heading: str
) -> Iterator[Table]:
    """For each target, a table of some stations."""
    issued = judge.issued
    for outlook in issued.outlooks:
        if known := [row for row in rows if np.isfinite(outlook["mean"][row])]:
            cells = [{heading: issued.names[r]} | outlook_row(judge, outlook, r) for r in known]
            yield Table(
                f"{outlook.menu_name}, by “{issued.method}”",
                frame_of(cells),
                "forecast.csv" if outlook in issued.months else "seasonal.csv",
                links=[links[row] for row in known],
                choice=outlook.menu_name,
            )


def _all_stations(judge: Judge, rows: Sequence[int], links: Sequence[str]) -> Section:
    tables = list(_tables(judge, rows, links, "Station"))
    text = ["Choose a station to open it, or a heading to sort."]
    text += [_WHY_NO_ODDS] * any(NO_VALUE in row for table in tables for row in table.rows)
    return Section("All stations", [" ".join(text)], tables=tables, chooser="Period")


def _regions(judge: Judge, rows: Sequence[int], links: Sequence[str]) -> Section | None:
    if not rows:
        return None
    text = (
        "Each region's area-weighted mean is forecast and judged as a series of its own, "
        "and is no part of the network's score."
    )
    return Section(
        "Regions",
        [text],
        tables=list(_tables(judge, rows, links, "Region")),
        maps=maps(judge.issued, links, regions=True),
        chooser="Table for",
    )


def _leanings(judge: Judge) -> Section:
    """For a network too large to list: the share of places that lean each way."""
    issued, rows = judge.issued, []
    low, _, high = tercile_words(issued.variable)
    for outlook in issued.outlooks:
        known = np.isfinite(outlook["mean"]) & judge.members
        sides, count = lean(outlook.odds[known]), max(int(known.sum()), 1)
        trusted = outlook["verdict"][known] == VERDICTS.index("better")
        rows.append(
            {
                "Period": outlook.short_name,
                "Places forecast": number(known.sum(), 0),
                f"Leaning {low.lower()}": percent((sides == BELOW).sum() / count),
                f"Leaning {high.lower()}": percent((sides == ABOVE).sum() / count),
                "Without odds": percent(np.isnan(outlook["p_below"][known]).sum() / count),
                "Better than climatology": percent(trusted.sum() / count),
            }
        )
    file = "seasonal.csv" if issued.seasons else "forecast.csv"
    text = (
        "A place leans one way when that third is its likeliest, with 40% or more. It has no odds "
        "in a dry season, when the thirds all but coincide. Up to one place in twenty is “better” "
        f"by chance. Each place's numbers are in {file}."
    )
    return Section("Summary", [text], tables=[Table("", frame_of(rows))])
