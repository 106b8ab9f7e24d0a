"""Dates in any calendar, as instants.

An instant is a month, numbered as in `ombros.months`, with the fraction of it that has passed:
noon on 16 January 2000 is 24000.5. That suits the IRI's axes, which count months, too.
"""

import datetime
import re
from functools import cache

import cftime
import numpy as np
import xarray as xr

from ombros import months
from ombros.errors import RecordError
from ombros.readers import limits, timing
from ombros.readers.timing import DAY_MINUTES, GREGORIAN

_MONTHS = np.arange(12 * limits.FIRST_YEAR, 12 * (limits.LAST_YEAR + 1) + 1)
_OWN_CALENDARS = ("noleap", "365_day", "all_leap", "366_day", "360_day", "julian")
_MONTHS_SINCE = re.compile(r"(?i)months? since +(\d+)(?:-(\d+))?")
SECONDS = 1e-6  # About three of them, in months: more than rounding, and less than any step.


def holds_dates(coordinate: xr.DataArray) -> bool:
    """Whether a coordinate holds dates, decoded or not."""
    if coordinate.dtype.kind == "O":
        return coordinate.size > 0 and isinstance(coordinate.values.flat[0], cftime.datetime)
    units = str(coordinate.attrs.get("units", ""))
    # CDO writes dates as numbers such as 20200101.5, and for a while Copernicus did.
    if coordinate.dtype.kind == "M" or re.search(r" since +\d|^day as %Y%m%d", units):
        return True
    is_numbered = coordinate.name == "date" and coordinate.dtype.kind in "iu"
    return (
        is_numbered and coordinate.ndim <= 1 and set(coordinate.values.ravel() // 10**7) <= {1, 2}
    )


def stated(coordinate: xr.DataArray, attribute: str) -> str:
    """An attribute, also where xarray has set it aside in decoding."""
    return str(coordinate.attrs.get(attribute, coordinate.encoding.get(attribute, "")))


def counts_months(coordinate: xr.DataArray) -> bool:
    return bool(_MONTHS_SINCE.match(stated(coordinate, "units")))


def calendar_of(coordinate: xr.DataArray) -> str:
    """The calendar that sets the months' lengths. The IRI counts real months, yet says 360."""
    name = stated(coordinate, "calendar").lower()
    if coordinate.dtype.kind == "O":
        name = coordinate.values.flat[0].calendar
    name = "360_day" if name == "360" else name
    return name if name in _OWN_CALENDARS and not counts_months(coordinate) else GREGORIAN


def instants(coordinate: xr.DataArray, label: str) -> np.ndarray:
    """The dates of a coordinate, to the minute."""
    values, units = coordinate.values, stated(coordinate, "units")
    if coordinate.isnull().any() or not values.size:
        raise RecordError(f"{label}: '{coordinate.name}' has gaps. Drop the steps without a date.")
    if values.dtype.kind in "fiu" and (epoch := _MONTHS_SINCE.match(units)):
        first = int(epoch[1]) * 12 + int(epoch[2] or 1) - 1
        return _in_range(first + values.astype(float).round(4), label)
    calendar = calendar_of(coordinate)
    try:
        month, days = _month_and_days(values, units, stated(coordinate, "calendar"))
    except (ValueError, OverflowError, AttributeError) as error:
        raise RecordError(
            f"{label}: the dates in '{coordinate.name}' cannot be read ({error})."
        ) from None
    return _in_range(later(_in_range(np.asarray(month), label), days, calendar), label)


def _month_and_days(values: np.ndarray, units: str, calendar: str) -> tuple[np.ndarray, np.ndarray]:
    """A month for each date, or one for all, and the days from its beginning."""
    if values.dtype.kind == "M":
        month = months.from_dates(values)
        return month, (values.astype("M8[s]") - months.to_dates(month)) / np.timedelta64(1, "D")
    if values.dtype.kind == "O":
        return np.vectorize(_split, otypes=[int, float])(values)
    if " since " not in units:
        date = values.astype(np.int64)
        return date // 10_000 * 12 + date // 100 % 100 - 1, date % 100 - 1 + values % 1
    calendar = "360_day" if calendar == "360" else calendar or GREGORIAN
    least = float(values.min())
    first, one_later = cftime.num2date([least, least + 1], units, calendar)
    first_month, days = _split(first)
    unit_days = (one_later - first) / datetime.timedelta(days=1)
    return np.array(first_month), days + (values.astype(float) - least) * unit_days


def _split(date: cftime.datetime) -> tuple[int, float]:
    minutes = date.hour * 60 + date.minute + date.second / 60
    return date.year * 12 + date.month - 1, date.day - 1 + minutes / DAY_MINUTES


def _in_range(found: np.ndarray, label: str) -> np.ndarray:
    if found.min() < _MONTHS[0] or found.max() >= _MONTHS[-1]:
        raise RecordError(
            f"{label} has dates outside {limits.FIRST_YEAR} to {limits.LAST_YEAR}. "
            "If it is a climatology, use a file of actual months."
        )
    return found


@cache
def _first_days(calendar: str) -> np.ndarray:
    return np.r_[0, timing.days_in(_MONTHS[:-1], calendar).cumsum()]


def in_days(instant: np.ndarray, calendar: str) -> np.ndarray:
    """Instants as days since a fixed date."""
    return np.interp(instant, _MONTHS, _first_days(calendar))


def later(instant: np.ndarray, days: np.ndarray, calendar: str) -> np.ndarray:
    """So many days later, to the minute.

    >>> february = months.parse("2021-02")
    >>> [round(float(later(february, 30, name) - february), 2) for name in ("360_day", "noleap")]
    [1.0, 1.06]
    """
    minutes = np.round((in_days(instant, calendar) + days) * DAY_MINUTES)
    return np.interp(minutes / DAY_MINUTES, _first_days(calendar), _MONTHS)


def month_of(instant: np.ndarray) -> np.ndarray:
    return np.floor(instant + SECONDS).astype(int)


def parts(instant: np.ndarray, calendar: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The month, the day from 1 and the minute of the day."""
    month = month_of(instant)
    minutes = np.round((instant - month) * timing.days_in(month, calendar) * DAY_MINUTES)
    day, minute = np.divmod(minutes.astype(int), DAY_MINUTES)
    return month, day + 1, minute


def origin_of(start: np.ndarray, calendar: str = GREGORIAN) -> np.ndarray:
    """The last month known when a run is used.

    A run of 1 September, or of late August, follows August. One of 2 September has seen part of
    September, so it has to wait for that month to end.
    """
    month, day, _ = parts(start, calendar)
    return np.where(day == 1, month - 1, month)


def in_real_months(instant: np.ndarray, calendar: str) -> np.ndarray:
    """The same dates in the Gregorian calendar. The 30th of February becomes its last day."""
    month, day, minute = parts(instant, calendar)
    length = months.days_in(month)
    return month + (np.minimum(day, length) - 1 + minute / DAY_MINUTES) / length
