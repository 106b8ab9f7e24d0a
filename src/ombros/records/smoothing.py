"""Recognise a record that was smoothed beforehand.

A filter puts each month into several values, so any model seems to foresee them. A slow river or a
well is smooth too, but by its memory of the last month or two. It lacks the marks of a filter.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ombros import gaps, months

_FEWEST_MONTHS = 60
_WIDEST_MEAN = 25
_LEAST_WEATHER = 0.03  # Of the series' spread. With less beside its cycle, a formula made it.
# A river with more than a trickle, as a share of its mean, in fewer months has too few events.
_TRICKLE, _LEAST_FLOWING = 0.05, 0.25

# Each limit is set beyond the real records of the benchmarks, and lies further out for a short one.
_ECHO, _CLEAR_ECHO = -0.3, -5.5  # A running mean gives -0.5. The second is a t statistic.
_REACHES = (8, 15, 21)  # Months on each side. Wider means are known by their echo.
_RECOVERED, _RECOVERED_CHANCE = 0.97, 45  # The second is over the months.
_FOLDS = 5

# Whole records of 500 gauges and grid cells give 0.59 or more, and a two-month mean, the lightest
# smoothing, 0.13 to 0.31. A short record's ratio is noisy, so the limit is multiplied by
# exp(-allowance / sqrt(months)).
_QUIET, _ALLOWANCE = 0.65, 12
_FILTERED = 0.3  # A random walk gives 0.57, and the weights 1-2-1 about 0.2.
_REVERSAL = -0.33  # The autocorrelation of changes that undo each other is -0.5, and of others 0.


def looks_smoothed(values: np.ndarray, *, is_rain: bool = True) -> bool:
    """Whether a monthly series bears the mark of a filter.

    Parameters
    ----------
    values
        Consecutive months, starting in any month, with NaN for gaps. Under five years, or one
        value a year, is too little to tell and gives False.
    is_rain
        Rain has next to no memory, so less evidence will do.
    """
    values = np.asarray(values, float)
    departures = _departures(values)
    count = int(np.count_nonzero(~np.isnan(np.diff(departures, 4)))) + 4
    if count < _FEWEST_MONTHS:
        return False
    if is_rain:
        return _is_quiet(departures, count) and (
            _is_too_steady(departures) or _has_filters_mark(values, count)
        )
    has_weather = np.nanstd(departures) > _LEAST_WEATHER * np.nanstd(values)
    above_least = (values - np.nanmin(values))[~np.isnan(values)]
    flowing = np.mean(above_least > _TRICKLE * above_least.mean())
    return bool(has_weather and flowing >= _LEAST_FLOWING and _has_filters_mark(values, count))


def _has_filters_mark(values: np.ndarray, count: int) -> bool:
    """Whether second differences echo, or distant months help to work out a month."""
    correlation, clarity = _echoes(_departures(np.diff(values, 2)), 0.8)
    if ((correlation < _ECHO) & (clarity < _CLEAR_ECHO))[2:].any():  # Nature has the first two.
        return True
    limit = _RECOVERED - _RECOVERED_CHANCE / count
    return any(_recovery(_departures(values), reach) < limit for reach in _REACHES)


def _departures(values: np.ndarray) -> np.ndarray:
    """From each calendar month's mean."""
    years = months.by_year(values)
    return (years - gaps.mean(years, axis=0)).ravel()


def _echoes(changes: np.ndarray, uncapped_share: float) -> tuple[np.ndarray, np.ndarray]:
    """The autocorrelation of changes at lags from 1, and its t statistic.

    A month that enters a k-month mean leaves it k months later, with the opposite sign. The
    largest changes are capped, or the rise and fall of one wet season would pass for that.
    """
    cap = gaps.quantiles(np.abs(changes), [uncapped_share])[0] or np.inf
    changes = np.clip(changes, -cap, cap)
    products = changes * np.array(
        [gaps.shifted(changes, lag) for lag in range(1, _WIDEST_MEAN + 1)]
    )
    correlation = gaps.ratio(gaps.mean(products), gaps.mean(changes**2))
    clarity = gaps.ratio(np.nansum(products, axis=1), np.sqrt(np.nansum(products**2, axis=1)))
    return gaps.filled(correlation), gaps.filled(clarity)


