"""Tables of what was known ahead: a model's forecasts at the stations, and scenarios."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import xarray as xr

from ombros.errors import RecordError
from ombros.readers import headings
from ombros.readers.options import ReadOptions
from ombros.readers.predictors import tables
from ombros.readers.tables import dates, numbers, places
from ombros.readers.tables.station_column import named_column
from ombros.readers.tables.table import Column, Table, fold
from ombros.readers.tables.timeline import Timeline, timeline
from ombros.records.predictors import LEADS, KnownAhead
from ombros.records.records import Records

_START = r"(start|init\w*|issued?|run|forecast reference|indexing)( (date|time|month))?|origin"
_LEAD = r"lead( ?(time|months?))*|forecast ?month|leadtime month"
_MEMBER = r"(ens(emble)? ?)?(member|ens(emble)?)( (id|no|number))?|reali[sz]ation"
_ONE_MEMBER = r"(member|mem|ens|ensemble|m) ?\d+"
_EVERY_LEAD, _EVERY_STATION = 0, -1


@dataclass(frozen=True)
class Ahead:
    """One column of a table.

    Attributes
    ----------
    file
        Tells it from another file's column of the same name.
    rows
        ``station``, ``lead``, the ``month`` that is forecast, and the members' mean ``value``.
    lead_assumed
        Whether the table gave no lead, and so serves lead 1 alone.
    """

    name: str
    file: str
    rows: pd.DataFrame
    lead_assumed: bool = False

    @property
    def origins(self) -> np.ndarray:
        """Those of its forecasts. A scenario has none."""
        dated = self.rows[self.rows["lead"] != _EVERY_LEAD]
        return np.unique(dated["month"] - dated["lead"])

    def filed_in(self, records: Records) -> KnownAhead:
        """The column on the records' stations and months, under the origin that knew each value."""
        axis, rows = records.axis, self.rows
        is_shared = (rows["station"] == _EVERY_STATION).all()
        grid = np.full((1 if is_shared else len(records.names), len(LEADS), len(axis)), np.nan)
        for lead in LEADS:
            chosen = rows[
                rows["lead"].isin([_EVERY_LEAD, lead]) & (rows["month"] - lead).isin(axis)
            ]
            grid[chosen["station"], lead - 1, chosen["month"] - lead - axis[0]] = chosen["value"]
        coords = {"lead": LEADS, "time": records.series["time"].values}
        values = xr.DataArray(grid, coords, ("station", "lead", "time"))
        if is_shared:
            values = values.isel(station=0)
        else:
            values = values.assign_coords(station=records.series["station"].values)
        return KnownAhead(self.name, values, self.lead_assumed)


def states_lead(table: Table) -> bool:
    return any(_column(table, pattern) is not None for pattern in (_LEAD, _START))


def read_ahead(
    table: Table, stations: list[str], options: ReadOptions, notes: list[str], *, is_scenario: bool
) -> list[Ahead]:
    """Each series of ``[station,]date[,lead][,member],values``.

    The date is the month that is forecast. A column of start dates may stand for the lead or,
    beside a lead, for the date.
    """
    rows, keys = _dated(table, options, notes)
    lead_assumed = "lead" not in keys and not is_scenario
    keys["lead"] = keys.get("lead", _EVERY_LEAD if is_scenario else 1)
    keys["station"] = _stations(rows.table, stations)
    member = _column(rows.table, f"{_MEMBER}|number" if states_lead(table) else _MEMBER)
    keys["member"] = 0 if member is None else member.codes
    columns = tables.numeric_columns(rows, member)
    series: dict[str, list[pd.Series]] = {}
    for column in columns:
        values = tables.column_values(column, table, options, notes)
        frame = keys.assign(value=values, line=column.lines)
        is_member = len(columns) > 1 and re.fullmatch(_ONE_MEMBER, fold(column.name))
        name = table.name if is_member else tables.short_name(column, table)
        series.setdefault(name, []).append(tables.monthly(frame, rows, list(keys)))
    return [
        Ahead(name, table.name, _mean(members), lead_assumed) for name, members in series.items()
    ]


