"""Climate indices in their publishers' layouts: PSL's and the CPC's text, and running seasons."""

import re
from dataclasses import replace

import numpy as np

from ombros import months
from ombros.errors import RecordError
from ombros.readers import headings
from ombros.readers.agencies import climate_explorer
from ombros.readers.source import Source
from ombros.readers.tables import header
from ombros.readers.tables.sheets import sheets
from ombros.readers.tables.table import Distinct, NotATableError, Table, is_number

_INITIALS = "DJFMAMJJASONDJ"
_CENTRE = {_INITIALS[month : month + 3]: str(month + 1) for month in range(12)}
_SECOND = {
    f"{months.NAMES[month - 1][:3]}{months.NAMES[month][:3]}".upper(): str(month + 1)
    for month in range(12)
}
_RUNNING = "3-month running mean"
_STANDARDISED = re.compile(r"(?m)^ *STANDARDIZED +DATA *$")
_BARE = {2: ["date", "value"], 3: ["year", "month", "value"], 13: ["year", *months.NAMES]}


def psl(source: Source) -> Table | None:
    """First and last year, a row per year, the missing value, then free text."""
    years = source.head[0].split()
    if len(years) != 2 or not all(year.isdecimal() and len(year) == 4 for year in years):
        return None
    lines = [(number, line.split()) for number, line in enumerate(source.text.split("\n"), 1)]
    lines = [(number, cells) for number, cells in lines if cells][1:]
    rows = [
        (number, cells)
        for number, cells in lines
        if len(cells) == 13 and all(map(is_number, cells))
    ]
    footer = [" ".join(cells) for _, cells in lines[len(rows) :]]
    if len(rows) != int(years[1]) - int(years[0]) + 1 or not footer or not is_number(footer[0]):
        raise RecordError(
            f"{source.label} should hold the years {years[0]} to {years[1]} and then its missing "
            "value, but does not. It may be truncated: download it again."
        )
    table = Table.of(source.label, source.stem, ["year", *months.NAMES], rows)
    return replace(table, title=f"missing value {' '.join(footer)}")


def oni(source: Source) -> Table | None:
    """Three-month means, each filed under its middle month."""
    names = source.head[0].split()
    if names[:2] != ["SEAS", "YR"] or names[-1] != "ANOM":
        return None
    rows = []
    for number, line in enumerate(source.text.split("\n"), 1):
        if (cells := line.split()) and cells != names:
            if len(cells) != len(names) or cells[0] not in _CENTRE:
                raise RecordError(f"{source.label}, line {number} is truncated or names no season.")
            rows.append((number, [cells[1], _CENTRE[cells[0]], cells[-1]]))
    name = "oni" if "TOTAL" in names else "roni"
    return Table.of(source.label, name, ["year", "month", name], rows)


def index_tables(source: Source) -> list[Table]:
    """The tables of a file of indices, under their headers."""
    if not source.is_workbook:
        if climate_explorer.recognise(source):
            comments = "\n".join(line for line in source.head if line.startswith("#"))
            return [replace(climate_explorer.table(source), title=comments)]
        if table := psl(source) or oni(source):
            return [table]
        # The CPC stacks several forms of one index in a file, the standardised one last.
        if (last := _STANDARDISED.search(source.text)) is not None:
            above = "\n" * source.text.count("\n", 0, last.start())
            source = source.rewritten(above + source.text[last.start() :])
    return [_named_apart(_by_month(_headed(raw))) for raw in sheets(source)]


def _headed(raw: Table) -> Table:
    """Bare numbers, as the CPC and the BoM publish them, show their layout by their count."""
    body = raw.take(~raw.columns[0].blank)
    names = _BARE.get(len(raw.columns))
    opening = body.row(0) if len(body) else [""]
    if not (names and all(map(is_number, opening)) and re.fullmatch(r"\d{4}(\d\d)?", opening[0])):
        try:
            return header.with_header(raw)
        except NotATableError as error:  # Its advice is about --columns, which is for rainfall.
            cause = str(error).partition(" Say what")[0]
            raise NotATableError(f"{cause} It needs a header such as year,month,soi.") from None
    columns = (replace(c, name=name) for c, name in zip(body.columns, names, strict=True))
    return replace(body, columns=tuple(columns))


def _by_month(table: Table) -> Table:
    """Running seasons such as DJF under their middle months, and pairs under their second."""
    names = [column.name.upper() for column in table.columns]
    for labels, said in ((_CENTRE, _RUNNING), (_SECOND, "")):
        if set(labels) <= set(names):
            columns = [
                replace(column, name=months.NAMES[int(labels[name]) - 1])
                if name in labels
                else column
                for column, name in zip(table.columns, names, strict=True)
            ]
            return replace(table, columns=tuple(columns), title=f"{table.title}\n{said}")
    for at, column in enumerate(table.columns):
        if set(column.distinct) == set(_CENTRE) and headings.first(table, "month") is None:
            cells = np.array([_CENTRE.get(text, "") for text in column.texts[:-1]], object)
            month = replace(column, name="month", store=Distinct(cells))
            columns = [*table.columns[:at], month, *table.columns[at + 1 :]]
            return replace(table, columns=tuple(columns), title=f"{table.title}\n{_RUNNING}")
    return table


def _named_apart(table: Table) -> Table:
    """A heading that repeats, as ANOM does beside each Niño region, takes its neighbour's too."""
    names = [column.name for column in table.columns]
    columns = (
        replace(c, name=f"{names[at - 1]} {c.name}")
        if c.name and at and names.count(c.name) > 1
        else c
        for at, c in enumerate(table.columns)
    )
    return replace(table, columns=tuple(columns))
