"""The years that make a run's climatology, when ``--reference`` names them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

# A station needs ten years of a finished period to be given a normal and thirds. With under five,
# no forecast can be built on the period, so the station's forecast stands on all its years.
FEWEST_FOR_THIRDS, FEWEST_TO_BUILD_ON = 10, 5


@dataclass(frozen=True)
class Reference:
    """A period of years. A target belongs to the year of its first month.

    A forecast from before the period's end cannot know all of it. It uses as many years, ending
    with the latest that it knows.

    >>> Reference(1991, 2020).years(2030), Reference(1991, 2020).years(2005)
    (range(1991, 2021), range(1976, 2006))
    """

    first: int
    last: int

    @classmethod
    def parse(cls, text: str | None) -> Self | None:
        """The period written ``1991-2020``, if any."""
        return cls(*map(int, text.split("-"))) if text else None

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    def years(self, latest: int) -> range:
        """The years that count when ``latest`` is the last one known."""
        end = min(self.last, latest)
        return range(end - self.length + 1, end + 1)

    def holds(self, year: ArrayLike, latest: ArrayLike) -> np.ndarray:
        """Whether each year is among the `years` that count. The arrays broadcast."""
        end = np.minimum(self.last, latest)
        return (np.asarray(year) <= end) & (np.asarray(year) > end - self.length)


def or_all_years(in_reference: np.ndarray, every_year: np.ndarray) -> np.ndarray:
    """A last axis of the reference's years, or of all years where it has too few to build on."""
    count = np.isfinite(in_reference).sum(axis=-1, keepdims=True)
    return np.where(count >= FEWEST_TO_BUILD_ON, in_reference, every_year)
