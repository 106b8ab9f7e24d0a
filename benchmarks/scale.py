"""Time and memory of whole commands.

python benchmarks/scale.py start
python benchmarks/scale.py reading
python benchmarks/scale.py stations
python benchmarks/scale.py grid [CELLS]
python benchmarks/scale.py workers FILE [OPTIONS...]
python benchmarks/scale.py command forecast --demo
"""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from measuring import measure, ombros

RNG = np.random.default_rng(0)
MONTHS = pd.date_range("1971-01", periods=480, freq="MS")


def made_up_rain(places):
    return (
        (70 + 45 * np.sin(np.arange(len(MONTHS)) * np.pi / 6))
        * RNG.gamma(3, 1 / 3, (places, len(MONTHS)))
    ).round(1)


def start(_):
    commands = {
        "ombros --help": ("-m", "ombros", "--help"),
        "import sklearn.svm": ("-c", "import sklearn.svm"),
    }
    for name, arguments in commands.items():
        print(f"{name}: {min(measure(sys.executable, *arguments).seconds for _ in range(5)):.2f} s")


def quickest(function, path):
    timings = []
    for _ in range(3):
        began = time.perf_counter()
        function(path)
        timings.append(time.perf_counter() - began)
    return min(timings)


def reading(folder):
    from ombros import read

    days = pd.date_range("1960-01-01", periods=20_000).strftime("%Y-%m-%d")
    for stations in (5, 50, 500):
        rows, path = stations * len(days), folder / "daily.csv"
        rain = (RNG.gamma(0.7, 12, rows) * (RNG.random(rows) < 0.3)).round(1)
        names = np.repeat([f"Gauge {n}" for n in range(stations)], len(days))
        pd.DataFrame({"station": names, "date": np.tile(days, stations), "rain": rain}).to_csv(
            path, index=False
        )
        ours, bare = quickest(read, path), quickest(pd.read_csv, path)
        tracemalloc.start()
        read(path)
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(
            f"{rows:>11,} rows: {ours:.2f} s, {ours / bare:.1f} times pandas.read_csv; peak "
            f"{peak:,.0f} MB"
        )


def stations(folder):
    for count in (16, 160):
        pd.DataFrame(made_up_rain(count).T, MONTHS.rename("date")).add_prefix("G").to_csv(
            folder / "wide.csv"
        )
        print(count, "stations:", ombros("forecast", folder / "wide.csv"))


def grid(folder, cells="10000"):
    side = round(int(cells) ** 0.5)
    axes = {"lat": np.arange(side) / 4, "lon": np.arange(side) / 4, "time": MONTHS}
    xr.DataArray(made_up_rain(side**2).reshape(side, side, -1), axes, name="precip").to_netcdf(
        folder / "grid.nc"
    )
    print(side**2, "cells:", ombros("forecast", folder / "grid.nc", "--method", "linear"))


def workers(_, *arguments):
    one, two = (ombros("forecast", *arguments, "--jobs", jobs) for jobs in (1, 2))
    print(one, two, f"Two workers are {one.seconds / two.seconds:.2f} times as fast", sep="\n")


def command(_, *arguments):
    print(ombros(*arguments))


if __name__ == "__main__":
    cases = {case.__name__: case for case in (start, reading, stations, grid, workers, command)}
    if len(sys.argv) < 2 or sys.argv[1] not in cases:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        cases[sys.argv[1]](Path(scratch), *sys.argv[2:])
