"""Areas in degrees of longitude and latitude, which may lie across the meridian of 180°.

They are kept and exported cut at that line, as RFC 7946 asks, and are measured and drawn whole.
"""

import numpy as np
import shapely
from shapely import affinity

from ombros import sphere

_WORLD = shapely.box(-180, -90, 180, 90)


def area_of(shape: shapely.Geometry | None) -> shapely.Geometry:
    """A shape's polygons, made valid and cut at 180°, without its lines and points.

    A side takes the short way round the globe, so one from 179° to -179° is 2° long.

    >>> area_of(shapely.box(179, 0, -179, 1)).area
    2.0
    """
    pieces = shapely.make_valid([_continuous(polygon) for polygon in _polygons(shape)])
    parts = [part for piece in pieces for polygon in _polygons(piece) for part in _cut(polygon)]
    return shapely.union_all(parts)


def whole(outline: shapely.Geometry, middle: float | None = None) -> shapely.Geometry:
    """An outline without its cut, with longitudes within 180° of ``middle``, or of its own."""
    if middle is None:
        middle = sphere.middle_longitude(shapely.get_coordinates(outline)[:, 0])
    parts = shapely.transform(
        shapely.get_parts(outline),
        lambda xy: np.column_stack([sphere.wrap(xy[:, 0], middle), xy[:, 1]]),
    )
    return shapely.union_all(shapely.make_valid(parts))


def _polygons(shape: shapely.Geometry | None) -> np.ndarray:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return parts[(shapely.get_dimensions(parts) == 2) & ~shapely.is_empty(parts)]


def _continuous(polygon: shapely.Polygon) -> shapely.Polygon:
    """The polygon with longitudes that run past 180°, where a side of it jumps across that line."""
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(polygon)]
    jumps = abs(np.diff(rings[0][:, 0]))
    shell = np.unwrap(rings[0][:, 0], period=360)
    # A side from -180° to 180° spans the globe, and a ring that does not close circles a pole.
    if not ((jumps > 180) & (jumps < 360)).any() or abs(shell[-1] - shell[0]) > 180:
        return polygon
    for ring in rings:
        ring[:, 0] = sphere.wrap(ring[:, 0], (shell.min() + shell.max()) / 2)
    return shapely.Polygon(rings[0], rings[1:])


def _cut(polygon: shapely.Polygon) -> list[shapely.Polygon]:
    if _WORLD.covers(polygon):
        return [polygon]
    turned = [affinity.translate(polygon, turn) for turn in (-360, 0, 360)]
    pieces = shapely.intersection(shapely.make_valid(turned), _WORLD)
    return [part for piece in pieces for part in _polygons(piece)]
