"""A season's outlook, from fields and dynamical models."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from made_up import TINY, gauges, places
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import ombros

YEARS = 36
TIME = pd.date_range("1980-01", periods=12 * YEARS, freq="MS")
LAT, LON = np.arange(-25, 26, 10.0), np.arange(0, 360, 15.0)
# A patch of the south Pacific, which is none of the regions that ombros knows.
PATCH = np.outer(LAT < -10, (LON > 180) & (LON < 290))
STATE = np.random.default_rng(7).normal(size=YEARS + 1)  # It lasts from July to June.
QUICK = {"season": "Feb-Apr", "leads": 1, "method": "linear", "jobs": 1}
LATELY = {"test_from": "2001-01"}


def ocean(seed=0, strength=1.0):
    state = STATE[(np.arange(len(TIME)) + 6) // 12]
    noise = np.random.default_rng(seed).normal(0, 0.2, (len(TIME), len(LAT), len(LON)))
    values = 27 + noise + strength * state[:, None, None] * PATCH
    return xr.DataArray(values, {"time": TIME, "lat": LAT, "lon": LON}, name="sst")


def model(name, error, first=0):
    """Rain for February to April from each January, as the IRI's library gives it."""
    rng = np.random.default_rng(100 + len(name))
    signal = (STATE + error * rng.normal(size=YEARS + 1))[first:, None, None, None]
    coords = {
        "S": ("S", 12.0 * np.arange(20 + first, 21 + YEARS), {"units": "months since 1960-01-01"}),
        "L": ("L", [2.5], {"units": "months", "pointwidth": 3.0}),
        "Y": ("Y", [40.0, 41.0], {"units": "degree_north"}),
        "X": ("X", [10.0, 11.0], {"units": "degree_east"}),
    }
    values = np.maximum(5 + signal + np.zeros((1, 1, 2, 2)), 0)
    return xr.DataArray(values, coords, ("S", "L", "Y", "X"), "prec", {"units": "mm/day"})


