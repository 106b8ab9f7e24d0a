import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from made_up import values

import ombros
from ombros import RecordError
from ombros.readers import merge
from ombros.records.dataset import listed
from ombros.records.geography import is_grid


def grid(rain=2.0, units="mm", time=(0, 31), since="days since 2000-01-01", name="pr", **attrs):
    data = np.broadcast_to(np.reshape(rain, (-1, 1, 1)), (len(time), 2, 2)).copy()
    data[:, 1, 1] = np.nan
    coords = {
        "time": ("time", list(time), {"units": since} | attrs),
        "lat": [10.0, 0],
        "lon": [359.0, 1],
    }
    return xr.Dataset({name: (("time", "lat", "lon"), data, {"units": units})}, coords)


@pytest.fixture
def stored(tmp_path):
    def through_a_file(data, encoding=None, **options):
        data.to_netcdf(tmp_path / "a.nc", encoding=encoding)
        return ombros.read(tmp_path / "a.nc", **options)

    return through_a_file


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (grid(), [2, 2]),
        (grid(units="mm/day"), [62, 58]),
        (grid(1 / 86400, "kg m-2 s-1"), [31, 29]),
        (grid(units="mm d-1", calendar="noleap"), [62, 56]),
        (grid(units="mm/day", calendar="360_day"), [60, 60]),
        (
            grid(units="mm/day", time=(0.5, 1.5), since="months since 2000-01-01", calendar="360"),
            [62, 58],
        ),
        (grid(0.002, "m", name="tp"), [62, 58]),
        (
            grid(time=(31, 60), bounds="edges").assign(
                edges=(("time", "side"), [[0, 31], [31, 60]])
            ),
            [2, 2],
        ),
        (grid(units="mm/day", time=range(70)), [62, 58]),
    ],
)
def test_rates_become_totals_in_the_files_calendar(stored, data, expected):
    records = stored(data)
    assert values(records) == dict(zip(["2000-01", "2000-02"], expected, strict=True))
    assert records["station"].values.tolist() == ["0N_1W", "10N_1E", "10N_1W"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (grid(units="m"), "--units m/day"),
        (grid(climatology="edges"), "climatology"),
        (grid(time=(0, 0.3, 0.5, 0.55)), "irregular times"),
        (grid(time=(0, 91)), "seasons or years"),
        (grid(name="wind"), "--rain-column"),
        (grid(units="K"), "not a unit"),
        (grid().expand_dims(level=2), "dimensions"),
        (grid(2.0, "kg m-2 s-1"), "world record"),
    ],
)
def test_doubtful_files_are_refused(stored, data, message):
    with pytest.raises(RecordError, match=message):
        stored(data)


def test_the_valid_range_is_in_packed_units(stored):
    data = grid([5.0, 20.0])
    data["pr"].attrs["valid_range"] = np.int16([0, 100])
    assert values(
        stored(data, {"pr": {"dtype": "int16", "scale_factor": 0.1, "_FillValue": -1}})
    ) == {"2000-01": 5}


def test_a_truncated_classic_file_is_not_read_as_zeros(read):
    whole = bytes(grid(time=range(900)).to_netcdf(engine="scipy"))
    with pytest.raises(RecordError, match="truncated"):
        read(whole[:-100], "a.nc")


def test_locations_pick_cells_and_never_the_nearest_edge(stored):
    records = stored(
        grid(), locations=pd.DataFrame({"station": ["dam"], "lat": [9], "lon": [-1.2]})
    )
    assert (records["station"].item(), values(records)["2000-01"]) == ("dam", 2)
    with pytest.raises(RecordError, match="outside the grid"):
        stored(grid(), locations=pd.DataFrame({"station": ["dam"], "lat": [30], "lon": [-1]}))


def test_cf_stations(stored):
    data = xr.Dataset(
        {
            "precipitation": (("time", "site"), [[1.0, 2], [3, 4]]),
            "tas": (("time", "site"), np.full((2, 2), 283.15), {"units": "K"}),
        },
        {
            "time": pd.to_datetime(["2000-01-16", "2000-02-15"]),
            "label": ("site", ["b", "a"], {"cf_role": "timeseries_id"}),
            "start_date": ("site", pd.to_datetime(["1950-01-01", "1961-07-01"])),
            "lat": ("site", [5, 6]),
            "lon": ("site", [7, 8]),
        },
    )
    records = stored(data)
    assert (values(records), records["lat"].values.tolist()) == (
        {"2000-01": 2, "2000-02": 4},
        [6, 5],
    )
    assert values(records, variable="temp")["2000-01"] == 10


