"""How indices, tables known ahead, fields and models lie in the Dataset of `ombros.read`.

Indices and tables lie on the records' time axis. Each field and each model is one variable on
dimensions of its own, so it survives any selection of stations or months. All are given out only
as far as the origin, which is the end of the time axis.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xarray as xr

from ombros.gridded import DynamicalModel, Field
from ombros.records.dataset import axis_of
from ombros.targets import Target

_ROLE = "ombros_input"


def indices_of(records: xr.Dataset) -> dict[str, tuple[np.ndarray, int]]:
    """Each index's (time,) values, under the months that they describe, and its delay."""
    return {
        str(series["predictor"].item()): (series.values, int(series["delay"].item()))
        for series in records.get("predictors", ())
    }


def known_ahead_of(records: xr.Dataset) -> dict[str, xr.DataArray]:
    """Each table of forecasts or scenario, on (station, lead, time) and filed under the origin."""
    return {
        data.attrs["long_name"]: data for data in records.data_vars.values() if "lead" in data.dims
    }


def fields_of(records: xr.Dataset) -> list[Field]:
    """The observed fields, without the steps that end after the origin."""
    origin, fields = axis_of(records)[-1], []
    for key, data in _stored(records, "field"):
        last = data[f"{key}_month"].values
        fields.append(
            Field(
                data.attrs["long_name"],
                data.attrs["units"],
                data[f"{key}_lat"].values,
                data[f"{key}_lon"].values,
                last[last <= origin],
                data.values[: (last <= origin).sum()],
                int(data.attrs["delay"]),
            )
        )
    return fields


def models_of(records: xr.Dataset) -> list[DynamicalModel]:
    """The dynamical models, without the starts that come after the origin."""
    origin, models = axis_of(records)[-1], []
    for key, data in _stored(records, "model"):
        origins = data[f"{key}_origin"].values
        leads, lengths = (data[f"{key}_{part}"].values.tolist() for part in ("lead", "length"))
        models.append(
            DynamicalModel(
                data.attrs["long_name"],
                data.attrs["units"],
                bool(data.attrs["is_rain"]),
                data[f"{key}_lat"].values,
                data[f"{key}_lon"].values,
                origins[origins <= origin],
                tuple(map(Target, leads, lengths)),
                data.values[: (origins <= origin).sum()],
                int(data.attrs["members"]),
            )
        )
    return models


def with_gridded(
    records: xr.Dataset, fields: Sequence[Field] = (), models: Sequence[DynamicalModel] = ()
) -> xr.Dataset:
    """The Dataset with these fields and models."""
    arrays = {}
    for number, field in enumerate(fields, 1):
        key = f"field_{number}"
        steps: dict[str, Any] = {f"{key}_month": field.months}
        arrays[key] = _array(key, field, [f"{key}_month"], steps, "field", delay=field.delay)
    for number, model in enumerate(models, 1):
        key = f"model_{number}"
        steps = {
            f"{key}_origin": model.origins,
            f"{key}_lead": (f"{key}_target", [target.lead for target in model.targets]),
            f"{key}_length": (f"{key}_target", [target.length for target in model.targets]),
        }
        dims = [f"{key}_origin", f"{key}_target"]
        arrays[key] = _array(
            key, model, dims, steps, "model", is_rain=int(model.is_rain), members=model.members
        )
    return records.assign(arrays)


def _stored(records: xr.Dataset, role: str) -> Iterator[tuple[str, xr.DataArray]]:
    for key, data in records.data_vars.items():
        if data.attrs.get(_ROLE) == role:
            yield str(key), data


def _array(
    key: str,
    gridded: Field | DynamicalModel,
    dims: list[str],
    steps: dict[str, Any],
    role: str,
    **attrs: int,
) -> xr.DataArray:
    point = f"{key}_point"
    return xr.DataArray(
        gridded.values,
        steps | {f"{key}_lat": (point, gridded.lat), f"{key}_lon": (point, gridded.lon)},
        [*dims, point],
        attrs={_ROLE: role, "long_name": gridded.name, "units": gridded.units, **attrs},
    )