def _recovery(departures: np.ndarray, reach: int) -> float:
    """The error of a month worked out from all within ``reach``, over that from the nearest.

    A filter silences some periods, which ties each value to distant ones, so the ratio is well
    under 1. In nature only the three months on each side help, and those around a year away. Both
    errors are of regressions fitted to other years, and the ratio is the median of five periods'.
    It is NaN if the record is too short for this reach.
    """
    known, month = ~np.isnan(departures), np.arange(len(departures))
    is_known = sliding_window_view(known, 2 * reach + 1)
    usable = is_known[:, reach - 1 : reach + 2].all(axis=1) & (is_known.mean(axis=1) > 0.9)
    bridged = np.interp(month, month[known], departures[known])
    windows = sliding_window_view(bridged, 2 * reach + 1)[usable]
    if len(windows) < 4 * reach:
        return np.nan
    # Every window counts about the same, be it of floods or of drought.
    roughness = np.diff(windows, 2).std(axis=1, keepdims=True)
    windows = gaps.ratio(windows, roughness + 0.1 * np.median(roughness), 0)
    pairs = (windows[:, reach + 1 :] + windows[:, reach - 1 :: -1]) / 2
    bend, farther = windows[:, reach] - pairs[:, 0], pairs[:, 1:] - pairs[:, :1]
    natural = np.isin(np.arange(2, reach + 1), (2, 3, 11, 12, 13))
    nearest = np.c_[farther[:, natural], farther.mean(axis=1)]
    return float(np.median(gaps.ratio(_errors(farther, bend), _errors(nearest, bend))))


def _errors(inputs: np.ndarray, target: np.ndarray) -> list[float]:
    """The size of the errors in each fold, of least squares fitted to the others."""
    errors, gram, moments = [], inputs.T @ inputs, inputs.T @ target
    ridge = np.eye(len(gram)) * (1e-12 * np.trace(gram) + np.finfo(float).tiny)
    for rows, wanted in zip(
        *(np.array_split(part, _FOLDS) for part in (inputs, target)), strict=True
    ):
        weights = np.linalg.solve(gram - rows.T @ rows + ridge, moments - rows.T @ wanted)
        errors.append(float(np.linalg.norm(wanted - rows @ weights)))
    return errors


def _is_quiet(departures: np.ndarray, count: int) -> bool:
    """Whether rainfall lacks the month-to-month noise that all real rain has.

    With ``a`` the departures, the fourth difference of ``a`` passes only periods under about four
    months. For independent months its mean square is 70 variances, and that of ``a[t] - a[t - k]``
    is 2, so their ratio times 2/70 is 1. A smoothed record is quiet: the ratio is low for k = 12.
    So is rain that follows El Niño closely, so more is needed.
    """
    limit = _QUIET * np.exp(-_ALLOWANCE / np.sqrt(count - 4))
    return _noise(departures) < limit * _power(departures[12:] - departures[:-12])


def _is_too_steady(departures: np.ndarray) -> bool:
    """Whether the ratio for k = 1 is far below a random walk's, or changes are undone later."""
    changes = np.diff(departures)
    correlation, _ = _echoes(changes, 0.9)
    is_undone = correlation[1:].min() < _REVERSAL and correlation[0] > _REVERSAL / 2
    return bool(_noise(departures) < _FILTERED * _power(changes) or is_undone)


def _noise(departures: np.ndarray) -> float:
    return _power(np.diff(departures, 4)) * 2 / 70


def _power(series: np.ndarray) -> float:
    """The mean absolute value, squared: unlike the mean square, no single season decides it."""
    return float(gaps.mean(np.abs(series))) ** 2
