"""Skill and cost of a season's outlook in several real cases, beside CPT's.

    python benchmarks/seasons.py FOLDER [--methods auto,cca] [--noise] [--odds-of-none 10]

FOLDER/seasons/cases.csv has case, test_from, cpt_crpss and the arguments of `ombros forecast`, with
paths from FOLDER. FOLDER/seasons/totals/CASE.csv has lat, lon, year and total. Scores are computed
here, on the nine deciles, independently of ombros's own. The time leaves out the report.

--noise gives instead the share of hindcasts that lean, in made-up networks that nothing predicts.
They get no field, a field of noise, or the real ocean of FOLDER/demo/ersst.nc. --odds-of-none is
the prior odds that no input matters. Raising it shows what fewer false leans would cost in skill.
"""

import argparse
import contextlib
import shlex
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from skill import climatology, score
from threadpoolctl import threadpool_limits

import ombros
from ombros.forecasting import averaging
from ombros.verification.outlook import LEANS, lean

NOISE_NETWORKS, NOISE_GAUGES = 8, 10


def options_of(arguments):
    file, *flags = shlex.split(arguments)
    given = defaultdict(list)
    for flag, value in zip(flags[::2], flags[1::2], strict=True):
        given[flag.removeprefix("--").replace("-", "_")].append(value)
    return {"source": file} | {name: v if len(v) > 1 else v[0] for name, v in given.items()}


def places(table):
    return table["lat"].round(3).astype(str) + "," + (table["lon"] % 360).round(3).astype(str)


def run_case(case, method):
    start = time.process_time()
    run = ombros.forecast(
        **options_of(case.arguments), test_from=case.test_from, method=method, jobs=1
    )
    seconds = time.process_time() - start
    totals = pd.read_csv(f"{case.folder}/totals/{case.case}.csv")
    totals = totals.assign(
        station=places(totals), date=totals["year"].astype(str), rain=totals["total"]
    )
    outlooks = pd.concat([run.seasonal_hindcast, run.seasonal])
    place = dict(zip(run.stations["station"], places(run.stations), strict=True))
    outlooks = outlooks.set_index([outlooks["station"].map(place), outlooks["start"].str[:4]])
    scores = score(outlooks, climatology(totals, str(case.test_from)))
    return {"case": case.case, "method": method, "cpu_seconds": seconds, **scores}


def unpredictable_rain(rng):
    """36 years at gauges that share half of their weather."""
    dates = pd.period_range("1980-01", "2015-12", freq="M").astype(str)
    shared, *own = rng.gamma(8, 1 / 8, (NOISE_GAUGES + 1, len(dates)))
    return pd.concat(
        pd.DataFrame({"station": f"S{number}", "date": dates, "rain": 80 * shared * factors})
        for number, factors in enumerate(own)
    )


def leans_on_noise(seed):
    rng, ocean = np.random.default_rng(seed), xr.load_dataarray("demo/ersst.nc")
    rain = unpredictable_rain(rng)
    noise = (0 * ocean + rng.normal(27, 1, ocean.shape)).rename(ocean.name)
    shares = {}
    for name, field in {"no field": (), "noise": noise, "unrelated ocean": ocean}.items():
        run = ombros.forecast(rain, predictors=field, season="Feb-Apr", leads=1, jobs=1)
        below, above = run.seasonal_hindcast[["p_below", "p_above"]].to_numpy().T
        shares[name] = np.mean(lean(below, above) != LEANS.index("none"))
    return shares


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", default="auto,linear,mlp-hgso,cca")
    parser.add_argument("--cases", default="seasons", help="or seasons/unseen")
    parser.add_argument("--noise", action="store_true")
    parser.add_argument("--odds-of-none", type=float, default=averaging._ODDS_OF_NONE)
    given = parser.parse_args()
    averaging._ODDS_OF_NONE = given.odds_of_none
    if given.noise:
        with contextlib.chdir(given.folder):
            shares = pd.DataFrame(map(leans_on_noise, range(NOISE_NETWORKS)))
        print(shares.agg(["mean", "min", "max"]).round(3).to_string())
        return
    with contextlib.chdir(given.folder):
        cases = pd.read_csv(f"{given.cases}/cases.csv").assign(folder=given.cases)
        rows = [run_case(case, m) for case in cases.itertuples() for m in given.methods.split(",")]
    cpt = cases.assign(method="CPT", crpss=cases["cpt_crpss"])
    results = pd.concat([pd.DataFrame(rows), cpt])
    for name in ("crpss", "msss", "cover80", "cpu_seconds"):
        table = results.pivot_table(name, "method", "case", sort=False)
        print(f"\n{name}\n{table.assign(mean=table.mean(axis=1)).round(3).to_string()}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
