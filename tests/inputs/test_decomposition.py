import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PyEMD import EEMD
from scipy.interpolate import CubicSpline
from sklearn.linear_model import LinearRegression

from ombros.inputs import eemd, eemd_inputs, emd_kernel

NOISE = np.random.default_rng(0).normal(size=400)


def test_envelopes_are_natural_cubic_splines():
    at, value, out = np.array([-4, -1, 2, 3, 9, 14, 22]), NOISE[:7].copy(), np.zeros(20)
    emd_kernel.add_spline(at, value, 7, np.empty((2, 7)), out)
    assert_allclose(out, CubicSpline(at, value, bc_type="natural")(np.arange(20)), atol=1e-12)


def test_two_tones_and_a_trend_come_apart():
    t = np.arange(300)
    fast, slow = np.sin(t * 2 * np.pi / 8), 2 * np.sin(t * 2 * np.pi / 50)
    modes = eemd(fast + slow + t / 100, trials=1, noise=0)
    assert_allclose(modes[0, 30:-30], fast[30:-30], atol=0.06)
    assert np.corrcoef(modes[1, 50:-50], slow[50:-50])[0, 1] > 0.99
    assert_allclose(modes.sum(axis=0), fast + slow + t / 100)


def test_modes_agree_with_pyemd():
    series = NOISE[:150] + np.sin(np.arange(150) * np.pi / 6)
    oracle = EEMD(
        trials=30,
        noise_width=0.2 * series.std() / np.ptp(series),
        parallel=False,
        separate_trends=True,
        FIXE=10,
    )
    oracle.noise_seed(0)
    for ours, theirs in zip(eemd(series)[:3], oracle.eemd(series, max_imf=3), strict=False):
        assert np.corrcoef(ours[10:-10], theirs[10:-10])[0, 1] > 0.95


def test_a_row_holds_only_its_own_past():
    rows = eemd_inputs(NOISE[:80], trials=3)
    assert np.isnan(rows[:47]).all()
    assert_allclose(rows[47:].reshape(-1, 4, 5).sum(axis=1)[:, 0], NOISE[47:80])
    altered = eemd_inputs(np.r_[NOISE[:60], NOISE[100:120]], trials=3)
    assert_array_equal(altered[:60], rows[:60])
    assert (altered[60:] != rows[60:]).any(axis=1).all()


def test_white_noise_earns_no_skill_where_decomposing_the_whole_record_would():
    def tested(rows):
        return LinearRegression().fit(rows[50:280], NOISE[51:281]).score(rows[280:-1], NOISE[281:])

    modes = eemd(NOISE, trials=10)
    assert tested(np.column_stack([np.roll(modes.T, lag, axis=0) for lag in range(5)])) > 0.25
    assert tested(eemd_inputs(NOISE, trials=10)) < 0
