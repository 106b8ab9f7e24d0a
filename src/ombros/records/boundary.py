"""The outline of a catchment or region, from GeoJSON."""

import shapely
import xarray as xr

from ombros.errors import RecordError
from ombros.records.source import Source


def read_boundary(source: Source) -> str:
    """All the file's polygons as one valid GeoJSON geometry."""
    try:
        shape = shapely.make_valid(shapely.force_2d(shapely.from_geojson(source.text)))
    except (shapely.errors.ShapelyError, RecordError) as error:
        raise RecordError(
            f"{source.label} is not GeoJSON ({error}). Export the outline as GeoJSON, in degrees."
        ) from None
    parts = shapely.get_parts(shapely.get_parts(shape))
    outline = shapely.union_all([part for part in parts if part.area > 0])
    if outline.is_empty:
        raise RecordError(f"{source.label} holds no polygon. Export the outline as an area.")
    west, south, east, north = outline.bounds
    if max(-south, north) > 90 or max(-west, east) > 360:
        raise RecordError(
            f"{source.label} is not in longitude and latitude. Export it in WGS 84 (EPSG:4326)."
        )
    return shapely.to_geojson(outline)


def boundary_of(dataset: xr.Dataset) -> shapely.Geometry | None:
    """The outline that records or results carry, if any."""
    return (
        shapely.from_geojson(dataset.attrs["ombros_boundary"])
        if "ombros_boundary" in dataset.attrs
        else None
    )
