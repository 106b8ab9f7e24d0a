"""When each step of a variable lies, and whether it was observed or forecast."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from ombros.errors import RecordError
from ombros.readers.netcdf import dates
from ombros.readers.netcdf.axes import is_copernicus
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
    sizes = quantity.step_sizes
    stamp, calendar = flat_instants(time, sizes, label), dates.calendar_of(time)
    if start is not None and quantity.axes.lead is not None and start.dims == time.dims:
        # A reanalysis may start a month's mean on its eve, and end a day's sum on the morrow.
        begun = flat_instants(start, sizes, label)
        days = dates.in_days(stamp, calendar) - dates.in_days(begun, calendar)
        stamp = dates.later(begun, days / 2, calendar)
    return Steps(sizes, calendar, stamp, time_bounds(quantity, sizes))


def is_forecast(quantity: Quantity) -> bool:
    """Whether a variable is a model's run. A reanalysis may name starts too, but looks a day on."""
    time, start, lead = quantity.axes.time, quantity.axes.start, quantity.axes.lead
    if lead is not None and (days := lead_days(lead)) is not None:
        return bool((days > 1).any())
    if lead is not None and (start is not None or is_copernicus(lead)):
        return True
    if time is None:
        return False
    if start is not None:
        if start.name == "S" or time.dims != start.dims:
            return time.ndim > 0 or start.name == "S"
        ahead = dates.instants(time, quantity.label) - dates.instants(start, quantity.label)
        # A plain "start" beside each date may be where an observed period begins.
        return ahead.max() > _WEEK and not str(start.name).startswith("start")
    is_called_so = re.search("(?i)forecast target", dates.stated(time, "long_name"))
    is_seasonal_grib = quantity.attribute("GRIB_dataType") == "fcmean"
    return bool(is_called_so) or is_seasonal_grib or implied_starts(quantity) is not None


def implied_starts(quantity: Quantity) -> np.ndarray | None:
    """Older Copernicus files give only the valid times of their members, one run after another."""
    time = quantity.axes.time
    has_members = any(quantity.sizes[dim] > 1 for dim in quantity.axes.members)
    if time is None or time.ndim != 1 or time.size < 2 or not has_members:
        return None
    valid = dates.instants(time, quantity.label)
    gaps = np.diff(valid)
    begins = np.r_[True, (gaps < -_WEEK) | (gaps > max(_WEEK, 1.5 * np.median(gaps)))]
    opening = valid[begins]
    ends_first_day = opening - month_of(opening) < 0.05
    start = np.where(ends_first_day, month_of(opening), opening)[begins.cumsum() - 1]
    return start if (valid - start).max() <= _LONGEST_RUN else None


def time_bounds(quantity: Quantity, sizes: dict[str, int]) -> np.ndarray | None:
    """What each step covers, by the bounds of its date or the IRI's ``pointwidth``."""
    if (time := quantity.axes.time) is None:
        return None
    if sides := quantity.axes.bounds[str(time.name)]:
        try:
            bounds = np.sort(
                np.column_stack([flat_instants(s, sizes, quantity.label) for s in sides])
            )
        except RecordError:  # Some publishers leave fill values in their bounds.
            return None
        return bounds if np.diff(bounds).all() else None
    if not (width := round(float(time.attrs.get("pointwidth", 0)))):
        return None
    stamp = flat_instants(time, sizes, quantity.label)
    # xarray saves the IRI's months again as days of a 360-day year, and keeps their width.
    was_resaved = dates.calendar_of(time) == "360_day" and not is_daily(stamp)
    if not dates.counts_months(time) and not was_resaved:
        return None
    first = month_of(stamp - width / 2 + 0.5)
    return np.column_stack([first, first + width])


def is_daily(stamps: np.ndarray) -> bool:
    """Whether there are many stamps, under a week apart."""
    gaps = np.diff(np.unique(stamps))
    return len(gaps) >= 20 and bool(np.mean(gaps < _WEEK) > 0.9)


def lead_days(lead: xr.DataArray) -> xr.DataArray | None:
    """Leads in days, unless they count months."""
    if lead.dtype.kind == "m":
        return lead / np.timedelta64(1, "D")
    days = _DAYS_IN.get(dates.stated(lead, "units").lower()[:3])
    return (
        None
        if days is None or lead.dtype.kind not in "fiu"
        else (lead.astype(float) * days).round(6)
    )


def flat(coordinate: xr.DataArray, sizes: dict[str, int]) -> np.ndarray:
    return coordinate.variable.set_dims(sizes).values.ravel()


def flat_instants(coordinate: xr.DataArray, sizes: dict[str, int], label: str) -> np.ndarray:
    return flat(xr.DataArray(dates.instants(coordinate, label), dims=coordinate.dims), sizes)
