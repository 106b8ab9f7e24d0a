"""Observed fields in --predictors."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from made_up import gauges
from made_up_grids import cpt_grid, cpt_stations, iri_model, iri_seasons, saved, sst, written
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal

import ombros
from ombros import RecordError, SettingsError, months
from ombros.readers.grids import averaging
from ombros.records import inputs, wording

RAIN = gauges(1, 4, start=1981)


def field(predictors, **options):
    (found,) = inputs.fields_of(ombros.read(RAIN, predictors=predictors, **options))
    return found


def test_a_field_is_cut_to_the_records_and_the_year_before(tmp_path):
    whole = sst()
    whole[:, 0, 0] = np.nan
    found = field(saved(whole, tmp_path / "ocean.nc"))
    assert (found.name, found.units, found.delay) == ("ocean", "degC", 0)
    assert months.labels(found.months[[0, -1]]).tolist() == ["1980-01", "1984-12"]
    assert (len(found.lat), set(found.lon)) == (11, {0, -180, -160, -4})
    assert_allclose(found.values, np.arange(12, 72)[:, None] + found.lat / 100, rtol=1e-6)


def test_slicing_the_records_hides_later_months():
    records = ombros.read(RAIN, predictors=sst()).sel(time=slice("1982-03"))
    (found,) = inputs.fields_of(records)
    assert (months.label(found.months[-1]), len(found.values)) == ("1982-03", 27)


@pytest.mark.parametrize(
    "layout",
    [
        lambda array: array.transpose("lon", "time", "lat"),
        lambda array: array.isel(lat=slice(None, None, -1), time=slice(None, None, -1)),
        lambda array: array.assign_coords(lon=[0.0, -180, -160, -4]),
        lambda array: array.expand_dims(zlev=[0.0]),
        lambda array: array.convert_calendar("noleap"),
        lambda array: array.assign_coords(time=array["time"] + np.timedelta64(27, "D")),
        lambda array: xr.Dataset({"sst": array, "err": array * 0, "anom": array - 1}),
        lambda array: array.stack(cell=["lat", "lon"]).reset_index("cell"),
    ],
)
def test_the_layout_does_not_matter(layout, tmp_path, monkeypatch):
    plain = field(sst())
    monkeypatch.setattr(averaging, "PIECE_VALUES", 100)
    for given in (layout(sst()), saved(layout(sst()), tmp_path / "sst.nc")):
        found = field(given)
        for part in ("lat", "lon", "months", "values"):
            assert_array_equal(getattr(found, part), getattr(plain, part))


def test_a_file_for_each_year_is_one_field(tmp_path):
    paths = [saved(sst(f"{y}-01", 12), tmp_path / "ersst" / f"{y}.nc") for y in range(1979, 1986)]
    written("Downloaded on Monday.", tmp_path / "ersst" / "README")
    for given, name in ((tmp_path / "ersst", "ersst"), (paths[::-1], "sst")):
        assert field(given).name == name
        assert_array_equal(field(given).values, field(sst()).values)
    saved(sst("1980-06", 1) + 1, tmp_path / "ersst" / "revised.nc")
    with pytest.raises(RecordError, match="different values for 1980-06"):
        field(tmp_path / "ersst")


def test_two_products_on_one_grid_stay_apart():
    records = ombros.read(RAIN, predictors=[sst(), sst() + 1])
    assert [found.name for found in inputs.fields_of(records)] == ["sst", "sst 2"]


def test_days_are_averaged_across_files_and_an_unfinished_month_is_left_out(tmp_path):
    days = pd.date_range("1984-10-01", "1984-12-09")
    daily = sst(count=len(days)).assign_coords(time=days) * 0 + days.day.to_numpy()[:, None, None]
    saved(daily[:40], tmp_path / "oisst" / "a.nc")
    saved(daily[40:], tmp_path / "oisst" / "b.nc")
    found = field(tmp_path / "oisst")
    assert (found.values[:, 0].tolist(), found.delay) == ([16, 15.5], 1)


def test_a_fine_grid_is_averaged_into_blocks():
    fine = sst("1984-11", 2, lat=np.arange(-59.5, 60), lon=np.arange(0.5, 360))
    fine[:, 0, 0] = -999  # Undeclared, and left out of its block's mean.
    found = field(fine)
    assert (len(found.lat), set(np.diff(np.unique(found.lat)))) == (30 * 90, {4})
    assert_allclose(found.values[1], 71 + found.lat / 100, atol=2e-3)


def test_the_domain_runs_east_across_any_meridian():
    assert set(field(sst(), domain="-1,5,170,-150").lon) == {-180, -160}
    assert set(field(sst(), domain="-1,5,-10,10").lon) == {-4, 0}
    assert set(field(sst(), domain="-1,5,0,360").lat) == {0, 4}
    with pytest.raises(RecordError, match=r"holds no point .* 4S to 4N"):
        field(sst(), domain="30,40,0,360")
    with pytest.raises(SettingsError, match="none is given"):
        ombros.read(RAIN, domain="-1,5,0,360")


def test_a_late_field_is_as_late_in_the_hindcasts(tmp_path):
    path = saved(sst(count=70), tmp_path / "ocean.nc")
    assert field(path).delay == 2
    assert [field(path, delay=f"{name}=0").delay for name in ("ocean", "sst")] == [0, 0]
    assert wording.predictor_lines(ombros.read(RAIN, predictors=path)) == [
        "Predictor 'ocean' (a field, 4S to 4N, 180W to 0E): 1980-01 to 1984-10, delay 2, so that "
        "hindcasts see it as late as this forecast does"
    ]


@pytest.mark.parametrize(("first", "length", "last"), [(7, 1, "07"), (6, 3, "08"), (12, 3, "02")])
def test_the_iris_steps_lie_under_their_last_month(first, length, last, tmp_path):
    found = field(saved(iri_seasons([1981, 1982], first, length), tmp_path / "iri.nc"))
    assert {label[5:] for label in months.labels(found.months)} == {last}


def test_the_iris_seasons_keep_their_width_when_xarray_saves_them(tmp_path):
    seasons = iri_seasons([1981, 1982]).to_dataset()
    seasons["T"].attrs["calendar"] = "360_day"
    found = field(saved(xr.decode_cf(seasons).drop_encoding(), tmp_path / "iri.nc"))
    assert months.labels(found.months).tolist() == ["1981-12", "1982-12"]


def test_quarterly_steps_are_not_seen_before_the_quarter_is_over():
    found = field(sst().resample(time="QS").mean())
    assert (found.values[:, 4] == found.months - 1979 * 12 - 1).all()


def test_bounds_say_what_a_stamp_means(tmp_path):
    data = sst().to_dataset()
    edges = np.stack([data["time"], months.to_dates(months.from_dates(data["time"]) + 1)], axis=1)
    data = data.assign_coords(time=edges[:, 1]).assign(time_bnds=(("time", "side"), edges))
    data["time"].attrs["bounds"], data["time"].encoding["units"] = (
        "time_bnds",
        "days since 1900-1-1",
    )
    assert_array_equal(field(saved(data, tmp_path / "sst.nc")).values, field(sst()).values)


def test_cpt_grids_and_indices(tmp_path):
    text = cpt_grid([("cpt:T=1983-11", 20), ("cpt:T=1984-11", 30)], "sst", "C")
    found = field(written(text, tmp_path / "sst.tsv"))
    assert list(zip(found.lat, found.lon, found.values[1], strict=True)) == [
        (40, 10, 32),
        (41, 10, 30),
        (41, 11, 31),
    ]
    text = cpt_stations([("1984-09/11", 0.1, -77.77)], "cpt:col=index", places=False)
    records = ombros.read(RAIN, predictors=written(text, tmp_path / "indices.tsv"))
    values, delay = inputs.indices_of(records)["NEW TOWN"]
    assert (values[-2], delay) == (0.1, 1)


def test_a_series_at_one_point_is_an_index(tmp_path):
    for given in (sst()[:, 1, 1], saved(sst()[:, 1].mean("lon"), tmp_path / "sst.nc")):
        values, _ = inputs.indices_of(ombros.read(RAIN, predictors=given))["sst"]
        assert values.tolist() == list(range(24, 72))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (iri_model([1981, 1982]), "Give it to --known-ahead"),
        (sst().expand_dims(level=[500, 850]), "2 values of 'level'"),
        (sst() * np.nan, "holds no values"),
        (sst().isel(time=0, drop=True), "no variable with a time axis"),
    ],
)
def test_what_is_no_field_is_refused(given, message, tmp_path):
    with pytest.raises(RecordError, match=message):
        field(saved(given, tmp_path / "wrong.nc"))


def test_a_truncated_file_is_refused(tmp_path):
    path = saved(sst(), tmp_path / "sst.nc")
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(RecordError, match="truncated"):
        field(path)
    with pytest.raises(RecordError, match="truncated"):
        field(written(cpt_grid([("cpt:T=1983-11", 20)])[:-8], tmp_path / "sst.tsv"))


def red_noise(seed):
    """Forty years that persist from month to month, as sea temperature does."""
    base = sst("1945-01", 480, lat=np.arange(6.0), lon=np.arange(6.0))
    shocks = np.random.default_rng(seed).normal(size=base.shape)
    return base.copy(data=signal.lfilter([1], [1, -0.9], shocks, axis=0).round(2))


@pytest.mark.parametrize(("width", "delay"), [(1, 0), (3, 1), (5, 2), (13, 6)])
def test_a_running_mean_is_known_by_its_values(width, delay):
    smoothed = red_noise(width).rolling(time=width, center=True).mean()
    assert field(smoothed, end="1983-12").delay == delay


def test_an_ensemble_of_observations_is_averaged():
    members = xr.concat([sst() - 1, sst() + 1], "realization")
    assert_allclose(field(members).values, field(sst()).values, rtol=1e-6)


def test_a_month_that_its_bounds_leave_unfinished_is_left_out():
    data = sst(count=72).to_dataset()
    edges = np.stack([data["time"], months.to_dates(months.from_dates(data["time"]) + 1)], axis=1)
    edges[-1, 1] = np.datetime64("1984-12-09")
    data["time"].attrs["bounds"] = "time_bnds"
    assert (
        months.label(field(data.assign(time_bnds=(("time", "side"), edges))).months[-1])
        == "1984-11"
    )
