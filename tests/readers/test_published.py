"""Layouts as services publish them, each with made-up rain whose totals are known."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import ombros
from ombros.errors import OmbrosError
from ombros.records import dataset, inputs

RNG = np.random.default_rng(0)
DAYS = pd.date_range("2001-01-01", "2001-07-31")
DAILY = pd.Series((RNG.gamma(1, 8, len(DAYS)) * (RNG.random(len(DAYS)) < 0.4)).round(1), DAYS)
TOTALS = DAILY.resample("MS").sum().to_numpy()
YEARS = {year: RNG.gamma(4, 20, 12).round(1) for year in (2001, 2002, 2003)}
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()


def daily(head, row, values=DAILY):
    return "\n".join([head, *(row(day, value) for day, value in values.items())])


def yearly(head, cell="{:7.1f}".format, tail=""):
    rows = (f"{year}{''.join(map(cell, values))}{tail}" for year, values in YEARS.items())
    return "\n".join([head, *rows, ""])


DAILY_FILES = {
    "a heading padded with a tab": daily(
        "FECHA\t\tPRECIP\tEVAP\tTMAX\n\t\t(mm)\t(mm)\t(°C )",
        lambda d, v: f"{d:%Y-%m-%d}\t{v}\t{'NULO' if d.day == 3 else 6.1}\t22",
    ),
    "names over their units": daily(
        "           PRECIP  EVAP   TMAX\n  FECHA     (MM)   (MM)   (°C)",
        lambda d, v: f"{d:%d/%m/%Y}  {v}   6.1   22",
    ),
    "KNMI weather station": daily(
        "RH = Etmaalsom van de neerslag\n\n# STN,YYYYMMDD,   TG,   RH,  RHX\n",
        lambda d, v: f"  260,{d:%Y%m%d},   85,{10 * v or -(d.day % 2):5.0f},    3",
    ),
    "KNMI gauge": daily(
        "STN,YYYYMMDD,   RD,   SX,", lambda d, v: f"550,{d:%Y%m%d},{10 * v:5.0f},0,"
    ),
    "a header in a comment": daily("# date,rain", lambda d, v: f"{d:%Y-%m-%d},{v}"),
    "ArcSWAT": daily("20010101", lambda d, v: f"{v}"),
    "CAMELS": daily("Year Mnth Day Hr\tprcp(mm/day)", lambda d, v: f"{d:%Y %m %d} 12\t{v}"),
    "two languages": daily("年/Year,月/Month,日/Day,數值/Value", lambda d, v: f"{d:%Y,%m,%d},{v}"),
    "rain days beside the rain": daily(
        "Data;NUMERO DE DIAS COM PRECIP;PRECIPITACAO TOTAL(mm)", lambda d, v: f"{d:%Y-%m-%d};1;{v}"
    ),
    "Clidata": "Name,Eg el abbreviation,Year,Month,Day,Value\n"
    + daily("", lambda d, v: f"Bole,PRECIP,{d:%Y,%m,%d},{v}\nBole,TMPMAX,{d:%Y,%m,%d},22.5"),
    "a row counter": daily("S/N,date,Galle", lambda d, v: f"{d:%j},{d:%Y-%m-%d},{v}"),
    "CPT, split by spaces": daily(
        f"xmlns:cpt=x\ncpt:field=prcp cpt:nrow={len(DAYS)} cpt:ncol=1 cpt:row=T cpt:col=station\n"
        "STN A\nLAT 1\nLON 36",
        "{:%Y-%m-%d} {}".format,
    ),
    "a Spanish trace": daily("fecha,prec", lambda d, v: f"{d:%Y-%m-%d},{v or 'Ip'}"),
}


@pytest.mark.parametrize("text", DAILY_FILES.values(), ids=DAILY_FILES)
def test_daily_files_give_their_totals(read, text):
    np.testing.assert_allclose(read(text, "pcp1.txt")["rain"], [TOTALS])


def test_knmi_temperature_is_in_tenths_too(read):
    np.testing.assert_allclose(read(DAILY_FILES["KNMI weather station"])["temp"], 8.5)


def test_a_day_that_runs_to_365_is_the_day_of_the_year(read):
    text = "year day rain\n" + "\n".join(f"2001 {day} 2" for day in range(1, 366))
    assert read(text)["rain"][0, :3].values.tolist() == [62, 56, 62]


def test_the_seasons_of_an_unfinished_year_are_not_its_next_months(read):
    head = "Monthly, seasonal and annual total precipitation\nyear" + "".join(
        f"{name:>7}" for name in (*MONTHS, "win")
    )
    records = read(yearly(head, tail="    ---") + "2004   50.1   60.2" + " " * 70 + "  150.1\n")
    assert dataset.names_of(records) == ["gauge"]
    np.testing.assert_allclose(records["rain"][0], [*np.concatenate([*YEARS.values()]), 50.1, 60.2])


@pytest.mark.parametrize(
    ("title", "factor"),
    [
        ("Precipitación en décimas de mm", 10),
        ("Pluie en dixièmes de mm", 10),
        ("Rainfall (in 10th of mm)", 10),
        ("Precipitation (mm*10)", 10),
        ("Precipitation (0.01 mm)", 100),
    ],
)
def test_fractions_of_a_millimetre_in_a_title(read, title, factor):
    text = yearly(f"{title}\nyear,{','.join(MONTHS)}", lambda v: f",{v * factor:.0f}")
    np.testing.assert_allclose(read(text)["rain"][0, :12], YEARS[2001])


def monthly(head, values):
    dates = pd.date_range("2001-01", periods=len(values), freq="MS")
    return daily(head, "{:%Y-%m},{}".format, pd.Series(values, dates))


REFUSED = {
    "climb through each year": monthly(
        "date,rain", np.cumsum([*YEARS.values()], 1).round(1).ravel()
    ),
    "climb through each month": daily(
        "date,rain", "{:%Y-%m-%d},{:.1f}".format, DAILY.groupby(DAYS.month).cumsum()
    ),
    "ECA&D.*tenths": daily("STAID,SOUID,DATE,RR", lambda d, v: f"1,2,{d:%Y%m%d},{10 * v:.0f}"),
    "ERA5": monthly("date,total_precipitation_sum", TOTALS / 1000),
    "number of days": yearly(f"Number of days in the month with rain\nyear {' '.join(MONTHS)}"),
    "no rainfall column": monthly("date,aet,def", [f"{v},3" for v in TOTALS]),
    "has no heading": monthly("when,A,A\n,,B", [f"{v:.1f},8" for v in TOTALS]),
    "--rain-column rfh,": daily("date,adm_id,n_pixels,rfh", "{:%Y-%m-%d},5,12,{}".format),
    "--columns station=": daily(
        "date,kind,value", "{0:%Y-%m-%d},AA,{1}\n{0:%Y-%m-%d},BB,22".format
    ),
    "side by side": "Date,Galle,Date,Kandy\n2001-01,1,2003-06,2\n2001-02,3,2003-07,4",
    "something else": "year,month,value\n2001,1,80\nTemperature\n2001,2,25\n2001,3,26",
    "temperature in some columns": ",Rain,Temperature\ndate,Galle,Kandy\n2001-01,80,25",
    "from: tmax": "xmlns:cpt=x\ncpt:field=tmax, cpt:nrow=2, cpt:ncol=1, cpt:row=T, "
    "cpt:col=station\n\tA\n2001-01\t25\n2001-02\t26",
    "but no year": f"Day,{','.join(MONTHS)}\n1{',2' * 12}",
    "replace it with 0": daily("date,rain", lambda d, v: f"{d:%Y-%m-%d},{v or -1}"),
}


@pytest.mark.parametrize(("message", "text"), REFUSED.items(), ids=REFUSED)
def test_what_only_looks_like_rain_is_refused(read, message, text):
    with pytest.raises(OmbrosError, match=message):
        read(text)


def grid_of_days(value):
    """Days down and months across. Days that do not exist are blank."""
    lengths = [pd.Period(f"2001-{month}").days_in_month for month in range(1, 13)]
    rows = (f"{d}," + ",".join(str(value) * (d <= n) for n in lengths) for d in range(1, 32))
    return "\n".join([f"Day,{','.join(MONTHS)}", *rows, "Total" + ",1999" * 12, ""])


def test_the_year_may_stand_above_each_table_of_days(read, read_all):
    labels = ["Station: Galle,Year: 2001\n", "Station: Galle,Year: 2003\n"]
    stacked = read(labels[0] + grid_of_days(1) + labels[1] + grid_of_days(2))
    apart = read_all({"Galle_2001.csv": grid_of_days(1), "Galle_2003.csv": grid_of_days(2)})
    for records in (stacked, apart):
        assert dataset.names_of(records) == ["Galle"]
        assert records["rain"].groupby("time.year").sum().values.tolist() == [[365, 0, 730]]


@pytest.mark.parametrize(
    "attrs",
    [
        {"long_name": "monthly precipitation (mm/day)"},
        {"Units": "mm/day"},
        {"units": "mm", "long_name": "Monthly Average of Daily Accumulated Precipitation"},
    ],
)
def test_a_rate_that_netcdf_states_outside_its_units(attrs):
    time = "time", [20010115.5, 20010215.5], {"units": "day as %Y%m%d.%f"}
    given = xr.Dataset({"precip": ("time", [2.0, 2.0], attrs)}, {"time": time})
    assert ombros.read(given)["rain"].values.tolist() == [[62, 56]]


def test_cpt_stations_keep_their_own_unit_and_may_hold_another_variable(read):
    text = DAILY_FILES["CPT, split by spaces"].replace("prcp", "prcp cpt:units=mm")
    np.testing.assert_allclose(read(text.replace("=mm", "=cm"))["rain"], [10 * TOTALS])
    np.testing.assert_allclose(read(text, variable="runoff", wide=True)["runoff"], [TOTALS])


def test_a_second_column_of_rain_can_be_an_input(read):
    records = read("date,rain,precip\n2001-01,1,2", rain_column="rain", inputs="Precip")
    assert records["precip"].item() == 2


def test_normals_that_rise_through_the_year_are_no_running_total(read):
    assert read(monthly("date,rain", np.tile(np.arange(1, 13), 5)))["rain"].sum() == 390


HEAD = "YEAR" + "".join(f"{name.upper():>7}" for name in MONTHS)
RUNNING = ["DJFMAMJJASONDJ"[month : month + 3] for month in range(12)]
LONG = [(year, month + 1, v) for year, values in YEARS.items() for month, v in enumerate(values)]
INDICES = {
    "stacked, with codes that touch": (
        yearly(f"ANOMALY\n{HEAD}", lambda v: f"{2 * v:6.1f}")
        + yearly(f"  STANDARDIZED    DATA\n{HEAD}", "{:6.1f}".format)
        + "2004  70.3"
        + "-999.9" * 11,
        0,
    ),
    "an empty corner": (yearly(HEAD.replace("YEAR", "    ")) + "2004   70.3\n", 0),
    "a bare row per year": (yearly(""), 0),
    "a bare row per month": ("\n".join(f"{y} {m} {v}" for y, m, v in LONG), 0),
    "bare compact dates": ("\n".join(f"{y}{m:02d},{v}" for y, m, v in LONG), 0),
    "seasons across": (yearly(f"Year {' '.join(RUNNING)}"), 1),
    "seasons down": (
        "season,year,x\n" + "\n".join(f"{RUNNING[m - 1]},{y},{v}" for y, m, v in LONG),
        1,
    ),
    "pairs of months": (
        yearly("YEAR " + " ".join(MONTHS[m - 1] + MONTHS[m] for m in range(12))),
        0,
    ),
}


@pytest.fixture
def indices(read, tmp_path):
    def beside_rain(text):
        (tmp_path / "index.txt").write_text(text)
        rain = monthly("date,rain", np.concatenate([*YEARS.values()]))
        return inputs.indices_of(read(rain, predictors=tmp_path / "index.txt"))

    return beside_rain


@pytest.mark.parametrize(("text", "delay"), INDICES.values(), ids=INDICES)
def test_indices_as_they_are_published(indices, text, delay):
    ((values, found),) = indices(text).values()
    np.testing.assert_allclose(values, np.concatenate([*YEARS.values()]))
    assert found == delay


def test_each_anomaly_is_named_after_its_region(indices):
    found = indices("YR MON NINO3 ANOM NINO4 ANOM\n2003 11 25 1 28 2\n2003 12 25 3 28 4")
    assert [found[name][0][-1] for name in ("NINO3 ANOM", "NINO4 ANOM")] == [3, 4]


def test_a_weekly_index_is_averaged(indices):
    weeks = pd.date_range("2003-01-01", "2003-12-31", freq="7D")
    found = indices(daily("date,x", "{:%Y-%m-%d},{}".format, pd.Series(weeks.day, weeks)))
    assert found["x"][0][-1] == np.mean([3, 10, 17, 24, 31])


def test_days_may_be_headed_date_and_followed_by_any_summary(read):
    text = grid_of_days(1).replace("Day,", "Date,") + "NBJ" + ",9" * 12
    assert read(text, "2001 Obs.csv")["rain"].sum() == 365
