"""Dynamical models in --known-ahead. None may be seen a month early."""

import gzip

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from made_up import gauges, loaded, places
from made_up_grids import LAT, LON, copernicus, cpt_grid, iri_model, saved, sst, written
from numpy.testing import assert_allclose, assert_array_equal

import ombros
from ombros import RecordError, months
from ombros.readers.grids import averaging
from ombros.records import inputs, wording
from ombros.records.dataset import listed
from ombros.targets import Target

RAIN = gauges(2, 16)
PLACES = places(RAIN)
YEARS = range(1980, 1996)


def records(known_ahead, **options):
    return ombros.read(RAIN, **{"locations": PLACES, "known_ahead": known_ahead} | options)


def model(known_ahead, **options):
    (found,) = inputs.models_of(records(known_ahead, **options))
    return found


def daily(start, days=64, along="forecast_period"):
    """Metres accumulated at 2 mm a day, stamped at the end of each day."""
    steps = pd.to_timedelta(np.arange(1, days + 1), "D")
    values = np.arange(1, days + 1)[:, None, None, None] * 0.002 + np.zeros((2, len(LAT), len(LON)))
    time = steps if along == "forecast_period" else pd.Timestamp(start) + steps
    coords = {along: time, "number": [0, 1], "latitude": LAT, "longitude": LON}
    array = xr.DataArray(values, coords, name="tp", attrs={"units": "m"})
    if along == "time":
        return array
    return array.expand_dims(forecast_reference_time=[pd.Timestamp(start)])


def test_the_iris_season(tmp_path):
    read = records(saved(iri_model(YEARS), tmp_path / "cfs.nc"), end="1994-08")
    (found,) = inputs.models_of(read)
    assert months.labels(found.origins[[0, -1]]).tolist() == ["1980-08", "1994-08"]
    assert (found.targets, found.is_rain, found.members) == ((Target(2, 3),), True, 2)
    assert_allclose(found.values[:, 0, 0], np.arange(10, 25) / 10 * 92, rtol=1e-6)
    assert wording.predictor_lines(read) == [
        "Model 'cfs' (rain, mean of 2 members): 16 starts, 1980-09-01 to 1995-09-01. "
        "This forecast uses the run started on 1994-09-01"
    ]


def test_the_iris_months_in_any_order_of_dimensions(tmp_path, monkeypatch):
    monkeypatch.setattr(averaging, "PIECE_VALUES", 50)
    array = iri_model([1984], start=1, lead=(0.5, 1.5), width=1, rate=1, members=5)
    found = model(saved(array.transpose("X", "M", "L", "Y", "S"), tmp_path / "nmme.nc"))
    assert (months.label(found.origins[0]), found.targets) == ("1983-12", (Target(1), Target(2)))
    assert_allclose(found.values[0].T, [[31, 29]] * 12, rtol=1e-6)


@pytest.mark.parametrize("axis", ["forecast_reference_time", "indexing_time", "time"])
def test_copernicus_counts_from_the_starts_own_month(axis, tmp_path):
    array = copernicus(["1990-01-01", "1990-02-01"], axis=axis)
    for given in (array, saved(array, tmp_path / "seas5.nc")):
        found = model(given)
        assert months.labels(found.origins).tolist() == ["1989-12", "1990-01"]
        assert_allclose(found.values[..., 0], [[31, 56, 93], [28, 62, 90]], rtol=1e-6)


def test_one_start_picked_from_many():
    found = model(copernicus(["1990-02-01"]).squeeze())
    assert (months.label(found.origins[0]), found.values[0, 0, 0]) == ("1990-01", 28)


@pytest.mark.parametrize("along", ["forecast_period", "time"])
def test_daily_accumulations_become_each_months_own_rain(along, tmp_path):
    dim = "time" if along == "time" else "forecast_reference_time"
    array = xr.concat([daily(f"{year}-01-01", along=along) for year in (1991, 1992)], dim)
    found = model(saved(array, tmp_path / "daily.nc"))
    assert months.labels(found.origins).tolist() == ["1990-12", "1991-12"]
    assert_allclose(found.values[..., 0], [[62, 56], [62, 58]], rtol=1e-5)


