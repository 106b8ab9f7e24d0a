"""A reference period is the run's one climatology."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import dates, gauges, index
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import ombros
from ombros.reference import Reference

QUICK = {"method": "linear", "leads": 1, "jobs": 1}
ODDS = ["p_below", "p_near", "p_above"]


@settings(derandomize=True)
@given(st.integers(1900, 2000), st.integers(10, 40), st.integers(1900, 2100))
def test_a_reference_holds_as_many_years_and_none_that_is_unknown(first, length, latest):
    reference, years = Reference(first, first + length - 1), np.arange(1800, 2200)
    held = years[reference.holds(years, latest)]
    assert held.tolist() == list(reference.years(latest))
    assert (len(held), held[-1]) == (length, min(latest, reference.last))


@pytest.fixture(scope="module")
def noise():
    table = gauges(6, 40)
    options = {"season": "Dec-Feb", "end": "2019-10", "leads": 2, "test_from": "2000", "jobs": 1}
    return table, ombros.compare(table, methods="linear", reference="1991-2005", **options)


def test_either_climatology_says_a_third_each(noise):
    _, run = noise
    for table in (run.forecast, run.hindcast, run.seasonal, run.seasonal_hindcast):
        assert_allclose(table[table["method"] != "linear"][ODDS], 1 / 3, atol=1e-4)
    assert set(run.forecast.query("method != 'linear'")["lean"]) == {""}


def test_hindcasts_use_as_many_years_as_the_period_has_up_to_their_origin(noise):
    table, run = noise
    rain = table.query("station == 'S03'").set_index("date")["rain"]
    marches = rain[rain.index.str.endswith("-03")]
    rows = run.hindcast.query("station == 'S03' and method == 'climatology' and lead == 2")
    rows = rows.set_index("target")
    for target, first, last in [("2001-03", 1986, 2000), ("2015-03", 1991, 2005)]:
        usual = marches[str(first) : str(last + 1)]
        assert len(usual) == 15
        assert rows.loc[target, ["normal", "mean"]].tolist() == pytest.approx([usual.mean()] * 2)
    # A season belongs to the year of its first month.
    winters = rain.rolling(3).sum()["1992-02":"2006-02":12]
    season = run.seasonal.query("station == 'S03'").iloc[0]
    assert (season["normal"], season["reference"]) == (pytest.approx(winters.mean()), "1991-2005")


def test_hindcasts_after_the_period_are_scored_on_the_issued_limits(noise):
    _, run = noise
    issued = run.forecast.query("method == 'linear' and lead == 1").set_index("station")
    earlier = run.hindcast.query("method == 'linear' and lead == 1 and target == '2012-11'")
    assert_allclose(earlier[["lower", "upper"]], issued[["lower", "upper"]], rtol=0.01)


@pytest.mark.parametrize(("stations", "reference"), [(12, "1981-2010"), (6, "1986-1995")])
def test_under_a_tenth_of_outlooks_on_noise_lean(stations, reference):
    rows = ombros.forecast(gauges(stations, 40, seed=5), reference=reference, **QUICK).hindcast
    assert (rows[ODDS].round(2).max(axis=1) >= 0.4).mean() < 0.1


@pytest.mark.parametrize("month", ["1998-06", "2008-12"])
def test_a_cut_file_repeats_the_hindcast_before_and_after_the_periods_end(month):
    table, enso = gauges(2, 32), index(32)
    options = QUICK | {"reference": "1991-2005", "season": "Feb-Apr", "predictors": enso}
    whole = ombros.forecast(table, end=f"2010{month[4:]}", test_from="1998", **options)
    cut = ombros.forecast(table, end=month, **options)
    for now, then in ((cut.forecast, whole.hindcast), (cut.seasonal, whole.seasonal_hindcast)):
        columns = [*now.loc[:, :"p_above"], "lower", "upper", "p_zero"]
        then = then[then["origin"] == month].reset_index(drop=True)
        assert_frame_equal(now[columns], then[columns], check_exact=True)
    assert set(cut.seasonal["reference"]) == {"1984-1998" if month < "2005" else "1991-2005"}


def warming(first_warm_year, step):
    """Temperatures of 1960 to 2019 that rise by a step, at four independent stations."""
    months, rng = dates(60, 1960), np.random.default_rng(0)
    warmer = step * (months >= str(first_warm_year))
    each = {f"S{n}": 15 + warmer + rng.normal(size=len(months)) for n in range(4)}
    table = pd.DataFrame(each, months.rename("date")).melt(ignore_index=False)
    return table.set_axis(["station", "temp"], axis=1).reset_index()


def test_a_trend_since_the_reference_leans_and_its_limits_stay():
    run = ombros.forecast(warming(1991, 1.0), variable="temp", reference="1961-1990", **QUICK)
    assert set(run.forecast["lean"]) == {"above"}
    # A standard normal's terciles lie 0.43 either side of its mean.
    assert run.forecast[["lower", "upper"]].mean().tolist() == pytest.approx(
        [14.57, 15.43], abs=0.2
    )


def test_better_must_also_beat_the_smoothed_climatology_of_all_years():
    """After a cold first decade, forty years' mean is as good as any forecast."""
    run = ombros.forecast(warming(1970, 0.7), variable="temp", reference="1960-1969", **QUICK)
    plain = ombros.compare(warming(1970, 0.7), variable="temp", methods="linear", leads=1, jobs=1)
    network = run.network.iloc[0]
    assert min(network["crpss_low"], network["crpss_smooth_low"]) > 0.05
    assert network["verdict"] == "no better"
    assert "neighbours" not in set(run.forecast["advice_reason"])

    def loss(rows):
        errors = rows[["observed"]].to_numpy() - rows.filter(regex=r"^q\d").to_numpy()
        levels = np.arange(1, 20) / 20
        return np.maximum(levels * errors, (levels - 1) * errors).sum()

    smooth = plain.hindcast.query("station == 'S0' and method == 'climatology-smooth'")
    expected = 1 - loss(run.hindcast.query("station == 'S0'")) / loss(smooth)
    assert run.scores["crpss_all_years"][0] == pytest.approx(expected, abs=1e-5)


def test_a_station_with_few_years_of_the_period_is_forecast_without_thirds():
    table = gauges(2, 20)
    table = table[(table["station"] == "S00") | (table["date"] >= "1990")]
    run = ombros.forecast(table, reference="1981-1990", season="Feb-Apr", **QUICK)
    for rows in (run.forecast, run.seasonal):
        assert rows[["normal", "p_below"]].isna().all(axis=1).tolist() == [False, True]
        assert rows["mean"].notna().all()
    assert "in the reference period" in run.stations["reason"][1]


@pytest.mark.parametrize(
    ("period", "message"),
    [
        ("1975-1984", "no station has 10"),
        ("1950-1979", "records run"),
        ("2001-2030", "records run"),
    ],
)
def test_a_period_that_the_records_hardly_reach_is_refused(period, message):
    with pytest.raises(ombros.SettingsError, match=message):
        ombros.forecast(gauges(1, 20), reference=period, **QUICK)
