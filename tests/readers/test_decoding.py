"""What the one decoder does alike for rainfall, fields and models."""

import cftime
import netCDF4
import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import gauges, places, values
from made_up_grids import LAT, LON, copernicus, saved, sst
from numpy.testing import assert_allclose, assert_array_equal

import ombros
from ombros import RecordError
from ombros.readers.netcdf import classic, dates
from ombros.records import inputs

RAIN = gauges(1, 4, start=1981)
ROLES = ["source", "predictors", "known_ahead"]
CLASSIC = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]


def read(role, path):
    if role == "source":
        return ombros.read(path)
    return ombros.read(RAIN, locations=places(RAIN), **{role: path})


def held(role, path):
    """The numbers that were read."""
    records = read(role, path)
    if role == "source":
        return records["rain"].values
    return [*inputs.fields_of(records), *inputs.models_of(records)][0].values


def example(role):
    if role == "known_ahead":
        return copernicus(["1982-01-01", "1983-01-01"]).copy() * 86_400_000
    return sst("1981-01", 24, LAT, LON).rename("pr").assign_attrs(units="mm")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(["standard", "proleptic_gregorian", "noleap", "all_leap", "360_day", "julian"]),
    st.lists(st.integers(0, 200 * 365 * 24), min_size=1, max_size=9),
)
def test_dates_agree_with_cftime(calendar, hours):
    units = "hours since 1850-01-01 00:30"
    expected = cftime.num2date(hours, units, calendar)
    for time in (
        xr.DataArray(hours, attrs={"units": units, "calendar": calendar}),
        xr.DataArray(expected),
    ):
        found = dates.parts(dates.instants(time, ""), dates.calendar_of(time))
        assert list(zip(*found, strict=True)) == [
            (d.year * 12 + d.month - 1, d.day, d.hour * 60 + d.minute) for d in expected
        ]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(CLASSIC),
    st.lists(
        st.tuples(st.sampled_from(["i1", "i2", "f4", "f8"]), st.booleans()), min_size=1, max_size=4
    ),
)
def test_the_declared_length_ends_with_the_last_value(tmp_path_factory, format, variables):
    path = tmp_path_factory.mktemp("classic") / "a.nc"
    with netCDF4.Dataset(path, "w", format=format) as file:
        file.createDimension("time", None)
        file.createDimension("x", 3)
        file.title = "odd length"
        for number, (dtype, in_records) in enumerate(variables):
            variable = file.createVariable(
                f"v{number}", dtype, ("time", "x") if in_records else "x"
            )
            variable.codes = np.int16([1, 2, 3])
            shape = (5, 3) if in_records else (3,)
            variable[:] = np.frombuffer(b"U" * 120, dtype)[: np.prod(shape)].reshape(shape)
    with path.open("rb") as stream:
        assert classic.declared_length(stream) == path.read_bytes().rindex(b"U") + 1


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("format", CLASSIC)
@pytest.mark.parametrize("in_records", [False, True])
def test_a_classic_file_without_its_last_byte_is_refused(role, format, in_records, tmp_path):
    array, path = example(role), tmp_path / "a.nc"
    unlimited = array.dims[:1] if in_records else ()
    array.to_netcdf(path, format=format, engine="netcdf4", unlimited_dims=unlimited)
    assert_array_equal(held(role, path), held(role, array))
    for length in (path.stat().st_size - 1, 30):
        path.write_bytes(path.read_bytes()[:length])
        with pytest.raises(RecordError, match="truncated"):
            read(role, path)


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize(
    ("attrs", "encoding"),
    [
        ({"valid_range": [0.0, 100.0]}, {}),
        ({"valid_max": np.float32(100)}, {}),
        (
            {"valid_range": np.int16([0, 10_000])},
            {"dtype": "int16", "scale_factor": 0.01, "_FillValue": -1},
        ),
    ],
)
def test_values_outside_the_valid_range_are_gaps(role, attrs, encoding, tmp_path):
    array = example(role)
    array[..., 1, 1] = 300
    expected = held(role, array.where(array < 300))
    array.attrs, array.encoding = array.attrs | attrs, encoding
    assert_allclose(held(role, saved(array, tmp_path / "a.nc")), expected, rtol=1e-6)


@pytest.mark.parametrize("role", ROLES)
def test_a_group_uses_the_axes_above_it(role, tmp_path):
    data, path = example(role).to_dataset(), tmp_path / "a.nc"
    data.coords.to_dataset().to_netcdf(path)
    data.drop_vars(data.coords).to_netcdf(path, mode="a", group="run/monthly")
    assert_array_equal(held(role, path), held(role, data))


@pytest.mark.parametrize("role", ROLES[:2])
def test_copernicus_wrote_dates_as_whole_numbers(role, tmp_path):
    array = example(role)
    numbered = array.assign_coords(time=array["time"].dt.strftime("%Y%m%d").astype(int))
    path = saved(numbered.rename(time="date"), tmp_path / "a.nc")
    assert_array_equal(held(role, path), held(role, array))


def test_a_reanalysis_is_dated_by_more_than_its_start():
    """As cfgrib gives ERA5's monthly rain: each month's forecast starts on the evening before."""
    array = example("source")
    eves = array["time"].values - np.timedelta64(6, "h")
    array = array.assign_coords(
        time=("time", eves, {"standard_name": "forecast_reference_time"}),
        step=np.timedelta64(12, "h"),
        valid_time=("time", eves + np.timedelta64(12, "h")),
    )
    assert values(ombros.read(array)) == values(ombros.read(example("source")))


def test_a_declared_cube_of_targets_is_not_loaded(tmp_path):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        for name in ("S", "L"):
            file.createDimension(name, 100_000)
        for name in ("target", "pr"):
            file.createVariable(name, "f8", ("S", "L"), zlib=True)
        file["target"].units = "days since 1990-01-01"
    with pytest.raises(RecordError, match="steps in time is past the limit"):
        read("known_ahead", tmp_path / "a.nc")


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize(
    ("sizes", "chunks", "what"),
    [
        ({"time": 200_000_000}, None, "values of 'time'"),
        ({"side": 10**9}, None, "values of 'side'"),
        ({"lat": 20_000, "lon": 20_000}, None, "points in a map"),
        ({"time": 10**6, "lat": 1000, "lon": 1000}, None, "values of 'pr'"),
        ({"time": None, "lat": 1000, "lon": 1000}, (900, 1000, 1000), "bytes in a chunk of 'pr'"),
    ],
)
def test_declared_sizes_are_checked_before_anything_is_loaded(role, sizes, chunks, what, tmp_path):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        for name, size in ({"time": 2, "lat": 2, "lon": 2, "side": 2} | sizes).items():
            file.createDimension(name, size)
        for name in ("time", "lat", "lon"):
            file.createVariable(name, "f8", name, zlib=True)
        file["time"].setncatts({"units": "days since 1990-01-01", "bounds": "edges"})
        file.createVariable("edges", "f8", ("time", "side"), zlib=True)
        file.createVariable("pr", "f4", ("time", "lat", "lon"), zlib=True, chunksizes=chunks)
    with pytest.raises(RecordError, match=f"{what} is past the limit"):
        read(role, tmp_path / "a.nc")
