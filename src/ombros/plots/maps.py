"""Maps in true proportions: gauges over a surface, or a grid as its own cells."""

import textwrap
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from ombros import gaps, months, sphere
from ombros.maps.surface import Mesh, count_places, leave_one_out_error, near_longitude
from ombros.plots import style
from ombros.plots.style import GREY, INK
from ombros.records.boundary import boundary_of
from ombros.records.cells import grid_axes, is_grid
from ombros.results import Results

_TERCILE_STEPS = (36, 40, 45, 50, 60, 100)
_MOST_NAMES = 15


@dataclass(frozen=True)
class _Scale:
    colours: Any
    norm: Normalize
    label: str
    extend: str = "neither"


def _diverging(values: np.ndarray, label: str, smallest: float, colours: str = "BrBG") -> _Scale:
    known = abs(values[np.isfinite(values)])
    reach = max(smallest, np.quantile(known, 0.95)) if known.size else smallest
    steps = np.array(MaxNLocator(8, symmetric=True, steps=[1, 2, 5, 10]).tick_values(-reach, reach))
    return _Scale(colormaps[colours], BoundaryNorm(steps, 256, extend="both"), label, "both")


def _degrees(value: float, sides: str) -> str:
    return f"{abs(value):.6g}°{sides[int(value < 0)] if value % 180 else ''}"


