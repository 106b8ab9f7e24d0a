"""Henry gas solubility optimisation (HGSO)."""

from dataclasses import dataclass

import numpy as np

from ombros.optimize.search import Box, Search, keep

REFERENCE_KELVIN = 298.15
EPSILON = 0.05


def cool(henry: np.ndarray, constant: np.ndarray, progress: float) -> np.ndarray:
    """Henry's coefficient H after one iteration, at ``progress`` = t / T."""
    return henry * np.exp(-constant * (np.exp(progress) - 1 / REFERENCE_KELVIN))


def interaction(cost: np.ndarray) -> np.ndarray:
    """How strongly each member follows its cluster (gamma), which grows with its cost."""
    # The printed formula needs costs that are not negative, and finite.
    cost = np.minimum(cost, 1e300)
    cost = cost - min(cost.min(), 0.0)
    return np.exp(-(cost.min() + EPSILON) / (cost + EPSILON))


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
        membership = cluster == np.arange(clusters)[:, None]
        henry, constant = 0.05 * rng.random(clusters), 0.01 * rng.random(clusters)
        pressure = 100 * rng.random(members)
        for iteration in range(1, iterations + 1):
            henry = cool(henry, constant, iteration / iterations)
            solubility = (henry[cluster] * pressure).astype(number)[:, None]
            best = position[cost.argmin()]
            peer = 0 if self.published else position[rng.permutation(members)]
            attractor = peer + solubility * (best - peer)
            leader = position[np.where(membership, cost, np.inf).argmin(axis=1)[cluster]]
            pull = interaction(cost).astype(number)[:, None]
            direction = np.sign(rng.random((members, 1), number) - 0.5)
            local, wide = rng.random((2, *start.shape), number)
            step = local * pull * (leader - position) + wide * (attractor - position)
            candidate, candidate_cost = yield position + direction * step
            keep(candidate_cost < cost, position, cost, candidate, candidate_cost)
            if redrawn := round(members * rng.uniform(0.1, 0.2)):
                worst = cost.argsort(kind="stable")[-redrawn:]
                position[worst], cost[worst] = yield box.sample(redrawn, rng)
