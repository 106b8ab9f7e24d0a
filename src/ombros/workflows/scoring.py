"""Which hindcasts a run scores. That never changes a forecast."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ombros import months
from ombros.backtest.agenda import Agenda
from ombros.backtest.cases import FEWEST_EARLIER_SEASONS, Cases
from ombros.backtest.schedule import Plan
from ombros.errors import SettingsError
from ombros.gridded import Field
from ombros.settings import Settings
from ombros.targets import Target
from ombros.verification import FEWEST_SEASONS
from ombros.workflows.network import Network

TEST_YEARS, TEST_SHARE = 15, 0.3
MOST_SEASONS = 30  # One case a year shows little, so more years are scored where the inputs allow.


@dataclass(frozen=True)
class Scoring:
    """The months from which a network's targets are scored."""

    network: Network
    settings: Settings

    def first_month(self) -> int:
        """The first single month that is scored."""
        length = self.network.origin - self.network.first + 1
        scored = max(1, min(12 * TEST_YEARS, int(TEST_SHARE * length)))
        return self._as_asked(self.network.origin + 1 - scored)

    def monthly_cases(self, agenda: Agenda, plan: Plan) -> Cases | None:
        """The single months of a walk, from every origin. A season may need one past the leads."""
        if plan.yearly:
            return None
        remainders = (season.remainder for season in agenda.seasons)
        targets = {*agenda.months, *(rest for rest in remainders if rest.length == 1)}
        first_scored = dict.fromkeys(sorted(targets), self.first_month())
        return self._cases(first_scored, first_scored, once_a_year=False)

    def yearly_cases(self, agenda: Agenda, plan: Plan) -> Cases | None:
        """The seasons and totals of a walk. Both walks get the same origins."""
        of_run = {target: self._first_season(target) for target in agenda.once_a_year}
        of_plan = {t: first for t, first in of_run.items() if agenda.plan_for(t) == plan}
        return self._cases(of_plan, of_run, once_a_year=True) if of_plan else None

    def _cases(
        self, first_scored: Mapping[Target, int], served: Mapping[Target, int], *, once_a_year: bool
    ) -> Cases:
        """Cases whose origins reach back far enough for all the ``served`` targets."""
        origin = self.network.origin
        earliest = min(first - target.lead for target, first in served.items())
        earliest = max(min(earliest, origin), self.network.first)
        origins = np.arange(origin, earliest - 1, -12 if once_a_year else -1)[::-1]
        return Cases(first_scored, origins, once_a_year, self._tuned_through, self.settings.seed)

    def _first_season(self, target: Target) -> int:
        """Up to 30 years back while the inputs have ten earlier years, and at least 15 anyway."""
        first_known, last_known = self.network.known_span
        last_end = last_known - (last_known - self.network.origin - target.last_lead) % 12
        last = last_end - target.length + 1
        trained = max(self._inputs_start, first_known) + 12 * FEWEST_EARLIER_SEASONS
        first = np.clip(trained, last - 12 * (MOST_SEASONS - 1), last - 12 * (FEWEST_SEASONS - 1))
        first = max(first, first_known + 12 * FEWEST_EARLIER_SEASONS - target.length + 1)
        return self._as_asked(int(first + (last - first) % 12))

    @cached_property
    def _inputs_start(self) -> int:
        """The first month of the longest input, or 0 if there is none."""
        history = self.network.history(self.network.gauges[:1])
        series = [*history.indices.values(), *(a.values.T for a in history.known_ahead.values())]
        known = [np.isfinite(one).reshape(len(one), -1).any(axis=1) for one in series]
        starts = [history.start + int(one.argmax()) for one in known]
        for grid in history.fields:
            starts += list((grid.months if isinstance(grid, Field) else grid.origins)[:1])
        return min(starts, default=0)

    @property
    def _tuned_through(self) -> int:
        return months.parse(self.settings.tuned_through or "0000-01")

    def _as_asked(self, default: int) -> int:
        """``--test-from`` in place of a default, and in any case after the months of tuning."""
        first, test_from = default, self.settings.test_from
        if test_from:
            first = max(months.parse(test_from), self.network.first)
            if first > self.network.origin:
                raise SettingsError(
                    f"--test-from {test_from} is after the last month, "
                    f"{months.label(self.network.origin)}. Give an earlier month."
                )
        return max(first, self._tuned_through + 1)