class _Map:
    """The frame of a run's stations, on which one field is drawn."""

    def __init__(self, run: Results, title: str, ax: Axes | None) -> None:
        self.data, self.ax = run.dataset, style.axes(ax, title)
        self.lat, lon = self.data["lat"].values, self.data["lon"].values
        self.located = np.isfinite(self.lat + lon)
        self.middle = sphere.middle_longitude(lon[self.located]) if self.located.any() else 0.0
        self.lon, self.boundary = sphere.wrap(lon, self.middle), boundary_of(self.data)

    def _mesh(self, gauges: np.ndarray) -> Mesh | None:
        mesh = Mesh.around(self.lat[gauges], self.lon[gauges], self.boundary)
        if mesh is None:
            return None
        return replace(
            mesh, lon=mesh.lon - mesh.lon.mean() + sphere.wrap(mesh.lon.mean(), self.middle)
        )

    def draw(self, values: np.ndarray, scale: _Scale, *, unit: str | None = None) -> Axes:
        """Colour the stations. Given the unit of its error, also interpolate between gauges."""
        if not self.located.any():
            return style.say_empty(self.ax, "No locations were given")
        paint: dict[str, Any] = {"cmap": scale.colours, "norm": scale.norm}
        if is_grid(self.data):
            self._cells(values, paint)
            self.frame()
        else:
            if unit is not None:
                self._surface(values, paint, unit)
            size = float(
                np.clip(900 / np.sqrt(self.located.sum()) / (3 if unit is None else 7), 9, 90)
            )
            known = np.isfinite(values)
            self.ax.scatter(
                self.lon[~known], self.lat[~known], size / 3, GREY, marker="x", linewidths=0.6
            )
            self.ax.scatter(
                self.lon[known],
                self.lat[known],
                size,
                values[known],
                edgecolors=INK,
                linewidths=0.5,
                zorder=3,
                **paint,
            )
            self.frame()
        self.bar = self.ax.figure.colorbar(
            ScalarMappable(**paint), ax=self.ax, extend=scale.extend, shrink=0.85, aspect=24
        )
        self.bar.set_label(scale.label, parse_math=False)
        return self.ax

    def _cells(self, values: np.ndarray, paint: dict[str, Any]) -> None:
        lat, lon = grid_axes(self.data)
        field, lon = np.full((len(lat), len(lon)), np.nan), sphere.wrap(lon, self.middle)
        row, column = (
            self.data[name].values[self.located].astype(int) for name in ("row", "column")
        )
        field[row, column] = values[self.located]
        self.ax.pcolormesh(
            np.sort(lon), lat, field[:, lon.argsort()], shading="nearest", rasterized=True, **paint
        )

    def _surface(self, values: np.ndarray, paint: dict[str, Any], unit: str) -> None:
        known = self.located & np.isfinite(values)
        lat, lon = self.lat[known], self.lon[known]
        mesh = self._mesh(known)
        if mesh is None or not mesh.shown.any():
            cause = (
                "needs values at three places" if mesh is None else "would lie outside the boundary"
            )
            self.ax.set_xlabel(f"Gauges only: a surface {cause}", fontsize="small", color=GREY)
            return

        self.ax.pcolormesh(
            mesh.lon, mesh.lat, mesh.surface(values[known], lat, lon), rasterized=True, **paint
        )
        error = (
            f"Leave-one-gauge-out error: {leave_one_out_error(values[known], lat, lon):.1f} {unit}"
        )
        shared = "\nGauges at one place are averaged" if count_places(lat, lon) < len(lat) else ""
        reach = f"Blank beyond {mesh.reach_km:.0f} km from a gauge"
        self.ax.set_xlabel(
            f"{error}\n{reach}{shared}", fontsize="small", color=GREY, parse_math=False
        )

    def frame(self) -> None:
        """One extent for all of a run's maps, with the outline and degree labels."""
        ax, lon, lat = self.ax, self.lon, self.lat
        if not is_grid(self.data) and (mesh := self._mesh(self.located)) is not None:
            lon = np.r_[lon, mesh.lon[mesh.shown.any(axis=0)]]
            lat = np.r_[lat, mesh.lat[mesh.shown.any(axis=1)]]
        (west, east), (south, north) = ((np.nanmin(v), np.nanmax(v)) for v in (lon, lat))
        squeeze = max(np.cos(np.radians((south + north) / 2)), 0.1)
        size = max(north - south, (east - west) * squeeze) or 1.0
        if self.boundary is not None:
            outline = near_longitude(self.boundary, self.middle)
            for ring in shapely.get_rings(shapely.get_parts(outline.simplify(size / 1000))):
                ax.plot(*shapely.get_coordinates(ring).T, color=INK, lw=0.7, zorder=2)
            left, bottom, right, top = outline.bounds
            # The whole outline is shown, unless the gauges would be lost in it.
            if (
                max(
                    max(top, north) - min(bottom, south),
                    (max(right, east) - min(left, west)) * squeeze,
                )
                < 1.8 * size
            ):
                west, south, east, north = (
                    min(west, left),
                    min(south, bottom),
                    max(east, right),
                    max(north, top),
                )
        wide, tall = (
            max((east - west) * squeeze, 0.7 * size) / squeeze,
            max(north - south, 0.45 * size),
        )
        ax.set_xlim((west + east) / 2 + np.array([-0.56, 0.56]) * wide)
        ax.set_ylim((south + north) / 2 + np.array([-0.56, 0.56]) * tall)
        ax.set_aspect(1 / squeeze)
        ax.spines[:].set(visible=True, color=GREY)
        ax.locator_params(nbins=4, steps=[1, 2, 5, 10])
        ax.tick_params(labelsize="small")
        ax.xaxis.set_major_formatter(lambda value, _: _degrees(float(sphere.wrap(value)), "EW"))
        ax.yaxis.set_major_formatter(lambda value, _: _degrees(value, "NS"))


def tercile_map(run: Results, *, lead: int = 1, ax: Axes | None = None) -> Axes:
    """The chance of the likelier outer third at each station. Pale means about the usual odds."""
    data = run.dataset.isel(method=0, origin=-1).sel(lead=lead)
    below, above = 100 * data["p_below"].values, 100 * data["p_above"].values
    steps = np.r_[-np.array(_TERCILE_STEPS[::-1]), _TERCILE_STEPS]
    low, _, high = style.tercile_words(run.variable)
    colours = ListedColormap(colormaps["BrBG"](np.linspace(0.03, 0.97, len(steps) - 1)))
    scale = _Scale(colours, BoundaryNorm(steps, len(steps) - 1), f"← {low} · chance (%) · {high} →")
    chart = _Map(run, f"Likelier third, {months.spoken(run.origin + lead)}", ax)
    chart.draw(np.where(below > above, -below, above), scale)
    if chart.located.any():
        chart.bar.set_ticks(steps.tolist(), labels=[str(abs(step)) for step in steps])
    return chart.ax


