"""A field reduced to a few series: its leading modes, and the ocean's well-known regions.

Twenty or thirty seasons cannot choose a domain or a number of modes, so nothing is chosen here.
The series are all offered, and the evidence weighs them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ombros import gaps
from ombros.gaps import filled

MODES = 6
_TROPICS = 30  # Degrees. Nearly all the ocean's hold on seasonal rain lies within them.
_WIDE = 180  # Degrees of longitude from which a field spans the oceans.
_KNOWN_SHARE = 0.9  # Of steps, for a point to count. Sea ice and coasts come and go.
_FEWEST_STEPS = 5
_SD_FLOOR = 0.1  # Of the mean, so that a point that hardly varies is not blown up.
_MOST_STEPS = 240  # More neighbouring months add little to the modes, and cost by their square.
_LEAST_RELIABILITY = 0.6  # Of a box's mean. Over a real ocean it is above 0.9, and over noise 0.

Box = tuple[float, float, float, float]  # South, north, west, east; longitudes from 0 to 360.
# Each index is its first box less its second.
REGIONS: dict[str, tuple[Box, ...]] = {
    "Nino 3.4": ((-5, 5, 190, 240),),
    "Atlantic gradient": ((5, 25, 305, 345), (-20, 0, 330, 10)),
    "Indian Ocean dipole": ((-10, 10, 50, 70), (-10, 0, 90, 110)),
    "west Pacific gradient": ((-5, 5, 160, 210), (0, 10, 130, 150)),
}


@dataclass(frozen=True)
class Reduction:
    """Weights on a field's points, learned from its past.

    Attributes
    ----------
    centre
        (12, point): the mean of each calendar month.
    weights
        (point, series): the modes, strongest first, and then the regions.
    """

    centre: np.ndarray
    weights: np.ndarray
    modes: int
    regions: tuple[str, ...]

    @classmethod
    def of(cls, values: np.ndarray, month: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> Self:
        """Learn from (step, point) values, whose steps fall in these months.

        The modes are the empirical orthogonal functions of the standardised anomalies, weighted by
        area. Unstandardised, the east Pacific would drown the warm pools.
        A field that spans the oceans is narrowed to the tropics and measured from its own tropical
        mean, because rain follows where the sea is warmest, and that mean is mostly a trend.
        """
        centre = np.full((12, len(lat)), np.nan, np.float32)
        for calendar_month in np.unique(month % 12):
            centre[calendar_month] = gaps.mean(values[month % 12 == calendar_month], axis=0)
        every = -(-len(values) // _MOST_STEPS) or 1
        anomalies = values[::-every] - centre[month[::-every] % 12]
        anomalies = anomalies[np.isfinite(anomalies).any(axis=1)]
        if len(anomalies) < _FEWEST_STEPS:
            return cls(centre, np.zeros((len(lat), 0), np.float32), 0, ())
        area = np.cos(np.radians(lat)) * (np.isfinite(anomalies).mean(axis=0) >= _KNOWN_SHARE)
        tropical = area * (abs(lat) <= _TROPICS)
        wide = 10 * len(np.unique(lon[tropical > 0] // 10)) >= _WIDE
        inside = tropical if wide else area
        mean = wide * gaps.ratio(inside, inside.sum(), 0)  # As weights on the points.
        modes = _modes(filled(anomalies), inside, mean)
        regions = _regions(filled(anomalies), lat, lon, area)
        weights = np.column_stack([modes, *regions.values()])
        weights -= mean[:, None] * weights.sum(axis=0)
        return cls(centre, weights.astype(np.float32), modes.shape[1], tuple(regions))

    def series(self, values: np.ndarray, month: np.ndarray) -> np.ndarray:
        """(series, step) from (step, point) values. A step that is mostly unknown gives NaN."""
        used = self.weights.any(axis=1)
        anomalies = values[:, used] - self.centre[:, used][month % 12]
        known = 2 * np.isfinite(anomalies).sum(axis=1) > used.sum()
        # In double precision, so that a step's sum does not depend on how many steps there are.
        series = filled(anomalies).astype(float) @ self.weights[used].astype(float)
        return np.where(known, series.T, np.nan)


def _modes(anomalies: np.ndarray, area: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """(point, mode) weights, from the eigenvectors of the steps' own small covariance matrix."""
    if not (used := area > 0).any():
        return np.zeros((len(area), 0))
    relative = anomalies[:, used] - (anomalies @ mean)[:, None]
    sd = relative.std(axis=0)
    root = gaps.ratio(np.sqrt(area[used]), sd + _SD_FLOOR * sd.mean(), 0)
    weighted = relative * root
    variance, vectors = (
        part[..., ::-1][..., :MODES] for part in np.linalg.eigh(weighted @ weighted.T)
    )
    real = variance > 1e-9 * max(variance[0], 1e-30)
    weights = np.zeros((len(area), real.sum()))
    weights[used] = root[:, None] * (weighted.T @ vectors[:, real]) / variance[real]
    return weights


def _regions(
    anomalies: np.ndarray, lat: np.ndarray, lon: np.ndarray, area: np.ndarray
) -> dict[str, np.ndarray]:
    """(point,) weights of each of `REGIONS` that the field covers, and moves together in."""
    found = {}
    for name, boxes in REGIONS.items():
        parts = [
            area * (lat >= south) * (lat <= north) * ((lon - west) % 360 <= (east - west) % 360)
            for south, north, west, east in boxes
        ]
        if not all(part.any() for part in parts):
            continue
        if max(_reliability(anomalies[:, part > 0]) for part in parts) >= _LEAST_RELIABILITY:
            first, *others = (part / part.sum() for part in parts)
            found[name] = first - sum(others)
    return found


def _reliability(anomalies: np.ndarray) -> float:
    """The share of the variance of the mean of (step, point) anomalies that the points share.

    It is Cronbach's alpha, ``k / (k - 1) (1 - sum(variances) / variance(sum))`` for k points. The
    mean of unrelated points is noise, which standardising would blow up to the size of an El Nino.
    """
    if (points := anomalies.shape[1]) == 1:
        return 1.0
    unshared = gaps.ratio(anomalies.var(axis=0).sum(), anomalies.sum(axis=1).var(), 1)
    return float(points / (points - 1) * (1 - unshared))
