"""A target has one forecast, however it is asked for."""

import numpy as np
import pytest
from made_up import TINY, gauges, index, with_temperature
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import stats

import ombros
from ombros.targets import Target

YEARS = 27
ENSO = index(YEARS)


@pytest.fixture(scope="module")
def table():
    """The third gauge has only four whole Januaries to Marches, but many Aprils."""
    signal = 0.3 * ENSO["enso"].shift(2, fill_value=0).to_numpy()
    table = with_temperature(gauges(3, YEARS, signal=signal))
    sparse = (
        (table["station"] == "S02") & (table["date"].str[5:] == "01") & (table["date"] < "2003")
    )
    return table[~sparse]


def forecast(table, **options):
    return ombros.forecast(table, predictors=ENSO, **TINY | {"leads": 1} | options)


def rows_from(run, start):
    return run.seasonal.query("start == @start").reset_index(drop=True)


@pytest.mark.parametrize(("variable", "reference"), [("rain", None), ("temp", "1985-1999")])
def test_three_ways_of_asking_for_a_season_give_the_same_rows(table, variable, reference):
    options = {"variable": variable, "reference": reference}
    as_a_total = forecast(table, leads=4, **options)
    alone = forecast(table, season="FMA", **options)
    among_others = forecast(table, season="JFM,FMA,Mar-Jun", **options)
    assert len(alone.seasonal) == 3
    for other in (as_a_total, among_others):
        assert_frame_equal(rows_from(other, "2007-02"), alone.seasonal, check_exact=True)
    assert list(map(str, among_others.seasons)) == ["Jan-Mar", "Feb-Apr", "Mar-Jun"]
    hindcasts = among_others.seasonal_hindcast
    assert_frame_equal(
        hindcasts[hindcasts["lead"] == 2].reset_index(drop=True), alone.seasonal_hindcast
    )
    assert_frame_equal(
        alone.forecast, as_a_total.forecast.query("lead == 1").reset_index(drop=True)
    )


def test_a_station_can_be_too_short_for_one_season_and_not_for_another(table):
    methods = forecast(table, season="JFM,FMA").seasonal.set_index(["station", "start"])["method"]
    assert methods["S02"].tolist() == ["climatology", "auto"]


def test_a_season_with_one_month_to_come_is_that_months_forecast(table):
    months = forecast(table, leads=3).forecast
    seasons = forecast(table, season="Mar,Nov-Jan,Jan-Feb")
    assert seasons.forecast["lead"].unique().tolist() == [1]
    columns = ["mean", "q10", "q90", "p_below", "lower", "verdict", "advice", "lean"]
    march = months.query("lead == 3")[columns].reset_index(drop=True)
    assert_frame_equal(rows_from(seasons, "2007-03")[columns], march)
    january, begun = months.query("lead == 1"), rows_from(seasons, "2006-11")
    fallen = table[table["date"] >= "2006-11"].groupby("station")["rain"].sum().to_numpy()
    for column in ("mean", "q10", "q90"):
        assert_allclose(begun[column], fallen + january[column], rtol=1e-6)
    assert begun["advice"].tolist() == january["advice"].tolist()


def test_an_spi_window_is_read_from_the_seasons_forecast(table):
    run = forecast(table, leads=2, season="Dec-Feb")
    season = run.seasonal.set_index("station").loc["S00"]
    drought = run.drought.query("station == 'S00' and scale == 3 and lead == 2").iloc[0]
    rain = table.query("station == 'S00'")["rain"].rolling(3).sum()
    shape, _, scale = stats.gamma.fit(rain[13::12], floc=0)
    for quantile, name in (("q10", "spi_q10"), ("q50", "spi"), ("q90", "spi_q90")):
        index = stats.norm.ppf(stats.gamma.cdf(season[quantile], shape, scale=scale))
        assert drought[name] == pytest.approx(index, abs=1e-3)


def test_several_months_of_another_variable_are_the_mean_of_its_months(table):
    run = forecast(table, variable="temp", leads=3)
    assert_allclose(run.seasonal["mean"], run.forecast.groupby("station")["mean"].mean(), atol=1e-5)


def test_a_total_is_verified_from_the_origins_month_alone(table):
    total = forecast(table, leads=3, end="2006-08").outlook(Target(1, 3))
    assert_array_equal(np.unique(total["origin"].dt.month), [8])
    assert total["n"].sel(station="S00").item() == YEARS - 11
