"""When each step of a variable lies, and for a model, when its run began.

What a file states outranks any convention. For a model the order is: the target's bounds, the
lead's bounds, the target's date, and last the lead alone.
"""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import xarray as xr

from ombros.errors import RecordError
from ombros.readers import limits, units
from ombros.readers.netcdf import dates
from ombros.readers.netcdf.axes import TARGET, is_copernicus
from ombros.readers.netcdf.dates import SECONDS, month_of
from ombros.readers.netcdf.quantity import Quantity

_DAYS_IN = {"sec": 1 / 86_400, "min": 1 / 1440, "hou": 1 / 24, "day": 1, "wee": 7}
# These are in months.
_WEEK, _NEARLY_A_MONTH, _LONGEST_RUN = 0.25, 0.85, 7.5


@dataclass(frozen=True)
class Steps:
    """Instants, as in `dates`, for each position in the dimensions of time, flattened.

    Attributes
    ----------
    sizes
        Those dimensions. A file of one step may have none.
    stamp, bounds
        Each step's date and, if known, its (step, 2) beginning and end.
    start
        When its run began, in the Gregorian calendar. None for observations.
    closes
        Whether the stamps end their steps, so that midnight on 1 February belongs to January.
    since_start
        Whether the bounds say that each value is the sum since the run began.
    """

    sizes: dict[str, int]
    calendar: str
    stamp: np.ndarray
    bounds: np.ndarray | None = None
    start: np.ndarray | None = None
    closes: bool = False
    since_start: bool = False

    @property
    def spans_months(self) -> bool:
        """Whether the bounds make the steps months or seasons."""
        return self.bounds is not None and np.median(np.diff(self.bounds)) > _NEARLY_A_MONTH

    def periods(self) -> pd.DataFrame:
        """The ``first`` and ``last`` month that each step covers or lies in.

        ``stamp`` tells the steps of one month apart, and ``start`` is -1 for observations. A month
        that its bounds show to be unfinished is not ``whole``.
        """
        stamp, whole = self.stamp, np.ones(len(self.stamp), bool)
        if self.bounds is None:
            first = last = month_of(stamp - 2 * SECONDS if self.closes else stamp)
            apart = set(np.diff(np.sort(first)).tolist())
            # Steps a quarter apart may be means that are stamped at their beginning.
            if self.start is None and len(first) > 4 and apart in ({2}, {3}, {4}, {6}):
                last = first + apart.pop() - 1
        elif self.spans_months:
            # An observation is not known before all its days are. A forecast is, so is rounded.
            begins, ends = self.bounds.T if self.start is None else self.bounds.round().T
            first, last = month_of(begins + 0.1), month_of(ends - 0.1)
            stamp, whole = first, ends - begins > _NEARLY_A_MONTH
        else:
            stamp = self.bounds.mean(axis=1)
            first = last = month_of(stamp)
        start = -1 if self.start is None else self.start
        columns = {"start": start, "first": first, "last": last, "stamp": stamp, "whole": whole}
        return pd.DataFrame(columns)


def is_forecast(quantity: Quantity) -> bool:
    """Whether a variable is a model's run. A reanalysis may name starts too, but looks a day on."""
    axes = quantity.axes
    time, start, lead = axes.time, axes.start, axes.lead
    if start is not None and lead is not None:
        days = _in_days(lead)
        return days is None or bool((days > 1).any())
    if start is not None and time is not None:
        return start.name == "S" or (time.ndim > 0 and time.dims != start.dims)
    if (lead is not None and is_copernicus(lead)) or quantity.attribute(
        "GRIB_dataType"
    ) == "fcmean":
        return True
    if time is not None and re.search("(?i)forecast target", dates.stated(time, "long_name")):
        return True
    return _implied_starts(quantity) is not None


def observed(quantity: Quantity) -> Steps:
    """The steps of observations."""
    time, start, label = quantity.axes.time, quantity.axes.start, quantity.label
    if is_forecast(quantity):
        raise RecordError(
            f"{label} holds a model's forecasts, not observations. Give it to --known-ahead."
        )
    if (time := start if time is None else time) is None or not time.size:
        raise RecordError(f"{label}: '{quantity.name}' has no time axis with dates or CF units.")
    if "climatology" in time.attrs or "climo_period" in time.attrs:
        raise RecordError(f"{label} is a climatology, not a series. Use a file of actual months.")
    sizes = _sizes(quantity, time)
    stamp, calendar = _instants(time, sizes, label), dates.calendar_of(time)
    if start is not None and quantity.axes.lead is not None and start.dims == time.dims:
        # A reanalysis may start a month's mean on its eve, and end a day's sum on the morrow.
        begun = _instants(start, sizes, label)
        days = dates.in_days(stamp, calendar) - dates.in_days(begun, calendar)
        stamp = dates.later(begun, days / 2, calendar)
    return Steps(sizes, calendar, stamp, _time_bounds(quantity, sizes))


