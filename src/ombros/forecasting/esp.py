"""Ensemble streamflow prediction (Day, 1985): the usual baseline of a river forecast."""

from dataclasses import dataclass

import numpy as np

from ombros import gaps
from ombros.inputs.rows import Rows
from ombros.inputs.sources.memory import LATEST
from ombros.inputs.sources.runoff import ESP, SIMULATED


@dataclass(frozen=True)
class CorrectedESP:
    """The ESP's anomaly, plus the (station, 1) ``lasting`` share of the model's latest error.

    Anomalies are from each calendar month's mean, which removes the model's bias.
    """

    lasting: np.ndarray

    def predict(self, rows: Rows) -> np.ndarray:
        ahead, error = _ahead_and_error(rows)
        return ahead + self.lasting * error


def fit_esp(rows: Rows) -> CorrectedESP:
    """Find the share of the error at the origin that is still there at the target."""
    ahead, error = _ahead_and_error(rows)
    error = np.where(np.isnan(rows.target), 0, error)
    slope = gaps.ratio((gaps.filled(rows.target - ahead) * error).sum(1), (error**2).sum(1), 0)
    return CorrectedESP(np.clip(slope, 0, 1)[:, None])


def _ahead_and_error(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    signals = {signal.name: gaps.filled(signal.values) for signal in rows.signals}
    return signals[ESP], signals[LATEST] - signals[SIMULATED]
