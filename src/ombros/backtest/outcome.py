"""Everything that a run reports about one block of stations, as named arrays."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ombros import gaps
from ombros.backtest import verify
from ombros.backtest.distributions import Block, Distributions, Outlook, Span
from ombros.backtest.drought import Drought, unknown_span
from ombros.backtest.reference import Climatology, values_at
from ombros.backtest.schedule import State
from ombros.backtest.verify import Period, Verification
from ombros.climate import markov
from ombros.climate.drought_index import SCALES
from ombros.forecasting.methods import SMOOTH, Method
from ombros.scores import bootstrap
from ombros.scores.probabilistic import EVEN, LEVELS

RECENT_MONTHS = 18
QUANTILE_FIELDS = tuple(f"q{round(100 * level):02d}" for level in LEVELS[EVEN])
_SEASONAL_SCORES = ("n", "msss", "crpss", "crpss_low", "crpss_high", "cover80", "verdict")
SEASONAL_FIELDS = (
    "mean",
    *QUANTILE_FIELDS,
    "normal",
    "p_below",
    "p_near",
    "p_above",
    *_SEASONAL_SCORES,
)
RECENT_FIELDS = ("observed", "normal", "lower", "upper")
SPELL_FIELDS = ("wet_now", "p_wet_next", "steady_wet")

# The dimensions after "station". Arrays named network_* are sums over the block's stations.
DIMENSIONS = {
    "mean": ("method", "origin", "lead"),
    "quantiles": ("method", "origin", "lead", "level"),
    "p_below": ("method", "origin", "lead"),
    "p_above": ("method", "origin", "lead"),
    "normal": ("origin", "lead"),
    "observed": ("origin", "lead"),
    "state": ("origin",),
    "climatology": ("lead", "level"),
    "recent": ("time", "recent_field"),
    "scores": ("method", "lead", "season", "score_field"),
    "seasonal": ("method", "last_lead", "seasonal_field"),
    "drought": ("method", "scale", "step", "drought_field"),
    "weights": ("method", "lead", "member"),
    "importance": ("lead", "source"),
    "spells": ("spell_field",),
}


@dataclass(frozen=True)
class Scoring:
    """Which hindcasts are scored. It never changes a forecast."""

    first_target: int
    first_origin: int
    last_month: int
    seed: int

    @property
    def years(self) -> range:
        return range(min(self.first_target, self.last_month) // 12, self.last_month // 12 + 1)

    def period(self, origins: np.ndarray, span: Span) -> Period:
        scored = (origins + span[0] >= self.first_target) & (origins >= self.first_origin)
        return Period.of(origins + span[1], scored, self.years, self.seed)


def members_of(methods: Sequence[Method]) -> list[str]:
    """The members that the first pass must run. Smooth climatology is needed for every verdict."""
    return list(dict.fromkeys([SMOOTH, *(member for method in methods for member in method.prior)]))


def outcome(block: Block, methods: Sequence[Method], scoring: Scoring) -> dict[str, np.ndarray]:
    """Calibrate and verify each method. See `DIMENSIONS` for what is returned."""
    leads = range(1, block.leads + 1)
    monthly, seasonal = [(lead, lead) for lead in leads], [(lead - 2, lead) for lead in leads[2:]]
    scales = SCALES if block.history.variable.is_rain else ()
    spans = sorted(
        {*monthly, *seasonal, *(unknown_span(s, lead) for s in scales for lead in leads)}
    )
    distributions = Distributions(block, spans)
    droughts = [Drought(distributions, scale) for scale in scales]
    smooth, _ = distributions.of(Method(SMOOTH, {SMOOTH: 1.0}))
    members, each = members_of(methods), defaultdict(list)
    for method in methods:
        outlooks, weights = distributions.of(method)
        judge = _Judge(distributions, outlooks, smooth, scoring)
        arrays = judge.monthly(monthly)
        arrays["weights"] = np.full((len(block.stations), block.leads, len(members)), np.nan)
        arrays["weights"][..., [members.index(name) for name in method.prior]] = weights.swapaxes(
            1, 2
        )
        if seasonal:
            arrays["seasonal"] = np.stack([judge.seasonal(span) for span in seasonal], axis=1)
        if droughts:
            arrays["drought"] = np.stack([judge.drought(drought) for drought in droughts], axis=1)
        for name, array in arrays.items():
            each[name].append(array)
    stacked = {
        name: np.stack(arrays, axis=int(name in DIMENSIONS)) for name, arrays in each.items()
    }
    whole = stacked | _context(distributions, monthly)
    return {
        name: array.astype(np.float32) if name in DIMENSIONS else array
        for name, array in whole.items()
    }


def _context(distributions: Distributions, monthly: list[Span]) -> dict[str, np.ndarray]:
    history, references = distributions.own, [distributions.reference[span] for span in monthly]
    shown = np.arange(1 - RECENT_MONTHS, len(monthly) + 1) + history.origin
    recent = Climatology.of(history, 1, shown)
    chains = [(wet[-1], markov.markov_chain(wet)) for wet in map(markov.wet_months, history.values)]
    return {
        "normal": np.stack([reference.mean for reference in references], axis=-1),
        "observed": np.stack([reference.observed for reference in references], axis=-1),
        "climatology": np.stack([reference.quantiles[:, -1] for reference in references], axis=1),
        "state": distributions.state,
        "recent": np.stack(
            [
                values_at(history.values, history.start, shown),
                recent.mean,
                recent.lower,
                recent.upper,
            ],
            axis=-1,
        ),
        "spells": np.array(
            [[now, chain.chance_wet_after(now), chain.steady_wet] for now, chain in chains]
        ),
    }


@dataclass(frozen=True)
class _Judge:
    distributions: Distributions
    outlooks: dict[Span, Outlook]
    smooth: dict[Span, Outlook]
    scoring: Scoring

    def _period(self, span: Span) -> Period:
        return self.scoring.period(self.distributions.block.origins, span)

    def _verification(self, span: Span) -> Verification:
        ready = self.distributions.state == State.READY
        return Verification(
            self.outlooks[span], self.smooth[span], self.distributions.reference[span], ready
        )

    def _terciles(self, span: Span) -> np.ndarray:
        chances = verify.terciles(self.outlooks[span].quantiles, self.distributions.reference[span])
        return np.where(self.distributions.state == State.READY, chances, np.nan)

    def monthly(self, spans: list[Span]) -> dict[str, np.ndarray]:
        below, above = np.stack([self._terciles(span) for span in spans], axis=-1)
        arrays = {
            "mean": np.stack([self.outlooks[span].mean for span in spans], axis=2),
            "quantiles": np.stack([self.outlooks[span].quantiles for span in spans], axis=2),
            "p_below": below,
            "p_above": above,
        }
        scored = [self._scored(span) for span in spans]
        return arrays | {
            name: np.stack([one[name] for one in scored], axis=int(name in DIMENSIONS))
            for name in scored[0]
        }

    def _scored(self, span: Span) -> dict[str, np.ndarray]:
        verification, whole = self._verification(span), self._period(span)
        periods = [whole.in_season(season) for season in range(len(verify.SEASONS))]
        draws = np.stack([verification.draws(period) for period in periods], axis=1)
        fewest = [bootstrap.FEWEST_MONTHS, *[bootstrap.FEWEST_MONTHS // 4] * 4]
        scores = np.stack(
            [
                verification.scores(period, draws[:, i], fewest[i])
                for i, period in enumerate(periods)
            ],
            axis=1,
        )
        # The network is the mean of the stations that have a verdict.
        judged = scores[:, 0, 0] >= bootstrap.FEWEST_MONTHS
        plain = scores[judged][..., : len(verify.POINT)]
        # A station counts by its stake in a season, or the ratios of rainless ones would rule.
        stakes = np.stack([verification.stakes(period) for period in periods], axis=1)[judged]
        shares = gaps.ratio(stakes, stakes[:, :1], 0)[..., None]
        return {
            "scores": scores,
            "network_draws": _sum_and_weight(draws[judged], shares),
            "network_plain": _sum_and_weight(plain, 1.0),
            "network_bins": verification.yearly_bins(whole).sum(axis=0),
        }

    def seasonal(self, span: Span) -> np.ndarray:
        verification, period = self._verification(span), self._period(span)
        scores = verification.scores(period, verification.draws(period), bootstrap.FEWEST_MONTHS)
        outlook, (below, above) = self.outlooks[span], self._terciles(span)[..., -1]
        amounts = [
            outlook.mean[:, -1],
            outlook.quantiles[:, -1, EVEN],
            self.distributions.reference[span].mean[:, -1],
        ]
        months = 1 if self.distributions.own.variable.is_rain else 3  # Other series are averaged.
        chosen = [verify.SCORE_FIELDS.index(name) for name in _SEASONAL_SCORES]
        return np.column_stack(
            [np.column_stack(amounts) / months, below, 1 - below - above, above, scores[:, chosen]]
        )

    def drought(self, drought: Drought) -> np.ndarray:
        leads = range(1, self.distributions.block.leads + 1)
        ahead = [
            drought.ahead(lead, self.outlooks, self.smooth, self._period((lead, lead)))
            for lead in leads
        ]
        return np.stack([drought.now(), *ahead], axis=1)


def _sum_and_weight(values: np.ndarray, weight: np.ndarray | float) -> np.ndarray:
    parts = gaps.filled(values) * weight, np.isfinite(values) * weight
    return np.stack([part.sum(axis=0) for part in parts], axis=-1)
