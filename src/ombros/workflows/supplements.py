"""What is added to a finished outlook from the records: its traces, and its regions' weights."""

from pathlib import Path

import numpy as np
import xarray as xr

from ombros import gaps, months
from ombros.errors import SettingsError
from ombros.forecasting.traces import traces
from ombros.records.records import Records
from ombros.results import Results, cf, store
from ombros.results.layout import OF_VARIABLE, Array
from ombros.scores.probabilistic import at
from ombros.settings import Settings
from ombros.targets import Target
from ombros.variables import Variable
from ombros.workflows.areas import areas_of, region_weights

MOST_TRACE_VALUES = 50_000_000  # traces.csv is then about 2 GB.


def check_supplements(records: Records, settings: Settings) -> None:
    """Refuse, before the work, traces that could not be made after it."""
    if not settings.traces:
        return
    if records.season:
        raise SettingsError("--traces gives months, but these records hold one season a year.")
    stations = len(settings.only) or len(records.names)
    if (count := settings.traces * stations * settings.leads) > MOST_TRACE_VALUES:
        raise SettingsError(
            f"--traces {settings.traces} at {stations:,} stations is {count:,} values, past the "
            f"limit of {MOST_TRACE_VALUES:,}. Ask for fewer, or choose stations with --only."
        )


def add_supplements(path: Path, records: Records, settings: Settings) -> None:
    """Add ``region_weights`` and the traces to a ``results.nc``, if the settings call for them."""
    if settings.regions or settings.catchment:
        store.amend(path, tables={"region_weights": region_weights(records, settings)})
    if settings.traces:
        run = Results(*store.read(path))
        sequences = _traces_of(run, _record(run, records, settings), settings, settings.traces)
        run.close()
        store.amend(path, traces=sequences)


def _record(run: Results, records: Records, settings: Settings) -> np.ndarray:
    """The (station, month) values of the run's stations, from a January to the origin."""
    names = run.dataset["station"].values
    values = np.full((len(names), len(records.axis)), np.nan)
    values[run.gauges] = records.series[run.variable.name].sel(station=names[run.gauges]).values
    if not run.gauges.all() and (areas := areas_of(records, settings)) is not None:
        values[~run.gauges] = areas.series[run.variable.name].sel(station=names[~run.gauges]).values
    return np.pad(values, [(0, 0), (records.axis[0] % 12, 0)], constant_values=np.nan)


def _traces_of(run: Results, record: np.ndarray, settings: Settings, count: int) -> xr.Dataset:
    issued = {"method": list(run.dataset["method"].values).index(run.method), "origin": -1}
    leads, name, units = run.dataset["lead"].values, run.variable.name, run.variable.units
    variable = Variable.named(name, units, settings.variable_kind)
    ranges = np.empty((len(record), max(len(leads) - 2, 0)))
    for index, lead in enumerate(leads[:-2]):
        total = run.outlook(Target(int(lead), 3), "totals")["quantiles"].isel(issued).values
        ranges[:, index] = (at(total, 0.9) - at(total, 0.1)) * (1 if run.variable.is_summed else 3)
    never_negative = (gaps.filled(record).min(axis=1) >= 0) & (not variable.is_signed)
    values = traces(
        run.dataset["quantiles"].isel(issued).values.astype(float),
        record,
        count,
        ranges=ranges,
        floor=np.where(never_negative, 0, -np.inf),
        seed=settings.seed,
    )

    def array(data: np.ndarray, meaning: str, **attrs: str) -> xr.Variable:
        described = cf.attributes(Array((), meaning, OF_VARIABLE), variable) | attrs
        return xr.Variable(("member", "station", "time"), data, described)

    arrays = {
        "value": array(values, variable.title, cell_methods=f"time: {cf.cell_method(variable)}")
    }
    if run.variable.is_summed:
        arrays["total"] = array(values.cumsum(axis=-1), "running total from the first month")
    coords = {"member": np.arange(1, count + 1), "time": months.to_dates(run.origin + leads)}
    return xr.Dataset(
        arrays, coords | {n: run.dataset[n].variable for n in ("station", "lat", "lon")}
    )
