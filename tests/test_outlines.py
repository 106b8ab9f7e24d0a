"""A region across 180° keeps its own ground, however its file writes it."""

import json

import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from made_up import gauges
from pyogrio import raw
from shapely import affinity

import ombros
from ombros import sphere
from ombros.outlines import area_of, whole

# A box of 2 by 1 degrees, less a notch of 0.25 and a lake of 0.08 that both lie across the line.
SHELL = [(179, -17), (181, -17), (181, -16), (180.5, -16), (180, -16.5), (179.5, -16), (179, -16)]
ISLAND = shapely.Polygon(SHELL, [shapely.box(179.8, -16.9, 180.2, -16.7).exterior])
AREA = 2 - 0.25 - 0.08


def wrapped(shape):
    return shapely.transform(shape, lambda xy: np.c_[sphere.wrap(xy[:, 0]), xy[:, 1]])


@given(st.integers(-3600, 3600))
def test_an_area_is_the_same_wherever_it_lies(tenths):
    moved = affinity.translate(ISLAND, tenths / 10 - 180)
    for written in (moved, wrapped(moved)):
        area = area_of(written)
        assert area.is_valid
        assert -180 <= area.bounds[0] < area.bounds[2] <= 180
        assert area.area == pytest.approx(AREA)
        assert whole(area).area == pytest.approx(AREA)
        assert whole(area).bounds[2] - whole(area).bounds[0] == pytest.approx(2)


def test_a_belt_round_the_globe_stays_one():
    assert area_of(shapely.box(-180, -10, 180, 10)).area == 7200


def test_a_projected_region_is_measured_and_exported_where_it_lies(tmp_path):
    to_metres = pyproj.Transformer.from_crs(4326, 3832, always_xy=True)
    projected = shapely.transform(ISLAND, lambda xy: np.column_stack(to_metres.transform(*xy.T)))
    path = tmp_path / "island.gpkg"
    raw.write(path, shapely.to_wkb([projected]), [], [], crs="EPSG:3832", geometry_type="Polygon")
    places = pd.DataFrame({"station": ["S00", "S01"], "lat": -16.5, "lon": [179.5, -179.5]})
    options = {"method": "climatology", "leads": 1, "jobs": 1, "out": tmp_path / "out"}
    run = ombros.forecast(gauges(2, 4), locations=places, regions=path, **options)
    assert run.region_weights["weight"].tolist() == pytest.approx([0.5, 0.5], abs=0.002)
    features = json.loads((tmp_path / "out" / "stations.geojson").read_text())["features"]
    exported = shapely.geometry.shape(features[-1]["geometry"])
    assert exported.area == pytest.approx(AREA, abs=0.005)
    assert exported.is_valid
    assert abs(shapely.get_coordinates(exported)[:, 0]).min() == pytest.approx(179)
