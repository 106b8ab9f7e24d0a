"""Three months of a river or a well: the sum of the monthly forecasts, or the season's model?

    python benchmarks/totals.py FOLDER

FOLDER/rivers/sets.csv has set, variable, last and test_from. Each set is forecast from another
month of the year. Cells are ombros's own CRPSS.
"""

import argparse
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pandas as pd
from threadpoolctl import threadpool_limits

import ombros
from ombros import months
from ombros.backtest.agenda import Agenda
from ombros.variables import Variable


@contextmanager
def by_the_seasons_model():
    """Treat the variable's totals as rain's are treated, with the inputs that a season has."""
    with (
        mock.patch.object(Agenda, "_is_made_of_months", lambda _, target: target.length == 1),
        mock.patch.object(Variable, "is_water", False),
    ):
        yield


def skill(folder, river, origin):
    run = ombros.forecast(
        folder / "rivers" / f"{river.set}.csv",
        variable=river.variable,
        end=months.label(origin),
        test_from=river.test_from,
        method="linear",
        jobs=1,
    )
    return run.seasonal["crpss"].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, rows = parser.parse_args().folder, []
    for river in pd.read_csv(folder / "rivers" / "sets.csv").itertuples():
        origin = months.parse(river.last) - 5 * river.Index % 12
        row = {"set": river.set, "origin": months.label(origin)}
        row["summed months"] = skill(folder, river, origin)
        with by_the_seasons_model():
            row["season's model"] = skill(folder, river, origin)
        rows.append(row)
    table = pd.DataFrame(rows).set_index(["set", "origin"])
    print(table.round(3).to_string(), table.mean().round(3).to_string(), sep="\n\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
