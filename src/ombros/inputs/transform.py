"""The scale on which a river's departures are about normal, and alike in wet and dry months."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ombros import gaps, months
from ombros.history import History
from ombros.reference import or_all_years

_POWER = 0.25
_OFFSET_SHARE = 0.02  # Of the mean flow. It keeps a trickle from counting as far from nothing.
_LEAST_SD_SHARE = 0.1  # Of the year's mean, so that a shower in a dry month is no extreme.
_FEWEST_YEARS = 3


@dataclass(frozen=True)
class Transform:
    """``(flow + offset) ** 0.25`` at each station. A level has no offset, and stays as it is."""

    offset: np.ndarray | None

    @classmethod
    def of(cls, values: np.ndarray, *, is_amount: bool) -> Self:
        """For (station, month) values."""
        return cls(_OFFSET_SHARE * gaps.filled(gaps.mean(values)) if is_amount else None)

    def forward(self, values: np.ndarray) -> np.ndarray:
        """(station, ...) values, on the transformed scale."""
        if self.offset is None:
            return values
        return (np.maximum(values, 0) + self._offset_for(values)) ** _POWER

    def back(self, values: np.ndarray, floor: float = 0.0) -> np.ndarray:
        """(station, ...) values of the transformed scale, in the record's own unit."""
        if self.offset is None:
            return values
        return np.maximum(np.maximum(values, 0) ** (1 / _POWER) - self._offset_for(values), floor)

    def _offset_for(self, values: np.ndarray) -> np.ndarray:
        return np.reshape(np.asarray(self.offset), (-1, *[1] * (values.ndim - 1)))


@dataclass(frozen=True)
class MonthlyScale:
    """The (station, 12) mean and standard deviation of each calendar month."""

    mean: np.ndarray
    sd: np.ndarray

    @classmethod
    def of(cls, series: np.ndarray, past: History) -> Self:
        """For (station, month) values on a History's axis, over the years of its climatology.

        Each month's variance is pooled with its two neighbours', with weights 1-4-1.
        """
        every_year = months.by_year(series).swapaxes(1, 2)
        counts = months.by_year(past.in_reference(1)).T == 1
        years = or_all_years(np.where(counts, every_year, np.nan), every_year)
        enough = np.isfinite(years).sum(axis=-1) >= _FEWEST_YEARS
        mean = gaps.mean(years)
        variance = np.where(enough, gaps.mean((years - mean[..., None]) ** 2), np.nan)
        around = [np.roll(variance, 1, axis=-1), *[variance] * 4, np.roll(variance, -1, axis=-1)]
        sd = gaps.filled(np.sqrt(gaps.mean(np.array(around), axis=0)))
        return cls(mean, np.maximum(sd, _LEAST_SD_SHARE * sd.mean(axis=-1, keepdims=True)))

    def standardised(self, series: np.ndarray, month: np.ndarray | None = None) -> np.ndarray:
        """(station, case) values in standard deviations. By default they run on from a January."""
        month = np.arange(series.shape[-1]) % 12 if month is None else month % 12
        departures = series - self.mean[:, month]
        return np.where(
            self.sd[:, month] > 0, gaps.ratio(departures, self.sd[:, month]), 0 * departures
        )
