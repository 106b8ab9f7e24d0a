"""Past years' own sequences of inflow, over the same calendar months as an outlook."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class PastYears:
    """(year, month) ``inflows`` without gaps, and the month in which each of them ``starts``."""

    starts: np.ndarray
    inflows: np.ndarray

    @classmethod
    def of(cls, record: np.ndarray, origin: int, length: int) -> Self:
        """Each whole run of ``length`` months that starts at the time of year after the origin.

        Parameters
        ----------
        record
            One station's months, of which the last is the origin.

        Examples
        --------
        >>> PastYears.of(np.arange(26.0), origin=25, length=2).inflows.tolist()
        [[2.0, 3.0], [14.0, 15.0]]
        """
        firsts = np.arange(len(record) % 12, len(record) - length + 1, 12)
        inflows = record[firsts[:, None] + np.arange(length)]
        is_whole = np.isfinite(inflows).all(axis=1)
        return cls(origin + 1 - len(record) + firsts[is_whole], inflows[is_whole])

    def __len__(self) -> int:
        return len(self.starts)

    def between(self, first_year: int, last_year: int) -> Self:
        """Those that start in these years."""
        is_kept = (first_year <= self.starts // 12) & (self.starts // 12 <= last_year)
        return type(self)(self.starts[is_kept], self.inflows[is_kept])

    @property
    def driest(self) -> int:
        """The position of the year with the least inflow in all: the worst drought on record."""
        return int(self.inflows.sum(axis=1).argmin())