def _mean(members: list[pd.Series]) -> pd.DataFrame:
    means = pd.concat(members).groupby(["station", "lead", "month"]).mean()
    return means.dropna().reset_index()


def _column(table: Table, pattern: str) -> Column | None:
    return next((c for c in table.columns if re.fullmatch(pattern, fold(c.name))), None)


def _stations(table: Table, names: list[str]) -> np.ndarray | int:
    """Each row's place among the stations. It is NaN for one that the records lack."""
    if (named := named_column(table)) is None:
        if any(len(column.distinct) > 1 for column in headings.having(table, "lat", "lon")):
            raise RecordError(
                f"{table.label} has several places but no station column. Name the stations, or "
                "give the grid as NetCDF."
            )
        return _EVERY_STATION
    station = places.match_stations(named, names)
    if (station < 0).all():
        raise RecordError(f"{table.label} names none of the stations, such as '{names[0]}'.")
    return pd.array(np.where(station < 0, np.nan, station), "Int64")


def _dated(table: Table, options: ReadOptions, notes: list[str]) -> tuple[Timeline, pd.DataFrame]:
    """The rows, with the ``month`` that each forecasts and, if the table tells, its ``lead``."""
    start, lead = _column(table, _START), _column(table, _LEAD)
    if start is not None and not dates.holds_dates(start):
        start = None
    if lead is not None and dates.holds_dates(lead):  # A "forecast month" may be the target.
        table, lead = _renamed(table, {"date": lead}), None
    others = [column for column in table.columns if column is not start]
    has_target = any(headings.role(column.name) in ("date", "year") for column in others)
    if start is not None and lead is None and not has_target:
        raise RecordError(f"{table.label} has start dates, but neither a lead nor a date column.")
    table = _renamed(table, {"origin": start, "lead": lead})
    if start is not None and not has_target:
        table = replace(table, columns=(replace(start, name="date"), *table.columns))
    rows = timeline(table, options)
    notes += rows.notes
    began, counted = rows.table.get("origin"), rows.table.get("lead")
    keys = pd.DataFrame({"month": rows.month})
    if start is not None and began is not None:
        year, month, day = dates.parse(began, options.date_order)
        began.refuse((year == dates.UNREAD) | (month == dates.UNREAD), "is not a date.")
        own = year * 12 + month - 1
        origin = own if fold(start.name) == "origin" else own - (day <= 1)
        if not has_target and counted is not None:
            leads = _leads(counted, lowest=0)
            # The trade counts from 0, the start's own month, and Copernicus from 1.
            keys["month"] = (
                own + leads if leads.min() == 0 and (own != origin).any() else origin + leads
            )
            rows = replace(rows, day=None)
        keys["lead"], keys["start"] = keys["month"] - origin, began.codes
        keys["lead"] = keys["lead"].astype("Int64").where(keys["lead"] >= 1)
        rest = tuple(column for column in rows.table.columns if column is not began)
        rows = replace(rows, table=replace(rows.table, columns=rest))
    elif counted is not None:
        keys["lead"] = _leads(counted, lowest=1)
    return rows, keys


def _renamed(table: Table, columns: dict[str, Column | None]) -> Table:
    names = {id(column): name for name, column in columns.items()}
    return replace(
        table, columns=tuple(replace(c, name=names.get(id(c), c.name)) for c in table.columns)
    )


def _leads(column: Column, *, lowest: int) -> np.ndarray:
    leads = numbers.strict(column)
    column.refuse(
        ~((leads >= lowest) & (leads <= 1200) & (np.round(leads) == leads)),
        "is not a lead. Count whole months from 1, the month after the last one observed.",
    )
    return leads.astype(int)
