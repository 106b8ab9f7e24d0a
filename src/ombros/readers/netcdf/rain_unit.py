"""What the numbers of a rainfall variable mean: its units, ``cell_methods`` and time step."""

import re

from ombros.errors import RecordError
from ombros.readers import units
from ombros.readers.netcdf import dates
from ombros.readers.netcdf.quantity import Quantity
from ombros.readers.netcdf.steps import Steps
from ombros.readers.tables.table import option
from ombros.readers.timing import Timing
from ombros.readers.units import Unit

_METHOD = re.compile(r"((?:\w+: *)+)(\w+)( (?:within|over) \w+)?")
_MEAN_OF_DAYS = re.compile(r"(?i)(mean|average) (of )?daily (accum|total|precip|rain|sum)")
_OF_DAILY_TOTALS = re.compile(r"(?i)within days|\bdaily (accum|total|precip|rain|sum)|per day")


def other_statistic(rain: Quantity) -> str:
    """The statistic, such as a maximum, that keeps a variable from being totals of rain."""
    return next((name for name in _time_methods(rain) if name not in ("sum", "mean", "point")), "")


def is_era5(rain: Quantity) -> bool:
    """Whether a variable is ECMWF's total precipitation, in the metres that it is published in."""
    return rain.name == "tp" and rain.units == "m"


def unit_of(rain: Quantity, steps: Steps, timing: Timing, given: str | None) -> Unit:
    """The unit of the rainfall. ``given`` is ``--units``, which fills a gap or settles a doubt."""
    written = rain.units.removesuffix("/season") if timing.season else rain.units
    asked = units.parse(given or "")
    if asked and units.parse(written) is None and not units.is_foreign(written):
        return asked
    stated = units.require(written, rain.label) if written else units.ASSUMED
    meant, doubt = _meaning(rain, stated, steps, timing)
    if not doubt:
        return meant
    if asked:
        return asked
    depth = stated.name if units.parse(f"{stated.name}/day") else "mm"
    daily, hourly = (option("--units", f"{depth}/{period}") for period in ("day", "hour"))
    raise RecordError(
        f"{rain.label}: '{rain.name}' is in {stated.name}, {doubt}. Say which: "
        f"{option('--units', depth)} if each value is the total of its {timing.period} step, or a "
        f"rate, such as {daily} or {hourly}."
    )


def _time_methods(rain: Quantity) -> list[str]:
    """The statistics taken over time, in the order in which they were applied."""
    time = rain.axes.time
    dims = () if time is None else (time.name, *time.dims)
    names = {"time", "t", "valid_time", *(str(dim).lower() for dim in dims)}
    stated = re.sub(r"\([^)]*\)", "", rain.attribute("cell_methods")).lower()
    return [
        method
        for over, method, _ in _METHOD.findall(stated)
        if names & set(re.findall(r"\w+", over))
    ]


def _meaning(rain: Quantity, stated: Unit, steps: Steps, timing: Timing) -> tuple[Unit, str]:
    """What the stated unit stands for, and any reason to doubt it."""
    method = next(reversed(_time_methods(rain)), "")
    is_day, is_month = timing.period == "daily", timing.day is None
    if stated.per_day and method == "sum" and not is_day and timing.per_day == 1:
        if stated.per_day != 1:
            return stated, "but is a sum of such rates"
        # Tools that sum daily values leave their unit as it was.
        return Unit(f"{stated.name}, summed", stated.millimetres), ""
    if method == "sum" or stated.has_period:
        return stated, ""
    daily = Unit(f"{stated.name}/day", stated.millimetres, 1)
    step_type = rain.attribute("GRIB_stepType")
    described = f"{rain.attribute('cell_methods')} {rain.attribute('long_name')}"
    says_days = bool(_OF_DAILY_TOTALS.search(described)) or step_type == "avgad"
    is_of_days = method == "mean" and says_days
    if method and not is_of_days:
        return stated, f"but its cell_methods say '{method}', which is not a total"
    if (is_of_days and not is_day) or (is_month and _MEAN_OF_DAYS.search(described)):
        return daily, ""
    if not is_era5(rain):
        if is_month and stated.millimetres == 1000:
            return stated, "which may be metres a month or, as in ERA5, metres a day"
        return stated, ""
    if is_month:  # ERA5's monthly means say metres, and mean metres a day.
        return daily, "but was made from hourly ERA5" if step_type in ("accum", "avgas") else ""
    if timing.per_day == 24 or steps.bounds is not None or (is_day and _is_days_sum(rain, steps)):
        return stated, ""
    return stated, "but each value of hourly ERA5 holds one hour, and the other hours are not here"


def _is_days_sum(rain: Quantity, steps: Steps) -> bool:
    """Whether daily ERA5 was summed by somebody, as opposed to downloaded for one hour a day."""
    history = str(rain.data.attrs.get("history", ""))
    is_download = rain.attribute("GRIB_stepType") == "accum" or "grib_to_netcdf" in history
    _, _, minute = dates.parts(steps.stamp, steps.calendar)
    return not is_download and not minute.any()
