"""The tables of a forecast or a comparison, from the arrays of any of its stations.

Each function takes one group of `layout`. Its rows are the cells of some dimensions, in order.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from ombros import gaps, months
from ombros.results import progress
from ombros.results.layout import ARRAYS, MEDIANS, REFERENCE_SCORES, SCORES, STATES, index_note
from ombros.scores.probabilistic import EVEN, LEVELS, chance_below
from ombros.variables import Variable

QUANTILES = tuple(f"q{round(100 * level):02d}" for level in LEVELS[EVEN])
ALL_YEARS = "all earlier years"  # The reference period, unless --reference names one.
CLIMATOLOGY = "climatology"

_CLOSED, _SHORT, _READY = range(len(STATES))
_FIRST_SCORES = "n mae rmse nse pbias rsr r2 msss crpss crpss_low crpss_high rpss cover80".split()
_TOTALS_SCORES = "n msss crpss crpss_low crpss_high cover80".split()
_OF_THE_ISSUE = "verdict withheld lower upper usual_below usual_above".split()
_FOR_DECISIONS = "lat lon p_zero usual_q10 usual_q90 advice advice_reason lean".split()
_SPI_CHANCES = "p_drought p_very_wet p_drought_climatology p_very_wet_climatology".split()
Columns = dict[str, np.ndarray]


class _Rows:
    """The cells of some dimensions as rows, and any array over some of them as a column."""

    def __init__(self, data: xr.Dataset, *dims: str) -> None:
        self.data, self.sizes = data, {dim: data.sizes[dim] for dim in dims}

    def spread(self, values: xr.Variable) -> np.ndarray:
        return values.set_dims(self.sizes).values.ravel()

    def __getitem__(self, name: str) -> np.ndarray:
        values = self.data.variables[name].to_base_variable()
        if values.dtype.kind == "M":
            values = values.copy(data=months.from_dates(values.values))
        column = self.spread(values)
        return column.astype(float) if column.dtype.kind == "f" else column

    def columns(self, names: Iterable[str]) -> Columns:
        """The named arrays, with flags in words."""
        return {
            name: words(self[name], name) if name in ARRAYS and ARRAYS[name].flags else self[name]
            for name in names
        }

    def table(self, columns: Columns, kept: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({name: values[kept] for name, values in columns.items()})

    def outlook_table(self, columns: Columns, kept: np.ndarray) -> pd.DataFrame:
        """As `table`, but a record that is too short gets climatology by that name, and once."""
        short, method = self["state"] == _SHORT, self["method"]
        named = columns | {"method": np.where(short, CLIMATOLOGY, method.astype(object))}
        return self.table(named, kept & (~short | (method == method[0])))

    def reference(self) -> np.ndarray:
        periods = self["reference"].astype(object)
        return np.where(periods == "", ALL_YEARS, periods)

    def for_decisions(self) -> Columns:
        """The unit and place of an outlook, what is usual there, and what to do about it."""
        return self.unit() | self.columns(_FOR_DECISIONS)

    def unit(self) -> Columns:
        unit = xr.Variable((), np.array(self.data.attrs["variable_units"], object))
        return {"unit": self.spread(unit)}

    def medians(self) -> Columns:
        """Only a flow has them."""
        return self.columns(name for name in MEDIANS if name in self.data)

    def when(self) -> Columns:
        """The lead of each row's target and, if it can be several months, its length."""
        names = ["lead", "length"] if "length" in self.data.coords else ["lead"]
        return {name: self[name].astype(int) for name in names}


def words(codes: np.ndarray, name: str) -> np.ndarray:
    """The values of a flag in words. NaN, and a flag that is not raised, are empty."""
    meanings = ["" if word == "none" else word for word in ARRAYS[name].flags]
    return np.array([*meanings, ""], object)[np.nan_to_num(codes, nan=-1).astype(int)]


def _labels(month: np.ndarray) -> np.ndarray:
    distinct, which = np.unique(month, return_inverse=True)
    return months.labels(distinct).astype(object)[which]


def _target_dim(data: xr.Dataset) -> str:
    return str(data["lead"].dims[0])


def _issued(data: xr.Dataset) -> _Rows:
    latest = data.isel(origin=-1, quarter=0)
    return _Rows(latest, "station", "method", _target_dim(data))


def _keys(rows: _Rows) -> Columns:
    """Whose outlook it is, and for when."""
    origin, lead = rows["origin"], rows["lead"].astype(int)
    when = {"target": origin + lead}
    if "length" in rows.data.coords:
        when = {"start": origin + lead, "end": origin + lead + rows["length"] - 1}
    dates = {name: _labels(month) for name, month in ({"origin": origin} | when).items()}
    return rows.columns(["station", "method"]) | dates | {"lead": lead}


