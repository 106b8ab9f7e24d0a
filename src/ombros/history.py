"""What a forecaster may know: a group of stations and their predictors, up to the origin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ombros.errors import RecordError
from ombros.variables import Variable

CARRIED_MONTHS = 2  # A predictor that is a month or two late still says much.


def _sealed(array: np.ndarray) -> np.ndarray:
    # A copy, because a view's base would still hold the later months.
    copy = np.array(array, dtype=float, order="C")
    copy.flags.writeable = False
    return copy


@dataclass(frozen=True)
class History:
    """Read-only monthly series whose last axis starts in a January and ends at the origin.

    Everything is filed under the month in which it became known, so one cut hides all the future.

    Attributes
    ----------
    stations
        The names of the group.
    start
        The first month, numbered as in `ombros.months`.
    values
        The series to forecast, (station, month).
    covariates
        Other series measured at the stations, each (station, month).
    predictors
        Series shared by the group, each (month,), already moved by its publication delay.
    known_ahead
        What was known in each month about the following ones, each (station, lead, month).
    """

    stations: tuple[str, ...]
    start: int
    values: np.ndarray
    covariates: Mapping[str, np.ndarray] = field(default_factory=dict)
    predictors: Mapping[str, np.ndarray] = field(default_factory=dict)
    known_ahead: Mapping[str, np.ndarray] = field(default_factory=dict)
    variable: Variable = field(default_factory=Variable)

    def __post_init__(self) -> None:
        if self.start % 12:
            raise RecordError("A History starts in a January. Pad the first year with NaN.")
        object.__setattr__(self, "values", _sealed(self.values))
        for kind in ("covariates", "predictors", "known_ahead"):
            series = {name: _sealed(array) for name, array in sorted(getattr(self, kind).items())}
            object.__setattr__(self, kind, series)

    @property
    def origin(self) -> int:
        """The last month known."""
        return self.start + self.values.shape[-1] - 1

    def until(self, origin: int) -> "History":
        """The history as it stood at an earlier origin."""
        end = max(origin - self.start + 1, 0)
        return replace(
            self,
            values=self.values[:, :end],
            covariates={name: series[:, :end] for name, series in self.covariates.items()},
            predictors={name: series[:end] for name, series in self.predictors.items()},
            known_ahead={name: series[..., :end] for name, series in self.known_ahead.items()},
        )

    def select(self, stations: Sequence[str]) -> "History":
        """The history of some of the stations."""
        rows = [self.stations.index(name) for name in stations]
        return replace(
            self,
            stations=tuple(stations),
            values=self.values[rows],
            covariates={name: series[rows] for name, series in self.covariates.items()},
            known_ahead={name: series[rows] for name, series in self.known_ahead.items()},
        )
