"""The flow regime algorithm (FRA), reconstructed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ombros.optimize.search import Box, Search, keep, table_size, windows

REYNOLDS_SCALE = 3.2e6
TURBULENT_FROM = 3.2e5
MANTEGNA_SIGMA = 0.696575  # For Levy flights of index 1.5.


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(vectors, vectors))


@dataclass(frozen=True)
class FlowRegime:
    """The flow regime algorithm (Tahani and Babayan, 2019), reconstructed and modified by default.

    Notes
    -----
    The original's equations were not available; this follows the Iran study's account. As printed
    there, a typical step covers 0.04% of the way to the best point and the search stands still.
    The default uses the roots of the boundary-layer laws that supply 0.37 and 4.96, always steps
    towards the best point, and multiplies by an empirical ``gain``.
    """

    gain: float = 30.0
    published: bool = False

    def step_share(self, search_type: np.ndarray) -> np.ndarray:
        """The share c of the way to the best point for a draw of 1, by search type factor (STF)."""
        gain, turbulent, laminar = (0.3, 3, 3) if self.published else (self.gain, 5, 2)
        share = gain * 0.37 * search_type ** (-1 / turbulent)
        (calm,) = (search_type < TURBULENT_FROM).nonzero()
        share[calm] = gain * 4.96 * search_type[calm] ** (-1 / laminar)
        return share

    def search(
        self, start: np.ndarray, box: Box, iterations: int, rng: np.random.Generator
    ) -> Search:
        position, cost = yield start
        members, number = len(start), start.dtype
        normal, divisor = rng.standard_normal((2, table_size(start)), number)
        normal = normal if self.published else abs(normal)
        levy = MANTEGNA_SIGMA * normal * np.exp(np.log(divisor**2 + 1e-30) / -3)
        normals, levies = windows(normal, start.shape, rng), windows(levy, start.shape, rng)
        pairs = _pairs(members, rng)
        for iteration in range(1, iterations + 1):
            to_best = position[cost.argmin()] - position
            first, second = position.take(next(pairs), axis=0)
            closeness = _lengths(to_best) / (_lengths(first - second) + 1e-12)
            search_type = np.maximum(REYNOLDS_SCALE * iterations / iteration * closeness, 1e-12)
            draws, (laminar,) = next(levies).copy(), (search_type < TURBULENT_FROM).nonzero()
            draws[laminar] = next(normals)[: len(laminar)]
            step = self.step_share(search_type)[:, None] * draws * to_best
            candidate, candidate_cost = yield position + step
            keep(candidate_cost < cost, position, cost, candidate, candidate_cost)


def _pairs(members: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Endless (2, member) positions of two different members."""
    while True:
        first = rng.integers(members, size=(32, members))
        yield from np.stack(
            [first, (first + rng.integers(1, members, first.shape)) % members], axis=1
        )
