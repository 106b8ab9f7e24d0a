"""Tables whose time runs across the page, with a column for each month, day, year or date."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ombros.errors import RecordError
from ombros.readers import headings, units
from ombros.readers.tables import dates, month_names
from ombros.readers.tables.table import Column, Table, fold, is_number

_DAY_WORDS = re.compile(r"d|val(ue)?|")
_YEAR_PREFIX = re.compile(r"(?i)^(x|y|yr|year)[ _]?")  # R and GIS allow no number as a name.
_UNCLAIMED = ("", "date", "month", "rain", "other", *headings.QUANTITIES)  # As a corner may say.
_WITHIN_A_YEAR = ({"day of year"}, {"dekad"}, {"pentad"})


@dataclass(frozen=True)
class Across:
    """The ``part`` of the date that some headings give, and its value at each one's position."""

    part: str
    values: Mapping[int, str]

    def unfold(self, table: Table) -> tuple[Table, np.ndarray]:
        """The table with a row for each of these columns' cells, and each one's former row.

        The cells are the last column, and the headings the one before.
        """
        columns = [table.columns[position] for position in self.values]
        row, which = np.indices((len(table), len(columns)))
        # Time must run on from row to row, since that is how a water year is recognised.
        order: Literal["C", "F"] = "F" if self.part == "year" else "C"
        row, which = row.ravel(order), which.ravel(order)
        lines = table.columns[0].lines[row]
        names = np.array([column.name for column in columns], object)[which]

        timed = Column.of(table.label, self.part, np.array([*self.values.values()], object), lines)
        stored = [np.append(column.store.cells.astype(object), "") for column in columns]
        cells = Column.of(table.label, _value_heading(columns), np.concatenate(stored), lines)
        offsets = np.cumsum([0, *map(len, stored)])
        text = offsets[which] + np.array([column.codes for column in columns])[which, row]
        rest = [c.take(row) for i, c in enumerate(table.columns) if i not in self.values]
        unfolded = (
            *rest,
            replace(timed, codes=timed.codes[which], headings=names),
            replace(cells, codes=cells.codes[text], headings=names),
        )
        return replace(table, columns=unfolded), row


def _value_heading(columns: list[Column]) -> str:
    stated = units.shared([column.name for column in columns])
    return f"value ({stated.name})" if stated else "value"


def months_years_or_dates(table: Table) -> Across | None:
    """The columns that stand for months, years or dates, if the table has such."""
    names = [column.name for column in table.columns]
    if _has_given_values(table):
        return None
    timed = set(map(headings.role_of, table.columns)) & set(headings.TIME_ROLES)
    solar = month_names.solar_months(names) if len(names) > 12 else {}
    if len(set(solar.values())) == 12:
        # The tenth month may be spelled "Day", like the column of days, but follows the ninth.
        ordered = [i for i, name in enumerate(names) if name in solar]
        tenth = [i for i in ordered if solar[names[i]] == 9 and solar.get(names[i - 1]) != 8]
        ordered = [i for i in ordered if len(ordered) == 12 or i not in tenth]
        return Across("month", {position: names[position] for position in ordered})
    calendar = month_names.month_columns([_bare(name) for name in names])
    if calendar := calendar or (_some_months(names) if timed == {"year"} else {}):
        return Across("month", {position: str(month + 1) for position, month in calendar.items()})
    if "year" in timed and timed <= {"year", "day"} and (numbered := _numbered(names, 12)):
        return Across("month", numbered[1])
    dated = {i: name for i, name in enumerate(names) if dates.is_date(name)}
    if dated and not timed and not dates.holds_dates(table.columns[0]):
        return Across("date", dated)
    bare = (_YEAR_PREFIX.sub("", name) for name in names)
    years = {i: name for i, name in enumerate(bare) if dates.is_year(name)}
    if not years or timed & {"date", "year"}:
        return None
    if timed in _WITHIN_A_YEAR or any(map(_holds_months, table.columns[:4])):
        return Across("year", years)
    return None


def days(table: Table) -> Across | None:
    """The columns that stand for days 1 to 31, if the table has such."""
    numbered = _numbered([column.name for column in table.columns], 31)
    if numbered is None or _has_given_values(table):
        return None
    word, values = numbered
    is_day = _DAY_WORDS.fullmatch(word) or headings.role(word) in ("day", "rain", "flow", "level")
    return Across("day", values) if is_day else None


def with_time_named(table: Table, spread: Across) -> Table:
    """Name the column of years beside months across, or of months beside years across."""
    wanted = {"month": "year", "year": "month"}.get(spread.part)
    serving = (wanted, "day of year", "dekad", "pentad") if wanted == "month" else (wanted,)
    if wanted is None or headings.first(table, *map(str, serving)) is not None:
        return table
    beside = (column for at, column in enumerate(table.columns) if at not in spread.values)
    possible = [column for column in beside if headings.role_of(column) in _UNCLAIMED]
    if wanted == "month":
        found = list(filter(_holds_months, possible))[:1]
    else:  # A station's code may look like a year, so two such columns are a doubt.
        numbered = [column for column in possible if dates.is_year(column[0], short=True)]
        years = [c for c in numbered if all(map(dates.is_year, filter(is_number, c.distinct)))]
        found = years if len(years) > 1 else numbered[:1]
    if len(found) == 1:  # The corner cell is often the table's title.
        titled = replace(table, title=f"{table.title}\n{found[0].name}")
        return titled.changed(found[0], replace(found[0], given=wanted))
    position = found[-1].position if found else 1
    raise RecordError(
        f"{table.label} has a column for each {spread.part}, so it needs one {wanted} column as "
        f"well. It has: {table.headings}. Name it, as in --columns {wanted}={position}."
    )


def _has_given_values(table: Table) -> bool:
    return any(column.given in ("rain", "value") for column in table.columns)


def _some_months(names: list[str]) -> dict[int, int]:
    """The months of a wet season, in order. Across New Year their years would be in doubt."""
    named = month_names.resolve(map(_bare, names[:20]))
    found = {at: named[_bare(name)] for at, name in enumerate(names[:20]) if _bare(name) in named}
    is_run = len(found) >= 3 and set(np.diff([*found])) == set(np.diff([*found.values()])) == {1}
    return found if is_run else {}


def _holds_months(column: Column) -> bool:
    sample = column.take(slice(400)).distinct
    if headings.role_of(column) == "month":
        return not dates.holds_dates(column)
    named = month_names.solar_months(sample) or month_names.resolve(map(fold, sample))
    return len(set(named.values())) == 12


def _bare(heading: str) -> str:
    """A heading such as ``Rain_Jan (mm)`` without its words for rain and the unit."""
    words = fold(units.split(heading)[0]).split()
    kept = [w for w in words if headings.role(w) != "rain" and w not in ("mm", "cm", "in")]
    return " ".join(kept)


def _numbered(names: list[str], count: int) -> tuple[str, dict[int, str]] | None:
    """The word that ``count`` headings share, and the number from 1 up at each one's position."""
    series: dict[str, dict[int, str]] = {}
    for position, name in enumerate(names):
        if found := re.fullmatch(r"(\D*)(\d\d?)(\D*)", fold(units.split(name)[0])):
            word = f"{found[1].strip()} {found[3].strip()}".strip()
            series.setdefault(word, {})[position] = found[2]
    for word, numbers in series.items():
        if sorted(map(int, numbers.values())) == list(range(1, count + 1)):
            return word, numbers
    return None
