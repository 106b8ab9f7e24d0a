"""A finished run, read from its ``results.nc``."""

import tomllib
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ombros import months
from ombros.errors import SettingsError
from ombros.maps.catchment import CATCHMENT
from ombros.results import tables
from ombros.settings import Settings
from ombros.variables import Variable

_PIECE_VALUES = 2**23


class Results:
    """The arrays and tables of a run. Each table is an attribute, such as ``run.scores``.

    Attributes
    ----------
    dataset
        The arrays, such as ``quantiles`` on (station, method, origin, lead, level).
    """

    def __init__(self, dataset: xr.Dataset, stored: dict[str, pd.DataFrame]) -> None:
        self.dataset, self._tables = dataset, stored
        self._builders = {
            name: build for name, (build, needs) in tables.BUILDERS.items() if needs in self.dataset
        }
        if self._builders and self.settings.exceed:
            self._builders["exceedance"] = partial(tables.exceedance, amounts=self.settings.exceed)

    @property
    def kind(self) -> str:
        """``forecast``, ``compare``, ``malaysia``, ``iran`` or ``tune``."""
        return self.dataset.attrs["kind"]

    @cached_property
    def settings(self) -> Settings:
        stored = tomllib.loads(self.dataset.attrs["settings"])
        return Settings(**{name: stored[name] for name in stored if name != "format_version"})

    @property
    def variable(self) -> Variable:
        return Variable(self.dataset.attrs["variable"], self.dataset.attrs["variable_units"])

    @property
    def origin(self) -> int:
        """The last month known, numbered as in `ombros.months`."""
        return months.from_dates(self.dataset["origin"].values[-1]).item()

    @property
    def method(self) -> str:
        """The method that the outlook shows: the only one, or the first that was named."""
        return str(self.dataset["method"].values[0])

    @property
    def gauges(self) -> np.ndarray:
        """Which stations are gauges or grid cells, as opposed to the catchment."""
        return (self.dataset["station"].values != CATCHMENT) | (not self.settings.catchment)

    @property
    def failed(self) -> bool:
        return "stations" in self._tables and bool(
            (self._tables["stations"]["status"] == "failed").any()
        )

    @property
    def table_names(self) -> list[str]:
        return list(self._builders | self._tables)

    def checked_lead(self, lead: int) -> int:
        """The lead, if the run has it."""
        if lead not in self.dataset["lead"].values:
            raise SettingsError(f"This run has leads 1 to {self.dataset.sizes['lead']} only.")
        return lead

    def excerpt(self, **positions: Any) -> "Results":
        """A part, as in ``isel``, held in memory: small enough to send to a worker that draws."""
        pooled = {name: self._tables[name] for name in ("network", "reliability")}
        return Results(self.dataset.isel(positions).compute(), pooled)

    def table(self, name: str) -> pd.DataFrame:
        """A whole table."""
        if name not in self._tables:
            self._tables[name] = pd.concat(self.pieces(name), ignore_index=True)
        return self._tables[name]

    def rows(self, name: str, **wanted: object) -> pd.DataFrame:
        """The rows of a table that have these values, as in ``rows("scores", lead=1)``."""
        table = self.table(name)
        return table[np.logical_and.reduce([table[key] == wanted[key] for key in wanted])]

    def pieces(self, name: str) -> Iterator[pd.DataFrame]:
        """A table in parts, so that a large grid's need not be in memory at once."""
        if name in self._tables:
            yield self._tables[name]
            return
        if name not in self._builders:
            raise SettingsError(
                f"This run has no table '{name}'. It has: {', '.join(self.table_names)}."
            )
        stations = self.dataset.sizes["station"]
        parts = min(stations, self.dataset["quantiles"].size // _PIECE_VALUES + 1)
        for rows in np.array_split(np.arange(stations), parts):
            yield self._builders[name](self.dataset.isel(station=slice(rows[0], rows[-1] + 1)))

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name not in self.table_names:
            raise AttributeError(f"This run has no table or attribute '{name}'.")
        return self.table(name).copy()  # Editing it must not change what is saved.

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.table_names]

    def exceeding(self, amount: float, *more: float) -> pd.DataFrame:
        """The chance of more than each amount, beside climatology's."""
        return tables.exceedance(self.dataset, (amount, *more))
