"""The values of one variable, which stay in the file until they are asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from ombros.errors import RecordError
from ombros.readers import merge
from ombros.readers.cf.cells import EXPERIMENT
from ombros.readers.cf.steps import Steps
from ombros.readers.tables import numbers

_KEPT_VALUES = 50_000  # Reading so few again would cost more than keeping them.


@dataclass
class Field:
    """One variable, on time and on ``dims``, whose flattened positions are the stations."""

    array: xr.DataArray
    steps: Steps
    dims: list[str]
    label: str
    damaged: Callable[[], RecordError]

    def where(self, row: int) -> str:
        return f"{self.label}, '{self.array.name}' at {self.steps.timing.spoken(row)}"

    def at(self, position: np.ndarray) -> Callable[[np.ndarray | slice], np.ndarray]:
        """A function from steps to the (station, step) values of the stations at some positions."""
        if self.array.size <= _KEPT_VALUES:
            kept = self._whole[position]
            return lambda steps: kept[:, steps]
        return lambda steps: self._read(self.steps.index[steps])[position]

    def ever_known(self, codes: tuple[float, ...]) -> np.ndarray:
        """Which positions have any value. The sea, in a grid of the land, has none."""
        index = self.steps.index
        count = min(len(index), self.array.size // merge.WINDOW_VALUES + 1)
        known = np.zeros(int(np.prod([self.array.sizes[dim] for dim in self.dims])), bool)
        for steps in np.array_split(index, count):
            if known.all():
                break
            values = self._whole if self.array.size <= _KEPT_VALUES else self._read(steps)
            most, least = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
            known |= ~np.isnan(most) & ~(
                numbers.is_code(most, codes) & numbers.is_code(least, codes)
            )
        return known

    @cached_property
    def _whole(self) -> np.ndarray:
        return self._read(self.steps.index)

    def _read(self, index: np.ndarray) -> np.ndarray:
        """The (position, step) values, NaN outside the valid range."""
        time = self.steps.dimension
        in_a_run = (np.diff(index) == 1).all()
        try:
            chosen = self.array.variable.isel(
                {time: slice(index[0], index[-1] + 1) if in_a_run else index}
            )
            slab = chosen.compute()
        except (OSError, RuntimeError):
            raise self.damaged() from None
        # Copernicus splits time between the checked run and the preliminary one, in that order.
        runs = [slab.isel({EXPERIMENT: n}) for n in range(slab.sizes.get(EXPERIMENT, 0))] or [slab]
        values, *later = (run.transpose(*self.dims, ..., time).values for run in runs)
        for more in later:
            values = np.where(np.isnan(values), more, values)
        low, high = self._valid_range()
        values = values.reshape(-1, len(index))
        return np.where((values < low) | (values > high), np.nan, values)

    def _valid_range(self) -> np.ndarray:
        attrs, packing = self.array.attrs, self.array.encoding
        stated = np.asarray(
            attrs.get("valid_range", [attrs.get("valid_min", -1e30), attrs.get("valid_max", 1e30)])
        )
        if stated.dtype.kind not in "fiu" or stated.shape != (2,):
            return np.array([-1e30, 1e30])
        if not any(
            np.asarray(attrs.get(n, 0.0)).dtype.kind in "iu"
            for n in ("valid_range", "valid_min", "valid_max")
        ):
            return stated
        scale = packing.get("scale_factor", 1)  # Whole-number limits are in packed units.
        return np.sort(stated + np.array([-0.4, 0.4])) * scale + packing.get("add_offset", 0)
