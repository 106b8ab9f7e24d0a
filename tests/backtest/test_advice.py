"""A place borrows its neighbours' evidence, unless its own clearly differs."""

import numpy as np
import pandas as pd
import pytest
from made_up import dates, gauges, index

import ombros

QUICK = {"method": "linear", "leads": 1, "jobs": 1}
ODDS, CLIMATOLOGY = "use the odds", "use climatology"


def network(strengths, years=30, seed=0):
    """Independent gauges, each of which feels last month's index as strongly as given."""
    enso, rng = index(years, seed), np.random.default_rng(seed)
    signal = enso["enso"].shift(1, fill_value=0).to_numpy()
    tables = [
        pd.DataFrame({"station": f"S{n:02d}", "date": dates(years)}).assign(
            rain=(rng.gamma(4, 20, len(signal)) * np.exp(strength * signal)).round(1)
        )
        for n, strength in enumerate(strengths)
    ]
    return pd.concat(tables, ignore_index=True), enso


def outlook(table, enso, **options):
    return ombros.forecast(table, predictors=enso, **QUICK | options).forecast.set_index("station")


def test_a_weak_signal_that_few_stations_can_show_alone_is_trusted_at_most():
    rows = outlook(*network([0.11] * 14))
    assert (rows["verdict"] == "better").sum() <= 6
    assert (rows["advice"] == ODDS).sum() >= 11
    borrowed = rows[(rows["advice"] == ODDS) & (rows["verdict"] != "better")]
    assert set(borrowed["advice_reason"]) == {"neighbours"}


def test_stations_that_the_model_knows_nothing_of_do_not_inherit_trust():
    rows = outlook(*network([0.4] * 8 + [0] * 4))
    assert rows["advice"].tolist() == [ODDS] * 8 + [CLIMATOLOGY] * 4
    assert set(rows["advice_reason"][8:]) <= {"unlike its neighbours", "worse"}


def test_noise_is_trusted_at_under_one_station_in_ten():
    runs = [
        ombros.forecast(gauges(8, 32, seed), predictors=index(32, seed), season="JFM", **QUICK)
        for seed in range(4)
    ]
    advice = pd.concat([table["advice"] for run in runs for table in (run.forecast, run.seasonal)])
    assert (advice == ODDS).mean() < 0.1


@pytest.fixture(scope="module")
def flawed():
    table, enso = network([0.4] * 8)
    table.loc[(table["station"] == "S00") & (table["date"] >= "2000"), "rain"] /= 3
    return table[(table["station"] != "S01") | (table["date"] >= "2003")], enso


def test_a_flaw_or_a_short_record_overrules_the_neighbours(flawed):
    rows = outlook(*flawed)
    assert rows["advice"].tolist() == [CLIMATOLOGY] * 2 + [ODDS] * 6
    assert rows["advice_reason"][:2].tolist() == ["step in the record", "too short"]


def test_an_input_that_has_ended_overrules_the_whole_groups_record(flawed):
    table, enso = flawed
    rows = outlook(table, enso[enso["date"] < "2009-06"], delay={"enso": 0})[2:]
    assert set(zip(rows["advice"], rows["advice_reason"], strict=True)) == {
        (CLIMATOLOGY, "input lacking")
    }


def test_reporting_on_one_station_does_not_change_its_advice():
    table, enso = network([0.11] * 14)
    rows = outlook(table, enso)
    station = rows.index[rows["advice_reason"] == "neighbours"][0]
    pd.testing.assert_frame_equal(outlook(table, enso, only=station), rows.loc[[station]])


def test_the_usual_range_is_that_of_the_climatology_that_the_forecast_falls_back_to():
    run = ombros.compare(gauges(2, 12), methods="linear", leads=1, jobs=1)
    smooth = run.forecast.query("method == 'climatology-smooth'")[["q10", "q90"]]
    usual = run.forecast.query("method == 'linear'")[["usual_q10", "usual_q90"]]
    np.testing.assert_array_equal(usual, smooth)


@pytest.mark.parametrize("method", ["auto", "linear"])
def test_most_of_the_example_is_advised_to_use_the_odds(method):
    run = ombros.forecast(example="southern-africa", method=method, leads=1, jobs=1)
    advice = run.seasonal["advice"]
    assert (advice == ODDS).sum() >= 20
