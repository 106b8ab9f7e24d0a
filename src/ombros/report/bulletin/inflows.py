"""The bulletin's figures of cumulative inflow, side by side under one legend."""

import math
from dataclasses import dataclass, replace

from ombros.plots import inflow
from ombros.plots.sketch import Axis, Band, Line, Sketch
from ombros.plots.svg import Stack, ticks_of
from ombros.report.bulletin.cells import Amounts
from ombros.report.catalogue import Wording
from ombros.results import flows
from ombros.results.issued import years_of

MOST_RIVERS = 4
LOW, TALL = 39, 70  # Millimetres. One river alone is drawn tall if there is room.
_WIDTH, _UNITS_A_MM = 600, 3.2  # Of all the figures together, which the page shrinks a little.
_MONTH_WIDTH, _VALUE_TICKS = 34, 5


@dataclass(frozen=True)
class Inflows:
    """``drawn`` has each river's name, its driest year in words, and its SVG."""

    heading: str
    height: int
    drawn: list[tuple[str, str, str]]
    legend: list[Line | Band]


def inflows(wording: Wording, height: int) -> Inflows | None:
    """None unless the run is of one river, or of a few."""
    issued, language = wording.issued, wording.language
    _ = language.gettext
    if len(issued.names) > MOST_RIVERS:
        return None
    each = (flows.cumulative(issued, row) for row in range(len(issued.names)))
    if not (rivers := [running for running in each if running]):
        return None
    legend = inflow.Legend(
        driest=_("Driest year"),
        all_years=_("All past years"),
        most_years=_("80% of them"),
        past_median=_("Their median"),
        forecast=_("Median forecast"),
        forecast_range=_("Forecast's 80% range"),
        observed=_("Observed"),
    )
    size, drawn = (_WIDTH // len(rivers), round(_UNITS_A_MM * height)), []
    amounts = Amounts(wording, [(issued.outlook(target=one.period), one.row) for one in rivers])
    for running in rivers:
        sketch = _translated(
            wording, inflow.sketch(running, legend), running, size[0], amounts.factor
        )
        driest = _("driest: {year}", year=language.figures(years_of(*running.driest_span)))
        name = wording.name(running.row) if len(issued.names) > 1 else ""
        drawn.append((name, driest, Stack([sketch], f"inflow{running.row}", size).small(0)))
    period = language.period(*rivers[0].span)
    if issued.variable.is_summed:
        heading = _("Cumulative flow by each month's end, {period}", period=period)
    else:
        heading = _("Mean flow so far at each month's end, {period}", period=period)
    marks = [mark for mark in sketch.flat if isinstance(mark, Line | Band) and mark.label]
    return Inflows(amounts.titled(heading), height, drawn, marks)


def _translated(
    wording: Wording, sketch: Sketch, running: flows.Cumulative, width: int, factor: int
) -> Sketch:
    """With only as many ticks as fit, their values divided by a ``factor``, and no other words."""
    language, length = wording.language, running.period.length
    step = math.ceil(length * _MONTH_WIDTH / width)
    months = {
        float(end): language.short_month(running.span[0] + end - 1)
        for end in range(length, 0, -step)
    }
    low, high = sketch.y.limits
    scaled = ticks_of(Axis((low / factor, high / factor)))
    values = [(at * factor, text) for at, text in scaled.items()]
    values = values[:: math.ceil(len(values) / _VALUE_TICKS)]
    return replace(
        sketch,
        x=replace(sketch.x, label="", ticks=months),
        y=replace(sketch.y, label="", ticks={at: language.figures(text) for at, text in values}),
    )
