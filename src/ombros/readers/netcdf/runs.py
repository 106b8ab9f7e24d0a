"""The steps of a model's runs.

What a file states outranks any convention: first the target's bounds, then the lead's bounds, then
the target's date, and last the lead alone.
"""

from dataclasses import replace

import numpy as np
import xarray as xr

from ombros.errors import RecordError
from ombros.readers import units
from ombros.readers.netcdf import dates
from ombros.readers.netcdf.axes import TARGET, is_copernicus
from ombros.readers.netcdf.dates import SECONDS, month_of
from ombros.readers.netcdf.quantity import Quantity
from ombros.readers.netcdf.steps import (
    Steps,
    flat,
    flat_instants,
    implied_starts,
    is_daily,
    lead_days,
    time_bounds,
)


def forecast(quantity: Quantity) -> Steps:
    """The steps of a model's runs."""
    time, start, lead = quantity.axes.time, quantity.axes.start, quantity.axes.lead
    label, sizes = quantity.label, quantity.step_sizes
    target = _target(quantity)
    if start is None:
        begun = implied_starts(quantity)
        if time is None or target is None or begun is None or not is_daily(target):
            raise _lacks(label, "start dates")
        return Steps(sizes, dates.calendar_of(time), target, start=begun, closes=True)
    begun, calendar = flat_instants(start, sizes, label), dates.calendar_of(start)
    runs = Steps(sizes, calendar, begun, start=dates.in_real_months(begun, calendar))
    if (bounds := time_bounds(quantity, sizes)) is None:
        bounds = _lead_bounds(quantity, runs)
    in_first_run = begun == begun[0]
    if bounds is not None:
        begins, ends = bounds.T
        is_growing = (abs(begins - begun) < SECONDS).all() and np.ptp(ends[in_first_run]) > 0
        if is_growing and can_accumulate(quantity):
            return replace(runs, stamp=ends, closes=True, since_start=True)
        return replace(runs, stamp=ends, bounds=bounds)
    if lead is not None:
        return _by_lead(quantity, runs, lead, target)
    if target is None:
        raise _lacks(label, "leads")
    return replace(runs, stamp=target, closes=is_daily(target[in_first_run]))


def can_accumulate(quantity: Quantity) -> bool:
    """Whether its unit is a depth or an energy, which a model may sum from its start."""
    unit = units.parse(quantity.units)
    return not unit.per_day if unit else quantity.units.startswith("J m")


def is_in_ecmwf_sums(quantity: Quantity) -> bool:
    """Whether its unit is one in which ECMWF always sums from the start: metres or joules."""
    unit = units.parse(quantity.units)
    return can_accumulate(quantity) and (unit is None or unit.millimetres == 1000)


def _target(quantity: Quantity) -> np.ndarray | None:
    time, lead = quantity.axes.time, quantity.axes.lead
    try:
        return None if time is None else flat_instants(time, quantity.step_sizes, quantity.label)
    except RecordError:
        if lead is None or lead_days(lead) is None:
            raise
        return None  # Joining starts of different steps leaves gaps, and the leads say the same.


def _lead_bounds(quantity: Quantity, runs: Steps) -> np.ndarray | None:
    lead = quantity.axes.lead
    if lead is None or not (sides := quantity.axes.bounds[str(lead.name)]):
        return None
    days = [lead_days(side) for side in sides]
    after = [side if length is None else length for side, length in zip(sides, days, strict=True)]
    spans = np.sort(np.column_stack([flat(side, runs.sizes) for side in after]))
    if not (np.diff(spans) > 0).all():
        return None
    if days[0] is not None:
        return dates.later(runs.stamp[:, None], spans, runs.calendar)
    # Half months are no periods, but what a tool has drawn around whole leads.
    return None if (spans % 1).any() else runs.stamp[:, None] + spans


def _by_lead(
    quantity: Quantity, runs: Steps, lead: xr.DataArray, target: np.ndarray | None
) -> Steps:
    """Date the steps of ``runs``, whose stamps are still their starts."""
    time, days = quantity.axes.time, lead_days(lead)
    in_years = dates.stated(lead, "units").lower().startswith("year")
    if in_years or lead.dtype.kind not in "fium" or lead.isnull().any():
        raise RecordError(
            f"{quantity.label}: '{lead.name}' does not hold leads in months, days or hours."
        )
    if days is not None and target is None and days.size > 1 and (days % 30 == 0).all():
        lead, days = lead.copy(data=days.values / 30), None  # Months of a nominal length.
    if days is None:
        bounds = _counted_months(runs, lead)
        if time is not None and target is not None:
            is_inside = (bounds[:, 0] <= month_of(target)) & (month_of(target) < bounds[:, 1])
            # A GRIB message of a month's mean is valid at that month's end.
            is_end = is_copernicus(lead) and time.name == "valid_time" and target == bounds[:, 1]
            if not (is_inside | is_end).all():
                bounds = bounds - bounds[:, :1] + month_of(target)[:, None]
        return replace(runs, stamp=bounds[:, 0], bounds=bounds)
    if target is None:
        target = dates.later(runs.stamp, flat(days, runs.sizes), runs.calendar)
    # Stamps end their steps, unless the first is the start itself, or they are called targets.
    is_named = time is not None and TARGET.fullmatch(str(time.name).lower())
    opens = is_named or (days.min() == 0 and not is_in_ecmwf_sums(quantity))
    return replace(runs, stamp=target, closes=is_daily(days.values / 30) or not opens)


def _counted_months(runs: Steps, lead: xr.DataArray) -> np.ndarray:
    """The bounds of leads in months, by their publishers' conventions.

    The IRI's ``L`` is the middle of the target, ``pointwidth`` months long, after the beginning of
    the start's month. Its successor's counts from 0, the start's own month, as any lead with a 0
    does. Others count from 1, the first month that the run covers in full, as Copernicus does.
    """
    count, width = flat(lead, runs.sizes), max(round(float(lead.attrs.get("pointwidth", 1))), 1)
    if not is_copernicus(lead) and (width > 1 or (count % 1).any()):
        first = month_of(runs.stamp) + month_of(count - width / 2 + 0.5)
        return np.column_stack([first, first + width])
    if count.min() == 0 or lead.name == "L":
        first = month_of(runs.stamp) + month_of(count)
    else:
        first = dates.origin_of(runs.stamp, runs.calendar) + month_of(count)
    return np.column_stack([first, first + 1])


def _lacks(label: str, lacking: str) -> RecordError:
    return RecordError(
        f"{label} has no {lacking}, so there is no telling when its values were known. A model "
        "needs S and L, forecast_reference_time and forecastMonth, or cpt:S. "
        "Give observations to --predictors."
    )
