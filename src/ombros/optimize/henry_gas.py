"""Henry gas solubility optimisation (HGSO)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ombros.optimize.search import Box, Search, keep, table_size, uniforms, windows

REFERENCE_KELVIN = 298.15
EPSILON = 0.05


def cooling(constant: np.ndarray, progress: np.ndarray) -> np.ndarray:
    """The factor on Henry's coefficient H in one iteration, at ``progress`` = t / T."""
    return np.exp(-constant * (np.exp(progress) - 1 / REFERENCE_KELVIN))


def interaction(cost: np.ndarray) -> np.ndarray:
    """How strongly each member follows its cluster (gamma), which grows with its cost."""
    # The printed formula needs costs that are not negative, so negative ones are shifted up.
    lowest = min(float(cost[cost.argmin()]), 1e300)
    floor = max(lowest, 0.0) + EPSILON
    return np.exp(-floor / (cost - lowest + floor))


@dataclass(frozen=True)
class HenryGas:
    """Henry gas solubility optimisation (Hashim et al., 2019), modified by default.

    Notes
    -----
    As published, members are drawn to ``S g``, the best point times a solubility that decays, and
    so to the coordinate origin wherever the optimum lies. The default measures from a random
    peer q instead: ``q + S (g - q)``.
    """

    clusters: int = 5
    published: bool = False

    def search(
        self, start: np.ndarray, box: Box, iterations: int, rng: np.random.Generator
    ) -> Search:
        position, cost = yield start
        members, number = len(start), start.dtype
        clusters = int(np.clip(self.clusters, 1, members))
        cluster = np.arange(members) * clusters // members
        outside = np.where(cluster == np.arange(clusters)[:, None], 0, np.inf)
        constant, progress = 0.01 * rng.random(clusters), np.arange(1, iterations + 1) / iterations
        henry = 0.05 * rng.random(clusters) * cooling(constant, progress[:, None]).cumprod(axis=0)
        pressure = (100 * rng.random(members)).astype(number)
        draws, peers = uniforms(start, rng), _permutations(members, rng)
        directions = windows(
            rng.choice(np.array([-1, 1], number), table_size(start)), (members, 1), rng
        )
        redraws = np.round(members * rng.uniform(0.1, 0.2, iterations)).astype(int).tolist()
        low, width = (np.tile(row, (members, 1)) for row in (box.low, box.width))
        for coefficient, redrawn in zip(henry.astype(number), redraws, strict=True):
            solubility = (coefficient[cluster] * pressure)[:, None]
            peer = 0 if self.published else position.take(next(peers), axis=0)
            attractor = peer + solubility * (position[cost.argmin()] - peer)
            leader = position.take((cost + outside).argmin(axis=1)[cluster], axis=0)
            pull = interaction(cost).astype(number)[:, None]
            step = next(draws) * pull * (leader - position) + next(draws) * (attractor - position)
            candidate, candidate_cost = yield position + next(directions) * step
            keep(candidate_cost < cost, position, cost, candidate, candidate_cost)
            if redrawn:
                worst = cost.argsort(kind="stable")[-redrawn:]
                fresh = low[:redrawn] + width[:redrawn] * next(draws)[:redrawn]
                position[worst], cost[worst] = yield fresh


def _permutations(members: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    while True:
        yield from rng.permuted(np.tile(np.arange(members), (32, 1)), axis=1)
