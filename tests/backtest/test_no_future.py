"""The contracts that every method keeps."""

import numpy as np
import pandas as pd
import pytest
from made_up import TINY, gauges, index, places, with_temperature
from pandas.testing import assert_frame_equal

import ombros
from ombros.forecasting import METHODS

NAMES = [*(name for name in METHODS if name != "esp"), "mlp-hgso+eemd", "linear+eemd"]
KEYS = ["station", "method", "origin", "lead"]
JUDGED = ["verdict", "withheld", "advice", "advice_reason"]
CUTS = ["1986-12", "1987-07"]


@pytest.fixture(scope="module")
def inputs():
    table = with_temperature(
        gauges(["closes", "late", "reopens", "steady", "unborn", "young"], years=9)
    )
    spans = {
        "closes": ("", "1986-03"),
        "late": ("1982-04", "9"),
        "unborn": ("1987-10", "9"),
        "young": ("1985-01", "9"),
    }
    for name, (first, last) in spans.items():
        table = table[(table["station"] != name) | table["date"].between(first, last)]
    table = table[(table["station"] != "reopens") | ~table["date"].between("1985-06", "1987-02")]
    model = pd.concat([index(10, seed=lead).assign(lead=lead) for lead in (1, 2)]).rename(
        columns={"enso": "model"}
    )
    return {
        "source": table,
        "predictors": index(9),
        "known_ahead": model.reset_index(drop=True),
        "locations": places(table),
    }


def run(inputs, **options):
    return ombros.compare(
        **inputs, methods=NAMES, leads=2, **TINY | {"test_from": "1986-06"} | options
    )


def issued(table, method, origins):
    rows = table[(table["method"] == method) & table["origin"].between(*origins)]
    assert len(rows) >= 4
    return (
        rows.loc[:, :"p_above"].join(rows[["lower", "upper"]]).sort_values(KEYS, ignore_index=True)
    )


def published(table):
    """The month in which each row became known."""
    return (
        pd.PeriodIndex(table["date"], freq="M")
        - table.get("lead", pd.Series(0, table.index)).to_numpy()
    ).astype(str)


@pytest.fixture(scope="module")
def whole(inputs):
    return run(inputs).hindcast


@pytest.fixture(scope="module")
def scrambled(inputs):
    altered, rng = dict(inputs), np.random.default_rng(1)
    for name in ("source", "predictors", "known_ahead"):
        table = altered[name] = inputs[name].copy()
        later = published(table) > CUTS[1]
        for column in table.select_dtypes(float):
            table.loc[later, column] = np.where(
                rng.random(later.sum()) < 0.2, np.nan, rng.uniform(0, 900, later.sum())
            )
    return run(altered).hindcast


@pytest.fixture(scope="module", params=CUTS)
def cut(request, inputs):
    known = {
        name: inputs[name][published(inputs[name]) <= request.param]
        for name in ("source", "predictors", "known_ahead")
    }
    return request.param, run(inputs | known, test_from=None).forecast


@pytest.mark.parametrize("method", NAMES)
def test_scrambling_later_months_changes_no_earlier_forecast(method, whole, scrambled):
    before = ("", CUTS[1])
    assert_frame_equal(
        issued(whole, method, before), issued(scrambled, method, before), check_exact=True
    )
    assert not issued(whole, method, ("1988-09", "9")).equals(
        issued(scrambled, method, ("1988-09", "9"))
    )


@pytest.mark.parametrize("method", NAMES)
def test_the_forecast_from_a_cut_file_is_the_hindcast_from_the_whole(method, whole, cut):
    month, forecast = cut
    assert_frame_equal(
        issued(forecast, method, (month, month)),
        issued(whole, method, (month, month)),
        check_exact=True,
    )


@pytest.mark.parametrize("method", NAMES)
def test_every_forecast_is_sound(method, whole):
    rows = whole[whole["method"] == method]
    quantiles = rows.filter(regex=r"^q\d").to_numpy()
    assert (quantiles[:, 0] >= 0).all()
    assert (np.diff(quantiles) >= 0).all()
    assert (rows["mean"] >= 0).all()
    assert np.allclose(rows[["p_below", "p_near", "p_above"]].dropna().sum(axis=1), 1)


def test_stations_are_judged_at_each_origin(whole):
    modelled = whole[whole["method"] == "auto"].groupby("station")["origin"]
    assert modelled.max()["closes"] == "1987-03"
    assert modelled.min()["late"] == "1987-03"
    assert set(modelled.get_group("reopens")).isdisjoint(["1986-06", "1987-02"])
    assert "1987-03" in set(modelled.get_group("reopens"))
    assert set(whole.loc[whole["station"] == "young", "method"]) == {"climatology"}


ARRAYS = ["mean", "quantiles", "p_below", "p_above", "p_zero", "normal", "lower", "upper"]


@pytest.fixture(scope="module")
def long_and_short():
    """A record whose networks are refitted every few years, and one of four years."""
    table = gauges(["long", "short"], years=17)
    table = table[(table["station"] == "long") | (table["date"] >= "1993")]
    options = {"leads": 12, "predictors": index(17), **TINY}
    return table, options, ombros.forecast(table, test_from="1995-01", **options)


@pytest.mark.parametrize("month", [f"1995-{month:02d}" for month in range(1, 13)])
def test_a_cut_in_any_month_repeats_every_lead_and_total(long_and_short, month):
    table, options, whole = long_and_short
    cut = ombros.forecast(table[table["date"] <= month], test_from=month, **options)
    # Totals are hindcast from the month of the whole file's origin alone.
    for group in ("months", "totals") if month.endswith("-12") else ("months",):
        then, now = whole.groups[group].sel(origin=f"{month}-01"), cut.groups[group].isel(origin=-1)
        assert np.isfinite(now["quantiles"]).all()
        for name in ARRAYS:
            np.testing.assert_array_equal(now[name], then[name], err_msg=f"{group}/{name}")


def test_a_short_records_range_ignores_the_rest_of_its_year():
    table = gauges(1, 4)
    changed = table.assign(rain=table["rain"].mask(table["date"] >= "1983-11", 400.0))
    before, after = (
        ombros.forecast(one, jobs=1).dataset["quantiles"].sel(origin="1983-10-01")
        for one in (table, changed)
    )
    assert np.isfinite(before).all()
    np.testing.assert_array_equal(before, after)


def test_no_choice_of_output_changes_a_forecast():
    table = gauges(20, years=24)
    options = {"locations": places(table), "method": "linear", "jobs": 1}
    full = ombros.forecast(table, leads=2, test_from="2001-01", **options).forecast
    part = ombros.forecast(table, leads=1, test_from="2003-06", only=["S07"], **options).forecast
    assert_frame_equal(
        part.drop(columns=JUDGED),
        full.query("station == 'S07' and lead == 1").drop(columns=JUDGED).reset_index(drop=True),
        check_exact=True,
    )


def test_a_delayed_predictor_is_not_seen_until_it_is_published():
    table, enso = gauges(2, years=10), index(10)
    changed = enso.assign(enso=enso["enso"].mask(enso["date"] >= "1989-11", 3))

    def mean(predictor, delay):
        return ombros.forecast(
            table, predictors=predictor, delay={"enso": delay}, method="linear", jobs=1
        ).forecast["mean"]

    assert mean(enso, 2).equals(mean(changed, 2))
    assert not mean(enso, 1).equals(mean(changed, 1))
