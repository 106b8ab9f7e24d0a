"""The flow regime algorithm (FRA), reconstructed."""

from dataclasses import dataclass

import numpy as np

from ombros.optimize.search import Box, Search, keep

REYNOLDS_SCALE = 3.2e6
TURBULENT_FROM = 3.2e5
MANTEGNA_SIGMA = 0.696575  # For Levy flights of index 1.5.


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors), dtype=float)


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

    def step_share(self, search_type: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """The share c of the way to the best point, from each member's search type factor (STF)."""
        turbulent = search_type >= TURBULENT_FROM
        thickness = np.where(turbulent, 0.37, 4.96)
        if self.published:
            return (0.3 * thickness / np.cbrt(search_type)).astype(draws.dtype)[:, None] * draws
        root = search_type ** np.where(turbulent, 1 / 5, 1 / 2)
        return (self.gain * thickness / root).astype(draws.dtype)[:, None] * np.abs(draws)

    def search(
        self, start: np.ndarray, box: Box, iterations: int, rng: np.random.Generator
    ) -> Search:
        position, cost = yield start
        members, number = len(start), start.dtype
        for iteration in range(1, iterations + 1):
            to_best = position[cost.argmin()] - position
            first, offset = (rng.random((2, members)) * [[members], [members - 1]]).astype(np.intp)
            spread = _lengths(position[first] - position[(first + offset + 1) % members])
            closeness = _lengths(to_best) / (spread + 1e-12)
            search_type = np.maximum(1e-12, REYNOLDS_SCALE * iterations / iteration * closeness)
            normal, divisor = rng.standard_normal((2, *start.shape), number)
            levy_factor = MANTEGNA_SIGMA * np.exp(np.log(divisor * divisor + 1e-30) / -3)
            levy_factor[search_type < TURBULENT_FROM] = 1  # Laminar draws stay Gaussian.
            share = self.step_share(search_type, normal * levy_factor)
            candidate, candidate_cost = yield position + share * to_best
            keep(candidate_cost < cost, position, cost, candidate, candidate_cost)
