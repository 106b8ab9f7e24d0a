"""The general reader: a long table, a column per station, or a row per year."""

from dataclasses import dataclass, replace

import numpy as np

from ombros import months
from ombros.errors import RecordError
from ombros.records import headings, numbers, places, rainfall, units
from ombros.records.header import is_number
from ombros.records.other_series import other_series, variable_name
from ombros.records.readings import Contents, Readings
from ombros.records.table import Column, NotATableError, Table, fold, station_name
from ombros.records.timeline import Timeline, timeline
from ombros.settings import Settings


def stations_of(table: Table) -> tuple[list[str], np.ndarray]:
    """The distinct station names, and each row's place among them."""
    column = _station_column(table)
    if column is None:
        return [station_name(table.name)], np.zeros(len(table), np.intp)
    column = column.filled_down()
    column.refuse(column.blank, "should name a station. Fill it in.")
    names = sorted({station_name(text) for text in column.distinct})
    position = {name: index for index, name in enumerate(names)}
    return names, column.map(lambda text: position[station_name(text)], np.intp)


def _station_column(table: Table) -> Column | None:
    for column in headings.having(table, *headings.NAME_ROLES):
        # An "id" that differs in every row numbers the rows.
        if headings.role(column.name) != "id" or len(column.distinct) < len(table):
            return column
    return None


def read_table(
    table: Table, settings: Settings, *, format: str = "", unit: str | None = None
) -> Contents:
    """Read a table whose header is known. An agency's format may fix the name and the unit."""
    notes: list[str] = []
    table = _rain_rows(table, settings, notes)
    reader = _Reader(timeline(table, settings, notes), settings, notes, unit)
    layout, readings = reader.read()
    step = "monthly" if reader.dated.day is None else "daily"
    return Contents(
        format or f"{step} table, {layout}",
        ", ".join(dict.fromkeys(reader.units_read)),
        readings,
        places.in_table(reader.dated.table, readings[0].names, readings[0].station),
        list(dict.fromkeys(notes)),
    )


def _rain_rows(table: Table, settings: Settings, notes: list[str]) -> Table:
    """Where a column says what each row measures, only the rainfall rows."""
    element = headings.first(table, "element")
    if element is None:
        return table
    chosen = [
        text
        for text in element.distinct
        if (
            fold(text) == fold(settings.rain_column)
            if settings.rain_column
            else headings.role(text) == "rain"
        )
    ]
    if len(chosen) != 1:
        raise RecordError(
            f"{table.label}: which '{element.name}' is the rainfall? "
            f"Choose with --rain-column from: {', '.join(element.distinct[:12])}."
        )
    if len(element.distinct) > 1:
        notes.append(f"{table.label}: read only the rows whose '{element.name}' is {chosen[0]}.")
    rows = table.take(element.map(chosen[0].__eq__, bool))
    columns = [
        replace(c, name=chosen[0]) if headings.role(c.name) == "value" else c for c in rows.columns
    ]
    return replace(rows, columns=tuple(columns), title=f"{table.title} {chosen[0]}")


