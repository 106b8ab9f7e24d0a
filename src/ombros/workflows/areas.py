"""The regions and the catchment of a run, as records of their own."""

import json
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely
import xarray as xr

from ombros import sphere
from ombros.errors import RecordError, SettingsError
from ombros.maps.regions import FARTHEST_KM, Overlap, Thiessen, areal_mean, cell_edges, unwrapped
from ombros.readers.tables.other_series import variable_name
from ombros.records.dataset import names_of
from ombros.records.geography import boundary_of, grid_axes, has_cells, is_grid
from ombros.settings import Settings

_OF_CELLS = ("ombros_grid", "ombros_cell_km")
_DRAWN_DETAIL = 1 / 2000  # Of a region's extent: finer than a map can show.


@dataclass(frozen=True)
class _Area:
    name: str
    outline: shapely.Geometry
    weighing: Thiessen | Overlap

    def mean(self, series: xr.DataArray) -> np.ndarray:
        """The areal mean of a series on (station, ..., time)."""
        values = series.isel(station=self.weighing.rows).values
        means = np.empty(values.shape[1:])
        for index in np.ndindex(means.shape[:-1]):
            means[index] = areal_mean(self.weighing, values[(slice(None), *index)])
        return means

    def latest(self, series: xr.DataArray) -> np.ndarray:
        """Which gauges or cells made the latest mean of a series on (station, time)."""
        known = np.flatnonzero(np.isfinite(self.mean(series)))
        reported = series.isel(station=self.weighing.rows, time=known[-1:]).notnull()
        return reported.any("time").values

    def remark(self, series: xr.DataArray, noun: str) -> str:
        if (used := self.latest(series)).any():
            return self.weighing.remark(used, noun)
        return f"no {noun} with values lies within {FARTHEST_KM} km, so it cannot be forecast"


def areas_of(records: xr.Dataset, settings: Settings) -> xr.Dataset | None:
    """The regions, and then the catchment, with every series and known-ahead table averaged.

    Returns
    -------
    Dataset or None
        Records whose stations are the areas, with the coordinates ``lat`` and ``lon`` (a point
        inside), ``kind``, ``remark`` and ``outline`` (GeoJSON). An area that is far from every
        gauge has no values. None if the run has no areas.
    """
    areas = _areas(records, settings)
    if not areas:
        return None
    means: dict[Hashable, Any] = {}
    for name, series in records.data_vars.items():
        if name == "flags":
            means[name] = series.dims, np.zeros((len(areas), *series.shape[1:]), series.dtype)
        elif "station" in series.dims:
            means[name] = series.dims, np.array([area.mean(series) for area in areas]), series.attrs
    forecast = records[variable_name(settings.variable)]
    noun = "grid cell" if has_cells(records) else "gauge"
    inside = shapely.get_coordinates([unwrapped(a.outline).point_on_surface() for a in areas])
    labels = {
        "station": [area.name for area in areas],
        "kind": ["region"] * len(areas),
        "remark": [area.remark(forecast, noun) for area in areas],
        "outline": [_drawn(area.outline) for area in areas],
    }
    coords = {name: np.array(texts, object) for name, texts in labels.items()} | {
        "lat": inside[:, 1],
        "lon": sphere.wrap(inside[:, 0]),
        "elevation": np.full(len(areas), np.nan),
    }
    shared = records.drop_dims("station").drop_attrs(deep=False)
    return (
        shared.assign(means)
        .assign_coords({name: ("station", values) for name, values in coords.items()})
        .assign_attrs({name: text for name, text in records.attrs.items() if name not in _OF_CELLS})
    )


def region_weights(records: xr.Dataset, settings: Settings) -> pd.DataFrame:
    """``region,station,weight``: what made each area's latest monthly mean."""
    series, names = records[variable_name(settings.variable)], np.array(names_of(records), object)
    rows = [
        (area.name, name, weight)
        for area in _areas(records, settings)
        if (used := area.latest(series)).any()
        for name, weight in zip(names[area.weighing.rows], area.weighing.weights(used), strict=True)
        if weight > 0
    ]
    return pd.DataFrame(rows, columns=["region", "station", "weight"])


def _areas(records: xr.Dataset, settings: Settings) -> list[_Area]:
    areas, taken = [], set(names_of(records))
    for option, outlines in _outlines(records, settings):
        weighings = [_weighing(outline, records) for outline in outlines.values()]
        if not any(weighing.rows.size for weighing in weighings):
            raise RecordError(
                f"{option} needs a located station within {FARTHEST_KM} km of its polygons. "
                "Give --locations, and check that latitude and longitude are not swapped."
            )
        for (name, outline), weighing in zip(outlines.items(), weighings, strict=True):
            while name in taken:  # A basin is often named after a town that has a gauge.
                name = f"{name} (region)"
            taken.add(name)
            areas.append(_Area(name, outline, weighing))
    return areas


def _outlines(
    records: xr.Dataset, settings: Settings
) -> Iterator[tuple[str, dict[str, shapely.Geometry]]]:
    if texts := json.loads(records.attrs.get("ombros_regions", "{}")):
        yield "--regions", {name: shapely.from_geojson(text) for name, text in texts.items()}
    if settings.catchment:
        if (boundary := boundary_of(records)) is None:
            raise SettingsError("--catchment needs --boundary, the outline to average over.")
        yield "--catchment", {"catchment": boundary}


def _weighing(outline: shapely.Geometry, records: xr.Dataset) -> Thiessen | Overlap:
    if is_grid(records):
        row, column = (records[name].values.astype(int) for name in ("row", "column"))
        overlap = Overlap.of(outline, cell_edges(*grid_axes(records), row, column))
        if overlap.rows.size:  # If not, as for an islet that a land grid omits, the nearest serve.
            return overlap
    return Thiessen(outline, records["lat"].values, records["lon"].values)


def _drawn(outline: shapely.Geometry) -> str:
    west, south, east, north = unwrapped(outline).bounds
    return shapely.to_geojson(outline.simplify(_DRAWN_DETAIL * max(east - west, north - south)))
