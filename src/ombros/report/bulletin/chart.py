"""The bulletin's map of the likeliest third, with the table's places numbered on it."""

from dataclasses import replace

import numpy as np

from ombros.plots import layers
from ombros.plots.atlas import Atlas
from ombros.plots.sketch import Axis
from ombros.plots.svg import svg
from ombros.report.bulletin.wording import Wording
from ombros.report.catalogue.language import Language

_STAYS_LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}"


def tercile_map(said: Wording) -> tuple[str, set[int]]:
    """The map as SVG, and the rows whose numbers are on it. Without locations there is none."""
    language, kind = said.language, said.places.kind
    atlas = Atlas(said.issued.run, regions=kind == "region", named=False)
    if not np.isin(said.places.rows, atlas.rows).any():
        return "", set()
    below, _near, above = said.thirds
    # The colours run from left to right in every language, so their words must too.
    words = ("←", below, "·", language.gettext("Chance (%)"), "·", above, "→")
    key = " ".join(_STAYS_LEFT_TO_RIGHT + word for word in words)
    layer = layers.terciles(said.issued.headline, layers.TercileLabels("", key, (), ""))
    ticks = {place: language.figures(text) for place, text in layer.scale.key.ticks.items()}
    sketch = atlas.sketch(replace(layer, scale=replace(layer.scale, ticks=ticks)))

    listed = said.places.listed if said.lone is None else []
    rows = {language.number(n, 0): row for n, row in enumerate(listed, 1) if row in atlas.rows}
    # Numbers keep clear of the other gauges' dots too.
    others = np.setdiff1d(atlas.rows, listed).tolist() if kind == "station" else []
    every, texts = [*rows.values(), *others], [[text] for text in rows] + [[]] * len(others)
    radius = 4 if kind == "station" else 0
    numbers = atlas.frame.labels(atlas.lon[every], atlas.lat[every], texts, size=9, radius=radius)
    sketch = replace(
        sketch,
        x=_in_degrees(sketch.x, language),
        y=_in_degrees(sketch.y, language),
        marks=[*sketch.marks, numbers],
        notes=(),
    )
    return svg(sketch), {rows[text] for text in numbers.texts}


def _in_degrees(axis: Axis, language: Language) -> Axis:
    # Translators: the letters for north, south, east and west on a map, in that order.
    compass = str.maketrans(dict(zip("NSEW", language.gettext("NSEW"), strict=False)))
    ticks = (axis.ticks or {}).items()
    return replace(
        axis, ticks={at: language.figures(text).translate(compass) for at, text in ticks}
    )


def caption(said: Wording) -> str:
    _, headline, rows = said.language.gettext, said.issued.headline, said.places.rows
    parts = [
        _("The likeliest outcome, where its chance is 40% or more."),
        _("White: no clear lean. Grey: near normal."),
    ]
    if np.isnan(headline["p_below"][rows]).any():
        parts.append(_("Crosses and unfilled areas: no chances are given."))
    return " ".join(parts)
