import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
import xarray as xr
from cf_checker import cf_faults
from made_up import dates, gauges, with_temperature
from numpy.testing import assert_allclose

import ombros
from ombros.readers.reader import load
from ombros.report.traces import section
from ombros.results.issued import Issued
from ombros.targets import Season
from ombros.workflows.areas import areas_of
from ombros.workflows.supplements import check_supplements

PLACES = pd.DataFrame({"station": ["S00", "S01", "S02"], "lat": 0.0, "lon": [10.1, 10.4, 11.2]})
OUTLINES = {
    "Strip": shapely.box(10, -0.1, 11, 0.1),
    "S02": shapely.box(11.7, -0.1, 11.8, 0.1),
    "Far": shapely.box(20, 0, 21, 1),
}
STRIP = [0.25, 0.55, 0.2]  # Its bisectors lie at 10.25 and 10.8.
TABLE = with_temperature(gauges(years=25))


@pytest.fixture(scope="module")
def regions(tmp_path_factory):
    features = [
        {"geometry": shape.__geo_interface__, "properties": {"name": name}}
        for name, shape in OUTLINES.items()
    ]
    path = tmp_path_factory.mktemp("regions") / "basins.geojson"
    path.write_text(json.dumps({"features": features}))
    return path


@pytest.fixture(scope="module")
def run(regions):
    return ombros.forecast(
        TABLE, locations=PLACES, regions=regions, traces=500, method="linear", jobs=1
    )


def test_every_series_and_table_is_averaged(regions):
    model = TABLE[["station", "date"]].assign(lead=1, model=TABLE["rain"] + 5)
    records, settings = load(TABLE, {"locations": PLACES, "regions": regions, "known_ahead": model})
    areas = areas_of(records, settings)
    assert areas.names == ["Far", "S02 (region)", "Strip"]
    for name in ("rain", "temp"):
        assert_allclose(areas.series[name][2], STRIP @ records.series[name].values, atol=0.02)
    ahead, mean = (data.tables[0].at(data.names)[:, 0] for data in (records, areas))
    assert_allclose(mean[2], STRIP @ ahead, atol=0.02)
    far, beside, _ = areas.series["remark"].values
    assert areas.series["rain"][0].isnull().all() and "within 200 km" in far
    assert "no gauge lies inside, and the nearest is 56 km away; 100% of the area" in beside
    assert areas_of(*load(TABLE, {})) is None


def test_a_region_on_a_grid_weighs_the_cells_that_it_overlaps(regions):
    cells = np.broadcast_to(np.array([[10.0, 20, 40], [10, 20, np.nan]]), (24, 2, 3))
    axes = {"time": pd.to_datetime(dates(2)), "lat": [-0.5, 0.5], "lon": [9.75, 10.75, 11.75]}
    grid = xr.Dataset({"precip": (list(axes), cells, {"units": "mm"})}, axes)
    areas = areas_of(*load(grid, {"regions": regions}))
    assert_allclose(areas.series["rain"][1:, -1], [40, 0.25 * 10 + 0.75 * 20])
    assert "50% of the area has no data" in areas.series["remark"].values[1]


def test_regions_far_from_every_gauge_are_refused(regions):
    swapped = PLACES.rename(columns={"lat": "lon", "lon": "lat"})
    for places in (swapped, None):
        with pytest.raises(ombros.RecordError, match="located station within 200 km"):
            areas_of(*load(TABLE, {"locations": places, "regions": regions}))


def test_a_region_is_forecast_as_a_station_and_left_out_of_the_network(run):
    stations = run.stations.set_index("station")
    assert stations["kind"].tolist() == ["gauge"] * 3 + ["region"] * 3
    assert stations.loc["Far", "status"] == "closed"
    assert "within 200 km" in stations.loc["Far", "reason"]
    assert set(run.rows("network", season="all")["stations"]) == {3}
    assert_allclose(run.rows("region_weights", region="Strip")["weight"], STRIP, atol=1e-3)
    normal = run.rows("forecast", lead=1).set_index("station")["normal"]
    assert normal["Strip"] == pytest.approx(STRIP @ normal[PLACES["station"]], abs=0.02)
    assert "Strip" in set(run.drought["station"]) & set(run.scores["station"])


