"""What the web page shows before a run: the records as read, and the files as they are."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ombros import months
from ombros.errors import OmbrosError
from ombros.readers.reader import load
from ombros.readers.source import Source, sources
from ombros.readers.tables.other_series import variable_name
from ombros.readers.tables.sheets import sheets
from ombros.readers.tables.table import Table, is_number
from ombros.settings import APPLIES
from ombros.workflows.presenting import Reading

READING = APPLIES["check"] | {"regions", "region_name"}
MOST_STATIONS = 500  # A grid has more than anyone looks through.
_MOST_NOTES = 200
_PREVIEWS, _ROWS, _COLUMNS, _LETTERS = 3, 6, 40, 60
_MOST_WORKBOOK_BYTES = 5 * 2**20  # A workbook can only be opened whole.


@dataclass(frozen=True)
class Review:
    """Records in brief. It holds no file open.

    Attributes
    ----------
    count
        All the stations. Past `MOST_STATIONS`, those with oddities are shown before the rest.
    headings, rows
        The table of the stations shown.
    series
        Their (month,) values, by name.
    axis
        (month,) the months of every series.
    season
        The one that would be forecast, if any. An example or the records may have set it.
    is_seasonal
        Whether the records hold one total a year, and no months.
    """

    overview: str
    lines: list[str]
    notes: list[str]
    count: int
    headings: list[str]
    rows: list[list[str]]
    series: dict[str, np.ndarray]
    axis: np.ndarray
    units: str
    caption: str
    season: str
    is_seasonal: bool

    def chart(self, station: str) -> dict[str, Any]:
        """One station's ``months``, ``values`` (None in a gap) and ``units``."""
        return {
            "months": months.labels(self.axis).tolist(),
            "values": [None if np.isnan(v) else float(f"{v:.6g}") for v in self.series[station]],
            "units": self.units,
        }


@dataclass(frozen=True)
class Preview:
    """The first cells of a file or a sheet, before anything is made of them."""

    name: str
    rows: list[list[str]]

    @property
    def words(self) -> list[str]:
        """The cells that may be headings."""
        wordy = max(self.rows, key=lambda row: sum(not is_number(c) for c in row if c))
        return [cell for cell in wordy if cell and not is_number(cell)]


def review(options: Mapping[str, Any]) -> Review:
    """Read records as ``ombros check`` does, and any regions with them.

    Parameters
    ----------
    options
        Settings from `READING`.
    """
    reading = Reading(*load(None, options, to_forecast=False))
    records = reading.records
    variable = variable_name(reading.settings.variable)
    plain = (reading.stations["oddities"] == "").to_numpy()
    shown = np.sort(np.argsort(plain, kind="stable")[:MOST_STATIONS])
    table = reading.table.drop(columns="Oddities", errors="ignore").iloc[shown]
    data, axis = records.series[variable].isel(station=shown), records.axis
    units, season = records.units_of(variable), records.season
    kept = axis % 12 == season.last if season else np.ones(len(axis), bool)
    # The axis may reach back, and on, for the sake of predictors.
    has_value = np.isfinite(data.values).any(axis=0)
    kept &= np.maximum.accumulate(has_value) & np.maximum.accumulate(has_value[::-1])[::-1]
    notes = [*reading.notes, *reading.oddities]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"And {len(notes) - _MOST_NOTES:,} more."]
    step = f"each {season}, under its last month" if season else "each month"
    return Review(
        reading.overview,
        reading.lines,
        [*notes, *filter(None, [reading.stale])],
        len(plain),
        list(table.columns),
        table.astype(str).to_numpy().tolist(),
        dict(zip(map(str, data["station"].values), data.values[:, kept], strict=True)),
        axis[kept],
        units,
        f"{variable.capitalize()}{f' in {units}' if units else ''}, {step}.",
        reading.settings.season or "",
        season is not None,
    )


def previews(paths: Iterable[Path], encoding: str | None = None) -> list[Preview]:
    """The start of the first few tables. What cannot be split into cells is left out."""
    found: list[Preview] = []
    with contextlib.suppress(OmbrosError):  # Reading the files says what is wrong with them.
        for source in islice(sources(paths, encoding), _PREVIEWS):
            for table in _tables(source):
                rows = [table.row(row)[:_COLUMNS] for row in range(min(len(table), _ROWS))]
                if rows:
                    found.append(Preview(table.label, [[c[:_LETTERS] for c in r] for r in rows]))
    return found[:_PREVIEWS]


def _tables(source: Source) -> Iterator[Table]:
    if source.is_workbook:
        yield from sheets(source) if source.size <= _MOST_WORKBOOK_BYTES else ()
    elif not source.is_netcdf:
        yield from sheets(source.rewritten("\n".join([*source.head, ""])))
