"""Reading a study's stored tables: the words in them, and the rows that a figure asks for."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ombros import months
from ombros.errors import SettingsError
from ombros.results import Results

BASELINES = ("climatology", "persistence", "linear", "linear+eemd", "mlp-random")
RETAINED_LAGS = "lags 1-5"  # The Malaysia study's own choice among its nested scenarios.
PAPER_SUFFIX = "-paper"  # Marks the lags that the Iran study kept.
RAW_LAGS = "raw"  # In their place, all the lags that the user chose.


def pick(run: Results, name: str, **wanted: object) -> pd.DataFrame:
    """The rows of a table that have these values. One that it lacks is a clear error."""
    table = run.table(name)
    for key, value in wanted.items():
        chosen = table[key] == value if key in table else np.zeros(len(table), bool)
        if not chosen.any():
            known = ", ".join(map(str, table[key].unique()[:20])) if key in table else "none"
            raise SettingsError(f"{name}.csv has no {key} '{value}' here. It has: {known}.")
        table = table[chosen]
    return table


def each_seed(predictions: pd.DataFrame) -> np.ndarray:
    """(seed, month) from one method's rows of ``predictions``. Some methods have a single run."""
    seeds = predictions.filter(regex=r"^seed_\d+$").dropna(axis=1, how="all")
    return (seeds if seeds.shape[1] else predictions[["forecast"]]).to_numpy().T


def month_named(text: str) -> str:
    """A calendar month's name, or one month as ``YYYY-MM``.

    >>> month_named("mar"), month_named("4"), month_named("2010/3")
    ('March', 'April', '2010-03')
    """
    word = str(text).strip().lower()
    if dated := re.fullmatch(r"(\d{4})[-/](0?[1-9]|1[0-2])", word):
        return f"{dated[1]}-{int(dated[2]):02d}"
    for number, name in enumerate(months.NAMES, 1):
        if word.lstrip("0") == str(number) or (len(word) > 2 and name.lower().startswith(word)):
            return name
    raise SettingsError(f"--map-month is '{text}': write a month such as March or 2010-03.")


def in_month(dates: Iterable[str], month: str) -> np.ndarray:
    """Which ``YYYY-MM`` dates are the month that `month_named` gave."""
    ending = f"-{months.NAMES.index(month) + 1:02d}" if month in months.NAMES else month
    return np.array([date.endswith(ending) for date in dates], bool)
