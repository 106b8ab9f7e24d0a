"""A river's exceedance values, where it stands now, and its running total."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ombros.backtest.agenda import cumulative_period
from ombros.results.issued import Issued, Outlook
from ombros.results.places import Places
from ombros.scores.probabilistic import at
from ombros.targets import Target

EXCEEDED = (0.9, 0.7, 0.5, 0.3, 0.1)


def exceeded(outlook: Outlook, row: int) -> dict[float, float]:
    """The value that is reached with each chance of `EXCEEDED`. At 90% it is ``q10``."""
    return {chance: float(at(outlook["quantiles"][row], 1 - chance)) for chance in EXCEEDED}


@dataclass(frozen=True)
class Standing:
    """The origin's month at one place, among the same month of earlier years."""

    value: float
    median: float
    share_of_median: float
    percentile: float
    years: int


def standings(issued: Issued, places: Places) -> dict[int, Standing]:
    """By row, the lowest percentile first. Only rivers and water levels have one."""
    if "now" not in issued.run.dataset:
        return {}
    names = ("now", "now_median", "now_percent_of_median", "now_percentile", "now_years")
    value, median, percent, percentile, years = (issued.array(n).astype(float) for n in names)
    rows = places.rows[np.isfinite(percentile[places.rows])]
    return {
        row: Standing(value[row], median[row], percent[row] / 100, percentile[row], int(years[row]))
        for row in rows[np.argsort(percentile[rows], kind="stable")].tolist()
    }


@dataclass(frozen=True, eq=False)
class Cumulative:
    """One river's running total, or a rate's running mean, at the end of each month of a period."""

    issued: Issued
    row: int

    @cached_property
    def period(self) -> Target:
        seasons = [season.target for season in self.issued.seasons]
        return cumulative_period(seasons, len(self.issued.months))

    @property
    def span(self) -> tuple[int, int]:
        """The first and last month."""
        return self.issued.origin + self.period.lead, self.issued.origin + self.period.last_lead

    def __getitem__(self, name: str) -> np.ndarray:
        """One of the ``cumulative_`` arrays of `ombros.results.layout`, such as "median"."""
        return self.issued.array(f"cumulative_{name}")[self.row]

    @property
    def driest_span(self) -> tuple[int, int]:
        """The `span` in the driest year."""
        first, last = self.span
        back = 12 * (first // 12 - int(self.issued.array("driest_year")[self.row]))
        return first - back, last - back

    def forecast(self, level: float) -> np.ndarray:
        """A quantile at each month's end: what was observed, plus the run's forecast of the rest.

        Where a month so far had to be estimated, only the whole period has one.
        """
        over, rest = self.period.observed_months, self.period.remainder
        values = self["observed"].astype(float)
        so_far = values[over - 1] if over else 0.0
        for length in range(1, rest.length):
            to_come = self._quantile(Target(rest.lead, length), level)
            if self.issued.variable.is_summed:
                values[over + length - 1] = so_far + to_come
            else:
                values[over + length - 1] = (over * so_far + length * to_come) / (over + length)
        values[-1] = self._quantile(self.period, level)
        return values

    def _quantile(self, target: Target, level: float) -> float:
        return float(at(self.issued.outlook(target=target)["quantiles"][self.row], level))


def cumulative(issued: Issued, row: int) -> Cumulative | None:
    """None unless it is a flow, with an outlook and an earlier year for two months or more."""
    if "cumulative_years" not in issued.run.dataset:
        return None
    running = Cumulative(issued, row)
    if running.period.length == 1 or not running["years"] > 0:
        return None
    return running if issued.outlook(target=running.period).is_forecast[row] else None
