"""The linear member: ridge regression pooled over neighbours, with learned penalties."""

from dataclasses import dataclass

import numpy as np

from ombros import gaps
from ombros.inputs.anomalies import Rows

_PRIOR_STRENGTH = 2  # Degrees of freedom of the prior on each family's variance.
_UPDATES = 12
_FEWEST_ROWS = 12


@dataclass(frozen=True)
class Ridge:
    """Coefficients for each (station, column), and what the fit learned about the inputs.

    Attributes
    ----------
    variance
        The prior variance of each coefficient, once the evidence has been heard.
    effect
        The standard deviation that each column adds to the forecast.
    redundancy
        How many stations' rows carry the information of one, since neighbours share their weather.
    """

    coefficients: np.ndarray
    variance: np.ndarray
    effect: np.ndarray
    redundancy: float

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs * self.coefficients[:, None]).sum(axis=-1)


def redundancy(errors: np.ndarray) -> float:
    """The design effect of (station, month) errors with zeros in gaps: 1 if independent."""
    return max(1.0, float(gaps.ratio((errors.sum(axis=0) ** 2).sum(), (errors**2).sum(), 1)))


def fit_ridge(rows: Rows) -> Ridge:
    """Fit shared coefficients by MacKay's (1992) evidence updates, then small local departures.

    Each family of columns earns its own variance, so a useless predictor stays near zero and a
    real one is freed from the penalty.
    """
    known = np.isfinite(rows.target)
    weight = rows.weight * known
    target, inputs = gaps.filled(rows.target) * weight, rows.inputs * weight[..., None]
    stations, _, columns = inputs.shape
    if known.sum() < _FEWEST_ROWS or not target.any():
        return Ridge(np.zeros((stations, columns)), rows.prior**2, np.zeros(columns), 1.0)
    grams, moments = inputs.transpose(0, 2, 1) @ inputs, (target[:, None] @ inputs)[:, 0]
    gram, moment, repeats = grams.sum(axis=0), moments.sum(axis=0), redundancy(target)
    squares, count = (target**2).sum(), (weight**2).sum()
    # Starting wide lets a strong predictor be seen; the rest soon shrink to their prior.
    variance, noise = np.maximum(rows.prior, 0.1) ** 2, squares / count
    for _ in range(_UPDATES):
        covariance = np.linalg.inv(gram / (noise * repeats) + np.diag(1 / variance))
        shared = covariance @ moment / (noise * repeats)
        determined = np.bincount(rows.family, 1 - covariance.diagonal() / variance)
        size = np.bincount(rows.family, (shared / rows.prior) ** 2)
        variance = (
            rows.prior**2 * ((size + _PRIOR_STRENGTH) / (determined + _PRIOR_STRENGTH))[rows.family]
        )
        noise = max(squares - shared @ moment, 1e-4 * squares) / count
    alike = min((repeats - 1) / max(known.sum() / known.any(axis=0).sum() - 1, 1e-9), 0.95)
    penalty = noise * (1 - alike) / (0.16 * rows.prior**2 + 0.2 * variance)
    local = np.linalg.solve(grams + np.diag(penalty), (moments - grams @ shared)[..., None])[..., 0]
    effect = abs(shared) * np.sqrt(gram.diagonal() / count)
    return Ridge(shared + local - local.mean(axis=0), variance, effect, repeats)
