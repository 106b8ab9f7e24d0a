from itertools import combinations

import pyDOE3
import pytest
from numpy.testing import assert_array_equal

from ombros.optimize import TAGUCHI_FACTORS, grid_search, signal_to_noise, taguchi
from ombros.optimize.tuning import L16


def test_the_design_is_the_standard_orthogonal_array():
    assert_array_equal(L16, pyDOE3.get_orthogonal_array("L16(4^5)"))
    assert all(len({*zip(a, b, strict=True)}) == 16 for a, b in combinations(L16.T, 2))
    assert signal_to_noise([2, 4]) == pytest.approx(-10)


def test_taguchi_finds_a_best_combination_that_it_never_tried_on_a_fixed_budget():
    budgets = set()

    def error(trial, repeat):
        budgets.add(trial["population"] * trial["iterations"])
        return (
            (1 + abs(trial["population"] - 60))
            * (1 + abs(trial["inertia"] - 0.4))
            * trial["own_pull"]
            / trial["social_pull"]
        )

    tuned = taguchi(error, TAGUCHI_FACTORS["pso"], evaluations=2400)
    assert tuned.best == {
        "population": 60,
        "inertia": 0.4,
        "own_pull": 1,
        "social_pull": 2,
        "iterations": 40,
    }
    assert (
        tuned.trials["validation_rmse"].iloc[-1] == 0.5 < tuned.trials["validation_rmse"][:16].min()
    )
    assert budgets == {2400}


def test_the_grid_reports_mean_and_spread():
    tuned = grid_search(
        lambda trial, repeat: abs(trial["population"] - 300) + trial["iterations"] + repeat
    )
    assert tuned.best == {"population": 300, "iterations": 200}
    chosen = tuned.table[tuned.table["chosen"]].iloc[0]
    assert (chosen["validation_rmse"], chosen["validation_rmse_sd"]) == pytest.approx(
        (201, (2 / 3) ** 0.5)
    )
