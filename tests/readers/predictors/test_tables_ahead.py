"""Tables in --known-ahead and --scenario."""

import numpy as np
import pytest
from made_up import gauges, index, loaded
from made_up_grids import written

import ombros
from ombros import RecordError, months
from ombros.records import inputs
from ombros.records.dataset import axis_of

RAIN = gauges(2, 1)


def filed(records):
    """Each series' values, by (station, lead, origin)."""
    labels = months.labels(axis_of(records))
    return {
        name: {
            (station, lead + 1, labels[time]): series.values[station, lead, time]
            for station, lead, time in np.argwhere(series.notnull().values).tolist()
        }
        for name, series in inputs.known_ahead_of(records).items()
    }


@pytest.fixture
def ahead(tmp_path):
    def read(**texts):
        paths = [written(text, tmp_path / f"{name}.csv") for name, text in texts.items()]
        return filed(ombros.read(RAIN, known_ahead=paths))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "station,date,lead,seas\nS01,1980-10,2,7\nElsewhere,1980-10,2,1\n",
        "station,date,lead,member,seas\nS01,1980-10,2,0,6\nS01,1980-10,2,1,8\nS01,1980-10,2,2,\n",
        "station,date,lead,Member,seas\nS01,1980-10,2,r1i1,6\nS01,1980-10,2,r2i1,8\n",
        "station,date,lead,m1,m2\nS01,1980-10,2,6,8\n",
        "station,start_date,date,seas\nS01,1980-09-01,1980-10,7\n",
        "station,date,issued,seas\nS01,1980-10,1980-08-20,7\nS01,1980-08,1980-08-20,1\n",
        "station,origin,target,lead,seas\nS01,1980-08,1980-10,2,7\n",
        "station,init,lead,seas\nS01,1980-09-01,1,7\nS01,1980-09-01,0,\n",
        "station,number,forecast_reference_time,forecastMonth,seas\nS01,0,1980-09-01,2,7\n",
    ],
)
def test_a_value_is_filed_under_its_origin(ahead, text):
    assert ahead(seas=text) == {"seas": {(1, 2, "1980-08"): 7}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,lead,seas\n1980-05,0,3\n", "from 1"),
        ("date,lead,seas\n1980-05,1,3\n1980-05,1,4\n", "lines 2 and 3: two different"),
        ("station,date,lead,seas\nParis,1980-05,1,3\n", "names none of the stations"),
        ("date,lead,member,seas\n1980-05,1,1,\n", "no column of values"),
        ("start,seas\n1980-05-01,3\n", "neither a lead nor a date"),
        ("lat,lon,date,lead,seas\n1,1,1980-05,1,3\n2,1,1980-05,1,4\n", "several places"),
    ],
)
def test_a_table_that_cannot_be_filed_is_refused(ahead, text, message):
    with pytest.raises(RecordError, match=message):
        ahead(seas=text)


def test_columns_of_one_name_do_not_overwrite_each_other(ahead):
    row = "station,date,lead,rain\nS00,1980-{:02d},1,{}\n"
    assert ahead(ecmwf=row.format(5, 3), ncep=row.format(5, 4)) == {
        "ecmwf rain": {(0, 1, "1980-04"): 3},
        "ncep rain": {(0, 1, "1980-04"): 4},
    }
    assert ahead(past=row.format(5, 3), recent=row.format(6, 4)) == {
        "rain": {(0, 1, "1980-04"): 3, (0, 1, "1980-05"): 4}
    }
    with pytest.raises(RecordError, match="could continue that of ecmwf or ncep"):
        ahead(ecmwf=row.format(5, 3), ncep=row.format(5, 4), recent=row.format(6, 4))


def test_an_index_and_a_table_of_one_name_are_told_apart():
    records = ombros.read(RAIN, predictors=index(1), scenario=index(2))
    assert [*inputs.indices_of(records), *inputs.known_ahead_of(records)] == ["enso", "enso 2"]


def test_without_a_lead_a_table_serves_the_next_month_alone():
    table = index(2)
    for source, options in (
        (RAIN, {"known_ahead": table}),
        (ombros.read(RAIN, known_ahead=table), {}),
    ):
        with pytest.raises(RecordError, match=r"no lead column.* --scenario"):
            loaded(source, options)
        assert {
            lead for _, lead, _ in filed(loaded(source, options | {"leads": 1})[0])["enso"]
        } == {1}


def test_a_scenario_is_known_at_every_lead():
    table = index(2)
    found = filed(loaded(RAIN, {"scenario": table})[0])["enso"]
    assert [found[0, lead, "1980-12"] for lead in range(1, 13)] == pytest.approx(table["enso"][12:])
