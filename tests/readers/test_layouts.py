"""Time across the page, water years, and the column that names the stations."""

import calendar

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import values
from numpy.testing import assert_allclose

import ombros
from ombros import RecordError
from ombros.records.dataset import listed

NAMES = calendar.month_abbr[1:]
WATER_ORDER = [*range(10, 13), *range(1, 10)]


def daily(seed=0):
    when = pd.date_range("1999-01-01", "2001-12-31")
    table = pd.DataFrame({"year": when.year, "month": when.month, "day": when.day})
    table = pd.concat([table.assign(station=name) for name in "AB"], ignore_index=True)
    return table.assign(rain=np.random.default_rng(seed).gamma(0.3, 9, len(table)).round(1))


def monthly(table):
    return table.groupby(["station", "year", "month"], as_index=False)["rain"].sum().round(1)


def across(table, part, heading=str):
    keys = [name for name in ("station", "year", "month", "day") if name in table and name != part]
    return table.pivot(index=keys, columns=part, values="rain").rename(columns=heading)


def by_date(table):
    dates = pd.to_datetime(table[["year", "month"]].assign(day=1))
    return table.drop(columns=["year", "month"]).assign(date=dates)


def days_beside_a_date(table):
    wide = by_date(table).pivot(index=["station", "date"], columns="day", values="rain")
    return wide.rename(columns="Chuva{:02d}".format)


def merged_cells(table):
    flat = table.reset_index().astype(object)
    return flat.assign(station=flat["station"].mask(flat["station"].duplicated())).set_index("year")


