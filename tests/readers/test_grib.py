"""GRIB, on messages that ecCodes writes as ECMWF does."""

import sys
import zipfile

import eccodes
import numpy as np
import pandas as pd
import pytest
from made_up import gauges, places, values
from made_up_grids import LAT, LON
from numpy.testing import assert_allclose

import ombros
from ombros import RecordError, months
from ombros.errors import RunError
from ombros.records import inputs
from ombros.records.dataset import listed
from ombros.targets import Target

RAIN = gauges(2, 16)
TP, TPRATE, T2M, SST = 228, 172228, 167, 34
GRID = {
    "Ni": len(LON),
    "Nj": len(LAT),
    "latitudeOfFirstGridPointInDegrees": LAT[-1],
    "latitudeOfLastGridPointInDegrees": LAT[0],
    "longitudeOfFirstGridPointInDegrees": LON[0],
    "longitudeOfLastGridPointInDegrees": LON[-1],
    "iDirectionIncrementInDegrees": 1,
    "jDirectionIncrementInDegrees": 1,
}


def message(start, value, edition=1, **keys):
    """A map of one value, or of twelve from the north-west. NaN is left out through a bitmap."""
    start = pd.Timestamp(start)
    handle = eccodes.codes_grib_new_from_samples(f"regular_ll_sfc_grib{edition}")
    dated = {"dataDate": int(start.strftime("%Y%m%d")), "dataTime": start.hour * 100}
    for key, setting in (GRID | dated | keys | {"bitsPerValue": 24, "bitmapPresent": 1}).items():
        eccodes.codes_set(handle, key, setting)
    eccodes.codes_set_values(handle, np.nan_to_num(np.zeros(12) + value, nan=9999))
    encoded = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return encoded


def seasonal(start, month, member, mm_a_day, definition=16):
    hours = (pd.Period(month).end_time.ceil("D") - pd.Timestamp(start)) // pd.Timedelta("1h")
    keys = {"localDefinitionNumber": definition, "stream": "msmm", "type": "fcmean"}
    keys |= {"paramId": TPRATE, "number": member, "verifyingMonth": int(month.replace("-", ""))}
    return message(start, mm_a_day / 86_400_000, **keys, timeRangeIndicator=10, step=hours)


def era5_month(month, metres_a_day):
    """Its month's mean is dated by a forecast that starts on the evening before."""
    eve = pd.Timestamp(month) - pd.Timedelta("6h")
    keys = {"stream": "moda", "type": "fc", "paramId": TP, "timeRangeIndicator": 130}
    return message(eve, metres_a_day, **keys, P1=0, P2=12)


def era5_mean(month, value, parameter):
    return message(
        month, value, stream="moda", type="an", paramId=parameter, timeRangeIndicator=123
    )


@pytest.fixture
def grib(tmp_path):
    def saved(messages):
        (tmp_path / "download.grib").write_bytes(b"".join(messages))
        return tmp_path / "download.grib"

    return saved


def model(path):
    (found,) = inputs.models_of(ombros.read(RAIN, locations=places(RAIN), known_ahead=path))
    return found


def test_era5s_monthly_rain_and_temperature(grib, tmp_path):
    rain = np.r_[np.nan, np.arange(1, 12)] / 1000
    path = grib(
        part
        for month in ("2000-01", "2000-02")
        for part in (era5_month(month, rain), era5_mean(month, 283.15, T2M))
    )
    records = ombros.read(path)
    assert (records.sizes["station"], listed(records, "sources")[0]["format"]) == (11, "GRIB")
    assert_allclose(records["rain"].sel(station="42N_11E"), [62, 58], rtol=1e-5)
    assert "--inputs names them: temp" in listed(records, "notes")[0]
    for options in ({"inputs": "temp"}, {"variable": "temp"}):
        assert_allclose(ombros.read(path, **options)["temp"][0], 10, rtol=1e-4)
    assert list(tmp_path.iterdir()) == [path]


