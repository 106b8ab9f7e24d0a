"""Whether the models and tables can serve the forecast that is asked for."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from ombros import months
from ombros.gridded import DynamicalModel
from ombros.readers.grids.points import Area
from ombros.records import dataset, inputs
from ombros.settings import Settings
from ombros.targets import Season, Target

_FEW_STARTS = 10


def faults(records: xr.Dataset, last_value: int, settings: Settings) -> Iterator[str]:
    """What stops a forecast. Records can still be read and checked."""
    origin, found = int(dataset.axis_of(records)[-1]), inputs.models_of(records)
    about = {entry["name"]: entry for entry in dataset.listed(records, "inputs")}
    targets = {season: season.after(origin) for season in settings.seasons}
    for model in found:
        entry = about[model.name]
        this_month = model.origins[model.origins % 12 == origin % 12]
        if not (model.origins < last_value).any():
            yield (
                f"The model '{model.name}' has no past starts within the records: it has "
                f"{_starts(entry)}. Its weight is learned from earlier years, so download its "
                "hindcasts too, and give them beside it."
            )
        elif not len(this_month):
            apart = " Files of one model belong in one folder." * (len(found) > 1)
            yield _none_for(entry, origin, "never starts") + apart
        elif targets and not any(reaches(model, target) for target in targets.values()):
            yield (
                f"The model '{model.name}' does not hold {settings.season}: from the origin "
                f"{months.NAMES[origin % 12]} it forecasts {_targets(model, origin)}. Download the "
                "leads that reach the season, or change --season or --end."
            )
    if targets and found and not any(origin in model.origins for model in found):
        yield _none_for(about[found[0].name], origin, "has no start")
    furthest = max([settings.leads, *(target.last_lead for target in targets.values())])
    for name, series in inputs.known_ahead_of(records).items():
        if series.attrs.get("lead_assumed") and furthest > 1:
            yield (
                f"The table of '{name}' has no lead column, so it can serve only the next month. "
                "Add the column, or give --leads 1. If its values really are known at every lead, "
                "give it as --scenario."
            )


def cautions(records: xr.Dataset, last_value: int) -> Iterator[str]:
    """What weakens a forecast."""
    area = Area(records["lat"].values, records["lon"].values)
    names = np.array(dataset.names_of(records))
    for model in inputs.models_of(records):
        years = len(set(model.origins[model.origins < last_value] // 12))
        if 0 < years < _FEW_STARTS:
            yield f"'{model.name}' has only {years} years of past starts, so it counts for little."
        if model.is_rain and len(missed := names[~area.covered_by(model.lat, model.lon)]):
            yield (
                f"'{model.name}' has no point near {len(missed)} of the stations, such as "
                f"{', '.join(missed[:3])}."
            )


def reaches(model: DynamicalModel, target: Target) -> bool:
    """Whether the model forecasts any month of a target."""
    return any(set(own.leads) & set(target.leads) for own in model.targets)


def _none_for(entry: dict[str, Any], origin: int, lacks: str) -> str:
    nearest = min(map(int, entry["started"]), key=lambda month: abs(month - origin))
    when = months.NAMES[(origin + 1) % 12] if "never" in lacks else months.spoken(origin + 1)
    return (
        f"The model '{entry['name']}' {lacks} on 1 {when}, which the origin "
        f"{months.spoken(origin)} needs: it has {_starts(entry)}. Download that start, or give "
        f"--end {months.label(nearest)}."
    )


def _starts(entry: dict[str, Any]) -> str:
    if entry["starts"] == 1:
        return f"one start, on {entry['first_start']}"
    return f"{entry['starts']} starts, from {entry['first_start']} to {entry['last_start']}"


def _targets(model: DynamicalModel, origin: int) -> str:
    first, last = min(model.targets).lead, max(target.last_lead for target in model.targets)
    return str(Season((origin + first) % 12, min(last - first + 1, 12)))
