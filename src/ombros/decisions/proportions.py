"""Volumes that are out of all proportion, and so are evidently in another unit.

The usual units are about a thousand times apart. Each limit lies between what real reservoirs
have and what such a slip gives.
"""

import numpy as np

from ombros.decisions.balance import OperatingPlan, Reservoir
from ombros.errors import RecordError
from ombros.formatting import significant

_MOST_YEARS_HELD = 50  # The great carry-over reservoirs hold two to five years of their inflow.
_LEAST_YEARS_HELD = 1 / 365  # A monthly balance also says nothing of a pond that fills in a day.
_LEAST_FULLNESS = 0.002
_LEAST_TRIGGER = 0.01  # Of the capacity.
_LEAST_RELEASE = 0.003  # Of a mean month's inflow.


def check_proportions(
    reservoir: Reservoir, plan: OperatingPlan, yearly_inflow: float, unit: str
) -> None:
    """Refuse such volumes. A ``yearly_inflow`` that is 0 or unknown is no yardstick."""
    capacity, release = reservoir.capacity, plan.release.max()

    def refusal(what: str, value: float, reason: str, otherwise: str = "") -> RecordError:
        return RecordError(
            f"'{reservoir.name}': {what} of {value:,.10g} is {reason}. Give every volume in "
            f"{unit}, as the run has its inflows{otherwise}."
        )

    if yearly_inflow > 0:
        inflow = f"the inflow at {reservoir.station} ({significant(yearly_inflow)} {unit} a year)"
        if capacity > _MOST_YEARS_HELD * yearly_inflow:
            raise refusal("a capacity", capacity, f"over {_MOST_YEARS_HELD} years of {inflow}")
        if capacity < _LEAST_YEARS_HELD * yearly_inflow:
            raise refusal("a capacity", capacity, f"under one day of {inflow}")
        if release > capacity + yearly_inflow:
            raise refusal("a release", release, f"more than the capacity and a year of {inflow}")
        if 0 < release < _LEAST_RELEASE * yearly_inflow / 12:
            raise refusal("the largest release", release, f"next to nothing beside {inflow}")
    whole = f"the capacity ({capacity:,.10g})"
    if 0 < reservoir.storage < _LEAST_FULLNESS * capacity:
        reason = f"next to nothing beside {whole}"
        raise refusal("a storage", reservoir.storage, reason, ", or 0 if it is empty")
    if (evaporation := plan.evaporation.max()) > capacity:
        raise refusal("an evaporation", evaporation, f"above {whole}", ", and not as a depth")
    for name, levels in plan.triggers.items():
        what, highest, otherwise = f"the level '{name}'", np.nanmax(levels), ", and not as a share"
        if highest > capacity:
            raise refusal(what, highest, f"above {whole}", f"{otherwise} or a height")
        if 0 < highest < _LEAST_TRIGGER * capacity:
            raise refusal(what, highest, f"next to nothing beside {whole}", otherwise)
