"""The M5 model tree (Quinlan, 1992), pruned as in Weka's M5P."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ombros.models.equations import equation, input_names

SMALLEST_SD_SHARE = 0.05
PRUNING_TOLERANCE = 1e-5


@dataclass
class _Node:
    rows: np.ndarray
    column: int = -1
    threshold: float = np.nan
    children: tuple[int, ...] = ()
    tested: frozenset[int] = frozenset()  # The inputs tested at or below it before pruning.
    parameters: int = 1
    squared_error: float = 0.0


def best_split(inputs: np.ndarray, target: np.ndarray, min_leaf: int) -> tuple[float, int, float]:
    """The largest reduction of standard deviation (SDR), with its column and threshold.

    >>> best_split(np.arange(6.0)[:, None], np.array([1.0, 2, 3, 10, 11, 12]), 2)[1:]
    (0, 2.5)
    """
    rows = len(target)
    order = inputs.argsort(axis=0, kind="stable")
    ordered = np.take_along_axis(inputs, order, axis=0)
    centred = (target - target.mean())[order]
    sums, squares = centred.cumsum(axis=0), (centred**2).cumsum(axis=0)
    left = np.arange(1, rows)[:, None]
    # Each side's rows times its standard deviation.
    spread = np.sqrt(np.maximum(left * squares[:-1] - sums[:-1] ** 2, 0))
    spread += np.sqrt(np.maximum((rows - left) * (squares[-1] - squares[:-1]) - sums[:-1] ** 2, 0))
    allowed = (ordered[1:] > ordered[:-1]) & (left >= min_leaf) & (rows - left >= min_leaf)
    reduction = np.where(allowed, target.std() - spread / rows, -np.inf)
    row, column = np.unravel_index(reduction.argmax(), reduction.shape)
    below, above = ordered[row : row + 2, column]
    middle = (below + above) / 2
    return float(reduction[row, column]), int(column), float(middle if middle < above else below)


def adjusted_error(squared_error: float, rows: int, parameters: int) -> float:
    """RMSE, raised for the parameters spent on it."""
    factor = (rows + 2 * parameters) / (rows - parameters) if rows > parameters else 10.0
    return float(np.sqrt(max(squared_error, 0) / rows) * factor)


def smooth(child: np.ndarray, rows: int, parent: np.ndarray, smoothing: float) -> np.ndarray:
    """Draw a child's prediction towards its parent's, the more so the fewer its rows."""
    return (rows * child + smoothing * parent) / (rows + smoothing)


def _fit_line(inputs: np.ndarray, target: np.ndarray, columns: list[int]) -> np.ndarray:
    """Least squares, dropping inputs while the adjusted error does not rise. Intercept last."""
    centre, centred = inputs.mean(axis=0), target - target.mean()
    spread = np.where(np.ptp(inputs, axis=0) > 0, inputs.std(axis=0), np.inf)
    scaled = (inputs - centre) / spread
    gram, moment = scaled.T @ scaled, scaled.T @ centred
    gram += 1e-12 * len(target) * np.eye(len(gram))  # Small nodes have more inputs than rows.
    line, lowest = np.zeros(inputs.shape[1] + 1), np.inf
    while True:
        inverse = np.linalg.inv(gram[np.ix_(columns, columns)])
        slopes = inverse @ moment[columns]
        errors = centred - scaled[:, columns] @ slopes
        error = adjusted_error(errors @ errors, len(target), len(columns) + 1)
        if error > lowest + 1e-9 * target.std():
            break
        line[:], lowest = 0, error
        line[columns] = slopes / spread[columns]
        if not columns:
            break
        columns = list(np.delete(columns, (slopes**2 / inverse.diagonal()).argmin()))
    line[-1] = target.mean() - centre @ line[:-1]
    return line


class M5Tree(RegressorMixin, BaseEstimator):
    """A regression tree with a linear model in each leaf.

    Parameters
    ----------
    min_leaf
        The fewest rows on each side of a split.
    prune
        Replace a subtree by its node's line where that has no larger adjusted error.
    smoothing
        The constant k with which each line is drawn towards its parent's; 0 turns it off.

    Examples
    --------
    >>> x = np.arange(100.0)
    >>> tree = M5Tree(smoothing=0).fit(x[:, None], np.where(x < 50, x + 1, 300 - 2 * x))
    >>> print(tree.rules())
    if x0 <= 49.5: y = 1 + 1 * x0  (50 rows)
    if x0 > 49.5: y = 300 - 2 * x0  (50 rows)
    """

    def __init__(self, *, min_leaf: int = 2, prune: bool = True, smoothing: float = 15.0) -> None:
        self.min_leaf = min_leaf
        self.prune = prune
        self.smoothing = smoothing

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow, prune and smooth the tree."""
        inputs, target = validate_data(self, X, y, y_numeric=True, dtype=float)
        target = target.astype(float)
        nodes = self._grow(inputs, target)
        lines = np.empty((len(nodes), inputs.shape[1] + 1))
        for index in reversed(range(len(nodes))):  # Children come after their parent.
            lines[index] = self._settle(nodes[index], nodes, inputs, target)
        self.leaves_ = list(self._leaves(nodes, lines))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The smoothed line of the leaf that each row falls in."""
        check_is_fitted(self)
        inputs = validate_data(self, X, reset=False, dtype=float)
        forecast = np.empty(len(inputs))
        for low, high, line, _ in self.leaves_:
            inside = ((inputs > low) & (inputs <= high)).all(axis=1)
            forecast[inside] = (inputs[inside] * line[:-1]).sum(axis=1) + line[-1]
        return forecast

    def rules(self, names: Sequence[str] | None = None) -> str:
        """One line per leaf: its conditions, and the equation that `predict` uses there."""
        check_is_fitted(self)
        names, rules = input_names(self, names), []
        for low, high, line, rows in self.leaves_:
            tests = [f"{n} > {v:.4g}" for n, v in zip(names, low, strict=True) if np.isfinite(v)]
            tests += [f"{n} <= {v:.4g}" for n, v in zip(names, high, strict=True) if np.isfinite(v)]
            condition = f"if {' and '.join(tests)}" if tests else "always"
            formula = equation(line[-1], zip(line[:-1], names, strict=True))
            rules.append(f"{condition}: {formula}  ({rows} rows)")
        return "\n".join(rules)

    def _grow(self, inputs: np.ndarray, target: np.ndarray) -> list[_Node]:
        nodes, smallest_sd = [_Node(np.arange(len(target)))], SMALLEST_SD_SHARE * target.std()
        for node in nodes:
            values = target[node.rows]
            if len(values) < 2 * self.min_leaf or values.std() <= smallest_sd:
                continue
            reduction, column, threshold = best_split(inputs[node.rows], values, self.min_leaf)
            if reduction > 0:
                left = inputs[node.rows, column] <= threshold
                node.column, node.threshold = column, threshold
                node.children = (len(nodes), len(nodes) + 1)
                nodes += [_Node(node.rows[left]), _Node(node.rows[~left])]
        return nodes

    def _settle(
        self, node: _Node, nodes: list[_Node], inputs: np.ndarray, target: np.ndarray
    ) -> np.ndarray:
        """Fit a node's line, and cut off its subtree if the line does as well."""
        children = [nodes[child] for child in node.children]
        if children:
            node.tested = children[0].tested | children[1].tested | {node.column}
        rows, values = inputs[node.rows], target[node.rows]
        line = _fit_line(rows, values, sorted(node.tested))
        node.parameters = int(np.count_nonzero(line[:-1])) + 1
        node.squared_error = float(((rows @ line[:-1] + line[-1] - values) ** 2).sum())
        if children:
            parameters = sum(child.parameters for child in children) + 1
            squared_error = sum(child.squared_error for child in children)
            own = adjusted_error(node.squared_error, len(values), node.parameters)
            subtree = adjusted_error(squared_error, len(values), parameters)
            if self.prune and own <= subtree + PRUNING_TOLERANCE * target.std():
                node.children = ()
            else:
                node.parameters, node.squared_error = parameters, squared_error
        return line

    def _leaves(
        self, nodes: list[_Node], lines: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, int]]:
        """Each leaf's bounds, line and rows. Smoothing is linear, so it folds into the line."""
        unbounded = np.full(self.n_features_in_, np.inf)
        waiting = [([0], -unbounded, unbounded)]
        while waiting:
            path, low, high = waiting.pop()
            node = nodes[path[0]]
            if node.children:
                cut = np.arange(len(low)) == node.column
                waiting.append(
                    ([node.children[1], *path], np.where(cut, node.threshold, low), high)
                )
                waiting.append(
                    ([node.children[0], *path], low, np.where(cut, node.threshold, high))
                )
                continue
            line = lines[path[0]]
            for child, parent in pairwise(path):
                line = smooth(line, len(nodes[child].rows), lines[parent], self.smoothing)
            yield low, high, line, len(node.rows)
