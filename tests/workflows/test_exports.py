"""The files for other programs hold every season, with the numbers and advice of the tables."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from cf_checker import cf_faults
from made_up import gauges, index
from numpy.testing import assert_allclose
from scipy.signal import lfilter

import ombros
from ombros.workflows import exports

SEASONS = {"season": ("Feb-Apr", "2010-02"), "season2": ("Jan-Mar", "2010-01")}
NUMBERS = ["mean", "p_zero", "usual_q10", "usual_q90"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Two gauges whose rain an index foretells, and a far one that is often dry."""
    folder, enso = tmp_path_factory.mktemp("exports"), index(30)
    enso["enso"] = lfilter([0.37], [1, -0.93], enso["enso"])  # It persists, as the sea does.
    foretold = gauges(["A", "B"], 30, signal=0.6 * np.roll(enso["enso"], 2))
    dry = gauges(["C"], 30, seed=1)
    dry["rain"] *= np.random.default_rng(0).random(len(dry)) < 0.3
    places = pd.DataFrame({"station": list("ABC"), "lat": [47, 47.2, 48], "lon": [10, 10.3, 11]})
    run = ombros.forecast(
        pd.concat([foretold, dry]).merge(places),
        predictors=enso,
        season="FMA,JFM",
        leads=1,
        method="linear",
        excel=True,
        jobs=1,
    )
    exports.write_all(run, folder)
    assert set(run.seasonal["advice"]) == {"use the odds", "use climatology"}
    return run, folder


@pytest.mark.parametrize("name", SEASONS)
def test_each_gauge_has_every_season(written, name):
    run, folder = written
    features = json.loads((folder / "stations.geojson").read_bytes())["features"]
    properties = pd.DataFrame([feature["properties"] for feature in features])
    table = run.rows("seasonal", start=SEASONS[name][1])
    assert set(properties[f"target_{name}"]) == set(table["start"] + "/" + table["end"])
    assert_allclose(properties[[f"{n}_{name}" for n in NUMBERS]], table[NUMBERS], rtol=1e-5)
    for word in ("advice", "advice_reason", "lean"):
        assert properties[f"{word}_{name}"].tolist() == table[word].tolist()
    assert properties["advice_1"].tolist() == run.forecast["advice"].tolist()


@pytest.mark.parametrize(("name", "prefix"), [("season", ""), ("season2", "season2_")])
def test_the_maps_have_every_season_and_pass_through_the_gauges(written, name, prefix):
    run, folder = written
    maps, (season, start) = xr.load_dataset(folder / "forecast.nc"), SEASONS[name]
    assert (maps.attrs[name], str(maps[f"{prefix}time"].values[0])[:7]) == (season, start)
    meanings = maps[f"{prefix}advice"].attrs["flag_meanings"].split()
    for row in run.rows("seasonal", start=start).to_dict("records"):
        cell = maps.sel(lat=row["lat"], lon=row["lon"], method="nearest")
        assert cell[f"{prefix}mean"].item() == pytest.approx(row["mean"], rel=0.02)
        assert cell[f"{prefix}p_zero"].item() == pytest.approx(row["p_zero"], abs=0.01)
        assert meanings[int(cell[f"{prefix}advice"].item())] == row["advice"].replace(" ", "_")


def test_the_maps_follow_cf(written):
    assert cf_faults(written[1] / "forecast.nc") == []


def test_the_workbook_leads_with_every_season(written):
    run, folder = written
    sheet = pd.read_excel(folder / "forecast.xlsx", engine="openpyxl")
    words = ["station", "start", "advice"]
    assert sheet[words].to_numpy().tolist() == run.seasonal[words].to_numpy().tolist()
    assert_allclose(sheet[NUMBERS], run.seasonal[NUMBERS], rtol=1e-5)
