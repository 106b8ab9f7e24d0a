"""A History as departures from normal, and the level that is expected before any model is fitted.

Each month's value uses only the months up to it. Even its normal is the one known at the time, so
that training poses exactly the problem that forecasting does. The constants were chosen with
``benchmarks/skill.py``: such persistence is common to most climates, but too small for one record
to measure.
"""

from functools import cached_property

import numpy as np
from scipy.signal import lfilter

from ombros import gaps, months
from ombros.gaps import filled, ratio
from ombros.history import History
from ombros.inputs.cycle import FEWEST_YEARS, MEAN_DAYS, running_cycle, without_spikes
from ombros.reference import or_all_years

# The share of a departure from normal that is expected to last, by its half-life in months.
LEVEL_TRUST = {12: 0.15, 84: 0.42}
LEVEL_NEIGHBOURS = 0.4  # The group's share in a station's level of rain.
CARRY_OVER, CARRY_OVER_HALF_LIFE = 0.08, 0.7  # Of the latest anomalies of rain.
CARRY_OVER_NEIGHBOURS = 0.6  # Spells are regional, and one gauge's month is mostly showers.
# In standard deviations. Rain has outliers. A falling water table really does go far.
RAIN_LIMIT, OTHER_LIMIT = 3.0, 10.0


def fading_sum(values: np.ndarray, half_life: float) -> np.ndarray:
    """``s[t] = values[t] + 0.5 ** (1 / half_life) * s[t - 1]`` along the last axis."""
    return lfilter([1.0], [1.0, -(0.5 ** (1 / half_life))], values)


def recent(anomalies: np.ndarray, count: int) -> np.ndarray:
    """The sum over the last months, scaled to a variance of about one."""
    return lfilter(np.full(count, count**-0.5), [1.0], anomalies) if count > 1 else anomalies


