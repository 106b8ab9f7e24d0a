"""What every ``results.nc`` records about its stations, inputs and settings."""

import numpy as np
import xarray as xr

from ombros import months
from ombros.records.attributes import attributes
from ombros.records.dataset import PLACE_ROLES
from ombros.settings import Settings
from ombros.workflows.network import Network


def station_frame(kind: str, network: Network, settings: Settings) -> xr.Dataset:
    """An empty Dataset with the reported stations, their places, and how the run came about."""
    records = network.records
    located = (*PLACE_ROLES, *(("row", "column") if records.grid else ()))
    places = {name: network.along_stations(name).astype(float) for name in located}
    places["kind"] = network.along_stations(
        "kind", "cell" if records.has_cells else "gauge"
    ).astype(object)
    if network.regions:
        places["outline"] = network.along_stations("outline", "").astype(object)
    rows = [network.row[name] for name in network.reported]
    coords = {name: ("station", values[rows]) for name, values in places.items()}
    return xr.Dataset(
        coords={"station": np.array(network.reported, object), **coords},
        attrs=attributes(records)
        | {
            "title": f"ombros {kind}",
            "kind": kind,
            "variable": network.variable.name,
            "variable_units": network.variable.units,
            "variable_kind": network.variable.kind,
            "period": f"{months.label(network.first)} to {months.label(network.origin)}",
            "last_month": months.label(network.origin),
            "reference": "",
            "settings": settings.to_toml(),
        },
    )
