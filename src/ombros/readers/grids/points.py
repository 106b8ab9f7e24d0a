"""The points of a grid that are kept, and the blocks that they are averaged into."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ombros import sphere
from ombros.errors import RecordError
from ombros.sphere import extent

# Patterns that matter for a season span thousands of km, and every job is sent the whole field.
_MOST_POINTS, _FIELD_BLOCKS = 3000, (0.25, 0.5, 1.0, 2.0, 4.0)
# A model's rain is averaged over some hundreds of km around each station, and no model of the
# seasons resolves less than a degree.
_RAIN_REACH, _RAIN_BLOCK = 12.0, 1.0
_COVERED = 3.0  # Degrees from the nearest point: the spacing of the coarsest models.


@dataclass(frozen=True)
class Blocks:
    """``members @ values`` sums (point, ...) values into blocks centred on ``lat`` and ``lon``."""

    lat: np.ndarray
    lon: np.ndarray
    members: sparse.csr_array


@dataclass(frozen=True)
class Area:
    """What is wanted of a grid: the stations' surroundings, or ``domain`` as S, N, W, E."""

    lat: np.ndarray
    lon: np.ndarray
    domain: tuple[float, ...] = ()

    def of_field(self, lat: np.ndarray, lon: np.ndarray, label: str) -> Blocks:
        """The points in the domain, in the finest blocks that leave few enough of them."""
        kept = np.flatnonzero(self.in_domain(lat, lon, label))
        blocks = _blocks(lat, lon, kept, 0)
        for degrees in _FIELD_BLOCKS:
            if len(blocks.lat) > _MOST_POINTS:
                blocks = _blocks(lat, lon, kept, degrees)
        return blocks

    def in_domain(self, lat: np.ndarray, lon: np.ndarray, label: str) -> np.ndarray:
        """Which points lie in the domain. It runs east from W, across any meridian."""
        placed = np.isfinite(lat + lon)
        if not self.domain:
            return placed
        south, north, west, east = self.domain
        width = 360 if east - west >= 360 else (east - west) % 360
        inside = placed & (lat >= south) & (lat <= north) & ((lon - west) % 360 <= width)
        if not inside.any():
            raise RecordError(
                f"--domain {','.join(f'{edge:g}' for edge in self.domain)} holds no point of "
                f"{label}, which covers {extent(lat, lon)}. Write it as S,N,W,E."
            )
        return inside

    def of_rain(self, lat: np.ndarray, lon: np.ndarray, label: str) -> Blocks:
        """The points near any station. With no station placed, all of them."""
        placed, kept = np.isfinite(self.lat + self.lon), np.flatnonzero(np.isfinite(lat + lon))
        if placed.any():
            distance = _degrees_to(self.lat[placed], self.lon[placed], lat[kept], lon[kept])
            if not self.covered_by(lat[kept], lon[kept]).any():
                raise RecordError(
                    f"{label} misses the stations: it covers {extent(lat, lon)}, and they lie at "
                    f"{extent(self.lat, self.lon)}. Download the area around them, or check the "
                    "signs of their lat and lon."
                )
            kept = kept[distance <= _RAIN_REACH]
        elif len(kept) > 1 and len(self.lat):
            raise RecordError(
                f"{label} is a model's rain on a grid, but no station has a place to look it up "
                "at. Give --locations."
            )
        return _blocks(lat, lon, kept, _RAIN_BLOCK)

    def covered_by(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """Which stations have one of these points near them."""
        placed = np.isfinite(self.lat + self.lon)
        covered = np.full(len(placed), len(lat) == 1)  # One point serves stations without a place.
        covered[placed] = _degrees_to(lat, lon, self.lat[placed], self.lon[placed]) <= _COVERED
        return covered


def _degrees_to(
    lat: np.ndarray, lon: np.ndarray, from_lat: np.ndarray, from_lon: np.ndarray
) -> np.ndarray:
    """The angle from each of the second places to the nearest of the first."""
    chord = KDTree(sphere.unit_vectors(lat, lon)).query(sphere.unit_vectors(from_lat, from_lon))[0]
    return np.degrees(sphere.chord_to_km(chord) / sphere.EARTH_RADIUS_KM)


def _blocks(lat: np.ndarray, lon: np.ndarray, kept: np.ndarray, degrees: float) -> Blocks:
    """Blocks are fixed on the globe and sorted, so a grid's order and meridian do not matter."""
    north, east = lat[kept].round(4), sphere.wrap(lon[kept].round(4))
    row, column = (np.floor(axis / (degrees or 1e-3) + 1e-6) for axis in (north, east))
    block = np.unique(row * 1e6 + column, return_inverse=True)[1]
    count = np.bincount(block)
    members = sparse.csr_array(
        (np.ones(len(kept), np.float32), (block, kept)), shape=(len(count), len(lat))
    )
    north, east = ((np.bincount(block, axis) / count).round(4) for axis in (north, east))
    return Blocks(north, east, members)
