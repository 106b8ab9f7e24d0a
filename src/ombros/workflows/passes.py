"""The walk over a whole network, cut into jobs: first the members, then blend and verification."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from ombros.backtest import schedule
from ombros.backtest.distributions import Block
from ombros.backtest.outcome import Scoring, members_of, outcome
from ombros.backtest.schedule import Group
from ombros.backtest.walk import walk
from ombros.forecasting.learners import Training
from ombros.forecasting.methods import Method
from ombros.inputs.anomalies import source_names
from ombros.workflows import checkpoints
from ombros.workflows.checkpoints import FAILURE, Arrays
from ombros.workflows.engine import Engine, Job
from ombros.workflows.network import Network

_YEARS_PER_JOB = 4
_BLANK_IF_FAILED = {"mean", "quantiles", "p_below", "p_above", "scores", "seasonal", "drought"}


class Passes:
    """Plans and runs the jobs of a forecast or a comparison.

    Attributes
    ----------
    failures
        Why each failed station failed.
    """

    def __init__(
        self,
        network: Network,
        methods: Sequence[Method],
        leads: int,
        training: Training,
        scoring: Scoring,
    ) -> None:
        self.network, self.methods, self.leads = network, methods, leads
        self.training, self.scoring, self.members = training, scoring, members_of(methods)
        first = max(min(scoring.first_target - leads, network.origin), network.first)
        self.origins = np.arange(first, network.origin + 1)
        self.sources = source_names(network.history(network.gauges[:1]))
        self.blocks = network.blocks()
        self.failures: dict[str, str] = {}
        self._plan()

    def _plan(self) -> None:
        """Find the reported stations' groups, and every earlier group of their members."""
        network, first = self.network, schedule.refit_for(int(self.origins[0]))
        groups = dict(
            network.groups(schedule.refits(first - 12 * schedule.WINDOW_YEARS, network.origin))
        )
        block_of = {name: index for index, block in enumerate(self.blocks) for name in block}
        self.block_groups: list[dict[int, list[Group]]] = [defaultdict(list) for _ in self.blocks]
        involved: set[str] = set()
        for refit in (refit for refit in groups if refit >= first):
            for group in groups[refit]:
                for index in {block_of[name] for name in group if name in block_of}:
                    self.block_groups[index][refit].append(group)
                    involved.update(group)
        batches = defaultdict(list)
        for refit, formed in groups.items():
            for group in formed:
                if not involved.isdisjoint(group):
                    batches[group, refit // (12 * _YEARS_PER_JOB)].append(refit)
        # The latest years have the most rows, so they go first and the short jobs fill the end.
        self.walks = [(group, refits) for (group, _), refits in batches.items()][::-1]
        self.walks_of = defaultdict(list)
        for index, (group, _) in enumerate(self.walks):
            for name in group:
                self.walks_of[name].append(index)

    def run(self, engine: Engine, folder: Path) -> None:
        """Run both passes, saving each job in the folder."""
        self.walked = checkpoints.run_saved(
            engine, folder, "Fitting", len(self.walks), self._walk_job
        )
        self._load = lru_cache(maxsize=256)(checkpoints.load)
        self.judged = checkpoints.run_saved(
            engine, folder, "Verifying", len(self.blocks), self._block_job
        )

    def outcomes(self) -> Iterator[tuple[Group, Arrays]]:
        """Each block that did not fail, with its arrays."""
        for block, path in zip(self.blocks, self.judged, strict=True):
            arrays = checkpoints.load(path)
            if FAILURE in arrays:
                self.failures |= dict.fromkeys(block, str(arrays[FAILURE]))
                continue
            arrays["importance"] = np.array([self._importance(name) for name in block])
            failed = [name in self.failures for name in block]
            for name in _BLANK_IF_FAILED & set(arrays):
                arrays[name][failed] = np.nan
            yield block, arrays

    def _importance(self, name: str) -> np.ndarray:
        latest = schedule.refit_for(self.network.origin)
        for index in self.walks_of[name]:
            if self.walks[index][1][-1] == latest and name not in self.failures:
                return self._load(self.walked[index])["importance"]
        return np.full((self.leads, len(self.sources)), np.nan)

    def _walk_job(self, index: int) -> Job:
        group, refits = self.walks[index]
        history = self.network.history(group).until(refits[-1] + 11)
        return walk, (history, refits, self.members, self.leads, self.training)

    def _block_job(self, index: int) -> Job:
        stations, groups = self.blocks[index], dict(self.block_groups[index])
        names = sorted(
            {*stations, *(name for formed in groups.values() for group in formed for name in group)}
        )
        history = self.network.history(names, with_inputs=False)
        length = history.values.shape[-1]
        issued = np.full((len(self.members), len(names), length + 12, self.leads), np.nan)
        for row, name in enumerate(names):
            for job in self.walks_of[name]:
                (group, refits), saved = self.walks[job], self._load(self.walked[job])
                if FAILURE in saved:
                    self.failures[name] = str(saved[FAILURE])
                    continue
                origins = np.array(refits)[:, None] + np.arange(12) - history.start
                issued[:, row, origins] = saved["forecasts"][:, group.index(name)]
        by_member = dict(zip(self.members, issued[:, :, :length].copy(), strict=True))
        block = Block(stations, history, by_member, groups, self.origins, self.leads)
        return outcome, (block, self.methods, self.scoring)
