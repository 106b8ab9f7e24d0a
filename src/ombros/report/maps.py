"""The report's map: one frame, with a choice of quantity and period."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ombros import months
from ombros.formatting import number, percent, skill
from ombros.plots import layers
from ombros.plots.atlas import Atlas, Layer
from ombros.plots.style import tercile_words
from ombros.report import drought, words
from ombros.report.figures import Maps, MapView
from ombros.results.issued import NO_LEAN, Issued, Outlook, lean

# Its file's name, quantity and period, what it shows, and the words for the station in a row.
_View = tuple[str, str, str, Layer, Callable[[int], str]]


def maps(issued: Issued, addresses: Sequence[str], *, regions: bool = False) -> Maps | None:
    """The map of the gauges or cells, or of the regions. None if none of them has a place."""
    atlas = Atlas(issued.run, regions=regions, addresses=addresses)
    if not len(atlas.rows):
        return None
    wanted = [view for view in _views(issued) if np.isfinite(view[3].values[atlas.rows]).any()]
    listed = [] if atlas.is_grid or not any(addresses) else atlas.rows.tolist()
    sketches, prefix = atlas.sketches([view[3] for view in wanted]), "regions-" * regions
    views = [
        MapView(prefix + name, quantity, period, sketch, [said(row) for row in listed])
        for (name, quantity, period, _, said), sketch in zip(wanted, sketches, strict=True)
    ]
    places = [(row + 1, issued.names[row], addresses[row]) for row in listed]
    return Maps(f"{prefix}map", views, places) if views else None


def _each(values: np.ndarray, shown: Callable[[float], str]) -> Callable[[int], str]:
    return lambda row: shown(float(values[row]))


def _leaning(outlook: Outlook) -> Callable[[int], str]:
    sides, names = lean(outlook.odds), tercile_words(outlook.issued.variable)

    def said(row: int) -> str:
        if sides[row] == NO_LEAN:
            return "" if np.isnan(outlook["p_below"][row]) else "no lean"
        return f"{names[sides[row]].split()[0].lower()} {percent(outlook.odds[row, sides[row]])}"

    return said


def _views(issued: Issued) -> Iterator[_View]:
    measured = partial(words.measured, variable=issued.variable)

    def amount(value: float, signed: bool = False) -> str:
        if signed and value == 0:
            return "no lean"
        return "" if np.isnan(value) else "+" * (signed and value > 0) + measured(value)

    for outlook in issued.outlooks:
        slug, period, departure = outlook.slug, outlook.menu_name, layers.anomaly(outlook)
        means, signed = _each(outlook["mean"], amount), partial(amount, signed=True)
        yield (
            f"terciles-{slug}",
            "Likeliest third",
            period,
            layers.terciles(outlook),
            _leaning(outlook),
        )
        yield f"expected-{slug}", "Expected value", period, layers.expected(outlook), means
        yield (
            f"anomaly-{slug}",
            "Departure from normal",
            period,
            departure,
            _each(departure.values, signed),
        )
        yield (
            f"skill-{slug}",
            "Past skill",
            period,
            layers.skill(outlook),
            _each(outlook["crpss"], skill),
        )
    for lead in range(len(issued.months) + 1 if issued.scales else 0):
        layer, period = (
            layers.drought(issued, drought.SCALE, lead),
            months.spoken(issued.origin + lead),
        )
        if lead:
            chances = _each(layer.values / 100, percent)
            yield f"drought-lead{lead}", "Chance of drought", period, layer, chances
        else:
            yield "drought-lead0", "Drought index now", period, layer, _each(layer.values, number)
