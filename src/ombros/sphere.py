"""Distances and longitudes on the globe."""

import numpy as np
from numpy.typing import ArrayLike

EARTH_RADIUS_KM = 6371.0088


def unit_vectors(lat: ArrayLike, lon: ArrayLike) -> np.ndarray:
    """Places as points on the unit sphere, where the antimeridian is nothing special."""
    north, east = np.radians(lat), np.radians(lon)
    return np.stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=-1
    )


def chord_to_km(chord: np.ndarray) -> np.ndarray:
    """The great-circle distance between unit vectors that lie a chord apart."""
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / 2, 1))


def middle_longitude(lon: ArrayLike) -> float:
    """The middle of the narrowest span that holds all the longitudes.

    >>> abs(middle_longitude([179, -179]))
    180.0
    """
    ordered = np.unique(np.asarray(lon, float) % 360)
    steps = np.diff(ordered, append=ordered[0] + 360)
    return float(wrap(ordered[steps.argmax()] + steps.max() / 2 + 180))


def wrap(lon: ArrayLike, middle: float = 0.0) -> np.ndarray:
    """The same longitudes, within 180 degrees of ``middle``."""
    degrees = np.asarray(lon, float)
    return degrees - 360 * np.floor((degrees - middle + 180) / 360)


def extent(lat: np.ndarray, lon: np.ndarray) -> str:
    """The box around some points.

    >>> extent(np.array([-10, 10]), np.array([160, 270]))
    '10S to 10N, 160E to 90W'
    """
    placed = np.isfinite(lat + lon)
    lat, lon = lat[placed], lon[placed]
    unwrapped = wrap(lon, middle_longitude(lon))
    edges = {
        "NS": np.array([lat.min(), lat.max()]),
        "EW": wrap([unwrapped.min(), unwrapped.max()]),
    }
    spans = [
        " to ".join(dict.fromkeys(f"{round(abs(x), 1):g}{sides[int(x < 0)]}" for x in pair))
        for sides, pair in edges.items()
    ]
    return f"{spans[0]}, {'all longitudes' if np.ptp(unwrapped) > 345 else spans[1]}"
