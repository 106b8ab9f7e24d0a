"""The product's inputs: anomalies of the station, its neighbours and any predictors, by season.

Each month's row uses only the months up to it. Even its normal is the one known at the time, so
that training poses exactly the problem that forecasting does.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.signal import lfilter

from ombros import gaps
from ombros.gaps import filled, ratio
from ombros.history import CARRIED_MONTHS, History
from ombros.inputs.cycle import FEWEST_YEARS, running_cycle, without_spikes
from ombros.inputs.decomposition import COLUMNS, eemd_inputs
from ombros.seeds import derive_seed

# The share of a departure from normal that is expected to last, by its half-life in months.
LEVEL_TRUST = {12: 0.15, 84: 0.42}
CARRY_OVER, CARRY_OVER_HALF_LIFE = 0.08, 0.7  # Of the latest anomalies of rain.
NEIGHBOURS_SHARE = 0.4
TREND_HALF_LIFE = 90  # An index is measured from its own recent mean, so it cannot drift away.
EEMD = "EEMD modes"

# The standard deviation expected of a coefficient: all year, and for its change with the season.
_OWN, _SLOW, _INDEX, _AHEAD = (0.03, 0.025), (0.03, 0.0125), (0.02, 0.02), (0.3, 0.05)
_SEASON_WEIGHT = np.array([1, 1, 0.5, 0.5])  # Of the sine and cosine of two harmonics.


@dataclass(frozen=True)
class Rows:
    """Inputs and targets for one lead, each (station, origin), and the inputs' descriptions.

    A forecast is ``level + scale * model(inputs)``.

    Attributes
    ----------
    inputs
        (station, origin, column), with 0 for an unknown anomaly.
    target
        What the model should have given; NaN where the target month is not yet known.
    weight
        More for the variable months, whose errors matter most, and less for early, short normals.
    normal, level
        The smoothed normal of the target month, and the same after following recent departures.
    source, family, prior
        For each column: what it is made from, the columns that it shares a penalty with, and the
        expected size of its coefficient.
    """

    inputs: np.ndarray
    target: np.ndarray
    weight: np.ndarray
    normal: np.ndarray
    level: np.ndarray
    scale: np.ndarray
    source: np.ndarray
    family: np.ndarray
    prior: np.ndarray


def _fading_sum(values: np.ndarray, half_life: float) -> np.ndarray:
    return lfilter([1.0], [1.0, -(0.5 ** (1 / half_life))], values)


def _recent(anomalies: np.ndarray, months: int) -> np.ndarray:
    """The sum over the last months, scaled to a variance of about one."""
    return lfilter(np.full(months, months**-0.5), [1.0], anomalies) if months > 1 else anomalies


def _index_anomalies(series: np.ndarray) -> np.ndarray:
    anomalies = np.clip(running_cycle(series).anomalies(series), -6, 6)
    seen = _fading_sum(np.isfinite(anomalies).astype(float), TREND_HALF_LIFE)
    anomalies = np.clip(
        anomalies - _fading_sum(filled(anomalies), TREND_HALF_LIFE) / (seen + 24), -3, 3
    )
    for _ in range(CARRIED_MONTHS):
        anomalies = filled(anomalies, 0.8 * gaps.shifted(anomalies, 1))
    return anomalies


def source_names(history: History) -> list[str]:
    """What the inputs are made from, in the words that a run reports."""
    own = ["the station's recent months", "the neighbours' recent months"]
    given = [*history.covariates, *history.predictors, *history.known_ahead]
    return list(dict.fromkeys([*own, *given, EEMD]))


class Anomalies:
    """All that the models are told about a History."""

    def __init__(self, history: History) -> None:
        self.history, self.amount = history, history.variable.is_amount
        self.values = without_spikes(history.values) if self.amount else history.values
        self.cycle = running_cycle(self.values, amount=self.amount)
        # Rain has outliers. Other series, such as a falling water table, really do go far.
        self.limit = 3.0 if history.variable.is_rain else 10.0

    @cached_property
    def own(self) -> np.ndarray:
        """Each station's standardised anomaly, NaN where unknown."""
        return np.clip(self.cycle.anomalies(self.values), -self.limit, self.limit)

    @cached_property
    def shift(self) -> np.ndarray:
        """The expected shift in level: a share of the normal for amounts, else a difference."""
        cycle, length = self.cycle, self.values.shape[-1]
        normal = cycle.as_known(np.where(cycle.years >= FEWEST_YEARS, cycle.normal, np.nan), length)
        excess = self.values - normal
        measure = np.where(np.isnan(excess), 0, normal if self.amount else 1.0)
        # Each sum is divided by at least a year's worth, so that a few months set no level.
        usual = filled(gaps.mean(cycle.normal))[:, np.arange(length) // 12] if self.amount else 1.0
        shift = np.zeros(excess.shape)
        for half_life, trust in LEVEL_TRUST.items():
            total = np.maximum(_fading_sum(measure, half_life), min(24, 1.2 * half_life) * usual)
            shift += trust * ratio(_fading_sum(filled(excess), half_life), total, 0)
        if not self.history.variable.is_rain:
            return shift
        regional = ratio(shift.sum(axis=0), (shift != 0).sum(axis=0), 0)
        return NEIGHBOURS_SHARE * regional + (1 - NEIGHBOURS_SHARE) * shift

    @cached_property
    def _regional(self) -> np.ndarray:
        return filled(gaps.mean(self.own, axis=0))

    @cached_property
    def _spell(self) -> np.ndarray:
        """The anomalies of the last month or two, mostly the group's."""
        mixed = 0.6 * self._regional + 0.4 * filled(self.own, self._regional)
        return _fading_sum(mixed, CARRY_OVER_HALF_LIFE)

    def _level(
        self, normal: np.ndarray, scale: np.ndarray, origins: np.ndarray, lead: int
    ) -> np.ndarray:
        """What is expected before any model is fitted.

        Wet and dry spells last a little in most climates, by less than one record can measure.
        """
        level = normal + self.shift[:, origins] * (normal if self.amount else 1)
        if not self.history.variable.is_rain:
            return level
        carried = CARRY_OVER * 0.5 ** ((lead - 1) / CARRY_OVER_HALF_LIFE) * self._spell[:, origins]
        return level + carried * np.minimum(scale, normal)

    @cached_property
    def _signals(self) -> list[tuple[str, np.ndarray, tuple[float, float]]]:
        """Each series that serves every lead, with its source and prior."""
        history, (own_name, neighbours_name, *_) = self.history, source_names(self.history)
        regional, own = self._regional, filled(self.own, self._regional)
        signals = [(own_name, _recent(own, n), _OWN if n < 12 else _SLOW) for n in (1, 3, 12)]
        name = neighbours_name if len(own) > 1 else own_name
        signals += [(name, _recent(regional, n), _OWN) for n in (1, 3)]
        for name, series in history.covariates.items():
            if name == "rain":
                rain = filled(np.clip(running_cycle(series, amount=True).anomalies(series), -3, 3))
                signals += [(name, _recent(rain, n), _AHEAD) for n in (1, 3, 12)]
            else:
                signals.append((name, filled(gaps.mean(_index_anomalies(series), axis=0)), _INDEX))
        if history.predictors:
            indices = _index_anomalies(np.array(list(history.predictors.values())))
            changes = filled(indices - _recent(filled(indices), 6) / 6**0.5)
            for name, index, change in zip(
                history.predictors, filled(indices), changes, strict=True
            ):
                signals += [(name, index, _INDEX), (name, change, _INDEX)]
        return signals

    def _known_ahead(self, lead: int) -> list[tuple[str, np.ndarray, tuple[float, float]]]:
        # Anomalies from its own past at this lead and calendar month remove the model's bias.
        series = {name: values[:, lead - 1] for name, values in self.history.known_ahead.items()}
        return [
            (name, filled(np.clip(running_cycle(values).anomalies(values), -4, 4)), _AHEAD)
            for name, values in series.items()
        ]

    def rows(self, lead: int, *, latest: bool = False) -> Rows:
        """The rows of every origin, or of the latest only."""
        stations, length = self.values.shape
        origins = np.arange(length - 1 if latest else 0, length)
        known, month = (origins + 1) // 12, (origins + lead) % 12
        cycle = self.cycle
        years, normal, scale = (
            field[:, known, month] for field in (cycle.years, cycle.normal, cycle.sd)
        )
        typical = np.sqrt((cycle.sd[:, known] ** 2).mean(axis=-1))
        level = np.where(typical > 0, self._level(normal, scale, origins, lead), normal)
        observed = gaps.shifted(self.values, -lead)[:, origins]
        target = np.clip(ratio(observed - level, scale), -self.limit - 1, self.limit + 1)

        sources, series, priors = zip(*self._signals, *self._known_ahead(lead), strict=True)
        signals = np.empty((stations, len(origins), len(series), 1))
        for column, values in enumerate(series):
            signals[:, :, column, 0] = values[..., origins]
        angle = np.pi / 6 * month[:, None] * [1, 2]
        waves = np.sqrt(2) * np.stack([np.sin(angle), np.cos(angle)], axis=-1).reshape(-1, 4)
        season = np.column_stack([np.ones(len(origins)), waves])[:, None]
        return Rows(
            inputs=(signals * season).reshape(stations, len(origins), -1),
            target=np.where(years > FEWEST_YEARS, target, np.nan),
            weight=np.sqrt(ratio(scale, typical, 0) * years / (years + 3)),
            normal=normal,
            level=level,
            scale=scale,
            source=np.repeat(sources, 5),
            family=(2 * np.arange(len(series))[:, None] + [0, 1, 1, 1, 1]).ravel(),
            prior=(np.array(priors)[:, [0, 1, 1, 1, 1]] * np.r_[1, _SEASON_WEIGHT]).ravel(),
        )

    def with_modes(self, rows: Rows, trials: int, seed: int) -> Rows:
        """The rows with the EEMD modes of each one's own past anomalies."""
        length = self.values.shape[-1]
        origins = range(length - rows.target.shape[1], length)
        modes = [
            eemd_inputs(series, origins=origins, trials=trials, seed=derive_seed(seed, name))
            for name, series in zip(self.history.stations, self.own, strict=True)
        ]
        return replace(
            rows,
            inputs=np.concatenate([rows.inputs, filled(np.array(modes))], axis=-1),
            source=np.r_[rows.source, [EEMD] * COLUMNS],
            family=np.r_[rows.family, np.full(COLUMNS, rows.family[-1] + 1)],
            prior=np.r_[rows.prior, np.full(COLUMNS, _INDEX[0])],
        )
