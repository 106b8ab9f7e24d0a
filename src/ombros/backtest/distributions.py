"""The second pass: blend and calibrate at each refit, from the History as it stood then."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ombros.backtest.cases import Cases
from ombros.backtest.estimates import Estimates
from ombros.backtest.schedule import Group, Plan, State
from ombros.backtest.walk import as_known
from ombros.forecasting.blend import blended, by_target, learn_blend
from ombros.forecasting.calibration import learn_width
from ombros.forecasting.methods import ALL_YEARS, SMOOTH, Method
from ombros.forecasting.shape import Shape
from ombros.history import Ahead, History
from ombros.inputs.anomalies import Anomalies
from ombros.scores.probabilistic import LEVELS
from ombros.targets import Target
from ombros.verification.verdict import MOST_LACKING


@dataclass(frozen=True)
class Block:
    """Some stations to verify, with all that their groups forecast in the first pass.

    Attributes
    ----------
    stations
        The group that was fitted together for the issued outlook, or stations that were in none.
    history
        These stations and every one that shares a group with them, with what was ``issued``.
    groups
        At each refit, the groups that hold any of the stations.
    counted
        (station,) whether it is part of the network's score.
    estimates
        For each target that has begun, what stands in for its missing months at its origins.
    """

    stations: Group
    history: History
    groups: Mapping[int, Sequence[Group]]
    plan: Plan
    counted: np.ndarray
    estimates: Mapping[Target, Estimates] = field(default_factory=dict)


@dataclass(frozen=True)
class Distribution:
    """Each is (station, origin), and ``quantiles`` has a level more.

    Attributes
    ----------
    zero
        The chance of nothing.
    lacking
        The share of the fitted signal whose inputs were missing.
    """

    mean: np.ndarray
    quantiles: np.ndarray
    zero: np.ndarray
    lacking: np.ndarray

    @classmethod
    def blank(cls, shape: tuple[int, int]) -> Self:
        """One that is still to be filled in."""
        mean, zero = np.full((2, *shape), np.nan, np.float32)
        return cls(mean, np.full((*shape, len(LEVELS)), np.nan, np.float32), zero, np.zeros(shape))


class Distributions:
    """Each method's distribution for what is still to come of each target.

    They are NaN where a station is not ready.

    Parameters
    ----------
    states
        For each remainder, the (station, origin) `State`.

    Attributes
    ----------
    of
        By the method's name and the remainder of a target.
    whole
        For a target that has begun, smoothed climatology's quantiles of all of it.
    weights
        By method, the latest blend, (station, fitted target, component).
    """

    def __init__(
        self,
        block: Block,
        cases: Cases,
        methods: Sequence[Method],
        states: Mapping[Target, np.ndarray],
    ) -> None:
        self._block, self._cases = block, cases
        self._ready = {target: state == State.READY for target, state in states.items()}
        self._methods = [method for method in methods if method.components]
        stations, fitted = len(block.stations), len(block.plan.fitted)
        shape = stations, len(cases.origins)
        self.of = {
            (method.name, target): Distribution.blank(shape)
            for method in self._methods
            for target in cases.remainders
        }
        self.whole = {
            target: Distribution.blank(shape).quantiles
            for target in cases.targets
            if target.observed_months
        }
        self.weights = {
            method.name: np.full((stations, fitted, len(method.prior)), np.nan)
            for method in self._methods
        }
        for refit, groups in block.groups.items():
            served = np.flatnonzero((cases.origins >= refit) & (cases.origins < refit + 12))
            for group in groups if len(served) else ():
                self._fill(
                    _Refit(block.history.select(group), refit, cases.origins[served]), served
                )

    def _fill(self, refit: "_Refit", served: np.ndarray) -> None:
        """Write one group's distributions at the positions of the origins that a refit serves."""
        group, stations = refit.past.stations, self._block.stations
        members = [row for row, name in enumerate(group) if name in stations]
        rows = np.array([stations.index(group[row]) for row in members])

        def write(array: np.ndarray, values: np.ndarray, target: Target) -> None:
            station, origin = np.nonzero(self._ready[target.remainder][np.ix_(rows, served)])
            array[rows[station], served[origin]] = values[members][station, origin]

        for target, array in self.whole.items():
            write(array, refit.climatology(target), target)
        for method in self._methods:
            weights = learn_blend(method, refit.anomalies)
            self.weights[method.name][rows] = weights.T
            for target, made in refit.distributions(method, weights, self._cases.remainders):
                for name, array in vars(self.of[method.name, target]).items():
                    write(array, getattr(made, name), target)


