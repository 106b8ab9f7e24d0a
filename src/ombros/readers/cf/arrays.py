"""The contents of xarray objects, which is also how NetCDF files arrive."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import xarray as xr

from ombros.errors import RecordError
from ombros.readers import headings, units
from ombros.readers.assembly import assemble
from ombros.readers.cf import rain_unit
from ombros.readers.cf.cells import find_cells
from ombros.readers.cf.field import Field
from ombros.readers.cf.steps import as_closing, time_of, time_steps
from ombros.readers.options import ReadOptions
from ombros.readers.readings import Contents, Readings
from ombros.readers.tables import numbers, subject
from ombros.readers.tables.other_series import input_names, own_name, variable_name
from ombros.readers.tables.table import NotATableError, option
from ombros.records import dataset


def records_of(contents: Contents, options: ReadOptions, notes: list[str]) -> xr.Dataset:
    """The records in one object alone."""
    notes += contents.notes
    return assemble([contents], options, notes)


def combine(parts: list[xr.Dataset]) -> xr.Dataset:
    """Several sets of records as one network."""
    if len(parts) == 1:
        return parts[0]
    marked = [dataset.with_listed(part, sources=[]) for part in parts]
    contents = [contents_of(part, f"input {n}", ReadOptions()) for n, part in enumerate(marked, 1)]
    return assemble(contents, ReadOptions(), []).assign_attrs(parts[0].attrs)


def contents_of(
    given: xr.Dataset | xr.DataArray,
    label: str,
    options: ReadOptions,
    *,
    alone: bool = True,
    damaged: Callable[[], RecordError] | None = None,
) -> Contents:
    """Any CF-like object. Records that `read` made keep what they carry.

    Parameters
    ----------
    alone
        Whether no table is read beside it, so that ``--units`` must be meant for it.
    damaged
        Makes the error for a file that cannot be read to its end.
    """
    data = given if isinstance(given, xr.Dataset) else given.to_dataset(name=given.name or "rain")
    if {"format_version", "ombros_sources"} <= set(data.attrs):
        raise RecordError(f"{label} holds a run's results. Open its folder with ombros report.")
    data, is_own = _with_station_axis(data), "ombros_sources" in data.attrs
    notes: list[str] = []
    chosen = {n: n for n in _own_series(data)} if is_own else variables(data, label, options)
    lead = next(iter(chosen.values()))
    data = _with_time_axis(data, lead)
    steps = time_steps(data, lead, label, notes)
    if rain_unit.is_era5(data[lead]):
        steps = as_closing(steps)
    cells = find_cells(data, lead, steps.dimension, label, options.encoding)
    chosen = _kept(chosen, data, label, options, notes, is_grid=bool(cells.attrs) and not is_own)
    fail = damaged or (lambda: RecordError(f"{label} cannot be read from its file."))
    fields = {n: Field(data[found], steps, cells.dims, label, fail) for n, found in chosen.items()}
    if len(cells.dims) == 2:
        codes = (*numbers.MISSING_CODES, *numbers.numeric_codes(options.missing))
        cells.table = cells.table[next(iter(fields.values())).ever_known(codes)[cells.position]]
    if cells.table.empty:
        raise NotATableError(f"{label}: '{lead}' holds no values.")
    names, station = list(cells.table.index), np.arange(len(cells.table))[:, None]
    timing = replace(steps.timing, season=dataset.season_of(data))
    readings = [
        Readings(
            label, name, str(field.array.attrs.get("units", "")), names, station, timing,
            field.at(cells.position), field,
        )
        for name, field in fields.items()
    ]  # fmt: skip
    places = cells.table.drop(columns="position")
    contents = Contents("CF NetCDF", "", readings, places, notes, f"variable '{lead}'")
    for rain in contents.rain:
        asked = None if is_own else options.units
        rain.unit = rain_unit.unit_of(data, lead, steps, label, asked, notes, alone=alone)
        contents.units = rain.units = rain.unit.name
        if is_own and "flags" in data and data["flags"].values.any():
            rain.flags = data["flags"].transpose(*dataset.DIMS).values[cells.position]
    return replace(
        contents, named=names != ["station"], attrs=cells.attrs, carried=data if is_own else None
    )


def _with_station_axis(data: xr.Dataset) -> xr.Dataset:
    """One station that was picked with ``sel``, as records of one station."""
    if "station" not in data.coords or data["station"].ndim:
        return data
    own = [n for n, array in data.data_vars.items() if array.dims in (("time",), ("lead", "time"))]
    located = [str(name) for name, coordinate in data.coords.items() if not coordinate.ndim]
    if "ombros_sources" not in data.attrs:
        return data.expand_dims("station")
    series = data[own].drop_vars(located).expand_dims(station=[data["station"].item()])
    places = {name: ("station", [data[name].item()]) for name in located if name != "station"}
    return data.drop_vars([*own, *located]).assign(series.data_vars).assign_coords(places)


def _with_time_axis(data: xr.Dataset, variable: str) -> xr.Dataset:
    time = time_of(data, variable)
    if time is None or time.ndim:
        return data
    return data.set_coords(str(time.name)).expand_dims(str(time.name))


def _own_series(data: xr.Dataset) -> list[str]:
    on_axes = [str(n) for n, array in data.data_vars.items() if set(array.dims) == {*dataset.DIMS}]
    return sorted((name for name in on_axes if name != "flags"), key="rain".__ne__)


def _kept(
    chosen: dict[str, str],
    data: xr.Dataset,
    label: str,
    options: ReadOptions,
    notes: list[str],
    *,
    is_grid: bool,
) -> dict[str, str]:
    """The variables that lie on the axes of the first. A grid's are large, so must be asked for."""
    dims = set(data[next(iter(chosen.values()))].dims)
    alike = {name: found for name, found in chosen.items() if set(data[found].dims) == dims}
    asked = {*_asked(options), *input_names(options.inputs, alike)}
    unasked = [name for name in list(alike)[1:] if is_grid and name not in asked]
    if unasked:
        notes.append(f"{label}: not read, unless --inputs names them: {', '.join(unasked[:12])}.")
    return {name: found for name, found in alike.items() if name not in unasked}


