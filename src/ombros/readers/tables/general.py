"""The general reader: a long table, a column per station, or time across the page."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ombros.readers import headings, units
from ombros.readers.options import ReadOptions
from ombros.readers.readings import Contents, Readings
from ombros.readers.seasons.tables import dated_by_season, file_under
from ombros.readers.tables import numbers, places, rain_columns, stated_unit, subject
from ombros.readers.tables.other_series import other_series, values_of, variable_name
from ombros.readers.tables.station_column import Stations, stations_of
from ombros.readers.tables.table import Column, Table, fold, station_name
from ombros.readers.tables.timeline import Timeline, timeline
from ombros.records.dataset import Flag
from ombros.targets import Season


def read_table(
    table: Table, options: ReadOptions, *, format: str = "", unit: str | None = None
) -> Contents:
    """Read a table whose header is known.

    Parameters
    ----------
    format, unit
        An agency's format gives its name, which is evidence of rain, and may fix the unit.
    """
    notes: list[str] = []
    wanted, count = variable_name(options.variable), len(table)
    table, rows, parameter = subject.parameter_rows(table, wanted, options.rain_column)
    if parameter:
        is_rain = wanted == "rain" or variable_name(parameter) != wanted
        table = subject.as_parameter(table, parameter, "rain" if is_rain else "weather")
        if len(table) < count:
            notes.append(f"{table.label}: read only the {len(table):,} rows of {parameter}.")
        if fold(parameter) == fold(options.rain_column or ""):
            options = replace(options, rain_column=None)
    table, located = places.split_rows(table)
    seasonal = dated_by_season(table, options)
    dated = timeline(seasonal or table, options, notes)
    dated = replace(dated, rows=rows[len(rows) - len(table) :][dated.rows])
    reader = _Reader(dated, options, notes, bool(format), unit, parameter)
    layout, taken, readings = reader.read()
    if seasonal:
        file_under(Season.parse(str(options.season)), readings)
    stations = reader.stations
    if located.empty:
        located = places.in_table(dated.table, readings[0].names, stations.index, options.decimal)
    rain = [part.units for part in readings if part.variable == "rain"]
    said = [
        f"sheet '{table.sheet}'" * bool(table.sheet),
        taken,
        f"rows of {parameter}" * bool(parameter),
    ]
    return Contents(
        format or f"{readings[0].timing.period} table, {layout}",
        ", ".join(dict.fromkeys(rain)),
        readings,
        stations.place if located.empty else located,
        list(dict.fromkeys(notes)),
        ", ".join(filter(None, said)),
        stations.codes,
        stations.named,
    )


class _Reader:
    def __init__(
        self,
        dated: Timeline,
        options: ReadOptions,
        notes: list[str],
        is_agency: bool,
        fixed_unit: str | None,
        parameter: str,
    ) -> None:
        self.dated, self.table, self.options, self.notes = dated, dated.table, options, notes
        self.is_agency, self.parameter = is_agency, parameter
        self.fixed_unit = units.require(fixed_unit, self.table.label) if fixed_unit else None
        self.wanted = variable_name(options.variable)
        self.stations = Stations([], np.zeros(len(self.table), np.intp))
        if dated.across or not options.wide:
            self.stations = stations_of(dated)
        self.checked = headings.first(self.table, "checked")
        self.timing = dated.covered(self.stations.index)

    def read(self) -> tuple[str, str, list[Readings]]:
        """The name of the layout, what was taken, and the readings."""
        by = "" if self.stations.column is None else f"stations from '{self.stations.column.name}'"
        if self.dated.across:
            return f"a column per {self.dated.across}", by, [self._across()]
        if not self.options.wide:
            asked = {self.wanted, *map(variable_name, self.options.inputs)} - {"rain"}
            has_asked = any(variable_name(column.name) in asked for column in self.table.columns)
            rain = self._rain_column(has_asked)
            if rain is not None or has_asked:
                readings = self._long(rain)
                taken = f"column '{rain.name if rain else self.wanted}'"
                return "long", ", ".join(filter(None, (taken, by))), readings
        readings = self._by_station()
        names = [f"'{part.names[0]}'" for part in readings]
        listed = ", ".join(names) if len(names) <= 3 else f"{names[0]} to {names[-1]}"
        return "a column per station", f"column{'s' * (len(names) > 1)} {listed}", readings

    def _rain_column(self, has_asked: bool) -> Column | None:
        asked = None if self.is_agency else self.options.rain_column
        rain = rain_columns.rain_column(self.table, asked)
        if rain is None and not (has_asked and self.wanted != "rain"):
            rain = rain_columns.weakly_headed(self.table)
        if rain is not None:
            self._refuse_other_subject(headed_rain=headings.role(rain.name) == "rain")
        return rain

    def _refuse_other_subject(self, *, headed_rain: bool) -> None:
        """An option outranks a title, but not where it also serves other files or sheets."""
        options, table = self.options, self.table
        is_alone = (
            bool(options.sheet) if table.sheet else list(map(str, options.files)) == [table.label]
        )
        insists = is_alone and (options.rain_column or options.columns or options.wide)
        if not (self.is_agency or insists):
            rain_columns.refuse_other_subject(table, headed_rain=headed_rain)

    def _long(self, rain: Column | None) -> list[Readings]:
        names, used = self.stations.names, (rain, self.stations.column)
        rest = tuple(c for c in self.table.columns if not any(c is taken for taken in used))
        series = other_series(replace(self.table, columns=rest), self.options, self.notes)
        others = [self._readings(*found, names) for found in series]
        if rain is None:
            return others
        unknown = [part.variable for part in others if not headings.role(part.variable)]
        if (
            unknown
            and self.stations.column is None
            and not (self.is_agency or rain.given or self.options.rain_column)
        ):
            self.notes.append(
                f"{self.table.label}: '{rain.name}' is read as the rainfall, and "
                f"{', '.join(unknown[:8])} as other series. If each is a station, give --wide."
            )
        return [self._rain(rain, self._mark([rain]), self._unit_of(rain), names), *others]

    def _across(self) -> Readings:
        cells = self.table.columns[-1]
        if self._is_of_wanted():
            return self._other(cells, self.stations.names)
        self._refuse_other_subject(headed_rain=False)
        mark, unit = self._mark([cells]), self._unit_of(cells)
        rain = self._rain(cells, mark, unit, self.stations.names)
        totals = headings.having(self.table, "total", "rain")
        # Beside a column for the year, "sum" may be the summer.
        total = min(totals, key=lambda column: fold(column.name) == "sum", default=None)
        if (
            total
            and total is not cells
            and not unit.per_day
            and self.dated.across in ("month", "day")
        ):
            self._check_total(total, cells, rain, unit)
        return rain

    def _check_total(self, total: Column, cells: Column, rain: Readings, unit: units.Unit) -> None:
        options = replace(self.options, decimal=self._mark([cells]))
        stated, values = (unit.to_mm(numbers.measured(c, options), 1) for c in (total, cells))
        summed = np.bincount(rain.rows, values)[rain.rows]
        differs = (stated >= 0) & (abs(stated - summed) > 1 + 0.005 * summed)
        if differs.any():
            self.notes.append(
                f"{total.where(int(differs.argmax()))}: the total is not the sum of its row "
                f"({len(set(rain.rows[differs]))} such rows). It is not used; check the row."
            )

    def _is_of_wanted(self) -> bool:
        """Whether cells that have no heading of their own hold the series to forecast."""
        if self.wanted == "rain" or self.is_agency:
            return False
        found = subject.objection(self.table, headed_rain=False)
        named = {variable_name(self.parameter), variable_name(found[0] if found else "")}
        return self.options.wide or self.wanted in named

    def _by_station(self) -> list[Readings]:
        table, is_other = self.table, self._is_of_wanted()
        if not is_other:
            self._refuse_other_subject(headed_rain=False)
        columns = rain_columns.station_columns(
            table,
            wide=self.options.wide,
            is_long=self.stations.column is not None,
            wanted=self.wanted,
        )
        kept = {column.name for column in columns}
        if skipped := [c.name or "one without a name" for c in table.columns if c.name not in kept]:
            self.notes.append(f"{table.label}: these are not stations: {', '.join(skipped)}.")
        self.stations = Stations([], self.stations.index)
        mark, shared = self._mark(columns), units.shared([column.name for column in columns])
        readings = []
        for column in columns:
            name, bracketed = units.split(column.name)
            if is_other:
                readings.append(self._other(column, [station_name(name)]))
                continue
            own = units.parse(bracketed)
            names = [station_name(name if own else column.name)]
            readings.append(self._rain(column, mark, self._unit(column, own or shared), names))
        return readings

    def _other(self, column: Column, names: list[str]) -> Readings:
        """Cells of the series to forecast."""
        values = values_of(column, self.wanted, self.table.separator, self.options, self.notes)
        unit = units.split(column.name)[1] or units.split(self.table.title)[1]
        return self._readings(self.wanted, unit, column, values, names)

    def _mark(self, columns: list[Column]) -> str | None:
        return numbers.decimal_mark(columns, self.table.separator, self.options.decimal)

    def _unit_of(self, rain: Column) -> units.Unit:
        return self.fixed_unit or self._unit(rain, units.in_heading(rain.name, self.table.label))

    def _unit(self, column: Column, in_heading: units.Unit | None) -> units.Unit:
        return self.fixed_unit or stated_unit.unit_of(
            column,
            in_heading,
            self._stated,
            self.dated,
            self.options.units,
            self.notes,
            self.parameter,
        )

    @cached_property
    def _stated(self) -> stated_unit.Stated:
        return stated_unit.Stated.of(self.dated)

    def _rain(
        self, column: Column, mark: str | None, unit: units.Unit, names: list[str]
    ) -> Readings:
        read = numbers.parse(column, mark, self.options.missing)
        numbers.refuse_text(column, read.text)
        rain = self._readings("rain", unit.name, column, read.values, names)
        rain.unit = unit
        if read.trace.any():
            rain.flags = read.trace * np.uint8(Flag.TRACE)
        if (checked := self.checked) is not None:
            rain.priority = checked.map("2".__eq__, np.int8)  # Brazil's ANA: 1 is raw, 2 checked.
            if np.ptp(rain.priority):
                self.notes.append(
                    f"{column.label}: where a day has both, the checked value is used."
                )
        return rain

    def _readings(
        self, variable: str, unit: str, column: Column, values: np.ndarray, names: list[str]
    ) -> Readings:
        station, rows = self.stations.index, self.dated.rows
        codes = numbers.numeric_codes(self.options.missing)
        return Readings(
            column.label,
            variable,
            unit,
            names,
            station,
            self.timing,
            values,
            column,
            None,
            codes,
            rows=rows,
        )