def forecast(quantity: Quantity) -> Steps:
    """The steps of a model's runs."""
    time, start, lead = quantity.axes.time, quantity.axes.start, quantity.axes.lead
    label, sizes = quantity.label, _sizes(quantity, time, start, lead)
    target = None if time is None else _instants(time, sizes, label)
    if start is None:
        begun = _implied_starts(quantity)
        if time is None or target is None or begun is None or not is_daily(target):
            raise _lacks(label, "start dates")
        return Steps(sizes, dates.calendar_of(time), target, start=begun, closes=True)
    begun, calendar = _instants(start, sizes, label), dates.calendar_of(start)
    runs = Steps(sizes, calendar, begun, start=dates.in_real_months(begun, calendar))
    if (bounds := _time_bounds(quantity, sizes)) is None:
        bounds = _lead_bounds(quantity, runs)
    if bounds is not None:
        is_growing = (abs(bounds[:, 0] - begun) < SECONDS).all() and _has_several(
            begun, bounds[:, 1]
        )
        if is_growing and can_accumulate(quantity):
            return replace(runs, stamp=bounds[:, 1], closes=True, since_start=True)
        return replace(runs, stamp=bounds[:, 1], bounds=bounds)
    if lead is not None:
        return _by_lead(quantity, runs, lead, target)
    if target is None:
        raise _lacks(label, "leads")
    return replace(runs, stamp=target, closes=is_daily(target[begun == begun[0]]))


def can_accumulate(quantity: Quantity) -> bool:
    """Whether its unit is a depth or an energy, which a model may sum from its start."""
    unit = units.parse(quantity.units)
    return not unit.per_day if unit else quantity.units.startswith("J m")


def is_in_ecmwf_sums(quantity: Quantity) -> bool:
    """Whether its unit is one in which ECMWF always sums from the start: metres or joules."""
    unit = units.parse(quantity.units)
    return can_accumulate(quantity) and (unit is None or unit.millimetres == 1000)


def is_daily(stamps: np.ndarray) -> bool:
    """Whether there are many stamps, under a week apart."""
    gaps = np.diff(np.unique(stamps))
    return len(gaps) >= 20 and bool(np.mean(gaps < _WEEK) > 0.9)


def _by_lead(
    quantity: Quantity, runs: Steps, lead: xr.DataArray, target: np.ndarray | None
) -> Steps:
    """Date the steps of ``runs``, whose stamps are still their starts."""
    time, days = quantity.axes.time, _in_days(lead)
    if days is not None and target is None and days.size > 1 and (days % 30 == 0).all():
        lead, days = lead.copy(data=days.values / 30), None  # Months of a nominal length.
    if days is None:
        bounds = _counted_months(runs, lead, quantity.label)
        if time is not None and target is not None:
            is_inside = (bounds[:, 0] <= month_of(target)) & (month_of(target) < bounds[:, 1])
            # A GRIB message of a month's mean is valid at that month's end.
            is_end = is_copernicus(lead) and time.name == "valid_time" and target == bounds[:, 1]
            if not (is_inside | is_end).all():
                bounds = bounds - bounds[:, :1] + month_of(target)[:, None]
        return replace(runs, stamp=bounds[:, 0], bounds=bounds)
    if target is None:
        target = dates.later(runs.stamp, _flat(days, runs.sizes), runs.calendar)
    # Stamps end their steps, unless the first is the start itself, or they are called targets.
    is_named = time is not None and TARGET.fullmatch(str(time.name).lower())
    opens = is_named or (days.min() == 0 and not is_in_ecmwf_sums(quantity))
    return replace(runs, stamp=target, closes=is_daily(days.values / 30) or not opens)


def _counted_months(runs: Steps, lead: xr.DataArray, label: str) -> np.ndarray:
    """The bounds of leads in months, by their publishers' conventions.

    The IRI's ``L`` is the middle of the target, ``pointwidth`` months long, after the beginning of
    the start's month. Its successor's counts from 0, the start's own month, as any lead with a 0
    does. Others count from 1, the first month that the run covers in full, as Copernicus does.
    """
    is_number = lead.dtype.kind in "fiu" and np.isfinite(lead.values).all()
    if not is_number or dates.stated(lead, "units").lower().startswith("year"):
        raise RecordError(f"{label}: '{lead.name}' does not hold leads in months, days or hours.")
    count, width = _flat(lead, runs.sizes), max(round(float(lead.attrs.get("pointwidth", 1))), 1)
    if not is_copernicus(lead) and (width > 1 or (count % 1).any()):
        first = month_of(runs.stamp) + month_of(count - width / 2 + 0.5)
        return np.column_stack([first, first + width])
    if count.min() == 0 or lead.name == "L":
        first = month_of(runs.stamp) + month_of(count)
    else:
        real = dates.in_real_months(runs.stamp, runs.calendar)
        first = dates.origin_of(real) + month_of(count)
    return np.column_stack([first, first + 1])


