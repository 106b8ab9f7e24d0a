"""The numeric columns of a dated table, as monthly series."""

import re

import numpy as np
import pandas as pd

from ombros import months
from ombros.errors import RecordError
from ombros.readers import completeness, headings
from ombros.readers.options import ReadOptions
from ombros.readers.predictors import centred
from ombros.readers.tables import numbers
from ombros.readers.tables.header import is_number
from ombros.readers.tables.station_column import named_column
from ombros.readers.tables.table import Column, Table
from ombros.readers.tables.timeline import Timeline, timeline
from ombros.records.predictors import Index

_STATED_CODE = re.compile(r"missing(?: value)?[ :=]*(-?[\d.]*\d)", re.IGNORECASE)
_LIKE_A_CODE = re.compile(r"-?(9{2,}|8{3,}|3276[78])0*")  # The digits, without the point.
_CODE_MARGIN, _STRAY_MARGIN = 0.5, 5.0  # How far outside the other values, in their range.
_FEWEST_OTHERS = 24
_LONGEST_STEP = 10  # Days.


def read_indices(table: Table, options: ReadOptions, notes: list[str]) -> list[Index]:
    """Every numeric column of a table, or the one series of a table with a row per year."""
    rows = timeline(table, options)
    notes += rows.notes
    columns, found = numeric_columns(rows), []
    if (named := named_column(rows.table)) is not None and len(named.distinct) > 1:
        raise RecordError(
            f"{table.label} has a series for each '{named.name}', but a predictor serves every "
            "station. Give each series a column of its own."
        )
    for column in columns:
        values = column_values(column, table, options, notes)
        frame = pd.DataFrame({"month": rows.month, "value": values, "line": column.lines})
        name = short_name(column, rows.table)
        text = column.name if len(columns) > 1 else "\n".join([name, column.name, table.title])
        found.append(index_of(name, monthly(frame, rows, ["month"]), text))
    return found


def index_of(name: str, values: pd.Series, text: str) -> Index:
    """A series, with the delay that its description or its own values call for."""
    values = values.dropna()
    if values.empty:
        return Index(name, values)
    unbroken = values.reindex(range(values.index.min() // 12 * 12, values.index.max() + 1))
    return Index(name, values, *centred.delay_of(text, unbroken.to_numpy(float)))


def numeric_columns(rows: Timeline, member: Column | None = None) -> list[Column]:
    """The columns that hold values, as opposed to names, places, leads and members."""
    table = rows.table
    labels = (*headings.NAME_ROLES, *headings.PLACE_ROLES, "lead")
    columns = [
        column
        for column in (table.columns[-1:] if rows.across else table.columns)
        if column.name
        and column is not member
        and headings.role(column.name) not in labels
        and any(map(is_number, column.distinct))
    ]
    if not columns:
        beside = f" Beside the dates it has: {table.headings}." if table.headings else ""
        raise RecordError(f"{table.label} has no column of values.{beside}")
    return columns


def short_name(column: Column, table: Table) -> str:
    if headings.role(column.name) == "value":
        return table.name
    return _STATED_CODE.split(column.name)[0].strip(" ,;(") or table.name


def column_values(
    column: Column, table: Table, options: ReadOptions, notes: list[str]
) -> np.ndarray:
    """A column's numbers, without the gap codes that are stated or evident."""
    stated = [float(code) for code in _STATED_CODE.findall(f"{column.name} {table.title}")]
    values = numbers.strict(column, table.separator, options.decimal, options.missing)
    declared = numbers.is_code(values, (*stated, *numbers.numeric_codes(options.missing)))
    values = np.where(declared | np.isinf(values), np.nan, values)
    for code in gap_codes(values):
        notes.append(gap_note(column.where(int((values == code).argmax())), values, code))
        values = np.where(values == code, np.nan, values)
    return values


def gap_codes(values: np.ndarray) -> list[float]:
    """The values that lie far outside all the rest of a series.

    Negative values are real here, and a Southern Oscillation Index may well be -9.9. So even a
    code's own digits need to stand clear of the series, and any other number far clearer.

    >>> gap_codes(np.array([1.2, -0.4, 99.99, -9.99])), gap_codes(np.array([21.0, -14, -9.9]))
    ([-9.99, 99.99], [])
    """
    distinct = np.unique(values[~np.isnan(values)])
    ends = np.unique(np.r_[distinct[:5], distinct[-5:]])
    suspects = [value for value in ends.tolist() if _looks_like_a_code(value)]
    rest = distinct[~np.isin(distinct, suspects)]
    codes = [value for value in suspects if _outside(value, rest, _CODE_MARGIN)]
    if len(rest) > _FEWEST_OTHERS:
        codes += [float(end) for end in rest[[0, -1]] if _outside(end, rest[1:-1], _STRAY_MARGIN)]
    return codes


def gap_note(where: str, values: np.ndarray, code: float) -> str:
    count = np.count_nonzero(values == code)
    return (
        f"{where}: {code:g} lies far outside the rest of the series, so it counts as a gap"
        f"{f' ({count} times)' if count > 1 else ''}."
    )


def _looks_like_a_code(value: float) -> bool:
    digits = f"{value:.7g}".replace(".", "")
    return (
        abs(value) > 1e19
        or value == -9
        or (abs(value) > 9 and bool(_LIKE_A_CODE.fullmatch(digits)))
    )


def _outside(value: float, rest: np.ndarray, margin: float) -> bool:
    if not rest.size:
        return True
    return bool(max(rest[0] - value, value - rest[-1]) > margin * (rest[-1] - rest[0]))


def monthly(frame: pd.DataFrame, rows: Timeline, keys: list[str]) -> pd.Series:
    """One ``value`` for each key, of which ``month`` is one. Daily values are averaged."""
    frame = frame.assign(day=0 if rows.day is None else rows.day[frame.index]).dropna()
    frame = frame.drop_duplicates([*keys, "day", "value"])
    conflicts = frame[frame.duplicated([*keys, "day"], keep=False)].sort_values([*keys, "day"])
    if len(conflicts):
        first, second = conflicts["line"].iloc[:2]
        raise RecordError(
            f"{rows.table.label}, lines {first} and {second}: two different "
            f"values for {months.label(conflicts['month'].iloc[0])}. Remove one."
        )
    grouped = frame.groupby(keys)["value"]
    if rows.day is None:
        return grouped.mean()
    total = grouped.sum()
    days = months.days_in(total.index.get_level_values("month"))
    # A weekly or five-day value stands for the days up to the next one.
    apart = np.diff(np.unique(rows.month * 31 + rows.day))
    step = min(float(np.median(apart)), _LONGEST_STEP) if apart.size else 1
    count = grouped.count().to_numpy()
    means = completeness.monthly_mean(step * total.to_numpy(), step * count, days)
    return pd.Series(means, total.index, name="value")
