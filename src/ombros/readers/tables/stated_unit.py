"""The units that a table states: in a heading, a column of units, the title or a footnote."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from ombros.errors import RecordError
from ombros.readers import headings, units
from ombros.readers.options import ReadOptions
from ombros.readers.tables.other_series import variable_name
from ombros.readers.tables.table import Column, fold
from ombros.readers.tables.timeline import Timeline
from ombros.readers.tables.value_columns import Choice
from ombros.readers.units import Unit

_OTHER_SUBJECT = re.compile(r"snow|evap|height|diameter|funnel|depth of|level|scale|trace")
_DAILY_MEAN = re.compile(r"\b(daily|rate|intensity|prate|prectot(corr)?(?! sum))\b")
_ERA5_NAMES = ("tp", "total precipitation sum", "total precipitation hourly")
_WHOLE_OR_TEXT = re.compile(r"-?\d+(\.0*)?|\D*")
GHCN_ID = re.compile(r"\b[A-Z]{2}[A-Z\d]{3}[A-Z\d-]{2}\d{4}\b")


@dataclass(frozen=True)
class StatedUnits:
    """The units of the chosen columns.

    ``fixed`` is the one that an agency's format gives to its variable, and ``parameter``
    what a column of parameters calls these rows.
    """

    dated: Timeline
    choice: Choice
    options: ReadOptions
    fixed: dict[str, str]
    parameter: str

    def of_rain(self, column: Column) -> Unit:
        """The file's own word, or else ``--units`` if that is a depth, or else an assumption."""
        label = column.label
        if "rain" in self.fixed:
            return units.require(self.fixed["rain"], label)
        if self._listed:
            stated: Unit | None = units.require(self._listed, label)
        elif self.choice.is_wide:
            stated = units.parse(units.split(column.name)[1]) or self._shared or self._around
        else:
            stated = units.in_heading(column.name, label)
            stated = stated or units.parse(units.split(self.parameter)[1]) or self._around
        asked, named = (
            units.parse(self.options.units or ""),
            fold(f"{column.name} {self.parameter}"),
        )
        if self.options.units == "m" and headings.role(self.options.variable) != "rain":
            asked = None  # Beside a water level, metres are not meant for the rain.
        if not (stated or asked):
            self._refuse_publishers_units(column, named)
        if (
            self.dated.day is None
            and _DAILY_MEAN.search(named)
            and not (stated and stated.has_period)
        ):
            if asked is None:
                raise RecordError(
                    f"{label} is monthly, but its rain is called '{self.parameter or column.name}'"
                    ". Give --units mm/day if it is a daily mean, or --units mm if it is a total."
                )
            return asked
        return stated or asked or units.ASSUMED

    def of_variable(self, variable: str, column: Column) -> str:
        """The unit of the variable to forecast, or "". In a title it must stand by that name."""
        is_alone = "rain" not in dict(self.choice.columns)
        if self.choice.is_wide:
            headed = self._bracketed_unit(column)
        else:
            headed = self.in_heading(variable, column)
            if not headed and variable_name(column.name) != variable:
                headed = units.after_name(column.name)
        lines = [
            line
            for line in self.dated.table.title.split("\n")
            if headings.names(line, variable) or (is_alone and re.search(r"(?i)\bunits?\b", line))
        ]
        titled = [text for line in lines for text in units.in_label(line)]
        listed = [self._listed, units.split(self.parameter)[1]] if is_alone else []
        found = [self.fixed.get(variable), headed, *listed, *titled]
        return next(filter(None, found), "")

    def in_heading(self, variable: str, column: Column) -> str:
        if variable in headings.TEMPERATURES:
            return units.temperature_scale(column.name) or ("°C" if self.fixed else "")
        return units.split(column.name)[1]

    def without_unit(self, variable: str, column: Column) -> str:
        """The name of the station that a column of a wide table holds."""
        name, bracketed = units.split(column.name)
        has_unit = units.parse(bracketed) if variable == "rain" else self._bracketed_unit(column)
        return name if has_unit else column.name

    def _bracketed_unit(self, column: Column) -> str:
        """In a wide table, brackets hold a unit if it is a known one or the same in all."""
        bracketed = units.split(column.name)[1]
        is_shared = all(bracketed in other.name for _, other in self.choice.columns)
        return bracketed if is_shared or units.is_unit(bracketed) else ""

    @cached_property
    def _shared(self) -> Unit | None:
        return units.shared([column.name for _, column in self.choice.columns])

    @cached_property
    def _around(self) -> Unit | None:
        return in_title("\n".join([self.dated.table.title, *self.dated.footnotes]))

    @cached_property
    def _listed(self) -> str:
        listed = headings.first(self.dated.table, "units")
        if listed is None or not listed.distinct:
            return ""
        listed.refuse(
            ~listed.blank & (listed.map(fold, object) != fold(listed.distinct[0])),
            "differs from the unit above. Use one unit in each file.",
        )
        return listed.distinct[0]

    def _refuse_publishers_units(self, column: Column, named: str) -> None:
        """Where the publisher's own unit is not mm, that cannot be assumed."""
        table = self.dated.table
        is_ghcn = "prcp" in named.split() and any(
            GHCN_ID.fullmatch(label[0]) for label in headings.having(table, *headings.NAME_ROLES)
        )
        is_ecad = named == "rr" and table.get("SOUID") is not None
        if (is_ghcn or is_ecad) and all(map(_WHOLE_OR_TEXT.fullmatch, column.distinct)):
            held = "GHCN stations, whose PRCP" if is_ghcn else "ECA&D's columns, whose RR"
            raise RecordError(
                f"{table.label} has {held} comes in tenths of mm, and does not say "
                "whether it was converted. Give --units tenths-mm, --units mm or --units in."
            )
        if named in _ERA5_NAMES:
            raise RecordError(
                f"{table.label}: ERA5 gives '{column.name}' in metres, and its monthly means in "
                "metres a day. Say which it is here: --units m/day, --units m or --units mm."
            )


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
