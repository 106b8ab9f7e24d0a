"""Which column of a table is the rain, or which columns are stations. A doubt is asked about."""

import numpy as np

from ombros.errors import RecordError
from ombros.readers import headings, units
from ombros.readers.tables import numbers, subject
from ombros.readers.tables.table import Column, NotATableError, Table, fold, option

_OTHER_QUANTITIES = (*headings.TEMPERATURES, "weather")
_MEANS = ("mean", "average", "avg")  # As tools name the mean of a grid over an area.


def rain_column(table: Table, asked: str | None) -> Column | None:
    """The column that ``--columns`` or ``--rain-column`` names, or whose heading says rain."""
    found = headings.having(table, "rain")
    if given := [column for column in found if column.given]:
        return given[0]
    if asked:
        if (column := table.get(asked)) is None:
            raise NotATableError(
                f"{table.label} has no column '{asked}' for --rain-column. "
                f"It has: {table.headings}."
            )
        return column
    found = [column for column in found if not units.is_foreign(units.split(column.name)[1])]
    found = [column for column in found if column.has_numbers] or found
    if len(found) > 1:
        raise _doubt(table, found[0], found[1])
    return found[0] if found else None


def weakly_headed(table: Table) -> Column | None:
    """A column such as ``value`` or ``p``, unless another could be the rain or casts doubt."""
    unknown = [column for column in _measuring(table, "") if column.has_numbers]
    weak = [column for column in _measuring(table, "value") if not _foreign_unit(column)]
    weak = weak or ([] if headings.having(table, "") else _measuring(table, "total"))
    if not weak:
        return None
    if rivals := [*weak[1:], *unknown]:
        raise _doubt(table, weak[0], rivals[0])
    in_depths = units.in_heading(weak[0].name, table.label) is not None
    if (others := headings.having(table, *_OTHER_QUANTITIES)) and not in_depths:
        raise RecordError(
            f"{table.label}: nothing says that '{weak[0].name}' is rainfall, and it stands beside "
            f"'{others[0].name}'. The table has: {table.headings}. If it is the rainfall, give "
            f"{option('--rain-column', weak[0].name)}."
        )
    return weak[0]


def station_columns(table: Table, *, wide: bool, is_long: bool, wanted: str) -> list[Column]:
    """The columns of a table with one for each station.

    Parameters
    ----------
    wide
        Whether the user has said that every column is one.
    is_long
        Whether a column names the stations, so that the others cannot be any.
    """
    named = [c for c in table.columns if c.name and (wide or not headings.role_of(c))]
    columns = [column for column in named if column.has_numbers or column.blank.all()]
    foreign = [column for column in columns if _foreign_unit(column) and wanted == "rain"]
    others = headings.having(table, *_OTHER_QUANTITIES)
    # A code that never changes belongs to the one station of a long table.
    is_long |= any(headings.is_code(c.name) and len(c.distinct) == 1 < len(table) for c in named)
    if columns and not foreign and (wide or not (others or is_long)):
        _refuse_unnamed(table)
        return columns
    what = "rainfall column" if wanted == "rain" else f"column '{wanted}'"
    choices = [c for c in columns if not (_foreign_unit(c) or headings.is_code(c.name))]
    offered = choices or [c for c in _measuring(table, "other") if fold(c.name) in _MEANS]
    example = option("--rain-column", max(offered, key=_likeness).name if offered else "HEADING")
    # Where every column is known to be something else, other files may still hold the rain.
    raise (RecordError if choices else NotATableError)(
        f"{table.label} has no {what}; beside the date it has: {table.headings}. "
        f"Name it, as in {example}, or give --wide if "
        "each is a station. To forecast something other than rain, give --variable."
    )


def refuse_other_subject(table: Table, *, headed_rain: bool) -> None:
    """Believe a title, or the name of a sheet or a file, that says this is not rain."""
    if found := subject.objection(table, headed_rain=headed_rain):
        words, where = found
        raise NotATableError(
            f"{table.label} holds {words}, by its {where}, and not totals of rain. If it does hold "
            "them, say so in a title line, or give it alone with --rain-column or --wide."
        )


def _refuse_unnamed(table: Table) -> None:
    """Values under no heading show that the row taken for the header names something else."""
    for column in table.columns[:1]:
        if not column.name and column.has_numbers and any("." in t for t in column.distinct):
            raise RecordError(
                f"{table.label}, line {column.lines[0]}: the column that starts with "
                f"{column[0]!r} has no heading, unlike {table.headings}. Name it, or say what the "
                "columns hold by number, as in --columns date=1,rain=2."
            )


def _likeness(column: Column) -> tuple[bool, ...]:
    """How much a column looks like all the rain. It only orders the options that are offered."""
    values = numbers.parse(column, "point").values
    known = values[values >= 0]
    varies = bool(known.size and np.ptp(known))
    in_depth = units.parse(units.split(column.name)[1]) is not None
    is_daily_rain = varies and bool(np.mean(known == 0) > 0.1)
    return varies, in_depth, is_daily_rain, "precip" in fold(column.name)


def _measuring(table: Table, role: str) -> list[Column]:
    columns = headings.having(table, role)
    return [c for c in columns if fold(c.name) and not headings.is_bookkeeping(c.name)]


def _foreign_unit(column: Column) -> bool:
    name, bracketed = units.split(column.name)
    return units.is_foreign(bracketed) or units.is_foreign(name.replace("_", " ").split(" ")[-1])


def _doubt(table: Table, first: Column, second: Column) -> RecordError:
    choice = option("--rain-column", max(first, second, key=_likeness).name)
    if first.name == second.name:
        choice = "--columns rain=2, which counts the columns from 1"
    return RecordError(
        f"{table.label}: both '{first.name}' and '{second.name}' could be the rainfall. The table "
        f"has: {table.headings}. Choose one, as in {choice}, or give "
        "--wide if each is a station."
    )
