"""Hours, pentads, dekads, other calendars, and dates that cannot be."""

import calendar
import datetime

import numpy as np
import pandas as pd
import pytest
from made_up import values

import ombros
from ombros import RecordError
from ombros.records.dataset import listed


def showers(first, last, step, seed=0):
    when = pd.date_range(first, last, freq=step, inclusive="left", name="time")
    rng = np.random.default_rng(seed)
    return pd.Series(
        (rng.gamma(1, 3, len(when)) * (rng.random(len(when)) < 0.3)).round(1), when, name="rain"
    )


def by_month(rain):
    return pytest.approx(rain.groupby(rain.index.strftime("%Y-%m")).sum().to_dict())


@pytest.mark.parametrize("step", ["30min", "3h", "12h"])
@pytest.mark.parametrize(
    ("header", "spelling"),
    [
        ("time", "%Y-%m-%dT%H:%M:%SZ"),
        ("date", "%m/%d/%Y %I:%M %p"),
        ("date", "%Y%m%d%H%M"),
        ("date,time", "%d.%m.%Y,%H:%M"),
        ("year,month,day,hour", "%Y,%m,%d,%H%M"),
    ],
)
def test_parts_of_days_sum_to_months(read, step, header, spelling):
    rain = showers("2000-02-01", "2000-04-01", step)
    rows = "".join(f"{when:{spelling}},{value}\n" for when, value in rain.items())
    assert values(read(f"{header},rain\n{rows}")) == by_month(rain)


def test_one_missing_hour_voids_a_month_unless_allowed():
    rain = showers("2000-02-01", "2000-04-01", "h")
    gappy = rain.drop(rain.index[5])
    assert values(ombros.read(gappy)) == by_month(rain["2000-03":])
    assert values(ombros.read(gappy, max_missing_days=1)) == by_month(gappy)


def test_a_rate_and_stamps_that_close_each_step():
    rain = showers("2000-02-01", "2000-04-01", "3h")
    assert values(ombros.read(rain.rename("rain (mm/h)"))) == by_month(3 * rain)
    assert values(ombros.read(rain.shift(freq="3h"))) == by_month(rain)


def test_gauges_read_at_different_hours_are_still_daily():
    rain = showers("2000-02-01", "2000-03-01", "D")
    both = [rain.shift(freq=hour).reset_index().assign(station=hour) for hour in ("7h", "19h")]
    records = ombros.read(pd.concat(both, ignore_index=True))
    assert values(records, 0) == values(records, 1) == by_month(rain)


def test_running_totals_and_irregular_times_are_refused():
    rain = showers("2000-02-01", "2000-03-01", "h")
    with pytest.raises(RecordError, match="running totals"):
        ombros.read(rain.groupby(rain.index.date).cumsum())
    with pytest.raises(RecordError, match="irregular times"):
        ombros.read(rain[rain > 0])


def test_hours_and_days_of_one_month_are_not_added_together():
    rain = showers("2000-02-01", "2000-03-01", "h")
    assert values(ombros.read([rain, rain.resample("D").sum()])) == by_month(rain)


