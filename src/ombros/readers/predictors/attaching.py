"""Put the inputs into records that end at the origin, each with its name and its delay."""

import itertools
import json
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ombros import months
from ombros.errors import SettingsError
from ombros.readers.grids import fields, models
from ombros.readers.grids.models import Model
from ombros.readers.grids.points import Area, extent
from ombros.readers.predictors import ahead
from ombros.readers.predictors.gathering import Inputs
from ombros.readers.predictors.tables import Index
from ombros.readers.tables.table import fold
from ombros.records import dataset, inputs
from ombros.settings import Settings, assigned

_MOST_DELAY = 240
_MOST_LATENESS = 11  # A series that is a year late has ended: the forecast goes without it.


def detached(records: xr.Dataset) -> tuple[xr.Dataset, Inputs, dict[str, int]]:
    """Records without the inputs that `attached` gave them; those; and the delays that were set."""
    about = {entry["name"]: entry for entry in dataset.listed(records, "inputs")}
    held, axis = Inputs(), dataset.axis_of(records)
    held.reasons = {name: entry.get("reason", "") for name, entry in about.items()}
    for name, (values, delay) in inputs.indices_of(records).items():
        least = about.get(name, {}).get("least", delay)
        series = pd.Series(values, axis).dropna()
        held.indices.append(Index(name, series, least, held.reasons.get(name, "")))
    for found in inputs.fields_of(records):
        least = about.get(found.name, {}).get("least", found.delay)
        held.fields.append(replace(found, delay=least))
    for model in inputs.models_of(records):
        usual = {origin: f"{months.label(origin + 1)}-01" for origin in model.origins.tolist()}
        dates = about.get(model.name, {}).get("started", usual)
        held.models.append(Model(model, {int(origin): date for origin, date in dates.items()}))
    present = {index.name for index in held.indices} | {found.name for found in held.fields}
    given = {name: about[name]["delay"] for name in present if about.get(name, {}).get("given")}
    bare = inputs.without_gridded(records).drop_dims("predictor", errors="ignore")
    return bare, held, given


def attached(
    records: xr.Dataset, found: Inputs, settings: Settings, given: dict[str, int], notes: list[str]
) -> tuple[xr.Dataset, list[str]]:
    """The records with their inputs, and the indices that format 1 took as on time.

    The attribute ``ombros_inputs`` describes each input, and passes into the results.
    """
    axis = dataset.axis_of(records)
    first, origin = int(axis[0]) // 12 * 12 - 12, int(axis[-1])
    area = Area(records["lat"].values, records["lon"].values, settings.domain)
    if settings.domain and not found.fields and all(m.model.is_rain for m in found.models):
        raise SettingsError("--domain narrows a field, but none is given. Remove it.")
    names: set[str] = set()
    indices = _distinct(found.indices, axis, names)
    grids = [
        replace(fields.cropped(grid, first, origin, area), name=_claimed(grid.name, names))
        for grid in found.fields
    ]
    delays = _Delays(origin, given | _stated(settings, names, found.aliases), settings, notes)
    for index in indices:
        delays.add(
            "index", index.name, index.values.dropna().index.to_numpy(), index.delay, index.reason
        )
    for grid, whole in zip(grids, found.fields, strict=True):
        reason = found.reasons.get(whole.name, "")
        covers = extent(grid.lat, grid.lon) if len(grid.lat) else ""
        delays.add("field", grid.name, grid.months, grid.delay, reason, covers=covers)
    about = list(delays.entries.values())
    tables = ahead.filed(records, found.tables, notes)
    records = _with_indices(records.drop_dims("lead", errors="ignore"), indices, delays)
    for data in tables:
        name = _claimed(data.attrs["long_name"], names)
        key = f"known_ahead_{fold(name).replace(' ', '_')}"
        records = records.assign({key: data.assign_attrs(long_name=name)})
        given_at = ahead.given_at(data)
        about.append(_entry("table", name, axis[given_at.any(axis=0)], leads=_leads(given_at)))
    runs = []
    for read in found.models:
        run = models.cropped(read.model, first, origin, area)
        runs.append(replace(run, name=_claimed(run.name, names)))
        about.append(_model_entry(Model(runs[-1], read.started), origin))
    grids = [replace(grid, delay=delays.entries[grid.name]["delay"]) for grid in grids]
    records = inputs.with_gridded(records, [grid for grid in grids if grid.values.size], runs)
    return records.assign_attrs(ombros_inputs=json.dumps(about, ensure_ascii=False)), delays.on_time


