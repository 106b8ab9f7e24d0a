"""What an optimiser is: an update rule that proposes points and never evaluates them."""

from collections.abc import Generator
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
    np.copyto(position, candidate, where=chosen[:, None])
    np.copyto(cost, candidate_cost, where=chosen)