def test_traces_agree_with_the_forecast_and_the_record(run):
    traces = run.traces
    assert list(traces) == ["member", "station", "target", "value", "total", "unit"]
    deciles = (
        traces.groupby(["station", "target"])["value"].quantile(np.arange(1, 10) / 10).unstack()
    )
    forecast = run.forecast.set_index(["station", "target"]).loc[deciles.index]
    assert len(forecast) == len(run.forecast)
    assert_allclose(deciles, forecast[[f"q{n}0" for n in range(1, 10)]], rtol=0.01)

    drawn = traces.query("target == '2005-01'").pivot(
        index="member", columns="station", values="value"
    )
    past = TABLE.pivot(index="date", columns="station", values="rain")
    past = past.groupby(past.index.str[5:]).rank().filter(regex="-(12|01|02)", axis=0)
    assert_allclose(drawn[past.columns].corr("spearman"), past.corr("spearman"), atol=0.1)
    assert drawn["S02"].corr(drawn["S02 (region)"], "spearman") > 0.95

    sums = traces.groupby(["station", "member"])["value"].sum()
    assert_allclose(traces.groupby(["station", "member"])["total"].last(), sums, rtol=1e-5)
    assert "trace_moves" not in run.table_names


@pytest.mark.parametrize(("variable", "season"), [("rain", "Mar-Jun"), ("temp", "Nov-Feb")])
def test_the_first_seasons_total_is_matched_with_its_observed_months(variable, season):
    options = {"variable": variable, "method": "linear", "leads": 1, "jobs": 1}
    run = ombros.forecast(TABLE, traces=400, season=f"{season},Jul-Aug", **options)
    outlook = run.seasonal[run.seasonal["start"] == run.seasonal["start"].min()]
    start, end = outlook.iloc[0][["start", "end"]]
    traces = run.traces[run.traces["target"].between(start, end)]
    observed = TABLE[TABLE["date"] >= start].groupby("station")[variable].sum()
    totals = traces.groupby(["member", "station"])["value"].sum().unstack()
    totals = totals.add(observed.reindex(totals.columns, fill_value=0))
    totals /= 1 if variable == "rain" else 4
    levels = np.arange(1, 10) / 10
    deciles = outlook[[f"q{n}0" for n in range(1, 10)]]
    assert_allclose(totals.quantile(levels).T, deciles, rtol=0.005, atol=0.01)

    monthly = run.dataset["quantiles"].isel(method=0, origin=-1).sel(level=levels, method="nearest")
    moves = run.trace_moves.set_index(["station", "target"])
    for (station, target), values in traces.groupby(["station", "target"])["value"]:
        forecast = monthly.sel(station=station, lead=int(target[5:])).values
        share = abs(values.quantile(levels) - forecast).mean() / (forecast[-1] - forecast[0])
        assert moves.loc[(station, target), "share_of_range"] == pytest.approx(share, abs=0.02)
        assert moves.loc[(station, target), "mean_after"] == pytest.approx(values.mean(), 1e-4)
    (sentence,) = section(Issued(run)).text
    shares = moves["share_of_range"]
    assert f"{shares.mean():.0%} of its 80% range on average, and by {shares.max():.0%}" in sentence


def test_traces_and_regions_reach_the_files(run, tmp_path):
    run.save(tmp_path)
    assert ombros.Run.open(tmp_path).traces.equals(run.traces)
    table, array = pd.read_csv(tmp_path / "traces.csv"), xr.load_dataset(tmp_path / "traces.nc")
    assert array["value"].dims == ("member", "station", "time")
    assert cf_faults(tmp_path / "traces.nc") == []
    chosen = table.query("member == 7 and station == 'Strip'")
    assert_allclose(array["value"].sel(member=7, station="Strip"), chosen["value"], rtol=1e-6)
    *_, strip = json.loads((tmp_path / "stations.geojson").read_bytes())["features"]
    assert shapely.geometry.shape(strip["geometry"]).equals(OUTLINES["Strip"])


def test_traces_of_a_level_go_below_zero_and_have_no_total():
    options = {"variable": "temp", "method": "linear", "only": "S00", "start": 1995, "jobs": 1}
    run = ombros.forecast(TABLE, traces=200, **options)
    assert "total" not in run.traces and run.rows("traces", target="2005-01")["value"].max() < 0


def test_too_many_traces_are_refused_before_the_work(monkeypatch):
    monkeypatch.setattr("ombros.workflows.supplements.MOST_TRACE_VALUES", 899)
    with pytest.raises(ombros.SettingsError, match="900 values, past the limit"):
        ombros.forecast(TABLE, traces=100, jobs=1)


def test_records_of_seasons_have_regions_but_no_traces(regions):
    records, settings = load(TABLE, {"locations": PLACES, "regions": regions, "traces": 10})
    may = records.series["time"].dt.month == 5
    seasons = replace(records, series=records.series.where(may), season=Season.parse("Feb-May"))
    areas = areas_of(seasons, settings)
    assert str(areas.season) == "Feb-May"
    assert_allclose(areas.series["rain"][2], STRIP @ seasons.series["rain"].values, atol=0.02)
    with pytest.raises(ombros.SettingsError, match="one season a year"):
        check_supplements(seasons, settings)
