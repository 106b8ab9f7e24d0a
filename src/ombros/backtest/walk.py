"""The first pass: each member's forecast from every origin, for one group."""

from collections.abc import Sequence

import numpy as np

from ombros.forecasting.learners import Training
from ombros.forecasting.members import Members
from ombros.history import History


def walk(
    history: History, refits: Sequence[int], members: Sequence[str], leads: int, training: Training
) -> dict[str, np.ndarray]:
    """Fit at each refit, and forecast from it and the eleven origins after it.

    Returns ``forecasts`` on (member, station, refit, origin, lead), and the ``importance`` of the
    inputs at the last refit.
    """
    forecasts = np.full((len(members), len(history.stations), len(refits), 12, leads), np.nan)
    for index, refit in enumerate(refits):
        fitted = Members(members, history.until(refit), leads, training)
        for origin in range(refit, min(refit + 11, history.origin) + 1):
            forecasts[:, :, index, origin - refit] = fitted.predict(history.until(origin))
    return {"forecasts": forecasts, "importance": fitted.importance}
