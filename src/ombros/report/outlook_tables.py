"""Forecasts and scores as a reader wants them in a table."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ombros.formatting import number, percent, skill
from ombros.plots.station_sketches import no_odds
from ombros.plots.style import tercile_words
from ombros.report.page import TRUST
from ombros.report.trust import Judge, bound
from ombros.report.words import written
from ombros.results.issued import Outlook, explained
from ombros.scores.probabilistic import at
from ombros.variables import Variable

NO_VALUE = "–"
Row = dict[str, str]
_SHOWN = (
    *("crpss", "crpss_low", "crpss_high", "crpss_smooth_low", "crpss_smooth_high"),
    *("msss", "rpss", "cover80", "nse", "nse_climatology"),
)


def frame_of(rows: Sequence[Row]) -> pd.DataFrame:
    """Rows as a table, without the columns that are empty in all of them."""
    names = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    cells = np.array([[row[name] for name in names] for row in rows], object)
    return pd.DataFrame(
        cells.reshape(len(rows), len(names)), columns=pd.Index(names, object), dtype=object
    )


def between(low: float, high: float, shown: Callable[[float], str]) -> str:
    return "" if np.isnan(low + high) else f"{shown(low)} to {shown(high)}"


def span(low: float, high: float, variable: Variable) -> str:
    """A range of values. One that is all zero says so, for it may stand beside a mean above it."""
    text = between(low, high, lambda value: written(value, variable))
    return "usually 0" if text == "0 to 0" else text


def likely_range(quantiles: np.ndarray, mean: float, variable: Variable) -> str:
    """The 80% range of one forecast, and why its mean may lie above it."""
    low, high = float(at(quantiles, 0.1)), float(at(quantiles, 0.9))
    above = mean > high and written(mean, variable) != written(high, variable)
    return span(low, high, variable) + ", rarely more" * bool(
        above and written(high, variable) != "0"
    )


def odds_cells(odds: np.ndarray, variable: Variable) -> Row:
    names = (word.split()[0] for word in tercile_words(variable))
    return {name: percent(chance) or NO_VALUE for name, chance in zip(names, odds, strict=True)}


def outlook_row(judge: Judge, outlook: Outlook, row: int, *, brief: bool = False) -> Row:
    """One forecast. A ``brief`` row is narrow enough for a terminal."""
    variable, standing = judge.issued.variable, judge.station(outlook, row)
    quantiles, odds, normal = outlook["quantiles"][row], outlook.odds[row], outlook["normal"][row]
    cells = {
        variable.with_units("Expected"): written(outlook["mean"][row], variable),
        "80% range": likely_range(quantiles, outlook["mean"][row], variable),
        "Normal": written(normal, variable),
        **odds_cells(odds, variable),
    }
    usual = outlook.usual_odds[row]
    if outlook.has_own_usual_odds:
        cells["Usual odds"] = (
            "" if np.isnan(usual[0]) else "/".join(f"{100 * p:.0f}" for p in usual)
        )
    reason = no_odds(outlook, row) if np.isnan(odds[0]) else ""
    if outlook.is_season or not brief:
        limits = outlook["lower"][row], outlook["upper"][row]
        cells["Middle third"] = reason or span(*limits, variable)
    else:
        cells["Why no odds"] = reason
    if outlook.target.observed_months:
        cells |= _progress(outlook, row)
    if brief or not standing.verdict:
        return cells | {TRUST: standing.brief}
    return cells | {TRUST: f"{standing.advice}\n{standing.verdict}: {standing.reason}"}


def _progress(outlook: Outlook, row: int) -> Row:
    """For a rate or a level, both are means over their own months."""
    variable, target = outlook.issued.variable, outlook.target
    needed = float(outlook["normal"][row] - outlook["fallen"][row])
    if not variable.is_summed:
        needed *= target.length / target.remainder.length
    needed = max(needed, 0) if variable.is_amount else needed
    return {
        "So far": written(outlook.so_far[row], variable),
        "To reach normal": written(needed, variable),
    }


def skill_row(scores: Mapping[str, float], verdict: str) -> Row:
    """Skill over climatology, with NSE only beside climatology's own."""

    def interval(name: str) -> str:
        return between(scores[f"{name}_low"], scores[f"{name}_high"], bound)

    return {
        "Verdict": explained(verdict, scores),
        "CRPSS": skill(scores["crpss"]),
        "90% interval": interval("crpss"),
        "Over smoothed": interval("crpss_smooth"),
        "MSSS": skill(scores["msss"]),
        "RPSS": skill(scores["rpss"]),
        "In 80% range": percent(scores["cover80"]),
        "NSE": number(scores["nse"]),
        "Climatology's NSE": number(scores["nse_climatology"]),
    }


def skill_table(outlooks: Sequence[Outlook], rows: Iterable[int]) -> pd.DataFrame:
    """The scores of some stations' hindcasts."""
    return frame_of(
        [
            {"Station": outlook.issued.names[row], "For": outlook.distance}
            | skill_row({n: outlook[n][row] for n in _SHOWN}, outlook.word("hindcast_verdict", row))
            for row in rows
            for outlook in outlooks
            if outlook["n"][row] > 0
        ]
    )