def _reference_years(history: History) -> np.ndarray | None:
    """(2, whole years known): the positions at which the reference's years start and stop."""
    if history.reference is None:
        return None
    first_year = history.start // 12
    latest_years = range(first_year - 1, history.origin // 12 + 1)
    periods = [history.reference.years(latest) for latest in latest_years]
    ends = np.array([(period.start, period.stop) for period in periods])
    return np.maximum(ends.T - first_year, 0)


class Anomalies:
    """The cycle, departures and level of a History. Arrays are (station, month) unless stated."""

    def __init__(self, history: History) -> None:
        self.history, self.variable = history, history.variable
        self.amount = history.variable.is_amount
        self.values = without_spikes(history.values) if self.amount else history.values
        self.cycle = running_cycle(
            self.values,
            amount=self.amount,
            summed=self.variable.is_summed,
            counted=_reference_years(history),
        )
        self.limit = RAIN_LIMIT if history.variable.is_rain else OTHER_LIMIT

    @cached_property
    def own(self) -> np.ndarray:
        """Each station's standardised anomaly, NaN where unknown."""
        return np.clip(self.cycle.anomalies(self.values), -self.limit, self.limit)

    @cached_property
    def regional(self) -> np.ndarray:
        """(1, month): the group's mean anomaly, NaN where no station has one."""
        return gaps.mean(self.own, axis=0)[None]

    @cached_property
    def shift(self) -> np.ndarray:
        """The expected shift in level: a share of the normal for amounts, else a difference.

        It is ``sum(trust * fading_sum(value - normal) / fading_sum(normal))`` over `LEVEL_TRUST`.
        """
        cycle, length = self.cycle, self.values.shape[-1]
        normal = cycle.as_known(np.where(cycle.years >= FEWEST_YEARS, cycle.normal, np.nan), length)
        excess = self.values - normal
        measure = np.where(np.isnan(excess), 0, normal if self.amount else 1.0)
        # Each sum is divided by at least a year's worth, so that a few months set no level.
        usual = filled(gaps.mean(cycle.normal))[:, np.arange(length) // 12] if self.amount else 1.0
        shift = np.zeros(excess.shape)
        for half_life, trust in LEVEL_TRUST.items():
            total = np.maximum(fading_sum(measure, half_life), min(24, 1.2 * half_life) * usual)
            shift += trust * ratio(fading_sum(filled(excess), half_life), total, 0)
        if not self.variable.is_rain:
            return shift
        regional = ratio(shift.sum(axis=0), (shift != 0).sum(axis=0), 0)
        return LEVEL_NEIGHBOURS * regional + (1 - LEVEL_NEIGHBOURS) * shift

    @cached_property
    def _spell(self) -> np.ndarray:
        """The anomalies of the last month or two, mostly the group's."""
        regional, share = filled(self.regional), CARRY_OVER_NEIGHBOURS
        mixed = share * regional + (1 - share) * filled(self.own, regional)
        return fading_sum(mixed, CARRY_OVER_HALF_LIFE)

    def normal(self, origins: np.ndarray, lead: int) -> np.ndarray:
        """(station, origin): the smoothed normal of a target month, as known at each position."""
        known, targets = (origins + 1) // 12, origins + lead
        normal = self.cycle.normal[:, known, targets % 12]
        if not self.variable.is_summed:
            return normal
        leap = months.days_in(targets + self.history.start) / MEAN_DAYS[targets % 12]
        # A gauge that is stuck on one value knows nothing of leap years.
        return np.where(self.cycle.sd[:, known, targets % 12] > 0, normal * leap, normal)

    def level(
        self, normal: np.ndarray, scale: np.ndarray, origins: np.ndarray, lead: int
    ) -> np.ndarray:
        """(station, origin): a month's normal, moved by the shift and the latest spell."""
        level = normal + self.shift[:, origins] * (normal if self.amount else 1)
        if not self.variable.is_rain:
            return level
        carried = CARRY_OVER * 0.5 ** ((lead - 1) / CARRY_OVER_HALF_LIFE) * self._spell[:, origins]
        return level + carried * np.minimum(scale, normal)

    def carried(self, departures: np.ndarray) -> np.ndarray:
        """Departures with gaps filled by the last known one, unless the series is rain.

        A store remembers. The last value fades by the lag-one autocorrelation seen until then.
        """
        if self.variable.is_rain:
            return departures
        pairs = self.own * gaps.shifted(self.own, 1)
        squares = np.where(np.isnan(pairs), 0, self.own**2).cumsum(axis=-1)
        memory = np.clip(ratio(filled(pairs).cumsum(axis=-1), squares, 0), 0, 1)
        month = np.arange(departures.shape[-1])
        last = np.maximum.accumulate(np.isfinite(departures) * month, axis=-1)
        return np.take_along_axis(departures, last, axis=-1) * memory ** (month - last)

    @cached_property
    def departure(self) -> np.ndarray:
        """Each month's departure from its normal, with gaps `carried` or else 0."""
        month = np.arange(self.values.shape[-1])
        return filled(
            self.carried(self.values - self.cycle.normal[:, (month + 1) // 12, month % 12])
        )

    def yearly_totals(self, length: int) -> np.ndarray:
        """(station, 12, year): the totals that end in each calendar month."""
        history = self.history
        totals = history.values if history.season else gaps.running_total(self.values, length)
        return months.by_year(totals).swapaxes(1, 2)

    def usual_years(self, length: int) -> np.ndarray:
        """The `yearly_totals` that make the climatology, with gaps for the others."""
        every_year = self.yearly_totals(length)
        if self.history.reference is None:
            return every_year
        counts = months.by_year(self.history.in_reference(length)).T == 1
        return or_all_years(np.where(counts, every_year, np.nan), every_year)

    def usual_totals(self, length: int) -> np.ndarray:
        """(station, 12): the latest normal of the totals that end in each calendar month."""
        if self.history.season:
            return gaps.mean(self.usual_years(length))
        return np.sum([np.roll(self.cycle.normal[:, -1], i, axis=-1) for i in range(length)], 0)
