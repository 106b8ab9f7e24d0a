"""Gridded inputs: observed fields, and the forecasts of dynamical models."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ombros.targets import Target


@dataclass(frozen=True)
class Field:
    """An observed series at each point of a grid, such as sea temperature.

    Attributes
    ----------
    lat, lon
        (point,) degrees, with longitudes from -180 to 180.
    months
        (step,) the last month of each step, ascending. There may be one a year, or gaps.
    values
        (step, point) float32, NaN where unknown.
    delay, reason
        How many months after its last one a step becomes known, and why.
    """

    name: str
    units: str
    lat: np.ndarray
    lon: np.ndarray
    months: np.ndarray
    values: np.ndarray
    delay: int = 0
    reason: str = ""


@dataclass(frozen=True)
class DynamicalModel:
    """The members' mean of one quantity from one model, for its past and present starts.

    Attributes
    ----------
    is_rain
        Rain is taken around each station. Any other quantity is reduced as a field is.
    lat, lon
        (point,) degrees, with longitudes from -180 to 180.
    origins
        (start,) ascending. A run started on 1 September has the origin August.
    targets
        What each start forecasts: single months, or whole seasons.
    values
        (start, target, point) float32, NaN where the model gives nothing. Rain is in mm over the
        target, as far as the file's units can be trusted: only departures are ever used.
    started
        The date on which the run for each origin began, as YYYY-MM-DD. These are all the dates of
        its files, however the model is cut.
    """

    name: str
    units: str
    is_rain: bool
    lat: np.ndarray
    lon: np.ndarray
    origins: np.ndarray
    targets: tuple[Target, ...]
    values: np.ndarray
    members: int = 1
    started: Mapping[int, str] = field(default_factory=dict)

    def reaches(self, target: Target) -> bool:
        """Whether the model forecasts any month of a target."""
        return any(set(held.leads) & set(target.leads) for held in self.targets)