def test_slabs_and_yearly_files_give_the_same_records(stored, monkeypatch, tmp_path):
    data = grid(np.arange(24.0), time=range(24), since="months since 2000-01-01")
    whole = stored(data)
    monkeypatch.setattr(merge, "WINDOW_VALUES", 10)
    assert stored(data).equals(whole)
    for year in (0, 1):
        data.isel(time=slice(12 * year, 12 * year + 12)).to_netcdf(tmp_path / f"{year}.nc")
    assert ombros.read([tmp_path / "1.nc", tmp_path / "0.nc"]).equals(whole)


def test_the_variable_that_was_chosen_is_the_one_read(stored):
    both = grid(2.0, name="pr").assign(precip=grid(5.0)["pr"])
    with pytest.raises(RecordError, match="--rain-column from: pr, precip"):
        stored(both)
    for name, amount in (("pr", 2), ("precip", 5)):
        assert values(stored(both, rain_column=name))["2000-01"] == amount


def test_a_description_can_name_the_rain_or_rule_it_out(stored):
    data = grid(name="pre")
    data["pre"].attrs["long_name"] = "precipitation"
    assert values(stored(data.assign(precip_error=grid(5.0)["pr"])))["2000-01"] == 2
    data = grid()
    data["pr"].attrs["long_name"] = "Precipitation anomaly"
    with pytest.raises(RecordError, match="which variable"):
        stored(data)


def test_axes_are_known_by_any_cf_spelling_of_their_units(stored):
    data = grid(time=(0.5, 1.5), since="months since 2000").rename(lat="Y", lon="X")
    data["Y"].attrs["units"], data["X"].attrs["units"] = "degree_north", "degreesE"
    records = stored(data)
    assert records["station"].values.tolist() == ["0N_1W", "10N_1E", "10N_1W"]
    assert values(records) == {"2000-01": 2, "2000-02": 2}


def test_a_runs_results_are_no_records():
    with pytest.raises(RecordError, match="ombros report"):
        ombros.read(Path(__file__).parents[1] / "stored" / "format-1" / "results.nc")


def described(data, **attrs):
    next(iter(data.data_vars.values())).attrs.update(attrs)
    return data


def bounded(edges, rain=2.0, units="mm"):
    pairs = np.column_stack([edges[:-1], edges[1:]])
    return grid(rain, units, pairs[:, 1], bounds="edges").assign(edges=(("time", "side"), pairs))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (described(grid(0.06, "m", name="tp"), cell_methods="area: mean time: sum"), [60, 60]),
        (described(grid(units="mm/day"), cell_methods="time: sum"), [2, 2]),
        (described(grid(), cell_methods="time: sum within days time: mean over days"), [62, 58]),
        (described(grid(units="mm/day"), cell_methods="time: mean area: maximum"), [62, 58]),
        (bounded([0, 10, 20, 31, 41, 51, 60]), [6, 6]),
        (bounded([0, 10, 20, 31, 41, 51, 60], units="mm/day"), [62, 58]),
        (bounded(np.arange(241) / 4), [248, 232]),
        (bounded(np.arange(61) + 0.375), [62, 58]),
        (bounded([0, 31, 60, 72]), [2, 2]),
        (grid(time=(0, 10, 20, 31, 41, 51)), [6, 6]),
        (grid(1 / 3600, "kg m-2 s-1", np.arange(480) / 8), [744, 696]),
        (grid(0.001, "m", np.arange(1, 1441), "hours since 2000-01-01", "tp"), [744, 696]),
    ],
)
def test_cell_methods_and_bounds_say_what_a_value_is(stored, data, expected):
    expected = pytest.approx(dict(zip(["2000-01", "2000-02"], expected, strict=True)))
    assert values(stored(data)) == expected
    assert values(ombros.read(xr.decode_cf(data))) == expected


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (described(grid(), cell_methods="time: maximum"), "is a maximum over time"),
        (described(grid(), cell_methods="time: mean"), "not a total.*--units mm/day"),
        (described(grid(), long_name="Air temperature"), "which variable"),
        (grid(1e-4, "m", np.arange(60) + 0.5, name="tp"), "holds one hour"),
        (described(grid(1e-4, "m", range(60), name="tp"), GRIB_stepType="accum"), "holds one hour"),
        (grid(1e-4, "m", np.arange(240) / 4, name="tp"), "holds one hour"),
        (bounded([0, 1], units="mm/day"), "lack days"),
        (grid(time=[9], units="mm/day"), "lack days"),
        (grid(since="days since 2190-01-01"), "in the future"),
    ],
)
def test_what_is_not_a_months_rain_is_refused(stored, data, message):
    with pytest.raises(RecordError, match=message):
        stored(data)


