"""Scikit-learn regressors that know nothing of dates."""

from ombros.models.m5 import M5Tree
from ombros.models.mars import MARS
from ombros.models.mlp import MLP
from ombros.models.rbf import RBF
from ombros.models.scaling import Scaling
from ombros.models.sizes import MLP_SIZES, RBF_SIZES, search_size
from ombros.models.svr import SVR

__all__ = [
    "MARS",
    "MLP",
    "MLP_SIZES",
    "RBF",
    "RBF_SIZES",
    "SVR",
    "M5Tree",
    "Scaling",
    "search_size",
]
