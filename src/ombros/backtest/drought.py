"""The SPI now and at each lead, judged against its observed part plus climatology."""

import numpy as np

from ombros import gaps
from ombros.backtest.distributions import Distributions, Outlook, Span
from ombros.backtest.reference import from_earlier_years, values_at
from ombros.backtest.schedule import State
from ombros.backtest.verify import Period
from ombros.climate.drought_index import ADVISED_YEARS, CAP, DROUGHT, FEWEST_YEARS, VERY_WET, Fit
from ombros.scores import bootstrap
from ombros.scores.probabilistic import at, chance_below

DROUGHT_FIELDS = (
    *("spi", "spi_q10", "spi_q90", "p_drought", "p_very_wet", "p_drought_climatology"),
    *("p_very_wet_climatology", "n", "bss", "bss_low", "bss_high", "verdict", "note"),
)
NOTES = (
    "",
    f"SPI needs {FEWEST_YEARS} years of record",
    "too few wet years, or none that differ, to fit",
    "a month of the window is missing",
    "dry in over 32% of years, so SPI cannot reach -1",
    f"capped at {CAP}",
    f"fitted to under {ADVISED_YEARS} years",
)


def unknown_span(scale: int, lead: int) -> Span:
    """The leads in an SPI window that are still to come."""
    return max(1, lead - scale + 1), lead


def _fit_fields(totals: np.ndarray) -> np.ndarray:
    return np.stack(list(vars(Fit.of(totals)).values()), axis=-1)


def _note(fit: Fit, known: np.ndarray, index: np.ndarray) -> np.ndarray:
    holds = [
        fit.years < FEWEST_YEARS,
        np.isnan(fit.shape),
        np.isnan(known),
        fit.dry_index > DROUGHT,
    ]
    return np.select(
        [*holds, abs(index) >= CAP, fit.years < ADVISED_YEARS], range(1, len(NOTES)), 0
    )


class Drought:
    """The SPI over one number of months, for a block's stations."""

    def __init__(self, distributions: Distributions, scale: int) -> None:
        self.distributions, self.scale = distributions, scale
        self.history, self.origins = distributions.own, distributions.block.origins
        self.totals = gaps.running_total(self.history.values, scale)
        targets = np.arange(self.origins[0] + 1, self.origins[-1] + 13)
        self.fits = np.moveaxis(
            from_earlier_years(self.history, scale, targets, _fit_fields), -1, 0
        )
        self.limits = [Fit(*self.fits).total(index) for index in (DROUGHT, VERY_WET)]

    def now(self) -> np.ndarray:
        """(station, field) for the origin itself, fitted to every year up to it."""
        fit, total = Fit(*self.fits[..., -1]), self.totals[:, -1]
        fields = np.full((len(total), len(DROUGHT_FIELDS)), np.nan)
        fields[:, 0] = fit.index(total)
        fields[:, -1] = _note(fit, total, fields[:, 0])
        return fields

    def ahead(
        self, lead: int, outlooks: dict[Span, Outlook], smooth: dict[Span, Outlook], period: Period
    ) -> np.ndarray:
        """(station, field) for one lead: the latest outlook, and the skill of the earlier ones."""
        history, span = self.history, unknown_span(self.scale, lead)
        at_target = slice(lead - 1, lead - 1 + len(self.origins))
        known = np.zeros(self.distributions.state.shape)
        if self.scale > lead:
            known = values_at(
                gaps.running_total(history.values, self.scale - lead), history.start, self.origins
            )
        known[self.distributions.state != State.READY] = np.nan
        dry, wet = (limit[:, at_target] - known for limit in self.limits)
        forecasts = [
            outlooks[span].quantiles,
            self.distributions.reference[span].quantiles,
            smooth[span].quantiles,
        ]
        p_dry = [chance_below(quantiles, dry) * (dry >= 0) for quantiles in forecasts]
        p_wet = [
            1 - chance_below(quantiles[:, -1], wet[:, -1]) * (wet[:, -1] >= 0)
            for quantiles in forecasts[:2]
        ]
        observed = self.distributions.reference[span].observed
        losses = [
            (chance - np.where(np.isnan(observed), np.nan, observed <= dry)) ** 2
            for chance in p_dry
        ]
        count, years = period.count(losses[0])
        skill = [bootstrap.interval(period.skill(losses[0], other), years) for other in losses[1:]]
        verdict = bootstrap.verdict(skill[0], skill[1], count >= bootstrap.FEWEST_MONTHS)
        fit = Fit(*self.fits[..., at_target.stop - 1])
        index = [
            fit.index(known[:, -1] + at(forecasts[0][:, -1], level)) for level in (0.5, 0.1, 0.9)
        ]
        chances = [p_dry[0][:, -1], p_wet[0], p_dry[1][:, -1], p_wet[1]]
        return np.column_stack(
            [*index, *chances, count, skill[0], verdict, _note(fit, known[:, -1], index[0])]
        )
