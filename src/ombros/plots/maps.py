"""The maps of forecasts, skill and studies."""

import textwrap

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.ticker import MaxNLocator

from ombros import gaps, months
from ombros.plots import style
from ombros.plots.map_frame import MapFrame, Scale
from ombros.results import Results

_TERCILE_STEPS = (36, 40, 45, 50, 60, 100)
_MOST_NAMES = 15


def _diverging(values: np.ndarray, label: str, smallest: float, colours: str = "BrBG") -> Scale:
    known = abs(values[np.isfinite(values)])
    reach = max(smallest, np.quantile(known, 0.95)) if known.size else smallest
    steps = np.array(MaxNLocator(8, symmetric=True, steps=[1, 2, 5, 10]).tick_values(-reach, reach))
    return Scale(colormaps[colours], BoundaryNorm(steps, 256, extend="both"), label, "both")


def tercile_map(run: Results, *, lead: int = 1, ax: Axes | None = None) -> Axes:
    """The chance of the likelier outer third at each station. Pale means about the usual odds."""
    data = run.dataset.isel(method=0, origin=-1).sel(lead=run.checked_lead(lead))
    below, above = 100 * data["p_below"].values, 100 * data["p_above"].values
    steps = np.r_[-np.array(_TERCILE_STEPS[::-1]), _TERCILE_STEPS]
    low, _, high = style.tercile_words(run.variable)
    colours = ListedColormap(colormaps["BrBG"](np.linspace(0.03, 0.97, len(steps) - 1)))
    scale = Scale(colours, BoundaryNorm(steps, len(steps) - 1), f"← {low} · chance (%) · {high} →")
    chart = MapFrame(run, f"Likelier third, {months.spoken(run.origin + lead)}", ax)
    chart.draw(np.where(below > above, -below, above), scale)
    if chart.located.any():
        chart.bar.set_ticks(steps.tolist(), labels=[str(abs(step)) for step in steps])
    return chart.ax


def anomaly_map(run: Results, *, lead: int = 1, ax: Axes | None = None) -> Axes:
    """The expected value's departure from normal. One scale serves every lead."""
    data = run.dataset.isel(method=0, origin=-1)
    anomaly, unit = data["mean"].values - data["normal"].values, run.variable.units
    typical = float(gaps.filled(gaps.mean(abs(data["normal"].values).ravel())))
    smallest = max(0.1 * typical * run.variable.is_amount, 1e-3)
    scale = _diverging(anomaly, run.variable.with_units("Expected minus normal"), smallest)
    chart = MapFrame(run, f"Departure from normal, {months.spoken(run.origin + lead)}", ax)
    return chart.draw(anomaly[:, run.checked_lead(lead) - 1], scale, unit=unit)


def drought_map(run: Results, *, scale: int = 3, lead: int = 1, ax: Axes | None = None) -> Axes:
    """The chance of drought, an SPI of -1 or less, at a lead. At lead 0 it is the observed SPI."""
    data = (
        run.dataset["drought"].isel(method=0).sel(scale=scale, step=lead and run.checked_lead(lead))
    )
    month = months.spoken(run.origin + lead)
    if lead == 0:
        steps = BoundaryNorm([-2, -1.5, -1, 1, 1.5, 2], 256, extend="both")
        index = Scale(colormaps["BrBG"], steps, f"SPI over {scale} months", "both")
        return MapFrame(run, f"Drought index, {month}", ax).draw(
            data.sel(drought_field="spi").values, index, unit="SPI"
        )
    steps = BoundaryNorm([0, 10, 20, 30, 40, 50, 70, 100], 256)
    chance = Scale(colormaps["YlOrBr"], steps, f"Chance of SPI-{scale} ≤ −1 (%); usually 16")
    values = 100 * data.sel(drought_field="p_drought").values
    return MapFrame(run, f"Chance of drought, {month}", ax).draw(values, chance, unit="points")


def skill_map(run: Results, *, lead: int = 1, ax: Axes | None = None) -> Axes:
    """Each station's CRPSS over climatology."""
    scores = run.dataset["scores"].isel(method=0).sel(lead=run.checked_lead(lead), season="all")
    skill = 100 * scores.sel(score_field="crpss").values
    scale = _diverging(skill, "CRPSS over climatology (%)", 2, "PuOr")
    return MapFrame(run, f"Skill by station, lead {lead}", ax).draw(skill, scale)


def rainfall_map(
    run: Results, *, scenario: str, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """A study's mean rain over the test months: a method's, or without one the observed."""
    tested = run.rows("predictions", period="test", scenario=scenario)
    means = tested.groupby(["method", "station"])[["observed", "forecast"]].mean()
    shown = means.loc[method or "climatology", "forecast" if method else "observed"]
    low, high = np.quantile(means.to_numpy(), [0.02, 0.98])
    steps = np.array(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(max(low - 0.5, 0), high + 0.5))
    norm = BoundaryNorm(steps, 256, extend="both")
    scale = Scale(colormaps["YlGnBu"], norm, "Rainfall (mm a month)", "both")
    chart = MapFrame(run, f"{method or 'Observed'}, mean of test months", ax)
    return chart.draw(shown.reindex(run.dataset["station"].values).to_numpy(), scale, unit="mm")


def station_map(run: Results, *, ax: Axes | None = None) -> Axes:
    """Where the stations are. A few are numbered, with a key."""
    chart = MapFrame(run, "Stations", ax)
    if not chart.located.any():
        return style.say_empty(chart.ax, "No locations were given")
    numbered = len(chart.lat) <= _MOST_NAMES
    size = 11 if numbered else 4
    chart.ax.plot(chart.lon, chart.lat, "o", color=style.BLUE, ms=size, mec="white")
    chart.frame()
    if numbered:
        names, key = run.dataset["station"].values, []
        look = {"color": "white", "fontsize": "x-small", "ha": "center", "va": "center_baseline"}
        for number, row in enumerate(np.flatnonzero(chart.located), 1):
            chart.ax.text(chart.lon[row], chart.lat[row], str(number), look)
            entry = f"{number} {style.short(str(names[row]))}"
            key.append(entry.replace(" ", "\N{NO-BREAK SPACE}"))
        lines = textwrap.wrap(", ".join(key), 70)
        chart.ax.set_xlabel("\n".join(lines), fontsize="small", parse_math=False)
    return chart.ax
