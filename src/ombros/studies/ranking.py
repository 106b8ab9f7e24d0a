"""Which of a study's methods can be told apart on its test months."""

import numpy as np
import pandas as pd

from ombros import gaps, months
from ombros.scores.bootstrap import year_weights
from ombros.scores.differences import paired_differences
from ombros.seeds import derive_seed
from ombros.studies.rows import each_seed

# Student's t on a handful of years tells nothing apart, so a shorter test is cut into quarters.
_MONTHS_FOR_WHOLE_YEARS = 96


def differences(predictions: pd.DataFrame, scenario: str, seed: int) -> pd.DataFrame:
    """Paired differences in test MSSS: the median over seeds, then the mean over stations.

    Each draw resamples blocks of months, the same for every method and station. It also resamples
    each method's seeds, or two runs of one optimiser could pass for different methods.
    Climatology's error in the sample itself is the unit throughout.

    Parameters
    ----------
    predictions
        The study's table.
    scenario
        The inputs on which methods are compared. Those with EEMD join in, since they share its
        test months. A method that is missing at any of its stations is left out.
    """
    tested = predictions[predictions["period"] == "test"]
    main = tested[tested["scenario"] == scenario]
    stations = main["station"].unique()
    eemd = tested[tested["method"].str.endswith("+eemd") & tested["station"].isin(stations)]
    tested = pd.concat([main, eemd], ignore_index=True)
    counts = tested.groupby("method", sort=False)["station"].nunique()
    names = list(counts.index[counts == len(stations)])

    month = tested["date"].map(months.parse).to_numpy()
    length = 12 if len(np.unique(month)) >= _MONTHS_FOR_WHOLE_YEARS else 3
    _, block, sizes = np.unique(
        (month - month.min()) // length, return_inverse=True, return_counts=True
    )
    weights = year_weights(len(sizes), seed)  # (draw, block)
    skill = np.empty((len(names), len(weights), len(stations)))
    for column, (station, table) in enumerate(tested.groupby("station")):
        losses = {
            method: (each_seed(rows) - rows["observed"].to_numpy()) ** 2
            @ _shares(weights[:, block[rows.index]]).T
            for method, rows in table.groupby("method")
        }  # Mean squared errors, (seed, draw).
        for row, method in enumerate(names):
            loss = losses[method]
            rng = np.random.default_rng(derive_seed(seed, station, method, "seeds"))
            picked = rng.integers(len(loss), size=loss.shape)
            picked[:, 0] = np.arange(len(loss))
            typical = np.median(np.take_along_axis(loss, picked, axis=0), axis=0)
            skill[row, :, column] = 1 - gaps.ratio(typical, losses["climatology"][0, 0])
    # Blocks of unequal size count for fewer (Kish's effective number).
    return paired_differences(gaps.mean(skill), names, sizes.sum() ** 2 / (sizes**2).sum())


def _shares(counts: np.ndarray) -> np.ndarray:
    """(draw, month) weights that sum to one; NaN for a draw that misses a station's months."""
    return gaps.ratio(counts, counts.sum(axis=1, keepdims=True))
