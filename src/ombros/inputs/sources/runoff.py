"""What the runoff model makes of each basin: its flow now, and in the months ahead."""

from collections.abc import Iterator, Sequence

import numpy as np

from ombros.history import History
from ombros.inputs.anomalies import Anomalies
from ombros.inputs.runoff.calibration import calibrate
from ombros.inputs.runoff.kernel import ensemble_roots, simulate
from ombros.inputs.runoff.weather import RAIN, weather_of
from ombros.inputs.sources.base import Prior, Signal, Source
from ombros.inputs.sources.memory import with_square
from ombros.inputs.transform import MonthlyScale
from ombros.targets import Target

RUNOFF_MODEL = "the runoff model"
SIMULATED, ESP = "simulated flow", "ESP"
_SIMULATED, _ESP = Prior(0.3), Prior(0.6)
_FEWEST_MONTHS = 48  # Of flow and rain together, for seven parameters.
# Parameters are kept for six years, once the record is twelve years long. They rest on its last 30.
_YEARS_KEPT, _SETTLED_YEARS, _CALIBRATION_YEARS = 6, 12, 30
_ESP_YEARS = 32


class RunoffModel(Source):
    """The anomalies of the simulated flow at the origin, and of the ESP's mean for each target.

    An ESP (ensemble streamflow prediction) runs the model on from the origin's stores with the
    weather of earlier years. It knows the snow and the soil, which the river does not show yet.
    """

    def __init__(self, past: History) -> None:
        super().__init__(past)
        self._parameters = _calibrated(past) if self.names(past) else {}
        self._scales: dict[int, MonthlyScale] = {}

    @staticmethod
    def names(history: History) -> list[str]:
        return [RUNOFF_MODEL] if RAIN in history.covariates else []

    def monthly(
        self, seen: Anomalies, targets: Sequence[Target], origins: np.ndarray
    ) -> Iterator[Signal]:
        if not self.names(self.past):
            return
        history, leads = seen.history, max(target.lead for target in targets)
        roots = self._roots(history, origins, leads)
        if not self._scales:  # The first rows are all those of the past.
            self._scales = {lead: MonthlyScale.of(one, self.past) for lead, one in enumerate(roots)}
        lacks_rain = np.isnan(history.covariates[RAIN][:, origins])
        now = self._scales[0].standardised(roots[0], origins)
        yield Signal(SIMULATED, RUNOFF_MODEL, now, _SIMULATED, guessed=lacks_rain)
        for target in targets:
            ahead = self._scale_of_esp(target.lead).standardised(roots[target.lead], origins)
            esp = Signal(ESP, RUNOFF_MODEL, ahead, _ESP, target=target, guessed=lacks_rain)
            yield from with_square(esp)

    def _scale_of_esp(self, lead: int) -> MonthlyScale:
        """Its spread lies halfway between the ESP's own and that of the target month's flow.

        So the ESP counts for more at the times of year when the stores decide more.
        """
        of_flow, of_esp = np.roll(self._scales[0].sd, -lead, axis=-1), self._scales[lead]
        return MonthlyScale(of_esp.mean, np.sqrt(of_flow * of_esp.sd))

    def _roots(self, history: History, origins: np.ndarray, leads: int) -> np.ndarray:
        """(lead from 0, station, origin): the root of the simulated flow, and then of the ESP's."""
        roots = np.full((leads + 1, len(history.stations), len(origins)), np.nan)
        weather = weather_of(history, self.past.origin)
        for row, parameters in self._parameters.items():
            flows, stores = simulate(parameters[:, None].copy(), weather[row])
            for_each_year = np.repeat(parameters[:, None], _ESP_YEARS, axis=1)
            ahead = ensemble_roots(for_each_year, weather[row], stores, origins, leads)
            roots[0, row] = np.sqrt(flows[origins, 0])
            roots[1:, row] = np.where(ahead < 0, np.nan, ahead)
        # Before a station's rain begins, the model only runs on mean weather.
        has_begun = np.isfinite(history.covariates[RAIN]).cumsum(axis=-1)[:, origins] > 0
        return np.where(has_begun, roots, np.nan)


def _calibrated(past: History) -> dict[int, np.ndarray]:
    """The parameters of each station that has enough flow and rain together, by its row."""
    paired = np.where(np.isnan(past.covariates[RAIN]), np.nan, past.values)
    kept_since = past.origin - past.origin // 12 % _YEARS_KEPT * 12
    months_by_then = np.isfinite(paired[:, : max(kept_since + 1 - past.start, 0)]).sum(axis=1)
    ends = np.where(months_by_then >= 12 * _SETTLED_YEARS, kept_since, past.origin)
    weathers = {end: weather_of(past.until(end), end) for end in set(ends.tolist())}
    parameters = {}
    for row, end in enumerate(ends.tolist()):
        weather = weathers[end][row]
        known = np.flatnonzero(np.isfinite(paired[row, : len(weather)]))
        if len(known) < _FEWEST_MONTHS or np.isnan(weather).any():
            continue
        first = known[-12 * _CALIBRATION_YEARS :][0] // 12 * 12
        span = slice(first, known[-1] + 1)
        is_flow = past.variable.is_amount
        parameters[row] = calibrate(weather[span], paired[row, span], is_flow=is_flow)
    return parameters
