"""Rainfall kept as one season a year, and in CPT's text files."""

from dataclasses import dataclass, field, replace

import numpy as np
import xarray as xr

from ombros import months
from ombros.errors import RecordError
from ombros.readers import headings, limits, units
from ombros.readers.cf import arrays
from ombros.readers.grids import cpt_text, periods, variables
from ombros.readers.options import ReadOptions
from ombros.readers.rainfall import credit
from ombros.readers.readings import Contents
from ombros.readers.seasons.tables import not_held
from ombros.readers.source import Source
from ombros.readers.tables.other_series import variable_name
from ombros.readers.tables.subject import other_than_rain
from ombros.records import dataset
from ombros.targets import Season

_UNDECLARED_FILL = 1e19


@dataclass
class Totals:
    """Collects the files and objects that the readers of monthly rainfall cannot take."""

    options: ReadOptions
    parts: list[xr.Dataset] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sources: list[dict[str, str]] = field(default_factory=list)

    def claim(self, source: Source) -> bool:
        """Read a file if it holds seasons or is CPT's text, and say whether it was."""
        if not source.is_netcdf and not cpt_text.is_cpt(source):
            return False
        with variables.opened(source) as contents:
            if source.is_netcdf and not _holds_seasons(contents[0], source.label):
                return False
            data, array = self._chosen(contents, source.label)
            unit = self._read(data, array, source.label)
        layout = "CF NetCDF" if source.is_netcdf else "IRI CPT"
        season = dataset.season_of(self.parts[-1])
        layout += (
            f", {season} of each year" if season else " grid" if array.ndim > 2 else " stations"
        )
        self.sources.append(credit(source, layout, unit, f"variable '{array.name}'"))
        return True

    def claim_object(self, given: object) -> bool:
        """The same for an xarray object."""
        if not isinstance(given, xr.Dataset | xr.DataArray):
            return False
        data, label = variables.as_dataset(given), "The xarray object"
        if claimed := _holds_seasons(data, label):
            self._read(*self._chosen([data], label), label)
        return claimed

    def _chosen(self, contents: list[xr.Dataset], label: str) -> tuple[xr.Dataset, xr.DataArray]:
        found = [(data, array) for data in contents for array in variables.measured(data)]
        wanted = variable_name(self.options.variable)
        if self.options.rain_column:
            chosen = [pair for pair in found if pair[1].name == self.options.rain_column]
        elif wanted == "rain":
            chosen = [pair for pair in found if variables.is_rain(pair[1])]
            if len(found) == 1 and not found[0][1].attrs:  # Only its name can speak against it.
                name = str(found[0][1].name)
                is_other = other_than_rain(name) or headings.role(name) == "other"
                chosen = [] if is_other else found
        else:
            chosen = [pair for pair in found if variable_name(str(pair[1].name)) == wanted]
            if len(found) == 1 and (self.options.wide or not variables.is_rain(found[0][1])):
                chosen = found
        if len(chosen) != 1:
            raise RecordError(
                f"{label}: which variable is the {'rainfall' if wanted == 'rain' else wanted}? "
                "Choose with --rain-column, or --variable for another quantity, from: "
                f"{', '.join(str(array.name) for _, array in found)}."
            )
        if periods.has_starts(*chosen[0]):
            raise _is_forecast(label)
        return chosen[0]

    def _read(self, data: xr.Dataset, array: xr.DataArray, label: str) -> str:
        """Add a variable's records to the parts, and give the unit that it had."""
        when = periods.observed(data, array, label)
        first, last = when.first.values, when.last.values
        if not _are_seasons(first, last):
            monthly = array.drop_vars(["Ti", "Tf"], errors="ignore").rename(self._name)
            # As in a table, a station file's own unit outranks --units.
            alone = monthly.ndim > 2
            return self._add(
                arrays.contents_of(monthly.to_dataset(), label, self._unnamed, alone=alone)
            )
        if not when.bounded:
            first, last = self._around(first, label)
        season = self._season(first, last, label)
        rows = np.flatnonzero((last % 12 == season.last) & (last - first + 1 == season.length))
        time = str(when.first.dims[0])
        array = array.drop_vars([n for n in array.coords if time in array[n].dims])
        array, last = array.isel({time: rows}).transpose(time, ...), last[rows]
        if len(set(last)) < len(last):
            twice = months.label(last[np.bincount(last)[last].argmax()])
            raise RecordError(f"{label} holds the season that ends in {twice} twice. Remove one.")
        limits.check(label, int(np.ptp(last)) // 12, limits.MOST_YEARS, "years from first to last")
        values, stated = array.values.astype(float), str(array.attrs.get("units", ""))
        # Each total goes under its last month, on the axis of months that the records have.
        axis = np.arange(last.min() - 1, last.max() + 1)
        spread = np.full((len(axis), *values.shape[1:]), np.nan)
        spread[last - axis[0]] = np.where(abs(values) > _UNDECLARED_FILL, np.nan, values)
        described = {"units": "mm" if self._name == "rain" else stated}
        seasons = data.drop_dims(time).assign({self._name: (array.dims, spread, described)})
        seasons = seasons.assign_coords({time: months.to_dates(axis)})
        seasons = seasons.assign_attrs(ombros_season=str(season))
        contents = arrays.contents_of(seasons, label, replace(self._unnamed, units=None))
        for rain in contents.rain:  # Labels are often wrong here, so --units outranks them.
            unit = self.options.units or stated.removesuffix("/season")
            where = "--units" if self.options.units else label
            rain.unit = units.require(unit, where) if unit else units.ASSUMED
            contents.units = rain.units = rain.unit.name
        return self._add(contents)

    @property
    def _name(self) -> str:
        return variable_name(self.options.variable)

    @property
    def _unnamed(self) -> ReadOptions:
        """The options, once the variable has been chosen."""
        return replace(self.options, rain_column=None)

    def _add(self, contents: Contents) -> str:
        self.parts.append(arrays.records_of(contents, self.options, self.notes))
        return contents.units

    def _around(self, stamps: np.ndarray, label: str) -> tuple[np.ndarray, np.ndarray]:
        """The first and last month of steps that have only a date. ``--season`` must say them."""
        season = Season.parse(self.options.season) if self.options.season else None
        if season and len(set(stamps % 12)) == 1:
            into = (stamps - season.first) % 12
            if into[0] < season.length:
                return stamps - into, stamps - into + season.length - 1
        dated = ", ".join(months.NAMES[month] for month in sorted(set(stamps % 12)))
        raise RecordError(
            f"{label} holds seasons or years, dated {dated}, but not which months each covers. "
            "Keep one a year and name its months with --season, or use monthly data."
        )

    def _season(self, first: np.ndarray, last: np.ndarray, label: str) -> Season:
        held = sorted(set(zip((first % 12).tolist(), (last - first + 1).tolist(), strict=True)))
        if max(length for _, length in held) > 12:
            raise RecordError(f"{label} holds periods of over a year. Export seasons or months.")
        seasons = {str(Season(*pair)): Season(*pair) for pair in held}
        if self.options.season in seasons or (len(seasons) == 1 and not self.options.season):
            return seasons[self.options.season or next(iter(seasons))]
        raise not_held(label, list(seasons), self.options.season)


def _holds_seasons(data: xr.Dataset, label: str) -> bool:
    found = [] if "ombros_sources" in data.attrs else variables.measured(data)
    if found and periods.has_starts(data, found[0]) and found[0].ndim > 2:
        raise _is_forecast(label)
    try:
        when = periods.observed(data, found[0], label) if found else None
    except RecordError:
        return False  # The reader of monthly rainfall says what is wrong.
    return (
        when is not None
        and when.first.ndim == 1
        and _are_seasons(when.first.values, when.last.values)
    )


def _are_seasons(first: np.ndarray, last: np.ndarray) -> bool:
    one_month_a_year = len(set(first)) == len(first) > 1 and len(set(first % 12)) == 1
    return bool((last > first).all()) or one_month_a_year


def _is_forecast(label: str) -> RecordError:
    return RecordError(
        f"{label} holds a model's forecasts, not observed rain. Give it to --known-ahead."
    )
