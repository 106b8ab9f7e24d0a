"""A season under way, at places that have not reported all of it."""

import json

import numpy as np
import pandas as pd
import pytest
import shapely
from made_up import gauges
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

import ombros
from ombros.backtest.estimates import Estimates
from ombros.forecasting.missing_months import DRAWS
from ombros.scores import LEVELS

WHOLE = gauges(4, 30).query("date <= '2009-03'")
IS_LATE = WHOLE["date"].isin(["2004-03", "2009-02", "2009-03"])
LATE = WHOLE[~(IS_LATE & (WHOLE["station"] == "S00"))]
PLACES = pd.DataFrame({"station": WHOLE["station"].unique(), "lat": 0.0, "lon": [10.0, 11, 12, 13]})
DECILES = [f"q{n}0" for n in range(1, 10)]


@pytest.fixture(scope="module")
def forecast(tmp_path_factory):
    path = tmp_path_factory.mktemp("regions") / "basin.geojson"
    outline = shapely.box(9.9, -0.1, 10.6, 0.1).__geo_interface__
    path.write_text(json.dumps({"features": [{"geometry": outline, "properties": {"name": "B"}}]}))
    options = {"season": "Jan-May", "leads": 1, "method": "linear", "test_from": "1995-01"}
    return lambda table: ombros.forecast(table, locations=PLACES, regions=path, jobs=1, **options)


@pytest.fixture(scope="module")
def late(forecast):
    return forecast(LATE)


def test_the_errors_of_the_estimate_and_the_rest_add_in_variance():
    totals = stats.norm.ppf((np.arange(DRAWS) + 0.5) / DRAWS, 100, 3)
    estimates = Estimates(np.array([[0, 2]]), totals[None])
    rest = np.tile(stats.norm.ppf(LEVELS, 50, 4), (1, 2, 1))
    assert_allclose(estimates.plus(rest, 0)[0], stats.norm.ppf(LEVELS, 150, 5), atol=0.15)
    assert_allclose(estimates.filling(np.array([[7, np.nan]])), [[7, 100]])


def test_a_late_gauge_and_its_basin_keep_an_outlook_with_a_wider_range(forecast, late):
    estimated, reported = (run.seasonal.set_index("station") for run in (late, forecast(WHOLE)))
    assert estimated["estimated"].to_dict() == {"S00": 2, "S01": 0, "S02": 0, "S03": 0, "B": 2}
    wider = (estimated["q90"] - estimated["q10"]) / (reported["q90"] - reported["q10"])
    assert (wider[["S00", "B"]] > 1.1).all()
    assert_allclose(wider[["S01", "S02", "S03"]], 1, atol=0.03)
    reasons = late.stations.set_index("station")["reason"]
    assert "February, March missing or left out, so estimated" in reasons["S00"]
    assert "February, March unreported over too much of the area, so estimated" in reasons["B"]


def test_an_estimate_is_never_an_observation(late):
    rows = late.seasonal_hindcast.query("station == 'S00'").set_index("origin")
    assert rows["mean"].notna().all()
    assert rows.index[rows["observed"].isna()].tolist() == ["2004-03"]
    counts = late.seasonal.set_index("station")["n"]
    assert counts["S00"] == counts["B"] == counts["S01"] - 1
    season = LATE[(LATE["station"] == "S00") & (LATE["date"].str[5:] <= "05")]
    totals = season.groupby(season["date"].str[:4])["rain"].sum().drop(["2004", "2009"])
    assert late.seasonal["normal"][0] == pytest.approx(totals.mean())


def test_a_cut_file_repeats_the_hindcast(forecast, late):
    cut = forecast(LATE.query("date <= '2004-03'")).seasonal
    hindcast = late.seasonal_hindcast.query("origin == '2004-03'").reset_index(drop=True)
    columns = ["station", "mean", *DECILES, "p_below", "p_above"]
    assert cut["estimated"].tolist() == [1, 0, 0, 0, 1]
    assert_frame_equal(cut[columns], hindcast[columns], rtol=1e-5)


def test_the_reason_says_where_nothing_can_be_estimated(forecast):
    young = (LATE["station"] != "S00") & (LATE["date"] < "2003")
    run = forecast(LATE[~young])
    reason = run.stations.set_index("station")["reason"]["S00"]
    assert "not reported by any alike gauge with 10 years in common" in reason
    assert run.seasonal.query("station == 'S00'")["mean"].isna().all()
