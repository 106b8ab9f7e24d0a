"""Which column names the stations, and each row's station."""

import re

import numpy as np

from ombros.records import headings
from ombros.records.header import is_number
from ombros.records.table import Column, Table, station_name
from ombros.records.timeline import Timeline


def named_column(table: Table) -> Column | None:
    """The station's code if there is one, else the label that tells most places apart."""
    if (coded := headings.first(table, "station")) is not None:
        return coded
    labels = [
        column
        for column in headings.having(table, *headings.NAME_ROLES)
        # An "id" that differs in every row numbers the rows.
        if headings.role(column.name) != "id" or len(column.distinct) < len(set(column.lines))
    ]
    return max(labels, key=lambda column: len(column.distinct), default=None)


def station_column(dated: Timeline) -> Column | None:
    """The named column or, where that leaves dates repeated, a column of words that does not."""
    named = named_column(dated.table)
    words = [
        column
        for column in headings.having(dated.table, "")
        if column.distinct and not is_number(column.distinct[0])
    ]
    if named is None and dated.across:
        return next((column for column in words if not column.filled_down().blank.any()), None)
    if not words or not _dates_repeat(dated, named):
        return named
    return next((column for column in words if not _dates_repeat(dated, column)), named)


def _dates_repeat(dated: Timeline, column: Column | None) -> bool:
    key = dated.month * 32 + (0 if dated.day is None else dated.day)
    if column is not None:
        key = key * len(column.texts) + column.filled_down().codes
    return 4 * len(np.unique(key)) < 3 * len(key)  # Far more often than stray duplicates would.


def stations_in(column: Column) -> tuple[list[str], np.ndarray]:
    """The distinct station names, and each row's place among them."""
    column = column.filled_down()
    column.refuse(column.blank, "should name a station. Fill it in.")
    names = sorted({station_name(text) for text in column.distinct})
    position = {name: index for index, name in enumerate(names)}
    return names, column.map(lambda text: position[station_name(text)], np.intp)


def stations_of(dated: Timeline) -> tuple[list[str], np.ndarray]:
    """As `stations_in`. Without a station column, the file or sheet names the one station."""
    if (column := station_column(dated)) is not None:
        return stations_in(column)
    name, year = dated.table.name, dated.month.min() // 12
    if year == dated.month.max() // 12:  # A file or sheet for each year still holds one station.
        name = re.sub(rf"[ _-]*(?<!\d){year}(?!\d)", "", name).strip(" _-") or "station"
    return [station_name(name)], np.zeros(len(dated.table), np.intp)
