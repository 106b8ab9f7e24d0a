"""What the user says that a table's columns hold: ``--columns``."""

import re
from dataclasses import replace

import numpy as np

from ombros import months
from ombros.errors import SettingsError
from ombros.readers import headings, units
from ombros.readers.options import ReadOptions
from ombros.readers.tables import dates, header, month_names
from ombros.readers.tables.table import Column, NotATableError, Table, fold

ROLES = (
    "station date year month months day doy dekad pentad hour value rain lat lon elevation".split()
)
_NUMERIC_DATE = re.compile(r"\d{4,14}(\.\d+)?|\d\d?\.\d{4}")


def assigned(options: ReadOptions) -> dict[str, str]:
    """The heading, or the position, that ``--columns`` gives each role.

    ``months`` becomes twelve roles, each named after its month.
    """
    found: dict[str, str] = {}
    for item in options.columns:
        role, _, heading = (part.strip() for part in item.partition("="))
        role = role.lower() if role.lower() in ROLES else headings.role(role)
        role = "day of year" if role == "doy" else role
        if role not in (*ROLES, "day of year") or not heading or role in found:
            raise SettingsError(
                f"--columns {item}: write ROLE=HEADING, with each role once. The roles are "
                f"{', '.join(ROLES)}. A number names a column by its position, as a heading "
                "that holds a comma needs."
            )
        found |= _twelve_months(heading) if role == "months" else {role: heading}
    return found


def _twelve_months(written: str) -> dict[str, str]:
    ends = re.fullmatch(r"(\d+) ?[-–] ?(\d+)", written)
    if ends is None or int(ends[2]) - int(ends[1]) != 11:
        raise SettingsError(
            f"--columns months={written}: give the positions of January and December, which "
            "make twelve columns, as in months=3-14."
        )
    return {name: str(position) for position, name in enumerate(months.NAMES, int(ends[1]))}


def headed(raw: Table, options: ReadOptions) -> Table:
    """A raw table under its header, which ``--columns`` helps to find, with the roles given."""
    given = assigned(options)
    if not given:
        return header.with_header(raw)
    rows = header.first_rows(raw)
    names = {fold(name) for name in given.values() if not name.isdecimal()}
    at = next((n for n, row in enumerate(rows) if names and names <= set(map(fold, row))), None)
    if at is not None:
        return with_roles(header.under_header(raw, rows, at), given)
    if not names and given.keys() & {"date", "year"}:
        return with_roles(_by_position(raw, rows, given), given)
    try:
        table = header.with_header(raw)
    except NotATableError:  # The widest row shows the user what there is to choose from.
        widths = [sum(map(bool, row)) for row in rows]
        table = header.under_header(raw, rows, widths.index(max(widths)))
    return with_roles(table, given)


def with_roles(table: Table, given: dict[str, str]) -> Table:
    """A table whose header is known, with roles by heading or by position."""
    roles = {_column(table, role, name).position: role for role, name in given.items()}
    if len(roles) < len(given):
        raise SettingsError("--columns gives one column two roles.")
    # Months that the header names keep their order, which may be a water year's.
    has_months = bool(month_names.month_columns([column.name for column in table.columns]))
    displaced = _displaced(set(given))
    columns = []
    for column in table.columns:
        role, usual = roles.get(column.position), headings.role(column.name)
        if role in months.NAMES:
            column = column if has_months else replace(column, name=role)
        elif role:
            column = replace(column, given=role)
        elif usual in displaced:
            column = replace(column, given="other" if usual in ("rain", "value") else "unused")
        columns.append(column)
    return replace(table, columns=tuple(columns))


def _displaced(given: set[str]) -> set[str]:
    """The roles that no heading may claim, because the user gave them to other columns."""
    rivals = {"station": headings.NAME_ROLES, "date": ("year", "month"), "year": ("date",)}
    return given.union(*(rivals.get(role, ()) for role in given))


def _column(table: Table, role: str, name: str) -> Column:
    column = table.at(int(name)) if name.isdecimal() else None
    # A row of units may have added to the heading.
    longer = (c for c in table.columns if fold(units.split(c.name)[0]) == fold(name))
    column = column or table.get(name) or next(longer, None)
    if column is None:
        raise NotATableError(
            f"{table.label} has no column {name if name.isdecimal() else repr(name)} for --columns "
            f"{'months' if role in months.NAMES else role}=. It has: {table.headings or 'fewer'}."
        )
    return column


def _by_position(raw: Table, rows: list[list[str]], given: dict[str, str]) -> Table:
    """The data start at the first row with a date, and the header, if any, is just above."""
    used = {role: _column(raw, role, name).position - 1 for role, name in given.items()}
    time = used.pop("date") if "date" in used else used.pop("year")

    def is_data(row: list[str]) -> bool:
        is_dated = dates.is_date(row[time]) or _NUMERIC_DATE.fullmatch(row[time])
        return bool(is_dated) and sum(map(bool, row)) >= min(len(given), 2)

    start = next((n for n, row in enumerate(rows) if is_data(row)), None)
    if start is None:
        raise NotATableError(
            f"{raw.label}: column {time + 1} holds no dates or years. Check --columns. "
            f"The last row looked at is: {', '.join(rows[-1][:15])}."
        )
    fewest_headings = max(sum(map(bool, rows[start])) - 1, 2)
    for above in [n for n in range(start) if any(rows[n])][-2:]:
        cells = rows[above]
        if sum(map(bool, cells)) >= fewest_headings and all(cells[i] for i in used.values()):
            return header.under_header(raw, rows, above)
    body = raw.take(raw.filled & (np.arange(len(raw)) >= start))
    kept = [c for c in body.columns if str(c.position) in given.values() or not c.blank.all()]
    columns = tuple(replace(column, name=f"column {column.position}") for column in kept)
    return header.titled(replace(body, columns=columns), rows[:start])
