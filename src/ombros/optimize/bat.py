"""The bat algorithm."""

import math
from dataclasses import dataclass

import numpy as np

from ombros.optimize.search import Box, Search, keep, table_size, uniforms, windows


@dataclass(frozen=True)
class Bat:
    """The bat algorithm (Yang, 2010), modified by default.

    Attributes
    ----------
    top_frequency, loudness, pulse_rate, loudness_decay, pulse_growth
        The symbols f_max, A0, r0, alpha and gamma.

    Notes
    -----
    As published, flights point away from the best bat and local steps ignore the size of the box.
    The default flies towards the best, stops a bat whose flight was rejected, and shrinks local
    steps from a tenth to a thousandth of the box.
    """

    top_frequency: float = 2.0
    loudness: float = 1.0
    pulse_rate: float = 0.5
    loudness_decay: float = 0.9
    pulse_growth: float = 0.9
    published: bool = False

    def accelerate(
        self, velocity: np.ndarray, to_best: np.ndarray, frequency: np.ndarray
    ) -> np.ndarray:
        """The new velocity, from the offset to the best point."""
        return velocity + (-frequency if self.published else frequency) * to_best

    def search(
        self, start: np.ndarray, box: Box, iterations: int, rng: np.random.Generator
    ) -> Search:
        position, cost = yield start
        members, velocity = len(start), np.zeros_like(start)
        best, lowest = position[cost.argmin()].copy(), cost.min()
        loudness = np.full(members, self.loudness, float)
        pulse_rate = np.full(members, self.pulse_rate, float)
        chances = windows(rng.random(table_size(start), start.dtype), (3, members), rng)
        wanders = uniforms(start, rng, -1, 1)
        reach = np.ones_like(start) if self.published else np.tile(0.1 * box.width, (members, 1))
        for iteration in range(1, iterations + 1):
            tone, pulse, luck = next(chances)
            frequency = self.top_frequency * tone[:, None]
            velocity = self.accelerate(velocity, best - position, frequency)
            candidate = position + velocity
            (local,) = (pulse > pulse_rate).nonzero()
            shrinking = 1.0 if self.published else 0.01 ** (iteration / iterations)
            step = shrinking * float(loudness.sum()) / members * reach[: len(local)]
            candidate[local] = best + step * next(wanders)[: len(local)]
            candidate, candidate_cost = yield candidate
            if candidate_cost[leader := candidate_cost.argmin()] < lowest:
                best, lowest = candidate[leader].copy(), candidate_cost[leader]
            accepted = (candidate_cost < cost) & (luck < loudness)
            keep(accepted, position, cost, candidate, candidate_cost)
            loudness[accepted] *= self.loudness_decay
            pulse_rate[accepted] = self.pulse_rate * (1 - math.exp(-self.pulse_growth * iteration))
            if not self.published:
                velocity[~accepted] = 0
