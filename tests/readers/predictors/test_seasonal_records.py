"""Records of one season a year, and their origin."""

import pytest
from made_up import gauges, loaded, values
from made_up_grids import (
    copernicus,
    cpt_grid,
    cpt_stations,
    iri_model,
    iri_seasons,
    saved,
    sst,
    written,
)

import ombros
from ombros import RecordError, SettingsError, months
from ombros.records import inputs, wording
from ombros.records.dataset import axis_of, names_of, season_of
from ombros.records.geography import is_grid

YEARS = range(1980, 1992)


def origin(records):
    return months.label(axis_of(records)[-1])


def test_cpt_stations_of_one_month_are_a_season(read):
    rows = [("1960-06", 1.0, -77.77), ("1962-06", 2.0, 0.5)]
    text = cpt_stations(rows).replace("units=mm", "units=inches")
    records = read(text)
    assert (names_of(records), records["lat"].values.tolist()) == (["002", "NEW TOWN"], [41, 42])
    assert values(records, 0) == {"1962-06": 12.7}
    assert values(records, 1) == {"1960-06": 25.4, "1962-06": 50.8}
    assert (str(season_of(records)), origin(records)) == ("Jun", "1963-05")
    with pytest.raises(RecordError, match="truncated"):
        read(text[:-5])


def test_cpt_stations_of_every_month_stay_monthly(read):
    records = read(cpt_stations([("1960-06", 1.0, -77.77), ("1960-07", 2.0, 0.5)]))
    assert (season_of(records), values(records, 1)) == (None, {"1960-06": 1, "1960-07": 2})


def test_a_season_across_the_new_year_lies_under_its_last_month(read):
    rows = [("1982-12/1983-02", 12_000, 1), ("1983-12/1984-02", 100.1, 2)]
    records = read(cpt_stations(rows))
    assert values(records, 1) == {"1983-02": 12_000, "1984-02": 100.1}
    assert values(ombros.read(records.isel(station=[1]))) == values(records, 1)


def test_cpt_text_that_a_spreadsheet_has_saved(read):
    lines = cpt_stations([("1980-06/09", "1,5", "NA"), ("1981-06/09", 2, 3)]).splitlines()
    text = "".join("\t".join(f'"{c}"' for c in line.split("\t")) + "\t\t\r\n" for line in lines)
    assert values(read(text), 1) == {"1980-09": 1.5, "1981-09": 2}


def test_cpt_grids(read):
    records = read(cpt_grid([("cpt:T=1980-06/09", 10), ("cpt:T=1981-06/09", 20)], units="mm/month"))
    assert (is_grid(records), names_of(records)) == (True, ["40N_10E", "41N_10E", "41N_11E"])
    assert values(records, 1) == {"1980-09": 40, "1981-09": 80}
    records = read(cpt_grid([("cpt:T=1980-01", 1), ("cpt:T=1980-02", 2)], units="mm/day"))
    assert (season_of(records), values(records, 1)) == (None, {"1980-01": 31, "1980-02": 58})


def test_the_iris_rates_become_totals_over_real_days(tmp_path):
    array = iri_seasons([1982, 1983], first=12)
    for given in (array, saved(array, tmp_path / "chirps.nc")):
        records, settings = loaded(given, {})
        assert (settings.season, values(records)) == ("Dec-Feb", {"1983-02": 180, "1984-02": 182})


def test_a_date_alone_does_not_say_how_long_a_season_is():
    array = iri_seasons([1982, 1983], value=250, units="mm")
    array = array.assign_coords(T=months.to_dates([1982 * 12 + 9, 1983 * 12 + 9]))
    for options in ({}, {"season": "MAM"}):
        with pytest.raises(RecordError, match="dated October, but not which months"):
            ombros.read(array, **options)
    assert values(ombros.read(array, season="OND")) == {"1982-12": 250, "1983-12": 250}


def test_the_summary_counts_seasons():
    stations = ombros.check(iri_seasons([1982, 1983]), only="39N_9E")
    assert wording.overview(stations, True, seasonal=True).endswith(
        "2 seasons with a value and 0 missing; 184 mm a season."
    )


