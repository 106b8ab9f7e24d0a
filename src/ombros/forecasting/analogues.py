"""A river's distribution, from the errors of the past forecasts that were most like this one.

Errors are measured on the transformed scale, so the spread follows the size of the forecast. The
constants were chosen with ``benchmarks/rivers.py``.
"""

import numpy as np

from ombros import gaps, months
from ombros.inputs.transform import Transform
from ombros.scores.probabilistic import LEVELS

# The standard deviations by which likeness fades: in months, in the size of the forecast over the
# whole year, and in its anomaly for the time of year. The last two are in standard deviations.
_MONTHS_APART, _SIZES_APART, _ANOMALIES_APART = 6.0, 1.2, 2.5
_LEAST_LIKENESS = 0.01  # So a forecast beyond all earlier ones still has many analogues.
_BESIDE = np.array([1, 0.5, 0, 0, 0, 0, 0])[months.APART]  # Weights in a month's typical size.
_CASES_OF_THE_YEAR = 4  # Added to a month's errors, so that a few small ones set no narrow range.
_FEWEST_CASES, _ENOUGH_CASES = 12, 60
# From where noise seldom reaches, to where it never does.
_CLEAR_SKILL, _CLEAR_MEMORY = (0.0, 0.05), (0.12, 0.24)
# Weights on the quantiles that give their mean. The outermost stand for the tails.
_EDGES = np.r_[0, (LEVELS[1:] + LEVELS[:-1]) / 2, 1]


def mean_of(quantiles: np.ndarray) -> np.ndarray:
    """The expected value of (..., level) quantiles."""
    return quantiles @ np.diff(_EDGES)


class Analogues:
    """The past errors of some stations, for one target.

    Parameters
    ----------
    issued, observed
        (station, case) the past forecasts and what came, both filed under the target's last month.
    ends
        (case,) those months.
    """

    def __init__(
        self, issued: np.ndarray, observed: np.ndarray, ends: np.ndarray, transform: Transform
    ) -> None:
        self._transform, self._month = transform, ends % 12
        self._issued, self._outcomes = transform.forward(issued), transform.forward(observed)
        errors = self._outcomes - self._issued
        self._count = np.isfinite(errors).sum(axis=-1)
        if transform.offset is not None:  # Dry months have a chance of their own.
            errors = np.where(observed > 0, errors, np.nan)
            self._least = np.where(observed > 0, observed, np.inf).min(axis=-1, initial=np.inf)
        self._typical = self._by_month(abs(errors), _CASES_OF_THE_YEAR)
        self._errors = gaps.ratio(errors, self._typical[:, self._month])

    def clarity(self, memory: np.ndarray) -> np.ndarray:
        """(station,) from 0 for a series like noise, to 1 for one that can clearly be forecast.

        Either its ``memory`` shows that, or the share of the variance that its forecasts removed.
        """
        outcomes = np.where(np.isnan(self._issued), np.nan, self._outcomes)
        errors = self._departures(outcomes - self._issued)
        left = gaps.ratio(gaps.mean(errors**2), gaps.mean(self._departures(outcomes) ** 2), 1)
        by_skill = np.interp(gaps.filled(1 - left), _CLEAR_SKILL, (0, 1))
        return np.maximum(by_skill, np.interp(memory, _CLEAR_MEMORY, (0, 1)))

    def maturity(self) -> np.ndarray:
        """(station,) from 0 to 1, as the errors grow from a year's to five years'."""
        share = np.clip((self._count - _FEWEST_CASES) / (_ENOUGH_CASES - _FEWEST_CASES), 0, 1)
        return np.where(np.isfinite(self._errors).any(axis=-1), share, 0)

    def quantiles(self, forecast: np.ndarray, ends: np.ndarray, zero: np.ndarray) -> np.ndarray:
        """(station, case, level) quantiles around forecasts with these chances of nothing."""
        month, centre = ends % 12, self._transform.forward(forecast)
        wet_levels = gaps.ratio(LEVELS - zero[..., None], 1 - zero[..., None], 0)
        errors = _weighted_quantiles(self._errors, self._likeness(centre, month), wet_levels)
        transformed = centre[..., None] + self._typical[:, month, None] * errors
        if self._transform.offset is None:
            return transformed
        flows = _above_zero(self._transform.back(transformed, floor=-np.inf), self._least)
        return np.where(wet_levels > 0, flows, 0)

    def _likeness(self, centre: np.ndarray, month: np.ndarray) -> np.ndarray:
        """(station, case, past case) weights: the product of three Gaussian kernels."""
        usual = self._monthly_mean(self._issued)
        past_anomaly, anomaly = self._issued - usual[:, self._month], centre - usual[:, month]
        monthly_sd = np.sqrt(self._by_month(past_anomaly**2, 0))
        past_anomaly = gaps.ratio(past_anomaly, monthly_sd[:, self._month], 0)
        anomaly = gaps.ratio(anomaly, monthly_sd[:, month], 0)
        sd = np.sqrt(gaps.mean((self._issued - gaps.mean(self._issued)[:, None]) ** 2))[:, None]
        past_size, size = gaps.ratio(self._issued, sd, 0), gaps.ratio(centre, sd, 0)

        in_season = _kernel(months.APART[month[:, None], self._month] / _MONTHS_APART)
        in_size = _kernel((size[..., None] - past_size[:, None]) / _SIZES_APART)
        in_anomaly = _kernel((anomaly[..., None] - past_anomaly[:, None]) / _ANOMALIES_APART)
        return in_season * in_size * in_anomaly

    def _sums(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (station, 12) sum and count of the known values of each calendar month."""
        of_month = (self._month[:, None] == np.arange(12)).astype(float)
        return gaps.filled(values) @ of_month, np.isfinite(values) @ of_month

    def _monthly_mean(self, values: np.ndarray) -> np.ndarray:
        return gaps.ratio(*self._sums(values))

    def _departures(self, values: np.ndarray) -> np.ndarray:
        return values - self._monthly_mean(values)[:, self._month]

    def _by_month(self, values: np.ndarray, cases_of_the_year: float) -> np.ndarray:
        """(station, 12) means over each month, those beside it, and some cases of the year."""
        total, count = self._sums(values)
        of_the_year = cases_of_the_year * gaps.mean(values)[:, None]
        return gaps.ratio(total @ _BESIDE + of_the_year, count @ _BESIDE + cases_of_the_year)


def _kernel(distance: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * gaps.filled(distance) ** 2) + _LEAST_LIKENESS


def _weighted_quantiles(errors: np.ndarray, weights: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Of (station, past case) errors, under (station, case, past case) weights."""
    quantiles = np.zeros(levels.shape)
    for station, own in enumerate(errors):
        order = np.argsort(own)[: np.isfinite(own).sum()]
        if not len(order):
            continue
        weight = weights[station][:, order]
        middles = (weight.cumsum(axis=-1) - weight / 2) / weight.sum(axis=-1, keepdims=True)
        for case, chances in enumerate(middles):
            quantiles[station, case] = np.interp(levels[station, case], chances, own[order])
    return quantiles


def _above_zero(flows: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Flows that, under each station's least, fall by shares and not by steps, as a recession does.

    Under ``least`` a flow q becomes ``least exp(q / least - 1)``, which joins it smoothly.
    """
    least = np.where(np.isfinite(least), least, 1)[:, None, None]
    return np.where(flows < least, least * np.exp(np.clip(flows / least - 1, -5, 0)), flows)
