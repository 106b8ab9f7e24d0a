"""A method is inputs, models, a blend and a calibration. All of it learns from a `History`."""

from ombros.forecasting.methods import METHODS
from ombros.forecasting.monte_carlo import band, input_draws, perturbed_draws, residual_draws

__all__ = ["METHODS", "band", "input_draws", "perturbed_draws", "residual_draws"]
