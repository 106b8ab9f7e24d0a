"""Where each river's weather came from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ombros.variables import Variable

# What the river model and its runoff model use, each in words.
WEATHER = {"rain": "rain", "temp": "temperature", "pet": "evaporation"}
_MOST_NAMED = 12


@dataclass(frozen=True)
class Feed:
    """The source of one series of one river. Without gauges or cells, it is the river's own rows.

    Attributes
    ----------
    gauges
        Each one's weight in the latest mean. It is 0 for a gauge that only served earlier.
    cells
        How many of a grid's cells were averaged.
    """

    river: str
    series: str
    gauges: dict[str, float] = field(default_factory=dict)
    cells: int = 0


def feed_lines(feeds: Sequence[Feed], rivers: Sequence[str], variable: Variable) -> list[str]:
    """What each of some rivers learns from. Rivers that are fed alike share a line."""
    series_from: dict[str, dict[str, list[str]]] = {river: defaultdict(list) for river in rivers}
    feeds = [feed for feed in feeds if feed.river in series_from and feed.series != variable.name]
    for feed in feeds:
        series_from[feed.river][_source(feed)].append(WEATHER.get(feed.series, feed.series))
    fed_alike = defaultdict(list)
    for river, sources in series_from.items():
        parts = [f"{', '.join(series)} from {source}" for source, series in sources.items()]
        fed_alike["; ".join(parts)].append(river)
    lines = [f"Weather for {_named(names)}: {text}" for text, names in fed_alike.items() if text]
    if not variable.is_water or not feeds:
        return lines
    with_rain, with_pet = ({f.river for f in feeds if f.series == name} for name in ("rain", "pet"))
    if rainless := [river for river in rivers if river not in with_rain]:
        lines.append(f"No rain, and so no runoff model, for {_named(rainless)}")
    if modelled := sorted(with_rain & with_pet):
        lines.append(f"The runoff model uses the evaporation (pet) of {_named(modelled)}")
    return lines


def _source(feed: Feed) -> str:
    if feed.cells:
        return f"{feed.cells:,} of the grid's cells"
    if not feed.gauges:
        return "the river's own rows"
    if len(feed.gauges) == 1:
        return next(iter(feed.gauges))
    by_weight = sorted(feed.gauges.items(), key=lambda pair: -pair[1])
    return _named(
        [f"{name} ({weight:.0%})" if weight else f"{name} (earlier)" for name, weight in by_weight]
    )


def _named(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
