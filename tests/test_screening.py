import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import gauges
from pandas.testing import assert_frame_equal

import ombros
from ombros.screening import Screen, unshared_rain
from ombros.variables import Variable


def screen(values, lat=40.0):
    places = np.broadcast_to(lat, len(values)), np.full(len(values), 10.0)
    return Screen.of(values, Variable(), unshared_rain(values, *places))


def rain(seed, shape=2.0, scale=30.0, years=40):
    return np.random.default_rng(seed).gamma(shape, scale, (6, 12 * years))


@given(st.integers(0, 999), st.sampled_from([0.2, 1.0, 6.0]), st.integers(2, 80), st.integers(0, 1))
def test_real_rain_is_left_alone_even_in_whole_millimetres(seed, shape, years, digits):
    values = rain(seed, shape, 40 / shape, years).round(digits)
    assert not Screen.of(values, Variable()).typos.any()
    assert shape < 1 or not screen(values).left_out.any()
    assert not screen(values).filling.any()


@pytest.mark.parametrize("count", [1, 2, 3, 12])
def test_typos_do_not_hide_each_other(count):
    values = rain(0)
    values[2, 17 : 17 + count] = np.linspace(9000, 4500, count)
    assert np.argwhere(screen(values).typos).tolist() == [[2, 17 + n] for n in range(count)]


def test_a_gap_code_in_a_water_level_is_left_out_but_its_long_fall_is_not():
    level = 100 - np.linspace(0, 1, 300)[None] ** 4 * 30
    typed = np.where(np.isin(np.arange(300), [40, 90]), [[9999], [-9999]], level)
    assert np.argwhere(Screen.of(typed, Variable("level", "m")).typos).tolist() == [
        [0, 40],
        [0, 90],
        [1, 40],
        [1, 90],
    ]


def test_exactly_the_filled_months_are_found():
    values, marked = rain(1).round(1), np.zeros((6, 480), bool)
    marked[3, 24:120] = True
    normals = np.tile(60.05 + np.arange(12), 40)
    assert (screen(np.where(marked, normals, values)).filling == marked).all()


@pytest.mark.parametrize("name", ["flow", "runoff", "x"])
def test_a_flood_is_never_dropped_for_its_size(name):
    flow = rain(2) / 100
    flow[0, 400] = 1e6
    assert not Screen.of(flow, Variable(name, "")).left_out.any()


def test_a_neighbour_vouches_for_a_storm_only_from_near_by():
    values = rain(3, 4, 97 / 4)[:2]
    values[:, 200] = 900, 600
    assert not screen(values).typos.any()
    assert np.argwhere(screen(values, [40, 45]).typos).tolist() == [[0, 200]]


@given(st.integers(120, 479))
def test_later_months_change_no_verdict(month):
    values = rain(4, 4, 97 / 4)
    values[0, [30, 150, 290, 470]] = 900
    whole = Screen.of(values, Variable(), np.ones(values.shape, bool), learned=month)
    cut = Screen.of(values[:, :month], Variable(), np.ones((6, month), bool))
    assert (whole.left_out[:, :month] == cut.left_out).all()


def runs(table, date, value, **options):
    """With a value at the first gauge, and with a gap there."""
    at = (table["date"] == date) & (table["station"] == "S00")
    tables = [table.assign(rain=table["rain"].mask(at, put)) for put in (value, np.nan)]
    return [ombros.forecast(t, method="linear", leads=1, jobs=1, **options) for t in tables]


@pytest.mark.parametrize(("date", "end"), [("1995-02", "2009-01"), ("2009-02", "2009-03")])
def test_what_check_calls_a_typo_moves_no_normal_and_no_range(date, end):
    typed, blank = runs(gauges(2, 30), date, 900, end=end)
    assert f"900 mm in {date} looks like a typo" in typed.stations["oddities"][0]
    assert_frame_equal(typed.forecast.loc[:, :"p_above"], blank.forecast.loc[:, :"p_above"])
    assert_frame_equal(typed.drought, blank.drought)


def test_a_lone_storm_in_a_rainless_month_is_scored_but_not_learned_from():
    table = gauges(2, 30)
    table.loc[table["date"].str[5:].isin(["01", "02", "03"]), "rain"] /= 50
    stormy, blank = runs(table, "2005-02", 260, end="2009-01")
    assert "260 mm in 2005-02 fell in a rainless month" in stormy.stations["oddities"][0]
    assert_frame_equal(
        stormy.forecast.loc[:, :"p_above"], blank.forecast.loc[:, :"p_above"], rtol=0.02
    )
    assert stormy.scores["n"].sum() > blank.scores["n"].sum()
    table.loc[table["date"] == "2005-02", "rain"] = [260, 150]
    assert "rainless" not in "".join(ombros.check(table)["oddities"])


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(1, 30), st.integers(0, 99))
def test_unshared_rain_is_over_twice_that_of_every_gauge_within_300_km(count, seed):
    rng = np.random.default_rng(seed)
    rain = np.where(rng.random((count, 24)) < 0.1, np.nan, rng.lognormal(4, 1.2, (count, 24)))
    lon = np.where(rng.random(count) < 0.05, np.nan, rng.uniform(0, 20, count))
    is_far = (111.195 * abs(lon[:, None] - lon) > 300) | np.eye(count, dtype=bool)
    wettest = np.where(is_far[..., None], 0, np.nan_to_num(rain)).max(axis=1)
    expected = (rain > 100) & (rain > 2 * wettest)
    np.testing.assert_array_equal(unshared_rain(rain, 0 * lon, lon), expected)