@pytest.fixture(scope="module")
def table():
    """Only February to April feel the ocean, so the gauges' own past says nothing of it."""
    felt = np.isin(TIME.month, [2, 3, 4])
    return gauges(4, YEARS, signal=0.5 * felt * STATE[(np.arange(len(TIME)) + 6) // 12])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    model("sharp", 0.3, first=4).to_netcdf(folder / "sharp.nc")
    model("useless", 30).to_netcdf(folder / "useless.nc")
    return [folder / "sharp.nc", folder / "useless.nc"]


def totals(table, months=("02", "03", "04")):
    inside = table[table["date"].str[5:].isin(months)]
    return inside.groupby(["station", inside["date"].str[:4].astype(int)])["rain"].sum()


def issued(rows):
    return rows.loc[:, :"p_above"].reset_index(drop=True)


@pytest.fixture(scope="module")
def planted(table):
    methods = "auto,linear,mlp-hgso,cca"
    options = {"season": "FMA", "leads": 1, "jobs": 1}
    return ombros.compare(table, predictors=ocean(), methods=methods, **options)


def test_a_planted_pattern_is_found_by_every_method_and_mapped(planted):
    scores = planted.season_network.set_index("method")
    assert (scores.loc[["auto", "linear", "mlp-hgso", "cca"], "crpss"] > 0.15).all()
    assert scores.loc["auto", "outlook_verdict"] == "better"
    pattern = planted.patterns
    inside = (pattern["lat"] < -10) & pattern["lon"].between(-179, -71)
    assert pattern["pattern"][inside].min() > 0.6 > abs(pattern["pattern"][~inside]).max()
    expected = STATE[-1] - STATE[1:-1].mean()
    assert pattern["anomaly"][inside].mean() == pytest.approx(expected, abs=0.3)


def test_each_year_is_scored_from_the_same_month_against_earlier_years(planted, table):
    rows = planted.seasonal_hindcast.query("station == 'S02' and method == 'auto'")
    seasons = totals(table)["S02"]
    years = rows["start"].str[:4].astype(int).tolist()
    assert years == list(range(1990, 2016))
    assert set(rows["origin"].str[5:]) == {"12"}
    assert_allclose(rows["observed"], seasons[years], rtol=1e-6)
    assert_allclose(rows["normal"], [seasons.loc[: year - 1].mean() for year in years], rtol=1e-6)
    errors = [((rows[name] - rows["observed"]) ** 2).sum() for name in ("mean", "normal")]
    latest = planted.seasonal.query("station == 'S02' and method == 'auto'").iloc[0]
    assert (latest["start"], latest["end"], latest["n"]) == ("2016-02", "2016-04", 26)
    assert latest["msss"] == pytest.approx(1 - errors[0] / errors[1], abs=1e-5)


def test_a_field_of_noise_costs_little_and_earns_nothing():
    losses, verdicts = [], []
    for seed in range(3):
        rain = gauges(7, YEARS, seed)
        without, given = (
            ombros.forecast(rain, predictors=field, **QUICK, **LATELY).seasonal
            for field in ((), ocean(seed, 0))
        )
        losses += list(without["crpss"] - given["crpss"])
        verdicts += list(given["verdict"])
    assert np.mean(losses) < 0.01
    assert verdicts.count("better") <= len(verdicts) / 20


@pytest.mark.parametrize("season", ["Feb-Apr", "Nov-Mar"])
def test_nothing_later_reaches_a_season_and_a_cut_file_repeats_it(table, season, tmp_path):
    def run(rain, field, starts):
        starts.to_netcdf(tmp_path / "model.nc")
        inputs = {
            "predictors": field,
            "known_ahead": tmp_path / "model.nc",
            "locations": places(rain),
        }
        return ombros.compare(
            rain, **inputs, methods="auto,cca", season=season, leads=2, test_from="2003-01", **TINY
        )

    field, starts, rng = ocean(), model("sharp", 0.3), np.random.default_rng(0)
    known, started = field["time"] < np.datetime64("2006-01"), starts["S"] <= 12 * 46
    whole = run(table, field, starts)
    scrambled = run(
        table,
        field.where(known, rng.normal(27, 3, field.shape)),
        starts.where(started, rng.uniform(0, 9, starts.shape)),
    )
    for name in ("seasonal_hindcast", "hindcast"):
        before, after = (one.table(name) for one in (whole, scrambled))
        earlier = before["origin"] <= "2005-12"
        assert_frame_equal(before[earlier], after[earlier], check_exact=True)
        assert not np.allclose(before["mean"][~earlier], after["mean"][~earlier])
    cut = run(table[table["date"] < "2006"], field[known], starts[started])
    for forecast, hindcast in (
        (cut.seasonal, whole.seasonal_hindcast),
        (cut.forecast, whole.hindcast),
    ):
        then = issued(hindcast[hindcast["origin"] == "2005-12"])
        assert_frame_equal(issued(forecast), then, check_exact=True)


def test_models_with_different_years_are_combined_and_each_is_scored(table, models):
    run = ombros.forecast(table, known_ahead=models, locations=places(table), **QUICK)
    skill = run.models.set_index("model")["crpss"]
    assert skill["sharp"] > 0.2 > 0.05 > skill["useless"]
    assert skill["all"] > 0.85 * skill["sharp"]
    assert skill["all"] == pytest.approx(run.season_network["crpss"].item())


def test_a_delayed_field_is_not_seen_until_it_is_published(table):
    field = ocean()
    changed = field.where(field["time"] < np.datetime64("2015-11"), 31.0)
    before, after = (
        ombros.forecast(table, predictors=one, delay={"sst": 2}, test_from="2015", **QUICK)
        for one in (field, changed)
    )
    assert_frame_equal(before.seasonal, after.seasonal)
    assert_frame_equal(before.forecast, after.forecast)
    assert set(before.patterns["month"]) == {"2015-10"}


def test_a_model_with_three_starts_changes_nothing(table, tmp_path):
    model("new", 0.3, first=YEARS - 2).to_netcdf(tmp_path / "new.nc")
    options = {"locations": places(table), "test_from": "2012", **QUICK}
    run = ombros.forecast(table, known_ahead=tmp_path / "new.nc", **options)
    assert (run.groups["season"]["lacking"] == 0).all()
    assert_allclose(
        run.seasonal["mean"], ombros.forecast(table, **options).seasonal["mean"], rtol=0.02
    )


def test_a_lead_that_only_the_latest_starts_have_changes_no_season(table):
    years = np.arange(YEARS + 1)
    months = [
        pd.DataFrame({"date": [f"{1980 + y}-0{lead}" for y in years], "lead": lead, "model": STATE})
        for lead in (2, 3, 4)
    ]
    short, longer = (
        ombros.forecast(table, known_ahead=pd.concat(parts), test_from="2012", **QUICK).seasonal
        for parts in (months[:2], [*months[:2], months[2][-2:]])
    )
    assert_frame_equal(short, longer)


def test_six_seasons_of_noise_do_not_narrow_the_range():
    table = pd.concat([gauges([f"S{n}"], 6, n) for n in range(30)])
    season = ombros.forecast(table, **QUICK).groups["season"].isel(origin=-1)
    own, usual = (season[name].std("level").mean().item() for name in ("quantiles", "smooth"))
    assert own == pytest.approx(usual, rel=0.12)


def test_whole_degrees_are_written_as_decimals_that_join_with_the_locations(tmp_path):
    table = gauges(2, 3)
    located = places(table).assign(lat=[5.0, 8.0], lon=[68.123456789, 71.0])
    ombros.forecast(table, locations=located, out=tmp_path, **QUICK)
    written = pd.read_csv(tmp_path / "stations.csv")
    assert_frame_equal(written[["lat", "lon"]], located[["lat", "lon"]], rtol=1e-12)


def test_one_season_of_record_still_has_a_range():
    row = ombros.forecast(gauges(1, 1), **QUICK | {"season": "Jan-Dec"}).seasonal.iloc[0]
    assert row["q10"] < 0.7 * row["mean"] < 1.3 * row["mean"] < row["q90"]


def test_a_typo_in_the_season_so_far_is_given_as_the_reason():
    table = gauges(2, 8)
    table.loc[table.index[-1], "rain"] = 9000
    run = ombros.forecast(table, **QUICK | {"season": "Nov-Feb"})
    assert run.seasonal["station"].tolist() == ["S00"]
    assert "December missing or left out, and not reported by" in run.stations["reason"][1]


def test_rain_that_has_fallen_counts_and_earns_no_skill():
    table = gauges(4, YEARS)
    run = ombros.forecast(table, **QUICK | {"season": "Oct-Jan"})
    rows, january = run.seasonal.set_index("station"), totals(table, ["01"])
    fallen = totals(table, ["10", "11", "12"]).xs(2015, level=1)
    assert_allclose(rows["fallen"], fallen, rtol=1e-6)
    assert_allclose(rows["needed"], np.maximum(rows["normal"] - fallen, 0), atol=1e-3)
    assert_allclose(rows["mean"] - fallen, january.groupby("station").mean(), rtol=0.15)
    assert (rows["q05"] > fallen).all()
    network = run.season_network.iloc[0]
    assert abs(network["crpss"]) < 0.05
    assert abs(network["rpss"]) < 0.05
    assert network["roc"] < 0.62


@pytest.mark.parametrize(("years", "scored"), [(24, 14), (25, 15)])
def test_a_verdict_needs_fifteen_seasons_after_ten(years, scored):
    rows = ombros.forecast(gauges(1, years), **QUICK).seasonal
    assert rows["n"].item() == scored
    assert (rows["verdict"].item() == "too short") == (scored < 15)
