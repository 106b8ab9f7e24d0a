"""How often the range of a season under way holds, where some of its months were estimated.

    python benchmarks/late_gauges.py FILE SEASON END [--late 2] [--variable flow] [--regions FILE]

FILE has station, date and the variable, and FILE's twin with .locations.csv places its stations.
END is an origin within SEASON. In each year the last months up to that origin are hidden at a
fifth of the stations. The hindcasts that follow are set against the totals of the whole file.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import ombros

HIDDEN_SHARE = 0.2


def hidden(table, variable, end, late):
    month, origin = pd.PeriodIndex(table["date"], freq="M"), pd.Period(end, "M")
    years_back, months_back = np.divmod(origin.ordinal - month.asi8, 12)
    station_year = pd.factorize(table["station"] + " " + years_back.astype(str))[0]
    is_late = np.random.default_rng(0).random(station_year.max() + 1) < HIDDEN_SHARE
    gone = is_late[station_year] & (months_back < late)
    return table.assign(**{variable: table[variable].mask(gone)})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("season")
    parser.add_argument("end")
    parser.add_argument("--late", type=int, default=2)
    parser.add_argument("--variable", default="rain")
    parser.add_argument("--regions")
    given = parser.parse_args()
    table = pd.read_csv(given.file, dtype={"station": str})
    options = {name: getattr(given, name) for name in ("season", "end", "variable", "regions")}
    options |= {"locations": given.file.with_suffix(".locations.csv"), "leads": 1, "jobs": 1}
    whole, partial = (
        ombros.forecast(source, method="linear", **options)
        for source in (table, hidden(table, given.variable, given.end, given.late))
    )
    cases = whole.seasonal_hindcast.merge(
        partial.seasonal_hindcast, on=["station", "origin"], suffixes=("", "_estimated")
    )
    cases = cases[cases["observed"].notna() & cases["observed_estimated"].isna()]
    cases = cases.merge(whole.stations[["station", "kind"]])
    for kind, rows in cases.groupby("kind"):
        held, held_estimated = (
            rows["observed"].between(rows[f"q10{end}"], rows[f"q90{end}"]).mean()
            for end in ("", "_estimated")
        )
        wider = (rows["q90_estimated"] - rows["q10_estimated"]) / (rows["q90"] - rows["q10"])
        print(
            f"{kind}: {len(rows)} cases. The 80% range held {held_estimated:.0%}, against "
            f"{held:.0%} with nothing hidden, and was {wider.median():.2f} times as wide."
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
