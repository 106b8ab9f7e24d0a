"""The model of rivers and water levels."""

import numpy as np
import pandas as pd
import pytest
from made_up import TINY, dates, gauges, index
from made_up_rivers import river
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import ombros
from ombros.variables import Variable

FLOW = {"variable": "flow", "leads": 1, "jobs": 1}


def skill(run):
    return run.network.query("season == 'all' and lead == 1").set_index("method")


@pytest.mark.parametrize(
    ("name", "is_water"),
    [
        *((name, True) for name in ("flow", "runoff", "net_inflow", "water_level", "storage")),
        *((name, False) for name in ("rain", "temp", "water_temp", "soi", "snow_depth", "pet")),
    ],
)
def test_rivers_and_stores_of_water_get_it(name, is_water):
    assert Variable.named(name).is_water == is_water


@pytest.fixture(scope="module")
def basins():
    return pd.concat([river("Aare"), river("Inn", seed=1)], ignore_index=True)


def test_the_runoff_model_knows_the_snow_that_the_river_does_not_show(basins):
    with_weather = ombros.compare(basins, methods="auto,esp", **FLOW)
    alone = ombros.forecast(basins[["station", "date", "flow"]], **FLOW)
    scores = skill(with_weather)
    assert (scores.loc[["auto", "esp"], "crpss"] > skill(alone)["crpss"].item() + 0.05).all()
    assert scores.loc[["auto", "esp"], "cover80"].between(0.72, 0.9).all()
    assert with_weather.inputs.groupby("input")["share"].mean().idxmax() == "the runoff model"


def test_esp_without_rain_names_what_it_needs(basins):
    with pytest.raises(ombros.SettingsError, match="--weather"):
        ombros.forecast(basins[["station", "date", "flow"]], method="esp", **FLOW)


@pytest.mark.parametrize("month", ["1997-12", "1999-05"])
def test_a_cut_file_repeats_the_hindcast_and_later_months_change_none(basins, month):
    """The parameters are those of 1998 in the second case, and older in the first."""
    options = {"variable": "flow", "methods": "auto,esp,mlp-hgso", "leads": 2, **TINY}
    options |= {"predictors": index(24), "season": "Jun-Aug"}
    later = basins["date"] > month
    scrambled = basins.copy()
    scrambled.loc[later, ["flow", "rain"]] *= np.random.default_rng(0).uniform(
        0.3, 3, (later.sum(), 2)
    )
    whole = ombros.compare(scrambled, end=f"2001{month[4:]}", test_from="1997", **options)
    cut = ombros.compare(basins, end=month, test_from=month, **options)
    for now, then in ((cut.forecast, whole.hindcast), (cut.seasonal, whole.seasonal_hindcast)):
        columns = [*now.loc[:, :"p_above"], "p_zero"]
        then = then[then["origin"] == month].reset_index(drop=True)
        assert_frame_equal(now[columns], then[columns], check_exact=True)


def test_noise_under_the_name_of_a_flow_earns_nothing_and_seldom_leans():
    run = ombros.forecast(gauges(6, 36).rename(columns={"rain": "flow"}), **FLOW)
    assert -0.03 < skill(run)["crpss_smooth"].item() < 0.005
    assert (run.hindcast[["p_below", "p_near", "p_above"]].max(axis=1) >= 0.4).mean() < 0.15


def test_the_spread_follows_the_size_of_the_forecast():
    """The log of this flow keeps 0.8 of its anomaly, so its true quantiles are known."""
    logs, rng = np.zeros(12 * 60), np.random.default_rng(0)
    for month in range(1, len(logs)):
        logs[month] = 0.8 * logs[month - 1] + rng.normal(0, 0.4)
    table = pd.DataFrame({"date": dates(60, 1950), "flow": 50 * np.exp(logs)})
    rows = ombros.forecast(table, **FLOW).hindcast
    median = 50 * np.exp(0.8 * logs[dates(60, 1950).get_indexer(rows["origin"])])
    for chosen in (median < 35, median > 70):
        shares = rows.loc[chosen, ["q10", "q50", "q90"]].div(median[chosen], axis=0).median()
        assert_allclose(shares, np.exp([-1.28 * 0.4, 0, 1.28 * 0.4]), rtol=0.15)


def test_a_flow_that_runs_backwards_has_a_narrow_usual_range_in_its_low_season():
    in_flood = np.isin(np.arange(12 * 40) % 12, [10, 11, 1, 2])
    noise = np.random.default_rng(0).normal(size=len(in_flood))
    table = pd.DataFrame({"date": dates(40), "flow": np.where(in_flood, 100 + 30 * noise, noise)})
    january = ombros.forecast(table, **FLOW).forecast.iloc[0]
    assert january["usual_q90"] - january["usual_q10"] == pytest.approx(2 * 1.28, rel=0.3)


def intermittent(years=40):
    """A dry month is followed by flow three times in ten, and a flowing one nine times."""
    rng, flows = np.random.default_rng(1), [1.0]
    for _ in range(12 * years - 1):
        flows.append(rng.lognormal(2, 0.7) if rng.random() < (0.9 if flows[-1] else 0.3) else 0.0)
    return pd.DataFrame({"date": dates(years), "flow": np.round(flows, 2)})


def test_a_dry_river_gets_the_chance_of_flow_that_its_past_gives():
    table = intermittent()
    rows = ombros.forecast(table, **FLOW).hindcast
    was_dry = table.set_index("date")["flow"][rows["origin"]].to_numpy() == 0
    assert rows["p_zero"][was_dry].mean() == pytest.approx(0.7, abs=0.1)
    assert rows["p_zero"][~was_dry].mean() == pytest.approx(0.1, abs=0.06)
    assert (rows["q50"][was_dry] == 0).mean() > 0.85


def test_a_river_that_has_been_dry_for_years_is_expected_to_stay_so():
    table = intermittent()
    table.loc[table["date"] >= "2014", "flow"] = 0
    row = ombros.forecast(table, **FLOW).forecast.iloc[0]
    assert row["p_zero"] > 0.8
    assert row["mean"] < 0.25 * row["normal"]


@pytest.mark.parametrize(("highest", "is_capped"), [(100, True), (108, False)])
def test_a_percentage_that_has_never_passed_100_is_not_forecast_above_it(highest, is_capped):
    rng, fullness = np.random.default_rng(0), [90.0]
    for _ in range(12 * 25 - 1):
        fullness.append(min(fullness[-1] + rng.normal(1.5, 6), highest))
    table = pd.DataFrame({"date": dates(25), "storage (%)": np.round(fullness, 1)})
    run = ombros.forecast(table, variable="storage", traces=200, jobs=1)
    tops = [one["q95"].max() for one in (run.hindcast, run.seasonal)] + [run.traces["value"].max()]
    assert (max(tops) <= 100) == is_capped
