"""The kind of a variable follows from whole words and units, never from part of a place's name."""

import pytest
from made_up import gauges

import ombros
from ombros.variables import Variable


@pytest.mark.parametrize(
    "place",
    ["kennet", "temple", "maidenhead", "snowdon", "flower_hill", "spurn_head", "snow_hill", "lake"],
)
@pytest.mark.parametrize("quantity", ["flow", "runoff", "temperature", "level"])
def test_a_place_does_not_change_the_kind(place, quantity):
    alone = Variable.named(quantity)
    for name in (f"{place}_{quantity}", f"{quantity}_{place}", f"{quantity}_at_{place}"):
        found = Variable.named(name)
        assert (found.kind, found.is_signed) == (alone.kind, alone.is_signed), name


@pytest.mark.parametrize(
    ("name", "units", "kind"),
    [
        ("rain", "mm", "amount"),
        ("runoff", "", "amount"),
        ("runoff", "mm/month", "amount"),
        ("runoff", "mm/day", "rate"),
        ("runoff", "m3 s-1", "rate"),
        ("evapotranspiration", "mm", "amount"),
        ("streamflow", "", "rate"),
        ("streamflow", "ML", "amount"),
        ("streamflow", "ML/day", "rate"),
        ("reservoir_inflow", "hm³", "amount"),
        ("inflow_mcm", "", "amount"),
        ("flow_volume", "", "amount"),
        ("flow_m3_s", "", "rate"),
        ("flow_in_thames", "", "rate"),
        ("kennet", "m3/s", "rate"),
        ("reservoir_volume", "hm3", "rate"),
        ("snow_depth", "cm", "rate"),
        ("snowfall", "cm", "amount"),
        ("wet_days", "", "amount"),
        ("raindays", "", "amount"),
        ("number_of_storms", "", "amount"),
        ("flow_7_days", "", "rate"),
        ("temperature", "", "level"),
        ("t_max", "", "level"),
        ("groundwater_head", "m", "level"),
        ("net_inflow", "m3/s", "level"),
        ("flow_anomaly", "", "level"),
    ],
)
def test_words_and_units_give_the_kind(name, units, kind):
    found = Variable.named(name, units)
    assert (found.is_summed, found.is_amount, found.is_signed) == {
        "amount": (True, True, False),
        "rate": (False, True, False),
        "level": (False, False, True),
    }[kind]


@pytest.mark.parametrize(
    "name", ["humidity", "kennet", "templeton", "snowdon", "wind", "max_dry_days"]
)
def test_a_name_that_says_nothing_is_averaged_and_keeps_its_floor(name):
    found = Variable.named(name)
    assert (found.is_summed, found.is_amount, found.is_signed) == (False, False, False)


def test_a_stated_kind_settles_it():
    assert Variable.named("kennet_flow", "m3/s", "level").is_signed
    assert Variable.named("level", "", "amount").is_summed


def test_the_same_river_under_two_names_gets_the_same_forecast():
    table = gauges(1, 12).assign(flow=lambda table: (table["rain"] / 40) ** 4)
    kennet, thames = (
        ombros.forecast(
            table.rename(columns={"flow": name}), variable=name, method="linear", leads=1, jobs=1
        ).hindcast
        for name in ("kennet_flow", "thames_flow")
    )
    assert kennet["q05"].min() >= 0
    assert kennet.equals(thames)
