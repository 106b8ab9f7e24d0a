"""The tables of a forecast or a comparison, from the arrays of any of its stations."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from ombros import months
from ombros.backtest.drought import NOTES
from ombros.backtest.outcome import QUANTILE_FIELDS
from ombros.backtest.schedule import State
from ombros.forecasting.methods import CLIMATOLOGY
from ombros.scores.bootstrap import VERDICTS
from ombros.scores.probabilistic import EVEN, chance_below

_LEADING_SCORES = (
    "n mae rmse nse pbias rsr r2 msss crpss crpss_low crpss_high rpss cover80 verdict".split()
)


def _rows(array: xr.DataArray) -> pd.DataFrame:
    """One row for each cell of the leading dimensions, and a column for each of the last."""
    *dims, fields = array.dims
    index = pd.MultiIndex.from_product([array[dim].values for dim in dims], names=dims)
    values = array.values.reshape(len(index), array.shape[-1]).astype(float)
    return pd.DataFrame(values, index, [str(name) for name in array[fields].values]).reset_index()


def _words(codes: pd.Series, words: Sequence[str]) -> np.ndarray:
    return np.array([*words, ""], object)[codes.fillna(len(words)).astype(int)]


def _each(values: xr.DataArray, like: xr.DataArray) -> np.ndarray:
    return values.broadcast_like(like).transpose(*like.dims).values.ravel().astype(float)


def _labelled(table: pd.DataFrame, short: np.ndarray, first_method: str) -> pd.DataFrame:
    """A record that is too short gets climatology under that name, and only once."""
    kept = ~short | (table["method"] == first_method)
    return table.assign(method=table["method"].where(~short, CLIMATOLOGY))[kept]


def _outlooks(data: xr.Dataset) -> pd.DataFrame:
    mean = data["mean"].load()
    table = _rows(data["quantiles"].isel(level=EVEN).assign_coords(level=list(QUANTILE_FIELDS)))
    origin = months.from_dates(table["origin"])
    table["origin"] = months.labels(origin)
    table.insert(3, "target", months.labels(origin + table["lead"]))
    table.insert(5, "mean", mean.values.ravel().astype(float))
    # Rounded here, so that the three still sum to one in a file.
    below, above = (_each(data[name], mean).round(6) for name in ("p_below", "p_above"))
    near = np.maximum(1 - below - above, 0)
    return table.assign(
        normal=_each(data["normal"], mean), p_below=below, p_near=near, p_above=above
    )


def _finished(
    table: pd.DataFrame, data: xr.Dataset, kept: np.ndarray | bool = True
) -> pd.DataFrame:
    short = _each(data["state"], data["mean"]) == State.SHORT
    shown = table["mean"].notna().to_numpy() & kept
    return _labelled(table[shown], short[shown], str(data["method"].values[0])).reset_index(
        drop=True
    )


def forecast(data: xr.Dataset) -> pd.DataFrame:
    latest = data.isel(origin=[-1])
    verdict = latest["scores"].sel(season="all", score_field="verdict").values.ravel()
    return _finished(_outlooks(latest).assign(verdict=_words(pd.Series(verdict), VERDICTS)), latest)


def hindcast(data: xr.Dataset) -> pd.DataFrame:
    table = _outlooks(data).assign(observed=_each(data["observed"], data["mean"]))
    last = months.label(months.from_dates(data["origin"].values[-1]).item())
    return _finished(table, data, table["target"].between(data.attrs["test_from"], last).to_numpy())


def scores_by_season(data: xr.Dataset) -> pd.DataFrame:
    table = _rows(data["scores"]).dropna(subset="n")
    table = table.assign(n=table["n"].astype(int), verdict=_words(table["verdict"], VERDICTS))
    leading = ["station", "method", "lead", "season", *_LEADING_SCORES]
    return table[leading + [name for name in table if name not in leading]].reset_index(drop=True)


def scores(data: xr.Dataset) -> pd.DataFrame:
    return scores_by_season(data.sel(season=["all"])).drop(columns="season")


def _latest_state(data: xr.Dataset, table: pd.DataFrame) -> np.ndarray:
    return data["state"].isel(origin=-1).to_series()[table["station"]].to_numpy()


def seasonal(data: xr.Dataset) -> pd.DataFrame:
    origin = months.from_dates(data["origin"].values[-1]).item()
    table = _rows(data["seasonal"]).dropna(subset="mean").rename(columns={"last_lead": "lead"})
    table.insert(2, "origin", months.label(origin))
    table.insert(3, "start", months.labels(origin + table["lead"] - 2))
    table.insert(4, "end", months.labels(origin + table["lead"]))
    table = table.assign(
        lead=table["lead"] - 2, n=table["n"].astype(int), verdict=_words(table["verdict"], VERDICTS)
    )
    short = _latest_state(data, table) == State.SHORT
    return _labelled(table, short, str(data["method"].values[0])).reset_index(drop=True)


def drought(data: xr.Dataset) -> pd.DataFrame:
    origin = months.from_dates(data["origin"].values[-1]).item()
    table = _rows(data["drought"]).rename(columns={"step": "lead"})
    table = table[_latest_state(data, table) > State.CLOSED]
    table.insert(2, "origin", months.label(origin))
    table.insert(3, "target", months.labels(origin + table["lead"]))
    table = table.assign(
        verdict=_words(table["verdict"], VERDICTS), note=_words(table["note"], NOTES)
    )
    short = _latest_state(data, table) == State.SHORT
    return _labelled(table, short, str(data["method"].values[0])).reset_index(drop=True)


def weights(data: xr.Dataset) -> pd.DataFrame:
    table = _rows(data["weights"]).melt(
        ["station", "method", "lead"], var_name="member", value_name="weight"
    )
    return table.dropna().sort_values(
        ["station", "method", "lead"], kind="stable", ignore_index=True
    )


def inputs(data: xr.Dataset) -> pd.DataFrame:
    table = _rows(data["importance"]).melt(
        ["station", "lead"], var_name="input", value_name="share"
    )
    return table[table["share"] > 0].sort_values(
        ["station", "lead"], kind="stable", ignore_index=True
    )


def spells(data: xr.Dataset) -> pd.DataFrame:
    table = _rows(data["spells"])
    table.insert(3, "p_dry_next", 1 - table["p_wet_next"])
    return table[_latest_state(data, table) == State.READY].reset_index(drop=True)


def exceedance(data: xr.Dataset, amounts: Sequence[float]) -> pd.DataFrame:
    latest = data.isel(origin=[-1])
    keys = _outlooks(latest)[["station", "method", "origin", "target", "lead", "mean"]]
    parts = []
    for amount in amounts:
        chances = {}
        for name, quantiles in (
            ("p_exceed", latest["quantiles"]),
            ("p_exceed_climatology", latest["climatology"]),
        ):
            chance = quantiles.isel(level=0).copy(data=1 - chance_below(quantiles.values, amount))
            chances[name] = _each(chance, latest["mean"])
        parts.append(_finished(keys.assign(amount=float(amount), **chances), latest))
    return (
        pd.concat(parts)
        .drop(columns="mean")
        .sort_values("station", kind="stable", ignore_index=True)
    )


# Each table, with the array that it needs.
BUILDERS: dict[str, tuple[Callable[[xr.Dataset], pd.DataFrame], str]] = {
    "forecast": (forecast, "mean"),
    "hindcast": (hindcast, "mean"),
    "scores": (scores, "scores"),
    "scores_by_season": (scores_by_season, "scores"),
    "seasonal": (seasonal, "seasonal"),
    "drought": (drought, "drought"),
    "weights": (weights, "weights"),
    "inputs": (inputs, "importance"),
    "spells": (spells, "spells"),
}
