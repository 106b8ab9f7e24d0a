"""Which method leads a comparison, and whether its lead is real."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ombros.formatting import number, skill
from ombros.plots import evidence_sketches as sketches
from ombros.report import verdicts, words
from ombros.report.figures import Drawing
from ombros.report.outlook_tables import between, frame_of, skill_row
from ombros.report.page import Section, Table, Verdict
from ombros.results.issued import Issued, explained

_YARDSTICKS = ("climatology", "climatology-smooth")


def verdict(issued: Issued) -> Verdict:
    """The leader, whether the others are really behind it, and which methods beat climatology."""
    outlook, scores = issued.headline, issued.headline.network
    leaders_own = verdicts.verdict(outlook)
    if scores["verdict"] == "too short" or np.isnan(scores["crpss"]):
        return leaders_own
    table = outlook.pooled("network").query("season == 'all'").sort_values("crpss", ascending=False)
    better = list(table["method"][table["verdict"] == "better"])
    baselines = "both plain and smoothed climatology"
    if "crpss_all_years" in table:
        baselines = "the climatologies of both the reference period and all earlier years"
    parts = [
        *_is_it_real(issued),
        f"Clearly better than {baselines}: {words.joined(better)}."
        if better
        else f"No method is clearly better than {baselines}.",
    ]
    if (top := table["method"].iloc[0]) in _YARDSTICKS and top != issued.method:
        parts.insert(0, f"But “{top}” itself scores higher, {skill(table['crpss'].iloc[0])}.")
    parts.append(f"The outlook shown is that of “{issued.method}”.")
    headline = (
        f"{verdicts.horizon(outlook)}, “{issued.method}” leads the methods compared, with a skill "
        f"of {skill(scores['crpss'])} over climatology."
    )
    return Verdict(leaders_own.tone, headline, " ".join(parts))


def _is_it_real(issued: Issued) -> Iterator[str]:
    if "differences" not in issued.run.table_names:
        return
    table = sketches.leads_over(issued)
    rivals = table[~table["rival"].isin(_YARDSTICKS)]
    level, behind = (
        list(rivals["rival"][side]) for side in (~(rivals["low"] > 0), rivals["low"] > 0)
    )
    if level:
        yield f"Its lead may be luck: it cannot be told apart from {words.few(level)}."
        if behind:
            yield f"It is clearly ahead of {words.few(behind)}."
    elif behind:
        yield f"Its lead over {words.few(behind)} is real."


def ranked(issued: Issued) -> pd.DataFrame:
    """Every method's scores over the network, for the season and at each lead."""
    rows = []
    for outlook in issued.seasons_and_months:
        table = outlook.pooled("network").query("season == 'all'")
        lead = outlook.short_name.split()[0] if outlook.is_season else str(outlook.target.lead)
        for scores in table.sort_values("crpss", ascending=False, kind="stable").to_dict("records"):
            verdict = (
                "baseline"
                if scores["method"] in _YARDSTICKS
                else explained(scores["verdict"], scores)
            )
            rows.append({"Lead": lead, "Method": scores["method"]} | skill_row(scores, verdict))
    return frame_of(rows)


def section(issued: Issued) -> Section:
    caption = (
        "A method is “better” when all of its 90% intervals are right of the line. "
        "A score off the scale is given beside the name."
    )
    charts = [Drawing("ranking", sketches.ranking(issued.headline), caption)]
    tables = [Table("Every method, over the network", ranked(issued), "network.csv")]
    if "differences" in issued.run.table_names and len(leads := sketches.leads_over(issued)):
        caption = (
            "Paired on the same years, and widened for the number of pairs. "
            "A bar that crosses the line is a margin that may be luck."
        )
        charts.append(Drawing("differences", sketches.differences(issued), caption))
        rows = [
            {
                "Over": lead.rival,
                "Points of CRPSS": _points(lead.difference),
                "Interval": between(lead.low, lead.high, _points),
                "Real?": "yes"
                if lead.low > 0
                else "it is behind"
                if lead.high < 0
                else "may be luck",
            }
            for lead in leads.itertuples()
        ]
        caption = f"The margin of “{issued.method}”, {issued.headline.distance}"
        tables.append(Table(caption, frame_of(rows), "differences.csv", folded=True))
    return Section("Ranking", [], charts, tables)


def _points(difference: float) -> str:
    return number(100 * difference, 1, "+")
