"""Whether the inputs can serve the forecast that is asked for."""

from collections.abc import Iterator, Sequence

import numpy as np

from ombros import months
from ombros.gridded import DynamicalModel
from ombros.readers.grids.points import Area
from ombros.records.records import Records
from ombros.targets import Season

_FEW_STARTS = 10


def faults(
    records: Records, last_value: int, seasons: Sequence[Season], leads: int
) -> Iterator[str]:
    """What stops a forecast. Records can still be read and checked."""
    origin, models = records.origin, records.models
    targets = [season.after(origin) for season in seasons]
    for model in models:
        if not (model.origins < last_value).any():
            yield (
                f"The model '{model.name}' has no past starts within the records: it has "
                f"{_starts(model)}. Its weight is learned from earlier years, so download its "
                "hindcasts too, and give them beside it."
            )
        elif origin % 12 not in model.origins % 12:
            lack = f"never starts on 1 {months.NAMES[(origin + 1) % 12]}"
            advice = " Files of one model belong in one folder." if len(models) > 1 else ""
            yield _without_start(model, origin, lack) + advice
        elif targets and not any(map(model.reaches, targets)):
            yield (
                f"The model '{model.name}' does not hold {','.join(map(str, seasons))}: from the "
                f"origin {months.NAMES[origin % 12]} it forecasts {_targets(model, origin)}. "
                "Download the leads that reach the season, or change --season or --end."
            )
    if targets and models and not any(origin in model.origins for model in models):
        yield _without_start(models[0], origin, f"has no start on 1 {months.spoken(origin + 1)}")
    furthest = max([leads, *(target.last_lead for target in targets)])
    for table in records.tables:
        if table.lead_assumed and furthest > 1:
            yield (
                f"The table of '{table.name}' has no lead column, so it can serve only the next "
                "month. Add the column, or give --leads 1. If its values really are known at every "
                "lead, give it as --scenario."
            )


def cautions(records: Records, last_value: int) -> Iterator[str]:
    """What weakens a forecast."""
    for observed in records.observed:
        name, delay = observed.name, records.delay_of(observed).months
        if not len(observed.months):
            yield f"The predictor '{name}' has no month in common with the records."
        if delay < observed.delay:
            yield f"--delay {name}={delay} may let hindcasts see the future: {observed.reason}."
    area, names = Area(records.lat, records.lon), np.array(records.names)
    for model in records.models:
        years = len(set(model.origins[model.origins < last_value] // 12))
        if 0 < years < _FEW_STARTS:
            yield f"'{model.name}' has only {years} years of past starts, so it counts for little."
        if model.is_rain and len(missed := names[~area.covered_by(model.lat, model.lon)]):
            yield (
                f"'{model.name}' has no point near {len(missed)} of the stations, such as "
                f"{', '.join(missed[:3])}."
            )


def _without_start(model: DynamicalModel, origin: int, lack: str) -> str:
    nearest = min(model.started, key=lambda month: abs(month - origin))
    return (
        f"The model '{model.name}' {lack}, which the origin {months.spoken(origin)} needs: it has "
        f"{_starts(model)}. Download that start, or give --end {months.label(nearest)}."
    )


def _starts(model: DynamicalModel) -> str:
    dates = sorted(model.started.values())
    if len(dates) == 1:
        return f"one start, on {dates[0]}"
    return f"{len(dates)} starts, from {dates[0]} to {dates[-1]}"


def _targets(model: DynamicalModel, origin: int) -> str:
    first, last = min(model.targets).lead, max(target.last_lead for target in model.targets)
    return str(Season((origin + first) % 12, min(last - first + 1, 12)))
