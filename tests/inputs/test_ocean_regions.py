import numpy as np

from ombros.inputs.reduction import REGIONS, Reduction

LAT, LON = (axis.ravel() for axis in np.meshgrid(np.arange(-28, 29, 4.0), np.arange(0, 360, 4.0)))
RNG = np.random.default_rng(0)
NOISE, STATE = RNG.normal(size=(30, len(LAT))), RNG.normal(size=(30, 1))


def regions(values):
    return Reduction.of(values, 12 * np.arange(len(values)), LAT, LON).regions


def test_only_a_region_whose_points_move_together_is_an_index():
    east_pacific = (abs(LAT) <= 5) & (LON > 212) & (LON <= 240)
    assert regions(NOISE) == ()
    assert regions(NOISE + STATE * east_pacific) == ("Nino 3.4",)
    assert regions(NOISE + STATE) == tuple(REGIONS)
