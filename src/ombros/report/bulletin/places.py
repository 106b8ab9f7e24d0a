"""Which places a bulletin speaks of, and which of them its table has room for."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ombros import gaps
from ombros.records.geography import is_grid
from ombros.results.issued import Issued

# What the page holds beside a map, in the wordiest language and the widest typeface.
_MOST_ROWS, _MOST_ROWS_WITH_NOTE = 14, 12
_ROUNDS = 10
_FEWEST_REGIONS_ALONE = 5  # Fewer leave room for the main stations too.


@dataclass(frozen=True)
class Places:
    """The subject of a bulletin: its regions if it has several, and else its gauges or cells.

    Attributes
    ----------
    rows
        The subject's places that have a forecast, as positions in the run. The map shows them and
        the sentences count them.
    listed
        Those in the table, in order: regions first, then the main stations.
    """

    kind: Literal["region", "cell", "station"]
    rows: np.ndarray
    listed: list[int]

    @classmethod
    def of(cls, issued: Issued) -> Self:
        forecast, is_gauge = np.isfinite(issued.headline["mean"]), issued.run.gauges
        regions, gauges = np.flatnonzero(forecast & ~is_gauge), np.flatnonzero(forecast & is_gauge)
        room = _MOST_ROWS_WITH_NOTE if issued.run.settings.note else _MOST_ROWS
        listed = _main(issued, regions, room)
        if len(regions) < _FEWEST_REGIONS_ALONE:
            listed += _main(issued, gauges, room - len(regions))
        if len(regions) > 1 or (len(regions) and not len(gauges)):
            return cls("region", regions, listed)
        return cls("cell" if is_grid(issued.run.dataset) else "station", gauges, listed)


def _main(issued: Issued, rows: np.ndarray, count: int) -> list[int]:
    """Places with long records, spread over the map. Their skill and their lean play no part.

    Those in their dry season are passed over. From the better-recorded half of the others, each
    first choice is the farthest from those before it. That favours remote islands, so each then
    moves to the middle of the places that are nearest to it (k-medoids).
    """
    if len(with_odds := rows[np.isfinite(issued.headline["p_below"][rows])]) >= count:
        rows = with_odds
    if len(rows) <= count:
        return rows.tolist()
    known = issued.run.table("stations")["months"].to_numpy()[rows]
    longest = np.sort(known)[-max(count, len(rows) // 2)]
    rows = rows[np.argsort(-known, kind="stable")][: np.count_nonzero(known >= longest)]
    lat, lon = (np.radians(issued.run.dataset[name].values[rows]) for name in ("lat", "lon"))
    points = np.c_[np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
    chosen, nearest = [], np.full(len(rows), np.inf)
    for _ in range(count):
        chosen.append(pick := int(nearest.argmax()))
        # Without locations every distance is zero, and the longest records come first.
        nearest = np.minimum(nearest, gaps.filled(((points - points[pick]) ** 2).sum(axis=1)))
        nearest[pick] = -1
    for _ in range(_ROUNDS if np.isfinite(points).all() else 0):
        owner = (points @ points[chosen].T).argmax(axis=1)
        owner[chosen] = np.arange(count)
        groups = (np.flatnonzero(owner == index) for index in range(count))
        chosen = [int(own[(points[own] @ points[own].sum(axis=0)).argmax()]) for own in groups]
    return sorted(rows[chosen].tolist())
