"""From what the user gave, files or objects, to records."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ombros import months
from ombros.errors import RecordError, SettingsError
from ombros.readers import examples, origin, repeating, selection
from ombros.readers.boundary import with_outlines
from ombros.readers.cf import arrays
from ombros.readers.options import ReadOptions
from ombros.readers.predictors import attaching, fitness, gathering
from ombros.readers.predictors.gathering import Inputs
from ombros.readers.rainfall import Rainfall, credit, read_rainfall
from ombros.readers.repeating import Earlier
from ombros.readers.seasons import origin as season_origin
from ombros.readers.seasons.tables import not_held
from ombros.readers.seasons.totals import Totals
from ombros.readers.source import Source, sources
from ombros.readers.tables import places
from ombros.readers.tables.header import with_header
from ombros.readers.tables.sheets import frame_table, sheets
from ombros.records import dataset, inputs
from ombros.settings import Settings, refuse_misplaced

_SIDE_FILES = ("locations", "boundary", "regions", *gathering.OPTIONS)
_OBJECTS = (pd.DataFrame, pd.Series, xr.Dataset, xr.DataArray)


def read(source: Any = None, **options: Any) -> xr.Dataset:
    """Read rainfall into one validated Dataset on (station, time), in millimetres per month.

    The records remember these options, so the settings of a run on them repeat it from the files.

    Parameters
    ----------
    source
        A file or folder, a list of them, or a pandas or xarray object.
    **options
        Any of `Settings` that reading uses, such as ``locations``, ``units`` or ``demo=True``.
        ``locations``, ``predictors``, ``known_ahead`` and ``scenario`` may also be objects.

    Examples
    --------
    >>> records = read(demo=True)
    >>> records["rain"].shape
    (12, 600)
    """
    refuse_misplaced("read", options)
    return repeating.stamped(*load(source, options, to_forecast=False))


def load(
    source: Any, options: Mapping[str, Any], *, to_forecast: bool = True
) -> tuple[xr.Dataset, Settings]:
    """The records, ending at the origin, and the settings that repeat them.

    Parameters
    ----------
    source, options
        As for `read`. The options may be any settings, and ``config``.
    to_forecast
        Whether to refuse an input that cannot serve this origin, season or lead. Otherwise that
        is a note.
    """
    given, objects = _without_objects(options if source is None else {**options, "files": source})
    settings = Settings.load(**given)
    alone = len(objects.get("files", ())) == 1 and not settings.files
    earlier = Earlier.of(objects["files"][0]) if alone else None
    work = examples.expanded(settings, has_objects="files" in objects)
    loader = _Loader(earlier.remaining(work) if earlier else work, objects, to_forecast)
    repeatable = earlier.merged(settings) if earlier else None
    records = loader.load(earlier, is_repeatable=repeatable is not None)
    settings = (repeatable or settings).upgraded(scenarios=loader.scenarios, on_time=loader.on_time)
    return records, settings.model_copy(update={"season": loader.settings.season})


def _without_objects(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """The options that can be settings, and the pandas and xarray objects among the rest."""
    given, objects = dict(options), {}
    for name in ("files", "locations", *gathering.OPTIONS):
        items = given.get(name, ())
        items = list(items) if isinstance(items, list | tuple | Iterator) else [items]
        if isinstance(given.get(name), Iterator):
            given[name] = items
        if not all(isinstance(item, (str, PathLike, NoneType, *_OBJECTS)) for item in items):
            raise SettingsError(f"Give {name} as paths, or as pandas or xarray objects with dates.")
        if held := [item for item in items if isinstance(item, _OBJECTS)]:
            objects[name] = held
            paths = [item for item in items if not isinstance(item, _OBJECTS)]
            given[name] = None if name == "locations" else paths
    return given, objects


@dataclass
class _Loader:
    settings: Settings
    objects: dict[str, list[Any]]
    to_forecast: bool
    held: Inputs = field(default_factory=Inputs)
    delays: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    sources: list[dict[str, str]] = field(default_factory=list)
    scenarios: list[Path] = field(default_factory=list)
    on_time: list[str] = field(default_factory=list)

    def load(self, earlier: Earlier | None, *, is_repeatable: bool) -> xr.Dataset:
        if earlier is None:
            records = self._rainfall()
        else:
            records = self._adopted(self.objects["files"][0], is_valid=earlier.unchanged)
            if not is_repeatable:
                self.sources.append(repeating.object_credit(self.objects["files"][0], "files"))
        records = self._placed(records)
        variable = selection.variable_of(records, self.settings)
        records = selection.excluded(records, self.settings, self.notes)
        has_new = self._gather(records)
        records = self._cut(records, variable, is_settled=earlier is not None, has_new=has_new)
        passing: list[str] = []  # True of this origin only, so a second reading makes them afresh.
        records, self.on_time = attaching.attached(
            records, self.held, self.settings, self.delays, passing
        )
        passing += self._judged(records, variable)
        records = dataset.with_listed(
            records, sources=self.sources, notes=self.notes + passing, passing_notes=passing
        )
        return with_outlines(records, self.settings)

    def _paths(self, option: str) -> list[Path]:
        named = getattr(self.settings, option)
        return [named] if isinstance(named, Path) else list(named or ())

    def _rainfall(self) -> xr.Dataset:
        options = ReadOptions.of(self.settings)
        totals, objects, monthly = Totals(options), self.objects.get("files", []), []
        for item in objects:
            if repeating.is_records(item):
                totals.parts.append(self._adopted(item))
            elif not totals.claim_object(item):
                monthly.append(item)

        def claim(source: Source) -> bool:
            if (saved := repeating.saved_records(source)) is None:
                return totals.claim(source)
            totals.parts.append(self._adopted(saved))
            totals.sources.append(credit(source, "ombros records"))
            return True

        read = Rainfall()
        if monthly or self.settings.files or not totals.parts:
            side = [path for option in _SIDE_FILES for path in self._paths(option)]
            read = read_rainfall(options, monthly, side_files=side, claim=claim)
        self.notes += read.notes + totals.notes
        self.sources += [entry for entry in read.sources + totals.sources if entry["sha256"]]
        unhashed = [entry for entry in read.sources if not entry["sha256"]]
        for item in objects:
            own = next((e for e in unhashed if e["file"] == type(item).__name__), None)
            unhashed = [entry for entry in unhashed if entry is not own]
            self.sources.append(repeating.object_credit(item, "files", own))
        return arrays.combine(totals.parts + ([] if read.records is None else [read.records]))

    def _adopted(self, given: xr.Dataset, *, is_valid: bool = False) -> xr.Dataset:
        """Records that were read before. Their inputs are set aside, to be attached afresh."""
        records, held, delays = attaching.detached(repeating.unstamped(given))
        self.held.extend(held)
        self.delays |= delays
        if is_valid:
            return records
        plain = replace(ReadOptions.of(self.settings), rain_column=None, missing=())
        contents = arrays.contents_of(
            records.drop_dims("lead", errors="ignore"), "The records", plain
        )
        checked = arrays.records_of(contents, plain, self.notes)
        ahead = records[[data.name for data in inputs.known_ahead_of(records).values()]]
        ahead = ahead.reset_coords(drop=True)
        if "station" not in ahead.dims:
            ahead = ahead.expand_dims(station=checked["station"].values)
        return checked.assign(ahead.reindex_like(checked).data_vars).assign_attrs(records.attrs)

    def _placed(self, records: xr.Dataset) -> xr.Dataset:
        tables = []
        for item in self.objects.get("locations", ()):
            is_array = isinstance(item, xr.Dataset | xr.DataArray)
            tables.append(frame_table(item.to_dataframe() if is_array else item))
        for source in sources(self._paths("locations"), self.settings.encoding):
            what = "lat and lon columns"
            tables += [with_header(raw, places.is_header, what) for raw in sheets(source)]
            self.sources.append(credit(source, "locations"))
        for table in tables:
            named = places.with_degrees_named(table)
            records = selection.located(records, named, self.notes, self.settings.decimal)
        return records

    def _gather(self, records: xr.Dataset) -> bool:
        """Add the inputs that the settings name to those held, and say whether there were any."""
        read = gathering.read_inputs(self.settings, records, self.objects)
        self.held.extend(read)
        self.notes += read.notes
        self.sources += read.sources
        self.scenarios = read.scenarios
        for option, items in self.objects.items():
            if option != "files":
                self.sources += [repeating.object_credit(item, option) for item in items]
        return bool(read.indices or read.fields or read.tables or read.models)

    def _cut(
        self, records: xr.Dataset, variable: str, *, is_settled: bool, has_new: bool
    ) -> xr.Dataset:
        if (season := dataset.season_of(records)) is None:
            return origin.cut(records, variable, self.settings, self.notes, settled=is_settled)
        if self.settings.season not in (None, str(season)):
            raise not_held("The file", [str(season)], self.settings.season)
        self.settings = self.settings.model_copy(update={"season": str(season)})
        axis, known = dataset.axis_of(records), origin.known_months(records, variable, self.notes)
        if self.settings.end:
            month = months.parse(self.settings.end)
        elif is_settled and not has_new:
            month = int(axis[-1]) - season.after(int(axis[-1])).observed_months
        else:
            last_total = int(axis[known.any(axis=0)][-1])
            month = season_origin.latest_allowed(
                season, self.held.origins(season), self.held.ends(), last_total
            )
        return season_origin.cut(records, known, season, self.settings, month)

    def _judged(self, records: xr.Dataset, variable: str) -> list[str]:
        """Notes on inputs that serve this forecast poorly, or not at all."""
        if not inputs.models_of(records) and not inputs.known_ahead_of(records):
            return []
        known = origin.known_months(records, variable, []).any(axis=0)
        last_value = int(dataset.axis_of(records)[np.flatnonzero(known)[-1]])
        faults = list(fitness.faults(records, last_value, self.settings))
        if faults and self.to_forecast:
            raise RecordError(faults[0])
        return faults + list(fitness.cautions(records, last_value))