def test_era5s_hours_end_at_their_valid_time(grib):
    starts = pd.date_range("2001-01-31 18:00", "2001-02-28 18:00", freq="12h")
    keys = {"type": "fc", "paramId": TP, "timeRangeIndicator": 4}
    hours = [(start, hour) for start in starts for hour in range(1, 13)]
    # Only the first and the last hour of February are wet, and the hours beside them.
    wet = pd.to_datetime(["2001-02-01 00", "2001-02-01 01", "2001-03-01 00", "2001-03-01 01"])
    metres = dict(zip(wet, [0.1, 0.001, 0.002, 0.1], strict=True))
    path = grib(
        message(start, metres.get(start + pd.Timedelta(hours=h), 0), **keys, P1=h - 1, P2=h)
        for start, h in hours
    )
    assert values(ombros.read(path)) == pytest.approx({"2001-02": 3}, rel=1e-5)


def test_a_field_in_a_zip(grib, tmp_path):
    path = grib(era5_mean(f"1995-{month:02d}", 290 + month, SST) for month in (12, 10, 11))
    with zipfile.ZipFile(tmp_path / "ocean.zip", "w") as archive:
        archive.write(path, "data.grib")
    (found,) = inputs.fields_of(ombros.read(RAIN, predictors=tmp_path / "ocean.zip"))
    assert months.labels(found.months).tolist() == ["1995-10", "1995-11", "1995-12"]
    assert (found.values[:, 0].tolist(), found.units) == ([300, 301, 302], "K")


def test_seasonal_monthly_means_lie_under_their_verifying_month(grib):
    path = grib(
        seasonal(f"{year}-01-01", f"{year}-{month:02d}", member, month + member - 1)
        for year in (1991, 1992)
        for month in (2, 3)
        for member in range(3)
    )
    found = model(path)
    assert months.labels(found.origins).tolist() == ["1990-12", "1991-12"]
    assert (found.targets, found.members) == ((Target(2), Target(3)), 3)
    assert_allclose(found.values[..., 0], [[56, 93], [58, 93]], rtol=1e-5)
    for role in ({"source": path}, {"source": RAIN, "predictors": path}):
        with pytest.raises(RecordError, match="Give it to --known-ahead"):
            ombros.read(**role)


def test_lagged_starts_are_one_ensemble(grib):
    starts = {"1990-12-09": 1, "1990-12-25": 2, "1991-01-01 06:00": 6}
    found = model(
        grib(
            seasonal(start, month, member, rate, definition=12)
            for member, (start, rate) in enumerate(starts.items())
            for month in ("1991-01", "1991-02")
        )
    )
    assert (months.labels(found.origins).tolist(), found.members) == (["1990-12"], 3)
    assert_allclose(found.values[0, :, 0], [93, 84], rtol=1e-5)


@pytest.mark.parametrize("edition", [1, 2])
@pytest.mark.parametrize("days", [range(1, 65), (0, 31, 59)])
def test_sums_since_the_start(grib, edition, days):
    def day(count):
        step = {"type": "fc", "timeRangeIndicator": 10, "step": 24 * count}
        if edition == 2:
            step = {"stepType": "accum", "stepRange": f"0-{24 * count}"}
        return message("1991-01-01", 0.002 * count, edition, paramId=TP, **step)

    assert_allclose(model(grib(map(day, days))).values[0, :, 0], [62, 56], rtol=1e-5)


def test_a_truncated_file_is_refused(grib):
    whole = era5_month("2000-01", 0.001) + era5_month("2000-02", 0.001)
    for length in (20, len(whole) - 5):
        with pytest.raises(RecordError, match="truncated"):
            ombros.read(grib([whole[:length]]))


def test_without_the_extra_the_message_names_it(grib, monkeypatch):
    path = grib([era5_month("2000-01", 0.001)])
    monkeypatch.setitem(sys.modules, "cfgrib", None)
    monkeypatch.delitem(sys.modules, "ombros.readers.netcdf.grib", raising=False)
    monkeypatch.delattr("ombros.readers.netcdf.grib", raising=False)
    with pytest.raises(RunError, match=r'pip install "\.\[grib\]"'):
        ombros.read(path)
