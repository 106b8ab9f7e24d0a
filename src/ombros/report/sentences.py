"""A forecast and its verdict in plain words."""

from functools import partial

import numpy as np
import pandas as pd

from ombros import gaps, months
from ombros.formatting import amount, percent
from ombros.plots.style import tercile_words
from ombros.records.cells import is_grid
from ombros.report.page import Card, Verdict
from ombros.results import Results
from ombros.scores.bootstrap import VERDICTS
from ombros.scores.probabilistic import at

LEANING = 0.4  # Below this, a tercile's chance is within the noise of one in three.
_VERDICT_WORDS = {
    "better": "has beaten climatology",
    "no better": "has not clearly beaten climatology",
    "worse": "has done worse than climatology",
}


def places(run: Results, count: int) -> str:
    noun = "grid cell" if is_grid(run.dataset) else "station"
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def target_period(run: Results) -> str:
    first, last = run.origin + 1, run.origin + run.dataset.sizes["lead"]
    opening = months.NAMES[first % 12] if first // 12 == last // 12 else months.spoken(first)
    return months.spoken(last) if first == last else f"{opening} to {months.spoken(last)}"


def network_scores(run: Results, lead: int = 1) -> pd.DataFrame:
    """One row for each method, over all seasons."""
    return run.table("network").query("season == 'all' and lead == @lead").set_index("method")


def outlook(run: Results, lead: int) -> Card:
    """One month's outlook: for the catchment if there is one, else the average of the stations."""
    data = run.dataset.isel(method=0, origin=-1).sel(lead=lead)
    if catchment := np.isfinite(data["mean"].values[~run.gauges]).any():
        data = data.isel(station=~run.gauges)
    written = partial(amount, coarse=run.variable.is_rain)
    known, month = np.isfinite(data["mean"].values), months.spoken(run.origin + lead)
    if not known.any():
        return Card(month, "No forecast", "for lack of any record of this month.")
    quantiles = data["quantiles"].values[known]
    mean, normal = (data[name].values[known].mean() for name in ("mean", "normal"))
    unit = f" {run.variable.units}".rstrip()
    low, high = at(quantiles, 0.1).mean(), at(quantiles, 0.9).mean()
    where = (
        f" at a typical {places(run, 1)[2:]}"
        if known.sum() > 1
        else " over the catchment" * int(catchment)
    )
    text = (
        f"expected{where}, where {written(normal)}{unit} is normal. "
        f"Eight times in ten it would be {written(low)} to {written(high)}{unit}."
    )
    below, above = (float(gaps.mean(data[name].values)) for name in ("p_below", "p_above"))
    lower, _, higher = (word.lower() for word in tercile_words(run.variable))
    word, chance = (lower, below) if below > above else (higher, above)
    if chance >= LEANING:
        text += f" It leans {word} than normal: {percent(chance)} odds, against the usual 33%."
    elif (near := 1 - below - above) >= LEANING:
        text += f" It leans to near normal: {percent(near)} odds, against the usual 33%."
    elif np.isfinite(chance):
        text += " The odds are close to the usual ones."
    return Card(month, f"{written(mean)}{unit}", text)


def verdict(run: Results) -> Verdict:
    """Whether the method has beaten climatology here, one month ahead and later."""
    method = run.method
    scores = network_scores(run).loc[method]
    if scores["verdict"] == "too short":
        return Verdict(
            "",
            "The record is too short to judge this forecast.",
            (
                "That takes three years of past forecasts, after five years to learn from. Trust "
                "it no more than climatology."
            ),
        )
    if np.isnan(scores["crpss"]):
        return Verdict(
            "",
            "No skill can be measured.",
            "Climatology makes no errors on this record. Check the gauge.",
        )
    codes = (
        run.dataset["scores"].isel(method=0).sel(lead=1, season="all", score_field="verdict").values
    )
    counts = {
        word: int((codes[run.gauges] == VERDICTS.index(word)).sum()) for word in ("better", "worse")
    }
    text = (
        f"Since {run.dataset.attrs['test_from'][:4]}, the errors of “{method}” were "
        f"{percent(abs(scores['crpss']), 1)} {'smaller' if scores['crpss'] >= 0 else 'larger'} "
        "than those of simply using each month's past values (skill from "
        f"{percent(scores['crpss_low'], 1, '+')} to {percent(scores['crpss_high'], 1, '+')})."
    )
    if scores["verdict"] == "no better" and scores["crpss_low"] > 0:
        text += " But simply smoothing those past values does nearly as well."
    if scores["stations"] > 1:
        text += (
            f" It was clearly better at {counts['better']} of "
            f"{places(run, int(scores['stations']))} and worse at {counts['worse']}."
        )
    later = run.table("network").query("season == 'all' and method == @method and lead > 1")
    if len(later):
        good = [str(lead) for lead in later["lead"][later["verdict"] == "better"]]
        text += (
            f" It has beaten climatology {', '.join(good)} months ahead."
            if good
            else " Further ahead it has not clearly beaten climatology."
        )
    headline = f"One month ahead, this method {_VERDICT_WORDS[scores['verdict']]} here."
    return Verdict(scores["verdict"], headline, text)


def ranking(run: Results) -> Verdict:
    """The leader of a comparison, and how many methods beat climatology."""
    scores = network_scores(run).sort_values("crpss", ascending=False)
    if scores["crpss"].isna().all():
        return verdict(run)
    better = list(scores.index[scores["verdict"] == "better"])
    return Verdict(
        "better" if better else "",
        (
            f"One month ahead, “{scores.index[0]}” leads, with a skill of "
            f"{percent(scores['crpss'].iloc[0], 1, '+')} over climatology."
        ),
        f"Clearly better than both plain and smoothed climatology: {', '.join(better) or 'none'}.",
    )


def ingredients(run: Results) -> str:
    """Which members and inputs carried weight at lead 1."""
    data, parts = run.dataset.sel(lead=1), []
    for values, names, opening in (
        (data["weights"].isel(method=0), data["member"], "The blend's weights"),
        (data["importance"], data["source"], "The fitted signal comes from"),
    ):
        shares = pd.Series(gaps.mean(values.values, axis=0), names.values).sort_values(
            ascending=False
        )
        if (shares >= 0.005).any():
            parts.append(
                f"{opening}: "
                f"{', '.join(f'{n} {percent(s)}' for n, s in shares[shares >= 0.005].items())}."
            )
    return " ".join(parts)


def coverage(run: Results) -> str:
    """The stations that were not forecast in full."""
    counts = run.table("stations")["status"].value_counts().drop("ok", errors="ignore")
    fates = {
        "too short": "too short (climatology only)",
        "closed": "closed (not forecast)",
        "failed": "failed",
    }
    listed = ", ".join(f"{count:,} {fates[status]}" for status, count in counts.items())
    return f"Of {places(run, run.dataset.sizes['station'])}: {listed}." if listed else ""
