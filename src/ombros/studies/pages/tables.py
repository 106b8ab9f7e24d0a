"""A study's or an audit's tables, for a spreadsheet and for a paper."""

import re
from pathlib import Path

import pandas as pd

from ombros.report.page import Table
from ombros.results import Results
from ombros.studies.pages import audit, findings
from ombros.studies.pages.stations import vectors_as_matrix
from ombros.workflows.exports import write_sheets

# These have a row for each month or evaluation, and are for programs.
_CSV_ONLY = ("predictions", "series", "bands", "convergence")
_CAPTIONS = {
    "summary": "Test scores: medians over seeds, and means over stations",
    "scores": "Training and test scores: medians over seeds",
    "differences": "Differences in test MSSS, with simultaneous 90% intervals",
    "next_month": "Forecasts of the month after the record",
    "inputs_used": "The inputs of each scenario",
    "lag_correlations": "Correlation of each lag with the target, in training",
    "gamma": "Gamma test",
    "pca": "Eigenvalues",
    "eigenvectors": "Eigenvectors",
    "loadings": "Loadings, before and after varimax rotation",
    "input_ranges": "Ranges of the inputs",
    "taguchi": "Mean signal-to-noise ratio at each level of Taguchi's design",
    "grid": "Validation error by population and iterations",
    "sizes": "Network sizes tried",
    "svr": "SVR settings, in scaled units",
    "uncertainty": "p- and d-factors of the Monte Carlo bands",
    "markov": "Transition probabilities and steady states",
    "kappa": "Cohen's kappa between observed and forecast maps",
    "kappa_by_month": "Cohen's kappa for the months mapped",
    "audit": "Scores at each station. Every protocol but the honest one gives false skill",
}
_AUDIT_SUMMARY = "Means over stations. Every protocol but the honest one gives false skill"
# Columns that a printed page has no room for.
_UNPRINTED = {
    "scores": r"(mae|rmse|pbias|rsr|r2|msss)_sd|seeds|n|rating",
    "markov": r"n_.*|steady_dry|next_month|p_wet_next|reason",
}
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a row's end, this and a star would be read as its options.
    "*": "{*}",
    "−": "$-$",
    "\n": " ",
}


def write_tables(run: Results, folder: Path) -> None:
    """Write ``tables.xlsx``, and each of a paper's tables as ``tables/NAME.tex``."""
    is_audit = run.kind == "audit"
    tables = {"summary": audit.means(run) if is_audit else findings.means(run)}
    tables |= {name: run.table(name) for name in run.table_names if name not in _CSV_ONLY}
    write_sheets(tables, folder / "tables.xlsx")
    (folder / "tables").mkdir(exist_ok=True)
    captions = _CAPTIONS | ({"summary": _AUDIT_SUMMARY} if is_audit else {})
    for name in (name for name in captions if name in tables):
        text = latex(_for_print(run, name, tables[name]), captions[name], name)
        (folder / "tables" / f"{name}.tex").write_text(text, encoding="utf-8")


def _for_print(run: Results, name: str, table: pd.DataFrame) -> pd.DataFrame:
    if name == "eigenvectors":
        groups = table.groupby(["station", "scenario"], sort=False)
        matrices = {key: vectors_as_matrix(rows) for key, rows in groups}
        table = pd.concat(matrices, names=["station", "scenario"]).reset_index(level=[0, 1])
    dropped = [column for column in table if re.fullmatch(_UNPRINTED.get(name, ""), str(column))]
    return findings.cells(run, table.reset_index(drop=True), *dropped)


def latex(cells: pd.DataFrame, caption: str, label: str) -> str:
    """A table for the ``booktabs`` and ``longtable`` packages. Its text stays text.

    Parameters
    ----------
    cells
        Ready to show.
    caption, label
        Its caption, and its label after ``tab:``.
    """

    def escaped(text: object) -> str:
        return str(text).translate(str.maketrans(_ESCAPES))

    def row(values: list[object]) -> str:
        return " & ".join(map(escaped, values)) + r" \\"

    align = "".join("r" if numeric else "l" for numeric in Table("", cells).numeric)
    head = [r"\toprule", row(list(cells.columns)), r"\midrule"]
    lines = [
        r"% Needs \usepackage{booktabs,longtable}",
        r"\begingroup\small\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{align}}}",
        rf"\caption{{{escaped(caption)}}}\label{{tab:{label}}} \\",
        *head,
        r"\endfirsthead",
        *head,
        r"\endhead",
        *map(row, cells.to_numpy().tolist()),
        r"\bottomrule",
        r"\end{longtable}",
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"
