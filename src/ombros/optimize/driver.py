"""`minimize` owns the bounds, the evaluations and the best point, for every optimiser."""

import contextlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ombros.errors import SettingsError
from ombros.optimize.bat import Bat
from ombros.optimize.flow_regime import FlowRegime
from ombros.optimize.henry_gas import HenryGas
from ombros.optimize.particle_swarm import ParticleSwarm
from ombros.optimize.random_search import RandomSearch
from ombros.optimize.search import Box, Optimizer

OPTIMIZERS: dict[str, Any] = {
    "hgso": HenryGas,
    "pso": ParticleSwarm,
    "bat": Bat,
    "fra": FlowRegime,
    "random": RandomSearch,
}


@dataclass(frozen=True)
class Minimum:
    """The best point evaluated.

    Attributes
    ----------
    x, fun
        The point and its cost.
    nfev
        How many points were evaluated.
    convergence
        One row per batch: the evaluations so far, and the best cost so far.
    """

    x: np.ndarray
    fun: float
    nfev: int
    convergence: np.ndarray


def make_optimizer(
    name: str, *, published: bool = False, options: Mapping[str, float] | None = None
) -> Optimizer:
    """The optimiser registered under a name, with some of its constants changed."""
    if name not in OPTIMIZERS:
        raise SettingsError(f"Unknown optimiser '{name}'. Choose from: {', '.join(OPTIMIZERS)}.")
    constants = [field.name for field in fields(OPTIMIZERS[name]) if field.name != "published"]
    if unknown := sorted(set(options or ()) - set(constants)):
        raise SettingsError(
            f"The optimiser '{name}' has no option '{unknown[0]}'. "
            f"It has: {', '.join(constants) or 'none'}."
        )
    return OPTIMIZERS[name](published=published, **(options or {}))


def minimize(
    objective: Callable[[np.ndarray], np.ndarray],
    bounds: ArrayLike,
    *,
    method: str | Optimizer = "pso",
    population: int = 50,
    iterations: int = 300,
    seed: int | np.random.Generator | None = 0,
    published: bool = False,
    dtype: DTypeLike = np.float64,
) -> Minimum:
    """Search a box for the lowest value of a function.

    Parameters
    ----------
    objective
        Maps (members, dimensions) to (members,). A value that is not finite counts as infinity.
    bounds
        A (low, high) pair for each coordinate.
    method
        A name in `OPTIMIZERS`, or an optimiser such as ``ParticleSwarm(inertia=0.6)``.
    published
        Use the named optimiser as printed, in place of its repaired default.
    dtype
        The number type of the points. Float32 is quicker, if the objective uses it too.

    Examples
    --------
    >>> best = minimize(lambda x: ((x - 2) ** 2).sum(axis=1), [(-5, 5)] * 3)
    >>> best.x.round(3), best.nfev
    (array([2., 2., 2.]), 15050)
    """
    box = _box(bounds, dtype)
    if population < 2 or iterations < 0:
        raise SettingsError("An optimiser needs a population of 2 or more, and iterations >= 0.")
    optimizer = make_optimizer(method, published=published) if isinstance(method, str) else method
    rng = np.random.default_rng(seed)
    search = optimizer.search(box.sample(population, rng), box, iterations, rng)
    candidates = next(search)
    best, lowest, evaluations, convergence = candidates[0].copy(), np.inf, 0, []
    # Whole arrays of bounds, because broadcasting a short row costs NumPy three times as much.
    low, high = (np.tile(bound, (population, 1)) for bound in (box.low, box.high))
    with contextlib.suppress(StopIteration):
        while True:
            points = np.maximum(candidates, low[: len(candidates)], dtype=low.dtype)
            np.minimum(points, high[: len(points)], out=points)
            cost, leader = _evaluate(objective, points)
            if cost[leader] < lowest:
                best, lowest = points[leader].copy(), float(cost[leader])
            evaluations += len(points)
            convergence.append((evaluations, lowest))
            candidates = search.send((points, cost))
    return Minimum(best, lowest, evaluations, np.array(convergence))


def _box(bounds: ArrayLike, dtype: DTypeLike) -> Box:
    pairs = np.asarray(bounds, dtype)
    paired = pairs.ndim == 2 and pairs.shape[1] == 2 and len(pairs) > 0
    if not (paired and np.isfinite(pairs).all() and (pairs[:, 0] <= pairs[:, 1]).all()):
        raise SettingsError("Bounds must be finite (low, high) pairs, one for each coordinate.")
    return Box(pairs[:, 0].copy(), pairs[:, 1].copy())


def _evaluate(
    objective: Callable[[np.ndarray], np.ndarray], points: np.ndarray
) -> tuple[np.ndarray, int]:
    """The costs, and the position of the lowest."""
    cost = np.array(objective(points), float)
    if cost.shape != points.shape[:1]:
        raise SettingsError(
            f"The objective must return one value per member, shape {points.shape[:1]}, "
            f"but returned shape {cost.shape}."
        )
    leader = int(cost.argmin())
    if math.isfinite(cost[leader]):  # NaN or minus infinity would have come first.
        return cost, leader
    cost[~np.isfinite(cost)] = np.inf
    return cost, int(cost.argmin())
