"""The report of an audit."""

import pandas as pd

from ombros.formatting import percent
from ombros.inputs.lags import spans
from ombros.records.dataset import listed
from ombros.report.figures import Chart
from ombros.report.page import Opening, Page, Section, Table, Verdict, shown
from ombros.results import Results
from ombros.studies.figures.audit import FALSE_SKILL, HONEST, SLIPS, audit_chart, audit_means
from ombros.studies.pages import study
from ombros.studies.pages.findings import nse_text, smoothing_warning

DISCLAIMER = (
    "This shows what each slip would score on these records. It does not show what the authors of "
    "any paper did."
)


def means(run: Results) -> pd.DataFrame:
    """The scores as means over stations, each labelled honest or false."""
    table = audit_means(run.table("audit"))
    return table.assign(label=[HONEST if p == HONEST else FALSE_SKILL for p in table["protocol"]])


def title(run: Results) -> str:
    return "Audit: what common slips would score"


def summary_table(run: Results) -> pd.DataFrame:
    return shown(means(run))


def opening(run: Results) -> Opening:
    table = means(run).sort_values("nse", ascending=False, kind="stable")
    if table.loc[table["protocol"] == HONEST, "nse"].isna().all():
        return Opening(Verdict("", "No score is defined.", "The test months do not vary."))
    normal = table["method"] == "climatology"
    honest = table[(table["protocol"] == HONEST) & ~normal].iloc[0]
    slip = table[table["protocol"] != HONEST].iloc[0]
    headline = (
        f"Tested honestly, the best method ({honest['method']}) has an NSE of "
        f"{nse_text(honest['nse'])}, and climatology has {nse_text(table[normal]['nse'].item())}. "
        f"A slip would report up to {nse_text(slip['nse'])}, which is false skill."
    )
    text = f"That slip is “{SLIPS[slip['protocol']].title}”, with {slip['method']}. {DISCLAIMER}"
    if warning := smoothing_warning(run):
        headline = "Even the honest protocol's scores are not to be trusted."
        return Opening(Verdict("worse", headline, f"{warning} {DISCLAIMER}"))
    return Opening(Verdict("", headline, text))


def page(run: Results) -> Page:
    table, seeds = means(run), run.rows("seeds", protocol=HONEST)["seed"].max()
    text = (
        f"The honest protocol trains on the first {percent(run.settings.split or 0.7)} of each "
        f"station's months, with the lags {spans(listed(run.dataset, 'lags'))}, and scores the "
        "rest. Each slip changes one thing. Those that alter the record are scored against the "
        "altered record and its climatology. Scores are means over stations."
    )
    if seeds > 1:
        text += f" The honest score is the median, and “best-seed” the best, of {seeds} seeds."
    highest = table.groupby("protocol")["nse"].max()
    advice = pd.DataFrame(
        [
            (slip.title, nse_text(highest[name]), slip.what, slip.remedy)
            for name, slip in SLIPS.items()
            if name in highest
        ],
        columns=["Slip", "NSE up to", "What goes wrong", "How to avoid it"],
    )
    height = max(3.4, 1.3 + 0.2 * len(table))
    chart = Chart("audit", audit_chart, size=(5.2, height), printed=True)
    tables = [
        Table("The slips. Every number here is false skill", advice),
        Table("Each method, the mean over stations", shown(table), "audit.csv"),
        Table("Each station", shown(run.table("audit")), "audit.csv", folded=True),
    ]
    return Page(
        [Section("Honest and false skill", [text], [chart], tables, run), *study.left_out(run)]
    )