def test_units_settle_a_doubt_and_outrank_a_stated_unit(stored, tmp_path):
    mean = described(grid(), cell_methods="time: mean")
    for data in (mean, grid(), grid(units="")):
        assert values(stored(data, units="mm/day"))["2000-01"] == 62
    records = stored(grid(units="mm/day"), units="in")
    assert values(records)["2000-01"] == 50.8
    assert "is read as in, as asked" in listed(records, "notes")[0]
    table = pd.DataFrame({"station": "A", "date": ["2000-01"], "rain": 1})
    gauge = grid().isel(lat=0, lon=0).expand_dims(station=["B"])
    assert ombros.read([table, gauge], units="cm")["rain"].values[:, 0].tolist() == [10, 2]


def test_units_go_to_what_lacks_them_and_are_never_dropped():
    later = grid(units="", time=(60, 91))
    records = ombros.read([grid(units="mm/day"), later], units="cm")
    assert list(values(records).values()) == [62, 58, 20, 20]
    river = grid().assign(flow=grid(7.0, "")["pr"])
    records = ombros.read(river, variable="flow", units="m3/s")
    assert (records["flow"].attrs["units"], values(records)["2000-01"]) == ("m3/s", 2)
    with pytest.raises(RecordError, match="but --units says cfs"):
        ombros.read(grid(7.0, "m3/s", name="flow"), variable="flow", units="cfs")
    with pytest.raises(RecordError, match="not a unit"):
        ombros.read(grid(), units="K")


@pytest.mark.parametrize(
    ("data", "options", "amount"),
    [
        (grid(name="q", units="m3/s"), {"variable": "flow"}, 2),
        (grid(name="data"), {}, 2),
        (described(grid(units="kg m-2"), cell_methods="time: mean"), {}, 2),
        (grid(0.002, "m"), {}, 2),
    ],
)
def test_the_option_that_a_message_suggests_works(stored, data, options, amount):
    with pytest.raises(RecordError) as refusal:
        stored(data, **options)
    suggested = re.search(r'(?:as in|Say which:) --(\S+) ("[^"]+"|[^\s.]+)', str(refusal.value))
    value = suggested[2].strip('"').replace("NAME", next(iter(data.data_vars)))
    records = stored(data, **options, **{suggested[1].replace("-", "_"): value})
    assert values(records, variable=options.get("variable", "rain"))["2000-01"] == amount


@pytest.mark.parametrize("has_bounds", [False, True])
def test_a_file_for_each_day_makes_a_month(tmp_path, has_bounds):
    for day in range(31, 60):
        data = bounded([day, day + 1]) if has_bounds else grid(time=[day]).isel(time=0)
        data.to_netcdf(tmp_path / f"{day}.nc")
    assert values(ombros.read(tmp_path)) == {"2000-02": 58}


def test_windows_of_days_give_the_same_records(monkeypatch):
    rain = np.random.default_rng(0).gamma(0.5, 9, 18)
    data = bounded(np.arange(19) * 7 - 3, rain)
    expected = np.repeat(rain / 7, 7)[3:124]
    expected = np.add.reduceat(expected, [0, 31, 60, 91]).round(4)
    for size in (20, 200, 10**6):
        monkeypatch.setattr(merge, "WINDOW_VALUES", size)
        assert list(values(ombros.read(data, split_totals=True)).values()) == pytest.approx(
            expected
        )


