"""Skill against both climatologies, by season, with intervals from resampling whole years."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ombros import gaps, months
from ombros.backtest.distributions import Outlook
from ombros.backtest.reference import Climatology
from ombros.scores import bootstrap, point, probabilistic
from ombros.scores.probabilistic import at, chance_below, crps, rps

FEWEST_REFERENCE_YEARS = 5
SEASONS = ("all", *months.SEASONS)
RESAMPLED = ("msss", "crpss", "rpss", "cover80", "crpss_smooth", "roc", "reliability")
POINT = ("n", "mae", "rmse", "nse", "pbias", "rsr", "r2", "nse_climatology")
SCORE_FIELDS = (
    *POINT,
    *(f"{name}{end}" for name in RESAMPLED for end in ("", "_low", "_high")),
    "verdict",
)


def terciles(quantiles: np.ndarray, reference: Climatology) -> tuple[np.ndarray, np.ndarray]:
    """The chances of the lowest and the highest third of climatology."""
    below = chance_below(quantiles, reference.lower) * reference.lowest_share
    return below, 1 - chance_below(quantiles, reference.upper)


@dataclass(frozen=True)
class Period:
    """The targets of a run of origins, and how each counts in each bootstrap draw.

    Attributes
    ----------
    year
        (year, origin): 1 where the origin's target is scored and falls in that year.
    weights
        (draw, year). Every station shares them, so a network's interval respects their likeness.
    """

    targets: np.ndarray
    year: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, targets: np.ndarray, scored: np.ndarray, years: range, seed: int) -> Self:
        year = (targets // 12 == np.array(years)[:, None]) & scored
        return cls(targets, year.astype(float), bootstrap.year_weights(len(years), seed))

    def in_season(self, season: int) -> Self:
        """The period's targets in one of `SEASONS`."""
        chosen = (months.season(self.targets) == season - 1) | (season == 0)
        return type(self)(self.targets, self.year * chosen, self.weights)

    def yearly(self, values: np.ndarray) -> np.ndarray:
        """(station, origin, column) values summed to (station, year, column); gaps count as 0."""
        return self.year @ gaps.filled(values)

    def skill(self, loss: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """(station, draw) skill, from (station, origin) losses, where both are known."""
        pair = np.stack([loss + 0 * reference, reference + 0 * loss], axis=-1)
        ours, theirs = np.moveaxis(self.weights @ self.yearly(pair), -1, 0)
        return 1 - gaps.ratio(ours, theirs * (theirs > 1e-12))  # A perfect reference leaves none.

    def count(self, loss: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each station's scored months, and the years that they fall in."""
        yearly = np.isfinite(loss) @ self.year.T
        return yearly.sum(axis=-1), (yearly > 0).sum(axis=-1)


class Verification:
    """One method's hindcasts at one lead, beside plain and smooth climatology."""

    def __init__(
        self, outlook: Outlook, smooth: Outlook, reference: Climatology, ready: np.ndarray
    ) -> None:
        usable = ready & (reference.years >= FEWEST_REFERENCE_YEARS) & np.isfinite(outlook.mean)
        self.observed = observed = np.where(usable, reference.observed, np.nan).astype(float)
        self.mean, self.normal = outlook.mean, reference.mean
        outcome = [
            np.where(np.isnan(observed + reference.lower), np.nan, happened)
            for happened in (
                (observed <= reference.lower) * reference.lowest_share,
                observed > reference.upper,
            )
        ]
        chances = terciles(outlook.quantiles, reference)
        own = crps(outlook.quantiles, observed)
        inside = (observed >= at(outlook.quantiles, 0.1)) & (observed <= at(outlook.quantiles, 0.9))
        # Ties at zero make coverage meaningless in a dry season.
        counted = np.where(np.isnan(observed) | (at(reference.quantiles, 0.1) == 0), np.nan, 1)
        self.losses = {
            "msss": ((outlook.mean - observed) ** 2, (reference.mean - observed) ** 2),
            "crpss": (own, crps(reference.quantiles, observed)),
            "rpss": (
                rps(*chances, *outcome),
                rps(*terciles(reference.quantiles, reference), *outcome),
            ),
            "cover80": (~inside * counted, counted),
            "crpss_smooth": (own, crps(smooth.quantiles, observed)),
        }
        pairs = zip(chances, outcome, strict=True)
        self.bins = np.stack(
            [probabilistic.binned(p + 0 * o, gaps.filled(o)) for p, o in pairs], axis=2
        )

    def yearly_bins(self, period: Period) -> np.ndarray:
        """The `binned` tercile forecasts, (station, year, below or above, 3, bin)."""
        summed = period.yearly(self.bins.reshape(*self.observed.shape, -1))
        return summed.reshape(*summed.shape[:2], *self.bins.shape[2:])

    def draws(self, period: Period) -> np.ndarray:
        """Each of `RESAMPLED` in each draw, (station, score, draw)."""
        both = self.yearly_bins(period).sum(axis=2)
        bins = (period.weights @ both.reshape(*both.shape[:2], -1)).reshape(
            len(both), -1, *both.shape[2:]
        )
        skills = [period.skill(*pair) for pair in self.losses.values()]
        return np.stack(
            [*skills, probabilistic.roc_area(bins), probabilistic.reliability(bins)], axis=1
        )

    def stakes(self, period: Period) -> np.ndarray:
        """(station, score): the period's reference loss; for ROC and reliability, its months."""
        references = np.stack([theirs + 0 * ours for ours, theirs in self.losses.values()], axis=-1)
        counts = np.isfinite(self.observed)[..., None] * np.ones(len(RESAMPLED) - len(self.losses))
        return period.yearly(np.concatenate([references, counts], axis=-1)).sum(axis=1)

    def scores(self, period: Period, draws: np.ndarray, fewest_months: int) -> np.ndarray:
        """(station, field) values of `SCORE_FIELDS`."""
        observed = np.where(period.year.any(axis=0), self.observed, np.nan)
        count, years = period.count(observed)
        plain = [
            count,
            *point.point_scores(self.mean, observed).values(),
            point.nse(self.normal, observed),
        ]
        return with_intervals(np.stack(plain, axis=-1), draws, years, count >= fewest_months)


def with_intervals(
    plain: np.ndarray, draws: np.ndarray, years: np.ndarray, long_enough: np.ndarray
) -> np.ndarray:
    """A last axis of `SCORE_FIELDS`, from those of `POINT` and the draws of `RESAMPLED`."""
    bounds = bootstrap.interval(draws, years[..., None])
    shares = np.isin(RESAMPLED, ("cover80", "roc", "reliability"))
    bounds[..., shares, :] = np.clip(bounds[..., shares, :], 0, 1)
    over_plain, over_smooth = (
        bounds[..., RESAMPLED.index(n), :] for n in ("crpss", "crpss_smooth")
    )
    verdict = bootstrap.verdict(over_plain, over_smooth, long_enough)
    return np.concatenate(
        [plain, bounds.reshape(*plain.shape[:-1], -1), verdict[..., None]], axis=-1
    )
