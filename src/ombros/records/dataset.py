"""The Dataset of the stations' series, and the lists in a Dataset's attributes."""

import difflib
import enum
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ombros import months
from ombros.errors import SettingsError
from ombros.targets import Season

DIMS = ("station", "time")
PLACE_ROLES = ("lat", "lon", "elevation")
ALWAYS_USED = ("rain", "temp")  # Other series are inputs only if the user names them.
PIECE_STATIONS = 1000
SUMMED = {"cell_methods": "time: sum"}  # The attribute of a series that was a rate, as in CF.


class Flag(enum.IntFlag):
    """What the publisher, or the completeness rule, says about a month's rainfall."""

    TRACE = 1
    ESTIMATED = 2
    PROVISIONAL = 4
    ACCUMULATED = 8
    DAYS_MISSING = 16


def build(
    names: Sequence[str],
    axis: np.ndarray,
    series: Mapping[str, tuple[np.ndarray, str]],
    places: pd.DataFrame,
    flags: np.ndarray | None = None,
) -> xr.Dataset:
    """Records from sorted names, an unbroken run of months, and each series with its units."""
    on_grid = [name for name in ("row", "column") if name in places]
    located = places.reindex(index=list(names), columns=[*PLACE_ROLES, *on_grid])
    located = located.astype(dict.fromkeys(PLACE_ROLES, float))
    variables = {name: (DIMS, values, {"units": unit}) for name, (values, unit) in series.items()}
    blank = np.broadcast_to(np.uint8(0), (len(names), len(axis)))
    return xr.Dataset(
        variables | {"flags": (DIMS, blank if flags is None else flags)},
        {"station": np.array(names, object), "time": months.to_dates(axis)}
        | {name: ("station", located[name].to_numpy()) for name in located},
    )


def axis_of(records: xr.Dataset) -> np.ndarray:
    """The months of the records, as numbers."""
    return months.from_dates(records["time"].values)


def season_of(records: xr.Dataset) -> Season | None:
    """The season, if the records hold one total a year. Each is filed under its last month."""
    text = records.attrs.get("ombros_season")
    return Season.parse(text) if text else None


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


def series_of(records: xr.Dataset) -> list[str]:
    """The names of the series measured at the stations, rain first."""
    return [str(n) for n, data in records.data_vars.items() if data.dims == DIMS and n != "flags"]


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
