"""What the user says that a table holds: ``--columns`` and ``--where``."""

import re
from dataclasses import replace

import numpy as np

from ombros.errors import SettingsError
from ombros.readers import headings, units
from ombros.readers.options import ReadOptions
from ombros.readers.tables import dates, header
from ombros.readers.tables.table import Column, NotATableError, Table, fold, is_number

ROLES = "station date year month day doy dekad pentad hour rain lat lon elevation".split()


def assigned(options: ReadOptions) -> dict[str, str]:
    """The heading, or the position, that ``--columns`` gives each role."""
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
        if heading in found.values():
            raise SettingsError(f"--columns gives '{heading}' two roles.")
        found[role] = heading
    return found


def headed(raw: Table, options: ReadOptions) -> Table:
    """A raw table under its header, which ``--columns`` helps to find, with the roles given."""
    given = assigned(options)
    if not given:
        return header.with_header(raw)
    rows = header.first_rows(raw)
    places = {role: int(name) - 1 for role, name in given.items() if name.isdecimal()}
    for role, position in places.items():
        if not 0 <= position < len(raw.columns):
            raise NotATableError(
                f"{raw.label} has no column {position + 1} for --columns {role}=: "
                f"its {len(raw.columns)} columns are numbered from 1."
            )
    # Positions count every column, also the empty ones that are about to be dropped.
    raw = _with_roles(raw, {position: role for role, position in places.items()})
    names = {fold(name) for name in given.values() if not name.isdecimal()}
    at = next((n for n, row in enumerate(rows) if names and names <= set(map(fold, row))), None)
    if at is not None:
        table = header.under_header(raw, rows, at)
    elif not names and (timed := [places[role] for role in ("date", "year") if role in places]):
        table = _by_position(raw, rows, timed[0], list(places.values()))
    else:
        table = _under_any_header(raw, rows)
    return with_roles(table, {role: name for role, name in given.items() if role not in places})


def with_roles(table: Table, given: dict[str, str]) -> Table:
    """A table whose header is known, with roles by heading or by position."""
    roles = {}
    for role, name in given.items():
        column: Column | None
        if name.isdecimal() and 1 <= int(name) <= len(table.columns):
            column = table.columns[int(name) - 1]
        else:  # A row of units may have added to the heading.
            longer = (c for c in table.columns if fold(units.split(c.name)[0]) == fold(name))
            column = table.get(name) or next(longer, None)
        if column is None:
            raise NotATableError(
                f"{table.label} has no column '{name}' for --columns {role}=. "
                f"It has: {table.headings}."
            )
        roles[next(i for i, c in enumerate(table.columns) if c is column)] = role
    table = _with_roles(table, roles)
    taken = {column.given for column in table.columns if column.given}
    if len(taken) < len(given):
        raise SettingsError("--columns gives one column two roles.")
    return replace(table, columns=tuple(_giving_way(c, taken) for c in table.columns))


def _with_roles(table: Table, roles: dict[int, str]) -> Table:
    columns = (replace(c, given=roles.get(i, c.given)) for i, c in enumerate(table.columns))
    return replace(table, columns=tuple(columns))


def _giving_way(column: Column, taken: set[str]) -> Column:
    """A column whose heading claims a role that the user gave to another holds no role."""
    role = headings.role(column.name)
    rivals = taken | (set(headings.NAME_ROLES) if "station" in taken else set())
    if taken & {"date", "year"}:
        rivals |= {"year", "month"} if "date" in taken else {"date"}
    if column.given or role not in rivals:
        return column
    return replace(column, given="other" if role == "rain" else "unused")


def _under_any_header(raw: Table, rows: list[list[str]]) -> Table:
    try:
        return header.with_header(raw)
    except NotATableError:  # The widest row shows the user what there is to choose from.
        widths = [sum(map(bool, row)) for row in rows]
        return header.under_header(raw, rows, widths.index(max(widths)))


def _by_position(raw: Table, rows: list[list[str]], time: int, used: list[int]) -> Table:
    """The data start at the first row with a date, and the header, if any, is just above."""

    def opens(row: list[str]) -> bool:
        dated = dates.is_date(row[time]) or re.fullmatch(
            r"\d{4,14}(\.\d+)?|\d\d?\.\d{4}", row[time]
        )
        return bool(dated) and sum(map(bool, row)) >= min(len(used), 2)

    start = next((n for n, row in enumerate(rows) if opens(row)), None)
    if start is None:
        raise NotATableError(
            f"{raw.label}: column {time + 1} holds no dates or years. Check --columns. "
            f"The last row looked at is: {', '.join(rows[-1][:15])}."
        )
    width = sum(map(bool, rows[start]))
    for above in [n for n in range(start) if any(rows[n])][-2:]:
        cells = [cell for cell in rows[above] if cell]
        if len(cells) >= max(width - 1, 2) and all(rows[above][i] for i in used if i != time):
            return header.under_header(raw, rows, above)
    filled = np.logical_or.reduce([~column.blank for column in raw.columns])
    body = raw.take(filled & (np.arange(len(raw)) >= start))
    columns = (replace(c, name=f"column {n}") for n, c in enumerate(body.columns, 1))
    kept = tuple(column for column in columns if column.given or not column.blank.all())
    return header.titled(replace(body, columns=kept), rows[:start])


def where(table: Table, options: ReadOptions) -> Table:
    """The rows that ``--where`` keeps. Values for one heading add up; headings narrow down."""
    wanted: dict[str, list[str]] = {}
    for item in options.where:
        heading, equals, value = (part.strip() for part in item.partition("="))
        if not heading or not equals:
            raise SettingsError(f"--where {item}: write HEADING=VALUE, such as element=PRCP.")
        wanted.setdefault(heading, []).append(value)
    for heading, values in wanted.items():
        column = table.get(heading) or table.get(f"column {heading}")
        if column is None and heading.isdecimal() and 1 <= int(heading) <= len(table.columns):
            column = table.columns[int(heading) - 1]
        if column is None:
            raise NotATableError(
                f"{table.label} has no column '{heading}' for --where. It has: {table.headings}."
            )
        keys = column.filled_down() if headings.role_of(column) in headings.NAME_ROLES else column
        kept = np.isin(keys.map(_comparable, object), list(map(_comparable, values)))
        if not kept.any():
            raise NotATableError(
                f"{table.label}: no row has '{values[0]}' under '{column.name}', as --where asks. "
                f"It has: {', '.join(column.distinct[:12])}."
            )
        chosen = replace(keys, given="element") if headings.role_of(column) == "element" else keys
        columns = tuple(chosen if c is column else c for c in table.columns)
        table = replace(table, columns=columns).take(kept)
    return table


def _comparable(text: str) -> str:
    plain = text.strip().casefold()
    return re.sub(r"^0+(?=\d)|\.0*$", "", plain) if is_number(plain) else plain
