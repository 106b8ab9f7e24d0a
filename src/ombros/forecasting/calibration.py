"""A distribution around each forecast, from the errors observed up to the origin.

Amounts are measured in square roots, so their distributions are skewed, widen with the forecast
and end at zero. A station and calendar month borrow errors from those that resemble them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ombros import gaps, months
from ombros.gaps import filled, ratio
from ombros.scores.probabilistic import LEVELS, at

# How fast the likeness of two (station, calendar month) cells fades.
_MONTHS_APART, _LOG_NORMALS_APART, _LOG_SPREADS_APART = 1.5, 0.3, 0.15
_OTHER_STATION = 0.15
_MONTHS_TO_TRUST = 12  # Real errors have half the say once there are this many months of them.


@dataclass(frozen=True)
class Calibration:
    """For each (station, calendar month, level): the error to add, and whether it is dry."""

    errors: np.ndarray
    dry: np.ndarray
    amount: bool

    def quantiles(self, forecast: np.ndarray, month: np.ndarray) -> np.ndarray:
        """(station, target, level) quantiles around forecasts for targets in these months."""
        errors = self.errors[:, month % 12]
        if not self.amount:
            return forecast[..., None] + errors
        return np.maximum(np.sqrt(forecast)[..., None] + errors, 0) ** 2 * ~self.dry[:, month % 12]


def calibrate(
    observed: np.ndarray, issued: np.ndarray, normal: np.ndarray, amount: bool
) -> Calibration:
    """Learn the errors of (station, month) forecasts, on an axis that starts in a January.

    Where no forecast was issued, the error of the (station, 12) normal stands in, rescaled to the
    size of the real errors. So the whole record shapes the tails, and real errors set the width.
    """
    seen, issued = (months.by_year(series).swapaxes(1, 2) for series in (observed, issued))
    normal, real = normal[..., None], np.isfinite(seen + issued)
    forecast = np.where(real, issued, np.where(np.isnan(seen), np.nan, normal))
    if amount:
        forecast = forecast * ratio(gaps.mean(seen), gaps.mean(forecast), 1)[..., None]
        width = np.sqrt(normal)
        errors, plain = (
            ratio(np.sqrt(seen) - np.sqrt(centre), width) for centre in (forecast, normal)
        )
    else:
        width = np.sqrt(gaps.mean((seen - normal) ** 2, axis=(1, 2)))[:, None, None] * np.ones(
            normal.shape
        )
        errors, plain = ratio(seen - forecast, width), ratio(seen - normal, width)
    trust = real.any(axis=0).sum() / (real.any(axis=0).sum() + _MONTHS_TO_TRUST)
    sizes = [
        (filled(abs(values)) * real * (filled(width) if amount else 1)).sum()
        for values in (errors, plain)
    ]
    errors = np.where(real, errors, errors * (1 + trust * (ratio(*sizes, 1) - 1)))
    if not amount:
        errors = errors - gaps.mean(errors)[..., None]
    pooled = _pooled(errors, width[..., 0] if amount else np.ones(normal.shape[:-1]))
    dry = (gaps.quantiles(seen, LEVELS) == 0) & amount
    stretch = _stretch(np.where(real & ~at(dry, 0.1)[..., None], errors, np.nan), pooled)
    middle = at(pooled, 0.5)[..., None]
    return Calibration(width * (middle + stretch**trust * (pooled - middle)), dry, amount)


def _cell_quantiles(errors: np.ndarray) -> np.ndarray:
    """Each cell's quantiles, widened for a short sample and extended past its extremes."""
    quantiles = gaps.quantiles(errors, LEVELS)
    years = np.maximum(np.isfinite(errors).sum(axis=-1, keepdims=True), 2)
    outermost = (2 / 3) / (years + 1 / 3)
    beyond = ratio(ndtri(LEVELS), ndtri(np.clip(LEVELS, outermost, 1 - outermost)), 1)
    middle = at(quantiles, 0.5)[..., None]
    return middle + (quantiles - middle) * beyond * np.sqrt(1 + 1 / years)


def _pooled(errors: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Average each cell's quantiles with those of cells alike in season, wetness and spread."""
    station, month = np.divmod(np.arange(width.size), 12)
    squared = filled(width**2)
    wetness = np.log(squared + 0.01 * squared.mean() + 1e-300).ravel()
    spread = np.log(0.01 + filled(gaps.mean(abs(errors), axis=(1, 2))))[station]
    distance = (((month[:, None] - month + 6) % 12 - 6) / _MONTHS_APART) ** 2
    distance += ((wetness[:, None] - wetness) / _LOG_NORMALS_APART) ** 2
    distance += ((spread[:, None] - spread) / _LOG_SPREADS_APART) ** 2
    weight = np.exp(-distance / 2) * np.where(station[:, None] == station, 1, _OTHER_STATION)
    weight *= np.isfinite(errors).sum(axis=-1).ravel()
    quantiles = filled(_cell_quantiles(errors)).reshape(width.size, -1)
    return ratio(weight @ quantiles, weight.sum(axis=1, keepdims=True), 0).reshape(*width.shape, -1)


def _stretch(errors: np.ndarray, pooled: np.ndarray) -> float:
    """The factor on the spread at which the 80% interval would have held 80% of these errors."""
    low, middle, high = (at(pooled, level)[..., None] for level in (0.1, 0.5, 0.9))
    reach = np.where(errors > middle, high - middle, middle - low)
    needed = gaps.quantiles(ratio(abs(errors - middle), reach * (reach > 1e-9)).ravel(), [0.8])[0]
    return 1.0 if np.isnan(needed) else float(np.clip(needed, 0.5, 2))
