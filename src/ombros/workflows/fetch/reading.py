"""Downloads and locations, through the readers that a forecast will use."""

import contextlib
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ombros.errors import OmbrosError, RecordError
from ombros.readers.options import ReadOptions
from ombros.readers.predictors.gathering import read_inputs
from ombros.readers.reader import read
from ombros.readers.source import sources
from ombros.readers.tables import places
from ombros.readers.tables.header import with_header
from ombros.readers.tables.sheets import frame_table, sheets


def index_months(path: Path) -> list[int]:
    """The months for which a file's one index has a value."""
    found = read_inputs({"predictors": [path]}, ReadOptions()).indices
    return _held([index.months for index in found], "index")


def field_months(path: Path) -> list[int]:
    """The months for which a file's one field has a value."""
    found = read_inputs({"predictors": [path]}, ReadOptions()).fields
    return _held([field.months[np.isfinite(field.values).any(axis=1)] for field in found], "field")


def model_starts(path: Path) -> list[int]:
    """The months on whose first day a file's one model has a run."""
    found = read_inputs({"known_ahead": [path]}, ReadOptions()).models
    starts = [model.origins[np.isfinite(model.values).any(axis=(1, 2))] + 1 for model in found]
    return _held(starts, "model")


def _held(found: list[Any], what: str) -> list[int]:
    if len(found) != 1 or not len(found[0]):
        raise RecordError(f"It does not hold one {what} with values.")
    return [int(month) for month in found[0]]


def locations(around: Any) -> tuple[np.ndarray, np.ndarray]:
    """The latitudes and longitudes in a table of locations, or else in records."""
    found = _listed_places(around).dropna()
    if found.empty:
        records = read(around)
        found = pd.DataFrame({name: records[name].values for name in ("lat", "lon")}).dropna()
    if found.empty:
        raise RecordError(
            "--around has no latitude and longitude. Name the table of locations, or give --area."
        )
    return found["lat"].to_numpy(), found["lon"].to_numpy()


def _listed_places(around: Any) -> pd.DataFrame:
    tables = [frame_table(around)] if isinstance(around, pd.DataFrame) else []
    if isinstance(around, str | PathLike):
        with contextlib.suppress(OmbrosError):  # It is no such table, so it may be rainfall.
            tables = [
                with_header(raw, places.is_header, "lat and lon columns")
                for source in sources([Path(around).expanduser()])
                if not source.is_netcdf
                for raw in sheets(source)
            ]
    listed = [places.coordinates(places.with_degrees_named(table)) for table in tables]
    return pd.concat([pd.DataFrame(), *listed]).reindex(columns=["lat", "lon"])
