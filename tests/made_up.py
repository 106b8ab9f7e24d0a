"""Made-up records for the tests."""

import contextlib

import numpy as np
import pandas as pd
import pytest

from ombros import months
from ombros.cli import main
from ombros.readers.reader import load
from ombros.records.dataset import axis_of
from ombros.records.edge import to_dataset

TINY = {"population": 8, "iterations": 3, "eemd_trials": 2, "jobs": 1}
TINY_FLAGS = ["--population", "8", "--iterations", "3", "--jobs", "1"]


def dates(years, start=1980):
    return pd.period_range(f"{start}-01", periods=12 * years, freq="M").astype(str)


def normal(month):
    return 70 + 45 * np.sin(month * np.pi / 6)


def gauges(stations=3, years=12, seed=0, signal=0.0, start=1980):
    """Seasonal gamma noise. ``signal`` is monthly log factors that the stations share."""
    rng, length = np.random.default_rng(seed), 12 * years
    names = [f"S{n:02d}" for n in range(stations)] if isinstance(stations, int) else stations
    shared = rng.gamma(8, 1 / 8, length) * np.exp(signal)
    return pd.concat(
        [
            pd.DataFrame(
                {
                    "station": name,
                    "date": dates(years, start),
                    "rain": (
                        normal(np.arange(length)) * shared * rng.gamma(8, 1 / 8, length)
                    ).round(1),
                }
            )
            for name in names
        ],
        ignore_index=True,
    )


def with_temperature(table, seed=0):
    month = table["date"].str[5:].astype(int)
    noise = np.random.default_rng(seed).normal(size=len(table))
    return table.assign(temp=(4 - 10 * np.cos(month * np.pi / 6) + noise).round(1))


def places(table, seed=0):
    names, rng = table["station"].unique(), np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "station": names,
            "lat": rng.uniform(40, 41, len(names)).round(3),
            "lon": rng.uniform(10, 11, len(names)).round(3),
        }
    )


def index(years, seed=0, start=1980):
    return pd.DataFrame(
        {
            "date": dates(years, start),
            "enso": np.random.default_rng(seed + 99).normal(size=12 * years),
        }
    )


def command(*arguments):
    """Run the command line in this process, and give its exit status."""
    try:
        main([str(argument) for argument in arguments])
    except SystemExit as stop:
        return stop.code


@contextlib.contextmanager
def full_disk(most_bytes):
    """No file can grow beyond a size."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def values(records, station=0, variable="rain"):
    """One station's known values, by month."""
    series = records[variable].values[station]
    return {
        month: round(v, 4)
        for month, v in zip(months.labels(axis_of(records)), series, strict=True)
        if not np.isnan(v)
    }


def loaded(source, options):
    """What a forecast reads, as the Dataset of `ombros.read`, and the settings that repeat it."""
    records, settings = load(source, options)
    return to_dataset(records), settings
