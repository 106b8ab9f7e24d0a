"""Scores. Each takes ``(forecast, observed)`` and skips incomplete pairs."""

from ombros.scores.agreement import d_factor, kappa, p_factor
from ombros.scores.point import (
    mae,
    msss,
    nse,
    pbias,
    point_scores,
    r2,
    rating,
    relative_errors,
    rmse,
    rsr,
    taylor_statistics,
)
from ombros.scores.probabilistic import LEVELS, chance_below, crps, roc_area, rps

__all__ = [
    "LEVELS",
    "chance_below",
    "crps",
    "d_factor",
    "kappa",
    "mae",
    "msss",
    "nse",
    "p_factor",
    "pbias",
    "point_scores",
    "r2",
    "rating",
    "relative_errors",
    "rmse",
    "roc_area",
    "rps",
    "rsr",
    "taylor_statistics",
]
