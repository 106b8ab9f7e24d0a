"""What an optimiser is: an update rule that proposes points and never evaluates them."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

# A search yields candidates, and is sent them back, clipped to the box, with their costs.
Search = Generator[np.ndarray, tuple[np.ndarray, np.ndarray], None]


@dataclass(frozen=True)
class Box:
    """The lower and upper bound of each coordinate."""

    low: np.ndarray
    high: np.ndarray

    @property
    def width(self) -> np.ndarray:
        return self.high - self.low

    def sample(self, members: int, rng: np.random.Generator) -> np.ndarray:
        """Points drawn uniformly from the box."""
        return self.low + self.width * rng.random((members, len(self.low)), self.low.dtype)


class Optimizer(Protocol):
    """An update rule on whole populations."""

    def search(
        self, start: np.ndarray, box: Box, iterations: int, rng: np.random.Generator
    ) -> Search:
        """Yield the start, then the candidates of each iteration."""


def keep(
    chosen: np.ndarray,
    position: np.ndarray,
    cost: np.ndarray,
    candidate: np.ndarray,
    candidate_cost: np.ndarray,
) -> None:
    """Move the chosen members to their candidates, in place."""
    (members,) = chosen.nonzero()
    position[members], cost[members] = candidate.take(members, axis=0), candidate_cost[members]


def windows(
    table: np.ndarray, shape: tuple[int, ...], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Endless arrays of random numbers, each a window at a random place in one table of them.

    Drawing fresh numbers for every coordinate would cost more than evaluating the networks. The
    table should come from `table_size`. Do not write to a window.
    """
    size = math.prod(shape)
    while True:
        for start in rng.integers(len(table) - size, size=256).tolist():
            yield table[start : start + size].reshape(shape)


def table_size(population: np.ndarray) -> int:
    return 2 * population.size + 4096


def uniforms(
    population: np.ndarray, rng: np.random.Generator, low: float = 0, high: float = 1
) -> Iterator[np.ndarray]:
    """Endless uniform numbers, one for each coordinate of each member."""
    table = low + (high - low) * rng.random(table_size(population), population.dtype)
    return windows(table, population.shape, rng)