def _asked(options: ReadOptions) -> list[str]:
    """The series that are read from any file that has them, the most important first."""
    return ["rain", *map(variable_name, (options.variable, *options.inputs)), "temp"]


def numeric_variables(data: xr.Dataset) -> list[str]:
    """The variables that could be series, as opposed to bounds and places."""
    bounds = {array.attrs.get("bounds") for array in data.variables.values()}
    return [
        str(name)
        for name, array in data.data_vars.items()
        if array.ndim and array.dtype.kind in "fiu" and name not in bounds
        and headings.role(str(name)) not in (*headings.PLACE_ROLES, *headings.NAME_ROLES)
    ]  # fmt: skip


def variables(data: xr.Dataset, label: str, options: ReadOptions) -> dict[str, str]:
    """The file's name for each series, the rain or the series to forecast first."""
    names = numeric_variables(data)
    asked = (options.rain_column or "").rpartition("/")[2]
    rain = [name for name in names if name == asked] if asked else _rainfall(data, names)
    if len(rain) > 1:
        raise RecordError(_question(label, names, rain[0]))
    if rain and (statistic := rain_unit.other_statistic(data[rain[0]])):
        raise NotATableError(
            f"{label}: by its cell_methods, '{rain[0]}' is a {statistic} over time, and not "
            "totals of rain."
        )
    found = {"rain": rain[0]} if rain else {}
    for name in (name for name in names if name not in rain):
        usual = variable_name(name)
        found.setdefault(own_name(name) if usual in ("rain", *found) else usual, name)
    first = next((name for name in _asked(options) if name in found), None)
    if first is None:
        raise NotATableError(_question(label, names, "NAME"))
    return {first: found[first]} | found


def lacks_rain(contents: Contents, label: str) -> NotATableError:
    """The error for a file that holds only other series, when no file beside it has the rain."""
    names = [str(part.cells.array.name) for part in contents.readings]  # type: ignore[attr-defined]
    return NotATableError(_question(label, names, "NAME"))


def _question(label: str, names: list[str], example: str) -> str:
    return (
        f"{label}: which variable is the rainfall? Choose with --rain-column from: "
        f"{', '.join(names) or 'there are none'}, as in {option('--rain-column', example)}."
    )


def _rainfall(data: xr.Dataset, names: list[str]) -> list[str]:
    """The variables that are rainfall by their names or, failing that, by their descriptions."""

    def told(name: str, attribute: str) -> str:
        return str(data[name].attrs.get(attribute, ""))

    def is_something_else(name: str) -> bool:
        descriptions = (told(name, "long_name"), told(name, "standard_name"))
        return any(map(subject.other_than_rain, descriptions))

    names = [name for name in names if not is_something_else(name)]
    named = [
        name
        for name in names
        if name == "tp"
        or "rain" in (headings.role(name), headings.role(told(name, "standard_name")))
    ]
    found = named or [name for name in names if headings.role(told(name, "long_name")) == "rain"]
    totals = [
        name
        for name in found
        if not rain_unit.other_statistic(data[name]) and not units.is_foreign(told(name, "units"))
    ]
    return totals or found[:1]
