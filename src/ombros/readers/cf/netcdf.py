"""CF NetCDF files of stations and grids, with the data at the root or in a group."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import netCDF4
import xarray as xr

from ombros.errors import RecordError
from ombros.readers.cf.arrays import contents_of, numeric_variables, variables
from ombros.readers.options import ReadOptions
from ombros.readers.readings import Contents
from ombros.readers.source import Source
from ombros.readers.tables.table import NotATableError, option


def read(
    source: Source, options: ReadOptions, open_files: ExitStack, *, alone: bool = True
) -> Contents:
    """The contents of a file. Its values can be read until ``open_files`` is closed."""
    memory = {"memory": source.content} if isinstance(source.content, bytes) else {}
    # The manager closes and reopens files, so that thousands of them can be read together.
    opener: Any = netCDF4.Dataset
    manager = xr.backends.CachingFileManager(opener, source.label, mode="r", kwargs=memory)
    open_files.callback(manager.close)
    try:
        file = manager.acquire()
        # The library reads zeros past the end of a truncated classic file.
        if source.signature.startswith(b"CDF") and source.size < sum(
            variable.size * variable.dtype.itemsize for variable in file.variables.values()
        ):
            raise source.damaged()
        groups = {path: _opened(manager, path) for path in list(_paths(file))}
        path = _group_with_rain(groups, source.label, options)
        data = groups[path]
        for parent in PurePosixPath(path).parents:  # A group may use the axes of those above it.
            above = groups[str(parent)]
            data = data.assign_coords({n: c for n, c in above.coords.items() if n not in data})
        contents = contents_of(data, source.label, options, alone=alone, damaged=source.damaged)
    except (OSError, RuntimeError):
        raise source.damaged() from None
    return replace(contents, taken=f"group '{path[1:]}', " * (path != "/") + contents.taken)


def _paths(group: netCDF4.Dataset) -> Iterator[str]:
    yield group.path
    for child in group.groups.values():
        yield from _paths(child)


def _opened(manager: xr.backends.CachingFileManager, path: str) -> xr.Dataset:
    store = xr.backends.NetCDF4DataStore(manager, group=None if path == "/" else path, mode="r")
    return xr.open_dataset(store, decode_times=False, decode_timedelta=False, cache=False)


def _group_with_rain(groups: dict[str, xr.Dataset], label: str, options: ReadOptions) -> str:
    filled = [path for path, data in groups.items() if numeric_variables(data)]
    if len(filled) < 2 or "ombros_sources" in groups["/"].attrs:
        return next(iter(filled), "/")
    named = (options.rain_column or "").rpartition("/")[0].strip("/")
    found = {}
    for path in (path for path in filled if not named or path == f"/{named}"):
        try:
            found[path] = variables(groups[path], label, options)
        except NotATableError:
            continue
    wet = [path for path in found if "rain" in found[path]] or list(found)
    if len(wet) == 1:
        return wet[0]
    names = [f"{p[1:]}/{n}".lstrip("/") for p in filled for n in numeric_variables(groups[p])]
    example = f"{wet[0][1:]}/{next(iter(found[wet[0]].values()))}" if wet else names[0]
    raise (RecordError if wet else NotATableError)(
        f"{label}: which variable is the rainfall? It has: {', '.join(names[:30])}. "
        f"Choose one, as in {option('--rain-column', example)}."
    )
