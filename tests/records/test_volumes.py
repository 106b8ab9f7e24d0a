import numpy as np
import pandas as pd
import pytest

import ombros
from ombros.errors import SettingsError
from ombros.readers.reader import load
from ombros.records import volumes

DATES = pd.date_range("2003-01", "2004-12", freq="MS")


def flows(heading="flow (m3/s)", value=10.0):
    return pd.DataFrame({"station": "Ford", "date": DATES, heading: value})


@pytest.mark.parametrize(
    ("spellings", "cubic_metres_a_day"),
    [
        (["m3/s", "m³/s", "m^3 s-1", "M3/SEC", "cumecs", "cms", "m3s", "m**3 s**-1"], 86_400),
        (["l/s", "L/s", "lps", "litres per second"], 86.4),
        (["cfs", "ft3/s", "cusecs", "cubic feet per second"], 2446.5755),
        (["ML/day", "Ml/d", "MLD", "1000 m3/day"], 1000),
        (["acre-ft/day"], 1233.4818),
    ],
)
def test_rates_in_their_usual_spellings(spellings, cubic_metres_a_day):
    for unit in map(volumes.parse, spellings):
        assert unit.cubic_metres * unit.periods_in_a_day == pytest.approx(cubic_metres_a_day)


@pytest.mark.parametrize(
    ("unit", "january"),
    [("hm3", 26.784), ("GL", 26.784), ("ml", 26_784), ("acre ft", 21_714.14), ("m³", 26_784e3)],
)
def test_a_rate_is_multiplied_by_its_months_true_days(unit, january):
    read = ombros.read(flows(), variable="flow", volume=unit)["flow"].values[0]
    assert read[[0, 1, 3, 13]] == pytest.approx(january / 31 * np.array([31, 28, 30, 29]))


def test_days_are_averaged_before_they_become_a_volume():
    days = pd.DataFrame({"date": pd.date_range("2004-01-01", "2004-02-29"), "flow (ML/day)": 5.0})
    read = ombros.read(days, variable="flow", volume="ML")
    assert read["flow"].values[0] == pytest.approx([155, 145])


@pytest.mark.parametrize(
    ("heading", "name", "options"),
    [
        ("flow (m3/s)", "flow", {"variable_kind": "rate"}),
        ("flow_cfs", "flow_cfs", {}),
        ("naturalised (m3/s)", "naturalised", {}),
    ],
)
def test_it_is_an_amount_of_water_whatever_its_name(heading, name, options):
    first = ombros.read(flows(heading), variable=name, volume="ML", **options)
    records, settings = load(first.isel(time=slice(1, None)), {"variable": name})
    variable = records.variable(name, settings.variable_kind)
    assert (variable.kind, variable.units, variable.is_water) == ("amount", "ML", True)


def test_converted_records_are_not_converted_again(tmp_path):
    ombros.read(flows(), variable="flow", volume="hm3").to_netcdf(tmp_path / "saved.nc")
    for unit, january in (("hm3", 26.784), ("ML", 26_784)):
        again = ombros.read(tmp_path / "saved.nc", variable="flow", volume=unit)
        assert again["flow"].values[0, 0] == pytest.approx(january)


def test_a_store_changes_its_unit_and_is_still_not_summed():
    records, _ = load(flows("storage (acre-feet)"), {"variable": "storage", "volume": "ML"})
    assert records.series["storage"].values[0, :2] == pytest.approx(12.334818)
    assert not records.variable("storage").is_summed


@pytest.mark.parametrize(
    ("heading", "unit", "message"),
    [
        ("flow (m3/s)", "gallons", "choose hm3, ML, GL, acre-feet or m3"),
        ("flow (m3/s)", "m3/s", "choose hm3"),
        ("flow (mgd)", "hm3", "'mgd', which is no flow or volume"),
        ("flow", "hm3", "--units m3/s"),
        ("runoff (mm)", "hm3", "basin's area"),
        ("rain (mm)", "hm3", "the variable is rain"),
        ("level (m)", "hm3", "level is a level"),
    ],
)
def test_what_has_no_volume_is_refused(heading, unit, message):
    with pytest.raises(SettingsError, match=message):
        ombros.read(flows(heading), variable=heading.split()[0], volume=unit)


def test_the_example_of_rivers_yields_to_the_users_options():
    records, settings = load(None, {"example": "rivers"})
    assert (settings.variable, settings.volume, settings.season) == ("flow", "hm3", "Apr-Jul")
    assert str(records.series["time"].values[-1])[:7] == "2001-03"
    first = records.series["flow"].sel(station="Yellowstone", time="1952-10-01")
    assert first == pytest.approx(34.21 * 31 * 0.0864)
    _, settings = load(None, {"example": "rivers", "variable": "rain", "leads": 3})
    assert (settings.variable, settings.volume, settings.leads) == ("rain", None, 3)