LAYOUTS = {
    "days": lambda t: across(t, "day"),
    "days, padded with zeros": lambda t: across(t, "day", "Day {}".format).fillna(0),
    "days beside a date": days_beside_a_date,
    "months, a row per day": lambda t: across(t, "month", lambda m: NAMES[m - 1]),
    "years, a row per day": lambda t: across(t, "year"),
    "years": lambda t: across(monthly(t), "year"),
    "months, prefixed": lambda t: across(monthly(t), "month", lambda m: f"Rain_{NAMES[m - 1]}"),
    "months, numbered": lambda t: across(monthly(t), "month", "{}月".format),
    "months, merged names": lambda t: merged_cells(across(monthly(t), "month", "M{}".format)),
    "dates": lambda t: by_date(monthly(t)).pivot(index="station", columns="date", values="rain"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@given(seed=st.integers(0, 999), marks=st.sampled_from([(",", "."), (";", ","), ("\t", ".")]))
def test_time_across_the_page_reads_as_the_long_table_does(read, layout, seed, marks):
    table = daily(seed)
    records = read(LAYOUTS[layout](table).to_csv(sep=marks[0], decimal=marks[1]))
    assert records["station"].values.tolist() == ["A", "B"]
    assert str(records["time"].values[0])[:7] == "1999-01"
    assert_allclose(records["rain"].values.ravel(), monthly(table)["rain"])


def test_dotted_dates_across_and_a_stray_null(read):
    header = ",".join(f"01.{month:02d}.2000" for month in range(1, 13))
    assert read(f"gauge,{header}\nA\x00{',2' * 12}\nB{',3' * 12}\n" + "\n" * 99)["rain"].sum() == 60


def test_a_fault_is_placed_under_its_own_heading(read):
    table = across(daily(), "day").astype(object)
    table.iloc[2, 4] = "lots"
    with pytest.raises(RecordError, match="line 4, column '5': 'lots'"):
        read(table.to_csv())


def test_a_value_on_30_february_needs_an_answer(read):
    text = across(daily(), "day").to_csv(na_rep="888")
    with pytest.raises(RecordError, match=r"line 3, column '29': '888'.*--missing.*--wide"):
        read(text)
    assert_allclose(read(text, missing=888)["rain"].sum(), daily()["rain"].sum())
    numbered = f"date,{','.join(map(str, range(1, 32)))}\n2000-02{',5' * 31}\n"
    assert read(numbered, wide=True)["rain"].shape == (31, 1)


def test_a_code_among_daily_values_is_pointed_out():
    table = daily()
    assert listed(ombros.read(table), "notes") == []
    table.loc[[40, 90], "rain"] = 999
    assert "999 occurs on 2 days" in listed(ombros.read(table), "notes")[0]


@pytest.mark.parametrize(
    "text",
    [
        "year,month,rain\n" + "".join(f"{y},{m},{m}\n" for y in (1991, 1992) for m in WATER_ORDER),
        "month,1991,1992,1993\n" + "".join(f"{NAMES[m - 1]},{m},{m},{m}\n" for m in WATER_ORDER),
    ],
    ids=["long", "years across"],
)
def test_months_down_the_page_may_be_a_water_year(read, text):
    with pytest.raises(RecordError, match="water year from October"):
        read(text)
    found = values(read(text, water_year="end"))
    assert list(found.items())[:4] == [
        ("1990-10", 10),
        ("1990-11", 11),
        ("1990-12", 12),
        ("1991-01", 1),
    ]


def test_a_water_year_in_calendar_order_is_refused(read):
    with pytest.raises(RecordError, match="do not show where it starts"):
        read("Water year,month,rain\n" + "".join(f"1991,{m},1\n" for m in range(1, 13)))


def test_the_next_station_is_no_water_year(read):
    rows = [("A", m) for m in range(3, 13)] + [("B", m) for m in range(1, 13)]
    records = read("station,year,month,rain\n" + "".join(f"{s},2000,{m},1\n" for s, m in rows))
    assert records["rain"].sum("time").values.tolist() == [10, 12]


@pytest.mark.parametrize(
    ("header", "rows", "stations"),
    [
        ("District,Station Name", ["X,A", "X,B"], ["A", "B"]),
        ("District,Pluviometer", ["X,A", "X,B"], ["A", "B"]),
        ("id,name", ["1,Mill", "2,Mill"], ["1", "2"]),
        ("id,name", ["1,A", "2,B"], ["A", "B"]),
        ("Station,Season", ["A,wet"], ["A"]),
    ],
)
def test_the_label_that_tells_places_apart_names_the_stations(read, header, rows, stations):
    body = "".join(f"{row},2000-0{month},1\n" for row in rows for month in (1, 2))
    assert read(f"{header},date,rain\n{body}")["station"].values.tolist() == stations


@pytest.mark.parametrize("codes", ["ABABA", ["", "E", "", "", "E"]])
@pytest.mark.parametrize("name", ["", "Mill"])
def test_a_quality_code_does_not_split_a_station(read, codes, name):
    table = pd.DataFrame({"date": [f"2000-0{m}" for m in range(1, 6)], "rain": 1, "Code": [*codes]})
    table = table.assign(name=name) if name else table
    assert read(table.to_csv(index=False))["station"].values.tolist() == [name or "gauge"]


def test_codes_that_look_like_dates_are_stations_beside_a_date(read):
    text = "date,05-1528,05-2281\n2000-01,1,2\n2000-02,3,4\nTemperature was not measured\n"
    assert read(text)["station"].values.tolist() == ["05-1528", "05-2281"]


def test_rows_of_places_under_the_names(read):
    records = read("ID,A,B\nLON,10,11\nLAT,20,21\n200001,1,2\n200002,3,4\n")
    assert_allclose([records["lon"], records["lat"]], [[10, 11], [20, 21]])
    assert values(records, 1) == {"2000-01": 2, "2000-02": 4}


def test_a_file_or_sheet_for_each_year_is_one_station(tmp_path):
    years = dict(iter(daily().query("station == 'A'").drop(columns="station").groupby("year")))
    (tmp_path / "files").mkdir()
    with pd.ExcelWriter(tmp_path / "Galle.xlsx") as book:
        for year, table in years.items():
            table.to_excel(book, sheet_name=str(year), index=False)
            table.to_csv(tmp_path / "files" / f"Galle_{year}.csv", index=False)
    for source in ("Galle.xlsx", "files"):
        assert ombros.check(tmp_path / source)[["station", "months"]].values.tolist() == [
            ["Galle", 36]
        ]


def test_stacked_tables_are_not_joined_into_one_station(read):
    block = (
        "Station: {0}\nyear,"
        + ",".join(NAMES)
        + "\n"
        + "".join(f"{{1}}{y}{',1' * 12}\n" for y in range(4))
    )
    with pytest.raises(RecordError, match="line 7: 'Station: B' starts another"):
        read(block.format("A", 198) + block.format("B", 199))


def test_a_code_that_looks_like_a_year_is_not_taken_for_it(read):
    months, row = "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec", ",1800" * 2 + ",5" * 10
    text = f"tunnus,vuosi,{months}\n1901,2001{row}\n1902,2001{row}\n"
    with pytest.raises(RecordError, match="--columns year=2"):
        read(text)
    records = read(text, columns="station=1,year=2")
    assert (records["rain"].shape, str(records["time"].values[0])[:7]) == ((2, 12), "2001-01")
    assert read(f"Rainfall,{months}\n2001{row}\n2002{row}\n")["rain"].sum() == 2 * 3650
