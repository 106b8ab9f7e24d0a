"""What every format is read into, before its values are cleaned, summed and merged."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ombros.readers.timing import Timing
from ombros.readers.units import Unit
from ombros.records.dataset import Flag


@dataclass
class Readings:
    """Values of one variable, as the file has them.

    A table gives one value a row. An array gives (station, step) values, which stay in the file
    until they are asked for. Either way time is the last axis, and the rest broadcasts.

    Attributes
    ----------
    units, unit
        As the file states them, and for rain what they mean.
    names, station
        ``names[station]`` is each value's station.
    values
        The numbers, or a function from positions in time to them.
    where
        Says where the value at a position in time came from, for messages.
    rows
        Each value's row in the table that was read, for formats that keep flags in other columns.
    priority
        Where values overlap, the higher priority wins. Equal priorities must agree.
    """

    label: str
    variable: str
    units: str
    names: list[str]
    station: np.ndarray
    timing: Timing
    values: Any
    where: Callable[[int], str]
    unit: Unit | None = None
    flags: np.ndarray | None = None
    rows: Any = None
    priority: np.ndarray | int = 0

    @property
    def is_array(self) -> bool:
        return self.station.ndim == 2

    def at(self, steps: np.ndarray | slice) -> np.ndarray:
        """A copy of the values at some positions in time."""
        return np.array(
            self.values(steps) if self.is_array else self.values[steps], float, order="C"
        )

    def mark(self, flag: Flag, marked: np.ndarray) -> None:
        """Flag the values in some rows of the table that was read."""
        if self.flags is None:
            self.flags = np.zeros(len(self.values), np.uint8)
        self.flags[marked[self.rows]] |= np.uint8(flag)

    def cover(self, days: np.ndarray) -> None:
        """Say how many days the value in each row of the table covers, ending on its own."""
        self.timing = replace(self.timing, span=days.astype(np.int64)[self.rows])
        self.mark(Flag.ACCUMULATED, days > 1)


@dataclass
class Contents:
    """All that one file, sheet or object holds.

    Attributes
    ----------
    format, units, taken
        As shown to the user: the units of the rainfall, and which column or variable it was.
    places
        ``lat``, ``lon`` and ``elevation``, and for a grid ``row`` and ``column``, by station.
    codes
        The code of each station that goes by a name.
    named
        Whether the file names its stations, as opposed to lending its own name to one.
    attrs
        What the records must carry, such as the axes of a grid.
    is_checked
        Whether these are records that were read before.
    is_stated
        Whether a format, an option, a heading or a label says what the values are.
    matched
        The values of ``--where`` and ``--missing`` that some cell has.
    """

    format: str
    readings: list[Readings]
    places: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)
    units: str = ""
    taken: str = ""
    codes: dict[str, str] = field(default_factory=dict)
    named: bool = True
    attrs: dict[str, Any] = field(default_factory=dict)
    is_checked: bool = False
    is_stated: bool = True
    matched: frozenset[float | str] = frozenset()

    @property
    def rain(self) -> list[Readings]:
        return [part for part in self.readings if part.variable == "rain"]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.readings for name in part.names))

    @cached_property
    def valued_months(self) -> np.ndarray:
        """The months of its first series, in order. Rows left empty for a year's rest are none."""
        part = self.readings[0]
        month = part.timing.month
        valued = month if part.is_array else month[part.values > -99]
        return np.flatnonzero(np.bincount(valued if valued.size else month))

    def place(self, lat: float, lon: float, elevation: float = np.nan) -> None:
        """Locate the file's only station."""
        row = {"lat": lat, "lon": lon, "elevation": elevation}
        self.places = pd.DataFrame(row, index=self.readings[0].names[:1])

    def renamed(self, names: dict[str, str]) -> Self:
        """The same contents, with other names for some stations."""
        if not names:
            return self
        readings = [replace(r, names=[names.get(n, n) for n in r.names]) for r in self.readings]
        return replace(self, readings=readings, places=self.places.rename(index=names))