def test_a_daily_run_at_one_point():
    found = model(daily("1991-01-01", along="time").sel(latitude=40, longitude=10))
    assert_allclose(found.values.ravel(), [62, 56], rtol=1e-5)


def test_daily_totals_are_summed_and_other_quantities_averaged():
    totals = (daily("1991-01-01") * 0 + np.arange(64)[:, None, None, None] % 2).assign_attrs(
        units="mm"
    )
    data = xr.Dataset({"tp": totals, "t2m": (daily("1991-01-01") * 500).assign_attrs(units="K")})
    found = {one.name: one for one in inputs.models_of(records(data))}
    assert_allclose(found["tp"].values[0, :, 0], [15, 14], rtol=1e-6)
    assert_allclose(found["t2m"].values[0, :, 0], [16, 45.5], rtol=1e-6)
    assert not found["t2m"].is_rain


def test_a_start_within_a_month_waits_for_its_end():
    found = model(daily("1991-01-02"))
    assert (months.label(found.origins[0]), found.targets) == ("1991-01", (Target(1),))
    assert_allclose(found.values[0, 0], 56, rtol=1e-5)


def test_lagged_starts_are_one_ensemble():
    starts = [daily("1990-12-25") * 2, daily("1991-01-01")]
    read = records(xr.concat(starts, "forecast_reference_time").assign_attrs(units="m"))
    (found,) = inputs.models_of(read)
    assert (months.labels(found.origins).tolist(), found.members) == (["1990-12"], 4)
    assert_allclose(found.values[0, 0], (124 + 62) / 2, rtol=1e-5)


def test_monthly_means_stamped_at_their_end():
    """A GRIB file's steps, of which each start fills only those that end a month."""
    array = copernicus(["1990-01-01", "1990-02-01"], leads=(28, 31, 59)).rename(
        forecastMonth="step"
    )
    array = array.where(xr.DataArray([[0, 1, 1], [1, 0, 1]], dims=array.dims[1:3]))
    found = model(array.assign_coords(step=pd.to_timedelta([28, 31, 59], "D")))
    assert_allclose(found.values[..., 0], [[31 * 31, 59 * 28], [28 * 28, 59 * 31]], rtol=1e-6)


def test_cpt_text_with_members_across_the_new_year(tmp_path):
    blocks = [
        (f"cpt:S={y}-11-01T00:00, cpt:M={member}, cpt:T={y}-12/{y + 1}-02", 100 * member)
        for y in (1981, 1982)
        for member in (1, 2)
    ]
    (tmp_path / "cancm.tsv.gz").write_bytes(gzip.compress(cpt_grid(blocks).encode()))
    found = model(tmp_path / "cancm.tsv.gz")
    assert (found.name, found.targets, found.members) == ("cancm", (Target(2, 3),), 2)
    assert months.labels(found.origins).tolist() == ["1981-10", "1982-10"]
    assert found.values[1, 0].tolist() == [152, 150, 151]


def test_cpt_files_joined_end_to_end(tmp_path):
    texts = [cpt_grid([(f"cpt:S={y}-05-01 cpt:T={y}-06/09", y)]) for y in (1981, 1982)]
    assert model(written("".join(texts), tmp_path / "a.tsv")).values[:, 0, 1].tolist() == [
        1981,
        1982,
    ]


def test_totals_under_a_rates_label_are_kept_as_totals():
    read = records(iri_model(YEARS, rate=400))
    assert_allclose(inputs.models_of(read)[0].values, 400, rtol=1e-6)
    assert "can only be totals" in listed(read, "notes")[0]


