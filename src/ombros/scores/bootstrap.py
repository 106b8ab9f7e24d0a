"""Intervals from resampling whole years, and the verdict that follows from them."""

import numpy as np
from scipy.special import stdtrit

from ombros import gaps
from ombros.seeds import derive_seed

DRAWS = 500
CONFIDENCE = 0.9
FEWEST_MONTHS = 36
VERDICTS = ("too short", "worse", "no better", "better")


def year_weights(years: int, seed: int) -> np.ndarray:
    """How often each year counts, (1 + DRAWS, year). The first row is the sample itself."""
    rng = np.random.default_rng(derive_seed(seed, "bootstrap"))
    return np.vstack([np.ones(years), rng.multinomial(years, np.full(years, 1 / years), DRAWS)])


def interval(draws: np.ndarray, years: np.ndarray) -> np.ndarray:
    """The estimate and its 90% interval, as a last axis of three, from a last axis of draws.

    It is the bootstrap's standard error times Student's t, because percentiles of the draws are
    too narrow when there are only a few years.
    """
    resampled = draws[..., 1:]
    variance = gaps.mean((resampled - gaps.mean(resampled)[..., None]) ** 2)
    freedom = np.where(years > 1, years - 1, np.nan)
    margin = stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(variance * years / freedom)
    return np.stack([draws[..., 0], draws[..., 0] - margin, draws[..., 0] + margin], axis=-1)


def verdict(over_plain: np.ndarray, over_smooth: np.ndarray, long_enough: np.ndarray) -> np.ndarray:
    """Positions in `VERDICTS`, from the intervals of skill over the two climatologies."""
    better = (over_plain[..., 1] > 0) & (over_smooth[..., 1] > 0)
    return np.select([~long_enough, over_plain[..., 2] < 0, better], [0, 1, 3], 2)
