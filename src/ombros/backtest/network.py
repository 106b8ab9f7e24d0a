"""The verification of a whole network, from the sums that its blocks return."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ombros import gaps
from ombros.backtest import verify
from ombros.backtest.outcome import Scoring
from ombros.scores import bootstrap


def network_tables(
    sums: Mapping[str, np.ndarray], methods: Sequence[str], scoring: Scoring
) -> dict[str, pd.DataFrame]:
    """``network``, the mean of the stations' scores, and ``reliability``, their pooled terciles."""
    plain, draws = (
        gaps.ratio(*np.moveaxis(sums[f"network_{name}"], -1, 0)) for name in ("plain", "draws")
    )
    stations = sums["network_plain"][..., 0, 1]
    plain[..., 0] = sums["network_plain"][..., 0, 0]
    years = np.full(stations.shape, len(scoring.years))
    scores = verify.with_intervals(plain, draws, years, stations > 0)
    leads = range(1, stations.shape[1] + 1)
    index = pd.MultiIndex.from_product(
        [methods, leads, verify.SEASONS], names=["method", "lead", "season"]
    )
    table = pd.DataFrame(scores.reshape(len(index), -1), index, list(verify.SCORE_FIELDS))
    table.insert(0, "stations", stations.ravel().astype(int))
    table = table.assign(
        n=table["n"].astype(int), verdict=np.take(bootstrap.VERDICTS, table["verdict"].astype(int))
    )
    return {
        "network": table.reset_index(),
        "reliability": _reliability(sums["network_bins"], methods, scoring),
    }


def _reliability(bins: np.ndarray, methods: Sequence[str], scoring: Scoring) -> pd.DataFrame:
    weights = bootstrap.year_weights(len(scoring.years), scoring.seed)
    count, events, stated = np.moveaxis(np.tensordot(bins, weights, axes=(2, 1)), 3, 0)
    frequency = np.clip(
        bootstrap.interval(gaps.ratio(events, count), np.array(len(scoring.years))), 0, 1
    )
    levels = [methods, range(1, count.shape[1] + 1), ["below", "above"], range(count.shape[3])]
    columns = {
        "n": count[..., 0].astype(int),
        "events": events[..., 0],
        "stated": gaps.ratio(stated, count)[..., 0],
        "frequency": frequency[..., 0],
        "frequency_low": frequency[..., 1],
        "frequency_high": frequency[..., 2],
    }
    index = pd.MultiIndex.from_product(levels, names=["method", "lead", "tercile", "bin"])
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)
    return table[table["n"] > 0].reset_index()
