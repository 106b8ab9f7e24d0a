"""The figures of the two studies' results. ``scenario`` names a set of inputs in ``scores.csv``."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ombros import months
from ombros.plots import style
from ombros.plots.style import BLUE, DRY, GREY, INK
from ombros.plots.taylor import taylor_diagram
from ombros.results import Results
from ombros.scores import r2, relative_errors, rsr

_RAINFALL = "Rainfall (mm)"


def _tested(run: Results, station: str, scenario: str) -> tuple[pd.DataFrame, np.ndarray]:
    """A column of test forecasts for each method, and the observations."""
    table = run.rows("predictions", station=station, scenario=scenario, period="test")
    forecasts = table.pivot(index="date", columns="method", values="forecast")
    return forecasts[table["method"].unique()], table.drop_duplicates("date")["observed"].to_numpy()


def _on_calendar(table: pd.DataFrame) -> pd.DataFrame:
    """Rows by decimal year, with gaps kept as gaps."""
    month = table["date"].map(months.parse)
    axis = np.arange(month.min(), month.max() + 1)
    return table.set_axis(month).reindex(axis).set_axis(axis / 12)


def _year_axis(ax: Axes) -> None:
    ax.locator_params("x", integer=True, nbins=7, min_n_ticks=1)
    ax.xaxis.set_major_formatter("{x:.0f}")


def study_series(
    run: Results, station: str, *, scenario: str, method: str, ax: Axes | None = None
) -> Axes:
    """The record, with a method's fit in training and its forecasts in the test months."""
    ax = style.axes(ax, f"Series: {style.short(station)}", y=_RAINFALL)
    observed = _on_calendar(run.rows("series", station=station))["rain"]
    ax.plot(observed, color=GREY, lw=0.7, label="Observed")
    rows = run.rows("predictions", station=station, scenario=scenario, method=method)
    for period, colour in (("train", BLUE), ("test", DRY)):
        forecast = _on_calendar(rows[rows["period"] == period])["forecast"]
        ax.plot(forecast, color=colour, lw=1, label=f"{method}, {period}")
    _year_axis(ax)
    style.legend_below(ax, drop=20)
    return ax


def monthly_climate(run: Results, station: str, *, ax: Axes | None = None) -> Axes:
    """Mean rainfall, and temperature where given, by calendar month."""
    table = run.rows("series", station=station).dropna(axis=1, how="all")
    means = table.groupby(table["date"].str[5:].astype(int)).mean(numeric_only=True)
    ax = style.axes(ax, f"Climate: {style.short(station)}", "Month", _RAINFALL)
    ax.bar(means.index, means["rain"], color=BLUE)
    ax.set_xticks(range(1, 13), [name[0] for name in months.NAMES])
    if "temp" in means:
        warm = ax.twinx()
        warm.plot(means["temp"], "o-", color=DRY, ms=4)
        warm.set_ylabel("Temperature (°C)", color=DRY)
        warm.spines["top"].set_visible(False)
    return ax


def study_taylor(run: Results, station: str, *, scenario: str, ax: Axes | None = None) -> Axes:
    """A Taylor diagram of the test months."""
    forecasts, observed = _tested(run, station, scenario)
    return taylor_diagram(
        dict(forecasts.items()), observed, title=f"Taylor: {style.short(station, 26)}", ax=ax
    )


def study_scatter(
    run: Results, station: str, *, scenario: str, method: str, ax: Axes | None = None
) -> Axes:
    """Forecast against observed in the test months, coloured by the method's RSR."""
    forecasts, observed = _tested(run, station, scenario)
    forecast = forecasts[method]
    ratio = rsr(forecast, observed)
    scores = f"R² {r2(forecast, observed):.2f}, RSR {ratio:.2f}".replace("nan", "undefined")
    ax = style.axes(ax, f"{method}: {scores}", "Observed (mm)", "Forecast (mm)")
    shade = np.full(len(observed), np.nan_to_num(ratio))
    points = ax.scatter(
        observed, forecast, 20, shade, cmap="viridis", vmin=0, vmax=1.5, edgecolors=INK, lw=0.3
    )
    top = 1.05 * max(observed.max(), forecasts.to_numpy().max(), 1)
    ax.plot([0, top], [0, top], color=GREY, ls="--", lw=0.9)
    ax.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    ax.figure.colorbar(points, ax=ax, label="RSR (lower is better)", extend="max")
    return ax