def test_files_that_overlap_must_agree():
    assert values(ombros.read([grid(), grid(time=(31, 60))]))["2000-03"] == 2
    with pytest.raises(RecordError, match="two values of rain for 2000-02"):
        ombros.read([grid(), grid(3.0, time=(31, 60))])


def test_a_copernicus_zip_with_its_two_runs(tmp_path):
    runs = [grid([0.002, np.nan], "m", name="tp"), grid([np.nan, 0.001], "m", name="tp")]
    files = {"a.nc": xr.concat(runs, pd.Index([1, 5], name="expver")), "c.nc": grid(name="sp")}
    files["b.nc"] = grid(283.15, "K", name="t2m").fillna(280)
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        for name, data in files.items():
            data.to_netcdf(tmp_path / name)
            archive.write(tmp_path / name, name)
    records = ombros.read(tmp_path / "download.zip")
    assert (values(records), records.sizes["station"]) == ({"2000-01": 62, "2000-02": 29}, 3)
    assert values(records, variable="temp")["2000-01"] == 10
    assert "Skipped" in listed(records, "notes")[0]
    with pytest.raises(RecordError, match="from: t2m"):
        ombros.read(tmp_path / "b.nc")


def test_the_rain_may_be_in_a_group(tmp_path):
    path = tmp_path / "a.HDF5"
    grid(0.5, "mm/hr", [0]).transpose("time", "lon", "lat").to_netcdf(path, group="Grid")
    records = ombros.read(path)
    assert values(records) == {"2000-01": 372}
    assert listed(records, "sources")[0]["taken"] == "group 'Grid', variable 'pr'"
    grid().to_netcdf(path, mode="a", group="Other")
    with pytest.raises(RecordError, match="--rain-column Grid/pr"):
        ombros.read(path)
    assert values(ombros.read(path, rain_column="Other/pr"))["2000-01"] == 2


@pytest.mark.parametrize("turn", [0, 0.2])
def test_two_dimensional_coordinates(stored, turn):
    y, x = np.mgrid[:2, :3]
    data = xr.Dataset(
        {"rainfall": (("time", "y", "x"), [10 * y + x] * 2)},
        {
            "time": pd.to_datetime(["2000-01", "2000-02"]),
            "lat": (("y", "x"), 50 + y + turn * x),
            "lon": (("x", "y"), x.T - turn * y.T),
        },
    )
    records = stored(data)
    assert (records.sizes["station"], is_grid(records)) == (6, turn == 0)
    dam = pd.DataFrame({"station": ["dam"], "lat": [51.2], "lon": [1.9]})
    assert values(stored(data, locations=dam))["2000-01"] == 12
    with pytest.raises(RecordError, match="outside the grid"):
        stored(data, locations=dam.assign(lat=53))


def test_a_grids_other_variables_are_read_when_asked_for(stored):
    data = grid().assign(wind=grid(7.0, "m/s")["pr"])
    assert "--inputs names them: wind" in listed(stored(data), "notes")[0]
    assert values(stored(data, inputs="wind"), variable="wind")["2000-01"] == 7


def test_an_option_that_names_no_variable_stops_the_run(stored):
    data = grid(name="flow", units="m3/s").assign(wet=grid(3.0)["pr"])
    for mistyped in ({"columns": "value=flwo"}, {"rain_column": "wte"}, {"columns": "rain=wte"}):
        with pytest.raises(RecordError, match=r"--.*(flwo|wte): .*It has: flow, wet"):
            stored(data, variable="flow", **mistyped)
    records = stored(data, variable="flow", columns="value=flow,rain=wet")
    assert (records["flow"].max(), records["rain"].max()) == (2, 3)


def test_one_file_of_several_may_hold_the_variable_that_an_option_names(tmp_path):
    grid(name="flow", units="m3/s").to_netcdf(tmp_path / "flow.nc")
    grid(3.0, name="wet").to_netcdf(tmp_path / "wet.nc")
    records = ombros.read(tmp_path, variable="flow", rain_column="wet")
    assert (records["flow"].max(), records["rain"].max()) == (2, 3)
