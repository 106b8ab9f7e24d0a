"""The linear model of a season: an average of small regressions, weighted by their evidence.

Twenty or thirty cases cannot choose among predictors: the choice would mostly fit noise. So every
candidate is shrunk by a prior, and they are averaged (Wang, Schepen and Robertson, 2012).
The constants are round numbers from a broad plateau in ``benchmarks/seasons.py``.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ombros import gaps
from ombros.forecasting.linear import Linear, redundancy
from ombros.inputs.rows import Rows

_FEWEST_YEARS = 5
# Each candidate is tried as a modest effect and as a strong one: the share of the variance that
# it leaves, a factor on its prior, and a factor on its odds.
_STRENGTHS = ((0.9, 1.0, 0.95), (0.55, 2.0, 0.05))
# The odds of each candidate before any evidence, where one signal alone has 1. Higher odds of none
# give fewer false leans, but cost most where a real signal is weak (benchmarks/seasons.py).
_ODDS_OF_NONE, _ODDS_OF_FAMILY, _ODDS_OF_ALL = 1, 2, 4
_SHRINKAGE_OF_ALL = 0.5  # When all the signals act at once, each is expected to do less.
# Alike stations are worth more than one, but far fewer than their number: that to this power.
_EVIDENCE_POWER = 0.3


@dataclass(frozen=True)
class _Candidate:
    """A regression on some columns, with the prior mean and standard deviation of each."""

    columns: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    odds: float
    noise: float = 1.0


def fit_average(rows: Rows) -> Linear:
    """Average Bayesian regressions on each family of signals, on all of them, and on none.

    For a station's (year, column) inputs X and standardised totals y, a candidate with the prior
    ``N(m, diag(s²))`` has::

        A = X'X / noise + diag(1 / s²)
        b = inverse(A) (X'y / noise + m / s²)
        log evidence = (b'A b - sum((m / s)²) - y'y / noise - log(det A prod(s²) noiseⁿ)) / 2

    Stations share their evidence by their squared correlation. The coefficients are fitted to the
    same kind of mean of alike stations' totals, which keeps the signal and loses local showers.
    """
    known = np.isfinite(rows.target)
    if known.sum(axis=1).max() < _FEWEST_YEARS or not rows.signals:
        return Linear.empty(rows)
    target, inputs = gaps.filled(rows.target), rows.inputs * known[:, None]
    sizes = np.linalg.norm(target, axis=1)
    correlation = gaps.ratio(target @ target.T, np.outer(sizes, sizes), 0)
    along = np.maximum(correlation, 0) ** 2
    smoothed = gaps.ratio(along @ target, along @ known, 0)
    gram = inputs @ inputs.transpose(0, 2, 1)
    moments = inputs @ np.stack([target, smoothed], axis=-1)

    candidates = list(_candidates(rows))
    coefficients = np.zeros((len(candidates), *moments.shape[:2]))
    evidence = np.zeros((len(candidates), len(target)))
    for number, candidate in enumerate(candidates):
        own, precision = candidate.columns, candidate.sd**-2.0
        system = gram[:, own[:, None], own] / candidate.noise + np.diag(precision)
        pull = moments[:, own] / candidate.noise + (precision * candidate.mean)[:, None]
        found = np.linalg.solve(system, pull)
        coefficients[number][:, own] = found[..., 1]
        fit = (found[..., 0] * pull[..., 0]).sum(axis=1) - precision @ candidate.mean**2
        fit -= sizes**2 / candidate.noise + known.sum(axis=1) * np.log(candidate.noise)
        evidence[number] = (fit - np.linalg.slogdet(system)[1] + np.log(precision).sum()) / 2
    odds = np.log([[candidate.odds] for candidate in candidates])
    weights = softmax(evidence @ _sharing(correlation**2) + odds, axis=0)
    # A signal that was never seen has earned nothing, whatever was expected of it.
    average = (weights[..., None] * coefficients).sum(axis=0) * inputs.any(axis=-1)
    effect = np.sqrt((average**2).mean(axis=0))
    return Linear(average, effect**2 + (rows.columns.prior / 4) ** 2, effect, redundancy(target))


def _candidates(rows: Rows) -> Iterator[_Candidate]:
    columns = rows.columns
    yield _Candidate(np.zeros(0, int), np.zeros(0), np.zeros(0), _ODDS_OF_NONE)
    # Signals that are expected to act, such as several models' rain, share out that one effect.
    shared = columns.expected / max(np.count_nonzero(columns.expected), 1)
    for noise, size, likely in _STRENGTHS:
        for family in np.unique(columns.family):
            own = np.flatnonzero(columns.family == family)
            odds = likely * (_ODDS_OF_FAMILY if len(own) > 1 else 1)
            yield _Candidate(own, columns.expected[own], size * columns.prior[own], odds, noise)
        sd = size * _SHRINKAGE_OF_ALL * columns.prior
        yield _Candidate(np.arange(len(sd)), shared, sd, likely * _ODDS_OF_ALL, noise)


def _sharing(alike: np.ndarray) -> np.ndarray:
    """(station lending, station borrowing) weights on the log evidence."""
    shares = gaps.ratio(alike, alike.sum(axis=0), 0)
    independent = gaps.ratio(1, (shares * (alike @ shares)).sum(axis=0), 1)
    return shares * independent**_EVIDENCE_POWER
