"""GRIB files, as one xarray object for each parameter. Importing this needs the extra ``grib``.

The messages lie along one dimension, as the blocks of a CPT file do. A cube of start, step and
member would be almost empty for an ensemble whose members start on different days.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import cfgrib
import eccodes
import numpy as np
import pandas as pd
import xarray as xr
from cfgrib import cfmessage
from cfgrib.dataset import get_values_in_order
from xarray.core import indexing

from ombros.errors import RecordError
from ombros.readers import limits
from ombros.readers.netcdf.quantity import reading

_SAME_VARIABLE = ("paramId", "typeOfLevel", "level", "stepType", "md5GridSection")
_LONGEST_REANALYSIS_STEP = np.timedelta64(24, "h")


class _Message(NamedTuple):
    position: Any
    start: np.datetime64
    begins: np.datetime64
    ends: np.datetime64
    is_forecast: bool


def datasets(path: str, label: str) -> list[xr.Dataset]:
    """Each variable on ``T`` and its grid, with ``S``, ``Ti`` and ``Tf`` as in `cpt.datasets`."""
    stream = cfgrib.FileStream(path, errors="raise")
    variables = defaultdict(list)
    with reading(label, eccodes.CodesInternalError, EOFError):
        try:
            for position, message in stream.items():
                limits.check(label, message["numberOfPoints"], limits.MOST_MAP_POINTS, "points")
                variable = tuple(message.get(key) for key in _SAME_VARIABLE)
                variables[variable].append(_dated(position, message))
            return [_dataset(stream, pd.DataFrame(found), label) for found in variables.values()]
        except (KeyError, ValueError) as error:
            raise RecordError(
                f"{label} is a kind of GRIB that cannot be read ({error}). Download it as NetCDF."
            ) from None


def _dated(position: Any, message: cfgrib.Message) -> _Message:
    start = np.datetime64(cfmessage.from_grib_date_time(message), "s")
    if verifying := message.get("verifyingMonth"):  # A seasonal forecast's monthly mean.
        month = np.datetime64(f"{verifying // 100}-{verifying % 100:02d}")
        return _Message(position, start, month.astype("M8[s]"), (month + 1).astype("M8[s]"), True)
    begins, ends = (
        start + np.timedelta64(round(3600 * cfmessage.from_grib_step(message, step)), "s")
        for step in ("startStep:int", "endStep:int")
    )
    is_forecast = ends - start > _LONGEST_REANALYSIS_STEP and message.get("dataType") != "an"
    if message["stepType"] not in ("accum", "avg"):  # ERA5's monthly means give one day's steps.
        begins = ends
    return _Message(position, start, begins, ends, bool(is_forecast))


def _dataset(stream: cfgrib.FileStream, messages: pd.DataFrame, label: str) -> xr.Dataset:
    first = xr.open_dataset(
        [stream[messages["position"][0]]],  # type: ignore[arg-type]
        engine="cfgrib",
        decode_times=False,
        errors="raise",
    )
    ((name, template),) = first.data_vars.items()
    values = _Values(stream, messages["position"].tolist(), template.shape, label)
    variable = xr.Variable(("T", *template.dims), indexing.LazilyIndexedArray(values))
    variable.attrs = template.attrs
    times = {"T": "ends"}
    if messages["is_forecast"].any():
        messages["lead"] = messages["ends"] - messages["start"]
        times |= {"S": "start", "step": "lead", "Ti": "begins", "Tf": "ends"}
    elif messages["begins"].nunique() == messages["ends"].nunique():  # They do not overlap.
        times |= {"Ti": "begins", "Tf": "ends"}
    coords = {axis: ("T", messages[column].to_numpy()) for axis, column in times.items()}
    places = {axis: first.variables[axis] for axis in ("latitude", "longitude") if axis in first}
    return xr.Dataset({name: variable}, coords | places)


class _Values(xr.backends.BackendArray):
    """(message, ...) values. A message is unpacked only when it is asked for."""

    def __init__(self, stream: cfgrib.FileStream, positions: list, grid: tuple, label: str) -> None:
        self.stream, self.positions, self.label = stream, positions, label
        self.shape, self.dtype = (len(positions), *grid), np.dtype(np.float32)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> np.ndarray:
        basic = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, basic, self._read)

    def _read(self, key: tuple) -> np.ndarray:
        rows, window, grid = np.arange(self.shape[0])[key[0]], key[1:], self.shape[1:]
        maps = []
        with reading(self.label, eccodes.CodesInternalError, EOFError):
            for row in rows.flat:
                values = get_values_in_order(self.stream[self.positions[row]], grid)
                maps.append(values.reshape(grid)[window].astype(self.dtype))
        return np.array(maps) if rows.ndim else maps[0]