def _distribution(rows: _Rows) -> Columns:
    quantiles = rows.data["quantiles"].values[..., EVEN].reshape(-1, len(QUANTILES)).astype(float)
    # Rounded here, so that the three still sum to one in a file.
    below, above = (rows[name].round(6) for name in ("p_below", "p_above"))
    return (
        _keys(rows)
        | {"mean": rows["mean"]}
        | dict(zip(QUANTILES, quantiles.T, strict=True))
        | {"normal": rows["normal"], "p_below": below}
        | {"p_near": np.maximum(1 - below - above, 0), "p_above": above}
    )


def forecast(data: xr.Dataset) -> pd.DataFrame:
    """The issued outlook of each month."""
    rows = _issued(data)
    columns = _distribution(rows) | rows.columns(_OF_THE_ISSUE) | {"reference": rows.reference()}
    columns |= rows.for_decisions() | rows.medians()
    return rows.outlook_table(columns, np.isfinite(columns["mean"]))


def three_months(data: xr.Dataset) -> pd.DataFrame:
    """The issued three-month totals, without the other totals, which serve the drought index."""
    return seasonal(data.isel(total=data["length"].values == 3))


def seasonal(data: xr.Dataset) -> pd.DataFrame:
    """The issued outlook of each total, with its scores."""
    rows = _issued(data)
    columns = _distribution(rows) | rows.columns([*_TOTALS_SCORES, *_OF_THE_ISSUE])
    columns |= {"n": gaps.filled(rows["n"]).astype(int), "reference": rows.reference()}
    columns |= _progress(rows) | rows.for_decisions()
    columns |= {"estimated": gaps.filled(rows["estimated"]).astype(int)} | rows.medians()
    return rows.outlook_table(columns, np.isfinite(columns["mean"]))


def _progress(rows: _Rows) -> Columns:
    """What has fallen, and what the months to come must bring for the target to reach normal.

    For a rate or a level, both are means over their own months.
    """
    fallen, length, kind = rows["fallen"], rows["length"], rows.data.attrs["variable_kind"]
    observed = np.maximum(1 - rows["lead"], 0)
    return {
        "fallen": progress.so_far(fallen, observed, length, kind),
        "needed": progress.needed(fallen, rows["normal"], observed, length, kind),
    }


def hindcast(data: xr.Dataset) -> pd.DataFrame:
    """Each past outlook of the test period, with what was then observed."""
    rows = _Rows(data, "station", "method", "origin", _target_dim(data))
    columns = _distribution(rows) | rows.columns(["observed", "lower", "upper"])
    first = last = rows["origin"] + rows["lead"]
    if "length" in data.coords:
        last = first + rows["length"] - 1
        observed, *limits = (columns.pop(name) for name in ("observed", "lower", "upper"))
        columns |= {"observed": observed, "category": category(observed, *limits)}
        columns |= dict(zip(("lower", "upper"), limits, strict=True))
    columns |= rows.columns(["p_zero"]) | rows.unit()
    test_from = xr.Variable(_target_dim(data), list(map(months.parse, data["test_from"].values)))
    tested = (first >= rows.spread(test_from)) & (last <= months.parse(data.attrs["last_month"]))
    return rows.outlook_table(columns, np.isfinite(columns["mean"]) & tested)


