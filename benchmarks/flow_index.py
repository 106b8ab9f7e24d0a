"""Whether the SSI of real rivers is standard normal, beside the SPI's gamma distribution.

Each year is scored by a fit to the other years. Months without flow are left out, as are calendar
months that were dry in three years or more. The folder is that of ``rivers.py``.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from ombros import gaps, months
from ombros.climate.drought_index import CAP, Fit
from ombros.climate.flow_index import FlowFit


def left_out_indices(flows, scale, distribution):
    totals = months.by_year(gaps.running_total(flows, scale)).swapaxes(1, 2)
    others = np.where(np.eye(totals.shape[-1], dtype=bool), np.nan, totals[:, :, None, :])
    fit = distribution.of(others)
    index = fit.index(totals)
    return index[(fit.dry_years < 3) & (totals > 0) & np.isfinite(index)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, rows = parser.parse_args().folder, []
    for name in pd.read_csv(folder / "sets.csv").query("variable == 'flow'")["set"]:
        table = pd.read_csv(folder / f"{name}.csv")
        flows = table.pivot(index="station", columns="date", values="flow").to_numpy()
        for scale in (1, 3, 6, 12):
            for label, distribution in (("ssi", FlowFit), ("gamma", Fit)):
                index = left_out_indices(flows, scale, distribution)
                rows.append(
                    {
                        "distribution": label,
                        "mean": index.mean(),
                        "sd": index.std(),
                        "drought": np.mean(index <= -1),
                        "extreme": np.mean(index <= -2),
                        "capped": np.mean(index <= -CAP),
                        "ks_distance": stats.kstest(index, "norm").statistic,
                    }
                )
    print(pd.DataFrame(rows).groupby("distribution").agg(["mean", "max"]).T.round(3))


if __name__ == "__main__":
    main()
