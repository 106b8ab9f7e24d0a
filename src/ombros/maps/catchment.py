"""The area-weighted mean over an outline, as a series of its own."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from ombros import sphere
from ombros.errors import RecordError
from ombros.maps.surface import near_longitude

CATCHMENT = "catchment"
MOST_SILENT_SHARE = 1 / 3
REMOTE_KM, FARTHEST_KM = 50, 200
_POINTS_ACROSS = 80


class Catchment:
    """Thiessen weights: each part of the area takes the nearest gauge that reported that month."""

    def __init__(self, boundary: shapely.Geometry, lat: np.ndarray, lon: np.ndarray) -> None:
        self.located = np.isfinite(lat + lon)
        self.gauges = sphere.unit_vectors(lat, lon)
        middle = sphere.middle_longitude(shapely.get_coordinates(boundary)[:, 0])
        outline = shapely.make_valid(near_longitude(boundary, middle))
        west, south, east, north = outline.bounds
        steps = (np.arange(_POINTS_ACROSS) + 0.5) / _POINTS_ACROSS
        x, y = np.meshgrid(west + steps * (east - west), south + steps * (north - south))
        inside, anchor = shapely.contains_xy(outline, x, y), outline.representative_point()
        x, y = (x[inside], y[inside]) if inside.any() else shapely.get_coordinates(anchor).T
        self.points = sphere.unit_vectors(y, x)
        self.area = np.cos(np.radians(y)) / np.cos(np.radians(y)).sum()
        self._weights: dict[bytes, np.ndarray] = {}
        distance = sphere.chord_to_km(KDTree(self.gauges[self.located]).query(self.points)[0])
        self.remote_share = float(self.area[distance > REMOTE_KM].sum())
        if distance.min() > FARTHEST_KM:
            raise RecordError(
                f"--catchment needs a located station within {FARTHEST_KM} km of the boundary. "
                "Give --locations, and check that latitude and longitude are not swapped."
            )

    def weights(self, used: np.ndarray) -> np.ndarray:
        """Each station's share of the area, among those used."""
        key = np.packbits(used).tobytes()
        if key not in self._weights:
            nearest = np.flatnonzero(used)[KDTree(self.gauges[used]).query(self.points)[1]]
            self._weights[key] = np.bincount(nearest, self.area, minlength=len(used))
        return self._weights[key]

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The monthly mean of (station, month) values.

        A month is missing if gauges that reported within the year, but not now, cover over a third
        of the area. Nothing later than a month is used for it.
        """
        series, last_seen = np.full(values.shape[-1], np.nan), np.full(len(values), -np.inf)
        for month in range(len(series)):
            reported = np.isfinite(values[:, month]) & self.located
            last_seen[reported] = month
            if (
                reported.any()
                and self.weights(month - last_seen <= 12)[~reported].sum() <= MOST_SILENT_SHARE
            ):
                series[month] = self.weights(reported)[reported] @ values[reported, month]
        return series
