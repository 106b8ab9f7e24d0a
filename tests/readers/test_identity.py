"""One gauge stays one, and two stay two."""

import pandas as pd
import pytest
from made_up import values

from ombros import RecordError
from ombros.records.dataset import listed

YEAR = "".join(f"2000-{month:02d},5\n" for month in range(1, 13))


def names(records):
    return records["station"].values.tolist()


@pytest.mark.parametrize(
    ("header", "first", "second", "expected"),
    [
        ("CodigoEstacion,Municipio", "1,Town", "2,Town", ["1", "2"]),
        ("nombre,indicativo", "Mill,9901A", "Mill,9907X", ["9901A", "9907X"]),
        ("city,code", "Town,1", "Town,2", ["1", "2"]),
        ("Station,Station ID", "Mill,1", "Mill,2", ["1", "2"]),
        ("Station,Station ID", "Mill,1", "New Mill,1", ["1"]),
        ("NOM_USUEL,NUM_POSTE", "Mill,1", "Ford,2", ["1", "2"]),
    ],
)
def test_a_code_outranks_a_name(read, header, first, second, expected):
    rows = [
        f"{label},{year}-0{m},1\n" for label, year in ((first, 2000), (second, 2001)) for m in "12"
    ]
    assert names(read(f"{header},date,rain\n{''.join(rows)}")) == expected


def titled(name, code, month):
    return (
        f'"Station Name","{name}"\n"Latitude","50.1"\n"Longitude","-99.2"\n'
        f'"Climate Identifier","{code}"\n\n"Date","Total Precip (mm)"\n"{month}","3"\n'
    )


def test_the_lines_above_a_table_outrank_the_name_of_its_file(read_all):
    records = read_all(
        {"a.csv": titled("OLD", 7, "2000-01"), "b.csv": titled("CREEK", 7, "2000-02")}
    )
    assert (names(records), records["lon"].item(), len(values(records))) == (["CREEK"], -99.2, 2)
    records = read_all({"a.csv": titled("CREEK", 8, "2000-01")})
    assert names(records) == ["CREEK (7)", "CREEK (8)"]


def test_a_code_that_lost_its_zeros_is_the_same_gauge_only_in_another_file(read, read_all):
    first, second = "station,date,rain\n007,2000-01,1\n", "7,2000-02,1\n"
    assert names(read_all({"a.csv": first, "b.csv": f"station,date,rain\n{second}"})) == ["007"]
    assert names(read(first + second)) == ["007", "7"]


@pytest.mark.parametrize(
    ("updates", "stations"),
    [
        ({"Oxford update.csv": "2001-01,7\n"}, 1),
        ({"2001-01.csv": "2001-01,7\n", "feb.csv": "2001-02,7\n"}, 1),
        ({"update.csv": "2000-12,5\n2001-01,7\n2001-02,\n"}, 1),
        ({"Leeds.csv": "2000-12,7\n"}, 2),
        ({"Leeds.csv": "2001-03,7\n"}, 2),
        ({"Leeds.csv": YEAR.replace("2000", "2001")}, 2),
        ({"Leeds.csv": YEAR, "update.csv": "2001-01,7\n"}, 3),
    ],
)
def test_an_update_joins_the_one_series_that_it_continues(read_all, updates, stations):
    files = {name: f"date,rain\n{rows}" for name, rows in ({"Oxford.csv": YEAR} | updates).items()}
    records = read_all(files, end="2001-01")
    assert len(names(records)) == stations
    if stations == 1:
        assert (names(records), values(records)["2001-01"]) == (["Oxford"], 7)
        assert "is joined to it" in listed(records, "notes")[0]


def test_a_few_months_under_another_name_are_asked_about(read_all):
    files = {"Oxford.csv": f"date,rain\n{YEAR}", "Leeds.csv": "date,rain\n2001-01,7\n"}
    with pytest.raises(RecordError, match=r"Leeds.*call the file 'Oxford update'"):
        read_all(files)


def months_from(year, amounts):
    dates = pd.period_range(f"{year}-01", periods=len(amounts), freq="M", name="date")
    return pd.Series(amounts, dates, name="rain").to_csv()


@pytest.mark.parametrize(
    "copy",
    [
        "harbour (1)",
        "harbour - Copy",
        "Copy of harbour",
        "harbour_new",
        "harbour_2003",
        "harbour-final2",
    ],
)
def test_a_newer_copy_of_a_file_is_the_same_gauge(read_all, copy):
    old, new = months_from(2000, range(1, 37)), months_from(2000, range(1, 39))
    records = read_all({"harbour.csv": old, f"{copy}.csv": new})
    assert (names(records), records["rain"].sum()) == (["harbour"], 38 * 39 / 2)
    with pytest.raises(RecordError, match=r"Conflicting duplicates.*2000-07"):
        read_all({f"{copy}.csv": new.replace(",7\n", ",70\n")})


@pytest.mark.parametrize(
    ("other", "year", "amounts"),
    [
        ("data (1)", 2000, range(2, 38)),
        ("data 2", 2003, range(1, 37)),
        ("new data", 2003, range(1, 37)),
    ],
)
def test_other_values_or_a_number_make_another_gauge(read_all, other, year, amounts):
    files = {
        "data.csv": months_from(2000, range(1, 37)),
        f"{other}.csv": months_from(year, amounts),
    }
    assert names(read_all(files)) == ["data", other]


@pytest.mark.parametrize("first", ["2000-02-29", "2000-02-28"])
def test_the_last_days_of_a_month_complete_it_and_are_no_monthly_total(read_all, first):
    days = pd.Series(1, pd.date_range("1999-01-01", "2000-02-29", name="date"), name="rain")
    files = {"Oxford.csv": days[days.index < first].to_csv(), "new.csv": days[first:].to_csv()}
    assert values(read_all(files))["2000-02"] == 29


def test_names_that_look_alike_are_pointed_out(read):
    rows = "".join(f"{name},2000-01,1\n" for name in ("Galle", "Galle.", "A 1.5", "A 15"))
    (note,) = listed(read(f"station,date,rain\n{rows}"), "notes")
    assert note.startswith("'Galle' and 'Galle.'")


def test_codes_under_an_unknown_heading_are_asked_about(read):
    rows = [f"Mill,{'99A1' if m < 7 else '99X7'},2000-{m:02d},1\n" for m in range(1, 13)]
    text = f"name,tunnus,date,rain\n{''.join(rows)}"
    with pytest.raises(RecordError, match=r"--columns station=2.*--columns station=1"):
        read(text)
    assert names(read(text, columns="station=2")) == ["99A1", "99X7"]
    assert names(read(text, columns="station=1")) == ["Mill"]