def test_the_origin_is_one_from_which_the_model_reaches_the_season():
    starts = copernicus(["1991-08-01", "1992-08-01", "1993-02-01"])
    assert origin(ombros.read(iri_seasons(YEARS), known_ahead=starts)) == "1992-07"


@pytest.mark.parametrize(("value", "label"), [(400, "mm/day"), (2200, "mm/month")])
def test_totals_under_a_rates_label_stop_the_run(value, label):
    array = iri_seasons(YEARS, value=value, units=label)
    with pytest.raises(RecordError, match="give --units mm"):
        ombros.read(array)
    assert set(values(ombros.read(array, units="mm")).values()) == {value}


def test_another_quantity_is_not_read_as_rain(read):
    rows = [("1980-06/08", 21.5, -3), ("1981-06/08", 22.5, -4)]
    text = cpt_stations(rows, "cpt:field=tmean, cpt:col=station, cpt:units=C")
    with pytest.raises(RecordError, match="which variable is the rainfall"):
        read(text)
    assert values(read(text, variable="temp"), 0, "temp") == {"1980-08": -3, "1981-08": -4}


def test_the_season_must_be_one_that_the_file_holds(read):
    text = cpt_stations([("1980-03/05", 1, 2), ("1980-10/12", 3, 4)])
    assert values(read(text, season="OND")) == {"1980-12": 4}
    with pytest.raises(SettingsError, match="Mar-May, Oct-Dec, not Jun-Aug"):
        read(text, season="JJA")
    with pytest.raises(SettingsError, match="Oct-Dec, not Jun-Aug"):
        loaded(ombros.read(iri_seasons(YEARS)), {"season": "JJA"})
    with pytest.raises(RecordError, match="single months and Oct-Dec"):
        ombros.read([iri_seasons(YEARS), gauges(1, 2)])


@pytest.mark.parametrize(
    ("options", "expected", "last_total"),
    [
        ({}, "1992-09", "1991-12"),
        ({"end": "1990-07"}, "1990-07", "1989-12"),
        ({"known_ahead": iri_model(range(1980, 1994))}, "1993-08", "1991-12"),
        ({"predictors": sst("1980-01", 150)}, "1992-06", "1991-12"),
        ({"predictors": sst("1980-01", 155)}, "1992-09", "1991-12"),
        ({"predictors": [sst("1980-01", 150), sst("1980-01", 148) + 1]}, "1992-04", "1991-12"),
        (
            {"predictors": sst("1980-01", 153), "known_ahead": iri_model(YEARS)},
            "1991-08",
            "1990-12",
        ),
    ],
)
def test_the_origin_is_the_end_or_the_latest_that_the_predictors_allow(
    options, expected, last_total
):
    at_once = ombros.read(iri_seasons(YEARS), **options)
    in_two_steps = ombros.read(ombros.read(iri_seasons(YEARS)), **options)
    for records in (at_once, in_two_steps, ombros.read(at_once)):
        assert (origin(records), max(values(records))) == (expected, last_total)


def test_an_end_inside_the_season_is_refused():
    with pytest.raises(SettingsError, match="Give --end 1990-09 or earlier"):
        ombros.read(iri_seasons(YEARS), end="1990-10")


def test_cpt_needs_its_dates(tmp_path):
    path = written(cpt_grid([("cpt:T=1980-13/14", 1)]), tmp_path / "rain.tsv")
    with pytest.raises(RecordError, match="'1980-13/14' is not a date"):
        ombros.read(path)


def test_the_example_is_that_el_nino():
    records, settings = loaded(None, {"example": "southern-africa"})
    assert (settings.season, origin(records), settings.files) == ("Dec-Feb", "2015-11", ())
    (ocean,) = inputs.fields_of(records)
    nino = ocean.values[:, (abs(ocean.lat) < 5) & (ocean.lon > -170) & (ocean.lon < -120)].mean(1)
    assert nino[-1] - nino[10::12].mean() > 2
    with pytest.raises(SettingsError, match="either files or --example"):
        ombros.read(gauges(1, 2), example="southern-africa")
