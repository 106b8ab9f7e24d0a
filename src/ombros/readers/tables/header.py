"""Finding the header by its content, below any title."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ombros.errors import RecordError
from ombros.readers import headings, units
from ombros.readers.tables import dates, month_names
from ombros.readers.tables.table import NotATableError, Table, fold, is_number

_SEARCHED_ROWS = 150
_HEADER_ROLES = ("date", "year", "month", "day", "day of year")


def _names_time(cells: list[str]) -> bool:
    named = {fold(c) for c in cells[:40] + cells[-5:] if headings.role(c) in _HEADER_ROLES}
    timed = bool(named - {"mm"})  # Alone, that is a unit.
    return timed or bool(month_names.month_columns(cells)) or _is_run_of_years(cells)


def _is_run_of_years(cells: list[str]) -> bool:
    years = [dates.year_span(cell)[0] for cell in cells if dates.is_year(cell)]
    return len(years) >= max(3, len(cells) - 4) and set(np.diff(years)) in ({1}, {-1})


def _is_run_of_dates(cells: list[str]) -> bool:
    """Whether a row is the header of a table with a column for each date."""
    if len(cells) <= 6 or not all(map(dates.is_date, cells[-6:-2])):
        return False
    return dates.is_date(cells[-1]) or not is_number(cells[-1])


def with_header(
    raw: Table,
    is_header: Callable[[list[str]], bool] = _names_time,
    needs: str = "a date column",
    *,
    of_names: bool = False,
) -> Table:
    """Name the columns after the header, and keep the other rows below it that hold anything.

    A table ``of_names`` need hold no number.
    """
    rows = first_rows(raw)
    return under_header(raw, rows, _header_row(raw, rows, is_header, needs), of_names=of_names)


def first_rows(raw: Table) -> list[list[str]]:
    """The rows among which the header must be."""
    return [raw.row(row) for row in range(min(len(raw), _SEARCHED_ROWS))]


def under_header(raw: Table, rows: list[list[str]], at: int, *, of_names: bool = False) -> Table:
    """As `with_header`, for a header that is known to be ``rows[at]``."""
    names, start = list(rows[at]), at + 1
    above = [cell for cell in rows[at - 1] if cell] if at and raw.separator == " " else []
    unit_at = [i for i, name in enumerate(names) if name[:1] == "(" and units.is_unit(name)]
    # Split by spaces, the names may stand in a line of their own over the units.
    if 0 < len(above) == len(unit_at) == sum(map(bool, names)) - 1:
        names = [
            f"{above[unit_at.index(i)]} {n}" if i in unit_at else n for i, n in enumerate(names)
        ]
        at -= 1
    if start < len(rows) and _is_units_row(rows[start]):
        pairs = zip(names, rows[start], strict=True)
        names = [
            f"{n} ({u.strip('()[]')})" if units.is_unit(u) and _measures(n) else n for n, u in pairs
        ]
        start += 1
    filled = raw.filled & ~_repeats(raw, at)
    filled[:start] = False
    if not filled.any():
        raise RecordError(f"{raw.label} has a header but no data rows. Save or download it again.")
    body = raw.take(filled)
    opening = [cell for row in range(min(len(body), 3)) for cell in body.row(row) if cell]
    # Prose can hold a word such as "date" or "year", but its next lines hold few numbers.
    numeric = [cell for cell in opening if re.search(r"\d", cell)]
    is_text = not numeric or (raw.separator == " " and 5 * len(numeric) <= len(opening))
    if is_text and not of_names:
        raise NotATableError(f"{raw.label} holds text, not a table of values.")
    columns = body.named(names).columns
    last = max(position for position, name in enumerate(names) if name)
    for column in columns[last + 1 :]:
        replace(column, name="no heading").refuse(
            column.map(is_number, bool),
            "lies beyond the last heading. Name its column, or put quotes around decimal commas.",
        )
    if raw.separator == " ":
        columns[last].refuse(
            columns[last].blank & columns[min(1, last)].map(is_number, bool),
            "is ambiguous in a table split by spaces. Write NA in every gap.",
        )
    kept = [c for c in columns[: last + 1] if c.name or not c.blank.all()]
    return titled(replace(body, columns=tuple(kept)), rows[:at])


def titled(table: Table, rows: list[list[str]]) -> Table:
    """The table with the rows above it as its title."""
    preamble = tuple(tuple(filter(None, row)) for row in rows)
    return replace(table, preamble=preamble, title="\n".join(map(" ".join, preamble)))


def _repeats(raw: Table, header: int) -> np.ndarray:
    """The rows that equal the header, as where files were joined or pages printed."""
    repeats = np.ones(len(raw), bool)
    for column in raw.columns:
        repeats &= column.codes == column.codes[header]
    return repeats


def _measures(heading: str) -> bool:
    return headings.role(heading) not in (*headings.TIME_ROLES, *headings.NAME_ROLES)


def _header_row(
    raw: Table, rows: list[list[str]], is_header: Callable[[list[str]], bool], needs: str
) -> int:
    filled = [[cell for cell in row if cell] for row in rows]
    dated = [any(dates.is_date(cell) for cell in cells[:40] + cells[-5:]) for cells in filled]
    for row, (cells, below) in enumerate(pairwise(filled)):
        # The codes of stations, such as 05-2281, may look like dates.
        if len(cells) > 2 and fold(cells[0]) in ("date", "year", "month", "time"):
            dated[row] &= not any(map(is_number, below))
    candidates = [
        row
        for row, cells in enumerate(filled)
        if len(cells) > 1 and not dated[row] and not _is_comment(filled, row) and is_header(cells)
    ]
    if is_header is _names_time:
        candidates += [row for row, cells in enumerate(filled) if _is_run_of_dates(cells)]
    if candidates:
        return max(candidates, key=lambda row: len(filled[row]))
    # No heading is a word that we know, so the header is the row above the first dated rows.
    for row in range(1, len(rows) if is_header is _names_time else 0):
        numbered = any(map(is_number, filled[row])) or _are_dated_alike(filled[row : row + 3])
        opens = dated[row] or headings.role(rows[row][0]) in ("lat", "lon")
        if opens and numbered and filled[row - 1] and not dated[row - 1]:
            return row - 1
    advice = "Add one above the values, and separate cells by commas, semicolons or tabs."
    if is_header is _names_time and max(map(len, filled), default=0) > 1:
        cells = max(rows, key=lambda row: sum(map(bool, row)))[:15]
        shown = ", ".join(f"{number}: {cell[:30]}" for number, cell in enumerate(cells, 1))
        advice = (
            f"Its first row is {shown}. Say what the columns hold, by heading or by number, as in "
            f"--columns {_example_roles(next(row for row in reversed(rows) if any(row)))}."
        )
    raise NotATableError(f"{raw.label}: no header row with {needs} was found. {advice}")


def _example_roles(row: list[str]) -> str:
    """What ``--columns`` might be for a row of data: what follows its date is the value."""
    if date := next((n for n, cell in enumerate(row, 1) if dates.is_date(cell)), 0):
        return f"date={date},value={date + 1}"
    year = next((n for n, cell in enumerate(row, 1) if dates.is_year(cell)), 1)
    station, after = "station=1," if year > 1 else "", list(filter(is_number, row[year:]))
    if len(after) >= 12:
        return f"{station}year={year},months={year + 1}-{year + 12}"
    if len(after) >= 3 and after[1].isdecimal() and 1 <= int(after[1]) <= 31:
        return f"{station}year={year},month={year + 1},day={year + 2},value={year + 3}"
    return f"{station}year={year},month={year + 1},value={year + 2}"


def _are_dated_alike(rows: list[list[str]]) -> bool:
    return any(all(map(dates.is_date, cells)) for cells in zip(*rows, strict=False))


def _is_comment(filled: list[list[str]], row: int) -> bool:
    """Whether a row opens with ``#``, and is not the header of the numbers just below it."""
    if not filled[row][0].startswith("# "):
        return False
    below = next(filter(None, filled[row + 1 :]), [""])
    return len(below) != len(filled[row]) or not is_number(below[-1])


def _is_units_row(cells: list[str]) -> bool:
    numbers = any(is_number(cell) or dates.is_date(cell) for cell in cells)
    return not numbers and any(map(units.is_unit, cells))
