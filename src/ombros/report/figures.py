"""Figures as SVG, for the page and for the ``figures`` folder."""

import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from ombros.plots.style import INK, SIZE
from ombros.results import Results

_STYLE = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": INK,
    "svg.fonttype": "none",  # Text stays text: smaller, and every script is shaped by the viewer.
    "svg.hashsalt": "ombros",
}
MAP_SIZE = (5.0, 4.2)
# Measuring text for a layout is most of a figure's cost, so the many station charts skip it.
_FIXED_MARGINS = {"left": 0.15, "right": 0.96, "bottom": 0.22, "top": 0.91}


@dataclass(frozen=True)
class Chart:
    """A figure to draw: a function of `ombros.plots`, with its arguments after the run."""

    name: str
    plot: Callable[..., Any]
    caption: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    size: tuple[float, float] = SIZE
    fixed: bool = False

    @property
    def description(self) -> str:
        """For readers who cannot see it."""
        return (self.plot.__doc__ or self.name).partition("\n")[0]


def draw(run: Results, charts: Sequence[Chart]) -> list[str]:
    """The SVG text of each chart."""
    drawn = []
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for chart in charts:
            figure = Figure(chart.size, layout=None if chart.fixed else "compressed")
            ax = figure.subplots(gridspec_kw=_FIXED_MARGINS if chart.fixed else None)
            chart.plot(run, **chart.options, ax=ax)
            text = io.StringIO()
            metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            figure.savefig(text, format="svg", dpi=150, metadata=metadata)
            drawn.append(_compact(text.getvalue()))
    return drawn


def _compact(svg: str) -> str:
    def shorten(attribute: re.Match[str]) -> str:
        return re.sub(r"\s+", " ", re.sub(r"(\.\d\d)\d+", r"\1", attribute[0]))

    def tidy(tag: re.Match[str]) -> str:
        return re.sub(r' (?:d|x|y)="[^"]*"', shorten, re.sub(r'^<g id="[^"]*"', "<g", tag[0]))

    return re.sub(r"<[^>]*>", tidy, re.sub(r">\s+<", "><", svg[svg.index("<svg") :]))


def file_stem(number: int, name: str) -> str:
    """A name that is safe and unique on every file system, whatever the station is called.

    >>> file_stem(7, "../São Paulo"), file_stem(8, "CON")
    ('007-sao-paulo', '008-con')
    """
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join([f"{number:03d}", *re.findall(r"[a-z0-9]+", letters)])[:48]
