"""One station's outlook."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ombros import months
from ombros.backtest.drought import NOTES
from ombros.climate.drought_index import DROUGHT, VERY_WET
from ombros.errors import SettingsError
from ombros.plots import style
from ombros.plots.style import BLUE, DRY, GREY, INK, NEAR, PALE, WET
from ombros.results import Results
from ombros.scores.probabilistic import LEVELS, at


def _station(run: Results, station: str, method: str | None) -> xr.Dataset:
    try:
        return run.dataset.sel({"station": station, "method": method or run.method})
    except KeyError:
        raise SettingsError(
            f"This run has no station '{station}' with method '{method or run.method}'."
        ) from None


def _month_axis(ax: Axes, shown: np.ndarray, most: int) -> None:
    ticks = shown[:: -(-len(shown) // most)]
    ax.set_xticks(ticks, [style.month_tick(month).replace(" ", "\n") for month in ticks])


def fan_chart(
    run: Results, station: str, *, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """The last months and the forecast's 50%, 80% and 90% ranges, over the normal range."""
    data = _station(run, station, method).isel(origin=-1)
    ax = style.axes(ax, f"Outlook: {style.short(station)}", y=run.variable.axis_label)
    shown = months.from_dates(data["time"].values)
    observed, _, lower, upper = data["recent"].values.T
    ax.fill_between(shown, lower, upper, color=PALE, lw=0, label="Normal range")
    ax.plot(shown, observed, color=INK, lw=1.3, marker="o", ms=2.5, label="Observed")
    targets, quantiles = run.origin + data["lead"].values, data["quantiles"].values
    # Half a month each side, so that even one lead has a width.
    edges = np.r_[targets[0] - 0.4, targets, targets[-1] + 0.4]
    wide = np.pad(quantiles, ((1, 1), (0, 0)), "edge")
    for level, alpha in ((0.05, 0.16), (0.1, 0.2), (0.25, 0.3)):
        label = "50, 80, 90% range" if level == 0.25 else None
        low, high = at(wide, level), at(wide, 1 - level)
        ax.fill_between(edges, low, high, color=BLUE, alpha=alpha, lw=0, label=label)
    ax.plot(targets, data["mean"].values, color=BLUE, marker="o", ms=4, label="Expected")
    _month_axis(ax, shown[::-1], 6)
    ax.set_xlim(shown[0] - 0.5, shown[-1] + 0.6)
    ax.set_ylim(bottom=0 if run.variable.is_amount else None)
    style.legend_below(ax, 4)
    return ax


def tercile_bars(
    run: Results, station: str, *, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """The chance of each third of climatology, at each lead."""
    data = _station(run, station, method).isel(origin=-1)
    ax = style.axes(
        ax, f"Chances: {style.short(station)}", "Chance (%); each third is normally 33%"
    )
    below, above = 100 * data["p_below"].values, 100 * data["p_above"].values
    if np.isnan(below).all():
        return style.say_empty(ax, "No terciles: a dry season,\nor under five years of record")
    rows, left = np.arange(len(below)), np.zeros(len(below))
    chances, words = (below, 100 - below - above, above), style.tercile_words(run.variable)
    for chance, colour, word in zip(chances, (DRY, NEAR, WET), words, strict=True):
        ax.barh(rows, np.nan_to_num(chance), 0.75, np.nan_to_num(left), color=colour, label=word)
        ink, middle = INK if colour == NEAR else "white", left + chance / 2
        for row in np.flatnonzero(chance >= 6).tolist():
            text = f"{chance[row]:.0f}"
            ax.text(middle[row], row, text, ha="center", va="center_baseline", color=ink)
        left = left + chance
    for row in np.flatnonzero(np.isnan(below)).tolist():
        ax.text(50, row, "dry season, terciles undefined", ha="center", va="center", color=GREY)
    ax.set_yticks(rows, [style.month_tick(run.origin + lead) for lead in data["lead"].values])
    ax.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5), xticks=[0, 33, 67, 100])
    style.legend_below(ax)
    return ax


def exceedance_curve(
    run: Results, station: str, *, lead: int = 1, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """The chance of more than each amount in one month, beside climatology's."""
    data = _station(run, station, method).isel(origin=-1).sel(lead=run.checked_lead(lead))
    title = f"{style.month_tick(run.origin + lead)}: {style.short(station)}"
    ax = style.axes(ax, title, run.variable.axis_label, "Chance of more (%)")
    ax.plot(
        data["climatology"].values, 100 * (1 - LEVELS), color=GREY, ls="--", label="Climatology"
    )
    ax.plot(data["quantiles"].values, 100 * (1 - LEVELS), color=BLUE, lw=2, label="Forecast")
    ax.set(ylim=(0, 100), yticks=[0, 25, 50, 75, 100])
    ax.set_xlim(left=0 if run.variable.is_amount else None)
    ax.locator_params("x", nbins=5)
    ax.grid(axis="y", color=PALE)
    style.legend_below(ax)
    return ax


def drought_outlook(
    run: Results, station: str, *, scale: int = 3, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """The SPI now, and its median and 80% range at each lead."""
    data = _station(run, station, method)["drought"].sel(scale=scale)
    ax = style.axes(ax, f"Drought: {style.short(station)}", y=f"SPI over {scale} months")
    index, low, high, note = data.sel(drought_field=["spi", "spi_q10", "spi_q90", "note"]).values.T
    if np.isnan(index).all():
        return style.say_empty(ax, f"No SPI: {NOTES[int(note[0])] or 'the record is too short'}")
    shown = run.origin + data["step"].values
    ax.axhspan(-3.3, DROUGHT, color=DRY, alpha=0.15, lw=0, label="Drought")
    ax.axhspan(VERY_WET, 3.3, color=WET, alpha=0.15, lw=0, label="Very wet")
    ax.plot(shown[0], index[0], "o", color=INK, label="Observed")
    ax.vlines(shown[1:], low[1:], high[1:], color=BLUE, lw=2)
    ax.plot(shown[1:], index[1:], "o", color=BLUE, label="Median, 80% range")
    _month_axis(ax, shown, 7)
    ax.set(xlim=(shown[0] - 0.5, shown[-1] + 0.5), ylim=(-3.3, 3.3), yticks=range(-3, 4))
    style.legend_below(ax, 4)
    return ax


def hindcast_series(
    run: Results, station: str, *, lead: int = 1, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """The last six years of hindcasts with their 80% range, and what was then observed."""
    data = (
        _station(run, station, method)
        .sel(lead=run.checked_lead(lead))
        .isel(origin=slice(-72 - lead, -lead))
    )
    ax = style.axes(ax, f"Past forecasts: {style.short(station)}", y=run.variable.axis_label)
    years = (months.from_dates(data["origin"].values) + lead) / 12
    low, high = (at(data["quantiles"].values, level) for level in (0.1, 0.9))
    ax.fill_between(years, low, high, color=BLUE, alpha=0.2, lw=0, label="80% range")
    ax.plot(years, data["mean"].values, color=BLUE, lw=1, label="Expected")
    ax.plot(years, data["observed"].values, "o", color=INK, ms=2.5, label="Observed")
    ax.locator_params("x", integer=True)
    ax.xaxis.set_major_formatter("{x:.0f}")
    style.legend_below(ax, drop=20)
    return ax
