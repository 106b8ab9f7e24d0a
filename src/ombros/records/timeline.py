"""When each row of a table happened: from a date, from year and month columns, or by column."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from ombros import months
from ombros.errors import RecordError
from ombros.records import dates, headings, month_names, numbers
from ombros.records.dates import UNREAD
from ombros.records.header import is_number
from ombros.records.table import Column, NotATableError, Table, fold
from ombros.settings import Settings

_YEAR = re.compile(r"(\d{1,6})(?:\.0)?(?:\s*[-/–]\s*(\d\d|\d{4}))?")


@dataclass(frozen=True)
class Timeline:
    """The dated rows of a table.

    Attributes
    ----------
    table
        Those rows, without the columns that gave the time.
    rows
        Their positions in the whole table.
    month
        Each row's month; in a table with a row per year, the first month of its year.
    day
        Each row's day, or None if the table is monthly.
    by_month
        In a table with a row per year: the twelve columns, by their distance from ``month``.
    """

    table: Table
    rows: np.ndarray
    month: np.ndarray
    day: np.ndarray | None = None
    by_month: dict[int, Column] = field(default_factory=dict)


def timeline(table: Table, settings: Settings, notes: list[str]) -> Timeline:
    """Date the rows. Summary rows and footnotes are left out, with a note."""
    if calendar := _calendar_columns(table):
        return _row_per_year(table, calendar, settings, notes)
    used, year, month, day = _date_parts(table, settings)
    kept = _dated_rows(table, used, (year == UNREAD) | (month == UNREAD), notes)
    used[0].refuse(kept & ((month < 1) | (month > 12)), "is not in a month from 1 to 12.")
    month = np.where(kept, year * 12 + month - 1, year.max() * 12)
    rest = _without(table, [*used, *headings.having(table, "date", "year", "day", "day of year")])
    days = _days_in(month)
    impossible = kept & ((day > days) | (day < 0))
    if impossible.any():
        padding = _holds_no_value(rest.take(impossible), settings)
        used[-1].take(impossible).refuse(~padding, "is a day that its month does not have.")
        kept &= ~impossible
    if not kept.all():
        rest, month, day, days = rest.take(kept), month[kept], day[kept], days[kept]
    # A monthly total is stamped on one day throughout, in mid-month, or on the month's last day.
    monthly = (
        np.ptp(day) == 0 or (day <= 1).all() or (day == days).all() or (abs(day - 15) <= 1).all()
    )
    if not monthly:
        used[-1].take(kept).refuse(
            day == 0, "has no day, but other rows do. Use one kind per file."
        )
    return Timeline(rest, np.flatnonzero(kept), month, None if monthly else day)


def _days_in(month: np.ndarray) -> np.ndarray:
    first = month.min()
    return months.days_in(np.arange(first, month.max() + 1))[month - first]


def _without(table: Table, used: list[Column]) -> Table:
    names = {column.name for column in used}
    # A lone "mm" beside a full date is the rainfall, so month columns go only if they were used.
    rest = [
        c
        for c in table.columns
        if c.name not in names and (fold(c.name) == "mm" or headings.role(c.name) != "month")
    ]
    if not rest:
        raise RecordError(f"{table.label} has dates but no values. It has: {table.headings}.")
    return replace(table, columns=tuple(rest))


def _holds_no_value(table: Table, settings: Settings) -> np.ndarray:
    labels = (*headings.NAME_ROLES, *headings.PLACE_ROLES, "other")
    empty = np.ones(len(table), bool)
    for column in table.columns:
        if headings.role(column.name) not in labels:
            values = column.map(
                lambda text: float(text) if re.fullmatch(r"-[\d.]*\d", text) else np.nan
            )
            coded = numbers.is_code(values, (*numbers.MISSING_CODES, *settings.missing))
            empty &= coded | ~column.map(is_number, bool)
    return empty


def _whole_numbers(column: Column) -> np.ndarray:
    return column.map(
        lambda t: int(float(t)) if re.fullmatch(r"\d{1,9}(\.0*)?", t) else UNREAD, np.int64
    )


def _date_parts(
    table: Table, settings: Settings
) -> tuple[list[Column], np.ndarray, np.ndarray, np.ndarray]:
    """The columns that give the time, and each row's year, month and day."""
    for column in headings.having(table, "date", "day", "month"):
        if dates.holds_dates(column):
            return [column], *dates.parse(column, settings.date_order)
    year_column, month_column = headings.first(table, "year"), headings.first(table, "month")
    ordinal = headings.first(table, "day of year")
    if year_column is None or (month_column or ordinal) is None:
        column = _date_by_content(table)
        return [column], *dates.parse(column, settings.date_order)
    if (
        sum(fold(c.name).split(" ")[-1].lstrip("dayi") in ("1", "28", "31") for c in table.columns)
        == 3
    ):
        raise RecordError(
            f"{table.label} has a column for each day. Save it with a row for each day or month."
        )
    year = _whole_numbers(year_column.filled_down())
    dates.check_years(year_column, year)
    if month_column is None and ordinal is not None:
        day_of_year = _whole_numbers(ordinal)
        date = months.to_dates(year * 12).astype("datetime64[D]") + day_of_year - 1
        month = np.where(day_of_year < 1, UNREAD, months.from_dates(date) - year * 12 + 1)
        return (
            [year_column, ordinal],
            year,
            month,
            (date - date.astype("datetime64[M]")).astype(int) + 1,
        )
    return _with_day(table, year_column, year)


