"""The chance that a river is dry, which depends above all on whether it is dry now."""

import numpy as np
from scipy.special import expit, logit

from ombros import gaps
from ombros.inputs.sources.memory import mean_of_last

_DRY_MONTHS = 3
_TRICKLE = 0.001  # Of the mean flow. A forecast is taken by its logarithm, and may be nothing.
_NEVER = 0.02  # The usual chance is kept this far from 0 and 1.
# What is expected of each coefficient of `clues`, and its standard deviation.
_EXPECTED, _PRIOR_SD = np.array([0, 0.5, -0.3, 1, 1]), np.array([3, 0.5, 0.5, 1.5, 1.5])
_NEWTON_STEPS = 8


def dryness(values: np.ndarray) -> np.ndarray:
    """(station, month, 2): whether each month was dry, and the dry share of the last three."""
    is_dry = np.where(np.isnan(values), np.nan, values <= 0)
    lately = mean_of_last(is_dry, _DRY_MONTHS)
    return np.stack([gaps.filled(is_dry, lately), lately], axis=-1)


def clues(forecast: np.ndarray, mean: np.ndarray, usual: np.ndarray, dry: np.ndarray) -> np.ndarray:
    """(station, case, 5): 1, the log odds of a dry month, the log of the forecast, and `dryness`.

    ``mean`` is each station's mean flow, ``usual`` the share of years in which the target was dry,
    and ``dry`` is taken at the origin.
    """
    size = np.log(gaps.ratio(forecast, mean[:, None], 0) + _TRICKLE)
    odds = logit(np.clip(gaps.filled(usual), _NEVER, 1 - _NEVER))
    return np.concatenate([np.stack([np.ones(size.shape), odds, size], axis=-1), dry], axis=-1)


def chance_of_drying(past: np.ndarray, observed: np.ndarray, now: np.ndarray) -> np.ndarray:
    """(station, case) chances of nothing, by a logistic regression on the `clues`.

    It is fitted to the ``past`` clues and the (station, past case) outcomes, by Newton's method
    with a normal prior. A river that was dry in none of them, and is not now, gets 0.
    """
    known = np.isfinite(observed) & np.isfinite(past).all(axis=-1)
    past, was_dry = np.where(known[..., None], past, 0), known & (observed <= 0)
    can_dry = was_dry.any(axis=-1)[:, None] | (now[..., -1] > 0)
    if not can_dry.any():
        return np.zeros(can_dry.shape)
    slopes, precision = np.tile(_EXPECTED, (len(past), 1)), 1 / _PRIOR_SD**2
    for _ in range(_NEWTON_STEPS):
        chance = expit(np.einsum("sci,si->sc", past, slopes))
        gradient = np.einsum("sci,sc->si", past, was_dry - chance) + precision * (
            _EXPECTED - slopes
        )
        curvature = (past * (chance * (1 - chance))[..., None]).swapaxes(1, 2) @ past
        move = np.linalg.solve(curvature + np.diag(precision), gradient[..., None])[..., 0]
        slopes += np.clip(move, -1, 1)  # A full step can overshoot where dry months are rare.
    return np.where(can_dry, expit(np.einsum("sci,si->sc", gaps.filled(now), slopes)), 0)
