"""When each value of a table happened, whatever the layout."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ombros.errors import RecordError
from ombros.readers import headings, timing
from ombros.readers.options import ReadOptions
from ombros.readers.tables import across, dates, numbers, solar_hijri, subject
from ombros.readers.tables.date_columns import DateParts, date_parts
from ombros.readers.tables.other_series import wanted_variable
from ombros.readers.tables.table import Column, Table, fold, is_number, option
from ombros.readers.tables.written_years import with_years

_MOST_TITLE_WORDS = 5
_DECADES = re.compile(r"\d{3}1 ?[-–] ?\d{3}0")  # A row of normals, such as 1981-2010.


@dataclass(frozen=True)
class Timeline:
    """The dated rows of a table.

    Attributes
    ----------
    table
        Those rows, without the columns that gave the time.
    rows
        Their positions in the table that was given.
    month, day
        Each row's month, and its day unless the table is monthly.
    across
        What the headings gave, if the time ran across the page: "month", "day", "year" or "date".
        The table then has a row for each cell, and those cells as its last column.
    footnotes
        The text of the rows that had no date.
    notes
        On the rows that were skipped, and on dates that were converted.
    minute, span
        Each row's minute of the day, and the days that it covers, where the table gives them.
    stamped
        The day written beside each monthly value, or 0.
    """

    table: Table
    rows: np.ndarray
    month: np.ndarray
    day: np.ndarray | None
    across: str
    footnotes: list[str]
    notes: list[str]
    minute: np.ndarray | None = None
    span: np.ndarray | None = None
    stamped: np.ndarray | None = None

    def covered(self, station: np.ndarray, options: ReadOptions) -> timing.Timing:
        """The stretch of time that each row covers, given its station."""
        if self.span is not None:
            return timing.Timing(self.month, self.day, self.span)
        day = np.asarray(self.stamped if self.day is None else self.day)
        is_dipped = wanted_variable(options).is_dipped and not headings.first(self.table, "rain")
        label = self.table.label
        return timing.from_stamps(self.month, day, self.minute, station, label, is_dipped=is_dipped)


def timeline(table: Table, options: ReadOptions) -> Timeline:
    """Date the values. Summary rows and footnotes are left out, with a note."""
    spread = across.months_years_or_dates(table)
    _refuse_side_by_side(table, is_across=spread is not None)
    if spread is None:
        parts = date_parts(table, options)
        spread = None if options.wide or parts.day.max() > 1 else across.days(table)
    if spread is None:
        return _dated(table, parts, options, "")
    if spread.part == "month":
        table = with_years(table)
    table, rows = spread.unfold(across.with_time_named(table, spread))
    dated = _dated(table, date_parts(table, options), options, spread.part)
    return replace(dated, rows=rows[dated.rows])


def _refuse_side_by_side(table: Table, *, is_across: bool) -> None:
    """Two tables that stand beside each other would both be dated by the first."""
    earliest: dict[str, Column] = {}
    for column in headings.having(table, "date", "year"):
        first = earliest.setdefault(fold(column.name), column)
        if column is first or not column.name or first.given:
            continue
        if is_across or column.cells_as_text() != first.cells_as_text():
            raise RecordError(
                f"{table.label} has tables side by side, each with its own '{column.name}'. "
                "Give each its own file or sheet, or one column of dates for all."
            )


def _dated(table: Table, parts: DateParts, options: ReadOptions, across: str) -> Timeline:
    kept, day = ~parts.unread, parts.day
    footnotes, notes = _undated_text(table, parts), []
    if lines := np.unique(parts.columns[0].lines[parts.unread]).tolist():
        listed = ", ".join(map(str, lines[:8]))
        notes.append(f"{table.label}: skipped {len(lines)} summary or text rows (line {listed}).")
    month_column = next((c for c in parts.columns if headings.role_of(c) == "month"), None)
    (month_column or parts.columns[0]).refuse(
        kept & ((parts.month < 1) | (parts.month > 12)), "is not in a month from 1 to 12."
    )
    month = np.where(kept, parts.year * 12 + parts.month - 1, parts.year.max() * 12)
    rest = _without_time(table, parts)
    is_solar = dates.is_solar(month // 12)
    if is_solar and timing.is_monthly(month[kept], day[kept]):
        parts.columns[0].refuse(kept, solar_hijri.MONTHLY_REFUSAL)
    impossible = kept & ((day > (solar_hijri if is_solar else timing).days_in(month)) | (day < 0))
    if impossible.any():
        _refuse_values(rest.take(impossible), parts, impossible, options, across)
        kept &= ~impossible
    rows = slice(None) if kept.all() else kept
    month, day = month[rows], day[rows]
    minute, span = (None if part is None else part[rows] for part in (parts.minute, parts.span))
    dated = Timeline(
        rest.take(rows), np.flatnonzero(kept), month, day, across, footnotes, notes, minute, span
    )
    if not day.size:
        raise RecordError(f"{table.label} has no row with a date that exists.")
    if span is None and timing.is_monthly(month, day):
        return replace(dated, day=None, stamped=day)
    parts.columns[-1].take(rows).refuse(
        day == 0, "has no day, but other rows do. Use one kind per file."
    )
    if is_solar:
        month, day = solar_hijri.gregorian(month, day, parts.columns[0].take(rows))
        notes.append(f"{table.label}: its Solar Hijri dates are converted to Gregorian ones.")
    return replace(dated, month=month, day=day)


def _without_time(table: Table, parts: DateParts) -> Table:
    # An "mm" that did not give the month is the rainfall, and such a "dd" the wind's direction.
    left = {"mm": "depth", "dd": "weather"}
    rest = [
        replace(column, given=column.given or left.get(fold(column.name)))
        for column in parts.others(table)
        if fold(column.name) in left or headings.role_of(column) not in headings.TIME_ROLES
    ]
    if not rest:
        raise RecordError(f"{table.label} has dates but no values. It has: {table.headings}.")
    return replace(table, columns=tuple(rest))


def _refuse_values(
    table: Table, parts: DateParts, impossible: np.ndarray, options: ReadOptions, across: str
) -> None:
    """Days that do not exist may pad a table, with gaps or with zeros, but must hold no rain."""
    rain = headings.having(table, "rain") or headings.having(
        table, "", "value", "weather", "flow", "level"
    )
    for column in table.columns[-1:] if across else rain:
        valued = abs(numbers.measured(column, options)) > 0
        advice = "; if each column is a station, give --wide" if across == "day" else ""
        if valued.any():
            day = parts.columns[-1].take(impossible)[int(valued.argmax())]
            column.refuse(
                valued,
                f"is on a day that its month does not have ({day}). Correct the date. If it marks "
                f"such days, give {option('--missing', column[int(valued.argmax())])}{advice}.",
            )


def _undated_text(table: Table, parts: DateParts) -> list[str]:
    """The text of the undated rows, which may be summaries or footnotes. Others are refused."""
    first, unread = parts.columns[0], np.flatnonzero(parts.unread)
    if len(unread) == len(table):
        first.refuse(parts.unread, "is not a date. Write dates such as 2001-03 or 2001-03-15.")
    values = parts.others(table)
    written = [column for column in table.columns if column.headings is None]
    # Under days down and months across, any word in place of a day labels a summary.
    days = headings.first(table, "day") if len(written) < len(table.columns) else None
    footnotes: dict[int, str] = {}
    for row in unread.tolist():
        cells = [column[row] for column in written if column[row]]
        if any(headings.SUMMARY.fullmatch(fold(c)) or _DECADES.fullmatch(c) for c in cells):
            continue
        if any(is_number(column[row]) for column in values):
            if days is not None and re.fullmatch(r"[^\W\d]\D+", days[row]):
                continue
            spelled = " ".join(column[row] for column in parts.columns if column.headings is None)
            shown = repr(spelled.strip()[:60]) if spelled.strip() else "an empty cell"
            raise RecordError(
                f"{first.where(row)}: {shown} is not a date. "
                "Correct it, or remove the row if it is a total."
            )
        footnotes[first.lines[row]] = " ".join(cells)
    _refuse_second_table(table, footnotes)
    return list(footnotes.values())


def _refuse_second_table(table: Table, footnotes: dict[int, str]) -> None:
    """Tables stacked under their own titles would otherwise be joined into one record."""
    is_named = headings.first(table, *headings.NAME_ROLES) is not None
    for line, text in footnotes.items():
        if text in table.title or not (table.columns[0].lines > line + 1).any():
            continue
        opens = headings.role(re.split(r"[\s:]", text)[0]) in headings.NAME_ROLES
        name = re.split(r"(?i)\s*\byear\b", text)[0]  # Each year's table may repeat the name.
        is_new = name not in table.title and (table.columns[0].lines > line + 3).any()
        if opens and is_new and not is_named:
            raise RecordError(
                f"{table.label}, line {line}: {text[:60]!r} starts another station's table. "
                "Give each station its own file or sheet, or add a station column."
            )
        has_rows = not set(table.columns[0].lines[table.columns[0].lines > line]) <= set(footnotes)
        if has_rows and len(text.split()) <= _MOST_TITLE_WORDS and subject.other_than_rain(text):
            raise RecordError(
                f"{table.label}, line {line}: {text[:60]!r} starts a table of something else. "
                "Give each quantity its own file or sheet."
            )
