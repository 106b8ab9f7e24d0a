"""The members of a blend, fitted to a group at one origin and asked for forecasts at later ones."""

from collections.abc import Sequence

import numpy as np

from ombros import gaps
from ombros.forecasting.learners import Learner, Training, fit_learner
from ombros.forecasting.methods import EEMD_SUFFIX, LEVEL, PERSISTENCE, SMOOTH
from ombros.forecasting.ridge import Ridge, fit_ridge
from ombros.history import History
from ombros.inputs.anomalies import Anomalies, Rows, source_names
from ombros.seeds import derive_seed

_LEAST_SHARE_OF_NORMAL = 0.2  # A linear model can go below zero; a month's expected rain cannot.


class Members:
    """One model for each member and lead.

    Attributes
    ----------
    importance
        (lead, source): the share of the linear signal that comes from each of `source_names`.
    """

    def __init__(
        self, names: Sequence[str], history: History, leads: int, training: Training
    ) -> None:
        self.names, self.leads, self.training = names, leads, training
        self.fitted = [name for name in names if name not in (SMOOTH, LEVEL, PERSISTENCE)]
        self.models: dict[tuple[str, int], Ridge | Learner] = {}
        sources = np.array(source_names(history))
        self.importance = np.full((leads, len(sources)), np.nan)
        anomalies = Anomalies(history)
        for lead in range(1, leads + 1) if self.fitted else ():
            plain = anomalies.rows(lead)
            ridges: dict[int, Ridge] = {}
            for name in self.fitted:
                rows = self._rows_for(name, anomalies, plain)
                width, model = len(rows.prior), name.removesuffix(EEMD_SUFFIX)
                ridge = ridges[width] = ridges.get(width) or fit_ridge(rows)
                seed = derive_seed(training.seed, *history.stations, name, history.origin, lead)
                self.models[name, lead] = (
                    ridge if model == "linear" else fit_learner(model, rows, ridge, training, seed)
                )
                if name == self.fitted[0]:
                    signal = (rows.source == sources[:, None]) @ ridge.effect**2
                    self.importance[lead - 1] = gaps.ratio(signal, signal.sum())

    def _rows_for(self, name: str, anomalies: Anomalies, rows: Rows) -> Rows:
        if not name.endswith(EEMD_SUFFIX):
            return rows
        return anomalies.with_modes(rows, self.training.eemd_trials, self.training.seed)

    def predict(self, history: History) -> np.ndarray:
        """The expected value from the history's origin, (member, station, lead)."""
        anomalies = Anomalies(history)
        forecasts = np.empty((len(self.names), len(history.stations), self.leads))
        for lead in range(1, self.leads + 1):
            rows = anomalies.rows(lead, latest=True)
            for index, name in enumerate(self.names):
                forecasts[index, :, lead - 1] = self._one(name, lead, anomalies, rows)[:, 0]
        return forecasts

    def _one(self, name: str, lead: int, anomalies: Anomalies, rows: Rows) -> np.ndarray:
        if name in (SMOOTH, LEVEL):
            return rows.normal if name == SMOOTH else rows.level
        if name == PERSISTENCE:
            length = anomalies.values.shape[-1]
            usual = anomalies.cycle.normal[:, length // 12, (length - 1) % 12]
            forecast = rows.normal + gaps.filled(anomalies.values[:, -1] - usual)[:, None]
            return np.maximum(forecast, 0) if anomalies.amount else forecast
        anomaly = self.models[name, lead].predict(self._rows_for(name, anomalies, rows).inputs)
        forecast = rows.level + rows.scale * np.clip(anomaly, -anomalies.limit, anomalies.limit)
        return (
            np.maximum(forecast, _LEAST_SHARE_OF_NORMAL * rows.normal)
            if anomalies.amount
            else forecast
        )
