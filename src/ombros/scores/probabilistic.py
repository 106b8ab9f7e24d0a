"""Scores of distributions, each of which is a last axis of quantiles at `LEVELS`."""

import numpy as np
from numpy.typing import ArrayLike

from ombros import gaps

# Every 5%, and two more in each tail for the chances of rare amounts.
LEVELS = np.array([0.01, 0.025, *(np.arange(1, 20) / 20), 0.975, 0.99])
EVEN = slice(2, -2)
BINS = 20


def at(quantiles: np.ndarray, level: float) -> np.ndarray:
    """The quantile at one of the levels."""
    return quantiles[..., abs(LEVELS - level).argmin()]


def chance_below(quantiles: np.ndarray, amount: ArrayLike) -> np.ndarray:
    """The chance of the amount or less, interpolating between quantiles.

    Equal quantiles are a mass at that value, such as a dry month. Beyond the outer quantiles the
    tails fall off exponentially.

    >>> float(chance_below(100 * LEVELS, 42.0).round(6))
    0.42
    """
    amount = np.broadcast_to(np.asarray(amount, float), quantiles.shape[:-1])
    passed = (quantiles <= amount[..., None]).sum(axis=-1)
    above = np.clip(passed, 1, len(LEVELS) - 1)
    low, high = (
        np.take_along_axis(quantiles, i[..., None], axis=-1)[..., 0] for i in (above - 1, above)
    )
    share = gaps.ratio(amount - low, high - low, np.inf)
    inside = LEVELS[above - 1] + np.clip(share, 0, 1) * np.diff(LEVELS)[above - 1]
    # Each further step of the outermost width cuts the tail by the same factor as the last did.
    steps = np.where(passed == 0, abs(share), np.maximum(share - 1, 0))
    tail = LEVELS[0] * (LEVELS[0] / LEVELS[1]) ** steps
    chance = np.where(passed == 0, tail, np.where(passed == len(LEVELS), 1 - tail, inside))
    return np.where(np.isnan(amount + low), np.nan, chance)


def crps(quantiles: np.ndarray, observed: ArrayLike) -> np.ndarray:
    """Continuous ranked probability score of each forecast, in the units of the data.

    Twice the mean pinball loss at 5%, 10%, ..., 95% (Gneiting and Ranjan, 2011). Zero is best.
    """
    error = np.asarray(observed, float)[..., None] - quantiles[..., EVEN]
    return 2 * (error * (LEVELS[EVEN] - (error < 0))).mean(axis=-1)


def rps(
    p_below: ArrayLike, p_above: ArrayLike, was_below: ArrayLike, was_above: ArrayLike
) -> np.ndarray:
    """Ranked probability score of each tercile forecast (Epstein, 1969). Zero is best.

    >>> float(rps(0.5, 0.25, True, False))
    0.3125
    """
    return np.subtract(p_below, was_below) ** 2 + np.subtract(p_above, was_above) ** 2


def binned(chance: np.ndarray, happened: np.ndarray) -> np.ndarray:
    """Each forecast as (3, BINS): 1, whether it happened, and its chance, in that chance's bin."""
    index = np.clip(gaps.filled(chance, -1) * BINS, -1, BINS - 1) // 1
    which = index[..., None] == np.arange(BINS)
    parts = np.stack([np.ones(chance.shape), happened, gaps.filled(chance)], axis=-1)
    return parts[..., None] * which[..., None, :]


def roc_area(bins: np.ndarray) -> np.ndarray:
    """The area under the ROC curve, from summed `binned` forecasts. 0.5 is chance, 1 is best."""
    events = bins[..., 1, :]
    others = bins[..., 0, :] - events
    outranked = (events * (others.cumsum(axis=-1) - others / 2)).sum(axis=-1)
    return gaps.ratio(outranked, events.sum(axis=-1) * others.sum(axis=-1))


def reliability(bins: np.ndarray) -> np.ndarray:
    """The Brier score's reliability term (Murphy, 1973), from summed `binned` forecasts.

    It is the mean squared gap between the stated chance and how often it came true. Zero is best.
    """
    count, events, stated = np.moveaxis(bins, -2, 0)
    return gaps.ratio(gaps.ratio((stated - events) ** 2, count, 0).sum(axis=-1), count.sum(axis=-1))
