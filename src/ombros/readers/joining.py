"""The stations' series, from any mix of files, objects and records that were read before."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ombros.readers import adopting, repeating
from ombros.readers.assembly import assemble
from ombros.readers.options import ReadOptions
from ombros.readers.rainfall import credit, read_rainfall
from ombros.readers.readings import Contents, Readings
from ombros.readers.source import sources
from ombros.readers.timing import Timing
from ombros.records import attributes, dataset, edge
from ombros.records.records import Credit, Records

_GRID_ATTRIBUTES = ("ombros_grid", "ombros_cell_km")


def read_series(
    options: ReadOptions, objects: Sequence[Any], side_files: Collection[Path]
) -> Records:
    """``options.files`` and the objects, as one network. A folder's ``side_files`` are skipped."""
    side = {path.resolve() for path in side_files}
    earlier = [adopting.adopted(item, options) for item in objects if adopting.is_records(item)]
    fresh, saved_files = [item for item in objects if not adopting.is_records(item)], []
    for source in sources(options.files, options.encoding):
        if not source.named and Path(source.label).resolve() in side:
            continue
        if (saved := adopting.saved_records(source)) is None:
            fresh.append(source)
        else:
            earlier.append(adopting.adopted(saved, options))
            saved_files.append(credit(source, "ombros records"))
    parts = [records.series.assign_attrs(attributes.layout(records)) for records in earlier]
    series, notes, credits = read_rainfall(fresh, options, may_lack=bool(earlier))
    if series is not None:
        parts.append(series)
    joined = edge.from_dataset(_combined(parts))
    for records in earlier:
        joined = _with_all_else(joined, records)
    return joined.noting(notes, _credits(credits + saved_files, objects))


def _combined(parts: list[xr.Dataset]) -> xr.Dataset:
    """Several sets of series as one network."""
    if len(parts) == 1:
        return parts[0]
    contents = [_contents(part, f"input {number}") for number, part in enumerate(parts, 1)]
    return assemble(contents, ReadOptions())[0]


def _contents(series: xr.Dataset, label: str) -> Contents:
    names, axis = dataset.names_of(series), dataset.axis_of(series)
    timing = Timing(axis, season=dataset.season_of(series))
    readings = [
        Readings(
            label=label,
            variable=name,
            units=series[name].attrs.get("units", ""),
            names=names,
            station=np.arange(len(names))[:, None],
            timing=timing,
            values=partial(_at_steps, series[name].values),
            cells=_Months(label, timing),
            flags=series["flags"].values if name == "rain" else None,
        )
        for name in dataset.series_of(series)
    ]
    roles = [role for role in (*dataset.PLACE_ROLES, "row", "column") if role in series.coords]
    places = pd.DataFrame({role: series[role].values for role in roles}, pd.Index(names, object))
    grid = {name: value for name, value in series.attrs.items() if name in _GRID_ATTRIBUTES}
    return Contents("ombros records", "", readings, places, attrs=grid, is_checked=True)


def _at_steps(values: np.ndarray, steps: np.ndarray | slice) -> np.ndarray:
    return values[:, steps]


@dataclass
class _Months:
    label: str
    timing: Timing

    def where(self, row: int) -> str:
        return f"{self.label} at {self.timing.spoken(row)}"


def _with_all_else(joined: Records, earlier: Records) -> Records:
    """The joined series with what earlier records held beside theirs."""
    return replace(
        joined.noting(earlier.notes, earlier.sources),
        boundary=joined.boundary or earlier.boundary,
        regions=joined.regions or earlier.regions,
        indices=joined.indices + earlier.indices,
        tables=joined.tables + earlier.tables,
        fields=joined.fields + earlier.fields,
        models=joined.models + earlier.models,
        delays={**joined.delays, **earlier.delays},
    )


def _credits(read: list[Credit], objects: Sequence[Any]) -> list[Credit]:
    """The files, and then the objects. A reader says how it read an object, but has no hash."""
    credits = [source for source in read if source.sha256]
    unhashed = [source for source in read if not source.sha256]
    for item in objects:
        read_as = next((source for source in unhashed if source.file == type(item).__name__), None)
        if read_as:
            unhashed.remove(read_as)
        credits.append(repeating.object_credit(item, "files", read_as))
    return credits
