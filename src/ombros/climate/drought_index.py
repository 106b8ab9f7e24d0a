"""The standardised precipitation index (SPI; McKee et al., 1993)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ombros import gaps, months
from ombros.targets import SPI_SCALES

SCALES = SPI_SCALES
DROUGHT, VERY_WET = -1.0, 1.5
CAP = 3.09
FEWEST_YEARS, ADVISED_YEARS = 20, 30
FEWEST_WET = 5


@dataclass(frozen=True)
class DryYears:
    """The mass at zero of an index's distribution."""

    years: np.ndarray
    dry_years: np.ndarray

    @property
    def dry_share(self) -> np.ndarray:
        return gaps.ratio(self.dry_years, self.years)

    @property
    def dry_index(self) -> np.ndarray:
        """The index of nothing at all, from the centre of that mass (Stagge et al., 2015)."""
        centre = special.ndtri((self.dry_years + 1) / (2 * (self.years + 1)))
        return np.where(self.dry_years > 0, centre, -CAP)


@dataclass(frozen=True)
class Fit(DryYears):
    """A gamma distribution with a mass at zero. The shape is NaN where none can be fitted."""

    shape: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, totals: np.ndarray) -> Self:
        """Fit by maximum likelihood to a last axis of years."""
        wet = np.where(totals > 0, totals, np.nan)
        years, wet_years = np.isfinite(totals).sum(axis=-1), np.isfinite(wet).sum(axis=-1)
        mean = gaps.mean(wet)
        skew = np.log(mean) - gaps.mean(np.log(wet))
        skew = np.where(
            (years >= FEWEST_YEARS) & (wet_years >= FEWEST_WET) & (skew > 1e-9), skew, np.nan
        )
        shape = (1 + np.sqrt(1 + 4 * skew / 3)) / (4 * skew)  # Thom's estimate, refined by Newton.
        for _ in range(3):
            slope = 1 - shape * special.polygamma(1, shape)
            shape = shape * np.exp((skew - np.log(shape) + special.digamma(shape)) / slope)
        return cls(years, years - wet_years, shape, mean / shape)

    def index(self, total: ArrayLike) -> np.ndarray:
        """The SPI of a total."""
        wet = special.gammainc(self.shape, np.divide(total, self.scale))
        index = special.ndtri(self.dry_share + (1 - self.dry_share) * wet)
        return np.clip(np.where(np.equal(total, 0) & (wet == 0), self.dry_index, index), -CAP, CAP)

    def total(self, index: float) -> np.ndarray:
        """The largest total with this SPI or less; -1 if even no rain scores above it."""
        wet = gaps.ratio(special.ndtr(index) - self.dry_share, 1 - self.dry_share)
        total = special.gammaincinv(self.shape, np.maximum(wet, 0)) * self.scale
        return np.where((self.dry_index > index) & np.isfinite(total), -1.0, total)


def spi(rain: ArrayLike, scale: int = 3) -> np.ndarray:
    """The SPI of each month of an unbroken series, fitted to all of that series.

    It is NaN where the window has a gap, or a calendar month has under 20 years or 5 wet ones.
    Values are capped at 3.09.
    """
    totals = gaps.running_total(np.asarray(rain, float), scale)
    yearly = months.by_year(totals)
    return Fit.of(yearly.T).index(yearly).ravel()[: len(totals)]
