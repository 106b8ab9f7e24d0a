"""The layout of ``results.nc``: arrays in the root group, and each table in a group of its own."""

import importlib.metadata
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import xarray as xr

from ombros.errors import RecordError
from ombros.version import FORMAT_VERSION, __version__

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "xarray")
_LOADED_BYTES = 2**27  # Larger results stay in the file and are read in pieces.


def create(path: Path, frame: xr.Dataset, tables: Mapping[str, pd.DataFrame]) -> None:
    """Write the coordinates, attributes and tables."""
    versions = {"ombros": __version__} | {
        name: importlib.metadata.version(name) for name in _LIBRARIES
    }
    stamped = frame.assign_attrs(
        Conventions="CF-1.8",
        source=f"ombros {__version__}",
        format_version=FORMAT_VERSION,
        versions=json.dumps(versions),
    )
    stamped.to_netcdf(path, engine="netcdf4")
    for name, table in tables.items():
        columns = {
            f"column_{index}": ("entry", _storable(table[heading]), {"long_name": heading})
            for index, heading in enumerate(table.columns)
        }
        xr.Dataset(columns).to_netcdf(path, mode="a", group=name, engine="netcdf4")


def _storable(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy()
    return np.array(column.fillna("").astype(str).tolist(), str)


def fill(
    path: Path,
    described: Mapping[str, tuple[tuple[str, ...], dict[str, str]]],
    pieces: Iterable[tuple[np.ndarray, Mapping[str, np.ndarray]]],
) -> None:
    """Add arrays a few stations at a time. Each piece is sorted rows and their values."""
    with netCDF4.Dataset(path, "a") as file:
        for name, (dims, attrs) in described.items():
            chunks = [1, *(len(file.dimensions[dim]) for dim in dims)]
            variable = file.createVariable(
                name,
                "f4",
                ("station", *dims),
                compression="zlib",
                complevel=1,
                chunksizes=chunks,
                fill_value=np.nan,
            )
            variable.setncatts(attrs)
            variable.set_var_chunk_cache(size=2**20)
        for rows, arrays in pieces:
            for name in described:
                file[name][rows] = arrays[name]


def read(path: Path) -> tuple[xr.Dataset, dict[str, pd.DataFrame]]:
    """The arrays and the tables."""
    try:
        with netCDF4.Dataset(path) as file:
            groups, version = list(file.groups), getattr(file, "format_version", None)
    except OSError:
        raise RecordError(
            f"{path} is missing or damaged. Name a folder that ombros wrote."
        ) from None
    if version != FORMAT_VERSION:
        cause = (
            "was not written by ombros"
            if version is None
            else "is from a newer ombros: upgrade to open it"
        )
        raise RecordError(f"{path} {cause}.")
    tables = {}
    for name in groups:
        columns = xr.load_dataset(path, group=name, engine="netcdf4").values()
        tables[name] = pd.DataFrame(
            {column.attrs["long_name"]: column.values for column in columns}
        )
    dataset = xr.open_dataset(path, engine="netcdf4", cache=False, decode_timedelta=False)
    if dataset.nbytes <= _LOADED_BYTES:
        dataset.load().close()
    return dataset, tables
