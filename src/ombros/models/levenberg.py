"""Levenberg-Marquardt training of the multilayer perceptron, the studies' conventional rival."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import least_squares

WEIGHT_DECAY = 0.1  # Without it, an occasional run extrapolates wildly on the test months.
MOST_EVALUATIONS = 200


def unpack(weights: np.ndarray, sizes: Sequence[int]) -> list[np.ndarray]:
    """Split a network's vector into one (neuron, input + bias) matrix per layer."""
    shapes = [(neurons, inputs + 1) for inputs, neurons in pairwise(sizes)]
    ends = np.cumsum([rows * columns for rows, columns in shapes])
    return [
        part.reshape(shape)
        for part, shape in zip(np.split(weights, ends[:-1]), shapes, strict=True)
    ]


def _layer_inputs(layers: list[np.ndarray], inputs: np.ndarray) -> list[np.ndarray]:
    # Float64 and the exact tanh: the steps need derivatives, which the fast kernel does not give.
    ones = np.ones((len(inputs), 1))
    signals = [np.hstack([inputs, ones])]
    for layer in layers[:-1]:
        signals.append(np.hstack([np.tanh(signals[-1] @ layer.T), ones]))
    return signals


def jacobian(weights: np.ndarray, sizes: Sequence[int], inputs: np.ndarray) -> np.ndarray:
    """The derivative of each row's output by each weight, by back-propagation."""
    layers = unpack(weights, sizes)
    slope, parts = np.ones((len(inputs), 1)), []
    for layer, signal in zip(layers[::-1], _layer_inputs(layers, inputs)[::-1], strict=True):
        parts.append((slope[:, :, None] * signal[:, None, :]).reshape(len(inputs), -1))
        slope = slope @ layer[:, :-1] * (1 - signal[:, :-1] ** 2)
    return np.hstack(parts[::-1])


def train(
    start: np.ndarray, sizes: Sequence[int], inputs: np.ndarray, target: np.ndarray, decay: float
) -> tuple[np.ndarray, np.ndarray]:
    """The trained weights, and the lowest training RMSE after each evaluation."""
    shrinkage = np.sqrt(decay) * np.diag(np.r_[np.ones(len(start) - 1), 0])  # Spares the bias.
    rmse = []

    def residuals(weights: np.ndarray) -> np.ndarray:
        layers = unpack(weights, sizes)
        errors = _layer_inputs(layers, inputs)[-1] @ layers[-1][0] - target
        rmse.append(np.sqrt(np.mean(errors**2)))
        return np.concatenate([errors, shrinkage @ weights])

    fitted = least_squares(
        residuals,
        start,
        jac=lambda weights: np.vstack([jacobian(weights, sizes, inputs), shrinkage]),
        method="lm",
        x_scale=1.0,
        ftol=1e-6,
        max_nfev=MOST_EVALUATIONS,
    )
    return fitted.x, np.minimum.accumulate(rmse)
