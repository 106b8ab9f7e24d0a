"""The second pass: blend the members and calibrate, at each refit, from errors known by then."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ombros import gaps
from ombros.backtest.reference import Climatology, from_earlier_years
from ombros.backtest.schedule import WINDOW_YEARS, Group, State, states
from ombros.forecasting.blend import blend_weights
from ombros.forecasting.calibration import calibrate
from ombros.forecasting.methods import Method
from ombros.forecasting.short_record import predictive_quantiles
from ombros.history import History
from ombros.inputs.anomalies import Anomalies

Span = tuple[int, int]  # The first and last lead of a total. One month is (lead, lead).


@dataclass(frozen=True)
class Block:
    """The stations to report on, with all that their groups forecast in the first pass.

    Attributes
    ----------
    history
        These stations and every station that shares a group with one.
    issued
        Each member's (station, origin, lead) forecasts on the history's axis.
    groups
        At each refit, the groups that hold any of the stations.
    origins
        The origins to report, ending at the history's.
    """

    stations: Group
    history: History
    issued: Mapping[str, np.ndarray]
    groups: Mapping[int, Sequence[Group]]
    origins: np.ndarray
    leads: int


@dataclass(frozen=True)
class Outlook:
    """One method's ``mean`` (station, origin) and ``quantiles`` (station, origin, level)."""

    mean: np.ndarray
    quantiles: np.ndarray


class Distributions:
    """The outlooks of a block, for any method and spans of leads."""

    def __init__(self, block: Block, spans: Sequence[Span]) -> None:
        self.block, self.own = block, block.history.select(block.stations)
        self.state = states(self.own.values)[:, block.origins - self.own.start]
        self.reference = {
            (a, b): Climatology.of(self.own, b - a + 1, block.origins + b) for a, b in spans
        }
        any_short = (self.state == State.SHORT).any()
        self._widened = {span: self._widen(span) for span in spans if any_short}
        self.pasts = [
            Anomalies(block.history.select(group).until(refit))
            for refit, groups in block.groups.items()
            for group in groups
        ]

    def of(self, method: Method) -> tuple[dict[Span, Outlook], np.ndarray]:
        """The outlook for each span, and the last blend weights, (station, member, lead).

        A station that is too short gets climatology with a wider range, and a closed one gets NaN.
        """
        outlooks = {span: self._climatology(span, not method.prior) for span in self.reference}
        weights = np.full((len(self.block.stations), len(method.prior), self.block.leads), np.nan)
        for past in self.pasts if method.prior else ():
            self._fill(method, past, outlooks, weights)
        return outlooks, weights

    def _climatology(self, span: Span, also_if_ready: bool) -> Outlook:
        reference, short = self.reference[span], self.state == State.SHORT
        shown = short | ((self.state == State.READY) & also_if_ready)
        quantiles = np.where(shown[..., None], reference.quantiles, np.nan)
        if span in self._widened:
            quantiles[short] = self._widened[span]
        return Outlook(np.where(shown, reference.mean, np.nan), quantiles)

    def _widen(self, span: Span) -> np.ndarray:
        """The quantiles of each (station, origin) that is too short. Every method shares them."""
        length, variable = span[1] - span[0] + 1, self.own.variable
        widen = partial(predictive_quantiles, length=length, amount=variable.is_amount)
        wide = from_earlier_years(self.own, length, self.block.origins + span[1], widen)
        # As elsewhere, a series that has never been negative is not expected to be.
        floored = (self.reference[span].quantiles[..., :1] >= 0) & (not variable.is_signed)
        return np.where(floored, np.maximum(wide, 0), wide)[self.state == State.SHORT]

    def _fill(
        self, method: Method, past: Anomalies, outlooks: dict[Span, Outlook], weights: np.ndarray
    ) -> None:
        """Write one group's outlooks for the year after one refit."""
        block, group, refit = self.block, past.history.stations, past.history.origin
        rows = [block.history.stations.index(name) for name in group]
        issued = np.array([block.issued[member][rows] for member in method.prior])
        blend = _weights(method, past, issued)
        blended = (issued * blend[:, None, None]).sum(axis=0)
        mine = [name for name in group if name in block.stations]
        source = [group.index(name) for name in mine]
        target = [block.stations.index(name) for name in mine]
        weights[target] = blend
        served = np.flatnonzero((block.origins >= refit) & (block.origins < refit + 12))
        cells = np.ix_(np.array(target), served)
        ready = self.state[cells] == State.READY
        variable = block.history.variable
        never_negative = (gaps.filled(past.values).min(axis=1) >= 0) & (not variable.is_signed)
        floor = np.where(never_negative, 0, -np.inf)[:, None]
        for (first, last), outlook in outlooks.items():
            total, length = blended[..., first - 1 : last].sum(axis=-1), last - first + 1
            normal = sum(np.roll(past.cycle.normal[:, -1], lag, axis=-1) for lag in range(length))
            calibration = calibrate(
                gaps.running_total(past.values, length),
                _verified(total, last, past),
                np.asarray(normal),
                past.amount,
            )
            mean = np.maximum(total[:, block.origins[served] - block.history.start], floor)
            quantiles = np.maximum(
                calibration.quantiles(mean, block.origins[served] + last), floor[..., None]
            )
            outlook.mean[cells] = np.where(ready, mean[source], outlook.mean[cells])
            outlook.quantiles[cells] = np.where(
                ready[..., None], quantiles[source], outlook.quantiles[cells]
            )


def _verified(issued: np.ndarray, lead: int, past: Anomalies) -> np.ndarray:
    """Forecasts filed by target, for the origins in the window whose targets are now known."""
    length = past.values.shape[-1]
    recent = np.where(
        np.arange(length) >= length - 1 - 12 * WINDOW_YEARS, issued[..., :length], np.nan
    )
    return gaps.shifted(recent, lead)


def _weights(method: Method, past: Anomalies, issued: np.ndarray) -> np.ndarray:
    """(member, lead) weights. Each station's errors count in its own standard deviations."""
    typical = np.sqrt((past.cycle.sd[:, -1] ** 2).mean(axis=-1, keepdims=True))
    prior = np.array(list(method.prior.values()))
    errors = (past.values - _verified(issued[..., i], i + 1, past) for i in range(issued.shape[-1]))
    return np.stack([blend_weights(gaps.ratio(error, typical), prior) for error in errors], axis=-1)
