"""Ranges for a record too short to model. Two years' range holds a third only one time in three."""

from functools import cache

import numpy as np
from scipy.special import stdtrit

from ombros import gaps, months
from ombros.gaps import filled, ratio
from ombros.history import History
from ombros.scores.probabilistic import LEVELS

_MOST_TIMES_THE_RECORD = (
    2.5  # Student's tails on a few values would otherwise reach absurd amounts.
)
_LONE_SHARE = 0.15  # The step assumed where a total has no neighbour: 30% of an amount.


def _ordinary(monthly: np.ndarray) -> np.ndarray:
    """No month far above the upper quartile, so that one typo cannot widen its neighbours."""
    return np.minimum(monthly, 2 * filled(gaps.quantiles(monthly, [0.75])))


def _neighbours(monthly: np.ndarray) -> np.ndarray:
    return np.roll(monthly, 1, axis=-1) + np.roll(monthly, -1, axis=-1)


@cache
def _student(most: int) -> np.ndarray:
    """(degrees of freedom from 1, level) quantiles of Student's t."""
    return stdtrit(np.arange(1, most + 1)[:, None], LEVELS)


def predictive_quantiles(history: History, length: int) -> np.ndarray:
    """(station, 12, level) quantiles of the next total over ``length`` months to end in each month.

    They are Student's prediction interval, ``mean + t s sqrt(1 + 1 / n)``, in square roots for
    amounts, with the variance pooled over three calendar months. The step between neighbouring
    months counts as one more degree of freedom, so that even a single year has a range.
    """
    sample = months.by_year(history.totals(length)).swapaxes(1, 2)
    amount = history.variable.is_amount and not (sample < 0).any()
    values = np.sqrt(sample) if amount else sample
    years, centre = np.isfinite(values).sum(axis=-1), gaps.mean(values)
    squares = filled((values - centre[..., None]) ** 2).sum(axis=-1)
    # Neighbouring totals share all but one of their months.
    steps = _ordinary(length * (centre - np.roll(centre, 1, axis=-1)) ** 2 / 2)
    nearby = gaps.mean(np.stack([np.roll(steps, shift, axis=-1) for shift in (1, 0, -1, -2)]), 0)
    own = np.maximum(years - 1, 0)
    freedom = own + _neighbours(own) + 1
    variance = (
        squares
        + _neighbours(_ordinary(squares))
        + filled(nearby, filled(_LONE_SHARE * centre) ** 2) * years
    ) / freedom
    # The steps are four, so a single year's range need not have the tails of one degree.
    reach = _student(int(freedom.max()) + 3)[freedom + 2]
    quantiles = centre[..., None] + reach * np.sqrt(variance * (1 + ratio(1, years)))[..., None]
    if not amount:
        return quantiles
    record = filled(sample).max(axis=(1, 2), initial=0, keepdims=True)
    return np.minimum(np.maximum(quantiles, 0) ** 2, _MOST_TIMES_THE_RECORD * record)
