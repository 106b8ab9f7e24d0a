"""``forecast`` and ``compare``: from records to ``results.nc``."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ombros import months
from ombros.backtest import outcome, schedule, verify
from ombros.backtest.drought import DROUGHT_FIELDS
from ombros.backtest.network import network_tables
from ombros.backtest.outcome import DIMENSIONS, Scoring
from ombros.climate.drought_index import SCALES
from ombros.errors import RecordError, RunError, SettingsError
from ombros.forecasting import methods as named
from ombros.forecasting.learners import Training
from ombros.records import dataset
from ombros.records.summary import summarise
from ombros.results import store
from ombros.scores import LEVELS
from ombros.settings import Settings
from ombros.workflows.engine import Engine
from ombros.workflows.network import Network
from ombros.workflows.passes import Passes
from ombros.workflows.provenance import station_frame

TEST_YEARS, TEST_SHARE = 15, 0.3
_IN_UNITS = ("mean", "quantiles", "normal", "observed", "climatology", "recent")


def first_scored(network: Network, settings: Settings) -> int:
    """The first target month that is scored."""
    length = network.origin - network.first + 1
    first = network.origin + 1 - max(1, min(12 * TEST_YEARS, int(TEST_SHARE * length)))
    if settings.test_from:
        first = max(months.parse(settings.test_from), network.first)
        if first > network.origin:
            raise SettingsError(
                f"--test-from {settings.test_from} is after the last month, "
                f"{months.label(network.origin)}. Give an earlier month."
            )
    return max(first, months.parse(settings.tuned_through or "0000-01") + 1)


def write_outlook(
    kind: str, records: xr.Dataset, settings: Settings, engine: Engine, work: Path
) -> Path:
    """Run a forecast or a comparison in a working folder, and give its ``results.nc``."""
    network = Network(records, settings)
    asked = [settings.method]
    if kind == "compare":
        asked = [*(settings.methods or named.COMPARED), named.SMOOTH, named.CLIMATOLOGY]
    methods = list(
        {m.name: m for m in (named.method_named(name, network.variable) for name in asked)}.values()
    )
    tuned = months.parse(settings.tuned_through or "0000-01")
    scoring = Scoring(first_scored(network, settings), tuned, network.origin, settings.seed)
    passes = Passes(network, methods, settings.leads, Training.of(settings), scoring)
    stations = _stations(network, settings.leads)
    passes.run(engine, work)

    sums: dict[str, Any] = defaultdict(float)
    present: set[str] = set()
    for block, arrays in passes.outcomes():
        present = set(arrays)
        # The catchment comes last, and is no part of its gauges' network.
        for name in () if sums and network.is_catchment(block[0]) else present - set(DIMENSIONS):
            sums[name] = sums[name] + arrays[name]
    if not present:
        raise RunError(f"Every station failed: {next(iter(passes.failures.values()))}")
    failed = stations["station"].isin(passes.failures)
    stations.loc[failed, "status"] = "failed"
    stations.loc[failed, "reason"] = stations.loc[failed, "station"].map(passes.failures)

    path = work / "results.nc"
    tables = {"stations": stations} | network_tables(
        sums, [method.name for method in methods], scoring
    )
    frame = station_frame(kind, network, settings).assign_coords(_coordinates(passes))
    store.create(path, frame.assign_attrs(test_from=months.label(scoring.first_target)), tables)
    unit = {"units": network.variable.units}
    described = {
        n: (dims, unit if n in _IN_UNITS else {}) for n, dims in DIMENSIONS.items() if n in present
    }
    row = {name: index for index, name in enumerate(network.reported)}
    store.fill(
        path,
        described,
        ((np.array([row[n] for n in block]), arrays) for block, arrays in passes.outcomes()),
    )
    return path


def _coordinates(passes: Passes) -> dict[str, Any]:
    leads, origin = np.arange(1, passes.leads + 1), passes.network.origin
    names = {
        "method": [method.name for method in passes.methods],
        "season": verify.SEASONS,
        "member": passes.members,
        "source": passes.sources,
        "score_field": verify.SCORE_FIELDS,
        "seasonal_field": outcome.SEASONAL_FIELDS,
        "drought_field": DROUGHT_FIELDS,
        "recent_field": outcome.RECENT_FIELDS,
        "spell_field": outcome.SPELL_FIELDS,
    }
    shown = np.arange(1 - outcome.RECENT_MONTHS, passes.leads + 1) + origin
    return {name: np.array(values, object) for name, values in names.items()} | {
        "origin": (
            "origin",
            months.to_dates(passes.origins),
            {"standard_name": "forecast_reference_time"},
        ),
        "lead": ("lead", leads, {"long_name": "months from origin to target"}),
        "level": ("level", LEVELS, {"long_name": "probability of not being exceeded"}),
        "time": ("time", months.to_dates(shown), {"standard_name": "time"}),
        "last_lead": leads[2:],
        "scale": ("scale", list(SCALES), {"long_name": "months in the SPI window"}),
        "step": ("step", np.r_[0, leads], {"long_name": "lead, with 0 for the origin"}),
    }


def _stations(network: Network, leads: int) -> pd.DataFrame:
    """Every reported station, with what will be done for it and why."""
    gauges = [name for name in network.reported if not network.is_catchment(name)]
    batches = [gauges[start : start + 1000] for start in range(0, len(gauges), 1000)]
    batches += [[name] for name in network.reported[len(gauges) :]]
    tables, forecastable = [], False
    for names in batches:
        table = summarise(network.subset(names), network.variable.name)
        values = network.history(names, with_inputs=False).values
        judged = list(_statuses(values, network.origin, leads, table))
        table.insert(1, "status", [status for status, _, _ in judged])
        table.insert(2, "reason", [reason for _, reason, _ in judged])
        forecastable |= any(some for _, _, some in judged)
        tables.append(table)
    stations = pd.concat(tables, ignore_index=True)
    if network.catchment is not None:
        last = stations.index[-1]
        stations.loc[last, "reason"] = "; ".join(
            filter(None, [network.catchment.attrs["remark"], stations.loc[last, "reason"]])
        )
    if not forecastable and (stations["status"] != "closed").any():
        notes = " ".join(dataset.listed(network.records, "notes"))
        raise RecordError(
            "Nothing can be forecast: no station has ever recorded "
            f"{months.NAMES[(network.origin + 1) % 12]}, "
            "the first target. ombros needs a continuous monthly series of a year or more. "
            f"{notes}".strip()
        )
    return stations


def _statuses(
    values: np.ndarray, origin: int, leads: int, table: pd.DataFrame
) -> Iterator[tuple[str, str, bool]]:
    """Each station's status, the reason, and whether any target can be forecast."""
    targets = (origin + np.arange(1, leads + 1)) % 12
    seen = np.isfinite(months.by_year(values)).any(axis=1)[:, targets]
    for state, known, last, count in zip(
        schedule.states(values)[:, -1], seen, table["last"], table["months"], strict=True
    ):
        if state == schedule.State.CLOSED:
            yield "closed", f"no value since {last}" if last else "no values", False
            continue
        reasons = []
        if state == schedule.State.SHORT:
            reasons.append(
                f"{count} months of record, so climatology only, with too narrow a range; models "
                "and terciles need 5 years, a verdict 8 and SPI 20"
            )
        if last != months.label(origin):
            reasons.append(f"forecast without the months since {last}")
        if not known.all():
            reasons.append(
                f"never recorded {', '.join(months.NAMES[m] for m in targets[~known])}, so not "
                "forecast for it"
            )
        yield (
            "ok" if state == schedule.State.READY else "too short",
            "; ".join(reasons),
            bool(known.any()),
        )
