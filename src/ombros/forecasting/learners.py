"""Any of the models, set up so that it generalises: pooled, screened, penalised and averaged."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from ombros.errors import SettingsError
from ombros.forecasting.ridge import Ridge
from ombros.inputs.anomalies import EEMD, Rows
from ombros.models import MARS, MLP, RBF, SVR, M5Tree
from ombros.optimize import OPTIMIZERS, make_optimizer
from ombros.seeds import derive_seed
from ombros.settings import Settings, assigned

SCREENED_INPUTS = 8
SEEDS = 3
NETWORK_BUDGET, SVR_BUDGET = (20, 60), (6, 4)  # Population and iterations.
_FEWEST_ROWS = 24
_LARGEST_GAIN = 1.6  # Beyond this, a strong input would saturate the neurons.
_MOST_ROWS = {"svr": 600, "mlp-lm": 3000}  # Their cost grows faster than the rows.


@dataclass(frozen=True)
class Training:
    """The settings that change what a model learns."""

    seed: int = 0
    population: int | None = None
    iterations: int | None = None
    options: tuple[str, ...] = ()
    published: bool = False
    eemd_trials: int = 100

    @classmethod
    def of(cls, settings: Settings) -> "Training":
        for name, value in assigned(settings.optimizer_options).items():
            optimizer, _, option = name.partition(".")
            if optimizer not in OPTIMIZERS:
                raise SettingsError(
                    f"--optimizer-options {name}: name the optimiser too, as in pso.inertia=0.6."
                )
            make_optimizer(optimizer, options={option: value})
        return cls(
            settings.seed,
            settings.population,
            settings.iterations,
            settings.optimizer_options,
            settings.published,
            settings.eemd_trials,
        )

    def search(self, optimizer: str, budget: tuple[int, int]) -> dict[str, Any]:
        """An estimator's arguments for an optimiser, with the budget that the user did not set."""
        mine = {
            n.partition(".")[2]: v
            for n, v in assigned(self.options).items()
            if n.startswith(f"{optimizer}.")
        }
        return {
            "optimizer": optimizer,
            "population": self.population or budget[0],
            "iterations": self.iterations or budget[1],
            "optimizer_options": mine,
            "published": self.published,
        }


@dataclass(frozen=True)
class Learner:
    """Fitted models of some scaled columns. With none, it forecasts no anomaly."""

    models: list[Any]
    columns: np.ndarray
    gain: np.ndarray
    offset: float = 0.0

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        if not self.models:
            return np.zeros(inputs.shape[:-1])
        table = (inputs[..., self.columns] * self.gain).reshape(-1, len(self.columns))
        mean = np.mean([model.predict(table) for model in self.models], axis=0)
        return mean.reshape(inputs.shape[:-1]) - self.offset


def fit_learner(name: str, rows: Rows, ridge: Ridge, training: Training, seed: int) -> Learner:
    """Fit one of the fitted methods other than ``linear`` to a group's rows.

    The ridge fit chooses the inputs, and scales each by how large its effect may be, so that one
    weight penalty suits them all.
    """
    strongest = np.argsort(-ridge.effect * (rows.source != EEMD), kind="stable")[:SCREENED_INPUTS]
    columns = np.union1d(
        strongest[ridge.effect[strongest] > 0], np.flatnonzero(rows.source == EEMD)
    )
    gain = np.minimum(np.sqrt(ridge.variance[columns]) / 0.06, _LARGEST_GAIN) * (
        0.6 if name.startswith("rbf") else 1
    )
    # Rows are weighted by scaling both sides, which every model accepts. They are in order of time.
    known = np.isfinite(rows.target).T
    inputs = (rows.inputs[..., columns] * gain * rows.weight[..., None]).swapaxes(0, 1)[known]
    target = (rows.target * rows.weight).T[known]
    if len(target) < _FEWEST_ROWS or not ridge.effect.any():
        return Learner([], columns, gain)
    most = next(
        (count for prefix, count in _MOST_ROWS.items() if name.startswith(prefix)), len(target)
    )
    chosen = np.sort(np.random.default_rng(seed).permutation(len(target))[:most])
    models = [
        model.fit(inputs[chosen], target[chosen])
        for model in _models(name, len(target) / ridge.redundancy, len(chosen), training, seed)
    ]
    # The level is known better than any model's intercept, so only departures from it are kept.
    return Learner(
        models, columns, gain, float(np.mean([model.predict(inputs) for model in models]))
    )


def _models(
    name: str, independent_rows: float, rows: int, training: Training, seed: int
) -> list[Any]:
    family, _, optimizer = name.partition("-")
    if family == "m5":
        return [M5Tree(min_leaf=max(12, rows // 16))]
    if family == "mars":
        return [MARS(max_terms=9)]
    if family == "svr":
        return [SVR(**training.search(optimizer, SVR_BUDGET), largest_c=1.0, random_state=seed)]
    network = {
        "mlp": MLP((3,), bound=0.5, penalty=10 / independent_rows),
        "rbf": RBF(3, bound=1.0, penalty=5 / independent_rows),
    }[family].set_params(**training.search(optimizer, NETWORK_BUDGET), scale=False)
    return [clone(network).set_params(random_state=derive_seed(seed, run)) for run in range(SEEDS)]
