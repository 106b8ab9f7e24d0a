"""What a place probably had in months that it has not reported, from the gauges that have."""

import numpy as np
from scipy.special import stdtrit

from ombros import gaps, months

FEWEST_SHARED_YEARS = 10  # With fewer, the error of an estimate is itself a guess.
DRAWS = 200
_DONORS = 5  # More add little, and are less alike.
_MOST_LIKENESS = 0.99  # So that a near copy has a large weight, and not an infinite one.


def estimated_total(
    series: np.ndarray, gauges: np.ndarray, missing: np.ndarray, *, amount: bool, lasting: bool
) -> np.ndarray:
    """`DRAWS` equally likely, rising totals of a place's missing months. NaN if none can be made.

    The total y of those months in earlier years is regressed on an index of the same months at the
    five most alike gauges. Amounts are taken in square roots. The draws are the regression's
    prediction interval, ``x b + t s sqrt(1 + x inverse(X'X) x')``, with Student's t.

    Parameters
    ----------
    series, gauges
        (month,) and (gauge, month), from a January to the last missing month or beyond.
    missing
        The positions of the months, within the last twelve. The gauges have reported them.
    amount
        The series is never negative.
    lasting
        The series remembers, as a river does, so its month before the first gap is an input too.
    """
    years_back = 12 * np.arange((missing[0] - 1) // 12 + 1)
    same_months = missing - years_back[:, None]  # This year first.

    def on_scale(values: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(values, 0)) if amount else values

    totals = on_scale(series[same_months].sum(axis=-1))
    earlier = slice(missing[0])
    likeness = _likeness(on_scale(series[earlier]), on_scale(gauges[:, earlier]))
    inputs = [_index(on_scale(gauges[:, same_months].sum(axis=-1)), totals, likeness)]
    if lasting and np.isfinite(series[missing[0] - 1]):
        inputs.append(on_scale(series[same_months[:, 0] - 1]))
    draws = _predicted(np.column_stack([np.ones(len(totals)), *inputs]), totals)
    return np.maximum(draws, 0) ** 2 if amount else draws


def _likeness(series: np.ndarray, gauges: np.ndarray) -> np.ndarray:
    """(gauge,) correlations of standardised anomalies.

    All calendar months count. Gauges chosen on the few cases of the regression would fit those by
    luck, and its error would be too small.
    """
    anomalies = _standardised(months.by_year(np.vstack([series, gauges]))).reshape(
        len(gauges) + 1, -1
    )
    shared = np.isfinite(anomalies[0] + anomalies[1:])
    place, others = np.where(shared, anomalies[0], 0), np.where(shared, anomalies[1:], 0)
    sizes = np.linalg.norm(place, axis=1) * np.linalg.norm(others, axis=1)
    return gaps.ratio((place * others).sum(axis=1), sizes, 0)


def _index(of_gauges: np.ndarray, totals: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """(year,) the mean standardised total of the most alike gauges, weighted by r² / (1 - r²)."""
    shared_years = np.isfinite(of_gauges + totals).sum(axis=1)
    usable = np.flatnonzero((shared_years >= FEWEST_SHARED_YEARS) & (likeness > 0))
    donors = usable[np.argsort(-likeness[usable], kind="stable")[:_DONORS]]
    explained = np.minimum(likeness[donors], _MOST_LIKENESS) ** 2
    weights, standard = explained / (1 - explained), _standardised(of_gauges[donors])
    return gaps.ratio(weights @ gaps.filled(standard), weights @ np.isfinite(standard))


def _standardised(yearly: np.ndarray) -> np.ndarray:
    """Anomalies along the second axis, of years. What never varies has anomalies of zero."""
    departures = yearly - gaps.mean(yearly, axis=1)[:, None]
    sd = np.sqrt(gaps.mean(departures**2, axis=1))[:, None]
    return departures / np.where(sd > 0, sd, 1)


def _predicted(inputs: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Draws for the first row of (year, input), from a regression on the other rows."""
    known = np.isfinite(inputs.sum(axis=1) + totals)
    if known.sum() < FEWEST_SHARED_YEARS:
        return np.full(DRAWS, np.nan)
    weights = np.linalg.pinv(inputs[known])
    errors = totals[known] - inputs[known] @ weights @ totals[known]
    freedom, of_years = known.sum() - inputs.shape[1], inputs[0] @ weights
    spread = np.sqrt(errors @ errors / freedom * (1 + of_years @ of_years))
    return of_years @ totals[known] + spread * stdtrit(freedom, (np.arange(DRAWS) + 0.5) / DRAWS)