class _Refit:
    """What a group had learned by one refit, and the distributions that follow at its origins."""

    def __init__(self, history: History, refit: int, origins: np.ndarray) -> None:
        self.past, self._origins = as_known(history, refit), origins
        self.anomalies, self._floor = Anomalies(self.past), self.past.floor
        self._issued = _at(history.issued, origins - history.start)
        self._lacking = _at(history.lacking, origins - history.start)
        self._shapes: dict[tuple[int, bool], Shape] = {}

    def climatology(self, target: Target) -> np.ndarray:
        """(station, origin, level): smoothed climatology's quantiles of a whole target."""
        shape, ends = self._shape(target.length), self._origins + target.last_lead
        quantiles = shape.quantiles(shape.normal[:, ends % 12, 0], ends)
        return np.maximum(quantiles, self._floor[..., None])

    def distributions(
        self, method: Method, weights: np.ndarray, targets: Sequence[Target]
    ) -> Iterator[tuple[Target, Distribution]]:
        """A method's distribution for each target, given the weights of its blend."""
        earlier = blended(method, weights, self.past.issued)
        latest = blended(method, weights, self._issued)
        for target in targets:
            shape = self._shape(target.length, all_years=method.name == ALL_YEARS.name)
            ends = self._origins + target.last_lead
            mean = np.maximum(latest.total(target), self._floor)
            lacking = np.broadcast_to(_lacking(method, self._lacking, target), mean.shape)
            width = self._width(method, shape, earlier, target)[:, ends % 12]
            # The share of the signal that is lacking comes back as climatology's variance.
            width = np.sqrt((1 - lacking) * width**2 + lacking * np.maximum(width, 1) ** 2)
            quantiles = np.maximum(shape.quantiles(mean, ends, width), self._floor[..., None])
            yield target, Distribution(mean, quantiles, shape.chance_of_zero(mean, ends), lacking)

    def _shape(self, length: int, *, all_years: bool = False) -> Shape:
        if (length, all_years) not in self._shapes:
            anomalies = Anomalies(ALL_YEARS.restricted(self.past)) if all_years else self.anomalies
            self._shapes[length, all_years] = Shape.of(anomalies, length)
        return self._shapes[length, all_years]

    def _width(self, method: Method, shape: Shape, earlier: Ahead, target: Target) -> np.ndarray:
        """(station, 12) factors on the spread, from the past forecasts that had their inputs."""
        past = self.past
        if past.reference and method.name == SMOOTH:
            # The limits of the thirds come from it, so later years must not stretch it.
            return np.ones(shape.zero_share.shape)
        complete = _lacking(method, past.lacking, target) <= MOST_LACKING
        issued = np.where(complete, earlier.total(target), np.nan)
        climatology = ALL_YEARS.name if method.name == ALL_YEARS.name else SMOOTH
        usual = past.issued[climatology].total(target)
        return learn_width(
            shape, *by_target(np.array([issued, usual]), target), is_rain=past.variable.is_rain
        )


def _at(said: Mapping[str, Ahead], origins: np.ndarray) -> dict[str, Ahead]:
    """Only what was said at some positions, each from what was known then."""
    return {name: Ahead(one.targets, one.values[..., origins]) for name, one in said.items()}


def _lacking(method: Method, lacking: Mapping[str, Ahead], target: Target) -> np.ndarray | float:
    """The share of a method's signal that was missing: for a total, the mean over its months."""
    if method.fitted is None:
        return 0.0
    own = lacking[method.fitted.name]
    return own.total(target) / (1 if target in own.targets else target.length)
