import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from ombros.forecasting import band, input_draws, perturbed_draws, residual_draws
from ombros.forecasting.blend import blend_weights
from ombros.forecasting.calibration import calibrate
from ombros.forecasting.monte_carlo import fit_rainfall
from ombros.scores import LEVELS

RNG = np.random.default_rng(0)


def test_blend_weights_reach_the_inverse_variance_optimum_but_start_at_the_prior():
    errors = RNG.normal(size=(2, 1, 20_000)) * np.array([1, 2])[:, None, None]
    assert_allclose(blend_weights(errors, np.array([0.1, 0.9])), [0.8, 0.2], atol=0.02)
    assert_allclose(blend_weights(errors * np.nan, np.array([0.1, 0.9])), [0.1, 0.9])


def test_calibration_recovers_a_skewed_distribution_with_a_mass_at_zero():
    rain = RNG.gamma(2, 30, (4, 2400)) * (RNG.random((4, 2400)) > 0.32)
    mean = np.full((4, 2400), 0.68 * 60)
    quantiles = (
        calibrate(rain, mean, mean[:, :12], True)
        .quantiles(mean[:, :12], np.arange(12))
        .mean(axis=(0, 1))
    )
    truth = stats.gamma.ppf(np.maximum(LEVELS - 0.32, 0) / 0.68, 2, scale=30)
    assert (quantiles[LEVELS <= 0.2] == 0).all()
    assert_allclose(quantiles[LEVELS >= 0.5], truth[LEVELS >= 0.5], rtol=0.1)


def test_the_width_follows_the_real_errors_not_the_climate():
    signal = RNG.normal(0, 10, (2, 600))
    issued = np.where(np.arange(600) >= 420, signal, np.nan)
    errors = calibrate(signal + RNG.normal(size=(2, 600)), issued, np.zeros((2, 12)), False).errors
    assert errors[..., LEVELS == 0.9].mean() == pytest.approx(1.28, rel=0.25)


def test_monte_carlo_modes_match_their_closed_forms():
    residual = residual_draws(
        np.array([100.0, 0]), stats.norm.ppf(np.arange(0.5, 1000) / 1000, scale=10)
    )
    assert residual.shape == (2000, 2)
    assert_allclose(band(residual), [[80.4, 0], [119.6, 19.6]], atol=1.5)
    inputs, kinds = np.array([[50.0, 20]]), ["rain", "temp"]
    assert perturbed_draws(lambda x: x[:, 0], inputs, kinds).std() == pytest.approx(5, rel=0.06)
    assert perturbed_draws(lambda x: x[:, 1], inputs, kinds).std() == pytest.approx(0.5, rel=0.06)
    samples = {
        "rain": np.r_[np.zeros(500), RNG.gamma(2, 30, 1500)],
        "temp": RNG.normal(20, 3, 2000),
    }
    drawn = input_draws(lambda x: x[:, 0], samples, kinds, months=3)
    assert ((drawn == 0).mean(), drawn.mean()) == pytest.approx((0.25, 45), rel=0.07)
    assert input_draws(lambda x: x[:, 1], samples, kinds, months=3).std() == pytest.approx(
        3, rel=0.06
    )


@pytest.mark.parametrize("family", [stats.gamma(3), stats.lognorm(1), stats.weibull_min(3)])
def test_aic_picks_the_true_family(family):
    assert fit_rainfall(family.rvs(2000, random_state=0)).dist.name == family.dist.name