def anomaly_map(run: Results, *, lead: int = 1, ax: Axes | None = None) -> Axes:
    """The expected value's departure from normal. One scale serves every lead."""
    data = run.dataset.isel(method=0, origin=-1)
    anomaly, unit = data["mean"].values - data["normal"].values, run.variable.units
    label = f"Expected minus normal ({unit})" if unit else "Expected minus normal"
    scale = _diverging(
        anomaly,
        label,
        max(
            0.1
            * float(gaps.filled(gaps.mean(abs(data["normal"].values).ravel())))
            * run.variable.is_amount,
            1e-3,
        ),
    )
    chart = _Map(run, f"Departure from normal, {months.spoken(run.origin + lead)}", ax)
    return chart.draw(anomaly[:, lead - 1], scale, unit=unit)


def drought_map(run: Results, *, scale: int = 3, lead: int = 1, ax: Axes | None = None) -> Axes:
    """The chance of drought, an SPI of -1 or less, at a lead. At lead 0 it is the observed SPI."""
    data = run.dataset["drought"].isel(method=0).sel(scale=scale, step=lead)
    month = months.spoken(run.origin + lead)
    if lead == 0:
        steps = BoundaryNorm([-2, -1.5, -1, 1, 1.5, 2], 256, extend="both")
        index = _Scale(colormaps["BrBG"], steps, f"SPI over {scale} months", "both")
        return _Map(run, f"Drought index, {month}", ax).draw(
            data.sel(drought_field="spi").values, index, unit="SPI"
        )
    steps = BoundaryNorm([0, 10, 20, 30, 40, 50, 70, 100], 256)
    chance = _Scale(colormaps["YlOrBr"], steps, f"Chance of SPI-{scale} ≤ −1 (%); usually 16")
    values = 100 * data.sel(drought_field="p_drought").values
    return _Map(run, f"Chance of drought, {month}", ax).draw(values, chance, unit="points")


def skill_map(run: Results, *, lead: int = 1, ax: Axes | None = None) -> Axes:
    """Each station's CRPSS over climatology."""
    skill = (
        100
        * run.dataset["scores"]
        .isel(method=0)
        .sel(lead=lead, season="all", score_field="crpss")
        .values
    )
    return _Map(run, f"Skill by station, lead {lead}", ax).draw(
        skill, _diverging(skill, "CRPSS over climatology (%)", 2, "PuOr")
    )


def rainfall_map(
    run: Results, *, scenario: str, method: str | None = None, ax: Axes | None = None
) -> Axes:
    """A study's mean rain over the test months: a method's, or without one the observed."""
    tested = run.table("predictions").query("period == 'test' and scenario == @scenario")
    means = tested.groupby(["method", "station"])[["observed", "forecast"]].mean()
    shown = means.loc[method or "climatology", "forecast" if method else "observed"]
    low, high = np.quantile(means.to_numpy(), [0.02, 0.98])
    steps = np.array(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(max(low - 0.5, 0), high + 0.5))
    scale = _Scale(
        colormaps["YlGnBu"],
        BoundaryNorm(steps, 256, extend="both"),
        "Rainfall (mm a month)",
        "both",
    )
    chart = _Map(run, f"{method or 'Observed'}, mean of test months", ax)
    return chart.draw(shown.reindex(run.dataset["station"].values).to_numpy(), scale, unit="mm")


def station_map(run: Results, *, ax: Axes | None = None) -> Axes:
    """Where the stations are. A few are numbered, with a key."""
    chart = _Map(run, "Stations", ax)
    if not chart.located.any():
        return style.say_empty(chart.ax, "No locations were given")
    chart.ax.plot(
        chart.lon,
        chart.lat,
        "o",
        color=style.BLUE,
        ms=11 if len(chart.lat) <= _MOST_NAMES else 4,
        mec="white",
    )
    chart.frame()
    if len(chart.lat) <= _MOST_NAMES:
        names, key = run.dataset["station"].values, []
        for number, row in enumerate(np.flatnonzero(chart.located), 1):
            chart.ax.text(
                chart.lon[row],
                chart.lat[row],
                str(number),
                color="white",
                fontsize="x-small",
                ha="center",
                va="center_baseline",
            )
            entry = f"{number} {style.short(str(names[row]))}"
            key.append(entry.replace(" ", "\N{NO-BREAK SPACE}"))
        lines = textwrap.wrap(", ".join(key), 70)
        chart.ax.set_xlabel("\n".join(lines), fontsize="small", parse_math=False)
    return chart.ax
