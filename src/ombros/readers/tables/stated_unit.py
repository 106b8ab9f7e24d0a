"""The unit of a table's rainfall: from its heading, a units column, the title or ``--units``."""

import re
from dataclasses import dataclass, replace
from typing import Self

from ombros.errors import RecordError
from ombros.readers import headings, units
from ombros.readers.tables.table import Column, Table, fold
from ombros.readers.tables.timeline import Timeline
from ombros.readers.units import Unit

_OTHER_SUBJECT = re.compile(r"snow|evap|height|diameter|funnel|depth of|level|scale|trace")
_DAILY_MEAN = re.compile(r"\b(daily|rate|intensity|prate|prectot(corr)?(?! sum))\b")
_ERA5_NAMES = ("tp", "total precipitation sum", "total precipitation hourly")
_GHCN_ID = re.compile(r"[A-Z]{2}[A-Z\d]{3}[A-Z\d-]{2}\d{4}")


@dataclass(frozen=True)
class Stated:
    """What a table says of its unit outside its headings: in a column, a title or a footnote."""

    listed: Unit | None
    around: Unit | None
    is_from_ghcn: bool

    @classmethod
    def of(cls, dated: Timeline) -> Self:
        table = dated.table
        labels = headings.having(table, *headings.NAME_ROLES)
        return cls(
            _in_units_column(table),
            in_title("\n".join([table.title, *dated.footnotes])),
            any(_GHCN_ID.fullmatch(label[0]) for label in labels),
        )


def unit_of(
    column: Column,
    in_heading: Unit | None,
    elsewhere: Stated,
    dated: Timeline,
    given: str | None,
    notes: list[str],
    parameter: str = "",
) -> Unit:
    """The unit of a column. The file's own word outranks the option.

    ``parameter`` is what a column of parameters calls these rows, if there is one.
    """
    table, stated = dated.table, elsewhere.listed or in_heading or elsewhere.around
    asked = units.require(given, "--units") if given else None
    has_period = stated is not None and stated.has_period
    named = fold(f"{column.name} {parameter}")
    if not (stated or asked):
        _refuse_publishers_units(column, named, table, is_from_ghcn=elsewhere.is_from_ghcn)
    if dated.day is None and not has_period and _DAILY_MEAN.search(named):
        if asked is None:
            raise RecordError(
                f"{table.label} is monthly, but its rain is called '{parameter or column.name}'. "
                "Give --units mm/day if it is a daily mean, or --units mm if it is a total."
            )
        return asked
    if stated and asked and not stated.same_as(asked):
        notes.append(f"{table.label} states its unit, {stated.name}, so --units is not used.")
    return stated or asked or units.ASSUMED


def _refuse_publishers_units(
    column: Column, named: str, table: Table, *, is_from_ghcn: bool
) -> None:
    """Where the publisher's own unit is not mm, that cannot be assumed."""
    is_ghcn = is_from_ghcn and "prcp" in named.split()
    is_ecad = named == "rr" and table.get("SOUID") is not None
    if (is_ghcn or is_ecad) and _has_whole_numbers(column):
        held = "GHCN stations, whose PRCP" if is_ghcn else "ECA&D's columns, whose RR"
        raise RecordError(
            f"{table.label} has {held} comes in tenths of mm, and does not say "
            "whether it was converted. Give --units tenths-mm, --units mm or --units in."
        )
    if named in _ERA5_NAMES:
        raise RecordError(
            f"{table.label}: ERA5 gives '{column.name}' in metres, and its monthly means in metres "
            "a day. Say which it is here: --units m/day, --units m or --units mm."
        )


def _has_whole_numbers(column: Column) -> bool:
    return all(re.fullmatch(r"-?\d+(\.0*)?|\D*", text) for text in column.distinct)


def _in_units_column(table: Table) -> Unit | None:
    listed = headings.first(table, "units")
    if listed is None or not listed.distinct:
        return None
    listed.refuse(
        ~listed.blank & (listed.map(fold, object) != fold(listed.distinct[0])),
        "differs from the unit above. Use one unit in each file.",
    )
    return units.require(listed.distinct[0], table.label)


def in_title(title: str) -> Unit | None:
    """The unit in a line such as "Monthly rainfall in inches", if the lines name just one.

    >>> in_title("Rainfall in inches; snow in cm").name, in_title("Gauge at 30 cm. Trace: 0.1 mm")
    ('inches', None)
    """
    clauses = re.split(r"[\n;]|[.,] ", title.lower())
    found = [
        unit
        for clause in clauses
        if not _OTHER_SUBJECT.search(clause) or headings.mentions_rain(clause)
        for unit in units.in_sentence(clause)
    ]
    return found[0] if len({replace(unit, name="") for unit in found}) == 1 else None
