"""The columns of a long table other than its rainfall: temperature, runoff, a water level."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from ombros.readers import headings, units
from ombros.readers.options import ReadOptions
from ombros.readers.tables import numbers
from ombros.readers.tables.table import Column, Table, fold
from ombros.variables import Variable

_RESERVED = "rain station time date flags lead predictors predictor delay source row column kind"
_MEASURING = ("", "weather", "value", "total", "other", "rain", *headings.TEMPERATURES)


def variable_name(heading: str) -> str:
    """The name under which a column is stored and chosen."""
    role = headings.role(heading)
    return role if role in ("rain", *headings.TEMPERATURES) else own_name(heading)


def input_names(asked: Iterable[str], series: Collection[str]) -> list[str]:
    """The stored name of each of ``--inputs``. A ``precip`` beside the rain is itself.

    >>> input_names(["Precip", "Rainfall", "Mean temp"], ["rain", "precip", "temp"])
    ['precip', 'rain', 'temp']
    """
    return [own if (own := own_name(name)) in series else variable_name(name) for name in asked]


def own_name(heading: str) -> str:
    """The name of a series whose heading's usual meaning another column has taken."""
    name = fold(units.split(heading)[0]).replace(" ", "_")
    return f"{name}_column" if name in (*_RESERVED.split(), *headings.PLACE_ROLES) else name


def other_series(
    table: Table, options: ReadOptions, notes: list[str]
) -> Iterator[tuple[str, str, Column, np.ndarray]]:
    """The name, units, column and values of every numeric column that measures something."""
    wanted, taken = variable_name(options.variable), {"rain", ""}
    for column in table.columns:
        role = headings.role_of(column)
        name = role if role in headings.TEMPERATURES else variable_name(column.name)
        name = own_name(column.name) if name in taken else name
        measures = role in _MEASURING and not headings.is_bookkeeping(column.name)
        if name not in taken and (name == wanted or (measures and column.has_numbers)):
            taken.add(name)
            unit = units.split(column.name)[1]
            values = values_of(column, name, table.separator, options, notes)
            yield name, column.name if name in headings.TEMPERATURES else unit, column, values


def values_of(
    column: Column, name: str, separator: str, options: ReadOptions, notes: list[str]
) -> np.ndarray:
    """The numbers of a series. Only the one to be forecast can cause an error."""
    mark = numbers.decimal_mark([column], separator, options.decimal)
    if name == variable_name(options.variable):
        read = numbers.parse(column, mark, options.missing)
        is_amount = Variable.named(name, kind=options.variable_kind).is_amount
        numbers.refuse_text(column, read.text | (read.trace & (not is_amount)))
        return read.values
    if mark is None:
        doubtful = numbers.ambiguous(column)
        column = column.emptied(doubtful)
        if doubtful.any():
            notes.append(
                f"{column.where(int(doubtful.argmax()))}: {doubtful.sum()} values such as 1,234 "
                "count as missing, unless --decimal says what the mark means."
            )
    read = numbers.parse(column, mark, options.missing)
    if read.text.any():
        row = int(read.text.argmax())
        notes.append(
            f"{column.where(row)}: {column[row][:40]!r} is not a number, so it counts as "
            f"missing ({read.text.sum()} such cells)."
        )
    return np.where(read.trace, np.nan, read.values)
