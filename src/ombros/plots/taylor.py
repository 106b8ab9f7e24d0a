"""The Taylor diagram, on ordinary axes."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ombros import gaps
from ombros.plots import style
from ombros.plots.style import GREY, INK, PALE
from ombros.scores import taylor_statistics


def taylor_diagram(
    forecasts: Mapping[str, ArrayLike],
    observed: ArrayLike,
    *,
    title: str = "Taylor diagram",
    ax: Axes | None = None,
) -> Axes:
    """Each forecast at its relative spread and correlation. Nearer the star is better.

    The distance to the star is the centred RMSE, so bias is invisible.
    """
    ax = style.axes(ax, title, "Standard deviation / observed")
    found = {name: taylor_statistics(values, observed) for name, values in forecasts.items()}
    radius = gaps.filled(
        np.array([gaps.ratio(s["sd_forecast"], s["sd_observed"]) for s in found.values()])
    )
    correlation = np.clip(gaps.filled(np.array([s["correlation"] for s in found.values()])), -1, 1)
    half, reach = bool((correlation < 0).any()), max(1.25, 1.1 * radius.max())
    arc = np.linspace(0, np.pi if half else np.pi / 2, 60)
    for value in (
        (-0.9, -0.6, -0.3, 0, 0.3, 0.6, 0.8, 0.95) if half else (0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.99)
    ):
        x, y = reach * value, reach * np.sqrt(1 - value**2)
        ax.plot([0, x], [0, y], color=PALE, lw=0.8)
        ax.text(
            1.1 * x, 1.07 * y, f"{value:g}", ha="center", va="center", fontsize="small", color=GREY
        )
    ax.text(
        reach * 0.93,
        reach * 0.88,
        "Correlation",
        rotation=-45,
        ha="center",
        va="center",
        fontsize="small",
        color=GREY,
    )
    for size, colour in ((reach, GREY), (1, PALE)):
        ax.plot(size * np.cos(arc), size * np.sin(arc), color=colour, lw=0.8)
    for error in (0.5, 1.0):
        x, y = (
            1 + error * np.cos(np.linspace(0, np.pi, 80)),
            error * np.sin(np.linspace(0, np.pi, 80)),
        )
        ax.plot(x, np.where(np.hypot(x, y) <= reach, y, np.nan), color=GREY, lw=0.6, ls=":")
    ax.plot(1, 0, "*", color=INK, ms=11, clip_on=False, label="observed")
    for index, (name, size, cosine) in enumerate(zip(found, radius, correlation, strict=True)):
        point = size * cosine, size * np.sqrt(1 - cosine**2)
        ax.plot(
            *point,
            ls="",
            ms=6,
            mfc="none",
            mew=1.4,
            clip_on=False,
            label=name,
            **style.series_style(index, name),
        )
    ax.set(
        aspect="equal",
        xlim=(-1.15 * reach if half else 0, 1.2 * reach),
        ylim=(0, 1.18 * reach),
        yticks=[],
    )
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
    if half:
        style.legend_below(ax, 4)
    else:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
    return ax
