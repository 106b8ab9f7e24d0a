"""Which coordinates of a variable are its dates, starts, leads, members and places.

CF's attributes come first, through cf_xarray. Many publishers leave them out, so names come next.
"""

import re
from dataclasses import dataclass

import xarray as xr

from ombros.readers import headings
from ombros.readers.netcdf import dates

# Where a file has several, the first in each list is taken.
_STARTS = (
    *("indexing_time", "forecast_reference_time", "s", "init", "init_time", "initial_time"),
    *("start", "start_date", "reftime"),
)
COPERNICUS_LEADS = ("forecastmonth", "leadtime_month")
_LEADS = (*COPERNICUS_LEADS, "l", "forecast_period", "step", "lead", "lead_time", "leadtime")
_MEMBER = re.compile(r"m|number|(ens(emble)?_?)?(members?|ens(emble)?)(_id)?|realizations?")
TARGET = re.compile(r"target\w*|verif\w*")
_TIME = re.compile(rf"time|valid_?time|{TARGET.pattern}")
_CF_PLACES = {"lat": "latitude", "lon": "longitude"}
_PLAIN_AXES = {"lat": ("y", 90), "lon": ("x", 360)}
_PYCPT_BOUNDS = ("Ti", "Tf")


@dataclass(frozen=True)
class Axes:
    """The coordinates of one variable. ``time`` dates the values: for a model, it is the target.

    Attributes
    ----------
    places
        Those of ``lat``, ``lon`` and ``elevation`` that it has.
    members
        The dimensions that number an ensemble's members.
    bounds
        The beginnings and the ends of ``time`` and of ``lead``, by the coordinate's name.
    """

    time: xr.DataArray | None
    start: xr.DataArray | None
    lead: xr.DataArray | None
    places: dict[str, xr.DataArray]
    members: list[str]
    bounds: dict[str, list[xr.DataArray]]


def axes_of(data: xr.Dataset, name: str) -> Axes:
    """The axes of a variable."""
    import cf_xarray  # noqa: F401  It adds ``.cf``, and no table needs it.

    dims = set(data.variables[name].dims)
    along = [str(n) for n, v in data.variables.items() if set(v.dims) <= dims and n != name]
    time, start, lead = _in_time(data, dims, along)
    dated = {dim for c in (time, start, lead) if c is not None for dim in c.dims}
    timeless = [n for n in along if not dated & set(data.variables[n].dims)]
    members = [
        str(dim)
        for dim in dims - dated
        if _MEMBER.fullmatch(str(dim).lower()) or _has_name(data[dim], ("realization",))
    ]
    # cf_xarray looks only at coordinates, and at fewer still if the Dataset lists some.
    described = data.set_coords(list(data.data_vars)).drop_attrs(deep=False)
    described.encoding = {}
    bounds = {
        str(c.name): _bounds(described, described[c.name], c is time)
        for c in (time, lead)
        if c is not None
    }
    return Axes(time, start, lead, _places(described, timeless), members, bounds)


def is_copernicus(lead: xr.DataArray) -> bool:
    return str(lead.name).lower() in COPERNICUS_LEADS


def measurements(data: xr.Dataset) -> list[str]:
    """The numeric variables that do not date, place, name or bound the others."""
    bounds = {dates.stated(data[name], "bounds") for name in data.variables} | {*_PYCPT_BOUNDS}
    numeric = {str(n): v for n, v in data.data_vars.items() if v.ndim and v.dtype.kind in "fiu"}
    return [
        name
        for name, array in numeric.items()
        if name not in bounds
        and not name.endswith(("bnds", "bounds"))
        and headings.role(name) not in (*headings.PLACE_ROLES, *headings.NAME_ROLES)
        and not dates.holds_dates(array)
    ]


def _has_name(coordinate: xr.DataArray, names: tuple[str, ...]) -> bool:
    return str(coordinate.name).lower() in names or coordinate.attrs.get("standard_name") in names


def _first_named(
    candidates: list[xr.DataArray], names: tuple[str, ...], *, is_date: bool
) -> xr.DataArray | None:
    matches = (c for name in names for c in candidates if _has_name(c, (name,)))
    return next((c for c in matches if dates.holds_dates(c) == is_date), None)


