"""How often traces break a record, beside how often the months that followed really did.

    python benchmarks/traces.py FOLDER

FOLDER holds sets.csv (set, test_from and perhaps variable) and SET.csv. Six-month traces are
drawn from every hindcast. Figures are percentages of months, and a record is that of the
calendar month in the n earlier years. Without a signal or a trend, each would be 100 / (n + 1).
"in range" is how often the traces' 80% range held the sum of the first three or six months.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import ombros
from ombros import months
from ombros.forecasting.traces import traces

LEADS, MEMBERS, SUMS = 6, 300, (3, 6)


def broken_records(sequences, record):
    """(station, lead) shares of (member, station, lead) sequences that break each record."""
    to_come, shares = (record.shape[-1] + np.arange(LEADS)) % 12, {}
    last = np.broadcast_to(record[:, -1:], (*sequences.shape[:2], 1))
    for (under, over), new, old in (
        (("low", "high"), sequences, record),
        (("fall", "rise"), np.diff(sequences, prepend=last), np.diff(record, prepend=np.nan)),
    ):
        same_months = months.by_year(old)[..., to_come]
        shares[under] = (new < np.fmin.reduce(same_months, axis=1)).mean(axis=0)
        shares[over] = (new > np.fmax.reduce(same_months, axis=1)).mean(axis=0)
    years = np.isfinite(same_months).sum(axis=1)
    return shares | {"expected": 1 / (years + 1)}


def in_range(members, outcome):
    """(station, sum) whether the outcome's sums lay in the traces' range; NaN if it begins at 0."""
    drawn, came = (np.cumsum(one, axis=-1)[..., np.array(SUMS) - 1] for one in (members, outcome))
    low, high = np.quantile(drawn, [0.1, 0.9], axis=0)
    return np.where(np.isnan(came + low) | (low == 0), np.nan, (low <= came) & (came <= high))


def rates(values, origins, draw):
    """The traces' and the outcomes' rates. ``draw`` gives traces for an origin and its record."""
    found = {"traces": [], "observed": [], "in range": []}
    for number in range(len(origins) - LEADS):
        record, outcome = np.split(values[:, : origins[number] + 1 + LEADS], [-LEADS], axis=1)
        members = draw(number, record)
        found["in range"].append(pd.DataFrame(in_range(members, outcome), columns=SUMS))
        known = np.isfinite(members[0] + outcome + record[:, -1:])
        for name, sequences in (("traces", members), ("observed", outcome[None])):
            shares = broken_records(sequences, record)
            found[name].append(pd.DataFrame({kind: share[known] for kind, share in shares.items()}))
    return pd.concat({name: 100 * pd.concat(rows).mean() for name, rows in found.items()})


def run_set(path, variable, test_from):
    records = ombros.read(path, variable=variable)
    run = ombros.forecast(records, variable=variable, leads=LEADS, test_from=test_from, jobs=1)
    first = months.from_dates(records["time"])[0]
    values = records[variable].sel(station=run.dataset["station"].values).values
    values = np.pad(values, [(0, 0), (first % 12, 0)], constant_values=np.nan)
    origins = months.from_dates(run.dataset["origin"]) - first // 12 * 12
    quantiles = run.dataset["quantiles"].values[:, 0].astype(float)

    def draw(number, record):
        return traces(quantiles[:, number], record, MEMBERS, run.variable)

    return rates(values, origins, draw)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    table = pd.DataFrame(
        {
            each.set: run_set(
                folder / f"{each.set}.csv", getattr(each, "variable", "rain"), each.test_from
            )
            for each in pd.read_csv(folder / "sets.csv").itertuples()
        }
    )
    print(table.assign(mean=table.mean(axis=1)).T.round(1).to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
