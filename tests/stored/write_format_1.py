"""Write the stored format 1 runs. It needs ombros 0.1.0 (commit 8f5e78d), and made them once.

Run it in an empty folder with a neutral name, since each run's settings hold their files' paths.
Each archive is a run folder without its report and figures, which the tests draw again.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import ombros

TINY = {"population": 4, "iterations": 2, "eemd_trials": 2, "jobs": 1}


def write_inputs():
    rng, dates = np.random.default_rng(0), pd.period_range("1990-01", "2011-08", freq="M")
    cycle, enso = np.sin(dates.month.to_numpy() * np.pi / 6), rng.normal(size=len(dates))
    gauges = []
    for name, kept in (("Ash", 0), ("Béziers", 0), ("Cove", 0), ("New", -30)):
        rain = (70 + 45 * cycle) * np.exp(0.3 * np.roll(enso, 1)) * rng.gamma(8, 1 / 8, len(dates))
        series = {"rain": rain, "temp": 9 * cycle + rng.normal(size=len(dates)), "runoff": rain / 3}
        gauges.append(pd.DataFrame({"station": name, "date": dates, **series})[kept:].round(0))
    pd.concat(gauges).to_csv("rain.csv", index=False)
    pd.DataFrame({"date": dates, "enso": enso.round(2)}).to_csv("enso.csv", index=False)
    places = "station,lat,lon\nAsh,40,10\nBéziers,40.5,10.2\nCove,40.1,10.6\nNew,40.3,10.3\n"
    Path("places.csv").write_text(places, encoding="utf-8")
    ring = [[9.9, 39.9], [10.7, 39.9], [10.3, 40.7], [9.9, 39.9]]
    Path("outline.json").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    cells = rng.gamma(4, 20, (96, 2, 1)).round()
    axes = {"time": dates[-96:].to_timestamp(), "lat": [40.0, 41], "lon": [10.0]}
    xr.Dataset({"precip": (list(axes), cells, {"units": "mm"})}, axes).to_netcdf("grid.nc")


def write_runs():
    placed = {"locations": "places.csv", "boundary": "outline.json", "catchment": True}
    recent, one = {"method": "linear", "test_from": "2011-01", "jobs": 1}, {"only": "Ash", **TINY}
    ombros.forecast(
        "rain.csv",
        out="forecast",
        predictors="enso.csv",
        exceed=50,
        only=["Ash", "New"],
        **placed,
        **recent | {"test_from": "2008-07"},
    )
    ombros.forecast("rain.csv", out="runoff", variable="runoff", only="Ash", **recent)
    ombros.forecast("grid.nc", out="grid", leads=1, **recent)
    methods = ["persistence", "linear"]
    ombros.compare("rain.csv", out="compare", methods=methods, leads=1, test_from="2008-07", **one)
    ombros.study("malaysia", "rain.csv", out="malaysia", start="2000", **one)
    ombros.study("iran", "rain.csv", out="iran", start="2000", **one)
    ombros.tune("rain.csv", out="tune", method="mlp-pso", start="1995", **one)


def write_records():
    records = ombros.read("rain.csv", locations="places.csv", predictors="enso.csv", start="2000")
    records.to_netcdf("records.nc")


def bare(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def pack():
    for results in Path().glob("*/results.nc"):
        with tarfile.open(f"{results.parent}.tar.xz", "w:xz", preset=9) as archive:
            for file in sorted(results.parent.iterdir()):
                if file.name not in ("report.html", "figures"):
                    archive.add(file, file.name, filter=bare)


if __name__ == "__main__":
    assert ombros.__version__ == "0.1.0"
    write_inputs()
    write_runs()
    write_records()
    pack()
