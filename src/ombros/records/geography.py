"""Where the stations of a Dataset of series or results lie: their grid, and their outline."""

import json

import numpy as np
import shapely
import xarray as xr


def is_grid(records: xr.Dataset) -> bool:
    return "ombros_grid" in records.attrs


def has_cells(records: xr.Dataset) -> bool:
    """Whether the stations are the cells of a grid, be it in degrees or projected."""
    return is_grid(records) or "ombros_cell_km" in records.attrs


def grid_axes(records: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The latitudes and longitudes of the file's grid, which ``row`` and ``column`` index."""
    lat, lon = json.loads(records.attrs["ombros_grid"])
    return np.array(lat), np.array(lon)


def on_grid(records: xr.Dataset, values: np.ndarray) -> np.ndarray:
    """(station, ...) values as (lat, lon, ...) on the file's grid, NaN in cells without any."""
    lat, lon = grid_axes(records)
    field, located = np.full((len(lat), len(lon), *values.shape[1:]), np.nan), records["row"] >= 0
    row, column = (records[name].values[located].astype(int) for name in ("row", "column"))
    field[row, column] = values[located]
    return field


def boundary_of(dataset: xr.Dataset) -> shapely.Geometry | None:
    """The outline that records or results carry, if any."""
    return shapely.from_geojson(dataset.attrs.get("ombros_boundary"))
