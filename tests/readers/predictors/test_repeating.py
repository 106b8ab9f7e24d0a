"""The settings of a run on records repeat it from the files, or say that they cannot."""

import numpy as np
import pytest
import xarray as xr
from made_up import gauges, index, loaded, places
from made_up_grids import iri_model, saved, sst, written

import ombros
from ombros.records import inputs, wording
from ombros.records.dataset import listed

RAIN = gauges(3, 16)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RAIN.assign(rain=RAIN["rain"] / 25.4).to_csv("rain.csv", index=False)
    places(RAIN).to_csv("places.csv", index=False)
    index(16).to_csv("enso.csv", index=False)
    saved(sst(count=200), tmp_path / "sst.nc")
    saved(iri_model(range(1980, 1996)), tmp_path / "cfs.nc")
    return tmp_path


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {}),
        ({"exclude": "S00:1985-03", "start": "1982"}, {"exclude": "S01", "start": "1981"}),
        ({"predictors": "enso.csv", "delay": "enso=1"}, {"predictors": "sst.nc", "end": "1990-01"}),
        ({"end": "1990-08", "locations": "places.csv", "known_ahead": "cfs.nc"}, {"end": "1993"}),
    ],
)
def test_the_settings_give_the_same_records_from_another_folder(first, second, folder, monkeypatch):
    read = ombros.read("rain.csv", units="in", **first)
    records, settings = loaded(read, second)
    config = written(settings.to_toml(), folder / "settings.toml")
    monkeypatch.chdir(folder.parent)
    for source in (None, read):
        again = loaded(source, {"config": config})[0]
        xr.testing.assert_equal(again, records)
        assert wording.predictor_lines(again) == wording.predictor_lines(records)
    assert wording.unsaved(records) == []


def test_the_examples_files_stay_when_more_are_added(folder):
    records, settings = loaded(ombros.read(demo=True), {"predictors": "enso.csv"})
    again = loaded(None, {"config": written(settings.to_toml(), folder / "settings.toml")})[0]
    assert list(inputs.indices_of(again)) == list(inputs.indices_of(records)) == ["enso", "soi"]


@pytest.mark.parametrize(
    "change",
    [
        lambda records: records.sel(station="S01"),
        lambda records: records.sel(time=slice("1990-08")),
        lambda records: records.assign(rain=records["rain"].copy(data=records["rain"].values + 1)),
    ],
)
def test_changed_records_keep_their_inputs_but_are_not_passed_off_as_the_file(change, folder):
    options = {"locations": "places.csv", "known_ahead": "cfs.nc", "scenario": "enso.csv"}
    read = ombros.read("rain.csv", predictors=["sst.nc", "enso.csv"], end="1994-08", **options)
    records, settings = loaded(change(read), {})
    assert settings.files == ()
    assert "The Dataset given as the records is a Python object" in wording.unsaved(records)[0]
    assert [entry["name"] for entry in listed(records, "inputs")] == [
        "enso",
        "sst",
        "enso 2",
        "cfs",
    ]
    assert inputs.models_of(records)[0].values[0, 0, 0] == pytest.approx(92)


def test_records_saved_as_netcdf_read_back_whole(folder):
    read = ombros.read("rain.csv", predictors=["sst.nc", "enso.csv"], scenario="enso.csv")
    xr.testing.assert_equal(ombros.read(saved(read, folder / "records.nc")), read)


def test_each_object_has_a_hash_of_its_values():
    def hashes(rain, enso):
        records = ombros.read(rain, predictors=[enso, sst()], locations=places(RAIN))
        assert len(wording.unsaved(records)) == 4
        return [source["sha256"] for source in listed(records, "sources")]

    before = hashes(RAIN, index(16))
    assert hashes(RAIN.copy(), index(16)) == before
    after = hashes(RAIN.assign(rain=RAIN["rain"] + 0.1), index(16, seed=1))
    assert [one == other for one, other in zip(before, after, strict=True)] == [
        *(False, True, False, True)
    ]


def test_a_run_on_records_is_repeated_by_its_folder(folder):
    records = ombros.read("rain.csv", units="in", exclude="S00:1995-03", predictors="enso.csv")
    first = ombros.forecast(records, method="linear", leads=1, jobs=1)
    config = written(first.settings.to_toml(), folder / "settings.toml")
    assert ombros.forecast(config=config, jobs=1).forecast.equals(first.forecast)


def test_records_in_another_order_and_with_months_dropped_are_put_right(folder):
    read = ombros.read("rain.csv", predictors="enso.csv", scenario="enso.csv")
    shuffled = read.isel(station=[2, 0, 1]).transpose("time", ...).drop_isel(time=[5, 6])
    again = ombros.read(shuffled)
    expected = read["rain"].copy()
    expected[:, 5:7] = np.nan
    xr.testing.assert_equal(again["rain"], expected)
    assert again["known_ahead_enso_2"].dims == ("station", "lead", "time")


def test_edited_values_are_checked():
    read = ombros.read(RAIN)

    def edited(value, months=3):
        copy = read.copy(deep=True)
        copy["rain"][1, months] = value
        return ombros.read(copy)

    assert np.isnan(edited(-999)["rain"][1, 3])
    assert "1980-04, station 'S01': -36 is impossible" in listed(edited(-36), "notes")[0]
    with pytest.raises(ombros.RecordError, match="-5 is impossible, like 50 of"):
        edited(-5, slice(50))
    with pytest.raises(ombros.RecordError, match=r"1980-04.*: 99999 is more than the world record"):
        edited(99999)
    inches = read.assign(rain=(read["rain"] / 25.4).assign_attrs(units="in"))
    xr.testing.assert_allclose(ombros.read(inches)["rain"], read["rain"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda read: read.isel(station=[0, 0]), "'S00' appears twice"),
        (lambda read: read.isel(time=[0, 0, 1]), "a month twice"),
        (lambda read: read.isel(time=slice(None, None, 3)), "every 3 months"),
        (lambda read: read.drop_vars("rain"), "no series"),
    ],
)
def test_what_is_no_longer_monthly_records_is_refused(change, message):
    with pytest.raises(ombros.RecordError, match=message):
        ombros.read(change(ombros.read(RAIN)))
