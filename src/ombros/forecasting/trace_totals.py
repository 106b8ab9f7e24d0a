"""Traces moved so that a season's total has the distribution that was forecast for it.

A season has a model of its own, so its months' forecasts do not add up to it exactly.
"""

import numpy as np

from ombros import gaps
from ombros.forecasting.traces import evenly_spaced, in_order_of


def matched(members: np.ndarray, total: np.ndarray, floor: np.ndarray, amount: bool) -> np.ndarray:
    """The (member, station, month) traces of a season's months, with their sums replaced.

    The member with the i-th of n sums gets the total's quantile at ``(i - 1/2) / n``. An amount's
    months are multiplied by one factor, so a dry month stays dry. A level's months share the
    difference in proportion to their standard deviations.

    Parameters
    ----------
    total
        (station, level) quantiles of the sum. Where it is NaN, the traces stay as they are.
    floor
        (station, 1): the least value that each station can have.

    Examples
    --------
    >>> members = np.array([[[10.0, 30.0]], [[0.0, 10.0]]])
    >>> matched(members, np.full((1, 23), 20.0), np.zeros((1, 1)), amount=True)[:, 0].tolist()
    [[5.0, 15.0], [0.0, 20.0]]
    """
    sums = members.sum(axis=-1, keepdims=True, dtype=float)
    wanted = in_order_of(evenly_spaced(total[:, None], len(members), floor), sums)
    if amount:
        # A member without a drop has no shares of its own, and takes the usual ones.
        shares = np.where(sums > 0, _shares(members), _shares(members.mean(axis=0)))
        moved = wanted * shares
    else:
        moved = members + (wanted - sums) * _shares(members.std(axis=0))
    return np.where(np.isnan(wanted + sums), members, np.maximum(moved, floor))


def distance(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(station, month): how far the members' quantiles moved, on average, in their own units.

    It is the earth mover's distance, ``mean(|sorted(after) - sorted(before)|)``.
    """
    return abs(np.sort(after, axis=0) - np.sort(before, axis=0)).mean(axis=0)


def _shares(sizes: np.ndarray) -> np.ndarray:
    return gaps.ratio(sizes, sizes.sum(axis=-1, keepdims=True), 1 / sizes.shape[-1])
