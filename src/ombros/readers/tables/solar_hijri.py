"""Daily dates of the Solar Hijri calendar, as Gregorian ones."""

import jdatetime
import numpy as np

from ombros import months
from ombros.readers.tables.table import Column

MONTHLY_REFUSAL = (
    "is in the Solar Hijri calendar, whose months straddle two Gregorian months, so monthly "
    "totals cannot be converted. Give the daily values, which are converted exactly."
)


def _first_days(month: np.ndarray) -> np.ndarray:
    every = range(month.min(), month.max() + 1)
    firsts = [jdatetime.date(m // 12, m % 12 + 1, 1).togregorian() for m in every]
    return np.array(firsts, "datetime64[D]")[month - every[0]]


def days_in(month: np.ndarray) -> np.ndarray:
    """The length of each month, numbered as ``12 * year + month - 1``."""
    return (_first_days(month + 1) - _first_days(month)).astype(int)


def gregorian(month: np.ndarray, day: np.ndarray, column: Column) -> tuple[np.ndarray, np.ndarray]:
    """The Gregorian month and day of each date in a column."""
    # The lunar calendar has the same years, but no month of it has a 31st day.
    long_months = month % 12 < 6
    if len(np.unique(month[long_months & (day >= 29)])) >= 3 and day.max() < 31:
        column.refuse(
            long_months,
            "seems to be in the lunar Hijri calendar, since no month has 31 days. "
            "Convert the dates to Gregorian ones first.",
        )
    dates = _first_days(month) + (day - 1)
    return months.from_dates(dates), months.day_of(dates)
