"""Weights for the members of a method, from the errors that they have already made."""

import numpy as np
from scipy.optimize import nnls

from ombros import gaps
from ombros.forecasting.ridge import redundancy

_PRIOR_SD = 0.25  # How far a weight is expected to lie from its prior.


def blend_weights(errors: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Weights that are not negative and sum to one, from (member, station, month) errors.

    They minimise the blend's squared error, held towards the prior. Skill of a few percent takes
    decades to measure, so weights that followed the errors freely would mostly follow noise.
    """
    known = np.isfinite(errors).all(axis=0)
    errors = np.where(known, errors, 0)
    if len(prior) == 1 or not errors.any():
        return prior
    best = errors[(errors**2).sum(axis=(1, 2)).argmin()]
    noise = np.sqrt(gaps.ratio((best**2).sum(), known.sum()) * redundancy(best))
    evidence = errors[:, known].T / max(noise, 1e-6 * abs(errors).max())
    sum_to_one = np.full(len(prior), 1e3 * (1 + np.linalg.norm(evidence)))
    system = np.vstack([evidence, np.eye(len(prior)) / _PRIOR_SD, sum_to_one])
    weights = nnls(
        system, np.r_[np.zeros(len(evidence)), prior / _PRIOR_SD, sum_to_one[0]], maxiter=200
    )[0]
    return weights / weights.sum()
