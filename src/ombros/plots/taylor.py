"""The Taylor diagram, on ordinary axes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ombros import gaps
from ombros.plots import style
from ombros.plots.style import GREY, INK, PALE
from ombros.scores import taylor_statistics

_QUARTER_RAYS = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.99)
_HALF_RAYS = (-0.9, -0.6, -0.3, 0, 0.3, 0.6, 0.8, 0.95)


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
    table = pd.DataFrame(found.values(), dtype=float)
    radius = gaps.filled(gaps.ratio(table["sd_forecast"], table["sd_observed"]))
    correlation = np.clip(gaps.filled(table["correlation"].to_numpy()), -1, 1)
    half = bool((correlation < 0).any())
    _draw_grid(ax, max(1.25, 1.1 * radius.max()), half)
    ax.plot(1, 0, "*", color=INK, ms=11, clip_on=False, label="observed")
    for index, (name, size, cosine) in enumerate(zip(found, radius, correlation, strict=True)):
        point = size * cosine, size * np.sqrt(1 - cosine**2)
        look = style.series_style(index, name, ls="", ms=6, mfc="none", mew=1.4)
        ax.plot(*point, label=name, clip_on=False, **look)
    if half:
        style.legend_below(ax, 4)
    else:
        style.legend_beside(ax)
    return ax


def _draw_grid(ax: Axes, reach: float, half: bool) -> None:
    """Rays of equal correlation, arcs of equal spread, and rings of equal error."""
    label: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": "small", "color": GREY}
    for value in _HALF_RAYS if half else _QUARTER_RAYS:
        x, y = reach * value, reach * np.sqrt(1 - value**2)
        ax.plot([0, x], [0, y], color=PALE, lw=0.8)
        ax.text(1.1 * x, 1.07 * y, f"{value:g}", **label)
    ax.text(reach * 0.93, reach * 0.88, "Correlation", rotation=-45, **label)
    arc, ring = np.linspace(0, np.pi if half else np.pi / 2, 60), np.linspace(0, np.pi, 80)
    for size, colour in ((reach, GREY), (1, PALE)):
        ax.plot(size * np.cos(arc), size * np.sin(arc), color=colour, lw=0.8)
    for error in (0.5, 1.0):
        xs, ys = 1 + error * np.cos(ring), error * np.sin(ring)
        ax.plot(xs, np.where(np.hypot(xs, ys) <= reach, ys, np.nan), color=GREY, lw=0.6, ls=":")
    left = -1.15 * reach if half else 0
    ax.set(aspect="equal", xlim=(left, 1.2 * reach), ylim=(0, 1.18 * reach), yticks=[])
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
