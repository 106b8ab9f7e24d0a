"""The origin follows the network, not any one value; and what else the options choose."""

import pandas as pd
import pytest
from made_up import gauges, with_temperature

import ombros
from ombros import SettingsError, months
from ombros.readers import origin as rule
from ombros.records import wording
from ombros.records.dataset import axis_of, listed, names_of
from ombros.records.edge import from_dataset
from ombros.variables import Variable

RAIN = gauges(4, 5)


def origin(table, **options):
    return months.label(axis_of(ombros.read(table, **options))[-1])


def with_rows(table, *rows):
    return pd.concat([table, pd.DataFrame(rows, columns=["station", "date", "rain"])])


def test_one_early_gauge_does_not_move_the_network():
    early = with_rows(RAIN, ("S00", "1985-01", 5.0))
    assert origin(early) == "1984-12"
    assert "left out: S00 1985-01." in listed(ombros.read(early), "notes")[0]
    assert origin(early, end="1985-01") == "1985-01"
    assert origin(early, end="1985") == "1984-12"
    assert origin(with_rows(early, ("S01", "1985-01", 5.0))) == "1985-01"


@pytest.mark.parametrize("stations", [1, 4])
def test_a_mistyped_year_does_not_either(stations):
    assert origin(with_rows(gauges(stations, 5), ("S00", "1994-03", 5.0))) == "1984-12"


def test_closed_stations_have_no_say():
    assert origin(RAIN[(RAIN["station"] == "S00") | (RAIN["date"] < "1983-12")]) == "1984-12"
    assert origin(RAIN[(RAIN["station"] == "S00") | (RAIN["date"] < "1984-03")]) == "1984-02"


def test_a_month_under_way_is_not_finished(monkeypatch):
    monkeypatch.setattr(rule, "last_finished_month", lambda: months.parse("1984-11"))
    assert origin(RAIN) == "1984-11"


def test_the_end_holds_inside_a_gap_and_through_a_second_reading():
    records = ombros.read(RAIN[~RAIN["date"].between("1983-02", "1983-08")], end="1983-05")
    assert [origin(records), origin(records.isel(station=[0]))] == ["1983-05"] * 2


def test_a_whole_station_can_be_excluded():
    assert names_of(ombros.read(RAIN, exclude=["S01", "S02:1980-01"])) == ["S00", "S02", "S03"]
    with pytest.raises(SettingsError, match="leaves no station"):
        ombros.read(gauges(1, 2), exclude="S00")


def test_other_columns_are_listed_and_inputs_must_be_among_them():
    table = with_temperature(RAIN).assign(humidity=50.0, kennet_flow=RAIN["rain"] / 9)
    lines = wording.reading_lines(from_dataset(ombros.read(table)), Variable.named("kennet_flow"))
    assert lines[1:] == [
        "'kennet_flow' is a rate: not below zero unless it has been before, and averaged "
        "over months. "
        "--variable-kind changes that",
        "Other columns that the forecast learns from: rain, temp",
        "Other columns, used only if --inputs names them: humidity",
        "Origin: December 1984",
    ]
    ombros.read(table, inputs="Humidity")
    with pytest.raises(SettingsError, match=r"wind .* Choose from: humidity, kennet_flow, temp"):
        ombros.read(table, inputs="humidity,wind")
