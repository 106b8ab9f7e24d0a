"""What the models that an optimiser trains or tunes have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ombros.models.scaling import Scaling
from ombros.optimize import make_optimizer, minimize

VALIDATION_SHARE = 0.2
_VECTOR_ROWS = 32  # Rows that a vectorised loop takes in one step; a remainder would run scalar.
_BLOCK_ROWS = 512  # A block's inputs and activations stay in the first-level cache.


def validation_start(rows: int) -> int:
    """Where the validation block, the last fifth of the training rows, begins."""
    return rows - max(1, int(VALIDATION_SHARE * rows))


def in_blocks(table: np.ndarray) -> np.ndarray:
    """Lay (row, column) out for the kernels: float32 (block, column, row), padded with zeros."""
    rows, columns = table.shape
    blocks = -(-rows // _BLOCK_ROWS)
    length = -(-rows // (blocks * _VECTOR_ROWS)) * _VECTOR_ROWS
    padded = np.zeros((blocks * length, columns), np.float32)
    padded[:rows] = table
    # Starting on a cache line spares the kernels a tenth of their time.
    spare = np.empty(padded.size + 16, np.float32)
    aligned = spare[-spare.ctypes.data % 64 // 4 :][: padded.size].reshape(blocks, columns, length)
    aligned[:] = padded.reshape(blocks, length, columns).transpose(0, 2, 1)
    return aligned


def target_blocks(target: np.ndarray) -> np.ndarray:
    """The target in blocks, beside a column that is 1 for real rows and 0 for padding."""
    return in_blocks(np.column_stack([target, np.ones(len(target))]))


class Hybrid(RegressorMixin, BaseEstimator, ABC):
    """Scales the data, and runs the optimiser. Subclasses fit and predict in scaled units."""

    optimizer: str
    population: int
    iterations: int
    published: bool
    optimizer_options: Mapping[str, float] | None
    scale: bool
    random_state: Any

    _scaling = staticmethod(Scaling.to_range)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Any:
        """Fit to rows in order of time, and return the model."""
        inputs, target = validate_data(self, X, y, y_numeric=True, dtype=float)
        target = target.astype(float)
        scaling = self._scaling if self.scale else Scaling.none
        self.input_scaling_, self.target_scaling_ = scaling(inputs), scaling(target)
        self._fit(self.input_scaling_.apply(inputs), self.target_scaling_.apply(target))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict, in the units of the target."""
        check_is_fitted(self)
        inputs = validate_data(self, X, reset=False, dtype=float)
        return self.target_scaling_.undo(self._predict(self.input_scaling_.apply(inputs)))

    @abstractmethod
    def _fit(self, inputs: np.ndarray, target: np.ndarray) -> None: ...

    @abstractmethod
    def _predict(self, inputs: np.ndarray) -> np.ndarray: ...

    def _rng(self) -> np.random.Generator:
        state = self.random_state
        if isinstance(state, np.random.RandomState):
            state = state.randint(2**31)
        return np.random.default_rng(state)

    def _search(
        self, objective: Callable[[np.ndarray], np.ndarray], bounds: ArrayLike, dtype: DTypeLike
    ) -> np.ndarray:
        best = minimize(
            objective,
            bounds,
            method=make_optimizer(
                self.optimizer, published=self.published, options=self.optimizer_options
            ),
            population=self.population,
            iterations=self.iterations,
            seed=self._rng(),
            dtype=dtype,
        )
        self.n_evaluations_ = best.nfev
        self.convergence_ = best.convergence * [1, self.target_scaling_.spread]
        return best.x
