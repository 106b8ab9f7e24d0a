"""The monthly water balance of one reservoir, for many sequences of inflow at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

_ROUNDING = 1e-9  # As a share of the capacity. A smaller gap is no spill, shortfall or crossing.


@dataclass(frozen=True)
class Reservoir:
    """A reservoir, in the unit of its inflows.

    Attributes
    ----------
    station
        The station whose flow is its inflow.
    storage
        What it holds at the end of the origin.
    dead
        The storage below which nothing can be released.
    """

    name: str
    station: str
    capacity: float
    storage: float
    dead: float = 0.0


@dataclass(frozen=True, eq=False)
class OperatingPlan:
    """(month,) volumes for the months ahead. A trigger level is NaN in a month that has none."""

    release: np.ndarray
    evaporation: np.ndarray
    triggers: Mapping[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Balance:
    """(sequence, month) volumes. ``storage`` is at each month's end."""

    reservoir: Reservoir
    storage: np.ndarray
    evaporated: np.ndarray
    released: np.ndarray
    shortfall: np.ndarray
    spill: np.ndarray

    @property
    def falls_short(self) -> np.ndarray:
        return self.shortfall > _ROUNDING * self.reservoir.capacity

    @property
    def spills(self) -> np.ndarray:
        return self.spill > _ROUNDING * self.reservoir.capacity

    def is_below(self, level: np.ndarray) -> np.ndarray:
        """Whether each month ends under its own level. To end at the level is not to be below."""
        return self.storage < level - _ROUNDING * self.reservoir.capacity


def simulate(reservoir: Reservoir, plan: OperatingPlan, inflows: np.ndarray) -> Balance:
    """Run (sequence, month) inflows through a reservoir, by the standard operating policy.

    Each month, from the storage S at its start::

        water    = max(S + inflow - evaporation, 0)
        released = min(release, max(water - dead, 0))
        S        = min(water - released, capacity)

    What is not released is a shortfall, and what is over the capacity spills.

    Examples
    --------
    >>> lake = Reservoir("Lake", "River", capacity=100, storage=50, dead=10)
    >>> plan = OperatingPlan(release=np.array([30, 30]), evaporation=np.array([2, 2]))
    >>> simulate(lake, plan, np.array([[12, 5], [90, 20]])).storage.tolist()
    [[30.0, 10.0], [100.0, 88.0]]
    """
    storage, evaporated, released, spill = np.empty((4, *inflows.shape))
    held = np.full(len(inflows), float(reservoir.storage))
    for month, inflow in enumerate(inflows.T):
        water = np.maximum(held + inflow, 0)  # A net inflow can be negative.
        evaporated[:, month] = np.minimum(plan.evaporation[month], water)
        water = water - evaporated[:, month]
        released[:, month] = np.clip(water - reservoir.dead, 0, plan.release[month])
        water = water - released[:, month]
        held = storage[:, month] = np.minimum(water, reservoir.capacity)
        spill[:, month] = water - held
    return Balance(reservoir, storage, evaporated, released, plan.release - released, spill)


def chance_in(happens: np.ndarray) -> np.ndarray:
    """(month,) the share of the sequences in which something happens in that month."""
    return happens.mean(axis=0)


def chance_by(happens: np.ndarray) -> np.ndarray:
    """(month,) the share in which it has happened in that month or an earlier one.

    >>> chance_by(np.array([[True, False], [False, True]])).tolist()
    [0.5, 1.0]
    """
    return np.logical_or.accumulate(happens, axis=1).mean(axis=0)
