"""What models are fed: the studies' lags and selection steps, and the product's anomalies."""

from ombros.inputs.decomposition import eemd, eemd_inputs
from ombros.inputs.gamma import GammaTest, gamma_test
from ombros.inputs.lags import NESTED_LAGS, SCENARIOS, lag_correlations, lagged
from ombros.inputs.pca import Components, kmo, principal_components, select_by_loadings, varimax

__all__ = [
    "NESTED_LAGS",
    "SCENARIOS",
    "Components",
    "GammaTest",
    "eemd",
    "eemd_inputs",
    "gamma_test",
    "kmo",
    "lag_correlations",
    "lagged",
    "principal_components",
    "select_by_loadings",
    "varimax",
]
