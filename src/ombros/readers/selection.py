"""The user's choices among the records: their places, the variable, and what to leave out."""

import numpy as np
import pandas as pd
import xarray as xr

from ombros import months
from ombros.errors import RecordError, SettingsError
from ombros.readers.cf import cells
from ombros.readers.tables import places
from ombros.readers.tables.other_series import input_names, variable_name
from ombros.readers.tables.table import Table
from ombros.records import dataset
from ombros.records.geography import has_cells
from ombros.settings import Settings


def located(
    records: xr.Dataset, table: Table, notes: list[str], decimal: str | None = None
) -> xr.Dataset:
    """The stations with the places in a table or, of a grid, the cells at those places."""
    if has_cells(records):
        return cells.at_points(records, table)
    names = dataset.names_of(records)
    known = pd.DataFrame({name: records[name].values for name in dataset.PLACE_ROLES}, names)
    merged = places.in_locations(table, names, decimal).combine_first(known).reindex(names)
    if unplaced := list(merged.index[merged[["lat", "lon"]].isna().any(axis=1)]):
        notes.append(
            f"{len(unplaced)} of the stations lack a location and are left off maps: "
            f"{', '.join(unplaced[:10])}."
        )
    return records.assign_coords({name: ("station", merged[name].to_numpy()) for name in known})


def variable_of(records: xr.Dataset, settings: Settings) -> str:
    """The series to forecast. The records must hold it, and each of ``--inputs``."""
    variable, known = variable_name(settings.variable), dataset.series_of(records)
    if variable not in known:
        raise RecordError(
            f"The records have no '{settings.variable}'. Choose --variable from: "
            f"{', '.join(known)}. If each column holds it for one station, give --wide."
        )
    if variable == "rain" and settings.variable_kind not in (None, "amount"):
        raise SettingsError("Rain is an amount. --variable-kind is for another --variable.")
    others = [name for name in known if name != variable]
    for name, stored in zip(settings.inputs, input_names(settings.inputs, known), strict=True):
        if stored not in others:
            choice = f"Choose from: {', '.join(others)}" if others else "The records have none"
            raise SettingsError(f"--inputs {name} is not one of the other columns. {choice}.")
    return variable


def excluded(records: xr.Dataset, settings: Settings, notes: list[str]) -> xr.Dataset:
    """The records without the values and the whole stations that ``--exclude`` names."""
    if not settings.exclude:
        return records
    variable, names = variable_name(settings.variable), dataset.names_of(records)
    values = records[variable].values.copy()
    labels = list(months.labels(dataset.axis_of(records)))
    for item in settings.exclude:
        station, _, month = item.rpartition(":")
        if item in names:
            notes.append(f"{item} is excluded, as asked.")
        elif station in names and month in labels:
            values[names.index(station), labels.index(month)] = np.nan
            notes.append(f"{station}, {month} is excluded, as asked.")
        else:
            raise SettingsError(
                f"--exclude {item}: give a station and a month of the records, such as "
                f"{names[0]}:{labels[-1]}, or a station alone."
            )
    kept = [row for row, name in enumerate(names) if name not in settings.exclude]
    if not kept:
        raise SettingsError("--exclude leaves no station.")
    return records.assign({variable: records[variable].copy(data=values)}).isel(station=kept)
