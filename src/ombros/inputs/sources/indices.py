"""Climate indices, and other series measured at the stations."""

from collections.abc import Iterator, Sequence

import numpy as np

from ombros import gaps
from ombros.gaps import filled
from ombros.history import History
from ombros.inputs.anomalies import Anomalies, fading_sum, recent
from ombros.inputs.cycle import running_cycle
from ombros.inputs.runoff.weather import DEMAND, RAIN
from ombros.inputs.sources.base import Prior, Signal, Source
from ombros.targets import Target

INDEX = Prior(0.02, 0.02)  # Most indices do nothing at a given place, and the rest little.
_INDEX_FOR_A_SEASON = Prior(0.3)
_RAIN = Prior(0.3, 0.05)  # As an input to runoff or a water level, it is expected to matter.
_TREND_HALF_LIFE = 90  # Months. An index is measured from its recent mean, so it cannot drift away.
_TREND_PRIOR_MONTHS = 24  # That mean starts at zero, with this much weight.
_CARRIED_MONTHS, _CARRIED_SHARE = 2, 0.8  # Across a gap. The ocean changes slowly.


def index_anomalies(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(series, month) standardised and detrended anomalies, and where they are only guessed."""
    anomalies = np.clip(running_cycle(series).anomalies(series), -6, 6)
    unknown = np.isnan(anomalies)
    seen = fading_sum(1.0 - unknown, _TREND_HALF_LIFE) + _TREND_PRIOR_MONTHS
    anomalies = np.clip(anomalies - fading_sum(filled(anomalies), _TREND_HALF_LIFE) / seen, -3, 3)
    for _ in range(_CARRIED_MONTHS):
        anomalies = filled(anomalies, _CARRIED_SHARE * gaps.shifted(anomalies, 1))
    return anomalies, unknown


class Indices(Source):
    """Each index's anomaly, and its change from the mean of the last six months."""

    @staticmethod
    def names(history: History) -> list[str]:
        return list(history.indices)

    def monthly(
        self, seen: Anomalies, targets: Sequence[Target], origins: np.ndarray
    ) -> Iterator[Signal]:
        if not (indices := seen.history.indices):
            return
        anomalies, unknown = index_anomalies(np.array(list(indices.values())))
        changes = anomalies - recent(filled(anomalies), 6) / 6**0.5
        for row, name in enumerate(indices):
            for label, values in ((name, anomalies), (f"change in {name}", changes)):
                guessed = unknown[None, row, origins]
                yield Signal(label, name, values[None, row, origins], INDEX, guessed=guessed)

    def yearly(self, seen: Anomalies, target: Target, origins: np.ndarray) -> Iterator[Signal]:
        for name, series in seen.history.indices.items():
            # Two months steady an index of pressure. A year that lacks the earlier has the later.
            latest, before = series[origins], gaps.shifted(series, 1)[origins]
            usual_step = filled(gaps.mean(latest - before))
            values = (latest + filled(before + usual_step, latest)) / 2
            yield Signal(name, name, values[None], _INDEX_FOR_A_SEASON)


class Covariates(Source):
    """Rain over 1, 3 and 12 months where it is not the target; the group's mean of the rest."""

    @staticmethod
    def names(history: History) -> list[str]:
        # A river's rain and evaporation have sources of their own.
        taken = (RAIN, DEMAND) if history.is_water else ()
        return [name for name in history.covariates if name not in taken]

    def monthly(
        self, seen: Anomalies, targets: Sequence[Target], origins: np.ndarray
    ) -> Iterator[Signal]:
        for name in self.names(seen.history):
            series = seen.history.covariates[name]
            if name == "rain":
                cycle = running_cycle(series, amount=True, summed=True)
                rain = np.clip(cycle.anomalies(series), -3, 3)
                for count in (1, 3, 12):
                    values = recent(filled(rain), count)[:, origins]
                    guessed = np.isnan(rain[:, origins])
                    yield Signal(f"rain {count}", name, values, _RAIN, guessed=guessed)
            else:
                anomalies, unknown = (part[:, origins] for part in index_anomalies(series))
                mean = gaps.mean(anomalies, axis=0)[None]
                yield Signal(name, name, mean, INDEX, guessed=np.atleast_2d(unknown.all(axis=0)))

    def yearly(self, seen: Anomalies, target: Target, origins: np.ndarray) -> Iterator[Signal]:
        for signal in self.monthly(seen, [target], origins):
            values = np.where(signal.guessed, np.nan, signal.values)
            prior = Prior(max(signal.prior.sd, _INDEX_FOR_A_SEASON.sd / 2))
            yield Signal(signal.name, signal.source, values, prior, family=signal.source)
