"""The Dataset that all readers produce, and ways to walk over it."""

import datetime
import difflib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ombros import months
from ombros.errors import RecordError, SettingsError
from ombros.records import limits
from ombros.records.headings import PLACE_ROLES
from ombros.records.merge import Merger
from ombros.records.other_series import variable_name
from ombros.records.readings import Contents, Readings
from ombros.settings import Settings

DIMS = ("station", "time")
_PIECE_STATIONS = 1000


def build(
    names: Sequence[str],
    axis: np.ndarray,
    series: Mapping[str, tuple[np.ndarray, str]],
    places: pd.DataFrame,
    flags: np.ndarray | None = None,
) -> xr.Dataset:
    """Records from sorted names, an unbroken run of months, and each series with its units."""
    located = places.reindex(index=list(names), columns=list(PLACE_ROLES)).astype(float)
    variables = {name: (DIMS, values, {"units": unit}) for name, (values, unit) in series.items()}
    blank = np.broadcast_to(np.uint8(0), (len(names), len(axis)))
    return xr.Dataset(
        variables | {"flags": (DIMS, blank if flags is None else flags)},
        {"station": np.array(names, object), "time": months.to_dates(axis)}
        | {name: ("station", located[name].to_numpy()) for name in PLACE_ROLES},
    )


def assemble(contents: list[Contents], settings: Settings, notes: list[str]) -> xr.Dataset:
    """Merge the contents of files into records."""
    parts = [part for content in contents for part in content.readings]
    names = sorted({name for part in parts for name in part.names})
    limits.check("The input", len(names), limits.MOST_STATIONS, "stations")
    merger = Merger(names, _axis(parts), settings, notes)
    essential = ("rain", variable_name(settings.variable))
    series, flags = {}, None
    for variable in sorted(
        {part.variable for part in parts}, key=lambda name: (name != "rain", name)
    ):
        chosen = [part for part in parts if part.variable == variable]
        values, marks = merger.merge(chosen, essential=variable in essential)
        series[variable] = values, chosen[0].units
        flags = marks if variable == "rain" else flags
    notes.extend(_remarks(names, merger.axis, parts))
    places = pd.concat([content.places for content in contents])
    return build(names, merger.axis, series, places.groupby(level=0).last(), flags)


def _remarks(names: list[str], axis: np.ndarray, parts: list[Readings]) -> Iterator[str]:
    held = sorted({month for part in parts for month in np.bincount(part.month % 12).nonzero()[0]})
    if len(axis) > 12 and len(held) < 12:
        yield (
            f"The input holds only {', '.join(months.NAMES[month] for month in held)}: it is not "
            "a continuous monthly series, and totals of whole years cannot be used."
        )
    spellings = defaultdict(list)
    for name in names:
        spellings[name.casefold()].append(name)
    for alike in spellings.values():
        if len(alike) > 1:
            yield f"'{alike[0]}' and '{alike[1]}' differ only by case, and are two stations."


def _axis(parts: list[Readings]) -> np.ndarray:
    known = [part.month[~np.isnan(part.values)] for part in parts]
    used = np.flatnonzero(np.bincount(np.concatenate(known)))
    if not used.size:
        raise RecordError(
            f"{parts[0].label} holds no values: every one is empty or a missing code."
        )
    limits.check(
        parts[0].label, int(np.ptp(used)) // 12, limits.MOST_YEARS, "years from first to last"
    )
    if len(used) > 4 and set(np.diff(used)) in ({2}, {3}, {4}, {6}):
        raise RecordError(
            f"{parts[0].label} has a value every {used[1] - used[0]} months, so it holds seasons. "
            "Give monthly or daily values."
        )
    if len(used) > 1 and used[-1] - used[-2] > 60 and used[-1] // 12 > datetime.date.today().year:
        part = next(part for part in parts if used[-1] in part.month)
        raise RecordError(
            f"{part.label}, line {part.lines[(part.month == used[-1]).argmax()]}: "
            f"{months.label(used[-1])} is in the future, years after every other date. Correct it."
        )
    return np.arange(used[0], used[-1] + 1)


def axis_of(records: xr.Dataset) -> np.ndarray:
    """The months of the records, as numbers."""
    return months.from_dates(records["time"].values)


def names_of(records: xr.Dataset) -> list[str]:
    return [str(name) for name in records["station"].values]


def chosen(names: list[str], only: Sequence[str]) -> list[str]:
    """The stations that ``--only`` names, in their usual order; all of them if it names none."""
    if unknown := sorted(set(only) - set(names)):
        close = difflib.get_close_matches(unknown[0], names[:20_000], 3, 0.3) or names[:3]
        raise SettingsError(
            f"--only {unknown[0]}: no such station. The nearest names are: {', '.join(close)}."
        )
    return [name for name in names if name in only] if only else names


def only(records: xr.Dataset, names: Sequence[str]) -> xr.Dataset:
    """The records of the stations that ``--only`` names, or of all if it names none."""
    return records.sel(station=chosen(names_of(records), names)) if names else records


def series_of(records: xr.Dataset) -> list[str]:
    """The names of the series measured at the stations, rain first."""
    return [str(n) for n, data in records.data_vars.items() if data.dims == DIMS and n != "flags"]


def pieces(records: xr.Dataset) -> Iterator[xr.Dataset]:
    """The records a few stations at a time, so that memory does not follow the size of a grid."""
    for start in range(0, records.sizes["station"], _PIECE_STATIONS):
        yield records.isel(station=slice(start, start + _PIECE_STATIONS))


def listed(dataset: xr.Dataset, name: str) -> list[Any]:
    """A list kept in the attributes: ``notes`` on what was read, or its ``sources``."""
    return json.loads(dataset.attrs.get(f"ombros_{name}", "[]"))


def with_listed(dataset: xr.Dataset, **more: list[Any]) -> xr.Dataset:
    """The Dataset with more items in its lists. An item already there is not repeated."""
    attrs = {}
    for name, items in more.items():
        distinct = {json.dumps(item): item for item in listed(dataset, name) + items}
        attrs[f"ombros_{name}"] = json.dumps(list(distinct.values()), ensure_ascii=False)
    return dataset.assign_attrs(attrs)