@dataclass
class _Delays:
    """Hindcasts must see each series as late as this forecast does, unless the user says not."""

    origin: int
    given: dict[str, int]
    settings: Settings
    notes: list[str]
    entries: dict[str, dict[str, Any]] = field(default_factory=dict)
    on_time: list[str] = field(default_factory=list)

    def add(
        self, kind: str, name: str, known: np.ndarray, least: int, reason: str, **more: str
    ) -> None:
        late = self.origin - int(known[-1]) if len(known) else 0
        delay = late if 0 < late - least <= _MOST_LATENESS else least
        if not len(known):
            self.notes.append(f"The predictor '{name}' has no month in common with the records.")
        if name in self.given:
            delay = self.given[name]
            if delay < least:
                self.notes.append(
                    f"--delay {name}={delay} may let hindcasts see the future: {reason}."
                )
        elif delay > least and "predictors" in self.settings.from_format_1:
            self.notes.append(
                f"These settings are from ombros 0.1, which took '{name}' as on time. Give "
                f"--delay {name}={delay}, or name its file again with --predictors."
            )
            delay = least
            self.on_time.append(name)
        given = name in self.given or name in self.on_time
        timing = {"delay": delay, "least": least, "reason": reason, "given": given}
        ended = late - least > _MOST_LATENESS and late > delay
        self.entries[name] = _entry(kind, name, known, ended=ended, **timing, **more)


def _stated(settings: Settings, names: set[str], aliases: dict[str, str]) -> dict[str, int]:
    known = {fold(alias): name for alias, name in aliases.items()}
    known |= {fold(name): name for name in names}
    for name, delay in assigned(settings.delay).items():
        if fold(name) not in known or delay not in range(_MOST_DELAY + 1):
            raise SettingsError(
                f"--delay {name}={delay:g}: give one of the predictors "
                f"({', '.join(sorted(names)) or 'there are none'}) and 0 to {_MOST_DELAY} whole "
                "months."
            )
    return {known[fold(name)]: int(delay) for name, delay in assigned(settings.delay).items()}


def _distinct(found: list[Index], axis: np.ndarray, names: set[str]) -> list[Index]:
    """The indices on the records' months, sorted by name. One given twice counts once."""
    kept: list[tuple[str, Index]] = []
    for index in found:
        values = index.values.reindex(axis).astype(float)
        if not any(name == index.name and other.values.equals(values) for name, other in kept):
            kept.append(
                (index.name, replace(index, name=_claimed(index.name, names), values=values))
            )
    return sorted((index for _, index in kept), key=lambda index: index.name)


def _claimed(name: str, names: set[str]) -> str:
    """A name that no other input has, even as ``--delay`` spells it."""
    numbered = (f"{name} {number}" for number in itertools.count(2))
    taken = {fold(other) for other in names}
    name = next(
        candidate for candidate in itertools.chain([name], numbered) if fold(candidate) not in taken
    )
    names.add(name)
    return name


def _with_indices(records: xr.Dataset, indices: list[Index], delays: _Delays) -> xr.Dataset:
    if not indices:
        return records
    names = [index.name for index in indices]
    array = xr.DataArray(
        np.array([index.values.to_numpy() for index in indices]),
        {
            "predictor": np.array(names, object),
            "delay": ("predictor", [delays.entries[name]["delay"] for name in names]),
        },
        ("predictor", "time"),
    )
    return records.assign(predictors=array)


def _entry(kind: str, name: str, known: np.ndarray, **more: Any) -> dict[str, Any]:
    first, last = months.labels(known[[0, -1]]).tolist() if len(known) else ("", "")
    return {"kind": kind, "name": name, "first": first, "last": last, **more}


def _leads(given: np.ndarray) -> int:
    return int(inputs.LEADS[given.any(axis=1)].max(initial=0))


def _model_entry(read: Model, origin: int) -> dict[str, Any]:
    model, origins = read.model, np.array(sorted(read.started))
    return _entry(
        "model",
        model.name,
        origins,
        quantity="rain" if model.is_rain else model.units,
        members=model.members,
        starts=len(origins),
        first_start=read.started[origins[0]],
        last_start=read.started[origins[-1]],
        start=read.started.get(origin, ""),
        origin=origin,
        started=read.started,
    )
