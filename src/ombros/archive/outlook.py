"""What an issue keeps of a run: arrays on (station, target), from the last origin alone."""

import numpy as np
import xarray as xr

from ombros.results import Results
from ombros.results.layout import MONTHS, SEASON, TOTALS
from ombros.targets import Target

# All that is needed to score an outlook, and its climatologies, exactly as they were issued.
ARRAYS = (
    *("mean", "quantiles", "p_below", "p_above", "normal", "lower", "upper", "verdict", "state"),
    *("climatology", "climatology_mean", "smooth", "usual_below", "usual_above", "fallen"),
)
_DESCRIPTIONS = ("long_name", "units", "flag_meanings")
_PLACES = ("lat", "lon", "kind", "outline")


def issued_outlook(run: Results) -> xr.Dataset:
    """What a run issues: each month, and its season or else each three-month total."""
    targets: dict[Target, str] = {}
    if MONTHS in run.groups:
        targets |= {Target(int(lead)): MONTHS for lead in run.dataset["lead"].values}
    if run.season:
        targets[run.headline] = SEASON
    elif TOTALS in run.groups:
        totals = zip(*(run.groups[TOTALS][n].values for n in ("lead", "length")), strict=True)
        targets |= {Target(int(lead), 3): TOTALS for lead, length in totals if length == 3}
    arrays = {}
    for name in ARRAYS:
        parts = [_issued(run, group, target, name) for target, group in targets.items()]
        values = np.stack([part.values for part in parts], axis=1).astype(np.float32)
        attrs = {key: parts[0].attrs[key] for key in _DESCRIPTIONS if key in parts[0].attrs}
        arrays[name] = ("station", "target", *parts[0].dims[1:]), values, attrs
    data = run.dataset
    coords = {name: ("station", data[name].values) for name in _PLACES if name in data.coords}
    coords |= {
        "lead": ("target", np.array([target.lead for target in targets])),
        "length": ("target", np.array([target.length for target in targets])),
        "is_season": ("target", np.array([group == SEASON for group in targets.values()])),
    }
    axes = {"station": data["station"].values, "level": data["level"].values}
    stated = ("variable", "variable_units", "variable_kind", "last_month", "reference")
    return xr.Dataset(arrays, axes | coords, {name: data.attrs[name] for name in stated})


def _issued(run: Results, group: str, target: Target, name: str) -> xr.Variable:
    """One array of one target, from the last origin."""
    data = run.groups[group].variables
    length = data["length"].values if "length" in data else 1
    is_target = (data["lead"].values == target.lead) & (length == target.length)
    cell = {data["lead"].dims[0]: is_target.argmax(), "method": 0, "origin": -1}
    return data[name].isel(cell, missing_dims="ignore")
