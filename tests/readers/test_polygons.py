import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pyogrio.raw
import pytest
import shapely
import xarray as xr

from ombros import OmbrosError
from ombros.readers.boundary import with_boundary, with_regions
from ombros.records.records import Records

BOXES = np.array([shapely.box(10, 40, 11, 41), shapely.box(11, 40, 13, 41)])
FIELDS = {"id": [7, 8], "kind": ["a", "b"], "NM_BACIA": ["Acaraú", "Sertões"], "km2": [9.5, 19.1]}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mercator(xy):
    """EPSG:3857, by its formula."""
    east, north = np.radians(xy.T)
    return 6378137 * np.column_stack([east, np.log(np.tan(np.pi / 4 + north / 2))])


def gdal(name, shapes=BOXES, crs="EPSG:4326", **options):
    columns = [np.array(v, object if isinstance(v[0], str) else None) for v in FIELDS.values()]
    wkb, kind = shapely.to_wkb(shapes), shapes[0].geom_type
    pyogrio.raw.write(name, wkb, columns, list(FIELDS), crs=crs, geometry_type=kind, **options)
    return name


def geojson(shapes=BOXES, fields=FIELDS, **members):
    features = [
        {
            "geometry": shape and shape.__geo_interface__,
            "properties": {name: fields[name][index] for name in fields},
        }
        for index, shape in enumerate(shapes)
    ]
    with open("basins.geojson", "w", encoding="utf-8-sig") as file:  # noqa: PTH123
        json.dump({"features": features, **members}, file, ensure_ascii=False)
    return "basins.geojson"


def read(path, region_name=None, encoding=None):
    records = with_regions(Records(xr.Dataset()), Path(path), region_name, encoding)
    return records.regions, records


@pytest.mark.parametrize("projected", [False, True])
@pytest.mark.parametrize("name", ["a.geojson", "a.shp", "a.dbf", "a.gpkg", "a.zip", "folder"])
def test_every_format_gives_the_same_regions(name, projected, tmp_path):
    shapes, crs = (
        (shapely.transform(BOXES, mercator), "EPSG:3857") if projected else (BOXES, "EPSG:4326")
    )
    (tmp_path / "folder").mkdir()
    gdal(
        {"a.zip": "folder/a.shp", "folder": "folder/a.shp", "a.dbf": "a.shp"}.get(name, name),
        shapes,
        crs,
    )
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("__MACOSX/folder/._a.shp", "junk")
        archive.writestr("metadata.json", '{"title": "Basins"}')
        for file in (tmp_path / "folder").iterdir():
            archive.write(file, f"folder/{file.name.upper()}")
    regions, records = read(name)
    assert list(regions) == ["Acaraú", "Sertões"]
    assert shapely.hausdorff_distance(list(regions.values()), BOXES).max() < 1e-7
    assert all(len(source.sha256) == 64 for source in records.sources)


@pytest.mark.parametrize(
    ("fields", "options", "names"),
    [
        (FIELDS, {"region_name": "ID"}, ["7", "8"]),
        ({"NAME_0": ["Peru"] * 2, "NAME_1": ["Ica", "Lima"]}, {}, ["Ica", "Lima"]),
        ({"id": [1, 2], "sub": ["upper", "lower\n"]}, {}, ["lower", "upper"]),
        ({"km2": [9.5, 19.1], "HYBAS_ID": [601.0, 602.0]}, {}, ["601", "602"]),
        ({"name": ["Ica", None]}, {}, ["Ica", "region 2"]),
        ({"km2": [9.5, 19.1]}, {}, ["region 1", "region 2"]),
        ({"name": ["Ica", "Ica"]}, {}, ["Ica"]),
    ],
)
def test_regions_are_named_by_the_likeliest_field(fields, options, names):
    assert list(read(geojson(fields=fields), **options)[0]) == names


def test_polygons_of_one_name_are_one_region_and_other_features_none():
    bow_tie = shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    shapes = [*BOXES, None, shapely.Point(0, 0), bow_tie]
    regions, records = read(geojson(shapes, {"name": ["A", "A", "B", "C", "D"]}))
    assert {name: shape.area for name, shape in regions.items()} == {"A": 3, "D": 2}
    assert "share a name are one region: A." in records.notes[0]
    assert list(read(geojson(BOXES[:1], {"id": [1]}))[0]) == ["basins"]


def test_a_catchment_of_several_polygons_says_that_they_were_merged():
    records = with_boundary(Records(xr.Dataset()), Path(gdal("a.shp")), is_catchment=True)
    assert records.boundary.equals(shapely.box(10, 40, 13, 41))
    assert "2 polygons of a.shp are merged" in records.notes[0]


def test_a_layer_of_points_is_passed_over_but_two_of_polygons_are_asked_about():
    gdal("a.gpkg", shapely.centroid(BOXES), layer="towns")
    with pytest.raises(OmbrosError, match="holds no polygon"):
        read("a.gpkg")
    assert len(read(gdal("a.gpkg", layer="basins"))[0]) == 2
    with pytest.raises(OmbrosError, match=r"several layers \(basins, states\)"):
        read(gdal("a.gpkg", layer="states"))


def test_faulty_files_are_refused_with_the_cause(tmp_path):
    def refused(path, cause, **options):
        with pytest.raises(OmbrosError, match=cause):
            read(path, **options)

    refused(geojson(), "no such field. It has: id, kind, NM_BACIA", region_name="nome")
    refused(geojson(crs={"properties": {"name": "EPSG:0"}}), "system that is not known")
    refused("absent.shp", "Check the path")
    for content in (b'{"features": [', b"[1]", b"<kml/>", bytes(99)):
        (tmp_path / "b.json").write_bytes(content)
        refused("b.json", "is not GeoJSON")
    for name in ("a.shp", "a.gpkg"):
        gdal(name, shapely.transform(BOXES, mercator), "EPSG:3857")
        shutil.copy(name, "whole")
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:250])
        refused(name, "truncated, damaged")
        shutil.copy("whole", name)
    (tmp_path / "a.prj").unlink()
    refused("a.shp", "not in longitude and latitude")
    (tmp_path / "a.shx").unlink()
    refused("a.shp", r"lacks its \.shx")
