"""Months that are often dry have no thirds, but a chance of nothing that follows the forecast."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import dates, gauges, index, with_temperature
from numpy.testing import assert_allclose
from scipy import stats

import ombros
from ombros.forecasting.dry_chance import with_chance_of_zero
from ombros.scores import LEVELS

YEARS = 45
QUICK = {"leads": 1, "jobs": 1}


def exponential(chance_of_zero, mean):
    """Quantiles of nothing, or else of an exponential amount."""
    wet_level = np.maximum(LEVELS - chance_of_zero, 0) / (1 - chance_of_zero)
    return stats.expon.ppf(wet_level, scale=mean / (1 - chance_of_zero))


@settings(derandomize=True)
@given(st.sampled_from([0.1, 0.25, 0.5]), st.floats(0.5, 2))
def test_a_new_chance_of_zero_keeps_the_wet_shape_and_the_mean(usual, factor):
    chance = usual**factor
    moved = with_chance_of_zero(exponential(usual, 10)[None], np.array([usual]), np.array([chance]))
    assert_allclose(moved[0, :-3], exponential(chance, 10)[:-3], rtol=0.08, atol=0.15)


@pytest.fixture(scope="module")
def showers():
    """Random showers, 0.8 in a usual month, and more and larger ones after a high index."""
    enso, rng = index(YEARS), np.random.default_rng(0)
    rate = 0.8 * np.exp(0.25 * enso["enso"].shift(1, fill_value=0).to_numpy())
    rain = {f"S{n}": rng.gamma(3 * rng.poisson(rate), 5 * rate).round(1) for n in range(6)}
    table = pd.DataFrame(rain, dates(YEARS).rename("date")).melt(ignore_index=False)
    table = table.set_axis(["station", "rain"], axis=1).reset_index()
    run = ombros.compare(table, predictors=enso, methods="linear", exceed=0, **QUICK)
    return table, rate, run


def test_there_are_no_thirds_where_the_lower_limit_would_be_nothing(showers):
    *_, run = showers
    rows = run.hindcast.query("method == 'climatology-smooth'")
    often_dry = rows[rows["q35"] == 0]
    assert len(often_dry) > len(rows) / 2
    assert often_dry[["p_below", "p_near", "p_above", "lower", "upper"]].isna().all(axis=None)
    assert rows["lower"].min() > 0.5


def test_the_chance_of_nothing_follows_the_true_one(showers):
    _, rate, run = showers
    rows = run.hindcast.query("method == 'linear'")
    true_chance = np.exp(-rate[dates(YEARS).get_indexer(rows["target"])])
    slope, _ = np.polyfit(true_chance, rows["p_zero"], 1)
    assert 0.6 < slope < 1.2
    assert rows["p_zero"].mean() == pytest.approx(true_chance.mean(), abs=0.03)
    is_dry_level = rows.filter(regex=r"^q\d").to_numpy() == 0
    assert_allclose(is_dry_level.sum(axis=1) / 20, rows["p_zero"], atol=0.0501)


def test_climatologys_chance_of_nothing_is_the_share_of_dry_years(showers):
    table, _, run = showers
    januaries = table[table["date"].str.endswith("-01")]
    share = (januaries["rain"] == 0).groupby(januaries["station"]).mean()
    assert_allclose(run.forecast.query("method == 'climatology'")["p_zero"], share, atol=1e-6)
    assert_allclose(run.exceedance["p_exceed"], 1 - run.forecast["p_zero"], atol=1e-6)


def test_a_wet_month_and_a_begun_season_have_none_and_a_level_has_no_such_chance():
    table = with_temperature(gauges(1, 12))
    rain = ombros.forecast(table, season="Dec-Feb", method="linear", **QUICK)
    assert rain.forecast["p_zero"].item() == rain.seasonal["p_zero"].item() == 0
    warmth = ombros.forecast(table, variable="temp", method="linear", **QUICK)
    assert warmth.forecast["p_zero"].isna().all()
