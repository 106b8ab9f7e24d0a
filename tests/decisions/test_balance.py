import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from ombros import months
from ombros.decisions import tables
from ombros.decisions.balance import OperatingPlan, Reservoir, chance_by, chance_in, simulate
from ombros.decisions.past_years import PastYears

LAKE = Reservoir("Lake", "River", capacity=100, storage=50, dead=10)
PLAN = OperatingPlan(
    release=np.array([30.0, 60, 60, 20]),
    evaporation=np.array([2.0, 4, 5, 4]),
    triggers={"alert": np.array([40, 46, np.nan, 40])},
)


def test_the_case_that_the_guide_works_by_hand():
    balance = simulate(LAKE, PLAN, np.array([[95.0, 10, 5, 1]]))
    assert balance.storage.tolist() == [[100, 46, 10, 7]]
    assert balance.released.tolist() == [[30, 60, 36, 0]]
    assert balance.shortfall.tolist() == [[0, 0, 24, 20]]
    assert balance.spill.tolist() == [[13, 0, 0, 0]]


def test_the_chances_of_four_sequences_worked_by_hand():
    # They end their months at 100 46 10 7, 20 10 10 86, 100 100 100 100 and 60 40 100 76.
    inflows = np.array([[95.0, 10, 5, 1], [2, 4, 5, 100], [200] * 4, [42, 44, 130, 0]])
    rows = list(tables.outlook_rows(LAKE, PLAN, np.arange(24000, 24004), {"forecast": inflows}))
    found = tables.gathered(rows, "hm3")
    assert found["storage"]["q50"].tolist() == pytest.approx([80, 43, 55, 81])
    assert found["storage"]["p_spill"].tolist() == [0.5, 0.25, 0.5, 0.25]
    assert found["storage"]["p_shortfall"].tolist() == [0, 0.25, 0.5, 0.25]
    assert_array_equal(found["storage_triggers"]["p_in"], [0.25, 0.5, np.nan, 0.25])
    assert found["storage_triggers"]["p_by"].tolist() == [0.25, 0.5, 0.5, 0.75]
    summary = found["storage_summary"].iloc[0]
    assert (summary["p_spill"], summary["p_shortfall"], summary["inflow"]) == (0.75, 0.5, 163.5)


def test_neither_evaporation_nor_a_negative_inflow_takes_storage_below_zero():
    plan = OperatingPlan(np.zeros(2), np.array([80.0, 5]))
    balance = simulate(LAKE, plan, np.array([[1.0, 8], [-70, 8]]))
    assert balance.storage.tolist() == [[0, 3], [0, 3]]
    assert balance.evaporated.tolist() == [[51, 5], [0, 5]]


def test_rounding_is_no_shortfall_spill_or_crossing():
    lake = Reservoir("Lake", "River", capacity=0.3, storage=0.1, dead=0.1)
    balance = simulate(lake, OperatingPlan(np.array([0, 0.2]), np.zeros(2)), np.array([[0.2, 0]]))
    assert not (balance.spills | balance.falls_short | balance.is_below(np.full(2, 0.1))).any()


@st.composite
def cases(draw):
    length, share = draw(st.integers(1, 12)), st.floats(0, 1)
    capacity = draw(st.floats(1, 1e9))

    def volumes(*shape):
        return capacity * draw(arrays(float, shape, elements=st.floats(0, 1.5)))

    reservoir = Reservoir("", "", capacity, capacity * draw(share), capacity * draw(share))
    plan = OperatingPlan(volumes(length), volumes(length) / 4)
    return reservoir, plan, volumes(7, length), volumes(length)


@given(cases())
def test_no_water_is_made_or_lost_and_storage_keeps_its_bounds(case):
    reservoir, plan, inflows, _level = case
    balance, rounding = simulate(reservoir, plan, inflows), 1e-12 * reservoir.capacity
    net = inflows - balance.evaporated - balance.released - balance.spill
    assert_allclose(balance.storage, reservoir.storage + net.cumsum(axis=1), atol=rounding)
    assert ((balance.storage >= 0) & (balance.storage <= reservoir.capacity)).all()
    assert ((balance.released >= 0) & (balance.shortfall >= 0) & (balance.spill >= 0)).all()
    assert (balance.storage[balance.released > 0] >= reservoir.dead - rounding).all()
    assert (balance.storage[balance.falls_short] <= reservoir.dead + rounding).all()
    assert (balance.storage[balance.spills] == reservoir.capacity).all()


@given(cases())
def test_the_chance_by_a_month_never_falls_and_more_inflow_never_raises_it(case):
    reservoir, plan, inflows, level = case
    is_below = simulate(reservoir, plan, inflows).is_below(level)
    p_in, p_by = chance_in(is_below), chance_by(is_below)
    assert (np.diff(p_by) >= 0).all()
    assert ((p_in <= p_by) & (p_by <= p_in.cumsum() + 1e-12)).all()
    wetter = simulate(reservoir, plan, inflows + 0.1 * reservoir.capacity)
    assert (chance_by(wetter.is_below(level)) <= p_by).all()


def test_past_years_are_whole_and_start_at_the_outlooks_time_of_year():
    origin = months.parse("1994-10")
    record = np.arange(months.parse("1990-01"), origin + 1, dtype=float)
    record[record == months.parse("1993-01")] = np.nan
    past = PastYears.of(record, origin, 4)
    assert months.labels(past.starts).tolist() == ["1990-11", "1991-11", "1993-11"]
    assert_array_equal(past.inflows, past.starts[:, None] + np.arange(4))
    assert months.labels(past.between(1991, 1992).starts).tolist() == ["1991-11"]