def _with_day(
    table: Table, year_column: Column, year: np.ndarray
) -> tuple[list[Column], np.ndarray, np.ndarray, np.ndarray]:
    column = headings.having(table, "month")[0]
    column.refuse(column.map(month_names.is_solar_hijri, bool), month_names.SOLAR_HIJRI_REFUSAL)
    named = month_names.resolve(fold(text) for text in column.distinct if not is_number(text))
    by_name = column.map(lambda text: named.get(fold(text), UNREAD - 1) + 1, np.int64)
    month = np.maximum(by_name, _whole_numbers(column))
    day = headings.first(table, "day", "date")
    if day is None:
        return [column, year_column], year, month, np.zeros(len(table), int)
    days = _whole_numbers(day)
    return [column, year_column, day], np.where(days == UNREAD, UNREAD, year), month, days


def _date_by_content(table: Table) -> Column:
    for column in table.columns:
        if headings.role(column.name) not in headings.NAME_ROLES and dates.is_date(column[0]):
            return column
    if (named := headings.first(table, "date")) is not None:
        named.refuse(
            ~named.blank,
            "is not a date with a year and a month. Write dates such as 2001-03 or 2001-03-15; "
            "in a spreadsheet, format the column as dates.",
        )
    raise NotATableError(
        f"{table.label} has no dates. Give a date column, year and month columns, "
        f"or a year column and all twelve months. It has: {table.headings}."
    )


def _dated_rows(
    table: Table, used: list[Column], unread: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Leave out undated rows that are summaries, footnotes or repeated headers. Refuse others."""
    if unread.all():
        used[0].refuse(unread, "is not a date. Write dates such as 2001-03 or 2001-03-15.")
    header = [column.name for column in table.columns]
    timed = {column.name for column in used}
    for row in np.flatnonzero(unread).tolist():
        cells = table.row(row)
        summary = any(headings.SUMMARY.fullmatch(fold(cell)) for cell in cells if cell)
        valued = any(
            is_number(cell) for cell, name in zip(cells, header, strict=True) if name not in timed
        )
        if valued and not summary and cells != header:
            spelled = " ".join(column[row] for column in used).strip()
            raise RecordError(
                f"{used[0].where(row)}: {repr(spelled[:60]) if spelled else 'an empty cell'} is "
                "not "
                "a date. Correct it, or remove the row if it is a total."
            )
    if unread.any():
        lines = ", ".join(map(str, used[0].lines[unread][:8]))
        notes.append(f"{table.label}: skipped {unread.sum()} summary or text rows (line {lines}).")
    return ~unread


def _calendar_columns(table: Table) -> dict[int, int]:
    names = [column.name for column in table.columns]
    if headings.first(table, "date", "month", "day", "day of year") is None:
        numbered = {i: int(n) - 1 for i, n in enumerate(names) if re.fullmatch(r"\d\d?", n)}
        if sorted(numbered.values()) == list(range(12)):
            return numbered
    if (
        len(names) > 12
        and any(map(month_names.is_solar_hijri, names))
        and not any(map(dates.holds_dates, table.columns))
    ):
        raise RecordError(f"{table.label}: the table {month_names.SOLAR_HIJRI_REFUSAL}")
    return month_names.month_columns(names)


def _row_per_year(
    table: Table, calendar: dict[int, int], settings: Settings, notes: list[str]
) -> Timeline:
    others = [column for i, column in enumerate(table.columns) if i not in calendar]
    unnamed = [
        c
        for c in others
        if headings.role(c.name) in ("", "date", "month") and _YEAR.fullmatch(c[0])
    ]
    years = next(iter(headings.having(table, "year") + unnamed), None)
    if years is None or headings.first(table, "day") is not None:
        raise RecordError(
            f"{table.label} has a column for each month, so it needs a year column and one row "
            "for each year. Save daily values with a row for each day."
        )
    year = years.map(lambda t: int(m[1]) if (m := _YEAR.fullmatch(t)) else UNREAD, np.int64)
    ending = years.map(
        lambda t: int(m[2]) if (m := _YEAR.fullmatch(t)) and m[2] else UNREAD, np.int64
    )
    year[(ending != UNREAD) & (ending % 100 != (year + 1) % 100)] = UNREAD  # Such as 1961-1990.
    dates.check_years(years, year)
    kept = _dated_rows(table, [years], year == UNREAD, notes)
    order = list(calendar.values())
    opening = order[0] if order == [(order[0] + step) % 12 for step in range(12)] else 0
    bare = kept & (ending == UNREAD)
    if opening == 0:
        years.refuse(
            kept & ~bare, "spans two years, but the months run from January. Use one year."
        )
    elif settings.water_year is None:
        years.refuse(
            bare,
            f"names a water year from {months.NAMES[opening]}, by its start or by its end. "
            "Say which: --water-year start or --water-year end.",
        )
    first = (year - (bare & (opening > 0) & (settings.water_year == "end"))) * 12 + opening
    rows = table.take(kept)
    rest = [c for i, c in enumerate(rows.columns) if i not in calendar]
    by_month = {(month - opening) % 12: rows.columns[i] for i, month in calendar.items()}
    return Timeline(
        replace(rows, columns=tuple(rest)), np.flatnonzero(kept), first[kept], by_month=by_month
    )
