"""When a month has enough days to stand as a total or a mean."""

import numpy as np

MOST_DAYS_MISSING_FROM_A_MEAN = 10  # The WMO's rule for means. Sums need every day.


def monthly_mean(
    total: np.ndarray, count: np.ndarray, days: np.ndarray | int, per_day: int = 1
) -> np.ndarray:
    """The mean of ``count`` values, ``per_day`` to a day, in months of so many days."""
    enough = (count > 0) & (days - count / per_day <= MOST_DAYS_MISSING_FROM_A_MEAN)
    return np.where(enough, total / np.maximum(count, 1), np.nan).round(6)


def monthly_sum(
    total: np.ndarray, count: np.ndarray, days: np.ndarray | int, allowance: int, per_day: int = 1
) -> np.ndarray:
    """The total, unless more days than the allowance are missing. Nothing is scaled up."""
    return np.where(days - count / per_day <= allowance, total, np.nan).round(6)