def test_rain_is_kept_around_the_stations_at_a_degree():
    lat, lon = np.arange(0.25, 80, 0.5), np.arange(0.25, 360, 0.5)
    wide = iri_model([1990], members=1).isel(Y=[0] * len(lat), X=[0] * len(lon))
    found = model(wide.assign_coords(Y=lat, X=lon))
    assert len(set(zip(found.lat // 1, found.lon // 1, strict=True))) == len(found.lat)
    assert (27 < found.lat.min() < 30, -8 < found.lon.min() < -4) == (True, True)


def test_a_later_file_continues_its_model(tmp_path):
    whole = model(iri_model(YEARS))
    past = saved(iri_model(YEARS[:12]), tmp_path / "cfs" / "hindcasts.nc")
    recent = saved(iri_model(YEARS[11:], members=5), tmp_path / "cfs" / "forecasts.nc")
    for given, name in (([recent, past], "hindcasts"), (tmp_path / "cfs", "cfs")):
        assert model(given).name == name
        assert_allclose(model(given).values, whole.values, rtol=1e-6)
    other = saved(iri_model(YEARS[:10], rate=3), tmp_path / "other.nc")
    with pytest.raises(RecordError, match="could continue 'hindcasts' or 'other'"):
        records([past, other, recent])
    assert len(inputs.models_of(records([tmp_path / "cfs", other]))) == 2


def test_a_continuation_in_another_unit_is_left_out_and_named():
    read = records([iri_model(YEARS[:14]), iri_model(YEARS[14:], rate=200)], end="1995-08")
    (note,) = (note for note in listed(read, "notes") if "far from its own past" in note)
    assert "start of 1994-09, 1995-09, and is left out" in note


def test_later_starts_change_nothing_earlier():
    altered = iri_model(YEARS).copy(data=iri_model(YEARS).values.copy())
    altered[11:] = 900
    before, after = (model(array, end="1990-08") for array in (iri_model(YEARS), altered))
    assert_array_equal(before.values, after.values)


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (iri_model(YEARS), {"locations": PLACES.assign(lat=-40)}, "misses the stations: .* 40S"),
        (iri_model(YEARS), {"locations": None}, "Give --locations"),
        (iri_model([1995]), {}, "no past starts .* one start, on 1995-09-01"),
        (iri_model(YEARS), {"end": "1995-07"}, "never starts on 1 August.* --end 1995-08"),
        (iri_model(YEARS[:-1]), {"season": "OND"}, "no start on 1 September 1995.* --end 1994-08"),
        (iri_model(YEARS), {"season": "JFM"}, "does not hold Jan-Mar.* forecasts Oct-Dec"),
        (sst(), {}, "no start dates"),
    ],
)
def test_a_model_that_cannot_serve_is_refused_with_the_cause(given, options, message):
    options = {"locations": PLACES, "known_ahead": given, "end": "1995-08"} | options
    with pytest.raises(RecordError, match=message):
        loaded(RAIN, options)


def test_one_model_may_lack_this_years_start_if_another_has_it():
    given = [iri_model(YEARS), iri_model(YEARS[:-1], rate=1)]
    options = {"locations": PLACES, "known_ahead": given, "end": "1995-08", "season": "OND"}
    lines = wording.predictor_lines(loaded(RAIN, options)[0])
    assert ["goes without it" in line for line in lines] == [False, True]


def test_forecasts_are_not_taken_for_rainfall(tmp_path):
    text = cpt_grid([("cpt:S=1981-05-01T00:00, cpt:T=1981-06/09", 100)])
    for path in (saved(iri_model(YEARS), tmp_path / "a.nc"), written(text, tmp_path / "b.tsv")):
        with pytest.raises(RecordError, match="Give it to --known-ahead"):
            ombros.read(path)


def test_pycpts_own_netcdf(tmp_path):
    array = iri_model([1990, 1991], members=1).squeeze(drop=True).drop_vars("S").rename(S="T")
    dates = {"T": "11-16", "Ti": "10-01", "Tf": "12-31", "S": "09-01"}
    array = array.assign_coords(
        {name: ("T", pd.to_datetime([f"1990-{d}", f"1991-{d}"])) for name, d in dates.items()}
    )
    found = model(saved(array, tmp_path / "pycpt.nc"))
    assert (months.labels(found.origins)[1], found.targets) == ("1991-08", (Target(2, 3),))
    assert_allclose(found.values[:, 0, 0], [184, 193.2], rtol=1e-6)


def numbered(month, axes, **coords):
    """A run whose value at each step is the number of the calendar month that it is for."""
    array = xr.DataArray(month, axes, name="pr", attrs={"units": "mm"}).astype(float)
    return array.expand_dims(lat=LAT, lon=LON).to_dataset().assign_coords(coords)


def filed(given):
    """The value that lies under each calendar month, for the first start."""
    found = model(given)
    month = [(found.origins[0] + target.last_lead) % 12 + 1 for target in found.targets]
    return dict(zip(month, found.values[0, :, 0].tolist(), strict=True))


SEPTEMBER = pd.Timestamp("1990-09-01")
EDGES = pd.date_range("1990-10-01", "1991-01-01", freq="MS").to_numpy()
TARGET_BOUNDS = ("lead", "side"), np.column_stack([EDGES[:-1], EDGES[1:]])
DAYS = {"units": "days"}
BOUNDED = {"bounds": "edges"}


def autumn(lead, attrs=None, init=SEPTEMBER, **coords):
    return numbered([10, 11, 12], {"lead": ("lead", lead, attrs)}, init=init, **coords)


@pytest.mark.parametrize(
    "run",
    [
        autumn([1, 2, 3], target=("lead", EDGES[:-1])),
        autumn([1, 2, 3], valid_time=("lead", EDGES[:-1] + np.timedelta64(14, "D"))),
        autumn([1, 2, 3], target=("lead", EDGES[1:], BOUNDED), edges=TARGET_BOUNDS),
        autumn([1, 2, 3]).assign(verifying_time=("lead", EDGES[:-1])),
        autumn([1, 2, 3]).rename(lead="L"),
        autumn([1, 2, 3], BOUNDED, edges=(("lead", "side"), [[1, 2], [2, 3], [3, 4]])),
        autumn([2, 3, 4], valid_time=("lead", EDGES[1:])).rename(lead="forecastMonth"),
        autumn([30, 61, 91], DAYS, target=("lead", EDGES[:-1])),
        autumn([61, 91, 122], DAYS, valid_time=("lead", EDGES[1:])),
        autumn([61, 91, 122], DAYS),
        autumn([60, 90, 120], DAYS),
        autumn(
            [30, 61, 91], DAYS | BOUNDED, edges=(("lead", "side"), [[30, 61], [61, 91], [91, 122]])
        ),
    ],
)
def test_what_a_file_states_of_its_target_outranks_its_lead(run, tmp_path):
    path = tmp_path / "run.nc"
    dated = [name for name in run.variables if run[name].dtype.kind == "M"]
    run.to_netcdf(path, encoding={name: {"units": "hours since 1960-01-01"} for name in dated})
    for given in (run, path, xr.load_dataset(path, decode_timedelta=True, decode_coords="all")):
        assert filed(given) == {10: 10, 11: 11, 12: 12}


def test_a_lead_of_no_days_opens_its_month():
    run = numbered([9, 10, 11], {"step": ("step", [0, 30, 61], DAYS)}, init=SEPTEMBER)
    assert filed(run) == {9: 9, 10: 10, 11: 11}


def test_bounds_from_the_start_mean_sums_since_it():
    edges = ("lead", "side"), [[0, 30], [0, 61], [0, 91]]
    lead = {"lead": ("lead", [30, 61, 91], DAYS | BOUNDED)}
    assert filed(numbered([9, 19, 30], lead, init=SEPTEMBER, edges=edges)) == {9: 9, 10: 10, 11: 11}


@pytest.mark.parametrize(
    ("calendar", "ends"),
    [("360_day", [30, 60, 90]), ("noleap", [31, 59, 90]), ("all_leap", [31, 60, 91])],
)
@pytest.mark.parametrize("year", [1991, 1992])
def test_leads_are_counted_in_the_models_calendar(calendar, ends, year):
    init = (), 0, {"units": f"days since {year}-01-01", "calendar": calendar}
    monthly = numbered([1, 2, 3], {"lead": ("lead", ends, DAYS)}, init=init)
    lengths = np.diff([0, *ends])
    each_day = np.repeat([1, 2, 3] / lengths, lengths) * np.resize([0.5, 1.5], ends[-1])
    by_day = numbered(each_day, {"lead": ("lead", np.arange(ends[-1]) + 1, DAYS)}, init=init)
    totals = np.add.reduceat(each_day, [0, *ends[:-1]])
    assert filed(monthly) == filed(xr.decode_cf(monthly)) == {1: 1, 2: 2, 3: 3}
    assert filed(by_day) == pytest.approx(dict(zip([1, 2, 3], totals, strict=True)))


def test_the_second_of_a_short_month_waits_for_its_end():
    init = (), 31, {"units": "days since 1991-01-01", "calendar": "360_day"}
    assert months.label(model(autumn([1, 2, 3], init=init)).origins[0]) == "1991-02"


@pytest.mark.parametrize("count", [2, 5, 8])
def test_a_cube_of_lagged_starts_keeps_every_start(count):
    """As cfgrib lays them out: each start fills only the steps that end a month."""
    starts = pd.date_range(end="1991-01-01", periods=count, freq="3D").to_numpy()
    ends = pd.date_range("1991-02-01", periods=5, freq="MS").to_numpy()
    steps = np.unique(ends - starts[:, None])
    rain = np.where(np.isin(starts[:, None] + steps, ends), np.arange(count)[:, None], np.nan)
    run = numbered(rain, {"init": starts, "step": steps})
    assert filed(run) == dict.fromkeys(range(1, 6), (count - 1) / 2)
    assert model(run).members == count


def test_valid_times_that_cannot_be_targets_leave_the_leads_to_speak(tmp_path):
    stale = autumn([2, 3, 4], valid_time=EDGES[1]).rename(lead="forecastMonth")
    with_gaps = autumn([61, 91, 122], DAYS, valid_time=("lead", EDGES[1:]))
    with_gaps["valid_time"] = with_gaps["valid_time"].where(with_gaps["lead"] < 100)
    for run in (stale, with_gaps):
        assert filed(run) == filed(saved(run, tmp_path / "a.nc")) == {10: 10, 11: 11, 12: 12}


def cpc(year):
    """NOAA's CPC keeps the start on a dimension of its own."""
    since, month = {"units": "months since 1960-01-01 12:00:00"}, (year - 1960) * 12 + 6.0
    run = numbered([7, 8], {"target": ("target", [month, month + 1], since)})
    return run.assign_coords(initial_time=("initial_time", [month], since))


def test_a_folder_of_the_cpcs_runs(tmp_path):
    for year in (1990, 1991):
        saved(cpc(year), tmp_path / "cfs" / f"{year}.nc")
    assert months.labels(model(tmp_path / "cfs").origins).tolist() == ["1990-06", "1991-06"]
    assert filed(tmp_path / "cfs") == {7: 7, 8: 8}


@pytest.mark.parametrize(
    "run",
    [
        cpc(1990),
        daily("1991-01-01", along="time"),
        daily("1991-01-01"),
        autumn([1, 2, 3]),
        numbered([10, 11, 12], {"time": EDGES[:-1]}, init=("time", [SEPTEMBER] * 3)),
    ],
)
def test_a_run_is_no_observation(run, tmp_path):
    path = saved(run, tmp_path / "run.nc")
    for given in (run, path):
        for role in ({"source": given}, {"source": RAIN, "predictors": given}):
            with pytest.raises(RecordError, match="Give it to --known-ahead"):
                ombros.read(**role)
    assert model(path).is_rain
