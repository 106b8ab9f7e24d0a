"""The evidence for trusting a run, over its whole network."""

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


def _rows(table: pd.DataFrame, run: Results, method: str | None, **keys: object) -> pd.DataFrame:
    wanted = pd.Series({"method": method or run.method} | keys)
    return table[(table[wanted.index] == wanted).all(axis=1)]


def _margins(table: pd.DataFrame, name: str) -> np.ndarray:
    return 100 * np.abs([table[name] - table[f"{name}_low"], table[f"{name}_high"] - table[name]])


def _skills(ax: Axes, table: pd.DataFrame, labels: list[str]) -> Axes:
    if table["crpss"].isna().all():
        return style.say_empty(ax, _NOTHING_SCORED)
    for index, (name, label) in enumerate(_SKILLS.items()):
        at = np.arange(len(table)) + (index - 1) * 0.2
        ax.errorbar(
            at,
            100 * table[name],
            _margins(table, name),
            ls="",
            ms=4.5,
            label=label,
            **style.series_style(index, name),
        )
    ax.axhline(0, color=INK, lw=0.9, label="Climatology")
    ax.set_xticks(range(len(table)), labels)
    style.legend_below(ax, 2)
    return ax


def skill_by_lead(run: Results, *, method: str | None = None, ax: Axes | None = None) -> Axes:
    """The network's skill at each lead, with 90% intervals."""
    table = _rows(run.table("network"), run, method, season="all")
    return _skills(
        style.axes(ax, "Skill by lead", "Months ahead", _SKILL_AXIS),
        table,
        list(map(str, table["lead"])),
    )


def skill_by_season(
    run: Results, *, lead: int = 1, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """The network's skill in each season, with 90% intervals."""
    table = _rows(run.table("network"), run, method, lead=lead).query("season != 'all'")
    ax = style.axes(
        ax, f"Skill by season, lead {lead}", "Season of the month forecast", _SKILL_AXIS
    )
    return _skills(ax, table, ["Dec–Feb", "Mar–May", "Jun–Aug", "Sep–Nov"])


def method_ranking(run: Results, *, lead: int = 1, ax: Axes | None = None) -> Axes:
    """Each method's CRPSS over the network, with its 90% interval."""
    table = run.table("network").query("season == 'all' and lead == @lead").sort_values("crpss")
    ax = style.axes(ax, f"Methods ranked, lead {lead}", "CRPSS over climatology (%)")
    if table["crpss"].isna().all():
        return style.say_empty(ax, _NOTHING_SCORED)
    ax.errorbar(
        100 * table["crpss"],
        table["method"],
        xerr=_margins(table, "crpss"),
        fmt="o",
        color=BLUE,
        ms=4.5,
    )
    ax.axvline(0, color=INK, lw=0.9)
    ax.grid(axis="y", color=style.PALE)
    return ax


def _terciles(
    run: Results, method: str | None, lead: int
) -> list[tuple[pd.DataFrame, str, str, str]]:
    table, (low, _, high) = (
        _rows(run.table("reliability"), run, method, lead=lead),
        style.tercile_words(run.variable),
    )
    sides = (("below", DRY, "v", low), ("above", WET, "^", high))
    return [(table[table["tercile"] == side], *look) for side, *look in sides if len(table)]  # type: ignore[misc]


def _square(ax: Axes, diagonal: str) -> Axes:
    ax.plot([0, 100], [0, 100], color=GREY, ls="--", lw=0.9, label=diagonal)
    ax.set(xlim=(0, 100), ylim=(0, 100), aspect="equal")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
    return ax


def reliability_diagram(
    run: Results, *, lead: int = 1, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """How often each stated tercile chance came true. Bins of under 20 forecasts are left out."""
    ax = style.axes(
        ax, f"Reliability, lead {lead}", "Chance stated (%)", "How often it happened (%)"
    )
    for table, colour, marker, word in _terciles(run, method, lead):
        full = table[table["n"] >= _FEWEST_IN_A_BIN]
        margins = _margins(full, "frequency")
        ax.errorbar(
            100 * full["stated"],
            100 * full["frequency"],
            margins,
            color=colour,
            marker=marker,
            ms=4,
            lw=1,
            elinewidth=0.6,
            label=word,
        )
    return _square(ax, "Perfect")


def roc_curves(
    run: Results, *, lead: int = 1, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """Hits against false alarms for warnings of the lowest and the highest tercile."""
    ax = style.axes(ax, f"ROC, lead {lead}", "False alarms (%)", "Hits (%)")
    for table, colour, marker, word in _terciles(run, method, lead):
        counts = np.r_[
            [[0, 0]], np.column_stack([table["n"] - table["events"], table["events"]])[::-1]
        ].cumsum(axis=0)
        alarms, hits = gaps.ratio(counts, counts[-1]).T
        label = f"{word}, area {np.trapezoid(hits, alarms):.2f}"
        ax.plot(100 * alarms, 100 * hits, color=colour, marker=marker, ms=3, lw=1.2, label=label)
    return _square(ax, "No skill")


def _scored(run: Results, lead: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each method's and climatology's hindcasts, and the scored observations."""
    data = run.dataset.sel(lead=lead)
    targets = months.from_dates(data["origin"].values) + lead
    scored = (data["state"].values == State.READY) & (
        targets >= months.parse(data.attrs["test_from"])
    )
    forecasts = {
        str(method): data["mean"].sel({"method": method}).values for method in data["method"].values
    }
    return forecasts | {CLIMATOLOGY: data["normal"].values}, np.where(
        scored, data["observed"].values, np.nan
    )


def hindcast_scatter(
    run: Results, *, lead: int = 1, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """Hindcast against observed departures from normal, so that the seasons earn no credit."""
    forecasts, observed = _scored(run, lead)
    unit = f" ({run.variable.units})" if run.variable.units else ""
    ax = style.axes(
        ax,
        f"Hindcast against observed, lead {lead}",
        f"Hindcast minus normal{unit}",
        f"Observed minus normal{unit}",
    )
    x, y = (
        np.ravel(values - forecasts[CLIMATOLOGY])
        for values in (forecasts[method or run.method], observed)
    )
    if not np.isfinite(x + y).any():
        return style.say_empty(ax, _NOTHING_SCORED)
    ax.plot(
        x,
        y,
        ".",
        color=BLUE,
        alpha=0.35,
        ms=4,
        mew=0,
        rasterized=True,
        label="One station and month",
    )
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
