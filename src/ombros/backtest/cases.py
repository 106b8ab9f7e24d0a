"""The origins from which targets are hindcast, and those of them that are scored."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ombros.backtest.schedule import FEWEST_YEARS
from ombros.targets import Target
from ombros.verification import FEWEST_MONTHS, FEWEST_SEASONS, QUARTERS, Period

FEWEST_EARLIER_SEASONS = 10  # Before one is scored. With fewer, climatology is too easy to beat.


@dataclass(frozen=True)
class Cases:
    """Targets that are verified from the same origins. Nothing here changes a forecast.

    Attributes
    ----------
    first_scored
        For each target, the earliest month in which a scored case may begin.
    origins
        Every month or, if ``once_a_year``, the same month of each year. The last is the run's.
    first_origin
        Hindcasts from before it are not scored, because their months were used for tuning.
    """

    first_scored: Mapping[Target, int]
    origins: np.ndarray
    once_a_year: bool
    first_origin: int = 0
    seed: int = 0

    @property
    def targets(self) -> tuple[Target, ...]:
        return tuple(self.first_scored)

    @property
    def remainders(self) -> tuple[Target, ...]:
        """What is still to come of the targets, each once."""
        return tuple(dict.fromkeys(target.remainder for target in self.targets))

    @property
    def earlier_years(self) -> int:
        """The years that must come before a case that is scored."""
        return FEWEST_EARLIER_SEASONS if self.once_a_year else FEWEST_YEARS

    @property
    def fewest(self) -> int:
        """The scored cases that a verdict needs."""
        return FEWEST_SEASONS if self.once_a_year else FEWEST_MONTHS

    @property
    def quarters(self) -> tuple[str, ...]:
        """The parts of the year that are scored."""
        return QUARTERS[:1] if self.once_a_year else QUARTERS

    def period(self, target: Target) -> Period:
        """The scored cases of a target."""
        starts, ends = self.origins + target.lead, self.origins + target.last_lead
        is_due = (starts >= self.first_scored[target]) & (self.origins >= self.first_origin)
        return Period.of(ends, is_due & (ends <= self.origins[-1]), seed=self.seed)
