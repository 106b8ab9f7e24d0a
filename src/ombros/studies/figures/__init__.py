"""The figures of the studies, the audit and tuning. `ombros.plots` offers them to users."""

from ombros.studies.figures.audit import audit_chart
from ombros.studies.figures.maps import rainfall_map
from ombros.studies.figures.markov import transition_matrices, wet_states
from ombros.studies.figures.selection import (
    convergence,
    eigenvectors,
    grid_errors,
    loadings,
    main_effects,
    nested_lags,
    scree,
)
from ombros.studies.figures.study import (
    box_plots,
    monthly_climate,
    relative_error,
    study_scatter,
    study_series,
    study_skill,
    study_taylor,
    uncertainty_band,
)

__all__ = [
    "audit_chart",
    "box_plots",
    "convergence",
    "eigenvectors",
    "grid_errors",
    "loadings",
    "main_effects",
    "monthly_climate",
    "nested_lags",
    "rainfall_map",
    "relative_error",
    "scree",
    "study_scatter",
    "study_series",
    "study_skill",
    "study_taylor",
    "transition_matrices",
    "uncertainty_band",
    "wet_states",
]
