"""What every ``results.nc`` records about its stations, inputs and settings."""

import numpy as np
import xarray as xr

from ombros import months
from ombros.settings import Settings
from ombros.workflows.network import Network

_PLACES = {
    "lat": {"standard_name": "latitude", "units": "degrees_north"},
    "lon": {"standard_name": "longitude", "units": "degrees_east"},
    "elevation": {"standard_name": "surface_altitude", "units": "m"},
    "row": {"long_name": "index of the grid's latitude"},
    "column": {"long_name": "index of the grid's longitude"},
}


def station_frame(kind: str, network: Network, settings: Settings) -> xr.Dataset:
    """An empty Dataset with the reported stations, their places, and how the run came about."""
    records = network.records
    rows = np.array([network.row.get(name, -1) for name in network.reported])
    places = {
        name: ("station", np.where(rows < 0, np.nan, records[name].values[rows]), attrs)
        for name, attrs in _PLACES.items()
        if name in records.coords
    }
    attrs = {name: value for name, value in records.attrs.items() if name.startswith("ombros_")}
    return xr.Dataset(
        coords={"station": np.array(network.reported, object), **places},
        attrs=attrs
        | {
            "title": f"ombros {kind}",
            "kind": kind,
            "variable": network.variable.name,
            "variable_units": network.variable.units,
            "period": f"{months.label(network.first)} to {months.label(network.origin)}",
            "settings": settings.to_toml(),
        },
    )