def category(observed: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """The third that each outcome fell in. One that equals both limits is ``near``.

    >>> category(np.array([1.0, 2, 3, 5, np.nan]), 2, 4).tolist()
    ['below', 'below', 'near', 'above', '']
    """
    thirds = [observed > upper, (observed <= lower) & (observed < upper), observed <= upper]
    return np.select(thirds, ["above", "below", "near"], "").astype(object)


def scores_by_season(data: xr.Dataset) -> pd.DataFrame:
    """The scores of the hindcasts, all year and by the target's season."""
    rows = _Rows(data, "station", "method", _target_dim(data), "quarter")
    columns = rows.columns(["station", "method"])
    columns |= {"lead": rows["lead"].astype(int), "season": rows["quarter"]}
    columns |= rows.columns(_FIRST_SCORES) | {"verdict": words(rows["hindcast_verdict"], "verdict")}
    columns |= rows.columns(name for name in SCORES if name != "hindcast_verdict")
    columns |= rows.columns(name for name in REFERENCE_SCORES if name in data) | rows.when()
    return rows.table(columns, np.isfinite(columns["n"])).astype({"n": int})


def scores(data: xr.Dataset) -> pd.DataFrame:
    """The scores of all the hindcasts."""
    return scores_by_season(data.isel(quarter=[0])).drop(columns="season")


def drought(data: xr.Dataset) -> pd.DataFrame:
    """The SPI or SSI at the origin, and its outlook."""
    rows = _Rows(data.isel(origin=-1, lead=0), "station", "method", "scale", "step")
    origin, lead = rows["origin"], rows["step"].astype(int)
    columns = rows.columns(["station", "method"])
    columns |= {"origin": _labels(origin), "target": _labels(origin + lead)}
    columns |= {"scale": rows["scale"].astype(int), "lead": lead}
    columns |= rows.columns(["spi", "spi_q10", "spi_q90", *_SPI_CHANCES])
    judged = rows.columns(f"spi_{name}" for name in "n bss bss_low bss_high verdict note".split())
    columns |= {name.removeprefix("spi_"): values for name, values in judged.items()}
    variable = Variable(*(data.attrs[f"variable{end}"] for end in ("", "_units", "_kind")))
    columns["note"] = np.array([index_note(note, variable) for note in columns["note"]], object)
    columns |= {"reference": rows.reference(), "advice": words(rows["spi_advice"], "advice")}
    return rows.outlook_table(columns, rows["state"] > _CLOSED)


def now(data: xr.Dataset) -> pd.DataFrame:
    """The origin's month at each river or well, among the same month of earlier years."""
    rows = _Rows(data.isel(origin=-1, lead=0), "station")
    columns = {"station": rows["station"], "month": _labels(rows["origin"]), "value": rows["now"]}
    columns |= {"median": rows["now_median"], "departure": rows["now"] - rows["now_median"]}
    columns |= {name: rows[f"now_{name}"] for name in ("percent_of_median", "percentile")}
    columns |= {"years": gaps.filled(rows["now_years"]).astype(int)}
    columns |= {"unit": np.full(len(rows["now"]), data.attrs["variable_units"], object)}
    return rows.table(columns, np.isfinite(columns["value"]))


def weights(data: xr.Dataset) -> pd.DataFrame:
    """The weight of each component in the issued blend."""
    by_name = data[["weights"]].sortby("method")
    rows = _Rows(by_name, "station", "method", _target_dim(data), "component")
    columns = rows.columns(["station", "method"]) | {"lead": rows["lead"].astype(int)}
    columns |= {"member": rows["component"], "weight": rows["weights"]} | rows.when()
    return rows.table(columns, np.isfinite(columns["weight"]))


def inputs(data: xr.Dataset) -> pd.DataFrame:
    """The share of each source of inputs in the fitted linear signal."""
    rows = _Rows(data, "station", _target_dim(data), "source")
    columns = {"station": rows["station"], "lead": rows["lead"].astype(int)}
    columns |= {"input": rows["source"], "share": rows["importance"]} | rows.when()
    return rows.table(columns, columns["share"] > 0)


def spells(data: xr.Dataset) -> pd.DataFrame:
    """What each station's Markov chain says of the next month."""
    rows = _Rows(data.isel(origin=-1, lead=0), "station")
    columns = rows.columns(["station", "wet_now", "p_wet_next"])
    columns |= {"p_dry_next": 1 - rows["p_wet_next"], "steady_wet": rows["steady_wet"]}
    return rows.table(columns, rows["state"] == _READY)


def exceedance(*groups: xr.Dataset, amounts: Sequence[float]) -> pd.DataFrame:
    """The chance of more than each amount. A season's ``target`` is ``start/end``."""
    parts = []
    for data in groups:
        rows = _issued(data)
        keys = _keys(rows)
        lead = keys.pop("lead")
        if "target" in keys:
            start = end = keys["target"]
        else:
            start, end = keys.pop("start"), keys.pop("end")
            keys["target"] = np.add(start, "/") + end
        for amount in amounts:
            columns = keys | {"lead": lead, "amount": np.full(len(lead), float(amount))}
            columns["p_exceed"] = _chance_above(rows, amount, "quantiles", "p_zero")
            columns["p_exceed_climatology"] = _chance_above(rows, amount, CLIMATOLOGY, "usual_zero")
            columns |= {"start": start, "end": end} | rows.unit()
            parts.append(rows.outlook_table(columns, np.isfinite(rows["mean"])))
    table = pd.concat(parts)
    position = groups[0].indexes["station"].get_indexer(table["station"])
    return table.iloc[position.argsort(kind="stable")].reset_index(drop=True)


def _chance_above(rows: _Rows, amount: float, quantiles: str, chance_of_zero: str) -> np.ndarray:
    """Quantiles give the chance of nothing only to the nearest level, so the stored one is used."""
    levels = rows.data.variables[quantiles]
    at_most = rows.spread(xr.Variable(levels.dims[:-1], chance_below(levels.values, amount)))
    zero = rows[chance_of_zero]
    if amount == 0:
        at_most = gaps.filled(zero, at_most)
    elif amount > 0:
        at_most = np.maximum(at_most, gaps.filled(zero))
    return 1 - at_most


def traces(data: xr.Dataset) -> pd.DataFrame:
    """Each trace's months, with the running total of an amount."""
    rows = _Rows(data, "member", "station", "time")
    columns = {"member": rows["member"].astype(int), "station": rows["station"]}
    columns |= {"target": _labels(rows["time"]), **rows.columns(map(str, data.data_vars))}
    return rows.table(columns | rows.unit(), np.isfinite(columns["value"]))
