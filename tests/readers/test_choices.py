"""``--columns``, ``--where``, ``--sheet``, ``--encoding`` and ``--missing``."""

import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import values

import ombros
from ombros import RecordError, SettingsError
from ombros.records.dataset import listed

GREEK = {"station": "σταθμός", "year": "έτος", "month": "μήνας", "rain": "βροχή", "": "άλλο"}


@given(
    order=st.permutations(list(GREEK)),
    header=st.booleans(),
    by_number=st.booleans(),
    title=st.sampled_from(["", "Τίτλος\n\n"]),
    separator=st.sampled_from(",;\t"),
)
def test_any_tidy_table_reads_with_its_columns_named(
    read, order, header, by_number, title, separator
):
    cells = {"station": "A", "year": 2000, "month": range(1, 7), "rain": range(11, 17), "": 1013}
    table = pd.DataFrame(cells)[order].rename(columns=GREEK)
    text = title + table.to_csv(index=False, header=header, sep=separator)
    columns = [
        f"{role}={position if by_number or not header else GREEK[role]}"
        for position, role in enumerate(order, 1)
        if role
    ]
    records = read(text, columns=columns)
    assert records["station"].item() == "A"
    assert values(records) == {f"2000-0{month}": 10 + month for month in range(1, 7)}


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("a;b;c\n;;in\n2000;1;2\n", "year=a,month=b,rain=c", 50.8),
        ("date,rain,precip (in)\n2000-01,1,2\n", "rain=3", 50.8),
        ("date,when,rain\n1990-05,2000-01,2\n", "date=when", 2),
        ("v,k,s\n2000,tammikuu,2\n", "year=v,month=k,rain=s", 2),
        ("n,t,m\n2000,Tháng 1,2\n", "year=n,month=t,rain=m", 2),
    ],
)
def test_a_named_column_outranks_headings_and_keeps_its_unit(read, text, columns, expected):
    assert values(read(text, columns=columns)) == {"2000-01": expected}


def test_a_refusal_shows_what_it_saw_and_an_option_that_works(read):
    text = "A,2000-01,5\nA,2000-02,6\n"
    with pytest.raises(RecordError, match=r"1: A, 2: 2000-01, 3: 5.*--columns date=2,value=3"):
        read(text)
    assert values(read(text, columns="date=2,value=3")) == {"2000-01": 5, "2000-02": 6}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "rain=x"}, "no column 'x'.*It has: date, rain"),
        ({"columns": "date=1,rain=7"}, "no column 7"),
        ({"columns": "colour=1"}, "The roles are"),
        ({"columns": "date=1,rain=1"}, "two roles"),
        ({"where": "x=1"}, "no column 'x'"),
        ({"where": "rain=9"}, "no row has '9'.*It has: 5"),
        ({"where": "rain"}, "HEADING=VALUE"),
        ({"sheet": "Data"}, "no such sheet"),
        ({"encoding": "klingon"}, "no such encoding"),
    ],
)
def test_a_mistyped_option_is_refused(read, options, message):
    with pytest.raises((RecordError, SettingsError), match=message):
        read("date,rain\n2000-01,5\n", **options)


def test_where_adds_values_of_one_heading_and_narrows_by_others(read):
    table = pd.DataFrame(
        [(s, v, "2000-01", r) for s in ("007", "8", "9") for v, r in (("old", 1), ("New", 2))],
        columns=["station", "version", "date", "rain"],
    )
    where = ["station=7", "station=9", "version=new"]
    for records in (read(table.to_csv(index=False), where=where), ombros.read(table, where=where)):
        assert records["rain"].to_series().droplevel("time").to_dict() == {"007": 2, "9": 2}


def test_a_dataframe_takes_columns_too():
    table = pd.DataFrame({"j": [2000], "m": [1], "x": [1.234], "y": [9]})
    assert values(ombros.read(table, columns="year=j,month=m,rain=x")) == {"2000-01": 1.234}


def test_text_may_mark_a_gap(read):
    text = "date,rain,temp\n2000-01,S/D,s/d\n2000-02,4,9\n"
    with pytest.raises(RecordError, match=r"line 2.*--missing S/D"):
        read(text)
    records = read(text, missing="S/D")
    assert (values(records), listed(records, "notes")) == ({"2000-02": 4}, [])


@pytest.fixture
def book(tmp_path):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, heading, cell in (("Galle", "RR", 1), ("Kandy", "RR", 2), ("Work", "x", "=1+1")):
        sheet = made.create_sheet(name)
        sheet.append(["date", heading])
        sheet.append(["2000-01", cell if name != "Work" else 3])
    made.save(tmp_path / "a.xlsx")
    made["Work"]["B2"] = "=1+1"
    made.save(tmp_path / "formula.xlsx")
    return tmp_path / "a.xlsx"


