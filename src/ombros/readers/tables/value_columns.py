"""Which columns of a table hold the variable that is looked for, and the rain beside it.

A series needs evidence: an option, a format, a heading or a label. A doubt is asked about.
"""

from dataclasses import dataclass

from ombros.errors import RecordError
from ombros.readers import headings, units
from ombros.readers.options import ReadOptions
from ombros.readers.tables import subject
from ombros.readers.tables.other_series import variable_name
from ombros.readers.tables.table import Column, NotATableError, Table, fold, option

_MEANS = ("mean", "average", "avg")  # As tools name the mean of a grid over an area.


@dataclass(frozen=True)
class Choice:
    """Each chosen column with its variable. In a wide table, each column is a station."""

    columns: list[tuple[str, Column]]
    is_stated: bool
    is_wide: bool = False


@dataclass(frozen=True)
class Chooser:
    """Chooses among a table's columns, once those of the time are set aside.

    ``holds`` is the variable of the cells without a heading, if a format or a parameter gives it.
    """

    table: Table
    options: ReadOptions
    holds: str = ""

    @property
    def wanted(self) -> str:
        return variable_name(self.options.variable)

    def across(self) -> Choice:
        """The cells of a table whose time ran across the page."""
        variable, is_stated = self._unheaded(self.wanted, "--wide")
        return Choice([(variable, self.table.columns[-1])], is_stated)

    def long(self) -> Choice | None:
        """The columns of a long table, or None if no heading makes it one."""
        if (given := self._given("value")) is not None:
            variable, _ = self._unheaded(self.wanted, self._option_for(given))
            rain = None if variable == "rain" else self._rain()
            beside = [("rain", rain)] if rain and rain is not given else []
            return Choice([(variable, given), *beside], True)
        found = {self.wanted: self._named(), "rain": self._rain()}
        columns = [(variable, column) for variable, column in found.items() if column]
        asked = {*map(variable_name, self.options.inputs)} - {"rain"}
        names = {variable_name(column.name) for column in self.table.columns}
        if columns or (self.wanted == "temp" and {"tmax", "tmin"} <= names):
            return Choice(columns, True)
        if (weak := self._weakly_headed()) is not None:
            variable, is_stated = self._unheaded(self.wanted, self._option_for(weak))
            return Choice([(variable, weak)], is_stated)
        return Choice([], True) if asked & names else None

    def wide(self, *, is_long: bool) -> Choice:
        """A column for each station. ``is_long`` says that a column names the stations instead."""
        table, is_asked = self.table, self.options.wide
        variable, is_stated = self._unheaded(self.wanted if is_asked else "rain", "--wide")
        named = [c for c in table.columns if c.name and (is_asked or not headings.role_of(c))]
        columns = [column for column in named if column.has_numbers or column.blank.all()]
        # A code that never changes belongs to the one station of a long table.
        is_long |= any(
            headings.is_code(c.name) and len(c.distinct) == 1 < len(table) for c in named
        )
        is_long |= bool(headings.having(table, *headings.QUANTITIES))
        possible = [c for c in columns if variable != "rain" or not _has_foreign_unit(c)]
        if columns and len(possible) == len(columns) and (is_asked or not is_long):
            _refuse_unnamed(table)
            return Choice([(variable, column) for column in columns], is_stated, is_wide=True)
        raise self._lacking(possible if self.wanted == "rain" else columns)

    def _given(self, role: str) -> Column | None:
        return next((column for column in self.table.columns if column.given == role), None)

    def _rain(self) -> Column | None:
        """The column that an option or a format names, or whose heading says rain."""
        table, asked = self.table, self.options.rain_column
        found = [column] if (column := self._given("rain")) else []
        if asked and not found:
            if (column := table.get(asked)) is None:
                raise NotATableError(
                    f"{table.label} has no column '{asked}' for --rain-column. "
                    f"It has: {table.headings}."
                )
            found = [column]
        if not found:
            headed = headings.having(table, "rain")
            headed = [c for c in headed if not units.is_foreign(units.split(c.name)[1])]
            found = [column for column in headed if column.has_numbers] or headed
        if len(found) > 1:
            raise self._doubt(found, "rain")
        if found and not self.holds and not self._insists:
            is_headed = headings.role(found[0].name) == "rain"
            about = (
                subject.statistic_of_rain(table) if is_headed else subject.of_cells(table, "rain")
            )
            self._refuse_other(about, "rain", self._option_for(found[0], "rain"))
        return found[0] if found else None

    def _named(self) -> Column | None:
        """The column whose heading names the variable, if that is not the rain."""
        if self.wanted == "rain":
            return None
        columns = [column for column in self.table.columns if column.given != "unused"]
        for column in columns:
            if self.wanted in (column.given, variable_name(column.name)):
                return column
        measuring = _measuring(self.table, "", *headings.QUANTITIES)
        names = headings.naming([column.name for column in measuring], self.wanted)
        found = [column for column in measuring if column.name in names and column.has_numbers]
        if len(found) > 1 and self.wanted != "temp":
            raise self._doubt(found, self.wanted)
        return found[0] if found and self.wanted != "temp" else None

    def _weakly_headed(self) -> Column | None:
        """A column such as ``value`` or ``p``, unless another could be the variable."""
        table, wanted = self.table, self.holds or self.wanted
        weak = [
            c
            for c in _measuring(table, "value", "depth")
            if wanted != "rain" or not _has_foreign_unit(c)
        ]
        if not weak and not headings.having(table, ""):
            weak = _measuring(table, "total")
        if not weak or (self.holds and len(weak) == 1):
            return weak[0] if weak else None
        # A flow or a level is never constant, as the codes beside it are. A desert's rain may be.
        unknown = [c for c in _measuring(table, "") if wanted == "rain" or len(c.distinct) > 1]
        if rivals := [*weak[1:], *(column for column in unknown if column.has_numbers)]:
            raise self._doubt([weak[0], *rivals], wanted)
        others = headings.having(table, *headings.QUANTITIES)
        if others and (wanted != "rain" or not units.in_heading(weak[0].name, table.label)):
            raise RecordError(
                f"{table.label}: nothing says that '{weak[0].name}' is {headings.spoken(wanted)}, "
                f"and it stands beside '{others[0].name}'. The table has: {table.headings}. "
                f"If it is, give {self._option_for(weak[0])}."
            )
        return weak[0]

    def _unheaded(self, default: str, remedy: str) -> tuple[str, bool]:
        """The variable of cells whose heading does not say, and whether anything does."""
        if self.holds or self._insists:
            return self.holds or default, True
        about = subject.of_cells(self.table, self.wanted)
        self._refuse_other(about, self.wanted, remedy)
        return (about.variable, True) if about else (default, False)

    @property
    def _insists(self) -> bool:
        """An option outranks a label, but not where it also serves other files or sheets."""
        options, table = self.options, self.table
        is_alone = not options.files or list(map(str, options.files)) == [table.label]
        if table.sheet:
            is_alone = bool(options.sheet)
        return is_alone and bool(options.rain_column or options.columns or options.wide)

    def _refuse_other(self, about: subject.Subject | None, wanted: str, remedy: str) -> None:
        if about is None or about.variable:
            return
        table, what = self.table, "totals of rain" if wanted == "rain" else wanted
        alone = f"{option('--sheet', table.sheet)} and" if table.sheet else "the file alone, with"
        raise NotATableError(
            f"{table.label} holds {about.words}, by its {about.where}, and not {what}. To forecast "
            f"something else, give --variable. If that {about.where} misleads, give "
            f"{alone} {remedy}."
        )

    def _option_for(self, column: Column, variable: str = "") -> str:
        """The option that takes a column as the variable."""
        is_rain = (variable or self.wanted) == "rain"
        is_unique = self.table.get(column.name) is column and not any(
            other.name == column.name and other is not column for other in self.table.columns
        )
        if is_rain and is_unique:
            return option("--rain-column", column.name)
        by_heading = is_unique and "," not in column.name and not column.name.isdecimal()
        role = "rain" if is_rain else "value"
        return option("--columns", f"{role}={column.name if by_heading else column.position}")

    def _doubt(self, found: list[Column], variable: str) -> RecordError:
        return RecordError(
            f"{self.table.label}: both '{found[0].name}' and '{found[1].name}' could be the "
            f"{headings.spoken(variable)}. The table has: {self.table.headings}. Choose one, as "
            f"in {self._option_for(_likeliest(found), variable)}, or give --wide if each is a "
            "station."
        )

    def _lacking(self, possible: list[Column]) -> RecordError:
        table, is_rain = self.table, self.wanted == "rain"
        unknown = [column for column in possible if not headings.is_code(column.name)]
        offered = unknown or [c for c in _measuring(table, "other") if fold(c.name) in _MEANS]
        example = "--rain-column HEADING" if is_rain else "--columns value=HEADING"
        # Where every column is known to be something else, other files may still hold it.
        return (RecordError if unknown else NotATableError)(
            f"{table.label} has no {headings.spoken(self.wanted)} column; beside the date it has: "
            f"{table.headings}. Name it, as in "
            f"{self._option_for(_likeliest(offered)) if offered else example}, or give --wide if "
            "each is a station. To forecast something else, give --variable."
        )


def _likeliest(columns: list[Column]) -> Column:
    """The column to show in an example: the first whose values vary."""
    return next((column for column in columns if len(column.distinct) > 1), columns[0])


def _measuring(table: Table, *roles: str) -> list[Column]:
    columns = headings.having(table, *roles)
    return [c for c in columns if fold(c.name) and not headings.is_bookkeeping(c.name)]


def _has_foreign_unit(column: Column) -> bool:
    return units.is_foreign(units.after_name(column.name))


def _refuse_unnamed(table: Table) -> None:
    """Values under no heading show that the row taken for the header names something else."""
    column = table.columns[0]
    if not column.name and column.has_numbers and any("." in text for text in column.distinct):
        raise RecordError(
            f"{table.label}, line {column.lines[0]}: the column that starts with {column[0]!r} "
            f"has no heading, unlike {table.headings}. Name it, or say what the columns hold by "
            f"number, as in --columns date=1,value={column.position}."
        )
