"""The linear model of a river or a water level: its own regression, corrected for each month.

The constants were chosen with ``benchmarks/rivers.py``.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ombros import gaps, months
from ombros.forecasting.linear import Linear, redundancy
from ombros.inputs.rows import Columns, Rows

_FEWEST_ROWS = 12
_FLOW_LIMIT = 2.5  # Standard deviations. A great flood counts as a large one, or it would rule.
_UPDATES = 4
_PRIOR_STRENGTH = 2  # Degrees of freedom of the prior on each family's variance: a weak one.
_STARTING_SD, _STARTING_NOISE = 0.1, 0.5
_MONTH_SHARE = 0.4  # A month's correction has a prior this many times as wide as the signal's own.
# The weight of a month's rows in the correction of a month that is 0, 1, 2 or more months away.
_MONTH_WEIGHTS = np.array([1, 0.7, 0.25, 0, 0, 0, 0])[months.APART]


@dataclass(frozen=True)
class SeasonalLinear(Linear):
    """A linear model with (station, 12, column) coefficients for the target's calendar month."""

    by_month: np.ndarray

    def predict(self, rows: Rows) -> np.ndarray:
        return (rows.inputs * self.by_month[:, rows.month].swapaxes(1, 2)).sum(axis=1)


@dataclass(frozen=True)
class _Sums:
    """X'X and X'y of each (station, calendar month), and y'y and the count of each station."""

    gram: np.ndarray
    moment: np.ndarray
    squares: np.ndarray
    count: np.ndarray

    @classmethod
    def of(cls, rows: Rows) -> Self:
        known = np.isfinite(rows.target)
        limit = _FLOW_LIMIT if rows.amount else rows.limit
        target = np.clip(gaps.filled(rows.target), -limit, limit)
        inputs, grams, moments = rows.inputs * known[:, None], [], []
        for month in range(12):
            x, y = inputs[..., rows.month == month], target[:, rows.month == month]
            grams.append(x @ x.swapaxes(1, 2))
            moments.append(_times(x, y))
        return cls(np.stack(grams, 1), np.stack(moments, 1), (target**2).sum(1), known.sum(1))


def fit_river_ridge(rows: Rows) -> Linear:
    """Fit each station's coefficients b for the whole year, and then a correction c for each month.

    With the sums over a month m's rows, and weights w that fade over the months beside it::

        c = inverse(sum(w X'X) / noise + diag(1 / (0.4 prior)²)) sum(w (X'y - X'X b)) / noise
    """
    if np.isfinite(rows.target).sum() < _FEWEST_ROWS:
        return Linear.empty(rows)
    sums, prior = _Sums.of(rows), rows.columns.prior
    all_year, noise, variance = _whole_year(sums, rows.columns)
    unexplained = sums.moment - _times(sums.gram, all_year[:, None])
    gram = np.einsum("mk,skij->smij", _MONTH_WEIGHTS, sums.gram) / noise[:, None, None, None]
    moment = _MONTH_WEIGHTS @ unexplained / noise[:, None, None]
    penalty = np.diag(1 / (_MONTH_SHARE * prior) ** 2)
    correction = np.linalg.solve(gram + penalty, moment[..., None])[..., 0]

    power = np.einsum("smii->si", sums.gram)
    all_year *= power > 0  # A signal that a station has never had earns nothing.
    effect = np.sqrt((all_year**2 * power).sum(axis=0) / sums.count.sum())
    repeats = redundancy(gaps.filled(rows.target))
    return SeasonalLinear(all_year, variance, effect, repeats, all_year[:, None] + correction)


def _whole_year(sums: _Sums, columns: Columns) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The (station, column) coefficients, the (station,) noise and the (column,) prior variance.

    The stations' coefficients lie around a common centre, with a variance for each family of
    columns. Both are learned by MacKay's (1992) evidence updates::

        C = inverse(X'X / noise + diag(1 / variance))
        b = C (X'y / noise + centre / variance)
        g = 1 - diag(C) / variance, how far the data have determined each coefficient
    """
    gram, moment = sums.gram.sum(axis=1), sums.moment.sum(axis=1)
    centre, variance = columns.expected, np.maximum(columns.prior, _STARTING_SD) ** 2
    noise = np.full(len(gram), _STARTING_NOISE)
    for _ in range(_UPDATES):
        covariance = np.linalg.inv(gram / noise[:, None, None] + np.diag(1 / variance))
        found = _times(covariance, moment / noise[:, None] + centre / variance)
        errors = sums.squares + (found * (_times(gram, found) - 2 * moment)).sum(axis=1)
        noise = (errors + 1) / (sums.count + 1)  # One more row of error 1 keeps it above zero.
        determined = 1 - np.einsum("sii->si", covariance) / variance
        from_data = found - (1 - determined) * centre
        centre = (from_data.sum(axis=0) + columns.expected) / (determined.sum(axis=0) + 1)
        size = np.bincount(columns.family, (((found - centre) / columns.prior) ** 2).sum(axis=0))
        count = np.bincount(columns.family, determined.sum(axis=0))
        earned = (size + _PRIOR_STRENGTH) / (count + _PRIOR_STRENGTH)
        variance = columns.prior**2 * earned[columns.family]
    return found, noise, variance


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]