@pytest.mark.parametrize("length", [5, 10])
@pytest.mark.parametrize("stamp", ["min", "median", "max"])
def test_pentads_and_dekads_sum_to_months_that_have_them_all(length, stamp):
    rain = showers("2000-01-01", "2000-05-01", "D")
    period = np.minimum((rain.index.day - 1) // length, 30 // length - 1)
    grouped = rain.reset_index().groupby([rain.index.month, period])
    table = grouped.agg({"time": stamp, "rain": "sum"}).reset_index(drop=True)
    table["time"] = table["time"].dt.floor("D")
    assert values(ombros.read(table)) == by_month(rain)
    assert values(ombros.read(table.drop(1))) == by_month(rain["2000-02":])
    means = table.assign(rain=grouped["rain"].mean().values)
    assert values(ombros.read(means, units="mm/day")) == by_month(rain)


def test_dekads_may_be_numbered_in_the_month_or_the_year(read):
    in_month = "".join(f"2000,{m},{k},{m}\n" for m in (1, 2) for k in (1, 2, 3))
    in_year = "".join(f"2000,{k + 1},{k // 3 + 1}\n" for k in range(6))
    for text in (f"year,month,dekad,rain\n{in_month}", f"year,dekad,rain\n{in_year}"):
        assert values(read(text)) == {"2000-01": 3, "2000-02": 6}


def test_the_73_pentads_of_a_year_cross_months_and_are_split_only_on_request():
    rain = pd.Series(5.0, pd.date_range("2001-01-03", periods=73, freq="5D"))
    assert values(ombros.read(rain)) == {"2001-04": 30}
    split = values(ombros.read(rain, split_totals=True))
    assert list(split.values()) == [calendar.monthrange(2001, m)[1] for m in range(1, 13)]


# 1 Farvardin fell on 20 March in 2020 and on 21 March in 2021, so 1399 had 366 days.
SOLAR_LENGTHS = [31] * 6 + [30] * 6
SOLAR_NAMES = "Farvardin Ordibehesht Khordad Tir Mordad Shahrivar Mehr Aban Azar Dey Bahman Esfand"


@pytest.mark.parametrize("layout", ["date", "persian", "parts", "across"])
def test_solar_hijri_days_are_converted_exactly(read, layout):
    rain = showers("2020-03-20", "2021-03-21", "D")
    dates = [(m, d) for m, length in enumerate(SOLAR_LENGTHS, 1) for d in range(1, length + 1)]
    table = pd.DataFrame(dates, columns=["month", "day"]).assign(year=1399, rain=rain.values)
    dated = "date,rain\n" + "".join(
        f"1399/{m}/{d},{r}\n" for m, d, _, r in table.itertuples(index=False)
    )
    across = table.pivot(index=["year", "day"], columns="month", values="rain")
    text = {
        "date": dated,
        "persian": dated.translate(str.maketrans("0123456789.", "۰۱۲۳۴۵۶۷۸۹٫")),
        "parts": table.to_csv(index=False),
        "across": across.set_axis(SOLAR_NAMES.split(), axis=1).to_csv(),
    }[layout]
    assert values(read(text)) == by_month(rain["2020-04":"2021-02"])


def test_solar_months_and_lunar_days_are_refused(read):
    with pytest.raises(RecordError, match="straddle two Gregorian months"):
        read("year,month,rain\n1399,1,5\n1399,2,6\n")
    lunar = "".join(f"1440,{m},{d},1\n" for m in range(1, 13) for d in range(1, 30))
    with pytest.raises(RecordError, match="lunar"):
        read(f"year,month,day,rain\n{lunar}")


@pytest.mark.parametrize("to_366", [False, True])
@pytest.mark.parametrize("pad", ["", "0", "-99"])
def test_days_of_the_year_may_skip_29_february(read, to_366, pad):
    rain = showers("2000-01-01", "2002-01-01", "D") + 0.1
    leap_numbers = pd.to_datetime(rain.index.strftime("2000-%m-%d")).day_of_year
    doy = leap_numbers if to_366 else rain.index.day_of_year
    table = pd.DataFrame({"year": rain.index.year, "doy": doy, "rain": rain.values})
    across = table.pivot(index="doy", columns="year", values="rain").add_prefix("y")
    for text in (table.to_csv(index=False), across.to_csv(na_rep=pad)):
        assert values(read(text)) == by_month(rain)


def test_zeros_may_pad_every_month_to_31_days(read):
    rows = "".join(f"2001,2,{day},{int(day <= 28)}\n" for day in range(1, 32))
    assert values(read(f"year,month,day,prcp\n{rows}")) == {"2001-02": 28}


@pytest.mark.parametrize(
    "text",
    [
        "Period,YEAR,Month,rain\n2001.01,2001,1,1\n2001.1,2001,10,2\n",
        "Period,rain\n2001.01,1\n2001.1,2\n",
        "Anos,Meses,rain\n2001,enero,1\n2001,setiembre,\n2001,octubre,2\n",
        "Start date,Date,rain\n1980-03-15,2001-01-01,1\n1980-03-15,2001-10-01,2\n",
    ],
)
def test_the_columns_that_give_the_time(read, text):
    assert values(read(text)) == {"2001-01": 1, "2001-10": 2}


def test_months_may_stand_among_other_words(read):
    rows = "".join(f"{m}, 2001, {calendar.month_abbr[m]} Average\n" for m in range(1, 13))
    assert list(values(read(f"Rainfall - (MM), Year, Statistics\n{rows}")).values()) == [
        *range(1, 13)
    ]
    with pytest.raises(RecordError, match="no dates"):
        read(f"Rainfall, Year, Statistics\n{rows.replace('Average', 'Anomaly')}")


def test_a_value_after_today_is_an_error_unless_end_asks_for_it(read):
    today = datetime.date.today()
    rain = pd.Series(1, pd.date_range(end=today, periods=70, name="date"), name="rain")
    tomorrow = today + datetime.timedelta(1)
    assert listed(read(f"{rain.to_csv()}{tomorrow},\n"), "sources")
    with pytest.raises(RecordError, match=f"line 72.*{tomorrow} is in the future.*--end"):
        read(f"{rain.to_csv()}{tomorrow},0\n")
    assert values(read("date,rain\n2190-01,1\n2190-02,2\n", end="2190-01")) == {"2190-01": 1}


def test_years_beyond_the_reach_of_nanoseconds(read):
    assert values(read("date,rain\n1677-01,1\n1677-02,2\n")) == {"1677-01": 1, "1677-02": 2}
    with pytest.raises(RecordError, match=r"line 3.*not in a year from 1650 to 2300"):
        read("date,rain\n1991-01,1\n2391-02,2\n")


def test_monthly_totals_may_be_dated_on_varying_days(read):
    rows = [
        f"{s},2001-{m:02d}-{m * step % 27 + 1:02d},{m}\n"
        for s, step in (("A", 5), ("B", 7))
        for m in range(1, 13)
    ]
    records = read(f"station,date,rain\n{''.join(rows)}")
    assert records["rain"].values.tolist() == [[*range(1, 13)]] * 2
    late = read("date,rain\n2001-01-31,1\n2001-03-01,2\n2001-03-30,3\n2001-05-02,4\n")
    assert values(late) == {f"2001-0{month}": month for month in range(1, 5)}
    with pytest.raises(RecordError, match="No month has a value"):  # Each year's wettest day.
        read("date,rain\n" + "".join(f"{2000 + n}-0{n}-1{n},80\n" for n in range(1, 9)))
