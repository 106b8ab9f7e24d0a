"""Monte Carlo bands around a fitted model. Each function returns (draw, month) rainfall.

Only `residual_draws` gives a prediction interval. The other two follow readings of the Iran study.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

DRAWS = 2000
RAIN_NOISE, TEMPERATURE_NOISE = 0.1, 0.5

Predict = Callable[[np.ndarray], np.ndarray]


def band(draws: np.ndarray) -> np.ndarray:
    """The 2.5th and 97.5th percentiles of each month: the 95PPU band."""
    return np.quantile(draws, [0.025, 0.975], axis=0)


def residual_draws(
    forecast: np.ndarray, errors: np.ndarray, *, draws: int = DRAWS, seed: int = 0
) -> np.ndarray:
    """Add resampled out-of-sample errors (observed minus forecast) to each forecast."""
    return np.maximum(
        forecast + np.random.default_rng(seed).choice(errors, (draws, len(forecast))), 0
    )


def perturbed_draws(
    predict: Predict, inputs: np.ndarray, kinds: Sequence[str], *, draws: int = DRAWS, seed: int = 0
) -> np.ndarray:
    """Run the model on inputs with measurement noise: 10% on rain and 0.5 degrees on temperature.

    ``kinds`` says "rain" or "temp" for each column. The model's own error is left out.
    """
    rng, is_rain = np.random.default_rng(seed), np.array(kinds) == "rain"
    noisy, shape = np.tile(inputs.astype(float), (draws, 1, 1)), (draws, len(inputs))
    noisy[..., is_rain] *= rng.gamma(RAIN_NOISE**-2, RAIN_NOISE**2, (*shape, is_rain.sum()))
    noisy[..., ~is_rain] += rng.normal(0, TEMPERATURE_NOISE, (*shape, (~is_rain).sum()))
    return np.maximum(predict(noisy.reshape(-1, len(kinds))), 0).reshape(draws, -1)


def fit_rainfall(values: np.ndarray) -> Any:
    """The gamma, lognormal or Weibull distribution of the wet values with the lowest AIC."""
    wet = values[values > 0]
    families = (stats.gamma, stats.lognorm, stats.weibull_min)
    fits = [family(*family.fit(wet, floc=0)) for family in families]
    return max(fits, key=lambda fit: fit.logpdf(wet).sum())  # All have two parameters.


def input_draws(
    predict: Predict,
    samples: Mapping[str, np.ndarray],
    kinds: Sequence[str],
    months: int,
    *,
    draws: int = DRAWS,
    seed: int = 0,
) -> np.ndarray:
    """Run the model on lags drawn independently from distributions fitted to ``samples``.

    It ignores each month's actual conditions, so one set of draws serves every month.
    """
    rng, inputs = np.random.default_rng(seed), np.empty((draws, len(kinds)))
    for kind in dict.fromkeys(kinds):
        values, columns = samples[kind][np.isfinite(samples[kind])], np.array(kinds) == kind
        shape = (draws, int(columns.sum()))
        if kind != "rain":
            inputs[:, columns] = rng.normal(values.mean(), values.std(), shape)
        elif len(np.unique(values[values > 0])) < 3:
            inputs[:, columns] = rng.choice(values, shape)
        else:
            wet = rng.random(shape) < (values > 0).mean()
            inputs[:, columns] = wet * fit_rainfall(values).rvs(shape, random_state=rng)
    return np.tile(np.maximum(predict(inputs), 0)[:, None], months)
