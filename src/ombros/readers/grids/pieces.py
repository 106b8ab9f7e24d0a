"""One gridded variable, read a piece at a time and averaged as it comes, so that size is no bar."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from ombros import months
from ombros.errors import RecordError
from ombros.readers import units
from ombros.readers.grids import periods, variables
from ombros.readers.grids.periods import Periods
from ombros.readers.grids.points import Area, Blocks
from ombros.readers.grids.stack import PERIOD, Stack
from ombros.readers.tables import numbers

PIECE_VALUES = 12_000_000  # Some 50 MB, which the steps below copy a few times.
_CODES = (*numbers.MISSING_CODES, -1000.0, -32768.0, -32767.0)  # HadISST marks ice with -1000.


def stack_of(
    data: xr.Dataset,
    array: xr.DataArray,
    label: str,
    area: Area,
    *,
    is_forecast: bool,
    codes: Sequence[float] = (),
) -> Stack:
    """Average a variable over its members, its days and blocks of its points.

    A model's rain becomes millimetres over each period. Anything else keeps its units.
    """
    when = (periods.forecast if is_forecast else periods.observed)(data, array, label)
    place = variables.place_of(data, array)
    stated = str(array.attrs.get("units", ""))
    nameless = array.name == "value" and not array.attrs
    is_rain = is_forecast and (variables.is_rain(array) or nameless)
    space = [] if place is None else [str(dim) for dim in place[0].dims]
    _refuse_other_dims(array, [*space, *map(str, when.first.dims)], label)
    blocks, window = _blocks(place, area, is_rain, label)
    array = array.isel(window)
    accumulated = _is_accumulated(array, when, space)
    layers = _layers(array, when, space, accumulated)
    groups = layers[layers["used"]].groupby(PERIOD)
    steps = groups["stamp"].agg(stamps="nunique", earliest="min", latest="max").reset_index()
    if steps.empty:
        raise RecordError(f"{label}: '{array.name}' covers no whole month.")
    step = groups.ngroup().reindex(layers.index, fill_value=-1).to_numpy()
    values, known = _means(array, space, blocks, step, len(steps), codes)
    if is_forecast and not when.daily:  # Steps that fit other starts' months are empty here.
        steps["stamps"] = 1
    steps["members"] = np.maximum(np.round(known / steps["stamps"]), 1).astype(int)
    description = str(array.attrs.get("long_name", ""))
    stack = Stack(
        label, str(array.name), description, stated, is_rain, blocks.lat, blocks.lon, steps, values
    )
    if accumulated:
        stack = _by_month(stack)
    return _in_millimetres(stack, daily=when.daily and not accumulated) if is_rain else stack


def _refuse_other_dims(array: xr.DataArray, known: list[str], label: str) -> None:
    for dim, size in array.sizes.items():
        if size > 1 and dim not in (*known, *periods.member_dims(array)):
            raise RecordError(
                f"{label}: '{array.name}' has {size} values of '{dim}', which is not time, a "
                "member, a latitude or a longitude. Select one, or give its lat and lon."
            )


def _blocks(
    place: tuple[xr.DataArray, xr.DataArray] | None, area: Area, is_rain: bool, label: str
) -> tuple[Blocks, dict[str, slice]]:
    """The blocks, and the window of the grid that holds their points."""
    if place is None:
        nowhere = np.array([np.nan])
        return Blocks(nowhere, nowhere, sparse.csr_array(np.ones((1, 1), np.float32))), {}
    lat, lon = (axis.values.ravel() for axis in place)
    if not (abs(lat) <= 90).any() or (abs(lat[np.isfinite(lat)]) > 90).any():
        raise RecordError(f"{label}: a latitude is beyond 90 degrees. Are the coordinates swapped?")
    blocks = (area.of_rain if is_rain else area.of_field)(lat, lon, label)
    if not place[0].ndim:
        return blocks, {}
    used = np.unravel_index(blocks.members.indices, place[0].shape)
    window = [slice(index.min(), index.max() + 1) for index in used]
    inside = np.arange(len(lat)).reshape(place[0].shape)[tuple(window)].ravel()
    return (
        replace(blocks, members=blocks.members[:, inside]),
        dict(zip(map(str, place[0].dims), window, strict=True)),
    )


def _is_accumulated(array: xr.DataArray, when: Periods, space: list[str]) -> bool:
    """Whether each step holds the sum since the start: a depth or an energy that only grows."""
    stated = str(array.attrs.get("units", ""))
    unit = units.parse(stated)
    summable = (unit is not None and not unit.per_day) or re.match(r"J m", stated)
    if not when.along or not summable:
        return False
    if not when.daily:  # Too few steps to judge by. ECMWF's metres are always accumulated.
        return unit is None or unit.millimetres == 1000
    first = {dim: 0 for dim in array.dims if dim not in (*space, when.along)}
    start = when.start.isel({dim: 0 for dim in when.start.dims if dim != when.along}).values
    run = array.isel({**first, when.along: slice(int((start == start[0]).sum()))})
    changes = np.diff(run.mean(space).dropna(when.along).values)
    return bool(abs(changes.sum()) >= 0.8 * abs(changes).sum())


def _layers(
    array: xr.DataArray, when: Periods, space: list[str], accumulated: bool
) -> pd.DataFrame:
    """A row for each map in the variable, in the order of its dimensions."""
    sizes = {str(dim): size for dim, size in array.sizes.items() if dim not in space}
    layers = pd.DataFrame(
        {
            name: getattr(when, name).variable.set_dims(sizes).values.ravel()
            for name in (*PERIOD, "stamp")
        }
    )
    closes_a_month = abs(layers["stamp"] - layers["last"] - 1) < 1e-3
    return layers.fillna({"start": -1}).assign(used=closes_a_month | (not accumulated))


def _means(
    array: xr.DataArray,
    space: list[str],
    blocks: Blocks,
    step: np.ndarray,
    count: int,
    codes: Sequence[float],
) -> tuple[np.ndarray, np.ndarray]:
    """(step, block) means of the layers filed under each step, and how many held anything."""
    dims = [str(dim) for dim in array.dims if dim not in space]
    step = step.reshape([array.sizes[dim] for dim in dims])
    total, known = (
        np.zeros((count, len(blocks.lat))),
        np.zeros((count, len(blocks.lat)), np.float32),
    )
    layers = np.zeros(count)
    for piece in _pieces(array, dims):
        filed = step[piece].ravel()
        if (filed < 0).all():
            continue
        part = array.variable.isel(dict(zip(dims, piece, strict=True))).compute()
        values = part.transpose(*dims, *space).values.reshape(len(filed), -1)[filed >= 0]
        values, filed = values.astype(np.float32, copy=False), filed[filed >= 0]
        held = _held(values, array, codes)
        values[~held] = 0
        touched, row = np.unique(filed, return_inverse=True)
        summing = sparse.csr_array((np.ones(len(row)), (row, np.arange(len(row)))))
        total[touched] += (blocks.members @ (summing @ values).T).T
        known[touched] += (blocks.members @ (summing @ held).T).T
        layers[touched] += summing @ held.any(axis=1)
    total /= np.where(known > 0, known, np.nan)
    return total.astype(np.float32), layers


def _pieces(array: xr.DataArray, dims: list[str]) -> Iterator[tuple[slice, ...]]:
    """Blocks of whole maps. They follow the file's chunks, so that none is unpacked twice."""
    chunks = array.encoding.get("preferred_chunks", {})
    sizes = [array.sizes[dim] for dim in dims]
    maps = max(PIECE_VALUES * int(np.prod(sizes)) // max(array.size, 1), 1)
    shape = [min(chunks.get(dim, 1), size) for dim, size in zip(dims, sizes, strict=True)]
    for axis in range(len(dims)):  # A chunk may itself be too large.
        shape[axis] = max(min(shape[axis], maps // int(np.prod(shape[axis + 1 :]))), 1)
    for axis in reversed(range(len(dims))):
        shape[axis] = min(shape[axis] * max(maps // int(np.prod(shape)), 1), sizes[axis])
    return itertools.product(
        *(
            [slice(start, start + length) for start in range(0, size, length)]
            for size, length in zip(sizes, shape, strict=True)
        )
    )


def _held(values: np.ndarray, array: xr.DataArray, codes: Sequence[float]) -> np.ndarray:
    """Which values are data. Fill values that a file fails to declare are caught too."""
    held = abs(values) < 1e19
    stated = [array.attrs.get(name) for name in ("missing", "missing_value", "_FillValue")]
    declared = [float(code) for code in stated if isinstance(code, int | float | np.number)]
    held &= ~numbers.is_code(values, [code for code in (*codes, *declared) if abs(code) < 1e19])
    low = values <= -99
    held[low] &= ~numbers.is_code(values[low], _CODES)
    return held


def _by_month(stack: Stack) -> Stack:
    """Each month's own amount, from the sums since the start."""
    steps = stack.steps
    follows = ((steps["start"].diff() == 0) & (steps["last"].diff() == 1)).to_numpy()
    opens = (abs(steps["first"] - steps["start"]) < 1e-3).to_numpy()
    before = np.where(follows[:, None], np.roll(stack.values, 1, axis=0), 0)
    monthly = replace(stack, values=stack.values - before, steps=steps.assign(stamps=1))
    return monthly.take(np.flatnonzero(follows | opens))


def _in_millimetres(stack: Stack, *, daily: bool) -> Stack:
    first, last = (stack.steps[name].to_numpy() for name in ("first", "last"))
    days = (months.to_dates(last + 1) - months.to_dates(first)) / np.timedelta64(1, "D")
    factor = variables.millimetres(stack.units, days, last - first + 1)
    if daily and not (units.parse(stack.units) or units.ASSUMED).per_day:
        factor = factor * stack.steps["stamps"].to_numpy()
    return replace(stack, values=(stack.values * factor[:, None]).astype(np.float32))
