"""How a study chose its inputs and settings, and how its optimisers fared."""

import numpy as np
from matplotlib.axes import Axes

from ombros.plots import style
from ombros.plots.style import BLUE, DRY, INK
from ombros.results import Results


def scree(run: Results, station: str, *, scenario: str, ax: Axes | None = None) -> Axes:
    """The eigenvalues of the inputs' correlations."""
    table = run.rows("pca", station=station, scenario=scenario)
    ax = style.axes(ax, f"Eigenvalues: {style.short(station)}", "Component", "Eigenvalue")
    for retained, colour, label in (
        (True, BLUE, "Reach 80% of variance"),
        (False, "#b9c0c7", "The rest"),
    ):
        rows = table[table["retained"] == retained]
        if len(rows):
            ax.bar(rows["component"], rows["eigenvalue"], color=colour, label=label)
    ax.axhline(1, color=INK, ls="--", lw=0.9, label="Eigenvalue of 1")
    ax.locator_params("x", integer=True)
    style.legend_below(ax)
    return ax


def loadings(run: Results, station: str, *, scenario: str, ax: Axes | None = None) -> Axes:
    """Each input's varimax loading on each retained component. Kept inputs are starred."""
    table = run.rows("loadings", station=station, scenario=scenario)
    inputs = table.drop_duplicates("input")
    values = table["rotated"].to_numpy().reshape(len(inputs), -1)
    ax = style.axes(ax, f"Loadings: {style.short(station, 28)}", "Component")
    image = ax.pcolormesh(values, cmap="PuOr", vmin=-1, vmax=1)
    starred = inputs["input"] + np.where(inputs["kept"] & ~inputs["kept"].all(), " *", "")
    ax.set_yticks(
        np.arange(len(inputs)) + 0.5, starred, fontsize="x-small" if len(inputs) > 14 else None
    )
    ax.set_xticks(np.arange(values.shape[1]) + 0.5, [str(n + 1) for n in range(values.shape[1])])
    ax.invert_yaxis()
    ax.figure.colorbar(image, ax=ax, label="Rotated loading")
    return ax


def main_effects(run: Results, *, optimizer: str, ax: Axes | None = None) -> Axes:
    """The mean signal-to-noise ratio at each level of each Taguchi factor. Higher is better."""
    table = run.rows("taguchi", optimizer=optimizer)
    ax = style.axes(ax, f"Main effects, {optimizer}", "", "Signal to noise (dB)")
    ticks = []
    for index, (factor, rows) in enumerate(table.groupby("factor", sort=False)):
        at = 5 * index + np.arange(4)
        ratio, chosen = rows["signal_to_noise"], rows["chosen"]
        ax.plot(at, ratio, "o-", color=BLUE, ms=4)
        ax.plot(at[chosen], ratio[chosen], "o", color=DRY, ms=8, label=None if index else "Chosen")
        ax.annotate(
            str(factor).replace("_", "\n"),
            (at.mean(), 0),
            (0, -30),
            ("data", "axes fraction"),
            "offset points",
            ha="center",
            va="top",
            fontsize="small",
        )
        ticks += list(at)
    ax.set_xticks(ticks, [f"{value:g}" for value in table["value"]], rotation=90, fontsize="small")
    ax.ticklabel_format(axis="y", useOffset=False)
    style.legend_below(ax, drop=52)
    return ax


def grid_errors(run: Results, *, ax: Axes | None = None) -> Axes:
    """Validation RMSE by iterations and population, with one standard deviation over repeats."""
    ax = style.axes(
        ax, "Population and iterations", "Iterations", run.variable.with_units("Validation RMSE")
    )
    table = run.table("grid")
    for index, (population, rows) in enumerate(table.groupby("population")):
        at = rows["iterations"] + (index - 1.5) * 0.06 * table["iterations"].min()
        look = style.series_style(index, "", ms=4, lw=1, label=f"{population} members")
        ax.errorbar(at, rows["validation_rmse"], rows["validation_rmse_sd"], **look)
    ax.set_xticks(table["iterations"].unique())
    ax.ticklabel_format(axis="y", useOffset=False)
    style.legend_below(ax, 4)
    return ax


def convergence(run: Results, station: str, *, scenario: str, ax: Axes | None = None) -> Axes:
    """Training error against evaluations, the median over seeds, with random search as control."""
    table = run.rows("convergence", station=station, scenario=scenario)
    ax = style.axes(
        ax, f"Convergence: {style.short(station, 30)}", "Networks evaluated", "Training RMSE (mm)"
    )
    for index, (method, rows) in enumerate(table.groupby("method", sort=False)):
        look = style.series_style(index, str(method), ms=4, markevery=5, lw=1.2)
        ax.plot(rows["evaluations"], rows["training_rmse"], label=method, **look)
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.minorticks_off()
    reached = table.groupby("method")["training_rmse"].min()
    ax.set_ylim(0.9 * reached.min(), max(1.625 * reached.max(), 1e-6))
    style.legend_below(ax, 4)
    return ax


def nested_lags(run: Results, *, ax: Axes | None = None) -> Axes:
    """Test NSE as lags are added, the mean over stations."""
    tested = run.rows("scores", period="test")
    tested = tested[tested["scenario"].str.startswith("lags")]
    ax = style.axes(ax, "Nested lags", "Rainfall lags used", "Test NSE")
    for index, (method, rows) in enumerate(tested.groupby("method", sort=False)):
        means = rows.groupby("scenario")["nse"].mean()
        look = style.series_style(index, str(method), lw=2 if method == "climatology" else 1)
        ax.plot(range(1, len(means) + 1), means, ms=4, label=method, **look)
    ax.set_xticks(range(1, 10))
    style.legend_below(ax, 4)
    return ax
