"""The lower tail of a river that has never been dry.

Errors in square roots reach zero with a real chance, above all when the forecast is already low.
That suits rain. A river that is fed from a store falls by ratios, and so stays above zero.
"""

import numpy as np
from scipy.special import ndtri

from ombros import gaps
from ombros.scores.probabilistic import LEVELS, at

_TAIL_FROM = 0.25
_DEVIATIONS_BEYOND = np.maximum(ndtri(_TAIL_FROM) - ndtri(LEVELS), 0)


def with_lognormal_tail(quantiles: np.ndarray, usual: np.ndarray, past: np.ndarray) -> np.ndarray:
    """The quantiles, with ``q(p) = q(0.25) exp(s (z(p) - z(0.25)))`` under the lower quartile.

    z is the standard normal's quantile. s, the spread of the logarithm, is the least of those of
    the three distributions, each of which is (..., level).

    Parameters
    ----------
    quantiles
        The forecast.
    usual
        A forecast of the normal, with the same errors.
    past
        The record.
    """
    spreads = (
        _log_spread(quantiles, _TAIL_FROM),
        _log_spread(usual, _TAIL_FROM),
        _log_spread(past, 0.1),  # One record's quartile lies too near its median to measure it.
    )
    spread = gaps.filled(np.fmin.reduce(spreads))[..., None]
    tail = at(quantiles, _TAIL_FROM)[..., None] * np.exp(-spread * _DEVIATIONS_BEYOND)
    return np.where(_DEVIATIONS_BEYOND > 0, tail, quantiles)


def _log_spread(quantiles: np.ndarray, level: float) -> np.ndarray:
    """The sigma of a lognormal with the same median and quantile. NaN if that quantile is zero."""
    return np.log(gaps.ratio(at(quantiles, 0.5), at(quantiles, level))) / -ndtri(level)
