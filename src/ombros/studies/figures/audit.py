"""The audit's protocols, and its one chart."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ombros.formatting import number
from ombros.plots import style
from ombros.plots.style import BLUE, INK
from ombros.results import Results
from ombros.studies.rows import pick

HONEST, FALSE_SKILL = "honest", "false skill"
_FALSE: dict[str, Any] = {
    "facecolor": "#f6d9d5",
    "edgecolor": "#c0392b",
    "hatch": "////",
    "lw": 0.6,
}


class Slip(NamedTuple):
    """A mistake of protocol: its name for readers, what it is, and how to avoid it."""

    title: str
    what: str
    remedy: str


SLIPS = {
    "smoothed": Slip(
        "Smoothed beforehand",
        "The record is smoothed with the centred weights 1-4-6-4-1, so last month's value "
        "already holds part of this month's.",
        "Forecast and score the raw values. Smooth inputs only with earlier months.",
    ),
    "first-mode-removed": Slip(
        "First EEMD mode removed",
        "The whole record is “denoised” by dropping its fastest mode, and what is left is scored.",
        "Score against what was measured. The part that was dropped is what is hard to forecast.",
    ),
    "target-in-pca": Slip(
        "Target among the PCA inputs",
        "The month to be forecast is one of the columns from which components are taken.",
        "Take components of earlier months only, and fit them to the training rows.",
    ),
    "decomposed-before-split": Slip(
        "Decomposed before the split",
        "EEMD runs once on the whole record, so each mode's past values depend on later months.",
        "Decompose again for every month, from the months before it alone.",
    ),
    "scored-on-training": Slip(
        "Scored on training months",
        "The score is of the months that the model was fitted to.",
        "Score only later months, which no fit or choice has seen.",
    ),
    "best-seed": Slip(
        "Best of many seeds",
        "The network is trained many times, and the best test score is reported.",
        "Report the median over seeds and their spread, or choose on a validation block.",
    ),
}


def audit_means(table: pd.DataFrame) -> pd.DataFrame:
    """Each protocol's NSE and MSSS for each method, the mean over stations; the honest first."""
    means = table.groupby(["protocol", "method"], sort=False)[["nse", "msss"]].mean().reset_index()
    order = [HONEST, *SLIPS]
    return means.sort_values("protocol", key=lambda names: names.map(order.index), kind="stable")


def audit_chart(run: Results, station: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The honest NSE beside the false skill that each slip would report.

    Parameters
    ----------
    run
        An audit.
    station
        One station; by default the mean over all.
    """
    means = audit_means(pick(run, "audit", **({} if station is None else {"station": station})))
    normal = means.loc[means["method"] == "climatology", "nse"].item()
    means = means[means["method"] != "climatology"]
    where = "" if station is None else f": {style.short(station, 20)}"
    ax = style.axes(ax, f"Honest and false skill{where}", "NSE")
    protocols = means["protocol"].unique()
    # A bar for each method, and a bar's room between protocols.
    at = np.arange(len(means)) + 0.7 * means["protocol"].map(list(protocols).index).to_numpy()
    honest, nse = (means["protocol"] == HONEST).to_numpy(), means["nse"].to_numpy()
    ax.barh(at[honest], nse[honest], 0.85, color=BLUE, label="Honest")
    ax.barh(at[~honest], nse[~honest], 0.85, label="False skill", **_FALSE)
    ax.axvline(normal, color=INK, ls="--", lw=0.9, label=f"Climatology ({number(normal)})")
    ax.axvline(0, color=INK, lw=0.6)
    for y, value, method in zip(at, nse, means["method"], strict=True):
        end = max(np.nan_to_num(value), 0)  # A label starts past climatology's line, if it is near.
        ax.annotate(
            f"{number(value)} {style.short(method, 18)}",
            (end if abs(normal - end - 0.1) > 0.1 else normal, y),
            (3, 0),
            textcoords="offset points",
            va="center",
            fontsize="x-small",
            parse_math=False,
        )
    titles = [SLIPS[name].title if name in SLIPS else "Honest protocol" for name in protocols]
    ax.set_yticks([at[means["protocol"] == name].mean() for name in protocols], titles)
    ax.set(xlim=(np.nanmin([*nse, normal, 0]) - 0.05, 1.4), ylim=(at[-1] + 1, -1))
    ax.set_xticks([tick for tick in ax.get_xticks() if ax.get_xlim()[0] <= tick <= 1.001])
    ax.tick_params("y", length=0)
    ax.spines["left"].set_visible(False)
    style.legend_below(ax)
    return ax