@dataclass
class _Reader:
    dated: Timeline
    settings: Settings
    notes: list[str]
    fixed_unit: str | None

    def __post_init__(self) -> None:
        self.table = self.dated.table
        self.units_read: list[str] = []
        self.wanted = variable_name(self.settings.variable)

    def read(self) -> tuple[str, list[Readings]]:
        if self.dated.by_month:
            return "a row per year", self._by_month()
        rain = None if self.settings.wide else self._rain_column()
        asked = any(variable_name(c.name) == self.wanted != "rain" for c in self.table.columns)
        if rain is None and (self.settings.wide or not asked):
            return "a column per station", self._by_station()
        names, station = stations_of(self.table)
        readings = (
            []
            if rain is None
            else [self._rain(rain, self._mark([rain]), names, station, self.dated.month)]
        )
        readings += other_series(self.dated, rain, names, station, self.settings, self.notes)
        unknown = [part.variable for part in readings if not headings.role(part.variable)]
        if rain is not None and unknown and _station_column(self.table) is None:
            self.notes.append(
                f"{self.table.label}: '{rain.name}' is read as the rainfall, and "
                f"{', '.join(unknown[:8])} as other series. If each is a station, give --wide."
            )
        return "long", readings

    def _rain_column(self) -> Column | None:
        if self.settings.rain_column:
            return self.table[self.settings.rain_column]
        found = headings.having(self.table, "rain")
        if not found and self.wanted == "rain":
            found = headings.having(self.table, "value", "month")
            if not found and not headings.having(self.table, ""):
                found = headings.having(self.table, "total")
        if len(found) > 1:
            raise RecordError(
                f"{self.table.label}: both '{found[0].name}' and '{found[1].name}' could be the "
                "rainfall. Choose one with --rain-column, or give --wide if each is a station."
            )
        return found[0] if found else None

    def _by_station(self) -> list[Readings]:
        self._refuse_other_subject()
        columns = [c for c in self.table.columns if c.name]
        if not self.settings.wide:
            columns = [c for c in columns if not headings.role(c.name)]
        # A column of station names, or of other weather, means a long table that lacks its rain.
        measured = headings.having(self.table, "temp", "tmax", "tmin", "weather")
        if not columns or (not self.settings.wide and (_station_column(self.table) or measured)):
            what = (
                "rainfall column" if self.wanted == "rain" else f"column '{self.settings.variable}'"
            )
            raise RecordError(
                f"{self.table.label} has no {what}; beside the date it has: {self.table.headings}. "
                "Call it 'rain', name it with --rain-column, or give --wide if each is a station."
            )
        columns = [c for c in columns if not c.distinct or any(map(is_number, c.distinct))]
        if skipped := [
            c.name for c in self.table.columns if not any(c is kept for kept in columns)
        ]:
            self.notes.append(f"{self.table.label}: these are not stations: {', '.join(skipped)}.")
        if not columns:
            raise RecordError(f"{self.table.label} has no rainfall column: it holds no numbers.")
        mark = self._mark(columns)
        only = np.zeros(len(self.table), np.intp)
        bare = [
            units.split(c.name)[0] if units.parse(units.split(c.name)[1]) else c.name
            for c in columns
        ]
        return [
            self._rain(column, mark, [station_name(name)], only, self.dated.month)
            for column, name in zip(columns, bare, strict=True)
        ]

    def _by_month(self) -> list[Readings]:
        self._refuse_other_subject()
        table = self.table
        if _station_column(table) is None:
            # The first column of words, whatever its heading, tells the stations apart.
            texts = [
                c for c in headings.having(table, "") if c.distinct and not is_number(c.distinct[0])
            ]
            if texts and not texts[0].blank.any():
                table = replace(table, columns=(replace(texts[0], name="station"),))
        names, station = stations_of(table)
        mark = self._mark(list(self.dated.by_month.values()))
        readings = [
            self._rain(column, mark, names, station, self.dated.month + offset)
            for offset, column in self.dated.by_month.items()
        ]
        total = headings.first(self.table, "total")
        if total is not None and not self._unit(total).per_day:
            stated = self._unit(total).to_mm(numbers.parse(total, mark or "point").values, 1)
            summed = sum(part.values for part in readings)
            differs = np.flatnonzero((stated >= 0) & (abs(stated - summed) > 1 + 0.005 * summed))
            if differs.size:
                self.notes.append(
                    f"{total.where(differs[0])}: the total is not the sum of the months "
                    f"({differs.size} such rows). The months are used; check them."
                )
        return readings

    def _refuse_other_subject(self) -> None:
        """Where no heading says "rain", believe a title or sheet name that says something else."""
        said = [self.table.title, self.table.name if ", sheet '" in self.table.label else ""]
        roles = {headings.role(word) for word in fold(" ".join(said)).split() if len(word) > 3}
        if roles & {"temp", "tmax", "tmin"} and "rain" not in roles and not self.settings.wide:
            raise NotATableError(
                f"{self.table.label} holds temperature, by its title, and not rain."
            )

    def _mark(self, columns: list[Column]) -> str | None:
        return numbers.decimal_mark(columns, self.table.separator, self.settings.decimal)

    def _unit(self, column: Column) -> units.Unit:
        label = self.table.label
        if self.fixed_unit:
            return units.require(self.fixed_unit, label)
        stated = (
            units.in_heading(column.name, label)
            if headings.role(column.name) or "(" in column.name or "[" in column.name
            else None
        )
        if (listed := headings.first(self.table, "units")) is not None and listed.distinct:
            listed.refuse(
                ~listed.blank & (listed.map(fold, object) != fold(listed.distinct[0])),
                "differs from the unit above. Use one unit in each file.",
            )
            stated = units.require(listed.distinct[0], label)
        stated = stated or units.in_title(self.table.title)
        given = units.require(self.settings.units, "--units") if self.settings.units else None
        if stated and given and replace(stated, name="") != replace(given, name=""):
            self.notes.append(f"{label} states its unit, {stated.name}, so --units is not used.")
        return stated or given or units.Unit("mm (assumed)")

    def _rain(
        self,
        column: Column,
        mark: str | None,
        names: list[str],
        station: np.ndarray,
        month: np.ndarray,
    ) -> Readings:
        unit, day = self._unit(column), self.dated.day
        self.units_read.append(unit.name)
        share = 1 / (len(self.dated.by_month) or 1)
        read = rainfall.amounts(column, mark, self.settings, self.notes, share)
        days = months.days_in(month) if day is None else None
        values, flags = rainfall.millimetres(column, read, unit, days)
        return Readings(
            column.label,
            "rain",
            "mm",
            names,
            station,
            month,
            day,
            values,
            flags,
            column.lines,
            self.dated.rows,
        )