def _time_bounds(quantity: Quantity, sizes: dict[str, int]) -> np.ndarray | None:
    """What each step covers, by the bounds of its date or the IRI's ``pointwidth``."""
    if (time := quantity.axes.time) is None:
        return None
    if sides := quantity.axes.bounds[str(time.name)]:
        try:
            bounds = np.sort(np.column_stack([_instants(s, sizes, quantity.label) for s in sides]))
        except RecordError:  # Some publishers leave fill values in their bounds.
            return None
        return bounds if np.diff(bounds).all() else None
    if not (width := round(float(time.attrs.get("pointwidth", 0)))):
        return None
    stamp = _instants(time, sizes, quantity.label)
    # xarray saves the IRI's months again as days of a 360-day year, and keeps their width.
    was_resaved = dates.calendar_of(time) == "360_day" and not is_daily(stamp)
    if not dates.counts_months(time) and not was_resaved:
        return None
    first = month_of(stamp - width / 2 + 0.5)
    return np.column_stack([first, first + width])


def _lead_bounds(quantity: Quantity, runs: Steps) -> np.ndarray | None:
    lead = quantity.axes.lead
    if lead is None or not (sides := quantity.axes.bounds[str(lead.name)]):
        return None
    days = [_in_days(side) for side in sides]
    after = [side if length is None else length for side, length in zip(sides, days, strict=True)]
    spans = np.sort(np.column_stack([_flat(side, runs.sizes) for side in after]))
    if not (np.diff(spans) > 0).all():
        return None
    if days[0] is not None:
        return dates.later(runs.stamp[:, None], spans, runs.calendar)
    # Half months are no periods, but what a tool has drawn around whole leads.
    return None if (spans % 1).any() else runs.stamp[:, None] + spans


def _implied_starts(quantity: Quantity) -> np.ndarray | None:
    """Older Copernicus files give only the valid times of their members, one run after another."""
    time, members = quantity.axes.time, quantity.axes.members
    if (
        time is None
        or time.ndim != 1
        or time.size < 2
        or all(quantity.sizes[m] < 2 for m in members)
    ):
        return None
    valid = dates.instants(time, quantity.label)
    gaps = np.diff(valid)
    begins = np.r_[True, (gaps < -_WEEK) | (gaps > max(_WEEK, 1.5 * np.median(gaps)))]
    opening = valid[begins]
    ends_first_day = opening - month_of(opening) < 0.05
    start = np.where(ends_first_day, month_of(opening), opening)[begins.cumsum() - 1]
    return start if (valid - start).max() <= _LONGEST_RUN else None


def _has_several(start: np.ndarray, stamp: np.ndarray) -> bool:
    return len(np.unique(stamp[start == start[0]])) > 1


def _in_days(lead: xr.DataArray) -> xr.DataArray | None:
    """Leads in days, unless they count months."""
    if lead.dtype.kind == "m":
        return lead / np.timedelta64(1, "D")
    days = _DAYS_IN.get(dates.stated(lead, "units").lower()[:3])
    return None if days is None else (lead.astype(float) * days).round(6)


def _sizes(quantity: Quantity, *coordinates: xr.DataArray | None) -> dict[str, int]:
    dims = {dim for coordinate in coordinates if coordinate is not None for dim in coordinate.dims}
    sizes = {dim: size for dim, size in quantity.sizes.items() if dim in dims}
    count = math.prod(sizes.values())
    limits.check(quantity.label, count, limits.MOST_AXIS_VALUES, "steps in time")
    return sizes


def _flat(coordinate: xr.DataArray, sizes: dict[str, int]) -> np.ndarray:
    return coordinate.variable.set_dims(sizes).values.ravel()


def _instants(coordinate: xr.DataArray, sizes: dict[str, int], label: str) -> np.ndarray:
    return _flat(xr.DataArray(dates.instants(coordinate, label), dims=coordinate.dims), sizes)


def _lacks(label: str, lacking: str) -> RecordError:
    return RecordError(
        f"{label} has no {lacking}, so there is no telling when its values were known. A model "
        "needs S and L, forecast_reference_time and forecastMonth, or cpt:S. "
        "Give observations to --predictors."
    )
