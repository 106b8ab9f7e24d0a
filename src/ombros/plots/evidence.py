"""The evidence for trusting a run, over its whole network."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ombros import gaps, months
from ombros.backtest.schedule import State
from ombros.forecasting.methods import CLIMATOLOGY
from ombros.plots import style
from ombros.plots.style import BLUE, DRY, GREY, INK, WET
from ombros.plots.taylor import taylor_diagram
from ombros.results import Results

_SKILLS = {
    "crpss": "Whole distribution (CRPSS)",
    "msss": "Expected value (MSSS)",
    "rpss": "Terciles (RPSS)",
}
_SKILL_AXIS = "Skill over climatology (%)"
_NOTHING_SCORED = "Too few past forecasts to judge"
_FEWEST_IN_A_BIN = 20


def _margins(table: pd.DataFrame, name: str) -> np.ndarray:
    return 100 * np.abs([table[name] - table[f"{name}_low"], table[f"{name}_high"] - table[name]])


def _skills(ax: Axes, table: pd.DataFrame, labels: list[str]) -> Axes:
    if table["crpss"].isna().all():
        return style.say_empty(ax, _NOTHING_SCORED)
    for index, (name, label) in enumerate(_SKILLS.items()):
        at = np.arange(len(table)) + (index - 1) * 0.2
        look = style.series_style(index, name, ls="", ms=4.5)
        ax.errorbar(at, 100 * table[name], _margins(table, name), label=label, **look)
    ax.axhline(0, color=INK, lw=0.9, label="Climatology")
    ax.set_xticks(range(len(table)), labels)
    style.legend_below(ax, 2)
    return ax


def skill_by_lead(run: Results, *, method: str | None = None, ax: Axes | None = None) -> Axes:
    """The network's skill at each lead, with 90% intervals."""
    table = run.rows("network", method=method or run.method, season="all")
    ax = style.axes(ax, "Skill by lead", "Months ahead", _SKILL_AXIS)
    return _skills(ax, table, list(map(str, table["lead"])))


def skill_by_season(
    run: Results, *, lead: int = 1, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """The network's skill in each season, with 90% intervals."""
    table = run.rows("network", method=method or run.method, lead=run.checked_lead(lead)).query(
        "season != 'all'"
    )
    ax = style.axes(
        ax, f"Skill by season, lead {lead}", "Season of the month forecast", _SKILL_AXIS
    )
    return _skills(ax, table, ["Dec–Feb", "Mar–May", "Jun–Aug", "Sep–Nov"])


def method_ranking(run: Results, *, lead: int = 1, ax: Axes | None = None) -> Axes:
    """Each method's CRPSS over the network, with its 90% interval."""
    table = run.rows("network", season="all", lead=run.checked_lead(lead)).sort_values("crpss")
    ax = style.axes(ax, f"Methods ranked, lead {lead}", "CRPSS over climatology (%)")
    if table["crpss"].isna().all():
        return style.say_empty(ax, _NOTHING_SCORED)
    margins = _margins(table, "crpss")
    ax.errorbar(100 * table["crpss"], table["method"], xerr=margins, fmt="o", color=BLUE, ms=4.5)
    ax.axvline(0, color=INK, lw=0.9)
    ax.grid(axis="y", color=style.PALE)
    return ax


def _terciles(
    run: Results, method: str | None, lead: int
) -> Iterator[tuple[pd.DataFrame, str, dict[str, Any]]]:
    """Each outer tercile's bins, with its name and look."""
    table = run.rows("reliability", method=method or run.method, lead=run.checked_lead(lead))
    low, _, high = style.tercile_words(run.variable)
    if len(table):
        yield table[table["tercile"] == "below"], low, {"color": DRY, "marker": "v"}
        yield table[table["tercile"] == "above"], high, {"color": WET, "marker": "^"}


def _square(ax: Axes, diagonal: str) -> Axes:
    ax.plot([0, 100], [0, 100], color=GREY, ls="--", lw=0.9, label=diagonal)
    ax.set(xlim=(0, 100), ylim=(0, 100), aspect="equal")
    style.legend_beside(ax)
    return ax


def reliability_diagram(
    run: Results, *, lead: int = 1, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """How often each stated tercile chance came true. Bins of under 20 forecasts are left out."""
    ax = style.axes(
        ax, f"Reliability, lead {lead}", "Chance stated (%)", "How often it happened (%)"
    )
    for table, word, look in _terciles(run, method, lead):
        full = table[table["n"] >= _FEWEST_IN_A_BIN]
        margins = _margins(full, "frequency")
        stated, frequency = 100 * full["stated"], 100 * full["frequency"]
        ax.errorbar(stated, frequency, margins, ms=4, lw=1, elinewidth=0.6, label=word, **look)
    return _square(ax, "Perfect")


def roc_curves(
    run: Results, *, lead: int = 1, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """Hits against false alarms for warnings of the lowest and the highest tercile."""
    ax = style.axes(ax, f"ROC, lead {lead}", "False alarms (%)", "Hits (%)")
    for table, word, look in _terciles(run, method, lead):
        bins = np.column_stack([table["n"] - table["events"], table["events"]])
        counts = np.vstack([[0, 0], bins[::-1]]).cumsum(axis=0)
        alarms, hits = gaps.ratio(counts, counts[-1]).T
        label = f"{word}, area {np.trapezoid(hits, alarms):.2f}"
        ax.plot(100 * alarms, 100 * hits, ms=3, lw=1.2, label=label, **look)
    return _square(ax, "No skill")


def _scored(run: Results, lead: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each method's and climatology's hindcasts, and the scored observations."""
    data = run.dataset.sel(lead=run.checked_lead(lead))
    targets = months.from_dates(data["origin"].values) + lead
    tested = targets >= months.parse(data.attrs["test_from"])
    scored = tested & (data["state"].values == State.READY)
    forecasts = dict(zip(data["method"].values, data["mean"].values.swapaxes(0, 1), strict=True))
    forecasts[CLIMATOLOGY] = data["normal"].values
    return forecasts, np.where(scored, data["observed"].values, np.nan)


def hindcast_scatter(
    run: Results, *, lead: int = 1, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """Hindcast against observed departures from normal, so that the seasons earn no credit."""
    forecasts, observed = _scored(run, lead)
    labels = [run.variable.with_units(f"{what} minus normal") for what in ("Hindcast", "Observed")]
    ax = style.axes(ax, f"Hindcast against observed, lead {lead}", *labels)
    x = np.ravel(forecasts[method or run.method] - forecasts[CLIMATOLOGY])
    y = np.ravel(observed - forecasts[CLIMATOLOGY])
    if not np.isfinite(x + y).any():
        return style.say_empty(ax, _NOTHING_SCORED)
    label = "One station and month"
    ax.plot(x, y, ".", color=BLUE, alpha=0.35, ms=4, mew=0, rasterized=True, label=label)
    ax.axline((0, 0), slope=1, color=INK, ls="--", lw=0.9, label="Perfect")
    style.legend_below(ax)
    return ax


def hindcast_taylor(run: Results, *, lead: int = 1, ax: Axes | None = None) -> Axes:
    """A Taylor diagram of all scored months, each station measured from its own mean."""
    forecasts, observed = _scored(run, lead)
    if not np.isfinite(observed).any():
        return style.say_empty(style.axes(ax, "Taylor diagram"), _NOTHING_SCORED)
    centre = gaps.mean(observed)[:, None]
    pooled = {name: (values - centre).ravel() for name, values in forecasts.items()}
    return taylor_diagram(
        pooled, (observed - centre).ravel(), title=f"Taylor diagram, lead {lead}", ax=ax
    )
