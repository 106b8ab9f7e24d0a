"""How much narrower than climatology a method's range may be, from the errors it has made."""

import numpy as np

from ombros import gaps, months
from ombros.forecasting.blend import WINDOW_YEARS
from ombros.forecasting.shape import Shape
from ombros.gaps import filled, ratio
from ombros.scores.probabilistic import at

# Weights of other cells' errors in a cell's own ratio. One cell has 15 errors at most.
_NEXT_MONTH, _OTHER_MONTH, _OTHER_STATION = 0.5, 0.03, 0.1
# Rain is about as hard to forecast at one gauge as at the next. A slow well is far easier than a
# quick one, and would get much too wide a range from it.
_OTHER_STORE = 0.01
_CASES_TO_STAND_ALONE = 60  # By then its own stretch counts as much as its group's.
_CASES_TO_TRUST = 24  # A spread is measured to about 15% by then.
_MOST_EXPECTED = 0.75  # Of the variance. Boldness alone earns no more, in case it is rashness.
_CLEAR_SURPRISE = 2.25  # Three standard errors of the log of a spread, times the root of the cases.
_MOST_STRETCH = 2
_DECILES_APART = 2.563  # Standard deviations from a normal's 10% to its 90%.

_MONTH_WEIGHTS = np.select([months.APART == 0, months.APART == 1], [1, _NEXT_MONTH], _OTHER_MONTH)


def learn_width(
    shape: Shape, issued: np.ndarray, usual: np.ndarray, *, is_rain: bool = True
) -> np.ndarray:
    """(station, 12) factors on the shape's spread, from (station, month) past forecasts.

    ``issued`` are the method's and ``usual`` smoothed climatology's. Both are filed under their
    targets, on the axis of the shape's own History. Each ratio is of sums over the same cases, with
    most weight on the cell's own, so a method without skill gets 1 with hardly any noise.

    1. A forecast that is as bold as it should be leaves ``sqrt(1 - var(issued - usual) /
       var(shape))`` of the spread. That is the factor expected.
    2. The factor measured is ``sum(|observed - issued|) / sum(|observed - usual|)``, stretched
       until the 80% range would have held 80% of those cases.
    3. After n targets, the measured one counts by ``n / (n + 24)`` in their geometric mean.
       It counts sooner if it is too far from the expected one to be chance.
    """
    window = slice(-WINDOW_YEARS - 2, None)
    observed = shape.on_scale(shape.observed[..., window])
    errors, plain = (
        observed - shape.on_scale(months.by_year(said).swapaxes(1, 2)[..., window])
        for said in (issued, usual)
    )
    real = np.isfinite(errors + plain)
    sd = filled(at(shape.errors, 0.9) - at(shape.errors, 0.1))[..., None] / _DECILES_APART
    typical = sd.mean(axis=1, keepdims=True)
    own, others, sd = (np.where(real, ratio(part, typical, 0), 0) for part in (errors, plain, sd))
    shared = _OTHER_STATION if is_rain else _OTHER_STORE
    expected = np.sqrt(
        1 - np.minimum(_ratio((own - others) ** 2, sd**2, shared, 0), _MOST_EXPECTED)
    )
    measured = _ratio(abs(own), abs(others), shared, 1)
    # Ties at zero make coverage meaningless in a dry season.
    usually_wet = (at(shape.past, 0.1) != 0)[..., None]
    wet_errors = np.where(usually_wet, errors, np.nan)
    measured *= _stretch(wet_errors, shape.errors, measured[..., None], each=not is_rain)
    cases = real.any(axis=0).sum()
    surprise = abs(np.log(np.maximum(measured, 1e-9) / expected)) * np.sqrt(cases) / _CLEAR_SURPRISE
    trust = cases / (cases + _CASES_TO_TRUST / (1 + surprise**4))
    return expected * (measured / expected) ** trust


def _ratio(top: np.ndarray, bottom: np.ndarray, shared: float, otherwise: float) -> np.ndarray:
    """(station, 12) ratios of weighted sums of (station, 12, year) values."""
    by_cell = np.array([top.sum(axis=-1), bottom.sum(axis=-1)]) @ _MONTH_WEIGHTS
    pooled = (1 - shared) * by_cell + shared * by_cell.sum(axis=1, keepdims=True)
    return ratio(pooled[0], pooled[1], otherwise)


def _stretch(
    errors: np.ndarray, quantiles: np.ndarray, width: np.ndarray, *, each: bool
) -> np.ndarray:
    """The factor at which the 80% range would have held 80%: the group's, or ``each`` station's."""
    low, middle, high = (at(quantiles, level)[..., None] for level in (0.1, 0.5, 0.9))
    beyond = errors - middle * np.minimum(width, 1) ** 2
    reach = width * np.where(beyond > 0, high - middle, middle - low)
    needed = ratio(abs(beyond), reach * (reach > 1e-9)).reshape(len(errors), -1)

    def holding(factors: np.ndarray) -> np.ndarray:
        return np.clip(filled(gaps.quantiles(factors, [0.8]), 1), 1 / _MOST_STRETCH, _MOST_STRETCH)

    of_group = holding(needed.ravel())
    if not each:
        return of_group
    cases = np.isfinite(needed).sum(axis=-1, keepdims=True)
    return of_group * (holding(needed) / of_group) ** (cases / (cases + _CASES_TO_STAND_ALONE))
