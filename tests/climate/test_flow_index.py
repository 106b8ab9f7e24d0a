"""The standardised streamflow index."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

from ombros.climate import ssi
from ombros.climate.flow_index import FlowFit


def lognormal_with_the_l_moments_of(sample):
    """SciPy's own distribution, matched to SciPy's L-moments by integrating its quantiles."""
    mean, spread, skew = stats.lmoment(sample, [1, 2, 3])
    p = (np.arange(200_000) + 0.5) / 200_000

    def moments(sigma):
        x = stats.lognorm.ppf(p, sigma)
        return x.mean(), (x * (2 * p - 1)).mean(), (x * (6 * p**2 - 6 * p + 1)).mean()

    sigma = optimize.brentq(lambda s: moments(s)[2] / moments(s)[1] - skew, 0.01, 2, xtol=1e-6)
    scale = spread / moments(sigma)[1]
    return stats.lognorm(sigma, mean - scale * moments(sigma)[0], scale)


def test_it_agrees_with_scipy_in_a_river_that_runs_dry():
    flows = np.r_[np.random.default_rng(0).lognormal(2, 1.5, 45), np.zeros(5)]
    roots = lognormal_with_the_l_moments_of(flows[:45] ** 0.25)
    fit = FlowFit.of(flows)
    assert_allclose(
        fit.index(flows[:45]), stats.norm.ppf(0.1 + 0.9 * roots.cdf(flows[:45] ** 0.25)), atol=2e-3
    )
    assert_allclose(fit.index(0), stats.norm.ppf(6 / 102))


def test_a_flow_that_has_run_backwards_is_fitted_as_it_is():
    flows = np.random.default_rng(1).lognormal(2, 0.6, 50) - 6
    expected = stats.norm.ppf(lognormal_with_the_l_moments_of(flows).cdf(flows))
    fit = FlowFit.of(flows)
    assert_allclose(fit.index(flows), expected.clip(-3.09, 3.09), atol=2e-3)
    assert fit.total(-1) < 0


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.lognormal(0, 1.5, n),
        lambda rng, n: rng.gamma(0.7, 10, n),
        lambda rng, n: 100 * rng.weibull(6, n),
        lambda rng, n: rng.normal(1, 3, n),
    ],
)
def test_it_is_about_standard_normal(draw):
    index = ssi(draw(np.random.default_rng(2), 12 * 100), scale=1)
    assert stats.kstest(index, "norm").statistic < 0.03


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.floats(-1, 2.5), st.floats(1e-3, 1e6), st.sampled_from([0, 1]))
def test_a_total_gives_its_index_back_in_any_unit(seed, index, unit, offset):
    flows = np.random.default_rng(seed).lognormal(0, 0.8, 40) - offset
    total = FlowFit.of(flows).total(index)
    assert_allclose(FlowFit.of(flows * unit).index(total * unit), index, atol=1e-6)


def test_what_cannot_be_fitted_has_no_index():
    rising = np.arange(1.0, 31)
    for flows in (rising[:19], np.full(30, 2.0), np.where(rising > 26, rising, 0), rising * np.nan):
        fit = FlowFit.of(flows)
        assert np.isnan([fit.index(0), fit.index(3), fit.total(-1)]).all()
    assert FlowFit.of(np.where(rising > 15, rising, 0)).total(-1) == -1
