"""A target under way: what has come so far, and what the rest must bring to reach normal.

``fallen`` is the observed part as ``results.nc`` stores it. For a rate or a level that is its
share of the whole target's mean, and both functions give a mean over their own months instead.
"""

import numpy as np
from numpy.typing import ArrayLike

from ombros import gaps


def so_far(fallen: np.ndarray, observed: ArrayLike, length: ArrayLike, kind: str) -> np.ndarray:
    """The total, or the mean, of the ``observed`` months of a target of ``length`` months.

    >>> so_far(np.array([5.0]), 1, 4, "rate")
    array([20.])
    """
    return fallen if kind == "amount" else gaps.ratio(fallen * length, observed)


def needed(
    fallen: np.ndarray, normal: np.ndarray, observed: ArrayLike, length: ArrayLike, kind: str
) -> np.ndarray:
    """What the months to come must total, or average. Only a level's can be negative.

    >>> needed(np.array([5.0]), np.array([14.0]), 1, 4, "rate")
    array([12.])
    """
    shortfall = normal - fallen
    if kind != "amount":
        shortfall = shortfall * length / np.subtract(length, observed)
    return shortfall if kind == "level" else np.maximum(shortfall, 0)
