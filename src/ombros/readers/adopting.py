"""Records that `ombros.read` gave before. The user may have sliced, edited or saved them since."""

from typing import Any

import numpy as np
import xarray as xr

from ombros import months
from ombros.errors import RecordError
from ombros.readers import headings, limits, units
from ombros.readers.netcdf import opening
from ombros.readers.options import ReadOptions
from ombros.readers.source import Source
from ombros.readers.tables import numbers
from ombros.readers.tables.other_series import variable_name
from ombros.records import dataset, edge
from ombros.records.predictors import LEADS
from ombros.records.records import Records
from ombros.variables import Variable

_MOST_IMPOSSIBLE_SHARE = 0.01


def is_records(item: Any) -> bool:
    """Whether an object came from `ombros.read`. A run's results carry the same attributes."""
    if not isinstance(item, xr.Dataset) or "format_version" in item.attrs:
        return False
    return "ombros_sources" in item.attrs and item.sizes.get("time", 0) > 0


def saved_records(source: Source) -> xr.Dataset | None:
    """The records in a NetCDF file that was written from some, or None."""
    if not source.is_netcdf:
        return None
    with opening.opened(source) as found:
        if not found or not is_records(data := found[0].data):
            return None
        held = sum(variable.size for variable in data.variables.values())
        limits.check(source.label, held, limits.MOST_HELD_VALUES, "values")
        return xr.decode_cf(data, decode_timedelta=False).load()


def adopted(given: xr.Dataset, options: ReadOptions) -> Records:
    """The records in such a Dataset, checked."""
    data, notes = _on_every_month(_with_stations(given.compute())), []
    if not dataset.series_of(data):
        raise RecordError("The records hold no series on (station, time).")
    for name in dataset.series_of(data):
        data[name] = _in_usual_units(name, data)
        variable = Variable.named(name, data[name].attrs["units"], options.variable_kind)
        was_rate = dataset.SUMMED.items() <= data[name].attrs.items()  # It may have run backwards.
        is_amount = variable.is_summed and not was_rate
        if name == "rain" or (name == variable_name(options.variable) and is_amount):
            data[name], impossible = _without_impossible(name, data)
            notes += impossible
    if "flags" not in data or data["flags"].dtype != np.uint8:
        flags = data.get("flags", xr.zeros_like(data[dataset.series_of(data)[0]]))
        data["flags"] = flags.fillna(0).astype(np.uint8)
    return edge.from_dataset(data).noting(notes)


def _with_stations(data: xr.Dataset) -> xr.Dataset:
    """With its stations in order and placed, even after ``sel`` has picked one."""
    if "station" not in data.coords:
        raise RecordError("The records have lost their stations. Select with sel, and keep them.")
    if not data["station"].ndim:
        series = [name for name, array in data.data_vars.items() if array.dims == ("time",)]
        places = [name for name in (*dataset.PLACE_ROLES, "row", "column") if name in data.coords]
        station = data.reset_coords(places)[series + places].expand_dims("station")
        data = data.drop_vars([*series, *places, "station"]).merge(station).set_coords(places)
    if "predictor" in data.coords and not data["predictor"].ndim:
        data = data.drop_vars(["predictors", "predictor"]).assign(
            predictors=data["predictors"].expand_dims("predictor")
        )
    data = data.assign_coords(station=np.array(dataset.names_of(data), object))
    names = data.indexes["station"]
    if names.empty:
        raise RecordError("The records hold no station.")
    if names.has_duplicates:
        twice = names[names.duplicated()][0]
        raise RecordError(f"The records: '{twice}' appears twice. Give each station its own name.")
    unplaced = [role for role in dataset.PLACE_ROLES if role not in data.coords]
    data = data.assign_coords({role: ("station", np.full(len(names), np.nan)) for role in unplaced})
    if (abs(data["lat"]) > 90).any():
        raise RecordError("The records: a latitude is beyond 90 degrees. Is it swapped with lon?")
    return data if names.is_monotonic_increasing else data.sortby("station")


def _on_every_month(data: xr.Dataset) -> xr.Dataset:
    if data["time"].dtype.kind != "M":
        raise RecordError("The records' time must hold dates, as datetime64.")
    axis = dataset.axis_of(data)
    apart = set(np.diff(np.sort(axis)).tolist())
    if 0 in apart:
        raise RecordError("The records hold a month twice. Keep one value a month.")
    if len(apart) == 1 and 1 < min(apart) < 12:
        raise RecordError(f"The records have a value every {min(apart)} months. Keep every month.")
    limits.check("The records", int(np.ptp(axis)) // 12, limits.MOST_YEARS, "years")
    whole = {"time": months.to_dates(np.arange(axis.min(), axis.max() + 1))}
    if "lead" in data.dims:
        whole["lead"] = LEADS
    data = data.assign_coords(time=months.to_dates(axis)).reindex(whole, copy=False)
    return data.transpose("station", ..., "time")


def _in_usual_units(name: str, data: xr.Dataset) -> xr.DataArray:
    series = data[name].astype(float, copy=False)
    stated = str(series.attrs.get("units", ""))
    if name == "rain":
        unit = units.require(stated or "mm", "The records")
        values = unit.to_mm(series.values, months.days_in(dataset.axis_of(data)))
        return series.copy(deep=False, data=values).assign_attrs(units="mm")
    values = numbers.without_codes(series.values)
    if name in headings.TEMPERATURES:
        values, stated = units.to_celsius(values, stated), "°C"
    return series.copy(deep=False, data=values).assign_attrs(units=stated)


def _without_impossible(name: str, data: xr.Dataset) -> tuple[xr.DataArray, list[str]]:
    """Amounts with gaps for their gap codes and stray negatives, and a note of the latter."""
    series, season = data[name], dataset.season_of(data)
    values = series.values

    def first_of(found: np.ndarray) -> str:
        row, column = np.unravel_index(found.argmax(), found.shape)
        month = months.label(dataset.axis_of(data)[column])
        return f"The records, '{data['station'].values[row]}' in {month}: {values[row, column]:g}"

    impossible = (values < 0) | np.isinf(values)
    most = limits.MOST_SEASON_MM[season.length - 1 if season else 0]
    if name == "rain" and (beyond := (values > most) & ~impossible).any():
        raise RecordError(f"{first_of(beyond)} is more than the world record. Check its unit.")
    if not impossible.any():
        return series, []
    strays = impossible & ~numbers.is_code(values, numbers.MISSING_CODES)
    if strays.sum() > _MOST_IMPOSSIBLE_SHARE * values.size:
        raise RecordError(f"{first_of(strays)} is impossible, like {strays.sum()} of the values.")
    note = f"{first_of(strays)} is impossible. Such values count as missing: {strays.sum()} in all."
    return series.where(~impossible), [note] if strays.any() else []
