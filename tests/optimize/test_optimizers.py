import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from ombros import SettingsError
from ombros.optimize import OPTIMIZERS, Bat, FlowRegime, ParticleSwarm, henry_gas, minimize

SEARCHES = ["pso", "hgso", "bat", "fra"]
OPTIMUM = 4 * np.sin(np.arange(1, 11))


def sphere(x):
    return ((x - OPTIMUM) ** 2).sum(axis=1)


def rastrigin(x):
    return 100 + ((x - OPTIMUM) ** 2 - 10 * np.cos(2 * np.pi * (x - OPTIMUM))).sum(axis=1)


def rosenbrock(x):
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


def median_minimum(objective, method, offset=0, **options):
    bounds = [(offset - 5, offset + 5)] * 10
    return np.median(
        [
            minimize(lambda x: objective(x - offset), bounds, method=method, seed=s, **options).fun
            for s in range(10)
        ]
    )


@pytest.mark.parametrize("method", SEARCHES)
@pytest.mark.parametrize(
    ("objective", "offset", "bound"),
    [(sphere, 0, 1e-3), (sphere, 100, 1e-3), (rastrigin, 0, 60), (rosenbrock, 0, 20)],
)
def test_defaults_meet_the_acceptance_bounds(method, objective, offset, bound):
    assert median_minimum(objective, method, offset) < bound


@pytest.mark.parametrize(
    ("method", "low", "high"),
    [("hgso", 0.02, 2), ("bat", 0.01, 0.2), ("fra", 30, 70), ("random", 8, 18)],
)
def test_published_forms_and_the_control_show_their_known_faults(method, low, high):
    assert low < median_minimum(sphere, method, published=True) < high


def test_worked_examples():
    swarm, velocity = ParticleSwarm(), np.array([0.5])
    swarm.accelerate(
        velocity,
        np.array([2.0 - 1]),
        np.array([3.0 - 1]),
        0.5 * swarm.own_pull,
        0.5 * swarm.social_pull,
    )
    assert velocity[0] == pytest.approx(2.60917)
    assert 0.02 * henry_gas.cooling(0.005, 0.01) == pytest.approx(0.0198996, abs=1e-7)
    assert henry_gas.interaction(np.array([1.0, 2.0]))[1] == pytest.approx(0.599179, abs=1e-6)
    assert 2 + Bat().accelerate(0, 0 - 2, 0.5) == 1
    assert 2 + Bat(published=True).accelerate(0, 0 - 2, 0.5) == 3
    factors = np.array([3.2e6, 1e5])
    assert_allclose(FlowRegime().step_share(factors), [0.555, 0.470547], atol=1e-6)
    assert FlowRegime(published=True).step_share(factors)[0] == pytest.approx(0.000753, abs=1e-6)


@pytest.mark.parametrize("method", OPTIMIZERS)
@given(
    seed=st.integers(0, 99),
    population=st.integers(2, 9),
    published=st.booleans(),
    dtype=st.sampled_from(["f4", "f8"]),
)
def test_the_result_is_the_best_point_evaluated_inside_the_box(
    method, seed, population, published, dtype
):
    seen = []

    def objective(x):  # Negative, and undefined in part of the box.
        seen.append((x.copy(), np.where(x[:, 0] > 2.5, np.nan, x.sum(axis=1) - 50)))
        return seen[-1][1].copy()

    options = {
        "method": method,
        "population": population,
        "iterations": 6,
        "seed": seed,
        "published": published,
        "dtype": dtype,
    }
    best = minimize(objective, [(1, 3), (-2, 0)], **options)
    points, costs = (np.concatenate(part) for part in zip(*seen, strict=True))
    assert points.dtype == dtype
    assert ((points >= [1, -2]) & (points <= [3, 0])).all()
    assert best.nfev == len(points)
    assert best.fun == np.nanmin(np.r_[costs, np.inf])
    assert_array_equal(best.x, minimize(objective, [(1, 3), (-2, 0)], **options).x)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "ant"}, "Choose from"),
        ({"bounds": [(1, 0)]}, "Bounds"),
        ({"objective": np.sum}, "one value per member"),
    ],
)
def test_misuse_is_explained(options, message):
    with pytest.raises(SettingsError, match=message):
        minimize(**{"objective": sphere, "bounds": [(0, 1)] * 10} | options)
