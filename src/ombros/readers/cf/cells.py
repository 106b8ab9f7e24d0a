"""The stations of an array, and the cells of a grid, each of which is a station."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ombros import sphere
from ombros.errors import RecordError
from ombros.readers import headings, limits
from ombros.readers.tables import places
from ombros.readers.tables.station_column import named_column, stations_in
from ombros.readers.tables.table import Table, station_name
from ombros.records.geography import grid_axes, is_grid

_GRID_ATTRS = ("ombros_grid", "ombros_cell_km")
EXPERIMENT = "expver"
_ROLE_OF_UNITS = {  # Every spelling that CF allows.
    f"{degrees}{side}": role
    for role, sides in (("lat", ("_north", "_N", "N")), ("lon", ("_east", "_E", "E")))
    for side in sides
    for degrees in ("degrees", "degree")
}


def at_points(records: xr.Dataset, table: Table) -> xr.Dataset:
    """The cells of a grid that hold the named places, as stations."""
    if (column := named_column(table)) is None:
        raise RecordError(f"{table.label} needs a station column. It has: {table.headings}.")
    names, station = stations_in(column)
    points = places.in_table(table, names, station)
    index = (_in_grid if is_grid(records) else _in_projected_grid)(records, points)
    outside = index < 0
    if outside.any():
        raise RecordError(
            f"{table.label}: '{points.index[outside][0]}' lies outside the grid, or in a cell "
            "without data. Correct its place or remove it."
        )
    chosen = records.isel(station=index).drop_vars(["row", "column"], errors="ignore")
    chosen.attrs = {name: value for name, value in chosen.attrs.items() if name not in _GRID_ATTRS}
    located = {name: ("station", points[name].to_numpy()) for name in points}
    return chosen.assign_coords({"station": np.array(points.index, object), **located})


def _in_grid(records: xr.Dataset, points: pd.DataFrame) -> np.ndarray:
    """The station whose cell holds each point, or -1."""
    lat, lon = grid_axes(records)
    north = abs(points["lat"].to_numpy()[:, None] - lat)
    east = abs(sphere.wrap(points["lon"].to_numpy()[:, None] - lon))
    half = [abs(sphere.wrap(np.diff(axis))).max(initial=0) / 2 + 1e-6 for axis in (lat, lon)]
    cells = pd.MultiIndex.from_arrays([records["row"].values, records["column"].values])
    index = cells.get_indexer(
        pd.MultiIndex.from_arrays([north.argmin(axis=1), east.argmin(axis=1)])
    )
    return np.where((north.min(axis=1) <= half[0]) & (east.min(axis=1) <= half[1]), index, -1)


def _in_projected_grid(records: xr.Dataset, points: pd.DataFrame) -> np.ndarray:
    from scipy.spatial import KDTree  # Slow to import, and seldom needed.

    centres = KDTree(sphere.unit_vectors(records["lat"], records["lon"]))
    chord, index = centres.query(np.nan_to_num(sphere.unit_vectors(points["lat"], points["lon"])))
    return np.where(sphere.chord_to_km(chord) <= records.attrs["ombros_cell_km"] / 2, index, -1)


@dataclass
class Cells:
    """The stations by name: their places, and their ``position`` in the flattened dimensions.

    ``attrs`` describes the grid, if they are its cells.
    """

    dims: list[str]
    table: pd.DataFrame
    attrs: dict[str, Any] = field(default_factory=dict)

    @property
    def position(self) -> np.ndarray:
        return self.table["position"].to_numpy()


def find_cells(
    data: xr.Dataset, variable: str, time: str, label: str, encoding: str | None
) -> Cells:
    """The stations of a variable on time and stations, or on time and the two axes of a grid."""
    array = data[variable]
    dims = [str(dim) for dim in array.dims if dim not in (time, EXPERIMENT)]
    found = _coordinates(data, set(dims))
    axes = list(dict.fromkeys(str(d) for n in ("lat", "lon") if n in found for d in found[n].dims))
    gridded = len(axes) == 2 and {"lat", "lon"} <= set(found)
    used = axes if gridded else [d for d in dims if data.sizes[d] > 1 or d in ("station", *axes)]
    if any(data.sizes[d] > 1 for d in dims if d not in used) or (len(used) > 1 and not gridded):
        raise RecordError(
            f"{label}: '{variable}' has the dimensions {', '.join(map(str, array.dims))}. "
            "Give time with stations, or time with latitude and longitude, and select the rest."
        )
    count = int(np.prod([data.sizes[dim] for dim in used]))
    limits.check(label, count, limits.MOST_GRID_CELLS, "cells")
    cells = (
        _grid_cells(found, used)
        if gridded
        else _listed_stations(data, found, used, count, label, encoding)
    )
    if cells.table.index.has_duplicates:
        twice = cells.table.index[cells.table.index.duplicated()][0]
        raise RecordError(f"{label}: '{twice}' appears twice. Give each station its own name.")
    if "lat" in found and (abs(cells.table["lat"]) > 90).any():
        raise RecordError(f"{label}: a latitude is beyond 90 degrees. Are the coordinates swapped?")
    return cells


def _coordinates(data: xr.Dataset, dims: set[str]) -> dict[str, xr.DataArray]:
    """Those of ``lat``, ``lon`` and ``elevation`` that lie along these dimensions."""
    found: dict[str, xr.DataArray] = {}
    # The axes of a rotated grid are in plain degrees, so CF's units outrank a name.
    by_units = {n: _ROLE_OF_UNITS.get(str(v.attrs.get("units"))) for n, v in data.variables.items()}
    for name in sorted(by_units, key=lambda name: by_units[name] is None):
        role = by_units[name] or headings.role(str(name))
        if role in headings.PLACE_ROLES and set(data.variables[name].dims) <= dims:
            found.setdefault(role, data[name])
    return found


def _grid_cells(found: dict[str, xr.DataArray], dims: list[str]) -> Cells:
    north, east = (
        found[role].transpose(*dims, missing_dims="ignore").values.astype(float).round(5)
        for role in ("lat", "lon")
    )
    if north.ndim == east.ndim == 2 and (north == north[:1]).all() and north.shape[1] > 1:
        north, east, dims = north.T, east.T, dims[::-1]
    if north.ndim == east.ndim == 2 and (north == north[:, :1]).all() and (east == east[:1]).all():
        north, east = north[:, 0], east[0]
    if north.ndim == east.ndim == 1:
        grid = json.dumps([north.tolist(), east.tolist()])
        return Cells(dims, _regular_cells(grid), {"ombros_grid": grid})
    north, east = np.broadcast_arrays(north, east)
    points = sphere.unit_vectors(north, east)
    sides = [np.linalg.norm(np.diff(points, axis=axis), axis=-1) for axis in (0, 1)]
    diagonal = np.hypot(*(np.fmax.reduce(side, axis=None, initial=0) for side in sides))
    table = _named(pd.DataFrame({"lat": north.ravel(), "lon": sphere.wrap(east.ravel())}))
    return Cells(dims, table, {"ombros_cell_km": round(float(sphere.chord_to_km(diagonal)), 3)})


@lru_cache(maxsize=1)  # The files of a folder share their grid.
def _regular_cells(grid: str) -> pd.DataFrame:
    lat, lon = map(np.array, json.loads(grid))
    row, column = np.divmod(np.arange(len(lat) * len(lon)), len(lon))
    places = {"lat": lat[row], "lon": sphere.wrap(lon[column]), "row": row, "column": column}
    return _named(pd.DataFrame(places))


def _named(cells: pd.DataFrame) -> pd.DataFrame:
    """Cells in the order of their names, which are their places."""
    cells = cells.assign(position=np.arange(len(cells))).dropna()
    names = [
        f"{abs(y):.7g}{'NS'[y < 0]}_{abs(x):.7g}{'EW'[x < 0]}"
        for y, x in zip(cells["lat"].tolist(), cells["lon"].tolist(), strict=True)
    ]
    return cells.set_axis(pd.Index(names, object)).sort_index()


def _listed_stations(
    data: xr.Dataset,
    found: dict[str, xr.DataArray],
    dims: list[str],
    count: int,
    label: str,
    encoding: str | None,
) -> Cells:
    if is_grid(data):  # Records that ombros made from a grid.
        found = found | {name: data[name] for name in ("row", "column") if name in data.coords}
    columns = {role: np.broadcast_to(array.values.ravel(), count) for role, array in found.items()}
    if "lon" in columns:
        columns["lon"] = sphere.wrap(columns["lon"])
    try:
        names = _names(data, dims, count, encoding or "utf-8")
    except (UnicodeDecodeError, LookupError):
        raise RecordError(
            f"{label}: its stations' names need an --encoding, such as cp1252."
        ) from None
    table = pd.DataFrame(columns | {"position": np.arange(count)}, pd.Index(names, object))
    attrs = {name: data.attrs[name] for name in _GRID_ATTRS if name in data.attrs}
    return Cells(dims, table.sort_index(), attrs)


def _names(data: xr.Dataset, dims: list[str], count: int, encoding: str) -> list[str]:
    along = [data[name] for name in data.variables if list(data[name].dims) == dims]
    marked = [array for array in along if array.attrs.get("cf_role") == "timeseries_id"]
    named = [
        array
        for array in along
        if headings.role(str(array.name)) in headings.NAME_ROLES or [array.name] == dims
    ]
    for array in marked + sorted(named, key=lambda array: array.dtype.kind in "fiu"):
        texts = array.values.ravel().tolist()
        return [station_name(t.decode(encoding) if isinstance(t, bytes) else str(t)) for t in texts]
    return ["station"] if count == 1 else [f"station {number + 1}" for number in range(count)]
