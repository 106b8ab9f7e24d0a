import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from ombros.climate import markov_chain, spi, wet_months, yearly_chains
from ombros.climate.drought_index import Fit


def test_markov_worked_example_and_its_eigenvector():
    chain = markov_chain([state == "W" for state in "WWDDDWWWDWWW"])
    assert chain.counts.tolist() == [[2, 2], [2, 5]]
    values, vectors = np.linalg.eig(chain.matrix.T)
    steady = vectors[:, values.argmax()]
    assert chain.steady_wet == pytest.approx(7 / 11) == steady[1] / steady.sum()
    assert chain.chance_wet_after(1) == pytest.approx(5 / 7)


def test_transitions_never_cross_a_gap_and_belong_to_the_later_year():
    chains = yearly_chains([1, np.nan, 0, 1, 1], [2000, 2000, 2000, 2001, 2001])
    assert chains[2000].counts.sum() == 0
    assert chains[2001].counts.tolist() == [[0, 1], [0, 1]]


def test_undefined_chains_say_why():
    always_wet = markov_chain([1, 1, 1])
    assert np.isnan([always_wet.steady_wet, *always_wet.matrix[0]]).all()
    assert "uninformative" in always_wet.reason
    assert markov_chain([0, 0, np.nan, 1, 1]).reason == "neither state was ever left"


def test_wet_is_strictly_above_the_calendar_months_median():
    rain = np.repeat([1.0, 2, 3], 12) * np.tile(np.arange(1, 13), 3)
    assert_array_equal(wet_months(rain), np.repeat([0, 0, 1], 12))
    assert_array_equal(wet_months([5, 6, np.nan], 5), [0, 1, np.nan])


def test_spi_equals_scipys_gamma_fit():
    rain = np.random.default_rng(0).gamma(1.5, 40, 480)
    totals = pd.Series(rain).rolling(3).sum().to_numpy()[5::12]
    expected = stats.norm.ppf(stats.gamma.cdf(totals, *stats.gamma.fit(totals, floc=0)))
    assert_allclose(spi(rain, 3)[5::12], expected, atol=1e-6)
    assert Fit.of(totals).index(Fit.of(totals).total(-1)) == pytest.approx(-1)


def test_a_rainless_month_in_a_desert_is_not_wet():
    fit = Fit.of(np.r_[np.zeros(54), np.arange(1.0, 7)])
    assert fit.index(0) == pytest.approx(stats.norm.ppf(55 / 122))
    assert fit.total(-1) < 0


def test_spi_is_undefined_for_short_constant_or_gappy_records_and_capped():
    rain = np.random.default_rng(0).gamma(5, 20, 360)
    assert np.isnan([*spi(rain[:228], 1), *spi(np.full(360, 5.0), 1), *spi(np.zeros(360), 1)]).all()
    rain[100] = np.nan
    assert np.flatnonzero(np.isnan(spi(rain, 3))).tolist() == [0, 1, 100, 101, 102]
    assert Fit.of(rain[1::12]).index(5000) == 3.09
