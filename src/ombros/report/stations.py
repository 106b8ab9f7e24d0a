"""Each station's and region's own section of a forecast report."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ombros import months
from ombros.formatting import percent
from ombros.plots import station_sketches as sketches
from ombros.records.geography import is_grid
from ombros.report import cards, drought, season
from ombros.report.figures import Drawing, file_stem
from ombros.report.outlook_tables import frame_of, outlook_row
from ombros.report.page import Section, Table
from ombros.report.trust import Judge
from ombros.results.issued import Issued, Outlook
from ombros.scores.probabilistic import chance_below

MOST_STATION_SECTIONS = 400


def addresses(issued: Issued) -> list[str]:
    """Where each station's section is, or "" if it has none.

    A region always has one, and a gauge unless there are too many. A grid's cells have none.
    """
    run = issued.run
    listed = ~run.gauges | (not is_grid(run.dataset) and run.gauges.sum() <= MOST_STATION_SECTIONS)
    forecast = np.logical_or.reduce([np.isfinite(outlook["mean"]) for outlook in issued.outlooks])
    return [
        f"#station-{file_stem(row + 1, name)}" if listed[row] and forecast[row] else ""
        for row, name in enumerate(issued.names)
    ]


def sections(judge: Judge, links: Sequence[str]) -> list[Section]:
    """A section for each station that has an address, the regions first."""
    stations, gauges = list(judge.run.table("stations").itertuples()), judge.run.gauges
    rows = sorted((row for row, link in enumerate(links) if link), key=gauges.__getitem__)
    return [_section(judge, row, stations[row], links[row]) for row in rows]


def _section(judge: Judge, row: int, station: Any, address: str) -> Section:
    issued, headline = judge.issued, judge.issued.headline
    drawn = {"hindcast": sketches.hindcasts(headline, row)} if headline.is_season else {}
    drawn |= {"fan": sketches.fan(issued, row)} if issued.months else {}
    drawn["terciles"] = sketches.terciles(issued, row)
    drawn["exceedance"] = sketches.exceedance(headline, row)
    if issued.scales:
        drawn["drought"] = sketches.drought(issued, row)
    if not headline.is_season:
        drawn["hindcast"] = sketches.hindcasts(headline, row)
    stem = file_stem(row + 1, issued.names[row])
    return Section(
        issued.names[row],
        [f"Note: {remark}." for remark in (station.reason, station.oddities) if remark],
        [Drawing(f"{stem}-{name}", sketch) for name, sketch in drawn.items()],
        [table for table in _tables(judge, row) if table and len(table.frame)],
        cards=[cards.of_station(judge, headline, row)],
        anchor=address.removeprefix("#"),
    )


def _tables(judge: Judge, row: int) -> Iterator[Table | None]:
    issued = judge.issued

    def table(caption: str, heading: str, outlooks: Sequence[Outlook]) -> Table:
        rows = [
            {heading: outlook.short_name} | outlook_row(judge, outlook, row)
            for outlook in outlooks
            if np.isfinite(outlook["mean"][row])
        ]
        return Table(caption, frame_of(rows))

    for outlook in issued.seasons:
        yield table("The season", "Season", [outlook])
        yield season.station_years(outlook, row, folded=True)
    yield table("Month by month", "Month", issued.months)
    yield table(
        f"Three-month {'totals' if issued.variable.is_summed else 'means'}", "Months", issued.totals
    )
    if issued.run.settings.exceed:
        yield _exceedance(issued, row)
    yield drought.station_table(issued, row)
    yield _spells(issued, row)


def _exceedance(issued: Issued, row: int) -> Table:
    rows = [
        {
            issued.variable.with_units("More than"): f"{value:,.12g}".replace("-", "−"),
            "In": outlook.short_name,
            "Chance": percent(1 - chance_below(outlook["quantiles"][row], value).item()),
            "Climatology's": percent(1 - chance_below(outlook["climatology"][row], value).item()),
        }
        for outlook in (*issued.seasons, *issued.months)
        for value in issued.run.settings.exceed
        if np.isfinite(outlook["mean"][row])
    ]
    return Table("Chance of an amount", frame_of(rows))


def _spells(issued: Issued, row: int) -> Table | None:
    """The Markov chain, kept apart from the forecast, whose odds it need not agree with."""
    if not issued.variable.is_rain or "p_wet_next" not in issued.run.dataset:
        return None
    wet_now, wet_next = (float(issued.array(name)[row]) for name in ("wet_now", "p_wet_next"))
    if np.isnan(wet_next):
        return None
    cells = {
        months.spoken(issued.origin): f"{'above' if wet_now else 'not above'} its median",
        "Such months followed by one above its median": percent(wet_next),
    }
    caption = "Wet and dry spells: a count from the record, which is not the forecast"
    return Table(caption, frame_of([cells]), folded=True)