def _in_time(data: xr.Dataset, dims: set, along: list[str]) -> tuple[xr.DataArray | None, ...]:
    """The time, the start and the lead, among the variables that lie along these dimensions."""
    # NOAA's CPC keeps a run's start on a dimension of its own.
    lone = [data[n].squeeze() for n, v in data.variables.items() if v.size == 1 and n not in along]
    lesser = [data[n] for n in along if n in data.coords or set(data[n].dims) < dims]
    start = _first_named(lesser + lone, _STARTS, is_date=True)
    lead = _first_named(lesser, _LEADS, is_date=False)
    names = [n for n in along if n in data.coords or _TIME.fullmatch(n.lower())]
    times = [data[n] for n in names if n not in _PYCPT_BOUNDS and dates.holds_dates(data[n])]
    times = [time for time in times if not _has_name(time, _STARTS)]
    times.sort(key=lambda time: (time.name not in time.dims, -time.ndim, time.name != "time"))
    if start is None and lead is not None and times and (is_copernicus(lead) or len(times) > 1):
        start = times.pop(0)  # Beside forecastMonth or a valid time, a plain time is the start.
    if start is not None and lead is not None:  # A target changes with both.
        varying = {dim for dim in (*start.dims, *lead.dims) if data.sizes[dim] > 1}
        return next((time for time in times if varying <= set(time.dims)), None), start, lead
    if start is None or not start.ndim:
        return next(iter(times), None), start, lead
    if not times:
        return start, None, None
    is_of_stations = start.name not in dims and not set(start.dims) <= set(times[0].dims)
    return times[0], None if is_of_stations else start, None


def _bounds(data: xr.Dataset, coordinate: xr.DataArray, is_time: bool) -> list[xr.DataArray]:
    """The beginnings and the ends, in the coordinate's units unless they state their own."""
    if is_time and all(name in coordinate.coords for name in _PYCPT_BOUNDS):
        return [coordinate[name] for name in _PYCPT_BOUNDS]
    if dates.stated(coordinate, "bounds") not in data.variables:
        return []
    bounds = data.cf.get_bounds(coordinate.name)
    sides = [dim for dim in bounds.dims if dim not in coordinate.dims]
    if [bounds.sizes[dim] for dim in sides] != [2]:
        return []
    inherited = {key: dates.stated(coordinate, key) for key in ("units", "calendar")}
    bounds = bounds.assign_attrs(inherited | bounds.attrs)
    return [bounds.isel({sides[0]: side}) for side in (0, 1)]


def _places(data: xr.Dataset, along: list[str]) -> dict[str, xr.DataArray]:
    by_cf, found = data.cf.coordinates, {}
    for role in headings.PLACE_ROLES:
        names = [name for name in by_cf.get(_CF_PLACES.get(role), ()) if name in along]
        # The axes of a rotated grid may be called latitude too, but are in plain degrees.
        names.sort(key=lambda name: dates.stated(data[name], "units") in ("", "degrees"))
        names += [name for name in along if headings.role(name.removeprefix("nav_")) == role]
        if numeric := [data[name] for name in names if data[name].dtype.kind in "fiu"]:
            found[role] = numeric[0]
    plain = {role: _plain_axis(data, along, *how) for role, how in _PLAIN_AXES.items()}
    if all(axis is not None for axis in plain.values()):
        return plain | found  # type: ignore[return-value]
    return found


def _plain_axis(data: xr.Dataset, along: list[str], name: str, most: int) -> xr.DataArray | None:
    """``X`` or ``Y``, if it can be in degrees. A lower-case one of whole numbers counts cells."""
    for axis in (data[n] for n in along if n.lower() == name and data[n].ndim <= 1):
        is_number = axis.dtype.kind in ("f" if axis.name == name else "fiu")
        in_degrees = dates.stated(axis, "units")[:3].lower() in ("", "deg")
        if is_number and in_degrees and (abs(axis) <= most).all():
            return axis
    return None
