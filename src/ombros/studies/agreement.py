"""Cohen's kappa between maps of observed and forecast values, over the test months."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ombros import months
from ombros.errors import SettingsError
from ombros.maps.surface import FEWEST_PLACES, Mesh
from ombros.scores import kappa
from ombros.studies.jobs import Tables, gather
from ombros.studies.rows import in_month, month_named
from ombros.studies.sample import Sample
from ombros.workflows.network import Network

_QUARTILES = (0.25, 0.5, 0.75)


def mapped_months(asked: Sequence[str], usual: Sequence[str], samples: list[Sample]) -> list[str]:
    """The months to map: those asked for, which must be tested ones, or else the usual."""
    dates = pd.Series(months.labels(np.unique(np.concatenate([s.start + s.test for s in samples]))))
    named = list(dict.fromkeys(map(month_named, asked or usual)))
    tested = [month for month in named if in_month(dates, month).any()]
    if asked and tested != named:
        raise SettingsError(
            f"--map-month {next(month for month in named if month not in tested)} is not a test "
            f"month. They run from {dates.iloc[0]} to {dates.iloc[-1]}."
        )
    return tested


def map_agreement(
    network: Network, samples: list[Sample], predictions: pd.DataFrame, mapped: list[str]
) -> Tables:
    """``kappa`` over all the monthly maps, and ``kappa_by_month`` for each month that is mapped.

    Cells are classed by the quartiles of the training values: for a mapped month, those of its
    calendar month. The seasons alone make maps agree, so climatology's kappa stands beside each
    method's. There are no tables without test months at three places.
    """
    placed = np.isfinite(network.lat + network.lon)
    located = [sample.station for sample in samples if placed[network.row[sample.station]]]
    rows = [network.row[name] for name in located]
    lat, lon = network.lat[rows], network.lon[rows]
    mesh = Mesh.around(lat, lon, network.records.boundary)
    if mesh is None or not mesh.shown.any():
        return {}
    trained = pd.concat(
        pd.Series(s.values[s.train], months.labels(s.start + s.train)) for s in samples
    )

    def agreement(maps: Sequence[pd.DataFrame], classed_by: pd.Series) -> float:
        forecast, observed = (mesh.surface(m.to_numpy().T, lat, lon)[mesh.shown] for m in maps)
        return kappa(forecast, observed, classed_by.quantile(_QUARTILES))

    tested, parts = predictions[predictions["period"] == "test"], []
    for (scenario, method), table in tested.groupby(["scenario", "method"], sort=False):
        keys = {"scenario": scenario, "method": method}
        pair = [
            table.pivot(index="date", columns="station", values=name).reindex(columns=located)
            for name in ("forecast", "observed")
        ]
        whole = [values.dropna(thresh=FEWEST_PLACES) for values in pair]
        if not len(whole[0]):
            continue
        overall = keys | {"kappa": agreement(whole, trained), "months": len(whole[0])}
        parts.append({"kappa": pd.DataFrame([overall])})
        for month in mapped:
            chosen = in_month(pair[0].index, month)
            means = [values[chosen].mean().to_frame().T for values in pair]
            if means[0].count(axis=1).item() >= FEWEST_PLACES:
                alike = trained[trained.index.str[5:] == pair[0].index[chosen][0][5:]]
                row = keys | {"month": month, "kappa": agreement(means, alike)}
                parts.append({"kappa_by_month": pd.DataFrame([row])})
    return gather(parts)
