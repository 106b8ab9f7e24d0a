"""The table of stations: what a run does for each one, and why."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ombros import months
from ombros.backtest import schedule
from ombros.errors import RecordError
from ombros.records import dataset
from ombros.records.summary import summarise
from ombros.workflows.network import Network


def station_statuses(network: Network, leads: int) -> pd.DataFrame:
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
        first = months.NAMES[(network.origin + 1) % 12]
        raise RecordError(
            f"Nothing can be forecast: no station has ever recorded {first}, the first target. "
            f"ombros needs a continuous monthly series of a year or more. {notes}".strip()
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
                f"{count} months of record, so climatology only; "
                "models and terciles need 5 years, a verdict 8 and SPI 20"
            )
        if last != months.label(origin):
            reasons.append(f"forecast without the months since {last}")
        if unseen := ", ".join(months.NAMES[month] for month in targets[~known]):
            reasons.append(f"never recorded {unseen}, so not forecast for it")
        status = "ok" if state == schedule.State.READY else "too short"
        yield status, "; ".join(reasons), bool(known.any())
