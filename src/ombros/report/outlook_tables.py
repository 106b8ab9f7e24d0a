"""Forecasts and scores as a reader wants them in a table."""

from functools import partial

import numpy as np
import pandas as pd

from ombros import plots
from ombros.formatting import amount, number, percent, skill
from ombros.results import Results


def _interval(table: pd.DataFrame, name: str) -> list[str]:
    pairs = zip(table[f"{name}_low"], table[f"{name}_high"], strict=True)
    return ["" if np.isnan(low) else f"{skill(low)} to {skill(high)}" for low, high in pairs]


def skill_table(scores: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Skill over climatology, with NSE only beside climatology's own."""
    columns = {key.capitalize(): scores[key] for key in keys}
    columns |= {
        "Verdict": scores["verdict"],
        "CRPSS": scores["crpss"].map(skill),
        "90% interval": _interval(scores, "crpss"),
        "MSSS": scores["msss"].map(skill),
        "In 80% range": scores["cover80"].map(percent),
        "NSE": scores["nse"].map(number),
        "Climatology's NSE": scores["nse_climatology"].map(number),
    }
    return pd.DataFrame(columns)


def outlook_table(run: Results, rows: pd.DataFrame, labels: dict[str, pd.Series]) -> pd.DataFrame:
    """Forecast rows as a reader wants them."""
    written = partial(amount, coarse=run.variable.is_rain)
    columns = labels | {run.variable.with_units("Expected"): rows["mean"].map(written)}
    columns["80% range"] = rows["q10"].map(written) + " to " + rows["q90"].map(written)
    columns["Normal"] = rows["normal"].map(written)
    words = (word.split()[0] for word in plots.style.tercile_words(run.variable))
    columns |= {
        word: rows[name].map(percent)
        for word, name in zip(words, ("p_below", "p_near", "p_above"), strict=True)
    }
    return pd.DataFrame(columns | {"Verdict": rows["verdict"]})


def shown_method(run: Results, table: pd.DataFrame) -> pd.DataFrame:
    """The outlook's method, or climatology at a station too short for it."""
    modelled = table.loc[table["method"] == run.method, "station"]
    return table[(table["method"] == run.method) | ~table["station"].isin(modelled)]
