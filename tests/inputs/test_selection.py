import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from statsmodels.multivariate.factor_rotation import rotate_factors

from ombros.inputs import (
    gamma_test,
    kmo,
    lag_correlations,
    lagged,
    principal_components,
    select_by_loadings,
    varimax,
)

RNG = np.random.default_rng(0)
MIXED = RNG.normal(size=(200, 3)) @ RNG.normal(size=(3, 7)) + RNG.normal(size=(200, 7))


def test_lags_are_shifts_that_keep_gaps():
    rain = pd.Series([1, 2, 3, np.nan, 5, 6])
    table = lagged({"rain": rain}, {"rain": [1, 2]})
    assert table.loc[2].tolist() == [2, 1]
    assert_array_equal(table, np.column_stack([rain.shift(1), rain.shift(2)]))


def test_lag_correlations_of_a_sine_are_cosines():
    wave = np.sin(np.arange(1212) * np.pi / 6)
    table = lag_correlations(lagged({"rain": wave}, {"rain": [1, 3, 6]}), wave)
    assert_allclose(table["correlation"], [3**0.5 / 2, 0, -1], atol=0.01)
    assert table["significant"].tolist() == [True, False, True]


def test_three_variables_correlated_by_a_half():
    white = np.linalg.qr(MIXED[:, :3] - MIXED[:, :3].mean(axis=0))[0]
    inputs = white @ np.linalg.cholesky(0.5 + 0.5 * np.eye(3)).T
    assert_allclose(principal_components(inputs).eigenvalues, [2, 0.5, 0.5])
    assert kmo(inputs) == pytest.approx(0.692308, abs=1e-6)
    assert principal_components(inputs).retained == 2
    assert principal_components(inputs, rule="kaiser").retained == 1
    assert np.isnan(kmo(inputs[:, [0, 0, 1]]))


def test_components_equal_scikit_learns():
    ours, standard = principal_components(MIXED), (MIXED - MIXED.mean(axis=0)) / MIXED.std(axis=0)
    theirs = PCA(ours.retained).fit(standard)
    assert_allclose(ours.eigenvalues[: ours.retained], theirs.explained_variance_ * 199 / 200)
    assert_allclose(ours.scores(MIXED), theirs.transform(standard), atol=1e-9)


def test_varimax_equals_statsmodels():
    loadings = principal_components(MIXED).loadings
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    theirs = rotate_factors(loadings / lengths, "varimax")[0] * lengths
    assert_allclose(
        np.sort(abs(varimax(loadings)), axis=1), np.sort(abs(theirs), axis=1), atol=1e-4
    )
    assert_allclose(np.linalg.norm(varimax(loadings), axis=1), lengths[:, 0])


def test_loadings_keep_the_strong_inputs_and_each_components_strongest():
    assert select_by_loadings(
        np.array([[0.9, 0], [-0.8, 0.1], [0.5, 0.5], [0.1, -0.7]])
    ).tolist() == [0, 1, 3]


def test_gamma_test():
    worked = gamma_test([[0], [1], [3], [7]], [0, 2, 1, 5], neighbours=2, scale=False)
    assert_allclose(
        [*worked.delta, *worked.gamma, worked.noise], [5.5, 14.5, 3.125, 1.5, 4.118056], atol=1e-6
    )
    x = np.linspace(0, 2 * np.pi, 2000)
    assert gamma_test(
        x[:, None], np.sin(x) + np.random.default_rng(1).normal(0, 0.3, 2000)
    ).noise == pytest.approx(0.09, abs=0.01)
    assert gamma_test([[0], [0], [5], [5]], [0, 2, 0, 2], neighbours=1).gamma[0] == 2