def test_sheets_are_chosen_by_name_or_position(book):
    for sheet in ("kandy", "2"):
        records = ombros.read(book.with_name("formula.xlsx"), sheet=sheet)
        assert (records["station"].item(), values(records)) == ("Kandy", {"2000-01": 2})
        assert listed(records, "sources")[0]["taken"] == "sheet 'Kandy', column 'RR'"
    for sheets in ("Colombo", ["Galle", "Colombo"]):
        with pytest.raises((RecordError, SettingsError), match="Galle, Kandy, Work"):
            ombros.read(book, sheet=sheets)


def test_a_sheet_that_lacks_the_chosen_column_is_skipped(book):
    records = ombros.read(book, rain_column="RR")
    assert records["station"].values.tolist() == ["Galle", "Kandy"]
    assert "sheet 'Work' has no column 'RR'" in listed(records, "notes")[0]


def test_a_listed_sheet_that_does_not_exist_is_no_damage(book):
    with zipfile.ZipFile(book) as old, zipfile.ZipFile(book.with_name("b.xlsx"), "w") as new:
        ghost = b'<sheet name="Old" sheetId="9" state="veryHidden" r:id=""/></sheets>'
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheets>", ghost))
    assert ombros.read(book.with_name("b.xlsx"), rain_column="RR")["rain"].sum() == 3


@pytest.mark.parametrize(
    ("name", "encoding"), [("Москва", "cp1251"), ("مشهد", "cp1256"), ("北京", "gbk")]
)
def test_another_code_page_is_suggested_and_then_named(read, name, encoding):
    text = f"station,date,rain\n{name},2000-01,5\n"
    assert f" {encoding} for " in listed(read(text.encode(encoding)), "notes")[0]
    for saved, said in ((encoding, encoding), ("utf-8", "")):
        records = read(text.encode(saved), encoding=encoding)
        assert (records["station"].item(), listed(records, "sources")[0]["encoding"]) == (
            name,
            said,
        )


def test_no_byte_is_replaced_silently(read):
    text = "station,date,rain\nCeará,2000-01,5\n"
    assert "1252" in listed(read(text.encode("cp1252")), "sources")[0]["encoding"]
    with pytest.raises(RecordError, match=r"no header row.*cp1251 for Russian"):
        read("год;месяц;осадки\n2000;1;5\n".encode("cp1251"))
    with pytest.raises(RecordError, match="line 2 is not ascii"):
        read(text.encode("cp1252"), encoding="ascii")
    with pytest.raises(RecordError, match="not a number"):
        read("date,rain\n" + "".join(f"{y}-01,1\n" for y in range(1900, 1999)) + "2000-01,1\x002\n")


@pytest.mark.parametrize(
    ("place", "elevation"),
    [("7,29;80,63;1.500", 1500), ("7,29;80,63;1,500", 1.5), ("7.29;80.63;1,500", 1500)],
)
def test_degrees_show_the_decimal_mark_of_an_elevation(read, tmp_path, place, elevation):
    (tmp_path / "places.csv").write_text(f"station;lat;lon;elevation\nKandy;{place}\n")
    records = read("station,date,rain\nKandy,2000-01,1\n", locations=tmp_path / "places.csv")
    assert (records["lat"].item(), records["elevation"].item()) == (7.29, elevation)


def test_a_value_or_a_code_that_matches_nothing_is_named(read_all):
    files = {f"{n}.csv": f"station,date,rain\n{n},2000-01,5\n{n},2000-02,888\n" for n in "AB"}
    where = ["station=A", "station=B", "station=Kandy"]
    found = listed(read_all(files, where=where, missing=[888, 999, "S/D"]), "notes")
    unmatched = [note.partition(" matches nothing")[0] for note in found]
    assert unmatched == ["--where station=Kandy", "--missing 999", "--missing S/D"]


def test_a_models_stations_that_match_nothing_are_named(read):
    model = pd.DataFrame({"station": ["Galle", "Kandi"], "date": "2000-02", "lead": 1, "x": 3})
    text = "date,Galle,Kandy\n2000-01,1,2\n"
    unused, unserved = listed(read(text, known_ahead=model), "notes")[:2]
    assert unused.endswith("not used: Kandi.")
    assert unserved.endswith("has nothing for: Kandy.")


@pytest.mark.parametrize("heading", ["Elevation (ft)", "ELEV_FT", "Altitude (Feet)"])
def test_an_elevation_in_feet_becomes_metres(read, heading):
    records = read(f"date,rain,lat,lon,{heading}\n2001-01,5,40,-105,1000\n")
    assert records["elevation"].item() == pytest.approx(304.8)
