"""Particle swarm optimisation (PSO)."""

from dataclasses import dataclass

import numpy as np

from ombros.optimize.search import Box, Search, keep


@dataclass(frozen=True)
class ParticleSwarm:
    """Particle swarm (Kennedy and Eberhart, 1995), with inertia.

    Attributes
    ----------
    inertia, own_pull, social_pull
        The symbols w, c1 and c2.
    speed_limit
        The longest step, as a share of the box's width.

    Notes
    -----
    The Malaysia study prints the move as ``x + v t``. We read t as a unit time step: times the
    iteration number, the search is no better than random. That is a misprint and not a defect of
    the method, so ``published`` changes nothing.
    """

    inertia: float = 0.7298
    own_pull: float = 1.49618
    social_pull: float = 1.49618
    speed_limit: float = 0.2
    published: bool = False

    def accelerate(
        self, velocity: np.ndarray, to_own: np.ndarray, to_best: np.ndarray, draws: np.ndarray
    ) -> np.ndarray:
        """The new velocity before limiting, from the offsets to the two attractors."""
        return (
            self.inertia * velocity
            + self.own_pull * draws[0] * to_own
            + self.social_pull * draws[1] * to_best
        )

    def search(
        self, start: np.ndarray, box: Box, iterations: int, rng: np.random.Generator
    ) -> Search:
        position, best_cost = yield start
        best, velocity = position.copy(), np.zeros_like(start)
        fastest = np.tile(self.speed_limit * box.width, (len(start), 1))
        slowest = -fastest
        for _ in range(iterations):
            draws = rng.random((2, *start.shape), start.dtype)
            leader = best[best_cost.argmin()]
            velocity = self.accelerate(velocity, best - position, leader - position, draws)
            velocity = np.minimum(np.maximum(velocity, slowest), fastest)
            aim = position + velocity
            position, cost = yield aim
            velocity *= position == aim  # A particle stops where it meets a wall.
            keep(cost < best_cost, best, best_cost, position, cost)
