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

# How fast the likeness of two (station, calendar month) cells fades, in a record of 40 years.
_MONTHS_APART, _LOG_NORMALS_APART, _LOG_SPREADS_APART, _AT_YEARS = 2.0, 0.35, 0.15, 40
_OTHER_STATION = 0.25
_SHOWERY_SHARE = 0.3  # A month is showery if its 35th percentile is under this share of its normal.
_MONTHS_TO_TRUST = 12  # Real errors have half the say once there are this many months of them.


@dataclass(frozen=True)
class Calibration:
    """Each (station, calendar month, level).

    Attributes
    ----------
    errors
        What to add to the forecast, or for amounts to its square root.
    seen, normal
        For amounts: the quantiles of what was observed, and its smoothed mean.
    own_share
        For amounts, (station, calendar month): how far the scaled ``seen`` replaces the errors.
    """

    errors: np.ndarray
    seen: np.ndarray
    normal: np.ndarray
    own_share: np.ndarray
    amount: bool

    def quantiles(self, forecast: np.ndarray, month: np.ndarray) -> np.ndarray:
        """(station, target, level) quantiles around forecasts for targets in these months."""
        errors = self.errors[:, month % 12]
        if not self.amount:
            return forecast[..., None] + errors
        seen, normal = self.seen[:, month % 12], self.normal[:, month % 12]
        shifted = np.maximum(np.sqrt(forecast)[..., None] + errors, 0) ** 2 * (seen != 0)
        scaled = gaps.filled(seen) * np.clip(ratio(forecast[..., None], normal, 1), 0.5, 2)
        own = self.own_share[:, month % 12, None]
        return own * scaled + (1 - own) * shifted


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
    else:
        spread = np.sqrt(gaps.mean((seen - normal) ** 2, axis=(1, 2)))
        width = np.broadcast_to(spread[:, None, None], normal.shape)
    power = 0.5 if amount else 1
    errors, plain = (ratio(seen**power - centre**power, width) for centre in (forecast, normal))
    verified = real.any(axis=0).sum()
    trust = verified / (verified + _MONTHS_TO_TRUST)
    stake = real * (filled(width) if amount else 1)
    gain = ratio((filled(abs(errors)) * stake).sum(), (filled(abs(plain)) * stake).sum(), 1)
    errors = np.where(real, errors, errors * (1 + trust * (gain - 1)))
    if not amount:
        errors = errors - gaps.mean(errors)[..., None]
    likeness = _likeness(errors, normal[..., 0] if amount else np.ones(normal.shape[:-1]))
    pooled, past = _pooled(errors, likeness), gaps.quantiles(seen, LEVELS)
    usually_wet = (at(past, 0.1) != 0)[..., None]
    stretch = _stretch(np.where(real & usually_wet, errors, np.nan), pooled) ** trust
    middle = at(pooled, 0.5)[..., None]
    own_share = _own_share(seen, past, normal, _pooled(plain, likeness)) if amount else 0 * normal
    shifts = width * (middle + stretch * (pooled - middle))
    return Calibration(shifts, past, normal, own_share, amount)


def _own_share(
    seen: np.ndarray, past: np.ndarray, normal: np.ndarray, pooled: np.ndarray
) -> np.ndarray:
    """From 0 to 1, how badly borrowed errors suit each cell's amounts.

    In a month of rare showers the lower quantiles are tiny, and any shift would swing them wildly.
    And a cell whose values a Kolmogorov-Smirnov test tells from the pooled shape keeps its own.
    """
    showery = 2 - 2 * ratio(at(past, 0.35), _SHOWERY_SHARE * normal[..., 0], 0)
    expected = normal * np.maximum(1 + pooled, 0) ** 2
    years = np.isfinite(seen).sum(axis=-1)
    under = ratio((seen[..., None] <= expected[..., None, :]).sum(axis=-2), years[..., None])
    unlike = 2 * (np.sqrt(years) * (abs(under - LEVELS) * (expected > 0)).max(axis=-1) - 1)
    return filled(np.clip(np.maximum(showery, unlike), 0, 1))


def _cell_quantiles(errors: np.ndarray) -> np.ndarray:
    """Each cell's quantiles, widened for a short sample and extended past its extremes."""
    quantiles = gaps.quantiles(errors, LEVELS)
    years = np.maximum(np.isfinite(errors).sum(axis=-1, keepdims=True), 2)
    outermost = (2 / 3) / (years + 1 / 3)
    beyond = ratio(ndtri(LEVELS), ndtri(np.clip(LEVELS, outermost, 1 - outermost)), 1)
    middle = at(quantiles, 0.5)[..., None]
    return middle + (quantiles - middle) * beyond * np.sqrt(1 + 1 / years)


def _likeness(errors: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """(cell, cell) weights by season, wetness and spread. Shorter records borrow more widely."""
    station, month = np.divmod(np.arange(normal.size), 12)
    years = np.isfinite(errors).sum(axis=-1).ravel()
    wetness = np.log(filled(normal) + 0.01 * filled(normal).mean() + 1e-300).ravel()
    spread = np.log(0.01 + filled(gaps.mean(abs(errors), axis=(1, 2))))[station]
    distance = (((month[:, None] - month + 6) % 12 - 6) / _MONTHS_APART) ** 2
    distance += ((wetness[:, None] - wetness) / _LOG_NORMALS_APART) ** 2
    distance += ((spread[:, None] - spread) / _LOG_SPREADS_APART) ** 2
    weight = np.exp(-distance / 2 * np.maximum(years, 5)[:, None] / _AT_YEARS) * years
    weight *= np.where(station[:, None] == station, 1, _OTHER_STATION)
    return ratio(weight, weight.sum(axis=1, keepdims=True), 0)


def _pooled(errors: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """Average each cell's quantiles with those of the cells that are like it."""
    quantiles = filled(_cell_quantiles(errors))
    return (likeness @ quantiles.reshape(len(likeness), -1)).reshape(quantiles.shape)


def _stretch(errors: np.ndarray, pooled: np.ndarray) -> float:
    """The factor on the spread at which the 80% interval would have held 80% of these errors."""
    low, middle, high = (at(pooled, level)[..., None] for level in (0.1, 0.5, 0.9))
    reach = np.where(errors > middle, high - middle, middle - low)
    needed = gaps.quantiles(ratio(abs(errors - middle), reach * (reach > 1e-9)).ravel(), [0.8])[0]
    return 1.0 if np.isnan(needed) else float(np.clip(needed, 0.5, 2))
