"""Skill and cost of the monthly forecast of rivers and wells, beside a plain ESP.

    python benchmarks/rivers.py FOLDER [--methods auto,esp] [--sets us_snow,brazil]

``benchmarks/traces.py`` checks the cumulative volumes of the traces.

FOLDER/sets.csv has set, variable and test_from, and FOLDER/SET.csv the records. Scores are computed
here, on the nine deciles, independently of ombros's own. The time leaves out the report.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import ombros

LEVELS = np.arange(1, 10) / 10
DECILES = [f"q{round(100 * level)}" for level in LEVELS]
FEWEST_YEARS = 10


def climatology(records, variable, test_from):
    """Each scored month's value, and the deciles of that calendar month in earlier years."""
    rows, known = {}, records.dropna(subset=variable).sort_values("date")
    for (station, _), month in known.groupby(["station", known["date"].str[5:]]):
        values = month[variable].to_numpy()
        for year, date in enumerate(month["date"]):
            if date >= test_from and year >= FEWEST_YEARS:
                deciles = np.quantile(values[:year], LEVELS, method="median_unbiased")
                rows[station, date] = values[year], *deciles
    return pd.DataFrame.from_dict(rows, "index", columns=["observed", *DECILES]).set_axis(
        pd.MultiIndex.from_tuples(rows, names=["station", "target"])
    )


def loss(deciles, observed):
    error = observed.to_numpy()[:, None] - deciles.to_numpy()
    pinball = np.maximum(LEVELS * error, (LEVELS - 1) * error).mean(axis=1)
    return pd.Series(pinball, observed.index).groupby("station").sum()


def score(hindcast, usual, is_flow):
    """A month with no forecast is scored as climatology. Ties at zero are left out of coverage."""
    observed = usual["observed"]
    given = hindcast.set_index(["station", "target"]).reindex(usual.index)[DECILES]
    given = given.fillna(usual[DECILES])
    inside = observed.between(given["q10"], given["q90"])
    return {
        "crpss": (1 - loss(given, observed) / loss(usual[DECILES], observed)).mean(),
        "cover80": inside[usual["q10"] > 0].mean() if is_flow else inside.mean(),
    }


def run_set(folder, river, method):
    path, places = folder / f"{river.set}.csv", folder / f"{river.set}.locations.csv"
    start = time.process_time()
    run = ombros.forecast(
        path,
        variable=river.variable,
        locations=places if places.exists() else None,
        method=method,
        test_from=river.test_from,
        jobs=1,
    )
    seconds = (time.process_time() - start) / len(run.stations)
    records = pd.read_csv(path, dtype={"station": str})
    usual = climatology(records, river.variable, river.test_from)
    for lead, hindcast in run.hindcast.groupby("lead"):
        about = {"set": river.set, "method": method, "lead": lead, "cpu_seconds_a_river": seconds}
        yield about | score(hindcast, usual, river.variable == "flow")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", default="auto,esp")
    parser.add_argument("--sets", help="by default all")
    given = parser.parse_args()
    sets = pd.read_csv(given.folder / "sets.csv")
    sets = sets[sets["set"].isin(given.sets.split(","))] if given.sets else sets
    list(run_set(given.folder, next(sets.itertuples()), "auto"))  # Imports and compiles.
    results = pd.DataFrame(
        row
        for river in sets.itertuples()
        for method in given.methods.split(",")
        for row in run_set(given.folder, river, method)
    )
    for name in ("crpss", "cover80", "cpu_seconds_a_river"):
        table = results.pivot_table(name, "set", ["method", "lead"], sort=False)
        table.loc["mean"] = table.mean()
        print(f"\n{name}\n{table.round(3).to_string()}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
