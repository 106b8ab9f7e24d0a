"""Climatology: the same calendar months in earlier years. Every score is measured against it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ombros import gaps, months
from ombros.history import History
from ombros.scores.probabilistic import LEVELS, at, chance_below

_NARROWEST_THIRD_MM = 0.5


def from_earlier_years(
    history: History,
    length: int,
    targets: np.ndarray,
    statistic: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """A statistic of the totals over ``length`` months that end in each target's calendar month.

    Only years before the target's are used, and at a lead of up to 12 its origin knows them all.
    The statistic maps (station, 12, year) to (station, 12, ...).
    The result is (station, *targets, ...).
    """
    yearly = months.by_year(gaps.running_total(history.values, length)).swapaxes(1, 2)
    year, month = np.divmod(targets - history.start, 12)
    each = [statistic(yearly[..., : max(y, 0)]) for y in range(year.min(), year.max() + 1)]
    return np.stack(each, axis=1)[:, year - year.min(), month]


def values_at(series: np.ndarray, start: int, targets: np.ndarray) -> np.ndarray:
    """The (station, *targets) values of a series, NaN outside it."""
    index = targets - start
    inside = (index >= 0) & (index < series.shape[-1])
    return np.where(inside, series[:, np.where(inside, index, 0)], np.nan)


@dataclass(frozen=True)
class Climatology:
    """Each (station, *targets). The tercile bounds are NaN where they all but coincide."""

    observed: np.ndarray
    years: np.ndarray
    mean: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    quantiles: np.ndarray

    @property
    def lowest_share(self) -> np.ndarray:
        """The share of the months at or under the lower bound that belongs to the lowest third.

        It is 1 unless over a third of years were dry. Dry months are then shared with the middle
        third, so that each third's usual chance is still one in three.
        """
        dry = np.maximum(chance_below(self.quantiles, 0), 1 / 3)
        return np.where(self.lower == 0, 1 / (3 * dry), 1.0)

    @classmethod
    def of(cls, history: History, length: int, targets: np.ndarray) -> Self:
        """For the totals over ``length`` months that end at the targets."""

        def describe(sample: np.ndarray) -> np.ndarray:
            counts = np.stack([np.isfinite(sample).sum(axis=-1), gaps.mean(sample)], axis=-1)
            return np.concatenate(
                [counts, gaps.quantiles(sample, [1 / 3, 2 / 3, *LEVELS])], axis=-1
            )

        # Float32, as stored, so that a constant series has exactly no error.
        table = from_earlier_years(history, length, targets, describe).astype(np.float32)
        years, mean, lower, upper = np.moveaxis(table[..., :4], -1, 0)
        spread = at(table[..., 4:], 0.9) - at(table[..., 4:], 0.1)
        narrowest = np.maximum(0.05 * spread, _NARROWEST_THIRD_MM * history.variable.is_rain)
        lower, upper = np.where(upper - lower > narrowest, [lower, upper], np.nan)
        observed = values_at(gaps.running_total(history.values, length), history.start, targets)
        return cls(observed.astype(np.float32), years, mean, lower, upper, table[..., 4:])
