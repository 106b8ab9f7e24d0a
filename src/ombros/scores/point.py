"""Scores of a single value for each month.

All work along the last axis and skip incomplete pairs. A zero denominator gives NaN, and standard
deviations divide by n.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ombros import gaps

RATINGS = ("very good", "good", "satisfactory", "unsatisfactory")
_RATING_LIMITS = {"nse": (-0.75, -0.65, -0.5), "rsr": (0.5, 0.6, 0.7), "pbias": (10, 15, 25)}


def _paired(*series: ArrayLike) -> list[np.ndarray]:
    arrays = np.broadcast_arrays(*(np.asarray(values, float) for values in series))
    complete = np.isfinite(arrays).all(axis=0)
    return [np.where(complete, values, np.nan) for values in arrays]


def _centred(values: np.ndarray) -> np.ndarray:
    # Measuring from the largest value first leaves a constant series exactly zero.
    offsets = values - np.fmax.reduce(values, axis=-1, keepdims=True, initial=-np.inf)
    return offsets - gaps.mean(offsets)[..., None]


def mae(forecast: ArrayLike, observed: ArrayLike) -> Any:
    """Mean absolute error, in the units of the data. Zero is best.

    >>> float(mae([12, 18], [10, 20]))
    2.0
    """
    forecast, observed = _paired(forecast, observed)
    return gaps.mean(abs(observed - forecast))[()]


def rmse(forecast: ArrayLike, observed: ArrayLike) -> Any:
    """Root mean squared error, in the units of the data. Zero is best."""
    forecast, observed = _paired(forecast, observed)
    return np.sqrt(gaps.mean((observed - forecast) ** 2))


def rsr(forecast: ArrayLike, observed: ArrayLike) -> Any:
    """RMSE over the observations' standard deviation (Moriasi et al., 2007). Zero is best."""
    forecast, observed = _paired(forecast, observed)
    return gaps.ratio(rmse(forecast, observed), np.sqrt(gaps.mean(_centred(observed) ** 2)))[()]


def nse(forecast: ArrayLike, observed: ArrayLike) -> Any:
    """Nash-Sutcliffe efficiency, ``1 - rsr**2``. One is best.

    Zero is the overall mean, so the seasonal cycle alone scores well. Read it beside `msss`.
    """
    return 1 - rsr(forecast, observed) ** 2


def msss(forecast: ArrayLike, observed: ArrayLike, reference: ArrayLike) -> Any:
    """The share of a reference's squared error that is removed (Murphy, 1988). One is best.

    >>> float(msss([11, 19], [10, 20], reference=[12, 18]))
    0.75
    """
    forecast, observed, reference = _paired(forecast, observed, reference)
    return 1 - gaps.ratio(rmse(forecast, observed), rmse(reference, observed)) ** 2


def pbias(forecast: ArrayLike, observed: ArrayLike) -> Any:
    """``100 * sum(observed - forecast) / sum(observed)`` (Gupta et al., 1999).

    Zero is best, and positive means that the forecast is too low.
    """
    forecast, observed = _paired(forecast, observed)
    return 100 * gaps.ratio(gaps.mean(observed - forecast), gaps.mean(observed))


def taylor_statistics(forecast: ArrayLike, observed: ArrayLike) -> dict[str, Any]:
    """The standard deviations, correlation and centred RMSE of a Taylor (2001) diagram."""
    forecast, observed = map(_centred, _paired(forecast, observed))
    own, true = np.sqrt(gaps.mean(forecast**2)), np.sqrt(gaps.mean(observed**2))
    return {
        "sd_forecast": own,
        "sd_observed": true,
        "correlation": gaps.ratio(gaps.mean(forecast * observed), own * true)[()],
        "centred_rmse": rmse(forecast, observed),
    }


def r2(forecast: ArrayLike, observed: ArrayLike) -> Any:
    """The squared Pearson correlation. One is best. Scikit-learn's ``r2_score`` is `nse`."""
    return taylor_statistics(forecast, observed)["correlation"] ** 2


def relative_errors(forecast: ArrayLike, observed: ArrayLike) -> np.ndarray:
    """Each month's absolute error over its observation; NaN where that is zero."""
    forecast, observed = _paired(forecast, observed)
    return gaps.ratio(abs(observed - forecast), observed)


def point_scores(forecast: ArrayLike, observed: ArrayLike) -> dict[str, Any]:
    """The six scores that the studies report."""
    return {score.__name__: score(forecast, observed) for score in (mae, rmse, nse, pbias, rsr, r2)}


def rating(score: str, value: float) -> str:
    """Moriasi et al.'s (2007) word for an NSE, RSR or PBIAS. They set it for monthly streamflow.

    >>> rating("nse", 0.7), rating("rsr", 0.5), rating("pbias", -25)
    ('good', 'very good', 'unsatisfactory')
    """
    if np.isnan(value):
        return ""
    badness = -value if score == "nse" else abs(value)
    return RATINGS[
        np.searchsorted(_RATING_LIMITS[score], badness, "left" if score == "rsr" else "right")
    ]
