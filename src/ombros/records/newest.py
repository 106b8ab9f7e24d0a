"""Keep what is evidently broken in an input from any forecast, and say which months it was."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from ombros import gaps, months
from ombros.gridded import DynamicalModel
from ombros.records.broken import broken
from ombros.records.predictors import Index
from ombros.records.records import Records
from ombros.variables import Variable

_SHARE_OF_A_MAP = 0.02  # No real map has this share of its points far from their past.
_FEWEST_FOR_SIZE = 3  # Stations. One gauge can have a hundredth of its usual rain.
_CARRIED_MONTHS = 2  # As across any gap in an index: the ocean changes slowly.
_MOST_NAMED = 3


@dataclass(frozen=True)
class _Steps:
    """An input's (step, ...) values, the month of each step, and which values are broken."""

    values: np.ndarray
    months: np.ndarray
    is_broken: np.ndarray

    @classmethod
    def of_maps(cls, values: np.ndarray, dates: np.ndarray) -> Self:
        """Each step is judged as a whole."""
        points = values.reshape(len(values), 1, int(np.prod(values.shape[1:])))
        is_broken = np.broadcast_to(
            broken(points, dates, share=_SHARE_OF_A_MAP)[..., None], points.shape
        )
        return cls(values, dates, is_broken.reshape(values.shape) & ~np.isnan(values))

    @classmethod
    def of_index(cls, index: Index) -> Self:
        values = index.values.to_numpy()
        is_broken = broken(values[:, None, None], index.months, by_size=False)
        return cls(values, index.months, is_broken[:, 0])

    @classmethod
    def of_table(cls, values: np.ndarray, axis: np.ndarray) -> Self:
        """(month, station, lead) forecasts, judged as a whole, by station, and one by one."""
        is_broken = np.zeros(values.shape, bool)
        stations, leads = values.shape[1:]
        for shape in {(1, stations * leads), (stations, leads), (stations * leads, 1)}:
            found = broken(values.reshape(len(axis), *shape), axis)
            is_broken |= np.repeat(found, shape[1], axis=1).reshape(values.shape)
        return cls(values, axis, is_broken & ~np.isnan(values))

    @classmethod
    def of_series(cls, values: np.ndarray, axis: np.ndarray, variable: Variable) -> Self:
        """(month, station) measurements, judged as a whole, and one by one."""
        by_size = variable.is_amount and values.shape[1] >= _FEWEST_FOR_SIZE
        everywhere = broken(values[:, None], axis, by_size=by_size)
        alone = broken(values[..., None], axis, by_size=False)
        return cls(values, axis, (everywhere | alone) & ~np.isnan(values))

    @property
    def broken_steps(self) -> np.ndarray:
        return np.flatnonzero(self.is_broken.any(axis=tuple(range(1, self.values.ndim))))

    def left_out(self) -> np.ndarray:
        return (
            np.where(self.is_broken, np.nan, self.values) if self.is_broken.any() else self.values
        )

    def bridged(self) -> np.ndarray:
        """The values, with the last sound step's anomaly in place of the next broken ones."""
        values = self.left_out()
        sound = np.setdiff1d(np.arange(len(values)), self.broken_steps)
        for step in self.broken_steps:
            last = sound[sound < step][-1]
            if self.months[step] - self.months[last] <= _CARRIED_MONTHS:
                values[step] = values[last] + self._usual(step) - self._usual(last)
        return values

    def notes(self, what: str, dated: str = "in", remedy: str = "") -> Iterator[str]:
        """One sentence on all the broken steps, with the figures of the last."""
        if not (steps := self.broken_steps).size:
            return
        labels = months.labels(self.months[steps]).tolist()
        when = ", ".join(labels[-_MOST_NAMED:])
        if len(labels) > _MOST_NAMED:
            when = f"{len(labels)} months, the first {labels[0]} and the last {labels[-1]}"
        chosen = self.is_broken[steps[-1]]
        latest, usual = (
            float(gaps.mean(np.atleast_1d(part[chosen])))
            for part in (self.values[steps[-1]], self._usual(steps[-1]))
        )
        yield (
            f"{what} is far from its own past {dated} {when}, and is left out there{remedy}. In "
            f"{labels[-1]} the values left out average {latest:.4g}, where {usual:.4g} is usual. "
            "Check their unit, and whether they mark a gap."
        )

    def _usual(self, step: int) -> np.ndarray:
        """The mean of the sound values of a step's calendar month, in earlier years."""
        earlier = np.flatnonzero(self.months[:step] % 12 == self.months[step] % 12)
        return gaps.mean(np.where(self.is_broken[earlier], np.nan, self.values[earlier]), axis=0)


def screened(records: Records, covariates: Sequence[str]) -> tuple[Records, list[str]]:
    """The records as a forecast may use them, and a note on each input that has broken values.

    The delays are kept as they were, so that a broken newest month does not change the hindcasts.
    """
    indices, fields, models, tables = [], [], [], []
    notes: list[str] = []
    bridge = f": the last sound anomaly stands in for up to {_CARRIED_MONTHS} months"
    for index in records.indices:
        steps = _Steps.of_index(index)
        indices.append(replace(index, values=pd.Series(steps.bridged(), index.months)))
        notes += steps.notes(f"The predictor '{index.name}'", remedy=bridge)
    for grid in records.fields:
        steps = _Steps.of_maps(grid.values, grid.months)
        fields.append(replace(grid, values=steps.bridged()))
        notes += steps.notes(f"The predictor '{grid.name}'", remedy=bridge)
    for model in records.models:
        steps = _Steps.of_maps(model.values, model.origins + 1)
        models.append(replace(model, values=steps.left_out()))
        notes += steps.notes(f"The model '{model.name}'", "in its start of")
    for table in records.tables:
        values = table.values.values.reshape(-1, *table.given.shape)
        steps = _Steps.of_table(np.moveaxis(values, -1, 0), records.axis)
        sound = np.moveaxis(steps.left_out(), 0, -1).reshape(table.values.shape)
        tables.append(replace(table, values=table.values.copy(deep=False, data=sound)))
        notes += steps.notes(f"The table of '{table.name}'", "from the origin")
    series: dict[str, xr.DataArray] = {}
    for name in covariates:
        variable, measured = Variable.named(name, records.units_of(name)), records.series[name]
        if not variable.may_reverse:  # It is no flow. Floods are real, and so are dams.
            steps = _Steps.of_series(measured.values.T, records.axis, variable)
            series[name] = measured.copy(deep=False, data=steps.left_out().T)
            where = np.array(records.names)[steps.is_broken.any(axis=0)]
            more = f" and {len(where) - _MOST_NAMED} more" if len(where) > _MOST_NAMED else ""
            notes += steps.notes(f"The column '{name}' at {', '.join(where[:_MOST_NAMED])}{more}")
    sound_records = replace(
        records,
        series=records.series.assign(series),
        indices=tuple(indices),
        fields=tuple(fields),
        models=tuple(models),
        tables=tuple(tables),
        delays={observed.name: records.delay_of(observed).months for observed in records.observed},
    )
    return sound_records, notes


def has_broken_start(model: DynamicalModel, origin: int) -> bool:
    """Whether a model's run for an origin is left out."""
    steps = _Steps.of_maps(model.values, model.origins + 1)
    return origin in model.origins[steps.broken_steps]