def _boxes(ax: Axes, samples: dict[str, np.ndarray], *, fliers: bool = True) -> Axes:
    known = [values[np.isfinite(values)] for values in samples.values()]
    ax.boxplot(
        known[::-1],
        tick_labels=list(samples)[::-1],
        orientation="horizontal",
        widths=0.6,
        patch_artist=True,
        boxprops={"facecolor": "#c9dcf0"},
        medianprops={"color": INK},
        flierprops={"ms": 3},
        showfliers=fliers,
    )
    return ax


def box_plots(run: Results, station: str, *, scenario: str, ax: Axes | None = None) -> Axes:
    """The spread of observed and forecast rain in the test months."""
    forecasts, observed = _tested(run, station, scenario)
    ax = style.axes(ax, f"Spread: {style.short(station, 28)}", _RAINFALL)
    return _boxes(
        ax, {"observed": observed} | {name: values.to_numpy() for name, values in forecasts.items()}
    )


def relative_error(run: Results, station: str, *, scenario: str, ax: Axes | None = None) -> Axes:
    """Each test month's error as a share of its rain. Rainless months are counted, not shown."""
    forecasts, observed = _tested(run, station, scenario)
    label = f"Relative error (%), outliers hidden\n{(observed == 0).sum()} rainless months omitted"
    ax = style.axes(ax, f"Errors: {style.short(station, 28)}", label)
    errors = {name: 100 * relative_errors(values, observed) for name, values in forecasts.items()}
    return _boxes(ax, errors, fliers=False)


def uncertainty_band(
    run: Results, station: str, *, scenario: str, method: str, ax: Axes | None = None
) -> Axes:
    """The 95% Monte Carlo band from resampled errors, over the test months."""
    table = _on_calendar(run.rows("bands", station=station, scenario=scenario, method=method))
    ax = style.axes(ax, f"95% band, {method}: {style.short(station, 24)}", y=_RAINFALL)
    ax.fill_between(
        table.index, table["low"], table["high"], color=BLUE, alpha=0.2, lw=0, label="95% band"
    )
    ax.plot(table["forecast"], color=BLUE, lw=1, label="Forecast")
    ax.plot(table["observed"], "o", color=INK, ms=3, label="Observed")
    _year_axis(ax)
    style.legend_below(ax, drop=20)
    return ax


def wet_states(run: Results, station: str, *, ax: Axes | None = None) -> Axes:
    """Each year's steady-state share of wet months, observed and forecast."""
    table = run.rows("markov", station=station).query("year != 'pooled'")
    ax = style.axes(ax, f"Wet months: {style.short(station, 30)}", y="Steady-state share wet")
    for name, colour, marker in (("observed", INK, "o"), ("forecast", BLUE, "s")):
        rows = table[table["series"] == name]
        years, label = rows["year"].astype(int), name.capitalize()
        ax.plot(years, rows["steady_wet"], color=colour, marker=marker, ms=4, lw=1, label=label)
    ax.set_ylim(-0.03, 1.03)
    _year_axis(ax)
    style.legend_below(ax, drop=20)
    return ax


def study_skill(run: Results, *, scenario: str, ax: Axes | None = None) -> Axes:
    """Each method's NSE in training and in the test, the mean over stations."""
    table = run.rows("scores", scenario=scenario)
    means = table.pivot_table("nse", "method", "period", sort=False, dropna=False)[::-1]
    ax = style.axes(ax, f"Fit and forecast: {scenario}", "NSE")
    ax.plot(means["train"], means.index, "o", color=GREY, mfc="none", label="Training")
    ax.plot(means["test"], means.index, "o", color=BLUE, label="Test")
    ax.axvline(
        means.loc["climatology", "test"], color=INK, ls="--", lw=0.9, label="Climatology, test"
    )
    ax.grid(axis="y", color=style.PALE)
    style.legend_below(ax)
    return ax
