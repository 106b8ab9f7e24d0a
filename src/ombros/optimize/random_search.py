"""Random search, the control that any optimiser must beat."""

from dataclasses import dataclass

import numpy as np

from ombros.optimize.search import Box, Search


@dataclass(frozen=True)
class RandomSearch:
    """Fresh uniform draws in every iteration. It has one form, so ``published`` changes nothing."""

    published: bool = False

    def search(
        self, start: np.ndarray, box: Box, iterations: int, rng: np.random.Generator
    ) -> Search:
        yield start
        for _ in range(iterations):
            yield box.sample(len(start), rng)
